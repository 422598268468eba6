mod meanings;
mod outline;
mod process;
mod run_lines;
mod saved;
