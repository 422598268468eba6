//! What all branches have in common: destinations, and the values passed to them.

use foldcheck_ir::{Block, Module, Op, Pattern, Rewriter, ValueOwner, Values};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Edge, Step, Target};

use super::BR;

/// How many blocks that only branch on are skipped in one rewrite. A cycle of them has no end.
const MAX_FORWARDING_BLOCKS: usize = 32;

/// Sends a branch straight to where blocks that do nothing else would send it.
pub(super) const SKIP_FORWARDING: Pattern = Pattern::new("skip-forwarding-blocks", skip_forwarding);

/// A successor, with its arguments.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Destination {
    pub block: Block,
    pub values: Values,
}

impl Destination {
    pub fn of(module: &Module, branch: Op, successor: usize) -> Self {
        let values = module
            .successor_operands(branch, successor)
            .expect("the op is a branch");
        Self {
            block: module.successors(branch)[successor],
            values: values.into(),
        }
    }

    /// Replaces `op` by a `cf.br` to here.
    pub fn replace(self, rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
        rewriter
            .new_op(&BR, &self.values)
            .successors(&[self.block])
            .replacing(op)
    }

    /// Where control goes next, if the block only branches on and nothing else uses its arguments.
    fn forwarded(&self, module: &Module) -> Option<Self> {
        let branch = module
            .first_op(self.block)
            .filter(|&op| module.is(op, &BR))?;
        let mut users = module
            .block_arguments(self.block)
            .iter()
            .flat_map(|&argument| module.users(argument));
        if users.any(|user| user != branch) {
            return None;
        }
        let mut next = Self::of(module, branch, 0);
        for value in &mut next.values {
            if let ValueOwner::Argument(owner, index) = module.value_owner(*value)
                && owner == self.block
            {
                *value = self.values[index as usize];
            }
        }
        Some(next)
    }

    /// The first block on from here that does more than forward. A cycle of them has none.
    fn past_forwarding(&self, module: &Module) -> Option<Self> {
        let chain = std::iter::successors(self.forwarded(module), |next| next.forwarded(module));
        let (steps, last) = chain.take(MAX_FORWARDING_BLOCKS + 1).enumerate().last()?;
        (steps < MAX_FORWARDING_BLOCKS).then_some(last)
    }
}

fn skip_forwarding(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let skip = |successor| {
        Some((
            successor,
            Destination::of(rewriter, op, successor).past_forwarding(rewriter)?,
        ))
    };
    let skips: Vec<_> = (0..rewriter.successors(op).len())
        .filter_map(skip)
        .collect();
    if skips.is_empty() {
        return None;
    }
    let mut passed = rewriter.passed_operands(op)?;
    for (successor, destination) in skips {
        rewriter.set_successor(op, successor, destination.block);
        passed[successor] = destination.values;
    }
    rewriter.set_passed_operands(op, &passed);
    Some(())
}

/// The edge to one successor of the branch that is running.
pub(crate) fn edge(step: &Step<'_>, successor: usize, when: Term) -> Edge {
    let (module, op) = (step.module(), step.op());
    let interface = module
        .def(op)
        .and_then(|def| def.branch)
        .expect("the op is a branch");
    let values = step.operands()[(interface.successor_operands)(module, op, successor)].into();
    Edge {
        when,
        to: Target::Block(module.successors(op)[successor]),
        values,
    }
}
