//! `vector.reduction`, `vector.multi_reduction` and `vector.scan`.

use foldcheck_ir::TypeConstraint::{Any, Bool, IntegerOfWidth};
use foldcheck_ir::{
    AttrConstraint, Attribute, Context, Fold, FoldRule, Module, Op, OpDef, OpView, Pattern,
    PropertyDef, Rewriter, Slot, Trait, Type, TypeRelation, ValueDef, assembly_format,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Flow, Indices, Lanes, Meaning, Step, Unsupported};

use super::combining::{Combiner, KIND, Kind, LATER_FAST_MATH, drop_empty_flags, verify_kind};
use super::contraction::Accumulating;
use super::mask::{self, Mask};
use super::position::POSITION;
use super::{EXTRACT, MAX_EXPANDED_SPLAT, VECTOR, dimensions};
use crate::arith::FAST_MATH;
use crate::checks::{integers, require, upgrade_array};
use crate::folding::{POISON_OPERAND, integer, on_constants};
use crate::{Ops, meaning};

const REDUCED: PropertyDef =
    PropertyDef::required("reduction_dims", AttrConstraint::DenseArray(Type::I64));
const SCANNED: PropertyDef =
    PropertyDef::required("reduction_dim", AttrConstraint::Integer(IntegerOfWidth(64)));
const INCLUSIVE: PropertyDef = PropertyDef::required("inclusive", AttrConstraint::Integer(Bool));

/// A mask may leave the poison out.
const UNMASKED_POISON: FoldRule = FoldRule::new(POISON_OPERAND.name, |op| {
    (is_unmasked(op) && op.operands().any(|operand| operand.is_poison())).then(|| op.to_poison())
});

/// `vector.reduction`: combines the accumulator, if there is one, and then each element in order.
pub const REDUCTION: OpDef = OpDef::new("vector.reduction")
    .operand(ValueDef::single("vector", VECTOR))
    .operand(ValueDef::optional("acc", Any).related(TypeRelation::ElementOf(Slot::Operand(0))))
    .result(ValueDef::single("dest", Any).related(TypeRelation::ElementOf(Slot::Operand(0))))
    .property(KIND)
    .property(FAST_MATH)
    .traits(&[Trait::Pure])
    .verify(verify)
    .syntax(assembly_format! {
        Property(0), ",", Operands, Modifiers, AttrDict, ":", TypeOf(Operand(0)), "into",
        TypeOf(Result(0)),
    })
    .folds(&[UNMASKED_POISON, on_constants(fold_integers)])
    .patterns(&[Pattern::new("one-element", one_element)]);

/// `vector.multi_reduction`: combines each element of `acc` with those along some dimensions.
pub const MULTI_REDUCTION: OpDef = OpDef::new("vector.multi_reduction")
    .not_generated()
    .operand(ValueDef::single("source", VECTOR))
    .operand(ValueDef::single("acc", Any).same_as(Slot::Result(0)))
    .result(ValueDef::single("dest", Any))
    .properties(&[KIND, REDUCED, LATER_FAST_MATH])
    .traits(&[Trait::Pure])
    .upgrade(|context, _, attributes| {
        upgrade_array(context, attributes, REDUCED.name, &REDUCED);
        drop_empty_flags(context, attributes);
    })
    .verify(|module, op| verify_reduced(module, op, &integers(module, op, &REDUCED)))
    .syntax(assembly_format! {
        Property(0), ",", Operands, Modifiers, AttrDict, Property(1), ":", TypeOf(Operand(0)), "to",
        TypeOf(Result(0)),
    });

/// `vector.scan`: the running totals along one dimension, and the last of them. As in the lowering,
/// only an exclusive scan starts from `initial_value`.
pub const SCAN: OpDef = OpDef::new("vector.scan")
    .not_generated()
    .operand(ValueDef::single("source", VECTOR))
    .operand(ValueDef::single("initial_value", VECTOR))
    .result(ValueDef::single("dest", VECTOR).same_as(Slot::Operand(0)))
    .result(ValueDef::single("accumulated_value", VECTOR).same_as(Slot::Operand(1)))
    .result_name(|_, _, position| Some(["dest", "accumulated_value"][position].into()))
    .properties(&[KIND, SCANNED, INCLUSIVE])
    .traits(&[Trait::Pure])
    .verify(|module, op| verify_reduced(module, op, &[scanned(module, op)]))
    .syntax(assembly_format! {
        Property(0), ",", Operands, AttrDict, ":", TypeOf(Operand(0)), ",", TypeOf(Operand(1)),
    });

pub(super) const OPS: Ops = &[
    (
        &REDUCTION,
        Meaning::new(|step| mask::maskable(step, reduce)),
    ),
    (
        &MULTI_REDUCTION,
        Meaning::new(|step| mask::maskable(step, reduce_dimensions)),
    ),
    (&SCAN, Meaning::new(scan)),
];

fn reduce(step: &mut Step<'_>, mask: Option<Mask>) -> Result<Flow, Unsupported> {
    let (combiner, vector) = (Combiner::of(step)?, step.shaped(0)?);
    let start = step.operands().get(1).map(|start| start.scalar());
    meaning::result(combiner.reduce(step, &vector, start, mask.as_ref(), false)?)
}

fn reduce_dimensions(step: &mut Step<'_>, mask: Option<Mask>) -> Result<Flow, Unsupported> {
    let rank = dimensions(step.context(), step.operand_type(0)).len();
    let reduced = integers(step.module(), step.op(), &REDUCED);
    let reductions = Vec::from_iter((0..rank as i64).map(|dimension| reduced.contains(&dimension)));
    let kept = (0..rank)
        .filter(|&dimension| !reductions[dimension])
        .collect();
    let accumulating = Accumulating {
        iterators: vec![(0..rank).collect(), kept],
        reductions,
    };
    accumulating.flow(step, mask, |_, elements| elements[0])
}

fn scanned(module: &Module, op: Op) -> i64 {
    module
        .attr_as(op, SCANNED.name, Context::as_i64)
        .expect("a required property")
}

fn scan(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (combiner, source, initial) = (Combiner::of(step)?, step.shaped(0)?, step.shaped(1)?);
    let (dimension, sizes) = (
        scanned(step.module(), step.op()) as usize,
        source.sizes.clone(),
    );
    let is_inclusive = step.property(&INCLUSIVE) == Some(Attribute::TRUE);
    let (order, one) = (combiner.open_order(step, sizes[dimension]), step.index(1));
    let (last, outer_sizes) = (
        step.difference(sizes[dimension], one),
        initial.sizes.clone(),
    );
    let totals = step.tabulate(step.operand_type(0), &sizes, move |step, index| {
        let mut at = Indices::from(index);
        let (count, skipped) = (at.remove(dimension), step.index(is_inclusive.into()));
        let mut start = step.element(&initial, &at)?;
        at.insert(dimension, step.index(0));
        if is_inclusive {
            start = step.element(&source, &at)?;
        }
        let totals = step.reduce(&[count], &[start], |step, position, total| {
            at[dimension] = step.sum(position[0], skipped);
            let element = step.element(&source, &at)?;
            Ok(Lanes::from_elem(
                combiner.accumulate(step, order, total[0], element),
                1,
            ))
        })?;
        Ok(totals[0])
    })?;
    let all = step.shaped_as(&totals, step.operand_type(0))?;
    let lasts = step.tabulate(step.operand_type(1), &outer_sizes, move |step, index| {
        let mut index = Indices::from(index);
        index.insert(dimension, last);
        step.element(&all, &index)
    })?;
    Ok(Flow::Results([totals, lasts].into_iter().collect()))
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    require(
        dimensions(module.context(), module.view(op).operand(0).ty()).len() <= 1,
        "needs a vector of rank 0 or 1",
    )?;
    verify_kind(module, op)
}

/// Checks that the second operand has the elements of the first, and its dimensions but `reduced`.
fn verify_reduced(module: &Module, op: Op, reduced: &[i64]) -> Result<(), String> {
    let (context, types) = (module.context(), module.operand_types(op));
    let [all, kept] = [types[0], types[1]].map(|ty| context.shape(ty).unwrap_or_default());
    let others = (0..)
        .zip(all)
        .filter(|(dimension, _)| !reduced.contains(dimension));
    require(
        others.map(|(_, size)| size).eq(kept)
            && context.element_type(types[0]) == context.element_type(types[1])
            && (!module.is(op, &SCAN) || kept.len() < all.len()),
        "needs an accumulator with the dimensions of its source that it does not reduce",
    )
}

fn is_unmasked(op: OpView<'_>) -> bool {
    mask::around(op.module(), op.op()).is_none()
}

fn fold_integers(op: OpView<'_>) -> Option<Fold> {
    let numbers = op
        .operand(0)
        .elements()
        .filter(|_| op.float_format().is_none() && is_unmasked(op))?;
    let count = op
        .context()
        .element_count(op.operand(0).ty())
        .filter(|&count| count <= MAX_EXPANDED_SPLAT)?;
    let accumulator = op
        .operands()
        .skip(1)
        .map(|accumulator| accumulator.splat())
        .collect::<Option<Vec<_>>>()?;
    let combine: fn(&Bits, &Bits) -> Bits = match Kind::of(op.module(), op.op()) {
        Kind::Add => Bits::wrapping_add,
        Kind::Mul => Bits::wrapping_mul,
        Kind::And => Bits::and,
        Kind::Or => Bits::or,
        Kind::Xor => Bits::xor,
        Kind::MinUnsigned => integer::min_unsigned,
        Kind::MaxUnsigned => integer::max_unsigned,
        Kind::MinSigned => integer::min_signed,
        Kind::MaxSigned => integer::max_signed,
        Kind::MinNum | Kind::MaxNum | Kind::Minimum | Kind::Maximum => return None,
    };
    let rest = numbers
        .iter()
        .cycle()
        .take(count as usize)
        .skip(1)
        .chain(accumulator);
    op.to_splat(rest.fold(numbers[0].clone(), |total, number| combine(&total, number)))
}

fn one_element(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (&[source], true) = (rewriter.operands(op), is_unmasked(rewriter.view(op))) else {
        return None;
    };
    let (context, ty) = (rewriter.context(), rewriter.value_type(source));
    let rank = context
        .shape(ty)
        .filter(|_| context.element_count(ty) == Some(1))?
        .len();
    let origin = context.int_array_attr(Type::I64, &vec![0; rank]);
    rewriter
        .new_op(&EXTRACT, &[source])
        .attr(POSITION.name, origin)
        .replacing(op)
}
