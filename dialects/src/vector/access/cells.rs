//! Which cell of a tensor or memref each element of a vector is read from or written to.

use foldcheck_ir::{Type, TypeKind};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Element, Extent, Flow, Indices, Lane, Layout, OpenPoint, Shaped, Step, Unsupported, View,
    each_index,
};

use super::{is_misaligned, note_misaligned};
use crate::meaning;
use crate::vector::dimensions;
use crate::vector::mask::Mask;
use crate::vector::transfer::Permutation;

pub(super) const OUT_OF_BOUNDS: &str = "an index is out of bounds";

/// What is read or written. Its elements are scalars.
pub(super) enum Base {
    Tensor(Shaped),
    Buffer(View),
}

impl Base {
    /// Whether it has several rows, each of which starts where the last one ends.
    pub fn has_adjoining_rows(&self, step: &mut Step<'_>) -> bool {
        self.sizes().len() > 1
            && match self {
                Base::Tensor(_) => true,
                Base::Buffer(view) => view.strides == step.row_major_strides(&view.sizes),
            }
    }

    pub fn sizes(&self) -> &[Term] {
        match self {
            Base::Tensor(tensor) => &tensor.sizes,
            Base::Buffer(view) => &view.sizes,
        }
    }
}

/// How far from the start each element's cell is.
pub(super) enum Addressing {
    /// Each dimension of the vector runs along one of the base, or is a broadcast.
    Slice(Permutation),
    /// By its own signed offset, in the last dimension.
    Offsets(Shaped),
}

/// One op's pairing of elements with cells.
pub(super) struct Access {
    pub base: Base,
    pub start: Indices,
    pub addressing: Addressing,
    /// The dimensions of the base past whose end an element is left out, with no UB.
    pub padded: Vec<usize>,
    pub masks: Vec<Mask>,
    /// Whether an element that leaves its row goes on in the next, and is not out of bounds.
    pub crosses_rows: bool,
    /// Whether O19 covers running past the end. It always covers a negative index.
    pub overrun_is_open: bool,
    /// Whether the op's `alignment` holds for each cell, and not just for the first.
    pub aligns_each: bool,
    /// When an index of the start is poison.
    has_poison_start: Term,
    /// Whether O19 is read so that what is out of bounds gives poison.
    gives_poison: bool,
    pub vector: Type,
    pub sizes: Indices,
}

/// The cell of one element.
pub(super) struct Place {
    pub cell: Indices,
    /// Whether the element is read or written.
    pub is_active: Term,
    /// Whether it is out of bounds, where that is not UB.
    pub is_poison: Term,
}

/// `view` with the dimensions of its elements, which are vectors of this shape, after its own.
fn with_scalar_cells(step: &mut Step<'_>, mut view: View, shape: &[i64]) -> View {
    let inner = step.indices(shape);
    let count = step.element_count(&inner);
    for term in view.strides.iter_mut().chain([&mut view.offset]) {
        *term = step.product(*term, count);
    }
    view.strides.extend(step.row_major_strides(&inner));
    view.sizes.extend(inner);
    view.rank = step.index(view.sizes.len() as i64);
    view.element = Layout {
        extent: Extent::Scalar,
        ..view.element
    };
    view
}

impl Access {
    /// An access to the base at operand `position`, from the indices that follow it. Until it is
    /// given an addressing, every element has the first cell.
    pub fn new(step: &mut Step<'_>, position: usize, vector: Type) -> Result<Access, Unsupported> {
        let (context, base_type) = (step.context(), step.operand_type(position));
        let element = context.element_type(base_type);
        let is_tensor = matches!(context.type_kind(base_type), TypeKind::Tensor { .. });
        if context.element_type(element) != context.element_type(vector)
            || !dimensions(context, vector).ends_with(&dimensions(context, element))
        {
            return Err(Unsupported::no_model(
                "reads the bits of one type as another",
            ));
        }
        if !step.layout(element)?.is_exact()
            || step.layout(vector)?.element == Element::Opaque
            || is_tensor && context.is_shaped(element)
        {
            return Err(Unsupported::no_model(
                "has a base whose elements have no model",
            ));
        }
        let base = if is_tensor {
            Base::Tensor(step.shaped(position)?)
        } else {
            let view = step.view(position)?;
            Base::Buffer(with_scalar_cells(
                step,
                view,
                context.shape(element).unwrap_or_default(),
            ))
        };
        let indices = crate::affine::indices(step, position);
        let mut start: Indices = indices.iter().map(|index| index.bits).collect();
        start.resize(base.sizes().len(), step.index(0));
        Ok(Access {
            base,
            start,
            addressing: Addressing::Slice(Permutation::new()),
            padded: Vec::new(),
            masks: Vec::new(),
            crosses_rows: false,
            overrun_is_open: is_tensor,
            aligns_each: false,
            has_poison_start: step.any(indices.iter().map(|index| index.poison)),
            gives_poison: false,
            vector,
            sizes: step.static_sizes(vector)?,
        })
    }

    /// Whether every mask is set at `index`. It is poison if one is.
    pub fn is_enabled(&self, step: &mut Step<'_>, index: &[Term]) -> Result<Lane, Unsupported> {
        let mut enabled = Lane::defined(Term::TRUE);
        for mask in &self.masks {
            let bit = mask.at(step, index)?;
            enabled = Lane {
                bits: step.all([enabled.bits, bit.bits]),
                poison: step.any([enabled.poison, bit.poison]),
            };
        }
        Ok(enabled)
    }

    /// The cell of the element at `index`, and when that is poison.
    fn cell(
        &self,
        step: &mut Step<'_>,
        index: &[Term],
        is_enabled: Term,
    ) -> Result<(Indices, Term), Unsupported> {
        let mut cell = self.start.clone();
        let mut is_poison = Term::FALSE;
        match &self.addressing {
            Addressing::Slice(permutation) => {
                for (&index, &dimension) in index.iter().zip(permutation) {
                    if let Some(dimension) = dimension {
                        cell[dimension] = step.sum(cell[dimension], index);
                    }
                }
            }
            Addressing::Offsets(offsets) => {
                let (offset, width) = (step.element(offsets, index)?, step.index_width());
                let last = cell.last_mut();
                let last =
                    last.ok_or_else(|| Unsupported::no_model("has offsets into a base of rank 0"))?;
                let distance = step.resize_signed(offset.bits, width);
                (*last, is_poison) = (step.sum(*last, distance), offset.poison);
            }
        }
        if self.crosses_rows {
            let is_in_row = carry(step, &mut cell, self.base.sizes());
            if let Addressing::Offsets(_) = self.addressing {
                // By the documentation this is out of bounds, but the vectoriser relies on it.
                let crosses = step.unless(is_enabled, is_in_row);
                step.approximate_if(crosses, "has an offset that leaves its row");
            }
        }
        Ok((cell, is_poison))
    }

    /// When `cell` is past the end of a padded dimension, and when it is otherwise out of bounds.
    fn bounds(&self, step: &mut Step<'_>, cell: &[Term]) -> [Term; 2] {
        let (mut past_end, mut outside) = (Indices::new(), Indices::new());
        for (dimension, (&index, &size)) in cell.iter().zip(self.base.sizes()).enumerate() {
            let is_within = step.is_within(&[index], &[size]);
            let is_outside = step.negation(is_within);
            if self.padded.contains(&dimension) {
                past_end.push(is_outside);
                outside.push(is_negative(step, &[index]));
            } else {
                outside.push(is_outside);
            }
        }
        [step.any(past_end), step.any(outside)]
    }

    /// The place of the element at `index`. Raises the UB of accessing it.
    pub fn place(&self, step: &mut Step<'_>, index: &[Term]) -> Result<Place, Unsupported> {
        let enabled = self.is_enabled(step, index)?;
        let (cell, is_poison) = self.cell(step, index, enabled.bits)?;
        let [past_end, outside] = self.bounds(step, &cell);
        let outside = step.any([outside, is_poison]);
        let outside = step.all([enabled.bits, outside]);
        let mut is_active = step.unless(enabled.bits, past_end);
        let mut is_poison = Term::FALSE;
        if self.gives_poison {
            is_poison = step.any([self.has_poison_start, enabled.poison, outside]);
            is_active = step.unless(is_active, is_poison);
        }
        if !self.gives_poison || !self.overrun_is_open {
            let excused = if self.gives_poison {
                is_negative(step, &cell)
            } else {
                Term::FALSE
            };
            let outside = step.unless(outside, excused);
            step.ub_if(self.has_poison_start, "an index is poison");
            step.ub_if(enabled.poison, "the mask is poison");
            step.ub_if(outside, OUT_OF_BOUNDS);
        }
        if self.aligns_each {
            let misaligned = is_misaligned(step, &self.base, &cell)?;
            let misaligned = step.all([is_active, misaligned]);
            note_misaligned(step, misaligned);
        }
        Ok(Place {
            cell,
            is_active: step.folded(is_active),
            is_poison,
        })
    }

    /// The place of each element of a vector that has a lane for each.
    pub fn places(&self, step: &mut Step<'_>) -> Result<Vec<Place>, Unsupported> {
        let shape = step.context().shape(self.vector).unwrap_or_default();
        let place = |index: smallvec::SmallVec<[i64; 4]>| {
            let index = step.indices(&index);
            self.place(step, &index)
        };
        each_index(shape).map(place).collect()
    }

    /// The first and the last index of the vector. A slice is in bounds if both are.
    pub fn corners(&self, step: &mut Step<'_>) -> [Indices; 2] {
        let [zero, one] = [0, 1].map(|number| step.index(number));
        let last = self
            .sizes
            .iter()
            .map(|&size| step.difference(size, one))
            .collect();
        [Indices::from_elem(zero, self.sizes.len()), last]
    }

    /// Asks about O19, unless the access is plainly in bounds.
    pub fn consult(&mut self, step: &mut Step<'_>) -> Result<(), Unsupported> {
        let mut may_fail = self.has_poison_start != Term::FALSE || !self.masks.is_empty();
        for corner in self.corners(step) {
            if !may_fail {
                let (cell, _) = self.cell(step, &corner, Term::TRUE)?;
                may_fail = self.bounds(step, &cell)[1] != Term::FALSE;
            }
        }
        self.gives_poison = may_fail && step.takes_alternative(OpenPoint::PoisonOutOfBounds);
        Ok(())
    }

    /// The flow of an op that reads its result. `otherwise` gives the elements that are left out.
    pub fn read(
        mut self,
        step: &mut Step<'_>,
        otherwise: impl Fn(&mut Step<'_>, &[Term]) -> Result<Lane, Unsupported> + 'static,
    ) -> Result<Flow, Unsupported> {
        self.consult(step)?;
        let (ty, sizes) = (self.vector, self.sizes.clone());
        let is_total = self.masks.is_empty() && self.padded.is_empty();
        let layout = step.layout(ty)?;
        // A rule shows its UB only at the indices that a proof asks about, so it is also stated whole.
        if !layout.is_exact() && self.masks.is_empty() {
            for corner in self.corners(step) {
                self.place(step, &corner)?;
            }
        }
        let width = layout.element.width();
        meaning::result(step.tabulate(ty, &sizes, move |step, index| {
            let Place {
                cell,
                is_active,
                is_poison,
            } = self.place(step, index)?;
            let mut lane = step.either(
                is_active,
                |step| match &self.base {
                    Base::Tensor(tensor) => step.element(tensor, &cell),
                    Base::Buffer(view) => {
                        Ok(step.load_at(view, &defined(&cell), Term::TRUE)?.scalar())
                    }
                },
                |step| {
                    if is_total {
                        Ok(Lane::poison(step, width))
                    } else {
                        otherwise(step, index)
                    }
                },
            )?;
            step.poison_if(&mut lane, is_poison, OUT_OF_BOUNDS);
            Ok(lane)
        })?)
    }
}

/// Moves a `cell` that has left its row to where that is in row-major order. Gives when it had not.
fn carry(step: &mut Step<'_>, cell: &mut Indices, sizes: &[Term]) -> Term {
    let last = sizes.len() - 1;
    let is_in_row = step.is_within(&cell[last..], &sizes[last..]);
    let mut position = cell
        .iter()
        .zip(sizes)
        .fold(step.index(0), |outer, (&index, &size)| {
            let scaled = step.product(outer, size);
            step.sum(scaled, index)
        });
    for (dimension, index) in cell.iter_mut().enumerate().rev() {
        let carried = if dimension == 0 {
            position
        } else {
            step.urem(position, sizes[dimension])
        };
        position = step.udiv(position, sizes[dimension]);
        let chosen = Lane::select(
            step,
            is_in_row,
            Lane::defined(*index),
            Lane::defined(carried),
        );
        *index = step.folded(chosen.bits);
    }
    is_in_row
}

pub(super) fn defined(index: &[Term]) -> Vec<Lane> {
    index.iter().copied().map(Lane::defined).collect()
}

fn is_negative(step: &mut Step<'_>, index: &[Term]) -> Term {
    let signs: Indices = index.iter().map(|&index| step.is_negative(index)).collect();
    let any = step.any(signs);
    step.folded(any)
}
