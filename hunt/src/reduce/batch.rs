//! Runs the tool on the candidates of a round, in few starts even if it fails on many of them.

use foldcheck_check::Verdict;
use foldcheck_ir::{Module, SPLIT_MARKER, Source};
use foldcheck_tool::harness::{Error, Harness, Part, Sides, verdict_of};
use foldcheck_tool::{Fault, FaultKind, RunError, TimeLimit, Tool};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::search::Candidate;
use super::{Symptom, confirm};

/// After this many crashes in one round, the candidates that are left are not run.
const MAX_FATAL: usize = 8;

/// What `tool` prints for each of `texts`, as the chunks of a split file. A chunk with an error gives
/// no code. There is nothing if the tool dies, or does not split files.
pub fn outputs(tool: &Tool, texts: &[&str]) -> Result<Option<Vec<String>>, RunError> {
    let marker = format!("{SPLIT_MARKER}\n");
    let chunks = Vec::from_iter(texts.iter().map(|text| format!("{}\n", text.trim_end())));
    let printed = match tool
        .with_more(&["--split-input-file"])
        .run(&chunks.join(&marker), TimeLimit::Full)?
    {
        Ok(printed) => printed,
        Err(fault) if fault.kind == FaultKind::Error => fault.printed.into(),
        Err(_) => return Ok(None),
    };
    let printed = Vec::from_iter(printed.split(&marker).map(str::to_owned));
    Ok((printed.len() == texts.len()).then_some(printed))
}

fn joined<'a>(candidates: impl IntoIterator<Item = &'a Candidate>) -> String {
    candidates
        .into_iter()
        .map(|candidate| &*candidate.text)
        .collect()
}

fn texts<'a>(candidates: &[&'a Candidate]) -> Vec<&'a str> {
    candidates
        .iter()
        .map(|candidate| &*candidate.text)
        .collect()
}

/// The fault of each candidate that has one, by its name, unless the tool does not split files.
/// One that was not reached counts as declined.
fn faults<'a>(
    harness: &Harness<'_>,
    candidates: &[&'a Candidate],
) -> Result<Option<FxHashMap<&'a str, Fault>>, Error> {
    let texts = Vec::from_iter(candidates.iter().map(|candidate| candidate.text.clone()));
    Ok(harness.tool.sift(&texts, MAX_FATAL)?.map(|sifted| {
        let untried = sifted
            .untried
            .into_iter()
            .map(|position| (position, Fault::new(FaultKind::Declined, "")));
        let all = sifted.faults.into_iter().chain(untried);
        all.map(|(position, fault)| (candidates[position].specimen.name(), fault))
            .collect()
    }))
}

fn part(harness: &Harness<'_>, before: Module, output: &str) -> Option<Part> {
    let after = harness
        .read_output(before.context(), &Source::new("the tool's output", output))
        .ok()?;
    Some(Part::Compiled {
        sides: Box::new(Sides { before, after }),
        checked_elsewhere: Default::default(),
    })
}

/// What the tool makes of those candidates that it compiles.
pub fn compile(harness: &Harness<'_>, mut candidates: Vec<&Candidate>) -> Result<Vec<Part>, Error> {
    if candidates.is_empty() {
        return Ok(Vec::new());
    }
    let source = Source::new("before.mlir", joined(candidates.iter().copied()));
    let whole = harness.tool.run(source.text(), TimeLimit::Short)?;
    if let Ok(output) = &whole
        && let Ok(before) = harness.read_input(&harness.semantics.context(), &source)?
        && let Some(part) = part(harness, before, output)
    {
        return Ok(vec![part]);
    }
    // The tool rejects some programs that we take, and reports only the first of a file.
    let mut printed = None;
    if !whole.is_err_and(|fault| fault.kind.is_fatal()) {
        printed = outputs(&harness.tool, &texts(&candidates))?;
    }
    if printed.is_none()
        && let Some(faults) = faults(harness, &candidates)?
    {
        candidates.retain(|candidate| !faults.contains_key(candidate.specimen.name()));
        printed = outputs(&harness.tool, &texts(&candidates))?;
    }
    let Some(printed) = printed else {
        let rest = Source::new("before.mlir", joined(candidates.iter().copied()));
        return if candidates.is_empty() {
            Ok(Vec::new())
        } else {
            harness.compile(&rest)
        };
    };
    let read = |(candidate, output): (&Candidate, String)| {
        (!output.trim().is_empty())
            .then(|| part(harness, candidate.specimen.module.clone(), &output))?
    };
    Ok(candidates
        .into_par_iter()
        .zip(printed)
        .filter_map(read)
        .collect())
}

/// For each list, the first candidate that the tool makes invalid in the way of its symptom.
pub fn first_invalid(
    harness: &Harness<'_>,
    lists: &[(&Symptom, &[Candidate])],
) -> Result<Vec<Option<usize>>, Error> {
    let all = Vec::from_iter(lists.iter().flat_map(|(_, candidates)| *candidates));
    if all.is_empty() {
        return Ok(vec![None; lists.len()]);
    }
    let Some(faults) = faults(harness, &all)? else {
        let alone = |&(symptom, candidates): &(&Symptom, &[Candidate])| {
            first_invalid_alone(harness, candidates, symptom)
        };
        return lists.par_iter().map(alone).collect();
    };
    let fault_of = |candidate: &Candidate| faults.get(candidate.specimen.name());
    let mut firsts = Vec::from_iter(lists.iter().map(|(symptom, candidates)| {
        let shows = |fault: &Fault| symptom.is_shown_by(&verdict_of(fault));
        candidates
            .iter()
            .position(|candidate| fault_of(candidate).is_some_and(shows))
    }));

    // Other output passes the tool's verifier, and is invalid only once it is printed.
    let mut rest = Vec::new();
    for (list, (_, candidates)) in lists
        .iter()
        .enumerate()
        .filter(|&(list, _)| firsts[list].is_none())
    {
        let sound = candidates
            .iter()
            .enumerate()
            .filter(|(_, candidate)| fault_of(candidate).is_none());
        rest.extend(sound.map(|(position, candidate)| (list, position, candidate)));
    }
    let texts = Vec::from_iter(rest.iter().map(|(.., candidate)| &*candidate.text));
    let printed = (!rest.is_empty())
        .then(|| outputs(&harness.tool, &texts))
        .transpose()?;
    for (&(list, position, candidate), output) in
        rest.iter().zip(printed.flatten().unwrap_or_default())
    {
        let source = Source::new("the tool's output", &*output);
        if firsts[list].is_none()
            && let Err(problem) = harness.read_output(candidate.specimen.context(), &source)
            && lists[list].0.is_shown_by(&Verdict::Invalid {
                reason: problem.message().into(),
            })
            && !harness.tool.verifies(&output)?
        {
            firsts[list] = Some(position);
        }
    }
    Ok(firsts)
}

/// The same for one list, with a tool that does not split files.
fn first_invalid_alone(
    harness: &Harness<'_>,
    candidates: &[Candidate],
    symptom: &Symptom,
) -> Result<Option<usize>, Error> {
    let named = first_named(harness, candidates, symptom)?;
    if named.is_some() || candidates.is_empty() {
        return Ok(named);
    }
    let parts = harness.compile(&Source::new("before.mlir", joined(candidates)))?;
    let shows = |candidate: &Candidate| {
        parts.iter().any(|part| {
            matches!(part, Part::Failed { functions, fault, .. }
                if functions.iter().any(|name| name == candidate.specimen.name()) && symptom.is_shown_by(&verdict_of(fault)))
        })
    };
    Ok(candidates.iter().position(shows))
}

/// The first candidate that the tool's verifier objects to in the same way, if one run shows that.
/// Old releases name one function a run, so isolating them all would take many.
fn first_named(
    harness: &Harness<'_>,
    candidates: &[Candidate],
    symptom: &Symptom,
) -> Result<Option<usize>, Error> {
    if candidates.is_empty() {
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
pub fn first_fatal(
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
