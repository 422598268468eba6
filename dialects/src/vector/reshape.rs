//! Ops that give the same elements, or the same bits, another shape.

use foldcheck_ir::limits::MAX_CHECKED_WIDTH;
use foldcheck_ir::{
    Fold, FoldRule, Module, Op, OpDef, OpView, Slot, Syntax, Trait, Type, TypeConstraint,
    TypeRelation, ValueDef, assembly_format,
};
use foldcheck_semantics::{Element, Extent, Flow, Indices, Lane, Meaning, Step, Unsupported};

use super::{
    VECTOR, dimensions, fold_splat, permuted, reindexed, require_scalar_elements, result_type,
    tabulate,
};
use crate::checks::require;
use crate::folding::{POISON_OPERAND, bypass, on_constants, twin};
use crate::{Ops, meaning};

/// Two of these ops in a row do what one does.
const REPEATED: FoldRule = FoldRule::new("repeated", |op| twin(op, op.operand(0)).map(bypass));

const fn reshaping(name: &'static str, source: TypeConstraint) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("source", source))
        .result(ValueDef::single("result", VECTOR))
        .traits(&[Trait::Pure, Trait::Cast])
        .syntax(Syntax::CAST)
}

/// `vector.broadcast`: repeats its source along new leading dimensions, and those of size 1.
pub const BROADCAST: OpDef = reshaping("vector.broadcast", TypeConstraint::Any)
    .verify(verify_broadcast)
    .folds(&[POISON_OPERAND, on_constants(fold_splat), REPEATED]);
/// `vector.shape_cast`: the same elements in the same order.
pub const SHAPE_CAST: OpDef = reshaping("vector.shape_cast", VECTOR)
    .verify(verify_shape_cast)
    .folds(&[POISON_OPERAND, on_constants(reshape_constant), REPEATED]);
/// `vector.bitcast`: the same bits, low ones first. An element is poison if any of its bits was.
pub const BITCAST: OpDef = reshaping("vector.bitcast", VECTOR)
    .verify(verify_bitcast)
    .folds(&[POISON_OPERAND, on_constants(bitcast_splat), REPEATED]);

/// `vector.splat`, which MLIR 22 has replaced by [`BROADCAST`].
const SPLAT: OpDef = OpDef::new("vector.splat")
    .not_generated()
    .operand(
        ValueDef::single("input", TypeConstraint::Any)
            .related(TypeRelation::ElementOf(Slot::Result(0))),
    )
    .result(ValueDef::single("aggregate", VECTOR))
    .traits(&[Trait::Pure])
    .syntax(assembly_format! { Operands, AttrDict, ":", TypeOf(Result(0)) });

pub(super) const OPS: Ops = &[
    (&BROADCAST, Meaning::new(broadcast).on_any_shape()),
    (&SHAPE_CAST, Meaning::new(shape_cast)),
    (&BITCAST, Meaning::new(bitcast)),
    (&SPLAT, Meaning::new(broadcast).on_any_shape()),
];

fn broadcast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    require_scalar_elements(step, result_type(step))?;
    if step.operand_layout(0)?.extent == Extent::Scalar {
        return step.lanewise(|_, scalar: [Lane; 1]| scalar);
    }
    let [from, to] =
        [step.operand_type(0), result_type(step)].map(|ty| dimensions(step.context(), ty));
    let kept =
        (0..from.len()).map(|dimension| (from[dimension] != (1, false)).then_some(dimension));
    permuted(
        step,
        std::iter::repeat_n(None, to.len() - from.len())
            .chain(kept)
            .collect(),
    )
}

fn shape_cast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    if step.result_layout(0)?.is_exact() {
        return meaning::result(step.operand(0).clone());
    }
    let (from, to) = (
        step.static_sizes(step.operand_type(0))?,
        step.static_sizes(result_type(step))?,
    );
    meaning::result(reindexed(step, move |step, index| {
        let position = step.linearize(index, &to);
        step.delinearize(position, &from)
    })?)
}

/// The last dimension is cut into groups of the fewest bits that hold whole elements of both types.
fn bitcast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (source, to) = (step.shaped(0)?, step.result_layout(0)?.element);
    let [old, new] = [source.element, to].map(|element| i64::from(element.width()));
    let [from_row, to_row] = [step.operand_type(0), result_type(step)]
        .map(|ty| dimensions(step.context(), ty).pop().unwrap_or((1, false)));
    // The verifier counts 64 bits for an index, whatever its width is here.
    if old == 0
        || i128::from(old) * i128::from(from_row.0) != i128::from(new) * i128::from(to_row.0)
        || from_row.1 != to_row.1
        || [source.element, to].contains(&Element::Opaque)
    {
        return Ok(Flow::Event);
    }
    let per_group = (1..=old)
        .find(|count| count * new % old == 0)
        .expect("`old` elements will do");
    tabulate(step, move |step, index| {
        let (mut index, last) = (
            Indices::from(index),
            index.last().copied().unwrap_or(step.index(0)),
        );
        let [count, sources] = [per_group, per_group * new / old].map(|number| step.index(number));
        let [group, place] = if per_group == 1 {
            [last, step.index(0)]
        } else {
            [step.udiv(last, count), step.urem(last, count)]
        };
        let (first, places) = (
            step.product(group, sources),
            step.known(place)
                .map_or(0..per_group, |place| place..place + 1),
        );
        let mut chosen = None;
        for candidate in places {
            let (low, mut covering) = (candidate * new, Vec::new());
            for offset in low / old..(low + new + old - 1) / old {
                let offset = step.index(offset);
                if let Some(last) = index.last_mut() {
                    *last = step.sum(first, offset);
                }
                covering.push(step.element(&source, &index)?);
            }
            let joined = covering[1..]
                .iter()
                .fold(covering[0].bits, |low, high| step.concat(high.bits, low));
            let lane = Lane::defined(step.extract(joined, (low % old) as u32, new as u32))
                .tainted_by(step, &covering);
            chosen = Some(chosen.map_or(lane, |other| {
                let is_here = step.eq_int(place, candidate);
                Lane::select(step, is_here, lane, other)
            }));
        }
        Ok(chosen.expect("a group has an element"))
    })
}

/// The types of the source and of the result, which must have one element type.
fn with_same_elements(module: &Module, op: Op) -> Result<[Type; 2], String> {
    let context = module.context();
    let types = [module.view(op).operand(0).ty(), module.view(op).ty()];
    let element = if VECTOR.accepts(context, types[0]) {
        context.element_type(types[0])
    } else {
        types[0]
    };
    require(
        element == context.element_type(types[1]),
        "needs a source and a result with one element type",
    )
    .map(|()| types)
}

fn verify_broadcast(module: &Module, op: Op) -> Result<(), String> {
    let [from, to] = with_same_elements(module, op)?.map(|ty| dimensions(module.context(), ty));
    require(from.len() <= to.len(), "cannot lower the rank")?;
    let mut pairs = from.iter().rev().zip(to.iter().rev());
    require(
        pairs.all(|(from, to)| from == to || *from == (1, false)),
        "can stretch only dimensions of size 1",
    )
}

fn verify_shape_cast(module: &Module, op: Op) -> Result<(), String> {
    let [from, to] = with_same_elements(module, op)?.map(|ty| {
        let dimensions = dimensions(module.context(), ty);
        let count = dimensions
            .iter()
            .fold(1, |count: i64, (size, _)| count.saturating_mul(*size));
        (
            count,
            dimensions.iter().filter(|(_, scalable)| *scalable).count(),
        )
    });
    require(
        from == to,
        "must keep the number of elements, and of scalable dimensions",
    )
}

fn verify_bitcast(module: &Module, op: Op) -> Result<(), String> {
    let (context, view) = (module.context(), module.view(op));
    let [from, to] = [view.operand(0).ty(), view.ty()].map(|ty| {
        let shape = context.shape(ty).unwrap_or_default();
        let (&last, outer) = shape.split_last().unwrap_or((&1, &[]));
        (
            shape.len(),
            outer,
            context
                .element_width(ty)
                .map(|width| i128::from(last) * i128::from(width)),
        )
    });
    require(
        from == to,
        "must keep the rank, the outer dimensions, and the number of bits in the last",
    )
}

fn reshape_constant(op: OpView<'_>) -> Option<Fold> {
    Some(Fold::to(
        op.context().dense_attr(op.ty(), op.operand(0).elements()?),
    ))
}

/// A splat stays one if each new element holds a whole number of old ones.
fn bitcast_splat(op: OpView<'_>) -> Option<Fold> {
    let (old, width) = (op.operand(0).splat()?, op.width()?);
    let copies = width
        .checked_div(old.width())
        .filter(|copies| copies * old.width() == width && width as usize <= MAX_CHECKED_WIDTH)?;
    op.to_splat((1..copies).fold(old.clone(), |joined, _| joined.concat(old)))
}
