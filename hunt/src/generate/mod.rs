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
mod form;
mod operands;
mod palette;
mod profile;
mod regions;

use std::sync::Arc;

use arbitrary::Unstructured;
use foldcheck_ir::{Attribute, Context, Module, Op, OpDef, OpKind, OpState, Presence, Trait, Type};

use body::{Body, Recipe};
use dice::{Dice, Weighted};
use palette::Palette;
pub use profile::Profile;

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
    context: Arc<Context>,
    profile: Profile,
    palette: Palette,
    candidates: Weighted<Candidate>,
    /// The ops that hold a number, whether or not the profile lists them.
    constants: Vec<(OpKind, &'static OpDef)>,
    /// The profile's constant ops that need no number, such as `ub.poison`.
    placeholders: Vec<(OpKind, &'static OpDef)>,
    function: OpKind,
    returns: OpKind,
}

impl Generator {
    /// Cheap enough to call for each batch.
    ///
    /// # Panics
    /// If the context has no dialect of functions, such as `func`.
    pub fn new(context: &Arc<Context>, profile: &Profile) -> Generator {
        let registry = context.registry();
        let (function, function_def) = registry
            .ops()
            .find(|(_, def)| def.has_trait(Trait::Function))
            .expect("an op defines functions");
        let (returns, _) = registry
            .ops()
            .find(|(_, def)| {
                def.has_trait(Trait::ReturnLike) && def.parents.contains(&function_def.name)
            })
            .expect("an op returns from functions");
        let (constants, mut placeholders): (Vec<_>, Vec<_>) = registry
            .ops()
            .filter(|(_, def)| def.has_trait(Trait::ConstantLike))
            .partition(|(_, def)| matches!(def.properties[0].presence, Presence::Required));
        placeholders.retain(|&(kind, _)| profile.allows(kind));
        let candidates = profile.ops.iter().filter_map(|&(kind, weight)| {
            let def = registry.def(kind)?;
            let recipe = body::recipe_for(def);
            (recipe.is_some() || form::suffices_for(def))
                .then_some((Candidate { kind, def, recipe }, weight))
        });
        Generator {
            context: context.clone(),
            profile: profile.clone(),
            palette: Palette::new(context, profile),
            candidates: candidates.collect(),
            constants,
            placeholders,
            function,
            returns,
        }
    }

    /// Appends a public function to the module, after any private ones that it calls, whose names
    /// start with its own. Every byte string gives a valid function, and zeros give a simple one.
    pub fn function(&self, module: &mut Module, name: &str, bytes: &mut Unstructured<'_>) -> Op {
        let mut dice = Dice::new(bytes);
        let size = dice.skewed(self.profile.max_ops.max(1)) + 1;
        Body::function(self, module, &mut dice, name, size, 0)
    }

    /// A module of `count` functions, `@f0` onwards, that depends only on the profile and `seed`.
    pub fn batch(&self, seed: u64, count: usize) -> Module {
        let mut module = Module::new(&self.context);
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

    /// An op that gives the constant `value`; one from `dialect` if that has such an op.
    pub(crate) fn constant_op(&self, value: Attribute, ty: Type, dialect: &str) -> Option<OpState> {
        let context = &*self.context;
        let holders = self.constants.iter().filter(|(_, def)| {
            def.properties[0].constraint.accepts(context, value)
                && def.results[0].constraint.accepts(context, ty)
        });
        let (kind, def) = holders.min_by_key(|(_, def)| def.dialect() != dialect)?;
        Some(
            OpState::new(*kind)
                .results(&[ty])
                .attributes(&[context.named(def.properties[0].name, value)]),
        )
    }
}
