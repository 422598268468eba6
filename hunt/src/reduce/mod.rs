//! Shrinks a failing program while it still fails in the same way.
//!
//! Starting the tool costs as much as compiling hundreds of small functions. So each round writes
//! many candidates, of many programs, into one file, and each program moves to its smallest
//! candidate that still fails.

mod round;
mod symptom;

use std::time::Instant;

use foldcheck_generate::reduce::{Edit, Size, plan};
use foldcheck_generate::specimen::Specimen;
use foldcheck_tool::harness::{Checked, Error, Harness};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use round::first_failing;
pub use symptom::Symptom;

/// Roughly how many ops one program's candidates may add to a round.
const OPS_PER_ROUND: usize = 20_000;

/// The fewest edits tried in a round, however large the program.
const MIN_EDITS_PER_ROUND: usize = 8;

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

/// Reduces each program until no edit helps, or until `deadline`. Each must fail to begin with.
pub fn reduce(
    harness: &Harness<'_>,
    programs: Vec<Failing>,
    deadline: Option<Instant>,
) -> Result<Vec<Failing>, Error> {
    reduce_reporting(harness, programs, deadline, &|_, _| ())
}

/// [`reduce`], which calls `on_smaller` with each program that is the best so far. That has a name
/// of the reducer's choosing, so the original name is given too.
pub fn reduce_reporting(
    harness: &Harness<'_>,
    programs: Vec<Failing>,
    deadline: Option<Instant>,
    on_smaller: &dyn Fn(&Specimen, &str),
) -> Result<Vec<Failing>, Error> {
    let harness = &harness.for_searching();
    let mut searches: Vec<Search> = programs.into_iter().map(Search::new).collect();
    while deadline.is_none_or(|deadline| Instant::now() < deadline) {
        let propose =
            |(index, search): (usize, &mut Search)| search.next_candidates(harness, index);
        let rounds: Vec<Vec<Candidate>> =
            searches.par_iter_mut().enumerate().map(propose).collect();
        if rounds.iter().all(Vec::is_empty) {
            break;
        }
        let symptoms = searches.iter().map(|search| &search.best.symptom);
        let firsts = first_failing(harness, &symptoms.zip(&rounds).collect::<Vec<_>>())?;
        for ((search, mut candidates), first) in searches.iter_mut().zip(rounds).zip(firsts) {
            let winner = first.and_then(|first| candidates.drain(first..).next());
            if let Some(winner) = &winner {
                on_smaller(&winner.specimen, &search.name);
            }
            search.settle(winner, &candidates);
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

struct Candidate {
    specimen: Specimen,
    text: String,
    /// Of the text, under a name that all candidates share.
    fingerprint: u64,
    size: Size,
}

/// The reduction of one program.
struct Search {
    best: Failing,
    name: String,
    size: Size,
    /// The edits of `best` still to try, in groups, last first; each with whether to tidy after.
    pending: Vec<(Vec<Edit>, bool)>,
    /// The candidates that did not fail.
    passed: FxHashSet<u64>,
}

impl Search {
    fn new(best: Failing) -> Self {
        Self {
            name: best.specimen.name().to_owned(),
            size: Size::of(&best.specimen),
            pending: plan(&best.specimen),
            passed: FxHashSet::default(),
            best,
        }
    }

    /// Valid, smaller and untried programs, smallest first. None when the search is over.
    fn next_candidates(&mut self, harness: &Harness<'_>, index: usize) -> Vec<Candidate> {
        let count =
            (OPS_PER_ROUND / self.best.specimen.ops().len().max(1)).max(MIN_EDITS_PER_ROUND);
        while let Some((edits, tidy)) = self.pending.last_mut() {
            let (edits, tidy): (Vec<Edit>, bool) =
                (edits.drain(..count.min(edits.len())).collect(), *tidy);
            self.pending.pop_if(|(edits, _)| edits.is_empty());
            let build = |edit: &Edit| self.candidate(edit, tidy, harness);
            let mut candidates: Vec<Candidate> = edits.par_iter().filter_map(build).collect();
            candidates.sort_by_key(|candidate| (candidate.size, candidate.fingerprint));
            candidates.dedup_by_key(|candidate| candidate.fingerprint);
            for (position, candidate) in candidates.iter_mut().enumerate() {
                candidate.specimen.rename(&format!("c{index}x{position}"));
                candidate.text = candidate.specimen.text();
            }
            if !candidates.is_empty() {
                return candidates;
            }
        }
        Vec::new()
    }

    fn candidate(&self, edit: &Edit, tidy: bool, harness: &Harness<'_>) -> Option<Candidate> {
        let mut specimen = edit.apply(&self.best.specimen, harness.semantics)?;
        if tidy {
            specimen = specimen.tidy();
        }
        let size = Size::of(&specimen);
        (size < self.size).then_some(())?;
        specimen.rename("f");
        let text = specimen.text();
        let fingerprint = std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &text);
        (!self.passed.contains(&fingerprint)).then_some(Candidate {
            specimen,
            text,
            fingerprint,
            size,
        })
    }

    fn settle(&mut self, winner: Option<Candidate>, passed: &[Candidate]) {
        self.passed
            .extend(passed.iter().map(|candidate| candidate.fingerprint));
        if let Some(winner) = winner {
            self.size = winner.size;
            self.pending = plan(&winner.specimen);
            self.best.specimen = winner.specimen;
        }
    }

    fn finish(mut self) -> Failing {
        self.best.specimen.rename(&self.name);
        self.best
    }
}
