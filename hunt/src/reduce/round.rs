//! Tries one round of candidates, with as few runs and checks as will do.

use std::time::{Duration, Instant};

use foldcheck_check::{Binding, Engine, Options, Pair, Verdict, check_pair, pair_by_name};
use foldcheck_semantics::Program;
use foldcheck_tool::harness::{Error, Harness, Part};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::grade::{Grade, tamed};
use super::search::Candidate;
use super::{Change, Symptom, batch};

/// The most work that a quick check gets.
const QUICK_EFFORT: Duration = Duration::from_millis(10);

/// Candidates are checked this many at a time, until this many have failed.
const CHECKED_AT_ONCE: usize = 16;
const ENOUGH_FAILURES: usize = 16;

/// What one search asks of a round.
pub struct Entry {
    pub symptom: Symptom,
    /// How its best program is miscompiled, or else that program.
    pub shown: Option<Shown>,
    pub original: Option<Candidate>,
    pub candidates: Vec<Candidate>,
}

impl Entry {
    pub fn is_empty(&self) -> bool {
        self.original.is_none() && self.candidates.is_empty()
    }
}

/// What became of the candidates of an [`Entry`], by their positions. Some may be in neither list.
#[derive(Default)]
pub struct Tried {
    pub failing: Vec<usize>,
    pub passed: Vec<usize>,
    /// Of the first that failed, or else of the best program.
    pub shown: Option<Shown>,
}

impl Tried {
    fn up_to(first_failing: Option<usize>, count: usize) -> Self {
        Self {
            failing: Vec::from_iter(first_failing),
            passed: Vec::from_iter(0..first_failing.unwrap_or(count)),
            shown: None,
        }
    }
}

/// A miscompilation that a check has shown.
#[derive(Clone)]
pub struct Shown {
    grade: Grade,
    /// The check that it took.
    depth: Depth,
    pub witness: Vec<Binding>,
    pub change: Change,
}

/// How hard a candidate is checked. Most candidates are right, and proving that is wasted time.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Quick,
    Tests,
    Full,
}

impl Depth {
    fn options(self, full: &Options) -> Options {
        let mut options = Options {
            seeks_proofs: self == Depth::Full,
            try_first: None,
            ..full.clone()
        };
        if self == Depth::Quick {
            options.engine = Engine::Screening;
            options.effort = Some(QUICK_EFFORT.min(full.effort.unwrap_or(full.timeout)));
        }
        options
    }
}

/// Runs the candidates of all entries, and finds some that fail, the smallest of them included.
pub fn run(
    harness: &Harness<'_>,
    entries: &[Entry],
    deadline: Option<Instant>,
) -> Result<Vec<Tried>, Error> {
    let refuted = entries.iter().filter(|entry| entry.symptom.is_refuted());
    let shared = refuted.flat_map(|entry| entry.original.iter().chain(&entry.candidates));
    let is_invalid = |entry: &&Entry| matches!(entry.symptom, Symptom::Invalid(_));
    let invalid = entries.iter().filter(is_invalid);
    let lists = Vec::from_iter(invalid.map(|entry| (&entry.symptom, &entry.candidates[..])));
    let (parts, firsts) = rayon::join(
        || batch::compile(harness, shared.collect()),
        || batch::first_invalid(harness, &lists),
    );
    let (parts, mut firsts) = (parts?, firsts?.into_iter());
    let firsts = Vec::from_iter(
        entries
            .iter()
            .map(|entry| is_invalid(&entry).then(|| firsts.next())??),
    );
    let results = Results::new(harness, &parts, deadline);
    let search = |(entry, first_invalid): (&Entry, Option<usize>)| {
        let first = match entry.symptom {
            Symptom::Refuted(_) => return results.miscompiled(entry),
            Symptom::Invalid(_) => first_invalid,
            _ => batch::first_fatal(harness, &entry.candidates, &entry.symptom)?,
        };
        Ok(Tried::up_to(first, entry.candidates.len()))
    };
    entries.par_iter().zip(firsts).map(search).collect()
}

/// What a check made of a candidate.
enum Answer {
    Fails(Shown),
    Passes,
    /// A deeper check may yet find that it fails.
    Open,
}

/// What the tool made of each candidate. One is only checked when it is asked about.
struct Results<'a> {
    options: Options,
    deadline: Option<Instant>,
    programs: Vec<[Program<'a>; 2]>,
    compiled: FxHashMap<String, (usize, Pair)>,
}

impl<'a> Results<'a> {
    fn new(harness: &Harness<'a>, parts: &'a [Part], deadline: Option<Instant>) -> Self {
        let mut results = Self {
            options: harness.options.clone(),
            deadline,
            programs: Vec::new(),
            compiled: FxHashMap::default(),
        };
        for part in parts {
            if let Part::Compiled { sides, .. } = part {
                let (index, pairs) = (
                    results.programs.len(),
                    pair_by_name(&sides.before, &sides.after),
                );
                results.compiled.extend(
                    pairs
                        .into_iter()
                        .map(|pair| (pair.name.clone(), (index, pair))),
                );
                let both = [&sides.before, &sides.after];
                results
                    .programs
                    .push(both.map(|side| Program::new(side, harness.semantics)));
            }
        }
        results
    }

    fn is_late(&self) -> bool {
        self.deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
    }

    fn miscompiled(&self, entry: &Entry) -> Result<Tried, Error> {
        let Entry {
            symptom,
            candidates,
            ..
        } = entry;
        let mut best = entry.shown.clone();
        for depth in [Depth::Quick, Depth::Tests, Depth::Full] {
            if let (Some(original), None) = (&entry.original, &best)
                && let Answer::Fails(shown) =
                    self.check(original, symptom, Grade::default(), depth)?
            {
                best = Some(shown);
            }
        }
        let floor = best.as_ref().map_or(Grade::default(), |best| best.grade);
        let (mut tried, mut open) = (Tried::default(), Vec::new());
        for (number, some) in candidates.chunks(CHECKED_AT_ONCE).enumerate() {
            if tried.failing.len() >= ENOUGH_FAILURES || self.is_late() {
                break;
            }
            let answers = some
                .par_iter()
                .map(|one| self.check(one, symptom, floor, Depth::Quick));
            let answers: Vec<Answer> = answers.collect::<Result<_, _>>()?;
            for (position, answer) in (number * CHECKED_AT_ONCE..).zip(answers) {
                match answer {
                    Answer::Fails(shown) => {
                        tried.failing.push(position);
                        tried.shown.get_or_insert(shown);
                    }
                    Answer::Passes => tried.passed.push(position),
                    Answer::Open => open.push(position),
                }
            }
        }
        let needed = best.as_ref().map_or(Depth::Full, |best| best.depth);
        for position in open {
            let candidate = &candidates[position];
            // Sampling finds a fault in scalars by luck, and the whole ladder is cheap on them.
            let depth = if candidate.specimen.has_arrays() {
                needed
            } else {
                Depth::Full
            };
            if depth != Depth::Quick && (!tried.failing.is_empty() || self.is_late()) {
                continue;
            }
            let deeper =
                (depth != Depth::Quick).then(|| self.check(candidate, symptom, floor, depth));
            match deeper.transpose()? {
                Some(Answer::Fails(shown)) => {
                    (tried.failing, tried.shown) = (vec![position], Some(shown))
                }
                _ => tried.passed.push(position),
            }
        }
        tried.shown = tried.shown.or(best);
        Ok(tried)
    }

    fn check(
        &self,
        candidate: &Candidate,
        symptom: &Symptom,
        floor: Grade,
        depth: Depth,
    ) -> Result<Answer, Error> {
        let specimen = &candidate.specimen;
        let Some((index, pair)) = self.compiled.get(specimen.name()) else {
            return Ok(Answer::Passes);
        };
        let ([before, after], mut options) = (&self.programs[*index], depth.options(&self.options));
        let graded = |verdict: Verdict| {
            let found = verdict
                .counterexample()
                .filter(|_| symptom.is_shown_by(&verdict))?;
            Some((Grade::of(specimen, found), found.arguments.clone()))
        };
        let verdict = check_pair(before, after, pair, &options)?.verdict;
        let otherwise = if verdict.is_proved() {
            Answer::Passes
        } else {
            Answer::Open
        };
        let Some((mut grade, mut witness)) = graded(verdict) else {
            return Ok(otherwise);
        };
        options.try_first = tamed(specimen, &witness);
        if options.try_first.is_some()
            && let Some(better) = graded(check_pair(before, after, pair, &options)?.verdict)
            && better.0.reaches(grade)
        {
            (grade, witness) = better;
        }
        Ok(match pair.before.zip(pair.after) {
            Some((old, new)) if grade.reaches(floor) => Answer::Fails(Shown {
                grade,
                depth,
                witness,
                change: Change::between((before.module(), old), (after.module(), new)),
            }),
            _ => Answer::Passes,
        })
    }
}
