mod outline;
mod process;
mod rules;
