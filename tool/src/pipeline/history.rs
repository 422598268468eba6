//! The versions that a program goes through.

use std::sync::Arc;

use foldcheck_ir::Module;

use crate::harness::Checked;

/// One run of a pass in a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Pass {
    /// Counted from 1.
    pub number: usize,
    pub name: String,
}

/// A program, and what each pass made of it.
#[derive(Default)]
pub struct History {
    /// The program before the first step, if it is known apart from the steps.
    pub(super) input: Option<Arc<Module>>,
    /// The text to start from otherwise. A log may not have one.
    pub(super) first_text: Option<String>,
    pub(super) steps: Vec<Step>,
    /// The pass that began and gave no result.
    pub(super) unfinished: Option<Pass>,
    /// The verdicts on the functions that the tool failed on in that pass.
    pub(super) failures: Vec<Checked>,
    /// Functions that are only here as callees.
    pub(super) checked_elsewhere: Vec<String>,
}

/// A pass, and the whole program after it.
pub(super) struct Step {
    pub pass: Pass,
    /// `None` if the dumps do not say which op they show.
    pub text: Option<String>,
    /// The symbols that the pass ran on, unless it ran on the whole program.
    pub targets: Option<Vec<String>>,
    /// Those among them that were not seen before the pass.
    pub unseen: Vec<String>,
    /// Whether symbols that first show here were there all along.
    pub reveals_rest: bool,
}

impl Step {
    pub fn whole(pass: Pass, text: String) -> Step {
        Step {
            pass,
            text: Some(text),
            targets: None,
            unseen: Vec::new(),
            reveals_rest: false,
        }
    }
}
