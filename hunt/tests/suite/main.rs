mod outline;
mod process;
