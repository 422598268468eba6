//! Explains an input on which the two sides differ in the model, though perhaps not in truth.

use foldcheck_semantics::term::Term;

use super::replay::Replay;
use crate::{Binding, EventChange, Reason, Verdict};

/// Describes an input on which the two seem to differ, and why that is not believed.
pub(super) fn explain(
    mut replay: Replay<'_>,
    diverges: Term,
    lead: Option<Vec<Binding>>,
) -> Option<Verdict> {
    let runs = replay.runs;
    let sides = [
        (replay.request.before, &runs.before),
        (replay.request.after, &runs.after),
    ];
    if replay.holds(diverges) {
        return Some(divergence(replay, lead));
    }
    for (function, run) in sides {
        if let Some(approximation) = run
            .approximations
            .iter()
            .find(|approximation| replay.holds(approximation.when))
        {
            let op = function.module().op_name(approximation.op).to_owned();
            let why = approximation.reason;
            return Some(Verdict::unconfirmed(Reason::Approximated { op, why }, lead));
        }
    }
    let stops = runs
        .before
        .events
        .iter()
        .any(|event| replay.holds(event.when) && !replay.holds(event.returns));
    (stops && !runs.before.is_abstract)
        .then(|| Verdict::unconfirmed(Reason::CallMayNotReturn, lead))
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
        return Verdict::unsupported(Reason::NoMeaning(function.module().op_name(op).into()));
    }
    let mut events = first.into_iter().flatten();
    if let Some((function, op)) = events.find(|(function, op)| function.program.is_too_large(*op)) {
        let limit = function.program.why_event(op);
        let op = function.module().op_name(op).to_owned();
        return Verdict::unconfirmed(Reason::TooLarge { op, limit }, lead);
    }
    let names = first.map(|event| event.map(|(side, op)| side.module().op_name(op).to_owned()));
    let change = EventChange::between(names).unwrap_or(EventChange::Message);
    Verdict::unconfirmed(Reason::EventsDiffer(change), lead)
}
