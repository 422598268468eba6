//! Turns terms into a list of instructions over as few registers as their lifetimes allow.

use foldcheck_numbers::Bits;
use smallvec::SmallVec;

use super::registers::{Register, Registers};
use crate::host::float::FloatKernel;
use crate::term::{Prim, Term, Terms};

pub(super) enum Instruction {
    /// Writing a constant on every run costs little, and lets its register be reused.
    Constant { result: Register, value: Bits },
    Float {
        kernel: Box<FloatKernel>,
        result: Register,
        args: SmallVec<[Register; 3]>,
    },
    /// The result may share a register with an argument.
    Apply {
        prim: Prim,
        result: Register,
        args: SmallVec<[Register; 3]>,
    },
}

pub(super) struct Tape {
    pub instructions: Vec<Instruction>,
    /// Sorted.
    pub variables: Vec<Term>,
    /// The roots and variables, sorted.
    kept: Vec<(Term, Register)>,
}

/// The last use of a term whose register is never reused.
const FOREVER: usize = usize::MAX;

impl Tape {
    pub fn compile(terms: &Terms, roots: &[Term], registers: &mut Registers) -> Tape {
        let order = terms.reachable(roots);
        let position = |term: &Term| order.binary_search(term).expect("the term is reachable");
        let arguments: Vec<SmallVec<[usize; 3]>> = order
            .iter()
            .map(|&term| terms.node(term).args().iter().map(position).collect())
            .collect();
        let mut last_use = vec![0; order.len()];
        for (user, args) in arguments.iter().enumerate() {
            args.iter().for_each(|&arg| last_use[arg] = user);
        }
        roots
            .iter()
            .for_each(|root| last_use[position(root)] = FOREVER);

        let instructions = Vec::with_capacity(order.len());
        let mut tape = Tape {
            instructions,
            variables: Vec::new(),
            kept: Vec::new(),
        };
        let mut assigned: Vec<Register> = Vec::with_capacity(order.len());
        for (user, &term) in order.iter().enumerate() {
            for &arg in &arguments[user] {
                if last_use[arg] == user {
                    // Marked, so that an argument that appears twice is released once.
                    last_use[arg] = FOREVER;
                    registers.release(assigned[arg]);
                }
            }
            let node = terms.node(term);
            let result = if let Prim::Var(_) = node.prim {
                last_use[user] = FOREVER;
                tape.variables.push(term);
                registers.allocate_new(node.width)
            } else {
                let result = registers.allocate(node.width);
                let args: SmallVec<[Register; 3]> =
                    arguments[user].iter().map(|&arg| assigned[arg]).collect();
                let kernel = args
                    .first()
                    .and_then(|first| FloatKernel::new(node.prim, first.width, node.width));
                tape.instructions
                    .push(match (terms.as_constant(term), kernel) {
                        (Some(value), _) => Instruction::Constant {
                            result,
                            value: value.clone(),
                        },
                        (_, Some(kernel)) => Instruction::Float {
                            kernel: Box::new(kernel),
                            result,
                            args,
                        },
                        _ => Instruction::Apply {
                            prim: node.prim,
                            result,
                            args,
                        },
                    });
                result
            };
            assigned.push(result);
            if last_use[user] == FOREVER {
                tape.kept.push((term, result));
            }
        }
        tape
    }

    /// The register of a variable that the roots depend on.
    pub fn input(&self, variable: Term) -> Option<Register> {
        self.variables
            .binary_search(&variable)
            .ok()
            .map(|_| self.readable(variable))
    }

    pub fn readable(&self, term: Term) -> Register {
        let found = self.kept.binary_search_by_key(&term, |&(kept, _)| kept);
        self.kept[found.expect("only roots and their variables can be read")].1
    }
}
