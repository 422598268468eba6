//! Memrefs: a pointer, an offset, sizes and strides, so that every view is arithmetic.

use foldcheck_ir::{Type, TypeKind};

use crate::command::Command;
use crate::layout::CONTENTS_WIDTH;
use crate::memref_layout::{mapped_layout, stored_type, strided_layout};
use crate::term::Term;
use crate::{Datum, Extent, Indices, Lane, Layout, Lifetime, Pointer, Shaped, Step, Unsupported};

/// A memref. An unranked one has further dimensions of size 1, after its own.
#[derive(Clone, Debug)]
pub struct View {
    pub base: Pointer,
    /// In elements, as are the strides.
    pub offset: Term,
    pub sizes: Indices,
    pub strides: Indices,
    /// The number of dimensions that are its own.
    pub rank: Term,
    /// The layout of one element.
    pub element: Layout,
}

/// The cells of a view whose elements are scalars.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Window {
    /// The cell at index 0.
    pub origin: Pointer,
    pub sizes: Indices,
    /// In bytes.
    pub strides: Indices,
    pub cell_bytes: u32,
}

impl View {
    /// The value of type `ty`, which may be unranked, that holds this view.
    pub fn to_datum(&self, step: &mut Step<'_>, ty: Type) -> Result<Datum, Unsupported> {
        let Extent::Buffer(rank) = step.layout(ty)?.extent else {
            return Err(Unsupported::no_model("gives a memref with no model"));
        };
        let (sizes, strides) = (
            step.padded(&self.sizes, rank)?,
            step.padded(&self.strides, rank)?,
        );
        let lanes = [self.base.block, self.base.offset, self.offset]
            .into_iter()
            .chain(sizes)
            .chain(strides);
        let lanes = lanes.chain((!rank.is_known).then_some(self.rank));
        Ok(lanes.map(|bits| Lane::defined(step.folded(bits))).collect())
    }

    /// How many bytes one element takes.
    pub fn element_bytes(&self) -> i64 {
        self.element.elements() as i64 * i64::from(self.element.element.bytes())
    }
}

impl Step<'_> {
    /// The memref operand at `index`. It is UB for it to be poison.
    pub fn view(&mut self, index: usize) -> Result<View, Unsupported> {
        self.view_as(self.operand(index), self.operand_type(index))
    }

    /// As [`Step::view`], for any value of a memref type.
    pub fn view_as(&mut self, datum: &Datum, ty: Type) -> Result<View, Unsupported> {
        if mapped_layout(self.context(), ty).is_some() {
            return Err(Unsupported::no_model(
                "needs strides of a memref whose layout has none",
            ));
        }
        let view = self.unchecked_view(datum, ty)?;
        self.ub_if(datum.lanes()[0].poison, "the memref is poison");
        Ok(view)
    }

    pub(crate) fn unchecked_view(&mut self, datum: &Datum, ty: Type) -> Result<View, Unsupported> {
        let key = (ty, datum.lanes()[0].bits);
        let known = self
            .symbolic
            .as_ref()
            .and_then(|symbolic| symbolic.heap.views.get(&key));
        if let Some((_, view)) = known.filter(|(known, _)| known == datum) {
            return Ok(view.clone());
        }
        let view = self.unpack_view(datum, ty)?;
        if let Some(symbolic) = &mut self.symbolic {
            symbolic
                .heap
                .views
                .insert(key, (datum.clone(), view.clone()));
        }
        Ok(view)
    }

    fn unpack_view(&mut self, datum: &Datum, ty: Type) -> Result<View, Unsupported> {
        let Extent::Buffer(rank) = self.layout(ty)?.extent else {
            return Err(Unsupported::no_model("uses a memref with no model"));
        };
        let (context, dims) = (self.context(), rank.dims());
        let ty = stored_type(context, ty);
        let bits = |range: std::ops::Range<usize>| {
            datum.lanes()[range].iter().map(|lane| lane.bits).collect()
        };
        let mut view = View {
            base: Pointer::of(datum),
            offset: datum.lanes()[2].bits,
            sizes: bits(3..3 + dims),
            strides: bits(3 + dims..3 + 2 * dims),
            rank: match rank.is_known {
                true => self.index(dims as i64),
                false => datum.lanes()[3 + 2 * dims].bits,
            },
            element: self.layout(context.element_type(ty))?,
        };
        // What the type says is a constant, even in a value that a loop carries or a branch merges.
        if let (Some(shape), Some((offset, strides))) =
            (context.shape(ty), strided_layout(context, ty))
        {
            self.fix(&mut view.sizes, shape);
            self.fix(std::slice::from_mut(&mut view.offset), &[offset]);
            self.fix(&mut view.strides, &strides);
            if let TypeKind::MemRef { layout: None, .. } = context.type_kind(ty) {
                view.strides = self.row_major_strides(&view.sizes);
            }
        }
        Ok(view)
    }

    /// The row-major view of these sizes that starts at `base`.
    pub fn contiguous_view(&mut self, base: Pointer, sizes: &[Term], element: Layout) -> View {
        View {
            base,
            offset: self.index(0),
            sizes: sizes.into(),
            strides: self.row_major_strides(sizes),
            rank: self.index(sizes.len() as i64),
            element,
        }
    }

    /// The strides under which the elements of these sizes follow one another.
    pub fn row_major_strides(&mut self, sizes: &[Term]) -> Indices {
        let mut strides: Indices = sizes.iter().map(|_| self.index(1)).collect();
        for dim in (1..sizes.len()).rev() {
            strides[dim - 1] = self.product(strides[dim], sizes[dim]);
        }
        strides
    }

    /// A view of type `ty` on a new block. Strides that the type leaves open are row-major.
    pub fn allocate_view(
        &mut self,
        ty: Type,
        sizes: &[Term],
        lifetime: Lifetime,
    ) -> Result<View, Unsupported> {
        let context = self.context();
        let (Extent::Buffer(_), Some((offset, strides))) =
            (self.layout(ty)?.extent, strided_layout(context, ty))
        else {
            return Err(Unsupported::no_model("gives a memref with no model"));
        };
        let zero = self.index(0);
        let (base, element) = (
            Pointer {
                block: zero,
                offset: zero,
            },
            self.layout(context.element_type(ty))?,
        );
        let mut view = self.contiguous_view(base, sizes, element);
        let row_major = view.strides.clone();
        self.fix(std::slice::from_mut(&mut view.offset), &[offset]);
        self.fix(&mut view.strides, &strides);
        let count = if view.strides == row_major && view.offset == zero {
            self.element_count(sizes)
        } else {
            let [one, minus_one] = [1, -1].map(|number| self.index(number));
            let last: Indices = sizes
                .iter()
                .map(|&size| self.sum(size, minus_one))
                .collect();
            let position = self.position(&view, &last);
            self.sum(position, one)
        };
        self.assume_count_fits(sizes, view.element_bytes());
        let element_bytes = self.index(view.element_bytes());
        let bytes = self.product(count, element_bytes);
        let wraps = self.mul_overflows_signed(count, element_bytes);
        self.approximate_if(wraps, "allocates more bytes than `index` can count");
        view.base = self.allocate(bytes, lifetime)?;
        if self.symbolic.is_some() {
            self.note_root(&view);
        }
        Ok(view)
    }

    /// How many elements from its base a view has the element at `index`.
    pub fn position(&mut self, view: &View, index: &[Term]) -> Term {
        index
            .iter()
            .zip(&view.strides)
            .fold(view.offset, |position, (&index, &stride)| {
                let distance = self.product(index, stride);
                self.sum(position, distance)
            })
    }

    /// Where a view has the element at `index`.
    pub fn address(&mut self, view: &View, index: &[Term]) -> Pointer {
        if let Some(offset) = self.constant_address(view, index) {
            return Pointer {
                offset: self.index(offset),
                ..view.base
            };
        }
        let (position, element_bytes) =
            (self.position(view, index), self.index(view.element_bytes()));
        let bytes = self.product(position, element_bytes);
        view.base.advanced(self, bytes)
    }

    /// What [`Step::address`] folds to, without a term for each partial sum.
    fn constant_address(&mut self, view: &View, index: &[Term]) -> Option<i64> {
        let mut position = self.known(view.offset)?;
        for (&index, &stride) in index.iter().zip(&view.strides) {
            position = position.wrapping_add(self.known(index)?.wrapping_mul(self.known(stride)?));
        }
        Some(
            self.known(view.base.offset)?
                .wrapping_add(position.wrapping_mul(view.element_bytes())),
        )
    }

    /// The bits of an index at which a view is accessed. It is UB for it to be poison or out of bounds.
    pub fn checked_index(&mut self, view: &View, index: &[Lane]) -> Indices {
        let poison = self.any(index.iter().map(|lane| lane.poison));
        self.ub_if(poison, "an index is poison");
        let bits: Indices = index.iter().map(|lane| lane.bits).collect();
        let is_within = self.is_within(&bits, &view.sizes);
        let is_outside = self.negation(is_within);
        self.ub_if(is_outside, "an index is out of bounds");
        bits
    }

    /// The element of a view at `index`, which is read only where `when` holds.
    pub fn load_at(
        &mut self,
        view: &View,
        index: &[Lane],
        when: Term,
    ) -> Result<Datum, Unsupported> {
        self.guarded_by(when, |step| {
            let index = step.checked_index(view, index);
            let pointer = step.address(view, &index);
            step.through(view, &index, |step| {
                step.load(pointer, view.element, Term::TRUE)
            })
        })
    }

    /// Writes the element of a view at `index`, where `when` holds.
    pub fn store_at(
        &mut self,
        view: &View,
        index: &[Lane],
        value: &Datum,
        when: Term,
    ) -> Result<(), Unsupported> {
        self.guarded_by(when, |step| {
            let index = step.checked_index(view, index);
            let pointer = step.address(view, &index);
            step.through(view, &index, |step| {
                step.store(pointer, view.element, value, Term::TRUE)
            })
        })
    }

    /// Tells the symbolic executor that the accesses of `work` are to an element within a view.
    fn through<T>(&mut self, view: &View, index: &[Term], work: impl FnOnce(&mut Self) -> T) -> T {
        if self.symbolic.is_some() {
            self.set_route(Some((view, index)));
        }
        let outcome = work(self);
        if self.symbolic.is_some() {
            self.set_route(None);
        }
        outcome
    }

    pub(crate) fn window(&mut self, view: &View) -> Result<Window, Unsupported> {
        if view.element.extent != Extent::Scalar {
            return Err(Unsupported::no_model(
                "takes all of a memref whose elements are not scalars",
            ));
        }
        let cell_bytes = view.element.element.bytes();
        let bytes = self.index(cell_bytes.into());
        Ok(Window {
            origin: self.address(view, &[]),
            sizes: view.sizes.clone(),
            strides: view
                .strides
                .iter()
                .map(|&stride| self.product(stride, bytes))
                .collect(),
            cell_bytes,
        })
    }

    /// What a view holds now.
    pub fn read_view(&mut self, view: &View) -> Result<Shaped, Unsupported> {
        let (window, element) = (self.window(view)?, view.element.element);
        let contents = if self.symbolic.is_some() {
            self.read_window(window, element.width())?
        } else {
            let result = self.variable(CONTENTS_WIDTH);
            self.record(Command::ReadWindow {
                window,
                width: element.width(),
                result,
            });
            result
        };
        Ok(Shaped::of_contents(
            Lane::defined(contents),
            view.sizes.clone(),
            view.rank,
            element,
        ))
    }

    /// Stores every element of `source`, which must have the sizes of the view.
    pub fn write_view(&mut self, view: &View, source: &Shaped) -> Result<(), Unsupported> {
        self.require_writing()?;
        let (window, contents) = (self.window(view)?, self.contents_of(source)?);
        match self.symbolic {
            Some(_) => self.write_window(window, contents, source.element.width())?,
            None => self.record(Command::WriteWindow { window, contents }),
        }
        Ok(())
    }

    /// Whether two views have a cell in common.
    pub fn overlap(&mut self, first: &View, second: &View) -> Result<Term, Unsupported> {
        let windows = [self.window(first)?, self.window(second)?];
        if self.symbolic.is_some() {
            return Ok(self.windows_overlap(&windows));
        }
        let result = self.variable(1);
        self.record(Command::Overlap {
            windows: Box::new(windows),
            result,
        });
        Ok(result)
    }

    /// Whether two views have a cell in common, but not each at the same index.
    pub fn overlap_in_part(&mut self, first: &View, second: &View) -> Result<Term, Unsupported> {
        let overlap = self.overlap(first, second)?;
        if overlap == Term::FALSE || first.sizes.len() != second.sizes.len() {
            return Ok(overlap);
        }
        let [first, second] = [self.window(first)?, self.window(second)?];
        let one = self.index(1);
        let mut same = vec![self.same_address(first.origin, second.origin)];
        for (dim, &size) in first.sizes.iter().enumerate() {
            let either = [
                self.equal(first.strides[dim], second.strides[dim]),
                self.equal(size, one),
            ];
            same.extend([self.any(either), self.equal(size, second.sizes[dim])]);
        }
        let same = self.all(same);
        let in_part = self.unless(overlap, same);
        Ok(self.folded(in_part))
    }
}
