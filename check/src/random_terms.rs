//! Seeded random terms for the tests of the simplifier and the ladder.

use fastrand::Rng;
use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use foldcheck_semantics::batch::{BatchEvaluator, LANES};
use foldcheck_semantics::term::PREDICATES;
use foldcheck_semantics::term::{Assignment, FloatPrim, Prim, Term, Terms};

/// `usual` seeds, times `FOLDCHECK_CASES` if that is set.
pub fn seeds(usual: u64) -> std::ops::Range<u64> {
    let asked = std::env::var("FOLDCHECK_CASES").ok();
    0..usual
        * asked.map_or(1, |count| {
            count.parse().expect("FOLDCHECK_CASES is a number")
        })
}

/// Whether a condition holds on some input, by trying every one.
pub fn holds_somewhere(terms: &Terms, condition: Term) -> bool {
    let mut evaluator = BatchEvaluator::compile(terms, &[condition]);
    let variables = evaluator.variables().to_vec();
    let bits: u32 = variables
        .iter()
        .map(|&variable| terms.width(variable))
        .sum();
    assert!(bits <= 20, "too many inputs to try");
    (0..(1u64 << bits).div_ceil(LANES as u64)).any(|batch| {
        variables.iter().fold(0, |low, &variable| {
            evaluator.fill_counter(variable, batch, low);
            low + terms.width(variable)
        });
        evaluator.run();
        evaluator.first_true(condition).is_some()
    })
}

/// A term as a nested list, for failure messages.
pub fn show(terms: &Terms, term: Term) -> String {
    let node = terms.node(term);
    if let Some(value) = terms.as_constant(term) {
        return format!("{}:{}", value.signed(), node.width);
    }
    let args: String = node
        .args()
        .iter()
        .map(|&arg| format!(" {}", show(terms, arg)))
        .collect();
    format!("({:?}:{}{args})", node.prim, node.width)
}

/// Every float primitive but the conversions.
#[rustfmt::skip]
pub fn float_operations(rounding: Rounding, signed: bool, width: u32) -> [FloatPrim; 17] {
    use FloatPrim::*;
    [
        Add(rounding), Sub(rounding), Mul(rounding), Div(rounding), Rem, Fma(rounding), Sqrt,
        RoundToIntegral(rounding), Neg, Abs, Eq, Lt, IsNan, IsInfinite,
        FitsInteger { signed, width }, Canonical, WithNan,
    ]
}

/// Grows a graph in which new terms mostly reuse recent ones, as rules need to match.
pub struct Generator {
    pub terms: Terms,
    pub random: Rng,
    width: u32,
    made: Vec<Term>,
}

impl Generator {
    /// Starts from two variables of `width` bits and two conditions.
    pub fn new(seed: u64, width: u32) -> Generator {
        let mut terms = Terms::new();
        let made = [1, 1, width, width]
            .map(|width| terms.variable(width))
            .to_vec();
        Generator {
            terms,
            random: Rng::with_seed(seed),
            width,
            made,
        }
    }

    fn one_of<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.random.usize(..items.len())].clone()
    }

    fn recent(&mut self) -> Term {
        let reach = if self.random.bool() {
            2
        } else {
            self.made.len()
        };
        self.made[self.made.len() - 1 - self.random.usize(..reach)]
    }

    fn constant(&mut self, width: u32) -> Term {
        let value = match self.random.u8(..4) {
            0 => Bits::from_u128(width, self.random.u128(..)),
            1 => Bits::from_u64(width, self.random.u64(..=u64::from(width))),
            _ => self.one_of(&Bits::corners(width)),
        };
        self.terms.constant(value)
    }

    fn resize(&mut self, value: Term, width: u32, signed: bool) -> Term {
        if signed {
            self.terms.resize_signed(value, width)
        } else {
            self.terms.resize_unsigned(value, width)
        }
    }

    /// An earlier term, if need be resized.
    fn earlier(&mut self, width: u32) -> Term {
        let mut term = self.recent();
        for _ in 0..self.random.u8(..12) {
            if self.terms.width(term) != width {
                term = self.recent();
            }
        }
        let signed = self.random.bool();
        self.resize(term, width, signed)
    }

    fn operand(&mut self, width: u32) -> Term {
        if self.random.u8(..3) == 0 {
            self.constant(width)
        } else {
            self.earlier(width)
        }
    }

    fn keep(&mut self, term: Term) -> Term {
        self.made.push(term);
        term
    }

    /// A new comparison or overflow test.
    pub fn condition(&mut self) -> Term {
        use Prim::*;
        let lhs = self.recent();
        let lhs = if self.terms.width(lhs) == 1 && self.random.bool() {
            self.earlier(self.width)
        } else {
            lhs
        };
        let mut args = [lhs, self.operand(self.terms.width(lhs))];
        self.random.shuffle(&mut args);
        let prim = self.one_of(&[&[Eq, Eq, Ult, Slt], &PREDICATES[..]].concat());
        let test = self.terms.apply(prim, &args, 1);
        let test = if self.random.bool() {
            self.terms.not(test)
        } else {
            test
        };
        self.keep(test)
    }

    /// A new term with any primitive that is not a float's.
    pub fn integer(&mut self) -> Term {
        use Prim::*;
        let other_width = self.random.u32(1..=2 * self.width);
        let width = self.terms.width(self.made[self.made.len() - 1]);
        let width = if self.random.bool() && width <= 2 * self.width {
            width
        } else {
            self.width
        };
        let (lhs, rhs, signed) = (self.earlier(width), self.operand(width), self.random.bool());
        let term = match self.random.u8(..20) {
            0..3 => return self.condition(),
            3..5 => {
                let condition = self.earlier(1);
                let arms = if signed {
                    [lhs, rhs]
                } else {
                    [self.operand(width), rhs]
                };
                self.terms.ite(condition, arms[0], arms[1])
            }
            5..7 => self.resize(lhs, other_width, signed),
            7 => {
                let low = self.random.u32(..width);
                self.terms
                    .extract(lhs, low, self.random.u32(1..=width - low))
            }
            8 => {
                let prim = self.one_of(&[
                    Not,
                    Not,
                    Not,
                    Neg,
                    Neg,
                    LeadingZeros,
                    TrailingZeros,
                    CountOnes,
                ]);
                self.terms.apply(prim, &[lhs], width)
            }
            9..11 => self.idiom(lhs, rhs, signed),
            _ => {
                let prim = self.one_of(&[
                    And, And, Or, Xor, Add, Add, Sub, Mul, Mul, UDiv, SDiv, URem, SRem, Shl, LShr,
                    AShr,
                ]);
                let args = if self.random.u8(..4) == 0 {
                    [rhs, lhs]
                } else {
                    [lhs, rhs]
                };
                self.terms.apply(prim, &args, width)
            }
        };
        self.keep(term)
    }

    /// Corner values, mostly, for all the variables.
    pub fn input(&mut self) -> Assignment {
        let variables = self.made[..4].to_vec();
        let entry = |variable| {
            let value = self.constant(self.terms.width(variable));
            Some((
                self.terms.as_variable(variable)?,
                self.terms.as_constant(value)?.clone(),
            ))
        };
        variables.into_iter().filter_map(entry).collect()
    }

    /// `term` with one inner term replaced, by another or by an equal one that no rule recognises.
    pub fn mutation(&mut self, term: Term) -> Term {
        let inner = self.one_of(&self.terms.reachable(&[term]));
        let mut replacement = self.operand(self.terms.width(inner));
        if self.random.bool() {
            let (either, both) = (
                self.terms.or(inner, replacement),
                self.terms.and(inner, replacement),
            );
            let sum = self.terms.add(either, both);
            replacement = self.terms.sub(sum, replacement);
        }
        self.terms
            .substitute(&[term], &[(inner, replacement)].into_iter().collect())[0]
    }

    /// A shape that meanings build and that chance rarely would.
    fn idiom(&mut self, lhs: Term, rhs: Term, signed: bool) -> Term {
        let width = self.terms.width(lhs);
        let narrow = self.random.u32(1..=width);
        let pick = |if_signed, if_not| if signed { if_signed } else { if_not };
        let division = pick(Prim::SDiv, Prim::UDiv);
        match self.random.u8(..10) {
            0 => {
                let prim = self.one_of(&[Prim::Eq, Prim::Ult, Prim::Slt]);
                let args = if signed { [lhs, rhs] } else { [rhs, lhs] };
                let condition = self.terms.apply(prim, &args, 1);
                self.terms.ite(condition, lhs, rhs)
            }
            1 => {
                let truncated = self.terms.extract(lhs, 0, narrow);
                let restored = self.resize(truncated, width, signed);
                if self.random.bool() {
                    self.terms.eq(restored, lhs)
                } else {
                    restored
                }
            }
            2 => {
                let shifted = self.terms.shl(lhs, rhs);
                let restored =
                    self.terms
                        .apply(pick(Prim::AShr, Prim::LShr), &[shifted, rhs], width);
                self.terms.eq(restored, lhs)
            }
            3 => {
                let quotient = self.terms.apply(division, &[lhs, rhs], width);
                self.terms.mul(quotient, rhs)
            }
            4 => {
                let [lhs, rhs] = [lhs, rhs].map(|arg| self.resize(arg, width + narrow, signed));
                let product = self.terms.mul(lhs, rhs);
                let prim = self.one_of(&[division, pick(Prim::SRem, Prim::URem)]);
                self.terms.apply(prim, &[product, rhs], width + narrow)
            }
            5 => {
                let above = self.terms.extract(lhs, narrow, width - narrow);
                let below = self.terms.extract(lhs, 0, narrow);
                self.terms.concat(above, below)
            }
            6 => [1, narrow / 2].into_iter().fold(lhs, |value, amount| {
                let amount = self.terms.int(width, amount.into());
                self.terms
                    .apply(pick(Prim::AShr, Prim::LShr), &[value, amount], width)
            }),
            7 => {
                let [lhs, rhs] = [lhs, rhs].map(|arg| self.resize(arg, 2 * width, signed));
                let product = self.terms.mul(lhs, rhs);
                let [low, high] = [0, width].map(|low| self.terms.extract(product, low, width));
                let restored = self.resize(low, 2 * width, signed);
                let fill = self.terms.extract(restored, width, width);
                self.terms.eq(high, fill)
            }
            _ => self.terms.concat(rhs, lhs),
        }
    }

    /// A new term that reads or makes a float of `format`, whose width is the generator's.
    pub fn float(&mut self, format: FloatFormat) -> Term {
        use FloatPrim::*;
        let mut operand = || match self.random.u8(..8) {
            0 => {
                let value = self.one_of(&format.corners());
                self.terms.constant(value)
            }
            1 => {
                let value = self.one_of(&format.corners()[..7]);
                self.terms.constant(value)
            }
            _ => self.earlier(format.width()),
        };
        let args = [operand(), operand(), operand()];
        let (rounding, signed) = (self.one_of(&Rounding::ALL), self.random.bool());
        let width = self.random.u32(1..=format.width());
        let term = match self.random.u8(..12) {
            0 => {
                let condition = self.earlier(1);
                self.terms.ite(condition, args[0], args[1])
            }
            1 => {
                let (narrow, extends_sign) = (self.earlier(width), self.random.bool());
                let integer = self.resize(narrow, format.width(), extends_sign);
                self.terms.float(FromInteger { signed }, format, &[integer])
            }
            2 => {
                use FloatFormat::*;
                let middle = self.one_of(&[F16, BF16, F32, F8E4M3, F8E5M2, F8E4M3FN]);
                let last = self.one_of(&[format, format, F8E3M4]);
                let converted = self
                    .terms
                    .float(Convert(middle, rounding), format, &args[..1]);
                let rounding = self.one_of(&Rounding::ALL);
                self.terms
                    .float(Convert(last, rounding), middle, &[converted])
            }
            4 => {
                let with_nan = self.terms.float(WithNan, format, &args[..2]);
                let value = if signed { with_nan } else { args[0] };
                self.terms
                    .extract(value, self.random.u32(..=format.width() - width), width)
            }
            3 if signed => self
                .terms
                .float_to_integer(format, args[0], self.random.bool(), width),
            _ => {
                let all = float_operations(rounding, signed, width);
                let prim = self.one_of(&[&all[..], &[Neg, Neg, Lt, WithNan]].concat());
                self.terms.float(prim, format, &args[..prim.arity()])
            }
        };
        self.keep(term)
    }
}
