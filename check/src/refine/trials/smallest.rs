//! Shrinks an input that refutes a rewrite: no overlap, small sizes, and ordinary contents.

use foldcheck_semantics::{Array, Concrete, Element, EventStyle, Given, Input, Pattern};

use super::super::shrink::shrink_values;
use super::arrays;
use super::repair::{Change, knobs};
use super::space::Space;

/// The sizes up to this are tried in order, before halving.
const SMALL_SIZES: i64 = 5;

/// Of so many given cells or fewer, each is dropped on its own.
const MAX_DROPPED_CELLS: usize = 64;

/// A larger array is easier to read if all its cells hold one value.
const MAX_VARIED_CELLS: u64 = 1024;

struct Shrinker<'s> {
    space: &'s Space,
    input: Input,
    still_fails: &'s mut dyn FnMut(&Input) -> bool,
}

pub(super) fn shrink(
    space: &Space,
    input: Input,
    still_fails: &mut dyn FnMut(&Input) -> bool,
) -> Input {
    let mut shrinker = Shrinker {
        space,
        input,
        still_fails,
    };
    shrinker.surroundings();
    if space.is_shaped {
        // One size can often shrink only once another has.
        while shrinker.sizes() {}
        shrinker.surroundings();
        shrinker.contents();
    }
    shrinker.scalars();
    shrinker.input
}

impl Shrinker<'_> {
    fn offer(&mut self, candidate: Option<Input>) -> bool {
        let kept = candidate.filter(|candidate| (self.still_fails)(candidate));
        kept.map(|kept| self.input = kept).is_some()
    }

    fn edit(&mut self, edit: impl FnOnce(&mut Input)) -> bool {
        let mut candidate = self.input.clone();
        edit(&mut candidate);
        self.space.settle(&mut candidate);
        let is_new = candidate != self.input && self.space.allows(&candidate);
        self.offer(is_new.then_some(candidate))
    }

    fn edit_array(&mut self, leaf: usize, edit: impl FnOnce(&mut Array)) -> bool {
        self.edit(|input| input.leaves[leaf].as_array_mut().map_or((), edit))
    }

    fn surroundings(&mut self) {
        if let Some(seed) = self.input.events {
            let simpler = [None, Some(0), Some(1), Some(seed % EventStyle::COUNT)];
            let _ = simpler
                .into_iter()
                .any(|events| events == Some(seed) || self.edit(|input| input.events = events));
        }
        let _ =
            (1..self.input.vscale.min(4)).any(|vscale| self.edit(|input| input.vscale = vscale));
        for leaf in 0..self.input.leaves.len() {
            if self.input.leaves[leaf].as_array().is_none() {
                continue;
            }
            if self.input.sharing_with(leaf).count() == 1 {
                self.input.leaves[leaf]
                    .as_array_mut()
                    .expect("it is an array")
                    .block = None;
            }
            if leaf >= self.space.types.first_global() {
                self.edit(|input| input.leaves[leaf] = Given::Initial);
            }
            self.edit_array(leaf, |array| array.block = None);
            self.edit_array(leaf, |array| array.strides = None);
            self.edit_array(leaf, |array| array.capacity = 0);
            for number in [1, 0] {
                self.edit_array(leaf, |array| array.base = array.base.min(number));
                self.edit_array(leaf, |array| array.offset = array.offset.min(number as i64));
            }
        }
    }

    /// Lowers equal sizes and bounds together, and then each alone. Says whether any got smaller.
    fn sizes(&mut self) -> bool {
        let mut all = knobs(self.space, &self.input);
        all.retain(|&(knob, value)| knob.is_extent() && value > 1);
        let together = all
            .iter()
            .map(|one| Vec::from_iter(all.iter().copied().filter(|other| other.1 == one.1)));
        let mut groups = Vec::from_iter(together.filter(|group| group.len() > 1));
        groups.sort_by_key(|group| -group[0].1);
        groups.dedup();
        groups.extend(all.iter().map(|&one| vec![one]));
        let mut has_shrunk = false;
        for group in groups {
            let (value, now) = (group[0].1, knobs(self.space, &self.input));
            let smaller = (1..value.min(SMALL_SIZES + 1)).chain(
                [value / 2, value / 2 + 1, value - 1]
                    .into_iter()
                    .filter(|&number| number > SMALL_SIZES && number < value),
            );
            let mut changes = smaller
                .map(|number| Change::Set(group.iter().map(|&(knob, _)| (knob, number)).collect()));
            has_shrunk |= group.iter().all(|knob| now.contains(knob))
                && changes.any(|change| self.offer(change.apply(self.space, &self.input)));
        }
        // Sizes that differ by a constant, as those of a stencil do, shrink only all at once.
        let all_lower = Change::Set(all.iter().map(|&(knob, value)| (knob, value - 1)).collect());
        has_shrunk || self.offer(all_lower.apply(self.space, &self.input))
    }

    fn contents(&mut self) {
        let mut next = 1;
        for leaf in 0..self.input.leaves.len() {
            let Some(array) = self.input.leaves[leaf].as_array().cloned() else {
                continue;
            };
            if !self.edit_array(leaf, |array| array.cells.clear()) {
                for index in array.cells.keys().take(MAX_DROPPED_CELLS) {
                    self.edit_array(leaf, |array| _ = array.cells.remove(index));
                }
            }
            // Floats stay as small as they are, so that they round no more than they did.
            let is_small = matches!(array.pattern, Pattern::Random { low: 0.., .. });
            let is_float = !matches!(self.space.types.leaves[leaf].element(), Element::Integer(_));
            let counting = arrays::counting(&array, &mut next);
            let is_large = array
                .sizes
                .iter()
                .fold(1u64, |count, &size| count.saturating_mul(size))
                > MAX_VARIED_CELLS;
            let three = Pattern::Count(3).cell(self.space.types.leaves[leaf].element(), 0);
            let patterns = [
                three.filter(|_| is_large).map(Pattern::Splat),
                (!is_float || next <= 17).then_some(counting),
                (!is_small).then_some(Pattern::Random {
                    low: 1,
                    high: 7,
                    seed: leaf as u64,
                }),
            ];
            let _ = patterns.into_iter().flatten().any(|pattern| {
                pattern == array.pattern || self.edit_array(leaf, |array| array.pattern = pattern)
            });
        }
    }

    fn scalars(&mut self) {
        let plain = |(leaf, given): (usize, &Given)| match given {
            Given::Lanes(value) if self.space.types.leaves[leaf].layout.is_exact() => {
                Some((leaf, value.clone()))
            }
            _ => None,
        };
        let (leaves, mut values): (Vec<usize>, Vec<Concrete>) = self
            .input
            .leaves
            .iter()
            .enumerate()
            .filter_map(plain)
            .unzip();
        let layouts = Vec::from_iter(
            leaves
                .iter()
                .map(|&leaf| self.space.types.leaves[leaf].layout),
        );
        shrink_values(&mut values, &layouts, |values| {
            self.edit(|input| {
                leaves
                    .iter()
                    .zip(values)
                    .for_each(|(&leaf, value)| input.leaves[leaf] = Given::Lanes(value.clone()))
            })
        });
    }
}
