//! The command line, as a user runs it. Shell scripts stand in for the compiler.

mod campaigns;
mod files;
mod lit;
mod opt;
mod project;
mod reduce;
mod run;
mod tools;
