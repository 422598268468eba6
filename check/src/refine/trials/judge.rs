//! Decides what one input shows, from a run of each side.

use foldcheck_semantics::{EventStyle, Execution, InterpretError, Unsupported, Values};

use super::super::mismatch::Agreement;
use super::{Tester, Trial, tolerance};
use crate::Reason;

/// So many inputs on which *before* does not end are tried on *after* too.
const MAX_ENDLESS_RUNS: usize = 4;

/// A run that does not end is taken to keep having events once it has had more than this many.
const FEW_EVENTS: usize = 64;

impl Tester<'_> {
    /// Runs *after*, and compares it with the run of *before* that has just been made.
    pub(super) fn judge(
        &mut self,
        input: &Values,
        before: Result<Execution, InterpretError>,
        fuel: u64,
    ) -> Trial {
        let before = match before {
            Ok(before) => before,
            Err(InterpretError::Unsupported(lack)) if !lack.is_out_of_budget => {
                let reason = self.lacking(0, lack);
                self.obstacle.get_or_insert(reason);
                return Trial::Unsupported;
            }
            Err(_) if self.part_ways_forever(input, fuel) => return Trial::Suspect,
            Err(_) => return Trial::OutOfFuel,
        };
        if Agreement::is_vacuous(&before) {
            return Trial::Vacuous;
        }
        let fuel = self.after_fuel(fuel);
        let after = match self.run_after(input, &before, fuel) {
            Ok(after) => after,
            Err(InterpretError::OutOfFuel(spent)) if spent < fuel => return Trial::OutOfFuel,
            Err(InterpretError::Unsupported(lack)) if lack.is_out_of_budget => {
                return Trial::OutOfFuel;
            }
            // Only *after* runs into something unknown, or may never end.
            Err(InterpretError::Unsupported(lack)) => return self.suspect(self.lacking(1, lack)),
            Err(_) => return self.suspect(Reason::NoRunFinished),
        };
        self.has_seen_events |= !before.calls.is_empty();
        if let Some(change) = self.kinds.first_change(&self.request, [&before, &after]) {
            return self.suspect(Reason::EventsDiffer(change));
        }
        let [old, new] = [&before.variation, &after.variation];
        self.is_before_estimated |= old.is_estimated;
        self.is_after_approximate |= new.is_approximate;
        let trial = match Agreement::between(&before, &after, &self.results) {
            Agreement::Agree => Trial::Agrees,
            Agreement::Vacuous => Trial::Vacuous,
            Agreement::Undecided => self.suspect(Reason::OnlyInChoices),
            Agreement::Differ if old.is_estimated || new.is_estimated => {
                tolerance::judge(self, input, fuel, [&before, &after])
            }
            Agreement::Differ => Trial::Refutes,
        };
        let approximated = [(1, new), (0, old)].into_iter().find_map(|(side, run)| {
            let (op, why) = run.approximated?;
            Some(Reason::Approximated {
                op: self.sides[side].function.module().op_name(op).into(),
                why,
            })
        });
        let style = EventStyle(input.events.unwrap_or_default());
        match (trial, approximated) {
            (Trial::Refutes, Some(reason)) => self.suspect(reason),
            (Trial::Refutes, _)
                if !before.calls.is_empty()
                    && !self.kinds.confirm(
                        &self.request,
                        [&before, &after],
                        &self.results,
                        style,
                    ) =>
            {
                self.suspect(Reason::EventsUnconfirmed)
            }
            (Trial::Refutes, _)
                if old.has_new_addresses && self.depends_on_addresses(input, &before, fuel) =>
            {
                self.suspect(Reason::OnlyInChoices)
            }
            (Trial::Refutes, _) => {
                self.differing = Some(([before, after], self.is_reversed));
                Trial::Refutes
            }
            // *After* has taken a liberty that *before* did not give it.
            (Trial::Agrees | Trial::Close, Some(reason)) if !old.is_approximate => {
                self.suspect(reason)
            }
            (trial, _) => trial,
        }
    }

    fn suspect(&mut self, reason: Reason) -> Trial {
        self.obstacle.get_or_insert(reason);
        Trial::Suspect
    }

    fn lacking(&self, side: usize, lack: Unsupported) -> Reason {
        let name = lack
            .op
            .map(|op| self.sides[side].function.module().op_name(op));
        Reason::NotModelled(match name {
            Some(name) if !lack.reason.contains(name) => format!("{name}: {}", lack.reason),
            _ => lack.reason,
        })
    }

    /// Where a race only leaves the order open, another order may show that it matters.
    fn run_after(
        &mut self,
        input: &Values,
        before: &Execution,
        fuel: u64,
    ) -> Result<Execution, InterpretError> {
        self.is_reversed = false;
        let after = self.run_usually(1, input, fuel)?;
        self.is_reversed = after.variation.has_raced
            && after.calls.is_empty()
            && Agreement::between(before, &after, &self.results) == Agreement::Undecided;
        if self.is_reversed {
            self.run_usually(1, input, fuel)
        } else {
            Ok(after)
        }
    }

    /// Whether neither side ends, and only one of them keeps having events. *Before* has just run.
    fn part_ways_forever(&mut self, input: &Values, fuel: u64) -> bool {
        if !self.space.has_events || self.space.is_shaped || self.endless_runs == MAX_ENDLESS_RUNS {
            return false;
        }
        self.endless_runs += 1;
        let is_endless = self.run_usually(1, input, self.after_fuel(fuel)).is_err();
        let [old, new] = self.sides.each_ref().map(|side| side.interpreter.events());
        is_endless && old.min(new) <= 1 && old.max(new) > FEW_EVENTS
    }

    /// Whether *before* does something else once its own blocks lie elsewhere.
    fn depends_on_addresses(&mut self, input: &Values, before: &Execution, fuel: u64) -> bool {
        self.sides[0].interpreter.move_new_blocks(true);
        let moved = self.run_usually(0, input, fuel);
        self.sides[0].interpreter.move_new_blocks(false);
        !moved.is_ok_and(|moved| {
            moved.calls.len() == before.calls.len()
                && Agreement::between(before, &moved, &self.results) == Agreement::Agree
        })
    }
}
