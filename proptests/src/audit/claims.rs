//! What each claim comes to, as a program.

use std::fmt;
use std::time::Duration;

use foldcheck_check::{Options, Verdict, check_pair, pair_src_tgt};
use foldcheck_ir::{Module, Op, OpDef, Trait, Value, verify};
use foldcheck_semantics::{Program, Semantics};

use super::shape;
use super::site::{Body, Site, Surroundings};

/// A false claim is nearly always refuted by sampling, so this mostly limits the search for proofs.
const TIME_PER_CHECK: Duration = Duration::from_millis(200);

/// Something that an op's definition says, and that drivers rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Claim {
    /// Its meaning gives values of the result types that its definition infers or allows.
    ResultTypes,
    /// [`Trait::ConstantLike`].
    ConstantLike,
    /// [`Trait::Commutative`].
    Commutative,
    /// [`Trait::Idempotent`].
    Idempotent,
    /// [`Trait::Involution`].
    Involution,
    /// [`Trait::Cast`].
    Cast,
    /// It has no UB wherever [`Module::is_speculatable`] says so.
    Speculatable,
    /// It reads, writes, allocates and frees no more than [`Module::own_effects`] says.
    Effects,
}

impl fmt::Display for Claim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Claim::ResultTypes => "these result types",
            Claim::ConstantLike => "to be a constant",
            Claim::Commutative => "to be commutative",
            Claim::Idempotent => "to be idempotent",
            Claim::Involution => "to be an involution",
            Claim::Cast => "to be a cast",
            Claim::Speculatable => "to be speculatable",
            Claim::Effects => "to have only the effects that it declares",
        })
    }
}

pub(super) enum Decision {
    Proved,
    Disputed,
    Undecided,
    /// It completes "... claims to be commutative, but".
    Refuted(String),
}

/// A claim about one use of an op.
pub(super) enum Test {
    /// `@tgt` refines `@src`.
    Refinement(Module),
    /// Something that holds of a function that only runs the op.
    Alone(Module, Op, fn(&Program<'_>, Op) -> Decision),
}

type Write<'a> = &'a dyn Fn(&mut Body<'_>, Vec<Value>) -> Vec<Value>;

impl Claim {
    /// The claims of a definition.
    pub(super) fn made_by(def: &OpDef) -> impl Iterator<Item = Claim> {
        let may_speculate =
            def.speculatable_if.is_some() || def.has_trait(Trait::RecursivelySpeculatable);
        let claims = [
            (Claim::ResultTypes, !def.results.is_empty()),
            (Claim::ConstantLike, def.has_trait(Trait::ConstantLike)),
            (Claim::Commutative, def.has_trait(Trait::Commutative)),
            (Claim::Idempotent, def.has_trait(Trait::Idempotent)),
            (Claim::Involution, def.has_trait(Trait::Involution)),
            (Claim::Cast, def.has_trait(Trait::Cast)),
            (
                Claim::Speculatable,
                def.has_trait(Trait::Speculatable) || may_speculate,
            ),
            (Claim::Effects, def.declares_effects()),
        ];
        claims
            .into_iter()
            .filter_map(|(claim, is_made)| is_made.then_some(claim))
    }

    /// What must hold at `site`. That is nothing where a driver would not rely on the claim.
    pub(super) fn tests(self, site: Site<'_>) -> Vec<Test> {
        let operands = site.module.operand_types(site.op);
        let results = site.module.result_types(site.op);
        let rewrite = |before: Write<'_>, after: Write<'_>| {
            vec![Test::Refinement(pair(
                site,
                Surroundings::Nothing,
                before,
                after,
            ))]
        };
        let once: Write<'_> = &|body, operands| body.apply(&operands);
        let twice: Write<'_> = &|body, operands| {
            let inner = body.apply(&operands);
            body.apply(&inner)
        };
        let first: Write<'_> = &|_, operands| operands[..1].to_vec();
        match (self, operands.len()) {
            (Claim::ResultTypes, _) => vec![alone(site, shape::fits_result_types)],
            (Claim::ConstantLike, _) => vec![alone(site, shape::gives_its_constant)],
            (Claim::Speculatable, _) => speculation(site).into_iter().collect(),
            // Exchanges of neighbours make every order.
            (Claim::Commutative, count) => {
                let exchange = |left: usize| {
                    rewrite(once, &move |body, mut operands| {
                        operands.swap(left - 1, left);
                        body.apply(&operands)
                    })
                };
                (1..count).flat_map(exchange).collect()
            }
            (Claim::Idempotent, 1) if operands == results => rewrite(twice, once),
            (Claim::Idempotent, 2)
                if operands[0] == operands[1] && operands[..1] == results[..] =>
            {
                rewrite(&|body, operands| body.apply(&[operands[0]; 2]), first)
            }
            (Claim::Involution, 1) if operands == results => rewrite(twice, first),
            (Claim::Cast, _) if operands == results => rewrite(once, &|_, operands| operands),
            _ => Vec::new(),
        }
    }
}

fn pair(site: Site<'_>, surroundings: Surroundings, before: Write<'_>, after: Write<'_>) -> Module {
    let mut module = Module::new(site.module.context());
    site.function(&mut module, "src", surroundings, before);
    site.function(&mut module, "tgt", surroundings, after);
    module
}

fn alone(site: Site<'_>, judge: fn(&Program<'_>, Op) -> Decision) -> Test {
    let mut module = Module::new(site.module.context());
    let function = site.function(&mut module, "f", Surroundings::Nothing, |body, operands| {
        body.apply(&operands)
    });
    Test::Alone(module, function, judge)
}

/// Running the op for nothing, among as few other ops as it takes for it to allow that.
fn speculation(site: Site<'_>) -> Option<Test> {
    let run_it: Write<'_> = &|body, operands| {
        body.apply(&operands);
        Vec::new()
    };
    let surroundings = [
        Surroundings::Nothing,
        Surroundings::Constants,
        Surroundings::Everything,
    ];
    let mut pairs = surroundings
        .into_iter()
        .map(|surroundings| pair(site, surroundings, &|_, _| Vec::new(), run_it));
    let is_allowed = |module: &Module| {
        let target = module
            .last_op(module.body())
            .expect("there are two functions");
        module.is_speculatable(shape::last_op(module, target))
    };
    pairs.find(is_allowed).map(Test::Refinement)
}

impl Test {
    pub fn text(&self) -> String {
        let (Test::Refinement(module) | Test::Alone(module, ..)) = self;
        module.to_string()
    }

    pub fn run(&self, semantics: &Semantics) -> Decision {
        match self {
            Test::Refinement(module) => refines(module, semantics),
            Test::Alone(module, function, judge) => {
                judge(&Program::new(module, semantics), *function)
            }
        }
    }
}

fn refines(module: &Module, semantics: &Semantics) -> Decision {
    if let Err(error) = verify(module) {
        return Decision::Refuted(format!(
            "relying on that makes invalid IR: {}",
            error.message()
        ));
    }
    let program = Program::new(module, semantics);
    let options = Options {
        timeout: TIME_PER_CHECK,
        ..Options::default()
    };
    let report = check_pair(&program, &program, &pair_src_tgt(module)[0], &options)
        .unwrap_or_else(|error| panic!("{error}"));
    match report.verdict {
        Verdict::Proved { .. } => Decision::Proved,
        Verdict::Disputed { .. } => Decision::Disputed,
        Verdict::Refuted(found) => {
            let arguments: Vec<_> = found
                .arguments
                .iter()
                .map(|argument| &*argument.value)
                .collect();
            Decision::Refuted(format!(
                "in @tgt {} on the arguments ({})",
                found.headline(),
                arguments.join(", ")
            ))
        }
        _ => Decision::Undecided,
    }
}
