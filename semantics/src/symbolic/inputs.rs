//! The ops that stand for inputs of the program.

use foldcheck_ir::Op;
use rustc_hash::FxHashMap;

use super::executor::Executor;
use super::{Input, Kind};
use crate::{Datum, Unsupported};

/// Finds things in [`Run::inputs`](super::Run::inputs).
#[derive(Default)]
pub(super) struct InputIndex {
    positions: FxHashMap<Op, usize>,
    counts: FxHashMap<Kind, usize>,
}

impl Executor<'_, '_> {
    /// An input has one value, however often its op runs.
    pub fn input(&mut self, op: Op) -> Result<Datum, Unsupported> {
        if let Some(&position) = self.inputs.positions.get(&op) {
            return Ok(self.run.inputs[position].value.clone());
        }
        let module = self.module();
        let ty = module.value_type(module.result(op, 0));
        let layout = self.program.layout(ty, self.options.assumptions)?;
        let kind = self.environment.kind(module, op);
        let count = self.inputs.counts.entry(kind).or_default();
        let value = self.environment.input(self.terms, kind, *count, layout);
        *count += 1;
        self.inputs.positions.insert(op, self.run.inputs.len());
        self.run.inputs.push(Input {
            op,
            kind,
            value: value.clone(),
        });
        Ok(value)
    }

    /// Forgets all but the first `count` inputs.
    pub fn truncate_inputs(&mut self, count: usize) {
        for input in self.run.inputs.drain(count..) {
            self.inputs.positions.remove(&input.op);
            self.inputs
                .counts
                .entry(input.kind)
                .and_modify(|count| *count -= 1);
        }
    }
}
