//! Small programs that use one op, and otherwise only what every release has.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldcheck_generate::specimen::{Specimen, defined_functions};
use foldcheck_generate::{Generator, Profile, TypeClass};
use foldcheck_ir::{Construct, Context, Module, Op, OpKind, SymbolTables};
use foldcheck_numbers::FloatFormat;
use foldcheck_semantics::Semantics;

use super::{CONSTRUCTS, optional_properties};

/// Ops that every release has. Some others are only generated beside them.
const COMPANIONS: [&str; 3] = ["arith.addi", "complex.create", "cf.cond_br"];

pub struct Sample {
    /// No other sample has the names of its functions.
    pub text: String,
    /// The classes of the op's types. Empty for an op with a recipe, whose types cannot be chosen.
    pub classes: BTreeSet<TypeClass>,
}

pub struct Sampler {
    context: Arc<Context>,
    plain: Profile,
    /// How many programs are generated for one op.
    programs: usize,
}

impl Sampler {
    pub fn new(semantics: &Semantics, profile: &Profile, programs: usize) -> Self {
        let usual_formats = [
            FloatFormat::F32,
            FloatFormat::F64,
            FloatFormat::F16,
            FloatFormat::BF16,
        ];
        let mut plain = Profile {
            widths: vec![(8, 12), (32, 12)],
            shapes: vec![vec![2], vec![2, 2]],
            omitted_properties: optional_properties(semantics.registry(), profile),
            max_ops: 2,
            ..profile.clone()
        };
        // Some ops only stand in unreachable blocks.
        let unusual = CONSTRUCTS.iter().map(|&(construct, _)| construct);
        plain
            .omitted_constructs
            .extend(unusual.filter(|&construct| construct != Construct::UnreachableBlock));
        plain
            .formats
            .retain(|(format, _)| usual_formats.contains(format));
        Self {
            context: semantics.context(),
            plain,
            programs,
        }
    }

    /// Programs with the op and none of its optional properties.
    pub fn of_op(&self, kind: OpKind) -> Vec<Sample> {
        let module = self.generate(self.plain.clone(), kind);
        self.samples(&module, kind, "op", |_| true)
    }

    /// Up to `count` programs that set one property of the op.
    pub fn of_property(&self, kind: OpKind, property: &str, count: usize) -> Vec<Sample> {
        let mut profile = self.plain.clone();
        profile
            .omitted_properties
            .retain(|&omitted| omitted != (kind, property));
        let [plain, module] =
            [self.plain.clone(), profile].map(|profile| self.generate(profile, kind));
        let mut plain_ops = plain
            .walk(plain.root())
            .filter(|&op| plain.kind(op) == kind);
        let default = plain_ops.next().and_then(|op| plain.attr(op, property));
        let mut samples = self.samples(&module, kind, property, |op| {
            module.attr(op, property) != default
        });
        samples.sort_by_key(|sample| sample.text.len());
        samples.truncate(count);
        samples
    }

    fn generate(&self, mut profile: Profile, kind: OpKind) -> Module {
        let seed = kind.index() as u64;
        profile.ops = vec![(kind, 1)];
        let alone = Generator::new(&self.context, &profile).batch(seed, self.programs);
        if alone.walk(alone.root()).any(|op| alone.kind(op) == kind) {
            return alone;
        }
        let companions = COMPANIONS
            .iter()
            .filter_map(|name| self.context.registry().kind_named(name));
        profile
            .ops
            .extend(companions.map(|companion| (companion, 1)));
        profile.max_ops += 1;
        Generator::new(&self.context, &profile).batch(seed, 2 * self.programs)
    }

    /// The programs in which some op of this kind `is_wanted`.
    fn samples(
        &self,
        module: &Module,
        kind: OpKind,
        label: &str,
        is_wanted: impl Fn(Op) -> bool,
    ) -> Vec<Sample> {
        let has_recipe = self
            .context
            .op_def(kind)
            .is_some_and(|def| def.recipe.is_some() || def.call.is_some());
        let mut symbols = SymbolTables::default();
        let mut samples = Vec::new();
        for function in defined_functions(module).filter(|&function| module.is_public(function)) {
            let ops = || {
                module
                    .walk(function)
                    .skip(1)
                    .filter(|&op| module.kind(op) == kind)
            };
            if ops().any(&is_wanted) {
                let types = ops()
                    .filter(|_| !has_recipe)
                    .flat_map(|op| [module.operand_types(op), module.result_types(op)]);
                let mut specimen = Specimen::extract(module, function, &mut symbols);
                specimen.rename(&format!("{label}_{}x{}", kind.index(), samples.len()));
                samples.push(Sample {
                    text: specimen.text(),
                    classes: types
                        .flatten()
                        .flat_map(|ty| TypeClass::of(&self.context, ty))
                        .collect(),
                });
            }
        }
        samples
    }
}
