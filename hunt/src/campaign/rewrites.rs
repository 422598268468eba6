//! What a tool did to a program, and how much that is worth to a campaign.
//!
//! A rewrite has features, such as "an op of this kind went", which stand in for the coverage that
//! a stock build of the tool cannot give. A program is worth more the rarer its rarest feature is.

use std::collections::BTreeMap;
use std::hash::{BuildHasher, Hash};

use foldcheck_generate::specimen::is_significant;
use foldcheck_ir::{Module, Op, OpKind, Trait};
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::findings::coverage::Pair;

/// The most features that are counted, so that memory stays flat.
const MAX_FEATURES: usize = 1 << 16;

/// A feature is new until it has been seen this often.
const EXAMPLES_PER_FEATURE: u32 = 4;

/// In a program with at most this many pairs of ops, the whole change is a feature too.
const MAX_PAIRS_OF_SMALL: usize = 5;

/// Most passes fold and drop dead code on the side, which says little about what they are for.
const FOLD_WEIGHT: f64 = 1.0 / 8.0;

/// A pass is most likely meant for the dialects in its name.
const NAMED_DIALECT_WEIGHT: f64 = 4.0;

#[derive(Hash)]
enum Feature<'a> {
    /// Only constants or the order of operands changed.
    Slight,
    Went(OpKind),
    Came(OpKind),
    /// The first op that has other attributes or another place.
    Altered(OpKind),
    Fed(Pair),
    Whole(Vec<(&'a OpKind, bool)>),
}

pub struct Rewrite {
    features: Vec<u64>,
    weight: f64,
    /// Whether mutants of the program are likely to be rewritten in a related way.
    pub is_instructive: bool,
}

/// One version of a function, with its sorted pairs of ops.
pub struct Version<'a> {
    pub module: &'a Module,
    pub function: Op,
    pub pairs: &'a [Pair],
}

impl Version<'_> {
    fn ops(&self) -> impl Iterator<Item = Op> {
        let ops = self.module.walk(self.function).skip(1);
        ops.filter(|&op| is_significant(self.module, op))
    }

    /// What an op is and where it stands, apart from its operands.
    fn description(&self, op: Op) -> impl PartialEq {
        let module = self.module;
        let parent = module.parent_op(op).map(|parent| module.kind(parent));
        (module.kind(op), module.attr_dictionary(op), parent)
    }
}

impl Rewrite {
    /// `words` are those of the tool's flags.
    pub fn between(old: &Version<'_>, new: &Version<'_>, words: &[String]) -> Self {
        let registry = old.module.context().registry();
        let mut change: BTreeMap<OpKind, isize> = BTreeMap::new();
        for (side, sign) in [(old, -1), (new, 1)] {
            side.ops()
                .for_each(|op| *change.entry(side.module.kind(op)).or_default() += sign);
        }
        // The kinds of ops that we do not know depend on which thread met them first.
        change.retain(|&kind, count| *count != 0 && registry.def(kind).is_some());
        let is_plain = |kind| {
            let def = registry.def(kind);
            def.is_some_and(|def| def.has_trait(Trait::Pure) && def.regions.is_empty())
        };
        let mut is_fold = (change.iter()).all(|(&kind, &count)| count < 0 && is_plain(kind));
        let mut touched: Vec<OpKind> = change.keys().copied().collect();
        let feature = |(&kind, &count): (&OpKind, &isize)| match count > 0 {
            true => Feature::Came(kind),
            false => Feature::Went(kind),
        };
        let mut features: Vec<Feature<'_>> = change.iter().map(feature).collect();
        if change.is_empty() {
            let mut both = old.ops().zip(new.ops());
            let altered = both.find(|&(op, other)| old.description(op) != new.description(other));
            touched.extend(altered.map(|(op, _)| old.module.kind(op)));
            features
                .push((touched.first()).map_or(Feature::Slight, |&kind| Feature::Altered(kind)));
            is_fold = touched.is_empty();
        }

        let is_known = |&&(producer, consumer): &&Pair| {
            let mut kinds = producer.into_iter().chain([consumer]);
            kinds.all(|kind| registry.def(kind).is_some())
        };
        let is_new = |pair: &&Pair| old.pairs.binary_search(pair).is_err();
        let mut new_pairs = new.pairs.iter().filter(is_new).filter(is_known).peekable();
        let is_small = old.pairs.len() <= MAX_PAIRS_OF_SMALL;
        let is_instructive = !is_fold || is_small && new_pairs.peek().is_some();
        if !is_fold {
            features.extend(new_pairs.map(|&pair| Feature::Fed(pair)));
        }
        if is_small && is_instructive {
            let signs = change.iter().map(|(kind, &count)| (kind, count > 0));
            features.push(Feature::Whole(signs.collect()));
        }

        let is_named = |&kind: &OpKind| {
            let def = registry.def(kind);
            def.is_some_and(|def| words.iter().any(|word| word == def.dialect()))
        };
        let weights = [
            (is_fold, FOLD_WEIGHT),
            (touched.iter().any(is_named), NAMED_DIALECT_WEIGHT),
        ];
        let weights = weights.into_iter().filter(|&(applies, _)| applies);
        // What large programs have shown must not keep small ones from becoming examples.
        let hash = |feature| FxBuildHasher.hash_one((feature, is_small, is_instructive));
        Self {
            features: features.iter().map(hash).collect(),
            weight: weights.map(|(_, weight)| weight).product(),
            is_instructive,
        }
    }
}

/// The words of a tool's flags.
pub fn words_in(arguments: &[String]) -> Vec<String> {
    let is_outside_word = |c: char| !c.is_alphanumeric() && c != '_';
    let flags = arguments.iter().filter(|word| !word.contains('/'));
    let words = flags.flat_map(|flag| flag.split(is_outside_word));
    // In a pipeline these only say where a pass runs.
    let words = words.filter(|word| !["builtin", "func"].contains(word));
    words.map(str::to_owned).collect()
}

/// How often each feature has been seen.
#[derive(Clone, Default)]
pub struct Novelty(FxHashMap<u64, u32>);

impl Novelty {
    /// Counts the features of `rewrite`. Gives its reward, and whether one of them is still new.
    pub fn add(&mut self, rewrite: &Rewrite) -> (f64, bool) {
        let mut rarest = u32::MAX;
        for &feature in &rewrite.features {
            if self.0.len() < MAX_FEATURES || self.0.contains_key(&feature) {
                let count = self.0.entry(feature).or_default();
                *count = count.saturating_add(1);
                rarest = rarest.min(*count);
            }
        }
        let reward = rewrite.weight / f64::from(rarest).sqrt();
        (reward, rarest <= EXAMPLES_PER_FEATURE)
    }
}
