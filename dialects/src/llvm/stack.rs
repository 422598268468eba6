//! `llvm.alloca`, and the intrinsics that end the life of what it gives.
//!
//! Those intrinsics have a model only where the control flow shows that they are used properly.

use foldcheck_ir::TypeConstraint::{Any, AnyInteger};
use foldcheck_ir::{Block, Module, Op, OpDef, PropertyDef, Trait, ValueDef};
use foldcheck_semantics::{Data, Extent, Flow, Lifetime, Meaning, Step, Unsupported};
use rustc_hash::{FxHashMap, FxHashSet};

use super::access::{ALIGNMENT, allow_only};
use super::bulk::Cells;
use super::data_layout::DataLayout;
use super::flags::any;
use super::pointers::{self, Address, ELEMENT_TYPE, element_type};
use super::{idioms, syntax, values};
use crate::Ops;

/// The largest allocation of mixed cells whose lifetime may start again.
const MAX_MIXED_BYTES: u64 = 4096;

const ALLOCA: OpDef = OpDef::new("llvm.alloca")
    .operand(ValueDef::single("arraySize", AnyInteger))
    .result(ValueDef::single("res", Any))
    .properties(&[
        ELEMENT_TYPE,
        ALIGNMENT,
        PropertyDef::unit("inalloca", "inalloca"),
    ])
    .syntax(syntax::ALLOCA);

const fn marker(name: &'static str) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("ptr", Any))
        .syntax(syntax::MARKER)
}

const SAVE: OpDef = OpDef::new("llvm.intr.stacksave")
    .result(ValueDef::single("res", Any))
    .syntax(syntax::SAME_TYPE);
const RESTORE: OpDef = marker("llvm.intr.stackrestore");
/// Before release 22 the markers have a size, which is that of the allocation or -1.
const SIZE: PropertyDef = any("size");
const START: OpDef = marker("llvm.intr.lifetime.start").property(SIZE);
const END: OpDef = marker("llvm.intr.lifetime.end").property(SIZE);

pub(super) const OPS: Ops = &[
    (&ALLOCA, Meaning::new(allocate)),
    (&SAVE, Meaning::new(save)),
    (&RESTORE, Meaning::new(restore)),
    (&START, Meaning::new(mark_lifetime)),
    (&END, Meaning::new(mark_lifetime)),
];

fn allocate(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    allow_only(step, &[ELEMENT_TYPE.name, ALIGNMENT.name])?;
    let (layout, count, width) = (
        DataLayout::of(step)?,
        step.operand(0).scalar(),
        step.index_width(),
    );
    let Some(ty) =
        element_type(step.module(), step.op()).filter(|_| step.width(count.bits) <= width)
    else {
        return Ok(Flow::Event);
    };
    step.ub_if(count.poison, "the size is poison");
    let (count, size) = (
        step.resize_unsigned(count.bits, width),
        step.index(layout.size(ty)? as i64),
    );
    let bytes = step.product(count, size);
    let alignment = Some(step.flags(&ALIGNMENT)).filter(|&bytes| bytes != 0);
    // Without one it has the preferred alignment, which for a scalar is its size.
    let preferred = layout
        .uniform_cell(ty)
        .map_or(Ok(1), |cell| layout.size(cell))?;
    let pointer = step.allocate(bytes, Lifetime::Stack)?;
    step.set_alignment(
        pointer,
        alignment.unwrap_or(preferred.max(layout.alignment(ty)?)),
    );
    pointers::give_pointer(step, pointer)
}

fn save(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    require_nesting(step)?;
    let null = pointers::null(step);
    let flow = pointers::give_pointer(step, null)?;
    step.enter_scope()?;
    Ok(flow)
}

fn restore(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    require_nesting(step)?;
    Address::of(step, 0)?;
    step.leave_scope();
    Ok(Flow::Results(Data::new()))
}

fn require_nesting(step: &Step<'_>) -> Result<(), Unsupported> {
    match are_scopes_nested(step.module(), step.op()) {
        Some(true) => Ok(()),
        _ => Err(Unsupported::no_model("is not one of a nested pair")),
    }
}

/// Whether on every path through the region of `op`, each restore is the only use of the latest
/// save, and none is missing at a return.
fn are_scopes_nested(module: &Module, op: Op) -> Option<bool> {
    let entry = module.entry_block(module.block_region(module.parent_block(op)?)?)?;
    let mut open_at: FxHashMap<Block, Vec<Op>> = FxHashMap::from_iter([(entry, Vec::new())]);
    let mut pending = vec![entry];
    while let Some(block) = pending.pop() {
        let mut open = open_at[&block].clone();
        for op in module.ops(block) {
            if module.is(op, &SAVE) {
                idioms::only_user(module, module.result(op, 0))?;
                open.push(op);
            } else if module.is(op, &RESTORE)
                && module.defining_op(module.operand(op, 0)) != Some(open.pop()?)
                || module.has_trait(op, Trait::ReturnLike) && !open.is_empty()
            {
                return Some(false);
            }
        }
        for &next in module.block_successors(block) {
            match open_at.insert(next, open.clone()) {
                Some(other) if other != open => return Some(false),
                Some(_) => {}
                None => pending.push(next),
            }
        }
    }
    Some(true)
}

/// No access is outside a lifetime, so all that a marker does is to forget the contents at a start.
fn mark_lifetime(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, layout) = (step.module(), DataLayout::of(step)?);
    let no_model =
        || Unsupported::no_model("marks an allocation that may be used outside its lifetime");
    let alloca = module.defining_op(module.operand(step.op(), 0));
    let alloca = alloca
        .filter(|&op| module.is(op, &ALLOCA) && is_used_while_alive(module, op) == Some(true))
        .ok_or_else(no_model)?;
    let (ty, count) = (
        element_type(module, alloca).ok_or_else(no_model)?,
        idioms::number(module, module.operand(alloca, 0)),
    );
    let size = layout.size(ty)?;
    let bytes = count
        .and_then(|count| u64::try_from(count).ok()?.checked_mul(size))
        .ok_or_else(no_model)?;
    let marked = step
        .property(&SIZE)
        .and_then(|size| step.context().as_i64(size));
    if marked.is_some_and(|marked| marked != -1 && marked as u64 != bytes) {
        return Err(no_model());
    }
    let pointer = Address::of(step, 0)?.pointer;
    if module.is(step.op(), &START) {
        let cell = layout
            .uniform_cell(ty)
            .and_then(|cell| step.layout(cell).ok());
        let cells = match cell
            .filter(|cell| cell.extent == Extent::Scalar && bytes > u64::from(cell.element.bytes()))
        {
            Some(cell) => Some(Cells::Row(
                step.index((bytes / u64::from(cell.element.bytes())) as i64),
                cell,
            )),
            None => (bytes <= MAX_MIXED_BYTES)
                .then(|| Cells::listed(step, &layout, ty, bytes))
                .flatten(),
        };
        cells
            .ok_or_else(no_model)?
            .fill(step, pointer, values::uninitialised)?;
    }
    Ok(Flow::Results(Data::new()))
}

/// Whether the pointer of an `alloca` goes only to accesses, and each of those comes after a start
/// with no end between them.
fn is_used_while_alive(module: &Module, alloca: Op) -> Option<bool> {
    let (own, region) = (
        module.result(alloca, 0),
        module.block_region(module.parent_block(alloca)?),
    );
    let (mut pointers, mut pending) = (vec![own], Vec::new());
    while let Some(pointer) = pointers.pop() {
        for user in module.users(pointer) {
            match module.op_name(user) {
                _ if module.block_region(module.parent_block(user)?) != region => return None,
                "llvm.getelementptr" => pointers.push(module.result(user, 0)),
                "llvm.store" if module.operand(user, 0) == pointer => return None,
                "llvm.load" | "llvm.store" | "llvm.intr.memcpy" | "llvm.intr.memmove"
                | "llvm.intr.memset" => pending.push(user),
                _ if pointer == own && (module.is(user, &START) || module.is(user, &END)) => {}
                _ => return None,
            }
        }
    }
    let mut seen = FxHashSet::default();
    while let Some(op) = pending.pop() {
        let marks = |def| module.is(op, def) && module.operand(op, 0) == own;
        if op == alloca || marks(&END) {
            return Some(false);
        }
        if seen.insert(op) && !marks(&START) {
            match module.previous_op(op) {
                Some(earlier) => pending.push(earlier),
                None => pending.extend(
                    module
                        .predecessors(module.parent_block(op)?)
                        .map(|(branch, _)| branch),
                ),
            }
        }
    }
    Some(true)
}
