//! `cf.assert`.

use foldcheck_ir::{
    AttrConstraint, Op, OpDef, Pattern, PropertyDef, Rewriter, TypeConstraint, ValueDef,
    assembly_format,
};
use foldcheck_semantics::{Data, Flow, Meaning, Step, Unsupported};

use crate::{Ops, meaning};

const MESSAGE: PropertyDef = PropertyDef::required("msg", AttrConstraint::String);

/// `cf.assert`: stops the program if the condition is false. That is observable, and not UB.
pub const ASSERT: OpDef = OpDef::new("cf.assert")
    .operand(ValueDef::single("arg", TypeConstraint::Bool))
    .property(MESSAGE)
    .syntax(assembly_format! { Operands, ",", Property(0), AttrDict })
    .patterns(&[Pattern::new("always-holds", always_holds)]);

pub(super) const OPS: Ops = &[(&ASSERT, Meaning::new(assert))];

fn assert(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let holds = meaning::branch_condition(step, 0);
    let fails = step.not(holds);
    let message = step.property(&MESSAGE).expect("a required property");
    step.abort_if(fails, message);
    Ok(Flow::Results(Data::new()))
}

fn always_holds(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    rewriter
        .view(op)
        .operand(0)
        .is_one()
        .then(|| rewriter.erase(op))
}
