//! The ops with which a case speaks of all constants at once. No input file has them.

use foldcheck_ir::{
    AttrConstraint, Dialect, OpDef, PropertyDef, RegistryError, TypeConstraint::Any, ValueDef,
};
use foldcheck_semantics::{Flow, IndexUse, Meaning, Semantics, Step, Unsupported};

/// Tells the constants of one case apart, so that both sides agree on which is which.
pub const ID: PropertyDef = PropertyDef::required("id", AttrConstraint::Any);
pub const NUMBER: PropertyDef = PropertyDef::required("number", AttrConstraint::Any);

/// Any constant, and so never poison.
pub const CONSTANT: OpDef = OpDef::new("foldcheck.any_constant")
    .property(ID)
    .result(ValueDef::single("result", Any));

const fn assumption(name: &'static str) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("operand", Any))
        .property(NUMBER)
}

/// Rules out the inputs on which its operand is another number. Poison may be any number.
pub const ASSUME_EQUAL: OpDef = assumption("foldcheck.assume_equal");
/// Rules out the inputs on which its operand is this number.
pub const ASSUME_DIFFERENT: OpDef = assumption("foldcheck.assume_different");

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    let neutral = |run| Meaning::new(run).index_use(IndexUse::Neutral);
    let ops = [
        (
            &CONSTANT,
            neutral(|step| Ok(Flow::Results(step.operands().into()))).input(),
        ),
        (&ASSUME_EQUAL, neutral(|step| assume(step, true))),
        (&ASSUME_DIFFERENT, neutral(|step| assume(step, false))),
    ];
    semantics.add_dialect(Dialect::new("foldcheck"), &ops)
}

fn assume(step: &mut Step<'_>, is_equal: bool) -> Result<Flow, Unsupported> {
    let number = step
        .property(&NUMBER)
        .and_then(|number| step.context().as_int(number));
    let number = step.constant(number.expect("an integer").clone());
    let operand = step.operand(0).scalar();
    let is_broken = if is_equal {
        step.ne(operand.bits, number)
    } else {
        step.eq(operand.bits, number)
    };
    let is_ruled_out = step.unless(is_broken, operand.poison);
    step.ub_if(is_ruled_out, "the pattern does not apply");
    Ok(Flow::Results(Default::default()))
}
