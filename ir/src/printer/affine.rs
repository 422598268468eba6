//! Affine maps and integer sets.

use super::Text;
use crate::AffineExpr::{self, Binary, Constant, Dim, Symbol};
use crate::{AffineMap, AffineOp, IntegerSet};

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
        self.affine_header("affine_map<", map.dims, map.symbols);
        self.list(" -> (", ")>", &map.results, Self::affine_expr);
    }

    pub fn integer_set(&mut self, set: &IntegerSet) {
        self.affine_header("affine_set<", set.dims, set.symbols);
        self.list(" : (", ")>", &set.constraints, |text, constraint| {
            text.affine_expr(&constraint.expr);
            text.write(if constraint.is_equality {
                " == 0"
            } else {
                " >= 0"
            });
        });
    }

    fn affine_header(&mut self, open: &str, dims: u32, symbols: u32) {
        self.write(open);
        self.list("(", ")", 0..dims, |text, dim| text.affine_expr(&Dim(dim)));
        if symbols > 0 {
            self.list("[", "]", 0..symbols, |text, symbol| {
                text.affine_expr(&Symbol(symbol))
            });
        }
    }

    fn affine_expr(&mut self, expr: &AffineExpr) {
        match expr {
            Dim(position) => self.display(format_args!("d{position}")),
            Symbol(position) => self.display(format_args!("s{position}")),
            Constant(value) => self.number(*value),
            Binary(AffineOp::Add, lhs, rhs) => {
                self.affine_expr(lhs);
                self.affine_addend(rhs);
            }
            Binary(AffineOp::Mul, lhs, rhs) if **rhs == Constant(-1) => {
                self.write("-");
                self.affine_factor(lhs);
            }
            Binary(op, lhs, rhs) => {
                self.affine_factor(lhs);
                self.write(match op {
                    AffineOp::Mod => " mod ",
                    AffineOp::FloorDiv => " floordiv ",
                    AffineOp::CeilDiv => " ceildiv ",
                    AffineOp::Mul | AffineOp::Add => " * ",
                });
                self.affine_factor(rhs);
            }
        }
    }

    fn affine_factor(&mut self, expr: &AffineExpr) {
        match expr {
            Binary(..) => self.enclosed("(", ")", |text| text.affine_expr(expr)),
            _ => self.affine_expr(expr),
        }
    }

    /// A sum on the right of `+` or `-` keeps its parentheses, since overflow depends on them.
    fn affine_term(&mut self, sign: &str, expr: &AffineExpr) {
        self.write(sign);
        match expr {
            Binary(AffineOp::Add, ..) => self.affine_factor(expr),
            _ => self.affine_expr(expr),
        }
    }

    fn affine_addend(&mut self, expr: &AffineExpr) {
        const LOWEST_NEGATABLE: i64 = -i64::MAX;
        match (expr, as_scaled(expr)) {
            (_, Some((-1, negated))) => self.affine_term(" - ", negated),
            (_, Some((factor @ LOWEST_NEGATABLE..-1, scaled))) => {
                self.write(" - ");
                self.affine_factor(scaled);
                self.display(format_args!(" * {}", -factor));
            }
            (&Constant(value @ LOWEST_NEGATABLE..0), _) => {
                self.affine_term(" - ", &Constant(-value))
            }
            _ => self.affine_term(" + ", expr),
        }
    }
}
