//! Reads a model of runs with memory or rules as an input, for the interpreter to try.
//!
//! The solver finds the rare values that sampling misses. Its model may still be no real execution,
//! so nothing is believed until the interpreter has seen the two sides differ.

use foldcheck_semantics::symbolic::Environment;
use foldcheck_semantics::term::{Assignment, Evaluator, Term, Terms};
use foldcheck_semantics::{
    Array, Concrete, Datum, Extent, Given, Input, InputTypes, Layout, ValueType,
};

use super::bounded::Problem;
use super::session::{Session, Stop};
use super::trials;
use crate::Binding;
use crate::prover::Answer;

/// A second model is sought if the first has a size, stride or offset that is not below this.
const SMALL: i64 = 64;

/// Arguments that the model puts fewer bytes apart than this are given one block.
const NEAR: u64 = 1 << 16;

/// Tries `model`, or one with small shapes. A counterexample ends the comparison; otherwise this
/// gives the input that was tried.
pub(super) fn try_model(
    session: &mut Session<'_>,
    problem: &Problem<'_>,
    mut model: Assignment,
) -> Result<Option<Vec<Binding>>, Stop> {
    let is_small = has_small_shapes(session);
    if !Evaluator::new(&model).holds(session.terms, is_small)
        && let Answer::Satisfiable(small, _) = problem.search_wrong(session, is_small)
    {
        model = small;
    }
    let mut reader = Reader {
        terms: session.terms,
        environment: session.environment,
        evaluator: Evaluator::new(&model),
    };
    let leaves: Vec<(Datum, Layout)> = session
        .interface
        .arguments_with_layouts()
        .flat_map(|(datum, layout)| leaves(datum, layout))
        .collect();
    let found = trials::Candidate::new(session, |types, input| reader.fill(&leaves, types, input));
    found.map_or(Ok(None), |candidate| candidate.try_out(session))
}

/// A value, with each struct replaced by its fields.
fn leaves(datum: &Datum, layout: Layout) -> Vec<(Datum, Layout)> {
    let Extent::Fields(fields) = layout.extent else {
        return vec![(datum.clone(), layout)];
    };
    let mut lanes = datum.lanes().iter().copied();
    let of_field =
        |&field: &Layout| leaves(&lanes.by_ref().take(field.lanes().count()).collect(), field);
    fields.iter().flat_map(of_field).collect()
}

fn has_small_shapes(session: &mut Session<'_>) -> Term {
    let terms = &mut *session.terms;
    let shaped = session
        .interface
        .arguments_with_layouts()
        .filter(|(_, layout)| matches!(layout.extent, Extent::Rule(_) | Extent::Buffer(_)));
    let numbers = shaped
        .flat_map(|(datum, _)| &datum.lanes()[1..])
        .map(|lane| lane.bits);
    let mut conditions = Vec::new();
    for number in numbers.chain(session.environment.used_vscale()) {
        if terms.as_constant(number).is_none() {
            let limit = terms.int_like(number, SMALL);
            conditions.push(terms.ult(number, limit));
        }
    }
    terms.all(conditions)
}

struct Reader<'r> {
    terms: &'r Terms,
    environment: &'r Environment,
    evaluator: Evaluator<'r>,
}

impl Reader<'_> {
    fn number(&mut self, term: Term) -> i64 {
        self.evaluator
            .value(self.terms, term)
            .to_i64()
            .unwrap_or_default()
    }

    fn numbers(&mut self, datum: &Datum, first: usize, count: usize) -> Vec<i64> {
        datum.lanes()[first..first + count]
            .iter()
            .map(|lane| self.number(lane.bits))
            .collect()
    }

    fn fill(&mut self, leaves: &[(Datum, Layout)], types: &InputTypes, input: &mut Input) {
        input.vscale = self
            .environment
            .used_vscale()
            .map_or(input.vscale, |vscale| self.number(vscale) as u64);
        // Each buffer, with its storage and its distance in bytes from the first buffer there.
        let mut placed = Vec::new();
        for (leaf, ((datum, layout), ty)) in leaves.iter().zip(&types.leaves).enumerate() {
            match (layout.extent, &mut input.leaves[leaf]) {
                (Extent::Scalar | Extent::Fixed(_), given) => {
                    *given =
                        Given::Lanes(Concrete::evaluate(datum, self.terms, &mut self.evaluator))
                }
                (Extent::Rule(_), Given::Array(array)) => self.read_tensor(datum, *layout, array),
                (Extent::Buffer(_), Given::Array(array)) => placed.extend(
                    self.read_buffer(datum, ty, array)
                        .map(|place| (leaf, place)),
                ),
                _ => {}
            }
        }
        for &(leaf, (storage, base)) in &placed {
            let near = || {
                placed
                    .iter()
                    .filter(|(_, other)| other.0 == storage && other.1.unsigned_abs() < NEAR)
            };
            let array = input.leaves[leaf].as_array_mut().expect("it was placed");
            (array.block, array.base) = (None, 0);
            if base.unsigned_abs() < NEAR && near().count() > 1 {
                let lowest = near().map(|(_, other)| other.1).min().unwrap_or(base);
                array.base = ((base - lowest) / types.leaves[leaf].element_bytes().max(1)) as u64;
                array.block = Some(storage.as_u32().into());
            }
        }
    }

    /// The sizes that start at lane `first`, without those that an unranked value does not have.
    fn sizes(&mut self, datum: &Datum, layout: Layout, first: usize) -> Vec<u64> {
        let (Extent::Rule(rank) | Extent::Buffer(rank)) = layout.extent else {
            return Vec::new();
        };
        let own = match rank.is_known {
            true => rank.dims(),
            false => self.numbers(datum, datum.lanes().len() - 1, 1)[0] as usize,
        };
        self.numbers(datum, first, own)
            .into_iter()
            .map(|size| size as u64)
            .collect()
    }

    fn read_tensor(&mut self, datum: &Datum, layout: Layout, array: &mut Array) {
        array.sizes = self.sizes(datum, layout, 1);
        for read in self
            .environment
            .entry_reads()
            .iter()
            .filter(|read| read.handle == datum.lanes()[0].bits)
        {
            let index = read
                .index
                .iter()
                .take(array.sizes.len())
                .map(|&part| self.number(part) as u64)
                .collect();
            let value = Concrete::evaluate(&read.lane.into(), self.terms, &mut self.evaluator);
            array.cells.insert(index, value.lanes()[0].clone());
        }
    }

    fn read_buffer(
        &mut self,
        datum: &Datum,
        ty: &ValueType,
        array: &mut Array,
    ) -> Option<(Term, i64)> {
        let Extent::Buffer(rank) = ty.layout.extent else {
            return None;
        };
        array.sizes = self.sizes(datum, ty.layout, 3);
        array.strides = Some(self.numbers(datum, 3 + rank.dims(), array.sizes.len()));
        (array.offset, array.base) = (self.number(datum.lanes()[2].bits), 0);
        let (storage, base) = self
            .environment
            .placement(self.number(datum.lanes()[0].bits) as usize)?;
        let base = self.number(base);
        if array.check(ty, 1).is_ok() {
            let grid = array.grid(ty);
            let width = ty.element().width();
            for read in
                self.environment.entry_reads().iter().filter(|read| {
                    read.handle == storage && self.terms.width(read.lane.bits) == width
                })
            {
                let offset = self
                    .number(read.index[0])
                    .wrapping_sub(base)
                    .wrapping_add(grid.base);
                let value = Concrete::evaluate(&read.lane.into(), self.terms, &mut self.evaluator);
                array.cells.extend(
                    grid.index_at(offset as u64)
                        .map(|index| (index, value.lanes()[0].clone())),
                );
            }
        }
        Some((storage, base))
    }
}
