//! The user's own tests, as programs to mutate.

use std::path::PathBuf;
use std::sync::Arc;

use arbitrary::Unstructured;
use foldcheck_generate::Generator;
use foldcheck_generate::specimen::{Specimen, defined_functions};
use foldcheck_ir::{
    CloneMap, InsertPoint, Module, ParseOptions, SPLIT_MARKER, Source, SymbolTables,
};
use foldcheck_tool::harness::{self, Harness};
use foldcheck_tool::{RunError, Script, lit};
use rayon::iter::Either;
use rayon::prelude::*;

const MAX_MUTATIONS: u8 = 4;

/// Larger functions are not mutated.
const MAX_SEED_OPS: usize = 200;

/// A chunk that says this is meant to be refused.
const EXPECTS_ERROR: &str = "expected-error";

/// The tests that run under one transform script, or under none.
pub struct Suite {
    pub script: Option<Script>,
    /// Each is a file whose last function is mutated.
    pub programs: Vec<String>,
}

/// The functions under `paths` that the tool reads, each with what it needs. If the tool's command
/// runs transform scripts there is a suite for each script, and otherwise at most one.
pub fn read(harness: &Harness<'_>, paths: &[PathBuf]) -> Result<Vec<Suite>, lit::Error> {
    let mut chunks = Vec::new();
    for file in lit::find_files(paths)? {
        chunks.extend(harness::chunks(&*lit::read_file(&file)?, SPLIT_MARKER));
    }
    chunks.retain(|chunk| !chunk.text().contains(EXPECTS_ERROR));
    Ok(suites_in(harness, &chunks).map_err(harness::Error::from)?)
}

fn suites_in(harness: &Harness<'_>, chunks: &[Arc<Source>]) -> Result<Vec<Suite>, RunError> {
    let tests = read_tests(harness, chunks)?;

    let programs = tests.iter().flat_map(|test| &test.programs);
    let programs = Vec::from_iter(programs.map(String::as_str));
    let mut is_read = harness.tool.reads_each(&programs)?.into_iter();
    let mut suites: Vec<Suite> = Vec::new();
    for mut test in tests {
        test.programs.retain(|_| is_read.next() == Some(true));
        match suites.iter_mut().find(|suite| suite.script == test.script) {
            Some(suite) => suite.programs.append(&mut test.programs),
            None => suites.push(test),
        }
    }
    suites.retain(|suite| !suite.programs.is_empty());

    // The interpreter fails on an input that has no script.
    if suites.iter().any(|suite| suite.script.is_some()) {
        suites.retain(|suite| suite.script.is_some());
        let scripts = Vec::from_iter(suites.iter().flat_map(|suite| &suite.script));
        let mut is_run = harness.tool.runs_each(&scripts)?.into_iter();
        suites.retain(|_| is_run.next() == Some(true));
    }
    Ok(suites)
}

/// A suite for each chunk that can be read.
fn read_tests(harness: &Harness<'_>, chunks: &[Arc<Source>]) -> Result<Vec<Suite>, RunError> {
    let read_own = |(number, chunk): (usize, &Arc<Source>)| {
        let (program, script) = harness.tool.take_script(chunk.text());
        let source = Source::new(chunk.name(), program);
        match harness::read(&harness.semantics.context(), &source, &harness.parse) {
            Ok(module) => Either::Left(suite_of(&module, script, number)),
            Err(_) => Either::Right((source, script, number)),
        }
    };
    let (mut tests, mut others): (Vec<_>, Vec<_>) =
        chunks.par_iter().enumerate().partition_map(read_own);

    // Syntax that only the tool knows is read through it. That takes a start for each chunk, so one
    // start first finds those that it does not read either.
    let texts = Vec::from_iter(others.iter().map(|(source, ..)| source.text()));
    let mut is_read = harness.tool.reads_each(&texts)?.into_iter();
    others.retain(|_| is_read.next() == Some(true));
    let read_through_tool = |(source, script, number)| {
        let module = harness.read_input(&harness.semantics.context(), &source)?;
        Ok(module.ok().map(|module| suite_of(&module, script, number)))
    };
    let more: Result<Vec<_>, RunError> = others.into_par_iter().map(read_through_tool).collect();
    tests.extend(more?.into_iter().flatten());
    Ok(tests)
}

/// The functions of one chunk, under names that those of no other `number` have.
fn suite_of(module: &Module, script: Option<Script>, number: usize) -> Suite {
    let (mut programs, mut symbols) = (Vec::new(), SymbolTables::default());
    let has_body = |&op: &_| module.is_function(op) && module.child_ops(op).next().is_some();
    for function in module.walk(module.root()).filter(has_body) {
        let mut specimen = Specimen::extract(module, function, &mut symbols);
        if specimen.ops().len() <= MAX_SEED_OPS && specimen.is_valid() {
            specimen.rename(&format!("s{number}f{}", programs.len()));
            programs.push(specimen.text());
        }
    }
    Suite { script, programs }
}

/// Appends a mutant of the last function of `parent`, unless no change to it is valid.
pub(crate) fn append_mutant(
    generator: &Generator,
    parent: &str,
    name: &str,
    module: &mut Module,
    bytes: &mut Unstructured<'_>,
) -> Option<()> {
    let context = Arc::clone(module.context());
    let read = |text: &str| {
        foldcheck_ir::parse(
            &context,
            &Source::new("seed", text),
            &ParseOptions::default(),
        )
        .ok()
    };
    let mut copy = read(parent)?;
    let original = defined_functions(&copy).last()?;
    let mut main = generator
        .shrink_sizes(&mut copy, original, bytes)
        .unwrap_or(original);
    let mut is_changed = main != original;
    for _ in 0..bytes.int_in_range(1..=MAX_MUTATIONS).ok()? {
        let mutated = match bytes.ratio(1, 3).ok()? {
            true => generator.retype(&mut copy, main, bytes),
            false => generator.mutate(&mut copy, main, bytes),
        };
        is_changed |= mutated.is_some();
        main = mutated.unwrap_or(main);
    }
    is_changed.then_some(())?;
    let mut mutant = Specimen { module: copy, main };
    mutant.rename(name);
    mutant.expose_only_main();
    // The tool gets text, in which an op may leave out a body that no longer fits it.
    let mutant = read(&mutant.text()).filter(|mutant| foldcheck_ir::verify(mutant).is_ok())?;
    for symbol in mutant.ops(mutant.body()) {
        let symbol = module.clone_op_from(&mutant, symbol, &mut CloneMap::default());
        module.insert_op(symbol, InsertPoint::End(module.body()));
    }
    Some(())
}
