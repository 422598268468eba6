//! Generated programs, as proptest strategies.

use std::fmt;
use std::sync::{Arc, LazyLock};

use arbitrary::Unstructured;
use foldcheck_generate::specimen::Specimen;
use foldcheck_generate::{BYTES_PER_FUNCTION, Generator, Profile, reduce};
use foldcheck_ir::{Context, Module, Op};
use foldcheck_semantics::Semantics;
use proptest::prelude::{Rng, Strategy, any};
use proptest::strategy::{NewTree, ValueTree};
use proptest::test_runner::TestRunner;

/// A module whose one public function is `@f`. A failing test shows it as MLIR.
#[derive(Clone)]
pub struct Generated {
    pub module: Module,
    pub function: Op,
}

impl fmt::Debug for Generated {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "\n{}", self.module)
    }
}

impl Generated {
    /// A copy with one small change that keeps its signature, if one can be made.
    pub(crate) fn mutated(&self, generator: &Generator, bytes: &mut Unstructured<'_>) -> Generated {
        let mut module = self.module.clone();
        let function = generator
            .mutate(&mut module, self.function, bytes)
            .unwrap_or(self.function);
        Generated { module, function }
    }

    /// The program that `bytes` choose.
    pub fn new(generator: &Generator, bytes: &mut Unstructured<'_>) -> Generated {
        let mut module = Module::new(generator.context());
        let function = generator.function(&mut module, "f", bytes);
        Generated { module, function }
    }
}

/// Valid programs over the ops and types of `profile`. They shrink by the reducer's edits.
pub fn programs(
    context: &Arc<Context>,
    profile: &Profile,
) -> impl Strategy<Value = Generated> + use<> {
    Programs(Generator::new(context, profile))
}

/// A program, and a copy with one small change that keeps its signature, if one could be made.
pub fn mutated_pairs(
    context: &Arc<Context>,
    profile: &Profile,
) -> impl Strategy<Value = (Generated, Generated)> + use<> {
    let generator = Generator::new(context, profile);
    let change = any::<[u8; 512]>().no_shrink();
    (programs(context, profile), change).prop_map(move |(before, change)| {
        let after = before.mutated(&generator, &mut Unstructured::new(&change));
        (before, after)
    })
}

/// The name and the profile of each family whose programs are written by recipes.
pub fn recipe_families(semantics: &Semantics) -> Vec<(String, Profile)> {
    let mut families = Profile::new(semantics).families(semantics.registry());
    families.retain(|(_, profile)| profile.family.is_some());
    families
}

struct Programs(Generator);

impl fmt::Debug for Programs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("generated programs")
    }
}

impl Strategy for Programs {
    type Tree = Shrinking;
    type Value = Generated;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut bytes = [0; BYTES_PER_FUNCTION];
        runner.rng().fill_bytes(&mut bytes);
        let Generated { module, function } =
            Generated::new(&self.0, &mut Unstructured::new(&bytes));
        Ok(Shrinking {
            failing: Specimen {
                module,
                main: function,
            },
            trial: None,
            untried: Box::new(std::iter::empty()),
        })
    }
}

/// The reducer, one step at a time, as proptest drives it.
struct Shrinking {
    failing: Specimen,
    /// The smaller program that is being tested.
    trial: Option<Specimen>,
    untried: Box<dyn Iterator<Item = Specimen>>,
}

impl ValueTree for Shrinking {
    type Value = Generated;

    fn current(&self) -> Generated {
        let Specimen { module, main } = self.trial.as_ref().unwrap_or(&self.failing).clone();
        Generated {
            module,
            function: main,
        }
    }

    fn simplify(&mut self) -> bool {
        // A strategy has no meanings at hand, so the one edit that evaluates an op never applies.
        static NO_MEANINGS: LazyLock<Semantics> = LazyLock::new(Semantics::default);
        if let Some(smaller) = self.trial.take() {
            self.failing = smaller;
        }
        self.untried = Box::new(reduce::smaller(self.failing.clone(), &NO_MEANINGS));
        self.complicate()
    }

    fn complicate(&mut self) -> bool {
        self.trial = self.untried.next();
        self.trial.is_some()
    }
}
