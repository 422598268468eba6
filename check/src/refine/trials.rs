//! Runs both sides on the interpreter, which follows loops far past where unrolling gives up.

use foldcheck_numbers::Bits;
use foldcheck_semantics::{
    Concrete, Element, Execution, InterpretError, Interpreter, Layout, Outcome,
};

use super::counterexample;
use super::interface::Interface;
use super::session::Request;
use crate::{Function, Method, Verdict};

const TRIALS: usize = 48;

/// The most ops that one run may take.
const FUEL: u64 = 40_000;

/// After this many runs that did not end, the loops are taken to be too long for trials.
const MAX_UNFINISHED: usize = 3;

/// Bounds and steps that give anything from no trips to a few thousand.
const INTEGERS: [i64; 12] = [0, 0, 1, 1, 1, 2, 3, -1, 17, 300, 1100, 4100];

pub(super) fn search(request: &Request<'_>, interface: &Interface) -> Option<Verdict> {
    let mut random = fastrand::Rng::with_seed(0);
    let mut unfinished = 0;
    for _ in 0..TRIALS {
        let arguments: Vec<_> = interface
            .parameters
            .iter()
            .map(|layout| sample(*layout, &mut random))
            .collect();
        match trial(request, interface, &arguments) {
            Ok(None) => {}
            Ok(verdict) => return verdict,
            Err(InterpretError::Unsupported(_)) => break,
            Err(InterpretError::OutOfFuel(_) | InterpretError::TooDeep) => unfinished += 1,
        }
        if arguments.is_empty() || unfinished == MAX_UNFINISHED || request.is_out_of_time() {
            break;
        }
    }
    None
}

fn trial(
    request: &Request<'_>,
    interface: &Interface,
    arguments: &[Concrete],
) -> Result<Option<Verdict>, InterpretError> {
    let run = |function: Function<'_>| -> Result<Execution, InterpretError> {
        Interpreter::new(function.program, request.assumptions)
            .with_fuel(FUEL.min(request.affordable_terms() as u64))
            .with_trace()
            .run(function.op, arguments)
    };
    let before = run(request.before)?;
    if before.is_one_of_several || matches!(before.outcome, Outcome::Ub { .. }) {
        return Ok(None);
    }
    let after = run(request.after)?;
    let counterexample = counterexample::judge(
        request,
        &interface.results,
        counterexample::bindings(request, arguments, &[]),
        [&before, &after],
        Method::Sampling,
    );
    Ok(counterexample
        .filter(|_| !after.is_one_of_several)
        .map(|found| Verdict::Refuted(Box::new(found))))
}

fn sample(layout: Layout, random: &mut fastrand::Rng) -> Concrete {
    let lane = |(index, element): (usize, Element)| {
        let integer = if index < layout.elements() {
            INTEGERS[random.usize(..INTEGERS.len())]
        } else {
            1
        };
        Some(match element {
            Element::Float(format) => format.convert_from_f64(integer as f64).bits,
            _ => Bits::from_i64(element.width(), integer),
        })
    };
    layout.lanes().enumerate().map(lane).collect()
}
