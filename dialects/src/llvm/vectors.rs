//! The ops and intrinsics that move or combine the elements of vectors.

use foldcheck_ir::TypeConstraint::{self, Any, AnyInteger};
use foldcheck_ir::{
    AttrConstraint, OpDef, PropertyDef, Slot, Type, TypeKind, TypeRelation, ValueDef,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Datum, Extent, Flow, Lane, Meaning, Shaped, Step, Unsupported};

use super::flags::{FAST_MATH, any, is_set};
use super::{pure, syntax};
use crate::arith::FastMath;
use crate::checks::{integers, require};
use crate::vector::{Combiner, Kind, Mask};
use crate::{Ops, meaning};

pub(super) const VECTOR: TypeConstraint = TypeConstraint::Where(
    "a vector of rank 1",
    |context, ty| matches!(context.type_kind(ty), TypeKind::Vector { shape, .. } if shape.len() == 1),
);

const SOURCE: ValueDef = ValueDef::single("vector", VECTOR);
const RESULT: ValueDef = ValueDef::single("res", VECTOR);
const INDEX: ValueDef = ValueDef::single("position", AnyInteger);
const MASK: PropertyDef = PropertyDef::required("mask", AttrConstraint::DenseArray(Type::I32));
const START: PropertyDef = PropertyDef::required("pos", AttrConstraint::Integer(AnyInteger));
/// Release 16 has this flag of a reduction in place of fast-math flags.
const REASSOCIATES: PropertyDef = any("reassoc");

const fn element_of(operand: usize) -> ValueDef {
    ValueDef::single("element", Any).related(TypeRelation::ElementOf(Slot::Operand(operand)))
}

const fn on_vector(name: &'static str) -> OpDef {
    pure(OpDef::new(name)).operand(SOURCE)
}

/// An op that gives a vector with the elements of its operands.
const fn rearranging(name: &'static str) -> OpDef {
    on_vector(name).result(RESULT).verify(|module, op| {
        let element = |ty| module.context().element_type(ty);
        let wanted = element(module.result_types(op)[0]);
        require(
            module
                .operand_types(op)
                .into_iter()
                .all(|ty| element(ty) == wanted),
            "needs one element type",
        )
    })
}

const fn reduction(name: &'static str) -> OpDef {
    on_vector(name).result(element_of(0)).property(FAST_MATH)
}

const fn ordered_reduction(name: &'static str) -> OpDef {
    pure(OpDef::new(name))
        .operand(element_of(1))
        .operand(SOURCE)
        .result(element_of(1))
        .properties(&[FAST_MATH, REASSOCIATES])
}

/// It takes in only the elements that are enabled, and that lie below a length.
const fn predicated(name: &'static str) -> OpDef {
    ordered_reduction(name)
        .operand(ValueDef::single("mask", Any).related(TypeRelation::BoolOfShape(Slot::Operand(1))))
        .operand(ValueDef::single("evl", TypeConstraint::IntegerOfWidth(32)))
}

const EXTRACT: OpDef = on_vector("llvm.extractelement")
    .operand(INDEX)
    .result(element_of(0))
    .syntax(syntax::ELEMENT);
const INSERT: OpDef = on_vector("llvm.insertelement")
    .operand(element_of(0))
    .operand(INDEX)
    .result(RESULT.same_as(Slot::Operand(0)))
    .syntax(syntax::ELEMENT);
const SHUFFLE: OpDef = rearranging("llvm.shufflevector")
    .operand(SOURCE.same_as(Slot::Operand(0)))
    .property(MASK)
    .syntax(syntax::SHUFFLE);
const EXTRACT_PART: OpDef = rearranging("llvm.intr.vector.extract")
    .property(START)
    .syntax(syntax::SUBVECTOR);
const INSERT_PART: OpDef = rearranging("llvm.intr.vector.insert")
    .operand(SOURCE)
    .property(START)
    .syntax(syntax::SUBVECTOR);
const INTERLEAVE: OpDef =
    rearranging("llvm.intr.vector.interleave2").operand(SOURCE.same_as(Slot::Operand(0)));
const DEINTERLEAVE: OpDef =
    on_vector("llvm.intr.vector.deinterleave2").result(ValueDef::single("res", Any));
const VSCALE: OpDef =
    pure(OpDef::new("llvm.intr.vscale")).result(ValueDef::single("res", AnyInteger));
const LANE_MASK: OpDef = pure(OpDef::new("llvm.intr.get.active.lane.mask"))
    .operand(ValueDef::single("base", AnyInteger))
    .operand(ValueDef::single("n", AnyInteger))
    .result(ValueDef::single(
        "res",
        TypeConstraint::Vector(&TypeConstraint::Bool),
    ))
    .syntax(syntax::LANE_MASK);

const fn steps(name: &'static str) -> OpDef {
    pure(OpDef::new(name)).result(ValueDef::single("res", TypeConstraint::Vector(&AnyInteger)))
}

pub(super) const OPS: Ops = &[
    (&EXTRACT, Meaning::new(extract)),
    (&INSERT, Meaning::new(insert)),
    (&SHUFFLE, Meaning::new(shuffle)),
    (&EXTRACT_PART, Meaning::new(extract_part)),
    (&INSERT_PART, Meaning::new(insert_part)),
    (&INTERLEAVE, Meaning::new(interleave)),
    (&DEINTERLEAVE, Meaning::new(deinterleave)),
    (&VSCALE, Meaning::new(vscale)),
    (&LANE_MASK, Meaning::new(lane_mask)),
    (&steps("llvm.intr.stepvector"), Meaning::new(count_up)),
    (
        &steps("llvm.intr.experimental.stepvector"),
        Meaning::new(count_up),
    ),
];

/// The lowerings of `vector.reduction`.
#[rustfmt::skip]
pub(super) const REDUCTIONS: Ops = &[
    (&reduction("llvm.intr.vector.reduce.add"), Meaning::new(|step| reduce(step, Kind::Add))),
    (&reduction("llvm.intr.vector.reduce.mul"), Meaning::new(|step| reduce(step, Kind::Mul))),
    (&reduction("llvm.intr.vector.reduce.and"), Meaning::new(|step| reduce(step, Kind::And))),
    (&reduction("llvm.intr.vector.reduce.or"), Meaning::new(|step| reduce(step, Kind::Or))),
    (&reduction("llvm.intr.vector.reduce.xor"), Meaning::new(|step| reduce(step, Kind::Xor))),
    (&reduction("llvm.intr.vector.reduce.smax"), Meaning::new(|step| reduce(step, Kind::MaxSigned))),
    (&reduction("llvm.intr.vector.reduce.smin"), Meaning::new(|step| reduce(step, Kind::MinSigned))),
    (&reduction("llvm.intr.vector.reduce.umax"), Meaning::new(|step| reduce(step, Kind::MaxUnsigned))),
    (&reduction("llvm.intr.vector.reduce.umin"), Meaning::new(|step| reduce(step, Kind::MinUnsigned))),
    (&reduction("llvm.intr.vector.reduce.fmax"), Meaning::new(|step| reduce(step, Kind::MaxNum))),
    (&reduction("llvm.intr.vector.reduce.fmin"), Meaning::new(|step| reduce(step, Kind::MinNum))),
    (&reduction("llvm.intr.vector.reduce.fmaximum"), Meaning::new(|step| reduce(step, Kind::Maximum))),
    (&reduction("llvm.intr.vector.reduce.fminimum"), Meaning::new(|step| reduce(step, Kind::Minimum))),
    (&ordered_reduction("llvm.intr.vector.reduce.fadd"), Meaning::new(|step| reduce(step, Kind::Add))),
    (&ordered_reduction("llvm.intr.vector.reduce.fmul"), Meaning::new(|step| reduce(step, Kind::Mul))),
    (&predicated("llvm.intr.vp.reduce.add"), Meaning::new(|step| reduce(step, Kind::Add))),
    (&predicated("llvm.intr.vp.reduce.mul"), Meaning::new(|step| reduce(step, Kind::Mul))),
    (&predicated("llvm.intr.vp.reduce.and"), Meaning::new(|step| reduce(step, Kind::And))),
    (&predicated("llvm.intr.vp.reduce.or"), Meaning::new(|step| reduce(step, Kind::Or))),
    (&predicated("llvm.intr.vp.reduce.xor"), Meaning::new(|step| reduce(step, Kind::Xor))),
    (&predicated("llvm.intr.vp.reduce.smax"), Meaning::new(|step| reduce(step, Kind::MaxSigned))),
    (&predicated("llvm.intr.vp.reduce.smin"), Meaning::new(|step| reduce(step, Kind::MinSigned))),
    (&predicated("llvm.intr.vp.reduce.umax"), Meaning::new(|step| reduce(step, Kind::MaxUnsigned))),
    (&predicated("llvm.intr.vp.reduce.umin"), Meaning::new(|step| reduce(step, Kind::MinUnsigned))),
    (&predicated("llvm.intr.vp.reduce.fmax"), Meaning::new(|step| reduce(step, Kind::MaxNum))),
    (&predicated("llvm.intr.vp.reduce.fmin"), Meaning::new(|step| reduce(step, Kind::MinNum))),
    (&predicated("llvm.intr.vp.reduce.fadd"), Meaning::new(|step| reduce(step, Kind::Add))),
    (&predicated("llvm.intr.vp.reduce.fmul"), Meaning::new(|step| reduce(step, Kind::Mul))),
];

fn reduce(step: &mut Step<'_>, kind: Kind) -> Result<Flow, Unsupported> {
    let flags = FastMath(step.flags(&FAST_MATH) | u64::from(is_set(step, &REASSOCIATES)));
    let combiner = Combiner::new(kind, step.result_layout(0)?.element, flags)?;
    let start = (step.operands().len() > 1).then(|| step.operand(0).scalar());
    let vector = step.shaped(start.is_some().into())?;
    let mask = (step.operands().len() > 2)
        .then(|| predicate(step))
        .transpose()?;
    meaning::result(combiner.reduce(step, &vector, start, mask.as_ref(), true)?)
}

/// Which elements a [predicated] reduction takes in.
fn predicate(step: &mut Step<'_>) -> Result<Mask, Unsupported> {
    let (mask, length, width) = (
        step.shaped(2)?,
        step.operand(3).scalar(),
        step.index_width(),
    );
    let (sizes, bound) = (mask.sizes.clone(), step.resize_unsigned(length.bits, width));
    let is_long = step.ult(sizes[0], bound);
    let is_bad = step.any([length.poison, is_long]);
    step.ub_if(
        is_bad,
        "the length is poison, or more than that of the vector",
    );
    let ty = step.operand_type(2);
    let enabled = step.tabulate(ty, &sizes, move |step, index| {
        let is_below = step.ult(index[0], bound);
        step.either(
            is_below,
            |step| step.element(&mask, index),
            |_| Ok(Lane::defined(Term::FALSE)),
        )
    })?;
    Ok(Mask::new(step.shaped_as(&enabled, ty)?))
}

/// The flow of an op whose result has the element that `rule` gives at each position.
fn tabulate(
    step: &mut Step<'_>,
    rule: impl Fn(&mut Step<'_>, Term) -> Result<Lane, Unsupported> + 'static,
) -> Result<Flow, Unsupported> {
    let ty = step.result_type(0);
    let sizes = step.static_sizes(ty)?;
    if sizes.len() != 1 || !matches!(step.layout(ty)?.extent, Extent::Fixed(_) | Extent::Rule(_)) {
        return Ok(Flow::Event);
    }
    meaning::result(step.tabulate(ty, &sizes, move |step, index| rule(step, index[0]))?)
}

/// The operand at `index` as a position in `vector`. It is poison if it is out of range.
fn position(step: &mut Step<'_>, index: usize, vector: &Shaped) -> Lane {
    let Lane { bits, poison } = step.operand(index).scalar();
    let (width, index_width) = (step.width(bits).max(step.index_width()), step.index_width());
    let [wide, size] = [bits, vector.sizes[0]].map(|term| step.resize_unsigned(term, width));
    let (narrow, is_beyond) = (
        step.resize_unsigned(bits, index_width),
        step.ule(size, wide),
    );
    let (mut position, is_beyond) = (
        Lane {
            bits: step.folded(narrow),
            poison,
        },
        step.folded(is_beyond),
    );
    step.poison_if(&mut position, is_beyond, "the position is out of range");
    position
}

fn extract(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let vector = step.shaped(0)?;
    let position = position(step, 1, &vector);
    meaning::result(
        step.element(&vector, &[position.bits])?
            .tainted_by(step, &[position]),
    )
}

fn insert(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let vector = step.shaped(0)?;
    let (position, value) = (position(step, 2, &vector), step.operand(1).scalar());
    tabulate(step, move |step, index| {
        let (is_here, old) = (
            step.equal(position.bits, index),
            step.element(&vector, &[index])?,
        );
        Ok(Lane::select(step, is_here, value, old).tainted_by(step, &[position]))
    })
}

fn shuffle(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (mask, source) = (integers(step.module(), step.op(), &MASK), step.shaped(0)?);
    // A scalable vector has no other shuffle than this one.
    if mask.iter().all(|&entry| entry == 0) {
        let origin = step.index(0);
        return tabulate(step, move |step, _| step.element(&source, &[origin]));
    }
    let (from, to) = (step.operand_layout(0)?, step.result_layout(0)?);
    if !from.is_exact() || to.extent != Extent::Fixed(mask.len()) {
        return Ok(Flow::Event);
    }
    let both = [step.operand(0).lanes(), step.operand(1).lanes()].concat();
    let lane = |entry: i64| match usize::try_from(entry)
        .ok()
        .and_then(|entry| both.get(entry))
    {
        Some(&lane) => lane,
        None => Lane::poison(step, to.element.width()),
    };
    meaning::result(mask.into_iter().map(lane).collect::<Datum>())
}

/// Where a part of this type starts in `whole`, and when it reaches past the end.
fn span(step: &mut Step<'_>, part: Type, whole: &Shaped) -> Result<(Term, Term), Unsupported> {
    let start = step.flags(&START).min(i32::MAX as u64);
    let (mut start, size) = (step.index(start as i64), step.static_sizes(part)?[0]);
    if step.context().is_scalable(part) {
        let vscale = step.vscale();
        start = step.product(start, vscale);
    }
    let end = step.sum(start, size);
    let overruns = step.ult(whole.sizes[0], end);
    Ok((start, step.folded(overruns)))
}

const OVERRUNS: &str = "the part reaches past the end";

fn extract_part(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let whole = step.shaped(0)?;
    let (start, overruns) = span(step, step.result_type(0), &whole)?;
    tabulate(step, move |step, index| {
        let at = step.sum(start, index);
        let mut lane = step.element(&whole, &[at])?;
        step.poison_if(&mut lane, overruns, OVERRUNS);
        Ok(lane)
    })
}

fn insert_part(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (whole, part) = (step.shaped(0)?, step.shaped(1)?);
    let (start, overruns) = span(step, step.operand_type(1), &whole)?;
    tabulate(step, move |step, index| {
        let at = step.difference(index, start);
        let is_inside = step.is_within(&[at], &part.sizes);
        let mut lane = step.either(
            is_inside,
            |step| step.element(&part, &[at]),
            |step| step.element(&whole, &[index]),
        )?;
        step.poison_if(&mut lane, overruns, OVERRUNS);
        Ok(lane)
    })
}

fn interleave(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (even, odd, one) = (step.shaped(0)?, step.shaped(1)?, step.index(1));
    tabulate(step, move |step, index| {
        let (is_odd, half) = (step.extract(index, 0, 1), step.lshr(index, one));
        step.either(
            is_odd,
            |step| step.element(&odd, &[half]),
            |step| step.element(&even, &[half]),
        )
    })
}

fn deinterleave(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (context, whole, ty) = (step.context(), step.shaped(0)?, step.operand_type(0));
    let half = context
        .shape(ty)
        .and_then(|shape| super::types::with_length(context, ty, shape[0] / 2));
    let half = half
        .filter(|&half| step.result_type(0) == super::types::literal_struct(context, &[half; 2]));
    let (Some(half), Extent::Fields(_)) = (half, step.result_layout(0)?.extent) else {
        return Ok(Flow::Event);
    };
    let (sizes, mut lanes) = (step.static_sizes(half)?, Vec::new());
    for first in step.indices(&[0, 1]) {
        let whole = whole.clone();
        let part = step.tabulate(half, &sizes, move |step, index| {
            let doubled = step.sum(index[0], index[0]);
            let at = step.sum(doubled, first);
            step.element(&whole, &[at])
        })?;
        lanes.extend_from_slice(part.lanes());
    }
    meaning::result(lanes.into_iter().collect::<Datum>())
}

fn vscale(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (vscale, width) = (step.vscale(), step.result_layout(0)?.element.width());
    let mut result = Lane::defined(step.resize_unsigned(vscale, width));
    let index_width = step.index_width();
    let restored = step.resize_unsigned(result.bits, index_width);
    let fits = step.equal(restored, vscale);
    let is_cut = step.negation(fits);
    step.poison_if(&mut result, is_cut, "the type cannot hold vscale");
    meaning::result(result)
}

fn count_up(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let width = step.result_layout(0)?.element.width();
    tabulate(step, move |step, index| {
        Ok(Lane::defined(step.resize_unsigned(index, width)))
    })
}

/// Whether `base + index < n`, with a sum that does not wrap.
fn lane_mask(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let operands = [0, 1].map(|index| step.operand(index).scalar());
    let widest = operands
        .iter()
        .map(|lane| step.width(lane.bits))
        .fold(step.index_width(), u32::max);
    tabulate(step, move |step, index| {
        let [base, bound, index] = [operands[0].bits, operands[1].bits, index]
            .map(|term| step.resize_unsigned(term, widest + 1));
        let position = step.add(base, index);
        Ok(Lane::defined(step.ult(position, bound)).tainted_by(step, &operands))
    })
}
