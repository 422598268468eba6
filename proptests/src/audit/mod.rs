//! Holds what an op claims about itself to what it means.
//!
//! The generator supplies uses of each op: its types, flags and constant operands. For each
//! distinct use, every claim is then proved or refuted over all inputs.

mod claims;
mod effects;
mod shape;
mod site;
mod uses;

use std::collections::{BTreeMap, HashSet};
use std::fmt;

use foldcheck_ir::{Module, Op, OpDef, PrintOptions, Trait, print_op};
use foldcheck_semantics::{Program, Semantics};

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
    let mut auditor = Auditor::new(semantics);
    let examples = Vec::from_iter(
        examples
            .iter()
            .map(|module| Program::new(module, semantics)),
    );
    for (_, def) in registry.ops().filter(|&(kind, def)| is_audited(kind, def)) {
        // Most casts cannot have one type on both sides, and then nothing relies on the claim.
        for claim in Claim::made_by(def).filter(|&claim| claim != Claim::Cast) {
            auditor
                .audit
                .standings
                .entry((def.name, claim))
                .or_default();
        }
        let generated = uses::of(semantics, &context, def);
        for program in [&Program::new(&generated, semantics)]
            .into_iter()
            .chain(&examples)
        {
            let module = program.module();
            let uses = module.walk(module.root()).filter(|&op| module.is(op, def));
            uses.for_each(|op| auditor.examine(program, op));
        }
    }
    auditor.audit
}

/// Audits only the declared effects, but of every op in `modules`. That takes no solver, so it suits
/// many programs.
pub fn audit_effects(semantics: &Semantics, modules: &[Module]) -> Audit {
    let mut auditor = Auditor::new(semantics);
    for module in modules {
        let program = Program::new(module, semantics);
        for op in module.walk(module.root()) {
            if let Some(def) = module.def(op)
                && def.declares_effects()
                && !def.has_trait(Trait::Terminator)
            {
                auditor.examine_effects(def, &program, op);
            }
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

impl<'a> Auditor<'a> {
    fn new(semantics: &'a Semantics) -> Self {
        Self {
            semantics,
            audit: Audit::default(),
            seen: HashSet::new(),
        }
    }

    fn examine_effects(&mut self, def: &'static OpDef, program: &Program<'_>, op: Op) {
        let outcome = effects::are_declared(program, op);
        let text = || print_op(program.module(), op, &PrintOptions::default());
        self.record(def, Claim::Effects, outcome, text);
    }

    fn examine(&mut self, program: &Program<'_>, op: Op) {
        let module = program.module();
        let def = module.def(op).expect("only defined ops are audited");
        for claim in Claim::made_by(def) {
            // A meaning whose results are of the wrong size cannot be asked anything else.
            if claim != Claim::ResultTypes && self.false_claim(def, Claim::ResultTypes).is_some() {
                return;
            }
            if claim == Claim::Effects {
                self.examine_effects(def, program, op);
            }
            for test in claim.tests(Site { module, op }) {
                let text = test.text();
                if self.seen.insert((claim, text.clone())) {
                    self.record(def, claim, test.run(self.semantics), || text);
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

    fn record(
        &mut self,
        def: &'static OpDef,
        claim: Claim,
        outcome: Decision,
        text: impl FnOnce() -> String,
    ) {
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
                    program: text(),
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
