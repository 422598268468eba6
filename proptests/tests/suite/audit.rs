use foldcheck_dialects::meaning::{self, Division};
use foldcheck_dialects::standard;
use foldcheck_ir::Trait::{
    Cast, Commutative, ConstantLike, Idempotent, Involution, NoMemoryEffect, Pure,
};
use foldcheck_ir::TypeConstraint::{Integer, IntegerLike};
use foldcheck_ir::{
    AttrConstraint, Dialect, OpDef, PropertyDef, TypeRelation, ValueDef, parse_and_verify,
};
use foldcheck_proptests::audit::{Audit, Claim, audit, audit_with_examples};
use foldcheck_semantics::term::Terms;
use foldcheck_semantics::{Lane, Meaning};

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
