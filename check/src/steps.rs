//! Checks a driver one step at a time, so that a fault is pinned on the rule that made it.
//!
//! The work for a step is that of the top-level ops it touched, not of the module.

use std::fmt;

use foldcheck_ir::{
    Change, CloneMap, Diagnostic, InsertPoint, Listener, Module, Op, OpSnapshot, RewriteStep, Span,
    StepKind, Stopped, SymbolTable, Trait, verify_op,
};
use foldcheck_semantics::{Program, Semantics};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{InternalError, Options, Pair, Reason, Report, Verdict, check_pair, pair_by_name};

/// A step, as it is named in a report.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Culprit {
    pub kind: StepKind,
    pub rule: &'static str,
    /// The name of the op that the rule was applied to.
    pub op: String,
    pub span: Span,
}

impl fmt::Display for Culprit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kind = match self.kind {
            StepKind::Fold => "fold",
            StepKind::Pattern | StepKind::Declined => "pattern",
            StepKind::Driver => "driver step",
        };
        write!(f, "{kind} `{}` on `{}`", self.rule, self.op)
    }
}

/// What was wrong with a step.
#[derive(thiserror::Error)]
pub enum StepFault {
    #[error("changed the IR and then declined")]
    Declined,
    /// The fingerprint rule. It names the op.
    #[error("changed `{0}` without saying so")]
    Unreported(String),
    #[error("left invalid IR: {}", .0.message())]
    Invalid(Diagnostic),
    #[error("miscompiled @{}", .0.report.function)]
    Refuted(Box<RefutedStep>),
    #[error(transparent)]
    Internal(#[from] InternalError),
}

/// A function that a step miscompiled.
pub struct RefutedStep {
    pub report: Report,
    /// Its ops, and the report's, belong to these two modules, which hold it and its callees.
    pub pair: Pair,
    pub before: Module,
    pub after: Module,
}

impl fmt::Debug for StepFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// The first step that went wrong.
#[derive(Debug, thiserror::Error)]
#[error("{culprit} {fault}")]
pub struct StepFailure {
    pub culprit: Culprit,
    pub fault: StepFault,
}

/// The steps of a run in which none went wrong.
#[derive(Debug, Default)]
pub struct StepTally {
    pub proved: usize,
    /// Steps that left valid IR, but were not proved, each with its worst report.
    pub undecided: Vec<(Culprit, Report)>,
}

/// A [`Listener`] that after each step applies the fingerprint rule, verifies the IR and checks
/// refinement. It stops the driver at the first failure.
pub struct StepChecker<'a> {
    semantics: &'a Semantics,
    options: &'a Options,
    baseline: Baseline,
    tally: StepTally,
    failure: Option<StepFailure>,
}

/// The state of the module after the latest step, by unit: an op directly inside the root.
struct Baseline {
    original: Module,
    symbols: SymbolTable,
    unit_of: FxHashMap<Op, Op>,
    fingerprints: FxHashMap<Op, Vec<(Op, OpSnapshot)>>,
    /// The latest copy of each unit that is no longer as in `original`.
    copies: FxHashMap<Op, Option<Module>>,
}

impl<'a> StepChecker<'a> {
    /// A checker for a driver that is about to start on `module`, which must be valid.
    pub fn new(module: &Module, semantics: &'a Semantics, options: &'a Options) -> Self {
        Self {
            semantics,
            options,
            baseline: Baseline::new(module),
            tally: StepTally::default(),
            failure: None,
        }
    }

    /// The outcome, given the module as the driver left it.
    pub fn finish(self, module: &Module) -> Result<StepTally, Box<StepFailure>> {
        let unreported = || {
            // A step that changed some other function in secret shows only now.
            let touched = FxHashSet::default();
            let op =
                units(module).find_map(|unit| self.baseline.unreported(module, unit, &touched))?;
            Some(StepFailure {
                culprit: culprit(module, StepKind::Driver, "unknown", op),
                fault: StepFault::Unreported(module.op_name(op).into()),
            })
        };
        match self.failure.or_else(unreported) {
            Some(failure) => Err(Box::new(failure)),
            None => Ok(self.tally),
        }
    }

    /// Gives the worst report that is not a proof.
    fn check(
        &mut self,
        module: &Module,
        step: &RewriteStep<'_>,
    ) -> Result<Option<Report>, StepFault> {
        if step.kind == StepKind::Declined {
            return Err(StepFault::Declined);
        }
        let touched: FxHashSet<Op> = step.changes.iter().filter_map(changed_op).collect();
        let blocks = step.changes.iter().filter_map(|change| match *change {
            Change::Block(block) => module.block_op(block),
            _ => None,
        });
        let ops = touched.iter().copied().chain(blocks).chain([step.op]);
        let old_and_new = |op| [self.baseline.unit_of.get(&op).copied(), unit_of(module, op)];
        let mut units: Vec<Op> = ops.flat_map(old_and_new).flatten().collect();
        units.sort_unstable();
        units.dedup();
        for &unit in &units {
            if let Some(op) = self.baseline.unreported(module, unit, &touched) {
                return Err(StepFault::Unreported(module.op_name(op).into()));
            }
            if !module.is_erased(unit) {
                verify_op(module, unit).map_err(StepFault::Invalid)?;
            }
        }
        let mut reports = Vec::new();
        for unit in units {
            reports.extend(self.check_refinement(module, unit)?);
        }
        Ok(reports
            .into_iter()
            .max_by_key(|report| report.verdict.severity()))
    }

    fn check_refinement(&mut self, module: &Module, unit: Op) -> Result<Vec<Report>, StepFault> {
        let name = module.symbol_name(unit).unwrap_or(module.op_name(unit));
        let outside = || {
            vec![Report::new(
                name,
                Verdict::unsupported(Reason::StepOutsideFunction),
            )]
        };
        let (Some(before), Some(after)) = self.baseline.advance(module, unit) else {
            return Ok(outside());
        };
        let mut pairs = pair_by_name(&before, after);
        // The unit comes first in its copy. The rest are what it refers to.
        let first = before.first_op(before.body());
        pairs.retain(|pair| pair.before.is_some_and(|op| unit_of(&before, op) == first));
        if pairs.is_empty() {
            return Ok(outside());
        }
        let programs = [&before, after].map(|module| Program::new(module, self.semantics));
        let mut undecided = Vec::new();
        for pair in pairs {
            let report = check_pair(&programs[0], &programs[1], &pair, self.options)?;
            if report.verdict.is_failure() {
                let [before, after] = programs.map(|program| program.module().clone());
                return Err(StepFault::Refuted(Box::new(RefutedStep {
                    report,
                    pair,
                    before,
                    after,
                })));
            }
            undecided.extend(Some(report).filter(|report| !report.verdict.is_proved()));
        }
        Ok(undecided)
    }
}

impl Listener for StepChecker<'_> {
    fn step(&mut self, module: &Module, step: &RewriteStep<'_>) -> Result<(), Stopped> {
        let culprit = || culprit(module, step.kind, step.rule, step.op);
        match self.check(module, step) {
            Ok(None) => self.tally.proved += 1,
            Ok(Some(report)) => self.tally.undecided.push((culprit(), report)),
            Err(fault) => {
                self.failure = Some(StepFailure {
                    culprit: culprit(),
                    fault,
                });
                return Err(Stopped);
            }
        }
        Ok(())
    }

    fn rolled_back(&mut self, module: &Module) {
        self.baseline = Baseline::new(module);
    }
}

fn culprit(module: &Module, kind: StepKind, rule: &'static str, op: Op) -> Culprit {
    Culprit {
        kind,
        rule,
        op: module.op_name(op).into(),
        span: module.span(op),
    }
}

fn changed_op(change: &Change) -> Option<Op> {
    match *change {
        Change::Created(op) | Change::Modified(op) | Change::Moved(op) | Change::Erased(op) => {
            Some(op)
        }
        Change::Released(_) | Change::Block(_) => None,
    }
}

/// A root that is itself a function is the only unit.
fn units(module: &Module) -> impl Iterator<Item = Op> {
    let root = module.root();
    let is_function = module.has_trait(root, Trait::Function);
    let children = module.child_ops(root).filter(move |_| !is_function);
    children.chain(is_function.then_some(root))
}

fn unit_of(module: &Module, op: Op) -> Option<Op> {
    let root = module.root();
    match module.has_trait(root, Trait::Function) {
        true => Some(root),
        false => module
            .ancestors(op)
            .find(|&op| module.parent_op(op) == Some(root)),
    }
}

impl Baseline {
    fn new(module: &Module) -> Self {
        let mut baseline = Self {
            original: module.clone(),
            symbols: SymbolTable::new(module, module.root()),
            unit_of: FxHashMap::default(),
            fingerprints: FxHashMap::default(),
            copies: FxHashMap::default(),
        };
        units(module).for_each(|unit| baseline.take_fingerprints(module, unit));
        baseline
    }

    fn take_fingerprints(&mut self, module: &Module, unit: Op) {
        self.unit_of.extend(module.walk(unit).map(|op| (op, unit)));
        let fingerprints = module.walk(unit).map(|op| (op, module.snapshot(op)));
        self.fingerprints.insert(unit, fingerprints.collect());
    }

    /// An op of `unit` that is changed, gone or new, but not among `touched`.
    fn unreported(&self, module: &Module, unit: Op, touched: &FxHashSet<Op>) -> Option<Op> {
        let fingerprints = self.fingerprints.get(&unit).into_iter().flatten();
        let changed = fingerprints.filter(|(op, before)| module.snapshot(*op) != *before);
        let new = module
            .walk(unit)
            .filter(|op| !self.unit_of.contains_key(op));
        changed
            .map(|&(op, _)| op)
            .chain(new)
            .find(|op| !touched.contains(op))
    }

    /// Takes in the new state of a unit. Gives its copies from before and after.
    fn advance(&mut self, module: &Module, unit: Op) -> (Option<Module>, Option<&Module>) {
        self.take_fingerprints(module, unit);
        let after = copy_unit(module, &self.symbols, unit);
        let is_original = unit.index() < self.original.op_capacity();
        let original = || copy_unit(&self.original, &self.symbols, is_original.then_some(unit)?);
        let before = self.copies.insert(unit, after).unwrap_or_else(original);
        (before, self.copies[&unit].as_ref())
    }
}

/// A module of `unit` and the symbols that it leads to, unless one of them cannot stand alone.
fn copy_unit(module: &Module, symbols: &SymbolTable, unit: Op) -> Option<Module> {
    let mut copy = module.empty_like();
    let mut seen = FxHashSet::from_iter([unit]);
    let mut pending = vec![unit];
    while let Some(op) = pending.pop() {
        let is_inside = |&value| {
            let holder = module
                .value_block(value)
                .and_then(|block| module.block_op(block));
            holder.is_some_and(|holder| module.is_ancestor(op, holder))
        };
        if module.is_erased(op)
            || !module
                .walk(op)
                .flat_map(|inner| module.operands(inner))
                .all(is_inside)
        {
            return None;
        }
        let cloned = copy.clone_op_from(module, op, &mut CloneMap::default());
        copy.insert_op(cloned, InsertPoint::End(copy.body()));
        let names = module.referenced_symbols(module.walk(op)).into_iter();
        pending.extend(
            names
                .filter_map(|name| symbols.get(name))
                .filter(|&symbol| seen.insert(symbol)),
        );
    }
    Some(copy)
}
