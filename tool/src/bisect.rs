//! Binary search, for when a tool only says that something in a batch is wrong.

use std::ops::Range;

/// The two halves of a batch, or fewer if it has fewer items.
pub fn halves<T>(batch: &[T]) -> std::slice::Chunks<'_, T> {
    batch.chunks(batch.len().div_ceil(2).max(1))
}

/// A result for each item. `run` gives those of a whole batch or fails, and a batch that fails is
/// halved until the error belongs to one item.
pub fn each<T, R, E>(
    batch: &[T],
    run: &mut impl FnMut(&[T]) -> Result<Vec<R>, E>,
) -> Vec<Result<R, E>> {
    match (!batch.is_empty()).then(|| run(batch)) {
        Some(Ok(results)) => results.into_iter().map(Ok).collect(),
        Some(Err(error)) if batch.len() == 1 => vec![Err(error)],
        _ => halves(batch).flat_map(|half| each(half, run)).collect(),
    }
}

/// The first number in `range` that `holds`, or its end if none does. All later ones must hold too.
pub fn first<E>(
    mut range: Range<usize>,
    mut holds: impl FnMut(usize) -> Result<bool, E>,
) -> Result<usize, E> {
    while !range.is_empty() {
        let middle = range.start.midpoint(range.end);
        match holds(middle)? {
            true => range.end = middle,
            false => range.start = middle + 1,
        }
    }
    Ok(range.end)
}
