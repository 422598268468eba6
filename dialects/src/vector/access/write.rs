//! Writing a vector to the cells that an [`Access`] pairs its elements with.

use std::rc::Rc;

use foldcheck_ir::Type;
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Data, Flow, Indices, Lane, Shaped, Step, Unsupported, View};

use super::cells::{Access, Addressing, Base, OUT_OF_BOUNDS, defined};
use crate::meaning;
use crate::vector::result_type;

impl Access {
    /// The flow of an op that writes the vector at operand `position`.
    pub fn write(mut self, step: &mut Step<'_>, position: usize) -> Result<Flow, Unsupported> {
        let (value, has_lanes) = (step.shaped(position)?, step.layout(self.vector)?.is_exact());
        match (&self.base, &self.addressing) {
            (Base::Buffer(view), _) if has_lanes => {
                for (place, &lane) in self
                    .places(step)?
                    .iter()
                    .zip(step.operand(position).lanes())
                {
                    if place.is_active != Term::FALSE {
                        step.store_at(view, &defined(&place.cell), &lane.into(), place.is_active)?;
                    }
                }
            }
            (Base::Buffer(view), _) => {
                let view = view.clone();
                Rc::new(self).write_window(step, &view, value)?;
            }
            (Base::Tensor(old), Addressing::Offsets(_)) => {
                let (old, places) = (old.clone(), self.places(step)?);
                let lanes = step.operand(position).clone();
                return meaning::result(step.tabulate(
                    result_type(step),
                    self.base.sizes(),
                    move |step, cell| {
                        let mut element = step.element(&old, cell)?;
                        for (place, &lane) in places.iter().zip(lanes.lanes()) {
                            let same_cell = step.are_equal(cell, &place.cell);
                            let is_here = step.all([place.is_active, same_cell]);
                            element = Lane::select(step, is_here, lane, element);
                        }
                        Ok(element)
                    },
                )?);
            }
            (Base::Tensor(old), Addressing::Slice(_)) => {
                let old = old.clone();
                if self.masks.is_empty() {
                    self.consult(step)?;
                }
                let access = Rc::new(self);
                let is_poison = access.check_slice(step)?;
                return meaning::result(step.tabulate(
                    result_type(step),
                    &old.sizes.clone(),
                    move |step, cell| {
                        let mut lane = access
                            .overwritten(step, &value, cell, |step| step.element(&old, cell))?;
                        step.poison_if(&mut lane, is_poison, OUT_OF_BOUNDS);
                        Ok(lane)
                    },
                )?);
            }
        }
        Ok(Flow::Results(Data::new()))
    }

    /// Raises the UB of writing a slice. Gives when it is out of bounds, where that is not UB.
    fn check_slice(self: &Rc<Self>, step: &mut Step<'_>) -> Result<Term, Unsupported> {
        if self.masks.is_empty() {
            let [first, last] = self.corners(step);
            let faults = [
                self.place(step, &first)?.is_poison,
                self.place(step, &last)?.is_poison,
            ];
            return Ok(step.any(faults));
        }
        let (access, ty) = (
            self.clone(),
            step.context().with_element_type(self.vector, Type::I1),
        );
        step.tabulate(ty, &self.sizes, move |step, index| {
            Ok(Lane::defined(access.place(step, index)?.is_active))
        })?;
        Ok(Term::FALSE)
    }

    /// What `cell` holds once `value` has been written as a slice over what `old` gives.
    fn overwritten(
        &self,
        step: &mut Step<'_>,
        value: &Shaped,
        cell: &[Term],
        old: impl FnOnce(&mut Step<'_>) -> Result<Lane, Unsupported>,
    ) -> Result<Lane, Unsupported> {
        let pairs = cell.iter().zip(&self.start);
        let distances: Indices = pairs
            .map(|(&cell, &start)| step.difference(cell, start))
            .collect();
        let (zero, extents) = (step.index(0), self.extents(step));
        let index: Indices = self
            .permutation()
            .iter()
            .map(|dimension| dimension.map_or(zero, |dimension| distances[dimension]))
            .collect();
        let mut is_written = step.is_within(&distances, &extents);
        if is_written != Term::FALSE {
            let enabled = self.is_enabled(step, &index)?;
            is_written = step.all([is_written, enabled.bits]);
        }
        step.either(
            is_written,
            |step| step.element(value, &index),
            |step| old(step),
        )
    }

    fn permutation(&self) -> &[Option<usize>] {
        match &self.addressing {
            Addressing::Slice(permutation) => permutation,
            Addressing::Offsets(_) => unreachable!("offsets are written lane by lane"),
        }
    }

    /// How many cells a slice spans in each dimension of the base.
    fn extents(&self, step: &mut Step<'_>) -> Indices {
        let mut extents = Indices::from_elem(step.index(1), self.start.len());
        for (&dimension, &size) in self.permutation().iter().zip(&self.sizes) {
            if let Some(dimension) = dimension {
                extents[dimension] = size;
            }
        }
        extents
    }

    /// Writes a scalable or large vector at once, to the part of its slice that is within `view`.
    /// A cell that is masked off gets back what it held.
    fn write_window(
        self: Rc<Self>,
        step: &mut Step<'_>,
        view: &View,
        value: Shaped,
    ) -> Result<(), Unsupported> {
        self.check_slice(step)?;
        let (zero, mut window, mut first) = (step.index(0), view.clone(), Indices::new());
        for ((size, &start), extent) in window
            .sizes
            .iter_mut()
            .zip(&self.start)
            .zip(self.extents(step))
        {
            let end = step.sum(start, extent);
            let (low, high) = (
                clamp(step, start, zero, *size),
                clamp(step, end, zero, *size),
            );
            let count = step.difference(high, low);
            *size = clamp(step, count, zero, *size);
            first.push(low);
        }
        window.offset = step.position(view, &first);
        let old = (!self.masks.is_empty())
            .then(|| step.read_view(&window))
            .transpose()?;
        let contents = step.tabulate_shaped(value.element, &window.sizes, move |step, index| {
            let cell: Indices = first
                .iter()
                .zip(index)
                .map(|(&first, &index)| step.sum(first, index))
                .collect();
            self.overwritten(step, &value, &cell, |step| match &old {
                Some(old) => step.element(old, index),
                None => Ok(Lane::poison(step, value.element.width())),
            })
        })?;
        step.write_view(&window, &contents)
    }
}

fn clamp(step: &mut Step<'_>, value: Term, low: Term, high: Term) -> Term {
    let raised = meaning::Comparison::Sgt.pick(step, value, low);
    let clamped = meaning::Comparison::Slt.pick(step, raised, high);
    step.folded(clamped)
}
