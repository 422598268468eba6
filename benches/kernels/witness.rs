//! Looks for a planted fault with the interpreter alone, on inputs of its own.

use std::fs;
use std::path::Path;

use foldcheck_check::pair_by_name;
use foldcheck_ir::parse_and_verify;
use foldcheck_numbers::Bits;
use foldcheck_semantics::{
    Assumptions, Concrete, Element, Execution, Interpreter, Outcome, Program,
};

use crate::processes::Result;

const INPUTS: usize = 200;

/// After a transcendental, two results differ only if they are this far apart, relative to the larger.
const TOLERANCE: f64 = 1e-2;

/// For each function of `before`, whether its counterpart in `after` was seen to go wrong.
pub fn differences(before: &Path, after: &Path, random: &mut fastrand::Rng) -> Result<Vec<bool>> {
    let semantics = foldcheck_dialects::standard();
    let (context, assumptions) = (semantics.context(), Assumptions::default());
    let before = parse_and_verify(&context, "before", &fs::read_to_string(before)?)?;
    let after = parse_and_verify(&context, "after", &fs::read_to_string(after)?)?;
    let programs = [&before, &after].map(|module| Program::new(module, &semantics));
    let mut differences = Vec::new();
    for pair in pair_by_name(&before, &after) {
        let (source, target) = pair.before.zip(pair.after).ok_or("a kernel is missing")?;
        let (types, _) = before
            .function_signature(source)
            .ok_or("a kernel has no type")?;
        let layout = programs[0].layout(types[0], assumptions)?;
        let [mut old, mut new] = programs
            .each_ref()
            .map(|program| Interpreter::new(program, assumptions));
        let mut differs = false;
        for _ in 0..INPUTS {
            let argument = |position| {
                layout
                    .lanes()
                    .map(|lane| Some(sample(lane, position, random)))
                    .collect()
            };
            let arguments: [Concrete; 3] = std::array::from_fn(argument);
            differs |= goes_wrong(
                &old.run(source, &arguments)?,
                &new.run(target, &arguments)?,
                layout.element,
            );
        }
        differences.push(differs);
    }
    Ok(differences)
}

/// The last argument of a loop is its bound, so it stays small.
fn sample(element: Element, position: usize, random: &mut fastrand::Rng) -> Bits {
    let width = element.width();
    match (element, random.u8(..16)) {
        (Element::Float(format), 0) => {
            let corners = [0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN];
            format
                .convert_from_f64(corners[random.usize(..corners.len())])
                .bits
        }
        (Element::Float(format), _) => format.convert_from_f64(8.0 * random.f64() - 4.0).bits,
        _ if position == 2 => Bits::from_i64(width, random.i64(0..12)),
        (_, 0..4) => Bits::from_i64(
            width,
            (i64::MAX >> (64 - width)).wrapping_add(random.i64(-20..20)),
        ),
        (_, 4..8) => Bits::from_i64(width, random.i64(..) >> random.u32(..64)),
        _ => Bits::from_i64(width, random.i64(-300..300)),
    }
}

fn goes_wrong(before: &Execution, after: &Execution, element: Element) -> bool {
    let (old, new) = match (&before.outcome, &after.outcome) {
        _ if before.variation.path || before.variation.is_approximate => return false,
        (Outcome::Returned(old), Outcome::Returned(new)) => (old[0].lanes(), new[0].lanes()),
        (old, _) => return matches!(old, Outcome::Returned(_)),
    };
    let is_estimated = before.variation.is_estimated || after.variation.is_estimated;
    let differ = |old: &Bits, new: &Bits| match element {
        Element::Float(format) => {
            let [old, new] = [old, new].map(|bits| format.to_f64(bits));
            let allowed = if is_estimated {
                TOLERANCE * old.abs().max(new.abs())
            } else {
                0.0
            };
            old.is_nan() != new.is_nan() || (old - new).abs() > allowed
        }
        _ => old != new,
    };
    let mut lanes = old.iter().zip(new).zip(before.variation.results[0].lanes());
    lanes.any(|lanes| match lanes {
        ((None, _), _) | (_, None) => false,
        ((Some(_), None), _) => true,
        ((Some(old), Some(new)), Some(open)) => old.or(open) != new.or(open) && differ(old, new),
    })
}
