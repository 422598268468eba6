//! The instructions on integers and floats.

use std::cmp::Ordering;

use foldcheck_ir::TypeConstraint::{self, Any};
use foldcheck_ir::{EnumDef, EnumStorage, OpDef, PropertyDef, Syntax, Trait, Type};
use foldcheck_semantics::{Element, Flow, Lane, Meaning, Step, Unsupported};

use super::flags::{FAST_MATH, OVERFLOW, is_set, normalise};
use super::types::{FLOATS, INTEGERS};
use super::{Lowerings, pure, syntax};
use crate::Ops;
use crate::arith::{self, EXACT, FLOAT_PREDICATES, verify_width};
use crate::meaning::Comparison;

const DISJOINT: PropertyDef = PropertyDef::unit("isDisjoint", "disjoint");

const PREDICATES: EnumDef = EnumDef::cases(
    "llvm.icmp_predicate",
    EnumStorage::Integer(Type::I64),
    Comparison::CASES,
);

pub(super) const fn integer(name: &'static str) -> OpDef {
    pure(OpDef::binary(name, INTEGERS))
}

/// It is printed in custom form, since the releases differ in the generic form of its flags.
const fn wrapping(name: &'static str) -> OpDef {
    integer(name)
        .property(OVERFLOW)
        .upgrade(normalise)
        .syntax(Syntax::OPERAND_TYPE)
}

const fn division(name: &'static str) -> OpDef {
    OpDef::binary(name, INTEGERS)
        .syntax(syntax::SAME_TYPE)
        .traits(&[Trait::NoMemoryEffect])
}

pub(super) const fn unary_float(name: &'static str) -> OpDef {
    pure(OpDef::unary(name, FLOATS)).property(FAST_MATH)
}

pub(super) const fn binary_float(name: &'static str) -> OpDef {
    pure(OpDef::binary(name, FLOATS)).property(FAST_MATH)
}

pub(super) const fn cast(name: &'static str, from: TypeConstraint, to: TypeConstraint) -> OpDef {
    pure(OpDef::cast(name, from, to)).syntax(syntax::CAST)
}

const fn extension(name: &'static str) -> OpDef {
    cast(name, INTEGERS, INTEGERS).verify(|module, op| verify_width(module, op, Ordering::Greater))
}

const TRUNC: OpDef = cast("llvm.trunc", INTEGERS, INTEGERS)
    .property(OVERFLOW)
    .upgrade(normalise)
    .syntax(Syntax::CAST);
const ICMP: OpDef = pure(OpDef::compare("llvm.icmp", &PREDICATES, Any)).syntax(syntax::COMPARE);
const FCMP: OpDef = pure(OpDef::compare("llvm.fcmp", &FLOAT_PREDICATES, FLOATS))
    .property(FAST_MATH)
    .syntax(syntax::COMPARE);

#[rustfmt::skip]
pub(super) const LOWERINGS: Lowerings = &[
    (&wrapping("llvm.add"), "arith.addi"),
    (&wrapping("llvm.sub"), "arith.subi"),
    (&wrapping("llvm.mul"), "arith.muli"),
    (&wrapping("llvm.shl"), "arith.shli"),
    (&integer("llvm.lshr").property(EXACT), "arith.shrui"),
    (&integer("llvm.ashr").property(EXACT), "arith.shrsi"),
    (&integer("llvm.and"), "arith.andi"),
    (&integer("llvm.xor"), "arith.xori"),
    (&division("llvm.udiv").property(EXACT), "arith.divui"),
    (&division("llvm.sdiv").property(EXACT), "arith.divsi"),
    (&division("llvm.urem"), "arith.remui"),
    (&division("llvm.srem"), "arith.remsi"),
    (&extension("llvm.zext").property(NON_NEGATIVE), "arith.extui"),
    (&extension("llvm.sext"), "arith.extsi"),
    (&TRUNC, "arith.trunci"),
    (&binary_float("llvm.fadd"), "arith.addf"),
    (&binary_float("llvm.fsub"), "arith.subf"),
    (&binary_float("llvm.fmul"), "arith.mulf"),
    (&binary_float("llvm.fdiv"), "arith.divf"),
    (&binary_float("llvm.frem"), "arith.remf"),
    (&unary_float("llvm.fneg"), "arith.negf"),
    (&FCMP, "arith.cmpf"),
    (&cast("llvm.fpext", FLOATS, FLOATS).property(FAST_MATH), "arith.extf"),
    (&cast("llvm.fptrunc", FLOATS, FLOATS).property(FAST_MATH), "arith.truncf"),
    (&cast("llvm.sitofp", INTEGERS, FLOATS), "arith.sitofp"),
    (&cast("llvm.uitofp", INTEGERS, FLOATS).property(NON_NEGATIVE), "arith.uitofp"),
    (&cast("llvm.fptosi", FLOATS, INTEGERS), "arith.fptosi"),
    (&cast("llvm.fptoui", FLOATS, INTEGERS), "arith.fptoui"),
];

/// The LLVM dialect had this flag before `arith` did.
const NON_NEGATIVE: PropertyDef = PropertyDef::unit(arith::NON_NEGATIVE.name, "nneg");

pub(super) const OPS: Ops = &[
    (&integer("llvm.or").property(DISJOINT), Meaning::new(or)),
    (&ICMP, Meaning::new(compare)),
];

fn or(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let is_disjoint = is_set(step, &DISJOINT);
    step.elementwise(move |step, [lhs, rhs]| {
        let mut result = Lane::defined(step.or(lhs, rhs));
        if is_disjoint {
            let (common, zero) = (step.and(lhs, rhs), step.int_like(lhs, 0));
            let overlaps = step.ne(common, zero);
            step.poison_if(&mut result, overlaps, "disjoint operands share a bit");
        }
        [result]
    })
}

fn compare(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let predicate = Comparison::numbered(step.flags(&ICMP.properties[0]));
    match step.operand_layout(0)?.element {
        Element::Integer(_) => predicate.flow(step),
        _ => super::pointers::compare(step, predicate),
    }
}
