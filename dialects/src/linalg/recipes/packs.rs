//! Recipes for `linalg.pack` and `linalg.unpack`.

use super::generics::shuffled;
use crate::scf::carrying::updated;
use crate::writing::*;

/// Which dimensions are cut into tiles, and in which order the tiles lie.
#[derive(Clone)]
struct Packing {
    outer_order: Vec<usize>,
    tiled: Vec<usize>,
}

impl Packing {
    fn new(w: &Writer, rank: usize, tiles: usize) -> Packing {
        let all = Vec::from_iter(0..rank);
        Packing {
            outer_order: shuffled(w, &all, 40),
            tiled: shuffled(w, &all, 55)[rank - tiles..].to_vec(),
        }
    }

    /// Mostly the same.
    fn nearly(&self, w: &Writer) -> Packing {
        Packing {
            outer_order: shuffled(w, &self.outer_order, 20),
            tiled: shuffled(w, &self.tiled, 20),
        }
    }

    fn text(&self, w: &Writer, tiles: &[Extent]) -> String {
        let order = match self.outer_order.is_sorted() && w.chance(80) {
            true => String::new(),
            false => format!("outer_dims_perm = [{}] ", list(&self.outer_order)),
        };
        format!(
            "{order}inner_dims_pos = [{}] inner_tiles = [{}]",
            list(&self.tiled),
            mixed_list(w, tiles)
        )
    }

    fn pack(&self, w: &Writer, source: &Var, tiles: &[Extent]) -> Option<Var> {
        let from = &source.ty;
        let (mut outer, mut is_padded) = (from.sizes.clone(), w.chance(20));
        for (&axis, tile) in self.tiled.iter().zip(tiles) {
            let size = &mut outer[axis];
            is_padded |= size.value % tile.value != 0;
            size.value = (size.value + tile.value - 1) / tile.value;
            size.is_dynamic |= tile.is_dynamic;
        }
        let to = Some(resized(
            from,
            [&at_positions(&outer, &self.outer_order), tiles].concat(),
        ))
        .filter(is_small)?;
        let padding = match is_padded {
            true => format!(
                "padding_value({} : {}) ",
                operand(w, &from.element_type()),
                from.element
            ),
            false => String::new(),
        };
        let (packing, target) = (self.text(w, tiles), destination(w, &to));
        Some(w.value(
            &to,
            format!("linalg.pack {source} {padding}{packing} into {target} : {from} -> {to}"),
        ))
    }

    fn unpack(&self, w: &Writer, source: &Var) -> Var {
        let from = &source.ty;
        let (outer, tiles) = from.sizes.split_at(self.outer_order.len());
        let mut sizes = outer.to_vec();
        for (&axis, &size) in self.outer_order.iter().zip(outer) {
            sizes[axis] = size;
        }
        for (&axis, &tile) in self.tiled.iter().zip(tiles) {
            sizes[axis] = sizes[axis] * tile;
            sizes[axis].value -= if w.chance(35) {
                w.between(0, tile.value - 1)
            } else {
                0
            };
        }
        let to = resized(from, sizes);
        let (packing, target) = (self.text(w, tiles), destination(w, &to));
        w.value(
            &to,
            format!("linalg.unpack {source} {packing} into {target} : {from} -> {to}"),
        )
    }
}

/// `value`, or now and then what another recipe makes of it.
fn worked_on(w: &Writer, value: Var) -> Var {
    if w.chance(75) {
        return value;
    }
    super::generic(w);
    updated(w, &value, Kind::Tensor)
}

pub(super) fn pack(w: &Writer) -> Option<()> {
    let source = current(w, Kind::Tensor, 1..=3)?;
    let rank = source.ty.rank();
    let packing = Packing::new(w, rank, 1 + w.below(rank.min(2)));
    let tile = |&axis: &usize| Extent {
        value: w.one_of([1, 2, 2, 2, 3, source.ty.sizes[axis].value]),
        is_dynamic: w.chance(w.settings.dynamic_share / 3),
    };
    let packed = packing.pack(w, &source, &Vec::from_iter(packing.tiled.iter().map(tile)))?;
    if w.chance(25) {
        packing.nearly(w).unpack(w, &worked_on(w, packed));
    }
    Some(())
}

pub(super) fn unpack(w: &Writer) -> Option<()> {
    let source = current(w, Kind::Tensor, w.one_of([2, 2, 4])..=5)?;
    let rank = source.ty.rank() - 1 - w.below(source.ty.rank() / 2);
    let tiles = &source.ty.sizes[rank..];
    let packing = Packing::new(w, rank, tiles.len());
    let unpacked = packing.unpack(w, &source);
    if w.chance(30) {
        packing.nearly(w).pack(w, &worked_on(w, unpacked), tiles)?;
    }
    Some(())
}
