//! The offsets, sizes and strides that name a slice of a tensor or a view of a buffer.
//!
//! An op that has them ends its operands with [`OFFSET_VALUES`], [`SIZE_VALUES`] and
//! [`STRIDE_VALUES`], and has the [`PROPERTIES`]. After one other operand, its format writes them as
//! `Mixed(1, 0), Space, Mixed(2, 1), Space, Mixed(3, 2)`.

use foldcheck_ir::TypeConstraint::Index;
use foldcheck_ir::{AttrConstraint, DYNAMIC, Module, Op, PropertyDef, Type, ValueDef};
use foldcheck_semantics::term::{Term, Terms};
use foldcheck_semantics::{Datum, Indices, Step};

use crate::checks::{integers, require};
use crate::mixed;

const LIST: AttrConstraint = AttrConstraint::DenseArray(Type::I64);

/// The offsets that are numbers.
pub const OFFSETS: PropertyDef = PropertyDef::required("static_offsets", LIST);
/// The sizes that are numbers.
pub const SIZES: PropertyDef = PropertyDef::required("static_sizes", LIST);
/// The strides that are numbers.
pub const STRIDES: PropertyDef = PropertyDef::required("static_strides", LIST);
/// All three lists.
pub const PROPERTIES: &[PropertyDef] = &[OFFSETS, SIZES, STRIDES];

/// The offsets that are values.
pub const OFFSET_VALUES: ValueDef = ValueDef::variadic("offsets", Index);
/// The sizes that are values.
pub const SIZE_VALUES: ValueDef = ValueDef::variadic("sizes", Index);
/// The strides that are values.
pub const STRIDE_VALUES: ValueDef = ValueDef::variadic("strides", Index);

/// Each list of an op, with the group of operands that holds its values.
fn lists(module: &Module, op: Op) -> [(&'static PropertyDef, usize); 3] {
    let groups = module.def(op).expect("the op is known").operands.len();
    [0, 1, 2].map(|list| (&PROPERTIES[list], groups - 3 + list))
}

/// Checks that there are so many offsets, sizes and strides, and a value for each dynamic one.
pub fn verify(module: &Module, op: Op, counts: [usize; 3]) -> Result<(), String> {
    for ((property, group), wanted) in lists(module, op).into_iter().zip(counts) {
        let found = integers(module, op, property).len();
        if found != wanted {
            let name = property.name;
            return Err(format!("has {found} entries in `{name}`, not {wanted}"));
        }
        mixed::verify(module, op, property, group)?;
    }
    let sizes = integers(module, op, &SIZES);
    require(
        sizes.iter().all(|&size| size >= 0 || size == DYNAMIC),
        "needs sizes that are not negative",
    )
}

/// Which dimensions of a slice with these static sizes remain in a type of the shape `reduced`, if
/// dropping unit dimensions gives that shape. Of several unit dimensions the first that `fits` is
/// kept; it gets a dimension of the slice and one of `reduced`, so that it can compare strides.
pub fn kept_dimensions(
    sizes: &[i64],
    reduced: &[i64],
    fits: impl Fn(usize, usize) -> bool,
) -> Option<Vec<usize>> {
    let mut kept = Vec::new();
    for (dimension, &size) in sizes.iter().enumerate() {
        if reduced.get(kept.len()) == Some(&size) && (size != 1 || fits(dimension, kept.len())) {
            kept.push(dimension);
        } else if size != 1 {
            return None;
        }
    }
    (kept.len() == reduced.len()).then_some(kept)
}

/// The lists of an op while it runs.
#[derive(Clone, Debug)]
pub struct Slice {
    pub offsets: Indices,
    pub sizes: Indices,
    pub strides: Indices,
    /// Whether any entry is poison.
    pub poison: Term,
}

impl Slice {
    /// The lists of the op that is running.
    pub fn read(step: &mut Step<'_>) -> Slice {
        Slice::of(step, step.op(), step.operands())
    }

    /// The lists of `op`, which has these operands.
    pub fn of(step: &mut Step<'_>, op: Op, operands: &[Datum]) -> Slice {
        let module = step.module();
        let lanes = lists(module, op).map(|(property, group)| {
            let entries = mixed::group_entries(module, op, property, group);
            mixed::entry_lanes(step, entries, operands)
        });
        let poison = step.any(lanes.iter().flatten().map(|lane| lane.poison));
        let [offsets, sizes, strides] =
            lanes.map(|list| list.iter().map(|lane| lane.bits).collect());
        Slice {
            offsets,
            sizes,
            strides,
            poison,
        }
    }

    /// Whether the slice is poison, has a negative size, or leaves a whole of these sizes.
    pub fn is_outside(&self, step: &mut Step<'_>, whole: &[Term]) -> Term {
        let mut faults = vec![self.poison];
        for (dimension, &extent) in whole.iter().enumerate() {
            let fits = self.fits(step, dimension, extent);
            let fault = step.not(fits);
            faults.push(fault);
            if step
                .known(self.strides[dimension])
                .is_none_or(|stride| stride < 1)
            {
                // Nothing says where an empty range may lie whose stride does not move forward.
                let is_empty = step.eq_int(self.sizes[dimension], 0);
                let is_moot = step.and(is_empty, fault);
                step.approximate_if(is_moot, "has an empty range that may be out of bounds");
            }
        }
        step.any(faults)
    }

    /// An empty range may start up to one stride past the last element, which is where an empty
    /// slice at the end of a strided slice lies.
    fn fits(&self, terms: &mut Terms, dimension: usize, extent: Term) -> Term {
        let [offset, size, stride] =
            [&self.offsets, &self.sizes, &self.strides].map(|list| list[dimension]);
        let starts_within = terms.ule(offset, extent);
        if is_literally(terms, stride, 1) {
            let room = terms.sub(extent, offset);
            let has_room = terms.ule(size, room);
            return terms.and(starts_within, has_room);
        }
        let one = terms.int_like(size, 1);
        let steps = terms.sub(size, one);
        let span = terms.mul(steps, stride);
        let last = terms.add(offset, span);
        let ends = [offset, last].map(|end| terms.ult(end, extent));
        let ends_within = terms.all(ends);
        let overflows = terms.mul_overflows_signed(steps, stride);
        let full_fits = terms.unless(ends_within, overflows);
        let follows_an_element = terms.slt(last, extent);
        let goes_forward = terms.slt(last, offset);
        let follows_an_element = terms.and(follows_an_element, goes_forward);
        let empty_fits = terms.or(starts_within, follows_an_element);
        let is_empty = terms.eq_int(size, 0);
        let fits = terms.ite(is_empty, empty_fits, full_fits);
        let signs = [offset, size].map(|entry| terms.is_negative(entry));
        let is_negative = terms.any(signs);
        terms.unless(fits, is_negative)
    }

    /// Where the element at `index` of the slice lies in the whole. `index` has an entry for each
    /// of the `kept` dimensions.
    pub fn index_in_whole(&self, terms: &mut Terms, kept: &[usize], index: &[Term]) -> Indices {
        let mut whole = self.offsets.clone();
        for (&dimension, &position) in kept.iter().zip(index) {
            let (offset, stride) = (self.offsets[dimension], self.strides[dimension]);
            let distance = match is_literally(terms, stride, 1) {
                true => position,
                false => terms.mul(position, stride),
            };
            whole[dimension] = match is_literally(terms, offset, 0) {
                true => distance,
                false => terms.add(offset, distance),
            };
        }
        whole
    }

    /// Whether the element at `index` of the whole is in the slice, and its index there, over all
    /// dimensions. The slice must be within the whole and not [repeat](Slice::repeats).
    pub fn index_in_slice(&self, terms: &mut Terms, index: &[Term]) -> (Term, Indices) {
        let (mut tests, mut inner) = (Vec::new(), Indices::new());
        for (dimension, &position) in index.iter().enumerate() {
            let (offset, mut stride) = (self.offsets[dimension], self.strides[dimension]);
            let mut steps = match is_literally(terms, offset, 0) {
                true => position,
                false => terms.sub(position, offset),
            };
            if !is_literally(terms, stride, 1) {
                if terms.as_constant(stride).is_none_or(|bits| bits.is_zero()) {
                    let (is_zero, one) = (terms.eq_int(stride, 0), terms.int_like(stride, 1));
                    stride = terms.ite(is_zero, one, stride);
                }
                let remainder = terms.srem(steps, stride);
                tests.push(terms.eq_int(remainder, 0));
                steps = terms.sdiv(steps, stride);
            }
            tests.push(terms.ult(steps, self.sizes[dimension]));
            inner.push(steps);
        }
        (terms.all(tests), inner)
    }

    /// Whether a stride of 0 makes several elements of the slice one element of the whole.
    pub fn repeats(&self, terms: &mut Terms) -> Term {
        let mut repeats = Vec::new();
        for (&size, &stride) in self.sizes.iter().zip(&self.strides) {
            if terms.as_constant(stride).is_none_or(|bits| bits.is_zero()) {
                let one = terms.int_like(size, 1);
                let tests = [terms.eq_int(stride, 0), terms.slt(one, size)];
                repeats.push(terms.all(tests));
            }
        }
        terms.any(repeats)
    }
}

fn is_literally(terms: &Terms, term: Term, value: i64) -> bool {
    terms.as_constant(term).and_then(|bits| bits.to_i64()) == Some(value)
}
