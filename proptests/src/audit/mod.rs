//! Holds what an op claims about itself to what it means.
//!
//! The generator supplies uses of each op: its types, flags and constant operands. For each
//! distinct use, every claim is then proved or refuted over all inputs.

mod claims;
mod shape;
mod site;
mod uses;

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use foldcheck_ir::{Module, Op, OpDef, Trait};
use foldcheck_semantics::Semantics;

pub use claims::Claim;
use claims::Decision;
use site::Site;

/// A claim that does not hold.
#[derive(Clone, Debug)]
pub struct FalseClaim {
    pub op: &'static str,
    pub claim: Claim,
    /// What happens, and on which input.
    pub reason: String,
    /// The shortest use of the op that shows it, as MLIR.
    pub program: String,
}

impl FalseClaim {
    /// All but the program, as a sentence.
    pub fn headline(&self) -> String {
        format!("`{}` claims {}, but {}", self.op, self.claim, self.reason)
    }
}

impl fmt::Display for FalseClaim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}\n{}", self.headline(), self.program)
    }
}

/// In how many uses of an op a claim was decided each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Standing {
    pub proved: usize,
    /// Refuted, but not under another reading of a point that MLIR leaves open.
    pub disputed: usize,
    pub undecided: usize,
}

/// What became of every claim.
#[derive(Clone, Debug, Default)]
pub struct Audit {
    /// By op and claim. All three counts are 0 where no use was found in which the op makes it.
    pub standings: BTreeMap<(&'static str, Claim), Standing>,
    /// At most one for each op and claim.
    pub false_claims: Vec<FalseClaim>,
}

/// Audits every op of `dialects` that has a meaning, and does not rest on a symbol or a parent op.
pub fn audit(semantics: &Semantics, dialects: &[&str]) -> Audit {
    audit_with_examples(semantics, dialects, &[])
}

/// As [`audit`], and also on the uses in `examples`, for ops that cannot be generated.
pub fn audit_with_examples(semantics: &Semantics, dialects: &[&str], examples: &[Module]) -> Audit {
    let (context, registry) = (semantics.context(), semantics.registry());
    let is_audited = |kind, def: &OpDef| {
        dialects.contains(&def.dialect())
            && semantics.meaning(kind).is_some()
            && !def.has_trait(Trait::Terminator)
            && def.verify_symbols.is_none()
            && def.parents.is_empty()
    };
    let mut auditor = Auditor {
        semantics,
        audit: Audit::default(),
        seen: HashSet::new(),
    };
    for (_, def) in registry.ops().filter(|&(kind, def)| is_audited(kind, def)) {
        // Most casts cannot have one type on both sides, and then nothing relies on the claim.
        for claim in Claim::made_by(def).filter(|&claim| claim != Claim::Cast) {
            auditor
                .audit
                .standings
                .entry((def.name, claim))
                .or_default();
        }
        for module in [&uses::of(semantics, &context, def)]
            .into_iter()
            .chain(examples)
        {
            let uses = module.walk(module.root()).filter(|&op| module.is(op, def));
            uses.for_each(|op| auditor.examine(module, op));
        }
    }
    auditor.audit
}

struct Auditor<'a> {
    semantics: &'a Semantics,
    audit: Audit,
    /// Each claim that was put to the test, with the text of the test.
    seen: HashSet<(Claim, String)>,
}

impl Auditor<'_> {
    fn examine(&mut self, module: &Module, op: Op) {
        let def = module.def(op).expect("only defined ops are audited");
        for claim in Claim::made_by(def) {
            // A meaning whose results are of the wrong size cannot be asked anything else.
            if claim != Claim::ResultTypes && self.false_claim(def, Claim::ResultTypes).is_some() {
                return;
            }
            for test in claim.tests(Site { module, op }) {
                let program = test.text();
                if self.seen.insert((claim, program.clone())) {
                    self.record(def, claim, test.run(self.semantics), program);
                }
            }
        }
    }

    fn false_claim(&mut self, def: &OpDef, claim: Claim) -> Option<&mut FalseClaim> {
        self.audit
            .false_claims
            .iter_mut()
            .find(|found| (found.op, found.claim) == (def.name, claim))
    }

    fn record(&mut self, def: &'static OpDef, claim: Claim, outcome: Decision, program: String) {
        let standing = self.audit.standings.entry((def.name, claim)).or_default();
        match outcome {
            Decision::Proved => standing.proved += 1,
            Decision::Disputed => standing.disputed += 1,
            Decision::Undecided => standing.undecided += 1,
            Decision::Refuted(reason) => {
                let found = FalseClaim {
                    op: def.name,
                    claim,
                    reason,
                    program,
                };
                match self.false_claim(def, claim) {
                    Some(earlier) if found.program.len() < earlier.program.len() => {
                        *earlier = found
                    }
                    Some(_) => {}
                    None => self.audit.false_claims.push(found),
                }
            }
        }
    }
}
