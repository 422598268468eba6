//! What the ops mean that move a vector to or from a tensor or memref.
//!
//! Each of them pairs the elements of its vector with cells of a base, as an [`Access`] says.

mod cells;
mod write;

use foldcheck_ir::{Context, Type, TypeKind};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, Indices, Lane, Meaning, OpenPoint, Step, Unsupported, View};

use super::mask::{self, Mask};
use super::memory::{
    ALIGNMENT, COMPRESS_STORE, EXPAND_LOAD, GATHER, LOAD, MASKED_LOAD, MASKED_STORE, SCATTER,
    STORE, TYPE_CAST,
};
use super::result_type;
use super::transfer::{self, TRANSFER_READ, TRANSFER_WRITE};
use crate::{Ops, meaning};
use cells::{Access, Addressing, Base};

/// The most elements of a scatter, each pair of which must be shown to go to different cells.
const MAX_SCATTERED: usize = 256;

pub(super) const OPS: Ops = &[
    (
        &TRANSFER_READ,
        Meaning::new(|step| mask::maskable(step, transfer_read)),
    ),
    (
        &TRANSFER_WRITE,
        Meaning::new(|step| mask::maskable(step, transfer_write)),
    ),
    (&LOAD, Meaning::new(load)),
    (&STORE, Meaning::new(store)),
    (
        &MASKED_LOAD,
        Meaning::new(|step| masked_read(step, consecutive)),
    ),
    (
        &MASKED_STORE,
        Meaning::new(|step| masked_write(step, consecutive)),
    ),
    (&EXPAND_LOAD, Meaning::new(|step| masked_read(step, packed))),
    (
        &COMPRESS_STORE,
        Meaning::new(|step| masked_write(step, packed)),
    ),
    (&GATHER, Meaning::new(|step| mask::maskable(step, gather))),
    (&SCATTER, Meaning::new(|step| mask::maskable(step, scatter))),
    (&TYPE_CAST, Meaning::new(type_cast)),
];

/// The access of an op whose base and indices are the operands from `position` on. The vector lies
/// along the last dimensions of the memref, which is given more of size 1 if it has too few.
fn along_last(step: &mut Step<'_>, position: usize, vector: Type) -> Result<Access, Unsupported> {
    let mut access = Access::new(step, position, vector)?;
    // The lowering goes on in the next row, and `--fold-memref-alias-ops` relies on that.
    access.crosses_rows = step.layout(vector)?.is_exact()
        && access.sizes.len() == 1
        && access.base.has_adjoining_rows(step)
        && step.takes_alternative(OpenPoint::PoisonOutOfBounds);
    if let Base::Buffer(view) = &mut access.base {
        while view.sizes.len() < access.sizes.len() {
            view.sizes.insert(0, step.index(1));
            view.strides.insert(0, step.index(1));
            view.rank = step.index(view.sizes.len() as i64);
            access.start.insert(0, step.index(0));
        }
    }
    let last = access.start.len() - access.sizes.len()..access.start.len();
    access.addressing = Addressing::Slice(last.map(Some).collect());
    Ok(access)
}

fn transfer(step: &mut Step<'_>, outer_mask: Option<Mask>) -> Result<Access, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let (position, [_, vector]) = (
        transfer::base_position(module, op),
        transfer::types(module, op),
    );
    let mut access = Access::new(step, position, vector)?;
    let mut permutation = transfer::permutation(module, op);
    for (dimension, in_bounds) in permutation.iter().zip(transfer::in_bounds(module, op)) {
        access.padded.extend(dimension.filter(|_| !in_bounds));
    }
    let own = module.operand_range(op, transfer::MASK_GROUP).next();
    let own = own
        .map(|operand| Mask::of_operand(step, operand))
        .transpose()?;
    let masked = transfer::masked_dimensions(&permutation);
    access.masks.extend(
        own.into_iter()
            .chain(outer_mask)
            .map(|mask| mask.over(&masked)),
    );
    // The other dimensions of the vector are those of the base's elements.
    let rank = module.operand_group(op, position + 1).len();
    permutation.extend((rank..access.start.len()).map(Some));
    access.addressing = Addressing::Slice(permutation);
    Ok(access)
}

fn transfer_read(step: &mut Step<'_>, outer_mask: Option<Mask>) -> Result<Flow, Unsupported> {
    let padding = step.module().operand_range(step.op(), 2).start;
    let padding = step.shaped(padding)?;
    let access = transfer(step, outer_mask)?;
    access.read(step, move |step, index| {
        step.element(&padding, &index[index.len() - padding.sizes.len()..])
    })
}

fn transfer_write(step: &mut Step<'_>, outer_mask: Option<Mask>) -> Result<Flow, Unsupported> {
    transfer(step, outer_mask)?.write(step, 0)
}

pub(crate) fn load(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let mut access = along_last(step, 0, result_type(step))?;
    access.overrun_is_open = true;
    require_aligned(step, &access.base, &access.start)?;
    access.read(step, |_, _| unreachable!("no element is masked off"))
}

pub(crate) fn store(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let access = along_last(step, 1, step.operand_type(0))?;
    require_aligned(step, &access.base, &access.start)?;
    access.write(step, 0)
}

/// Makes the access of an op whose last operands are a mask and a vector.
type MaskedFn = fn(&mut Step<'_>) -> Result<Access, Unsupported>;

fn last_operand(step: &Step<'_>) -> usize {
    step.operands().len() - 1
}

/// The access of an op whose last operands are a mask and a vector, before it is given cells.
fn masked(step: &mut Step<'_>) -> Result<Access, Unsupported> {
    let vector = last_operand(step);
    let mut access = Access::new(step, 0, step.operand_type(vector))?;
    access.masks.push(Mask::of_operand(step, vector - 1)?);
    Ok(access)
}

fn consecutive(step: &mut Step<'_>) -> Result<Access, Unsupported> {
    let vector = last_operand(step);
    let mut access = along_last(step, 0, step.operand_type(vector))?;
    access.masks.push(Mask::of_operand(step, vector - 1)?);
    Ok(access)
}

/// Each element is as many cells from the start as there are set bits before its own.
fn packed(step: &mut Step<'_>) -> Result<Access, Unsupported> {
    let (mut access, mask) = (masked(step)?, last_operand(step) - 1);
    let (context, mask_type) = (step.context(), step.operand_type(mask));
    let row = context.shape(mask_type).and_then(<[i64]>::last);
    if !step.layout(mask_type)?.is_exact()
        || context.element_count(mask_type) != row.map(|&size| size as u64)
    {
        return Err(Unsupported::no_model(
            "packs more than one row of fixed size",
        ));
    }
    let (width, mut count, mut offsets) = (step.index_width(), step.index(0), Vec::new());
    for bit in step.operand(mask).lanes() {
        offsets.push(Lane::defined(count));
        let bit = step.resize_unsigned(bit.bits, width);
        count = step.sum(count, bit);
    }
    let offsets_type = context.with_element_type(mask_type, Type::INDEX);
    let offsets = step.shaped_as(&offsets.into_iter().collect(), offsets_type)?;
    access.addressing = Addressing::Offsets(offsets);
    Ok(access)
}

fn masked_read(step: &mut Step<'_>, access: MaskedFn) -> Result<Flow, Unsupported> {
    let (access, pass_through) = (access(step)?, step.shaped(last_operand(step))?);
    require_aligned(step, &access.base, &access.start)?;
    access.read(step, move |step, index| step.element(&pass_through, index))
}

fn masked_write(step: &mut Step<'_>, access: MaskedFn) -> Result<Flow, Unsupported> {
    let access = access(step)?;
    require_aligned(step, &access.base, &access.start)?;
    access.write(step, last_operand(step))
}

/// The access of a gather or scatter.
fn indexed(step: &mut Step<'_>, outer_mask: Option<Mask>) -> Result<Access, Unsupported> {
    let (mut access, offsets) = (masked(step)?, step.shaped(last_operand(step) - 2)?);
    access.masks.extend(outer_mask);
    access.aligns_each = true;
    access.crosses_rows = access.base.has_adjoining_rows(step);
    access.addressing = Addressing::Offsets(offsets);
    Ok(access)
}

/// `vector.mask` does not say what a gather gives where it is masked off, so that is poison.
fn gather(step: &mut Step<'_>, outer_mask: Option<Mask>) -> Result<Flow, Unsupported> {
    let (access, pass_through) = (
        indexed(step, outer_mask.clone())?,
        step.shaped(last_operand(step))?,
    );
    access.read(step, move |step, index| {
        let passed = step.element(&pass_through, index)?;
        mask::poison_where_off(step, outer_mask.as_ref(), index, passed)
    })
}

fn scatter(step: &mut Step<'_>, outer_mask: Option<Mask>) -> Result<Flow, Unsupported> {
    let (access, vector) = (indexed(step, outer_mask)?, last_operand(step));
    let layout = step.operand_layout(vector)?;
    if !layout.is_exact() || layout.elements() > MAX_SCATTERED {
        return Err(Unsupported::no_model(
            "scatters a scalable or very large vector",
        ));
    }
    let places = access.places(step)?;
    for (count, place) in places.iter().enumerate() {
        for earlier in &places[..count] {
            let same_cell = step.are_equal(&place.cell, &earlier.cell);
            let clash = step.all([place.is_active, earlier.is_active, same_cell]);
            step.ub_if(clash, "two elements are scattered to one cell");
        }
    }
    access.write(step, vector)
}

/// Raises the UB of an `alignment` that the cell at `index` does not have.
fn require_aligned(step: &mut Step<'_>, base: &Base, index: &[Term]) -> Result<(), Unsupported> {
    let misaligned = is_misaligned(step, base, index)?;
    note_misaligned(step, misaligned);
    Ok(())
}

fn is_misaligned(step: &mut Step<'_>, base: &Base, index: &[Term]) -> Result<Term, Unsupported> {
    let alignment = step
        .module()
        .attr_as(step.op(), ALIGNMENT.name, Context::as_i64);
    let (Some(bytes @ 2..), Base::Buffer(view)) = (alignment, base) else {
        return Ok(Term::FALSE);
    };
    let (pointer, low_bits) = (step.address(view, index), step.index(bytes - 1));
    let address = step.expose(pointer)?;
    let excess = step.and(address, low_bits);
    let is_aligned = step.eq_int(excess, 0);
    Ok(step.not(is_aligned))
}

fn note_misaligned(step: &mut Step<'_>, misaligned: Term) {
    step.ub_if(
        misaligned,
        "the address does not have the promised alignment",
    );
    // A compiler may know more than we do of how a block is aligned.
    step.approximate_if(misaligned, "promises an alignment");
}

fn type_cast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (context, ty) = (step.context(), result_type(step));
    let has_layout = |ty| {
        matches!(
            context.type_kind(ty),
            TypeKind::MemRef {
                layout: Some(_),
                ..
            }
        )
    };
    let (source, element) = (step.view(0)?, step.layout(context.element_type(ty))?);
    if has_layout(ty)
        || has_layout(step.operand_type(0))
        || !element.is_exact()
        || !source.element.is_exact()
    {
        return Err(Unsupported::no_model(
            "casts a memref with a layout, or of scalable vectors",
        ));
    }
    let sizes: Indices = step.static_sizes(ty)?;
    let view = View {
        strides: step.row_major_strides(&sizes),
        rank: step.index(sizes.len() as i64),
        sizes,
        element,
        ..source
    };
    meaning::result(view.to_datum(step, ty)?)
}
