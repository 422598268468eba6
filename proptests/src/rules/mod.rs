//! Checks every named fold and pattern against the meaning of its op.
//!
//! A [`RuleSuite`] canonicalizes programs, decides for all inputs whether each still refines what
//! it was, and notes which rules fired. The programs are generated from the op definitions, or are
//! examples whose constants and flags it varies.

mod variants;

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use foldcheck_check::{
    Engine, Options, Pair, Report, StepChecker, StepFault, Verdict, check_pair, pair_by_name,
};
use foldcheck_drivers::{StopReason, canonicalize};
use foldcheck_generate::sweep::{Bounds, Sweep};
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{
    Context, Module, Op, PrintOptions, RewriteStep, Rewriter, StepKind, print_op, verify,
};
use foldcheck_semantics::{Program, Semantics};

use variants::Variants;

/// How many functions are canonicalized as one module.
const BATCH: usize = 256;

/// With more ops than this, just counting the programs of two takes too long.
const MOST_OPS_TO_PAIR: usize = 16;

/// The solver's share for one program. It is a count of work, so verdicts repeat.
const EFFORT: Duration = Duration::from_millis(100);

/// A fold or pattern.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rule {
    /// Its op, or its dialect if it serves all the ops of one.
    pub owner: &'static str,
    pub name: &'static str,
}

impl fmt::Display for Rule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{}` of `{}`", self.name, self.owner)
    }
}

/// A program that canonicalization got wrong.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{problem}\n{program}")]
pub struct BrokenRule {
    /// The name of the rule at fault, if one step shows it.
    pub rule: Option<&'static str>,
    /// Which rule did what, and on which input.
    pub problem: String,
    /// The program, as MLIR.
    pub program: String,
}

/// A program that was neither proved nor refuted.
#[derive(Clone, Debug)]
pub struct Undecided {
    pub reason: String,
    /// The program, as MLIR.
    pub program: String,
}

/// The rules of some dialects, and what is known of them so far.
pub struct RuleSuite<'a> {
    semantics: &'a Semantics,
    context: Arc<Context>,
    dialects: &'a [&'a str],
    firings: BTreeMap<Rule, u64>,
    /// How many programs were changed, and proved to keep their meaning.
    pub proved: u64,
    pub undecided: Vec<Undecided>,
}

impl<'a> RuleSuite<'a> {
    /// A suite for the rules of `dialects`, of which none has fired yet.
    pub fn new(semantics: &'a Semantics, dialects: &'a [&'a str]) -> Self {
        let registry = semantics.registry();
        let of_ops = registry
            .ops()
            .filter(|(_, def)| dialects.contains(&def.dialect()));
        let of_ops = of_ops.flat_map(|(_, def)| {
            def.rule_names().map(|name| Rule {
                owner: def.name,
                name,
            })
        });
        let of_dialects = registry
            .dialects()
            .filter(|dialect| dialects.contains(&dialect.name));
        let of_dialects = of_dialects.flat_map(|dialect| {
            dialect.folds.iter().map(|rule| Rule {
                owner: dialect.name,
                name: rule.name,
            })
        });
        let firings = of_ops.chain(of_dialects).map(|rule| (rule, 0)).collect();
        Self {
            semantics,
            context: semantics.context(),
            dialects,
            firings,
            proved: 0,
            undecided: Vec::new(),
        }
    }

    /// The context that the modules given to the suite must belong to.
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// How often each rule has fired.
    pub fn firings(&self) -> &BTreeMap<Rule, u64> {
        &self.firings
    }

    /// The rules that have not fired, and so have not been checked.
    pub fn unfired(&self) -> Vec<Rule> {
        self.firings
            .iter()
            .filter(|(_, count)| **count == 0)
            .map(|(&rule, _)| rule)
            .collect()
    }

    /// Checks programs made from the op definitions, smallest first: those of one op and of two on
    /// narrow types, and then random ones. Each stage tries at most `count`, which
    /// [`cases`](crate::cases) scales.
    pub fn check_generated(&mut self, count: u32) -> Result<(), BrokenRule> {
        let count = u64::from(crate::cases(count));
        let profile =
            Profile::new(self.semantics).only_dialects(self.semantics.registry(), self.dialects);
        let stages = [(1, "i1 i2 i3 i4"), (1, "i8 i64 index f16"), (2, "i2 i3")];
        let is_small = profile.ops.len() <= MOST_OPS_TO_PAIR;
        for (ops, types) in stages.into_iter().filter(|(ops, _)| *ops == 1 || is_small) {
            let types = types.split(' ').map(Into::into).collect();
            // A dialect too large to sweep is left to the random programs.
            let Ok(sweep) = Sweep::new(
                &self.context,
                profile.clone(),
                Bounds {
                    ops,
                    types,
                    corners: 7,
                },
            ) else {
                continue;
            };
            for numbers in variants::sample(sweep.count(), count).chunks(BATCH) {
                let mut module = Module::new(&self.context);
                sweep.append_programs(numbers.iter().copied(), &mut module);
                self.check(&module, Engine::Ladder)?;
            }
        }
        let generator = Generator::new(&self.context, &profile);
        (0..count.div_ceil(BATCH as u64)).try_for_each(|batch| {
            let module = generator.batch(crate::seed() << 32 | batch, BATCH.min(count as usize));
            self.check(&module, Engine::Ladder).map(drop)
        })
    }

    /// Checks `function` with other constants and flags: all of them if that makes at most `count`
    /// programs, and otherwise all the constants if those do, and a seeded sample.
    pub fn check_variants(
        &mut self,
        module: &Module,
        function: Op,
        count: u32,
        engine: Engine,
    ) -> Result<(), BrokenRule> {
        let variants = Variants::new(module, function);
        let choices = variants.choices(crate::cases(count) as usize);
        choices
            .chunks(BATCH)
            .try_for_each(|batch| self.check(&variants.build(batch), engine).map(drop))
    }

    /// Canonicalizes a valid module, checks each function that changed, and gives the result.
    /// What `engine` cannot decide goes to the whole ladder.
    pub fn check(&mut self, before: &Module, engine: Engine) -> Result<Module, BrokenRule> {
        let mut after = before.clone();
        let (root, mut changed) = (after.root(), Vec::new());
        let mut listener = |module: &Module, step: &RewriteStep<'_>| {
            if self.note_firing(module, step) {
                // Only a rule makes an op that a rule can fire on, so the first firing is on an old one.
                let is_original = step.op.index() < before.op_capacity();
                changed.extend(
                    is_original
                        .then(|| before.ancestors(step.op))
                        .into_iter()
                        .flatten(),
                );
            }
            Ok(())
        };
        let outcome = canonicalize(
            &mut Rewriter::new(&mut after).with_listener(&mut listener),
            root,
        );
        if let Err(diagnostic) = verify(&after) {
            return Err(self.blame(
                before,
                format!("canonicalization left invalid IR: {}", diagnostic.message()),
            ));
        }
        if outcome.is_ok_and(|outcome| outcome.stop != StopReason::Converged) {
            return Err(self.blame(
                before,
                "canonicalization did not reach a fixed point".into(),
            ));
        }
        changed.sort_unstable();
        let programs = [before, &after].map(|module| Program::new(module, self.semantics));
        for pair in pair_by_name(before, &after) {
            if pair
                .before
                .is_some_and(|function| changed.binary_search(&function).is_ok())
            {
                self.decide(&programs, &pair, engine)
                    .map_err(|problem| self.blame(before, problem))?;
            }
        }
        Ok(after)
    }

    /// Counts a step, and says whether a fold or pattern made it.
    fn note_firing(&mut self, module: &Module, step: &RewriteStep<'_>) -> bool {
        let Some(def) = module
            .def(step.op)
            .filter(|_| step.kind != StepKind::Driver)
        else {
            return false;
        };
        let is_own = def.rule_names().any(|name| name == step.rule);
        let rule = Rule {
            owner: if is_own { def.name } else { def.dialect() },
            name: step.rule,
        };
        self.firings.entry(rule).and_modify(|count| *count += 1);
        true
    }

    fn decide(
        &mut self,
        [before, after]: &[Program<'_>; 2],
        pair: &Pair,
        engine: Engine,
    ) -> Result<(), String> {
        let check = |engine| {
            check_pair(before, after, pair, &options(engine)).map_err(|error| error.to_string())
        };
        let mut report = check(engine)?;
        if engine != Engine::Ladder && report.verdict.is_open() {
            report = check(Engine::Ladder)?;
        }
        match &report.verdict {
            Verdict::Proved { .. } => self.proved += 1,
            Verdict::Refuted(_) | Verdict::Disputed { .. } => {
                return Err(format!(
                    "canonicalization miscompiled @{}{}",
                    pair.name,
                    evidence(&report)
                ));
            }
            verdict => self.undecided.push(Undecided {
                reason: verdict.reason().unwrap_or_default(),
                program: print_op(
                    before.module(),
                    pair.before.expect("it changed"),
                    &PrintOptions::default(),
                ),
            }),
        }
        Ok(())
    }

    /// Canonicalizes again one step at a time, to find the rule behind `problem`.
    fn blame(&self, before: &Module, problem: String) -> BrokenRule {
        let (mut module, options) = (before.clone(), options(Engine::Ladder));
        let mut checker = StepChecker::new(before, self.semantics, &options);
        // The checker says why it stopped the driver.
        _ = canonicalize(
            &mut Rewriter::new(&mut module).with_listener(&mut checker),
            before.root(),
        );
        let Err(failure) = checker.finish(&module) else {
            return BrokenRule {
                rule: None,
                problem,
                program: before.to_string(),
            };
        };
        let (evidence, program) = match &failure.fault {
            StepFault::Refuted(step) => (evidence(&step.report), step.before.to_string()),
            _ => (String::new(), before.to_string()),
        };
        BrokenRule {
            rule: Some(failure.culprit.rule),
            problem: format!("{failure}{evidence}"),
            program,
        }
    }
}

fn options(engine: Engine) -> Options {
    Options {
        engine,
        effort: Some(EFFORT),
        timeout: Duration::from_secs(60),
        ..Options::default()
    }
}

/// What went wrong, and on which input.
fn evidence(report: &Report) -> String {
    let Some(counterexample) = report.verdict.counterexample() else {
        return String::new();
    };
    let input: Vec<_> = counterexample
        .arguments
        .iter()
        .map(ToString::to_string)
        .collect();
    format!(
        ": {} on the input ({})",
        counterexample.headline(),
        input.join(", ")
    )
}
