//! `vector.reduction`.

use foldcheck_ir::TypeConstraint::Any;
use foldcheck_ir::{
    AttrConstraint, EnumDef, EnumStorage, Fold, Module, Op, OpDef, OpView, Pattern, PropertyDef,
    Rewriter, Slot, Trait, Type, TypeRelation, ValueDef, assembly_format,
};
use foldcheck_numbers::{Bits, FloatFormat, Rounding};
use foldcheck_semantics::term::{FloatPrim, Term, Terms};
use foldcheck_semantics::{Element, Flow, Lane, Meaning, Step, Unsupported};

use super::MAX_EXPANDED_SPLAT;
use super::position::POSITION;
use super::{EXTRACT, VECTOR, dimensions, if_exact};
use crate::arith::FAST_MATH;
use crate::checks::require;
use crate::folding::{POISON_OPERAND, integer, on_constants};
use crate::meaning::{Comparison, Extremum, FloatOp, NanRule};
use crate::{Ops, meaning};

pub(super) const KINDS: EnumDef = EnumDef::cases(
    "vector.kind",
    EnumStorage::Bracketed,
    &[
        ("add", 0),
        ("mul", 1),
        ("minui", 2),
        ("minsi", 3),
        ("minnumf", 4),
        ("maxui", 5),
        ("maxsi", 6),
        ("maxnumf", 7),
        ("and", 8),
        ("or", 9),
        ("xor", 10),
        ("minimumf", 11),
        ("maximumf", 12),
    ],
);
const KIND: PropertyDef = PropertyDef::required("kind", AttrConstraint::Enum(&KINDS));

/// The cases of [`KINDS`], in order.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Add,
    Mul,
    MinUnsigned,
    MinSigned,
    MinNum,
    MaxUnsigned,
    MaxSigned,
    MaxNum,
    And,
    Or,
    Xor,
    Minimum,
    Maximum,
}

impl Kind {
    fn of(module: &Module, op: Op) -> Self {
        use Kind::*;
        let all = [
            Add,
            Mul,
            MinUnsigned,
            MinSigned,
            MinNum,
            MaxUnsigned,
            MaxSigned,
            MaxNum,
            And,
            Or,
            Xor,
            Minimum,
            Maximum,
        ];
        all[module.flags(op, &KIND) as usize]
    }
}

/// `vector.reduction`: combines the accumulator, if there is one, and then each element in order.
pub const REDUCTION: OpDef = OpDef::new("vector.reduction")
    .operand(ValueDef::single("vector", VECTOR))
    .operand(ValueDef::optional("acc", Any).related(TypeRelation::ElementOf(Slot::Operand(0))))
    .result(ValueDef::single("dest", Any).related(TypeRelation::ElementOf(Slot::Operand(0))))
    .property(KIND)
    .property(FAST_MATH)
    .traits(&[Trait::Pure])
    .verify(verify)
    .syntax(assembly_format! {
        Property(0), ",", Operands, Modifiers, AttrDict, ":", TypeOf(Operand(0)), "into",
        TypeOf(Result(0)),
    })
    .folds(&[POISON_OPERAND, on_constants(fold_integers)])
    .patterns(&[Pattern::new("one-element", one_element)]);

pub(super) const OPS: Ops = &[(&REDUCTION, Meaning::new(|step| if_exact(step, reduce)))];

fn reduce(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let kind = Kind::of(step.module(), step.op());
    let lanes: Vec<Lane> = step
        .operands()
        .iter()
        .rev()
        .flat_map(|operand| operand.lanes())
        .copied()
        .collect();
    if let Element::Float(format) = step.result_layout(0)?.element {
        return reduce_floats(step, kind, format, lanes);
    }
    let bits = lanes[1..].iter().fold(lanes[0].bits, |total, lane| {
        combine_integers(step, kind, total, lane.bits)
    });
    meaning::result(Lane::defined(bits).tainted_by(step, &lanes))
}

fn combine_integers(terms: &mut Terms, kind: Kind, lhs: Term, rhs: Term) -> Term {
    match kind {
        Kind::Add => terms.add(lhs, rhs),
        Kind::Mul => terms.mul(lhs, rhs),
        Kind::And => terms.and(lhs, rhs),
        Kind::Or => terms.or(lhs, rhs),
        Kind::Xor => terms.xor(lhs, rhs),
        Kind::MinUnsigned => Comparison::Ult.pick(terms, lhs, rhs),
        Kind::MaxUnsigned => Comparison::Ugt.pick(terms, lhs, rhs),
        Kind::MinSigned => Comparison::Slt.pick(terms, lhs, rhs),
        Kind::MaxSigned => Comparison::Sgt.pick(terms, lhs, rhs),
        Kind::MinNum | Kind::MaxNum | Kind::Minimum | Kind::Maximum => {
            unreachable!("the verifier wants floats for these")
        }
    }
}

fn reduce_floats(
    step: &mut Step<'_>,
    kind: Kind,
    format: FloatFormat,
    mut lanes: Vec<Lane>,
) -> Result<Flow, Unsupported> {
    let (operation, nearest) = (FloatOp::of(step)?, Rounding::NearestEven);
    if matches!(kind, Kind::Add | Kind::Mul) && lanes.len() > 2 {
        step.approximate_if(Term::TRUE, "does not say in which order it rounds");
    }
    // The lowering starts a sum from +0, while the folder starts from the first element.
    if kind == Kind::Add && step.operands().len() == 1 && format.has_negative_zero() {
        let [positive, negative] =
            [false, true].map(|negative| step.constant(format.zero(negative)));
        let is_neutral = step.choose(1, lanes[0].bits);
        lanes.insert(0, Lane::defined(step.ite(is_neutral, negative, positive)));
    }
    let combine = |total, &lane| match kind {
        Kind::Add => operation.primitive(step, FloatPrim::Add(nearest), &[total, lane]),
        Kind::Mul => operation.primitive(step, FloatPrim::Mul(nearest), &[total, lane]),
        Kind::MinNum => operation.extremum(
            step,
            Extremum::Minimum,
            NanRule::IgnoreLoosely,
            [total, lane],
        ),
        Kind::MaxNum => operation.extremum(
            step,
            Extremum::Maximum,
            NanRule::IgnoreLoosely,
            [total, lane],
        ),
        Kind::Minimum => {
            operation.extremum(step, Extremum::Minimum, NanRule::Propagate, [total, lane])
        }
        Kind::Maximum => {
            operation.extremum(step, Extremum::Maximum, NanRule::Propagate, [total, lane])
        }
        _ => unreachable!("the verifier wants integers for the others"),
    };
    meaning::result(lanes[1..].iter().fold(lanes[0], combine))
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let view = module.view(op);
    require(
        dimensions(module.context(), view.operand(0).ty()).len() <= 1,
        "needs a vector of rank 0 or 1",
    )?;
    let is_float = view.float_format().is_some();
    let suits = match Kind::of(module, op) {
        Kind::Add | Kind::Mul => true,
        Kind::MinNum | Kind::MaxNum | Kind::Minimum | Kind::Maximum => is_float,
        _ => !is_float,
    };
    require(
        suits && view.width().is_some(),
        "has a kind that does not suit its element type",
    )
}

fn fold_integers(op: OpView<'_>) -> Option<Fold> {
    let numbers = op
        .operand(0)
        .elements()
        .filter(|_| op.float_format().is_none())?;
    let count = op
        .context()
        .element_count(op.operand(0).ty())
        .filter(|&count| count <= MAX_EXPANDED_SPLAT)?;
    let accumulator = op
        .operands()
        .skip(1)
        .map(|accumulator| accumulator.splat())
        .collect::<Option<Vec<_>>>()?;
    let combine: fn(&Bits, &Bits) -> Bits = match Kind::of(op.module(), op.op()) {
        Kind::Add => Bits::wrapping_add,
        Kind::Mul => Bits::wrapping_mul,
        Kind::And => Bits::and,
        Kind::Or => Bits::or,
        Kind::Xor => Bits::xor,
        Kind::MinUnsigned => integer::min_unsigned,
        Kind::MaxUnsigned => integer::max_unsigned,
        Kind::MinSigned => integer::min_signed,
        Kind::MaxSigned => integer::max_signed,
        Kind::MinNum | Kind::MaxNum | Kind::Minimum | Kind::Maximum => return None,
    };
    let rest = numbers
        .iter()
        .cycle()
        .take(count as usize)
        .skip(1)
        .chain(accumulator);
    op.to_splat(rest.fold(numbers[0].clone(), |total, number| combine(&total, number)))
}

fn one_element(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
    let &[source] = rewriter.operands(op) else {
        return None;
    };
    let (context, ty) = (rewriter.context(), rewriter.value_type(source));
    let rank = context
        .shape(ty)
        .filter(|_| context.element_count(ty) == Some(1))?
        .len();
    let origin = context.int_array_attr(Type::I64, &vec![0; rank]);
    rewriter
        .new_op(&EXTRACT, &[source])
        .attr(POSITION.name, origin)
        .replacing(op)
}
