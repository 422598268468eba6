//! The reduction of one program: which candidates to try next, and which to move to.
//!
//! Most edits that work alone also work together. So those that worked in one round are tried again
//! in the next, both alone and one on top of the other, and a round can remove many ops.

use foldcheck_generate::reduce::{Edit, Size, plan};
use foldcheck_generate::specimen::Specimen;
use foldcheck_semantics::Semantics;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::round::{Shown, Tried};
use super::{Failing, Reduced};

/// Roughly how many ops one program's candidates may add to a round.
const OPS_PER_ROUND: usize = 20_000;

/// The fewest edits tried in a round, however large the program.
const MIN_EDITS_PER_ROUND: usize = 8;

/// With at most this many ops, trying every edit costs less than a round of only the promising ones.
const MAX_OPS_FOR_EVERY_EDIT: usize = 6;

pub struct Candidate {
    pub specimen: Specimen,
    pub text: String,
    /// What made it, unless several edits did.
    edit: Option<Edit>,
    /// Of the text, under a name that all candidates share.
    fingerprint: u64,
    size: Size,
}

impl Candidate {
    fn new(mut specimen: Specimen, edit: Option<Edit>) -> Self {
        specimen.rename("f");
        let text = specimen.text();
        Self {
            fingerprint: std::hash::BuildHasher::hash_one(&rustc_hash::FxBuildHasher, &text),
            size: Size::of(&specimen),
            specimen,
            text,
            edit,
        }
    }

    fn rename(&mut self, name: &str) {
        self.specimen.rename(name);
        self.text = self.specimen.text();
    }
}

pub struct Search {
    pub best: Failing,
    /// How the best program is miscompiled, once that has been seen.
    pub shown: Option<Shown>,
    pub name: String,
    size: Size,
    has_begun: bool,
    is_finished: bool,
    /// The edits still to try, in groups, last first; each with whether to tidy after. Absent
    /// from when `best` changes until they are needed.
    pending: Option<Vec<(Vec<Edit>, bool)>>,
    /// The other edits that worked in the last round, and whether they were tidied after.
    promising: Vec<Edit>,
    tidies: bool,
    /// The candidates that did not fail.
    passed: FxHashSet<u64>,
}

impl Search {
    pub fn new(best: Failing) -> Self {
        Self {
            name: best.specimen.name().to_owned(),
            size: Size::of(&best.specimen),
            shown: None,
            has_begun: false,
            is_finished: false,
            pending: None,
            promising: Vec::new(),
            tidies: true,
            passed: FxHashSet::default(),
            best,
        }
    }

    /// A miscompiled program is itself run in the first round, to learn what its candidates must match.
    pub fn original(&mut self, index: usize) -> Option<Candidate> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        (is_first && self.best.symptom.is_refuted()).then(|| {
            let mut original = Candidate::new(self.best.specimen.clone(), None);
            original.rename(&format!("c{index}"));
            original
        })
    }

    /// Valid, smaller and untried programs, smallest first. None when the search is over.
    pub fn next_candidates(&mut self, semantics: &Semantics, index: usize) -> Vec<Candidate> {
        let ops = self.best.specimen.ops().len();
        let count = (OPS_PER_ROUND / ops.max(1)).max(MIN_EDITS_PER_ROUND);
        let mut promising = std::mem::take(&mut self.promising);
        promising.truncate(count / 2);
        let mut candidates = self.together(&promising, semantics);
        let mut has_enough = false;
        if ops > MAX_OPS_FOR_EVERY_EDIT {
            candidates.extend(self.each_alone(&promising, semantics));
            has_enough = !candidates.is_empty();
        }
        while !has_enough {
            if self.pending.is_none() && candidates.is_empty() {
                self.best.specimen = self.best.specimen.compact();
            }
            let pending = self
                .pending
                .get_or_insert_with(|| plan(&self.best.specimen));
            let Some((edits, tidies)) = pending.last_mut() else {
                break;
            };
            self.tidies = *tidies;
            let edits = Vec::from_iter(edits.drain(..count.min(edits.len())));
            pending.pop_if(|(edits, _)| edits.is_empty());
            candidates.extend(self.each_alone(&edits, semantics));
            has_enough = !candidates.is_empty();
        }
        candidates.sort_by_key(|one| (one.size, one.fingerprint, one.edit.is_none()));
        candidates.dedup_by_key(|candidate| candidate.fingerprint);
        let named = candidates.par_iter_mut().enumerate();
        named.for_each(|(position, one)| one.rename(&format!("c{index}x{position}")));
        self.is_finished = candidates.is_empty();
        candidates
    }

    /// What an edit makes of a program, if that is smaller than `size`.
    fn edited(
        &self,
        from: &Specimen,
        size: Size,
        edit: &Edit,
        semantics: &Semantics,
    ) -> Option<Specimen> {
        let edited = edit.apply(from, semantics)?;
        let edited = if self.tidies {
            edited.tidy_in_place()
        } else {
            edited
        };
        (Size::of(&edited) < size).then_some(edited)
    }

    fn untried(&self, specimen: Specimen, edit: Option<&Edit>) -> Option<Candidate> {
        let candidate = Candidate::new(specimen, edit.cloned());
        (!self.passed.contains(&candidate.fingerprint)).then_some(candidate)
    }

    fn each_alone(&self, edits: &[Edit], semantics: &Semantics) -> Vec<Candidate> {
        let build = |edit| {
            let edited = self.edited(&self.best.specimen, self.size, edit, semantics)?;
            self.untried(edited, Some(edit))
        };
        edits.par_iter().filter_map(build).collect()
    }

    /// The program after the first of `edits`, after the first two, and so on.
    fn together(&self, edits: &[Edit], semantics: &Semantics) -> Vec<Candidate> {
        let (mut current, mut candidates) = (self.best.specimen.clone(), Vec::new());
        for edit in edits {
            if let Some(next) = self.edited(&current, Size::of(&current), edit, semantics) {
                candidates.extend(self.untried(next.clone(), None));
                current = next;
            }
        }
        candidates
    }

    /// Moves to the smallest candidate that failed. Says whether there was one.
    pub fn settle(&mut self, mut candidates: Vec<Candidate>, tried: Tried) -> bool {
        let passed = tried.passed.iter();
        self.passed
            .extend(passed.map(|&position| candidates[position].fingerprint));
        self.shown = tried.shown.or(self.shown.take());
        let Some((&winner, others)) = tried.failing.split_first() else {
            return false;
        };
        let others = others
            .iter()
            .filter_map(|&position| candidates[position].edit.take());
        self.promising = others.collect();
        let winner = candidates.swap_remove(winner);
        (self.best.specimen, self.size, self.pending) = (winner.specimen, winner.size, None);
        true
    }

    pub fn finish(mut self) -> Reduced {
        self.best.specimen = self.best.specimen.compact();
        self.best.specimen.rename(&self.name);
        let (witness, change) = self
            .shown
            .map(|shown| (shown.witness, shown.change))
            .unzip();
        Reduced {
            failing: self.best,
            is_finished: self.is_finished,
            witness,
            change,
        }
    }
}
