//! The fold contract and the drivers.

mod contract;
mod conversion;
mod fixed_bugs;
mod generated;
mod greedy;
mod passes;
mod pipeline;
mod planted;
mod steps;

use std::sync::LazyLock;

use foldcheck_check::{Options, StepChecker};
use foldcheck_dialects::passes::standard_passes;
use foldcheck_drivers::Pipeline;
use foldcheck_ir::{
    Module, Op, OpDef, ParseOptions, PrintOptions, Rewriter, Source, parse, print, verify,
};
use foldcheck_semantics::Semantics;

static SEMANTICS: LazyLock<Semantics> = LazyLock::new(foldcheck_proptests::probe::semantics);

fn read_with(semantics: &Semantics, text: &str) -> Module {
    let source = Source::new("test.mlir", text);
    let module = parse(&semantics.context(), &source, &ParseOptions::default());
    let module = module.unwrap_or_else(|error| panic!("{error}"));
    verify(&module).unwrap_or_else(|error| panic!("{error}"));
    module
}

fn read(text: &str) -> Module {
    read_with(&SEMANTICS, text)
}

fn show(module: &Module) -> String {
    verify(module).unwrap_or_else(|error| panic!("{error}"));
    print(module, &PrintOptions::default())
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

#[track_caller]
fn assert_keeps(passes: &str, text: &str) {
    assert_rewrites(passes, text, text);
}

/// The standard dialects, with `change` applied to the definition of the op called `name`.
fn altered(name: &str, change: impl Fn(OpDef) -> OpDef) -> Semantics {
    let mut semantics = Semantics::default();
    let registry = SEMANTICS.registry();
    assert!(registry.kind_named(name).is_some(), "there is no `{name}`");
    for dialect in registry
        .dialects()
        .filter(|dialect| dialect.name != "builtin")
    {
        semantics.add_dialect(*dialect, &[]).unwrap();
    }
    for (kind, mut def) in registry.ops().skip(1) {
        if def.name == name {
            def = Box::leak(Box::new(change(*def)));
        }
        match SEMANTICS.meaning(kind) {
            Some(&meaning) => semantics.add_ops(&[(def, meaning)]).unwrap(),
            None => drop(semantics.registry_mut().add_op(def).unwrap()),
        }
    }
    semantics
}
