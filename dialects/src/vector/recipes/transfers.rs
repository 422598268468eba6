//! Recipes for `vector.transfer_read` and `vector.transfer_write`, on tensors or on buffers.

use crate::writing::{Kind::Vector, *};

/// What the program's family keeps its vectors in.
pub(super) fn base(w: &Writer, least_rank: usize) -> Option<Var> {
    match w.settings.family.dialects.contains(&"memref") {
        true => current(w, Kind::MemRef, least_rank..=4),
        false => current(w, Kind::Tensor, least_rank..=4),
    }
}

/// One dimension of a transferred vector.
#[derive(Clone)]
struct Lanes {
    /// The dimension of the base that it runs along. A read may have none, and then broadcasts.
    axis: Option<usize>,
    count: i64,
    is_in_bounds: bool,
}

#[derive(Clone)]
struct Transfer {
    lanes: Vec<Lanes>,
    indices: String,
    mask: Option<Var>,
    /// Whether the mask is that of a `vector.mask` around the op.
    is_wrapped: bool,
}

impl Transfer {
    /// A transfer of a vector with this shape, or of one that mostly fits in the base.
    fn new(w: &Writer, base: &Ty, shape: Option<Vec<i64>>) -> Option<Transfer> {
        let usual_rank = || {
            w.one_of([
                base.rank(),
                base.rank(),
                1 + w.below(base.rank()),
                w.below(base.rank() + 1),
            ])
            .min(base.rank())
        };
        let rank = shape.as_ref().map_or_else(usual_rank, Vec::len);
        let skipped = base.rank().checked_sub(rank)?;
        let axes = if w.chance(30) {
            w.permutation(base.rank())
        } else {
            Vec::from_iter(0..base.rank())
        };
        let fills = w.chance(30);
        let lanes = axes[skipped..].iter().enumerate().map(|(position, &axis)| {
            let size = base.sizes[axis].value;
            let count = match &shape {
                Some(shape) => shape[position],
                None if fills => size,
                None => w.one_of([size, size + 1, 1, w.between(1, size), w.between(1, size)]),
            };
            Lanes {
                axis: Some(axis),
                count,
                is_in_bounds: count <= size && w.chance(70),
            }
        });
        let mut transfer = Transfer {
            lanes: lanes.collect(),
            indices: String::new(),
            mask: None,
            is_wrapped: w.chance(30),
        };
        transfer.place(w, base);
        if w.chance(30) {
            transfer.toggle_mask(w);
        }
        Some(transfer)
    }

    /// Draws indices at which the transfer keeps its promises.
    fn place(&mut self, w: &Writer, base: &Ty) {
        let index = |(axis, size): (usize, &Extent)| match self
            .lanes
            .iter()
            .find(|lanes| lanes.axis == Some(axis))
        {
            Some(lanes) if lanes.is_in_bounds || w.chance(50) => {
                index_within(w, 0, (size.value - lanes.count).max(0))
            }
            Some(_) if w.chance(25) => index_within(w, 0, size.value + 1),
            _ => index_within(w, 0, size.value - 1),
        };
        self.indices = list(base.sizes.iter().enumerate().map(index));
    }

    fn toggle_mask(&mut self, w: &Writer) {
        // A mask has the order of the base's dimensions.
        let mut lanes = Vec::from_iter(
            self.lanes
                .iter()
                .filter_map(|lanes| Some((lanes.axis?, lanes.count))),
        );
        lanes.sort_unstable();
        let shape = Vec::from_iter(lanes.iter().map(|&(_, count)| count));
        self.mask = (self.mask.is_none() && !shape.is_empty()).then(|| mask(w, &shape));
    }

    /// Mostly the same transfer, and else one of the same vector that differs in one respect.
    fn nearly(&self, w: &Writer, base: &Ty) -> Option<Transfer> {
        let mut other = self.clone();
        match w.below(10) {
            0 | 1 => other.toggle_mask(w),
            2 => other.place(w, base),
            3 => other
                .lanes
                .iter_mut()
                .for_each(|lanes| lanes.is_in_bounds = false),
            4 => return Transfer::new(w, base, Some(self.shape())),
            _ => {}
        }
        Some(other)
    }

    /// The same read with its dimensions in another order, or with one more that broadcasts.
    fn rearranged(mut self, w: &Writer) -> Transfer {
        if w.chance(15) {
            self.lanes = at_positions(&self.lanes, &w.permutation(self.lanes.len()));
        }
        if w.chance(15) {
            let repeated = Lanes {
                axis: None,
                count: w.between(1, 3),
                is_in_bounds: true,
            };
            self.lanes.insert(w.below(self.lanes.len() + 1), repeated);
        }
        self
    }

    fn shape(&self) -> Vec<i64> {
        self.lanes.iter().map(|lanes| lanes.count).collect()
    }

    /// The op, from its text up to the mask and from its types.
    fn text(&self, base: &Ty, start: String, types: String, result: Option<&Ty>) -> String {
        let subscript = |lanes: &Lanes| lanes.axis.map_or("0".into(), |axis| format!("d{axis}"));
        let map = affine_map(base.rank(), self.lanes.iter().map(subscript));
        let in_bounds = list(self.lanes.iter().map(|lanes| lanes.is_in_bounds));
        let end = format!("{{in_bounds = [{in_bounds}], permutation_map = {map}}} : {types}");
        match &self.mask {
            None => format!("{start} {end}"),
            Some(mask) if self.is_wrapped => {
                let result = result.map_or(String::new(), |ty| format!(" -> {ty}"));
                format!(
                    "vector.mask {mask} {{ {start} {end} }} : {}{result}",
                    mask.ty
                )
            }
            Some(mask) => format!("{start}, {mask} {end}"),
        }
    }

    fn read(&self, w: &Writer, base: &Var) -> Option<Var> {
        let ty = Some(Ty::fixed(Vector, &self.shape(), base.ty.element)).filter(is_small)?;
        let padding = operand(w, &ty.element_type());
        let start = format!("vector.transfer_read {base}[{}], {padding}", self.indices);
        Some(w.value(
            &ty,
            self.text(&base.ty, start, format!("{}, {ty}", base.ty), Some(&ty)),
        ))
    }

    /// Writes `vector`, or any vector. Gives the new tensor, or the same buffer.
    fn write(&self, w: &Writer, base: &Var, vector: Option<Var>) -> Var {
        let vector = vector
            .unwrap_or_else(|| operand(w, &Ty::fixed(Vector, &self.shape(), base.ty.element)));
        let start = format!("vector.transfer_write {vector}, {base}[{}]", self.indices);
        let result = Some(&base.ty).filter(|ty| ty.kind == Kind::Tensor);
        let text = self.text(
            &base.ty,
            start,
            format!("{}, {}", vector.ty, base.ty),
            result,
        );
        let written = w.values(&Vec::from_iter(result.cloned()), text).pop();
        written.unwrap_or_else(|| base.clone())
    }
}

pub(super) fn read(w: &Writer) -> Option<()> {
    let base = base(w, 0)?;
    Transfer::new(w, &base.ty, None)?
        .rearranged(w)
        .read(w, &base)
        .map(drop)
}

pub(crate) fn write(w: &Writer) -> Option<()> {
    let base = base(w, 0)?;
    let fits =
        |vector: &Var| vector.ty.element == base.ty.element && vector.ty.rank() <= base.ty.rank();
    let vector = newest(w, Vector).filter(fits);
    let transfer = Transfer::new(w, &base.ty, vector.as_ref().map(|vector| vector.ty.shape()))?;
    transfer.write(w, &base, vector);
    Some(())
}

/// Reads a vector, changes it and writes it back, as the body of a vectorised reduction does.
pub(super) fn update(w: &Writer) -> Option<()> {
    let base = base(w, 1)?;
    let transfer = Transfer::new(w, &base.ty, None)?;
    let old = transfer.read(w, &base)?;
    let new = combine(w, &[operand(w, &old.ty), old]);
    transfer.nearly(w, &base.ty)?.write(w, &base, Some(new));
    Some(())
}

/// Two transfers of the same cells or nearly so, perhaps with something between them.
pub(super) fn transfer_twice(w: &Writer) -> Option<()> {
    let base = base(w, 0)?;
    let first = Transfer::new(w, &base.ty, None)?;
    let second = first.nearly(w, &base.ty)?;
    let another = || match base.ty.kind {
        Kind::Tensor => input(w, &base.ty),
        _ => super::memory::same_or_other(w, &base),
    };
    if w.chance(40) {
        let mut vector = first.read(w, &base)?;
        if w.chance(35) {
            vector = combine(w, &[vector]);
        }
        w.grow(usize::from(w.chance(15)));
        second.write(
            w,
            &if w.chance(55) {
                base.clone()
            } else {
                another()
            },
            Some(vector),
        );
        return Some(());
    }
    let mut written = first.write(w, &base, None);
    match w.below(6) {
        0 => w.grow(1),
        1 if base.ty.kind == Kind::MemRef => {
            drop(first.nearly(w, &base.ty)?.write(w, &another(), None))
        }
        1 | 2 => written = first.nearly(w, &base.ty)?.write(w, &written, None),
        _ => {}
    }
    match w.chance(65) {
        true => drop(second.rearranged(w).read(w, &written)?),
        false => drop(second.write(w, &written, None)),
    }
    Some(())
}
