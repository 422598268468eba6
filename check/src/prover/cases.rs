//! Case splitting: breaks a goal at its disjunctions, and simplifies each case under its assumptions.
//!
//! The disjunction of the cases equals the goal. Within a case, each conjunct is simplified only
//! under those before it, never under itself, so the conjunction keeps its meaning.

use foldcheck_semantics::term::{Prim, Term, Terms};

use super::Prover;
use crate::literals::{Literal, literals};
use crate::simplify::range_check;

/// Simplifier steps that splitting may take: this many, and `STEPS_PER_TERM` for each term.
const BASE_STEPS: u64 = 2_000_000;
const STEPS_PER_TERM: u64 = 16;
/// After this many steps on a conjunction, only its last literal is still simplified afresh.
const MAX_REFRESH_STEPS: u64 = 20_000;

/// One way for a goal to be true.
#[derive(Clone)]
pub(super) struct Case {
    /// As the goal gave them, since that shows best what its two sides share.
    pub assumptions: Vec<Term>,
    /// What should be impossible under the assumptions.
    pub claim: Term,
    /// The conjunction of the assumptions and the claim, simplified.
    pub residual: Term,
}

pub(super) fn condition(terms: &mut Terms, (term, holds): Literal) -> Term {
    if holds { term } else { terms.not(term) }
}

/// The conditions whose disjunction is `term`.
fn alternatives(terms: &mut Terms, term: Term) -> Vec<Term> {
    let node = terms.node(term);
    if let (Prim::Ite, &[test, then, otherwise]) = (node.prim, node.args()) {
        let untrue = terms.not(test);
        return vec![terms.and(test, then), terms.and(untrue, otherwise)];
    }
    let denial = terms.not(term);
    literals(terms, &[denial])
        .into_iter()
        .map(|(term, holds)| condition(terms, (term, !holds)))
        .collect()
}

impl Prover {
    /// Cases whose disjunction is `goal`, without those that simplify to false.
    pub(super) fn open_cases(&mut self, terms: &mut Terms, goal: Term) -> Vec<Case> {
        let mut open = Vec::new();
        if self.plain.normalise(terms, goal) == Term::FALSE {
            return open;
        }
        let last_step = self.assuming.steps() + BASE_STEPS + STEPS_PER_TERM * terms.size() as u64;
        let mut pending = vec![(Vec::new(), goal)];
        while let Some((mut assumptions, mut claim)) = pending.pop() {
            while let (Prim::And, &[assumption, rest]) =
                (terms.node(claim).prim, terms.node(claim).args())
            {
                assumptions.push(assumption);
                claim = rest;
            }
            if self.assuming.steps() > last_step {
                let whole = terms.all(assumptions.iter().copied().chain([claim]));
                open.push(Case {
                    assumptions,
                    claim,
                    residual: self.plain.normalise(terms, whole),
                });
            } else if matches!(terms.node(claim).prim, Prim::Or | Prim::Ite) {
                let possible = self.possible_alternatives(terms, &assumptions, claim);
                pending.extend(
                    possible
                        .into_iter()
                        .rev()
                        .map(|claim| (assumptions.clone(), claim)),
                );
            } else {
                open.push(self.case(terms, assumptions, claim));
            }
        }
        open.retain(|case| case.residual != Term::FALSE);
        open
    }

    fn possible_alternatives(
        &mut self,
        terms: &mut Terms,
        assumptions: &[Term],
        claim: Term,
    ) -> Vec<Term> {
        let mut possible = alternatives(terms, claim);
        possible.retain(|&claim| self.plain.normalise(terms, claim) != Term::FALSE);
        if possible.len() > 1 && !assumptions.is_empty() {
            let assumed = self.normal_literals(terms, assumptions);
            if self.assume_in_turn(terms, &assumed).is_none() {
                return Vec::new();
            }
            self.assuming.refresh();
            possible.retain(|&claim| {
                let normal = self.plain.normalise(terms, claim);
                self.assuming.normalise(terms, normal) != Term::FALSE
            });
        }
        possible
    }

    /// Simplifies the claim under the assumptions, and then the assumptions under the claim.
    pub(super) fn case(&mut self, terms: &mut Terms, assumptions: Vec<Term>, claim: Term) -> Case {
        let mut conjuncts = self.normal_literals(terms, &assumptions);
        conjuncts.extend(self.normal_literals(terms, &[claim]));
        let simplified = self
            .assume_in_turn(terms, &conjuncts)
            .and_then(|mut conjuncts| {
                conjuncts.reverse();
                conjuncts.sort_by_key(|&(term, _)| is_compound(terms, term));
                self.assume_in_turn(terms, &conjuncts)
            });
        let residual = simplified.map_or(Term::FALSE, |conjuncts| {
            let conditions: Vec<Term> = conjuncts
                .into_iter()
                .map(|literal| condition(terms, literal))
                .collect();
            terms.all(conditions)
        });
        Case {
            assumptions,
            claim,
            residual,
        }
    }

    /// The literals of the normal forms, with those about inner terms first, as they help the rest.
    fn normal_literals(&mut self, terms: &mut Terms, conditions: &[Term]) -> Vec<Literal> {
        let normal: Vec<Term> = conditions
            .iter()
            .map(|&term| self.plain.normalise(terms, term))
            .collect();
        let mut found = literals(terms, &normal);
        found.sort_by_cached_key(|&(term, _)| {
            let subject = range_check(terms, term).map_or(term, |(subject, _)| subject);
            (is_compound(terms, term), subject)
        });
        found
    }

    /// Simplifies each literal under those before it, which keeps the meaning of the conjunction,
    /// and leaves them all assumed. Gives nothing if they contradict each other.
    fn assume_in_turn(&mut self, terms: &mut Terms, conjuncts: &[Literal]) -> Option<Vec<Literal>> {
        self.assuming.reset();
        let mut kept = Vec::with_capacity(conjuncts.len());
        let mut is_stale = false;
        let last_refresh = self.assuming.steps() + MAX_REFRESH_STEPS;
        for (position, &literal) in conjuncts.iter().enumerate() {
            if is_stale && (self.assuming.steps() < last_refresh || position + 1 == conjuncts.len())
            {
                self.assuming.refresh();
            }
            let original = condition(terms, literal);
            let simplified = self.assuming.normalise(terms, original);
            for literal in literals(terms, &[simplified]) {
                if literal.0 == Term::FALSE {
                    return None;
                }
                let condition = condition(terms, literal);
                self.assuming.assume(terms, condition);
                is_stale |= terms.as_variable(literal.0).is_none();
                kept.push(literal);
            }
        }
        Some(kept)
    }
}

fn is_compound(terms: &Terms, condition: Term) -> bool {
    matches!(
        terms.node(condition).prim,
        Prim::And | Prim::Xor | Prim::Ite
    )
}
