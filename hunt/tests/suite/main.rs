mod miscompiles;
mod outline;
mod process;
mod run_lines;
mod rules;
