//! What the definitions of ops on buffers ask of memref types.

use foldcheck_ir::TypeConstraint::{self, Any, Index};
use foldcheck_ir::{Attribute, Context, DYNAMIC, Module, Op, OpDef, Type, TypeKind, ValueDef};

use crate::checks::require;
pub(super) use crate::tensor::verify_dynamic_sizes;

pub(crate) const MEMREF: TypeConstraint = TypeConstraint::MemRef(&Any);
pub(crate) const RANKED: TypeConstraint =
    TypeConstraint::Where("a ranked memref", |context, ty| {
        matches!(
            context.type_kind(ty),
            TypeKind::MemRef { shape: Some(_), .. }
        )
    });
pub(crate) const INDICES: ValueDef = ValueDef::variadic("indices", Index);

/// An op on buffers. Only recipes generate these, since a definition cannot keep them in bounds.
pub(crate) const fn on_buffers(name: &'static str) -> OpDef {
    OpDef::new(name).not_generated()
}

/// The dimensions of a memref. An unranked one has none.
pub(crate) fn shape(context: &Context, ty: Type) -> &[i64] {
    context.shape(ty).unwrap_or_default()
}

pub(super) fn layout(context: &Context, ty: Type) -> Option<Attribute> {
    match context.type_kind(ty) {
        TypeKind::MemRef { layout, .. } => *layout,
        _ => None,
    }
}

pub(super) fn memory_space(context: &Context, ty: Type) -> Option<Attribute> {
    match context.type_kind(ty) {
        TypeKind::MemRef { memory_space, .. } => *memory_space,
        _ => None,
    }
}

/// The types of an op's first operand and first result.
pub(super) fn source_and_result(module: &Module, op: Op) -> [Type; 2] {
    [module.operand(op, 0), module.result(op, 0)].map(|value| module.value_type(value))
}

/// Whether two sizes, strides or offsets can be equal when the program runs.
pub(super) fn may_agree(first: i64, second: i64) -> bool {
    first == second || first == DYNAMIC || second == DYNAMIC
}

/// Checks that two memrefs can have the same sizes.
pub(super) fn verify_shapes(context: &Context, types: [Type; 2]) -> Result<(), String> {
    let [Some(first), Some(second)] = types.map(|ty| context.shape(ty)) else {
        return Ok(());
    };
    let sizes_agree = first.iter().zip(second).all(|(&a, &b)| may_agree(a, b));
    require(
        first.len() == second.len() && sizes_agree,
        "needs memrefs whose shapes agree",
    )
}

pub(super) fn verify_elements(context: &Context, [first, second]: [Type; 2]) -> Result<(), String> {
    let holds = context.element_type(first) == context.element_type(second);
    require(holds, "needs memrefs of one element type")
}

pub(super) fn verify_spaces(context: &Context, [first, second]: [Type; 2]) -> Result<(), String> {
    let holds = memory_space(context, first) == memory_space(context, second);
    require(holds, "needs memrefs in one memory space")
}

/// Checks that an op's result has the element type and the memory space of its first operand.
pub(super) fn verify_same_cells(module: &Module, op: Op) -> Result<(), String> {
    let (context, types) = (module.context(), source_and_result(module, op));
    verify_elements(context, types)?;
    verify_spaces(context, types)
}

/// Checks that a memref is given one index for each dimension.
pub(crate) fn verify_index_count(context: &Context, ty: Type, count: usize) -> Result<(), String> {
    match shape(context, ty).len() {
        rank if rank == count => Ok(()),
        rank => Err(format!("has {count} indices for a memref of rank {rank}")),
    }
}

/// Checks an op whose operand group `group` is a memref, and whose next is its indices.
pub(super) fn verify_indices(module: &Module, op: Op, group: usize) -> Result<(), String> {
    let ty = module.value_type(module.operand(op, group));
    verify_index_count(
        module.context(),
        ty,
        module.operand_group(op, group + 1).len(),
    )
}
