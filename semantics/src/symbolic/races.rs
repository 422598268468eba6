//! Races between the iterations of a parallel loop (O21).
//!
//! Iterations run in order, and their accesses are noted. Where the loop is unrolled, each pair is
//! compared. Where it is cut open, the one trip is compared with a copy of itself on other unknowns.

use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

use super::Prefix;
use super::executor::Executor;
use super::graph::Graph;
use super::heap::Heap;
use super::polynomial::Address;
use crate::term::Term;
use crate::{AccessFault, Datum, OpenPoint, Step, Unsupported};
use foldcheck_ir::Op;

/// A load or a store in a parallel loop.
#[derive(Clone, Copy, Debug)]
pub struct Access {
    pub when: Term,
    /// Which of the storages that exist before the loop it is to, counted in the order of their blocks.
    pub storage: usize,
    pub address: Term,
    pub bytes: u32,
    pub is_write: bool,
    pub is_atomic: bool,
    normal: Address,
}

/// What a parallel loop that was cut open does to memory.
#[derive(Clone, Debug)]
pub struct Parallel {
    /// Each access of the trip, with when the order between it and one of some other trip may matter.
    pub accesses: Vec<(Access, Term)>,
    /// Whether a trip may abort, which in another order may come before or after other effects.
    pub may_abort: bool,
}

/// A parallel loop while it runs.
pub(super) struct Iterations {
    op: Op,
    /// The storages that exist before it.
    storages: Vec<usize>,
    /// How many accesses had been made when each trip began.
    starts: Vec<usize>,
    /// How many events had happened before it, and how many loops had been cut open.
    events: usize,
    loops: usize,
    aborts: usize,
    is_cut: bool,
}

impl Iterations {
    pub fn begin_trip(&mut self, heap: &Heap) {
        self.starts.push(heap.accesses.len());
    }

    pub fn clear(&mut self) {
        self.starts.clear();
    }
}

impl Step<'_> {
    pub(super) fn note_access(
        &mut self,
        storage: usize,
        normal: Address,
        bytes: u32,
        is_write: bool,
    ) {
        if self.heap().parallel_depth > 0 {
            let (when, address, is_atomic) = (
                self.absolutely(Term::TRUE),
                normal.to_term(self),
                self.effects.is_atomic,
            );
            self.heap().accesses.push(Access {
                when,
                storage,
                address,
                bytes,
                is_write,
                is_atomic,
                normal,
            });
        }
    }

    /// When both happen, and their order matters.
    fn conflict(&mut self, first: &Access, second: &Access) -> Term {
        if first.storage != second.storage || !(first.is_write || second.is_write) {
            return Term::FALSE;
        }
        let [own, other] = [first, second].map(|Access { normal, bytes, .. }| {
            let end = normal.offset.saturating_add((*bytes).into());
            (normal.base, normal.offset..end)
        });
        if own.0 != other.0 && self.are_apart(&own, &other) {
            return Term::FALSE;
        }
        match self.bytes_overlap((first.normal, first.bytes), (second.normal, second.bytes)) {
            Term::FALSE => Term::FALSE,
            overlap => self.all([first.when, second.when, overlap]),
        }
    }
}

impl Executor<'_, '_> {
    pub(super) fn begin_iterations(
        &mut self,
        graph: Graph<'_>,
    ) -> Result<Option<Iterations>, Unsupported> {
        let Graph::Regions(op, _) = graph else {
            return Ok(None);
        };
        if !self
            .program
            .meaning(op)?
            .is_some_and(|meaning| meaning.is_parallel)
        {
            return Ok(None);
        }
        self.heap.parallel_depth += 1;
        let own = self
            .heap
            .blocks
            .iter()
            .map(|&block| self.environment.blocks[block].storage);
        let storages = self
            .environment
            .entry
            .storages
            .iter()
            .copied()
            .chain(own)
            .collect();
        Ok(Some(Iterations {
            op,
            storages,
            starts: Vec::new(),
            events: self.run.events.len(),
            loops: self.run.loops.len(),
            aborts: self.run.aborts.len(),
            is_cut: false,
        }))
    }

    /// Raises the races of a loop that was unrolled.
    pub(super) fn end_iterations(&mut self, iterations: Iterations) -> Result<(), Unsupported> {
        let Iterations {
            op,
            starts,
            events,
            loops,
            aborts,
            is_cut,
            ..
        } = iterations;
        self.heap.parallel_depth -= 1;
        let first = starts.first().copied().unwrap_or(self.heap.accesses.len());
        let accesses = self.heap.accesses[first..].to_vec();
        if self.heap.parallel_depth == 0 {
            self.heap.accesses.clear();
        }
        if is_cut || starts.len() < 2 {
            return Ok(());
        }
        // One trip of an inner loop that was cut open cannot be compared with all the trips of another.
        let has_unseen_accesses =
            self.run.loops.len() > loops && accesses.iter().any(|access| access.is_write);
        let (is_specification, is_unknown) = (
            self.options.is_specification,
            self.run.events.len() > events || self.run.aborts.len() > aborts || has_unseen_accesses,
        );
        let mut step = self.new_step(op, &[], None);
        // The accesses of earlier trips: by storage, base and size, and then by offset.
        let mut earlier: FxHashMap<(usize, Term, u32), FxHashMap<i64, Vec<Access>>> =
            FxHashMap::default();
        let (mut races, mut unordered) = (Vec::new(), Vec::new());
        for (trip, &start) in starts.iter().enumerate() {
            let own = &accesses[start - first
                ..starts
                    .get(trip + 1)
                    .map_or(accesses.len(), |end| end - first)];
            for access in own {
                for (&(_, base, bytes), cells) in
                    earlier.iter().filter(|(key, _)| key.0 == access.storage)
                {
                    let reach = i64::from(access.bytes.max(bytes)) - 1;
                    let others: Vec<&Access> = match base == access.normal.base {
                        true => (-reach..=reach)
                            .filter_map(|distance| {
                                cells.get(&access.normal.offset.wrapping_add(distance))
                            })
                            .flatten()
                            .collect(),
                        false => cells.values().flatten().collect(),
                    };
                    for other in others
                        .into_iter()
                        .filter(|other| other.is_write || access.is_write)
                    {
                        step.charge()?;
                        let conflict = step.conflict(access, other);
                        if access.is_atomic && other.is_atomic {
                            &mut unordered
                        } else {
                            &mut races
                        }
                        .push(conflict);
                    }
                }
            }
            for access in own {
                let cell = earlier
                    .entry((access.storage, access.normal.base, access.bytes))
                    .or_default()
                    .entry(access.normal.offset)
                    .or_default();
                let is_repeated = cell.last().is_some_and(|last| {
                    (last.when, last.is_write, last.is_atomic)
                        == (access.when, access.is_write, access.is_atomic)
                });
                cell.extend((!is_repeated).then_some(*access));
            }
        }
        let races = step.any(races);
        if races != Term::FALSE && step.takes_alternative(OpenPoint::AnyOrder) {
            unordered.push(races);
        } else {
            step.ub_if(races, AccessFault::Race.reason());
        }
        // Running in order is one thing that *before* may do, but not all that *after* may.
        if !is_specification {
            let unordered = if is_unknown {
                Term::TRUE
            } else {
                step.any(unordered)
            };
            step.unmodelled_if(unordered);
        }
        self.record_effects(op);
        Ok(())
    }

    /// The accesses of a trip that started from unknowns, which `counters` tell from any other.
    pub(super) fn cut_iterations(
        &mut self,
        iterations: &mut Iterations,
        counters: &[Datum],
        entry: Prefix,
    ) -> Parallel {
        iterations.is_cut = true;
        let may_abort = self.run.aborts.len() > iterations.aborts;
        let accesses = self.heap.accesses[iterations.starts[0]..]
            .iter()
            .filter_map(|access| {
                let storage = iterations
                    .storages
                    .iter()
                    .position(|&storage| storage == access.storage)?;
                Some(Access { storage, ..*access })
            });
        let accesses: Vec<Access> = accesses.collect();
        let is_counter = |datum: &&Datum| {
            datum.lanes().len() == 1
                && self.terms.width(datum.scalar().bits) == self.options.assumptions.index_width
        };
        let counters: Vec<Term> = counters
            .iter()
            .filter(is_counter)
            .map(|datum| datum.scalar().bits)
            .collect();
        if self.options.is_specification || accesses.iter().all(|access| !access.is_write) {
            return Parallel {
                may_abort,
                accesses: accesses
                    .into_iter()
                    .map(|access| (access, Term::FALSE))
                    .collect(),
            };
        }

        // UB in the other trip is found there, so that trip may be taken to have none.
        let impossible = self.run.ub[entry.ub..]
            .iter()
            .chain(&self.run.excluded[entry.excluded..]);
        let mut roots = vec![self.terms.any(impossible.copied())];
        roots.extend(&counters);
        roots.extend(
            accesses
                .iter()
                .flat_map(|access| [access.when, access.address]),
        );
        let first_own = counters.iter().min().map_or(0, |first| first.index());
        let mut renamed = FxHashMap::default();
        for term in self.terms.reachable(&roots) {
            if self.terms.as_variable(term).is_some()
                && (term.index() >= first_own || self.environment.is_probe(term))
            {
                renamed.insert(term, self.terms.variable(self.terms.width(term)));
            }
        }
        let copy = self.terms.substitute(&roots, &renamed);
        let (other_counters, other_accesses) = copy[1..].split_at(counters.len());
        let differ: Vec<Term> = counters
            .iter()
            .zip(other_counters)
            .map(|(&own, &other)| self.terms.ne(own, other))
            .collect();
        let is_another = self.terms.any(differ);
        let is_another = self.terms.unless(is_another, copy[0]);

        let mut step = self.new_step(iterations.op, &[], None);
        let other = |(access, terms): (&Access, &[Term])| Access {
            when: terms[0],
            address: terms[1],
            normal: step.normal_address(terms[1]),
            ..*access
        };
        let others: Vec<Access> = accesses
            .iter()
            .zip(other_accesses.chunks(2))
            .map(other)
            .collect();
        let with_conflicts = |access: Access| {
            let conflicts: Vec<Term> = others
                .iter()
                .map(|other| step.conflict(&access, other))
                .collect();
            let conflict = step.any(conflicts);
            (
                access,
                if conflict == Term::FALSE {
                    conflict
                } else {
                    step.all([is_another, conflict])
                },
            )
        };
        Parallel {
            may_abort,
            accesses: accesses.into_iter().map(with_conflicts).collect(),
        }
    }
}
