//! Recipes that give the elements of a tensor another type.

use crate::writing::*;

/// Forgets or recalls some sizes.
pub(crate) fn cast(w: &Writer) -> Option<()> {
    let source = current(w, Kind::Tensor, 1..=5)?;
    let from = &source.ty;
    let to = resized(
        from,
        from.sizes.iter().map(|size| Extent {
            is_dynamic: w.chance(50),
            ..*size
        }),
    );
    if w.chance(95) {
        return link(w, &to, format!("tensor.cast {source} : {from} to {to}"))
            .filter(|()| to != *from);
    }
    let (between, unranked) = (w.fresh(from), format!("tensor<*x{}>", from.element));
    w.op(format!(
        "{between} = tensor.cast {source} : {from} to {unranked}"
    ));
    link(
        w,
        &to,
        format!("tensor.cast {between} : {unranked} to {to}"),
    )
}

/// `[[0, 1], [2]]` for groups of 2 and 1.
fn reassociation(lengths: &[usize]) -> String {
    let mut axes = 0..;
    let groups = lengths
        .iter()
        .map(|&length| format!("[{}]", list(axes.by_ref().take(length))));
    format!("[{}]", list(groups))
}

pub(crate) fn collapse(w: &Writer) -> Option<()> {
    let source = current(w, Kind::Tensor, 1..=5)?;
    let from = &source.ty;
    let mut groups: Vec<&[Extent]> = from.sizes.chunk_by(|_, _| w.chance(60)).collect();
    if from.is_static() && element_count(from) == 1 && w.chance(40) {
        groups.clear();
    }
    (groups.len() < from.rank()).then_some(())?;
    let product = |group: &&[Extent]| {
        group
            .iter()
            .fold(Extent::fixed(1), |product, &size| product * size)
    };
    let to = resized(from, groups.iter().map(product));
    let groups = reassociation(&Vec::from_iter(groups.iter().map(|group| group.len())));
    link(
        w,
        &to,
        format!("tensor.collapse_shape {source} {groups} : {from} into {to}"),
    )
}

pub(crate) fn expand(w: &Writer) -> Option<()> {
    let source = current(w, Kind::Tensor, 0..=4)?;
    let from = &source.ty;
    let (mut sizes, mut lengths) = (Vec::new(), Vec::new());
    for whole in &from.sizes {
        let parts = factors(w, whole.value, w.one_of([1, 1, 2, 2, 2, 3]));
        let certain = w.below(parts.len());
        lengths.push(parts.len());
        sizes.extend(parts.iter().enumerate().map(|(position, &value)| Extent {
            value,
            is_dynamic: whole.is_dynamic && (position == certain || w.chance(40)),
        }));
    }
    if from.rank() == 0 {
        sizes = vec![Extent::fixed(1); 1 + w.below(2)];
    }
    (from.rank() + 1..=5).contains(&sizes.len()).then_some(())?;
    let (groups, shape, to) = (
        reassociation(&lengths),
        mixed_list(w, &sizes),
        resized(from, sizes),
    );
    link(
        w,
        &to,
        format!("tensor.expand_shape {source} {groups} output_shape [{shape}] : {from} into {to}"),
    )
}

/// A reshape and one in the other direction, which may or may not undo it.
pub(crate) fn reshape_twice(w: &Writer) -> Option<()> {
    // With several dynamic sizes in a group, the types do not say whether one undoes the other.
    if w.chance(35) {
        let size = |_| w.one_of([Extent::dynamic(2), Extent::dynamic(3), Extent::fixed(1)]);
        let sizes = (0..w.between(2, 3)).map(size);
        input(w, &Ty::new(Kind::Tensor, sizes, w.settings.element));
    }
    in_turn(
        w,
        &w.one_of::<[Recipe; 2], 2>([[collapse, expand], [expand, collapse]]),
    )
}

pub(crate) fn reshape(w: &Writer) -> Option<()> {
    let source = current(w, Kind::Tensor, 1..=4)?;
    let from = &source.ty;
    let (sizes, operands) = if w.chance(40) {
        let axes = w.permutation(from.rank());
        let operands = list(axes.iter().map(|&axis| size_of(w, &source, axis)));
        (at_positions(&from.shape(), &axes), operands)
    } else {
        let sizes = factors(w, element_count(from), 1 + w.below(3));
        let operands = list(sizes.iter().map(|&size| mixed(w, Extent::dynamic(size))));
        (sizes, operands)
    };
    // It stays out of scope, since recipes take the elements of tensors to be data.
    let shape = w.fresh(&Ty::fixed(Kind::Tensor, &[sizes.len() as i64], "index"));
    w.op(format!(
        "{shape} = tensor.from_elements {operands} : {}",
        shape.ty
    ));
    let to = resized(from, sizes.iter().map(|&size| extent(w, size)));
    link(
        w,
        &to,
        format!(
            "tensor.reshape {source}({shape}) : ({from}, {}) -> {to}",
            shape.ty
        ),
    )
}
