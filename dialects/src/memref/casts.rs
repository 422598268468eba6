//! The ops that give a buffer another type, or lay a new view over its block.

use foldcheck_ir::TypeConstraint::{Index, IntegerOrIndex, MemRef};
use foldcheck_ir::{DYNAMIC, Module, Op, OpDef, Syntax, Trait, Type, ValueDef, assembly_format};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported, View};

use super::types::{
    MEMREF, RANKED, may_agree, on_buffers, shape, source_and_result, verify_dynamic_sizes,
    verify_elements, verify_same_cells, verify_shapes, verify_spaces,
};
use super::views::verify_layout;
use crate::checks::{integers, require};
use crate::meaning::memory;
use crate::slices::{self, Slice};
use crate::{Ops, meaning, reassociation, sizes};

/// Each size of a reshape is one load.
const MAX_RESHAPED_RANK: i64 = 64;

/// `memref.cast`: the same view. It is UB for it to disagree with what the new type states.
pub const CAST: OpDef = on_buffers("memref.cast")
    .operand(ValueDef::single("source", MEMREF))
    .result(ValueDef::single("dest", MEMREF))
    .traits(&[Trait::NoMemoryEffect])
    .verify(|module, op| {
        verify_same_cells(module, op)?;
        verify_shapes(module.context(), source_and_result(module, op))
    })
    .result_name(super::named_after_op)
    .syntax(Syntax::CAST);

/// `memref.memory_space_cast`: the same cells, as seen from another memory space.
pub const MEMORY_SPACE_CAST: OpDef = on_buffers("memref.memory_space_cast")
    .operand(ValueDef::single("source", MEMREF))
    .result(ValueDef::single("dest", MEMREF))
    .traits(&[Trait::Pure])
    .verify(|module, op| {
        let (context, types) = (module.context(), source_and_result(module, op));
        verify_elements(context, types)?;
        let holds = context.shape(types[0]) == context.shape(types[1]);
        require(holds, "needs memrefs of one shape")
    })
    .result_name(|_, _, _| Some("memspacecast".into()))
    .syntax(Syntax::CAST);

/// `memref.reinterpret_cast`: a new view from the base of its source, whose offset it ignores.
pub const REINTERPRET_CAST: OpDef = on_buffers("memref.reinterpret_cast")
    .operand(ValueDef::single("source", MEMREF))
    .operand(slices::OFFSET_VALUES)
    .operand(slices::SIZE_VALUES)
    .operand(slices::STRIDE_VALUES)
    .result(ValueDef::single("result", RANKED))
    .properties(slices::PROPERTIES)
    .traits(&[Trait::NoMemoryEffect])
    .result_size(|module, op, _, dimension| {
        Some(sizes::of_entry(module, op, &slices::SIZES, 2, dimension))
    })
    .verify(verify_reinterpret)
    .result_name(super::named_after_op)
    .syntax(assembly_format! {
        OperandGroup(0), "to", "offset", NoSpace, ":", Mixed(1, 0), ",", "sizes", NoSpace, ":",
        Mixed(2, 1), ",", "strides", NoSpace, ":", Mixed(3, 2), AttrDict, ":", TypeOf(Operand(0)),
        "to", TypeOf(Result(0)),
    });

/// `memref.view`: the bytes of a buffer from some position on, as elements of any type.
pub const VIEW: OpDef = on_buffers("memref.view")
    .operand(ValueDef::single("source", RANKED))
    .operand(ValueDef::single("byte_shift", Index))
    .operand(ValueDef::variadic("sizes", Index))
    .result(ValueDef::single("result", RANKED))
    .traits(&[Trait::Pure])
    .result_size(sizes::from_group::<2>)
    .verify(verify_view)
    .result_name(super::named_after_op)
    .syntax(assembly_format! {
        OperandGroup(0), "[", OperandGroup(1), "]", NoSpace, "[", OperandGroup(2), "]", AttrDict,
        ":", TypeOf(Operand(0)), "to", TypeOf(Result(0)),
    });

/// `memref.reshape`: the same elements in row-major order, with sizes that are read from a buffer.
pub const RESHAPE: OpDef = on_buffers("memref.reshape")
    .operand(ValueDef::single("source", MEMREF))
    .operand(ValueDef::single("shape", MemRef(&IntegerOrIndex)))
    .result(ValueDef::single("result", MEMREF))
    .reads(1)
    .verify(verify_reshape)
    .result_name(super::named_after_op)
    .syntax(assembly_format! {
        OperandGroup(0), "(", OperandGroup(1), ")", AttrDict, ":", FunctionalType,
    });

pub(super) const OPS: Ops = &[
    (&CAST, Meaning::new(cast)),
    (
        &MEMORY_SPACE_CAST,
        Meaning::new(|step| meaning::result(step.operand(0).clone())),
    ),
    (&REINTERPRET_CAST, Meaning::new(reinterpret_cast)),
    (&VIEW, Meaning::new(view_bytes)),
    (&RESHAPE, Meaning::new(reshape)),
];

fn cast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let result = step.result_type(0);
    let (mut view, poison) = memory::view_or_poison(step, 0)?;
    if let Some(shape) = step.context().shape(result) {
        // Reading the result back replaces whatever its type states.
        let datum = view.to_datum(step, result)?;
        let stated = step.view_as(&datum, result)?;
        let pairs = [(view.rank, stated.rank), (view.offset, stated.offset)];
        let pairs = pairs
            .into_iter()
            .chain(view.sizes.iter().copied().zip(stated.sizes.clone()));
        let mut faults = Vec::from_iter(pairs.map(|(own, stated)| {
            let agrees = step.equal(own, stated);
            step.negation(agrees)
        }));
        view.sizes.truncate(shape.len());
        faults.push(memory::needs_other_strides(step, &view, &stated.strides));
        let disagrees = step.any(faults);
        if disagrees != Term::FALSE {
            let disagrees = step.any([disagrees, poison]);
            step.ub_if(
                disagrees,
                "the memref does not have the type that it is cast to",
            );
        }
        view = stated;
    }
    memory::view_result(step, &view, poison)
}

fn reinterpret_cast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let ((source, poison), lists) = (memory::view_or_poison(step, 0)?, Slice::read(step));
    let view = View {
        offset: lists.offsets[0],
        strides: lists.strides,
        ..step.contiguous_view(source.base, &lists.sizes, source.element)
    };
    laid_over_block(step, &view, &[poison, lists.poison])
}

fn view_bytes(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let ((source, poison), numbers) = (
        memory::view_or_poison(step, 0)?,
        memory::scalars(&step.operands()[1..]),
    );
    let ty = step.result_type(0);
    let (base, element) = (
        source.base.advanced(step, numbers[0].bits),
        step.layout(step.context().element_type(ty))?,
    );
    let sizes = memory::sizes_of(step, ty, &numbers[1..]);
    let view = step.contiguous_view(base, &sizes, element);
    // The lowering takes every element to be aligned.
    let cell = element.element.bytes().into();
    let is_misaligned = step.is_misaligned(base, cell, cell)?;
    let poisons = Vec::from_iter(
        numbers
            .iter()
            .map(|number| number.poison)
            .chain([poison, is_misaligned]),
    );
    laid_over_block(step, &view, &poisons)
}

/// The flow of an op whose result may reach anywhere. Only an access outside the block is UB, and a
/// view with a negative size is poison.
fn laid_over_block(
    step: &mut Step<'_>,
    view: &View,
    poisons: &[Term],
) -> Result<Flow, Unsupported> {
    step.reinterpret(view.base);
    let mut faults = poisons.to_vec();
    for &size in &view.sizes {
        let is_negative = step.is_negative(size);
        faults.push(step.folded(is_negative));
    }
    let poison = step.any(faults);
    memory::view_result(step, view, poison)
}

fn reshape(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (source, extents, width) = (step.view(0)?, step.view(1)?, step.index_width());
    let ty = step.result_type(0);
    let rank = step
        .known(extents.sizes[0])
        .filter(|&rank| rank <= MAX_RESHAPED_RANK);
    let rank = rank.ok_or_else(|| Unsupported::no_model("has a shape of unknown length"))?;
    let (mut sizes, mut faults) = (Vec::new(), Vec::new());
    for dimension in 0..rank {
        let position = Lane::defined(step.index(dimension));
        let size = step.load_at(&extents, &[position], Term::TRUE)?.scalar();
        let bits = step.resize_signed(size.bits, width);
        let stated = step
            .context()
            .shape(ty)
            .map_or(DYNAMIC, |shape| shape[dimension as usize]);
        // As in the lowering, a size that the type states is not read.
        if stated == DYNAMIC {
            faults.push(size.poison);
        }
        sizes.push(if stated == DYNAMIC {
            bits
        } else {
            step.index(stated)
        });
    }
    let count = step.element_count(&source.sizes);
    faults.push(reassociation::is_other_count(step, &sizes, count));
    let disagree = step.any(faults);
    step.ub_if(disagree, "the sizes of a reshape disagree");
    let contiguous = step.contiguous_view(source.base, &source.sizes, source.element);
    let faults = [
        memory::needs_other_strides(step, &source, &contiguous.strides),
        step.ne(source.offset, contiguous.offset),
    ];
    let has_layout = step.any(faults);
    step.ub_if(
        has_layout,
        "the source of a reshape is not contiguous from its base",
    );
    let view = step.contiguous_view(source.base, &sizes, source.element);
    memory::view_result(step, &view, Term::FALSE)
}

fn verify_reinterpret(module: &Module, op: Op) -> Result<(), String> {
    let (context, ty) = (module.context(), module.view(op).ty());
    let shape = shape(context, ty);
    slices::verify(module, op, [1, shape.len(), shape.len()])?;
    verify_same_cells(module, op)?;
    let [offsets, sizes, strides] =
        [&slices::OFFSETS, &slices::SIZES, &slices::STRIDES].map(|list| integers(module, op, list));
    require(
        sizes
            .iter()
            .zip(shape)
            .all(|(&size, &stated)| may_agree(size, stated)),
        "needs a result type with the sizes that it is given",
    )?;
    verify_layout(context, ty, &strides, offsets[0])
}

fn verify_view(module: &Module, op: Op) -> Result<(), String> {
    let (context, types) = (module.context(), source_and_result(module, op));
    let holds = shape(context, types[0]).len() == 1 && context.element_type(types[0]) == Type::I8;
    require(holds, "needs a source of rank 1 whose elements are i8")?;
    verify_spaces(context, types)?;
    verify_dynamic_sizes(module, op, 2)
}

fn verify_reshape(module: &Module, op: Op) -> Result<(), String> {
    let (context, view) = (module.context(), module.view(op));
    verify_elements(context, source_and_result(module, op))?;
    let &[length] = shape(context, view.rhs().ty()) else {
        return Err("needs a shape of rank 1".into());
    };
    let rank = context.shape(view.ty()).map(<[i64]>::len);
    let holds = rank.is_none_or(|rank| length != DYNAMIC && length as usize == rank);
    require(
        holds,
        "needs a shape with one entry for each dimension of its result",
    )
}
