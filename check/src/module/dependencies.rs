//! Follows the symbols and resources that a unit names, on both sides at once.

use std::sync::Mutex;

use foldcheck_ir::{Attribute, Op};
use foldcheck_semantics::declared_index_width;
use rustc_hash::FxHashSet;

use super::ModuleChecker;
use super::pairing::qualified_name;
use super::unit::{Kind, Unit};
use super::uses::is_call_to;
use crate::equivalence::{are_equivalent, is_same_op};
use crate::{InternalError, Reason, Verdict};

/// The pairs of which some property is known to hold, and of all the pairs that they lead to.
#[derive(Default)]
pub(super) struct Settled(Mutex<FxHashSet<[Op; 2]>>);

impl Settled {
    /// Applies `visit` to each pair that `start` leads to, and stops at its first error. `visit`
    /// gives the pairs that one leads to directly.
    fn search<E>(
        &self,
        start: Vec<[Op; 2]>,
        mut visit: impl FnMut([Op; 2]) -> Result<Vec<[Op; 2]>, E>,
    ) -> Result<(), E> {
        let settled = || self.0.lock().expect("no lookup panics");
        let (mut seen, mut pending) = (FxHashSet::default(), start);
        while let Some(pair) = pending.pop() {
            let is_settled = settled().contains(&pair);
            if !is_settled && seen.insert(pair) {
                pending.extend(visit(pair)?);
            }
        }
        if !seen.is_empty() {
            settled().extend(seen);
        }
        Ok(())
    }
}

enum Stop {
    Objection(Verdict),
    Internal(InternalError),
}

impl ModuleChecker<'_> {
    /// Whether two units are the same op for op, and so is all that they name.
    pub(super) fn is_unchanged(&self, ops: [Op; 2]) -> bool {
        let modules = self.modules();
        let visit = |ops: [Op; 2]| {
            let walk = |side: usize| modules[side].walk(ops[side]);
            let width = |side: usize| declared_index_width(modules[side], ops[side]);
            if !is_same_op(modules, ops)
                || !are_equivalent(modules, walk(0), walk(1))
                || width(0) != width(1)
            {
                return Err(());
            }
            let mut named = Vec::new();
            for (old, new) in walk(0).zip(walk(1)) {
                let references = modules[1].symbol_references(new);
                named.extend(self.targets([old, new], new, references).map_err(drop)?);
            }
            Ok(named)
        };
        let is_scope = || Unit::of(modules[0], ops[0]).is_some_and(|unit| unit.kind == Kind::Scope);
        // A scope answers for the resources too, so it takes the longer way if they differ.
        visit(ops).is_ok_and(|named| self.unchanged.search(named, visit).is_ok())
            && !(self.resources.altered.is_some() && is_scope())
    }

    /// The verdict that takes the place of a proof of two units, if something they name is in the way.
    pub(super) fn unproved_dependency(
        &self,
        ops: [Op; 2],
    ) -> Result<Option<Verdict>, InternalError> {
        let visit = |ops: [Op; 2]| {
            if self.is_unchanged(ops) {
                return Ok(Vec::new());
            }
            let module = self.modules()[0];
            let name = qualified_name(module, ops[0]);
            let verdict = match Unit::of(module, ops[0]).map(|unit| unit.kind) {
                Some(Kind::Function | Kind::Regions | Kind::Data) => Some(
                    self.check_bodies(&name, ops)
                        .map_err(Stop::Internal)?
                        .verdict,
                ),
                Some(Kind::Scope) | None => None,
            };
            Err(Stop::Objection(match verdict {
                Some(Verdict::Proved { .. }) => return self.dependencies(ops),
                Some(Verdict::Unsupported { .. }) | None => {
                    Verdict::unsupported(Reason::DependencyChanged(name))
                }
                Some(_) => Verdict::unknown(Reason::DependencyUnproved(name)),
            }))
        };
        match self
            .dependencies(ops)
            .and_then(|named| self.proved.search(named, visit))
        {
            Ok(()) => Ok(None),
            Err(Stop::Objection(verdict)) => Ok(Some(verdict)),
            Err(Stop::Internal(error)) => Err(error),
        }
    }

    /// What the code of *after* names, but for the functions that its check inlined.
    fn dependencies(&self, ops: [Op; 2]) -> Result<Vec<[Op; 2]>, Stop> {
        let (program, module) = (self.programs[1], self.modules()[1]);
        let own = Unit::of(module, ops[1]).map(|unit| unit.contents(module).own);
        let (mut pending, mut inlined) = (own.unwrap_or_default(), FxHashSet::default());
        let mut named = Vec::new();
        while let Some(op) = pending.pop() {
            let mut references = module.symbol_references(op);
            if let Some(callee) = program.inlined_callee(op) {
                references.retain(|reference| !is_call_to(module, op, *reference));
                if callee != ops[1] && inlined.insert(callee) {
                    pending.extend(module.walk(callee));
                }
            }
            let targets = self.targets(ops, op, references);
            named.extend(targets.map_err(|reason| Stop::Objection(Verdict::unsupported(reason)))?);
        }
        Ok(named)
    }

    /// Whether `symbol` is a global or a declaration of *after* that *before* does not even name,
    /// such as `malloc`. No event of *before* can match one that names it, so a proof has used its
    /// meaning, and rests on nothing else.
    fn is_new_data(&self, symbol: Op) -> bool {
        let module = self.modules()[1];
        Unit::of(module, symbol).is_some_and(|unit| unit.kind == Kind::Data)
            && !self.uses()[0].lacks(module.symbol_name(symbol))
    }

    /// What some references of `op`, which is in *after*, mean to `users` on the two sides. It is an
    /// error if one side lacks a symbol, or if `op` mentions a resource that changed.
    fn targets(
        &self,
        users: [Op; 2],
        op: Op,
        references: impl IntoIterator<Item = Attribute>,
    ) -> Result<Vec<[Op; 2]>, Reason> {
        let module = self.modules()[1];
        if let Some(key) = self.resources.named_by(module, op) {
            return Err(Reason::ResourceChanged(key.into()));
        }
        let mut targets = Vec::new();
        for reference in references {
            let [old, new] =
                [0, 1].map(|side| self.programs[side].candidates(users[side], reference));
            if old.is_empty() && !new.is_empty() && new.iter().all(|&op| self.is_new_data(op)) {
                continue;
            }
            if old.len() != new.len() {
                let name = module.context().display_attr(reference).to_string();
                return Err(Reason::DependencyMissing(name));
            }
            targets.extend(old.into_iter().zip(new).map(<[Op; 2]>::from));
        }
        Ok(targets)
    }
}
