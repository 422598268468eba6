//! Explains an input on which the two sides differ in the model, though perhaps not in truth.

use foldcheck_semantics::term::Term;

use super::replay::Replay;
use crate::{Binding, Verdict};

/// Describes an input on which the two seem to differ, and why that is not believed.
pub(super) fn explain(mut replay: Replay<'_>, diverges: Term) -> Verdict {
    let lead = Some(replay.bindings());
    let runs = replay.runs;
    let sides = [
        (replay.request.before, &runs.before),
        (replay.request.after, &runs.after),
    ];
    if replay.holds(diverges) {
        return divergence(replay, lead);
    }
    for (function, run) in sides {
        if let Some(approximation) = run
            .approximations
            .iter()
            .find(|approximation| replay.holds(approximation.when))
        {
            let op = function.module().op_name(approximation.op);
            return Verdict::Unknown {
                reason: format!("the two may differ, but {op} {}", approximation.reason),
                lead,
                op: Some(op.into()),
            };
        }
    }
    let stops = runs
        .before
        .events
        .iter()
        .any(|event| replay.holds(event.when) && !replay.holds(event.returns));
    let reason = if stops {
        "the two differ if a call does not return"
    } else if runs.after.inputs.is_empty() {
        "the two differ on some dynamic shapes, which may not occur"
    } else {
        "the two may differ, but the ops that stand for inputs could not be matched"
    };
    Verdict::Unknown {
        reason: reason.into(),
        lead,
        op: None,
    }
}

/// Names the first event in which the two traces differ.
fn divergence(mut replay: Replay<'_>, lead: Option<Vec<Binding>>) -> Verdict {
    let [before, after] = replay.runs.both().map(|run| {
        run.events
            .iter()
            .filter(|event| replay.holds(event.when))
            .collect::<Vec<_>>()
    });
    let same = before
        .iter()
        .zip(&after)
        .take_while(|(before, after)| before.kind == after.kind)
        .count();
    let first = [
        (replay.request.before, before),
        (replay.request.after, after),
    ]
    .map(|(function, events)| Some((function, events.get(same)?.op)));
    if let Some((function, op)) = first
        .into_iter()
        .flatten()
        .find(|(function, op)| function.program.is_gap_in_model(*op))
    {
        let name = function.module().op_name(op);
        return Verdict::Unsupported {
            reason: format!(
                "{name} was rewritten, and has no meaning here; --semantics or --lower-with can give it one"
            ),
            op: Some(name.into()),
        };
    }
    let mut events = first.into_iter().flatten();
    if let Some((function, op)) = events.find(|(function, op)| function.program.is_too_large(*op)) {
        let name = function.module().op_name(op);
        return Verdict::Unknown {
            reason: format!(
                "{name} was rewritten, and {}",
                function.program.why_event(op)
            ),
            lead,
            op: Some(name.into()),
        };
    }
    let [old, new] = first.map(|event| event.map(|(function, op)| function.module().op_name(op)));
    let change = match (old, new) {
        (Some(old), Some(new)) if old == new => format!("{old} has other attributes or types"),
        (Some(old), Some(new)) => format!("{new} runs in place of {old}"),
        (Some(old), None) => format!("{old} no longer runs"),
        (None, Some(new)) => format!("{new} now runs"),
        (None, None) => "a failing assertion has another message".to_owned(),
    };
    Verdict::Unknown {
        reason: format!("the events differ: {change}"),
        lead,
        op: old.or(new).map(str::to_owned),
    }
}
