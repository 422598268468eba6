//! The ops that view a part of a buffer, or the whole in another arrangement.

use std::ops::Range;

use foldcheck_ir::{
    AffineExpr, AffineMap, AttrConstraint, Context, Module, Op, OpDef, OpParser, OpPrinter,
    OpState, ParseResult, PropertyDef, Syntax, Trait, Type, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Flow, Indices, Meaning, OpenPoint, Step, Unsupported, View, if_static, strided_layout,
};

use super::types::{RANKED, may_agree, on_buffers, shape, source_and_result, verify_same_cells};
use crate::checks::{integers, require};
use crate::meaning::memory;
use crate::slices::{self, Slice};
use crate::{Ops, reassociation, sizes};

const PERMUTATION: PropertyDef = PropertyDef::required("permutation", AttrConstraint::AffineMap);

/// `memref.subview`: a slice, which may drop unit dimensions. It is UB for it to leave its source.
pub const SUBVIEW: OpDef = on_buffers("memref.subview")
    .operand(ValueDef::single("source", RANKED))
    .operand(slices::OFFSET_VALUES)
    .operand(slices::SIZE_VALUES)
    .operand(slices::STRIDE_VALUES)
    .result(ValueDef::single("result", RANKED))
    .properties(slices::PROPERTIES)
    .traits(&[Trait::NoMemoryEffect])
    .result_size(sizes::from_group::<2>)
    .verify(verify_subview)
    .result_name(super::named_after_op)
    .syntax(assembly_format! {
        OperandGroup(0), Mixed(1, 0), Space, Mixed(2, 1), Space, Mixed(3, 2), AttrDict, ":",
        TypeOf(Operand(0)), "to", TypeOf(Result(0)),
    });

/// `memref.transpose`: the same cells, with the dimensions in another order.
pub const TRANSPOSE: OpDef = on_buffers("memref.transpose")
    .operand(ValueDef::single("in", RANKED))
    .result(ValueDef::single("result", RANKED))
    .property(PERMUTATION)
    .traits(&[Trait::Pure])
    .verify(verify_transpose)
    .result_name(super::named_after_op)
    .syntax(Syntax::custom(parse_transpose, print_transpose));

/// `memref.expand_shape`: splits dimensions. It is UB for the sizes to disagree.
pub const EXPAND_SHAPE: OpDef = reassociation::expand("memref.expand_shape", RANKED)
    .traits(&[Trait::NoMemoryEffect])
    .result_name(super::named_after_op);

/// `memref.collapse_shape`: joins dimensions. It is UB for them not to be contiguous.
pub const COLLAPSE_SHAPE: OpDef = reassociation::collapse("memref.collapse_shape", RANKED)
    .traits(&[Trait::NoMemoryEffect])
    .result_name(super::named_after_op);

pub(super) const OPS: Ops = &[
    (&SUBVIEW, Meaning::new(subview)),
    (&TRANSPOSE, Meaning::new(transpose)),
    (&EXPAND_SHAPE, Meaning::new(expand)),
    (&COLLAPSE_SHAPE, Meaning::new(collapse)),
];

fn subview(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let ((source, poison), slice) = (memory::view_or_poison(step, 0)?, Slice::read(step));
    let is_outside = slice.is_outside(step, &source.sizes);
    let is_outside = step.folded(is_outside);
    let mut poison = step.any([poison, is_outside]);
    // MLIR speculates it, as it does the slices of tensors.
    if is_outside != Term::FALSE && !step.takes_alternative(OpenPoint::PoisonOutOfBounds) {
        step.ub_if(poison, "the subview is out of bounds");
        poison = Term::FALSE;
    }
    let kept = kept_dimensions(step.module(), step.op()).expect("the op is verified");
    let stride =
        |&dimension: &usize| step.product(source.strides[dimension], slice.strides[dimension]);
    let view = View {
        strides: kept.iter().map(stride).collect(),
        sizes: kept
            .iter()
            .map(|&dimension| slice.sizes[dimension])
            .collect(),
        offset: step.position(&source, &slice.offsets),
        ..source
    };
    memory::view_result(step, &view, poison)
}

fn transpose(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (mut view, poison) = memory::view_or_poison(step, 0)?;
    let order =
        permutation(step.module(), step.op(), view.sizes.len()).expect("the op is verified");
    for list in [&mut view.sizes, &mut view.strides] {
        *list = order.iter().map(|&dimension| list[dimension]).collect();
    }
    memory::view_result(step, &view, poison)
}

fn expand(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let source = step.view(0)?;
    let sizes = reassociation::expanded_sizes(step, &source.sizes);
    let mut strides: Indices = sizes.iter().map(|_| step.index(1)).collect();
    for (group, &stride) in reassociation::groups(step.module(), step.op())
        .into_iter()
        .zip(&source.strides)
    {
        strides[group.clone()].copy_from_slice(&scaled_row_major(step, &sizes[group], stride));
    }
    memory::view_result(
        step,
        &View {
            sizes,
            strides,
            ..source
        },
        Term::FALSE,
    )
}

/// The strides of contiguous dimensions, of which the last has the stride `innermost`.
fn scaled_row_major(step: &mut Step<'_>, sizes: &[Term], innermost: Term) -> Indices {
    let mut strides: Indices = sizes.iter().map(|_| innermost).collect();
    for dimension in (1..sizes.len()).rev() {
        strides[dimension - 1] = step.product(strides[dimension], sizes[dimension]);
    }
    strides
}

fn collapse(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op, source) = (step.module(), step.op(), step.view(0)?);
    let sizes = reassociation::collapsed_sizes(step, &source.sizes);
    let shape = shape(step.context(), module.view(op).lhs().ty());
    let (mut strides, mut contiguous) = (Indices::new(), Indices::new());
    let mut strict = Vec::new();
    for group in reassociation::groups(module, op) {
        let stride = innermost_stride(step, &source, group.clone());
        contiguous.extend(scaled_row_major(step, &source.sizes[group.clone()], stride));
        strides.push(stride);
        // Without regard to dynamic sizes, the stride is that of the last dimension that may count.
        let counted = Vec::from_iter(group.filter(|&dimension| shape[dimension] != 1));
        for pair in counted.windows(2) {
            let expected = step.product(source.strides[pair[1]], source.sizes[pair[1]]);
            strict.push(step.equal(source.strides[pair[0]], expected));
        }
    }
    let mut has_gaps = memory::needs_other_strides(step, &source, &contiguous);
    let fits_strictly = step.all(strict);
    if fits_strictly == Term::TRUE {
        has_gaps = Term::FALSE;
    } else if step.takes_alternative(OpenPoint::StridedUnitCollapse) {
        has_gaps = step.not(fits_strictly);
    }
    step.ub_if(has_gaps, "the collapsed dimensions are not contiguous");
    memory::view_result(
        step,
        &View {
            sizes,
            strides,
            ..source
        },
        Term::FALSE,
    )
}

/// The stride of the last of these dimensions whose size is not 1 (O23).
fn innermost_stride(step: &mut Step<'_>, view: &View, dimensions: Range<usize>) -> Term {
    let (one, mut stride) = (step.index(1), view.strides[dimensions.start]);
    for dimension in dimensions.skip(1) {
        let (size, own) = (view.sizes[dimension], view.strides[dimension]);
        stride = match step.equal(size, one) {
            Term::TRUE => stride,
            is_unit if is_unit == Term::FALSE || step.product(own, size) == stride => own,
            is_unit => step.ite(is_unit, stride, own),
        };
    }
    stride
}

/// The offset and strides of a subview before it drops dimensions, as far as they are static.
fn subview_layout(module: &Module, op: Op) -> Option<(i64, Vec<i64>)> {
    let (mut start, mut strides) = strided_layout(module.context(), module.view(op).lhs().ty())?;
    let [offsets, steps] =
        [&slices::OFFSETS, &slices::STRIDES].map(|list| integers(module, op, list));
    for ((stride, offset), step) in strides.iter_mut().zip(offsets).zip(steps) {
        start = if_static(
            start,
            if_static(offset, *stride, i64::checked_mul)?,
            i64::checked_add,
        )?;
        *stride = if_static(*stride, step, i64::checked_mul)?;
    }
    Some((start, strides))
}

/// The dimensions that a subview keeps. Only the strides tell unit dimensions apart, and where
/// those are equal MLIR drops the first, so the search starts from the last.
fn kept_dimensions(module: &Module, op: Op) -> Option<Vec<usize>> {
    let (context, ty) = (module.context(), module.view(op).ty());
    let reversed = |list: &[i64]| Vec::from_iter(list.iter().rev().copied());
    let (sizes, reduced) = (
        reversed(&integers(module, op, &slices::SIZES)),
        reversed(shape(context, ty)),
    );
    let strides = [subview_layout(module, op), strided_layout(context, ty)]
        .map(|layout| Some(reversed(&layout?.1)));
    let has_stride = |dimension: usize, kept: usize| matches!(&strides, [Some(all), Some(stated)] if all[dimension] == stated[kept]);
    let kept = slices::kept_dimensions(&sizes, &reduced, has_stride)
        .or_else(|| slices::kept_dimensions(&sizes, &reduced, |_, _| true))?;
    Some(
        kept.iter()
            .rev()
            .map(|dimension| sizes.len() - 1 - dimension)
            .collect(),
    )
}

/// Checks that a type does not contradict these strides and this offset. The stride of a unit
/// dimension is never used.
pub(super) fn verify_layout(
    context: &Context,
    ty: Type,
    strides: &[i64],
    offset: i64,
) -> Result<(), String> {
    let Some((stated_offset, stated_strides)) = strided_layout(context, ty) else {
        return Ok(());
    };
    let mut dimensions = shape(context, ty)
        .iter()
        .zip(stated_strides.iter().zip(strides));
    let is_empty = shape(context, ty).contains(&0);
    let strides_agree =
        is_empty || dimensions.all(|(&size, (&a, &b))| size == 1 || may_agree(a, b));
    require(
        strides_agree && may_agree(stated_offset, offset),
        "has a result type whose strides or offset are not those of the view",
    )
}

fn verify_subview(module: &Module, op: Op) -> Result<(), String> {
    let (context, [source, result]) = (module.context(), source_and_result(module, op));
    slices::verify(module, op, [shape(context, source).len(); 3])?;
    verify_same_cells(module, op)?;
    let kept = kept_dimensions(module, op)
        .ok_or("needs a result type with its sizes, less any unit dimensions")?;
    subview_layout(module, op).map_or(Ok(()), |(offset, strides)| {
        let strides = Vec::from_iter(kept.iter().map(|&dimension| strides[dimension]));
        verify_layout(context, result, &strides, offset)
    })
}

fn permutation_map(module: &Module, op: Op) -> &AffineMap {
    let map = module.attr_as(op, PERMUTATION.name, Context::as_affine_map);
    map.expect("a required property")
}

/// The dimension of the source for each of the result, if the map is a permutation of `rank`.
fn permutation(module: &Module, op: Op, rank: usize) -> Option<Vec<usize>> {
    let map = permutation_map(module, op);
    let dimension = |result: &AffineExpr| match *result {
        AffineExpr::Dim(dimension) => Some(dimension as usize),
        _ => None,
    };
    let order: Vec<usize> = map.results.iter().map(dimension).collect::<Option<_>>()?;
    let is_whole = order.len() == rank && (0..rank).all(|dimension| order.contains(&dimension));
    (is_whole && map.dims as usize == rank).then_some(order)
}

fn verify_transpose(module: &Module, op: Op) -> Result<(), String> {
    let (context, [source, result]) = (module.context(), source_and_result(module, op));
    verify_same_cells(module, op)?;
    let order = permutation(module, op, shape(context, source).len())
        .ok_or("needs a permutation of the dimensions of its source")?;
    let permuted = |list: &[i64]| Vec::from_iter(order.iter().map(|&dimension| list[dimension]));
    require(
        permuted(shape(context, source)) == shape(context, result),
        "needs a result type with the permuted sizes",
    )?;
    strided_layout(context, source).map_or(Ok(()), |(offset, strides)| {
        verify_layout(context, result, &permuted(&strides), offset)
    })
}

fn parse_transpose(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (source, map) = (parser.operand()?, parser.bare_affine_map()?);
    parser.add_attribute(state, PERMUTATION.name, map)?;
    parser.attr_dict(state)?;
    let ty = parser.colon_type()?;
    state.operands.push(parser.resolve(source, ty)?);
    parser.expect("to")?;
    state.result_types.push(parser.ty()?);
    Ok(())
}

fn print_transpose(printer: &mut OpPrinter, module: &Module, op: Op) {
    let [source, result] = source_and_result(module, op);
    printer
        .write(" ")
        .operands(module.operands(op))
        .write(" ")
        .bare_affine_map(permutation_map(module, op))
        .attr_dict(op, &[PERMUTATION.name])
        .write(" : ")
        .ty(source)
        .write(" to ")
        .ty(result);
}
