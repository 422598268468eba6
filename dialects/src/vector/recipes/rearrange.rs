//! Recipes that move the elements of vectors about.

use crate::writing::{Kind::Vector, *};

const UNIT: Extent = Extent::fixed(1);

/// A vector that is no argument.
pub(super) fn create(w: &Writer) -> Option<()> {
    let ty = shape(w, Vector, w.one_of([1, 1, 2, 2, 3]));
    match w.below(8) {
        0 => link(w, &ty, format!("ub.poison : {ty}")),
        1 if !ty.is_float() && ty.rank() == 1 => {
            let steps = w.fresh(&with_element(&ty, "index"));
            w.op(format!("{steps} = vector.step : {}", steps.ty));
            if w.chance(40) {
                return link(
                    w,
                    &ty,
                    format!("arith.index_cast {steps} : {} to {ty}", steps.ty),
                );
            }
            let bound = w.fresh(&steps.ty);
            w.op(format!(
                "{bound} = arith.constant dense<{}> : {}",
                w.between(-1, element_count(&ty) + 1),
                bound.ty
            ));
            let predicate = w.one_of(["ult", "ule", "ugt", "uge", "eq", "ne", "slt", "sge"]);
            let (lhs, rhs) = w.one_of([(&steps, &bound), (&bound, &steps)]);
            link(
                w,
                &with_element(&ty, "i1"),
                format!("arith.cmpi {predicate}, {lhs}, {rhs} : {}", steps.ty),
            )
        }
        _ => {
            constant(w, &ty);
            Some(())
        }
    }
}

/// A mask, for the next ops to rearrange. Its bounds may lie outside it.
pub(super) fn create_mask(w: &Writer) -> Option<()> {
    let ty = with_element(&shape(w, Vector, w.one_of([1, 2, 2, 3])), "i1");
    if w.chance(50) {
        mask(w, &ty.shape());
        return Some(());
    }
    let ends = list(
        ty.sizes
            .iter()
            .map(|size| index_within(w, -1, size.value + 1)),
    );
    link(w, &ty, format!("vector.create_mask {ends} : {ty}"))
}

/// A position in the leading dimensions of `ty`, and the type of what is there.
fn position(w: &Writer, ty: &Ty, depth: usize) -> (String, Ty) {
    let entry = |size: &Extent| match w.chance(w.settings.dynamic_share / 2) {
        true => index_within(w, 0, size.value - 1).to_string(),
        false => w.between(0, size.value - 1).to_string(),
    };
    let part = match &ty.sizes[depth..] {
        [] => ty.element_type(),
        sizes => resized(ty, sizes.to_vec()),
    };
    (list(ty.sizes[..depth].iter().map(entry)), part)
}

fn small_size(w: &Writer) -> Extent {
    Extent::fixed(w.between(1, 3))
}

fn depth(w: &Writer, ty: &Ty) -> usize {
    if w.chance(5) {
        0
    } else {
        (1 + w.below(ty.rank())).min(ty.rank())
    }
}

pub(super) fn extract(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 0..=4)?;
    let (position, part) = position(w, &source.ty, depth(w, &source.ty));
    link(
        w,
        &part,
        format!(
            "vector.extract {source}[{position}] : {part} from {}",
            source.ty
        ),
    )
}

/// Puts the current vector into a larger one, or some parts into it.
pub(super) fn insert(w: &Writer) -> Option<()> {
    let vector = current(w, Vector, 0..=3)?;
    if vector.ty.rank() > 0 && w.chance(30) {
        let mut whole = vector.ty.clone();
        whole.sizes.insert(0, small_size(w));
        let (position, target) = (position(w, &whole, 1).0, operand(w, &whole));
        return link(
            w,
            &whole,
            format!(
                "vector.insert {vector}, {target}[{position}] : {} into {whole}",
                vector.ty
            ),
        );
    }
    let (ty, mut target) = (vector.ty.clone(), vector);
    for _ in 0..w.one_of([1, 1, 1, 2, 2, 3, 4]) {
        let (position, part) = position(w, &ty, depth(w, &ty));
        target = w.value(
            &ty,
            format!(
                "vector.insert {}, {target}[{position}] : {part} into {ty}",
                operand(w, &part)
            ),
        );
    }
    Some(())
}

pub(super) fn extract_strided_slice(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 1..=4)?;
    let (from, mut to) = (&source.ty, source.ty.clone());
    let count = 1 + w.below(from.rank());
    let mut offsets = Vec::new();
    for size in &mut to.sizes[..count] {
        let whole = size.value;
        if !size.is_dynamic {
            size.value = w.between(1, whole);
        }
        offsets.push(w.between(0, whole - size.value));
    }
    let [offsets, sizes, ones] = [&offsets, &to.shape()[..count], &vec![1; count]].map(list);
    let slice = format!("offsets = [{offsets}], sizes = [{sizes}], strides = [{ones}]");
    let text = format!("vector.extract_strided_slice {source} {{{slice}}} : {from} to {to}");
    link(w, &to, text)
}

pub(super) fn insert_strided_slice(w: &Writer) -> Option<()> {
    let vector = current(w, Vector, 1..=3)?;
    let (ty, shape) = (vector.ty.clone(), vector.ty.shape());
    let (part, target) = if w.chance(50) {
        let leading = w.chance(30).then(|| w.between(1, 3));
        let larger = leading
            .into_iter()
            .chain(shape.iter().map(|size| size + w.between(0, 2)));
        (vector, operand(w, &reshaped(&ty, &Vec::from_iter(larger))))
    } else {
        let smaller = shape[w.below(shape.len())..]
            .iter()
            .map(|&size| w.between(1, size));
        (operand(w, &reshaped(&ty, &Vec::from_iter(smaller))), vector)
    };
    let (whole, rank) = (&target.ty, part.ty.rank());
    let covered = [vec![1; whole.rank() - rank], part.ty.shape()].concat();
    let offsets = list(
        whole
            .shape()
            .iter()
            .zip(covered)
            .map(|(size, covered)| w.between(0, size - covered)),
    );
    let ones = list(vec![1; rank]);
    link(
        w,
        whole,
        format!(
            "vector.insert_strided_slice {part}, {target} {{offsets = [{offsets}], strides = [{ones}]}} : {} into {whole}",
            part.ty
        ),
    )
}

pub(super) fn broadcast(w: &Writer) -> Option<()> {
    let mut source = current(w, Vector, 0..=3)?;
    let mut to = source.ty.clone();
    if w.chance(25) {
        source = operand(w, &to.element_type());
    }
    for size in to.sizes.iter_mut().filter(|size| **size == UNIT) {
        *size = small_size(w);
    }
    for _ in 0..w.one_of([0, 1, 1, 2]).min(4 - to.rank()) {
        to.sizes.insert(0, small_size(w));
    }
    let text = format!("vector.broadcast {source} : {} to {to}", source.ty);
    link(w, &to, text)
}

pub(super) fn shape_cast(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 0..=4)?;
    let (from, mut to) = (&source.ty, source.ty.clone());
    if !from.is_static() || w.chance(45) {
        to.sizes.retain(|&size| size != UNIT || w.chance(30));
        while to.rank() < 4 && w.chance(45) {
            to.sizes.insert(w.below(to.rank() + 1), UNIT);
        }
    } else {
        to = reshaped(from, &factors(w, element_count(from), 1 + w.below(3)));
    }
    let text = format!("vector.shape_cast {source} : {from} to {to}");
    link(w, &to, text)
}

pub(super) fn transpose(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 2..=4)?;
    let order = w.permutation(source.ty.rank());
    let ty = resized(&source.ty, at_positions(&source.ty.sizes, &order));
    link(
        w,
        &ty,
        format!(
            "vector.transpose {source}, [{}] : {} to {ty}",
            list(&order),
            source.ty
        ),
    )
}

pub(super) fn shuffle(w: &Writer) -> Option<()> {
    let vector = current(w, Vector, 1..=3)?;
    let mut shape = vector.ty.shape();
    let length = shape[0];
    shape[0] = w.one_of([length, length, w.between(1, 4)]);
    let other = operand(w, &reshaped(&vector.ty, &shape));
    let total = length + shape[0];
    let [lhs, rhs] = w.one_of([[&vector, &other], [&other, &vector]]);
    let first = lhs.ty.sizes[0].value;
    let mut picks = match w.below(6) {
        0 => Vec::from_iter(0..first),
        1 => Vec::from_iter(first..total),
        2 => Vec::from_iter((0..first.min(total - first)).flat_map(|lane| [lane, first + lane])),
        _ => Vec::from_iter((0..w.between(1, 5)).map(|_| w.between(0, total - 1))),
    };
    if w.chance(20) {
        let position = w.below(picks.len());
        picks[position] = w.one_of([-1, w.between(0, total - 1)]);
    }
    shape[0] = picks.len() as i64;
    link(
        w,
        &reshaped(&vector.ty, &shape),
        format!(
            "vector.shuffle {lhs}, {rhs} [{}] : {}, {}",
            list(picks),
            lhs.ty,
            rhs.ty
        ),
    )
}

pub(super) fn interleave(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 1..=3)?;
    let (from, mut to) = (&source.ty, source.ty.clone());
    let last = &mut to.sizes.last_mut()?.value;
    if *last % 2 == 0 && w.chance(60) {
        *last /= 2;
        w.values(
            &[to.clone(), to.clone()],
            format!("vector.deinterleave {source} : {from} -> {to}"),
        );
        return Some(());
    }
    *last *= 2;
    link(
        w,
        &to,
        format!(
            "vector.interleave {source}, {} : {from} -> {to}",
            operand(w, from)
        ),
    )
}

pub(super) fn bitcast(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 1..=3)?;
    let width = |element: &str| element[1..].parse::<i64>().ok();
    let element = w.one_of(["i8", "i16", "i16", "i32", "i32", "i64", "f32", "f16"]);
    let (from, mut to) = (&source.ty, with_element(&source.ty, element));
    let last = &mut to.sizes.last_mut()?.value;
    let bits = *last * width(from.element)?;
    *last = bits / width(element)?;
    (bits % width(element)? == 0).then_some(())?;
    link(w, &to, format!("vector.bitcast {source} : {from} to {to}"))
}

/// A vector of scalars, which are often a run of another's elements, or nearly so.
pub(super) fn from_elements(w: &Writer) -> Option<()> {
    let source = current(w, Vector, 1..=3)?;
    let (from, scalar) = (&source.ty, source.ty.element_type());
    let total = element_count(from);
    let count = w
        .one_of([total, from.sizes.last()?.value, w.between(1, total)])
        .min(8);
    let start = w.one_of([0, total - count, w.between(0, total - count)]);
    let mut lanes = Vec::from_iter(start..start + count);
    if w.chance(40) {
        lanes[w.below(count as usize)] = w.between(0, total - 1);
    }
    let elements: Vec<Var> = match w.below(4) {
        0 => lanes.iter().map(|_| operand(w, &scalar)).collect(),
        1 if total <= 12 => {
            // They stay out of scope, or the function would return each one that is left over.
            let all = Vec::from_iter((0..total).map(|_| w.fresh(&scalar)));
            w.op(format!(
                "{} = vector.to_elements {source} : {from}",
                list(&all)
            ));
            lanes
                .iter()
                .map(|&lane| all[lane as usize].clone())
                .collect()
        }
        _ => {
            let (_, strides) = from.strides()?;
            let element = |lane: &i64| {
                let position = list(
                    strides
                        .iter()
                        .zip(&from.sizes)
                        .map(|(stride, size)| lane / stride.value % size.value),
                );
                w.value(
                    &scalar,
                    format!("vector.extract {source}[{position}] : {scalar} from {from}"),
                )
            };
            lanes.iter().map(element).collect()
        }
    };
    let ty = reshaped(from, &factors(w, count, w.one_of([1, 1, 2, 3])));
    link(
        w,
        &ty,
        format!("vector.from_elements {} : {ty}", list(elements)),
    )
}
