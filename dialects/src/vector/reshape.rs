//! Ops that give the same elements, or the same bits, another shape.

use foldcheck_ir::limits::MAX_CHECKED_WIDTH;
use foldcheck_ir::{
    Fold, FoldRule, Module, Op, OpDef, OpView, Syntax, Trait, Type, TypeConstraint, ValueDef,
};
use foldcheck_semantics::{Datum, Element, Extent, Flow, Lane, Meaning, Step, Unsupported};

use super::{VECTOR, dimensions, fold_splat, gather, if_exact, strides};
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

pub(super) const OPS: Ops = &[
    (&BROADCAST, Meaning::new(broadcast).on_any_shape()),
    (
        &SHAPE_CAST,
        Meaning::new(|step| if_exact(step, |step| meaning::result(step.operand(0).clone()))),
    ),
    (&BITCAST, Meaning::new(|step| if_exact(step, bitcast))),
];

fn broadcast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    if step.operand_layout(0)?.extent == Extent::Scalar {
        return step.lanewise(|_, scalar: [Lane; 1]| scalar);
    }
    if_exact(step, |step| {
        let view = step.module().view(step.op());
        let [from, to] =
            [view.operand(0).ty(), view.ty()].map(|ty| step.context().shape(ty).expect("a vector"));
        let stretched = strides(from)
            .into_iter()
            .zip(from)
            .map(|(stride, &size)| if size == 1 { 0 } else { stride });
        let steps: Vec<_> = std::iter::repeat_n(0, to.len() - from.len())
            .chain(stretched)
            .collect();
        gather(step.operand(0).lanes(), to, &steps)
    })
}

fn bitcast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let from = step.operand_layout(0)?;
    let to = step.result_layout(0)?;
    let source = step.operand(0).lanes();
    let [old, new] = [from, to].map(|layout| layout.element.width() as usize);
    // The verifier counts 64 bits for an index, whatever its width is here.
    if old == 0
        || old * from.elements() != new * to.elements()
        || [from.element, to.element].contains(&Element::Opaque)
    {
        return Ok(Flow::Event);
    }
    let lane = |index: usize| {
        let (low, high) = (index * new, (index + 1) * new);
        let covering = &source[low / old..high.div_ceil(old)];
        let joined = covering[1..]
            .iter()
            .fold(covering[0].bits, |low, high| step.concat(high.bits, low));
        Lane::defined(step.extract(joined, (low % old) as u32, new as u32))
            .tainted_by(step, covering)
    };
    meaning::result((0..to.elements()).map(lane).collect::<Datum>())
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
