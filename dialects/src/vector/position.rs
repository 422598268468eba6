//! `vector.extract` and `vector.insert`.

use std::ops::Range;

use foldcheck_ir::TypeConstraint::{Any, Index};
use foldcheck_ir::{
    AttrConstraint, DYNAMIC, Fold, FoldRule, Module, Op, OpDef, OpView, Operand, PropertyDef, Slot,
    Trait, Type, ValueDef,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Datum, Flow, Indices, Lane, Meaning, Shaped, Step, Unsupported};

use super::MAX_EXPANDED_SPLAT;
use super::position_syntax::{
    EXTRACT_ELEMENT, EXTRACT_SYNTAX, INSERT_ELEMENT, INSERT_SYNTAX, part_type,
};
use super::{
    BROADCAST, FROM_ELEMENTS, POISON_INDEX, VECTOR, dimensions, fold_splat,
    require_scalar_elements, tabulate,
};
use crate::checks::{integers, require, upgrade_array};
use crate::folding::on_constants;
use crate::{Ops, meaning, mixed};

pub(super) const POSITION: PropertyDef =
    PropertyDef::required("static_position", AttrConstraint::DenseArray(Type::I64));

const POISON_POSITION: FoldRule = FoldRule::new("poison-position", |op| {
    is_poison_position(op).then(|| op.to_poison())
});
const CONSTANT_POSITION: FoldRule = FoldRule::new("constant-position", |op| {
    let shape = op.context().shape(vector(op).ty())?;
    Some(
        mixed::absorb_constants(op, &POSITION, |place, index| {
            (0..shape[place]).contains(&index)
        })
        .0,
    )
});
/// With no indices, the part is the whole.
const WHOLE_VECTOR: FoldRule = FoldRule::new("whole-vector", |op| {
    (op.operand(0).ty() == op.ty() && position(op).is_empty()).then(|| Fold::to(op.operand(0)))
});

const fn positioned(def: OpDef) -> OpDef {
    def.operand(ValueDef::variadic("dynamic_position", Index))
        .property(POSITION)
        .traits(&[Trait::Pure])
        .upgrade(|context, _, attributes| upgrade_array(context, attributes, "position", &POSITION))
        .verify(verify)
}

/// `vector.extract`: the element or the smaller vector at a position. It is poison if an index is
/// out of range.
pub const EXTRACT: OpDef =
    positioned(OpDef::new("vector.extract").operand(ValueDef::single("source", VECTOR)))
        .result(ValueDef::single("result", Any))
        .syntax(EXTRACT_SYNTAX)
        .folds(&[
            POISON_POSITION,
            FoldRule::new("poison-operand", |op| {
                op.operand(0).is_poison().then(|| op.to_poison())
            }),
            WHOLE_VECTOR,
            on_constants(extract_constant),
            FoldRule::new("of-broadcast", extract_broadcast),
            FoldRule::new("of-from-elements", extract_element),
            FoldRule::new("of-insert", extract_inserted),
            CONSTANT_POSITION,
        ]);

/// `vector.insert`: a copy with a part replaced. All of it is poison if an index is out of range.
pub const INSERT: OpDef = positioned(
    OpDef::new("vector.insert")
        .operand(ValueDef::single("valueToStore", Any))
        .operand(ValueDef::single("dest", VECTOR)),
)
.result(ValueDef::single("result", VECTOR).same_as(Slot::Operand(1)))
.syntax(INSERT_SYNTAX)
// MLIR 22 refuses to insert a vector of rank 0.
.generated_if(|context, types| context.shape(types[0]) != Some(&[]))
.folds(&[
    POISON_POSITION,
    WHOLE_VECTOR,
    on_constants(insert_constant),
    FoldRule::new("overwrite", overwrite),
    CONSTANT_POSITION,
]);

pub(super) const OPS: Ops = &[
    (
        &EXTRACT,
        Meaning::new(|step| extract(step, listed_position)),
    ),
    (&INSERT, Meaning::new(|step| insert(step, listed_position))),
];

pub(super) const RETIRED: Ops = &[
    (
        &EXTRACT_ELEMENT,
        Meaning::new(|step| extract(step, |step| operand_position(step, 1))),
    ),
    (
        &INSERT_ELEMENT,
        Meaning::new(|step| insert(step, |step| operand_position(step, 2))),
    ),
];

/// Gives the indices of an op's position.
type PositionFn = fn(&mut Step<'_>) -> Vec<Lane>;

fn listed_position(step: &mut Step<'_>) -> Vec<Lane> {
    mixed::lanes(step, &POSITION)
}

/// The operand at `index`, if there is one. It is an unsigned integer of any width, as in LLVM.
fn operand_position(step: &mut Step<'_>, index: usize) -> Vec<Lane> {
    let operands = &step.operands()[index..];
    let as_index = |position: &Datum| {
        let Lane { bits, poison } = position.scalar();
        let (width, index_width) = (step.width(bits), step.index_width());
        let index = step.resize_unsigned(bits, index_width);
        let restored = step.resize_unsigned(index, width);
        let fits = step.equal(restored, bits);
        let is_cut = step.negation(fits);
        Lane {
            bits: index,
            poison: step.any([poison, is_cut]),
        }
    };
    operands.iter().map(as_index).collect()
}

/// The indices of a position in `vector`, and a lane that is poison if they are poison or out of range.
fn checked(step: &mut Step<'_>, position: PositionFn, vector: &Shaped) -> (Indices, Lane) {
    let position = position(step);
    let indices: Indices = position.iter().map(|index| index.bits).collect();
    let is_within = step.is_within(&indices, &vector.sizes);
    let (beyond, mut validity) = (
        step.negation(is_within),
        Lane::defined(Term::TRUE).tainted_by(step, &position),
    );
    step.poison_if(&mut validity, beyond, "the position is out of range");
    (indices, validity)
}

/// The lanes of operand `vector` that a position names, if it is a valid constant. That is the usual
/// case, in which copying them is much faster than applying a rule.
fn known_lanes(
    step: &mut Step<'_>,
    vector: usize,
    position: &[Term],
    validity: Lane,
) -> Option<Range<usize>> {
    let layout = step.operand_layout(vector).ok();
    let mut count = layout
        .filter(|layout| layout.is_exact() && validity.poison == Term::FALSE)?
        .elements();
    let (shape, mut first) = (step.context().shape(step.operand_type(vector))?, 0);
    for (&index, &size) in position.iter().zip(shape) {
        count /= size as usize;
        first += count * step.known(index)? as usize;
    }
    Some(first..first + count)
}

fn extract(step: &mut Step<'_>, position: PositionFn) -> Result<Flow, Unsupported> {
    require_scalar_elements(step, step.operand_type(0))?;
    let source = step.shaped(0)?;
    let (outer, validity) = checked(step, position, &source);
    if let Some(part) = known_lanes(step, 0, &outer, validity) {
        return meaning::result(
            step.operand(0).lanes()[part]
                .iter()
                .copied()
                .collect::<Datum>(),
        );
    }
    tabulate(step, move |step, inner| {
        let index: Indices = outer
            .iter()
            .chain(inner)
            .copied()
            .take(source.sizes.len())
            .collect();
        Ok(step.element(&source, &index)?.tainted_by(step, &[validity]))
    })
}

fn insert(step: &mut Step<'_>, position: PositionFn) -> Result<Flow, Unsupported> {
    let (part, whole) = (step.shaped(0)?, step.shaped(1)?);
    let (outer, validity) = checked(step, position, &whole);
    if let Some(part) = known_lanes(step, 1, &outer, validity) {
        let mut lanes = step.operand(1).lanes().to_vec();
        lanes[part].copy_from_slice(step.operand(0).lanes());
        return meaning::result(lanes.into_iter().collect::<Datum>());
    }
    tabulate(step, move |step, index| {
        let is_here = step.are_equal(index, &outer);
        let lane = step.either(
            is_here,
            |step| step.element(&part, &index[outer.len()..]),
            |step| step.element(&whole, index),
        )?;
        Ok(lane.tainted_by(step, &[validity]))
    })
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let (context, view) = (module.context(), module.view(op));
    let inserts = view.is(&INSERT);
    mixed::verify(module, op, &POSITION, 1 + usize::from(inserts))?;
    let (whole, indices) = (vector(view).ty(), position(view));
    let part = if inserts {
        view.operand(0).ty()
    } else {
        view.ty()
    };
    let element = context.element_type(whole);
    let wanted = part_type(context, whole, indices.len())
        .ok_or("has more indices than its vector has dimensions")?;
    // Some releases let a vector of one element stand for that element.
    let stands_for_element =
        wanted == element && part == context.vector_type(if inserts { &[] } else { &[1] }, element);
    if part != wanted && !stands_for_element {
        return Err(format!(
            "needs the type {} at this position",
            context.display_type(wanted)
        ));
    }
    let is_valid = |(&index, (extent, _)): (&i64, (i64, bool))| {
        index == DYNAMIC || (POISON_INDEX..extent).contains(&index)
    };
    require(
        indices.iter().zip(dimensions(context, whole)).all(is_valid),
        "needs each index to be -1, or within its dimension",
    )
}

/// The operand that the position points into.
fn vector(op: OpView<'_>) -> Operand<'_> {
    op.operand(op.is(&INSERT).into())
}

fn position(op: OpView<'_>) -> Vec<i64> {
    integers(op.module(), op.op(), &POSITION)
}

fn dynamic_indices(op: OpView<'_>) -> impl Iterator<Item = Operand<'_>> {
    op.operands().skip(1 + usize::from(op.is(&INSERT)))
}

fn is_poison_position(op: OpView<'_>) -> bool {
    let extents = dimensions(op.context(), vector(op).ty());
    let is_beyond = |(index, (extent, scalable)): (Option<i64>, (i64, bool))| {
        index.is_some_and(|index| index < 0 || index >= extent && !scalable)
    };
    dynamic_indices(op).any(Operand::is_poison)
        || mixed::known(op, &POSITION)
            .into_iter()
            .zip(extents)
            .any(is_beyond)
}

/// Where in row-major order the part starts, if its position is known and in range.
pub(super) fn static_offset(op: OpView<'_>) -> Option<usize> {
    let (context, ty) = (op.context(), vector(op).ty());
    let (mut size, mut offset) = (context.element_count(ty)?, 0);
    for (index, &extent) in mixed::known(op, &POSITION)
        .into_iter()
        .zip(context.shape(ty)?)
    {
        size /= extent as u64;
        offset += size * index.filter(|index| (0..extent).contains(index))? as u64;
    }
    offset.try_into().ok()
}

fn extract_constant(op: OpView<'_>) -> Option<Fold> {
    fold_splat(op).or_else(|| {
        let context = op.context();
        let rest = op.operand(0).elements()?.get(static_offset(op)?..)?;
        match context.element_count(op.ty()) {
            Some(count) => Some(Fold::to(
                context.dense_attr(op.ty(), rest.get(..count as usize)?),
            )),
            None => op.to_splat(rest.first()?.clone()),
        }
    })
}

/// A part of a broadcast that has the type of its source is that source.
fn extract_broadcast(op: OpView<'_>) -> Option<Fold> {
    let source = op.operand(0).defined_by(&BROADCAST)?.operand(0);
    let exact_part = part_type(op.context(), op.operand(0).ty(), position(op).len())?;
    (source.ty() == op.ty() && exact_part == op.ty()).then(|| Fold::to(source))
}

fn extract_element(op: OpView<'_>) -> Option<Fold> {
    let element = op
        .operand(0)
        .defined_by(&FROM_ELEMENTS)?
        .operand(static_offset(op)?);
    (element.ty() == op.ty()).then(|| Fold::to(element))
}

/// Whether two ops point at the same part.
fn same_position<'a>(first: OpView<'a>, second: OpView<'a>) -> bool {
    position(first) == position(second) && dynamic_indices(first).eq(dynamic_indices(second))
}

/// Gives what was just inserted, or looks past an insertion elsewhere.
fn extract_inserted(op: OpView<'_>) -> Option<Fold> {
    let insertion = op.operand(0).defined_by(&INSERT)?;
    if same_position(op, insertion) {
        return (insertion.operand(0).ty() == op.ty()).then(|| Fold::to(insertion.operand(0)));
    }
    let mut pairs = position(op).into_iter().zip(position(insertion));
    pairs
        .any(|(read, written)| read >= 0 && written >= 0 && read != written)
        .then(|| Fold::in_place().set_operand(0, insertion.operand(1)))
}

fn insert_constant(op: OpView<'_>) -> Option<Fold> {
    let context = op.context();
    let stored = op.operand(0).elements()?;
    let old = op.operand(1).elements()?;
    let count = context
        .element_count(op.ty())
        .filter(|&count| count <= MAX_EXPANDED_SPLAT)?;
    let size = context.element_count(op.operand(0).ty()).unwrap_or(1);
    let mut numbers: Vec<_> = old.iter().cycle().take(count as usize).cloned().collect();
    for (number, new) in numbers[static_offset(op)?..][..size as usize]
        .iter_mut()
        .zip(stored.iter().cycle())
    {
        number.clone_from(new);
    }
    Some(Fold::to(context.dense_attr(op.ty(), numbers)))
}

/// An insertion hides an earlier one at the same position.
fn overwrite(op: OpView<'_>) -> Option<Fold> {
    let earlier = op
        .operand(1)
        .defined_by(&INSERT)
        .filter(|&earlier| same_position(op, earlier))?;
    Some(Fold::in_place().set_operand(1, earlier.operand(1)))
}
