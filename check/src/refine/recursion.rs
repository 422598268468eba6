//! Proves recursive functions, by induction on the depth of calls.
//!
//! A recursive call is matched as an event, which is right only if its callee is itself refined.
//! So each such callee is proved in turn, and those whose proofs are under way may be assumed.

use foldcheck_ir::{Op, Trait};
use foldcheck_semantics::symbolic::{Kind, Loops};

use super::induction;
use super::interface::Interface;
use super::session::{Request, Runs, Session, Stop};
use crate::function::interface_change;
use crate::{Function, Method};

/// Proves `runs` by induction over their loops, and then every recursive function that they call.
pub(super) fn prove_with_callees(
    session: &mut Session<'_>,
    interface: &Interface,
    runs: &Runs,
) -> Result<Option<Method>, Stop> {
    let calls_itself = runs
        .before
        .events
        .iter()
        .any(|event| event.kind == Kind::OWN_CALL);
    // Recursive calls are taken to give equal bits, so one NaN is not as good as another.
    let as_bits = calls_itself.then(|| interface.with_results_as_bits());
    let Some(method) = induction::prove(session, as_bits.as_ref().unwrap_or(interface), runs)
    else {
        return Ok(None);
    };
    Ok(prove_callees(session, runs, &mut Vec::new())?.then_some(method))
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
        if interface_change(before, after).is_some() {
            return Ok(false);
        }
        let callee = &mut Session {
            request: Request {
                before,
                after,
                ..session.request
            },
            terms: session.terms,
            environment: session.environment,
            prover: session.prover,
            consulted: session.consulted,
        };
        let interface = callee.declare_interface()?.with_results_as_bits();
        let runs = callee.execute(&interface, Loops::Cut { constant_trips: 0 })?;
        if induction::prove(callee, &interface, &runs).is_none()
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
