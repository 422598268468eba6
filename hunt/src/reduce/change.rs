//! Which ops of a program a tool changed, going by what it printed.

use foldcheck_generate::specimen::is_significant;
use foldcheck_ir::{Module, Op};
use rustc_hash::FxHashSet;

/// The ops of a function that its output does and does not have.
#[derive(Clone, Debug, Default)]
pub struct Change {
    /// The names of those that have no like in the output, in order.
    pub changed: Vec<String>,
    /// The names of all ops in the output.
    pub remaining: FxHashSet<String>,
}

impl Change {
    pub fn between((before, old): (&Module, Op), (after, new): (&Module, Op)) -> Self {
        let look = |module: &Module, op| {
            let types = (module.operand_types(op), module.result_types(op));
            (module.kind(op), module.attr_dictionary(op), types)
        };
        let mut unmatched = Vec::from_iter(after.walk(new).map(|op| look(after, op)));
        let mut changed = Vec::new();
        for op in before
            .walk(old)
            .skip(1)
            .filter(|&op| is_significant(before, op))
        {
            let own = look(before, op);
            match unmatched.iter().position(|other| *other == own) {
                Some(position) => drop(unmatched.swap_remove(position)),
                None => changed.push(before.op_name(op).to_owned()),
            }
        }
        let remaining = after.walk(new).map(|op| after.op_name(op).to_owned());
        Self {
            changed,
            remaining: remaining.collect(),
        }
    }
}
