//! The ops that lay tensors side by side: `tensor.pad` and `tensor.concat`.

use foldcheck_ir::TypeConstraint::{Index, IntegerOfWidth};
use foldcheck_ir::{
    AttrConstraint, Context, DYNAMIC, Module, Op, OpDef, PropertyDef, RegionDef, ResultSize, Trait,
    Type, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, Indices, Lane, Meaning, Shaped, Step, Unsupported};

use super::create::{run_body, verify_body};
use super::{
    RANKED, are_compatible, checked_size, operand_type, require_same_sizes, result_type,
    same_element_type, shape, tabulated,
};
use crate::checks::{integers, require};
use crate::{Ops, mixed, sizes};

const LOW: PropertyDef = PropertyDef::required("static_low", AttrConstraint::DenseArray(Type::I64));
const HIGH: PropertyDef =
    PropertyDef::required("static_high", AttrConstraint::DenseArray(Type::I64));
const DIM: PropertyDef = PropertyDef::required("dim", AttrConstraint::Integer(IntegerOfWidth(64)));

const PAD: OpDef = OpDef::new("tensor.pad")
    .operand(ValueDef::single("source", RANKED))
    .operand(ValueDef::variadic("low", Index))
    .operand(ValueDef::variadic("high", Index))
    .result(ValueDef::single("result", RANKED))
    .properties(&[LOW, HIGH, PropertyDef::unit("nofold", "nofold")])
    .regions(&[RegionDef::single_block("region")])
    .traits(&[Trait::RecursiveMemoryEffects])
    .result_size(padded_size)
    .verify(verify_pad)
    .verify_regions(verify_body)
    .result_name(|_, _, _| Some("padded".into()))
    .syntax(assembly_format! {
        OperandGroup(0), Modifiers, "low", Mixed(1, 0), "high", Mixed(2, 1), Region(0), AttrDict,
        ":", TypeOf(Operand(0)), "to", TypeOf(Result(0)),
    });

const CONCAT: OpDef = OpDef::new("tensor.concat")
    .operand(ValueDef::variadic("inputs", RANKED))
    .result(ValueDef::single("result", RANKED))
    .property(DIM)
    .traits(&[Trait::NoMemoryEffect])
    .result_size(concatenated_size)
    .verify(verify_concat)
    .result_name(|_, _, _| Some("concat".into()))
    .syntax(
        assembly_format! { "dim", "(", Property(0), ")", Operands, AttrDict, ":", FunctionalType },
    );

pub(super) const OPS: Ops = &[(&PAD, Meaning::new(pad)), (&CONCAT, Meaning::new(concat))];

/// The sum of sizes in types, of which any may be dynamic.
fn static_sum(sizes: impl IntoIterator<Item = i64>) -> i64 {
    let add = |sum: i64, size| (size != DYNAMIC).then(|| sum.wrapping_add(size));
    sizes.into_iter().try_fold(0, add).unwrap_or(DYNAMIC)
}

fn padded_size(module: &Module, op: Op, _: usize, dimension: usize) -> Option<ResultSize> {
    Some(ResultSize::Sum(vec![
        ResultSize::Dim(module.operand(op, 0), dimension),
        sizes::of_entry(module, op, &LOW, 1, dimension),
        sizes::of_entry(module, op, &HIGH, 2, dimension),
    ]))
}

fn concatenated_size(module: &Module, op: Op, _: usize, dimension: usize) -> Option<ResultSize> {
    let mut sizes = module
        .operands(op)
        .iter()
        .map(|&input| ResultSize::Dim(input, dimension));
    match module.attr_as(op, DIM.name, Context::as_i64)? == dimension as i64 {
        true => Some(ResultSize::Sum(sizes.collect())),
        false => sizes.next(),
    }
}

fn verify_pad(module: &Module, op: Op) -> Result<(), String> {
    let context = module.context();
    let (source, result) = (operand_type(module, op, 0), result_type(module, op));
    same_element_type(context, source, result)?;
    mixed::verify(module, op, &LOW, 1)?;
    mixed::verify(module, op, &HIGH, 2)?;
    let (sizes, [low, high]) = (
        shape(context, source),
        [LOW, HIGH].map(|list| integers(module, op, &list)),
    );
    require(
        low.len() == sizes.len() && high.len() == sizes.len(),
        "needs a low and a high padding for each dimension",
    )?;
    let padded = (0..sizes.len()).map(|dim| static_sum([low[dim], sizes[dim], high[dim]]));
    require(
        are_compatible(&Vec::from_iter(padded), shape(context, result)),
        "needs its result to have the padded shape",
    )
}

fn joined_dimension(module: &Module, op: Op) -> usize {
    module
        .attr_as(op, DIM.name, Context::as_i64)
        .expect("a required property") as usize
}

fn verify_concat(module: &Module, op: Op) -> Result<(), String> {
    let (context, result) = (module.context(), result_type(module, op));
    let (inputs, dim) = (module.operand_types(op), joined_dimension(module, op));
    let mut wanted = shape(context, result).to_vec();
    require(!inputs.is_empty(), "needs an input")?;
    require(dim < wanted.len(), "needs `dim` to be below the rank")?;
    let total = std::mem::replace(&mut wanted[dim], DYNAMIC);
    for &input in &inputs {
        same_element_type(context, input, result)?;
        require(
            are_compatible(shape(context, input), &wanted),
            "needs one size in each dimension but `dim`",
        )?;
    }
    let sum = static_sum(inputs.iter().map(|&input| shape(context, input)[dim]));
    require(
        are_compatible(&[sum], &[total]),
        "needs the sizes along `dim` to add up",
    )
}

/// The sum of two sizes. It is UB for that to overflow.
fn total_size(step: &mut Step<'_>, first: Term, second: Term) -> Term {
    let sum = step.sum(first, second);
    let overflows = step.is_negative(sum);
    step.ub_if(overflows, "a size overflows");
    sum
}

fn pad(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let lists = [(&LOW, 1), (&HIGH, 2)].map(|(list, group)| mixed::group_lanes(step, list, group));
    // The verifier lets a negative number through, and nothing says that it crops.
    if lists
        .iter()
        .flatten()
        .any(|lane| step.known(lane.bits).is_some_and(i64::is_negative))
    {
        return Err(Unsupported::no_model("has a negative padding"));
    }
    let [low, high] =
        lists.map(|list| Indices::from_iter(list.into_iter().map(|lane| checked_size(step, lane))));
    let source = step.shaped(0)?;
    let mut sizes = source.sizes.clone();
    for (dimension, size) in sizes.iter_mut().enumerate() {
        let end = total_size(step, low[dimension], *size);
        *size = total_size(step, end, high[dimension]);
    }
    let body = step.body(step.module().regions(step.op())[0])?;
    tabulated(step, &sizes, move |step, index| {
        let inner: Indices = index
            .iter()
            .zip(&low)
            .map(|(&position, &low)| step.difference(position, low))
            .collect();
        let is_inside = step.is_within(&inner, &source.sizes);
        step.either(
            is_inside,
            |step| step.element(&source, &inner),
            |step| run_body(step, &body, index),
        )
    })
}

fn concat(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let dim = joined_dimension(step.module(), step.op());
    let (mut parts, mut sizes) = (Vec::new(), step.shaped(0)?.sizes);
    let mut end = step.index(0);
    for operand in 0..step.operands().len() {
        let part = step.shaped(operand)?;
        sizes[dim] = part.sizes[dim];
        require_same_sizes(step, &sizes, &part.sizes);
        parts.push((end, part));
        end = total_size(step, end, sizes[dim]);
    }
    sizes[dim] = end;
    tabulated(step, &sizes, move |step, index| {
        element_among(step, &parts, dim, index)
    })
}

/// The element at `index` among tensors, each with the position along `dim` at which it starts.
fn element_among(
    step: &mut Step<'_>,
    parts: &[(Term, Shaped)],
    dim: usize,
    index: &[Term],
) -> Result<Lane, Unsupported> {
    if let [(start, part)] = parts {
        let mut inner = Indices::from(index);
        inner[dim] = step.difference(index[dim], *start);
        return step.element(part, &inner);
    }
    let (first, second) = parts.split_at(parts.len() / 2);
    let is_in_first = step.is_within(&[index[dim]], &[second[0].0]);
    step.either(
        is_in_first,
        |step| element_among(step, first, dim, index),
        |step| element_among(step, second, dim, index),
    )
}
