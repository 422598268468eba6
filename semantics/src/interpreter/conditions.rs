//! Compiles the conditions under which an op has undefined behaviour, or only an approximate model.

use foldcheck_ir::Op;

use super::code::{Action, Comparison, Instruction};
use super::compile::Compiler;
use super::loops::{Check, Disjunct, disjuncts};
use super::registers::Register;
use crate::Unsupported;
use crate::step::{Effects, Unknown};
use crate::term::{Prim, Term};

/// So many comparisons of a condition are kept, to explain why it held.
const MAX_COMPARISONS: usize = 24;

impl Compiler<'_, '_> {
    pub fn emit_approximation(
        &mut self,
        op: Op,
        (condition, reason): (Term, &'static str),
        effects: &Effects,
    ) {
        let is_opaque =
            |unknown: &Unknown| matches!(*unknown, Unknown::Opaque(_, used) if used == condition);
        let action = if !self.settings.replays && effects.unknowns.iter().any(is_opaque) {
            Action::Fail(Unsupported::new(format!("{} {reason}", self.module().op_name(op))).at(op))
        } else {
            Action::Approximate(op, reason)
        };
        self.act_if(self.home(condition), action);
    }

    pub fn emit_ub(&mut self, op: Op, (condition, reason): (Term, &'static str)) {
        let parts = match self.loops.is_active() {
            true => disjuncts(&self.scratch.terms, condition),
            false => vec![Disjunct::Is(condition, true)],
        };
        for part in parts {
            let action = self.code.actions.len() as u32;
            let (check, comparisons) = match part {
                Disjunct::Is(term, holds)
                    if self.home(term) == [Register::TRUE, Register::FALSE][usize::from(holds)] =>
                {
                    continue;
                }
                Disjunct::Is(term, holds) => (
                    Check::Is(self.home(term), !holds),
                    self.comparisons(term, holds),
                ),
                Disjunct::NotBelow(index, size) => {
                    let operands = [self.home(index), self.home(size)];
                    (
                        Check::Below(operands[0], operands[1]),
                        vec![Comparison {
                            result: Register::TRUE,
                            when: true,
                            operands,
                        }],
                    )
                }
            };
            if self.loops.is_new(check) {
                self.emit(match check {
                    Check::Is(condition, false) => Instruction::ActIf { condition, action },
                    Check::Is(condition, true) => Instruction::ActUnless { condition, action },
                    Check::Below(index, size) => Instruction::ActUnlessBelow {
                        index,
                        size,
                        action,
                    },
                });
                self.code.actions.push(Action::Ub {
                    op,
                    reason,
                    comparisons,
                });
            }
        }
    }

    /// The comparisons of numbers that `condition` is made of.
    fn comparisons(&self, condition: Term, holds: bool) -> Vec<Comparison> {
        let (mut found, mut stack) = (Vec::new(), vec![(condition, holds)]);
        for _ in 0..4 * MAX_COMPARISONS {
            let Some((term, when)) = stack.pop().filter(|_| found.len() < MAX_COMPARISONS) else {
                break;
            };
            let node = self.scratch.terms.node(term);
            match (node.prim, node.args()) {
                _ if !self.has_home(term) => {}
                (Prim::Not, &[inner]) => stack.push((inner, !when)),
                (Prim::And | Prim::Or, args) => stack.extend(args.iter().map(|&arg| (arg, when))),
                (Prim::Ite, args) => stack.extend(args[1..].iter().map(|&arg| (arg, when))),
                (Prim::Eq | Prim::Ult | Prim::Slt, &[lhs, rhs])
                    if (2..=u64::BITS).contains(&self.scratch.terms.width(lhs)) =>
                {
                    found.push(Comparison {
                        result: self.home(term),
                        when,
                        operands: [self.home(lhs), self.home(rhs)],
                    });
                }
                _ => {}
            }
        }
        found
    }
}
