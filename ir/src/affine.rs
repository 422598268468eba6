//! Affine expressions, and the maps and sets made of them.

/// An operator of an affine expression. `a - b` is held as `a + b * -1`, as MLIR holds it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AffineOp {
    Add,
    Mul,
    Mod,
    FloorDiv,
    CeilDiv,
}

/// An affine expression over dimensions and symbols, each named by its position.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub enum AffineExpr {
    Dim(u32),
    Symbol(u32),
    Constant(i64),
    Binary(AffineOp, Box<AffineExpr>, Box<AffineExpr>),
}

impl AffineExpr {
    /// `lhs op rhs`, in the form that reads back as itself once printed: sums and products of
    /// constants are worked out, a constant operand of either is on the right, `+ 0` and `* 1` are
    /// dropped, and the negation of `x * 2` is `x * -2`.
    pub fn binary(op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> Self {
        use AffineExpr::{Binary, Constant};
        use AffineOp::{Add, Mul};
        match (op, lhs, rhs) {
            (Add, Constant(a), Constant(b)) if let Some(sum) = a.checked_add(b) => Constant(sum),
            (Mul, Constant(a), Constant(b)) if let Some(product) = a.checked_mul(b) => {
                Constant(product)
            }
            (Add, lhs, Constant(0)) | (Mul, lhs, Constant(1)) => lhs,
            (Mul, Binary(Mul, scaled, factor), Constant(-1))
                if let Constant(factor @ 2..) = *factor =>
            {
                Self::binary(Mul, *scaled, Constant(-factor))
            }
            (Add | Mul, lhs @ Constant(_), rhs) if !matches!(rhs, Constant(_)) => {
                Self::binary(op, rhs, lhs)
            }
            (op, lhs, rhs) => Binary(op, Box::new(lhs), Box::new(rhs)),
        }
    }

    /// Whether no dimension occurs in the expression.
    pub fn is_symbolic(&self) -> bool {
        match self {
            Self::Dim(_) => false,
            Self::Symbol(_) | Self::Constant(_) => true,
            Self::Binary(_, lhs, rhs) => lhs.is_symbolic() && rhs.is_symbolic(),
        }
    }
}

/// `(d0, d1)[s0] -> (results)`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineMap {
    pub dims: u32,
    pub symbols: u32,
    pub results: Vec<AffineExpr>,
}

impl AffineMap {
    /// Whether the results are the dimensions, in order.
    pub fn is_identity(&self) -> bool {
        self.results
            .iter()
            .cloned()
            .eq((0..self.dims).map(AffineExpr::Dim))
    }
}

/// `expr == 0` or `expr >= 0`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct AffineConstraint {
    pub expr: AffineExpr,
    pub is_equality: bool,
}

/// `(d0, d1)[s0] : (constraints)`.
#[derive(Clone, PartialEq, Eq, Hash, Debug)]
pub struct IntegerSet {
    pub dims: u32,
    pub symbols: u32,
    pub constraints: Vec<AffineConstraint>,
}
