//! Runs the iterations of a parallel loop from the last to the first, to show that a race matters.
//!
//! The loop first goes through its range with its body skipped, and notes what each iteration is
//! given. Where it would end, the body runs on those notes.

use foldcheck_ir::Op;

use super::code::{Address, Code};
use super::machine::Machine;
use super::registers::{Register, Slots};
use super::ternary::Ternary;

/// The three places in a loop with no results at which control may go elsewhere.
pub(super) enum Hook {
    /// With the registers that an iteration is given.
    BodyStart(Op, Vec<Slots>),
    BodyEnd,
    LoopEnd,
}

/// A loop that is running in reverse.
#[derive(Default)]
pub(super) struct Reversal {
    /// What the iterations that are still to run are given.
    iterations: Vec<Vec<(Register, Ternary)>>,
    body: Address,
    /// Set once the iterations are running.
    exit: Option<Address>,
}

impl Machine<'_, '_> {
    pub fn reverse(&mut self, code: &Code, hook: &Hook) {
        let here = self.progress.address;
        match hook {
            _ if !self.surroundings.reverses_parallel_loops => return,
            Hook::BodyStart(op, inputs) => {
                let Some(&end) = code.body_ends.get(op) else {
                    return;
                };
                // No other loop starts while one is going through its range.
                if self
                    .reversals
                    .last()
                    .is_none_or(|reversal| reversal.exit.is_some())
                {
                    self.reversals.push(Reversal {
                        body: here,
                        ..Reversal::default()
                    });
                }
                let registers = inputs.iter().flatten().flatten();
                let given = Vec::from_iter(
                    registers.map(|&register| (register, self.registers.get(register))),
                );
                self.heap.charge(size_of_val(&given[..]));
                self.reversals
                    .last_mut()
                    .expect("it was just pushed")
                    .iterations
                    .push(given);
                self.progress.address = end;
                return;
            }
            Hook::BodyEnd | Hook::LoopEnd => {}
        }
        let Some(reversal) = self.reversals.last_mut() else {
            return;
        };
        let exit = *reversal.exit.get_or_insert(here);
        self.heap.races.next_iteration();
        self.progress.address = match reversal.iterations.pop() {
            Some(given) => {
                given
                    .into_iter()
                    .for_each(|(register, value)| self.registers.set(register, value));
                reversal.body
            }
            None => {
                self.reversals.pop();
                exit
            }
        };
    }
}
