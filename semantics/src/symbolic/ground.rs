//! Decides the branch conditions that depend on no unknown, so that dead paths are never built
//! and loops with constant bounds end.

use cranelift_entity::EntityRef;
use foldcheck_numbers::Bits;
use smallvec::SmallVec;

use crate::term::{Prim, Term, Terms, evaluate_prim};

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
        while self.values.len() <= condition.index() {
            let value = self.value_of(terms, Term::new(self.values.len()));
            self.values.push(value);
        }
        self.values[condition.index()].as_ref().map(Bits::is_one)
    }

    fn value_of(&self, terms: &Terms, term: Term) -> Option<Bits> {
        let node = terms.node(term);
        match node.prim {
            Prim::Const(_) => terms.as_constant(term).cloned(),
            Prim::Var(_) => None,
            prim => {
                let args = node
                    .args()
                    .iter()
                    .map(|arg| self.values[arg.index()].as_ref());
                let args: SmallVec<[&Bits; 3]> = args.collect::<Option<_>>()?;
                Some(evaluate_prim(prim, &args, node.width))
            }
        }
    }
}
