//! The command line, as a user runs it. Shell scripts stand in for the compiler.

mod campaigns;
mod files;
mod lit;
mod manual;
mod opt;
mod own_passes;
mod project;
mod prove;
mod reduce;
mod run;
mod tools;
mod transcripts;
