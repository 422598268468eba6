//! Tries one round of candidates, with as few runs and checks as will do.

use foldcheck_check::{Pair, check_pair, pair_by_name};
use foldcheck_ir::Source;
use foldcheck_semantics::Program;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Candidate, Symptom};
use crate::harness::{Error, Harness, Piece, verdict_of};
use crate::tool::{Fault, Patience};

/// For each list of candidates, the position of the first that shows its symptom.
pub fn first_failing(
    harness: &Harness<'_>,
    lists: &[(&Symptom, &Vec<Candidate>)],
) -> Result<Vec<Option<usize>>, Error> {
    let can_share = lists.iter().filter(|(symptom, _)| !symptom.is_fatal());
    let text = joined(can_share.flat_map(|&(_, candidates)| candidates));
    let pieces = match text.is_empty() {
        true => Vec::new(),
        false => harness.compile(&Source::new("before.mlir", text))?,
    };
    let results = Results::new(harness, &pieces);
    let search = |&(symptom, candidates): &(&Symptom, &Vec<Candidate>)| {
        if symptom.is_fatal() {
            return first_fatal(harness, candidates, symptom, false);
        }
        for (position, candidate) in candidates.iter().enumerate() {
            if results.shows(harness, candidate.specimen.name(), symptom)? {
                return Ok(Some(position));
            }
        }
        Ok(None)
    };
    lists.par_iter().map(search).collect()
}

fn joined<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> String {
    candidates
        .into_iter()
        .map(|candidate| &*candidate.text)
        .collect()
}

/// What the tool made of each candidate. One is only checked when it is asked about.
struct Results<'a> {
    programs: Vec<[Program<'a>; 2]>,
    compiled: FxHashMap<String, (usize, Pair)>,
    failed: FxHashMap<&'a str, &'a Fault>,
}

impl<'a> Results<'a> {
    fn new(harness: &Harness<'a>, pieces: &'a [Piece]) -> Self {
        let mut results = Self {
            programs: Vec::new(),
            compiled: FxHashMap::default(),
            failed: FxHashMap::default(),
        };
        for piece in pieces {
            match piece {
                Piece::Compiled { sides, .. } => {
                    let (index, pairs) = (
                        results.programs.len(),
                        pair_by_name(&sides.before, &sides.after),
                    );
                    results.compiled.extend(
                        pairs
                            .into_iter()
                            .map(|pair| (pair.name.clone(), (index, pair))),
                    );
                    results.programs.push(
                        [&sides.before, &sides.after]
                            .map(|side| Program::new(side, harness.semantics)),
                    );
                }
                Piece::Failed {
                    functions, fault, ..
                } => {
                    results
                        .failed
                        .extend(functions.iter().map(|name| (name.as_str(), fault)));
                }
            }
        }
        results
    }

    fn shows(&self, harness: &Harness<'_>, name: &str, symptom: &Symptom) -> Result<bool, Error> {
        let verdict = match (self.failed.get(name), self.compiled.get(name), symptom) {
            (Some(fault), ..) => verdict_of(fault),
            (_, Some((index, pair)), Symptom::Refuted(_)) => {
                let [before, after] = &self.programs[*index];
                check_pair(before, after, pair, &harness.options)?.verdict
            }
            _ => return Ok(false),
        };
        Ok(symptom.is_shown_by(&verdict))
    }
}

/// The first candidate that crashes or hangs the tool in the same way. Many do, so it would be
/// wasteful to isolate them all.
fn first_fatal(
    harness: &Harness<'_>,
    candidates: &[Candidate],
    symptom: &Symptom,
    is_known_to_fail: bool,
) -> Result<Option<usize>, Error> {
    let run = |part: &[Candidate]| harness.tool.run(&joined(part), Patience::Quick);
    match candidates.len() {
        0 => return Ok(None),
        1 => {
            return Ok(run(candidates)?
                .is_err_and(|fault| symptom.is_shown_by(&verdict_of(&fault)))
                .then_some(0));
        }
        _ if !is_known_to_fail && run(candidates)?.is_ok() => return Ok(None),
        _ => {}
    }
    let (first, second) = candidates.split_at(candidates.len() / 2);
    let first_passes = first.len() > 1 && run(first)?.is_ok();
    if !first_passes && let Some(found) = first_fatal(harness, first, symptom, true)? {
        return Ok(Some(found));
    }
    Ok(first_fatal(harness, second, symptom, first_passes)?.map(|found| first.len() + found))
}
