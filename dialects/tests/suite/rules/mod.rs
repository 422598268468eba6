//! Every fold and pattern of the standard dialects fires where it should, and keeps meaning.

use foldcheck_check::Engine;
use foldcheck_dialects::standard;
use foldcheck_ir::{Dialect, Fold, FoldRule, OpDef, Trait, TypeConstraint, parse_and_verify};
use foldcheck_numbers::FloatFormat;
use foldcheck_proptests::rules::RuleSuite;
use foldcheck_semantics::term::Terms;
use foldcheck_semantics::{Meaning, Semantics};

use crate::notation::{Typing, USUAL, examples, listing};

const EXAMPLES: &str = include_str!("examples.txt");

const DIALECTS: &[&str] = &[
    "affine", "arith", "builtin", "cf", "complex", "func", "index", "math", "scf", "ub", "vector",
];

/// The examples of the rules on memory and tensors are the files of `corpus/passes` that start so.
const FILE_PREFIX: &str = "memory-";

/// Canonicalizes those files, and proves each function that changes.
fn check_files(suite: &mut RuleSuite<'_>) {
    for entry in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/passes")).unwrap()
    {
        let path = entry.unwrap().path();
        let name = path.file_name().unwrap().to_str().unwrap();
        if name.starts_with(FILE_PREFIX) && name.ends_with(".mlir") {
            let text = std::fs::read_to_string(&path).unwrap();
            let module = parse_and_verify(suite.context(), name, &text).unwrap();
            suite
                .check(&module, Engine::Ladder)
                .unwrap_or_else(|broken| panic!("{broken}"));
        }
    }
    assert!(suite.undecided.is_empty(), "{:#?}", suite.undecided);
}

#[test]
fn each_rule_gives_what_its_examples_say() {
    let semantics = standard();
    let dialects = Vec::from_iter(semantics.registry().dialects().map(|dialect| dialect.name));
    let mut suite = RuleSuite::new(&semantics, &dialects);
    check_files(&mut suite);
    let fired = suite.firings().iter().filter(|(_, count)| **count > 0);
    let mut named = Vec::from_iter(fired.map(|(&rule, _)| rule));
    let mut faults = Vec::new();
    for example in examples(EXAMPLES) {
        let mut run = || {
            let [before, after] = [&example.before, &example.after]
                .map(|program| example.function(suite.context(), program, USUAL));
            let earlier = suite.firings().clone();
            let found = listing(
                &suite
                    .check(&before?.0, Engine::Ladder)
                    .map_err(|broken| broken.to_string())?,
            );
            let wanted = listing(&after?.0);
            if found != wanted {
                return Err(format!("gave\n{found}not\n{wanted}"));
            }
            for name in &example.rules {
                let mut fired = suite
                    .firings()
                    .iter()
                    .filter(|(rule, count)| **count > earlier[rule])
                    .map(|(&rule, _)| rule);
                named.push(
                    fired
                        .find(|rule| rule.name == name && example.owner.starts_with(rule.owner))
                        .ok_or(format!("`{name}` did not fire"))?,
                );
            }
            Ok(())
        };
        faults.extend(
            run()
                .err()
                .map(|fault| format!("{}\n{fault}", example.line)),
        );
    }
    let unnamed = suite.firings().keys().filter(|rule| !named.contains(rule));
    faults.extend(unnamed.map(|rule| format!("{rule} has no example")));
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));
}

/// Checks up to `count` variants of each example that mentions `alias`, under each typing.
fn check_variants<'a>(
    semantics: &'a Semantics,
    alias: &str,
    typings: &[Typing<'_>],
    count: u32,
    engine: Engine,
) -> RuleSuite<'a> {
    let mut suite = RuleSuite::new(semantics, DIALECTS);
    for example in examples(EXAMPLES)
        .iter()
        .filter(|example| example.family() == alias)
    {
        // A program with no input costs the solver nothing.
        let count = if example.rules == ["constants"] {
            count.max(16)
        } else {
            count
        };
        // Many examples make no sense at some types, such as a cast from `index`.
        for (module, function) in typings
            .iter()
            .filter_map(|&typing| {
                example
                    .function(suite.context(), &example.before, typing)
                    .ok()
            })
            .collect::<Vec<_>>()
        {
            suite
                .check_variants(&module, function, count, engine)
                .unwrap_or_else(|broken| panic!("{broken}"));
        }
    }
    let (proved, undecided) = (suite.proved, suite.undecided.len());
    println!("{proved} programs proved, {undecided} undecided");
    suite
}

/// Fails if the solver gave up on a program. Some have a part that is not modelled exactly, and can
/// only be seen not to be refuted.
#[track_caller]
fn assert_decided(alias: &str, typings: &[Typing], count: u32, engine: Engine, least_proved: u64) {
    let semantics = standard();
    let suite = check_variants(&semantics, alias, typings, count, engine);
    let is_inexact = |reason: &str| {
        [
            "no exact meaning",
            "cannot hold",
            "pseudo-denormal",
            "dynamic shapes",
            "in a graph region",
        ]
        .iter()
        .any(|words| reason.contains(words))
    };
    let undecided = suite
        .undecided
        .iter()
        .filter(|each| !is_inexact(&each.reason));
    let shown: Vec<_> = undecided
        .map(|each| format!("{}\n{}", each.reason, each.program))
        .collect();
    assert!(shown.is_empty(), "{}", shown.join("\n"));
    assert!(suite.proved >= least_proved);
}

fn integers<'a>(rows: &[[&'a str; 3]]) -> Vec<Typing<'a>> {
    rows.iter().map(|&row| (row, USUAL.1)).collect()
}

#[test]
fn rules_hold_for_all_constants_and_flags_up_to_three_bits() {
    let typings = integers(&[
        ["i0", "i1", "i2"],
        ["i1", "i2", "i3"],
        ["i2", "i3", "i4"],
        ["i3", "i4", "i6"],
    ]);
    assert_decided("!T", &typings, 1024, Engine::Ladder, 10_000);
}

#[test]
fn rules_hold_for_all_constants_at_four_bits() {
    let typings = integers(&[["i4", "i5", "i8"]]);
    assert_decided("!T", &typings, 288, Engine::Ladder, 10_000);
}

#[test]
fn rules_hold_for_corner_constants_on_wide_integers() {
    let typings = integers(&[
        USUAL.0,
        ["i16", "i32", "i64"],
        ["i32", "i64", "i128"],
        ["i64", "i65", "i128"],
        ["i128", "i129", "i256"],
        ["index", "index", "index"],
    ]);
    assert_decided("!T", &typings, 3, Engine::Smt, 1000);
}

#[test]
fn rules_hold_on_vectors_and_tensors() {
    let typings = integers(&[
        ["vector<2xi2>", "vector<2xi3>", "vector<2xi4>"],
        ["tensor<?xi2>", "tensor<?xi3>", "tensor<?xi4>"],
    ]);
    assert_decided("!T", &typings, 16, Engine::Ladder, 500);
}

fn floats(wanted: fn(u32) -> bool) -> Vec<Typing<'static>> {
    let formats = FloatFormat::ALL
        .into_iter()
        .filter(|format| wanted(format.width()));
    formats
        .map(|format| (USUAL.0, [format.name(), "f32", "f64"]))
        .collect()
}

#[test]
fn rules_hold_for_corner_constants_on_narrow_floats() {
    let mut typings = floats(|width| width <= 16);
    let chains = [
        ["f8E5M2", "bf16", "tf32"],
        ["f4E2M1FN", "f8E8M0FNU", "f16"],
        ["f8E4M3FN", "f16", "f80"],
    ];
    typings.extend(chains.map(|row| (["i4", "i12", "i64"], row)));
    assert_decided("!F", &typings, 4, Engine::Ladder, 1000);
}

/// The solver cannot prove every rule on these, but none may be refuted.
#[test]
fn rules_are_not_refuted_on_wide_floats() {
    let semantics = standard();
    let suite = check_variants(
        &semantics,
        "!F",
        &floats(|width| width > 16),
        1,
        Engine::Ladder,
    );
    assert!(suite.proved > 8 * suite.undecided.len() as u64 && suite.proved > 200);
}

#[test]
fn rules_on_index_and_fixed_types_hold_for_corner_constants() {
    assert_decided("", &[USUAL], 48, Engine::Ladder, 1000);
}

#[test]
fn rules_hold_on_generated_programs() {
    let semantics = standard();
    let mut suite = RuleSuite::new(&semantics, DIALECTS);
    suite
        .check_generated(256)
        .unwrap_or_else(|broken| panic!("{broken}"));
    assert!(suite.proved > 200, "{}", suite.proved);
}

#[test]
fn a_wrong_rule_and_an_idle_one_are_both_named() {
    const AND: OpDef = OpDef::binary("toy.and", TypeConstraint::Integer)
        .traits(&[Trait::Pure])
        .folds(&[
            FoldRule::new("idle", |_| None),
            FoldRule::new("one-is-neutral", |op| {
                op.rhs().is_one().then(|| Fold::to(op.lhs()))
            }),
        ]);
    let mut semantics = standard();
    let meaning = Meaning::new(|step| foldcheck_dialects::meaning::binary(step, Terms::and));
    semantics
        .add_dialect(Dialect::new("toy"), &[(&AND, meaning)])
        .unwrap();
    let mut suite = RuleSuite::new(&semantics, &["toy"]);
    let broken = suite.check_generated(1000).unwrap_err();
    assert_eq!(broken.rule, Some("one-is-neutral"));
    assert!(
        broken.program.contains("toy.and") && broken.program.contains("i2"),
        "{broken}"
    );
    assert_eq!(
        suite
            .unfired()
            .iter()
            .map(|rule| rule.name)
            .collect::<Vec<_>>(),
        ["idle"]
    );
}
