//! `vector.shuffle` and `vector.transpose`.

use foldcheck_ir::{
    AttrConstraint, Context, Fold, FoldRule, Module, NamedAttr, Op, OpDef, OpView, PropertyDef,
    Trait, Type, Types, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Datum, Flow, Lane, Meaning, Step, Unsupported};
use smallvec::smallvec;

use super::{POISON_INDEX, VECTOR, dimensions, fold_splat, permuted, with_dimensions};
use crate::checks::{integers, require, upgrade_array};
use crate::folding::{POISON_OPERAND, bypass, on_constants};
use crate::{Ops, meaning};

const MASK: PropertyDef = PropertyDef::required("mask", AttrConstraint::DenseArray(Type::I64));
const PERMUTATION: PropertyDef =
    PropertyDef::required("permutation", AttrConstraint::DenseArray(Type::I64));

/// `vector.shuffle`: picks rows from two vectors. The mask entry -1 gives a row of poison.
pub const SHUFFLE: OpDef = OpDef::new("vector.shuffle")
    .operand(ValueDef::single("v1", VECTOR))
    .operand(ValueDef::single("v2", VECTOR))
    .result(ValueDef::single("vector", VECTOR))
    .property(MASK)
    .traits(&[Trait::Pure])
    .upgrade(|context, _, attributes| upgrade_array(context, attributes, MASK.name, &MASK))
    .infer(shuffled_type)
    .verify(verify_shuffle)
    .syntax(assembly_format! {
        Operands, Property(0), AttrDict, ":", TypeOf(Operand(0)), ",", TypeOf(Operand(1)),
    })
    .folds(&[
        FoldRule::new("one-operand", shuffle_nothing),
        on_constants(shuffle_constants),
    ]);

/// `vector.transpose`: dimension `i` of the result is dimension `permutation[i]` of the source.
pub const TRANSPOSE: OpDef = OpDef::new("vector.transpose")
    .operand(ValueDef::single("vector", VECTOR))
    .result(ValueDef::single("result", VECTOR))
    .property(PERMUTATION)
    .traits(&[Trait::Pure])
    .upgrade(|context, _, attributes| upgrade_array(context, attributes, "transp", &PERMUTATION))
    .infer(transposed_type)
    .syntax(assembly_format! {
        Operands, ",", Property(0), AttrDict, ":", TypeOf(Operand(0)), "to", TypeOf(Result(0)),
    })
    .folds(&[
        POISON_OPERAND,
        on_constants(fold_splat),
        FoldRule::new("identity", |op| {
            permutation(op).is_sorted().then(|| Fold::to(op.operand(0)))
        }),
        FoldRule::new("repeated", compose),
    ]);

pub(super) const OPS: Ops = &[
    (&SHUFFLE, Meaning::new(shuffle)),
    (&TRANSPOSE, Meaning::new(transpose)),
];

fn shuffle(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let mask = integers(step.module(), step.op(), &MASK);
    let layout = step.result_layout(0)?;
    if !(layout.is_exact()
        && step.operand_layout(0)?.is_exact()
        && step.operand_layout(1)?.is_exact())
    {
        return Ok(Flow::Event);
    }
    let row = layout.elements() / mask.len();
    let both = [step.operand(0).lanes(), step.operand(1).lanes()].concat();
    let mut lanes = Vec::new();
    for entry in mask {
        if entry == POISON_INDEX {
            let mut poison = Lane::defined(step.int(layout.element.width(), 0));
            step.poison_if(&mut poison, Term::TRUE, "a mask entry is -1");
            lanes.extend(std::iter::repeat_n(poison, row));
        } else {
            lanes.extend_from_slice(&both[entry as usize * row..][..row]);
        }
    }
    meaning::result(lanes.into_iter().collect::<Datum>())
}

fn transpose(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let permutation = permutation(step.module().view(step.op()));
    permuted(
        step,
        permutation
            .into_iter()
            .map(|dimension| Some(dimension as usize))
            .collect(),
    )
}

fn permutation(op: OpView<'_>) -> Vec<i64> {
    integers(op.module(), op.op(), &PERMUTATION)
}

/// How many rows a mask can pick from a vector. One of rank 0 has one.
fn rows(context: &Context, ty: Type) -> i64 {
    context
        .shape(ty)
        .and_then(<[i64]>::first)
        .copied()
        .unwrap_or(1)
}

fn shuffled_type(context: &Context, operands: &[Type], attributes: &[NamedAttr]) -> Option<Types> {
    let mask = context
        .as_int_array(context.find_attr(attributes, MASK.name)?)
        .filter(|mask| !mask.is_empty())?;
    let source = *operands
        .first()
        .filter(|&&ty| VECTOR.accepts(context, ty))?;
    let shape: Vec<_> = std::iter::once(mask.len() as i64)
        .chain(context.shape(source)?.iter().skip(1).copied())
        .collect();
    Some(smallvec![
        context.vector_type(&shape, context.element_type(source))
    ])
}

fn verify_shuffle(module: &Module, op: Op) -> Result<(), String> {
    let (context, types) = (module.context(), module.operand_types(op));
    require(
        !types.iter().any(|&ty| context.is_scalable(ty)),
        "needs vectors of fixed size",
    )?;
    let [first, second] = [types[0], types[1]].map(|ty| {
        (
            context.element_type(ty),
            context.shape(ty).and_then(|shape| shape.get(1..)),
        )
    });
    require(
        first == second,
        "needs operands that differ only in their first dimension",
    )?;
    let entries = POISON_INDEX..rows(context, types[0]).saturating_add(rows(context, types[1]));
    require(
        integers(module, op, &MASK)
            .iter()
            .all(|entry| entries.contains(entry)),
        "needs each mask entry to be -1, or a row of an operand",
    )
}

fn transposed_type(
    context: &Context,
    operands: &[Type],
    attributes: &[NamedAttr],
) -> Option<Types> {
    let source = *operands
        .first()
        .filter(|&&ty| VECTOR.accepts(context, ty))?;
    let mut unused: Vec<_> = dimensions(context, source).into_iter().map(Some).collect();
    let order = context
        .as_int_array(context.find_attr(attributes, PERMUTATION.name)?)
        .filter(|order| order.len() == unused.len())?;
    let taken = order
        .into_iter()
        .map(|dimension| unused.get_mut(usize::try_from(dimension).ok()?)?.take());
    Some(smallvec![with_dimensions(
        context,
        &taken.collect::<Option<Vec<_>>>()?,
        context.element_type(source)
    )])
}

/// The mask picks one whole operand, but for any rows that it leaves poison.
fn shuffle_nothing(op: OpView<'_>) -> Option<Fold> {
    let mask = integers(op.module(), op.op(), &MASK);
    let picks_from = |first: i64| {
        mask.iter()
            .zip(first..)
            .all(|(&entry, row)| entry == row || entry == POISON_INDEX)
    };
    let candidates = [(op.lhs(), 0), (op.rhs(), rows(op.context(), op.lhs().ty()))];
    candidates
        .into_iter()
        .find(|&(operand, first)| operand.ty() == op.ty() && picks_from(first))
        .map(|(operand, _)| Fold::to(operand))
}

fn shuffle_constants(op: OpView<'_>) -> Option<Fold> {
    let (first, second) = (op.lhs().elements()?, op.rhs().elements()?);
    op.context()
        .shape(op.ty())
        .filter(|shape| shape.len() == 1)?;
    let boundary = rows(op.context(), op.lhs().ty());
    let pick = |entry: i64| {
        let (numbers, index) = if entry < boundary {
            (first, entry.max(0))
        } else {
            (second, entry - boundary)
        };
        numbers[index as usize % numbers.len()].clone()
    };
    let numbers: Vec<_> = integers(op.module(), op.op(), &MASK)
        .into_iter()
        .map(pick)
        .collect();
    Some(Fold::to(op.context().dense_attr(op.ty(), numbers)))
}

fn compose(op: OpView<'_>) -> Option<Fold> {
    let inner = op.operand(0).defined_by(&TRANSPOSE)?;
    let first = permutation(inner);
    let both: Vec<_> = permutation(op)
        .into_iter()
        .map(|dimension| first[dimension as usize])
        .collect();
    Some(bypass(inner).set_attr(
        PERMUTATION.name,
        op.context().int_array_attr(Type::I64, &both),
    ))
}
