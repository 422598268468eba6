//! Generated programs, through the real compiler.

use std::collections::BTreeMap;
use std::time::Duration;

use foldcheck_check::{Options, check_pairs, pair_by_name};
use foldcheck_dialects::standard;
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{
    Module, Op, ParseOptions, PrintOptions, Release, Source, parse, print, print_op,
};
use foldcheck_proptests::{cases, seed};
use foldcheck_semantics::{Program, Semantics};
use foldcheck_tool::{TimeLimit, Tool};

use crate::tools::MLIR_OPT;

/// Everything but the ops and flags that LLVM added after 22.
pub fn profile_for_mlir_22(semantics: &Semantics) -> Profile {
    let registry = semantics.registry();
    let mut profile =
        Profile::new(semantics).only_ops(registry, |def| def.since == Release::Mlir22);
    for (kind, def) in registry.ops() {
        let newer = def
            .properties
            .iter()
            .filter(|property| property.since > Release::Mlir22);
        profile
            .omitted_properties
            .extend(newer.map(|property| (kind, property.name)));
    }
    profile
}

/// `count` functions that each have a branch or a loop, in a module with nothing else but callees.
pub fn control_flow_programs(
    semantics: &Semantics,
    profile: &Profile,
    count: usize,
) -> (Module, Vec<Op>) {
    let mut profile = profile.clone();
    let registry = semantics.registry();
    for (kind, weight) in &mut profile.ops {
        if matches!(registry.def(*kind).unwrap().dialect(), "scf" | "cf") {
            *weight *= 3;
        }
    }
    let mut module = Generator::new(&semantics.context(), &profile).batch(seed(), 3 * count);
    let (mut kept, mut callees) = (Vec::new(), Vec::new());
    for function in module.ops(module.body()).collect::<Vec<_>>() {
        callees.push(function);
        if !module.is_public(function) {
            continue;
        }
        let branches = |op| {
            module.regions(op).len() > 1
                || module.successors(op).len() > 1
                || module.def(op).unwrap().loop_like.is_some()
        };
        if kept.len() < count && module.walk(function).any(branches) {
            kept.push(function);
            callees.clear();
        }
        callees
            .drain(..)
            .for_each(|unwanted| module.erase_op(unwanted));
    }
    assert_eq!(kept.len(), count);
    (module, kept)
}

fn compiled(module: &Module, flags: &[&str], generic: bool) -> Module {
    let tool = Tool::new(
        MLIR_OPT,
        flags.iter().map(|&flag| flag.into()).collect(),
        Duration::from_secs(60),
    );
    let text = print(
        module,
        &PrintOptions {
            generic,
            ..PrintOptions::default()
        },
    );
    let output = tool
        .run(&text, TimeLimit::Full)
        .unwrap()
        .unwrap_or_else(|fault| panic!("{}", fault.log));
    parse(
        module.context(),
        &Source::new("output", output),
        &ParseOptions {
            printed_by_mlir: true,
            ..ParseOptions::default()
        },
    )
    .unwrap()
}

#[test]
fn the_compiler_reads_generated_programs_as_we_wrote_them() {
    let semantics = standard();
    // It simplifies affine maps as it reads them. The test below shows that it does read them.
    let profile = profile_for_mlir_22(&semantics)
        .only_ops(semantics.registry(), |def| def.dialect() != "affine");
    let module = Generator::new(&semantics.context(), &profile).batch(seed(), cases(2000) as usize);
    let options = PrintOptions::default();
    let written = print(&module, &options);
    for generic in [false, true] {
        let read = print(&compiled(&module, &[], generic), &options);
        written
            .lines()
            .zip(read.lines())
            .for_each(|(ours, theirs)| assert_eq!(ours, theirs));
        assert_eq!(written.len(), read.len());
    }
}

#[test]
fn nearly_all_programs_with_control_flow_are_proved_against_cse() {
    let semantics = standard();
    let (written, functions) = control_flow_programs(
        &semantics,
        &profile_for_mlir_22(&semantics),
        cases(500) as usize,
    );
    // What the pass starts from, which has the compiler's own form of each affine map.
    let before = compiled(&written, &[], false);
    let after = compiled(&before, &["--cse"], true);
    let mut pairs = pair_by_name(&before, &after);
    pairs.retain(|pair| {
        pair.before
            .is_some_and(|function| before.is_public(function))
    });
    let options = Options {
        timeout: Duration::from_secs(1),
        ..Options::default()
    };
    let source = Program::new(&before, &semantics);
    let target = Program::new(&after, &semantics);
    let mut verdicts = BTreeMap::new();
    for (report, pair) in check_pairs(&source, &target, &pairs, &options, &|| ())
        .into_iter()
        .zip(&pairs)
    {
        let report = report.unwrap();
        if let Some(counterexample) = report.verdict.counterexample() {
            let [before, after] = [(&before, pair.before), (&after, pair.after)]
                .map(|(module, op)| print_op(module, op.unwrap(), &PrintOptions::default()));
            println!(
                "{}: {:?}\n{before}\n{after}",
                counterexample.headline(),
                counterexample.arguments
            );
        }
        *verdicts
            .entry((report.verdict.name(), report.verdict.reason()))
            .or_insert(0) += 1;
    }
    println!("{verdicts:#?}");
    assert!(verdicts.keys().all(|(name, _)| *name != "refuted"));
    assert!(verdicts[&("proved", None)] * 100 >= functions.len() * 95);
}
