//! One generator of valid programs, for campaigns, property tests and fuzz targets alike.
//!
//! Most ops come straight from their definitions: `propose` draws types and properties, and the
//! op's own verifier has the last word. An op with regions or successors brings a
//! [`Recipe`](foldcheck_ir::Recipe). Programs on memory and shaped values come from the
//! [families](foldcheck_ir::family) that dialects list.
//!
//! Programs are shaped like what rewrites match: short chains in which an op meets itself, its
//! neighbours' operands and related constants. The generator knows ops, and no bugs.

mod attributes;
mod bias;
mod body;
mod domain;
mod entropy;
mod family;
mod generating;
mod mutate;
mod operands;
mod propose;
mod seed_ops;

use std::sync::Arc;

use arbitrary::Unstructured;
use foldcheck_ir::{Context, Module, Op, OpDef, OpKind};

use crate::Profile;
use crate::form::suffices_for;
use crate::scaffold::Scaffold;
use body::Body;
use domain::Domain;
pub(crate) use domain::EXHAUSTIVE_WIDTH;
pub use domain::numbers_to_try;
pub(crate) use entropy::{Entropy, Weighted};
pub use seed_ops::SeedOp;
use seed_ops::SeenForm;

/// More random bytes than all but the largest functions read. One that runs out ends early.
pub const BYTES_PER_FUNCTION: usize = 2048;

/// An op that the generator may pick.
#[derive(Clone, Copy)]
struct Candidate {
    kind: OpKind,
    def: &'static OpDef,
}

impl Candidate {
    /// Whether it takes more than types and properties to build it.
    fn has_recipe(&self) -> bool {
        self.def.recipe.is_some() || self.def.call.is_some()
    }
}

/// Builds functions in the modules of one context.
pub struct Generator {
    scaffold: Scaffold,
    profile: Profile,
    domain: Domain,
    candidates: Weighted<Candidate>,
    /// Empty unless programs are made of these alone.
    seen_forms: Vec<SeenForm>,
}

impl Generator {
    /// Cheap enough to call for each batch.
    ///
    /// # Panics
    /// If the context has no dialect of functions, such as `func`.
    pub fn new(context: &Arc<Context>, profile: &Profile) -> Generator {
        let registry = context.registry();
        let candidates = profile.ops.iter().filter_map(|&(kind, weight)| {
            let def = registry.def(kind)?;
            let candidate = Candidate { kind, def };
            (candidate.has_recipe() || suffices_for(def)).then_some((candidate, weight))
        });
        let seed_ops = profile.seed_ops.iter().filter(|_| profile.is_of_seed_ops);
        Generator {
            seen_forms: seed_ops.map(|op| SeenForm::read(context, op)).collect(),
            scaffold: Scaffold::new(context, |kind| profile.allows(kind)),
            profile: profile.clone(),
            domain: Domain::new(context, profile),
            candidates: candidates.collect(),
        }
    }

    pub fn context(&self) -> &Arc<Context> {
        &self.scaffold.context
    }

    /// Appends a public function to the module, after any private callees and globals, whose names
    /// start with its own. Every byte string gives a valid function.
    pub fn function(&self, module: &mut Module, name: &str, bytes: &mut Unstructured<'_>) -> Op {
        let mut entropy = Entropy::new(bytes);
        match self.profile.family {
            Some(family) => self.function_of(family, module, name, &mut entropy),
            None if self.profile.is_of_seed_ops => {
                self.function_of_seed_ops(module, name, &mut entropy)
            }
            None => Body::function(self, module, &mut entropy, name, self.profile.max_ops, 0),
        }
    }

    /// A module of `count` functions, `@f0` onwards, that depends only on the profile and `seed`.
    pub fn batch(&self, seed: u64, count: usize) -> Module {
        let mut module = Module::new(&self.scaffold.context);
        let mut random = fastrand::Rng::with_seed(seed);
        let mut bytes = [0; BYTES_PER_FUNCTION];
        for index in 0..count {
            random.fill(&mut bytes);
            self.function(
                &mut module,
                &format!("f{index}"),
                &mut Unstructured::new(&bytes),
            );
        }
        module
    }
}
