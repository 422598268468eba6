//! The ops that make a tensor from scalars, or from nothing.

use foldcheck_ir::TypeConstraint::{Any, Index};
use foldcheck_ir::{
    AttrKind, Context, DYNAMIC, Module, Op, OpDef, RegionDef, Slot, Syntax, Trait, Type, TypeKind,
    TypeRelation, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Body, Datum, Flow, Indices, Lane, Meaning, OpenPoint, Step, Unsupported,
};

use super::{RANKED, checked_size, result_type, shape, tabulated};
use crate::checks::{require, same_types};
use crate::{Ops, meaning, sizes};

const ELEMENT: TypeRelation = TypeRelation::ElementOf(Slot::Result(0));
const DYNAMIC_SIZES: ValueDef = ValueDef::variadic("dynamicSizes", Index);

const fn creating(name: &'static str) -> OpDef {
    OpDef::new(name).result(ValueDef::single("result", RANKED))
}

const EMPTY: OpDef = creating("tensor.empty")
    .operand(DYNAMIC_SIZES)
    .traits(&[Trait::NoMemoryEffect])
    .result_size(sizes::from_group::<0>)
    .verify(|module, op| verify_dynamic_sizes(module, op, 0))
    .syntax(assembly_format! { "(", Operands, ")", AttrDict, ":", TypeOf(Result(0)) });

const SPLAT: OpDef = creating("tensor.splat")
    .operand(ValueDef::single("input", Any).related(ELEMENT))
    .operand(DYNAMIC_SIZES)
    .traits(&[Trait::NoMemoryEffect])
    .result_size(sizes::from_group::<1>)
    .verify(|module, op| verify_dynamic_sizes(module, op, 1))
    .result_name(|_, _, _| Some("splat".into()))
    .syntax(assembly_format! {
        OperandGroup(0), IfPresent(&[Token("["), OperandGroup(1), Token("]")]), AttrDict, ":",
        TypeOf(Result(0)),
    });

const FROM_ELEMENTS: OpDef = creating("tensor.from_elements")
    .operand(ValueDef::variadic("elements", Any).related(ELEMENT))
    .traits(&[Trait::Pure])
    .verify(|module, op| {
        let count = module.context().element_count(result_type(module, op));
        require(
            count == Some(module.operands(op).len() as u64),
            "needs an operand for each element of a static shape",
        )
    })
    .result_name(|_, _, _| Some("from_elements".into()))
    .syntax(assembly_format! { Operands, AttrDict, ":", TypeOf(Result(0)) });

const GENERATE: OpDef = creating("tensor.generate")
    .operand(DYNAMIC_SIZES)
    .regions(&[RegionDef::single_block("body")])
    .traits(&[Trait::RecursiveMemoryEffects])
    .verify(|module, op| verify_dynamic_sizes(module, op, 0))
    .result_size(sizes::from_group::<0>)
    .verify_regions(verify_body)
    .result_name(|_, _, _| Some("generated".into()))
    .syntax(assembly_format! { Operands, Region(0), AttrDict, ":", TypeOf(Result(0)) });

const YIELD: OpDef = OpDef::new("tensor.yield")
    .operand(ValueDef::single("value", Any))
    .traits(&[Trait::Pure, Trait::Terminator, Trait::ReturnLike])
    .parents(&["tensor.generate", "tensor.pad"])
    .syntax(Syntax::OPERAND_TYPE);

pub(super) const OPS: Ops = &[
    (
        &EMPTY,
        Meaning::new(|step| uninitialised(step, step.operands())),
    ),
    (&SPLAT, Meaning::new(splat)),
    (&FROM_ELEMENTS, Meaning::new(from_elements)),
    (&GENERATE, Meaning::new(generate)),
    (&YIELD, Meaning::new(meaning::yield_operands)),
];

/// Checks that the operand group `group` has a value for each dynamic size of the result.
pub(crate) fn verify_dynamic_sizes(module: &Module, op: Op, group: usize) -> Result<(), String> {
    let shape = module.context().shape(result_type(module, op));
    let wanted = shape
        .into_iter()
        .flatten()
        .filter(|&&size| size == DYNAMIC)
        .count();
    require(
        module.operand_group(op, group).len() == wanted,
        "needs an operand for each dynamic size of its result",
    )
}

/// Checks a region that takes an index of the op's result, and yields an element.
pub(super) fn verify_body(module: &Module, op: Op) -> Result<(), String> {
    let (context, ty) = (module.context(), result_type(module, op));
    let block = module
        .entry_block(module.regions(op)[0])
        .expect("the region has a block");
    let indices = vec![Type::INDEX; shape(context, ty).len()];
    same_types(
        module,
        "has a body that takes",
        &module.argument_types(block),
        "its indices are",
        &indices,
    )?;
    let last = module
        .ops(block)
        .last()
        .filter(|&last| module.is(last, &YIELD));
    let yielded = module.operand_types(last.ok_or("needs its body to end in `tensor.yield`")?);
    same_types(
        module,
        "yields",
        &yielded,
        "its elements are",
        &[context.element_type(ty)],
    )
}

/// What a region that [`verify_body`] accepts yields at `index`.
pub(super) fn run_body(
    step: &mut Step<'_>,
    body: &Body,
    index: &[Term],
) -> Result<Lane, Unsupported> {
    let arguments = index.iter().map(|&position| Lane::defined(position).into());
    Ok(body.run(step, arguments.collect(), index)?[0].scalar())
}

/// The sizes of the op's result, with these values for the dynamic ones.
fn sizes(step: &mut Step<'_>, dynamic: &[Datum]) -> Result<Indices, Unsupported> {
    step.shaped_layout(step.result_type(0))?;
    let shape = step.context().shape(step.result_type(0));
    let shape = shape.ok_or_else(|| Unsupported::no_model("makes a tensor of unknown rank"))?;
    let mut dynamic = dynamic.iter();
    let size = |&size| match size {
        DYNAMIC => checked_size(step, dynamic.next().expect("the op is verified").scalar()),
        _ => step.index(size),
    };
    Ok(shape.iter().map(size).collect())
}

/// The flow of an op that gives a tensor with these dynamic sizes and no particular contents (O18).
pub(crate) fn uninitialised(step: &mut Step<'_>, dynamic: &[Datum]) -> Result<Flow, Unsupported> {
    let (sizes, width) = (
        sizes(step, dynamic)?,
        step.result_layout(0)?.element.width(),
    );
    if is_sparse(step.context(), step.result_type(0)) {
        return Err(Unsupported::no_model("makes a sparse tensor"));
    }
    if !step.takes_alternative(OpenPoint::FixedUninitialised) {
        return tabulated(step, &sizes, move |step, _| Ok(Lane::poison(step, width)));
    }
    if step.wants_one_result() {
        return tabulated(step, &sizes, move |step, _| {
            Ok(Lane::defined(step.choose(width, Term::TRUE)))
        });
    }
    // A proof may read one element by two different terms, so the contents are a function of the
    // index. The choice keeps the contents of two such tensors apart.
    let contents = step.choose(u64::BITS, Term::TRUE);
    tabulated(step, &sizes, move |step, index| {
        let arguments = Indices::from_iter(index.iter().copied().chain([contents]));
        let bits = step.opaque(0, &arguments, width, Term::TRUE, "has unspecified contents");
        Ok(Lane::defined(bits))
    })
}

/// A sparse tensor with no entries holds zeros, which only some of MLIR's passes rely on.
fn is_sparse(context: &Context, ty: Type) -> bool {
    let TypeKind::Tensor {
        encoding: Some(encoding),
        ..
    } = *context.type_kind(ty)
    else {
        return false;
    };
    matches!(*context.attr_kind(encoding), AttrKind::Opaque { dialect, .. } if context.ident_str(dialect) == "sparse_tensor")
}

fn splat(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let sizes = sizes(step, &step.operands()[1..])?;
    let value = step.operand(0).scalar();
    tabulated(step, &sizes, move |_, _| Ok(value))
}

fn from_elements(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    step.shaped_layout(step.result_type(0))?;
    let lanes = Vec::from_iter(step.operands().iter().map(Datum::scalar));
    meaning::result(step.from_lanes(step.result_type(0), &lanes)?)
}

fn generate(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let sizes = sizes(step, step.operands())?;
    let body = step.body(step.module().regions(step.op())[0])?;
    tabulated(step, &sizes, move |step, index| {
        run_body(step, &body, index)
    })
}
