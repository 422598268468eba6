//! Holds the drivers, and the folds and patterns that they apply, to the programs' meaning.
//!
//! ```
//! use foldcheck_proptests::drivers::{Driver, DriverSuite};
//!
//! let semantics = foldcheck_dialects::standard();
//! let evidence = DriverSuite::new(&semantics).assert(&Driver::named("greedy"), 10);
//! assert!(evidence.proved_steps > 0);
//! ```

mod catalogue;
mod cycles;
mod properties;

use std::cell::RefCell;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fs, io};

use arbitrary::Unstructured;
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Context, Module, Op};
use foldcheck_semantics::Semantics;
use proptest::prelude::{Strategy, any};
use proptest::test_runner::{Config, TestCaseError, TestError, TestRunner};

use crate::{Generated, config, programs, seed};
pub use catalogue::{DRIVERS, Driver, Settling};
pub use properties::{Evidence, Violation, check_driver, check_driver_on_cycles};

/// Where [`DriverSuite::assert`] saves the programs that fail, below the current folder.
const FAILURE_FOLDER: &str = "foldcheck-failures";

/// A program on which a driver broke a property.
#[derive(Debug, thiserror::Error)]
#[error("// {driver}: {}\n{program}", reason.replace('\n', "\n// "))]
pub struct Failure {
    pub driver: &'static str,
    pub reason: String,
    /// As MLIR text. The whole error reads as MLIR too.
    pub program: String,
}

impl Failure {
    fn new(driver: &Driver, reason: impl ToString, module: &Module) -> Self {
        Self {
            driver: driver.name,
            reason: reason.to_string(),
            program: module.to_string(),
        }
    }

    /// Writes it to a `.mlir` file in `folder`, named after the driver and the seed.
    pub fn save(&self, folder: &Path) -> io::Result<PathBuf> {
        let path = folder.join(format!("{}-seed-{}.mlir", self.driver, seed()));
        fs::create_dir_all(folder)?;
        fs::write(&path, self.to_string())?;
        Ok(path)
    }
}

/// Runs drivers on generated programs, and checks them as [`check_driver`] does.
pub struct DriverSuite<'a> {
    semantics: &'a Semantics,
    context: Arc<Context>,
    profile: Profile,
    has_cycles: bool,
    shrinks: bool,
}

impl<'a> DriverSuite<'a> {
    /// A suite over every op of `semantics` that has a meaning.
    pub fn new(semantics: &'a Semantics) -> Self {
        Self {
            semantics,
            context: semantics.context(),
            profile: Profile::new(semantics),
            has_cycles: false,
            shrinks: true,
        }
    }

    /// Draws programs from `profile` instead.
    pub fn with_profile(self, profile: Profile) -> Self {
        Self { profile, ..self }
    }

    /// Adds a graph region or an unreachable block to each program, in which ops use their own
    /// results, and checks as [`check_driver_on_cycles`] does. It needs the [`probe`](crate::probe)
    /// dialect.
    pub fn with_cycles(self) -> Self {
        Self {
            has_cycles: true,
            ..self
        }
    }

    /// Gives a failing program as it was found, for a caller that only wants to know of it.
    pub fn without_shrinking(self) -> Self {
        Self {
            shrinks: false,
            ..self
        }
    }

    /// Checks the driver and the program that `bytes` choose. This is the body of a fuzz target.
    pub fn check_bytes(&self, bytes: &mut Unstructured<'_>) -> Result<Evidence, Failure> {
        let driver = bytes.choose(DRIVERS).unwrap_or(&DRIVERS[0]);
        let generator = Generator::new(&self.context, &self.profile);
        let Generated {
            mut module,
            function,
        } = Generated::new(&generator, bytes);
        self.add_cycles(&mut module, function, bytes);
        self.check(driver, &module)
            .map_err(|violation| Failure::new(driver, violation, &module))
    }

    /// Checks `driver` on `cases` programs, scaled and seeded as [`config`] says. A failing
    /// program is shrunk.
    pub fn search(&self, driver: &Driver, cases: u32) -> Result<Evidence, Failure> {
        let wiring = proptest::collection::vec(any::<u8>(), if self.has_cycles { 64 } else { 0 });
        let inputs =
            (programs(&self.context, &self.profile), wiring).prop_map(|(mut input, wiring)| {
                self.add_cycles(
                    &mut input.module,
                    input.function,
                    &mut Unstructured::new(&wiring),
                );
                input
            });
        let evidence = RefCell::new(Evidence::default());
        let test = |input: Generated| {
            let found = self.check(driver, &input.module);
            evidence
                .borrow_mut()
                .absorb(found.map_err(|violation| TestCaseError::fail(violation.to_string()))?);
            Ok(())
        };
        let config = Config {
            max_shrink_iters: if self.shrinks { 2000 } else { 0 },
            ..config(cases)
        };
        match TestRunner::new(config).run(&inputs, test) {
            Ok(()) => Ok(evidence.into_inner()),
            Err(TestError::Fail(reason, input)) => Err(Failure::new(driver, reason, &input.module)),
            Err(TestError::Abort(reason)) => unreachable!("no program is rejected: {reason}"),
        }
    }

    /// [`search`](Self::search), for a test.
    ///
    /// # Panics
    /// On a failure, after saving it in the folder `foldcheck-failures`.
    pub fn assert(&self, driver: &Driver, cases: u32) -> Evidence {
        self.search(driver, cases).unwrap_or_else(|failure| {
            match failure.save(Path::new(FAILURE_FOLDER)) {
                Ok(path) => panic!("{failure}\nsaved as {}", path.display()),
                Err(error) => panic!("{failure}\ncould not be saved: {error}"),
            }
        })
    }

    fn add_cycles(&self, module: &mut Module, function: Op, bytes: &mut Unstructured<'_>) {
        if self.has_cycles {
            cycles::add(module, function, bytes);
        }
    }

    fn check(&self, driver: &Driver, module: &Module) -> Result<Evidence, Violation> {
        match self.has_cycles {
            true => check_driver_on_cycles(self.semantics, driver, module),
            false => check_driver(self.semantics, driver, module),
        }
    }
}
