//! A tensor or vector is its sizes, and a rule that gives the element at an index.
//!
//! A small vector keeps a lane for each element, and its rule is applied at once. Any other shaped
//! value keeps a handle for its contents. The interpreter fills those in, while the symbolic
//! executor applies the rule at the indices that a proof asks about.

use std::rc::Rc;
use std::sync::Arc;

use foldcheck_ir::{DYNAMIC, Type, TypeKind};
use foldcheck_numbers::Bits;
use smallvec::SmallVec;

use crate::command::{Command, ForEach};
use crate::layout::CONTENTS_WIDTH;
use crate::term::Term;
use crate::{Datum, Element, Extent, Lane, Layout, Rank, Step, Unsupported};

/// An index, or the sizes or strides of a shape. Each term is as wide as `index`.
pub type Indices = SmallVec<[Term; 4]>;

/// The values that a reduction carries.
pub type Lanes = SmallVec<[Lane; 2]>;

pub(crate) type RuleFn = dyn Fn(&mut Step<'_>, &[Term]) -> Result<Lane, Unsupported>;

pub(crate) type ReduceFn<'f> =
    dyn FnMut(&mut Step<'_>, &[Term], &[Lane]) -> Result<Lanes, Unsupported> + 'f;

/// A value whose elements can be read. An unranked one has further dimensions of size 1.
#[derive(Clone, Debug)]
pub struct Shaped {
    pub sizes: Indices,
    /// The number of dimensions that are its own.
    pub rank: Term,
    pub element: Element,
    source: Source,
}

#[derive(Clone, Debug)]
enum Source {
    Lanes(Rc<[Lane]>),
    /// If the handle is poison, so is every element.
    Contents(Lane),
}

impl Shaped {
    pub(crate) fn of_contents(
        handle: Lane,
        sizes: Indices,
        rank: Term,
        element: Element,
    ) -> Shaped {
        Shaped {
            sizes,
            rank,
            element,
            source: Source::Contents(handle),
        }
    }
}

/// Each index below some sizes, in row-major order.
pub fn each_index(sizes: &[i64]) -> impl Iterator<Item = SmallVec<[i64; 4]>> {
    let count = sizes
        .iter()
        .fold(1i64, |count, &size| count.saturating_mul(size.max(0)));
    (0..count).map(move |mut position| {
        let mut index: SmallVec<[i64; 4]> = sizes.into();
        for size in index.iter_mut().rev() {
            (*size, position) = (position % *size, position / *size);
        }
        index
    })
}

impl Step<'_> {
    /// The layout of a type whose elements are needed. A tensor of vectors has none.
    pub fn shaped_layout(&self, ty: Type) -> Result<Layout, Unsupported> {
        let (layout, most) = (
            self.layout(ty)?,
            i64::MAX >> (i64::BITS - self.index_width()),
        );
        if self
            .context()
            .shape(ty)
            .is_some_and(|shape| shape.iter().any(|&size| size > most))
        {
            return Err(Unsupported::no_model(
                "has a size that does not fit `index`",
            ));
        }
        match layout.extent == Extent::Scalar && self.context().is_shaped(ty) {
            true => Err(Unsupported::no_model("needs elements that are not scalars")),
            false => Ok(layout),
        }
    }

    /// The operand at `index`. A scalar has rank 0, and a memref is read as it is now. It is UB for
    /// a size to be poison.
    pub fn shaped(&mut self, index: usize) -> Result<Shaped, Unsupported> {
        self.shaped_as(self.operand(index), self.operand_type(index))
    }

    /// As [`Step::shaped`], for any value of type `ty`.
    pub fn shaped_as(&mut self, datum: &Datum, ty: Type) -> Result<Shaped, Unsupported> {
        if let TypeKind::MemRef { .. } = self.context().type_kind(ty) {
            let view = self.view_as(datum, ty)?;
            return self.read_view(&view);
        }
        let shaped = self.unchecked_shaped(datum, ty)?;
        if let Source::Contents(_) = shaped.source {
            let sizes = self.size_lanes(datum, ty)?;
            let poison = self.any(sizes.iter().map(|lane| lane.poison));
            self.ub_if(poison, "the shape is poison");
        }
        Ok(shaped)
    }

    pub(crate) fn unchecked_shaped(
        &mut self,
        datum: &Datum,
        ty: Type,
    ) -> Result<Shaped, Unsupported> {
        let layout = self.shaped_layout(ty)?;
        let source = match layout.extent {
            Extent::Scalar | Extent::Fixed(_) => Source::Lanes(datum.lanes().into()),
            Extent::Rule(_) => Source::Contents(datum.lanes()[0]),
            _ => {
                return Err(Unsupported::no_model(
                    "takes the elements of a value that has none",
                ));
            }
        };
        let mut sizes: Indices = self
            .size_lanes(datum, ty)?
            .iter()
            .map(|lane| lane.bits)
            .collect();
        let rank = match layout.extent {
            Extent::Rule(Rank {
                is_known: false, ..
            }) => sizes.pop().expect("the last lane is the rank"),
            _ => self.index(sizes.len() as i64),
        };
        Ok(Shaped {
            sizes,
            rank,
            element: layout.element,
            source,
        })
    }

    /// The sizes of a tensor or vector, then its rank if the type does not say. Only those that the
    /// type leaves open can be poison.
    pub fn size_lanes(
        &mut self,
        datum: &Datum,
        ty: Type,
    ) -> Result<SmallVec<[Lane; 4]>, Unsupported> {
        let Extent::Rule(_) = self.shaped_layout(ty)?.extent else {
            return Ok(self
                .static_sizes(ty)?
                .into_iter()
                .map(Lane::defined)
                .collect());
        };
        let mut sizes: SmallVec<[Lane; 4]> = datum.lanes()[1..].into();
        for (dim, size) in sizes.iter_mut().enumerate() {
            if let Some(fixed) = self.static_size(ty, dim) {
                *size = Lane::defined(fixed);
            }
        }
        Ok(sizes)
    }

    /// The sizes of a type that leaves none open. A scalable one is a multiple of `vscale`.
    pub fn static_sizes(&mut self, ty: Type) -> Result<Indices, Unsupported> {
        let context = self.context();
        let rank = context
            .shape(ty)
            .map_or(usize::from(context.is_shaped(ty)), <[i64]>::len);
        let sizes = (0..rank)
            .map(|dim| self.static_size(ty, dim))
            .collect::<Option<_>>();
        sizes.ok_or_else(|| Unsupported::no_model("needs a static shape"))
    }

    /// One size of a shaped type, unless the type leaves it open.
    pub fn static_size(&mut self, ty: Type, dim: usize) -> Option<Term> {
        let size = *self
            .context()
            .shape(ty)?
            .get(dim)
            .filter(|&&size| size != DYNAMIC)?;
        let size = self.index(size);
        Some(match self.context().type_kind(ty) {
            TypeKind::Vector { scalable, .. } if scalable[dim] => {
                let vscale = self.vscale();
                self.product(vscale, size)
            }
            _ => size,
        })
    }

    /// The factor of scalable sizes. It is an input of the program, and at least 1.
    pub fn vscale(&mut self) -> Term {
        let width = self.index_width();
        if let Some(symbolic) = &mut self.symbolic {
            symbolic.heap.is_abstract = true;
            return symbolic.environment.vscale(self.terms, width);
        }
        let result = self.variable(width);
        self.record(Command::Vscale { result });
        result
    }

    /// The element at `index`. Out of range it is junk, which must decide nothing.
    pub fn element(&mut self, shaped: &Shaped, index: &[Term]) -> Result<Lane, Unsupported> {
        let width = shaped.element.width();
        let handle = match &shaped.source {
            Source::Lanes(lanes) => return Ok(self.lane_at(lanes, &shaped.sizes, index, width)),
            Source::Contents(handle) => *handle,
        };
        let index: Indices = index.iter().map(|&index| self.folded(index)).collect();
        let lane = if self.symbolic.is_some() {
            self.read_element(handle.bits, &index, width)?
        } else {
            let result = self.new_lane(width);
            self.record(Command::Element {
                contents: handle.bits,
                index,
                result,
            });
            result
        };
        Ok(lane.tainted_by(self, &[handle]))
    }

    /// The lane at `index`, among lanes in row-major order of these constant sizes.
    pub(crate) fn lane_at(
        &mut self,
        lanes: &[Lane],
        sizes: &[Term],
        index: &[Term],
        width: u32,
    ) -> Lane {
        let Some(&first) = lanes.first() else {
            return Lane::poison(self, width);
        };
        let ([size, sizes @ ..], [outer, index @ ..]) = (sizes, index) else {
            return first;
        };
        let size = self.known(*size).expect("lanes have a constant shape") as usize;
        let mut rows = lanes.chunks(lanes.len() / size);
        if let Some(row) = self.known(*outer) {
            return self.lane_at(
                rows.nth(row as usize).unwrap_or_default(),
                sizes,
                index,
                width,
            );
        }
        let mut chosen = self.lane_at(rows.next().unwrap_or_default(), sizes, index, width);
        for (row, lanes) in (1..).zip(rows) {
            let (is_here, lane) = (
                self.eq_int(*outer, row),
                self.lane_at(lanes, sizes, index, width),
            );
            chosen = Lane::select(self, is_here, lane, chosen);
        }
        chosen
    }

    /// The value of type `ty` with these sizes, whose element at each index `rule` gives. If the
    /// type is unranked, the rank is the number of sizes.
    ///
    /// The rule may read, choose and raise UB, but not write. It gets a step for this op and these
    /// operands, and sees memory as it is now.
    pub fn tabulate(
        &mut self,
        ty: Type,
        sizes: &[Term],
        rule: impl Fn(&mut Step<'_>, &[Term]) -> Result<Lane, Unsupported> + 'static,
    ) -> Result<Datum, Unsupported> {
        self.tabulate_shared(ty, sizes, Rc::new(rule))
    }

    fn tabulate_shared(
        &mut self,
        ty: Type,
        sizes: &[Term],
        rule: Rc<RuleFn>,
    ) -> Result<Datum, Unsupported> {
        let layout = self.shaped_layout(ty)?;
        if !layout.is_exact() {
            let shaped = self.shaped_by(layout.element, sizes, rule)?;
            return self.to_datum(&shaped, ty);
        }
        let shape = self.context().shape(ty).unwrap_or_default();
        let lane = |index: SmallVec<[i64; 4]>| {
            let index = self.indices(&index);
            self.in_rule(|step| rule(step, &index))
        };
        each_index(shape).map(lane).collect()
    }

    /// As [`Step::tabulate`], for a value that has no type, such as one that is written to a view.
    pub fn tabulate_shaped(
        &mut self,
        element: Element,
        sizes: &[Term],
        rule: impl Fn(&mut Step<'_>, &[Term]) -> Result<Lane, Unsupported> + 'static,
    ) -> Result<Shaped, Unsupported> {
        self.shaped_by(element, sizes, Rc::new(rule))
    }

    fn shaped_by(
        &mut self,
        element: Element,
        sizes: &[Term],
        rule: Rc<RuleFn>,
    ) -> Result<Shaped, Unsupported> {
        let sizes: Indices = sizes.iter().map(|&size| self.folded(size)).collect();
        let contents = if self.symbolic.is_some() {
            self.define_rule(&sizes, element.width(), rule)?
        } else {
            let (each, element) = self.record_each(&sizes, |step, index| rule(step, index))?;
            let result = self.variable(CONTENTS_WIDTH);
            self.record(Command::Tabulate {
                each,
                element,
                result,
            });
            result
        };
        Ok(self.ranked(contents, sizes, element))
    }

    fn ranked(&mut self, contents: Term, sizes: Indices, element: Element) -> Shaped {
        let rank = self.index(sizes.len() as i64);
        Shaped::of_contents(Lane::defined(contents), sizes, rank, element)
    }

    /// The value of a static type `ty` that has these elements, in row-major order.
    pub fn from_lanes(&mut self, ty: Type, lanes: &[Lane]) -> Result<Datum, Unsupported> {
        let (sizes, element) = (self.static_sizes(ty)?, self.shaped_layout(ty)?.element);
        let rank = self.index(sizes.len() as i64);
        self.to_datum(
            &Shaped {
                sizes,
                rank,
                element,
                source: Source::Lanes(lanes.into()),
            },
            ty,
        )
    }

    /// As [`Step::from_lanes`], for constants. A single one stands for all elements.
    pub fn from_constants(
        &mut self,
        ty: Type,
        elements: Arc<[Bits]>,
    ) -> Result<Datum, Unsupported> {
        let (sizes, layout) = (self.static_sizes(ty)?, self.shaped_layout(ty)?);
        if layout.is_exact() {
            let elements = elements.iter().cycle().take(layout.elements());
            return Ok(elements
                .map(|bits| Lane::defined(self.constant(bits.clone())))
                .collect());
        }
        let contents = if self.symbolic.is_some() {
            self.define_constant(&sizes, elements)
        } else {
            let result = self.variable(CONTENTS_WIDTH);
            self.record(Command::Constant {
                sizes: sizes.clone(),
                elements,
                result,
            });
            result
        };
        let shaped = self.ranked(contents, sizes, layout.element);
        self.to_datum(&shaped, ty)
    }

    /// The tensor or vector of type `ty` that holds `shaped`. Between a ranked and an unranked type,
    /// dimensions of size 1 are added or dropped at the end.
    pub fn to_datum(&mut self, shaped: &Shaped, ty: Type) -> Result<Datum, Unsupported> {
        let (layout, source) = (self.shaped_layout(ty)?, shaped.clone());
        let rank = match (layout.extent, &shaped.source) {
            (Extent::Rule(rank), _) => rank,
            (Extent::Scalar | Extent::Fixed(_), Source::Lanes(lanes)) => {
                return Ok(lanes.iter().copied().collect());
            }
            (Extent::Scalar | Extent::Fixed(_), _) => {
                return self.tabulate(ty, &shaped.sizes, move |step, index| {
                    step.element(&source, index)
                });
            }
            _ => return Err(Unsupported::no_model("gives a shaped value with no model")),
        };
        let sizes = match rank.is_known && shaped.sizes.len() > rank.dims() {
            true => shaped.sizes[..rank.dims()].into(),
            false => self.padded(&shaped.sizes, rank)?,
        };
        let handle = match shaped.source {
            _ if sizes.len() != shaped.sizes.len() => {
                let reranked =
                    self.tabulate_shaped(layout.element, &sizes, move |step, index| {
                        let mut index: Indices = index.into();
                        index.resize(source.sizes.len(), step.index(0));
                        step.element(&source, &index)
                    })?;
                Lane::defined(self.contents_of(&reranked)?)
            }
            Source::Contents(handle) => handle,
            Source::Lanes(_) => Lane::defined(self.contents_of(shaped)?),
        };
        let shape = sizes
            .into_iter()
            .chain((!rank.is_known).then_some(shaped.rank));
        Ok([handle]
            .into_iter()
            .chain(shape.map(Lane::defined))
            .collect())
    }

    /// A handle for the elements of `shaped` that is not poison.
    pub(crate) fn contents_of(&mut self, shaped: &Shaped) -> Result<Term, Unsupported> {
        match &shaped.source {
            Source::Contents(handle) if handle.poison == Term::FALSE => Ok(handle.bits),
            Source::Lanes(lanes) if self.symbolic.is_none() => {
                let result = self.variable(CONTENTS_WIDTH);
                self.record(Command::Table {
                    sizes: shaped.sizes.clone(),
                    lanes: lanes.to_vec(),
                    result,
                });
                Ok(result)
            }
            _ => {
                let source = shaped.clone();
                let copy =
                    self.tabulate_shaped(shaped.element, &shaped.sizes, move |step, index| {
                        step.element(&source, index)
                    })?;
                self.contents_of(&copy)
            }
        }
    }

    /// Folds over each index below `sizes`, in row-major order. `next` gets the index and what is
    /// carried so far. It may do what a [rule](Step::tabulate) may.
    pub fn reduce(
        &mut self,
        sizes: &[Term],
        initial: &[Lane],
        mut next: impl FnMut(&mut Step<'_>, &[Term], &[Lane]) -> Result<Lanes, Unsupported>,
    ) -> Result<Lanes, Unsupported> {
        self.reduce_shared(sizes, initial, &mut next)
    }

    fn reduce_shared(
        &mut self,
        sizes: &[Term],
        initial: &[Lane],
        next: &mut ReduceFn<'_>,
    ) -> Result<Lanes, Unsupported> {
        let sizes: Indices = sizes.iter().map(|&size| self.folded(size)).collect();
        if let Some(shape) = self.expanded(&sizes) {
            return each_index(&shape).try_fold(initial.into(), |carried: Lanes, index| {
                self.charge()?;
                let index = self.indices(&index);
                self.in_rule(|step| next(step, &index, &carried))
            });
        }
        if self.symbolic.is_some() {
            return self.reduce_symbolic(&sizes, initial, next);
        }
        let carried = self.lanes_like(initial);
        let (each, next) = self.record_each(&sizes, |step, index| next(step, index, &carried))?;
        let results = self.lanes_like(initial);
        self.record(Command::Reduce {
            each,
            initial: initial.into(),
            carried,
            next,
            results: results.clone(),
        });
        Ok(results)
    }

    /// `then` where `condition` holds, and else `otherwise`. Each has its effects only where it is chosen.
    pub fn either(
        &mut self,
        condition: Term,
        then: impl FnOnce(&mut Self) -> Result<Lane, Unsupported>,
        otherwise: impl FnOnce(&mut Self) -> Result<Lane, Unsupported>,
    ) -> Result<Lane, Unsupported> {
        match self.folded(condition) {
            Term::TRUE => then(self),
            Term::FALSE => otherwise(self),
            _ => {
                let negation = self.not(condition);
                let (then, otherwise) = (
                    self.guarded_by(condition, then)?,
                    self.guarded_by(negation, otherwise)?,
                );
                Ok(Lane::select(self, condition, then, otherwise))
            }
        }
    }

    /// Records what `work` does at an unknown index.
    pub(crate) fn record_each<T>(
        &mut self,
        sizes: &[Term],
        work: impl FnOnce(&mut Self, &[Term]) -> Result<T, Unsupported>,
    ) -> Result<(ForEach, T), Unsupported> {
        let width = self.index_width();
        let index: Indices = sizes.iter().map(|_| self.variable(width)).collect();
        let (effects, outcome) = self.apart(|step| work(step, &index));
        Ok((
            ForEach {
                sizes: sizes.into(),
                index,
                effects,
            },
            outcome?,
        ))
    }

    fn in_rule<T>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.effects.is_in_rule, true);
        let outcome = work(self);
        self.effects.is_in_rule = outer;
        outcome
    }
}
