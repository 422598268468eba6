//! Compares functions under the invariants of their types and the preconditions of their ops.
//!
//! Both narrow the inputs, which could make a proof vacuous. So a proof stands only if each
//! condition can be met, and *before* gives a result on some input. Callers take the results to meet
//! their invariants in turn, so that is proved too. Each of these questions is put as a refinement
//! between two [guarded](Program::guarded) functions.

use foldcheck_semantics::{Guard, Program};

use crate::function::Sides;
use crate::signature::hide_added_ops;
use crate::{Function, Options, Reason, Verdict};

/// A verdict with its width of `index`, or the reason for an internal error.
pub(crate) type Compared = Result<(Verdict, Option<u32>), String>;

pub(crate) type Compare<'c> = dyn FnMut([Function<'_>; 2], &Options) -> Compared + 'c;

/// Gives nothing if the two have no conditions.
pub(crate) fn check(
    sides: &Sides<'_>,
    options: &Options,
    compare: &mut Compare<'_>,
) -> Result<Option<(Verdict, Option<u32>)>, String> {
    let conditions = (sides.each_ref()).map(|(program, ops)| program.conditions(ops));
    let is_narrowed = conditions.iter().any(|side| !side.stated.is_empty());
    let unknown_type = conditions[0].unknown;
    if !is_narrowed && unknown_type.is_none() {
        return Ok(None);
    }
    let functions = sides.each_ref().map(|(program, ops)| Function {
        program,
        op: ops[0],
    });
    let mut under = |guards| compare_guarded(functions, guards, options, compare);

    let (mut verdict, width) = under([Guard::Nothing, Guard::Outputs])?;
    if is_narrowed && (verdict.counterexample().is_some() || has_lead(&verdict)) {
        let lead = (verdict.counterexample()).map(|found| found.arguments.clone());
        verdict = match under([Guard::Nothing; 2])?.0 {
            unguarded if unguarded.is_favourable() => match lead {
                Some(_) => Verdict::unconfirmed(Reason::InvariantBroken, lead),
                None => verdict,
            },
            unguarded => unguarded,
        };
    }
    if let (Some(found), Some(ty)) = (verdict.counterexample(), unknown_type) {
        let lead = Some(found.arguments.clone());
        verdict = under([Guard::PlainInputs; 2])?.0;
        if verdict.counterexample().is_none() {
            let ty = functions[0].module().context().display_type(ty).to_string();
            verdict = Verdict::unconfirmed(Reason::InvariantUnknown(ty), lead);
        }
    }
    if !is_narrowed || !verdict.is_favourable() {
        return Ok(Some((verdict, width)));
    }

    let options = Options {
        try_first: None,
        ..options.clone()
    };
    let mut is_witnessed = |function: Function<'_>, witness| {
        let guards = [Guard::Nothing, witness];
        let (verdict, _) = compare_guarded([function; 2], guards, &options, compare)?;
        Ok::<_, String>(shows_an_input(&verdict))
    };
    for (Function { program, .. }, conditions) in functions.into_iter().zip(&conditions) {
        for condition in &conditions.stated {
            let op = condition.function;
            let is_satisfiable = match condition.is_satisfiable.get() {
                Some(&known) => known,
                None => is_witnessed(Function { program, op }, condition.witness)?,
            };
            if !*condition.is_satisfiable.get_or_init(|| is_satisfiable) {
                let reason = Reason::ConditionNeverMet(condition.owner.clone());
                return Ok(Some((Verdict::unknown(reason), width)));
            }
        }
    }
    // Testing has seen such an input already.
    if verdict.is_proved() && !is_witnessed(functions[0], Guard::AnyResult)? {
        verdict = Verdict::unknown(Reason::ConditionsLeaveNoInput);
    }
    Ok(Some((verdict, width)))
}

/// Whether the two sides were seen to differ, if only after an event or an inexact op. A model of
/// shaped values that no run confirmed may be no input at all.
fn shows_an_input(verdict: &Verdict) -> bool {
    let Verdict::Unknown { reason, lead, .. } = verdict else {
        return verdict.counterexample().is_some();
    };
    let unproved = match reason {
        Reason::Untested { unproved, .. } => unproved,
        reason => reason,
    };
    lead.is_some() && *unproved != Reason::NoProofForAllSizes
}

fn has_lead(verdict: &Verdict) -> bool {
    matches!(verdict, Verdict::Unknown { lead: Some(_), .. })
}

fn compare_guarded(
    functions: [Function<'_>; 2],
    guards: [Guard; 2],
    options: &Options,
    compare: &mut Compare<'_>,
) -> Compared {
    let programs: [Program<'_>; 2] =
        [0, 1].map(|side| (functions[side].program).guarded(functions[side].op, guards[side]));
    let guarded = [0, 1].map(|side| Function {
        program: &programs[side],
        op: functions[side].op,
    });
    let (mut verdict, width) = compare(guarded, options)?;
    if let Verdict::Refuted(found)
    | Verdict::Disputed {
        counterexample: found,
        ..
    } = &mut verdict
    {
        hide_added_ops(found, functions, programs.each_ref().map(Program::module));
    }
    Ok((verdict, width))
}
