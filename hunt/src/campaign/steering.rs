//! What a campaign has learnt about the programs worth running.

use foldcheck_generate::specimen::defined_functions;
use foldcheck_ir::{Module, Op};
use rustc_hash::FxHashSet;

use crate::shape::{Likeness, Shape};

/// The most rewrites that are remembered, so that memory stays flat.
const MAX_REWRITES: usize = 4096;

/// The most shapes that are avoided. Each is looked for in every program.
const MAX_AVOIDED: usize = 512;

#[derive(Default)]
pub struct Steering {
    avoided: Vec<(Shape, Likeness)>,
    rewrites: FxHashSet<u64>,
}

impl Steering {
    /// From now on, keeps programs away from the tool that resemble `shape` at least this closely.
    pub fn avoid(&mut self, shape: &Shape, likeness: Likeness) {
        let has_room = self.avoided.len() < MAX_AVOIDED && !shape.is_empty();
        match self.avoided.iter_mut().find(|(known, _)| known == shape) {
            Some((_, old)) => *old = likeness,
            None if has_room => self.avoided.push((shape.clone(), likeness)),
            None => {}
        }
    }

    pub fn avoid_rejected(&mut self, shapes: Vec<Shape>) {
        for shape in shapes {
            self.avoid(&shape, Likeness::Wiring);
        }
    }

    /// Erases the functions to avoid, and their callers.
    pub fn remove_avoided(&self, module: &mut Module) {
        if self.avoided.is_empty() {
            return;
        }
        let mut names = FxHashSet::default();
        let mut doomed: Vec<Op> = Vec::new();
        for function in defined_functions(module) {
            let mut callees = module.walk(function).filter_map(|op| module.callee(op));
            let resembles =
                |(shape, likeness): &(Shape, Likeness)| shape.is_in(module, function, *likeness);
            if callees.any(|callee| names.contains(callee)) || self.avoided.iter().any(resembles) {
                names.extend(module.symbol_name(function));
                doomed.push(function);
            }
        }
        doomed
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
