//! Checks a driver one step at a time, so that a fault is pinned on the rule that made it.
//!
//! A step is first proved from the window of ops that it changed, which costs nothing for the rest
//! of the function. Failing that, each top-level op that it touched is checked whole.

mod local;
mod mirror;
mod window;

use std::fmt;

use foldcheck_ir::{
    Change, Diagnostic, Listener, Module, Op, OpSnapshot, RewriteStep, Span, StepKind, Stopped,
    SymbolTable, Trait, verify_op,
};
use foldcheck_semantics::{Program, Semantics};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{
    Checker, InternalError, Options, Pair, Reason, Report, Verdict, check_pair, pair_by_name,
};
use mirror::Mirror;
use window::{Window, changed_op};

/// A top-level op of up to this many ops is verified and fingerprinted whole after every step. In a
/// larger one that waits for a step with no window, or for the end.
const MAX_SMALL_UNIT: usize = 256;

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
    /// The steps for which a whole function was checked, and not only the ops that changed.
    pub checked_whole: usize,
    /// Steps that left valid IR, but were not proved, each with its worst report.
    pub undecided: Vec<(Culprit, Report)>,
}

/// A [`Listener`] that after each step applies the fingerprint rule, verifies the IR and checks
/// refinement. It stops the driver at the first failure.
pub struct StepChecker<'a> {
    semantics: &'a Semantics,
    options: &'a Options,
    checker: Checker,
    baseline: Baseline,
    tally: StepTally,
    failure: Option<StepFailure>,
}

/// The state of the module after the latest step, by unit: an op directly inside the root.
struct Baseline {
    original: Module,
    symbols: SymbolTable,
    unit_of: FxHashMap<Op, Op>,
    fingerprints: FxHashMap<Op, FxHashMap<Op, OpSnapshot>>,
    /// Made when a step first touches the unit.
    mirrors: FxHashMap<Op, Option<Mirror>>,
    /// The large units that have had steps since they were last looked at whole.
    unverified: FxHashSet<Op>,
}

impl<'a> StepChecker<'a> {
    /// A checker for a driver that is about to start on `module`, which must be valid.
    pub fn new(module: &Module, semantics: &'a Semantics, options: &'a Options) -> Self {
        Self {
            semantics,
            options,
            checker: Checker::default(),
            baseline: Baseline::new(module),
            tally: StepTally::default(),
            failure: None,
        }
    }

    /// The outcome, given the module as the driver left it.
    pub fn finish(self, module: &Module) -> Result<StepTally, Box<StepFailure>> {
        // A step that changed some other op in secret may show only now.
        let baseline = &self.baseline;
        let overlooked = |unit| {
            let fault = match baseline.unverified.contains(&unit) {
                true => baseline.inspect(module, unit, &FxHashSet::default()),
                false => baseline.find_unreported(module, unit, &FxHashSet::default()),
            };
            let (fault, culprit) = (
                fault.err()?,
                culprit(module, StepKind::Driver, "unknown", unit),
            );
            Some(StepFailure { culprit, fault })
        };
        match self.failure.or_else(|| units(module).find_map(overlooked)) {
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
        let is_large = |unit| {
            self.baseline
                .fingerprints
                .get(unit)
                .is_some_and(|ops| ops.len() > MAX_SMALL_UNIT)
        };
        let is_deferred = matches!(&units[..], [unit] if is_large(unit));
        let inspect = |baseline: &Baseline| {
            units
                .iter()
                .try_for_each(|&unit| baseline.inspect(module, unit, &touched))
        };
        if !is_deferred {
            inspect(&self.baseline)?;
        }
        if let [unit] = units[..]
            && !module.regions(unit).is_empty()
            && self.prove_window(module, step, unit)?
        {
            self.baseline
                .take_fingerprints(module, unit, touched.iter().copied());
            self.baseline.unverified.extend(is_deferred.then_some(unit));
            return Ok(None);
        }
        if is_deferred {
            inspect(&self.baseline)?;
        }
        self.tally.checked_whole += 1;
        let mut reports = Vec::new();
        for unit in units {
            reports.extend(self.check_refinement(module, unit)?);
        }
        Ok(reports
            .into_iter()
            .max_by_key(|report| report.verdict.severity()))
    }

    /// Whether the step is proved from its window. If so, the unit's mirror has taken it in.
    fn prove_window(
        &mut self,
        module: &Module,
        step: &RewriteStep<'_>,
        unit: Op,
    ) -> Result<bool, InternalError> {
        let Some(mirror) = self.baseline.mirror(unit) else {
            return Ok(false);
        };
        let Some(window) = Window::find(mirror, module, self.semantics, step) else {
            return Ok(false);
        };
        let is_proved = local::is_proved(
            &mut self.checker,
            &mirror.module,
            &window,
            self.semantics,
            self.options,
        )?;
        match is_proved {
            true => window.accept(&mut mirror.module),
            false => window.discard(&mut mirror.module),
        }
        Ok(is_proved)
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
                let mut culprit = culprit();
                if matches!(fault, StepFault::Unreported(_)) && !self.baseline.unverified.is_empty()
                {
                    // Any step since the last full look may have done it.
                    (culprit.kind, culprit.rule) = (StepKind::Driver, "unknown");
                }
                self.failure = Some(StepFailure { culprit, fault });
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
            mirrors: FxHashMap::default(),
            unverified: FxHashSet::default(),
        };
        units(module).for_each(|unit| baseline.take_fingerprints(module, unit, module.walk(unit)));
        baseline
    }

    fn take_fingerprints(&mut self, module: &Module, unit: Op, ops: impl Iterator<Item = Op>) {
        let fingerprints = self.fingerprints.entry(unit).or_default();
        for op in ops {
            self.unit_of.insert(op, unit);
            match module.is_erased(op) {
                true => fingerprints.remove(&op),
                false => fingerprints.insert(op, module.snapshot(op)),
            };
        }
    }

    /// Checks that no change to `unit` went unreported, and that it is valid.
    fn inspect(&self, module: &Module, unit: Op, touched: &FxHashSet<Op>) -> Result<(), StepFault> {
        self.find_unreported(module, unit, touched)?;
        match module.is_erased(unit) {
            true => Ok(()),
            false => verify_op(module, unit).map_err(StepFault::Invalid),
        }
    }

    /// Fails on an op of `unit` that is changed, gone or new, but not among `touched`.
    fn find_unreported(
        &self,
        module: &Module,
        unit: Op,
        touched: &FxHashSet<Op>,
    ) -> Result<(), StepFault> {
        let fingerprints = self.fingerprints.get(&unit).into_iter().flatten();
        let changed = fingerprints.filter(|(op, before)| module.snapshot(**op) != **before);
        let new = module
            .walk(unit)
            .filter(|op| !self.unit_of.contains_key(op));
        let ops = changed.map(|(&op, _)| op).chain(new);
        match ops.filter(|op| !touched.contains(op)).min() {
            Some(op) => Err(StepFault::Unreported(module.op_name(op).into())),
            None => Ok(()),
        }
    }

    fn mirror(&mut self, unit: Op) -> Option<&mut Mirror> {
        let is_original = unit.index() < self.original.op_capacity();
        let original = || Mirror::new(&self.original, &self.symbols, is_original.then_some(unit)?);
        self.mirrors.entry(unit).or_insert_with(original).as_mut()
    }

    /// Takes in the new state of a unit. Gives its copies from before and after.
    fn advance(&mut self, module: &Module, unit: Op) -> (Option<Module>, Option<&Module>) {
        self.fingerprints.remove(&unit);
        self.take_fingerprints(module, unit, module.walk(unit));
        self.unverified.remove(&unit);
        self.mirror(unit);
        let after = Mirror::new(module, &self.symbols, unit);
        let before = self.mirrors.insert(unit, after).flatten();
        let after = self.mirrors[&unit].as_ref();
        (
            before.map(|mirror| mirror.module),
            after.map(|mirror| &mirror.module),
        )
    }
}
