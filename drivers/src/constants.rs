//! One op for each constant, at the top of its function.

use foldcheck_ir::{Block, Constant, InsertPoint, Module, Op, Rewriter, StepKind, Stopped, Value};
use rustc_hash::FxHashMap;

use crate::scope::may_be_isolated;

/// The constants that are known to be at the top of a block. An entry is checked when it is used,
/// so others may erase, move or change its op freely.
pub(crate) struct ConstantPool {
    /// No constant is lifted out of this op.
    root: Op,
    ops: FxHashMap<(Block, Constant), Op>,
}

impl ConstantPool {
    pub fn new(root: Op) -> Self {
        Self {
            root,
            ops: FxHashMap::default(),
        }
    }

    /// The value of `constant` for use at `user`, made if it is not there yet.
    pub fn value(&mut self, rewriter: &mut Rewriter, constant: Constant, user: Op) -> Value {
        let (home, user) = self.home(rewriter, user);
        if let Some(known) = self.reuse(rewriter, home, constant, user) {
            return rewriter.result(known, 0);
        }
        let value = rewriter.at(InsertPoint::Start(home), |at| at.create_constant(constant));
        self.ops
            .extend(rewriter.defining_op(value).map(|op| ((home, constant), op)));
        value
    }

    /// Takes in an op that is `constant`: merges it with its twin, or else lifts it to the top.
    pub fn adopt(
        &mut self,
        rewriter: &mut Rewriter,
        op: Op,
        constant: Constant,
    ) -> Result<(), Stopped> {
        let (home, holder) = self.home(rewriter, op);
        if let Some(twin) = self
            .reuse(rewriter, home, constant, holder)
            .filter(|&known| known != op)
        {
            rewriter.replace(op, &[rewriter.result(twin, 0)]);
            return rewriter.finish_step(StepKind::Driver, "merge-constants", op);
        }
        self.ops.insert((home, constant), op);
        let follows_constant = |previous| Constant::of(rewriter, previous).is_some();
        if rewriter.parent_block(op) == Some(home)
            && rewriter.previous_op(op).is_none_or(follows_constant)
        {
            return Ok(());
        }
        rewriter.move_op(op, InsertPoint::Start(home));
        rewriter.finish_step(StepKind::Driver, "hoist-constant", op)
    }

    /// The op for `constant` in `home`, moved up if something has come between it and the top.
    fn reuse(
        &self,
        rewriter: &mut Rewriter,
        home: Block,
        constant: Constant,
        user: Op,
    ) -> Option<Op> {
        let known = *self.ops.get(&(home, constant))?;
        if rewriter.parent_block(known) != Some(home)
            || Constant::of(rewriter, known) != Some(constant)
        {
            return None;
        }
        if rewriter.parent_block(user) == Some(home) && rewriter.is_before_in_block(user, known) {
            rewriter.move_op(known, InsertPoint::Start(home));
        }
        Some(known)
    }

    /// The block for the constants of `op`, and the op of that block's region that holds `op`.
    fn home(&self, module: &Module, mut op: Op) -> (Block, Op) {
        loop {
            let region = module.parent_region(op).expect("the op is in a region");
            match module.region_op(region) {
                Some(parent) if parent != self.root && !may_be_isolated(module, parent) => {
                    op = parent
                }
                _ => {
                    return (
                        module.entry_block(region).expect("the region holds the op"),
                        op,
                    );
                }
            }
        }
    }
}
