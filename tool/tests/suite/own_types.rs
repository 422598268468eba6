//! A dialect's own types, their invariants, and preconditions.

use std::sync::Arc;

use foldcheck_generate::{Generator, Profile, SeedOp};
use foldcheck_ir::verify;

use crate::meaning_forms::{apply, expect};
use crate::meanings::{SAME, ZERO, file, lowered_by, verdict_between, with_file};

const MOD_ARITH: &str = include_str!("../../../examples/mod_arith/meanings.mlir");
const Z17: &str = "!mod_arith.int<17 : i8>";

/// Residues whose ops trust their operands, so that only the invariant keeps others out.
const TRUSTING: &str = r#"
!Z = !toy.z<#q>
func.func @residue(%x: i8) -> i1 attributes {represents = !Z} {
  %q = arith.constant #q : i8
  %r = arith.cmpi ult, %x, %q : i8
  return %r : i1
}
func.func @"toy.reduce"(%x: !Z) -> !Z attributes {elementwise} {
  %q = arith.constant #q : i8
  %r = arith.remui %x, %q : i8
  return %r : i8
}
func.func @"toy.double"(%x: !Z, %y: !Z) -> !Z attributes {elementwise} {
  %r = arith.addi %x, %y : i8
  return %r : i8
}
func.func @"toy.twice"(%x: !Z) -> !Z attributes {elementwise} {
  %r = arith.addi %x, %x : i8
  return %r : i8
}
func.func @"toy.id"(%x: !T) -> !T { return %x : !T }
func.func @"toy.square"(%x: !T) -> !T { %r = arith.muli %x, %x : !T  return %r : !T }
func.func @"toy.below"(%x: i8, %limit: i8) -> i8 {
  %is_below = arith.cmpi ult, %x, %limit : i8
  "foldcheck.require"(%is_below) : (i1) -> ()
  return %x : i8
}
func.func @"toy.never"(%x: i8) -> i8 {
  %differs = arith.cmpi ne, %x, %x : i8
  %r = "foldcheck.require"(%differs, %x) : (i1, i8) -> i8
  return %r : i8
}"#;

#[test]
fn arguments_meet_their_invariant_and_results_must() {
    let [reduce, id, twice] = ["toy.reduce", "toy.id", "toy.twice"].map(|op| apply(op, 1, ""));
    let double = apply("toy.double", 2, "");
    let semantics = with_file(TRUSTING);
    for ty in ["!toy.z<17>", "tensor<3x!toy.z<17>>", "tensor<?x!toy.z<17>>"] {
        expect(
            &semantics,
            &[
                (ty, &reduce, &id, "proved"),
                (ty, &id, &reduce, "proved"),
                (ty, &twice, &id, "refuted"),
                (ty, &twice, &double, "unknown: breaks the invariant"),
            ],
        );
    }
    expect(
        &semantics,
        &[
            (
                "!toy.z<0>",
                &twice,
                &id,
                "unknown: meets the invariant of !toy.z<0>",
            ),
            (
                "tensor<?x!toy.z<0>>",
                &twice,
                &id,
                "unknown: meets the invariant",
            ),
            ("!toy.z<17, saturating>", &reduce, &id, "unsupported"),
            ("!toy.z<300>", &reduce, &id, "unsupported: toy.mlir:4:"),
            (
                "!toy.z<17>",
                &apply("toy.square", 1, ""),
                &id,
                "unsupported",
            ),
            ("i8", &reduce, &id, "unsupported"),
        ],
    );
}

#[test]
fn values_from_calls_and_memory_meet_their_invariant_and_those_passed_on_must() {
    let semantics = with_file(TRUSTING);
    let module = |source: &str, op: &str, sink: &str| {
        format!(
            "!T = !toy.z<17> func.func private @get() -> !T func.func private @put(!T)
             func.func @f(%m: memref<!T>) {{ %x = {source} {op} {sink} return }}"
        )
    };
    let [reduce, id, twice] = ["toy.reduce", "toy.id", "toy.twice"].map(|op| apply(op, 1, ""));
    for source in ["call @get() : () -> !T", "memref.load %m[] : memref<!T>"] {
        for sink in [
            "call @put(%r) : (!T) -> ()",
            "memref.store %r, %m[] : memref<!T>",
        ] {
            let verdict = |ops: [&str; 2]| {
                verdict_between(&semantics, ops.map(|op| module(source, op, sink)))
            };
            assert!(
                ["proved", "tested"].contains(&verdict([&reduce, &id])),
                "{source}, {sink}"
            );
            assert_eq!(verdict([&twice, &id]), "refuted", "{source}, {sink}");
            assert_eq!(
                verdict([&twice, &apply("toy.double", 2, "")]),
                "unknown",
                "{source}, {sink}"
            );
        }
    }
}

#[test]
fn a_precondition_narrows_the_inputs_but_not_to_nothing() {
    let below = |limit: i32| apply("toy.below", 1, &format!("{{limit = {limit}}}"));
    let on_one_path = r#"%c = arith.trunci %x : i8 to i1  %z = arith.constant 0 : i8
        %n = "toy.never"(%x) : (i8) -> i8  %r = arith.select %c, %n, %z : i8"#;
    expect(
        &with_file(TRUSTING),
        &[
            ("i8", &below(1), ZERO, "proved"),
            ("i8", &below(2), ZERO, "refuted"),
            ("i8", SAME, &below(100), "refuted"),
            ("i8", &below(0), ZERO, "unknown: no input was found"),
            (
                "i8",
                on_one_path,
                ZERO,
                "unknown: the precondition of toy.never",
            ),
        ],
    );
}

#[test]
fn a_type_may_be_represented_by_a_tensor() {
    let semantics = with_file(
        r#"func.func private @pair(tensor<2x!E>) attributes {represents = !toy.pair<!E>}
           func.func @"toy.id"(%p: !T) -> !T { return %p : !T }
           func.func @"toy.swap"(%p: !toy.pair<!E>) -> !toy.pair<!E> {
             %c0 = arith.constant 0 : index
             %c1 = arith.constant 1 : index
             %a = tensor.extract %p[%c0] : tensor<2x!E>
             %b = tensor.extract %p[%c1] : tensor<2x!E>
             %r = tensor.from_elements %b, %a : tensor<2x!E>
             return %r : tensor<2x!E>
           }"#,
    );
    let (id, once) = (apply("toy.id", 1, ""), apply("toy.swap", 1, ""));
    let twice = format!("{} {}", once.replace("%r", "%y"), once.replace("%x", "%y"));
    let ty = "!toy.pair<i8>";
    expect(
        &semantics,
        &[(ty, &twice, &id, "proved"), (ty, &once, &id, "refuted")],
    );
}

fn with_constant(op: &str, value: i32) -> String {
    format!(
        r#"%c = "mod_arith.constant"() <{{value = {value} : i8}}> : () -> !T
           %r = "mod_arith.{op}"(%x, %c) : (!T, !T) -> !T"#
    )
}

#[test]
fn the_parameters_of_a_type_reach_its_ops() {
    let (plus_three, minus_14) = (with_constant("add", 3), with_constant("sub", 14));
    expect(
        &with_file(MOD_ARITH),
        &[
            (Z17, &plus_three, &minus_14, "proved"),
            ("!mod_arith.int<19 : i8>", &plus_three, &minus_14, "refuted"),
            (Z17, &with_constant("add", -1), &plus_three, "unknown"),
        ],
    );
}

#[test]
fn a_lowering_may_change_types_and_takes_their_invariants_from_a_file() {
    // `toy.reduce` is lowered to a remainder of 17, `toy.twice` to a sum, and `toy.id` to an `or`.
    let script = r#"sed -E 's/!toy.z<17>/i8/g; s/ui8/i8/g
        s/(%\w+) = "toy.reduce"\((%\w+)\).*/%q = arith.constant 17 : i8 \1 = arith.remui \2, %q : i8/
        s/"toy.twice"\((%\w+)\).*/arith.addi \1, \1 : i8/
        s/"toy.id"\((%\w+)\).*/arith.ori \1, \1 : i8/'"#;
    let [reduce, id, twice] = ["toy.reduce", "toy.id", "toy.twice"].map(|op| apply(op, 1, ""));
    let again = format!(
        "{} {}",
        reduce.replace("%r", "%y"),
        reduce.replace("%x", "%y")
    );
    let ty = "!toy.z<17>";
    expect(
        &lowered_by(script),
        &[
            (ty, &again, &reduce, "proved"),
            (ty, &twice, &id, "refuted"),
            (ty, &reduce, &id, "unknown: which values !toy.z<17> has"),
            ("ui8", &again, &reduce, "proved"),
            ("ui8", &reduce, &id, "refuted"),
        ],
    );
    let mut both = foldcheck_dialects::standard();
    let only_type = &TRUSTING[..TRUSTING.find("func.func @\"toy.reduce").unwrap()];
    both.add_definitions(Arc::new(file(&both, only_type)));
    both.add_definitions(crate::meanings::lowering(script));
    expect(&both, &[(ty, &reduce, &id, "proved")]);
}

#[test]
fn the_ops_of_seeds_are_combined_anew() {
    let semantics = with_file(MOD_ARITH);
    let seed = |op| {
        format!(
            "!T = {Z17} func.func @f(%x: !T) -> !T {{ {} return %r : !T }}",
            with_constant(op, 3)
        )
    };
    let profile = Profile {
        seed_ops: SeedOp::all_in(&semantics, &["add", "mul"].map(seed)).into(),
        ..Profile::new(&semantics)
    };
    let families = profile
        .only_dialects(semantics.registry(), &["mod_arith"])
        .families(semantics.registry());
    let [(name, profile)] = &families[..] else {
        panic!("{} families", families.len());
    };
    assert_eq!(name, "seed-ops");
    let module = Generator::new(&semantics.context(), profile).batch(0, 100);
    verify(&module).unwrap();
    let is = |op, name| module.op_name(op) == name;
    let multiplies_a_sum = |op| {
        let mut producers = module
            .operands(op)
            .iter()
            .filter_map(|&value| module.defining_op(value));
        is(op, "mod_arith.mul") && producers.any(|producer| is(producer, "mod_arith.add"))
    };
    assert!(module.walk(module.root()).any(multiplies_a_sum));
    assert!(module.to_string().contains("value = 16 : i8"), "{module}");
}
