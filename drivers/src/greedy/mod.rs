//! Applying folds and patterns until none applies.
//!
//! A sweep visits every op, and again each op that a rewrite touches. A rule may look arbitrarily
//! far, so only a sweep that changes nothing shows a fixed point.

mod config;
mod patterns;

use foldcheck_ir::{Change, Constant, Folded, Op, Replacement, Rewriter, Stopped};

use crate::constants::ConstantPool;
use crate::folder::{erase_if_dead, replace_results};
use crate::limits::{MAX_REWRITES_PER_OP, MIN_OPS_FOR_REWRITES};
use crate::plan::Wanted;
use crate::regions;
use crate::scope::{Nesting, ops_of_scope, scopes};
use crate::worklist::Worklist;
pub use config::{GreedyConfig, GreedyOutcome, Order, StopReason};
pub use patterns::PatternSet;

/// How many uses of a result are worth moving only once.
const MANY_USES: usize = 16;

/// How many operands make an op too costly to visit again whenever one of them changes.
const MANY_OPERANDS: usize = 16;

/// Applies every registered fold and pattern inside `root`, with the default configuration.
pub fn canonicalize(rewriter: &mut Rewriter, root: Op) -> Result<GreedyOutcome, Stopped> {
    let patterns = PatternSet::canonical(rewriter.context().registry());
    apply_greedily(rewriter, root, &patterns, &GreedyConfig::default())
}

/// Applies folds and `patterns` inside `root`, erasing dead code, until none applies or a limit
/// is reached.
pub fn apply_greedily(
    rewriter: &mut Rewriter,
    root: Op,
    patterns: &PatternSet,
    config: &GreedyConfig,
) -> Result<GreedyOutcome, Stopped> {
    let kept_before = rewriter.keep_changes(true);
    let mut driver = Driver {
        patterns,
        config,
        scope: root,
        constants: ConstantPool::new(root),
        worklist: Worklist::default(),
        touched: Worklist::default(),
        bulky: Worklist::default(),
        changes: Vec::new(),
        rewrites: 0,
        changed: false,
    };
    let stop = scopes(rewriter, root)
        .into_iter()
        .try_fold(StopReason::Converged, |worst, scope| {
            Ok(worst.max(driver.run(rewriter, scope)?))
        });
    rewriter.keep_changes(kept_before);
    stop.map(|stop| GreedyOutcome {
        stop,
        rewrites: driver.rewrites,
    })
}

struct Driver<'a> {
    patterns: &'a PatternSet,
    config: &'a GreedyConfig,
    scope: Op,
    constants: ConstantPool,
    worklist: Worklist,
    /// Changed ops, whose users and parents may match now. Those wait until nothing else does,
    /// since there may be many of them, or they may be costly to look at.
    touched: Worklist,
    /// Ops with many operands that are to be visited again. They wait longest.
    bulky: Worklist,
    changes: Vec<Change>,
    rewrites: usize,
    /// Whether this sweep has changed anything.
    changed: bool,
}

impl Driver<'_> {
    fn run(&mut self, rewriter: &mut Rewriter, scope: Op) -> Result<StopReason, Stopped> {
        self.scope = scope;
        self.constants = ConstantPool::new(scope);
        let mut last_rewrite = None;
        for _ in 0..self.config.max_iterations {
            let op_count = self.start_sweep(rewriter)?;
            let by_size = || op_count.max(MIN_OPS_FOR_REWRITES) * MAX_REWRITES_PER_OP;
            let allowed = self.config.max_rewrites.unwrap_or_else(by_size);
            let last_rewrite = *last_rewrite.get_or_insert(self.rewrites.saturating_add(allowed));
            while let Some(op) = self.next(rewriter) {
                if self.rewrites == last_rewrite {
                    (self.worklist, self.touched, self.bulky) = Default::default();
                    return Ok(StopReason::RewriteLimit);
                }
                self.visit(rewriter, op)?;
                self.follow_changes(rewriter);
            }
            regions::simplify(rewriter, scope, self.config.regions)?;
            rewriter.take_changes(&mut self.changes);
            if !self.changed && self.changes.is_empty() {
                return Ok(StopReason::Converged);
            }
        }
        Ok(StopReason::IterationLimit)
    }

    /// Gathers the constants and queues every op. Gives their number.
    fn start_sweep(&mut self, rewriter: &mut Rewriter) -> Result<usize, Stopped> {
        let mut ops = match self.config.order {
            Order::TopDown => ops_of_scope(rewriter, self.scope, Nesting::OuterFirst),
            Order::BottomUp => ops_of_scope(rewriter, self.scope, Nesting::InnerFirst),
        };
        for &op in &ops {
            self.gather_constant(rewriter, op)?;
            // Every op is about to be visited, so these changes call for nothing more.
            rewriter.take_changes(&mut self.changes);
        }
        self.changed = false;
        match self.config.order {
            Order::TopDown => ops.reverse(),
            // Branches still go first and from the top. Merging a line of blocks from its end
            // would move the same ops once for each block.
            Order::BottomUp => {
                let is_branch = |op: &mut Op| !rewriter.successors(*op).is_empty();
                let branches: Vec<Op> = ops.extract_if(.., is_branch).collect();
                ops.extend(branches.into_iter().rev());
            }
        }
        ops.iter().for_each(|&op| self.worklist.push(op));
        Ok(ops.len())
    }

    fn gather_constant(&mut self, rewriter: &mut Rewriter, op: Op) -> Result<(), Stopped> {
        match Constant::of(rewriter, op) {
            Some(constant) if self.config.unique_constants => {
                self.constants.adopt(rewriter, op, constant)
            }
            _ => Ok(()),
        }
    }

    fn next(&mut self, rewriter: &Rewriter) -> Option<Op> {
        loop {
            match self.worklist.pop() {
                Some(op) if rewriter.is_erased(op) => {}
                Some(op) => return Some(op),
                None if self.touched.is_empty() => self.worklist.push(self.bulky.pop()?),
                None => {
                    while let Some(op) = self.touched.pop() {
                        self.queue_neighbours(rewriter, op);
                    }
                }
            }
        }
    }

    fn queue_neighbours(&mut self, rewriter: &Rewriter, op: Op) {
        let users = rewriter
            .results(op)
            .flat_map(|result| rewriter.users(result));
        for neighbour in rewriter.parent_op(op).into_iter().chain(users) {
            self.queue(rewriter, neighbour);
        }
    }

    fn queue(&mut self, rewriter: &Rewriter, op: Op) {
        if op == self.scope || !rewriter.is_ancestor(self.scope, op) {
            return;
        }
        if rewriter.operands(op).len() > MANY_OPERANDS {
            self.bulky.push(op);
        } else {
            self.worklist.push(op);
        }
    }

    fn visit(&mut self, rewriter: &mut Rewriter, op: Op) -> Result<(), Stopped> {
        if erase_if_dead(rewriter, op)? {
            return Ok(());
        }
        self.gather_constant(rewriter, op)?;
        if rewriter.is_erased(op) {
            return Ok(());
        }
        let mut progress = false;
        if self.config.fold
            && let Some(folded) = rewriter.fold(op)?
        {
            if self.postpone(rewriter, op, &folded) {
                return Ok(());
            }
            // A change in place counts even if the constants beside it cannot be materialised.
            let pool = self.config.unique_constants.then_some(&mut self.constants);
            progress =
                replace_results(rewriter, pool, op, &folded, Wanted::Used)? || folded.in_place;
        }
        if progress || self.apply_pattern(rewriter, op)? {
            self.rewrites += 1;
            self.queue(rewriter, op);
        }
        Ok(())
    }

    /// If many uses are about to move to the result of an op that has yet to be visited, lets that
    /// op go first, and says so. Otherwise they would move once for each link of a chain of folds.
    fn postpone(&mut self, rewriter: &Rewriter, op: Op, folded: &Folded) -> bool {
        let mut entries = rewriter.results(op).zip(&folded.replacements);
        let producer = entries.find_map(|(result, replacement)| match *replacement {
            Replacement::Value(value) if rewriter.uses(result).nth(MANY_USES).is_some() => {
                rewriter.defining_op(value)
            }
            _ => None,
        });
        let Some(producer) = producer.filter(|&producer| self.worklist.can_promote(producer))
        else {
            return false;
        };
        self.worklist.push(op);
        self.worklist.promote(producer);
        true
    }

    fn apply_pattern(&mut self, rewriter: &mut Rewriter, op: Op) -> Result<bool, Stopped> {
        let patterns = self.patterns.for_kind(rewriter.kind(op));
        // A pattern that merges an op with its producer would merge such an op with itself for ever.
        if patterns.is_empty() || rewriter.defines_any(op, rewriter.operands(op)) {
            return Ok(false);
        }
        for pattern in patterns {
            if rewriter.attempt(pattern.name, op, |rewriter| (pattern.apply)(rewriter, op))? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Queues what the latest steps touched, so that the earliest change is visited first.
    fn follow_changes(&mut self, rewriter: &mut Rewriter) {
        rewriter.take_changes(&mut self.changes);
        self.changed |= !self.changes.is_empty();
        while let Some(change) = self.changes.pop() {
            match change {
                Change::Created(op) | Change::Moved(op) => self.queue(rewriter, op),
                Change::Modified(op) => {
                    self.queue(rewriter, op);
                    self.touched.push(op);
                }
                Change::Released(value) if !rewriter.has_uses(value) => {
                    if let Some(producer) = rewriter.defining_op(value) {
                        self.queue(rewriter, producer);
                    }
                }
                Change::Released(_) | Change::Erased(_) | Change::Block(_) => {}
            }
        }
    }
}
