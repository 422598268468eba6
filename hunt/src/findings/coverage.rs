//! Which ops a campaign has fed to which, and how often the tool rewrote them.

use std::collections::BTreeMap;

use foldcheck_generate::specimen::is_significant;
use foldcheck_ir::{Module, Op, OpKind, Registry};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// Stands for the producer of an op that uses only arguments and constants.
pub const INPUT: &str = "(input)";

/// An op, after the op that produces one of its operands.
pub type Pair = (Option<OpKind>, OpKind);

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct PairCount {
    /// Programs that had the pair.
    pub tried: u64,
    /// Those that no longer had it afterwards.
    pub rewritten: u64,
}

/// What became of the programs so far.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Counts {
    /// All that were made, which the next seven add up to.
    pub programs: u64,
    pub proved: u64,
    #[serde(default)]
    pub tested: u64,
    #[serde(default)]
    pub disputed: u64,
    pub failed: u64,
    /// `unknown`, or `unsupported` by foldcheck.
    pub undecided: u64,
    /// The tool did not read them, or the pass declined them.
    pub rejected: u64,
    /// Not run, because they resemble a program that crashes the tool or that it rejects.
    pub avoided: u64,
    /// The programs that the tool changed.
    #[serde(default)]
    pub changed: u64,
    /// Failures that did not recur alone, or for whose triage no time was left.
    pub unexplained: u64,
    /// Causes that no earlier finding has.
    pub new_findings: u64,
    /// Those of them that the reference has too.
    #[serde(default)]
    pub shared_findings: u64,
    /// Causes that the output folder or a known folder has.
    pub known_findings: u64,
}

impl std::ops::AddAssign for Counts {
    fn add_assign(&mut self, other: Self) {
        self.programs += other.programs;
        self.proved += other.proved;
        self.tested += other.tested;
        self.disputed += other.disputed;
        self.changed += other.changed;
        self.failed += other.failed;
        self.undecided += other.undecided;
        self.rejected += other.rejected;
        self.avoided += other.avoided;
        self.unexplained += other.unexplained;
        self.new_findings += other.new_findings;
        self.shared_findings += other.shared_findings;
        self.known_findings += other.known_findings;
    }
}

/// What one campaign tried.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Coverage {
    pub command: Vec<String>,
    pub counts: Counts,
    /// By producer, then by consumer.
    pub pairs: BTreeMap<String, BTreeMap<String, PairCount>>,
}

impl Coverage {
    pub fn new(command: Vec<String>) -> Self {
        Self {
            command,
            ..Self::default()
        }
    }

    pub(crate) fn add(
        &mut self,
        counts: Counts,
        pairs: &FxHashMap<Pair, PairCount>,
        registry: &Registry,
    ) {
        self.counts += counts;
        for (&pair, &count) in pairs {
            if let Some([producer, consumer]) = names(pair, registry) {
                self.count(producer, consumer, count);
            }
        }
    }

    /// Adds to the count of one pair.
    pub fn count(&mut self, producer: &str, consumer: &str, more: PairCount) {
        let row = self.pairs.entry(producer.to_owned()).or_default();
        let count = row.entry(consumer.to_owned()).or_default();
        count.tried += more.tried;
        count.rewritten += more.rewritten;
    }
}

/// `None` for ops that are not registered, whose kinds mean nothing outside their context.
pub fn names((producer, consumer): Pair, registry: &Registry) -> Option<[&'static str; 2]> {
    let name = |kind| registry.def(kind).map(|def| def.name);
    Some([producer.map_or(Some(INPUT), name)?, name(consumer)?])
}

/// The distinct pairs in a function, sorted.
pub fn pairs_in(module: &Module, function: Op) -> Vec<Pair> {
    let mut pairs = Vec::new();
    for op in module
        .walk(function)
        .skip(1)
        .filter(|&op| is_significant(module, op))
    {
        let producers = module
            .operands(op)
            .iter()
            .filter_map(|&value| module.defining_op(value));
        let before = pairs.len();
        let producers = producers.filter(|&producer| is_significant(module, producer));
        pairs.extend(producers.map(|producer| (Some(module.kind(producer)), module.kind(op))));
        if pairs.len() == before {
            pairs.push((None, module.kind(op)));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}
