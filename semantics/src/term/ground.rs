//! Evaluates the terms that depend on no unknown. Dead paths are then never built, loops with
//! constant bounds end, and an op on constants gives the same term as the constant it folds to.

use cranelift_entity::EntityRef;
use foldcheck_numbers::Bits;
use smallvec::SmallVec;

use super::{ConstId, FloatPrim, Prim, Term, Terms, evaluate_prim};

impl Terms {
    /// The value of a term that depends on no unknown.
    pub fn ground(&mut self, term: Term) -> Option<&Bits> {
        while self.ground.len() <= term.index() {
            let value = self.ground_value(Term::new(self.ground.len()));
            self.ground.push(value.into());
        }
        Some(&self.constants[self.ground[term.index()].expand()?])
    }

    /// The constant that a term equals if it depends on no unknown, and otherwise the term.
    pub fn folded(&mut self, term: Term) -> Term {
        if let Prim::Const(_) | Prim::Var(_) = self.node(term).prim {
            return term;
        }
        self.ground(term)
            .cloned()
            .map_or(term, |value| self.constant(value))
    }

    fn ground_value(&mut self, term: Term) -> Option<ConstId> {
        let node = self.node(term);
        let known = |index: usize| self.ground[node.args()[index].index()].expand();
        let arg = |index| Some(&self.constants[known(index)?]);
        let value = match node.prim {
            Prim::Const(id) => return Some(id),
            Prim::Var(_) => return None,
            Prim::Ite => return known(if arg(0)?.is_one() { 1 } else { 2 }),
            Prim::Float(FloatPrim::WithNan, format) if !format.is_nan(arg(0)?) => return known(0),
            Prim::And if (0..2).filter_map(arg).any(Bits::is_zero) => Bits::zero(node.width),
            Prim::Or if node.width == 1 && (0..2).filter_map(arg).any(Bits::is_one) => Bits::one(1),
            prim => {
                let args: SmallVec<[&Bits; 3]> =
                    (0..prim.arity()).map(arg).collect::<Option<_>>()?;
                evaluate_prim(prim, &args, node.width)
            }
        };
        Some(self.constants.push(value))
    }
}
