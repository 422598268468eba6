//! What rules are written with: constructors of normal forms, and ways to take them apart.

use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Node, Prim, Term};

use super::{Facts, MAX_TRACKED_WIDTH, Range, Rewriter};

impl Rewriter<'_> {
    pub(super) fn width(&self, term: Term) -> u32 {
        self.terms.width(term)
    }

    pub(super) fn value(&self, term: Term) -> Option<&Bits> {
        self.terms.as_constant(term)
    }

    /// The value of a constant that is narrow enough to have facts.
    pub(super) fn small_value(&self, term: Term) -> Option<u128> {
        self.value(term)
            .filter(|value| value.width() <= MAX_TRACKED_WIDTH)
            .map(Bits::low_u128)
    }

    /// A constant shift amount, capped at its own width.
    pub(super) fn amount(&self, term: Term) -> Option<u32> {
        let amount = self.value(term)?;
        Some(
            amount
                .to_u64()
                .unwrap_or(u64::MAX)
                .min(amount.width().into()) as u32,
        )
    }

    pub(super) fn facts(&self, term: Term) -> Option<Facts> {
        self.state.facts(self.terms, term)
    }

    pub(super) fn is_non_negative(&self, term: Term) -> bool {
        self.facts(term).and_then(Facts::is_negative) == Some(false)
    }

    pub(super) fn never_equals(&self, term: Term, value: u128) -> bool {
        self.facts(term).is_some_and(|facts| {
            !self.may_lie_in(term, facts, Range::single(facts.range.width, value))
        })
    }

    /// Whether `term` survives truncation to `narrow` bits and extension back.
    pub(super) fn fits(&self, term: Term, narrow: u32, signed: bool) -> bool {
        match (self.facts(term), self.extension(term)) {
            (Some(facts), _) => {
                Range::of_extension(facts.range.width, narrow, signed).covers(facts.range)
            }
            (None, Some((inner, kind))) => kind == signed && self.width(inner) <= narrow,
            (None, None) => false,
        }
    }

    pub(super) fn unary(&self, term: Term, prim: Prim) -> Option<Term> {
        let node = self.terms.node(term);
        (node.prim == prim).then(|| node.args()[0])
    }

    pub(super) fn binary(&self, term: Term, prim: Prim) -> Option<[Term; 2]> {
        let node = self.terms.node(term);
        (node.prim == prim).then(|| operands(node))
    }

    /// The condition and the two arms of an `Ite`.
    pub(super) fn choice(&self, term: Term) -> Option<[Term; 3]> {
        let node = self.terms.node(term);
        (node.prim == Prim::Ite).then(|| operands(node))
    }

    /// The condition and the two arms of an `Ite` between constants.
    pub(super) fn constant_choice(&self, term: Term) -> Option<(Term, &Bits, &Bits)> {
        let [condition, then, otherwise] = self.choice(term)?;
        Some((condition, self.value(then)?, self.value(otherwise)?))
    }

    /// The narrow value under an extension, and whether that is signed.
    pub(super) fn extension(&self, term: Term) -> Option<(Term, bool)> {
        let node = self.terms.node(term);
        matches!(node.prim, Prim::ZExt | Prim::SExt)
            .then(|| (node.args()[0], node.prim == Prim::SExt))
    }

    /// The term under any `Not`, and whether there was none.
    pub(super) fn literal(&self, term: Term) -> (Term, bool) {
        self.unary(term, Prim::Not)
            .map_or((term, true), |atom| (atom, false))
    }

    /// The key by which operands are ordered: by age, with constants last.
    pub(super) fn rank(&self, term: Term) -> (bool, Term) {
        (self.value(term).is_some(), term)
    }

    pub(super) fn constant(&mut self, value: Bits) -> Term {
        self.terms.constant(value)
    }

    pub(super) fn int(&mut self, width: u32, value: u128) -> Term {
        self.constant(Bits::from_u128(width, value))
    }

    pub(super) fn boolean(&self, value: bool) -> Term {
        if value { Term::TRUE } else { Term::FALSE }
    }

    /// A primitive of two arguments whose result has their width.
    pub(super) fn op(&mut self, prim: Prim, lhs: Term, rhs: Term) -> Term {
        self.apply(prim, &[lhs, rhs], self.width(lhs))
    }

    /// A primitive of two arguments whose result is a condition.
    pub(super) fn test(&mut self, prim: Prim, lhs: Term, rhs: Term) -> Term {
        self.apply(prim, &[lhs, rhs], 1)
    }

    pub(super) fn not(&mut self, value: Term) -> Term {
        self.apply(Prim::Not, &[value], self.width(value))
    }

    pub(super) fn not_if(&mut self, negate: bool, value: Term) -> Term {
        if negate { self.not(value) } else { value }
    }

    pub(super) fn ite(&mut self, condition: Term, then: Term, otherwise: Term) -> Term {
        self.apply(Prim::Ite, &[condition, then, otherwise], self.width(then))
    }

    pub(super) fn choose(&mut self, condition: Term, then: Bits, otherwise: Bits) -> Term {
        let (then, otherwise) = (self.constant(then), self.constant(otherwise));
        self.ite(condition, then, otherwise)
    }

    pub(super) fn compare_to_zero(&mut self, prim: Prim, value: Term) -> Term {
        let zero = self.int(self.width(value), 0);
        self.test(prim, value, zero)
    }

    pub(super) fn extract(&mut self, value: Term, low: u32, width: u32) -> Term {
        if width == self.width(value) {
            return value;
        }
        self.apply(Prim::Extract { low }, &[value], width)
    }

    pub(super) fn truncate(&mut self, value: Term, width: u32) -> Term {
        self.extract(value, 0, width)
    }

    /// Extends or truncates.
    pub(super) fn resize(&mut self, value: Term, width: u32, signed: bool) -> Term {
        if width <= self.width(value) {
            return self.truncate(value, width);
        }
        self.apply(
            if signed { Prim::SExt } else { Prim::ZExt },
            &[value],
            width,
        )
    }
}

/// The arguments of a node that is known to have `N`.
pub(super) fn operands<const N: usize>(node: Node) -> [Term; N] {
    node.args()
        .try_into()
        .expect("a rule is listed only for primitives of its arity")
}

/// The two arguments of a commutative node, both ways round.
pub(super) fn either_order(node: Node) -> [[Term; 2]; 2] {
    let [lhs, rhs] = operands(node);
    [[lhs, rhs], [rhs, lhs]]
}
