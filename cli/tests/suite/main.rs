//! The command line, as a user runs it. Shell scripts stand in for the compiler.

mod aiming;
mod baselines;
mod batches;
mod calls;
mod campaigns;
mod faulty_passes;
mod files;
mod findings;
mod interrupts;
mod limits;
mod lit;
mod manual;
mod names;
mod opt;
mod own_passes;
mod pipelines;
mod project;
mod prove;
mod reduce;
mod reports;
mod run;
mod set_up;
mod tools;
mod transcripts;
mod writes;
