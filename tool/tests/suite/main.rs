mod meaning_forms;
mod meanings;
mod outline;
mod own_types;
mod process;
mod run_lines;
mod saved;
