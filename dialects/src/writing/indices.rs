//! Sizes, and indices that stay within them.

use super::{Extent, Kind, Role, Ty, Var, Writer, list};

/// A small size, most often the program's usual one.
pub fn size(w: &Writer) -> i64 {
    match w.chance(60) {
        true => w.settings.size,
        false => w.one_of([1, 1, 2, 2, 3, 4, 4, 5, 6]),
    }
}

/// `value`, which is dynamic as often as the program likes.
pub fn extent(w: &Writer, value: i64) -> Extent {
    Extent {
        value,
        is_dynamic: w.chance(w.settings.dynamic_share),
    }
}

/// A type of this rank, with small sizes and the program's usual element.
pub fn shape(w: &Writer, kind: Kind, rank: usize) -> Ty {
    let limit = if rank > 2 { 3 } else { i64::MAX };
    let sizes = (0..rank)
        .map(|_| size(w).min(limit))
        .map(|size| match kind {
            Kind::Vector => Extent::fixed(size),
            _ => extent(w, size),
        });
    Ty::new(kind, sizes, w.settings.element)
}

/// The constant `value`.
pub fn index(w: &Writer, value: i64) -> Var {
    w.at_entry(|| {
        w.find(|known| known.range == Some((value, value)) && known.role == Role::Symbol)
            .unwrap_or_else(|| {
                let result = w
                    .fresh(&Ty::INDEX)
                    .within(value, value)
                    .with_role(Role::Symbol);
                w.define(result, format!("arith.constant {value} : index"))
            })
    })
}

/// `value`, often in a form that no fold sees through, so that what is dynamic stays so.
fn run_time_index(w: &Writer, value: i64) -> Var {
    let is_hidden = |known: &Var| known.range == Some((value, value)) && known.role == Role::None;
    match w.find(is_hidden) {
        Some(known) if w.chance(85) => known,
        _ if w.chance(55) => index(w, value),
        _ => w.at_entry(|| {
            let (argument, bound) = (w.argument(w.fresh(&Ty::INDEX)), index(w, value));
            let at_least = w.value(
                &Ty::INDEX,
                format!("arith.maxsi {argument}, {bound} : index"),
            );
            let result = w.fresh(&Ty::INDEX).within(value, value);
            w.define(result, format!("arith.minsi {at_least}, {bound} : index"))
        }),
    }
}

/// An index from `low` to `high` that comes from an argument, and is a valid affine symbol.
pub fn symbol(w: &Writer, low: i64, high: i64) -> Var {
    if low >= high {
        return index(w, low);
    }
    let fresh = |low, high| {
        w.fresh(&Ty::INDEX)
            .within(low, high)
            .with_role(Role::Symbol)
    };
    w.at_entry(|| {
        let varies = |known: &Var| known.range.is_some_and(|(low, high)| low < high);
        if let Some(known) = w
            .find(|known| varies(known) && known.is_within(low, high))
            .filter(|_| w.chance(70))
        {
            return known;
        }
        let (argument, count) = (w.argument(w.fresh(&Ty::INDEX)), index(w, high - low + 1));
        let wrapped = w.define(
            fresh(0, high - low),
            format!("arith.remui {argument}, {count} : index"),
        );
        match low {
            0 => wrapped,
            _ => w.define(
                fresh(low, high),
                format!("arith.addi {wrapped}, {} : index", index(w, low)),
            ),
        }
    })
}

/// An index from `low` to `high`, by preference one that follows an enclosing loop.
pub fn index_within(w: &Writer, low: i64, high: i64) -> Var {
    let varying = w.find(|known| {
        known
            .range
            .is_some_and(|(least, greatest)| least < greatest)
    });
    let Some((known, (least, greatest))) = varying
        .filter(|_| low < high && w.chance(80))
        .and_then(|known| Some((known.clone(), known.range?)))
    else {
        return match w.chance(w.settings.dynamic_share) {
            true => symbol(w, low, high),
            false => index(w, w.between(low, high)),
        };
    };
    let derived = |low, high, text| w.define(w.fresh(&Ty::INDEX).within(low, high), text);
    if known.is_within(low, high) && w.chance(75) {
        return known;
    }
    if greatest - least > high - low {
        let count = index(w, high - low + 1);
        let wrapped = derived(
            0,
            high - low,
            format!("arith.remui {known}, {count} : index"),
        );
        return match low {
            0 => wrapped,
            _ => derived(
                low,
                high,
                format!("arith.addi {wrapped}, {} : index", index(w, low)),
            ),
        };
    }
    let start = w.between(low, high - (greatest - least));
    let end = start + greatest - least;
    match start - least {
        _ if w.chance(20) => derived(
            start,
            end,
            format!("arith.subi {}, {known} : index", index(w, start + greatest)),
        ),
        0 => known,
        shift => derived(
            start,
            end,
            format!("arith.addi {known}, {} : index", index(w, shift)),
        ),
    }
}

/// The indices of one element, with commas between them.
pub fn indices(w: &Writer, ty: &Ty) -> String {
    list(
        ty.sizes
            .iter()
            .map(|size| index_within(w, 0, size.value - 1)),
    )
}

/// An entry of a list of offsets, sizes or strides: a number, or a value if it is dynamic.
pub fn mixed(w: &Writer, extent: Extent) -> String {
    match extent.is_dynamic {
        true => run_time_index(w, extent.value).to_string(),
        false => extent.value.to_string(),
    }
}

/// The operands that give the dynamic sizes of a new tensor or buffer.
pub fn dynamic_sizes(w: &Writer, ty: &Ty) -> String {
    let dynamic = ty.sizes.iter().filter(|size| size.is_dynamic);
    list(dynamic.map(|size| run_time_index(w, size.value)))
}

/// One size of a tensor or memref, as its `dim` op gives it.
pub fn size_of(w: &Writer, shaped: &Var, axis: usize) -> Var {
    let (ty, size) = (&shaped.ty, shaped.ty.sizes[axis].value);
    let dialect = if ty.kind == Kind::MemRef {
        "memref"
    } else {
        "tensor"
    };
    let text = format!("{dialect}.dim {shaped}, {} : {ty}", index(w, axis as i64));
    w.define(w.fresh(&Ty::INDEX).within(size, size), text)
}

/// A strided part of a tensor or memref that lies within it.
pub struct Slice {
    pub offsets: Vec<Extent>,
    pub sizes: Vec<Extent>,
    pub strides: Vec<Extent>,
}

impl Slice {
    /// Any part of a value of this type.
    pub fn of(w: &Writer, ty: &Ty) -> Slice {
        let part = |whole: &Extent| {
            extent(
                w,
                w.one_of([
                    whole.value,
                    w.between(1, whole.value),
                    (whole.value - 1).max(1),
                ]),
            )
        };
        Slice::with_sizes(w, ty, ty.sizes.iter().map(part).collect())
    }

    /// A part with these sizes, none of which may exceed that of the type.
    pub fn with_sizes(w: &Writer, ty: &Ty, sizes: Vec<Extent>) -> Slice {
        let place = |(whole, part): (&Extent, &Extent)| {
            let widest = (whole.value - 1) / (part.value - 1).max(1);
            let stride = if w.chance(35) {
                w.between(1, widest.min(3))
            } else {
                1
            };
            let offset = w.between(0, whole.value - 1 - (part.value - 1) * stride);
            let is_dynamic = w.chance(w.settings.dynamic_share / 3);
            (
                extent(w, offset),
                Extent {
                    value: stride,
                    is_dynamic,
                },
            )
        };
        let (offsets, strides) = ty.sizes.iter().zip(&sizes).map(place).unzip();
        Slice {
            offsets,
            sizes,
            strides,
        }
    }

    /// `[offsets] [sizes] [strides]`.
    pub fn text(&self, w: &Writer) -> String {
        let [offsets, sizes, strides] = [&self.offsets, &self.sizes, &self.strides]
            .map(|extents| list(extents.iter().map(|&extent| mixed(w, extent))));
        format!("[{offsets}] [{sizes}] [{strides}]")
    }
}
