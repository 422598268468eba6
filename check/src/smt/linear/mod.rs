//! Goals about indices, as linear integer arithmetic with uninterpreted functions.
//!
//! Each term stands for its signed value. A sum or product is first expanded to a polynomial that
//! equals it modulo `2^width`, so its value is the polynomial's wherever that fits the width.
//! Products of unknowns are [linearised](products). Whatever is not index arithmetic, such as a
//! float op, is an uninterpreted function of its arguments.
//!
//! Everything that is asserted holds for the real values of the terms on any input that meets the
//! goal. So if the encoding has no model, neither has the goal. A model of the encoding proves nothing.

mod arithmetic;
mod polynomial;
mod products;

use cranelift_entity::EntityRef;
use foldcheck_numbers::{BigInt, Bits};
use foldcheck_semantics::term::{Assignment, FloatPrim, Node, Prim, Term, Terms};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use z3::ast::{Ast, Bool, Dynamic, Int};
use z3::{FuncDecl, Model, Sort};

use super::number::{Number, least, numeral, power, value_in};
use super::session::{self, Logic};
use super::{Answer, Limits, Undecided};
use crate::literals::literals;
use crate::simplify::{Range, range_check};
use polynomial::Polynomial;
use products::Products;

/// Whether the one-bit `goal` may hold for some values of its variables. An assignment need not
/// satisfy it. Terms of `index_width` bits are the ones whose products and quotients matter.
pub fn solve(terms: &Terms, goal: Term, index_width: u32, limits: &Limits) -> Answer {
    let (assertion, variables) = Encoder::run(terms, goal, index_width);
    match session::decide(&assertion, Logic::Linear, limits) {
        Ok(None) => Answer::Unsat,
        Ok(Some(model)) => match assignment(terms, &model, &variables) {
            Some(assignment) => Answer::Sat(assignment),
            None => Answer::Unknown(Undecided::GaveUp("its model is incomplete".into())),
        },
        Err(reason) => Answer::Unknown(reason),
    }
}

/// The question that [`solve`] asks, as an SMT-LIB script.
pub fn smtlib(terms: &Terms, goal: Term, index_width: u32) -> String {
    session::script(&Encoder::run(terms, goal, index_width).0, Logic::Linear)
}

fn assignment(terms: &Terms, model: &Model, variables: &[(Term, Int)]) -> Option<Assignment> {
    let value = |(term, value): &(Term, Int)| {
        let bits = value_in(model, value, terms.width(*term))?;
        Some((terms.as_variable(*term)?, bits))
    };
    variables.iter().map(value).collect()
}

/// The signed bounds that the goal's own literals give to terms. They spare the solver many cases.
fn stated_bounds(terms: &Terms, goal: Term) -> FxHashMap<Term, (i128, i128)> {
    let (literals, mut ranges) = (literals(terms, &[goal]), FxHashMap::<_, Range>::default());
    let narrow = |ranges: &mut FxHashMap<_, Range>, subject, range: Range| {
        let known = ranges.entry(subject).or_insert(range);
        *known = known.intersect(range).unwrap_or(range);
    };
    for &(atom, holds) in &literals {
        if let Some((subject, range)) = range_check(terms, atom)
            && let Some(range) = if holds {
                Some(range)
            } else {
                range.complement()
            }
        {
            narrow(&mut ranges, subject, range);
        }
    }
    for &(atom, holds) in &literals {
        if let (Prim::Ult, &[lhs, rhs]) = (terms.node(atom).prim, terms.node(atom).args()) {
            let (small, large) = if holds { (lhs, rhs) } else { (rhs, lhs) };
            if let Some(&above) = ranges.get(&large) {
                let below = Range::between(above.width, 0, above.unsigned_bounds().1);
                narrow(&mut ranges, small, below);
            }
        }
    }
    let bounds = |(term, range): (Term, Range)| (term, range.signed_bounds());
    ranges.into_iter().map(bounds).collect()
}

/// Names an uninterpreted function.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Function {
    /// A primitive, with the widths of its arguments and result.
    Primitive(Prim, SmallVec<[u32; 4]>),
    /// The signed value of this many low bits.
    Wrap(u32),
}

struct Encoder<'a> {
    terms: &'a Terms,
    index_width: u32,
    bounds: FxHashMap<Term, (i128, i128)>,
    conditions: FxHashMap<Term, Bool>,
    /// The signed value of each term that is wider than one bit, once it is needed.
    values: FxHashMap<Term, Number>,
    /// Each equals its term modulo `2^width`.
    polynomials: FxHashMap<Term, Polynomial>,
    /// By dividend, divisor and signedness: the quotient, and the value of the remainder.
    divisions: FxHashMap<(Term, Term, bool), (Polynomial, Number)>,
    /// A term's value, divided by this power of two and rounded down.
    high_parts: FxHashMap<(Term, u32), Polynomial>,
    functions: FxHashMap<Function, FuncDecl>,
    products: Products,
    facts: Vec<Bool>,
}

impl<'a> Encoder<'a> {
    /// The assertion, and the value of each variable.
    fn run(terms: &'a Terms, goal: Term, index_width: u32) -> (Bool, Vec<(Term, Int)>) {
        let mut encoder = Encoder {
            terms,
            index_width,
            bounds: stated_bounds(terms, goal),
            conditions: FxHashMap::default(),
            values: FxHashMap::default(),
            polynomials: FxHashMap::default(),
            divisions: FxHashMap::default(),
            high_parts: FxHashMap::default(),
            functions: FxHashMap::default(),
            products: Products::new(),
            facts: Vec::new(),
        };
        let mut variables = Vec::new();
        for term in terms.reachable(&[goal]) {
            encoder.encode(term);
            if terms.as_variable(term).is_some() {
                variables.push((term, encoder.value(term).value));
            }
        }
        for (atom, holds) in literals(terms, &[goal]) {
            if holds
                && terms.node(atom).prim == Prim::Eq
                && let Some(difference) = encoder.difference(atom)
            {
                encoder.products.equate(&difference);
            }
        }
        let mut facts = encoder.facts;
        facts.extend(encoder.products.lemmas());
        (Bool::and(&facts) & &encoder.conditions[&goal], variables)
    }

    fn encode(&mut self, term: Term) {
        let node = self.terms.node(term);
        if node.width == 1 {
            let condition = self
                .condition(term, node)
                .unwrap_or_else(|| match node.prim {
                    Prim::Var(_) => Bool::new_const(format!("c{}", term.index())),
                    _ => self.uninterpreted(node).as_bool().expect("a condition"),
                });
            self.conditions.insert(term, condition);
            if let Some(difference) = self.difference(term) {
                self.products.compare(difference);
            }
        } else if let Some(polynomial) = self.expand(term, node) {
            self.polynomials.insert(term, polynomial);
        } else {
            let value = self.plain_value(term, node);
            self.values.insert(term, value);
        }
    }

    /// The value of a term that is no sum or product.
    fn plain_value(&mut self, term: Term, node: Node) -> Number {
        let value = match (node.prim, node.args()) {
            (Prim::Ite, &[condition, then, otherwise]) => {
                let (then, otherwise) = (self.value(then), self.value(otherwise));
                return Number::choose(&self.conditions[&condition], &then, &otherwise);
            }
            (Prim::SExt, &[narrow]) => return self.value(narrow),
            (Prim::ZExt, &[narrow]) => return self.unsigned(narrow),
            (Prim::Const(_), _) => {
                let bits = self.terms.as_constant(term).expect("a constant");
                return Number::constant(bits.to_bigint());
            }
            (Prim::Var(_), _) => Int::new_const(format!("n{}", term.index())),
            _ => self.uninterpreted(node).as_int().expect("a number"),
        };
        let mut number = any_of_width(value, node.width);
        if let Some(&(min, max)) = self.bounds.get(&term) {
            (number.min, number.max) = (min.into(), max.into());
        }
        if !matches!(node.prim, Prim::Float(..) | Prim::Concat) {
            self.facts.push(number.lies_in(&number.min, &number.max));
        }
        number
    }

    /// The value of a term, read as signed.
    fn value(&mut self, term: Term) -> Number {
        if let Some(value) = self.values.get(&term) {
            return value.clone();
        }
        let value = match self.conditions.get(&term) {
            Some(condition) => {
                let [set, clear] = [-1, 0].map(|value| Number::constant(value.into()));
                Number::choose(condition, &set, &clear)
            }
            None => {
                let exact = self.products.evaluate(&self.polynomials[&term]);
                self.wrap(exact, self.terms.width(term))
            }
        };
        self.values.insert(term, value.clone());
        value
    }

    /// The value of a term, read as unsigned.
    fn unsigned(&mut self, term: Term) -> Number {
        let (value, period) = (self.value(term), power(self.terms.width(term)));
        if value.min >= BigInt::ZERO {
            return value;
        }
        Number {
            value: (value.value.lt(0)).ite(&(&value.value + numeral(&period)), &value.value),
            min: BigInt::ZERO,
            max: period - 1,
        }
    }

    /// The signed value of the low `width` bits of `exact`. Far out of range it is left unknown.
    fn wrap(&mut self, exact: Number, width: u32) -> Number {
        let (min, period) = (least(width, true), power(width));
        let max = &min + &period - 1;
        if exact.min >= min && exact.max <= max {
            return exact;
        }
        let value = &exact.value;
        if exact.min >= &min - &period && exact.max <= &max + &period {
            let period = numeral(&period);
            let mut wrapped = value.clone();
            if exact.min < min {
                wrapped = value.lt(numeral(&min)).ite(&(value + &period), &wrapped);
            }
            if exact.max > max {
                wrapped = value.gt(numeral(&max)).ite(&(value - &period), &wrapped);
            }
            return any_of_width(wrapped, width);
        }
        let unknown = self.apply(Function::Wrap(width), std::slice::from_ref(value), false);
        let unknown = any_of_width(unknown.as_int().expect("a number"), width);
        self.facts.push(unknown.lies_in(&min, &max));
        any_of_width(exact.fits(width, true).ite(value, &unknown.value), width)
    }

    fn apply(&mut self, function: Function, arguments: &[Int], is_condition: bool) -> Dynamic {
        let name = format!("f{}", self.functions.len());
        let declaration = self.functions.entry(function).or_insert_with(|| {
            let result = if is_condition {
                Sort::bool()
            } else {
                Sort::int()
            };
            FuncDecl::new(name, &vec![&Sort::int(); arguments.len()], &result)
        });
        declaration.apply(&Vec::from_iter(
            arguments.iter().map(|value| value as &dyn Ast),
        ))
    }

    /// A node as an unknown function of its arguments.
    fn uninterpreted(&mut self, node: Node) -> Dynamic {
        use FloatPrim as F;
        let widths = node.args().iter().map(|&arg| self.terms.width(arg));
        let function = Function::Primitive(node.prim, widths.chain([node.width]).collect());
        let mut arguments = Vec::from_iter(node.args().iter().map(|&arg| self.value(arg).value));
        let result = self.apply(function.clone(), &arguments, node.width == 1);
        // Normal forms order such operands by age, which differs between equal terms.
        if matches!(
            node.prim,
            Prim::And
                | Prim::Or
                | Prim::Xor
                | Prim::Add
                | Prim::Mul
                | Prim::UMulOverflows
                | Prim::SMulOverflows
                | Prim::Float(F::Add(_) | F::Mul(_) | F::Fma(_) | F::Eq, _)
        ) {
            arguments.swap(0, 1);
            let swapped = self.apply(function, &arguments, node.width == 1);
            self.facts.push(result.eq(swapped));
        }
        result
    }

    fn condition(&mut self, term: Term, node: Node) -> Option<Bool> {
        use Prim::*;
        if let Some(value) = self.terms.as_constant(term) {
            return Some(Bool::from_bool(value.is_one()));
        }
        if let Some((subject, range)) = range_check(self.terms, term) {
            let [start, end] =
                [range.start, range.end()].map(|end| Bits::from_u128(range.width, end).to_bigint());
            let subject = self.value(subject).value;
            let (from, to) = (subject.ge(numeral(&start)), subject.le(numeral(&end)));
            return Some(match start.cmp(&end) {
                std::cmp::Ordering::Equal => subject.eq(numeral(&start)),
                std::cmp::Ordering::Less => from & to,
                std::cmp::Ordering::Greater => from | to,
            });
        }
        let arg = |index: usize| &self.conditions[&node.args()[index]];
        Some(match (node.prim, node.args()) {
            (Not, _) => !arg(0),
            (And, _) => arg(0) & arg(1),
            (Or, _) => arg(0) | arg(1),
            (Xor, _) => arg(0).xor(arg(1)),
            (Ite, _) => arg(0).ite(arg(1), arg(2)),
            (Eq, &[lhs, rhs]) => self.equal(lhs, rhs),
            (Slt, &[lhs, rhs]) => self.value(lhs).value.lt(self.value(rhs).value),
            (Ult, &[lhs, rhs]) => {
                let (lhs, rhs) = (self.value(lhs), self.value(rhs));
                let is_less = lhs.value.lt(&rhs.value);
                let [left, right] = [lhs, rhs].map(|side| match side.min >= BigInt::ZERO {
                    true => Bool::from_bool(false),
                    false => side.value.lt(0),
                });
                left.ite(&(&right & &is_less), &(&right | &is_less))
            }
            _ => return self.arithmetic_condition(node),
        })
    }

    /// An index of several dimensions is their concatenation, and is compared part by part.
    fn equal(&mut self, lhs: Term, rhs: Term) -> Bool {
        let whole = self.value(lhs).value.eq(self.value(rhs).value);
        let (mut pending, mut parts) = (vec![(lhs, rhs)], Vec::new());
        while let Some((lhs, rhs)) = pending.pop() {
            let (left, right) = (self.terms.node(lhs), self.terms.node(rhs));
            let width = |node: Node| self.terms.width(node.args()[0]);
            if left.prim == Prim::Concat
                && right.prim == Prim::Concat
                && width(left) == width(right)
            {
                pending.extend(
                    left.args()
                        .iter()
                        .copied()
                        .zip(right.args().iter().copied()),
                );
            } else {
                parts.push(self.value(lhs).value.eq(self.value(rhs).value));
            }
        }
        if parts.len() > 1 {
            Bool::and(&parts)
        } else {
            whole
        }
    }
}

/// A number of which only the width is known.
fn any_of_width(value: Int, width: u32) -> Number {
    let min = least(width, true);
    Number {
        value,
        max: -&min - 1,
        min,
    }
}
