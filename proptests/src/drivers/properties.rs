//! What must hold of any driver on any valid module.

use std::collections::HashMap;
use std::time::Duration;

use foldcheck_check::{
    InternalError, Options, Report, StepChecker, StepFailure, check_pair, pair_by_name,
};
use foldcheck_drivers::PassError;
use foldcheck_ir::{
    Diagnostic, Listener, Module, OpKind, RewriteStep, Rewriter, Stopped, Value, verify,
};
use foldcheck_semantics::{Program, Semantics};

use super::{Driver, Settling};

/// Far more steps than any driver takes on a generated function.
const MAX_STEPS: usize = 20_000;
/// How many runs a driver that settles [eventually](Settling::Eventually) may take.
const MAX_RUNS: usize = 64;
/// Sizes the limits on one check, which repeat from run to run. Sampling finds nearly every fault
/// well within them, so they mostly limit the search for proofs.
const EFFORT_PER_CHECK: Duration = Duration::from_millis(5);

/// How a driver went wrong.
#[derive(Debug, thiserror::Error)]
pub enum Violation {
    #[error("{0}")]
    Step(Box<StepFailure>),
    #[error("the run as a whole miscompiled @{}", .0.function)]
    Refuted(Box<Report>),
    #[error("the output is invalid: {0}")]
    Invalid(Diagnostic),
    #[error("the use list of a value does not match the operands that name it")]
    UseLists,
    #[error("it took more than {MAX_STEPS} steps")]
    Endless,
    #[error("it gave up: {0}")]
    GaveUp(String),
    #[error("it does not reach a fixed point")]
    Unsettled,
    #[error(transparent)]
    Internal(#[from] InternalError),
}

/// What a driver did in runs that broke no property.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    /// How often each rule was applied to each kind of op.
    pub rules: HashMap<(OpKind, &'static str), usize>,
    pub proved_steps: usize,
    /// Steps that were neither proved nor refuted.
    pub undecided_steps: usize,
}

impl Evidence {
    /// Adds in the evidence of another run.
    pub fn absorb(&mut self, other: Evidence) {
        for (rule, count) in other.rules {
            *self.rules.entry(rule).or_default() += count;
        }
        self.proved_steps += other.proved_steps;
        self.undecided_steps += other.undecided_steps;
    }
}

/// Counts steps, stops a driver that takes too many, and hands each on.
struct Counter<'a> {
    checker: Option<StepChecker<'a>>,
    rules: HashMap<(OpKind, &'static str), usize>,
    steps: usize,
}

impl Listener for Counter<'_> {
    fn step(&mut self, module: &Module, step: &RewriteStep<'_>) -> Result<(), Stopped> {
        *self
            .rules
            .entry((module.kind(step.op), step.rule))
            .or_default() += 1;
        self.steps += 1;
        match &mut self.checker {
            _ if self.steps > MAX_STEPS => Err(Stopped),
            Some(checker) => checker.step(module, step),
            None => Ok(()),
        }
    }

    fn rolled_back(&mut self, module: &Module) {
        self.checker
            .iter_mut()
            .for_each(|checker| checker.rolled_back(module));
    }
}

fn options() -> Options {
    Options {
        effort: Some(EFFORT_PER_CHECK),
        ..Options::default()
    }
}

fn run(
    driver: &Driver,
    module: &mut Module,
    checker: Option<StepChecker<'_>>,
) -> Result<Evidence, Violation> {
    let mut counter = Counter {
        checker,
        rules: HashMap::new(),
        steps: 0,
    };
    let root = module.root();
    let outcome = (driver.run)(&mut Rewriter::new(module).with_listener(&mut counter), root);
    if counter.steps > MAX_STEPS {
        return Err(Violation::Endless);
    }
    let tally = counter
        .checker
        .map(|checker| checker.finish(module))
        .transpose();
    let tally = tally.map_err(Violation::Step)?.unwrap_or_default();
    verify(module).map_err(Violation::Invalid)?;
    if !use_lists_hold(module) {
        return Err(Violation::UseLists);
    }
    match outcome {
        Err(PassError::Failed { message, .. }) => Err(Violation::GaveUp(message)),
        _ => Ok(Evidence {
            rules: counter.rules,
            proved_steps: tally.proved,
            undecided_steps: tally.undecided.len(),
        }),
    }
}

/// Checks that `driver` terminates on `input`, that every step and the run as a whole leave valid
/// IR and use lists and refine it, and that it reaches a fixed point.
pub fn check_driver(
    semantics: &Semantics,
    driver: &Driver,
    input: &Module,
) -> Result<Evidence, Violation> {
    let options = options();
    let mut output = input.clone();
    let evidence = run(
        driver,
        &mut output,
        Some(StepChecker::new(input, semantics, &options)),
    )?;
    let before = Program::new(input, semantics);
    let after = Program::new(&output, semantics);
    // A function that is only called may change its signature, and then counts as unsupported.
    for pair in pair_by_name(input, &output) {
        let report = check_pair(&before, &after, &pair, &options)?;
        if report.verdict.is_failure() {
            return Err(Violation::Refuted(Box::new(report)));
        }
    }
    check_settles(driver, output)?;
    Ok(evidence)
}

fn check_settles(driver: &Driver, mut module: Module) -> Result<(), Violation> {
    let runs = match driver.settling {
        Settling::AtOnce => 1,
        Settling::Eventually => MAX_RUNS,
        Settling::Never => return Ok(()),
    };
    let mut text = module.to_string();
    for _ in 0..runs {
        run(driver, &mut module, None)?;
        let earlier = std::mem::replace(&mut text, module.to_string());
        if earlier == text {
            return Ok(());
        }
    }
    Err(Violation::Unsettled)
}

/// Checks a driver on IR whose values depend on themselves. Sound rules can undo each other there
/// for ever, so the driver may stop at one of its limits, and need not reach a fixed point.
pub fn check_driver_on_cycles(
    semantics: &Semantics,
    driver: &Driver,
    input: &Module,
) -> Result<Evidence, Violation> {
    let options = options();
    let checker = StepChecker::new(input, semantics, &options);
    match run(driver, &mut input.clone(), Some(checker)) {
        Err(Violation::GaveUp(_)) => Ok(Evidence::default()),
        outcome => outcome,
    }
}

/// Whether each value lists exactly the operands that name it, all of them in ops of the module.
fn use_lists_hold(module: &Module) -> bool {
    let ops = || module.walk(module.root());
    let values: Vec<Value> = module.walk_values(module.root()).collect();
    let uses = || {
        values
            .iter()
            .flat_map(|&value| module.uses(value).map(move |used| (value, used)))
    };
    let is_real = |(value, used)| {
        let user = module.user(used);
        module.is_ancestor(module.root(), user)
            && module.operand(user, module.operand_index(used)) == value
    };
    uses().all(is_real)
        && uses().count() == ops().map(|op| module.operands(op).len()).sum::<usize>()
}
