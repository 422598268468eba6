//! Affine maps and integer sets.

use super::Text;
use crate::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use crate::{AffineMap, AffineOp, IntegerSet, OpPrinter, Value};

/// Writes a dimension or a symbol.
type Input<'i> = &'i dyn Fn(&mut Text<'_>, &AffineExpr);

fn by_position(text: &mut Text<'_>, input: &AffineExpr) {
    match input {
        Dim(position) => text.display(format_args!("d{position}")),
        Symbol(position) => text.display(format_args!("s{position}")),
        Constant(_) | Binary(..) => unreachable!("not an input"),
    }
}

impl OpPrinter<'_> {
    /// `(dims)[symbols] -> (results)`.
    pub fn bare_affine_map(&mut self, map: &AffineMap) -> &mut Self {
        self.text.bare_affine_map(map);
        self
    }

    /// An expression of `map`, with `operands` in place of its dimensions and symbols.
    pub fn affine_expr_of_values(
        &mut self,
        map: &AffineMap,
        expr: &AffineExpr,
        operands: &[Value],
    ) -> &mut Self {
        let (names, (dims, symbols)) = (&self.names, operands.split_at(map.dims as usize));
        self.text.affine_expr(expr, &|text, input| match *input {
            Dim(position) => names.write_use(dims[position as usize], text),
            Symbol(position) => text.enclosed("symbol(", ")", |text| {
                names.write_use(symbols[position as usize], text)
            }),
            Constant(_) | Binary(..) => unreachable!("not an input"),
        });
        self
    }
}

/// The factor and the other operand, if `expr` is a product with a constant.
fn as_scaled(expr: &AffineExpr) -> Option<(i64, &AffineExpr)> {
    match expr {
        Binary(AffineOp::Mul, lhs, rhs) => match **rhs {
            Constant(factor) => Some((factor, lhs)),
            _ => None,
        },
        _ => None,
    }
}

impl Text<'_> {
    pub fn affine_map(&mut self, map: &AffineMap) {
        self.enclosed("affine_map<", ">", |text| text.bare_affine_map(map));
    }

    fn bare_affine_map(&mut self, map: &AffineMap) {
        self.affine_header("", map.dims, map.symbols);
        self.list(" -> (", ")", &map.results, |text, expr| {
            text.affine_expr(expr, &by_position)
        });
    }

    pub fn integer_set(&mut self, set: &IntegerSet) {
        self.affine_header("affine_set<", set.dims, set.symbols);
        self.list(" : (", ")>", &set.constraints, |text, constraint| {
            text.affine_expr(&constraint.expr, &by_position);
            text.write(if constraint.is_equality {
                " == 0"
            } else {
                " >= 0"
            });
        });
    }

    fn affine_header(&mut self, open: &str, dims: u32, symbols: u32) {
        self.write(open);
        self.list("(", ")", 0..dims, |text, dim| by_position(text, &Dim(dim)));
        if symbols > 0 {
            self.list("[", "]", 0..symbols, |text, symbol| {
                by_position(text, &Symbol(symbol))
            });
        }
    }

    fn affine_expr(&mut self, expr: &AffineExpr, input: Input<'_>) {
        match expr {
            Dim(_) | Symbol(_) => input(self, expr),
            Constant(value) => self.number(*value),
            Binary(AffineOp::Add, lhs, rhs) => {
                self.affine_expr(lhs, input);
                self.affine_addend(rhs, input);
            }
            Binary(AffineOp::Mul, lhs, rhs) if **rhs == Constant(-1) => {
                self.write("-");
                self.affine_factor(lhs, input);
            }
            Binary(op, lhs, rhs) => {
                self.affine_factor(lhs, input);
                self.write(match op {
                    AffineOp::Mod => " mod ",
                    AffineOp::FloorDiv => " floordiv ",
                    AffineOp::CeilDiv => " ceildiv ",
                    AffineOp::Mul | AffineOp::Add => " * ",
                });
                self.affine_factor(rhs, input);
            }
        }
    }

    fn affine_factor(&mut self, expr: &AffineExpr, input: Input<'_>) {
        match expr {
            Binary(..) => self.enclosed("(", ")", |text| text.affine_expr(expr, input)),
            _ => self.affine_expr(expr, input),
        }
    }

    /// A sum on the right of `+` or `-` keeps its parentheses, since overflow depends on them.
    fn affine_term(&mut self, sign: &str, expr: &AffineExpr, input: Input<'_>) {
        self.write(sign);
        match expr {
            Binary(AffineOp::Add, ..) => self.affine_factor(expr, input),
            _ => self.affine_expr(expr, input),
        }
    }

    fn affine_addend(&mut self, expr: &AffineExpr, input: Input<'_>) {
        const LOWEST_NEGATABLE: i64 = -i64::MAX;
        match (expr, as_scaled(expr)) {
            (_, Some((-1, negated))) => self.affine_term(" - ", negated, input),
            (_, Some((factor @ LOWEST_NEGATABLE..-1, scaled))) => {
                self.write(" - ");
                self.affine_factor(scaled, input);
                self.display(format_args!(" * {}", -factor));
            }
            (&Constant(value @ LOWEST_NEGATABLE..0), _) => {
                self.affine_term(" - ", &Constant(-value), input)
            }
            _ => self.affine_term(" + ", expr, input),
        }
    }
}
