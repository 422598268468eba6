//! Generated programs, as proptest strategies.

use std::fmt;
use std::sync::Arc;

use arbitrary::Unstructured;
use foldcheck_generate::{BYTES_PER_FUNCTION, Generator, Profile};
use foldcheck_ir::{Context, Module, Op, PrintOptions, print};
use proptest::prelude::{Rng, Strategy};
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
        write!(f, "\n{}", print(&self.module, &PrintOptions::default()))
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

    pub(crate) fn new(
        context: &Arc<Context>,
        generator: &Generator,
        bytes: &mut Unstructured<'_>,
    ) -> Generated {
        let mut module = Module::new(context);
        let function = generator.function(&mut module, "f", bytes);
        Generated { module, function }
    }
}

/// Valid programs over the ops and types of `profile`. They shrink toward fewer and simpler ops.
pub fn programs(
    context: &Arc<Context>,
    profile: &Profile,
) -> impl Strategy<Value = Generated> + use<> {
    let (context, generator) = (context.clone(), Generator::new(context, profile));
    Choices
        .prop_map(move |bytes| Generated::new(&context, &generator, &mut Unstructured::new(&bytes)))
}

/// A program, and a copy with one small change that keeps its signature, if one could be made.
pub fn mutated_pairs(
    context: &Arc<Context>,
    profile: &Profile,
) -> impl Strategy<Value = (Generated, Generated)> + use<> {
    let (context, generator) = (context.clone(), Generator::new(context, profile));
    (Choices, Choices).prop_map(move |(program, change)| {
        let before = Generated::new(&context, &generator, &mut Unstructured::new(&program));
        let after = before.mutated(&generator, &mut Unstructured::new(&change));
        (before, after)
    })
}

/// The generator's input. proptest's own vectors would shrink every byte that is never read.
#[derive(Debug)]
struct Choices;

impl Strategy for Choices {
    type Tree = Shrinking;
    type Value = Vec<u8>;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Self> {
        let mut bytes = vec![0; BYTES_PER_FUNCTION];
        runner.rng().fill_bytes(&mut bytes);
        Ok(Shrinking {
            failing: bytes.clone(),
            current: bytes,
            cut: BYTES_PER_FUNCTION / 2,
            zeroed: 0,
        })
    }
}

/// Cuts ever shorter pieces off the end, and then tries a zero in each place.
struct Shrinking {
    failing: Vec<u8>,
    current: Vec<u8>,
    cut: usize,
    zeroed: usize,
}

impl Shrinking {
    fn try_next(&mut self) -> bool {
        self.current.clone_from(&self.failing);
        if self.cut > 0 {
            self.current
                .truncate(self.failing.len().saturating_sub(self.cut));
            self.cut /= 2;
            return true;
        }
        let Some(index) = (self.zeroed..self.current.len()).find(|&index| self.current[index] != 0)
        else {
            return false;
        };
        (self.current[index], self.zeroed) = (0, index + 1);
        true
    }
}

impl ValueTree for Shrinking {
    type Value = Vec<u8>;

    fn current(&self) -> Vec<u8> {
        self.current.clone()
    }

    fn simplify(&mut self) -> bool {
        self.failing.clone_from(&self.current);
        self.try_next()
    }

    fn complicate(&mut self) -> bool {
        self.try_next()
    }
}
