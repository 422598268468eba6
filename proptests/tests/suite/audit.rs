use foldcheck_dialects::meaning::{self, Division};
use foldcheck_dialects::standard;
use foldcheck_ir::Trait::{
    Cast, Commutative, ConstantLike, Idempotent, Involution, NoMemoryEffect, Pure,
};
use foldcheck_ir::TypeConstraint::{Integer, IntegerLike, MemRef};
use foldcheck_ir::{
    AttrConstraint, Dialect, Module, OpDef, PropertyDef, SPLIT_MARKER, TypeRelation, ValueDef,
    parse_and_verify,
};
use foldcheck_proptests::audit::{Audit, Claim, audit, audit_effects, audit_with_examples};
use foldcheck_proptests::probe::altered;
use foldcheck_semantics::term::Terms;
use foldcheck_semantics::{Lane, Meaning, Semantics};

const NOT_GENERATED: &str = "
func.func @f(%x: i8, %n: index) {
  %0 = builtin.unrealized_conversion_cast %x : i8 to i8
  %1 = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %2 = affine.for %i = 0 to 4 iter_args(%y = %x) -> i8 { affine.yield %y : i8 }
  %3 = complex.re %1 : complex<f32>
  %4 = complex.im %1 : complex<f32>
  return
}";

#[test]
fn the_standard_ops_claim_nothing_false() {
    let semantics = standard();
    let dialects: Vec<&str> = semantics
        .registry()
        .dialects()
        .filter(|dialect| dialect.is_generated)
        .map(|dialect| dialect.name)
        .collect();
    let examples = parse_and_verify(&semantics.context(), "examples", NOT_GENERATED).unwrap();
    let audit = audit_with_examples(&semantics, &dialects, &[examples]);
    let false_claims: Vec<String> = audit.false_claims.iter().map(ToString::to_string).collect();
    assert!(false_claims.is_empty(), "{}", false_claims.join("\n"));
    // The audit works on generated programs, so it says nothing of an op that is kept out of them.
    let registry = semantics.registry();
    let is_generated = |name: &str| {
        registry
            .ops()
            .any(|(_, def)| def.name == name && def.is_generated)
    };
    let unproved: Vec<_> = audit
        .standings
        .iter()
        .filter(|((name, _), standing)| standing.proved == 0 && is_generated(name))
        .map(|(claim, standing)| format!("{claim:?} {standing:?}"))
        .collect();
    assert!(unproved.is_empty(), "{}", unproved.join("\n"));
}

fn audit_of(def: &'static OpDef, meaning: Meaning) -> Audit {
    let mut semantics = standard();
    semantics
        .add_dialect(Dialect::new("toy"), &[(def, meaning)])
        .unwrap();
    audit(&semantics, &["toy"])
}

/// The claim is false of the first meaning, which breaks no other, and true of the second.
#[track_caller]
fn assert_tells_apart(def: &'static OpDef, claim: Claim, wrong: Meaning, right: Meaning) {
    let refuted = audit_of(def, wrong).false_claims;
    assert_eq!(
        refuted.iter().map(|found| found.claim).collect::<Vec<_>>(),
        [claim]
    );
    assert!(refuted[0].program.contains(def.name));
    let upheld = audit_of(def, right);
    assert!(upheld.false_claims.is_empty(), "{}", upheld.false_claims[0]);
    assert!(upheld.standings[&(def.name, claim)].proved > 0);
}

const UNARY: OpDef = OpDef::unary("toy.op", IntegerLike);
const BINARY: OpDef = OpDef::binary("toy.op", IntegerLike);

const ADD: Meaning = Meaning::new(|step| meaning::binary(step, Terms::add));
const AND: Meaning = Meaning::new(|step| meaning::binary(step, Terms::and));
const SUBTRACT: Meaning = Meaning::new(|step| meaning::binary(step, Terms::sub));
const NOT: Meaning = Meaning::new(|step| meaning::unary(step, Terms::not));
const SAME: Meaning = Meaning::new(|step| meaning::unary(step, |_, operand| operand));
const LOWEST_BIT: Meaning = Meaning::new(|step| {
    meaning::unary(step, |terms, operand| {
        let one = terms.int(terms.width(operand), 1);
        terms.and(operand, one)
    })
});
const SIGNED_REMAINDER: Meaning = Meaning::new(|step| Division::RemainderSigned.flow(step, false));
const UNSIGNED_REMAINDER: Meaning =
    Meaning::new(|step| Division::RemainderUnsigned.flow(step, false));

#[test]
fn each_trait_is_held_to_the_meaning() {
    for (def, member, claim, wrong, right) in [
        (BINARY, Commutative, Claim::Commutative, SUBTRACT, ADD),
        (BINARY, Idempotent, Claim::Idempotent, ADD, AND),
        (UNARY, Idempotent, Claim::Idempotent, NOT, LOWEST_BIT),
        (UNARY, Involution, Claim::Involution, LOWEST_BIT, NOT),
        (UNARY, Cast, Claim::Cast, NOT, SAME),
        (BINARY, Pure, Claim::Speculatable, SIGNED_REMAINDER, ADD),
    ] {
        let def = Box::leak(Box::new(def.traits(&[member])));
        assert_tells_apart(def, claim, wrong, right);
    }
}

#[test]
fn a_signed_division_by_any_constant_but_zero_is_not_speculatable() {
    const DEF: OpDef = BINARY
        .traits(&[NoMemoryEffect])
        .speculatable_if(|module, op| {
            module
                .view(op)
                .rhs()
                .splat()
                .is_some_and(|divisor| !divisor.is_zero())
        });
    assert_tells_apart(
        &DEF,
        Claim::Speculatable,
        Meaning::new(|step| Division::Signed.flow(step, false)),
        UNSIGNED_REMAINDER,
    );
}

#[test]
fn a_comparison_does_not_give_its_operands_type() {
    assert_tells_apart(
        &BINARY,
        Claim::ResultTypes,
        Meaning::new(|step| meaning::binary(step, Terms::eq)),
        ADD,
    );
}

#[test]
fn a_constant_must_be_its_attribute() {
    const VALUE: PropertyDef = PropertyDef::required("value", AttrConstraint::Integer(Integer));
    const RESULT: ValueDef =
        ValueDef::single("result", Integer).related(TypeRelation::OfProperty(VALUE.name));
    const CONSTANT: OpDef = OpDef::new("toy.constant")
        .property(VALUE)
        .result(RESULT)
        .traits(&[ConstantLike]);
    let zero = Meaning::new(|step| {
        let width = step.result_layout(0)?.element.width();
        meaning::result(Lane::defined(step.int(width, 0)))
    });
    let any = Meaning::new(|step| {
        let (width, about) = (step.result_layout(0)?.element.width(), step.int(1, 0));
        meaning::result(Lane::defined(step.choose(width, about)))
    });
    let right = Meaning::new(|step| meaning::constant(step, step.property(&VALUE).unwrap()));
    assert_tells_apart(&CONSTANT, Claim::ConstantLike, zero, right);
    assert_tells_apart(&CONSTANT, Claim::ConstantLike, any, right);
}

/// Every valid chunk of the files that show the ops on memory, tensors and vectors.
fn uses_of_memory(semantics: &Semantics) -> Vec<Module> {
    let corpus = std::path::Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus"));
    let folders = ["linalg", "memory", "passes", "tensors", "vector"].into_iter();
    let files = folders.flat_map(|folder| std::fs::read_dir(corpus.join(folder)).unwrap());
    let texts = files.filter_map(|file| std::fs::read_to_string(file.unwrap().path()).ok());
    let context = semantics.context();
    let chunks = texts.flat_map(|text| Vec::from_iter(text.split(SPLIT_MARKER).map(str::to_owned)));
    chunks
        .filter_map(|chunk| parse_and_verify(&context, "uses", &chunk).ok())
        .collect()
}

#[test]
fn each_op_that_touches_memory_declares_all_that_its_meaning_does() {
    let semantics = standard();
    let audit = audit_effects(&semantics, &uses_of_memory(&semantics));
    assert!(audit.false_claims.is_empty(), "{}", audit.false_claims[0]);
    // The structured ops of `linalg` have one hook and one meaning, so one stands for all.
    let touching = semantics
        .registry()
        .ops()
        .map(|(_, def)| def)
        .filter(|def| {
            !def.effects.is_empty()
                || def.effects_by.is_some()
                    && (def.dialect() != "linalg" || def.name == "linalg.generic")
        });
    let is_proved = |name| {
        audit
            .standings
            .get(&(name, Claim::Effects))
            .is_some_and(|standing| standing.proved > 0)
    };
    // That op is an older name of `to_buffer`.
    let touching = touching.filter(|def| def.name != "bufferization.to_memref");
    let unproved = Vec::from_iter(touching.filter(|def| !is_proved(def.name)));
    assert!(unproved.is_empty(), "{unproved:?}");
}

#[test]
fn an_effect_that_is_not_declared_is_caught() {
    const USES: &str = "func.func @f(%a: memref<4xi8>, %b: memref<4xi8>, %x: i8, %i: index) {
      %0 = memref.load %a[%i] : memref<4xi8>
      memref.store %x, %a[%i] : memref<4xi8>
      memref.copy %a, %b : memref<4xi8> to memref<4xi8>
      linalg.fill ins(%x : i8) outs(%b : memref<4xi8>)
      %1 = memref.alloc() : memref<4xi8>
      %2 = memref.realloc %1 : memref<4xi8> to memref<8xi8>
      return
    }";
    type Declare = fn(OpDef) -> OpDef;
    let plants: [(&str, Declare, &str); 6] = [
        (
            "memref.load",
            |def| def.traits(&[NoMemoryEffect]),
            "it reads operand #0",
        ),
        (
            "memref.store",
            |def| def.reads(1),
            "it writes to operand #1",
        ),
        (
            "memref.copy",
            |def| def.reads(0).writes(0),
            "it writes to operand #1",
        ),
        ("linalg.fill", |def| def, "it writes to operand #1"),
        (
            "memref.alloc",
            |def| def.traits(&[Pure]),
            "it allocates memory that is not that of an operand",
        ),
        (
            "memref.realloc",
            |def| def.reads(0).allocates(0),
            "it frees operand #0",
        ),
    ];
    for (name, declare, reason) in plants {
        let semantics = altered(name, |mut def| {
            (def.effects, def.effects_by) = (OpDef::new(def.name).effects, None);
            declare(def)
        });
        let uses = parse_and_verify(&semantics.context(), "uses", USES).unwrap();
        let found = audit_effects(&semantics, &[uses]).false_claims;
        let found = Vec::from_iter(found.iter().map(|found| (found.op, &*found.reason)));
        assert_eq!(found, [(name, reason)]);
    }
}

#[test]
fn the_audit_of_a_dialect_covers_the_effects_of_its_examples() {
    const PEEK: OpDef = OpDef::new("toy.peek")
        .operand(ValueDef::single("buffer", MemRef(&Integer)))
        .not_generated()
        .reads(0);
    let mut semantics = standard();
    let frees = Meaning::new(|step| {
        let view = step.view(0)?;
        step.free(view.base)?;
        meaning::memory::no_results()
    });
    semantics
        .add_dialect(Dialect::new("toy"), &[(&PEEK, frees)])
        .unwrap();
    let text = r#"func.func @f(%m: memref<i8>) { "toy.peek"(%m) : (memref<i8>) -> () return }"#;
    let example = parse_and_verify(&semantics.context(), "example", text).unwrap();
    assert_eq!(
        audit_with_examples(&semantics, &["toy"], &[example]).false_claims[0].headline(),
        "`toy.peek` claims to have only the effects that it declares, but it frees operand #0"
    );
}
