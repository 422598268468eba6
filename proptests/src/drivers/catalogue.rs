//! Every driver, in every mode, as something that can be run on a module.

use foldcheck_dialects::passes::{emulate_wide_integers, expand_arith, resolve_result_dims};
use foldcheck_drivers::conversion::{Conversion, ConversionError, Legality, Mode, Target};
use foldcheck_drivers::{
    Builder, FoldApplyMode, GreedyConfig, GreedyOutcome, Order, PassError, PatternSet,
    RegionSimplification, StopReason,
};
use foldcheck_ir::{Constant, Module, Op, Rewriter, StepKind, Stopped};

/// When a driver must leave its own output alone.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Settling {
    /// On the second run.
    AtOnce,
    /// After some number of runs. One run is a single sweep, whose changes can enable others.
    Eventually,
    /// It need not.
    Never,
}

/// One driver in one mode.
#[derive(Clone, Copy, Debug)]
pub struct Driver {
    pub name: &'static str,
    /// Runs it inside an op. [`PassError::Failed`] means that it reached a limit.
    pub run: fn(&mut Rewriter<'_>, Op) -> Result<(), PassError>,
    pub settling: Settling,
}

impl Driver {
    /// A driver that reaches a fixed point in one run.
    pub const fn new(
        name: &'static str,
        run: fn(&mut Rewriter<'_>, Op) -> Result<(), PassError>,
    ) -> Self {
        Self {
            name,
            run,
            settling: Settling::AtOnce,
        }
    }

    /// Says when it reaches a fixed point.
    pub const fn settling(self, settling: Settling) -> Self {
        Self { settling, ..self }
    }

    /// The entry of [`DRIVERS`] with this name.
    ///
    /// # Panics
    /// If there is none.
    pub fn named(name: &str) -> Self {
        let driver = DRIVERS.iter().find(|driver| driver.name == name);
        *driver.unwrap_or_else(|| panic!("no driver is called `{name}`"))
    }
}

const fn sweep(
    name: &'static str,
    run: fn(&mut Rewriter<'_>, Op) -> Result<(), PassError>,
) -> Driver {
    Driver::new(name, run).settling(Settling::Eventually)
}

/// Every driver and mode. The wide-integer ones split `i8`, and again what they made to split it.
pub const DRIVERS: &[Driver] = &[
    Driver::new("greedy", |at, root| greedy(at, root, |_| {})),
    Driver::new("greedy-bottom-up", |at, root| {
        greedy(at, root, |config| config.order = Order::BottomUp)
    }),
    Driver::new("greedy-aggressive", |at, root| {
        greedy(at, root, |config| {
            config.regions = RegionSimplification::Aggressive
        })
    }),
    Driver::new("greedy-bare", |at, root| {
        greedy(at, root, |config| {
            (config.regions, config.unique_constants) = (RegionSimplification::Disabled, false)
        })
    }),
    Driver::new("folder", |at, root| {
        Ok(foldcheck_drivers::fold_all(at, root)?)
    }),
    sweep("try-fold-all-or-nothing", |at, root| {
        try_fold_each(at, root, FoldApplyMode::AllOrNothing)
    }),
    sweep("try-fold-partial", |at, root| {
        try_fold_each(at, root, FoldApplyMode::Partial)
    }),
    sweep("try-fold-live-only", |at, root| {
        try_fold_each(at, root, FoldApplyMode::PartialLiveOnly)
    }),
    Driver::new("create-or-fold", rebuild_each).settling(Settling::Never),
    sweep("conversion-folds", |at, root| {
        convert_by_folding(at, root, Mode::Partial, true)
    }),
    sweep("conversion-folds-no-rollback", |at, root| {
        convert_by_folding(at, root, Mode::Partial, false)
    }),
    Driver::new("conversion-analysis", |at, root| {
        convert_by_folding(at, root, Mode::Analysis, true)
    }),
    sweep("sccp", |at, root| {
        Ok(foldcheck_drivers::propagate_constants(at, root)?)
    }),
    Driver::new("cse", |at, root| {
        Ok(foldcheck_drivers::eliminate_common_subexpressions(
            at, root,
        )?)
    }),
    Driver::new("licm", |at, root| {
        Ok(foldcheck_drivers::hoist_loop_invariants(at, root)?)
    }),
    Driver::new("resolve-dims", |at, root| {
        converged(resolve_result_dims(at, root)?, root)
    }),
    Driver::new("arith-expand", |at, root| {
        may_decline(expand_arith(at, root, true))
    }),
    Driver::new("arith-expand-no-rollback", |at, root| {
        may_decline(expand_arith(at, root, false))
    }),
    Driver::new("wide-int", |at, root| {
        may_decline(emulate_wide_integers(at, root, 4, true))
    })
    .settling(Settling::Never),
    Driver::new("wide-int-no-rollback", |at, root| {
        may_decline(emulate_wide_integers(at, root, 4, false))
    })
    .settling(Settling::Never),
];

fn greedy(
    rewriter: &mut Rewriter,
    root: Op,
    configure: fn(&mut GreedyConfig),
) -> Result<(), PassError> {
    let mut config = GreedyConfig::default();
    configure(&mut config);
    let patterns = PatternSet::canonical(rewriter.context().registry());
    converged(
        foldcheck_drivers::apply_greedily(rewriter, root, &patterns, &config)?,
        root,
    )
}

fn converged(outcome: GreedyOutcome, root: Op) -> Result<(), PassError> {
    match outcome.stop {
        StopReason::Converged => Ok(()),
        reason => Err(PassError::Failed {
            op: root,
            message: format!("stopped with {reason:?}"),
        }),
    }
}

/// A conversion may find that it cannot legalise an op. What it leaves must still be right.
fn may_decline<T>(outcome: Result<T, ConversionError>) -> Result<(), PassError> {
    match outcome {
        Err(ConversionError::Stopped(stopped)) => Err(stopped.into()),
        _ => Ok(()),
    }
}

/// Converts with no patterns, towards a target for which each fold of an op is a gain: an op is
/// legal once it has been asked about twice.
fn convert_by_folding(
    rewriter: &mut Rewriter,
    root: Op,
    mode: Mode,
    rollback: bool,
) -> Result<(), PassError> {
    let asked = std::cell::RefCell::new(vec![false; rewriter.op_capacity()]);
    let was_asked = |_: &Module, op: Op| {
        let mut asked = asked.borrow_mut();
        asked
            .get_mut(op.index())
            .is_none_or(|asked| std::mem::replace(asked, true))
    };
    let conversion = Conversion::new(Target::default().otherwise(Legality::when(was_asked)), []);
    may_decline(
        conversion
            .with_rollback(rollback)
            .apply(rewriter, root, mode),
    )
}

fn for_each_op(
    rewriter: &mut Rewriter,
    root: Op,
    mut visit: impl FnMut(&mut Rewriter, Op) -> Result<(), Stopped>,
) -> Result<(), PassError> {
    for op in rewriter
        .walk_post_order(root)
        .filter(|&op| op != root)
        .collect::<Vec<_>>()
    {
        rewriter.start_at(op);
        visit(rewriter, op)?;
    }
    Ok(())
}

/// Does what a caller of `try_fold` does: redirects the uses, and erases what is left unused.
fn try_fold_each(rewriter: &mut Rewriter, root: Op, mode: FoldApplyMode) -> Result<(), PassError> {
    for_each_op(rewriter, root, |rewriter, op| {
        let (first_new, before) = (rewriter.op_capacity(), rewriter.snapshot(op));
        let tried = rewriter.try_fold(op, mode);
        let mut changed =
            rewriter.snapshot(op) != before || tried.as_ref().is_some_and(|tried| tried.in_place);
        for (result, &value) in rewriter
            .results(op)
            .zip(tried.iter().flat_map(|tried| &tried.values))
        {
            changed |= result != value && rewriter.has_uses(result);
            rewriter.replace_all_uses(result, value);
        }
        if tried.as_ref().is_some_and(|tried| tried.is_full) {
            rewriter.erase(op);
            changed = true;
        }
        for constant in rewriter.ops_since(first_new) {
            if !rewriter.has_used_results(constant) {
                rewriter.erase(constant);
            }
        }
        match changed {
            true => rewriter.finish_step(
                StepKind::Fold,
                tried.map_or("unfinished-fold", |tried| tried.rule),
                op,
            ),
            false => Ok(()),
        }
    })
}

/// Makes each plain op anew through `create_or_fold`.
fn rebuild_each(rewriter: &mut Rewriter, root: Op) -> Result<(), PassError> {
    for_each_op(rewriter, root, |rewriter, op| {
        let uses_itself = rewriter.defines_any(op, rewriter.operands(op));
        let is_plain = rewriter.regions(op).is_empty() && rewriter.is_removable_if_unused(op);
        if !is_plain || uses_itself || Constant::of(rewriter, op).is_some() {
            return Ok(());
        }
        let values = rewriter.create_or_fold(rewriter.state_like(op));
        rewriter.replace(op, &values);
        rewriter.finish_step(StepKind::Driver, "create-or-fold", op)
    })
}
