//! The `bufferization` dialect, which passes between tensors and buffers.
//!
//! Its documents leave open which buffer a tensor will end up in. Here a tensor is a value and every
//! buffer made from one is new. Where a program could tell that from sharing a buffer, a difference
//! accuses nobody.

mod recipes;

use std::collections::BTreeSet;

use foldcheck_ir::TypeConstraint::{Any, AnyOf, Bool, Index, MemRef, Tensor};
use foldcheck_ir::{
    AttrConstraint, DYNAMIC, Dialect, Module, Op, OpDef, PropertyDef, RegistryError, ResultSize,
    Slot, Syntax, Trait, Type, TypeKind, Types, Value, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Data, Flow, Lane, Lifetime, Meaning, Pointer, Semantics, Step, Unsupported,
};

use crate::checks::require;
use crate::tensor::{self, are_compatible, holding, require_same_sizes};
use crate::{Ops, meaning, sizes};

const RESTRICT: PropertyDef = PropertyDef::unit("restrict", "restrict");
const WRITABLE: PropertyDef = PropertyDef::unit("writable", "writable");
const READ_ONLY: PropertyDef = PropertyDef::unit("read_only", "read_only");

const MAY_SHARE: &str = "may share its buffer with another value";

/// The types may be a dialect's own kinds of tensor and buffer.
const fn conversion(name: &'static str) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("source", Any))
        .result(ValueDef::single("result", Any))
        .verify(|module, op| verify_alike(module, module.operand(op, 0), module.result(op, 0)))
        .syntax(Syntax::CAST)
}

/// `bufferization.to_tensor`: what a buffer holds now.
pub const TO_TENSOR: OpDef = conversion("bufferization.to_tensor")
    .properties(&[RESTRICT, WRITABLE])
    .reads(0)
    .result_size(sizes::like_operand::<0>);
/// `bufferization.to_buffer`: a buffer that holds a tensor.
pub const TO_BUFFER: OpDef = conversion("bufferization.to_buffer")
    .property(READ_ONLY)
    .allocates(0);
/// The name of `to_buffer` up to MLIR 20.
const TO_MEMREF: OpDef = conversion("bufferization.to_memref")
    .property(READ_ONLY)
    .allocates(0);

const CLONE: OpDef = conversion("bufferization.clone")
    .operands(&[ValueDef::single("input", MemRef(&Any))])
    .results(&[ValueDef::single("output", MemRef(&Any))])
    .reads(0)
    .allocates(0);

const ALLOC_TENSOR: OpDef = OpDef::new("bufferization.alloc_tensor")
    .operand(ValueDef::variadic("dynamic_sizes", Index))
    .operand(ValueDef::optional("copy", Tensor(&Any)).same_as(Slot::Result(0)))
    .operand(ValueDef::optional("size_hint", Index))
    .result(ValueDef::single("result", Tensor(&Any)))
    .property(PropertyDef::optional("memory_space", AttrConstraint::Any))
    .allocates(0)
    .result_size(
        |module, op, result, dimension| match *module.operand_group(op, 1) {
            [copied] => Some(ResultSize::Dim(copied, dimension)),
            _ => sizes::from_group::<0>(module, op, result, dimension),
        },
    )
    .verify(|module, op| match module.operand_group(op, 1) {
        [] => tensor::verify_dynamic_sizes(module, op, 0),
        _ => require(
            module.operand_group(op, 0).is_empty(),
            "takes no sizes with `copy`",
        ),
    })
    .syntax(assembly_format! {
        "(", OperandGroup(0), ")",
        IfPresent(&[Token("copy"), Token("("), OperandGroup(1), Token(")")]),
        IfPresent(&[Token("size_hint"), Token("="), OperandGroup(2)]),
        AttrDict, ":", TypeOf(Result(0)),
    });

const DEALLOC_TENSOR: OpDef = OpDef::new("bufferization.dealloc_tensor")
    .operand(ValueDef::single("tensor", Tensor(&Any)))
    .frees(0)
    .syntax(Syntax::OPERAND_TYPE);

const MATERIALIZE: OpDef = OpDef::new("bufferization.materialize_in_destination")
    .operand(ValueDef::single("source", Tensor(&Any)))
    .operand(ValueDef::single(
        "dest",
        AnyOf(&[Tensor(&Any), MemRef(&Any)]),
    ))
    .result(ValueDef::optional("result", Tensor(&Any)))
    .properties(&[RESTRICT, WRITABLE])
    .writes(1)
    .result_size(sizes::like_operand::<1>)
    .verify(verify_materialize)
    .syntax(assembly_format! {
        OperandGroup(0), "in", Modifiers, OperandGroup(1), AttrDict, ":", FunctionalType,
    });

const DEALLOC: OpDef = OpDef::new("bufferization.dealloc")
    .operand(ValueDef::variadic("memrefs", MemRef(&Any)))
    .operand(ValueDef::variadic("conditions", Bool))
    .operand(ValueDef::variadic("retained", MemRef(&Any)))
    .result(ValueDef::variadic("updatedConditions", Bool))
    .frees(0)
    .infer(|context, operands, attributes| {
        let retained =
            DEALLOC.group_range(context, Slot::Operand(2), operands.len(), attributes)?;
        Some(Types::from_elem(Type::I1, retained.len()))
    })
    .verify(|module, op| {
        let [memrefs, conditions, retained] =
            [0, 1, 2].map(|group| module.operand_group(op, group).len());
        require(memrefs == conditions, "needs a condition for each memref")?;
        require(
            retained == module.results(op).len(),
            "needs a result for each retained memref",
        )
    })
    .syntax(assembly_format! {
        IfPresent(&[
            Token("("), OperandGroup(0), Token(":"), TypeOf(Operand(0)), Token(")"), Token("if"),
            Space, Token("("), OperandGroup(1), Token(")"),
        ]),
        IfPresent(&[
            Token("retain"), Space, Token("("), OperandGroup(2), Token(":"), TypeOf(Operand(2)),
            Token(")"),
        ]),
        AttrDict,
    });

const OPS: Ops = &[
    (&TO_TENSOR, Meaning::new(to_tensor)),
    (&TO_BUFFER, Meaning::new(to_buffer)),
    (&TO_MEMREF, Meaning::new(to_buffer)),
    (&CLONE, Meaning::new(clone)),
    (&ALLOC_TENSOR, Meaning::new(alloc_tensor)),
    (&DEALLOC_TENSOR, Meaning::new(dealloc_tensor)),
    (&MATERIALIZE, Meaning::new(materialize)),
    (&DEALLOC, Meaning::new(dealloc)),
];

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    let dialect = Dialect::new("bufferization").not_generated();
    semantics.add_dialect(dialect.families(recipes::FAMILIES), OPS)
}

fn verify_alike(module: &Module, first: Value, second: Value) -> Result<(), String> {
    let (context, types) = (
        module.context(),
        [first, second].map(|value| module.value_type(value)),
    );
    if !types.iter().all(|&ty| context.is_shaped(ty)) {
        return Ok(());
    }
    let shapes = context.shape(types[0]).zip(context.shape(types[1]));
    require(
        context.element_type(types[0]) == context.element_type(types[1])
            && shapes.is_none_or(|(first, second)| are_compatible(first, second)),
        "needs one shape and one element type",
    )
}

fn verify_materialize(module: &Module, op: Op) -> Result<(), String> {
    verify_alike(module, module.operand(op, 0), module.operand(op, 1))?;
    let dest = module.value_type(module.operand(op, 1));
    let is_tensor = matches!(module.context().type_kind(dest), TypeKind::Tensor { .. });
    require(
        module.result_types(op)[..] == *is_tensor.then_some(dest).as_slice(),
        "needs to give its destination if that is a tensor, and else nothing",
    )
}

/// Checks that the op goes from one builtin type to another of that shape.
fn require_builtin(step: &Step<'_>, to_buffer: bool) -> Result<Type, Unsupported> {
    let (context, result) = (step.context(), step.result_type(0));
    let source = step.operand_type(0);
    let (tensor, buffer) = if to_buffer {
        (source, result)
    } else {
        (result, source)
    };
    let is_builtin = Tensor(&Any).accepts(context, tensor) && MemRef(&Any).accepts(context, buffer);
    match is_builtin && context.shape(source) == context.shape(result) {
        true => Ok(result),
        false => Err(Unsupported::no_model(
            "converts between types with no model",
        )),
    }
}

fn to_tensor(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    require_builtin(step, false)?;
    if step.property(&WRITABLE).is_some() {
        step.approximate_if(Term::TRUE, MAY_SHARE);
    }
    let contents = step.shaped(0)?;
    note_promises(step, 0);
    holding(step, &contents)
}

/// What `restrict` and `writable` say of the buffer at `index` bears only on a later bufferization.
fn note_promises(step: &mut Step<'_>, index: usize) {
    for promise in [&RESTRICT, &WRITABLE] {
        if step.property(promise).is_some() {
            step.promise(promise.name, Pointer::of(step.operand(index)));
        }
    }
}

fn to_buffer(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op, ty) = (step.module(), step.op(), require_builtin(step, true)?);
    let origin = module
        .defining_op(module.operand(op, 0))
        .filter(|&origin| module.is(origin, &TO_TENSOR));
    if let Some(buffer) = origin.map(|origin| module.operand(origin, 0))
        && module.value_type(buffer) == ty
    {
        return meaning::result(step.value(buffer)?);
    }
    let users = users_of_views(module, module.result(op, 0));
    // Other values may stand for the same buffer, and would see a write that a copy hides.
    // Under `read_only`, an op whose effects are not known is taken to keep that promise.
    let is_read_only = step.property(&READ_ONLY).is_some();
    let writes = |&(user, view): &(Op, Value)| {
        may_write(module, user, view)
            && !(is_read_only
                && (module.def(user).is_none()
                    || module.callee(user).is_some()
                    || module.has_trait(user, Trait::Terminator)))
    };
    if !is_last_use(module, op) && users.iter().any(writes) {
        return Err(Unsupported::no_model(
            "gives the buffer of a tensor to an op that may write to it",
        ));
    }
    let sees_more_than_contents = |&(user, _): &(Op, Value)| {
        module.has_trait(user, Trait::Terminator)
            || module.op_name(user).starts_with("memref.extract_")
    };
    if users.iter().any(sees_more_than_contents) {
        step.approximate_if(Term::TRUE, MAY_SHARE);
    }
    copy_to_new_buffer(step, ty)
}

/// Whether `op` takes a tensor that a linalg op has just computed, and that nothing else uses.
fn is_last_use(module: &Module, op: Op) -> bool {
    let tensor = module.operand(op, 0);
    let is_fresh = |origin| {
        module.op_name(origin).starts_with("linalg.")
            && module.parent_block(origin) == module.parent_block(op)
    };
    module.has_one_use(tensor) && module.defining_op(tensor).is_some_and(is_fresh)
}

/// The ops that use a buffer or a view of it, each with that view.
fn users_of_views(module: &Module, buffer: Value) -> Vec<(Op, Value)> {
    let (mut views, mut seen, mut users) = (vec![buffer], BTreeSet::new(), Vec::new());
    while let Some(view) = views.pop() {
        for user in module.users(view) {
            users.push((user, view));
            let is_buffer =
                |&result: &Value| MemRef(&Any).accepts(module.context(), module.value_type(result));
            views.extend(
                module
                    .results(user)
                    .filter(is_buffer)
                    .filter(|&result| seen.insert(result)),
            );
        }
    }
    users
}

/// Whether `user` may write to `view`, or hand it to a place that is not followed.
fn may_write(module: &Module, user: Op, view: Value) -> bool {
    let Some(def) = module.def(user) else {
        return true;
    };
    if def.has_trait(Trait::Terminator) {
        return !module
            .parent_op(user)
            .is_some_and(|parent| module.is_function(parent))
            || !module.successors(user).is_empty();
    }
    if def.name == "memref.copy" || def.dialect() == "linalg" {
        return (1..def.operands.len())
            .any(|group| module.operand_group(user, group).contains(&view));
    }
    !module.is_removable_if_unused(user)
}

fn copy_to_new_buffer(step: &mut Step<'_>, ty: Type) -> Result<Flow, Unsupported> {
    let contents = step.shaped(0)?;
    let mut ranked = step.context().type_kind(ty).clone();
    if let TypeKind::MemRef { shape, .. } = &mut ranked {
        shape.get_or_insert_with(|| vec![DYNAMIC; contents.sizes.len()].into());
    }
    let ranked = step.context().intern_type(ranked);
    let mut view = step.allocate_view(ranked, &contents.sizes, Lifetime::Heap)?;
    view.rank = contents.rank;
    step.write_view(&view, &contents)?;
    meaning::result(view.to_datum(step, ty)?)
}

fn clone(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (context, ty) = (step.context(), step.result_type(0));
    if context.shape(ty) != context.shape(step.operand_type(0)) {
        return Err(Unsupported::no_model("changes the shape in its type"));
    }
    step.approximate_if(Term::TRUE, MAY_SHARE);
    copy_to_new_buffer(step, ty)
}

fn alloc_tensor(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let [sizes, copy] =
        [0, 1].map(|group| &step.operands()[step.module().operand_range(step.op(), group)]);
    match copy {
        [copy] => meaning::result(copy.clone()),
        _ => tensor::uninitialised(step, sizes),
    }
}

/// A tensor has no storage to free until it is bufferized.
fn dealloc_tensor(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    step.approximate_if(Term::TRUE, "frees a buffer that is not known yet");
    Ok(Flow::Results(Data::new()))
}

fn materialize(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let context = step.context();
    if [0, 1]
        .iter()
        .any(|&operand| context.shape(step.operand_type(operand)).is_none())
    {
        return Err(Unsupported::no_model("has an operand of unknown rank"));
    }
    let mut source = step.shaped(0)?;
    if step.module().results(step.op()).len() == 1 {
        let sizes = step.shaped(1)?.sizes;
        require_same_sizes(step, &source.sizes, &sizes);
        source.sizes = sizes;
        return holding(step, &source);
    }
    let view = step.view(1)?;
    note_promises(step, 1);
    require_same_sizes(step, &source.sizes, &view.sizes);
    step.write_view(&view, &source)?;
    Ok(Flow::Results(Data::new()))
}

fn dealloc(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let [memrefs, conditions, retained] =
        [0, 1, 2].map(|group| step.module().operand_range(step.op(), group));
    let mut kept = Vec::new();
    for operand in retained {
        kept.push((step.view(operand)?.base.block, Term::FALSE));
    }
    let mut freed: Vec<(Term, Term)> = Vec::new();
    for (memref, condition) in memrefs.zip(conditions) {
        let (base, is_owned) = (step.view(memref)?.base, step.operand(condition).scalar());
        step.ub_if(is_owned.poison, "a condition is poison");
        let mut spared = Vec::new();
        for (block, is_now_owned) in &mut kept {
            let is_alias = step.equal(*block, base.block);
            let passes = step.all([is_alias, is_owned.bits]);
            *is_now_owned = step.any([*is_now_owned, passes]);
            spared.push(is_alias);
        }
        for &(block, was_freed) in &freed {
            let is_alias = step.equal(block, base.block);
            spared.push(step.all([is_alias, was_freed]));
        }
        let is_spared = step.any(spared);
        let is_freed = step.unless(is_owned.bits, is_spared);
        step.guarded_by(is_freed, |step| step.free(base))?;
        freed.push((base.block, is_freed));
    }
    Ok(Flow::Results(
        kept.into_iter()
            .map(|(_, is_owned)| Lane::defined(is_owned).into())
            .collect(),
    ))
}
