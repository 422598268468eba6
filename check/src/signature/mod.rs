//! Compares functions whose signatures a lowering has changed.
//!
//! A [`Mapping`] says how the arguments and results of *before* travel in *after*. It is chosen from
//! the two signatures, and never from how a check turns out. The two functions are then edited to
//! have one signature, with conversions at their entries and returns, and are checked as usual.
//! Their own ops keep their handles, so a counterexample still speaks of the originals.

mod adapt;
mod boundary;
mod c_interface;
mod calls;
mod mapping;

use foldcheck_ir::{Module, Op};
use foldcheck_semantics::Program;

use crate::{Counterexample, Ending, Function, Report, Verdict};
pub(crate) use c_interface::{WRAPPER_PREFIX, pass_by_value};
pub(crate) use mapping::{Mapping, have_same_layouts};

/// A function or a declaration on each side, and how their signatures relate.
pub(crate) type Mapped = ([Op; 2], Mapping);

/// The two programs, where they had to be edited.
pub(crate) struct Adapted<'a> {
    originals: [&'a Program<'a>; 2],
    edited: [Option<Program<'a>>; 2],
}

impl<'a> Adapted<'a> {
    /// Gives each pair of `functions` one signature, and makes *after* call each of `declarations`
    /// as *before* does. No code that is checked in the result may call one of the `functions`.
    pub fn new(
        originals: [&'a Program<'a>; 2],
        functions: &[Mapped],
        declarations: &[Mapped],
    ) -> Self {
        let before = originals[0].module();
        let edit_before = |module: &mut Module| {
            let changed = functions
                .iter()
                .filter(|(_, mapping)| mapping.changes_before());
            changed.for_each(|(ops, mapping)| adapt::before(module, ops[0], mapping));
        };
        let edit_after = |module: &mut Module| {
            calls::adapt(module, originals[1], declarations);
            let changed = functions
                .iter()
                .filter(|(_, mapping)| mapping.needs_conversions());
            changed
                .for_each(|(ops, mapping)| adapt::after(module, ops[1], (before, ops[0]), mapping));
        };
        let any = |needs: fn(&Mapping) -> bool| functions.iter().any(|(_, mapping)| needs(mapping));
        let edited = [
            any(Mapping::changes_before).then(|| originals[0].edited(edit_before)),
            (any(Mapping::needs_conversions) || !declarations.is_empty())
                .then(|| originals[1].edited(edit_after)),
        ];
        Adapted {
            originals,
            edited: edited.map(|program| Some(program?.with_ops(boundary::OPS))),
        }
    }

    pub fn functions(&self, ops: [Op; 2]) -> [Function<'_>; 2] {
        [0, 1].map(|side| Function {
            program: self.edited[side].as_ref().unwrap_or(self.originals[side]),
            op: ops[side],
        })
    }

    /// Takes out of a report on the functions `ops` whatever the edits put in.
    pub fn restore(&self, report: &mut Report, ops: [Op; 2], mapping: Option<&Mapping>) {
        let extra = mapping.map_or(0..0, Mapping::out_parameters);
        match &mut report.verdict {
            Verdict::Refuted(found)
            | Verdict::Disputed {
                counterexample: found,
                ..
            } => {
                let parameters = mapping.iter().flat_map(|mapping| &mapping.parameters);
                for (_, argument) in parameters
                    .zip(&found.arguments)
                    .filter(|(own, _)| own.is_scratch)
                {
                    found
                        .before
                        .memory
                        .retain(|cells| cells.name != argument.name);
                    found
                        .after
                        .memory
                        .retain(|cells| cells.name != argument.name);
                }
                found.arguments.drain(extra);
                let originals = [0, 1].map(|side| Function {
                    program: self.originals[side],
                    op: ops[side],
                });
                hide_added_ops(found, originals, self.functions(ops).map(Function::module));
            }
            Verdict::Unknown {
                lead: Some(lead), ..
            } if lead.len() >= extra.end => {
                lead.drain(extra);
            }
            _ => {}
        }
    }
}

/// Takes out of a counterexample the ops that the `edited` modules have, and the `originals` lack.
pub(crate) fn hide_added_ops(
    found: &mut Counterexample,
    originals: [Function<'_>; 2],
    edited: [&Module; 2],
) {
    let behaviours = [&mut found.before, &mut found.after].into_iter();
    for ((behaviour, original), edited) in behaviours.zip(originals).zip(edited) {
        let is_own = |op: Op| op.index() < original.module().op_capacity();
        behaviour.trace.retain(|traced| is_own(traced.op));
        behaviour.last_store = behaviour.last_store.filter(|&op| is_own(op));
        if let Ending::Ub { op, .. } = &mut behaviour.ending {
            // An added op stands just before the return or the call that it serves.
            let mut later = std::iter::successors(Some(*op), |&op| edited.next_op(op));
            *op = later.find(|&op| is_own(op)).unwrap_or(original.op);
        }
    }
}
