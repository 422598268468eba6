//! Normalisation: rewrites terms bottom-up, so that most equal terms become one term.
//!
//! A [`Simplifier`] may hold assumptions. Each rule replaces a term by one that is equal on every
//! input that satisfies them, so by induction a normal form equals its original on those inputs.
//! Stopping early, at a limit, leaves terms that are equal but less normal. The rules are in
//! [`rules`]; each is named, and a test proves its firings.

mod assume;
mod build;
mod facts;
mod range;
mod rules;
mod sum;
#[cfg(test)]
mod tests;

use std::time::Instant;

use cranelift_entity::EntityRef;
use foldcheck_semantics::term::{Node, Prim, Term, Terms};
use rustc_hash::FxHashMap;

use assume::Assumed;
pub(crate) use assume::range_check;
pub(crate) use facts::Facts;
pub(crate) use range::{MAX_TRACKED_WIDTH, Range};

/// How deeply rules may call rules. Past it a node is left as it is, which bounds the stack.
const MAX_RULE_DEPTH: u32 = 96;

/// No rule is tried, and no rung begun, once the graph has this many terms. That bounds the memory.
pub(crate) const MAX_GRAPH_TERMS: usize = 3_500_000;

const STEPS_PER_LOOK_AT_CLOCK: u64 = 1 << 14;

/// What is remembered of one term.
#[derive(Clone, Copy)]
struct Entry {
    /// The entry counts only while this is the simplifier's epoch.
    epoch: u32,
    normal: Term,
    /// An index into the simplifier's facts, or `NO_FACTS`.
    facts: u32,
}

const NO_FACTS: u32 = u32::MAX;
const STALE: Entry = Entry {
    epoch: u32::MAX,
    normal: Term::FALSE,
    facts: NO_FACTS,
};

/// Normal forms of the terms of one graph.
#[derive(Default)]
pub(crate) struct Simplifier {
    entries: Vec<Entry>,
    facts: Vec<Facts>,
    epoch: u32,
    assumed: FxHashMap<Term, Assumed>,
    stack: Vec<Term>,
    steps: u64,
    /// The step, and the time, after which no rule is tried.
    limit: Option<(u64, Instant)>,
    next_look_at_clock: u64,
    #[cfg(test)]
    firings: Vec<tests::Firing>,
}

impl Simplifier {
    /// Forgets every assumption and every term.
    pub fn reset(&mut self) {
        self.assumed.clear();
        self.refresh();
    }

    /// Forgets the normal forms, so that later ones profit from all assumptions made so far.
    pub fn refresh(&mut self) {
        self.facts.clear();
        self.epoch += 1;
        if self.epoch == STALE.epoch {
            self.entries.clear();
            self.epoch = 0;
        }
    }

    /// How many nodes have been visited so far: a measure of work that repeats from run to run.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// After this many more steps, or at `deadline`, leaves nodes as they are. Rules that push
    /// through choices can take exponential time on deep ones.
    pub fn allow(&mut self, steps: u64, deadline: Instant) {
        self.limit = Some((self.steps.saturating_add(steps), deadline));
    }

    fn is_spent(&mut self) -> bool {
        let Some((last_step, deadline)) = &mut self.limit else {
            return false;
        };
        if self.steps >= self.next_look_at_clock {
            self.next_look_at_clock = self.steps + STEPS_PER_LOOK_AT_CLOCK;
            if Instant::now() > *deadline {
                *last_step = 0;
            }
        }
        self.steps > *last_step
    }

    pub fn normalise(&mut self, terms: &mut Terms, term: Term) -> Term {
        self.rewriter(terms).normalise(term)
    }

    /// Assumes a condition in normal form. Terms normalised earlier profit only after a refresh.
    pub fn assume(&mut self, terms: &mut Terms, condition: Term) {
        self.rewriter(terms).assume(condition);
    }

    /// What is known of a term in normal form; nothing past [`MAX_TRACKED_WIDTH`].
    pub fn facts(&self, terms: &Terms, term: Term) -> Option<Facts> {
        let width = terms.width(term);
        if !(1..=MAX_TRACKED_WIDTH).contains(&width) {
            return None;
        }
        if let Some(value) = terms.as_constant(term) {
            return Some(Facts::exactly(width, value.low_u128()));
        }
        let known = self
            .entry(term)
            .and_then(|entry| self.facts.get(entry.facts as usize));
        Some(known.copied().unwrap_or_else(|| Facts::nothing(width)))
    }

    fn rewriter<'a>(&'a mut self, terms: &'a mut Terms) -> Rewriter<'a> {
        Rewriter {
            terms,
            state: self,
            depth: 0,
        }
    }

    fn entry(&self, term: Term) -> Option<&Entry> {
        self.entries
            .get(term.index())
            .filter(|entry| entry.epoch == self.epoch)
    }

    fn entry_mut(&mut self, term: Term) -> &mut Entry {
        if term.index() >= self.entries.len() {
            self.entries.resize(term.index() + 1, STALE);
        }
        let entry = &mut self.entries[term.index()];
        if entry.epoch != self.epoch {
            *entry = Entry {
                epoch: self.epoch,
                normal: term,
                facts: NO_FACTS,
            };
        }
        entry
    }

    fn normal(&self, term: Term) -> Option<Term> {
        self.entry(term).map(|entry| entry.normal)
    }

    fn set_facts(&mut self, term: Term, facts: Facts) {
        self.entry_mut(term).facts = self.facts.len() as u32;
        self.facts.push(facts);
    }
}

/// A simplifier at work on a graph. Its constructors take and give normal forms.
struct Rewriter<'a> {
    terms: &'a mut Terms,
    state: &'a mut Simplifier,
    depth: u32,
}

impl Rewriter<'_> {
    fn normalise(&mut self, root: Term) -> Term {
        let floor = self.state.stack.len();
        self.state.stack.push(root);
        while self.state.stack.len() > floor {
            let term = self.state.stack[self.state.stack.len() - 1];
            if self.state.normal(term).is_some() || self.visit(term) {
                self.state.stack.pop();
            }
        }
        self.state.normal(root).expect("the root was visited")
    }

    /// Normalises `term` if the arguments it needs are done, and otherwise asks for the next one.
    fn visit(&mut self, term: Term) -> bool {
        self.state.steps += 1;
        let node = self.terms.node(term);
        // A goal has its claim last. If that is false, what it assumes need not be looked at.
        if let (Prim::And, 1, &[_, claim]) = (node.prim, node.width, node.args()) {
            match self.state.normal(claim) {
                Some(Term::FALSE) => {
                    self.remember(term, Term::FALSE);
                    return true;
                }
                Some(_) => {}
                None => {
                    self.state.stack.push(claim);
                    return false;
                }
            }
        }
        let mut args = [Term::FALSE; 3];
        for (position, &arg) in node.args().iter().enumerate() {
            if let Some(result) = self.short_circuit(node, &args[..position]) {
                self.remember(term, result);
                return true;
            }
            let Some(normal) = self.state.normal(arg) else {
                self.state.stack.push(arg);
                return false;
            };
            args[position] = normal;
        }
        let args = &args[..node.args().len()];
        if args == node.args() {
            self.rewrite(term);
        } else {
            let result = self.apply(node.prim, args, node.width);
            self.remember(term, result);
        }
        true
    }

    /// The result of a node that does not depend on the arguments after `done`.
    fn short_circuit(&self, node: Node, done: &[Term]) -> Option<Term> {
        match (node.prim, done) {
            (Prim::Eq, []) if node.args()[0] == node.args()[1] => Some(Term::TRUE),
            (Prim::And, [Term::FALSE]) | (Prim::Or, [Term::TRUE]) => Some(done[0]),
            _ => None,
        }
    }

    /// The normal form of `prim(args)`.
    fn apply(&mut self, prim: Prim, args: &[Term], width: u32) -> Term {
        let term = self.terms.apply(prim, args, width);
        self.state
            .normal(term)
            .unwrap_or_else(|| self.rewrite(term))
    }

    /// `prim(args)` with no rule tried, for a rule that has already put it in its final shape.
    fn finished(&mut self, prim: Prim, args: &[Term], width: u32) -> Term {
        let term = self.terms.apply(prim, args, width);
        self.state.normal(term).unwrap_or_else(|| self.settle(term))
    }

    /// Runs the first rule that applies to a term whose arguments are normal.
    fn rewrite(&mut self, term: Term) -> Term {
        self.state.steps += 1;
        let node = self.terms.node(term);
        if node.args().is_empty()
            || self.depth >= MAX_RULE_DEPTH
            || self.terms.size() > MAX_GRAPH_TERMS
            || self.state.is_spent()
        {
            return self.settle(term);
        }
        self.depth += 1;
        let result = rules::for_node(self.terms, node).find_map(|rule| {
            let result = (rule.apply)(self, node)?;
            #[cfg(test)]
            self.state.firings.push(tests::Firing {
                rule: rule.name,
                before: term,
                after: result,
            });
            Some(result)
        });
        self.depth -= 1;
        match result {
            Some(result) => self.remember(term, result),
            None => self.settle(term),
        }
    }

    /// Makes a term its own normal form, unless its facts leave it a single value.
    fn settle(&mut self, term: Term) -> Term {
        let Some(facts) = self.derive_facts(self.terms.node(term)) else {
            return self.remember(term, term);
        };
        if let Some(value) = facts.value() {
            let constant = self.int(facts.range.width, value);
            return self.remember(term, constant);
        }
        self.state.set_facts(term, facts);
        self.remember(term, term)
    }

    fn derive_facts(&self, node: Node) -> Option<Facts> {
        let is_condition = node.width == 1 && !matches!(node.prim, Prim::Extract { .. });
        if is_condition || node.width > MAX_TRACKED_WIDTH {
            return None;
        }
        Some(match *node.args() {
            [condition, then, otherwise] if node.prim == Prim::Ite => {
                let then = self.facts_given(then, condition, true)?;
                then.or(self.facts_given(otherwise, condition, false)?)
            }
            [value] => Facts::of(node.prim, &[self.facts(value)?], node.width),
            [lhs, rhs] => Facts::of(node.prim, &[self.facts(lhs)?, self.facts(rhs)?], node.width),
            _ => return None,
        })
    }

    /// Records that `term` equals `normal`, or whatever the assumptions about `term` make of that.
    fn remember(&mut self, term: Term, normal: Term) -> Term {
        let normal = self.under_assumptions(term, normal);
        self.state.entry_mut(term).normal = normal;
        normal
    }
}
