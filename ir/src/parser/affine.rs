//! Affine maps and integer sets.
//!
//! MLIR simplifies these as it reads them. We keep what is written, but for the few changes in
//! [`AffineExpr::binary`], so that its simplifications can be checked like any other rewrite.

use rustc_hash::FxHashMap;

use crate::{
    AffineConstraint, AffineExpr, AffineMap, AffineOp, AttrKind, Attribute, IntegerSet, OpParser,
    ParseResult, Type, Value,
};

/// What the dimensions and symbols of an expression are called.
enum Names<'a, 'o> {
    Declared(FxHashMap<&'a str, AffineExpr>),
    Values(&'o mut AffineOperands),
}

/// The values that are written in place of dimensions and symbols, as in `%i + symbol(%n)`.
#[derive(Default, Debug)]
pub struct AffineOperands {
    pub dims: Vec<Value>,
    pub symbols: Vec<Value>,
}

impl AffineOperands {
    /// As in MLIR, a value stays what it was first used as.
    fn expr(&mut self, value: Value, is_symbol: bool) -> AffineExpr {
        let position = |values: &[Value]| values.iter().position(|&other| other == value);
        match (position(&self.dims), position(&self.symbols)) {
            (Some(dim), _) => AffineExpr::Dim(dim as u32),
            (_, Some(symbol)) => AffineExpr::Symbol(symbol as u32),
            _ if is_symbol => {
                self.symbols.push(value);
                AffineExpr::Symbol(self.symbols.len() as u32 - 1)
            }
            _ => {
                self.dims.push(value);
                AffineExpr::Dim(self.dims.len() as u32 - 1)
            }
        }
    }
}

/// An expression and the height of its tree.
type Measured = (AffineExpr, usize);

fn negate(expr: AffineExpr) -> AffineExpr {
    AffineExpr::binary(AffineOp::Mul, expr, AffineExpr::Constant(-1))
}

impl<'a> OpParser<'a> {
    pub(super) fn affine_map_attribute(&mut self) -> ParseResult<Attribute> {
        self.enclosed("<", ">", Self::bare_affine_map)
    }

    /// An expression over values, which are added to `operands`.
    pub fn affine_expr_of_values(
        &mut self,
        operands: &mut AffineOperands,
    ) -> ParseResult<AffineExpr> {
        Ok(self.affine_sum(&mut Names::Values(operands))?.0)
    }

    /// `(dims)[symbols] -> (results)`.
    pub fn bare_affine_map(&mut self) -> ParseResult<Attribute> {
        let (mut names, dims, symbols) = self.affine_header("->")?;
        let results = self.list_of("(", ")", |parser| Ok(parser.affine_sum(&mut names)?.0))?;
        Ok(self.context.intern_attr(AttrKind::AffineMap(AffineMap {
            dims,
            symbols,
            results,
        })))
    }

    pub(super) fn integer_set_attribute(&mut self) -> ParseResult<Attribute> {
        self.expect("<")?;
        let (mut names, dims, symbols) = self.affine_header(":")?;
        let mut constraints: Vec<_> =
            self.list_of("(", ")", |parser| parser.affine_constraint(&mut names))?;
        self.expect(">")?;
        if constraints.is_empty() {
            constraints.push(AffineConstraint {
                expr: AffineExpr::Constant(0),
                is_equality: true,
            });
        }
        Ok(self.context.intern_attr(AttrKind::IntegerSet(IntegerSet {
            dims,
            symbols,
            constraints,
        })))
    }

    /// `(dims)[symbols]` and then `separator`.
    fn affine_header(&mut self, separator: &str) -> ParseResult<(Names<'a, 'static>, u32, u32)> {
        let mut names = FxHashMap::default();
        let dims = self.affine_names("(", ")", AffineExpr::Dim, &mut names)?;
        let symbols = if self.peek("[") {
            self.affine_names("[", "]", AffineExpr::Symbol, &mut names)?
        } else {
            0
        };
        self.expect(separator)?;
        Ok((Names::Declared(names), dims, symbols))
    }

    fn affine_names(
        &mut self,
        open: &str,
        close: &str,
        make: fn(u32) -> AffineExpr,
        names: &mut FxHashMap<&'a str, AffineExpr>,
    ) -> ParseResult<u32> {
        let mut count = 0;
        self.list(open, close, |parser| {
            let (start, name) = (parser.position, parser.keyword()?);
            if names.insert(name, make(count)).is_some() {
                return Err(parser.error_at(start, format!("`{name}` is declared twice")));
            }
            count += 1;
            Ok(())
        })?;
        Ok(count)
    }

    fn affine_constraint(&mut self, names: &mut Names<'a, '_>) -> ParseResult<AffineConstraint> {
        let (lhs, _) = self.affine_sum(names)?;
        let relation = self.byte_at(0);
        if !matches!(relation, b'>' | b'<' | b'=') {
            return Err(self.expected("`>=`, `<=` or `==`"));
        }
        self.advance(1);
        self.expect("=")?;
        let (rhs, _) = self.affine_sum(names)?;
        let (larger, smaller) = if relation == b'<' {
            (rhs, lhs)
        } else {
            (lhs, rhs)
        };
        Ok(AffineConstraint {
            expr: AffineExpr::binary(AffineOp::Add, larger, negate(smaller)),
            is_equality: relation == b'=',
        })
    }

    fn affine_node(&mut self, op: AffineOp, lhs: Measured, rhs: Measured) -> ParseResult<Measured> {
        let height = lhs.1.max(rhs.1) + 1;
        self.reach_depth(height)?;
        Ok((AffineExpr::binary(op, lhs.0, rhs.0), height))
    }

    fn affine_sum(&mut self, names: &mut Names<'a, '_>) -> ParseResult<Measured> {
        let mut sum = self.affine_product(names)?;
        loop {
            let term = if self.eat("+") {
                self.affine_product(names)?
            } else if self.eat("-") {
                let (expr, height) = self.affine_product(names)?;
                (negate(expr), height + 1)
            } else {
                return Ok(sum);
            };
            sum = self.affine_node(AffineOp::Add, sum, term)?;
        }
    }

    fn affine_product(&mut self, names: &mut Names<'a, '_>) -> ParseResult<Measured> {
        const OPERATORS: [(&str, AffineOp); 4] = [
            ("*", AffineOp::Mul),
            ("mod", AffineOp::Mod),
            ("floordiv", AffineOp::FloorDiv),
            ("ceildiv", AffineOp::CeilDiv),
        ];
        let mut product = self.affine_operand(names)?;
        loop {
            let start = self.position;
            let Some((_, op)) = OPERATORS.into_iter().find(|(token, _)| self.eat(token)) else {
                return Ok(product);
            };
            let factor = self.affine_operand(names)?;
            if !(factor.0.is_symbolic() || op == AffineOp::Mul && product.0.is_symbolic()) {
                let problem =
                    "this is not affine: a factor or divisor must have no dimension in it";
                return Err(self.error_at(start, problem));
            }
            product = self.affine_node(op, product, factor)?;
        }
    }

    fn affine_operand(&mut self, names: &mut Names<'a, '_>) -> ParseResult<Measured> {
        // A negative literal is read whole, since the smallest has no positive counterpart.
        if self.byte_at(0).is_ascii_digit()
            || (self.peek("-") && matches!(self.byte_at(1), b'1'..=b'9'))
        {
            return Ok((AffineExpr::Constant(self.integer()?), 0));
        }
        if self.eat("-") {
            // `-(` is one level, since that is how a negation of a negation is printed.
            let (expr, height) = if self.peek("(") {
                self.affine_operand(names)?
            } else {
                self.nested(|parser| parser.affine_operand(names))?
            };
            return Ok((negate(expr), height + 1));
        }
        if self.eat("(") {
            let inner = self.nested(|parser| parser.affine_sum(names))?;
            self.expect(")")?;
            return Ok(inner);
        }
        let names = match names {
            Names::Declared(names) => names,
            Names::Values(operands) => {
                let is_symbol = self.eat("symbol");
                let operand = match is_symbol {
                    true => self.enclosed("(", ")", Self::operand)?,
                    false => self.operand()?,
                };
                let value = self.resolve(operand, Type::INDEX)?;
                return Ok((operands.expr(value, is_symbol), 0));
            }
        };
        let name = self.peek_keyword();
        let expr = names
            .get(name)
            .ok_or_else(|| self.expected("a dimension, symbol or constant"))?;
        self.advance(name.len());
        Ok((expr.clone(), 0))
    }
}
