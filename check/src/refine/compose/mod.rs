//! Composes a proof from the neighbourhoods that a rewrite changed.
//!
//! *Before* is rebuilt from its inputs up, so that each of its values becomes the very term that
//! *after* has for it. An op that is the same on both sides, on operands that were merged, then
//! builds the same term again and costs nothing. Three kinds of step do this, and each is sound:
//!
//! - A choice of *before* is replaced by a choice of *after*, by a constant, or by a function of
//!   what is known at that point (Skolemization). *Before* only needs some way of choosing.
//! - An opaque function on an argument that *after* also gives it takes the result that it has there.
//! - A value is replaced by one of *after*, or by an operand, that is equal to it on all inputs.
//!   Normal forms show that, or else a lemma about the few ops in which the two differ. Where the op
//!   may give every NaN that the other value can be, they need only be equal as numbers.
//!
//! So the rebuilt goal is the original one under one way of choosing, and if it is impossible then
//! *after* refines *before*. Poison is a term of its own and is never merged: whether it only
//! shrinks is left to the goal. A wrong guess here loses a proof and nothing else.

mod lemma;
mod sites;

use foldcheck_semantics::symbolic::Choice;
use foldcheck_semantics::term::{Term, Terms};
use rustc_hash::{FxHashMap, FxHashSet};

use super::choices::{choices, may_follow};
use super::session::{Runs, Session, Substitution};
use crate::{Engine, Method};
use sites::{Class, Resemblance, Site, SiteKind, group_by, sites};

const MAX_FAILED_LEMMAS: usize = 8;

/// Substitutions that are applied one after another. Each remembers the terms that it has rebuilt.
#[derive(Default)]
pub(super) struct Alignment {
    pub stages: Vec<Substitution>,
}

impl Alignment {
    pub fn image(&mut self, terms: &mut Terms, term: Term) -> Term {
        let stages = self.stages.iter_mut();
        stages.fold(term, |term, images| rewrite(terms, images, term))
    }
}

pub(super) fn rewrite(terms: &mut Terms, images: &mut Substitution, root: Term) -> Term {
    terms.rebuild(&terms.cone(&[root], images), images);
    *images.get(&root).unwrap_or(&root)
}

/// A substitution that rebuilds *before* on the terms of *after*, as far as `goal` reads them.
#[derive(Default)]
pub(super) struct Composition {
    pub images: Substitution,
    /// The dearest rung that a lemma needed.
    pub method: Method,
}

/// `partners` gives, for each loop of *after*, the loop of *before* that it runs in step with, and
/// `in_step` relates their values. The result applies after `in_step`.
pub(super) fn compose(
    session: &mut Session<'_>,
    runs: &Runs,
    partners: &[usize],
    in_step: &mut Alignment,
    goal: Term,
) -> Composition {
    match runs.needs_composing() && goal != Term::FALSE {
        true => compose_anyway(session, runs, partners, in_step, goal),
        false => Composition::default(),
    }
}

/// As [`compose`], even for runs that have no choices.
pub(super) fn compose_anyway(
    session: &mut Session<'_>,
    runs: &Runs,
    partners: &[usize],
    in_step: &mut Alignment,
    goal: Term,
) -> Composition {
    let mut composition = Composition::default();
    let goal = in_step.image(session.terms, goal);
    let live = session.terms.reachable(&[goal]);
    let [before, after] = [
        (session.request.before, &runs.before),
        (session.request.after, &runs.after),
    ]
    .map(|(function, run)| sites(session, function, run, in_step, &live));
    // Normal forms alone do for most rewrites. Samples and lemmas are for later attempts.
    let mut resemblance = Resemblance::default();
    for (uses_samples, prefers_operands) in
        [(false, false), (false, true), (true, true), (true, false)]
    {
        if uses_samples && prefers_operands {
            let Some(found) = Resemblance::of(session, &before, &after, partners) else {
                break;
            };
            resemblance = found;
        }
        let mut composer = Composer::new(session, runs, partners, [&before, &after], &resemblance);
        composer.prefers_operands = prefers_operands;
        for site in &before {
            if matches!(site.kind, SiteKind::Value) && composer.session.is_spent() {
                break;
            }
            composer.visit(site);
        }
        // If every op that chooses has its counterpart as it stands, no attempt can do better.
        let is_best = !composer.met_changed_choice && runs.needs_composing();
        composition = composer.composition;
        if is_best
            || session.request.is_unprovable
            || session.is_spent()
            || composition.settles(session, goal)
            || session.is_spent()
        {
            break;
        }
    }
    composition
}

impl Composition {
    /// Whether normalising alone shows that `goal` is impossible, once it is rebuilt.
    pub fn settles(&mut self, session: &mut Session<'_>, goal: Term) -> bool {
        let residual = rewrite(session.terms, &mut self.images, goal);
        session.prover.normalise(session.terms, residual) == Term::FALSE
    }
}

type Table<'c> = FxHashMap<(Class, Term), Vec<&'c Site<'c>>>;

struct OpenChoice<'c> {
    unknown: Term,
    choice: &'c Choice,
    about: Term,
    guess: Term,
    /// The choice of *after* that it follows.
    partner: Option<&'c Site<'c>>,
}

struct Composer<'c, 'a> {
    session: &'c mut Session<'a>,
    partners: &'c [usize],
    after: &'c [Site<'c>],
    resemblance: &'c Resemblance<'c>,
    by_key: Table<'c>,
    /// Made when the first key is not found as it stands.
    by_normal_key: Option<Table<'c>>,
    values: FxHashMap<Term, &'c Site<'c>>,
    /// The sites of *before*, if some term stands for many values and choices must be made in time.
    own_sites: Option<FxHashMap<Term, SiteKind<'c>>>,
    composition: Composition,
    /// The choices and values of *after* that are some site's counterpart already.
    taken: FxHashSet<Term>,
    /// The choices made since the last value. Only `trail` depends on them.
    open: Vec<OpenChoice<'c>>,
    trail: Vec<Term>,
    /// An op that equals one of its operands may have been removed, or kept. This takes it as removed.
    prefers_operands: bool,
    /// Whether some op that chooses, or some opaque function, has no counterpart as it stands.
    met_changed_choice: bool,
    /// For how many more values the lemmas may come to nothing.
    lemmas_left: usize,
}

impl<'c, 'a> Composer<'c, 'a> {
    fn new(
        session: &'c mut Session<'a>,
        runs: &Runs,
        partners: &'c [usize],
        [before, after]: [&'c [Site<'c>]; 2],
        resemblance: &'c Resemblance<'c>,
    ) -> Self {
        let own_sites = runs.stand_for_many().then(|| {
            before
                .iter()
                .rev()
                .map(|site| (site.term, site.kind))
                .collect()
        });
        let terms = &mut *session.terms;
        let zero = |(unknown, _)| (unknown, terms.int_like(unknown, 0));
        let images = choices(&runs.before).map(zero).collect();
        let is_value = |site: &&Site<'_>| matches!(site.kind, SiteKind::Value);
        Composer {
            by_key: group_by(
                after
                    .iter()
                    .map(|site| ((site.class(terms), site.key), site)),
            ),
            by_normal_key: None,
            values: after
                .iter()
                .filter(is_value)
                .map(|site| (site.term, site))
                .collect(),
            own_sites,
            composition: Composition {
                images,
                method: Method::Identity,
            },
            session,
            partners,
            after,
            resemblance,
            taken: FxHashSet::default(),
            open: Vec::new(),
            trail: Vec::new(),
            prefers_operands: false,
            met_changed_choice: false,
            lemmas_left: if resemblance.is_empty() {
                0
            } else {
                MAX_FAILED_LEMMAS
            },
        }
    }

    fn visit(&mut self, site: &Site<'c>) {
        match site.kind {
            SiteKind::Choice(choice) => {
                let partner = self.partner(site, choice);
                let guess = partner.map_or_else(
                    || self.session.terms.int_like(site.term, 0),
                    |partner| partner.term,
                );
                self.composition.images.insert(site.term, guess);
                self.open.push(OpenChoice {
                    unknown: site.term,
                    about: site.key,
                    partner,
                    choice,
                    guess,
                });
                return;
            }
            _ if self.session.request.options.engine == Engine::Smt => {}
            SiteKind::Application(_) => match self.counterparts(site).first() {
                Some(other) => drop(self.composition.images.insert(site.term, other.term)),
                None => self.met_changed_choice = true,
            },
            SiteKind::Value => {
                let image = self.image(site.term);
                if self.values.contains_key(&image) {
                    self.taken.insert(image);
                } else {
                    self.met_changed_choice |= !self.open.is_empty();
                    self.merge(site);
                }
            }
        }
        self.taken
            .extend(self.open.drain(..).map(|open| open.guess));
        self.trail.clear();
    }

    fn image(&mut self, root: Term) -> Term {
        let (terms, images) = (&mut *self.session.terms, &mut self.composition.images);
        let cone = terms.cone(&[root], images);
        terms.rebuild(&cone, images);
        self.trail.extend(cone);
        *images.get(&root).unwrap_or(&root)
    }

    fn normal(&mut self, term: Term) -> Term {
        self.session.prover.normalise(self.session.terms, term)
    }

    /// The sites of *after* whose keys equal that of `site` on all inputs, as far as is plain.
    fn counterparts(&mut self, site: &Site<'_>) -> Vec<&'c Site<'c>> {
        let (class, key) = (site.class(self.session.terms), self.image(site.key));
        if let Some(found) = self.by_key.get(&(class, key)) {
            return found.clone();
        }
        let Session { terms, prover, .. } = &mut *self.session;
        let table = self.by_normal_key.get_or_insert_with(|| {
            let entry =
                |site: &'c Site<'c>| ((site.class(terms), prover.normalise(terms, site.key)), site);
            group_by(self.after.iter().map(entry))
        });
        let found = table.get(&(class, prover.normalise(terms, key)));
        found.cloned().unwrap_or_default()
    }

    /// The choice of *after* to follow. Where copies of an op were merged, the later
    /// ones follow the last that is left.
    fn partner(&mut self, site: &Site<'_>, choice: &Choice) -> Option<&'c Site<'c>> {
        let mut others = self.counterparts(site);
        others.retain(|other| matches!(other.kind, SiteKind::Choice(other) if may_follow(choice, other, self.partners)));
        let is_free = |other: &&&Site<'_>| {
            !self.taken.contains(&other.term)
                && self.open.iter().all(|open| open.guess != other.term)
        };
        let other = others.iter().find(is_free).or(others.last());
        other.or(self.resemblance.like(site.term).first()).copied()
    }
}
