//! Affine expressions whose ranges are known, and subscripts that stay in bounds.

use crate::writing::{Role, Ty, Var, Writer, list, symbol};

/// An expression, in the syntax of a subscript.
#[derive(Clone)]
pub(super) struct Expression {
    pub text: String,
    pub low: i64,
    pub high: i64,
    operands: Vec<Var>,
}

impl Expression {
    pub fn constant(value: i64) -> Self {
        Self {
            text: value.to_string(),
            low: value,
            high: value,
            operands: Vec::new(),
        }
    }

    /// # Panics
    /// If the value's range is not known.
    pub fn of(value: &Var) -> Self {
        let (low, high) = value.range.expect("an index with a range");
        let text = if value.role == Role::Symbol {
            format!("symbol({value})")
        } else {
            value.to_string()
        };
        Self {
            text,
            low,
            high,
            operands: vec![value.clone()],
        }
    }

    fn with(mut self, other: &Self, text: String, ends: &[i64]) -> Self {
        for operand in &other.operands {
            if !self.operands.contains(operand) {
                self.operands.push(operand.clone());
            }
        }
        let (low, high) = ends.iter().fold((i64::MAX, i64::MIN), |(low, high), &end| {
            (low.min(end), high.max(end))
        });
        Self {
            text,
            low,
            high,
            ..self
        }
    }

    pub fn plus(self, other: &Self) -> Self {
        let (text, ends) = (
            format!("{} + {}", self.text, other.text),
            [self.low + other.low, self.high + other.high],
        );
        self.with(other, text, &ends)
    }

    pub fn shifted(self, shift: i64) -> Self {
        if shift == 0 {
            self
        } else {
            self.plus(&Self::constant(shift))
        }
    }

    pub fn times(self, other: &Self) -> Self {
        let ends = [self.low, self.high].map(|end| [end * other.low, end * other.high]);
        let text = format!("({}) * ({})", self.text, other.text);
        self.with(other, text, ends.as_flattened())
    }

    /// `floordiv`, `ceildiv` or `mod`, by a positive constant or symbol.
    fn divided(self, op: &str, divisor: &Self) -> Self {
        let quotient = |end: i64, by: i64| {
            if op == "ceildiv" {
                -(-end).div_euclid(by)
            } else {
                end.div_euclid(by)
            }
        };
        let ends = match op {
            "mod" => [[0, divisor.high - 1]; 2],
            _ => [self.low, self.high]
                .map(|end| [quotient(end, divisor.low), quotient(end, divisor.high)]),
        };
        let text = format!("({}) {op} {}", self.text, divisor.text);
        self.with(divisor, text, ends.as_flattened())
    }

    /// A function of `lead`, which is most often `lead` itself.
    pub fn around(w: &Writer, lead: Self) -> Self {
        let constant = |choices| Self::constant(w.one_of(choices));
        match w.below(40) {
            0 | 1 => lead.times(&constant([2, 2, 3])),
            2 | 3 => lead.times(&Self::constant(-1)),
            4 | 5 => lead.divided(
                w.one_of(["floordiv", "mod", "ceildiv"]),
                &constant([2, 2, 3]),
            ),
            6 | 7 => lead.times(&constant([1, 1, 2])).plus(&Self::any_operand(w)),
            8 => lead.plus(&Self::of(&symbol(w, 0, 1))),
            9 => match w.below(3) {
                0 => lead.times(&Self::of(&symbol(w, 0, 1))),
                1 => lead.divided(w.one_of(["floordiv", "mod"]), &Self::of(&symbol(w, 1, 3))),
                _ => lead.plus(&Self::of(&symbol(w, 0, 1)).times(&Self::of(&symbol(w, 0, 1)))),
            },
            _ => lead,
        }
    }

    /// A dimension in scope, or else a symbol.
    pub fn any_operand(w: &Writer) -> Self {
        let dimension = w
            .find(|value| value.role == Role::Dimension)
            .filter(|_| w.chance(85));
        Self::of(&dimension.unwrap_or_else(|| symbol(w, w.one_of([0, 0, -2]), 3)))
    }

    /// An expression with at least one operator, for the ops that only compute an index.
    pub fn compound(w: &Writer) -> Self {
        let mut expression = Self::any_operand(w);
        for _ in 0..w.between(1, 3) {
            let number = Self::constant(w.one_of([2, 2, 3, 4]));
            expression = match w.below(6) {
                0 => expression.shifted(w.between(-3, 3)),
                1 => expression.times(&number),
                2 => expression
                    .plus(&Self::any_operand(w).times(&Self::constant(w.one_of([1, -1, 2])))),
                3 => Self::around(w, expression),
                _ => expression.divided(w.one_of(["floordiv", "mod", "ceildiv"]), &number),
            };
        }
        expression
    }

    /// This expression, moved or wrapped so that it lies from 0 to `size - 1`.
    pub fn fitted(self, w: &Writer, size: i64) -> Self {
        let span = self.high - self.low;
        if span < size {
            let is_inside = self.low >= 0 && self.high < size;
            let start = if is_inside && w.chance(35) {
                self.low
            } else {
                w.between(0, size - 1 - span)
            };
            let shift = start - self.low;
            return self.shifted(shift);
        }
        match w.below(3) {
            _ if size == 1 => Self::constant(0),
            0 => {
                let shift = -self.low;
                self.shifted(shift)
                    .divided("floordiv", &Self::constant(span / size + 1))
            }
            _ => self.divided("mod", &Self::constant(size)),
        }
    }
}

/// The part of a map or set that names its inputs, its results, and the operands in their brackets.
fn parts(results: &[Expression]) -> (String, Vec<String>, String) {
    let all = results
        .iter()
        .fold(Expression::constant(0), |all, result| all.plus(result));
    let [dimensions, symbols] = [false, true].map(|is_symbol| {
        list(
            all.operands
                .iter()
                .filter(|value| (value.role == Role::Symbol) == is_symbol),
        )
    });
    let operands = format!("({dimensions})[{symbols}]");
    let bare = |text: &str| text.replace('%', "").replace("symbol", "");
    (
        bare(&operands),
        results.iter().map(|result| bare(&result.text)).collect(),
        operands,
    )
}

/// A map with these results, applied to its operands.
pub(super) fn applied_map(results: &[Expression]) -> String {
    let (inputs, results, operands) = parts(results);
    format!("affine_map<{inputs} -> ({})>{operands}", list(results))
}

/// A set of one or two constraints that mostly hold for some iterations, applied to its operands.
pub(super) fn applied_set(w: &Writer) -> String {
    let side = |_| {
        let operand = Expression::any_operand(w);
        let side = if w.chance(30) {
            operand.times(&Expression::constant(-1))
        } else {
            Expression::around(w, operand)
        };
        let shift = -w.between(side.low, side.high + 1);
        side.shifted(shift)
    };
    let (inputs, sides, operands) = parts(&Vec::from_iter((0..w.one_of([1, 1, 2])).map(side)));
    let constraints = sides
        .iter()
        .map(|side| format!("{side} {} 0", w.one_of([">=", ">=", ">=", "=="])));
    format!("affine_set<{inputs} : ({})>{operands}", list(constraints))
}

/// Subscripts below `shape`. Its last dimensions mostly follow the innermost loops, in their order.
pub(super) fn subscripts(w: &Writer, shape: &[i64]) -> Vec<Expression> {
    let mut leads = w.all(|value| value.role == Role::Dimension);
    if leads.len() > 1 && w.chance(20) {
        leads = w
            .permutation(leads.len())
            .into_iter()
            .map(|position| leads[position].clone())
            .collect();
    }
    let subscript = |(axis, &size): (usize, &i64)| {
        let lead = (leads.len() + axis)
            .checked_sub(shape.len())
            .filter(|_| !w.chance(10));
        match lead {
            Some(lead) => Expression::around(w, Expression::of(&leads[lead])).fitted(w, size),
            None if w.chance(15) => {
                Expression::around(w, Expression::any_operand(w)).fitted(w, size)
            }
            None => Expression::constant(w.one_of([0, w.between(0, size - 1)])),
        }
    };
    shape.iter().enumerate().map(subscript).collect()
}

/// The result of `affine.apply`. It has no role, so that subscripts still follow the loops.
pub(super) fn apply(w: &Writer, expression: &Expression) -> Var {
    let result = w.fresh(&Ty::INDEX).within(expression.low, expression.high);
    w.define(
        result,
        format!(
            "affine.apply {}",
            applied_map(std::slice::from_ref(expression))
        ),
    )
}
