//! Proves recursive functions, by induction on the depth of calls.
//!
//! A recursive call is matched as an event, which is right only if its callee is itself refined.
//! So each such callee is proved in turn, and those whose proofs are under way may be assumed.

use foldcheck_ir::{Op, Trait};
use foldcheck_semantics::symbolic::{Cut, Loops};

use super::houdini::{Start, Unproved};
use super::induction;
use super::session::{Request, Runs, Session, Stop};
use crate::function::interface_change;
use crate::{Function, Method};

/// Proves `runs` by induction over their loops, and then every recursive function that they call.
pub(super) fn prove_with_callees(
    session: &mut Session<'_>,
    runs: &Runs,
    starts: &[Start],
) -> Result<Result<Method, Unproved>, Stop> {
    Ok(match induction::prove(session, runs, starts) {
        Ok(_) if !prove_callees(session, runs, &mut Vec::new())? => Err(Unproved::Broken),
        outcome => outcome,
    })
}

/// `assumed` holds the functions of *before* that are proved, or whose proofs are under way.
fn prove_callees(
    session: &mut Session<'_>,
    runs: &Runs,
    assumed: &mut Vec<Op>,
) -> Result<bool, Stop> {
    let Request { before, after, .. } = session.request;
    let calls = runs.before.recursive.iter().map(|&call| (before, call));
    for (caller, call) in calls.chain(runs.after.recursive.iter().map(|&call| (after, call))) {
        let [Some(before), Some(after)] =
            [before, after].map(|side| same_callee(side, caller, call))
        else {
            return Ok(false);
        };
        if assumed.contains(&before.op) {
            continue;
        }
        assumed.push(before.op);
        if interface_change(before, after, session.request.options.index_width).is_some() {
            return Ok(false);
        }
        let callee = &mut session.for_functions(before, after)?;
        let runs = callee.execute(Loops::Cut(Cut::default()))?;
        if induction::prove(callee, &runs, Start::BY_EQUALITY).is_err()
            || !prove_callees(callee, &runs, assumed)?
        {
            return Ok(false);
        }
    }
    Ok(true)
}

/// The function that has, for `function`, the name that `call` in `caller` uses.
fn same_callee<'a>(function: Function<'a>, caller: Function<'_>, call: Op) -> Option<Function<'a>> {
    let module = caller.module();
    let reference = module.attr(call, module.def(call)?.call?.callee)?;
    let op = function.program.resolve(function.op, reference)?;
    let is_function = function.module().has_trait(op, Trait::Function);
    is_function.then_some(Function { op, ..function })
}
