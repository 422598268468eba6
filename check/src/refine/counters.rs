//! Induction variables: carried values that grow by the same amount on every trip.
//!
//! On trip `k` such a counter is `initial + k * stride`, in wrapping arithmetic. Loops that run in
//! step share `k`, which relates counters that were shifted or scaled, and shows their residues.

use foldcheck_numbers::Bits;
use foldcheck_semantics::Datum;
use foldcheck_semantics::symbolic::{Loop, Run};
use foldcheck_semantics::term::{Assignment, Evaluator, Term, Terms};
use rustc_hash::FxHashSet;

use super::houdini::Fact;
use super::session::{Runs, Session, Substitution};

pub(super) struct Counters {
    /// By the unknown that stands for the counter's bits.
    strides: Substitution,
    /// For each loop of *before*, how many trips it has made, as wide as the widest counter.
    trips: Vec<Term>,
}

impl Counters {
    pub fn of(session: &mut Session<'_>, runs: &Runs) -> Counters {
        let mut strides = Substitution::default();
        for run in runs.both() {
            find_strides(session, run, &mut strides);
        }
        let widths = strides.keys().map(|&counter| session.terms.width(counter));
        let width = widths.max().unwrap_or(1);
        let trips = runs
            .before
            .loops
            .iter()
            .map(|_| session.terms.variable(width));
        Counters {
            trips: trips.collect(),
            strides,
        }
    }

    pub fn stride(&self, state: &Datum) -> Option<Term> {
        match state.lanes() {
            [lane] => self.strides.get(&lane.bits).copied(),
            _ => None,
        }
    }

    /// The stride of each counter of `run`, when every unknown is 1.
    pub fn sample_strides(&self, terms: &Terms, run: &Run) -> Vec<u128> {
        let slots = run.loops.iter().flat_map(|each| &each.state);
        let value = |stride: Term| {
            let one = |term| Some((terms.as_variable(term)?, Bits::one(terms.width(term))));
            let ones: Assignment = terms
                .reachable(&[stride])
                .into_iter()
                .filter_map(one)
                .collect();
            Evaluator::new(&ones).value(terms, stride).low_u128()
        };
        slots
            .filter_map(|slot| self.stride(slot))
            .map(value)
            .collect()
    }

    /// A counter on the current trip of the loop `host`, or of its partner.
    pub fn closed_form(&self, terms: &mut Terms, host: usize, initial: Term, stride: Term) -> Term {
        let trips = terms.resize_unsigned(self.trips[host], terms.width(stride));
        let distance = terms.mul(trips, stride);
        terms.add(initial, distance)
    }

    /// Candidates for what else holds in each pair of loops: the invariant of the loop of *after*,
    /// and that the distance which a counter has covered does not wrap.
    pub fn facts(&self, terms: &mut Terms, runs: &Runs, partners: &[usize]) -> Vec<Fact> {
        let mut facts = Vec::new();
        for (after, &host) in runs.after.loops.iter().zip(partners) {
            let mut conditions = vec![after.invariant];
            for own in [&runs.before.loops[host], after] {
                let stride = own.state.first().and_then(|slot| self.stride(slot));
                if let Some(stride) = stride.filter(|&stride| terms.as_constant(stride).is_some()) {
                    let trips = terms.resize_unsigned(self.trips[host], terms.width(stride));
                    let wraps = terms.mul_overflows_unsigned(trips, stride);
                    conditions.push(terms.not(wraps));
                }
            }
            conditions.retain(|&condition| condition != Term::TRUE);
            conditions.dedup();

            let trips = self.trips[host];
            let [zero, one] = [0, 1].map(|value| terms.int_like(trips, value));
            let moments = [(&after.initial, zero), (&after.next, terms.add(trips, one))];
            let [initially, next] = moments.map(|(values, count)| {
                let mut moved = state_to(after, values);
                moved.insert(trips, count);
                terms.substitute(&conditions, &moved)
            });
            facts.extend((0..conditions.len()).map(|index| Fact {
                host,
                holds: conditions[index],
                initially: initially[index],
                next: next[index],
            }));
        }
        facts
    }
}

fn state_to(of: &Loop, values: &[Datum]) -> Substitution {
    let [from, to] = [&of.state[..], values].map(|data| data.iter().flat_map(Datum::terms));
    from.zip(to).collect()
}

/// A stride may read only what cannot change while its loop runs: arguments, inputs, and the state
/// of loops that began earlier.
fn find_strides(session: &mut Session<'_>, run: &Run, strides: &mut Substitution) {
    let inputs = run.inputs.iter().map(|input| &input.value);
    let given = session.interface.arguments.iter().chain(inputs);
    let mut fixed: FxHashSet<Term> = given.flat_map(Datum::terms).collect();
    let terms = &mut *session.terms;
    for each in &run.loops {
        for (state, next) in each.state.iter().zip(&each.next) {
            let ([state], [next]) = (state.lanes(), next.lanes()) else {
                continue;
            };
            let growth = terms.sub(next.bits, state.bits);
            let stride = session.prover.normalise(terms, growth);
            let is_fixed = |term: &Term| terms.as_variable(*term).is_none() || fixed.contains(term);
            if terms.reachable(&[stride]).iter().all(is_fixed) && terms.width(stride) > 0 {
                strides.insert(state.bits, stride);
            }
        }
        fixed.extend(each.state.iter().flat_map(Datum::terms));
    }
}
