mod meanings;
mod miscompiles;
mod outline;
mod process;
mod rules;
mod run_lines;
mod saved;
mod widths;
