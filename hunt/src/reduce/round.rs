//! Tries one round of candidates, with as few runs and checks as will do.

use foldcheck_check::{Pair, Verdict, check_pair, pair_by_name};
use foldcheck_ir::Source;
use foldcheck_semantics::Program;
use foldcheck_tool::harness::{Error, Harness, Part, verdict_of};
use foldcheck_tool::{Fault, FaultKind, TimeLimit};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::{Candidate, Symptom, confirm};

/// For each list of candidates, the position of the first that shows its symptom.
pub fn first_failing(
    harness: &Harness<'_>,
    lists: &[(&Symptom, &Vec<Candidate>)],
) -> Result<Vec<Option<usize>>, Error> {
    let named = lists
        .par_iter()
        .map(|&(symptom, candidates)| first_named(harness, candidates, symptom));
    let named: Vec<Option<usize>> = named.collect::<Result<_, _>>()?;
    let can_share = lists
        .iter()
        .zip(&named)
        .filter(|((symptom, _), named)| !symptom.is_fatal() && named.is_none());
    let text = joined(can_share.flat_map(|(&(_, candidates), _)| candidates));
    let parts = match text.is_empty() {
        true => Vec::new(),
        false => harness.compile(&Source::new("before.mlir", text))?,
    };
    let results = Results::new(harness, &parts);
    let search =
        |(&(symptom, candidates), named): (&(&Symptom, &Vec<Candidate>), Option<usize>)| {
            if named.is_some() {
                return Ok(named);
            }

            if symptom.is_fatal() {
                return first_fatal(harness, candidates, symptom);
            }
            for (position, candidate) in candidates.iter().enumerate() {
                if results.shows(harness, candidate.specimen.name(), symptom)? {
                    return Ok(Some(position));
                }
            }
            Ok(None)
        };
    lists.par_iter().zip(named).map(search).collect()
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
    fn new(harness: &Harness<'a>, parts: &'a [Part]) -> Self {
        let mut results = Self {
            programs: Vec::new(),
            compiled: FxHashMap::default(),
            failed: FxHashMap::default(),
        };
        for part in parts {
            match part {
                Part::Compiled { sides, .. } => {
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
                Part::Failed {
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

/// The first candidate that the tool's verifier objects to in the same way, if one run shows that.
/// Old releases name one function a run, so isolating them all would take many.
fn first_named(
    harness: &Harness<'_>,
    candidates: &[Candidate],
    symptom: &Symptom,
) -> Result<Option<usize>, Error> {
    if !matches!(symptom, Symptom::Invalid(_)) || candidates.is_empty() {
        return Ok(None);
    }
    let Err(fault) = harness.tool.run(&joined(candidates), TimeLimit::Short)? else {
        return Ok(None);
    };
    if fault.errors.is_empty() {
        let texts = candidates.iter().map(|candidate| candidate.text.clone());
        for position in harness.tool.unlocated_failures(texts)? {
            if confirm(harness, &candidates[position].specimen, symptom)?.is_some() {
                return Ok(Some(position));
            }
        }
    }
    let alike = fault.errors.into_iter().filter_map(|(line, reason)| {
        symptom
            .is_shown_by(&Verdict::Invalid { reason })
            .then_some(line)
    });
    let mut last_line = 0;
    let Some(position) = alike.min().and_then(|line| {
        candidates.iter().position(|candidate| {
            last_line += candidate.text.lines().count();
            line <= last_line
        })
    }) else {
        return Ok(None);
    };
    // The objection may be to the input, or be the pass's way of declining it.
    let error = Fault::new(FaultKind::Error, "");
    let kind = harness
        .tool
        .diagnose(&candidates[position].text, error)?
        .kind;
    Ok((kind == FaultKind::Invalid).then_some(position))
}

/// The first candidate that crashes or hangs the tool in the same way. Many do, so it would be
/// wasteful to isolate them all.
fn first_fatal(
    harness: &Harness<'_>,
    candidates: &[Candidate],
    symptom: &Symptom,
) -> Result<Option<usize>, Error> {
    let text = |some| joined(&candidates[some]);
    let mut rest = 0..candidates.len();
    while let Some((position, fault)) = harness.tool.first_fatal(rest.clone(), &text)? {
        if symptom.is_shown_by(&verdict_of(&fault)) {
            return Ok(Some(position));
        }
        rest.start = position + 1;
    }
    Ok(None)
}
