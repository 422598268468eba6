//! Finds and proves how the values that two partnered loops carry are related, by Houdini.
//!
//! A hypothesis sorts the carried values, or slots, into classes of equal ones, and may say more of
//! each class and each loop. It is proved if it holds on entry and each trip keeps it. Where an
//! input breaks it, it is weakened to fit that input, until it is proved.
//!
//! Each part is checked where *before* enters or repeats a loop with no UB so far. Later UB must
//! not excuse a hypothesis: a false one may describe only states that have UB, and would then
//! prove itself.

use foldcheck_semantics::symbolic::{Loop, Prefix, Run};
use foldcheck_semantics::term::{Evaluator, Term, Terms};
use foldcheck_semantics::{Datum, Lane};

use super::carried::{self, Pair};
use super::compose::{self, Alignment};
use super::counters::Counters;
use super::goal;
use super::session::{Runs, Session, Substitution};
use crate::Method;
use crate::prover::Answer;

/// The part of the time limit that each query gets.
pub(super) const SHARE: u32 = 3;

/// The hypothesis to start from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    /// Each slot equals the one at its position in the partner. It is never weakened.
    ByPosition,
    /// In each pair of loops, all slots of one type are one constant.
    AllEqual,
    /// The same, but a slot of *after* may be anything where that of *before* is poison.
    AllRefine,
    /// The same, with counters in closed form, and with what each loop of *after* says of its own.
    WithCounters,
}

impl Start {
    pub const BY_EQUALITY: &[Start] = &[Start::ByPosition, Start::AllEqual, Start::AllRefine];
    pub const BY_COUNTERS: &[Start] = &[Start::WithCounters];
}

#[derive(Clone, Copy)]
struct Slot<'r> {
    is_after: bool,
    initial: &'r Datum,
    state: &'r Datum,
    next: &'r Datum,
}

/// How the value of a class changes from trip to trip.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Motion {
    Constant,
    /// It grows by this stride, and is poison only if it was at first.
    Counter(Term),
    Any,
}

/// Slots that are equal on every trip. The first leads; those of *before* come first.
struct Class<'r> {
    /// The loop of *before* that the slots belong to, or run in step with.
    host: usize,
    slots: Vec<Slot<'r>>,
    motion: Motion,
}

/// A condition that holds on every trip of a loop of *before*.
#[derive(Clone, Copy)]
pub(super) struct Fact {
    pub host: usize,
    pub holds: Term,
    /// The same condition on the first trip, and on the next.
    pub initially: Term,
    pub next: Term,
}

/// When a loop of *before* is entered, and when it goes round, with no UB so far.
#[derive(Clone, Copy)]
struct Guards {
    entry: Term,
    repeat: Term,
}

pub(super) struct Hypothesis<'r> {
    runs: &'r Runs,
    partners: &'r [usize],
    start: Start,
    /// In the order of their loops.
    classes: Vec<Class<'r>>,
    /// The contents of *after* that refine contents of *before*, each with the loop of those.
    contents: Vec<(usize, Pair<'r>)>,
    facts: Vec<Fact>,
    counters: Option<Counters>,
}

/// Why a hypothesis or a goal was not proved.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unproved {
    /// An input breaks it, so another may do better.
    Broken,
    TooHard,
}

impl<'r> Hypothesis<'r> {
    pub fn new(
        session: &mut Session<'_>,
        runs: &'r Runs,
        partners: &'r [usize],
        start: Start,
    ) -> Option<Self> {
        let (mut classes, mut contents) = (Vec::new(), Vec::new());
        for (host, own) in runs.before.loops.iter().enumerate() {
            let partner = partners.binary_search(&host).ok();
            let pairs =
                partner.map(|index| carried::pairs(session.terms, own, &runs.after.loops[index]));
            contents.extend(pairs.into_iter().flatten().map(|pair| (host, pair)));
            let others = partner.map(|index| slots(&runs.after.loops[index], true));
            let (own, others) = (slots(own, false), others.unwrap_or_default());
            let fits = |first, second| same_widths(session.terms, first, second);
            let (groups, motion) = if start == Start::ByPosition {
                let pairs = || own.iter().copied().zip(others.iter().copied());
                if partner.is_some()
                    && (own.len() != others.len() || !pairs().all(|(old, new)| fits(old, new)))
                {
                    return None;
                }
                (
                    pairs().map(|(old, new)| vec![old, new]).collect(),
                    Motion::Any,
                )
            } else {
                (group(own.into_iter().chain(others), fits), Motion::Constant)
            };
            classes.extend(groups.into_iter().map(|slots| Class {
                host,
                slots,
                motion,
            }));
        }
        let counters = (start == Start::WithCounters).then(|| Counters::of(session, runs));
        let facts = counters
            .as_ref()
            .map(|counters| counters.facts(session.terms, runs, partners));
        Some(Hypothesis {
            runs,
            partners,
            start,
            classes,
            contents,
            facts: facts.unwrap_or_default(),
            counters,
        })
    }

    /// Proves the hypothesis, weakening it where it must be, and then that `failure` is impossible.
    pub fn prove(mut self, session: &mut Session<'_>, failure: Term) -> Result<Method, Unproved> {
        loop {
            let terms = &mut *session.terms;
            let guards = self.guards(terms);
            let is_broken = self.is_broken(terms, &guards);
            let violations = self.violations(terms);
            let violated = terms.any(violations);
            let failure = terms.unless(failure, violated);
            let either = terms.any([is_broken, failure]);

            let mut alignment = self.alignment(terms).ok_or(Unproved::Broken)?;
            let composition =
                compose::compose(session, self.runs, self.partners, &mut alignment, either);
            alignment.stages.push(composition.images);
            let mut solve = |condition| {
                let condition = alignment.image(session.terms, condition);
                session.solve(condition, SHARE)
            };
            let model = match solve(is_broken) {
                Answer::Unsatisfiable(first) => {
                    return match solve(failure) {
                        Answer::Unsatisfiable(second) => {
                            Ok(first.max(second).max(composition.method))
                        }
                        Answer::Satisfiable(..) => Err(Unproved::Broken),
                        Answer::Unknown(_) => Err(Unproved::TooHard),
                    };
                }
                Answer::Satisfiable(model, _) => model,
                Answer::Unknown(_) => return Err(Unproved::TooHard),
            };
            if self.start == Start::ByPosition || session.request.is_out_of_time() {
                return Err(Unproved::Broken);
            }
            let mut evaluator = Evaluator::new(&model);
            self.weaken(session.terms, &guards, &mut |terms, condition| {
                let condition = alignment.image(terms, condition);
                evaluator.holds(terms, condition)
            });
        }
    }

    /// Puts each slot's state in terms of its leader's, and has each phase of a loop of *before*
    /// run for as long as its partner does.
    fn alignment(&self, terms: &mut Terms) -> Option<Alignment> {
        let same_handle = |(_, [before, after]): &(usize, Pair<'_>)| (before.handle, after.handle);
        let mut state: Substitution = self.contents.iter().map(same_handle).collect();
        for class in &self.classes {
            let leader = class.slots[0];
            let mut value = leader.state.lanes().to_vec();
            if class.motion != Motion::Any {
                // The bits that *after* starts from are the same, and owe nothing to the choices of *before*.
                let first = class
                    .slots
                    .iter()
                    .find(|slot| slot.is_after)
                    .unwrap_or(&leader);
                let initials = leader.initial.lanes().iter().zip(first.initial.lanes());
                for (lane, (initial, &Lane { mut bits, .. })) in value.iter_mut().zip(initials) {
                    if let (Motion::Counter(stride), Some(counters)) =
                        (class.motion, &self.counters)
                    {
                        bits = counters.closed_form(terms, class.host, bits, stride);
                    }
                    let images = terms.substitute(&[bits, initial.poison], &state);
                    *lane = match self.may_decay(class) {
                        true => {
                            let poison = terms.any([lane.poison, images[1]]);
                            let bits = terms.ite(poison, lane.bits, images[0]);
                            Lane { bits, poison }
                        }
                        false => Lane {
                            bits: images[0],
                            poison: images[1],
                        },
                    };
                }
            }
            // The bits of a poison lane decide nothing, so those of the leader can be taken to be
            // what one slot of *after* holds there. The two sides then build the same terms.
            let is_loose = |slot: Slot<'_>| self.is_loose(class, leader, slot);
            let lender = class.slots.iter().position(|&slot| is_loose(slot));
            if let Some(lender) = lender.filter(|_| class.motion != Motion::Any) {
                for (lane, own) in value.iter_mut().zip(class.slots[lender].state.lanes()) {
                    lane.bits = terms.ite(lane.poison, own.bits, lane.bits);
                }
            }
            for (position, &slot) in class.slots.iter().enumerate() {
                for (own, &(mut lane)) in slot.state.lanes().iter().zip(&value) {
                    if is_loose(slot) {
                        if lender != Some(position) {
                            lane.bits = terms.ite(lane.poison, own.bits, lane.bits);
                        }
                        lane.poison = terms.and(lane.poison, own.poison);
                    }
                    state.extend([(own.bits, lane.bits), (own.poison, lane.poison)]);
                }
            }
        }

        let mut decisions = Vec::new();
        for (after, &host) in self.runs.after.loops.iter().zip(self.partners) {
            if let Some(phase) = self.runs.before.loops[host].phase {
                decisions.extend([
                    (phase.enters, after.entered),
                    (phase.goes_on, after.repeats),
                ]);
            }
        }
        // A decision may rest on others, but on none that rests on it. They are settled in such an order.
        let mut phases = Substitution::default();
        while !decisions.is_empty() {
            let (position, image) =
                decisions
                    .iter()
                    .enumerate()
                    .find_map(|(position, decision)| {
                        let image = compose::rewrite(terms, &mut state, decision.1);
                        let reads = terms.reachable(&[image]);
                        let is_ready = decisions
                            .iter()
                            .all(|open| reads.binary_search(&open.0).is_err());
                        is_ready.then_some((position, image))
                    })?;
            let image = terms.substitute(&[image], &phases)[0];
            phases.insert(decisions.remove(position).0, image);
        }
        let stages = [state, phases]
            .into_iter()
            .filter(|stage| !stage.is_empty());
        Some(Alignment {
            stages: stages.collect(),
        })
    }

    fn allows_refinement(&self) -> bool {
        matches!(self.start, Start::AllRefine | Start::WithCounters)
    }

    /// Whether `slot` may be anything where `leader` is poison.
    fn is_loose(&self, class: &Class<'_>, leader: Slot<'_>, slot: Slot<'_>) -> bool {
        let is_counter = matches!(class.motion, Motion::Counter(_));
        self.allows_refinement() && slot.is_after && !leader.is_after && !is_counter
    }

    /// Whether a constant class may also turn to poison. A pass that drops a value relies on that.
    fn may_decay(&self, class: &Class<'_>) -> bool {
        let is_dropped = class.slots.iter().all(|slot| !slot.is_after);
        self.allows_refinement() && class.motion == Motion::Constant && is_dropped
    }

    /// For each loop of *before*, when it has been entered and a fact about it is false.
    fn violations(&self, terms: &mut Terms) -> Vec<Term> {
        let mut violations = vec![Term::FALSE; self.runs.before.loops.len()];
        for fact in &self.facts {
            let violated = terms.unless(self.runs.before.loops[fact.host].entered, fact.holds);
            violations[fact.host] = terms.any([violations[fact.host], violated]);
        }
        violations
    }

    /// For each loop of *before*.
    fn guards(&self, terms: &mut Terms) -> Vec<Guards> {
        let Run {
            ub,
            excluded,
            loops,
            ..
        } = &self.runs.before;
        // Whether any of the first so many conditions holds.
        let [ub, excluded, violated] = [ub, excluded, &self.violations(terms)].map(|conditions| {
            let mut any = vec![Term::FALSE];
            for &condition in conditions {
                any.push(terms.any([any[any.len() - 1], condition]));
            }
            any
        });
        let mut reached = |condition: Term, prefix: Prefix| {
            let undefined = terms.any([
                ub[prefix.ub],
                excluded[prefix.excluded],
                violated[prefix.loops],
            ]);
            terms.unless(condition, undefined)
        };
        let guards = |host: &Loop| Guards {
            entry: reached(host.entered, host.before_entry),
            repeat: reached(host.repeats, host.before_repeat),
        };
        loops.iter().map(guards).collect()
    }

    /// When a class does not move as it is taken to.
    fn strays(&self, terms: &mut Terms, guards: Guards, class: &Class<'_>) -> Term {
        let leader = class.slots[0];
        let expected = match class.motion {
            Motion::Constant => leader.initial.clone(),
            Motion::Counter(stride) => Datum::from(Lane {
                bits: terms.add(leader.state.scalar().bits, stride),
                ..leader.initial.scalar()
            }),
            Motion::Any => return Term::FALSE,
        };
        let strays = differ(terms, leader.next, &expected, self.may_decay(class));
        goal::when(terms, guards.repeat, strays)
    }

    /// When `slot` parts from `leader`, on entry or on going round.
    fn parts(
        &self,
        terms: &mut Terms,
        guards: Guards,
        class: &Class<'_>,
        [leader, slot]: [Slot<'_>; 2],
    ) -> Term {
        let is_loose = self.is_loose(class, leader, slot);
        let on_entry = differ(terms, leader.initial, slot.initial, is_loose);
        let on_repeat = differ(terms, leader.next, slot.next, is_loose);
        guards.fails(terms, on_entry, on_repeat)
    }

    fn is_broken(&self, terms: &mut Terms, guards: &[Guards]) -> Term {
        let mut failures = Vec::new();
        for class in &self.classes {
            let guards = guards[class.host];
            for &slot in &class.slots[1..] {
                failures.push(self.parts(terms, guards, class, [class.slots[0], slot]));
            }
            failures.push(self.strays(terms, guards, class));
        }
        failures.extend(self.facts.iter().map(|fact| fact.fails(terms, guards)));
        failures.extend(
            self.contents
                .iter()
                .map(|&(host, pair)| guards[host].parts(terms, pair)),
        );
        terms.any(failures)
    }

    /// Splits the classes whose slots part ways; or else loosens the motions that are wrong; or else
    /// drops the facts that fail; or else the pairs of contents. Only one of these, since each judges states that the last relates.
    fn weaken(
        &mut self,
        terms: &mut Terms,
        guards: &[Guards],
        holds: &mut dyn FnMut(&mut Terms, Term) -> bool,
    ) {
        let mut classes = Vec::new();
        for class in &self.classes {
            let stays = |leader, slot| {
                let parts = self.parts(terms, guards[class.host], class, [leader, slot]);
                !holds(terms, parts)
            };
            // A counter's stride is its leader's, so a class that splits starts again.
            let groups = group(class.slots.iter().copied(), stays);
            let is_split_counter = groups.len() > 1 && matches!(class.motion, Motion::Counter(_));
            let motion = if is_split_counter {
                Motion::Constant
            } else {
                class.motion
            };
            classes.extend(groups.into_iter().map(|slots| Class {
                slots,
                motion,
                ..*class
            }));
        }
        let mut is_weaker = classes.len() > self.classes.len();
        for class in classes
            .iter_mut()
            .filter(|_| !is_weaker)
            .collect::<Vec<_>>()
        {
            let strays = self.strays(terms, guards[class.host], class);
            if holds(terms, strays) {
                let counters = self
                    .counters
                    .as_ref()
                    .filter(|_| class.motion == Motion::Constant);
                let stride = counters.and_then(|counters| counters.stride(class.slots[0].state));
                class.motion = stride.map_or(Motion::Any, Motion::Counter);
                is_weaker = true;
            }
        }
        self.classes = classes;
        let facts = self.facts.len();
        self.facts.retain(|fact| {
            let fails = fact.fails(terms, guards);
            is_weaker || !holds(terms, fails)
        });
        is_weaker |= self.facts.len() < facts;
        self.contents.retain(|&(host, pair)| {
            let parts = guards[host].parts(terms, pair);
            is_weaker || !holds(terms, parts)
        });
    }
}

impl Guards {
    /// When the contents of *after* do not refine those of *before*.
    fn parts(self, terms: &mut Terms, [before, after]: Pair<'_>) -> Term {
        let on_entry = goal::fails_to_refine(terms, &before.initial, &after.initial);
        let on_repeat = goal::fails_to_refine(terms, &before.next, &after.next);
        self.fails(terms, on_entry, on_repeat)
    }

    fn fails(self, terms: &mut Terms, on_entry: Term, on_repeat: Term) -> Term {
        let on_entry = goal::when(terms, self.entry, on_entry);
        let on_repeat = goal::when(terms, self.repeat, on_repeat);
        terms.any([on_entry, on_repeat])
    }
}

impl Fact {
    fn fails(&self, terms: &mut Terms, guards: &[Guards]) -> Term {
        let [on_entry, on_repeat] = [self.initially, self.next].map(|holds| terms.not(holds));
        guards[self.host].fails(terms, on_entry, on_repeat)
    }
}

fn slots(of: &Loop, is_after: bool) -> Vec<Slot<'_>> {
    let values = of.initial.iter().zip(&of.state).zip(&of.next);
    let slot = |((initial, state), next)| Slot {
        is_after,
        initial,
        state,
        next,
    };
    values.map(slot).collect()
}

fn same_widths(terms: &Terms, first: Slot<'_>, second: Slot<'_>) -> bool {
    let [first, second] = [first, second].map(|slot| slot.state.lanes().iter());
    let width = |lane: &Lane| terms.width(lane.bits);
    first.map(width).eq(second.map(width))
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
