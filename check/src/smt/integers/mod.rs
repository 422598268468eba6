//! Terms as unbounded integers, for wide multiplication and division.
//!
//! As circuits those are out of a solver's reach at 16 bits; as arithmetic their width hardly
//! matters. The arithmetic is encoded exactly. A term with no arithmetic meaning becomes an unknown,
//! which can only add models, so a model counts once the reference evaluator accepts it.

use cranelift_entity::EntityRef;
use foldcheck_numbers::{BigInt, Bits};
use foldcheck_semantics::term::{Assignment, Evaluator, Node, Prim, Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};
use z3::Model;
use z3::ast::{Bool, Int};

use super::number::{Number, least, numeral, power, value_in};
use super::session::{self, Logic};
use super::{Answer, Limits, Undecided};
use crate::literals::literals;
use crate::simplify::range_check;

/// Narrower products and quotients are easier as circuits.
const MIN_WIDTH: u32 = 6;

/// How many earlier divisions by the same divisor one is related to.
const MAX_RELATED: usize = 4;

/// Whether a condition has arithmetic that is hard as a circuit, and no floats.
pub fn suits(terms: &Terms, goal: Term) -> bool {
    use Prim::*;
    let nodes: Vec<Node> = terms
        .reachable(&[goal])
        .into_iter()
        .map(|term| terms.node(term))
        .collect();
    let is_hard = |node: &Node| match node.prim {
        Mul => terms
            .as_constant(node.args()[1])
            .is_none_or(|factor| factor.wrapping_abs().count_ones() > 2),
        prim => matches!(
            prim,
            UDiv | SDiv | URem | SRem | UMulOverflows | SMulOverflows
        ),
    };
    nodes
        .iter()
        .any(|node| is_hard(node) && terms.width(node.args()[0]) >= MIN_WIDTH)
        && !nodes.iter().any(|node| matches!(node.prim, Float(..)))
}

/// Whether the one-bit `goal` holds for some values of its variables.
pub fn solve(terms: &Terms, goal: Term, limits: &Limits) -> Answer {
    let (mut encoder, assertion) = Encoder::run(terms, goal);
    match session::decide(&assertion, Logic::Integers, limits) {
        Ok(None) => Answer::Unsat,
        Ok(Some(model)) => match encoder.assignment(&model, goal) {
            Some(assignment) if Evaluator::new(&assignment).holds(terms, goal) => {
                Answer::Sat(assignment)
            }
            _ => Answer::Unknown(Undecided::GaveUp("the goal is not all arithmetic".into())),
        },
        Err(reason) => Answer::Unknown(reason),
    }
}

/// The question that [`solve`] asks, as an SMT-LIB script.
pub fn smtlib(terms: &Terms, goal: Term) -> String {
    session::script(&Encoder::run(terms, goal).1, Logic::Integers)
}

/// The multiple of its divisor that a division takes away.
struct Multiple {
    divisor: (Term, bool),
    factor: Int,
    product: Int,
}

/// What linear arithmetic can say of `product = factor * unit`. For the difference of two quotients
/// by one divisor, it is all that a change of rounding needs.
fn linear_consequences(factor: &Int, unit: &Number, product: &Int) -> Bool {
    let step = unit.magnitude();
    let product = unit.value.ge(0).ite(product, &-product);
    let near = [-1, 0, 1].map(|times| factor.eq(times).implies(product.eq(&step * times)));
    let far = [
        factor.ge(2).implies(product.ge(&step * 2)),
        factor.le(-2).implies(product.le(&step * -2)),
    ];
    Bool::and(&near) & Bool::and(&far)
}

fn exact_products(terms: &Terms, goal: Term) -> FxHashSet<([Term; 2], bool)> {
    let denied = literals(terms, &[goal])
        .into_iter()
        .filter(|&(_, holds)| !holds);
    let factors = |node: Node| match (node.prim, node.args()) {
        (Prim::UMulOverflows | Prim::SMulOverflows, &[lhs, rhs]) => {
            Some(([lhs, rhs], node.prim == Prim::SMulOverflows))
        }
        _ => None,
    };
    denied
        .filter_map(|(atom, _)| factors(terms.node(atom)))
        .collect()
}

struct Encoder<'a> {
    terms: &'a Terms,
    /// How numbers are read where either way would do: as most of the goal reads them.
    signed: bool,
    conditions: FxHashMap<Term, Bool>,
    /// Each equals its term modulo `2^width`, so that a sum is wrapped only once, when it is read.
    numbers: FxHashMap<Term, Number>,
    readings: FxHashMap<(Term, bool), Number>,
    divisions: FxHashMap<(Term, Term, bool), (Number, Number)>,
    multiples: Vec<Multiple>,
    /// The factors whose product the goal says does not overflow, and in which reading.
    exact_products: FxHashSet<([Term; 2], bool)>,
    /// What defines the unknowns that the encoding brought in.
    definitions: Vec<Bool>,
}

impl<'a> Encoder<'a> {
    fn run(terms: &'a Terms, goal: Term) -> (Encoder<'a>, Bool) {
        let reachable = terms.reachable(&[goal]);
        let vote = |&term: &Term| match terms.node(term).prim {
            Prim::SDiv | Prim::SRem | Prim::SMulOverflows => 1,
            Prim::UDiv | Prim::URem | Prim::UMulOverflows => -1,
            _ => 0,
        };
        let mut encoder = Encoder {
            terms,
            signed: reachable.iter().map(vote).sum::<i64>() > 0,
            conditions: FxHashMap::default(),
            numbers: FxHashMap::default(),
            readings: FxHashMap::default(),
            divisions: FxHashMap::default(),
            exact_products: exact_products(terms, goal),
            multiples: Vec::new(),
            definitions: Vec::new(),
        };
        reachable.into_iter().for_each(|term| encoder.encode(term));
        let assertion = Bool::and(&encoder.definitions) & &encoder.conditions[&goal];
        (encoder, assertion)
    }

    fn encode(&mut self, term: Term) {
        let node = self.terms.node(term);
        let number = if node.width == 1 {
            let condition = self.condition(term, node);
            let condition =
                condition.unwrap_or_else(|| Bool::new_const(format!("c{}", term.index())));
            let [one, zero] = [1, 0].map(|value| Number::constant(value.into()));
            let number = Number::choose(&condition, &one, &zero);
            self.conditions.insert(term, condition);
            number
        } else {
            self.number(term, node).unwrap_or_else(|| {
                let min = least(node.width, self.signed);
                let max = &min + power(node.width) - 1;
                self.unknown(min, max)
            })
        };
        self.numbers.insert(term, number);
    }

    fn unknown(&mut self, min: BigInt, max: BigInt) -> Number {
        let number = Number {
            value: Int::new_const(format!("n{}", self.definitions.len())),
            min,
            max,
        };
        self.definitions
            .push(number.lies_in(&number.min, &number.max));
        number
    }

    /// The value of a term, read as signed or unsigned.
    fn read(&mut self, term: Term, signed: bool) -> Number {
        if let Some(number) = self.readings.get(&(term, signed)) {
            return number.clone();
        }
        let width = self.terms.width(term);
        let source = self
            .readings
            .get(&(term, !signed))
            .unwrap_or(&self.numbers[&term])
            .clone();
        let number = self.split(&source, width, least(width, signed)).1;
        self.readings.insert((term, signed), number.clone());
        number
    }

    /// `high` and `low` with `number = high * 2^bits + low`, and `low` among the `2^bits` from `min`.
    fn split(&mut self, number: &Number, bits: u32, min: BigInt) -> (Number, Number) {
        let (first, last) = ((&number.min - &min) >> bits, (&number.max - &min) >> bits);
        let period = Number::constant(power(bits));
        if first == last {
            let high = Number::constant(first);
            let low = number.minus(&high.times(&period));
            return (high, low);
        }
        let max = &min + power(bits) - 1;
        let (high, low) = (self.unknown(first, last), self.unknown(min, max));
        self.definitions
            .push(number.value.eq(high.times(&period).plus(&low).value));
        (high, low)
    }

    fn condition(&mut self, term: Term, node: Node) -> Option<Bool> {
        use Prim::*;
        if let Some(value) = self.terms.as_constant(term) {
            return Some(Bool::from_bool(value.is_one()));
        }
        if let Some((subject, range)) = range_check(self.terms, term) {
            let as_read = |end| Bits::from_u128(range.width, end);
            let read = |end| {
                if self.signed {
                    as_read(end).to_bigint()
                } else {
                    as_read(end).to_biguint().into()
                }
            };
            let (start, end) = (read(range.start), read(range.end()));
            let subject = self.read(subject, self.signed).value;
            let (from, to) = (subject.ge(numeral(&start)), subject.le(numeral(&end)));
            return Some(if start <= end { from & to } else { from | to });
        }
        let arg = |index: usize| &self.conditions[&node.args()[index]];
        Some(match (node.prim, node.args()) {
            (Not, _) => !arg(0),
            (And, _) => arg(0) & arg(1),
            (Or, _) => arg(0) | arg(1),
            (Xor, _) => arg(0).xor(arg(1)),
            (Ite, _) => arg(0).ite(arg(1), arg(2)),
            (Eq, &[lhs, rhs]) => self
                .read(lhs, self.signed)
                .value
                .eq(self.read(rhs, self.signed).value),
            (Ult | Slt, &[lhs, rhs]) => self
                .read(lhs, node.prim == Slt)
                .value
                .lt(self.read(rhs, node.prim == Slt).value),
            (
                UAddOverflows | SAddOverflows | SSubOverflows | UMulOverflows | SMulOverflows,
                &[lhs, rhs],
            ) => {
                let signed = !matches!(node.prim, UAddOverflows | UMulOverflows);
                let exact = match node.prim {
                    UAddOverflows | SAddOverflows => Number::plus,
                    SSubOverflows => Number::minus,
                    _ => Number::times,
                };
                !exact(&self.read(lhs, signed), &self.read(rhs, signed))
                    .fits(self.terms.width(lhs), signed)
            }
            _ => {
                let number = self.number(term, node)?;
                self.split(&number, 1, BigInt::ZERO).1.value.eq(1)
            }
        })
    }

    fn number(&mut self, term: Term, node: Node) -> Option<Number> {
        use Prim::*;
        let terms = self.terms;
        if let Some(value) = terms.as_constant(term) {
            return Some(Number::constant(value.to_bigint()));
        }
        let constant = node.args().get(1).and_then(|&arg| terms.as_constant(arg));
        let arg = |index: usize| &self.numbers[&node.args()[index]];
        Some(match (node.prim, node.args(), constant) {
            (Not, ..) => Number::constant((-1).into()).minus(arg(0)),
            (Add, ..) => arg(0).plus(arg(1)),
            (Mul, _, Some(_)) => arg(0).times(arg(1)),
            (Mul, &[lhs, rhs], _) => self.multiply(term, lhs, rhs),
            (UDiv | SDiv, &[lhs, rhs], _) => self.divide(lhs, rhs, node.prim == SDiv).0,
            (URem | SRem, &[lhs, rhs], _) => self.divide(lhs, rhs, node.prim == SRem).1,
            (Ite, &[condition, ..], _) => {
                Number::choose(&self.conditions[&condition], arg(1), arg(2))
            }
            (ZExt | SExt, &[value], _) => self.read(value, node.prim == SExt),
            (Concat, &[high, low], _) => {
                let shifted = self.numbers[&high].times(&Number::constant(power(terms.width(low))));
                shifted.plus(&self.read(low, false))
            }
            (Extract { low: 0 }, ..) => arg(0).clone(),
            (Extract { low }, ..) => self.split(&arg(0).clone(), low, BigInt::ZERO).0,
            (LShr | AShr, &[value, _], Some(amount)) => {
                let amount = amount.to_u64().unwrap_or(u64::MAX).min(node.width.into()) as u32;
                let value = self.read(value, node.prim == AShr);
                self.split(&value, amount, BigInt::ZERO).0
            }
            (And | Or | Xor, &[value, _], Some(mask)) => {
                let (whole, masked) = (self.numbers[&value].clone(), self.masked(value, mask)?);
                let sum = whole.plus(&Number::constant(mask.to_bigint()));
                match node.prim {
                    And => masked,
                    Or => sum.minus(&masked),
                    _ => sum.minus(&masked).minus(&masked),
                }
            }
            _ => return None,
        })
    }

    /// A product that cannot overflow is read as it is, so that products of products stay polynomials.
    fn multiply(&mut self, product: Term, lhs: Term, rhs: Term) -> Number {
        let width = self.terms.width(product);
        for signed in [false, true] {
            if self.exact_products.contains(&([lhs, rhs], signed)) {
                let exact = self.read(lhs, signed).times(&self.read(rhs, signed));
                let min = least(width, signed);
                let max = &min + power(width) - 1;
                self.readings.insert(
                    (product, signed),
                    Number {
                        value: exact.value,
                        min,
                        max,
                    },
                );
            }
        }
        self.read(lhs, self.signed)
            .times(&self.read(rhs, self.signed))
    }

    /// `value & mask`, if the mask is one run of ones.
    fn masked(&mut self, value: Term, mask: &Bits) -> Option<Number> {
        let (low, high) = (mask.trailing_zeros(), mask.active_bits());
        (high.checked_sub(low)? == mask.count_ones()).then(|| {
            let value = self.numbers[&value].clone();
            let below_high = self.split(&value, high, BigInt::ZERO).1;
            let kept = self.split(&below_high, low, BigInt::ZERO).0;
            kept.times(&Number::constant(power(low)))
        })
    }

    /// The quotient and the remainder. What follows from their definition is stated too, since
    /// the solver is slow to derive it from a product.
    fn divide(&mut self, lhs: Term, rhs: Term, signed: bool) -> (Number, Number) {
        if let Some(results) = self.divisions.get(&(lhs, rhs, signed)) {
            return results.clone();
        }
        let (dividend, divisor) = (self.read(lhs, signed), self.read(rhs, signed));
        let size = (&dividend.max).max(&-&dividend.min).clone();
        let quotient = self.unknown(if signed { -&size } else { BigInt::ZERO }, size);
        let remainder = self.unknown(
            dividend.min.clone().min(BigInt::ZERO),
            dividend.max.clone().max(BigInt::ZERO),
        );
        let (x, y, q, r) = (
            &dividend.value,
            &divisor.value,
            &quotient.value,
            &remainder.value,
        );
        self.definitions.extend([
            x.eq(q * y + r),
            y.eq(0)
                .ite(&q.eq(0), &remainder.magnitude().lt(divisor.magnitude())),
            x.ge(0).ite(&(r.ge(0) & r.le(x)), &(r.le(0) & r.ge(x))),
            quotient.magnitude().le(dividend.magnitude()),
            x.ge(0).eq(y.ge(0)).ite(&q.ge(0), &q.le(0)),
        ]);
        let multiple = Multiple {
            divisor: (rhs, signed),
            factor: q.clone(),
            product: x - r,
        };
        let related = self
            .multiples
            .iter()
            .filter(|other| other.divisor == multiple.divisor)
            .take(MAX_RELATED);
        let differences =
            related.map(|other| (q - &other.factor, &multiple.product - &other.product));
        for (factor, product) in differences.chain([(q.clone(), x - r)]) {
            self.definitions
                .push(linear_consequences(&factor, &divisor, &product));
        }
        self.multiples.push(multiple);
        let [one, minus_one] = [1, -1].map(|value| Number::constant(value.into()));
        let by_zero = Number::choose(&x.lt(0), &one, &minus_one);
        let may_be_zero = divisor.min <= BigInt::ZERO && divisor.max >= BigInt::ZERO;
        let quotient = if may_be_zero {
            Number::choose(&y.eq(0), &by_zero, &quotient)
        } else {
            quotient
        };
        self.divisions
            .insert((lhs, rhs, signed), (quotient.clone(), remainder.clone()));
        (quotient, remainder)
    }

    fn assignment(&mut self, model: &Model, goal: Term) -> Option<Assignment> {
        let variables = self.terms.reachable(&[goal]).into_iter();
        let variables = variables.filter_map(|term| Some((self.terms.as_variable(term)?, term)));
        let value = |(var, term)| {
            let bits = value_in(model, &self.numbers[&term].value, self.terms.width(term))?;
            Some((var, bits))
        };
        variables.map(value).collect()
    }
}
