//! The programs that a campaign has learnt to keep away from the tool.

use foldcheck_ir::{Module, Op};

use crate::shape::{Shape, Similarity};

/// The most shapes that are avoided. Each is looked for in every program.
const MAX_AVOIDED: usize = 512;

#[derive(Default)]
pub struct Feedback {
    avoided: Vec<(Shape, Similarity)>,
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

    /// Whether `function` has a shape to avoid.
    pub fn avoids(&self, module: &Module, function: Op) -> bool {
        let mut avoided = self.avoided.iter();
        avoided.any(|(shape, similarity)| shape.is_in(module, function, *similarity))
    }
}
