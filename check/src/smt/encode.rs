//! Terms as Z3 expressions, and Z3's models as assignments.

use cranelift_entity::{EntityRef, SecondaryMap};
use foldcheck_numbers::Bits;
use foldcheck_semantics::term::{Assignment, Node, Prim, Term, Terms, Var};
use z3::Model;
use z3::ast::{Ast, BV, Bool};

use super::lower::{Lowered, lower};

/// A goal in Z3's terms.
pub(super) struct Query {
    pub assertion: Bool,
    /// The variables that a model gives values to.
    free: Vec<(Var, Expression)>,
}

impl Query {
    pub fn new(terms: &Terms, goal: Term) -> Query {
        assert_eq!(terms.width(goal), 1, "a goal is one bit wide");
        let Lowered {
            terms: circuit,
            root,
            variables,
        } = lower(terms, goal);
        let mut encoded: SecondaryMap<Term, Option<Expression>> = SecondaryMap::new();
        let mut free = Vec::new();
        for (var, copy) in variables {
            let unknown = Expression::unknown(var, circuit.width(copy));
            encoded[copy] = Some(unknown.clone());
            free.push((var, unknown));
        }
        for term in circuit.reachable(&[root]) {
            let node = circuit.node(term);
            let arg = |index: usize| {
                encoded[node.args()[index]]
                    .as_ref()
                    .expect("arguments come first")
            };
            encoded[term] = Some(match circuit.as_constant(term) {
                Some(value) => Expression::constant(value),
                None if node.args().is_empty() => continue,
                None => {
                    logical(node, arg).unwrap_or_else(|| bitwise(node, |index| arg(index).bits()))
                }
            });
        }
        let assertion = encoded[root]
            .as_ref()
            .expect("the root is encoded")
            .condition();
        Query { assertion, free }
    }

    pub fn assignment(&self, model: &Model) -> Option<Assignment> {
        self.free
            .iter()
            .map(|(var, unknown)| Some((*var, unknown.value_in(model)?)))
            .collect()
    }
}

/// A one-bit term stays in whichever sort produced it, until a user needs the other.
#[derive(Clone)]
enum Expression {
    Condition(Bool),
    Bits(BV),
}

impl Expression {
    fn unknown(var: Var, width: u32) -> Expression {
        let name = format!("v{}", var.index());
        if width == 1 {
            Self::Condition(Bool::new_const(name))
        } else {
            Self::Bits(BV::new_const(name, width))
        }
    }

    fn constant(value: &Bits) -> Expression {
        match (value.width(), value.to_u64()) {
            (1, _) => Self::Condition(Bool::from_bool(value.is_one())),
            (width, Some(small)) => Self::Bits(BV::from_u64(small, width)),
            (width, None) => Self::Bits(
                BV::from_str(width, &value.unsigned().to_string()).expect("digits are a numeral"),
            ),
        }
    }

    fn condition(&self) -> Bool {
        match self {
            Self::Condition(condition) => condition.clone(),
            Self::Bits(bit) => bit.eq(BV::from_u64(1, 1)),
        }
    }

    fn bits(&self) -> BV {
        match self {
            Self::Condition(condition) => condition.ite(&BV::from_u64(1, 1), &BV::from_u64(0, 1)),
            Self::Bits(bits) => bits.clone(),
        }
    }

    /// Reads unsigned words, because the crate's `as_i64` does not extend the sign.
    fn value_in(&self, model: &Model) -> Option<Bits> {
        let value = model.eval(&self.bits(), true)?;
        let width = value.get_size();
        let mut bytes = Vec::new();
        for low in (0..width).step_by(64) {
            let word = value.extract(width.min(low + 64) - 1, low).simplify();
            bytes.extend(word.as_u64()?.to_le_bytes());
        }
        Some(Bits::from_le_bytes(width, &bytes))
    }
}

/// The primitives that read a condition.
fn logical<'a>(node: Node, arg: impl Fn(usize) -> &'a Expression) -> Option<Expression> {
    let condition = |index| arg(index).condition();
    Some(Expression::Condition(match node.prim {
        Prim::Ite if node.width > 1 => {
            return Some(Expression::Bits(
                condition(0).ite(&arg(1).bits(), &arg(2).bits()),
            ));
        }
        _ if node.width > 1 => return None,
        Prim::Ite => condition(0).ite(&condition(1), &condition(2)),
        Prim::Not => condition(0).not(),
        Prim::And => Bool::and(&[condition(0), condition(1)]),
        Prim::Or => Bool::or(&[condition(0), condition(1)]),
        Prim::Xor => condition(0).xor(condition(1)),
        Prim::Eq if matches!(arg(0), Expression::Condition(_)) => condition(0).iff(condition(1)),
        _ => return None,
    }))
}

/// The primitives that read bit-vectors.
fn bitwise(node: Node, arg: impl Fn(usize) -> BV) -> Expression {
    let first = arg(0);
    Expression::Bits(match node.prim {
        Prim::Eq => return Expression::Condition(first.eq(arg(1))),
        Prim::Ult => return Expression::Condition(first.bvult(arg(1))),
        Prim::Slt => return Expression::Condition(first.bvslt(arg(1))),
        Prim::Not => first.bvnot(),
        Prim::Neg => first.bvneg(),
        Prim::And => first.bvand(arg(1)),
        Prim::Or => first.bvor(arg(1)),
        Prim::Xor => first.bvxor(arg(1)),
        Prim::Add => first.bvadd(arg(1)),
        Prim::Sub => first.bvsub(arg(1)),
        Prim::Mul => first.bvmul(arg(1)),
        Prim::UDiv => first.bvudiv(arg(1)),
        Prim::SDiv => first.bvsdiv(arg(1)),
        Prim::URem => first.bvurem(arg(1)),
        Prim::SRem => first.bvsrem(arg(1)),
        Prim::Shl => first.bvshl(arg(1)),
        Prim::LShr => first.bvlshr(arg(1)),
        Prim::AShr => first.bvashr(arg(1)),
        Prim::ZExt => first.zero_ext(node.width - first.get_size()),
        Prim::SExt => first.sign_ext(node.width - first.get_size()),
        Prim::Extract { low } => first.extract(low + node.width - 1, low),
        Prim::Concat => first.concat(arg(1)),
        other => unreachable!("{other:?} was lowered"),
    })
}
