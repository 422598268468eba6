//! Justifies replacing one value of *before* by one of *after*.

use std::collections::{BTreeMap, BTreeSet};

use foldcheck_numbers::FloatFormat;
use foldcheck_semantics::term::{FloatPrim, Prim, Term};
use rustc_hash::FxHashSet;

use super::sites::{Site, SiteKind};
use super::{Composer, rewrite};
use crate::Method;
use crate::prover::Answer;
use crate::refine::choices::may_follow;
use crate::refine::session::Substitution;

/// The most bits of choice whose values a lemma spells out.
const MAX_CHOICE_BITS: u32 = 6;

/// The most terms in which the two sides of a lemma may differ.
const MAX_LEMMA_TERMS: usize = 8192;

/// The part of the time limit that a lemma gets.
const LEMMA_SHARE: u32 = 24;

/// How many values of *after* one value is compared with.
const MAX_CANDIDATES: usize = 3;

/// How many ops back the payload of a NaN is traced.
const MAX_NAN_DEPTH: usize = 8;

impl<'c> Composer<'c, '_> {
    /// Replaces a value that *after* does not have by one that it has, if that can be justified.
    pub(super) fn merge(&mut self, site: &Site<'_>) {
        let mut alike = self.counterparts(site);
        alike.extend(self.resemblance.like(site.term));
        let mut candidates: Vec<Term> = alike.iter().map(|other| other.term).collect();
        let operands = site.nan_sources.iter().flatten();
        let operands: Vec<Term> = operands.map(|&operand| self.image(operand)).collect();
        let sources: Vec<Term> = operands
            .iter()
            .map(|&operand| self.unsigned(operand))
            .collect();
        self.trail.sort_unstable();
        candidates.sort_by_cached_key(|&other| self.rank(other, &sources));
        candidates.dedup();
        candidates.truncate(MAX_CANDIDATES);
        // An op that was removed may have handed on an operand which was removed too.
        if candidates.is_empty() && self.open.last().is_some_and(|open| open.partner.is_none()) {
            let is_variable = |operand: &Term| self.session.terms.as_constant(*operand).is_none();
            candidates.extend(operands.into_iter().find(is_variable));
        }
        candidates.retain(|&other| self.is_known_in_time(site.term, other));
        if candidates.is_empty() {
            return;
        }
        let claims: Vec<Claim> = candidates
            .iter()
            .map(|&other| self.claim(site, other, &sources))
            .collect();

        let guesses: Vec<Term> = self.open.iter().map(|open| open.guess).collect();
        let may_fail = self.lemmas_left > 0;
        let proved = claims.iter().find(|claim| {
            self.is_plain(claim, &guesses)
                || may_fail && {
                    let sets = self.ways_of_choosing(&guesses[..claim.choices]);
                    sets.iter().any(|ways| self.prove(claim, ways))
                }
        });
        self.lemmas_left -= usize::from(may_fail && proved.is_none() && !alike.is_empty());
        match proved {
            Some(claim) => {
                // Later ops may read the key too, and should see the new value in it.
                self.composition.images.remove(&site.key);
                self.composition.images.insert(site.term, claim.candidate);
                // An op that was folded away leaves the choices that it followed to later ops.
                let is_constant = self.session.terms.as_constant(claim.candidate).is_some();
                if !self.taken.insert(claim.candidate) || is_constant {
                    self.open.clear();
                }
            }
            None => drop(self.instance(site.term, &guesses)),
        }
    }

    /// The likeliest counterparts are the op whose choice this one follows, and an operand that it
    /// hands on. Then come a constant, the first value that is still alone, and the latest of the rest.
    fn rank(&mut self, candidate: Term, sources: &[Term]) -> impl Ord + use<> {
        let is_taken = self.taken.contains(&candidate);
        let node = self.session.terms.node(candidate);
        let partner = self.open.last().and_then(|open| open.partner);
        let is_partner =
            partner.is_some_and(|partner| !is_taken && node.args().first() == Some(&partner.key));
        let is_source = sources.contains(&self.unsigned(candidate));
        let is_constant = matches!(node.prim, Prim::Const(_));
        let age = if is_taken {
            !candidate.as_u32()
        } else {
            candidate.as_u32()
        };
        let is_preferred = is_source && !is_constant && self.prefers_operands;
        (
            !is_preferred,
            !is_partner,
            !is_source,
            !is_constant,
            is_taken,
            age,
        )
    }

    /// Where the op can give any NaN that the candidate does, only the numbers need compare.
    fn claim(&mut self, site: &Site<'_>, candidate: Term, sources: &[Term]) -> Claim {
        let node = self.session.terms.node(site.term);
        let (mut equal, mut choices) = ([site.term, candidate], self.open.len());
        if let Prim::Float(FloatPrim::WithNan, format) = node.prim
            && site.nan_sources.is_some()
            && self
                .open
                .last()
                .is_some_and(|open| open.about == node.args()[0])
            && self.takes_nan_from(candidate, format, sources, MAX_NAN_DEPTH)
        {
            let number = self
                .session
                .terms
                .float(FloatPrim::Canonical, format, &[candidate]);
            (equal, choices) = ([site.key, number], choices - 1);
        }
        Claim {
            candidate,
            equal,
            choices,
        }
    }

    /// The normal form of a float, without the ops on top that only change its sign.
    fn unsigned(&mut self, value: Term) -> Term {
        let mut term = self.normal(value);
        while let Prim::Float(FloatPrim::Neg | FloatPrim::Abs, _) =
            self.session.terms.node(term).prim
        {
            term = self.session.terms.node(term).args()[0];
        }
        term
    }

    /// Whether a value of *after*, when it is a NaN, has the canonical payload or that of one of
    /// `sources`, quieted or not. All are of one format, which has a sign and infinities.
    fn takes_nan_from(
        &mut self,
        value: Term,
        format: FloatFormat,
        sources: &[Term],
        depth: usize,
    ) -> bool {
        if sources.contains(&self.unsigned(value)) {
            return true;
        }
        if let Some(bits) = self.session.terms.as_constant(value) {
            return !format.is_nan(bits) || format.nan().as_ref() == Some(bits);
        }
        let (node, site) = (
            self.session.terms.node(value),
            self.values.get(&value).copied(),
        );
        let operands = match node.prim {
            Prim::Float(FloatPrim::Neg | FloatPrim::Abs, own) if own == format => Some(node.args()),
            Prim::Ite => Some(&node.args()[1..]),
            Prim::Float(FloatPrim::WithNan, own) if own == format => {
                site.and_then(|site| site.nan_sources.as_deref())
            }
            _ => None,
        };
        let takes = |&operand: &Term| self.takes_nan_from(operand, format, sources, depth - 1);
        depth > 0 && operands.is_some_and(|operands| operands.iter().all(takes))
    }

    /// `value` rebuilt with the first open choices made as in `chosen`.
    fn instance(&mut self, value: Term, chosen: &[Term]) -> Term {
        let images = &mut self.composition.images;
        let unknowns = self.open.iter().map(|open| open.unknown);
        images.extend(unknowns.zip(chosen.iter().copied()));
        self.session.terms.rebuild(&self.trail, images);
        *images.get(&value).unwrap_or(&value)
    }

    /// Whether normal forms show the claim, under the guessed choices.
    fn is_plain(&mut self, claim: &Claim, guesses: &[Term]) -> bool {
        let [own, other] = [self.instance(claim.equal[0], guesses), claim.equal[1]];
        self.normal(own) == self.normal(other)
    }

    /// Proves that on every input the claim holds under one of the `ways` of making the open
    /// choices, and makes them that way.
    fn prove(&mut self, claim: &Claim, ways: &[Vec<Term>]) -> bool {
        let [own, other] = claim.equal;
        let instances: Vec<Term> = ways.iter().map(|way| self.instance(own, way)).collect();
        let Some(mut unknowns) = self.frontier(&instances, other) else {
            return false;
        };
        let terms = &mut *self.session.terms;
        let fits: Vec<Term> = instances.iter().map(|&own| terms.eq(own, other)).collect();
        let misfits: Vec<Term> = fits.iter().map(|&fits| terms.not(fits)).collect();
        let none_fits = terms.all(misfits);
        let none_fits = rewrite(terms, &mut unknowns, none_fits);
        let Answer::Unsatisfiable(method) = self.session.solve(none_fits, LEMMA_SHARE) else {
            return false;
        };
        self.composition.method = self.composition.method.max(method).max(Method::CutPoints);

        let mut chosen = ways[0].clone();
        for (way, &fits) in ways.iter().zip(&fits).skip(1) {
            for (chosen, &own) in chosen.iter_mut().zip(way) {
                *chosen = self.session.terms.ite(fits, own, *chosen);
            }
        }
        self.instance(own, &chosen);
        true
    }

    /// Ever larger sets of ways to make some choices: as guessed, as usual, and in every way.
    fn ways_of_choosing(&mut self, guesses: &[Term]) -> Vec<Vec<Vec<Term>>> {
        let terms = &mut *self.session.terms;
        let bits: u32 = guesses.iter().map(|&guess| terms.width(guess)).sum();
        let mut way = |mut number: i64| -> Vec<Term> {
            let constant = |&guess: &Term| {
                let constant = terms.int_like(guess, number);
                number >>= terms.width(guess).min(MAX_CHOICE_BITS);
                constant
            };
            guesses.iter().map(constant).collect()
        };
        let mut sets = vec![vec![guesses.to_vec()], vec![way(0)]];
        sets.extend((bits <= MAX_CHOICE_BITS).then(|| (0..1 << bits).map(way).collect()));
        sets.dedup();
        sets
    }

    /// A new unknown for each value at which the two sides of a lemma meet, unless that is too far down.
    fn frontier(&mut self, own: &[Term], other: Term) -> Option<Substitution> {
        const OWN: u8 = 1;
        const OTHER: u8 = 2;
        let mut pending: BTreeMap<Term, u8> = own.iter().map(|&term| (term, OWN)).collect();
        *pending.entry(other).or_default() |= OTHER;
        let mut unknowns = Substitution::default();
        for _ in 0..MAX_LEMMA_TERMS {
            let Some((term, sides)) = pending.pop_last() else {
                return Some(unknowns);
            };
            let node = self.session.terms.node(term);
            if sides == OWN | OTHER && self.values.contains_key(&term) && !node.args().is_empty() {
                unknowns.insert(term, self.session.terms.variable(node.width));
                continue;
            }
            for &arg in node.args() {
                *pending.entry(arg).or_default() |= sides;
            }
        }
        None
    }

    /// Whether the open choices of `value` may be made by looking at `candidate`. Where a term stands
    /// for many values, the candidate must be a function of the values that `value` was computed
    /// from, and of choices of *after* that the open ones could follow.
    fn is_known_in_time(&self, value: Term, candidate: Term) -> bool {
        let Some(own_sites) = self.own_sites.as_ref().filter(|_| !self.open.is_empty()) else {
            return true;
        };
        let terms = &*self.session.terms;
        let mut known = FxHashSet::default();
        let mut pending = BTreeSet::from_iter(terms.node(value).args().iter().copied());
        for _ in 0..MAX_LEMMA_TERMS {
            let Some(term) = pending.pop_last() else {
                break;
            };
            let kind = own_sites.get(&term);
            if matches!(kind, Some(SiteKind::Value | SiteKind::Application(_))) {
                known.insert(*self.composition.images.get(&term).unwrap_or(&term));
            }
            // The result of a function is compared with other uses, which may come at any time.
            if !matches!(kind, Some(SiteKind::Application(_))) {
                pending.extend(terms.node(term).args());
            }
        }
        let is_followable = |unknown| {
            self.after.iter().any(|site| match site.kind {
                SiteKind::Choice(other) if site.term == unknown => {
                    (self.open.iter()).all(|open| may_follow(open.choice, other, self.partners))
                }
                _ => false,
            })
        };
        let mut pending = BTreeSet::from([candidate]);
        while let Some(term) = pending.pop_last() {
            if known.contains(&term) {
                continue;
            }
            if terms.as_variable(term).is_some() && !is_followable(term) {
                return false;
            }
            pending.extend(terms.node(term).args());
        }
        true
    }
}

/// What is enough for a value to be replaced by `candidate`.
struct Claim {
    candidate: Term,
    /// A term of *before*, and the term of *after* that it must equal.
    equal: [Term; 2],
    /// How many of the open choices bear on that.
    choices: usize,
}
