//! Which ops a conversion may leave.

use foldcheck_ir::{Module, Op, OpDef};
use rustc_hash::FxHashMap;

type Predicate<'a> = Box<dyn Fn(&Module, Op) -> bool + 'a>;

/// Whether the ops of one kind or dialect are legal.
pub enum Legality<'a> {
    Legal,
    Illegal,
    /// Legal where the test holds, and illegal elsewhere.
    Dynamic(Predicate<'a>),
}

impl<'a> Legality<'a> {
    /// Legal where `test` holds, and illegal elsewhere.
    pub fn when(test: impl Fn(&Module, Op) -> bool + 'a) -> Self {
        Self::Dynamic(Box::new(test))
    }

    pub(super) fn holds(&self, module: &Module, op: Op) -> bool {
        match self {
            Self::Legal => true,
            Self::Illegal => false,
            Self::Dynamic(test) => test(module, op),
        }
    }
}

/// The legality of each op. What is said of an op wins over what is said of its dialect.
#[derive(Default)]
pub struct Target<'a> {
    ops: FxHashMap<&'static str, Legality<'a>>,
    dialects: FxHashMap<&'static str, Legality<'a>>,
    otherwise: Option<Legality<'a>>,
    recursive: Vec<&'static OpDef>,
}

impl<'a> Target<'a> {
    /// Sets the legality of one kind of op.
    pub fn op(mut self, def: &OpDef, legality: Legality<'a>) -> Self {
        self.ops.insert(def.name, legality);
        self
    }

    /// Sets the legality of a dialect's ops, registered or not.
    pub fn dialect(mut self, name: &'static str, legality: Legality<'a>) -> Self {
        self.dialects.insert(name, legality);
        self
    }

    /// Sets the legality of all the ops that nothing else is said about.
    pub fn otherwise(mut self, legality: Legality<'a>) -> Self {
        self.otherwise = Some(legality);
        self
    }

    /// Makes everything inside a legal `def` op legal too.
    pub fn recursively_legal(mut self, def: &'static OpDef) -> Self {
        self.recursive.push(def);
        self
    }

    pub(super) fn legality(&self, op_name: &str) -> Option<&Legality<'a>> {
        let by_dialect = || self.dialects.get(op_name.split_once('.')?.0);
        self.ops
            .get(op_name)
            .or_else(by_dialect)
            .or(self.otherwise.as_ref())
    }

    /// Whether `op` lies inside an op that is recursively legal.
    pub(super) fn is_inside_legal_op(&self, module: &Module, op: Op) -> bool {
        let is_recursively_legal = |outer: Op| {
            self.recursive.iter().any(|def| module.is(outer, def))
                && self
                    .legality(module.op_name(outer))
                    .is_some_and(|legality| legality.holds(module, outer))
        };
        !self.recursive.is_empty() && module.ancestors(op).skip(1).any(is_recursively_legal)
    }
}
