//! SAT sweeping: rebuilds a case from the inputs up, making equal inner terms one term.
//!
//! Simulation only suggests which terms are equal. Two are merged if they have one normal form, or
//! once a small query has proved them equal on all inputs, so the case keeps its meaning. A rewrite
//! deep inside a function is thus proved where it is, and all that lies above it becomes shared.

use std::time::Instant;

use foldcheck_semantics::batch::LANES;
use foldcheck_semantics::term::{FloatPrim, Prim, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::cases::Case;
use super::cuts::{BOTH, Sides, disequality, is_hard};
use super::ladder::Ladder;
use super::sampling::{Inputs, fits_in_memory};

/// The most 64-bit terms whose values in all lanes are held at once, and how often that is repeated.
const TERMS_PER_PASS: usize = 1 << 16;
const MAX_PASSES: usize = 8;
/// How many earlier terms with the same samples a term is compared to.
const MAX_CANDIDATES: usize = 3;
/// How many terms with the same samples are remembered.
const MAX_CLASS: usize = 16;

/// A third side, beside the two of the claim. What only it reaches is compared with what only the
/// claim does, whichever was built first.
const ASSUMED: Sides = 4;

/// What sampling says about the candidates for merging in a case.
struct Samples {
    /// Each candidate's signature, and the sides that reach it.
    merge_candidates: FxHashMap<Term, (u64, Sides)>,
    /// The terms met so far with each signature.
    classes: FxHashMap<u64, SmallVec<[(Term, Sides); 2]>>,
}

impl Samples {
    fn of(terms: &mut Terms, case: &Case, reachable: &[Term], deadline: Instant) -> Samples {
        let (reached, merge_candidates) = (
            reaching_sides(terms, case, reachable),
            merge_candidates(terms, case, reachable),
        );
        let is_watched =
            |term: &Term| reached.contains_key(term) && merge_candidates.contains(term);
        let watched: Vec<Term> = reachable.iter().copied().filter(is_watched).collect();
        let mut samples = Samples {
            merge_candidates: FxHashMap::default(),
            classes: FxHashMap::default(),
        };
        let inputs = Inputs::new(terms, reachable, FxHashMap::default());
        let words = watched
            .iter()
            .map(|&term| terms.width(term).div_ceil(64))
            .max();
        for watched in watched
            .chunks((TERMS_PER_PASS / words.unwrap_or(1).max(1) as usize).max(1))
            .take(MAX_PASSES)
        {
            let Some(batch) = inputs.run(terms, watched, Some(deadline)) else {
                break;
            };
            for &term in watched {
                let signature = batch.signature(term);
                samples
                    .merge_candidates
                    .insert(term, (signature, reached[&term]));
                // The class of a term that never varies starts with that constant.
                samples.classes.entry(signature).or_insert_with(|| {
                    let value = batch.get(term, 0);
                    let never_varies = (1..LANES).all(|lane| batch.get(term, lane) == value);
                    never_varies
                        .then(|| (terms.constant(value), BOTH | ASSUMED))
                        .into_iter()
                        .collect()
                });
            }
        }
        samples
    }

    /// An earlier term from another side that equals `image`, the rebuilt `term`; or else `image`.
    fn merge(
        &mut self,
        term: Term,
        image: Term,
        mut are_equal: impl FnMut(Term, Term) -> bool,
    ) -> Term {
        let Some(&(signature, sides)) = self.merge_candidates.get(&term) else {
            return image;
        };
        let class = self.classes.entry(signature).or_default();
        if let Some((_, others)) = class.iter_mut().find(|(other, _)| *other == image) {
            *others |= sides;
            return image;
        }
        let is_partner = |others: Sides| match sides {
            ASSUMED => others & ASSUMED == 0,
            _ => others & !sides != 0,
        };
        let candidates = class
            .iter()
            .rev()
            .filter(|&&(_, others)| is_partner(others));
        if let Some(&(equal, _)) = candidates
            .take(MAX_CANDIDATES)
            .find(|&&(other, _)| are_equal(other, image))
        {
            return equal;
        }
        if class.len() < MAX_CLASS {
            class.push((image, sides));
        }
        image
    }
}

/// The two sides of a whole goal, guessed from the equations that were built after all its values.
fn results_compared(terms: &Terms, reachable: &[Term]) -> Vec<[Term; 2]> {
    let newest_first = reachable.iter().rev().map(|&term| terms.node(term));
    newest_first
        .take_while(|node| {
            node.width == 1 || matches!(node.prim, Prim::Float(FloatPrim::Canonical, _))
        })
        .filter(|node| node.prim == Prim::Eq)
        .map(|node| [node.args()[0], node.args()[1]])
        .collect()
}

/// The sides that reach each term.
fn reaching_sides(terms: &Terms, case: &Case, reachable: &[Term]) -> FxHashMap<Term, Sides> {
    let mut reached = FxHashMap::<Term, Sides>::default();
    let mut compared = Vec::from_iter(disequality(terms, case.claim));
    if compared.is_empty() && case.assumptions.is_empty() {
        compared = results_compared(terms, reachable);
    }
    if compared.is_empty() {
        compared.push([case.claim; 2]);
    }
    let claimed = compared
        .into_iter()
        .flat_map(|sides| sides.into_iter().zip([1, 2]));
    let assumed = case
        .assumptions
        .iter()
        .map(|&assumption| (assumption, ASSUMED));
    for (root, side) in claimed.chain(assumed) {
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

/// The terms worth comparing with others. Most steps inside the meaning of a float op matter on few
/// inputs, so samples confuse them. Among floats, only results and operands of such ops count.
fn merge_candidates(terms: &Terms, case: &Case, reachable: &[Term]) -> FxHashSet<Term> {
    let compared = disequality(terms, case.claim);
    let mut merge_candidates: FxHashSet<Term> = compared.into_iter().flatten().collect();
    let has_floats = has_floats(terms, reachable);
    for &term in reachable {
        let node = terms.node(term);
        match node.prim {
            Prim::Float(FloatPrim::WithNan, _) | Prim::Var(_) => merge_candidates.extend([term]),
            Prim::Float(FloatPrim::Canonical, _) => merge_candidates.extend(node.args()),
            _ if is_hard(terms, term) => merge_candidates.extend(node.args().iter().chain([&term])),
            _ if !has_floats && node.width > 1 => merge_candidates.extend([term]),
            _ => {}
        }
    }
    merge_candidates
}

fn has_floats(terms: &Terms, reachable: &[Term]) -> bool {
    reachable
        .iter()
        .any(|&term| matches!(terms.node(term).prim, Prim::Float(..)))
}

impl Ladder<'_> {
    /// An equivalent case. Terms with different normal forms are compared only if `by_samples`.
    pub(super) fn sat_sweep(&mut self, case: &Case, by_samples: bool) -> Case {
        let roots: Vec<Term> = case
            .assumptions
            .iter()
            .copied()
            .chain([case.claim])
            .collect();
        let reachable = self.terms.reachable(&roots);
        let by_samples = by_samples && fits_in_memory(self.terms, &reachable);
        let mut samples =
            by_samples.then(|| Samples::of(self.terms, case, &reachable, self.effort.deadline));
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
            if let Some(samples) = &mut samples {
                image = samples.merge(term, image, |lhs, rhs| {
                    known.is_none() && self.are_equal(lhs, rhs)
                });
            }
            by_normal_form.insert(normal, image);
            images.insert(term, image);
        }
        self.map_case(case, |_, term| images[&term])
    }

    /// The case in normal form, if it has floats. Its two sides may differ in the bits of their
    /// NaNs, and then only normal forms, which have dropped those, can be merged.
    pub(super) fn without_nan_choices(&mut self, case: &Case) -> Option<Case> {
        has_floats(self.terms, &self.terms.reachable(&[case.claim])).then(|| {
            self.map_case(case, |ladder, term| {
                ladder.prover.normalise(ladder.terms, term)
            })
        })
    }

    /// Replaces the parts of a case by equal terms. A disequality keeps its two sides.
    fn map_case(&mut self, case: &Case, image: impl Fn(&mut Self, Term) -> Term) -> Case {
        let assumptions = case
            .assumptions
            .iter()
            .map(|&assumption| image(self, assumption))
            .collect();
        let claim = match disequality(self.terms, case.claim) {
            Some(sides) => {
                let [lhs, rhs] = sides.map(|side| image(self, side));
                self.terms.ne(lhs, rhs)
            }
            None => image(self, case.claim),
        };
        self.prover.case(self.terms, assumptions, claim)
    }
}
