//! Private functions, which a pass may remove, or fit to the calls that it can see.

use foldcheck_ir::{Module, Op};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pairing::qualified_name;
use super::unit::{Kind, Unit, is_exported};
use super::uses::{How, Uses};
use super::{Checked, ModuleChecker, Pair};
use crate::{Function, InternalError, Reason, Report, Verdict};

impl ModuleChecker<'_> {
    /// Whether a unit that *after* lacks can be missed by nothing.
    pub(super) fn may_be_removed(&self, unit: Op) -> bool {
        let before = self.modules()[0];
        !is_exported(before, unit) && !self.uses()[1].lacks(before.symbol_name(unit))
    }

    /// For each pair that is checked through its callers, the pairs whose verdicts it takes.
    ///
    /// Those are the private functions that both modules use only in known calls. The check of each
    /// caller inlines them, so it covers whatever they can be asked. A dead caller counts only for a
    /// function that has no live one.
    pub fn callers_of_private_functions(&self, pairs: &[Pair]) -> FxHashMap<usize, Vec<usize>> {
        let [before, after] = self.modules();
        let is_only_called = |module: &Module, uses: &Uses, op| {
            !module.is_public(op) && uses.of(op).iter().all(|used| used.how == How::Call)
        };
        let is_inlined = |pair: &Pair, op| {
            !pair.is_explicit
                && !before.is_public(op)
                && Unit::of(before, op).is_some_and(|unit| unit.kind == Kind::Function)
                && !self.programs[0].is_interposable(op)
                && !self.uses()[0].of(op).is_empty()
                && is_only_called(before, &self.uses()[0], op)
                && pair.after.map_or_else(
                    || self.may_be_removed(op),
                    |new| is_only_called(after, &self.uses()[1], new),
                )
        };
        let units = || {
            pairs
                .iter()
                .enumerate()
                .filter_map(|(index, pair)| Some((pair.before?, index)))
        };
        let private: FxHashMap<Op, usize> = units()
            .filter(|&(op, index)| is_inlined(&pairs[index], op))
            .collect();
        let mut callers: FxHashMap<usize, Vec<usize>> = FxHashMap::default();
        if private.is_empty() {
            return callers;
        }
        let uses = &self.uses()[0];
        for (root, index) in units().filter(|(op, _)| !private.contains_key(op)) {
            let counts =
                |op, _| private.contains_key(&op) && (uses.is_live(root) || !uses.is_live(op));
            for callee in uses
                .reached([root], counts)
                .iter()
                .filter_map(|op| private.get(op))
            {
                callers.entry(*callee).or_default().push(index);
            }
        }
        callers
    }

    /// Revises the report on a private function that was checked on all arguments and not proved.
    pub(super) fn allow_for_callers(&self, mut report: Report, ops: [Op; 2]) -> Checked {
        let [old, new] = self.uses();
        let has_use = |how| old.of(ops[0]).iter().any(|used| used.how == how);
        let mut doubt = None;
        if !old.is_live(ops[0]) && !new.is_live(ops[1]) && self.are_functions(ops) {
            // The pass owed this dead function nothing when it fitted a callee to its live callers.
            let fitted = self.fitted_callees(ops)?;
            if let Some(&[callee, _]) = fitted.first() {
                let callee = qualified_name(self.modules()[0], callee);
                if self.agrees_but_for(&report.function, ops, &fitted)? {
                    let note =
                        format!("nothing calls it, so @{callee} may be fitted to other callers");
                    return Ok(self.report(&report.function, Verdict::identical(Some(note))));
                }
                doubt = Some(Reason::DeadCaller(callee));
            }
        }
        if has_use(How::PossibleCall)
            && !has_use(How::Escape)
            && !self.modules()[0].is_public(ops[0])
        {
            doubt = Some(Reason::CallersUnknown);
        }
        if let (Some(reason), Some(found)) = (doubt, report.verdict.counterexample()) {
            report.verdict = Verdict::unconfirmed(reason, Some(found.arguments.clone()));
        }
        Ok(report)
    }

    pub(super) fn are_functions(&self, ops: [Op; 2]) -> bool {
        let units = self
            .modules()
            .into_iter()
            .zip(ops)
            .map(|(module, op)| Unit::of(module, op));
        units
            .map(|unit| unit.map(|unit| unit.kind))
            .all(|kind| kind == Some(Kind::Function))
    }

    /// The live private functions that a dead one calls, and that no longer serve every caller.
    fn fitted_callees(&self, ops: [Op; 2]) -> Result<Vec<[Op; 2]>, InternalError> {
        let [before, after] = self.programs;
        let (mut fitted, mut seen) = (Vec::new(), FxHashSet::default());
        for call in after.reachable_ops(ops[1]) {
            let Some(new) = after
                .inlined_callee(call)
                .filter(|&callee| seen.insert(callee))
            else {
                continue;
            };
            let name = after.module().symbol_name(new).unwrap_or_default();
            let reference = after.module().context().symbol_ref_attr(name);
            if let Some(old) = before.resolve(ops[0], reference)
                && !before.module().is_public(old)
                && self.uses()[0].is_live(old)
                && !self.check_bodies(name, [old, new])?.verdict.is_proved()
            {
                fitted.push([old, new]);
            }
        }
        Ok(fitted)
    }

    /// Whether two functions agree if calls to `callees` are events.
    fn agrees_but_for(
        &self,
        name: &str,
        ops: [Op; 2],
        callees: &[[Op; 2]],
    ) -> Result<bool, InternalError> {
        let programs =
            [0, 1].map(|side| self.programs[side].hiding(callees.iter().map(|pair| pair[side])));
        let functions = [0, 1].map(|side| Function {
            program: &programs[side],
            op: ops[side],
        });
        Ok(super::check_functions(name, functions, self.options)?
            .verdict
            .is_proved())
    }
}
