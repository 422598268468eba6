//! Tests against the real compiler. They fail if it is missing.

use std::cell::Cell;
use std::sync::Arc;
use std::time::Duration;

use foldcheck_check::{Options, check_pair, pair_by_name};
use foldcheck_semantics::Program;
use foldcheck_tool::meanings::LowerWith;
use foldcheck_tool::{FaultKind, TimeLimit, Tool};

const CRASH: &str = "%z = arith.constant 0 : i0\n%f = arith.uitofp %z : i0 to f32";

/// Finding the input that crashes a tool depends on how each release reports errors.
#[test]
fn every_release_gives_away_its_first_crash_in_two_runs() {
    for release in [16, 19, 22] {
        let flags = vec!["--canonicalize".to_owned()];
        let tool = Tool::new(format!("mlir-opt-{release}"), flags, Duration::from_secs(5));
        tool.run("", TimeLimit::Full).unwrap().unwrap();
        let function = |number| {
            let crashes = [617, 800].contains(&number);
            let body = if crashes {
                CRASH
            } else {
                "%f = arith.constant 0.0 : f32"
            };
            format!("func.func @f{number}() -> f32 {{\n{body}\nreturn %f : f32\n}}\n")
        };
        let printed = Cell::new(0);
        let text = |some: std::ops::Range<usize>| {
            printed.update(|count| count + some.len());
            some.map(function).collect()
        };
        let (position, fault) = tool.first_fatal(0..1000, &text).unwrap().unwrap();
        assert_eq!((position, fault.kind), (617, FaultKind::Crashed));
        assert_eq!(printed.get(), 1000 + 1000_usize.div_ceil(48));
        assert!(tool.first_fatal(801..1000, &text).unwrap().is_none());
    }
}

#[test]
fn strings_that_are_lowered_to_globals_are_told_apart() {
    let flags = vec!["--convert-vector-to-llvm".to_owned()];
    let lowering = LowerWith::new(Tool::new("mlir-opt-22", flags, Duration::from_secs(60)));
    let mut semantics = foldcheck_dialects::standard();
    semantics.add_definitions(Arc::new(lowering.unwrap()));
    let context = semantics.context();
    let sides = [
        include_str!("../../corpus/faults/lower-with-global/before.mlir"),
        include_str!("../../corpus/faults/lower-with-global/after.mlir"),
    ]
    .map(|text| foldcheck_ir::parse_and_verify(&context, "test", text).unwrap());
    let [before, after] = sides.each_ref().map(|side| Program::new(side, &semantics));
    let pair = &pair_by_name(&sides[0], &sides[1])[0];
    let report = check_pair(&before, &after, pair, &Options::default()).unwrap();
    assert_eq!(report.verdict.name(), "unknown");
}

#[test]
fn sifting_pins_each_fault_to_its_input() {
    let function = |number: usize| {
        let body = match number {
            3 | 40 => "%k = arith.constant 0 : i0\n  %r = arith.sitofp %k : i0 to f32",
            7 => "%k = arith.constant 0 : i8\n  %r = arith.nonsense %k : i8",
            _ => "%k = arith.constant 0 : i8\n  %r = arith.sitofp %k : i8 to f32",
        };
        format!("func.func @f{number}() -> f32 {{\n  {body}\n  return %r : f32\n}}\n")
    };
    let mut inputs: Vec<String> = (0..64).map(function).collect();
    inputs[20] = "func.func @invalid(%x: index) -> index {
      %one = arith.constant 1 : index
      %low, %high = arith.mulsi_extended %x, %one : index
      return %high : index
    }\n"
    .into();
    let time = std::time::Duration::from_secs(5);
    let tool = foldcheck_tool::Tool::new("mlir-opt-22", vec!["--canonicalize".into()], time);
    let mut sifted = tool.sift(&inputs, usize::MAX).unwrap().unwrap();
    sifted.faults.sort_by_key(|&(position, _)| position);
    let kinds = sifted
        .faults
        .iter()
        .map(|(at, fault)| format!("{at} {:?}", fault.kind));
    assert_eq!(
        Vec::from_iter(kinds),
        ["3 Crashed", "7 Declined", "20 Invalid", "40 Crashed"]
    );
    assert_eq!(sifted.faults[1].1.errors[0].0, 3);
    assert!(sifted.untried.is_empty());
    let compiled = sifted.outputs.iter().flat_map(|(group, output)| {
        let is_there = |number: &usize| output.contains(&format!("\"f{number}\""));
        group.clone().filter(is_there)
    });
    assert_eq!(compiled.count(), 60);
    let cut_short = tool.sift(&inputs, 1).unwrap().unwrap();
    assert_eq!(cut_short.faults.len(), 1);
    assert!((4..64).all(|position| cut_short.untried.contains(&position)));
}
