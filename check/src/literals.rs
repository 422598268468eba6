//! Splits a condition into the literals whose conjunction it is.

use foldcheck_semantics::term::{Prim, Term, Terms};
use rustc_hash::FxHashSet;

/// A condition, and the value it must have.
pub(crate) type Literal = (Term, bool);

/// The literals whose conjunction is that of `conditions`, from left to right.
pub(crate) fn literals(terms: &Terms, conditions: &[Term]) -> Vec<Literal> {
    let mut stack: Vec<Literal> = conditions
        .iter()
        .rev()
        .map(|&condition| (condition, true))
        .collect();
    let mut seen = FxHashSet::default();
    let mut found = Vec::new();
    while let Some((term, holds)) = stack.pop() {
        let node = terms.node(term);
        match (node.prim, holds) {
            (Prim::Not, _) => stack.push((node.args()[0], !holds)),
            _ if term == if holds { Term::TRUE } else { Term::FALSE } => {}
            _ if !seen.insert((term, holds)) => {}
            (Prim::And, true) | (Prim::Or, false) => {
                stack.extend(node.args().iter().rev().map(|&arg| (arg, holds)));
            }
            _ => found.push((term, holds)),
        }
    }
    found
}
