//! Judges what a tool made of a job's programs.

use foldcheck_check::{InternalError, Verdict, check_pairs, pair_by_name};
use foldcheck_ir::{Module, Op};
use foldcheck_semantics::Program;
use foldcheck_tool::Fault;
use foldcheck_tool::harness::{Harness, Part, Sides, verdict_of};

/// What became of one function.
pub struct Fate<'a> {
    pub verdict: Verdict,
    pub internal_error: Option<InternalError>,
    pub fault: Option<&'a Fault>,
    pub output: Option<(&'a Module, Op)>,
    pub is_changed: bool,
}

impl<'a> Fate<'a> {
    /// The fate of each function of `part`, after its name.
    pub fn all_in(harness: &Harness<'_>, part: &'a Part) -> Vec<(String, Self)> {
        let Sides { before, after } = match part {
            Part::Compiled { sides, .. } => &**sides,
            Part::Failed {
                functions, fault, ..
            } => {
                let fate = || Self {
                    verdict: verdict_of(fault),
                    internal_error: None,
                    fault: Some(fault),
                    output: None,
                    is_changed: false,
                };
                return functions
                    .iter()
                    .map(|name| (name.clone(), fate()))
                    .collect();
            }
        };
        let pairs = pair_by_name(before, after);
        let [old, new] = [before, after].map(|side| Program::new(side, harness.semantics));
        let reports = check_pairs(&old, &new, &pairs, &harness.options, &|| ());
        let mut fates = Vec::new();
        for (pair, report) in pairs.into_iter().zip(reports) {
            let fate = Self {
                internal_error: report.as_ref().err().cloned(),
                verdict: report
                    .map_or_else(|error| Verdict::unsupported(error.reason), |it| it.verdict),
                fault: None,
                output: pair.after.map(|function| (after, function)),
                is_changed: pair.is_changed(before, after),
            };
            fates.push((pair.name, fate));
        }
        fates
    }
}
