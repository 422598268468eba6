//! Finds out in about one run whether a command does something of its own to our programs.
//!
//! Every command gets the same samples. Most leave them alone, and many only fold them, as any pass
//! does that applies patterns. So a result counts only if few other passes have given it too.

use std::collections::{BTreeSet, VecDeque};
use std::hash::BuildHasher;
use std::sync::{Mutex, MutexGuard};

use foldcheck_check::{Engine, Verdict, check_pair, pair_by_name};
use foldcheck_generate::specimen::{Specimen, defined_functions};
use foldcheck_ir::{Module, PrintOptions, Source, SymbolTables};
use foldcheck_semantics::Program;
use foldcheck_tool::harness::{Error, Harness};
use foldcheck_tool::{EMPTY_FUNCTION, Fault, TimeLimit, Tool, bisect};
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::campaign::{Fuzz, Programs};

/// The most runs for one command. Samples are halved to get past those that it fails on.
const MAX_RUNS: usize = 16;

/// A result is nothing special once this many other passes have given it.
const COMMON_PASSES: usize = 2;

/// How many changed samples of each family are checked.
const CHECKS_PER_FAMILY: usize = 6;

/// Stands for every pass among those that gave a result: the tool gives it with no pass at all.
const NO_PASS: usize = usize::MAX;

struct Sample {
    name: String,
    text: String,
    family: usize,
    dialects: BTreeSet<&'static str>,
}

/// What a command did to the samples of one family.
#[derive(Clone, Copy, Debug, Default)]
pub struct Effect {
    /// Those that it changed in a way of its own.
    pub changed: usize,
    /// Of those that were checked, the ones whose ops all have a meaning.
    pub judged: usize,
    pub refuted: usize,
    /// Those that are among some on which it failed.
    pub unseen: usize,
}

#[derive(Default)]
pub struct Surveyed {
    /// By family. Empty if the command fails on any program, or prints other things.
    pub effects: Vec<Effect>,
    pub runs: usize,
}

#[derive(Default)]
struct Seen {
    outputs: FxHashSet<u64>,
    /// The passes that have printed each function.
    functions: FxHashMap<u64, Vec<usize>>,
}

pub struct Survey<'a> {
    harness: Harness<'a>,
    families: usize,
    samples: Vec<Sample>,
    before: Module,
    seen: Mutex<Seen>,
}

impl<'a> Survey<'a> {
    /// The samples are some `batches` of `programs`, without those on which `folder` fails: a fault
    /// in a fold would be held against every pass that folds.
    pub fn new(
        harness: &Harness<'a>,
        folder: &Tool,
        programs: &Fuzz,
        batches: u64,
    ) -> Result<Self, Error> {
        let mut harness = harness.for_searching();
        harness.options.engine = Engine::Screening;
        let mut before = Module::new(&harness.semantics.context());
        for batch in 0..batches {
            programs.append(batch, &mut before);
        }
        let mut symbols = SymbolTables::default();
        let sample = |function| {
            let specimen = Specimen::extract(&before, function, &mut symbols);
            let definitions = specimen.ops().into_iter();
            let definitions = definitions.filter_map(|op| specimen.module.def(op));
            Some(Sample {
                name: specimen.name().to_owned(),
                text: specimen.text(),
                family: programs.family_of(specimen.name())?,
                dialects: definitions.map(|def| def.dialect()).collect(),
            })
        };
        let functions = defined_functions(&before).filter(|&op| before.is_public(op));
        let mut samples: Vec<Sample> = functions.filter_map(sample).collect();
        samples.sort_by_key(|sample| sample.family);
        let texts: Vec<String> = samples.iter().map(|sample| sample.text.clone()).collect();
        let mut faulty = FxHashSet::default();
        for (position, _) in folder.sift(&texts, usize::MAX)?.unwrap_or_default().faults {
            faulty.insert(samples[position].name.clone());
        }
        samples.retain(|sample| !faulty.contains(&sample.name));
        let survey = Self {
            families: programs.family_count(),
            samples,
            before,
            seen: Mutex::default(),
            harness,
        };
        survey.run(&survey.harness.tool, NO_PASS, COMMON_PASSES)?;
        Ok(survey)
    }

    /// For each family, the share of its samples that have an op of one of these dialects.
    pub fn shares_with(&self, dialects: &[&str]) -> Vec<f64> {
        let mut shares = vec![0.0; self.families];
        for samples in self.samples.chunk_by(|one, next| one.family == next.family) {
            let has_one =
                |sample: &&Sample| dialects.iter().any(|&it| sample.dialects.contains(it));
            let count = samples.iter().filter(has_one).count();
            shares[samples[0].family] = count as f64 / samples.len() as f64;
        }
        shares
    }

    /// Surveys a command that runs the pass with this number, with some options.
    pub fn of_pass(&self, tool: &Tool, pass: usize) -> Result<Surveyed, Error> {
        self.run(tool, pass, COMMON_PASSES)
    }

    /// Surveys several passes in a row. Only what no other command has given is their own.
    pub fn of_pipeline(&self, tool: &Tool, last_pass: usize) -> Result<Surveyed, Error> {
        self.run(tool, last_pass, 1)
    }

    fn seen(&self) -> MutexGuard<'_, Seen> {
        self.seen.lock().expect("no insertion panics")
    }

    fn run(&self, tool: &Tool, pass: usize, common: usize) -> Result<Surveyed, Error> {
        let mut effects = vec![Effect::default(); self.families];
        let mut groups = VecDeque::from([Vec::from_iter(&self.samples)]);
        let (mut runs, mut unseen) = (0, Vec::new());
        while let Some(group) = groups.pop_front() {
            if runs == MAX_RUNS {
                unseen.extend(group);
                continue;
            }
            runs += 1;
            let input: String = group.iter().map(|sample| &*sample.text).collect();
            let fault = match tool.run(&input, TimeLimit::Short)? {
                Ok(output) if !self.seen().outputs.insert(FxBuildHasher.hash_one(&output)) => {
                    continue;
                }
                Ok(output) => match self.read(output) {
                    Some(after) => {
                        self.compare(&group, &after, (pass, common), &mut effects);
                        continue;
                    }
                    None => None,
                },
                Err(fault) => Some(fault),
            };
            if runs == 1 && !self.works(tool)? {
                let effects = Vec::new();
                return Ok(Surveyed { effects, runs });
            }
            let (named, rest) = split_at_errors(group, fault.as_ref());
            match (named.len(), rest.len()) {
                (_, 0) => {}
                (0, 1) => unseen.extend(rest),
                // A pass that stops at its first error may have many more.
                (0 | 1, _) => groups.extend(bisect::halves(&rest).map(Vec::from)),
                _ => groups.push_back(rest),
            }
            unseen.extend(named);
        }
        for sample in unseen {
            effects[sample.family].unseen += 1;
        }
        Ok(Surveyed { effects, runs })
    }

    fn read(&self, output: String) -> Option<Module> {
        let output = Source::new("the tool's output", output);
        let after = self.harness.read_output(self.before.context(), &output);
        after.ok()
    }

    /// Whether the command prints a program, and nothing else, for a function that does nothing.
    fn works(&self, tool: &Tool) -> Result<bool, Error> {
        let output = tool.run(EMPTY_FUNCTION, TimeLimit::Short)?;
        Ok(output.is_ok_and(|output| self.read(output).is_some()))
    }

    fn compare(
        &self,
        group: &[&Sample],
        after: &Module,
        (pass, common): (usize, usize),
        effects: &mut [Effect],
    ) {
        let families: FxHashMap<&str, usize> = (group.iter())
            .map(|sample| (&*sample.name, sample.family))
            .collect();
        let [old, new] = [&self.before, after].map(|it| Program::new(it, self.harness.semantics));
        for pair in pair_by_name(&self.before, after) {
            let (Some(&family), Some(function)) = (families.get(&*pair.name), pair.after) else {
                continue;
            };
            let text = foldcheck_ir::print_op(after, function, &PrintOptions::default());
            let mut seen = self.seen();
            let key = FxBuildHasher.hash_one(text);
            let passes = seen.functions.entry(key).or_default();
            if passes.len() >= common || passes.iter().any(|it| [pass, NO_PASS].contains(it)) {
                continue;
            }
            passes.push(pass);
            drop(seen);
            let effect = &mut effects[family];
            effect.changed += 1;
            if effect.changed <= CHECKS_PER_FAMILY && pass != NO_PASS {
                // An internal error is left for the campaign to meet, which reports it.
                let report = check_pair(&old, &new, &pair, &self.harness.options);
                let verdict = report.ok().map(|report| report.verdict);
                effect.judged += usize::from(!matches!(verdict, Some(Verdict::Unsupported { .. })));
                effect.refuted += usize::from(verdict.is_some_and(|it| it.is_failure()));
            }
        }
    }
}

/// The samples at which the tool reported errors, and the others.
fn split_at_errors<'s>(
    group: Vec<&'s Sample>,
    fault: Option<&Fault>,
) -> (Vec<&'s Sample>, Vec<&'s Sample>) {
    let errors = fault.into_iter().flat_map(|fault| &fault.errors);
    let lines: BTreeSet<usize> = errors.map(|&(line, _)| line).collect();
    let mut next_line = 1;
    group.into_iter().partition(|sample| {
        let first_line = next_line;
        next_line += sample.text.lines().count();
        lines.range(first_line..next_line).next().is_some()
    })
}
