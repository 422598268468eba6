//! Vectors that are listed element by element.

use foldcheck_ir::TypeConstraint::{self, Any, IntegerOrIndex};
use foldcheck_ir::limits::MAX_DENSE_ELEMENTS;
use foldcheck_ir::{
    Context, Fold, FoldRule, Module, NamedAttr, Op, OpDef, OpView, Operand, Pattern, Rewriter,
    Slot, Syntax, Trait, Type, TypeRelation, Types, ValueDef, assembly_format,
};
use foldcheck_semantics::{Data, Flow, Lane, Meaning, Step, Unsupported, each_index};

use super::position::static_offset;
use super::{
    BROADCAST, INSERT, SHAPE_CAST, VECTOR, dimensions, require_scalar_elements, result_type,
    tabulate,
};
use crate::checks::require;
use crate::folding::{POISON_OPERAND, bypass, on_constants};
use crate::{Ops, meaning};

const RESULT_TYPE: Syntax = assembly_format! { Operands, AttrDict, ":", TypeOf(Result(0)) };

/// `vector.from_elements`.
pub const FROM_ELEMENTS: OpDef = OpDef::new("vector.from_elements")
    .operand(ValueDef::variadic("elements", Any).related(TypeRelation::ElementOf(Slot::Result(0))))
    .result(ValueDef::single("dest", VECTOR))
    .traits(&[Trait::Pure])
    .verify(verify_count)
    .syntax(RESULT_TYPE)
    .folds(&[
        on_constants(gather_constants),
        FoldRule::new("of-to-elements", reassemble),
    ])
    .patterns(&[Pattern::new("all-the-same", all_the_same)]);

/// `vector.to_elements`.
pub const TO_ELEMENTS: OpDef = OpDef::new("vector.to_elements")
    .operand(ValueDef::single("source", VECTOR))
    .result(ValueDef::variadic("elements", Any))
    .traits(&[Trait::Pure])
    .infer(element_types)
    .syntax(Syntax::OPERAND_TYPE)
    .folds(&[
        POISON_OPERAND,
        on_constants(scatter_constant),
        FoldRule::new("of-from-elements", |op| {
            Some(Fold::results(
                op.operand(0).defined_by(&FROM_ELEMENTS)?.operands(),
            ))
        }),
        FoldRule::new("of-broadcast", repeat_scalar),
        FoldRule::new("of-shape-cast", |op| {
            op.operand(0).defined_by(&SHAPE_CAST).map(bypass)
        }),
        FoldRule::new("of-insert", forward_inserted),
    ]);

/// `vector.step`: 0, 1, 2 and so on. LLVM main also has it on integers of 8 bits or more, which wrap.
pub const STEP: OpDef = OpDef::new("vector.step")
    .result(ValueDef::single(
        "result",
        TypeConstraint::Vector(&IntegerOrIndex),
    ))
    .traits(&[Trait::Pure])
    .verify(|module, op| {
        require(
            dimensions(module.context(), module.view(op).ty()).len() == 1,
            "needs a result of rank 1",
        )
    })
    .generated_if(|context, types| context.element_type(types[0]) == Type::INDEX)
    .syntax(RESULT_TYPE);

pub(super) const OPS: Ops = &[
    (&FROM_ELEMENTS, Meaning::new(join)),
    (&TO_ELEMENTS, Meaning::new(split)),
    (&STEP, Meaning::new(count_up)),
];

fn join(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    require_scalar_elements(step, result_type(step))?;
    let lanes = Vec::from_iter(step.operands().iter().map(|element| element.lanes()[0]));
    meaning::result(step.from_lanes(result_type(step), &lanes)?)
}

fn split(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    require_scalar_elements(step, step.operand_type(0))?;
    let (context, ty) = (step.context(), step.operand_type(0));
    if context.is_scalable(ty) {
        return Err(Unsupported::no_model(
            "lists the elements of a scalable vector",
        ));
    }
    let source = step.shaped(0)?;
    let elements = each_index(context.shape(ty).unwrap_or_default()).map(|index| {
        let index = step.indices(&index);
        Ok(step.element(&source, &index)?.into())
    });
    elements.collect::<Result<Data, _>>().map(Flow::Results)
}

fn count_up(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let width = step.result_layout(0)?.element.width();
    tabulate(step, move |step, index| {
        Ok(Lane::defined(step.resize_unsigned(index[0], width)))
    })
}

fn verify_count(module: &Module, op: Op) -> Result<(), String> {
    let count = module.context().element_count(module.view(op).ty());
    require(
        count == Some(module.operands(op).len() as u64),
        "needs one operand for each element of a vector of fixed size",
    )
}

fn element_types(context: &Context, operands: &[Type], _: &[NamedAttr]) -> Option<Types> {
    let vector = *operands.first()?;
    let count = context
        .shape(vector)?
        .iter()
        .fold(1, |count: i64, &size| count.saturating_mul(size));
    let count = usize::try_from(count)
        .ok()
        .filter(|&count| count <= MAX_DENSE_ELEMENTS)?;
    Some(Types::from_elem(context.element_type(vector), count))
}

/// A poison element may be any number, so it takes that of another.
fn gather_constants(op: OpView<'_>) -> Option<Fold> {
    if op.operands().all(Operand::is_poison) {
        return Some(op.to_poison());
    }
    let filler = op.operands().find_map(Operand::splat)?;
    let numbers = op.operands().map(|element| {
        if element.is_poison() {
            Some(filler)
        } else {
            element.splat()
        }
        .cloned()
    });
    Some(Fold::to(
        op.context()
            .dense_attr(op.ty(), numbers.collect::<Option<Vec<_>>>()?),
    ))
}

fn reassemble(op: OpView<'_>) -> Option<Fold> {
    let split = op
        .operand(0)
        .defined_by(&TO_ELEMENTS)
        .filter(|split| split.operand(0).ty() == op.ty())?;
    op.module()
        .results(split.op())
        .eq(op.operands().map(Operand::value))
        .then(|| Fold::to(split.operand(0)))
}

fn all_the_same(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let first = rewriter.operand(op, 0);
    rewriter
        .operands(op)
        .iter()
        .all(|&element| element == first)
        .then(|| rewriter.new_op(&BROADCAST, &[first]).replacing(op))?
}

fn scatter_constant(op: OpView<'_>) -> Option<Fold> {
    let numbers = op
        .operand(0)
        .elements()?
        .iter()
        .cycle()
        .take(op.module().results(op.op()).len());
    Some(Fold::results(numbers.map(|number| {
        op.context().try_splat(op.ty(), number.clone())
    })))
}

fn repeat_scalar(op: OpView<'_>) -> Option<Fold> {
    let scalar = op.operand(0).defined_by(&BROADCAST)?.operand(0);
    (scalar.ty() == op.ty()).then(|| Fold::results(op.module().results(op.op()).map(|_| scalar)))
}

/// The element that was just inserted is known. The op still gives the others.
fn forward_inserted(op: OpView<'_>) -> Option<Fold> {
    let insertion = op
        .operand(0)
        .defined_by(&INSERT)
        .filter(|insertion| insertion.operand(0).ty() == op.ty())?;
    let offset = static_offset(insertion)?;
    let entry = |index| (index == offset).then(|| insertion.operand(0));
    Some(Fold::results(
        (0..op.module().results(op.op()).len()).map(entry),
    ))
}
