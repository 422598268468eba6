//! Random simulation: evaluates a condition on corner values, its own constants and random inputs.
//!
//! It can only find assignments, so nothing here bears on a proof.

use std::time::Instant;

use cranelift_entity::EntityRef;
use foldcheck_numbers::{Bits, FloatFormat};
use foldcheck_semantics::batch::{BatchEvaluator, LANES};
use foldcheck_semantics::term::{Assignment, FloatPrim, Prim, Term, Terms};
use rustc_hash::FxHashMap;

use crate::literals::literals;
use crate::simplify::{Range, range_check};

/// Rounds for a search that costs far less than a call to the solver.
pub(super) const QUICK_ROUNDS: u64 = 3;
/// How many of a term's constants are tried as inputs.
const MAX_CONSTANTS: usize = 64;

/// The most memory that a batch might take for values that are too wide for machine integers.
const MAX_WIDE_BYTES: usize = 256 << 20;

/// Whether a batch of these terms surely fits in memory. A wide value has a heap block in each lane.
pub(super) fn fits_in_memory(terms: &Terms, reachable: &[Term]) -> bool {
    let widths = reachable.iter().map(|&term| terms.width(term) as usize);
    let bytes = widths
        .filter(|&width| width > 128)
        .map(|width| 64 + width / 8);
    bytes.sum::<usize>() * LANES <= MAX_WIDE_BYTES
}

/// Looks for an assignment under which `condition` holds, on `rounds * LANES` inputs.
pub(super) fn search(
    terms: &Terms,
    condition: Term,
    rounds: u64,
    deadline: Instant,
) -> Option<Assignment> {
    if condition == Term::TRUE {
        return Some(Assignment::default());
    }
    let reachable = terms.reachable(&[condition]);
    if !fits_in_memory(terms, &reachable) {
        return None;
    }
    let mut batch = BatchEvaluator::compile(terms, &[condition]);
    let inputs = Inputs::new(terms, &reachable, required_ranges(terms, condition));
    for round in 0..rounds {
        inputs.fill(terms, &mut batch, round);
        if !batch.run_until(Some(deadline)) {
            break;
        }
        if let Some(lane) = batch.first_true(condition) {
            return Some(batch.assignment(terms, lane));
        }
        if round >= QUICK_ROUNDS && Instant::now() > deadline {
            break;
        }
    }
    None
}

/// The ranges that variables must lie in for a condition in normal form to hold.
pub(super) fn required_ranges(terms: &Terms, condition: Term) -> FxHashMap<Term, Range> {
    let mut ranges = FxHashMap::<Term, Range>::default();
    for (term, holds) in literals(terms, &[condition]) {
        let (subject, range) = range_check(terms, term).unwrap_or((term, Range::single(1, 1)));
        let range = if holds {
            Some(range)
        } else {
            range.complement()
        };
        if let (Some(_), Some(range)) = (terms.as_variable(subject), range) {
            let known = ranges.entry(subject).or_insert(range);
            *known = known.intersect(range).unwrap_or(range);
        }
    }
    ranges
}

/// Chooses inputs for the variables of some terms.
pub(super) struct Inputs {
    /// The interesting values of each width that a variable has.
    pools: FxHashMap<u32, Vec<Bits>>,
    ranges: FxHashMap<Term, Range>,
}

impl Inputs {
    pub fn new(terms: &Terms, reachable: &[Term], ranges: FxHashMap<Term, Range>) -> Inputs {
        let mut constants = Vec::new();
        let mut formats = Vec::<FloatFormat>::new();
        let mut pools = FxHashMap::default();
        for &term in reachable.iter().rev() {
            let node = terms.node(term);
            match node.prim {
                Prim::Var(_) if node.width > 1 => {
                    pools.insert(node.width, Vec::new());
                }
                Prim::Float(FloatPrim::FromInteger { .. }, _) => {}
                Prim::Float(_, format) if !formats.contains(&format) => formats.push(format),
                _ if constants.len() >= MAX_CONSTANTS => {}
                Prim::Const(_) if node.width > 1 => {
                    constants.extend(terms.as_constant(term).cloned())
                }
                _ => {
                    let ends =
                        range_check(terms, term).map(|(_, range)| [range.start, range.end()]);
                    let width = node.args().first().map_or(0, |&arg| terms.width(arg));
                    constants.extend(
                        ends.into_iter()
                            .flatten()
                            .map(|end| Bits::from_u128(width, end)),
                    );
                }
            }
        }
        for (&width, pool) in &mut pools {
            *pool = Bits::corners(width);
            let one = Bits::one(width);
            for constant in constants
                .iter()
                .map(|constant| constant.resize_signed(width))
            {
                pool.extend([
                    constant.wrapping_sub(&one),
                    constant.wrapping_add(&one),
                    constant,
                ]);
            }
            pool.extend(
                formats
                    .iter()
                    .filter(|format| format.width() == width)
                    .flat_map(|format| format.corners()),
            );
        }
        Inputs { pools, ranges }
    }

    /// The values of `roots` on the first round of inputs, unless `deadline` comes first.
    pub fn run(
        &self,
        terms: &Terms,
        roots: &[Term],
        deadline: Option<Instant>,
    ) -> Option<BatchEvaluator> {
        let mut batch = BatchEvaluator::compile(terms, roots);
        self.fill(terms, &mut batch, 0);
        batch.run_until(deadline).then_some(batch)
    }

    /// Gives every variable new values, which depend only on the terms and on `round`.
    fn fill(&self, terms: &Terms, batch: &mut BatchEvaluator, round: u64) {
        for variable in batch.variables().to_vec() {
            let seed = round << 32 | variable.index() as u64;
            let pool = self.pools.get(&terms.width(variable));
            match (self.ranges.get(&variable), pool) {
                (Some(range), _) if range.span == 0 => {
                    let only = [Bits::from_u128(range.width, range.start)];
                    batch.fill_mixed(variable, &only, 256, seed);
                }
                (Some(&range), Some(pool)) if range.span < range.mask() / 4 => {
                    fill_within(batch, variable, range, pool, seed);
                }
                (_, Some(pool)) => {
                    batch.fill_mixed(variable, pool, [192, 240, 96][round as usize % 3], seed)
                }
                // One-bit variables are often poison flags, and one poison input hides most faults.
                (_, None) => batch.fill_mixed(
                    variable,
                    &[Bits::zero(1)],
                    [0, 224][round as usize % 2],
                    seed,
                ),
            }
        }
    }
}

fn fill_within(batch: &mut BatchEvaluator, variable: Term, range: Range, pool: &[Bits], seed: u64) {
    let mut random = fastrand::Rng::with_seed(seed);
    batch.fill_with(variable, |_| {
        let favourite = &pool[random.usize(..pool.len())];
        if range.contains(favourite.low_u128()) {
            return favourite.clone();
        }
        Bits::from_u128(
            range.width,
            range.start.wrapping_add(random.u128(..=range.span)),
        )
    });
}

/// How many inputs `rounds` rounds try.
pub(super) fn inputs_in(rounds: u64) -> u64 {
    rounds * LANES as u64
}
