//! Rung 3, second half: rebuilds a case from the inputs up, making equal inner terms one term.
//!
//! Normal forms show some terms equal. Sampling suggests more, and a small query confirms each. A
//! rewrite deep inside a function is then proved where it is, and what lies above it is shared.

use foldcheck_semantics::lanes::{LANES, Lanes};
use foldcheck_semantics::term::{Prim, Term, Terms};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::cases::Case;
use super::cuts::{BOTH, Sides, disequality, sides};
use super::ladder::Ladder;
use super::sampling::Inputs;

/// The most terms whose values in all lanes are held at once, and how often that is repeated.
const TERMS_PER_PASS: usize = 1 << 16;
const MAX_PASSES: usize = 8;
/// How many earlier terms with the same samples a term is compared to.
const MAX_CANDIDATES: usize = 2;

/// What sampling says about the terms of a case.
#[derive(Default)]
struct Samples {
    signatures: FxHashMap<Term, u64>,
    /// The terms met so far with each signature, and the sides that reach them.
    classes: FxHashMap<u64, SmallVec<[(Term, Sides); 2]>>,
}

impl Samples {
    fn of(terms: &mut Terms, reachable: &[Term], reached: &FxHashMap<Term, Sides>) -> Samples {
        let mut samples = Samples::default();
        let watched: Vec<Term> = reachable
            .iter()
            .copied()
            .filter(|term| reached.contains_key(term))
            .collect();
        let inputs = Inputs::new(terms, reachable, FxHashMap::default());
        for watched in watched.chunks(TERMS_PER_PASS).take(MAX_PASSES) {
            let mut lanes = Lanes::compile(terms, watched);
            inputs.fill(terms, &mut lanes, 0);
            lanes.run();
            watched
                .iter()
                .for_each(|&term| samples.record(terms, &lanes, term));
        }
        samples
    }

    /// The class of a term that never varies starts with that constant.
    fn record(&mut self, terms: &mut Terms, lanes: &Lanes, term: Term) {
        let signature = lanes.signature(term);
        self.signatures.insert(term, signature);
        self.classes.entry(signature).or_insert_with(|| {
            let value = lanes.get(term, 0);
            let never_varies = (1..LANES).all(|lane| lanes.get(term, lane) == value);
            never_varies
                .then(|| (terms.constant(value), BOTH))
                .into_iter()
                .collect()
        });
    }

    fn class(&mut self, term: Term) -> Option<&mut SmallVec<[(Term, Sides); 2]>> {
        self.classes.get_mut(self.signatures.get(&term)?)
    }
}

/// The sides that reach each term.
fn reaching_sides(terms: &Terms, case: &Case, reachable: &[Term]) -> FxHashMap<Term, Sides> {
    let mut reached = FxHashMap::<Term, Sides>::default();
    for (root, side) in sides(terms, &case.assumptions, case.claim) {
        *reached.entry(root).or_default() |= side;
    }
    for term in reachable.iter().rev() {
        if let Some(&sides) = reached.get(term) {
            for &arg in terms.node(*term).args() {
                *reached.entry(arg).or_default() |= sides;
            }
        }
    }
    reached
}

impl Ladder<'_> {
    /// An equivalent case. Terms with different normal forms are compared only if `by_samples`.
    pub(super) fn sweep(&mut self, case: &Case, by_samples: bool) -> Case {
        let case = self.without_nan_choices(case);
        let roots: Vec<Term> = case
            .assumptions
            .iter()
            .copied()
            .chain([case.claim])
            .collect();
        let reachable = self.terms.reachable(&roots);
        let reached = if by_samples {
            reaching_sides(self.terms, &case, &reachable)
        } else {
            FxHashMap::default()
        };
        let mut samples = if by_samples {
            Samples::of(self.terms, &reachable, &reached)
        } else {
            Samples::default()
        };
        let compared = disequality(self.terms, case.claim);
        let mut images = FxHashMap::<Term, Term>::default();
        let mut by_normal_form = FxHashMap::<Term, Term>::default();
        for term in reachable {
            let node = self.terms.node(term);
            let args: SmallVec<[Term; 3]> = node.args().iter().map(|arg| images[arg]).collect();
            let rebuilt = if args.is_empty() {
                term
            } else {
                self.terms.apply(node.prim, &args, node.width)
            };
            let normal = self.prover.normalise(self.terms, rebuilt);
            let known = self
                .terms
                .as_constant(normal)
                .map(|_| normal)
                .or(by_normal_form.get(&normal).copied());
            let mut image = known.unwrap_or(rebuilt);
            if let (None, Some(class)) = (known, samples.class(term)) {
                let sides = reached[&term];
                let is_worth_trying =
                    sides != BOTH && (compared.is_some() || (sides == 2 && node.width > 1));
                let others = class
                    .iter()
                    .filter(|&&(_, others)| is_worth_trying && others != sides);
                match others
                    .take(MAX_CANDIDATES)
                    .find(|&&(other, _)| self.are_equal(other, rebuilt))
                {
                    Some(&(equal, _)) => image = equal,
                    None if class.len() < 4 * MAX_CANDIDATES => class.push((rebuilt, sides)),
                    None => {}
                }
            }
            by_normal_form.insert(normal, image);
            images.insert(term, image);
        }
        let assumptions = case
            .assumptions
            .iter()
            .map(|assumption| images[assumption])
            .collect();
        let claim = match compared {
            Some([lhs, rhs]) => self.terms.ne(images[&lhs], images[&rhs]),
            None => images[&case.claim],
        };
        self.prover.case(self.terms, assumptions, claim)
    }

    /// As given, floats on the two sides differ in the bits of their NaNs; in normal form they do not.
    fn without_nan_choices(&mut self, case: &Case) -> Case {
        let is_float = |&term: &Term| matches!(self.terms.node(term).prim, Prim::Float(..));
        if !self.terms.reachable(&[case.claim]).iter().any(is_float) {
            return case.clone();
        }
        let compared = disequality(self.terms, case.claim);
        let mut normalise = |term| self.prover.normalise(self.terms, term);
        let assumptions = case
            .assumptions
            .iter()
            .map(|&assumption| normalise(assumption))
            .collect();
        let claim = match compared.map(|sides| sides.map(&mut normalise)) {
            Some([lhs, rhs]) => self.terms.ne(lhs, rhs),
            None => normalise(case.claim),
        };
        Case {
            assumptions,
            claim,
            residual: case.residual,
        }
    }
}
