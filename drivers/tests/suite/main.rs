//! The fold contract and the drivers.

mod contract;
mod conversion;
mod fixed_bugs;
mod greedy;
mod passes;
mod pipeline;
mod scheduling;
mod steps;

use std::sync::LazyLock;

use foldcheck_check::{Options, StepChecker};
use foldcheck_dialects::passes::standard_passes;
use foldcheck_drivers::Pipeline;
use foldcheck_ir::{Module, Op, OpDef, Rewriter, parse_and_verify, verify};
use foldcheck_proptests::probe::altered;
use foldcheck_semantics::Semantics;

static SEMANTICS: LazyLock<Semantics> = LazyLock::new(foldcheck_proptests::probe::semantics);

fn read_with(semantics: &Semantics, text: &str) -> Module {
    parse_and_verify(&semantics.context(), "test.mlir", text).unwrap()
}

fn read(text: &str) -> Module {
    read_with(&SEMANTICS, text)
}

fn show(module: &Module) -> String {
    verify(module).unwrap_or_else(|error| panic!("{error}"));
    module.to_string()
}

#[track_caller]
fn assert_reads_as(module: &Module, expected: &str) {
    let (actual, expected) = (show(module), show(&read(expected)));
    assert!(actual == expected, "got\n{actual}\nexpected\n{expected}");
}

fn find(module: &Module, def: &OpDef) -> Op {
    let found = module.walk(module.root()).find(|&op| module.is(op, def));
    found.unwrap_or_else(|| panic!("there is no `{}`", def.name))
}

/// Runs a driver with every step checked.
fn drive<T>(module: &mut Module, driver: impl FnOnce(&mut Rewriter, Op) -> T) -> T {
    let (options, root) = (Options::default(), module.root());
    let mut checker = StepChecker::new(module, &SEMANTICS, &options);
    let outcome = driver(&mut Rewriter::new(module).with_listener(&mut checker), root);
    checker
        .finish(module)
        .unwrap_or_else(|failure| panic!("{failure}"));
    outcome
}

fn pipeline(passes: &str) -> Pipeline {
    let text = format!("builtin.module({passes})");
    Pipeline::parse(&text, &standard_passes(), SEMANTICS.registry()).unwrap()
}

fn run(passes: &str, text: &str) -> Module {
    let mut module = read(text);
    drive(&mut module, |rewriter, root| {
        pipeline(passes).run(rewriter, root)
    })
    .unwrap();
    module
}

#[track_caller]
fn assert_rewrites(passes: &str, before: &str, after: &str) {
    assert_reads_as(&run(passes, before), after);
}
