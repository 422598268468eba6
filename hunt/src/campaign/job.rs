//! One run of the tool on some batches.

use std::sync::Arc;

use foldcheck_check::{InternalError, Verdict};
use foldcheck_generate::specimen::{Specimen, defined_functions, text_of};
use foldcheck_ir::{CloneMap, InsertPoint, Module, Op, PrintOptions, Source, SymbolTables};
use foldcheck_tool::harness::{self, Error, Harness, Part, Sides, verdict_of};
use foldcheck_tool::{Fault, FaultKind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Programs;
use super::fate::Fate;
use super::feedback::Feedback;
use super::rewrites::{Novelty, Rewrite, Version, words_in};
use crate::findings::coverage::{Counts, Pair, PairCount, pairs_in};
use crate::reduce::{Failing, Symptom};
use crate::shape::{Shape, Similarity};

/// Larger programs are not kept for mutation.
const MAX_EXAMPLE_OPS: usize = 48;

/// After this many crashes and hangs, the rest of a job's programs are not run.
const MAX_FATAL: usize = 12;

/// Bans are lifted from a family of at least this many programs if they would take most of it. They
/// would hide more than they save, and a family that is costly gets few programs anyway.
const MIN_PROGRAMS_TO_LIFT_BANS: usize = 8;

/// Estimated seconds for each op that is made, that goes to or from the tool, and that is checked.
const GENERATION_COST: f64 = 3e-6;
const TOOL_COST: f64 = 5e-6;
const CHECK_COST: f64 = 10e-6;
const SHAPED_OP_SIZE: f64 = 5.0;

/// Estimated seconds for finding which program gave a fault, or for a counterexample.
pub const CRASH_COST: f64 = 0.1;
pub const HANG_COST: f64 = 0.3;
const ERROR_COST: f64 = 0.005;
const COUNTEREXAMPLE_COST: f64 = 0.002;

pub struct Job<'a> {
    pub harness: &'a Harness<'a>,
    pub programs: &'a dyn Programs,
    pub feedback: &'a Feedback,
    pub novelty: &'a Novelty,
    /// Whether a crash or hang has interrupted it before.
    pub is_repeat: bool,
    /// Whether the tool is so likely to fail on some program that a plain run would be wasted.
    pub expects_faults: bool,
}

/// What one program taught.
#[derive(Default)]
pub struct Outcome {
    pub family: Option<usize>,
    pub cost: f64,
    /// What it cost besides, by making the tool fail.
    pub fault_cost: f64,
    /// What the tool did to it, if that could be judged.
    pub rewrite: Option<Rewrite>,
    /// Its text, if it may be worth mutating.
    pub example: Option<String>,
}

#[derive(Default)]
pub struct JobResult {
    /// How many of the batches that were asked for exist.
    pub batches: u64,
    /// Whether it stopped at a crash or hang. Then nothing is counted.
    pub is_interrupted: bool,
    pub has_sifted_out: bool,
    pub counts: Counts,
    pub pairs: FxHashMap<Pair, PairCount>,
    pub failures: Vec<Failing>,
    /// The ops that the tool complained about.
    pub rejected: Vec<Shape>,
    pub outcomes: Vec<Outcome>,
    /// The first error in foldcheck itself, and its program.
    pub internal_error: Option<(InternalError, String)>,
}

/// A public function, after the symbols that it needs.
struct Program {
    name: String,
    symbols: Vec<Op>,
    ops: usize,
    outcome: Outcome,
}

impl Program {
    fn main(&self) -> Op {
        self.symbols[self.symbols.len() - 1]
    }
}

/// A job under way.
struct Progress<'a> {
    job: &'a Job<'a>,
    module: Module,
    /// The programs that have not been counted. `module` has no others.
    pending: Vec<Program>,
    result: JobResult,
}

impl Job<'_> {
    pub fn run(&self, batches: impl Iterator<Item = u64>) -> Result<JobResult, Error> {
        // A context of its own keeps memory flat: contexts never forget a type or a constant.
        let mut module = Module::new(&self.harness.semantics.context());
        let batches = batches.take_while(|&batch| self.programs.append(batch, &mut module));
        let mut result = JobResult {
            batches: batches.count() as u64,
            ..JobResult::default()
        };
        let pending = self.programs_in(&module);
        result.counts.programs = pending.len() as u64;
        let mut progress = Progress {
            job: self,
            module,
            pending,
            result,
        };
        progress.remove_avoided();
        progress.check()?;
        Ok(progress.result)
    }

    fn programs_in(&self, module: &Module) -> Vec<Program> {
        let mains: FxHashSet<Op> = defined_functions(module)
            .filter(|&op| module.is_public(op))
            .collect();
        let symbols: Vec<Op> = module.ops(module.body()).collect();
        let program = |symbols: &[Op]| {
            let name = module.symbol_name(*symbols.last()?)?;
            let ops = symbols.iter().flat_map(|&op| module.walk(op)).count();
            Some(Program {
                name: name.to_owned(),
                symbols: symbols.to_vec(),
                ops,
                outcome: Outcome {
                    family: self.programs.family_of(name),
                    cost: symbols.iter().map(|&op| size(module, op)).sum::<f64>() * GENERATION_COST,
                    ..Outcome::default()
                },
            })
        };
        let programs = symbols.split_inclusive(|op| mains.contains(op));
        programs.filter_map(program).collect()
    }
}

impl Progress<'_> {
    /// Takes the pending programs at these positions out of the module.
    fn remove(&mut self, positions: &FxHashSet<usize>) {
        let mut position = 0..;
        let is_chosen = |_: &mut Program| position.next().is_some_and(|at| positions.contains(&at));
        for program in self.pending.extract_if(.., is_chosen) {
            let symbols = program.symbols.into_iter();
            symbols.for_each(|symbol| self.module.erase_op(symbol));
            self.result.outcomes.push(program.outcome);
        }
    }

    fn remove_avoided(&mut self) {
        let mut families: FxHashMap<Option<usize>, (usize, Vec<usize>)> = FxHashMap::default();
        for (position, program) in self.pending.iter().enumerate() {
            let (all, banned) = families.entry(program.outcome.family).or_default();
            let mut symbols = program.symbols.iter();
            let is_banned = symbols.any(|&op| self.job.feedback.avoids(&self.module, op));
            banned.extend(is_banned.then_some(position));
            *all += 1;
        }
        families.retain(|family, (all, banned)| {
            let is_most = banned.len() >= MIN_PROGRAMS_TO_LIFT_BANS && 2 * banned.len() > *all;
            family.is_none() || self.job.is_repeat || !is_most
        });
        let banned = families.into_values().flat_map(|(_, banned)| banned);
        let banned: FxHashSet<usize> = banned.collect();
        self.result.counts.avoided += banned.len() as u64;
        self.remove(&banned);
    }

    fn check(&mut self) -> Result<(), Error> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let harness = self.job.harness;
        if !self.job.expects_faults
            && let Ok(sides) = harness.attempt_printed(&source_of(&self.module), &self.module)?
        {
            self.judge(vec![compiled_part(sides)]);
            return Ok(());
        }
        let parts = match self.sift()? {
            Some(parts) => parts,
            None => self.isolate(&self.module.clone())?,
        };
        self.judge(parts);
        Ok(())
    }

    /// Counts and removes the programs that the tool fails on, and gives what it made of the others.
    /// `None` if the tool does not split files.
    fn sift(&mut self) -> Result<Option<Vec<Part>>, Error> {
        let harness = self.job.harness;
        // To print a global where it stands would name every value of the whole module.
        let text = |position| text_of(&self.module_of([position]));
        let texts: Vec<String> = (0..self.pending.len()).map(text).collect();
        let Some(sifted) = harness.tool.sift(&texts, MAX_FATAL)? else {
            return Ok(None);
        };
        let (mut parts, mut unreadable) = (Vec::new(), Vec::new());
        for (group, output) in sifted.outputs {
            let output = Source::new("the tool's output", output);
            match harness.read_output(self.module.context(), &output) {
                Ok(after) => {
                    let before = self.module_of(group);
                    parts.push(compiled_part(Box::new(Sides { before, after })));
                }
                Err(_) => unreadable.extend(group),
            }
        }
        if !unreadable.is_empty() {
            parts.extend(self.isolate(&self.module_of(unreadable))?);
        }
        let mut removed = FxHashSet::from_iter(sifted.untried);
        self.result.counts.avoided += removed.len() as u64;
        let mut symbols = SymbolTables::default();
        for (position, fault) in &sifted.faults {
            self.count(*position, &verdict_of(fault), Some(fault), &mut symbols);
            self.note_rejections(&Source::new("before.mlir", &*texts[*position]), [fault]);
            removed.insert(*position);
        }
        self.result.has_sifted_out = !removed.is_empty();
        self.remove(&removed);
        Ok(Some(parts))
    }

    /// A module of the pending programs at these positions.
    fn module_of(&self, positions: impl IntoIterator<Item = usize>) -> Module {
        let mut module = self.module.empty_like();
        let programs = positions.into_iter().map(|at| &self.pending[at]);
        for &symbol in programs.flat_map(|program| &program.symbols) {
            let copy = module.clone_op_from(&self.module, symbol, &mut CloneMap::default());
            module.insert_op(copy, InsertPoint::End(module.body()));
        }
        module
    }

    /// Compiles `module` by halving it, which works with any tool and any fault.
    fn isolate(&mut self, module: &Module) -> Result<Vec<Part>, Error> {
        let source = source_of(module);
        let parts = self.job.harness.compile_printed(&source, module)?;
        let faults = parts.iter().filter_map(|part| match part {
            Part::Failed { fault, .. } => Some(fault),
            Part::Compiled { .. } => None,
        });
        self.note_rejections(&source, faults);
        Ok(parts)
    }

    fn judge(&mut self, mut parts: Vec<Part>) {
        let harness = self.job.harness;
        // If the tool took the same shape elsewhere, it objects to something that a shape leaves out.
        for Sides { before, .. } in compiled(&parts) {
            let rejected = &mut self.result.rejected;
            rejected.retain(|shape| !shape.is_in(before, before.root(), Similarity::Wiring));
        }
        self.result.is_interrupted = harness.stops_at_fatal && parts.iter().any(Part::is_fatal);
        if self.result.is_interrupted {
            parts.retain(Part::is_fatal);
        }

        let mut fates: FxHashMap<String, Fate<'_>> = FxHashMap::default();
        for part in &parts {
            for (name, fate) in Fate::all_in(harness, part) {
                let severity = fate.verdict.severity();
                if (fates.get(&name)).is_none_or(|other| other.verdict.severity() < severity) {
                    fates.insert(name, fate);
                }
            }
        }
        let mut symbols = SymbolTables::default();
        for position in 0..self.pending.len() {
            let Some(fate) = fates.get(&self.pending[position].name) else {
                self.result.counts.undecided += 1;
                continue;
            };
            self.count(position, &fate.verdict, fate.fault, &mut symbols);
            if let (Some(error), None) = (&fate.internal_error, &self.result.internal_error) {
                let program = text_of(&self.module_of([position]));
                self.result.internal_error = Some((error.clone(), program));
            }
        }
        self.note_rewrites(&fates);
        let outcomes = self.pending.drain(..).map(|program| program.outcome);
        self.result.outcomes.extend(outcomes);
        if self.result.is_interrupted {
            self.result.counts = Counts::default();
        }
    }

    fn count(
        &mut self,
        position: usize,
        verdict: &Verdict,
        fault: Option<&Fault>,
        symbols: &mut SymbolTables,
    ) {
        let (program, counts) = (&mut self.pending[position], &mut self.result.counts);
        program.outcome.fault_cost += match fault.map(|fault| fault.kind) {
            Some(FaultKind::Crashed) => CRASH_COST,
            Some(FaultKind::Hung) => HANG_COST,
            Some(_) => ERROR_COST,
            None if verdict.counterexample().is_some() => COUNTEREXAMPLE_COST,
            None => 0.0,
        };
        *match verdict {
            Verdict::Proved { .. } => &mut counts.proved,
            Verdict::Tested { .. } => &mut counts.tested,
            Verdict::Disputed { .. } => &mut counts.disputed,
            _ if verdict.is_failure() => &mut counts.failed,
            _ if fault.is_some_and(is_rejection) => &mut counts.rejected,
            _ => &mut counts.undecided,
        } += 1;
        if let Some(symptom) = Symptom::of(verdict) {
            self.result.failures.push(Failing {
                specimen: Specimen::extract(&self.module, program.main(), symbols),
                symptom: symptom.of_any_kind(),
            });
        }
    }

    fn note_rewrites(&mut self, fates: &FxHashMap<String, Fate<'_>>) {
        let words = words_in(self.job.harness.tool.arguments());
        let (mut novelty, mut symbols) = (self.job.novelty.clone(), SymbolTables::default());
        for program in &mut self.pending {
            let fate = fates.get(&program.name);
            let Some((fate, (after, target))) = fate.and_then(|it| Some((it, it.output?))) else {
                continue;
            };
            let old = pairs_in(&self.module, program.main());
            let new = fate.is_changed.then(|| pairs_in(after, target));
            for pair in &old {
                let count = self.result.pairs.entry(*pair).or_default();
                let is_gone = |new: &Vec<Pair>| new.binary_search(pair).is_err();
                count.tried += 1;
                count.rewritten += u64::from(new.as_ref().is_some_and(is_gone));
            }
            let ops = size(&self.module, program.main()) + size(after, target);
            program.outcome.cost += ops * TOOL_COST;
            let Some(new) = new else { continue };
            program.outcome.cost += ops * CHECK_COST;
            self.result.counts.changed += 1;
            if matches!(fate.verdict, Verdict::Unsupported { .. }) {
                continue;
            }
            let version = |module, function, pairs| Version {
                module,
                function,
                pairs,
            };
            let rewrite = Rewrite::between(
                &version(&self.module, program.main(), &old),
                &version(after, target, &new),
                &words,
            );
            let (_, is_new) = novelty.add(&rewrite);
            // Mutants of a failure would mostly fail for the same reason.
            let is_example = rewrite.is_instructive && !fate.verdict.is_failure();
            if is_new && is_example && program.ops <= MAX_EXAMPLE_OPS {
                let specimen = Specimen::extract(&self.module, program.main(), &mut symbols);
                program.outcome.example = Some(specimen.tidy().text());
            }
            program.outcome.rewrite = Some(rewrite);
        }
    }

    /// Notes the ops of `source` at which the tool refused it.
    fn note_rejections<'f>(
        &mut self,
        source: &Arc<Source>,
        faults: impl IntoIterator<Item = &'f Fault>,
    ) {
        let faults = faults.into_iter().filter(|fault| is_rejection(fault));
        let lines: FxHashSet<usize> = faults
            .flat_map(|fault| &fault.errors)
            .map(|(line, _)| *line)
            .collect();
        if lines.is_empty() {
            return;
        }
        // Only parsed ops know their lines.
        if let Ok(module) = harness::read(self.module.context(), source, &self.job.harness.parse) {
            let ops = defined_functions(&module).flat_map(|function| module.walk(function).skip(1));
            let at_fault = ops.filter(|&op| lines.contains(&source.position(module.span(op)).line));
            for shape in at_fault.map(|op| Shape::of_ops(&module, &[op])) {
                if !self.result.rejected.contains(&shape) {
                    self.result.rejected.push(shape);
                }
            }
        }
    }
}

/// The number of ops in a symbol, where one on shaped values counts for several.
fn size(module: &Module, symbol: Op) -> f64 {
    let is_shaped = |&value: &_| module.context().is_shaped(module.value_type(value));
    let size = |op| match module.operands(op).iter().any(is_shaped) {
        true => SHAPED_OP_SIZE,
        false => 1.0,
    };
    module.walk(symbol).map(size).sum()
}

fn source_of(module: &Module) -> Arc<Source> {
    let text = foldcheck_ir::print(module, &PrintOptions::default());
    Source::new("before.mlir", text)
}

fn compiled_part(sides: Box<Sides>) -> Part {
    Part::Compiled {
        sides,
        checked_elsewhere: FxHashSet::default(),
    }
}

fn compiled(parts: &[Part]) -> impl Iterator<Item = &Sides> {
    parts.iter().filter_map(|part| match part {
        Part::Compiled { sides, .. } => Some(&**sides),
        Part::Failed { .. } => None,
    })
}

fn is_rejection(fault: &Fault) -> bool {
    matches!(fault.kind, FaultKind::Rejected | FaultKind::Declined)
}
