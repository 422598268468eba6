//! The folds of `affine.for`.

use foldcheck_ir::{Fold, FoldRule, OPERAND_SEGMENT_SIZES, OpView, Replacement, Value};

use super::counted_loop::{LOWER, UPPER, stride};
use super::inputs::{SIMPLIFY_INPUTS, simplified_bounds};
use super::maps::{compute, map_of};
use crate::loops;
use crate::scf::regions::keeping_effects;

pub(super) const FOLDS: &[FoldRule] = &[
    FoldRule::new(SIMPLIFY_INPUTS, simplify_bounds),
    FoldRule::new("no-trips", |op| {
        let initial = loops::initial_values(op.module(), op.op());
        (trip_count(op)? == 0).then(|| Fold::results(initial.iter().copied()))
    }),
    FoldRule::new("known-results", known_results),
];

fn simplify_bounds(op: OpView<'_>) -> Option<Fold> {
    let [(lower, from), (upper, to)] = simplified_bounds(op, [&LOWER, &UPPER])?;
    let groups: [&[Value]; 3] = [&from, &to, loops::initial_values(op.module(), op.op())];
    let segments = op
        .context()
        .operand_segments(&groups.map(|group| group.len() as i64));
    Some(
        Fold::in_place()
            .set_operands(groups.concat())
            .set_attr(OPERAND_SEGMENT_SIZES, segments.value)
            .set_attr(LOWER.name, lower)
            .set_attr(UPPER.name, upper),
    )
}

/// The number of trips, if the bounds are numbers that an `index` of 32 bits holds too.
fn trip_count(op: OpView<'_>) -> Option<u64> {
    let numbers = |property| {
        let map = map_of(op.module(), op.op(), property);
        let number = |expr| i32::try_from(compute(op, map, expr)?).ok();
        (map.dims + map.symbols == 0)
            .then(|| map.results.iter().map(number).collect::<Option<Vec<_>>>())?
    };
    let (lower, upper) = (
        numbers(&LOWER)?.into_iter().max()?,
        numbers(&UPPER)?.into_iter().min()?,
    );
    let step = i32::try_from(stride(op.module(), op.op()))
        .ok()
        .filter(|&step| step > 0)?;
    let distance = (i64::from(upper) - i64::from(lower)).max(0);
    Some(distance.unsigned_abs().div_ceil(step.unsigned_abs().into()))
}

/// The results that are known without running the body: a value that is handed on unchanged, one
/// from outside a loop that runs, and any carried value after just one trip.
fn known_results(op: OpView<'_>) -> Option<Fold> {
    let module = op.module();
    let end = loops::terminator(module, module.regions(op.op())[0])?;
    let (initial, trips) = (loops::initial_values(module, op.op()), trip_count(op));
    let carried = &loops::body_arguments(module, op.op())[1..];
    let result = |(index, &yielded): (usize, &Value)| -> Replacement {
        let is_outer = !module.is_defined_in(op.op(), yielded);
        match trips {
            _ if yielded == carried[index] || yielded == initial[index] => initial[index].into(),
            Some(1..) if is_outer => yielded.into(),
            Some(1) => carried
                .iter()
                .position(|&each| each == yielded)
                .map(|from| initial[from])
                .into(),
            _ => Replacement::Keep,
        }
    };
    keeping_effects(op, module.operands(end).iter().enumerate().map(result))
}
