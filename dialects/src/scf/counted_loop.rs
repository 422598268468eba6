//! `scf.for`.

use foldcheck_ir::TypeConstraint::{Any, IntegerOrIndex};
use foldcheck_ir::{
    AttrConstraint, Attribute, Construct, Fold, FoldRule, Generating, LoopInterface, Module, Op,
    OpDef, OpView, Pattern, PropertyDef, RegionBranchInterface, RegionDef, Rewriter, Slot, Trait,
    Type, ValueDef,
};
use foldcheck_semantics::{Meaning, Step};

use super::regions::keeping_effects;
use super::{YIELD, syntax};
use crate::meaning::CountedLoop;
use crate::recipes::{bound, with_constant, with_loop_body};
use crate::{Ops, arith, loops};

pub(super) const UNSIGNED: PropertyDef = PropertyDef::optional("unsignedCmp", AttrConstraint::Unit);

/// `scf.for`: counts through a half-open range. A step that is not positive is UB, and so is an
/// increment that overflows.
pub const FOR: OpDef = OpDef::new("scf.for")
    .operand(ValueDef::single("lowerBound", IntegerOrIndex))
    .operand(ValueDef::single("upperBound", IntegerOrIndex).same_as(Slot::Operand(0)))
    .operand(ValueDef::single("step", IntegerOrIndex).same_as(Slot::Operand(0)))
    .operand(ValueDef::variadic("initArgs", Any))
    .result(ValueDef::variadic("results", Any).same_as(Slot::Operand(3)))
    .property(UNSIGNED)
    .regions(&[RegionDef::single_block("region")])
    .traits(&[
        Trait::RecursiveMemoryEffects,
        Trait::RecursivelySpeculatable,
    ])
    .speculatable_if(|module, op| has_safe_bounds(module.view(op)).unwrap_or(false))
    .verify(|module, op| loops::verify_body(module, op, module.view(op).lhs().ty(), &YIELD))
    .syntax(syntax::FOR)
    .region_branch(RegionBranchInterface {
        edges: loops::edges,
    })
    .loop_like(LoopInterface { regions: &[0] })
    .recipe(generate)
    .folds(&[FoldRule::new("unchanged-results", unchanged_results)])
    .patterns(&[Pattern::new("no-trips", no_trips)]);

pub(super) const OPS: Ops = &[(
    &FOR,
    Meaning::new(|step| counted(step).flow(step))
        .looping(|step, arguments| counted(step).invariant(step, arguments))
        .counted(),
)];

fn is_signed(module: &Module, op: Op) -> bool {
    module.property(op, &UNSIGNED).is_none()
}

fn counted(step: &Step<'_>) -> CountedLoop {
    let [lower, upper, stride] = [0, 1, 2].map(|index| step.operand(index).scalar());
    CountedLoop {
        lower,
        upper,
        stride,
        signed: is_signed(step.module(), step.op()),
    }
}

/// Whether the step is positive, and no value below the upper bound overflows when it is added.
fn has_safe_bounds(op: OpView<'_>) -> Option<bool> {
    let (_, upper, stride) = (
        op.operand(0).splat()?,
        op.operand(1).splat()?,
        op.operand(2).splat()?,
    );
    let overflows = if is_signed(op.module(), op.op()) {
        upper.sadd_overflows(stride)
    } else {
        upper.uadd_overflows(stride)
    };
    Some(!stride.is_zero() && !stride.is_negative() && !overflows)
}

/// A value that each trip hands on unchanged is still the initial one.
fn unchanged_results(op: OpView<'_>) -> Option<Fold> {
    let module = op.module();
    let end = loops::terminator(module, module.regions(op.op())[0])?;
    let carried = loops::initial_values(module, op.op())
        .iter()
        .zip(&loops::body_arguments(module, op.op())[1..]);
    let triples = carried.zip(module.operands(end));
    keeping_effects(
        op,
        triples.map(|((initial, argument), yielded)| {
            (yielded == argument || yielded == initial)
                .then_some(*initial)
                .into()
        }),
    )
}

fn no_trips(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let (lower, upper) = (rewriter.view(op).lhs(), rewriter.view(op).rhs());
    let is_empty = match lower.splat().zip(upper.splat()) {
        Some((lower, upper)) if is_signed(rewriter, op) => upper.sle(lower),
        Some((lower, upper)) => upper.ule(lower),
        None => lower == upper,
    };
    let initial = is_empty.then(|| loops::initial_values(rewriter, op).to_vec())?;
    rewriter.replace(op, &initial)
}

fn generate(body: &mut dyn Generating) -> Option<()> {
    let ty = match body.has(Construct::IntegerLoop) {
        true => body.integer_type(),
        false => Type::INDEX,
    };
    let mut range = if body.chance(15) {
        [(); 3].map(|()| body.operand(ty))
    } else {
        let (lower, upper) = (bound(body, ty, -1, 2), bound(body, ty, 0, 7));
        let step = body.one_of([1, 1, 1, 2, 3, 4]);
        [lower, upper, body.integer(ty, step)]
    };
    let (context, step) = (body.context(), body.module().constant_value(range[2]));
    let step = step.and_then(|step| context.as_splat(step));
    if step.is_some_and(|step| step.is_zero() || step.is_negative())
        && !body.has(Construct::NonPositiveStep)
    {
        // Only a literal is refused.
        let zero = body.integer(ty, 0);
        range[2] = with_constant(body, &arith::ADDI, zero, 0);
    }
    let mut state = with_loop_body(body, context.state(&FOR).operands(&range), ty, &YIELD);
    if body.chance(12) && !body.omits(&FOR, &UNSIGNED) {
        state = state.attributes(&[context.named(UNSIGNED.name, Attribute::UNIT)]);
    }
    body.define(state)
}
