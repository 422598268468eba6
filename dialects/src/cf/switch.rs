//! `cf.switch`.

use std::ops::Range;

use foldcheck_ir::TypeConstraint::{Any, AnyInteger};
use foldcheck_ir::{
    AttrConstraint, AttrKind, Attribute, BranchInterface, Context, Generating, Module, NamedAttr,
    Op, OpDef, Pattern, PropertyDef, Rewriter, Trait, Type, Value, ValueDef, Values,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, IndexUse, Meaning, Step, Unsupported};

use super::recipes::{branch, converging};
use super::successors::{Destination, SKIP_FORWARDING, edge};
use crate::{Ops, meaning};

pub(super) const CASE_VALUES: PropertyDef = PropertyDef::optional(
    "case_values",
    AttrConstraint::Where(
        "dense integer elements",
        |context, attr| matches!(context.attr_kind(attr), AttrKind::Dense { ty, .. } if context.int_width(context.element_type(*ty)).is_some()),
    ),
);
pub(super) const CASE_SEGMENTS: PropertyDef = PropertyDef::required(
    "case_operand_segments",
    AttrConstraint::DenseArray(Type::I32),
);

/// `cf.switch`: takes the first case that equals the flag, or else the default, which is its first
/// successor. A poison flag is UB.
pub const SWITCH: OpDef = OpDef::new("cf.switch")
    .operand(ValueDef::single("flag", AnyInteger))
    .operand(ValueDef::variadic("defaultOperands", Any))
    .operand(ValueDef::variadic("caseOperands", Any))
    .property(CASE_VALUES)
    .property(CASE_SEGMENTS)
    .successors_at_least(1)
    .traits(&[Trait::NoMemoryEffect, Trait::Terminator])
    .verify(verify)
    .syntax(super::syntax::SWITCH)
    .recipe(generate)
    .branch(BranchInterface {
        successor_operands,
        taken_successor,
        set_successor_operands,
    })
    .patterns(&[
        Pattern::new("known-successor", known_successor),
        Pattern::new("drop-default-cases", drop_default_cases),
        SKIP_FORWARDING,
    ]);

pub(super) const OPS: Ops = &[(&SWITCH, Meaning::new(switch).index_use(IndexUse::Neutral))];

fn switch(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let flag = meaning::branch_condition(step, 0);
    let mut edges = Vec::new();
    for (value, successor) in case_values(step.module(), step.op()).zip(1..) {
        let value = step.constant(value.clone());
        let matches = step.eq(flag, value);
        edges.push(edge(step, successor, matches));
    }
    edges.push(edge(step, 0, Term::TRUE));
    Ok(Flow::Branch(edges))
}

/// The value of each case, in order.
pub(super) fn case_values(module: &Module, op: Op) -> impl Iterator<Item = &Bits> {
    let values = module.attr_as(op, CASE_VALUES.name, Context::as_elements);
    values
        .unwrap_or_default()
        .iter()
        .cycle()
        .take(module.successors(op).len() - 1)
}

/// The attributes for these case values, and these numbers of operands for each successor.
pub(crate) fn layout_attributes(
    context: &Context,
    flag: Type,
    values: Vec<Bits>,
    sizes: &[i64],
) -> Vec<NamedAttr> {
    let groups = [1, sizes[0], sizes[1..].iter().sum()];
    let mut attributes = vec![
        context.operand_segments(&groups),
        context.named(
            CASE_SEGMENTS.name,
            context.int_array_attr(Type::I32, &sizes[1..]),
        ),
    ];
    if !values.is_empty() {
        let ty = context.vector_type(&[values.len() as i64], flag);
        attributes.push(context.named(CASE_VALUES.name, context.dense_attr(ty, values)));
    }
    attributes
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let context = module.context();
    let cases = module.successors(op).len() - 1;
    let sizes = crate::checks::integers(module, op, &CASE_SEGMENTS);
    let operands = module.operand_group(op, 2).len() as i64;
    if sizes.len() != cases
        || sizes.iter().any(|&size| size < 0)
        || sizes.iter().sum::<i64>() != operands
    {
        return Err(
            "needs `case_operand_segments` to divide the case operands among the cases".into(),
        );
    }
    let ty = module.attr_as(op, CASE_VALUES.name, Context::attr_type);
    if ty.map_or(Some(0), |ty| context.element_count(ty)) != Some(cases as u64) {
        return Err(format!("needs one value for each of its {cases} cases"));
    }
    if ty.is_some_and(|ty| context.element_type(ty) != module.value_type(module.operand(op, 0))) {
        return Err("needs case values of the same type as its flag".into());
    }
    Ok(())
}

fn successor_operands(module: &Module, op: Op, successor: usize) -> Range<usize> {
    let default = module.operand_range(op, 1);
    let Some(case) = successor.checked_sub(1) else {
        return default;
    };
    let own = module
        .property(op, &CASE_SEGMENTS)
        .and_then(|sizes| module.context().segment(sizes, case))
        .expect("the op is verified");
    default.end + own.start..default.end + own.end
}

fn taken_successor(module: &Module, op: Op, constants: &[Option<Attribute>]) -> Option<usize> {
    if module.successors(op).len() == 1 {
        return Some(0);
    }
    let flag = module.context().as_int((*constants.first()?)?)?;
    Some(
        case_values(module, op)
            .position(|value| value == flag)
            .map_or(0, |case| case + 1),
    )
}

/// Gives the op these case values, and these operands for each successor.
fn set_cases(module: &mut Module, op: Op, values: Vec<Bits>, passed: &[Values]) {
    let flag = module.operand(op, 0);
    let operands: Vec<Value> = std::iter::once(flag)
        .chain(passed.iter().flatten().copied())
        .collect();
    let sizes: Vec<_> = passed.iter().map(|each| each.len() as i64).collect();
    module.set_operands(op, &operands);
    module.remove_attr(op, CASE_VALUES.name);
    let context = module.context().clone();
    for entry in layout_attributes(&context, module.value_type(flag), values, &sizes) {
        module.set_attr(op, context.ident_str(entry.name), entry.value);
    }
}

fn set_successor_operands(module: &mut Module, op: Op, passed: &[Values]) {
    let values = case_values(module, op).cloned().collect();
    set_cases(module, op, values, passed);
}

fn known_successor(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let taken = taken_successor(rewriter, op, &[rewriter.view(op).operand(0).constant()])?;
    Destination::of(rewriter, op, taken).replace(rewriter, op)
}

/// Drops the cases that do what the default does, and those that an earlier case hides.
fn drop_default_cases(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let default = Destination::of(rewriter, op, 0);
    let mut values = Vec::new();
    let mut blocks = vec![default.block];
    let mut passed = vec![default.values.clone()];
    let mut seen = rustc_hash::FxHashSet::default();
    for (value, successor) in case_values(rewriter, op).zip(1..) {
        let destination = Destination::of(rewriter, op, successor);
        if seen.insert(value) && destination != default {
            values.push(value.clone());
            blocks.push(destination.block);
            passed.push(destination.values);
        }
    }
    (blocks.len() < rewriter.successors(op).len()).then(|| {
        rewriter.modify(op, |module| {
            module.set_successors(op, &blocks);
            set_cases(module, op, values, &passed);
        })
    })
}

fn generate(body: &mut dyn Generating) -> Option<()> {
    let ty = match body.cursor().can_branch.then(|| body.integer_type())? {
        Type::INDEX => Type::I32,
        ty => ty,
    };
    let (context, flag) = (body.context(), body.passed(ty));
    let (width, cases) = (context.int_width(ty)?, crate::recipes::cases(body, ty));
    let (mut edges, join) = converging(body, cases.len() + 1);
    for value in &mut edges[0].values {
        // MLIR cannot read `%0#1` back on the default edge, though it prints it so.
        let module = body.module();
        let (ty, producer) = (module.value_type(*value), module.defining_op(*value));
        if producer.is_some_and(|op| module.results(op).len() > 1) {
            *value = body.argument(ty);
        }
    }
    let values = cases.iter().map(|&case| Bits::from_i64(width, case));
    let sizes: Vec<_> = edges.iter().map(|to| to.values.len() as i64).collect();
    let attributes = layout_attributes(&context, ty, values.collect(), &sizes);
    branch(
        body,
        context.state(&SWITCH).attributes(&attributes),
        flag,
        &edges,
        join,
    )
}
