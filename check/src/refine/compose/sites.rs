//! The terms of a run that may have counterparts on the other side, and guesses at those.

use std::collections::BTreeMap;
use std::hash::Hash;

use cranelift_entity::EntityRef;
use foldcheck_ir::OpKind;
use foldcheck_numbers::FloatFormat;
use foldcheck_semantics::symbolic::{Application, Choice, Nondet, Run};
use foldcheck_semantics::term::{FloatPrim, Prim, Term, Terms};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Alignment;
use crate::Function;
use crate::prover::signatures;
use crate::refine::choices::may_follow;
use crate::refine::session::{Session, Substitution};

/// The samples of each site take 2 kB.
const MAX_SAMPLED_SITES: usize = 40_000;

pub(super) struct Site<'r> {
    pub term: Term,
    /// What the counterpart has in common with it: the subject of a choice, the argument of a
    /// function, or a value with all its NaNs made one.
    pub key: Term,
    pub kind: SiteKind<'r>,
    /// For a value whose NaN is chosen freely, the operands whose payloads it may take.
    pub nan_sources: Option<SmallVec<[Term; 3]>>,
}

#[derive(Clone, Copy)]
pub(super) enum SiteKind<'r> {
    Choice(&'r Choice),
    Application(u32),
    Value,
}

/// Only sites of one class can be counterparts.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Class {
    Choice(OpKind, u32),
    Application(u32),
    Value(u32),
}

impl Site<'_> {
    pub fn class(&self, terms: &Terms) -> Class {
        match self.kind {
            SiteKind::Choice(choice) => Class::Choice(choice.key.op, terms.width(self.term)),
            SiteKind::Application(function) => Class::Application(function),
            SiteKind::Value => Class::Value(terms.width(self.term)),
        }
    }
}

/// The sites of a run that are among the `live` terms, each after all that it depends on.
pub(super) fn sites<'r>(
    session: &mut Session<'_>,
    Function { program, .. }: Function<'_>,
    run: &'r Run,
    in_step: &mut Alignment,
    live: &[Term],
) -> Vec<Site<'r>> {
    let assumptions = session.assumptions();
    let Session {
        terms, environment, ..
    } = session;
    let mut found = BTreeMap::new();
    for &(value, bits) in &run.values {
        let layout = program.layout(program.module().value_type(value), assumptions);
        // Sizes and strides are no elements.
        let layout = layout
            .ok()
            .filter(|layout| layout.element.width() == terms.width(bits));
        let key = layout.map_or(bits, |layout| layout.element.canonical(terms, bits));
        found.insert((bits, true), (key, SiteKind::Value));
    }
    for nondet in &run.nondets {
        let site = match (&nondet.choice, environment.application(nondet.value)) {
            (Some(choice), _) => (choice.key.about, SiteKind::Choice(choice)),
            (_, Some(Application { function, argument })) => {
                (argument, SiteKind::Application(function))
            }
            _ => continue,
        };
        found.insert((nondet.value, false), site);
        // An op of several stages has results inside it, which its expansion has as values.
        if let Some((result, format)) = nan_chosen_by(terms, nondet) {
            let key = terms.float(FloatPrim::Canonical, format, &[result]);
            found
                .entry((result, true))
                .or_insert((key, SiteKind::Value));
        }
    }
    let site = |((original, _), (key, kind))| {
        let mut image = |term| in_step.image(terms, term);
        let term = image(original);
        live.binary_search(&term).ok()?;
        let sources = environment.nan_sources(original);
        Some(Site {
            term,
            key: image(key),
            kind,
            nan_sources: sources.map(|sources| sources.iter().copied().map(image).collect()),
        })
    };
    found.into_iter().filter_map(site).collect()
}

/// The float whose NaN a choice decides, if it decides one. It is built right after the choice.
fn nan_chosen_by(terms: &Terms, nondet: &Nondet) -> Option<(Term, FloatFormat)> {
    let about = nondet.choice.as_ref()?.key.about;
    let later = (nondet.value.index() + 1..terms.size()).map(Term::new);
    let mut own = later.take_while(|&term| terms.as_variable(term).is_none());
    own.find_map(|term| match terms.node(term) {
        node if let Prim::Float(FloatPrim::WithNan, format) = node.prim
            && node.args()[0] == about =>
        {
            Some((term, format))
        }
        _ => None,
    })
}

pub(super) fn group_by<K: Hash + Eq, V>(
    pairs: impl Iterator<Item = (K, V)>,
) -> FxHashMap<K, Vec<V>> {
    let mut groups: FxHashMap<K, Vec<V>> = FxHashMap::default();
    pairs.for_each(|(key, value)| groups.entry(key).or_default().push(value));
    groups
}

/// For each choice and value of *before*, those of *after* that look the same on sample inputs.
/// It sees through the rewrites that normalising does not undo. Nothing trusts it.
#[derive(Default)]
pub(super) struct Resemblance<'s>(FxHashMap<Term, Vec<&'s Site<'s>>>);

impl<'s> Resemblance<'s> {
    pub fn of(
        session: &mut Session<'_>,
        before: &'s [Site<'s>],
        after: &'s [Site<'s>],
        partners: &[usize],
    ) -> Option<Self> {
        if before.len() + after.len() > MAX_SAMPLED_SITES {
            return None;
        }
        let terms = &mut *session.terms;
        let sites = || before.iter().chain(after);
        let is_choice = |site: &&Site<'_>| matches!(site.kind, SiteKind::Choice(_));
        let zero = |site: &Site<'_>| (site.term, terms.int_like(site.term, 0));
        let usual: Substitution = sites().filter(is_choice).map(zero).collect();
        let keys: Vec<Term> = sites().map(|site| site.key).collect();
        let keys = terms.substitute(&keys, &usual);
        let signatures = signatures(terms, &keys, session.request.deadline)?;
        let keyed: Vec<_> = (sites().zip(signatures))
            .map(|(site, signature)| ((site.class(terms), signature), site))
            .collect();
        let (before, after) = keyed.split_at(before.len());
        let [own, others] = [before, after].map(|side| group_by(side.iter().copied()));

        // A choice with no look-alike may be about something that is equal only where it matters.
        // Such choices are paired from the last to the first.
        let is_left = |&&(key, site): &&(_, &Site<'_>)| {
            is_choice(&site) && !(own.contains_key(&key) && others.contains_key(&key))
        };
        let by_class = |&((class, _), site): &((Class, u64), _)| (class, site);
        let mut left = group_by(after.iter().filter(is_left).map(by_class));
        let mut alike = FxHashMap::default();
        for entry @ (key, site) in before.iter().rev() {
            let last = is_left(&entry)
                .then(|| left.get_mut(&key.0)?.pop())
                .flatten();
            let is_allowed = |other: &&Site<'_>| match (site.kind, other.kind) {
                (SiteKind::Choice(own), SiteKind::Choice(other)) => {
                    may_follow(own, other, partners)
                }
                (own, _) => matches!(own, SiteKind::Value),
            };
            let found = others.get(key).into_iter().flatten().copied().chain(last);
            let found: Vec<_> = found.filter(is_allowed).collect();
            if !found.is_empty() {
                alike.insert(site.term, found);
            }
        }
        Some(Resemblance(alike))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn like(&self, term: Term) -> &[&'s Site<'s>] {
        self.0.get(&term).map_or(&[], Vec::as_slice)
    }
}
