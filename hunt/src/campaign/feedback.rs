//! What a campaign has learnt about the programs worth running.

use foldcheck_generate::specimen::defined_functions;
use foldcheck_ir::{Module, Op};
use rustc_hash::FxHashSet;

use crate::shape::{Shape, Similarity};

/// The most rewrites that are remembered, so that memory stays flat.
const MAX_REWRITES: usize = 4096;

/// The most shapes that are avoided. Each is looked for in every program.
const MAX_AVOIDED: usize = 512;

#[derive(Default)]
pub struct Feedback {
    avoided: Vec<(Shape, Similarity)>,
    rewrites: FxHashSet<u64>,
}

impl Feedback {
    /// From now on, keeps programs away from the tool that resemble `shape` at least this closely.
    pub fn avoid(&mut self, shape: &Shape, similarity: Similarity) {
        let has_room = self.avoided.len() < MAX_AVOIDED && !shape.is_empty();
        match self.avoided.iter_mut().find(|(known, _)| known == shape) {
            Some((_, old)) => *old = similarity,
            None if has_room => self.avoided.push((shape.clone(), similarity)),
            None => {}
        }
    }

    pub fn avoid_rejected(&mut self, shapes: Vec<Shape>) {
        for shape in shapes {
            self.avoid(&shape, Similarity::Wiring);
        }
    }

    /// Erases the functions to avoid, and their callers.
    pub fn remove_avoided(&self, module: &mut Module) {
        if self.avoided.is_empty() {
            return;
        }
        let mut names = FxHashSet::default();
        let mut avoided: Vec<Op> = Vec::new();
        for function in defined_functions(module) {
            let mut callees = module.walk(function).filter_map(|op| module.callee(op));
            let resembles = |(shape, similarity): &(Shape, Similarity)| {
                shape.is_in(module, function, *similarity)
            };
            if callees.any(|callee| names.contains(callee)) || self.avoided.iter().any(resembles) {
                names.extend(module.symbol_name(function));
                avoided.push(function);
            }
        }
        avoided
            .into_iter()
            .for_each(|function| module.erase_op(function));
    }

    pub fn is_novel(&self, rewrite: u64) -> bool {
        self.rewrites.len() < MAX_REWRITES && !self.rewrites.contains(&rewrite)
    }

    /// Remembers the rewrites, and gives the programs of those that were new.
    pub fn novel(&mut self, rewritten: Vec<(u64, String)>) -> impl Iterator<Item = String> {
        let mut is_new = |key| self.is_novel(key) && self.rewrites.insert(key);
        let new: Vec<String> = rewritten
            .into_iter()
            .filter_map(|(key, text)| is_new(key).then_some(text))
            .collect();
        new.into_iter()
    }
}
