//! Affine expressions whose ranges are known.
//!
//! MLIR simplifies expressions as it reads them. These are kept in the form that it would give them,
//! so that a program comes back the same from a pass that leaves it alone.

use std::fmt::{self, Display};

use crate::writing::{Role, Var, list};

/// A multiple of an operand, or of a product, quotient or remainder.
#[derive(Clone)]
struct Term {
    text: String,
    range: (i64, i64),
    operands: Vec<Var>,
    factor: i64,
}

/// A sum of terms and a constant. It displays as a subscript.
#[derive(Clone)]
pub(super) struct Expression {
    /// Those with a dimension come first.
    terms: Vec<Term>,
    constant: i64,
}

impl Expression {
    pub fn constant(constant: i64) -> Self {
        Self {
            terms: Vec::new(),
            constant,
        }
    }

    /// # Panics
    /// If the value's range is not known.
    pub fn of(value: &Var) -> Self {
        let text = if value.role == Role::Symbol {
            format!("symbol({value})")
        } else {
            value.to_string()
        };
        let (low, high) = value.range.expect("an index with a range");
        Self::single(text, &[low, high], vec![value.clone()])
    }

    /// One term, which lies between the least and the greatest of `ends`.
    fn single(text: String, ends: &[i64], operands: Vec<Var>) -> Self {
        let range = ends.iter().fold((i64::MAX, i64::MIN), |(low, high), &end| {
            (low.min(end), high.max(end))
        });
        Self {
            terms: vec![Term {
                text,
                range,
                operands,
                factor: 1,
            }],
            constant: 0,
        }
    }

    /// The least and the greatest value.
    pub fn range(&self) -> (i64, i64) {
        self.terms
            .iter()
            .fold((self.constant, self.constant), |(low, high), term| {
                let (first, second) = (term.range.0 * term.factor, term.range.1 * term.factor);
                (low + first.min(second), high + first.max(second))
            })
    }

    pub fn plus(mut self, other: Self) -> Self {
        for term in other.terms {
            match self.terms.iter_mut().find(|own| own.text == term.text) {
                Some(own) => own.factor += term.factor,
                None => self.terms.push(term),
            }
        }
        self.terms.retain(|term| term.factor != 0);
        self.terms
            .sort_by_key(|term| term.operands.iter().all(|value| value.role == Role::Symbol));
        self.shifted(other.constant)
    }

    pub fn shifted(mut self, shift: i64) -> Self {
        self.constant += shift;
        self
    }

    /// The product with a number other than 0.
    pub fn scaled(mut self, factor: i64) -> Self {
        self.terms.iter_mut().for_each(|term| term.factor *= factor);
        self.constant *= factor;
        self
    }

    /// The product with a symbol.
    pub fn times(self, symbol: Self) -> Self {
        let ((low, high), (least, greatest)) = (self.range(), symbol.range());
        let ends = [low * least, low * greatest, high * least, high * greatest];
        Self::single(
            format!("(({self}) * {symbol})"),
            &ends,
            operands(&[self, symbol]),
        )
    }

    /// `floordiv`, `ceildiv` or `mod`, by a constant above 1 or by a positive symbol.
    pub fn divided(mut self, op: &str, divisor: Self) -> Self {
        let quotient = |end: i64, by: i64| {
            if op == "ceildiv" {
                -(-end).div_euclid(by)
            } else {
                end.div_euclid(by)
            }
        };
        let (least, greatest) = divisor.range();
        let mut whole = Self::constant(0);
        if divisor.terms.is_empty() {
            whole
                .terms
                .extend(self.terms.extract_if(.., |term| term.factor % least == 0));
            whole.terms.iter_mut().for_each(|term| term.factor /= least);
            if self.terms.is_empty() || self.constant % least == 0 {
                whole.constant = quotient(self.constant, least);
                self.constant = if op == "mod" {
                    self.constant.rem_euclid(least)
                } else {
                    0
                };
            }
            if self.terms.is_empty() {
                return if op == "mod" { self } else { whole };
            }
        }
        let ((low, high), text) = (self.range(), format!("(({self}) {op} {divisor})"));
        let operands = operands(&[self, divisor]);
        if op == "mod" {
            return Self::single(text, &[0, greatest - 1], operands);
        }
        let ends = [low, high].map(|end| [quotient(end, least), quotient(end, greatest)]);
        whole.plus(Self::single(text, ends.as_flattened(), operands))
    }
}

impl Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let terms = self
            .terms
            .iter()
            .map(|Term { text, factor, .. }| match factor {
                1 => text.clone(),
                _ => format!("{text} * {factor}"),
            });
        let constant =
            (self.constant != 0 || self.terms.is_empty()).then(|| self.constant.to_string());
        f.write_str(&Vec::from_iter(terms.chain(constant)).join(" + "))
    }
}

/// The values that some expressions use, in the order of their first uses.
fn operands(expressions: &[Expression]) -> Vec<Var> {
    let mut distinct = Vec::new();
    for operand in expressions
        .iter()
        .flat_map(|each| &each.terms)
        .flat_map(|term| &term.operands)
    {
        if !distinct.contains(operand) {
            distinct.push(operand.clone());
        }
    }
    distinct
}

/// `keyword<inputs body>` and its operands, where `body` is what follows the inputs of a map or set
/// and is written in terms of `expressions`.
pub(super) fn applied(keyword: &str, expressions: &[Expression], body: &str) -> String {
    let all = operands(expressions);
    let [dimensions, symbols] = [false, true].map(|is_symbol| {
        list(
            all.iter()
                .filter(|value| (value.role == Role::Symbol) == is_symbol),
        )
    });
    let operands = format!("({dimensions})[{symbols}]");
    let definition = format!("{operands} {body}")
        .replace('%', "")
        .replace("symbol", "");
    format!("{keyword}<{definition}>{operands}")
}
