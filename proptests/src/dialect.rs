//! Everything that a dialect's author needs checked, behind one call.

use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use arbitrary::Unstructured;
use foldcheck_check::trace::Traces;
use foldcheck_check::{StepFault, functions};
use foldcheck_generate::reduce::reduce_in_process;
use foldcheck_generate::specimen::Specimen;
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Context, Module, parse_and_verify};
use foldcheck_semantics::Semantics;
use proptest::strategy::Strategy;

use crate::audit::{Audit, Claim, audit_with_examples};
use crate::drivers::{DRIVERS, Driver, DriverSuite, Violation, check_driver};
use crate::rules::{BrokenRule, RuleSuite};
use crate::{Generated, cases, programs, seed};

/// How many programs each driver gets.
const PROGRAMS_PER_DRIVER: u32 = 24;
/// How many programs each stage of the rule suite gets, and how many variants each example.
const PROGRAMS_PER_STAGE: u32 = 512;
/// How many more programs are tried, a few at a time, while some rule has not fired.
const PROGRAMS_FOR_RARE_RULES: u32 = 8192;
const RARE_RULE_BATCH: u32 = 256;
/// How much likelier the dialect's own ops are, all together, than those that it depends on.
const OWN_SHARE: u32 = 4;

/// Checks a dialect: what its ops claim, each of its folds and patterns, and every driver on it.
///
/// # Panics
/// With a [`DialectFault`], if anything is wrong or could not be checked.
#[track_caller]
pub fn assert_sound(semantics: Semantics, dialect: &'static str) -> Findings {
    DialectTest::new(semantics, dialect).assert()
}

/// [`assert_sound`] with options, and the programs that it draws on.
pub struct DialectTest {
    semantics: Semantics,
    context: Arc<Context>,
    dialect: [&'static str; 1],
    profile: Profile,
    generator: Generator,
    drivers: Vec<Driver>,
    examples: Vec<Module>,
}

/// What a test that passed has shown.
#[derive(Clone, Debug)]
pub struct Findings {
    pub audit: Audit,
    /// How many rewrites were proved for all inputs.
    pub proved: u64,
    /// How many were neither proved nor refuted.
    pub undecided: u64,
}

/// What is wrong with a dialect. As text it is an MLIR file, with the explanation in comments.
#[derive(Clone, Debug, thiserror::Error)]
pub struct DialectFault {
    /// The fold or pattern at fault, if one is.
    pub rule: Option<&'static str>,
    pub problem: String,
    /// The smallest program found that shows it. It is empty if the fault is a lack of programs.
    pub program: String,
    pub seed: u64,
}

impl fmt::Display for DialectFault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.problem
            .lines()
            .try_for_each(|line| writeln!(f, "// {line}"))?;
        write!(f, "// FOLDCHECK_SEED={}\n{}", self.seed, self.program)
    }
}

impl DialectFault {
    fn new(problem: impl ToString, program: impl ToString) -> Box<DialectFault> {
        Box::new(DialectFault {
            rule: None,
            problem: problem.to_string(),
            program: program.to_string(),
            seed: seed(),
        })
    }
}

impl DialectTest {
    /// A test of the dialect called `dialect`, among the ops of those that it depends on.
    ///
    /// # Panics
    /// If `semantics` has no such dialect.
    pub fn new(semantics: Semantics, dialect: &'static str) -> DialectTest {
        let (context, profile) = (semantics.context(), profile(&semantics, dialect));
        let generator = Generator::new(&context, &profile);
        DialectTest {
            semantics,
            context,
            dialect: [dialect],
            profile,
            generator,
            drivers: DRIVERS.to_vec(),
            examples: Vec::new(),
        }
    }

    /// Also checks a pass of the dialect's own, such as a conversion.
    pub fn with_driver(mut self, driver: Driver) -> DialectTest {
        self.drivers.push(driver);
        self
    }

    /// Also checks the functions of `text`, with other constants and flags too. This is for a rule
    /// whose shape is too rare to be generated.
    ///
    /// # Panics
    /// If `text` is not valid.
    pub fn with_examples(mut self, text: &str) -> DialectTest {
        let module = parse_and_verify(&self.context, "examples", text);
        self.examples
            .push(module.unwrap_or_else(|error| panic!("{}", error.render(false))));
        self
    }

    pub fn semantics(&self) -> &Semantics {
        &self.semantics
    }

    /// A proptest strategy for valid programs that use the dialect.
    pub fn programs(&self) -> impl Strategy<Value = Generated> + use<> {
        programs(&self.context, &self.profile)
    }

    /// The valid program that `bytes` choose.
    pub fn program(&self, bytes: &mut Unstructured<'_>) -> Generated {
        Generated::new(&self.generator, bytes)
    }

    /// Checks the driver and the program that `bytes` choose. This is the body of a fuzz target.
    ///
    /// # Panics
    /// With a [`DialectFault`].
    pub fn fuzz(&self, bytes: &[u8]) {
        let bytes = &mut Unstructured::new(bytes);
        let driver = bytes.choose(&self.drivers).expect("there are drivers");
        let module = self.program(bytes).module;
        if let Err(violation) = check_driver(&self.semantics, driver, &module) {
            panic!(
                "\n{}",
                self.explain(driver, DialectFault::new(violation, module))
            );
        }
    }

    /// [`DialectTest::run`], for a test.
    ///
    /// # Panics
    /// With a [`DialectFault`].
    #[track_caller]
    pub fn assert(&self) -> Findings {
        match self.run() {
            Ok(findings) => findings,
            Err(fault) => panic!("\n{fault}"),
        }
    }

    /// Gives the first fault. The number of programs and their seed follow [`cases`] and [`seed`].
    pub fn run(&self) -> Result<Findings, Box<DialectFault>> {
        let mut findings = Findings {
            audit: self.check_claims()?,
            proved: 0,
            undecided: 0,
        };
        let own = self
            .semantics
            .registry()
            .dialect(self.dialect[0])
            .into_iter();
        let families = own.flat_map(|dialect| dialect.families).map(Some);
        for family in std::iter::once(None).chain(families) {
            let suite = DriverSuite::new(&self.semantics)
                .with_profile(Profile {
                    family,
                    ..self.profile.clone()
                })
                .without_shrinking();
            for driver in &self.drivers {
                let evidence = suite.search(driver, PROGRAMS_PER_DRIVER);
                let evidence = evidence.map_err(|failure| {
                    self.explain(driver, DialectFault::new(failure.reason, failure.program))
                })?;
                findings.proved += evidence.proved_steps as u64;
                findings.undecided += evidence.undecided_steps as u64;
            }
        }
        let mut rules = RuleSuite::new(&self.semantics, &self.dialect);
        self.check_rules(&mut rules).map_err(|broken| {
            let fault = DialectFault {
                rule: broken.rule,
                ..*DialectFault::new(broken.problem, broken.program)
            };
            self.explain(&Driver::named("greedy"), Box::new(fault))
        })?;
        if let Some(rule) = rules.unfired().first() {
            let problem = format!(
                "the rule {rule} never fired, so it was not checked; give `DialectTest::with_examples` a program that it rewrites"
            );
            return Err(Box::new(DialectFault {
                rule: Some(rule.name),
                ..*DialectFault::new(problem, "")
            }));
        }
        if let (0, Some(undecided)) = (rules.proved, rules.undecided.first()) {
            return Err(DialectFault::new(
                format!("no rewrite could be proved: {}", undecided.reason),
                &undecided.program,
            ));
        }
        findings.proved += rules.proved;
        findings.undecided += rules.undecided.len() as u64;
        Ok(findings)
    }

    fn check_claims(&self) -> Result<Audit, Box<DialectFault>> {
        let mut ops = self
            .semantics
            .registry()
            .ops()
            .filter(|(_, def)| self.dialect == [def.dialect()]);
        if let Some((_, def)) = ops.find(|&(kind, def)| {
            self.semantics.meaning(kind).is_none() && def.rule_names().count() > 0
        }) {
            return Err(DialectFault::new(
                format!("`{}` has rules but no meaning to check them by", def.name),
                "",
            ));
        }
        let audit = audit_with_examples(&self.semantics, &self.dialect, &self.examples);
        if let Some(false_claim) = audit.false_claims.first() {
            return Err(DialectFault::new(
                false_claim.headline(),
                &false_claim.program,
            ));
        }
        let is_unused = |&(&(_, claim), standing): &(&(_, Claim), &_)| {
            claim == Claim::ResultTypes && *standing == Default::default()
        };
        match audit.standings.iter().find(is_unused) {
            Some(((op, _), _)) => Err(DialectFault::new(
                format!(
                    "no valid `{op}` could be generated; give `DialectTest::with_examples` a program that has one"
                ),
                "",
            )),
            _ => Ok(audit),
        }
    }

    fn check_rules(&self, rules: &mut RuleSuite<'_>) -> Result<(), BrokenRule> {
        let context = rules.context().clone();
        rules.check_generated(PROGRAMS_PER_STAGE)?;
        for examples in &self.examples {
            let module = parse_and_verify(&context, "examples", &examples.to_string())
                .expect("it was valid");
            rules.check(&module, Default::default())?;
            for function in functions(&module) {
                rules.check_variants(
                    &module,
                    function.op,
                    PROGRAMS_PER_STAGE,
                    Default::default(),
                )?;
            }
        }
        for batch in 0..u64::from(cases(PROGRAMS_FOR_RARE_RULES) / RARE_RULE_BATCH) {
            let batch_seed = !(seed() << 32 | batch);
            let module = Generator::new(
                &context,
                &self.profile.varied(context.registry(), batch_seed),
            )
            .batch(batch_seed, RARE_RULE_BATCH as usize);
            rules.check(&module, Default::default())?;
            if rules.unfired().is_empty() {
                break;
            }
        }
        Ok(())
    }

    /// Reduces the program of a fault that `driver` shows, and words the fault for what is left.
    fn explain(&self, driver: &Driver, fault: Box<DialectFault>) -> Box<DialectFault> {
        // Some drivers do not say which fold they applied. The greedy one always does.
        let explained = [&Driver::named("greedy"), driver]
            .into_iter()
            .find_map(|driver| self.reduced(driver, &fault));
        explained.unwrap_or(fault)
    }

    fn reduced(&self, driver: &Driver, fault: &DialectFault) -> Option<Box<DialectFault>> {
        let outcome = |module: &Module| {
            panic::catch_unwind(AssertUnwindSafe(|| {
                check_driver(&self.semantics, driver, module).err()
            }))
        };
        let fails = |specimen: &Specimen| !matches!(outcome(&specimen.module), Ok(None));
        let module = parse_and_verify(&self.context, "failure", &fault.program).ok()?;
        let mut specimens = functions(&module)
            .into_iter()
            .filter_map(|function| Specimen::named(&module, &function.name));
        let specimen = specimens.find(fails)?;
        let mut reduced = reduce_in_process(specimen, &self.semantics, &fails);
        reduced.rename("f");
        let program = reduced.text();
        let module = parse_and_verify(&self.context, "failure", &program).expect("it was valid");
        let Ok(Some(violation)) = outcome(&module) else {
            return Some(Box::new(DialectFault {
                program,
                ..fault.clone()
            }));
        };
        let mut fault =
            DialectFault::new(format!("driver `{}`: {violation}", driver.name), program);
        if let Violation::Step(step) = violation {
            fault.rule = Some(step.culprit.rule);
            if let StepFault::Refuted(refuted) = step.fault
                && let Some(found) = refuted.report.verdict.counterexample()
            {
                fault.problem += &format!(
                    ": {}\n{}",
                    found.headline(),
                    Traces::new(found, &refuted.pair, &refuted.before, &refuted.after)
                );
            }
        }
        Some(fault)
    }
}

/// Mostly the dialect's own ops, with poison and the ops of the dialects that it depends on.
fn profile(semantics: &Semantics, name: &str) -> Profile {
    let registry = semantics.registry();
    let dialect = registry
        .dialect(name)
        .unwrap_or_else(|| panic!("no dialect is called `{name}`"));
    let mut profile = Profile::new(semantics)
        .only_dialects(registry, &[&[name, "ub"], dialect.dependencies].concat());
    let is_own = |kind| registry.def(kind).is_some_and(|def| def.dialect() == name);
    let total = |own| {
        profile
            .ops
            .iter()
            .filter(|op| is_own(op.0) == own)
            .map(|op| op.1)
            .sum::<u32>()
            .max(1)
    };
    let boost = (OWN_SHARE * total(false)).div_ceil(total(true));
    profile
        .ops
        .iter_mut()
        .filter(|op| is_own(op.0))
        .for_each(|op| op.1 *= boost);
    profile
}
