//! Evaluates the terms that depend on no unknown. Dead paths are then never built, loops with
//! constant bounds end, and an op on constants gives the same term as the constant it folds to.

use cranelift_entity::EntityRef;
use foldcheck_numbers::Bits;
use smallvec::SmallVec;

use crate::term::{FloatPrim, Prim, Term, Terms, evaluate_prim};

/// The value of each term that has no unknown in it.
#[derive(Default)]
pub(super) struct Ground {
    values: Vec<Option<Bits>>,
}

impl Ground {
    pub fn clear(&mut self) {
        self.values.clear();
    }

    pub fn condition(&mut self, terms: &Terms, condition: Term) -> Option<bool> {
        if condition == Term::TRUE {
            return Some(true);
        }
        self.value(terms, condition).map(Bits::is_one)
    }

    pub fn value(&mut self, terms: &Terms, term: Term) -> Option<&Bits> {
        while self.values.len() <= term.index() {
            let value = self.value_of(terms, Term::new(self.values.len()));
            self.values.push(value);
        }
        self.values[term.index()].as_ref()
    }

    fn value_of(&self, terms: &Terms, term: Term) -> Option<Bits> {
        let node = terms.node(term);
        let arg = |index: usize| self.values[node.args()[index].index()].as_ref();
        match node.prim {
            Prim::Const(_) => terms.as_constant(term).cloned(),
            Prim::Var(_) => None,
            Prim::And if (0..2).filter_map(arg).any(Bits::is_zero) => Some(Bits::zero(node.width)),
            Prim::Ite => arg(if arg(0)?.is_one() { 1 } else { 2 }).cloned(),
            Prim::Float(FloatPrim::WithNan, format) if !format.is_nan(arg(0)?) => arg(0).cloned(),
            prim => {
                let args: SmallVec<[&Bits; 3]> =
                    (0..prim.arity()).map(arg).collect::<Option<_>>()?;
                Some(evaluate_prim(prim, &args, node.width))
            }
        }
    }
}
