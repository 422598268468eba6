//! Cut points: replaces what the two sides of a case share by fresh variables.
//!
//! A fresh variable can take every value of the term that it replaces, and an assumption that
//! mentions anything else is dropped. So the abstraction holds wherever the case does. If it is
//! unsatisfiable then so is the case. If not, nothing follows, and the cuts move toward the inputs.

use std::collections::{BTreeMap, BTreeSet};

use foldcheck_semantics::term::{FloatPrim, Prim, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::Prover;
use super::cases::{Case, condition};
use crate::literals::{Literal, literals};

/// The most nodes of a claim that are kept while looking for what is shared.
const MAX_UNSHARED: usize = 256;

/// Which sides reach a term, as a set of bits.
pub(super) type Sides = u8;
pub(super) const BOTH: Sides = 3;

/// The two terms that a claim says differ.
pub(super) fn disequality(terms: &Terms, claim: Term) -> Option<[Term; 2]> {
    let [(atom, false)] = literals(terms, &[claim])[..] else {
        return None;
    };
    let node = terms.node(atom);
    (node.prim == Prim::Eq).then(|| [node.args()[0], node.args()[1]])
}

/// The roots of the two sides: those of a disequality, or else the claim and the assumptions.
fn sides(terms: &Terms, assumptions: &[Term], claim: Term) -> Vec<(Term, Sides)> {
    match disequality(terms, claim) {
        Some([lhs, rhs]) => vec![(lhs, 1), (rhs, 2)],
        None => assumptions
            .iter()
            .map(|&assumption| (assumption, 1))
            .chain([(claim, 2)])
            .collect(),
    }
}

/// Whether a node is a large circuit, which a proof had better do without.
pub(super) fn is_hard(terms: &Terms, term: Term) -> bool {
    use FloatPrim::{Abs, Canonical, Eq, IsInfinite, IsNan, Lt, Neg, WithNan};
    let node = terms.node(term);
    match node.prim {
        Prim::Float(prim, _) => !matches!(
            prim,
            Neg | Abs | Eq | Lt | IsNan | IsInfinite | Canonical | WithNan
        ),
        Prim::Mul | Prim::Shl | Prim::LShr | Prim::AShr => {
            terms.as_constant(node.args()[1]).is_none()
        }
        prim => matches!(
            prim,
            Prim::UDiv
                | Prim::SDiv
                | Prim::URem
                | Prim::SRem
                | Prim::UMulOverflows
                | Prim::SMulOverflows
        ),
    }
}

/// Ever finer abstractions of one case.
pub(super) struct Abstractions {
    assumptions: Vec<Literal>,
    claim: Term,
    cuts: FxHashSet<Term>,
    refinements: u32,
}

impl Abstractions {
    /// Starts by cutting at the outermost shared terms.
    pub fn new(
        prover: &mut Prover,
        terms: &mut Terms,
        assumptions: &[Term],
        claim: Term,
    ) -> Abstractions {
        let assumptions = prover.decided_literals(terms, assumptions);
        let atoms: Vec<Term> = assumptions.iter().map(|&(atom, _)| atom).collect();
        let mut queue = BTreeMap::<Term, Sides>::new();
        for (root, side) in sides(terms, &atoms, claim) {
            *queue.entry(root).or_default() |= side;
        }
        let counts = |reached: Sides| reached != 1 || atoms.is_empty();
        let (mut cuts, mut unshared) = (FxHashSet::default(), 0);
        // Users are newer than their arguments, so a term's sides are complete when it is taken.
        while let Some((term, reached)) = queue.pop_last() {
            if reached == BOTH || (counts(reached) && unshared >= MAX_UNSHARED) {
                cuts.insert(term);
                continue;
            }
            unshared += usize::from(counts(reached));
            for &arg in terms.node(term).args() {
                *queue.entry(arg).or_default() |= reached;
            }
        }
        cuts.retain(|&cut| !terms.node(cut).args().is_empty());
        Abstractions {
            assumptions,
            claim,
            cuts,
            refinements: 0,
        }
    }

    /// A condition in normal form with its outermost large circuits hidden, if it has any.
    pub fn skeleton(prover: &mut Prover, terms: &mut Terms, condition: Term) -> Option<Term> {
        let mut cuts: FxHashSet<Term> = terms.reachable(&[condition]).into_iter().collect();
        cuts.retain(|&term| is_hard(terms, term));
        let skeleton = Abstractions {
            assumptions: Vec::new(),
            claim: condition,
            cuts,
            refinements: 0,
        };
        (!skeleton.cuts.is_empty()).then(|| skeleton.current(prover, terms).residual)
    }

    /// Moves cuts down. False if there is no finer abstraction worth trying.
    pub fn refine(&mut self, terms: &Terms) -> bool {
        let is_view = |term| {
            terms.width(term) == 1
                || matches!(terms.node(term).prim, Prim::Float(FloatPrim::Canonical, _))
        };
        let is_easy = |term| !is_hard(terms, term);
        loop {
            self.refinements += 1;
            let moved = match self.refinements {
                // A view of a value says most together with that value.
                1 => self.expose(terms, &is_view, &is_view),
                2 => self.expose(terms, &is_easy, &is_view),
                3 => self.expose(terms, &is_easy, &is_easy),
                4 | 5 => self.expose(terms, &|_| true, &is_easy),
                _ => return false,
            };
            if moved {
                return true;
            }
        }
    }

    /// Lifts the cuts that `first` accepts, and below them goes on through what `further` accepts.
    fn expose(
        &mut self,
        terms: &Terms,
        first: &dyn Fn(Term) -> bool,
        further: &dyn Fn(Term) -> bool,
    ) -> bool {
        let mut lifted: BTreeSet<Term> = self.cuts.extract_if(|&cut| first(cut)).collect();
        let mut exposed = 0;
        while let Some(term) = lifted.pop_last() {
            exposed += 1;
            for &arg in terms
                .node(term)
                .args()
                .iter()
                .filter(|&&arg| !terms.node(arg).args().is_empty())
            {
                if exposed < MAX_UNSHARED && further(arg) && !self.cuts.contains(&arg) {
                    lifted.insert(arg);
                } else {
                    self.cuts.insert(arg);
                }
            }
        }
        exposed > 0
    }

    /// The claim above the cuts, with those assumptions that speak of nothing else.
    pub fn current(&self, prover: &mut Prover, terms: &mut Terms) -> Case {
        let mut images = FxHashMap::default();
        let claim = self
            .image(prover, terms, self.claim, &mut images, true)
            .expect("new unknowns are allowed");
        let mut assumptions = Vec::new();
        for &(atom, holds) in &self.assumptions {
            if let Some(atom) = self.image(prover, terms, atom, &mut images, false) {
                assumptions.push(condition(terms, (atom, holds)));
            }
        }
        prover.case(terms, assumptions, claim)
    }

    /// `root` with unknowns for the cuts. Nothing if that takes a new unknown and may not.
    fn image(
        &self,
        prover: &mut Prover,
        terms: &mut Terms,
        root: Term,
        images: &mut FxHashMap<Term, Option<Term>>,
        allow_new: bool,
    ) -> Option<Term> {
        let mut stack = vec![root];
        while let Some(&term) = stack.last() {
            let node = terms.node(term);
            let image = if let Some(&image) = images.get(&term) {
                image
            } else if self.cuts.contains(&term) {
                allow_new.then(|| prover.unknown_like(terms, term))
            } else if node.args().is_empty() {
                (allow_new || terms.as_constant(term).is_some()).then_some(term)
            } else if let Some(&arg) = node.args().iter().find(|arg| !images.contains_key(arg)) {
                stack.push(arg);
                continue;
            } else {
                let args: Option<SmallVec<[Term; 3]>> =
                    node.args().iter().map(|arg| images[arg]).collect();
                args.map(|args| terms.apply(node.prim, &args, node.width))
            };
            images.insert(term, image);
            stack.pop();
        }
        images[&root]
    }
}

impl Prover {
    /// A new unknown that can take every value that `term` can, and is as narrow as is known.
    fn unknown_like(&mut self, terms: &mut Terms, term: Term) -> Term {
        let width = terms.width(term);
        let normal = self.plain.normalise(terms, term);
        if let Some(canonical) = self.canonical_like(terms, normal) {
            let unknown = terms.variable(width);
            return terms.apply(canonical, &[unknown], width);
        }
        let Some(facts) = self.plain.facts(terms, normal) else {
            return terms.variable(width);
        };
        let bits = |value: u128| u128::BITS - value.leading_zeros();
        let (min, max) = facts.range.signed_bounds();
        let (unsigned, signed) = (
            bits(facts.range.unsigned_bounds().1),
            bits(max.max(!min) as u128) + 1,
        );
        let unknown = terms.variable(unsigned.min(signed));
        if unsigned <= signed {
            terms.resize_unsigned(unknown, width)
        } else {
            terms.resize_signed(unknown, width)
        }
    }

    /// The `Canonical` primitive that leaves a normal form as it is, if that looks like a float.
    fn canonical_like(&mut self, terms: &mut Terms, normal: Term) -> Option<Prim> {
        let arms = std::iter::successors(Some(normal), |&term| {
            let node = terms.node(term);
            let arms = node.args().get(1..).filter(|_| node.prim == Prim::Ite)?;
            arms.iter()
                .copied()
                .filter(|&arm| terms.as_constant(arm).is_none())
                .min()
        });
        let (Prim::Float(FloatPrim::Convert(format, _), _) | Prim::Float(_, format)) =
            terms.node(arms.last()?).prim
        else {
            return None;
        };
        let canonical = Prim::Float(FloatPrim::Canonical, format);
        let made = (terms.width(normal) == format.width())
            .then(|| terms.apply(canonical, &[normal], format.width()))?;
        (self.plain.normalise(terms, made) == normal).then_some(canonical)
    }

    /// The literals of the assumptions. A choice whose condition is among them gives way to its arm.
    fn decided_literals(&mut self, terms: &mut Terms, assumptions: &[Term]) -> Vec<Literal> {
        let mut pending = literals(terms, assumptions);
        let mut normal = |terms: &mut Terms, literal| {
            let condition = condition(terms, literal);
            self.plain.normalise(terms, condition)
        };
        let given: FxHashSet<Term> = pending
            .iter()
            .map(|&literal| normal(terms, literal))
            .collect();
        let (mut seen, mut decided) = (FxHashSet::default(), Vec::new());
        while let Some((atom, holds)) = pending.pop() {
            if !seen.insert((atom, holds)) {
                continue;
            }
            let node = terms.node(atom);
            let mut is_given = |literal| {
                let normal = normal(terms, literal);
                normal == Term::TRUE || given.contains(&normal)
            };
            let arm = match (node.prim, node.args()) {
                (Prim::Ite, &[test, arm, _]) if is_given((test, true)) => arm,
                (Prim::Ite, &[test, _, arm]) if is_given((test, false)) => arm,
                (Prim::And, &[test, arm]) if is_given((test, true)) => arm,
                _ => {
                    decided.push((atom, holds));
                    continue;
                }
            };
            let arm = condition(terms, (arm, holds));
            pending.extend(literals(terms, &[arm]));
        }
        decided
    }
}
