//! Finds and proves which of the values that two partnered loops carry are equal.
//!
//! A hypothesis sorts the carried values, or slots, into classes of equal ones. It is proved if it
//! holds on entry and each trip keeps it. Where an input breaks it, its classes are split to fit
//! that input, until it is proved.

use foldcheck_semantics::symbolic::{Loop, Prefix, Run};
use foldcheck_semantics::term::{Evaluator, Term, Terms};
use foldcheck_semantics::{Datum, Lane};

use super::session::{Runs, Session, Substitution};
use super::{choices, goal};
use crate::Method;
use crate::prover::Answer;

/// The part of the time limit that each query gets.
pub(super) const SHARE: u32 = 3;

/// How a slot of *after* stands to the slot of *before* that leads its class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Strictness {
    Equal,
    /// It may be anything where the leader is poison.
    Refines,
}

#[derive(Clone, Copy)]
struct Slot<'r> {
    is_after: bool,
    initial: &'r Datum,
    state: &'r Datum,
    next: &'r Datum,
}

/// Slots that are equal on every trip. The first leads; those of *before* come first.
struct Class<'r> {
    /// Of the loop of *before* that the slots belong to, or run in step with.
    guards: Guards,
    slots: Vec<Slot<'r>>,
    /// Whether they also never leave the leader's initial value.
    is_constant: bool,
}

/// Classes, in the order of their loops.
pub(super) struct Hypothesis<'r> {
    classes: Vec<Class<'r>>,
    strictness: Strictness,
    may_weaken: bool,
}

/// What makes the terms of two runs speak of one moment.
pub(super) struct InStep {
    state: Substitution,
    choices: Substitution,
}

impl InStep {
    pub fn apply(&self, terms: &mut Terms, roots: &[Term]) -> Vec<Term> {
        let roots = terms.substitute(roots, &self.state);
        terms.substitute(&roots, &self.choices)
    }
}

impl<'r> Hypothesis<'r> {
    /// Each slot equals the one at its position in the partner, if their types allow.
    pub fn by_position(
        terms: &Terms,
        runs: &'r Runs,
        guards: &[Guards],
        partners: &[usize],
    ) -> Option<Self> {
        let mut classes = Vec::new();
        for (after, &partner) in runs.after.loops.iter().zip(partners) {
            let host = &runs.before.loops[partner];
            let pairs = || slots(host, false).zip(slots(after, true));
            if host.state.len() != after.state.len()
                || !pairs().all(|(old, new)| same_widths(terms, old, new))
            {
                return None;
            }
            classes.extend(pairs().map(|(old, new)| Class {
                guards: guards[partner],
                slots: vec![old, new],
                is_constant: false,
            }));
        }
        Some(Hypothesis {
            classes,
            strictness: Strictness::Equal,
            may_weaken: false,
        })
    }

    /// The strongest hypothesis: in each pair of loops, all slots of one type are one constant.
    pub fn all_equal(
        terms: &Terms,
        runs: &'r Runs,
        guards: &[Guards],
        partners: &[usize],
        strictness: Strictness,
    ) -> Self {
        let mut classes = Vec::new();
        for (index, host) in runs.before.loops.iter().enumerate() {
            let partner = partners
                .binary_search(&index)
                .ok()
                .map(|after| slots(&runs.after.loops[after], true));
            let all = slots(host, false).chain(partner.into_iter().flatten());
            let groups = group(all, |leader, slot| same_widths(terms, leader, slot));
            classes.extend(groups.into_iter().map(|slots| Class {
                guards: guards[index],
                slots,
                is_constant: true,
            }));
        }
        Hypothesis {
            classes,
            strictness,
            may_weaken: true,
        }
    }

    /// Puts each slot's state in terms of its leader's.
    fn state_ties(&self, terms: &mut Terms) -> Substitution {
        let mut ties = Substitution::default();
        for class in &self.classes {
            let leader = class.slots[0];
            let mut value: Vec<Term> = if class.is_constant {
                leader.initial
            } else {
                leader.state
            }
            .terms()
            .collect();
            if class.is_constant {
                value = terms.substitute(&value, &ties);
            }
            if class.is_constant && self.may_decay(class) {
                for (own, initial) in leader.state.lanes().iter().zip(value.chunks_mut(2)) {
                    initial[1] = terms.any([own.poison, initial[1]]);
                    initial[0] = terms.ite(initial[1], own.bits, initial[0]);
                }
            }
            for &slot in &class.slots {
                for (own, led) in slot.state.lanes().iter().zip(value.chunks(2)) {
                    let mut lane = Lane {
                        bits: led[0],
                        poison: led[1],
                    };
                    if self.is_loose(leader, slot) {
                        lane = Lane {
                            bits: terms.ite(lane.poison, own.bits, lane.bits),
                            poison: terms.and(lane.poison, own.poison),
                        };
                    }
                    ties.extend([(own.bits, lane.bits), (own.poison, lane.poison)]);
                }
            }
        }
        ties
    }

    fn is_loose(&self, leader: Slot<'_>, slot: Slot<'_>) -> bool {
        self.strictness == Strictness::Refines && slot.is_after && !leader.is_after
    }

    /// Whether a constant class may also turn to poison. A pass that drops a value relies on that.
    fn may_decay(&self, class: &Class<'_>) -> bool {
        self.strictness == Strictness::Refines && class.slots.iter().all(|slot| !slot.is_after)
    }

    /// When a class that is taken to be constant is not.
    fn changes(&self, terms: &mut Terms, class: &Class<'_>) -> Term {
        let leader = class.slots[0];
        let changes = differ(terms, leader.next, leader.initial, self.may_decay(class));
        goal::when(terms, class.guards.repeat, changes)
    }

    /// When `slot` parts from `leader`, on entry or on going round.
    fn parts(&self, terms: &mut Terms, guards: Guards, leader: Slot<'_>, slot: Slot<'_>) -> Term {
        let is_loose = self.is_loose(leader, slot);
        let on_entry = differ(terms, leader.initial, slot.initial, is_loose);
        let on_repeat = differ(terms, leader.next, slot.next, is_loose);
        let failures = [
            goal::when(terms, guards.entry, on_entry),
            goal::when(terms, guards.repeat, on_repeat),
        ];
        terms.any(failures)
    }

    fn is_broken(&self, terms: &mut Terms) -> Term {
        let mut failures = Vec::new();
        for class in &self.classes {
            let guards = class.guards;
            let leader = class.slots[0];
            failures.extend(
                class.slots[1..]
                    .iter()
                    .map(|&slot| self.parts(terms, guards, leader, slot)),
            );
            if class.is_constant {
                failures.push(self.changes(terms, class));
            }
        }
        terms.any(failures)
    }

    /// Splits the classes whose slots part ways, or else lets those that change stop being constant.
    /// Not both, since a slot that leaves its class was not at its own initial value.
    fn weaken(&mut self, terms: &mut Terms, holds: &mut dyn FnMut(&mut Terms, Term) -> bool) {
        let mut classes = Vec::new();
        for class in &self.classes {
            let stays = |leader, slot| {
                let parts = self.parts(terms, class.guards, leader, slot);
                !holds(terms, parts)
            };
            let groups = group(class.slots.iter().copied(), stays).into_iter();
            classes.extend(groups.map(|slots| Class { slots, ..*class }));
        }
        if classes.len() == self.classes.len() {
            for class in classes.iter_mut().filter(|class| class.is_constant) {
                let changes = self.changes(terms, class);
                class.is_constant = !holds(terms, changes);
            }
        }
        self.classes = classes;
    }
}

/// When a loop of *before* is entered, and when it goes round, with no UB so far.
///
/// Later UB must not excuse a hypothesis. A false one may describe only states that have UB, and
/// would then prove itself.
#[derive(Clone, Copy)]
pub(super) struct Guards {
    entry: Term,
    repeat: Term,
}

impl Guards {
    /// For each loop of `before`.
    pub fn of(terms: &mut Terms, before: &Run) -> Vec<Guards> {
        // Whether any of the first so many conditions holds.
        let [ub, excluded] = [&before.ub, &before.excluded].map(|conditions| {
            let mut any = vec![Term::FALSE];
            for &condition in conditions {
                any.push(terms.any([any[any.len() - 1], condition]));
            }
            any
        });
        let mut reached = |condition: Term, prefix: Prefix| {
            let undefined = terms.any([ub[prefix.ub], excluded[prefix.excluded]]);
            terms.unless(condition, undefined)
        };
        let guards = |host: &Loop| Guards {
            entry: reached(host.entered, host.before_entry),
            repeat: reached(host.repeats, host.before_repeat),
        };
        before.loops.iter().map(guards).collect()
    }
}

/// Proves `hypothesis`, weakening it first where it may be and must be.
pub(super) fn establish(
    session: &mut Session<'_>,
    hypothesis: &mut Hypothesis<'_>,
    runs: &Runs,
    partners: &[usize],
) -> Option<(InStep, Method)> {
    loop {
        let state = hypothesis.state_ties(session.terms);
        let in_step = InStep {
            choices: choices::guess(session, runs, partners, &state),
            state,
        };
        let is_broken = hypothesis.is_broken(session.terms);
        let is_broken = in_step.apply(session.terms, &[is_broken])[0];
        let mut model = match session.solve(is_broken, SHARE) {
            Answer::Unsatisfiable(method) => return Some((in_step, method)),
            Answer::Satisfiable(model, _)
                if hypothesis.may_weaken && !session.request.is_out_of_time() =>
            {
                model
            }
            _ => return None,
        };

        // With the tied unknowns given their values, the untied terms can be evaluated.
        let tied: Vec<Term> = in_step
            .state
            .keys()
            .chain(in_step.choices.keys())
            .copied()
            .collect();
        let images = in_step.apply(session.terms, &tied);
        let mut evaluator = Evaluator::new(&model);
        let values: Vec<_> = images
            .into_iter()
            .map(|image| evaluator.value(session.terms, image))
            .collect();
        for (var, value) in tied
            .into_iter()
            .zip(values)
            .filter_map(|(term, value)| Some((session.terms.as_variable(term)?, value)))
        {
            model.set(var, value);
        }
        let mut evaluator = Evaluator::new(&model);
        hypothesis.weaken(session.terms, &mut |terms, condition| {
            evaluator.holds(terms, condition)
        });
    }
}

fn slots(of: &Loop, is_after: bool) -> impl Iterator<Item = Slot<'_>> {
    let values = of.initial.iter().zip(&of.state).zip(&of.next);
    values.map(move |((initial, state), next)| Slot {
        is_after,
        initial,
        state,
        next,
    })
}

fn same_widths(terms: &Terms, first: Slot<'_>, second: Slot<'_>) -> bool {
    let width = |lane: &Lane| terms.width(lane.bits);
    first
        .state
        .lanes()
        .iter()
        .map(width)
        .eq(second.state.lanes().iter().map(width))
}

/// Puts each slot with the first leader that it `fits`, or makes it a leader.
fn group<'r>(
    slots: impl Iterator<Item = Slot<'r>>,
    mut fits: impl FnMut(Slot<'r>, Slot<'r>) -> bool,
) -> Vec<Vec<Slot<'r>>> {
    let mut groups: Vec<Vec<Slot<'r>>> = Vec::new();
    for slot in slots {
        match groups.iter_mut().find(|group| fits(group[0], slot)) {
            Some(group) => group.push(slot),
            None => groups.push(vec![slot]),
        }
    }
    groups
}

fn differ(terms: &mut Terms, leader: &Datum, other: &Datum, may_refine: bool) -> Term {
    let worse = goal::fails_to_refine(terms, leader, other);
    if may_refine {
        return worse;
    }
    let better = goal::fails_to_refine(terms, other, leader);
    terms.any([worse, better])
}
