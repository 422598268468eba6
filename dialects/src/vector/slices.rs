//! Ops that take a part of a vector, or put one in: strided and scalable slices, and interleaving.

use foldcheck_ir::TypeConstraint::IntegerOfWidth;
use foldcheck_ir::{
    AttrConstraint, Context, Module, Op, OpDef, PropertyDef, Slot, Syntax, Trait, Type, Types,
    ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Data, Flow, Indices, Meaning, Step, Unsupported};

use super::{VECTOR, dimensions, reindexed, result_type, tabulate, with_dimensions};
use crate::Ops;
use crate::checks::require;

const NUMBER: AttrConstraint = AttrConstraint::Integer(IntegerOfWidth(64));
const OFFSETS: PropertyDef = PropertyDef::required("offsets", AttrConstraint::Array(&NUMBER));
const SIZES: PropertyDef = PropertyDef::required("sizes", AttrConstraint::Array(&NUMBER));
const STRIDES: PropertyDef = PropertyDef::required("strides", AttrConstraint::Array(&NUMBER));
const POSITION: PropertyDef = PropertyDef::required("pos", NUMBER);

const fn extracting(name: &'static str) -> OpDef {
    OpDef::new(name)
        .not_generated()
        .operand(ValueDef::single("source", VECTOR))
        .result(ValueDef::single("result", VECTOR))
        .traits(&[Trait::Pure])
}

const fn inserting(name: &'static str) -> OpDef {
    OpDef::new(name)
        .not_generated()
        .operand(ValueDef::single("valueToStore", VECTOR))
        .operand(ValueDef::single("dest", VECTOR))
        .result(ValueDef::single("result", VECTOR).same_as(Slot::Operand(1)))
        .traits(&[Trait::Pure])
}

/// `vector.extract_strided_slice`. Every stride is 1, and the last dimensions may be left whole.
pub const EXTRACT_STRIDED_SLICE: OpDef = extracting("vector.extract_strided_slice")
    .properties(&[OFFSETS, SIZES, STRIDES])
    .verify(verify_extraction)
    .syntax(Syntax::CAST);

/// `vector.insert_strided_slice`: a slice of lower rank lies along the last dimensions.
pub const INSERT_STRIDED_SLICE: OpDef = inserting("vector.insert_strided_slice")
    .properties(&[OFFSETS, STRIDES])
    .verify(verify_insertion)
    .syntax(assembly_format! {
        Operands, AttrDict, ":", TypeOf(Operand(0)), "into", TypeOf(Operand(1)),
    });

/// `vector.scalable.extract`. The position of a scalable part is scaled too.
pub const SCALABLE_EXTRACT: OpDef = extracting("vector.scalable.extract")
    .property(POSITION)
    .verify(|module, op| verify_scalable(module, op, module.view(op).ty(), 0))
    .syntax(assembly_format! {
        Operands, "[", Property(0), "]", AttrDict, ":", TypeOf(Result(0)), "from",
        TypeOf(Operand(0)),
    });

/// `vector.scalable.insert`: replaces what [`SCALABLE_EXTRACT`] takes.
pub const SCALABLE_INSERT: OpDef = inserting("vector.scalable.insert")
    .property(POSITION)
    .verify(|module, op| verify_scalable(module, op, module.view(op).operand(0).ty(), 1))
    .syntax(assembly_format! {
        Operands, "[", Property(0), "]", AttrDict, ":", TypeOf(Operand(0)), "into",
        TypeOf(Operand(1)),
    });

/// `vector.interleave`: takes from its operands in turn, along the last dimension.
pub const INTERLEAVE: OpDef = OpDef::new("vector.interleave")
    .not_generated()
    .operand(ValueDef::single("lhs", VECTOR))
    .operand(ValueDef::single("rhs", VECTOR).same_as(Slot::Operand(0)))
    .result(ValueDef::single("result", VECTOR))
    .traits(&[Trait::Pure])
    .infer(|context, operands, _| resized(context, operands, 1, |size| size.checked_mul(2)))
    .syntax(assembly_format! {
        Operands, AttrDict, ":", TypeOf(Operand(0)), "->", TypeOf(Result(0)),
    });

/// `vector.deinterleave`: the even elements along the last dimension, and the odd ones.
pub const DEINTERLEAVE: OpDef = extracting("vector.deinterleave")
    .result(ValueDef::single("res2", VECTOR).same_as(Slot::Result(0)))
    .result_name(|_, _, position| Some(format!("res{}", position + 1)))
    .infer(|context, operands, _| {
        resized(context, operands, 2, |size| {
            (size % 2 == 0).then_some(size / 2)
        })
    })
    .syntax(assembly_format! {
        Operands, AttrDict, ":", TypeOf(Operand(0)), "->", TypeOf(Result(0)),
    });

pub(super) const OPS: Ops = &[
    (
        &EXTRACT_STRIDED_SLICE,
        Meaning::new(|step| extract(step, strided_start)),
    ),
    (
        &INSERT_STRIDED_SLICE,
        Meaning::new(|step| insert(step, strided_start)),
    ),
    (
        &SCALABLE_EXTRACT,
        Meaning::new(|step| extract(step, scalable_start)),
    ),
    (
        &SCALABLE_INSERT,
        Meaning::new(|step| insert(step, scalable_start)),
    ),
    (&INTERLEAVE, Meaning::new(interleave)),
    (&DEINTERLEAVE, Meaning::new(deinterleave)),
];

/// Gives the index in the whole at which a part starts, from the types of the part and the whole.
type StartFn = fn(&mut Step<'_>, [Type; 2]) -> Result<Indices, Unsupported>;

fn strided_start(step: &mut Step<'_>, types: [Type; 2]) -> Result<Indices, Unsupported> {
    let [part, whole] = types.map(|ty| dimensions(step.context(), ty));
    let mut offsets = numbers(step.module(), step.op(), &OFFSETS);
    offsets.resize(whole.len(), 0);
    let mut triples = part
        .iter()
        .rev()
        .zip(whole.iter().rev())
        .zip(offsets.iter().rev());
    if triples.any(|((part, whole), &offset)| part.1 && (!whole.1 || offset != 0)) {
        return Err(Unsupported::no_model(
            "takes a scalable slice from the middle of a dimension",
        ));
    }
    Ok(step.indices(&offsets))
}

fn scalable_start(step: &mut Step<'_>, [part, _]: [Type; 2]) -> Result<Indices, Unsupported> {
    let position = position(step.module(), step.op());
    if !(0..=i32::MAX.into()).contains(&position) {
        return Err(Unsupported::no_model(
            "has a position that no vector reaches",
        ));
    }
    let mut start = step.index(position);
    if step.context().is_scalable(part) {
        let vscale = step.vscale();
        start = step.product(vscale, start);
    }
    Ok([start].into_iter().collect())
}

/// When a part does not fit, which only `vscale` can decide. The result is then poison, as in LLVM.
fn overruns(
    step: &mut Step<'_>,
    start: &[Term],
    [part, whole]: [Type; 2],
) -> Result<Term, Unsupported> {
    if step.module().attr(step.op(), POSITION.name).is_none() {
        return Ok(Term::FALSE);
    }
    let (size, limit) = (step.static_sizes(part)?[0], step.static_sizes(whole)?[0]);
    let end = step.sum(start[0], size);
    Ok(step.ult(limit, end))
}

const OVERRUNS: &str = "the part does not fit in the scalable vector";

fn extract(step: &mut Step<'_>, start: StartFn) -> Result<Flow, Unsupported> {
    let types = [result_type(step), step.operand_type(0)];
    let (start, source) = (start(step, types)?, step.shaped(0)?);
    let overruns = overruns(step, &start, types)?;
    tabulate(step, move |step, index| {
        let index: Indices = index
            .iter()
            .zip(&start)
            .map(|(&index, &start)| step.sum(start, index))
            .collect();
        let mut lane = step.element(&source, &index)?;
        step.poison_if(&mut lane, overruns, OVERRUNS);
        Ok(lane)
    })
}

fn insert(step: &mut Step<'_>, start: StartFn) -> Result<Flow, Unsupported> {
    let types = [step.operand_type(0), step.operand_type(1)];
    let (start, part, whole) = (start(step, types)?, step.shaped(0)?, step.shaped(1)?);
    let (overruns, leading) = (
        overruns(step, &start, types)?,
        start.len() - part.sizes.len(),
    );
    let mut extents = Indices::from_elem(step.index(1), leading);
    extents.extend_from_slice(&part.sizes);
    tabulate(step, move |step, index| {
        let inner: Indices = index
            .iter()
            .zip(&start)
            .map(|(&index, &start)| step.difference(index, start))
            .collect();
        let is_inside = step.is_within(&inner, &extents);
        let mut lane = step.either(
            is_inside,
            |step| step.element(&part, &inner[leading..]),
            |step| step.element(&whole, index),
        )?;
        step.poison_if(&mut lane, overruns, OVERRUNS);
        Ok(lane)
    })
}

fn interleave(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (even, odd, one) = (step.shaped(0)?, step.shaped(1)?, step.index(1));
    tabulate(step, move |step, index| {
        let (mut index, last) = (Indices::from(index), index.len() - 1);
        let is_odd = step.extract(index[last], 0, 1);
        index[last] = step.lshr(index[last], one);
        index.truncate(even.sizes.len());
        step.either(
            is_odd,
            |step| step.element(&odd, &index),
            |step| step.element(&even, &index),
        )
    })
}

fn deinterleave(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let half = |parity| {
        reindexed(step, move |step, index| {
            let (mut index, last) = (Indices::from(index), index.len() - 1);
            let [two, parity] = [2, parity].map(|number| step.index(number));
            let even = step.product(index[last], two);
            index[last] = step.sum(even, parity);
            index
        })
    };
    Ok(Flow::Results(
        [0, 1].into_iter().map(half).collect::<Result<Data, _>>()?,
    ))
}

/// `count` times the type of the first operand, with another size for its last dimension.
fn resized(
    context: &Context,
    operands: &[Type],
    count: usize,
    resize: fn(i64) -> Option<i64>,
) -> Option<Types> {
    let source = *operands
        .first()
        .filter(|&&ty| VECTOR.accepts(context, ty))?;
    let mut dimensions = dimensions(context, source);
    let (size, scalable) = dimensions.pop().unwrap_or((1, false));
    dimensions.push((resize(size)?, scalable));
    let ty = with_dimensions(context, &dimensions, context.element_type(source));
    Some(Types::from_elem(ty, count))
}

fn numbers(module: &Module, op: Op, property: &PropertyDef) -> Vec<i64> {
    let entries = module.attr_as(op, property.name, Context::as_array);
    let number = |&entry| module.context().as_i64(entry);
    entries
        .unwrap_or_default()
        .iter()
        .filter_map(number)
        .collect()
}

fn position(module: &Module, op: Op) -> i64 {
    let position = module.attr_as(op, POSITION.name, Context::as_i64);
    position.expect("a required property")
}

fn verify_elements(context: &Context, part: Type, whole: Type) -> Result<(), String> {
    require(
        context.element_type(part) == context.element_type(whole),
        "needs vectors with one element type",
    )
}

/// Checks that a slice of `sizes` at the op's offsets lies within `whole`.
fn verify_slice(module: &Module, op: Op, sizes: &[i64], whole: &[i64]) -> Result<(), String> {
    require(
        numbers(module, op, &STRIDES)
            .iter()
            .all(|&stride| stride == 1),
        "needs every stride to be 1",
    )?;
    let offsets = numbers(module, op, &OFFSETS);
    let fits = |((&offset, &size), &whole): ((&i64, &i64), &i64)| {
        size > 0 && (0..=whole - size).contains(&offset)
    };
    require(
        offsets.len() == sizes.len()
            && offsets.len() <= whole.len()
            && offsets.iter().zip(sizes).zip(whole).all(fits),
        "needs a slice that lies within its vector",
    )
}

fn verify_extraction(module: &Module, op: Op) -> Result<(), String> {
    let (context, view) = (module.context(), module.view(op));
    let [part, whole] = [view.ty(), view.operand(0).ty()];
    verify_elements(context, part, whole)?;
    let [part, whole] = [part, whole].map(|ty| context.shape(ty).unwrap_or_default());
    let sizes = numbers(module, op, &SIZES);
    verify_slice(module, op, &sizes, whole)?;
    require(
        part == [&sizes, &whole[sizes.len()..]].concat(),
        "needs a result with the sizes of its slice",
    )
}

fn verify_insertion(module: &Module, op: Op) -> Result<(), String> {
    let (context, view) = (module.context(), module.view(op));
    let [part, whole] = [view.operand(0).ty(), view.ty()];
    verify_elements(context, part, whole)?;
    let [part, whole] = [part, whole].map(|ty| context.shape(ty).unwrap_or_default());
    let leading = whole.len().checked_sub(part.len());
    let leading = leading.ok_or("cannot insert a vector of higher rank")?;
    verify_slice(module, op, &[&vec![1; leading], part].concat(), whole)
}

/// `whole` is the position of the operand that `part` is a part of.
fn verify_scalable(module: &Module, op: Op, part: Type, whole: usize) -> Result<(), String> {
    let (context, whole) = (module.context(), module.view(op).operand(whole).ty());
    verify_elements(context, part, whole)?;
    match (
        &dimensions(context, part)[..],
        &dimensions(context, whole)[..],
    ) {
        ([(size, _)], [(_, true)]) => require(
            (position(module, op) as u64).is_multiple_of(*size as u64),
            "needs a position that is a multiple of the size of its part",
        ),
        _ => Err("needs vectors of rank 1, of which the whole is scalable".into()),
    }
}
