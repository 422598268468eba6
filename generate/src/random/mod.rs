//! One generator of valid programs, for campaigns, property tests and fuzz targets alike.
//!
//! Ops without regions or successors come straight from their definitions: `form` proposes types
//! and properties, and the op's own verifier has the last word, so a new dialect needs no code
//! here. Control flow has recipes, since no definition says how to make a loop end.
//!
//! Programs are shaped like what rewrites match: short chains in which an op meets itself, its
//! neighbours' operands and related constants. The generator knows ops, and no bugs.

mod attributes;
mod body;
mod branches;
mod dice;
mod mutate;
mod operands;
mod palette;
mod propose;
mod regions;
mod style;

use std::sync::Arc;

use arbitrary::Unstructured;
use foldcheck_ir::{Context, Module, Op, OpDef, OpKind};

use crate::Profile;
use crate::form::suffices_for;
use crate::scaffold::Scaffold;
use body::{Body, Recipe};
pub(crate) use dice::{Dice, Weighted};
use palette::Palette;
pub(crate) use palette::corners;

/// More random bytes than all but the largest functions read. One that runs out ends early.
pub const BYTES_PER_FUNCTION: usize = 2048;

/// An op that the generator may pick.
#[derive(Clone, Copy)]
struct Candidate {
    kind: OpKind,
    def: &'static OpDef,
    /// How to build it, if its definition is not enough.
    recipe: Option<Recipe>,
}

/// Builds functions in the modules of one context.
pub struct Generator {
    scaffold: Scaffold,
    profile: Profile,
    palette: Palette,
    candidates: Weighted<Candidate>,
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
            let recipe = body::recipe_for(def);
            (recipe.is_some() || suffices_for(def))
                .then_some((Candidate { kind, def, recipe }, weight))
        });
        Generator {
            scaffold: Scaffold::new(context, profile),
            profile: profile.clone(),
            palette: Palette::new(context, profile),
            candidates: candidates.collect(),
        }
    }

    /// Appends a public function to the module, after any private ones that it calls, whose names
    /// start with its own. Every byte string gives a valid function, and zeros give a simple one.
    pub fn function(&self, module: &mut Module, name: &str, bytes: &mut Unstructured<'_>) -> Op {
        let mut dice = Dice::new(bytes);
        Body::function(self, module, &mut dice, name, self.profile.max_ops, 0)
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
