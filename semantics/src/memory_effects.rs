//! What an op's meaning does to memory, so that an audit can hold its declared effects to that.
//!
//! The meaning runs once on unknown operands, as it does for the interpreter. The block of each
//! request that it records is then traced back to the value that it came from.

use foldcheck_ir::{Effect, MemoryEffect, Op, Value};
use rustc_hash::FxHashMap;

use crate::command::Command;
use crate::step::Effects;
use crate::term::{Term, Terms};
use crate::{Assumptions, Datum, Flow, Program, Step, Unsupported};

/// Where a block comes from.
#[derive(Clone, Copy)]
enum Origin {
    Value(Value),
    Allocation,
    Global,
}

struct Tracer<'a> {
    terms: &'a Terms,
    origins: FxHashMap<Term, Origin>,
    found: Vec<MemoryEffect>,
}

impl Program<'_> {
    /// Every effect that `op` may have when it is reached. Accesses to a block that it has just
    /// allocated are left out, and so is all that happens once control passes to a region.
    pub fn memory_effects(&self, op: Op) -> Result<Vec<MemoryEffect>, Unsupported> {
        let is_unknown = || Unsupported::new("an op whose effects have no model");
        let meaning = self.meaning(op)?.ok_or_else(is_unknown)?;
        let (module, assumptions) = (self.module(), Assumptions::default());
        let (mut terms, mut effects) = (Terms::new(), Effects::default());
        let mut operands = Vec::new();
        for ty in module.operand_types(op) {
            operands.push(
                self.layout(ty, assumptions)?
                    .unknown(|width| terms.variable(width)),
            );
        }
        let mut step = Step::new(self, op, &operands, assumptions, &mut terms, &mut effects);
        if let Flow::Event | Flow::Call(..) = (meaning.run)(&mut step)? {
            return Err(is_unknown());
        }
        let mut tracer = Tracer {
            terms: &terms,
            origins: FxHashMap::default(),
            found: Vec::new(),
        };
        for (&value, datum) in module.operands(op).iter().zip(&operands) {
            tracer.bind(value, datum);
        }
        tracer.follow(&effects);
        Ok(tracer.found)
    }
}

impl Tracer<'_> {
    /// The first lane of a memref or a pointer is its block.
    fn bind(&mut self, value: Value, datum: &Datum) {
        if let Some(block) = datum.lanes().first() {
            self.origins.insert(block.bits, Origin::Value(value));
        }
    }

    fn follow(&mut self, effects: &Effects) {
        for recorded in effects
            .commands
            .iter()
            .filter(|each| each.when != Term::FALSE)
        {
            match &recorded.command {
                Command::Value { value, datum } => self.bind(*value, datum),
                Command::Tabulate { each, .. } | Command::Reduce { each, .. } => {
                    self.follow(&each.effects)
                }
                Command::Load { pointer, .. } => self.note(Effect::Read, pointer.block),
                Command::ReadWindow { window, .. } => self.note(Effect::Read, window.origin.block),
                Command::Store { pointer, .. } => self.note(Effect::Write, pointer.block),
                Command::WriteWindow { window, .. } => {
                    self.note(Effect::Write, window.origin.block)
                }
                Command::Free { pointer } => self.note(Effect::Free, pointer.block),
                Command::Allocate { result, .. } => {
                    self.origins.insert(*result, Origin::Allocation);
                    self.add(Effect::Allocate, None);
                }
                Command::Global { result, .. } => _ = self.origins.insert(*result, Origin::Global),
                Command::Vscale { .. }
                | Command::Constant { .. }
                | Command::Table { .. }
                | Command::Element { .. }
                | Command::Overlap { .. }
                | Command::EnterScope
                | Command::LeaveScope
                | Command::Size { .. }
                | Command::Address { .. } => {}
            }
        }
    }

    /// A block that is chosen among several has the origins of all, and a loaded one has none.
    fn note(&mut self, kind: Effect, block: Term) {
        let mut sources = self.terms.reachable(&[block]);
        sources.retain(|&source| self.terms.width(source) == self.terms.width(block));
        let origins = sources.iter().filter_map(|source| self.origins.get(source));
        let origins: Vec<Origin> = origins.copied().collect();
        if origins.is_empty() {
            self.add(kind, None);
        }
        for origin in origins {
            match origin {
                Origin::Value(value) => self.add(kind, Some(value)),
                Origin::Global => self.add(kind, None),
                Origin::Allocation => {}
            }
        }
    }

    fn add(&mut self, kind: Effect, on: Option<Value>) {
        let effect = MemoryEffect { kind, on };
        if !self.found.contains(&effect) {
            self.found.push(effect);
        }
    }
}
