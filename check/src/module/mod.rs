//! Checks a module: every function, and everything around the functions that a rewrite changed.
//!
//! The check of a body inlines known calls. Any other mention of a symbol or a resource is an event
//! or an opaque value, which the two sides share only if the name means the same to both. So a
//! proof of a body stands only if all that *after* names in that way is unchanged, or is itself
//! proved in the same sense. Units may assume each other in a cycle: by induction on the depth of
//! calls, the first to go wrong would contradict its own proof.
//!
//! `unit` divides a module, `pairing` matches the two sides, `dependencies` follows names,
//! `private` handles the functions that a pass may fit to their callers, and `lowered` the symbols
//! that changed their form.

mod changes;
mod dependencies;
mod lowered;
mod outline;
mod pairing;
mod private;
mod unit;
mod uses;

use std::cell::RefCell;
use std::sync::{Arc, Mutex, OnceLock};

use foldcheck_ir::{Module, Op};
use foldcheck_semantics::Program;
use rustc_hash::FxHashMap;

use crate::equivalence::are_equivalent;
use crate::{Checker, Engine, Function, InternalError, Options, Reason, Report, Verdict};
use changes::{ChangedResources, outer_change};
use dependencies::Settled;
use lowered::Signatures;
use outline::Outlined;
pub use pairing::{NamedFunction, Pair, counterpart_name, functions, pair_by_name, pair_src_tgt};
use unit::{Kind, Unit, is_exported};
use uses::Uses;

thread_local! {
    /// Kept for its memory and its cache of solver answers.
    static CHECKER: RefCell<Checker> = RefCell::default();
}

type Checked = Result<Report, InternalError>;

/// Two modules, and what has been learnt about them. Many threads may check its pairs at once.
///
/// Each analysis of a whole module waits until some pair needs it.
pub(crate) struct ModuleChecker<'a> {
    programs: [&'a Program<'a>; 2],
    /// The pairs that are going to be checked.
    pairs: &'a [Pair],
    options: &'a Options,
    signatures: OnceLock<Signatures<'a>>,
    resources: ChangedResources<'a>,
    uses: OnceLock<[Uses; 2]>,
    outlined: OnceLock<[Outlined<'a>; 2]>,
    /// The report on each pair of bodies, whatever they name.
    bodies: Mutex<FxHashMap<[Op; 2], Arc<OnceLock<Checked>>>>,
    /// The pairs that are unchanged, along with all that they name.
    unchanged: Settled,
    /// The pairs that are proved, along with all that they name.
    proved: Settled,
}

impl<'a> ModuleChecker<'a> {
    pub fn new(programs: [&'a Program<'a>; 2], pairs: &'a [Pair], options: &'a Options) -> Self {
        let [old, new] = programs.map(|program| program.module().context());
        assert!(Arc::ptr_eq(old, new), "two contexts");
        ModuleChecker {
            programs,
            pairs,
            options,
            signatures: OnceLock::new(),
            resources: ChangedResources::between(programs.map(Program::module)),
            uses: OnceLock::new(),
            outlined: OnceLock::new(),
            bodies: Mutex::default(),
            unchanged: Settled::default(),
            proved: Settled::default(),
        }
    }

    pub fn check(&self, pair: &Pair) -> Checked {
        let name = pair.name.clone();
        let lacks =
            |function, wanted| Verdict::unsupported(Reason::NoCounterpart { function, wanted });
        let verdict = match (pair.before, pair.after) {
            (Some(old), Some(new)) => return self.compare(pair, [old, new]),
            (None, _) if pair.is_explicit => lacks(name, "src"),
            (_, None) if pair.is_explicit => lacks(name, "tgt"),
            (Some(old), None) if self.may_be_removed(old) => Verdict::identical(Some(
                "it is private, and was removed once nothing used it".into(),
            )),
            (Some(_), None) => Verdict::unsupported(Reason::Missing(name)),
            (None, _) => Verdict::unsupported(Reason::Added(name)),
        };
        Ok(self.report(&pair.name, verdict))
    }

    fn compare(&self, pair: &Pair, ops: [Op; 2]) -> Checked {
        if self.options.engine != Engine::Smt && self.is_unchanged(ops) {
            return Ok(self.report(&pair.name, Verdict::identical(None)));
        }
        let mut report = self.check_bodies(&pair.name, ops)?;
        let [before, after] = self.modules();
        if !pair.is_explicit && !report.verdict.is_proved() && !is_exported(before, ops[0]) {
            report = self.allow_for_callers(report, ops)?;
        }
        if report.verdict.is_favourable() {
            // The LLVM dialect says with a linkage what others say with a visibility.
            let is_lowered = before.kind(ops[0]) != after.kind(ops[1]) && after.is_public(ops[1]);
            if !pair.is_explicit
                && !is_lowered
                && before.is_public(ops[0]) != after.is_public(ops[1])
            {
                report.verdict = Verdict::unsupported(Reason::VisibilityChanged);
            } else if let Some(objection) = self.unproved_dependency(ops)? {
                report.verdict = objection;
            }
        }
        Ok(report)
    }

    /// Compares two units, taking what they name to be the same. Each pair is compared once.
    fn check_bodies(&self, name: &str, ops: [Op; 2]) -> Checked {
        let slot = Arc::clone(
            self.bodies
                .lock()
                .expect("no insertion panics")
                .entry(ops)
                .or_default(),
        );
        let checked = slot.get_or_init(|| {
            if self.are_functions(ops) {
                return self.check_across_signatures(name, ops);
            }
            match self.functions_for(name, ops) {
                Ok(functions) => check_functions(name, functions, self.options),
                Err(verdict) => Ok(self.report(name, verdict)),
            }
        });
        Ok(Report {
            function: name.into(),
            ..checked.clone()?
        })
    }

    /// The functions that hold the code of two other units, or the verdict if they need no check.
    fn functions_for(&self, name: &str, ops: [Op; 2]) -> Result<[Function<'_>; 2], Verdict> {
        let modules = self.modules();
        let units = match [0, 1].map(|side| Unit::of(modules[side], ops[side])) {
            [Some(old), Some(new)] => [old, new],
            _ => return Err(Verdict::unsupported(Reason::UsesOuterValues)),
        };
        if units[0].kind == Kind::Function {
            return Err(Verdict::unsupported(Reason::Missing(name.into())));
        }
        if self.is_lowered_symbol(ops) {
            return Err(Verdict::identical(Some("only its form changed".into())));
        }
        let contents = [0, 1].map(|side| units[side].contents(modules[side]));
        if let Some(change) = outer_change(modules, units, &contents, &self.resources) {
            return Err(Verdict::unsupported(change));
        }
        let [old, new] = contents.map(|contents| contents.own);
        let is_call = |&op: &Op| self.programs[1].callee(op).is_some();
        if !new.iter().any(is_call) && are_equivalent(modules, old, new) {
            return Err(Verdict::identical(None));
        }
        if units[0].kind == Kind::Data {
            return Err(Verdict::unsupported(Reason::RegionsChanged));
        }
        let outlined = self
            .outlined
            .get_or_init(|| self.programs.map(Outlined::new));
        let function = |side: usize| {
            let Outlined { program, functions } = &outlined[side];
            // A symbol inside a function is no unit, though it looks like one.
            Some(Function {
                program,
                op: *functions.get(&ops[side])?,
            })
        };
        match (function(0), function(1)) {
            (Some(old), Some(new)) => Ok([old, new]),
            _ => Err(Verdict::unsupported(Reason::RegionsChanged)),
        }
    }

    fn report(&self, name: &str, verdict: Verdict) -> Report {
        Report {
            assumes: self.options.assume.clone(),
            ..Report::new(name, verdict)
        }
    }

    fn functions(&self, ops: [Op; 2]) -> [Function<'a>; 2] {
        [0, 1].map(|side| Function {
            program: self.programs[side],
            op: ops[side],
        })
    }

    fn modules(&self) -> [&'a Module; 2] {
        self.programs.map(Program::module)
    }

    fn uses(&self) -> &[Uses; 2] {
        self.uses.get_or_init(|| self.modules().map(Uses::new))
    }
}

fn check_functions(name: &str, [before, after]: [Function<'_>; 2], options: &Options) -> Checked {
    CHECKER.with_borrow_mut(|checker| checker.check(name, before, after, options))
}
