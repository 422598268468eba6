//! What `collapse_shape` and `expand_shape` have in common, on tensors and on buffers. Each
//! dimension of the collapsed shape is a run of dimensions of the expanded one.

use std::ops::Range;

use foldcheck_ir::{
    AttrConstraint, Context, DYNAMIC, Module, Op, OpDef, PropertyDef, ResultSize, Type,
    TypeConstraint, ValueDef, assembly_format,
};
use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Indices, Step};

use crate::checks::{integers, require};
use crate::{mixed, sizes};

const REASSOCIATION: PropertyDef = PropertyDef::required(
    "reassociation",
    AttrConstraint::Array(&AttrConstraint::Array(&AttrConstraint::Integer(
        TypeConstraint::IntegerOfWidth(64),
    ))),
);
/// MLIR 16 has none, and allows only one dynamic size in each run.
const OUTPUT_SHAPE: PropertyDef =
    PropertyDef::optional("static_output_shape", AttrConstraint::DenseArray(Type::I64));

/// A `collapse_shape` on `types`, with no traits. It checks [`verify_collapse`].
pub const fn collapse(name: &'static str, types: TypeConstraint) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("src", types))
        .result(ValueDef::single("result", types))
        .property(REASSOCIATION)
        .result_size(collapsed_size)
        .verify(verify_collapse)
        .result_name(|_, _, _| Some("collapsed".into()))
        .syntax(assembly_format! {
            OperandGroup(0), Property(0), AttrDict, ":", TypeOf(Operand(0)), "into",
            TypeOf(Result(0)),
        })
}

/// An `expand_shape` on `types`, with no traits. It checks [`verify_expand`].
pub const fn expand(name: &'static str, types: TypeConstraint) -> OpDef {
    collapse(name, types)
        .operand(ValueDef::variadic("output_shape", TypeConstraint::Index))
        .property(OUTPUT_SHAPE)
        .result_size(expanded_size)
        .verify(verify_expand)
        .result_name(|_, _, _| Some("expanded".into()))
        .syntax(assembly_format! {
            OperandGroup(0), Property(0), IfPresent(&[Token("output_shape"), Space, Mixed(1, 1)]),
            AttrDict, ":", TypeOf(Operand(0)), "into", TypeOf(Result(0)),
        })
}

fn written_groups(module: &Module, op: Op) -> impl Iterator<Item = &[foldcheck_ir::Attribute]> {
    let groups = module.attr_as(op, REASSOCIATION.name, Context::as_array);
    let groups = groups.expect("a required property").iter();
    groups.filter_map(|&group| module.context().as_array(group))
}

/// The run of expanded dimensions for each collapsed one. A collapsed shape of rank 0 has none.
pub fn groups(module: &Module, op: Op) -> Vec<Range<usize>> {
    let mut end = 0;
    let run = |group: &[_]| {
        end += group.len();
        end - group.len()..end
    };
    written_groups(module, op).map(run).collect()
}

fn collapsed_size(module: &Module, op: Op, _: usize, dimension: usize) -> Option<ResultSize> {
    let run = groups(module, op).into_iter().nth(dimension)?;
    let sizes = run.map(|dimension| ResultSize::Dim(module.operand(op, 0), dimension));
    Some(ResultSize::Product(sizes.collect()))
}

fn expanded_size(module: &Module, op: Op, _: usize, dimension: usize) -> Option<ResultSize> {
    module.attr(op, OUTPUT_SHAPE.name)?;
    Some(sizes::of_entry(module, op, &OUTPUT_SHAPE, 1, dimension))
}

/// The shapes of the source and the result.
fn shapes(module: &Module, op: Op) -> Result<[&[i64]; 2], String> {
    let context = module.context();
    let [source, result] =
        [module.operand(op, 0), module.result(op, 0)].map(|value| module.value_type(value));
    require(
        context.element_type(source) == context.element_type(result),
        "needs one element type",
    )?;
    let shapes = context.shape(source).zip(context.shape(result));
    Ok(shapes.ok_or("needs ranked types")?.into())
}

/// Checks the runs and the shapes of a `collapse_shape`.
pub fn verify_collapse(module: &Module, op: Op) -> Result<(), String> {
    let [expanded, collapsed] = shapes(module, op)?;
    verify_groups(module, op, collapsed, expanded)
}

/// Checks the runs and the shapes of an `expand_shape`.
pub fn verify_expand(module: &Module, op: Op) -> Result<(), String> {
    let [collapsed, expanded] = shapes(module, op)?;
    verify_groups(module, op, collapsed, expanded)?;
    if module.attr(op, OUTPUT_SHAPE.name).is_none() {
        let is_inferred = |group: Range<usize>| {
            expanded[group]
                .iter()
                .filter(|&&size| size == DYNAMIC)
                .count()
                <= 1
        };
        return require(
            module.operands(op).len() == 1 && groups(module, op).into_iter().all(is_inferred),
            "needs an `output_shape`",
        );
    }
    mixed::verify(module, op, &OUTPUT_SHAPE, 1)?;
    require(
        integers(module, op, &OUTPUT_SHAPE).len() == expanded.len(),
        "needs an entry of `output_shape` for each dimension of its result",
    )
}

fn verify_groups(
    module: &Module,
    op: Op,
    collapsed: &[i64],
    expanded: &[i64],
) -> Result<(), String> {
    let groups = groups(module, op);
    require(
        groups.len() == collapsed.len(),
        "needs a group for each dimension of the collapsed type",
    )?;
    if groups.is_empty() {
        return require(
            expanded.iter().all(|&size| size == 1 || size == DYNAMIC),
            "needs only unit dimensions to go with rank 0",
        );
    }
    let written = written_groups(module, op).flatten();
    let dimensions = written.map(|&dimension| module.context().as_i64(dimension));
    require(
        dimensions.eq((0..expanded.len() as i64).map(Some)) && !groups.iter().any(Range::is_empty),
        "needs groups that list the expanded dimensions in order",
    )?;
    for (group, &size) in groups.into_iter().zip(collapsed) {
        let sizes = &expanded[group];
        let product = match sizes.contains(&DYNAMIC) {
            true => DYNAMIC,
            false => sizes
                .iter()
                .fold(1, |product, &size| size.wrapping_mul(product)),
        };
        require(
            product == size,
            "needs each collapsed size to be the product of its group",
        )?;
    }
    Ok(())
}

/// The product of sizes, and whether it overflows on the way.
pub fn product(step: &mut Step<'_>, sizes: &[Term]) -> (Term, Term) {
    let width = step.index_width();
    let one = step.int(width, 1);
    let (mut product, mut overflows) = (one, Vec::new());
    for &size in sizes.iter().filter(|&&size| size != one) {
        if product == one {
            product = size;
        } else {
            overflows.push(step.mul_overflows_signed(product, size));
            product = step.mul(product, size);
        }
    }
    (product, step.any(overflows))
}

/// Whether these sizes cannot be those of a value with `count` elements.
pub fn is_other_count(step: &mut Step<'_>, sizes: &[Term], count: Term) -> Term {
    let (product, overflows) = product(step, sizes);
    let mut faults = Vec::from_iter(sizes.iter().map(|&size| step.is_negative(size)));
    // The count of an existing value is known to fit.
    if product != count {
        faults.extend([overflows, step.ne(product, count)]);
    }
    step.any(faults)
}

/// The sizes of the result of a `collapse_shape` whose source has the sizes `source`.
pub fn collapsed_sizes(step: &mut Step<'_>, source: &[Term]) -> Indices {
    let groups = groups(step.module(), step.op());
    if groups.is_empty() {
        let differs = any_but_one(step, source);
        step.ub_if(differs, "the sizes of a reshape disagree");
    }
    for group in &groups {
        step.assume_count_fits(&source[group.clone()], 1);
    }
    let sizes = groups.into_iter();
    sizes.map(|group| product(step, &source[group]).0).collect()
}

fn any_but_one(terms: &mut Terms, sizes: &[Term]) -> Term {
    let units = Vec::from_iter(sizes.iter().map(|&size| terms.eq_int(size, 1)));
    let all_units = terms.all(units);
    terms.not(all_units)
}

/// The sizes of the result of an `expand_shape` whose source has the sizes `source`. It is UB for
/// them to be poison, or to disagree with the source or with the result's type.
pub fn expanded_sizes(step: &mut Step<'_>, source: &[Term]) -> Indices {
    let (module, op, width) = (step.module(), step.op(), step.index_width());
    let [_, shape] = shapes(module, op).expect("the op is verified");
    let groups = groups(module, op);
    let written =
        |step: &mut Step<'_>, size| step.int(width, if size == DYNAMIC { 1 } else { size });
    let mut sizes: Indices = shape.iter().map(|&size| written(step, size)).collect();
    let mut faults = Vec::new();
    if step.property(&OUTPUT_SHAPE).is_some() {
        for (dimension, lane) in mixed::group_lanes(step, &OUTPUT_SHAPE, 1)
            .into_iter()
            .enumerate()
        {
            faults.push(lane.poison);
            if shape[dimension] == DYNAMIC {
                sizes[dimension] = lane.bits;
            } else if sizes[dimension] != lane.bits {
                faults.push(step.ne(sizes[dimension], lane.bits));
            }
        }
    } else {
        for (group, &size) in groups.iter().zip(source) {
            if let Some(dimension) = group.clone().find(|&dimension| shape[dimension] == DYNAMIC) {
                let (others, _) = product(step, &sizes[group.clone()]);
                sizes[dimension] = step.udiv(size, others);
            }
        }
    }
    if groups.is_empty() {
        faults.push(any_but_one(step, &sizes));
    }
    for (group, &size) in groups.into_iter().zip(source) {
        faults.push(is_other_count(step, &sizes[group], size));
    }
    let disagree = step.any(faults);
    step.ub_if(disagree, "the sizes of a reshape disagree");
    sizes
}
