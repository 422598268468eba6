//! Shrinks a failing program while it still fails in the same way.
//!
//! Starting the tool costs as much as compiling hundreds of small functions. So each round writes
//! many candidates, of many programs, into one file, and each program moves to its smallest
//! candidate that still fails.

mod batch;
mod change;
mod grade;
mod round;
mod search;
mod symptom;

use std::time::Instant;

use foldcheck_check::Binding;
use foldcheck_generate::specimen::Specimen;
use foldcheck_tool::harness::{Checked, Error, Harness};
use rayon::prelude::*;

pub(crate) use batch::outputs;
pub use change::Change;
pub use grade::is_ordinary;
use round::Entry;
use search::Search;
pub use symptom::Symptom;

/// A program that fails, and how.
#[derive(Clone)]
pub struct Failing {
    pub specimen: Specimen,
    pub symptom: Symptom,
}

impl Failing {
    /// The function called `name` in `text`, if it still fails as foldcheck prints it. It may not,
    /// if an old tool lacks some of today's syntax.
    pub fn read(
        harness: &Harness<'_>,
        text: &str,
        name: &str,
        symptom: Symptom,
    ) -> Result<Option<Self>, Error> {
        let source = foldcheck_ir::Source::new("before.mlir", text);
        let module = harness.read_input(&harness.semantics.context(), &source)?;
        let Some(specimen) = module
            .ok()
            .and_then(|module| Specimen::named(&module, name))
        else {
            return Ok(None);
        };
        Ok(confirm(harness, &specimen, &symptom)?.map(|_| Self { specimen, symptom }))
    }
}

/// The smallest program that was found to fail.
#[derive(Clone)]
pub struct Reduced {
    pub failing: Failing,
    /// False if time ran out while there were edits left to try.
    pub is_finished: bool,
    /// For a miscompilation, the input that shows it, and what the tool changed.
    pub witness: Option<Vec<Binding>>,
    pub change: Option<Change>,
}

impl Reduced {
    /// `harness`, under which the witness is tried before any search.
    pub fn with_witness<'a>(&self, harness: &Harness<'a>) -> Harness<'a> {
        let mut harness = harness.clone();
        harness.options.try_first.clone_from(&self.witness);
        harness
    }
}

/// Reduces each program until no edit helps, or until `deadline`. Each must fail to begin with.
pub fn reduce(
    harness: &Harness<'_>,
    programs: Vec<Failing>,
    deadline: Option<Instant>,
) -> Result<Vec<Reduced>, Error> {
    reduce_reporting(harness, programs, deadline, &|_, _| ())
}

/// [`reduce`], which calls `on_smaller` with each program that is the best so far. That has a name
/// of the reducer's choosing, so the original name is given too.
pub fn reduce_reporting(
    harness: &Harness<'_>,
    programs: Vec<Failing>,
    deadline: Option<Instant>,
    on_smaller: &dyn Fn(&Specimen, &str),
) -> Result<Vec<Reduced>, Error> {
    let harness = &harness.for_searching();
    let mut searches: Vec<Search> = programs.into_iter().map(Search::new).collect();
    while deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let propose = |(index, search): (usize, &mut Search)| Entry {
            original: search.original(index),
            candidates: search.next_candidates(harness.semantics, index),
            symptom: search.best.symptom.clone(),
            shown: search.shown.clone(),
        };
        let entries: Vec<Entry> = searches.par_iter_mut().enumerate().map(propose).collect();
        if entries.iter().all(Entry::is_empty) {
            break;
        }
        let results = round::run(harness, &entries, deadline)?;
        for ((search, entry), tried) in searches.iter_mut().zip(entries).zip(results) {
            if search.settle(entry.candidates, tried) {
                on_smaller(&search.best.specimen, &search.name);
            }
        }
    }
    Ok(searches.into_iter().map(Search::finish).collect())
}

/// Checks one program under the full time limit. `None` if it does not show `symptom`.
pub fn confirm(
    harness: &Harness<'_>,
    specimen: &Specimen,
    symptom: &Symptom,
) -> Result<Option<Checked>, Error> {
    let mut harness = harness.clone();
    harness.tolerates_rejection = true;
    let mut checked = harness.check_text(specimen.text())?.into_iter();
    Ok(checked.find(|one| {
        one.report.function == specimen.name() && symptom.is_shown_by(&one.report.verdict)
    }))
}
