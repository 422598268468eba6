//! The passes that work on any dialect, with mlir-opt's names and options.

use foldcheck_ir::{Op, Registry, Rewriter, Stopped};

use super::{Pass, PassDef, PassError, PassOptions, PipelineError};
use crate::{GreedyConfig, Order, PatternSet, RegionSimplification, StopReason};

pub(super) const PASSES: [PassDef; 5] = [
    PassDef {
        name: "canonicalize",
        summary: "Apply every fold and pattern until none applies",
        build: canonicalize,
    },
    PassDef {
        name: "fold",
        summary: "Apply folds alone",
        build: |_, _| without_options(crate::fold_all),
    },
    PassDef {
        name: "cse",
        summary: "Eliminate common subexpressions",
        build: |_, _| without_options(crate::eliminate_common_subexpressions),
    },
    PassDef {
        name: "sccp",
        summary: "Propagate constants along the paths that can be taken",
        build: |_, _| without_options(crate::propagate_constants),
    },
    PassDef {
        name: "loop-invariant-code-motion",
        summary: "Move speculatable, invariant ops out of loops",
        build: |_, _| without_options(crate::hoist_loop_invariants),
    },
];

fn without_options(
    driver: fn(&mut Rewriter, Op) -> Result<(), Stopped>,
) -> Result<Pass, PipelineError> {
    Ok(Box::new(move |rewriter, root| Ok(driver(rewriter, root)?)))
}

fn canonicalize(registry: &Registry, options: &mut PassOptions) -> Result<Pass, PipelineError> {
    let config = greedy_config(options)?;
    let must_converge = options.flag("test-convergence")?.unwrap_or(false);
    let mut patterns = PatternSet::canonical(registry);
    for (option, is_kept) in [("enable-patterns", true), ("disable-patterns", false)] {
        if let Some(names) = options.names(option)? {
            patterns.retain(|pattern| names.iter().any(|name| name == pattern.name) == is_kept);
        }
    }
    Ok(Box::new(move |rewriter, root| {
        let limit = match crate::apply_greedily(rewriter, root, &patterns, &config)?.stop {
            StopReason::IterationLimit if must_converge => "max-iterations",
            StopReason::RewriteLimit if must_converge => "max-num-rewrites",
            _ => return Ok(()),
        };
        let message = format!("did not converge within `{limit}`");
        Err(PassError::Failed { op: root, message })
    }))
}

fn greedy_config(options: &mut PassOptions) -> Result<GreedyConfig, PipelineError> {
    let default = GreedyConfig::default();
    let regions = options.read(
        "region-simplify",
        "disabled, normal or aggressive",
        |value| match value {
            "disabled" | "false" => Some(RegionSimplification::Disabled),
            "normal" | "true" => Some(RegionSimplification::Normal),
            "aggressive" => Some(RegionSimplification::Aggressive),
            _ => None,
        },
    )?;
    // As in mlir-opt, a negative limit is none. Rewrites are then still limited by the size.
    let iterations = options.number::<isize>("max-iterations")?;
    let rewrites = options.number::<isize>("max-num-rewrites")?;
    Ok(GreedyConfig {
        order: match options.flag("top-down")? {
            Some(false) => Order::BottomUp,
            Some(true) | None => Order::TopDown,
        },
        regions: regions.unwrap_or(default.regions),
        unique_constants: options
            .flag("cse-constants")?
            .unwrap_or(default.unique_constants),
        max_iterations: iterations.map_or(default.max_iterations, |limit| {
            limit.try_into().unwrap_or(usize::MAX)
        }),
        max_rewrites: rewrites.and_then(|limit| limit.try_into().ok()),
        ..default
    })
}
