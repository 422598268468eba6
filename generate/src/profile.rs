//! What generated programs may contain, and how often.

use std::collections::BTreeMap;
use std::sync::Arc;

use foldcheck_ir::family::Family;
use foldcheck_ir::{Construct, Context, OpDef, OpKind, Registry, Trait};
use foldcheck_numbers::FloatFormat;
use foldcheck_semantics::Semantics;

use crate::form::Form;
use crate::{SeedOp, TypeClass};

/// The ops and types that a [`Generator`](super::Generator) draws from. It holds no handle of a
/// context, so it serves every context of one registry.
#[derive(Clone, Debug)]
pub struct Profile {
    /// Each op and its weight; 0 leaves it out. Functions, constants and the terminators of
    /// regions are used even when they are not listed.
    pub ops: Vec<(OpKind, u32)>,
    /// Each integer width and its weight. `i1` also turns up as the type of conditions.
    pub widths: Vec<(u32, u32)>,
    /// Each float format and its weight.
    pub formats: Vec<(FloatFormat, u32)>,
    /// Whether `index` is used where another type would do.
    pub index: bool,
    /// The shapes of vectors. With none, programs are scalar.
    pub shapes: Vec<Vec<i64>>,
    /// Whether some of those shapes become tensors.
    pub tensors: bool,
    /// Optional properties that are never set, such as flags that a tool does not know.
    pub omitted_properties: Vec<(OpKind, &'static str)>,
    /// The classes of type that an op is never given. Ops with a recipe choose their own types.
    pub omitted_types: Vec<(OpKind, TypeClass)>,
    /// Constructs that are never built.
    pub omitted_constructs: Vec<Construct>,
    /// The most ops in a function, apart from constants and what control flow needs.
    pub max_ops: usize,
    /// The families with recipes that [`Profile::families`] offers.
    pub allowed_families: Vec<&'static Family>,
    /// The family whose recipes write every program. With none, programs are built from `ops`.
    pub family: Option<&'static Family>,
    /// Ops that the recipes of families must not use.
    pub omitted_ops: Vec<OpKind>,
    /// Ops from the user's tests. If there are any, they make the family `seed-ops`.
    pub seed_ops: Arc<[SeedOp]>,
    /// Whether every program is of that family.
    pub is_of_seed_ops: bool,
}

impl Profile {
    /// Every type, and every op that has a meaning, apart from the builtin dialect's opaque cast.
    pub fn new(semantics: &Semantics) -> Profile {
        let registry = semantics.registry();
        let is_generated = |def: &OpDef| {
            let dialect = registry.dialect(def.dialect());
            def.is_generated && dialect.is_some_and(|dialect| dialect.is_generated)
                || semantics.is_redefined(def.name)
        };
        let ops = registry.ops().filter(|(_, def)| is_generated(def));
        let ops = ops.filter(|(kind, def)| {
            (semantics.may_have_meaning(*kind) && def.dialect() != "builtin")
                || is_plain_irdl_op(def)
        });
        let format_weight = |format| match format {
            FloatFormat::F32 => 14,
            FloatFormat::F16 => 10,
            FloatFormat::BF16 | FloatFormat::F64 => 6,
            _ => 1,
        };
        Profile {
            ops: ops.map(|(kind, def)| (kind, usual_weight(def))).collect(),
            widths: vec![
                (8, 36),
                (32, 18),
                (16, 14),
                (64, 12),
                (1, 8),
                (4, 6),
                (2, 2),
                (3, 2),
                (7, 2),
                (13, 1),
                (33, 1),
                (65, 1),
                (128, 1),
                (0, 2),
            ],
            formats: FloatFormat::ALL
                .map(|format| (format, format_weight(format)))
                .into(),
            index: true,
            shapes: [
                &[2][..],
                &[4],
                &[1],
                &[3],
                &[2, 2],
                &[1, 2],
                &[2, 1],
                &[2, 3],
                &[3, 2],
                &[3, 1],
                &[2, 1, 2],
                &[1, 2, 1],
                &[],
            ]
            .map(Vec::from)
            .into(),
            tensors: true,
            omitted_properties: Vec::new(),
            omitted_types: Vec::new(),
            omitted_constructs: Vec::new(),
            max_ops: 7,
            allowed_families: registry
                .dialects()
                .flat_map(|dialect| dialect.families)
                .collect(),
            family: None,
            omitted_ops: Vec::new(),
            seed_ops: Arc::default(),
            is_of_seed_ops: false,
        }
    }

    /// As [`Profile::new`], with the pure ops of the same dialects that are elementwise or have no
    /// meaning. A wrong rewrite of the latter goes unseen, but not a crash.
    pub fn for_fuzzing(semantics: &Semantics) -> Profile {
        let (mut profile, registry) = (Profile::new(semantics), semantics.registry());
        let dialects = profile
            .ops
            .iter()
            .filter_map(|op| Some(registry.def(op.0)?.dialect()));
        let dialects: Vec<&str> = dialects.collect();
        let more = registry.ops().filter(|&(kind, def)| {
            !profile.allows(kind)
                && (semantics.meaning(kind).is_none() || def.has_trait(Trait::Elementwise))
                && registry
                    .dialect(def.dialect())
                    .is_some_and(|dialect| dialect.is_generated)
                && dialects.contains(&def.dialect())
                && def.has_trait(Trait::Pure)
                && crate::form::suffices_for(def)
        });
        let more: Vec<_> = more.map(|(kind, def)| (kind, usual_weight(def))).collect();
        profile.ops.extend(more);
        profile
    }

    /// One narrowed profile for each kind of program, with its name: first one for each dialect of
    /// `ops`, in which most ops are that dialect's, and then one for each family with recipes.
    pub fn families(&self, registry: &Registry) -> Vec<(String, Profile)> {
        const OWN_OPS_FOR_EACH_OTHER: u32 = 4;
        let narrowed = |family| Profile {
            family,
            allowed_families: Vec::from_iter(family),
            ..self.clone()
        };
        let of_dialects = self.dialect_totals(registry).into_keys().map(|dialect| {
            let mut profile = narrowed(None);
            profile.favour(registry, dialect, OWN_OPS_FOR_EACH_OTHER);
            (dialect.to_owned(), profile)
        });
        let with_recipes = self
            .allowed_families
            .iter()
            .map(|&family| (family.name.to_owned(), narrowed(Some(family))));
        let of_seed_ops = self.seed_ops.first().map(|_| {
            let mut profile = narrowed(None);
            profile.is_of_seed_ops = true;
            ("seed-ops".to_owned(), profile)
        });
        of_dialects.chain(with_recipes).chain(of_seed_ops).collect()
    }

    /// Keeps only the ops whose definitions pass a test, and no family with recipes.
    pub fn only_ops(mut self, registry: &Registry, keep: impl Fn(&OpDef) -> bool) -> Profile {
        self.ops
            .retain(|&(kind, _)| registry.def(kind).is_some_and(&keep));
        self.allowed_families.clear();
        self.seed_ops = Arc::default();
        self
    }

    /// Keeps only the ops and the families of these dialects.
    pub fn only_dialects(mut self, registry: &Registry, dialects: &[impl AsRef<str>]) -> Profile {
        let is_listed = |dialect: &str| dialects.iter().any(|name| name.as_ref() == dialect);
        let mut allowed_families = std::mem::take(&mut self.allowed_families);
        allowed_families.retain(|family| family.dialects.iter().all(|name| is_listed(name)));
        let seed_ops = self.seed_ops.iter().filter(|op| is_listed(&op.dialect));
        Profile {
            allowed_families,
            seed_ops: seed_ops.cloned().collect(),
            ..self.only_ops(registry, |def| is_listed(def.dialect()))
        }
    }

    /// Whether an op is listed with a weight above 0.
    pub fn allows(&self, kind: OpKind) -> bool {
        self.ops
            .iter()
            .any(|&(listed, weight)| listed == kind && weight > 0)
    }

    pub(crate) fn has(&self, construct: Construct) -> bool {
        !self.omitted_constructs.contains(&construct)
    }

    pub(crate) fn omits(&self, kind: OpKind, property: &str) -> bool {
        self.omitted_properties.contains(&(kind, property))
    }

    pub(crate) fn omits_types_of(&self, context: &Context, form: &Form) -> bool {
        let omitted = self
            .omitted_types
            .iter()
            .filter(|(kind, _)| *kind == form.kind);
        { omitted }.any(|&(_, omitted)| {
            let types = form.operands.iter().chain(&form.results);
            types
                .flat_map(|&ty| TypeClass::of(context, ty))
                .any(|class| class == omitted)
        })
    }

    /// The same profile with another mix, for one batch. Ops that are registered side by side tend
    /// to be rewritten together, so a few runs of neighbours are favoured, or else one dialect.
    pub fn varied(&self, registry: &Registry, seed: u64) -> Profile {
        const FAVOUR: u32 = 16;
        let mut varied = self.clone();
        let mut random = fastrand::Rng::with_seed(seed);
        if random.bool() {
            varied.favour_a_dialect(registry, &mut random);
            return varied;
        }
        let positions: crate::random::Weighted<usize> =
            self.ops.iter().map(|op| op.1).enumerate().collect();
        let bytes: [u8; 32] = std::array::from_fn(|_| random.u8(..));
        let mut bytes = arbitrary::Unstructured::new(&bytes);
        let mut entropy = crate::random::Entropy::new(&mut bytes);
        for _ in 0..entropy.below(4) {
            let Some(&centre) = positions.pick(&mut entropy) else {
                break;
            };
            let run = centre.saturating_sub(entropy.below(3))
                ..self.ops.len().min(centre + 1 + entropy.below(3));
            for position in run {
                varied.ops[position].1 = self.ops[position].1.saturating_mul(FAVOUR);
            }
        }
        varied
    }

    /// Makes most ops those of one dialect. A small one is chosen as often as a large one.
    fn favour_a_dialect(&mut self, registry: &Registry, random: &mut fastrand::Rng) {
        let mut totals = self.dialect_totals(registry);
        // With fewer ops there is nothing to combine.
        totals.retain(|_, (count, _)| *count >= 4);
        if let Some((chosen, _)) = random.choice(totals) {
            self.favour(registry, chosen, 2);
        }
    }

    /// Gives a dialect's ops about `ratio` times the weight of all others.
    fn favour(&mut self, registry: &Registry, dialect: &str, ratio: u32) {
        let mut totals = self.dialect_totals(registry);
        let (_, own) = totals.remove(dialect).unwrap_or((0, 1));
        let others = totals
            .values()
            .fold(0, |all: u32, (_, total)| all.saturating_add(*total));
        let factor = (others.saturating_mul(ratio) / own).max(1);
        for (kind, weight) in &mut self.ops {
            if registry
                .def(*kind)
                .is_some_and(|def| def.dialect() == dialect)
            {
                *weight = weight.saturating_mul(factor);
            }
        }
    }

    /// For each dialect, how many of its ops are allowed, and the sum of their weights.
    fn dialect_totals(&self, registry: &Registry) -> BTreeMap<&'static str, (usize, u32)> {
        let mut totals: BTreeMap<_, (usize, u32)> = BTreeMap::new();
        for &(kind, weight) in self.ops.iter().filter(|(_, weight)| *weight > 0) {
            if let Some(def) = registry.def(kind) {
                let (count, total) = totals.entry(def.dialect()).or_default();
                (*count, *total) = (*count + 1, total.saturating_add(weight));
            }
        }
        totals
    }
}

/// An op from an IRDL file is wanted even with no meaning, if its definition is enough to build it.
fn is_plain_irdl_op(def: &OpDef) -> bool {
    foldcheck_irdl::defines(def) && crate::form::suffices_for(def) && !def.results.is_empty()
}

/// An op with many rules of its own here is likely to have many in any compiler. A
/// pattern counts for more than a fold, since it takes several ops together to meet one.
fn usual_weight(def: &OpDef) -> u32 {
    let holds_ops = !def.regions.is_empty() || def.max_successors > 0;
    let base = if holds_ops { 16 } else { 4 };
    base + (def.folds.len() + 3 * def.patterns.len()).min(24) as u32
}
