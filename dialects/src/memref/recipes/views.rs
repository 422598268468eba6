//! Views. No two indices of one name the same cell, so parallel loops may write through them.

use crate::writing::{
    Extent, Kind, Layout, Slice, Ty, Var, Writer, buffer, buffer_beside, buffer_of, combine,
    condition, copy, dynamic_sizes, element_count, extent, index, keep, list, load, mixed,
    mixed_list, scalar, shape, store, symbol,
};

type View = fn(&Writer, &Var) -> Option<Var>;

const VIEWS: &[View] = &[
    subview,
    subview,
    subview,
    subview,
    subview,
    cast,
    cast,
    expand,
    expand,
    collapse,
    collapse,
    collapse,
    transpose,
    reinterpret,
    reinterpret,
    either,
    reshape,
    aligned,
];

/// A new view of `source`.
pub(crate) fn view(w: &Writer, source: &Var) -> Option<Var> {
    (0..4).find_map(|_| w.attempt(|| w.pick(VIEWS)?(w, source)))
}

/// Mostly `source` itself, and otherwise another memref that shares cells with it.
pub(crate) fn alias(w: &Writer, source: &Var) -> Var {
    let is_other = |value: &Var| {
        value.may_alias(source) && value != source && value.ty.element == source.ty.element
    };
    let other = match w.find(is_other) {
        Some(other) if w.chance(40) => Some(other),
        _ if w.chance(12) => view(w, source),
        _ => None,
    };
    other.unwrap_or_else(|| source.clone())
}

/// A chain of views, and accesses through it and past it.
pub(crate) fn used_view(w: &Writer) -> Option<()> {
    let source = buffer(w);
    let mut last = view(w, &source)?;
    for _ in 0..w.one_of([0, 0, 1, 1, 2]) {
        last = view(w, &last)?;
    }
    access(w, &last, &source);
    Some(())
}

fn access(w: &Writer, view: &Var, source: &Var) {
    let is_callers = w
        .arguments()
        .iter()
        .any(|argument| argument.blocks == view.blocks);
    match w.below(8) {
        0 | 1 => keep(w, &load(w, view)),
        2 | 3 => store(w, &scalar(w), view),
        4 => store(w, &combine(w, &[load(w, view)]), view),
        5 => copy(w, view, &buffer_beside(w, view)),
        6 if is_callers && w.depth() == 0 => w.observe(view),
        _ => {
            let (outer, inner) = w.one_of([(view, source), (source, view)]);
            store(w, &scalar(w), outer);
            store(w, &w.argument(w.fresh(&view.ty.element_type())), inner);
            keep(w, &load(w, outer));
        }
    }
}

fn define(w: &Writer, source: &Var, ty: &Ty, text: String) -> Option<Var> {
    Some(w.define(w.fresh(ty).viewing(&[source]), text))
}

fn strided(ty: &Ty, sizes: Vec<Extent>, offset: Extent, strides: Vec<Extent>) -> Ty {
    Ty {
        sizes,
        layout: Layout::Strided { offset, strides },
        ..ty.clone()
    }
}

/// The sizes, the offset and the strides of a slice of `ty`.
fn sliced(ty: &Ty, slice: &Slice) -> Option<(Vec<Extent>, Extent, Vec<Extent>)> {
    let (start, strides) = ty.strides()?;
    let offset = slice
        .offsets
        .iter()
        .zip(&strides)
        .fold(start, |sum, (&offset, &stride)| sum + offset * stride);
    let strides = slice
        .strides
        .iter()
        .zip(strides)
        .map(|(&step, stride)| step * stride);
    Some((slice.sizes.clone(), offset, strides.collect()))
}

fn subview(w: &Writer, source: &Var) -> Option<Var> {
    (source.ty.rank() > 0).then_some(())?;
    let slice = Slice::of(w, &source.ty);
    let (sizes, offset, strides) = sliced(&source.ty, &slice)?;
    let kept = sizes
        .into_iter()
        .zip(strides)
        .filter(|(size, _)| *size != Extent::fixed(1) || w.chance(50));
    let (sizes, strides) = kept.unzip();
    let ty = strided(&source.ty, sizes, offset, strides);
    define(
        w,
        source,
        &ty,
        format!(
            "memref.subview {source}{} : {} to {ty}",
            slice.text(w),
            source.ty
        ),
    )
}

/// Forgets or asserts some of the sizes, strides and offset.
fn cast(w: &Writer, source: &Var) -> Option<Var> {
    let redrawn = |&Extent { value, .. }: &Extent| Extent {
        value,
        is_dynamic: w.chance(60),
    };
    let mut ty = Ty {
        sizes: source.ty.sizes.iter().map(redrawn).collect(),
        ..source.ty.clone()
    };
    if ty.layout != Layout::Identity || w.chance(30) {
        let forgotten = |known: &Extent| {
            if w.chance(50) {
                Extent::dynamic(known.value)
            } else {
                *known
            }
        };
        let (offset, strides) = source.ty.strides()?;
        ty.layout = Layout::Strided {
            offset: forgotten(&offset),
            strides: strides.iter().map(forgotten).collect(),
        };
    }
    define(
        w,
        source,
        &ty,
        format!("memref.cast {source} : {} to {ty}", source.ty),
    )
}

/// The reassociation of `rank` groups in which that at `axis` has two dimensions.
fn groups(rank: usize, axis: usize) -> String {
    list((0..rank).map(|group| match group == axis {
        true => format!("[{axis}, {}]", axis + 1),
        false => format!("[{}]", group + usize::from(group > axis)),
    }))
}

fn divisor(w: &Writer, number: i64) -> i64 {
    let divisors = Vec::from_iter((1..=number).filter(|divisor| number % divisor == 0));
    divisors[w.below(divisors.len())]
}

fn expand(w: &Writer, source: &Var) -> Option<Var> {
    let (rank, mut ty) = (source.ty.rank(), source.ty.clone());
    let axis = w.below(rank);
    let whole = *ty.sizes.get(axis).filter(|_| rank < 4)?;
    // Releases disagree on whether this layout counts as the identity, and so on the result's type.
    let unit = Layout::Strided {
        offset: Extent::fixed(0),
        strides: vec![Extent::fixed(1)],
    };
    (ty.layout != unit).then_some(())?;
    let inner = divisor(w, whole.value);
    let mut parts = [whole.value / inner, inner].map(Extent::fixed);
    parts[w.below(2)].is_dynamic = whole.is_dynamic;
    ty.sizes.splice(axis..=axis, parts);
    if let Layout::Strided { strides, .. } = &mut ty.layout {
        strides.insert(axis, strides[axis] * parts[1]);
    }
    let (groups, sizes) = (groups(rank, axis), mixed_list(w, &ty.sizes));
    let text = format!(
        "memref.expand_shape {source} [{groups}] output_shape [{sizes}] : {} into {ty}",
        source.ty
    );
    define(w, source, &ty, text)
}

fn collapse(w: &Writer, source: &Var) -> Option<Var> {
    let mut ty = source.ty.clone();
    let axis = w.below(ty.rank().checked_sub(1).filter(|&last| last > 0)?);
    let inner = ty.sizes.remove(axis + 1);
    ty.sizes[axis] = ty.sizes[axis] * inner;
    if let Layout::Strided { strides, .. } = &mut ty.layout {
        let outer = strides.remove(axis);
        (outer.value == strides[axis].value * inner.value).then_some(())?;
        match inner {
            Extent {
                is_dynamic: true, ..
            } => strides[axis].is_dynamic = true,
            Extent { value: 1, .. } => strides[axis] = outer,
            _ => {}
        }
    }
    let text = format!(
        "memref.collapse_shape {source} [{}] : {} into {ty}",
        groups(ty.rank(), axis),
        source.ty
    );
    define(w, source, &ty, text)
}

fn transpose(w: &Writer, source: &Var) -> Option<Var> {
    let (offset, strides) = source.ty.strides().filter(|_| source.ty.rank() > 1)?;
    let order = w.permutation(strides.len());
    let (sizes, strides) = order
        .iter()
        .map(|&axis| (source.ty.sizes[axis], strides[axis]))
        .unzip();
    let ty = strided(&source.ty, sizes, offset, strides);
    let name = |axis| format!("d{axis}");
    let (from, to) = (
        list((0..order.len()).map(name)),
        list(order.into_iter().map(name)),
    );
    define(
        w,
        source,
        &ty,
        format!(
            "memref.transpose {source} ({from}) -> ({to}) : {} to {ty}",
            source.ty
        ),
    )
}

/// A type of rank 1 or 2 for the same cells, if they are known to start at the base and have no gaps.
fn refactored(w: &Writer, ty: &Ty) -> Option<Ty> {
    let cells = element_count(ty);
    let columns = divisor(w, cells);
    let shape = w.one_of([vec![cells], vec![cells / columns, columns]]);
    (ty.layout == Layout::Identity).then(|| Ty::fixed(Kind::MemRef, &shape, ty.element))
}

fn reinterpret(w: &Writer, source: &Var) -> Option<Var> {
    let whole = refactored(w, &source.ty)?;
    let (sizes, offset, strides) = sliced(&whole, &Slice::of(w, &whole))?;
    let [sizes_text, strides_text] = [&sizes, &strides].map(|all| mixed_list(w, all));
    let ty = strided(&whole, sizes, offset, strides);
    // An earlier view of a whole block has the same base, whatever its own offset.
    let base = w
        .attempt(|| w.chance(25).then(|| subview(w, source))?)
        .unwrap_or_else(|| source.clone());
    let text = format!(
        "memref.reinterpret_cast {base} to offset: [{}], sizes: [{sizes_text}], strides: [{strides_text}] : {} to {ty}",
        mixed(w, offset),
        base.ty
    );
    define(w, source, &ty, text)
}

fn reshape(w: &Writer, source: &Var) -> Option<Var> {
    let mut ty = refactored(w, &source.ty)?;
    ty.sizes
        .iter_mut()
        .for_each(|size| *size = extent(w, size.value));
    let sizes = w.fresh(&Ty::fixed(Kind::MemRef, &[ty.rank() as i64], "index"));
    w.op(format!("{sizes} = memref.alloca() : {}", sizes.ty));
    for (axis, size) in (0..).zip(ty.shape()) {
        w.op(format!(
            "memref.store {}, {sizes}[{}] : {}",
            index(w, size),
            index(w, axis),
            sizes.ty
        ));
    }
    define(
        w,
        source,
        &ty,
        format!(
            "memref.reshape {source}({sizes}) : ({}, {}) -> {ty}",
            source.ty, sizes.ty
        ),
    )
}

/// One of two memrefs.
fn either(w: &Writer, source: &Var) -> Option<Var> {
    let ty = &source.ty;
    let other = match ty.layout {
        Layout::Identity => buffer_of(w, ty),
        _ => w.find(|value| value.ty == *ty)?,
    };
    let (first, second) = w.one_of([(source, &other), (&other, source)]);
    let text = format!("arith.select {}, {first}, {second} : {ty}", condition(w));
    Some(w.define(w.fresh(ty).viewing(&[source, &other]), text))
}

fn aligned(w: &Writer, source: &Var) -> Option<Var> {
    define(
        w,
        source,
        &source.ty,
        format!("memref.assume_alignment {source}, 1 : {}", source.ty),
    )
}

/// Takes a view apart. The parts are results, or make the view again.
pub(super) fn metadata(w: &Writer) -> Option<()> {
    let source = view(w, &buffer(w))?;
    let (ty, rank) = (&source.ty, source.ty.rank());
    let base = w.fresh(&Ty::fixed(Kind::MemRef, &[], ty.element));
    let parts = Vec::from_iter((0..=2 * rank).map(|_| w.fresh(&Ty::INDEX)));
    let types = list(parts.iter().map(|part| &part.ty));
    w.op(format!(
        "{base}, {} = memref.extract_strided_metadata {source} : {ty} -> {}, {types}",
        list(&parts),
        base.ty
    ));
    if w.chance(50) {
        parts
            .into_iter()
            .filter(|_| w.chance(70))
            .for_each(|part| drop(w.bind(part)));
        return Some(());
    }
    let (offset, strides) = ty.strides()?;
    let unknown =
        |extents: &[Extent]| Vec::from_iter(extents.iter().map(|each| Extent::dynamic(each.value)));
    let rebuilt = strided(
        ty,
        unknown(&ty.sizes),
        Extent::dynamic(offset.value),
        unknown(&strides),
    );
    let (sizes, strides) = (list(&parts[1..=rank]), list(&parts[rank + 1..]));
    let text = format!(
        "memref.reinterpret_cast {base} to offset: [{}], sizes: [{sizes}], strides: [{strides}] : {} to {rebuilt}",
        parts[0], base.ty
    );
    access(w, &define(w, &source, &rebuilt, text)?, &source);
    Some(())
}

/// How far apart the pointers of a memref and a view of it are. Neither alone is observable.
pub(super) fn pointer_distance(w: &Writer) -> Option<()> {
    let source = buffer(w);
    let other = w
        .attempt(|| byte_view(w, &source))
        .or_else(|| view(w, &source))?;
    (other.blocks == source.blocks && source.blocks.is_power_of_two()).then_some(())?;
    let [first, second] = [&source, &other].map(|memref| {
        let text = format!(
            "memref.extract_aligned_pointer_as_index {memref} : {} -> index",
            memref.ty
        );
        w.value(&Ty::INDEX, text)
    });
    w.value(&Ty::INDEX, format!("arith.subi {second}, {first} : index"));
    Some(())
}

/// The end of a buffer of bytes.
fn byte_view(w: &Writer, source: &Var) -> Option<Var> {
    let ty = &source.ty;
    (ty.element == "i8" && ty.rank() == 1 && ty.layout == Layout::Identity).then_some(())?;
    let shift = w.between(0, ty.sizes[0].value - 1);
    let rest = Ty::new(Kind::MemRef, [extent(w, ty.sizes[0].value - shift)], "i8");
    let text = format!(
        "memref.view {source}[{}][{}] : {ty} to {rest}",
        index(w, shift),
        dynamic_sizes(w, &rest)
    );
    define(w, source, &rest, text)
}

/// Cells that lie in a new buffer of bytes.
pub(super) fn bytes(w: &Writer) -> Option<()> {
    const WIDEST: i64 = 8;
    let source = buffer(w);
    let ty = Ty {
        layout: Layout::Identity,
        ..source.ty.clone()
    };
    let cells = element_count(&ty);
    let block = w.fresh(&Ty::fixed(Kind::MemRef, &[WIDEST * (cells + 2)], "i8"));
    w.op(format!("{block} = memref.alloc() : {}", block.ty));
    let shift = match w.chance(25) {
        true => w.value(
            &Ty::INDEX,
            format!(
                "arith.muli {}, {} : index",
                symbol(w, 0, 2),
                index(w, WIDEST)
            ),
        ),
        false => index(w, WIDEST * w.between(0, 2)),
    };
    let text = format!(
        "memref.view {block}[{shift}][{}] : {} to {ty}",
        dynamic_sizes(w, &ty),
        block.ty
    );
    let typed = define(w, &block, &ty, text)?;
    copy(w, &source, &typed);
    keep(w, &load(w, &view(w, &typed)?));
    Some(())
}

/// An argument with gaps between its cells.
pub(super) fn strided_argument(w: &Writer) -> Option<()> {
    let plain = shape(w, Kind::MemRef, w.one_of([1, 2, 2]));
    let (mut strides, mut span) = (Vec::new(), w.between(1, 2));
    for size in plain.sizes.iter().rev() {
        strides.insert(0, extent(w, span));
        span = span * size.value + 1;
    }
    let ty = strided(
        &plain,
        plain.sizes.clone(),
        extent(w, w.between(0, 3)),
        strides,
    );
    let argument = w.argument(w.fresh(&ty));
    access(w, &view(w, &argument)?, &argument);
    Some(())
}
