mod meaning_forms;
mod meaning_symbols;
mod meanings;
mod outline;
mod own_types;
mod process;
mod run_lines;
mod saved;
