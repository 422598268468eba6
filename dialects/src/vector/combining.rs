//! The ways in which reductions combine two elements.

use foldcheck_ir::{
    AttrConstraint, Context, EnumDef, EnumStorage, Module, NamedAttrs, Op, Presence, PropertyDef,
};
use foldcheck_numbers::{Bits, Rounding};
use foldcheck_semantics::term::{FloatPrim, Term, Terms};
use foldcheck_semantics::{Element, Indices, Lane, Lanes, Shaped, Step, Unsupported};

use super::mask::{self, Mask};
use crate::arith::{FAST_MATH, FastMath};
use crate::checks::require;
use crate::meaning::{
    Accumulation, Comparison, Extremum, FloatOp, NanRule, OpenOrder, is_signaling,
};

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
pub(super) const KIND: PropertyDef = PropertyDef::required("kind", AttrConstraint::Enum(&KINDS));

/// Fast-math flags that only LLVM main has on an op. They are absent when empty, as in other releases.
pub(super) const LATER_FAST_MATH: PropertyDef = PropertyDef {
    presence: Presence::Optional,
    ..FAST_MATH
};

/// Drops a [`LATER_FAST_MATH`] with no flag in it.
pub(super) fn drop_empty_flags(context: &Context, attributes: &mut NamedAttrs) {
    let empty = FAST_MATH
        .default_attr(context)
        .map(|none| context.named(FAST_MATH.name, none));
    attributes.retain(|entry| Some(*entry) != empty);
}

/// The cases of `#vector.kind`, in order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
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
    /// The `kind` of an op, which is `add` unless it says otherwise.
    pub(super) fn of(module: &Module, op: Op) -> Self {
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

    fn suits(self, is_float: bool) -> bool {
        match self {
            Kind::Add | Kind::Mul => true,
            Kind::MinNum | Kind::MaxNum | Kind::Minimum | Kind::Maximum => is_float,
            _ => !is_float,
        }
    }
}

pub(super) fn verify_kind(module: &Module, op: Op) -> Result<(), String> {
    let view = module.view(op);
    require(
        Kind::of(module, op).suits(view.float_format().is_some()) && view.width().is_some(),
        "has a kind that does not suit its element type",
    )
}

/// Combines two elements of one type.
#[derive(Clone, Copy)]
pub struct Combiner {
    pub kind: Kind,
    element: Element,
    /// Set for floats.
    pub(super) float: Option<FloatOp>,
}

impl Combiner {
    /// It has no model unless `kind` suits `element`. Only floats heed `flags`.
    pub fn new(kind: Kind, element: Element, flags: FastMath) -> Result<Combiner, Unsupported> {
        let float = match element {
            Element::Integer(_) if kind.suits(false) => None,
            Element::Float(format) if kind.suits(true) => Some(FloatOp {
                from: format,
                to: Some(format),
                flags,
                commutes: false,
                stage: 0,
            }),
            _ => {
                return Err(Unsupported::no_model(
                    "has a kind that does not suit its elements",
                ));
            }
        };
        Ok(Combiner {
            kind,
            element,
            float,
        })
    }

    /// The one that a `vector` op uses to make its first result.
    pub(super) fn of(step: &Step<'_>) -> Result<Combiner, Unsupported> {
        let kind = Kind::of(step.module(), step.op());
        Combiner::new(
            kind,
            step.result_layout(0)?.element,
            FastMath(step.flags(&FAST_MATH)),
        )
    }

    /// The same elements, combined in another way.
    pub(super) fn with_kind(self, kind: Kind) -> Combiner {
        Combiner { kind, ..self }
    }

    pub fn combine(self, step: &mut Step<'_>, total: Lane, next: Lane) -> Lane {
        let (lanes, nearest) = ([total, next], Rounding::NearestEven);
        let Some(float) = self.float else {
            let bits = combine_integers(step, self.kind, total.bits, next.bits);
            return Lane::defined(bits).tainted_by(step, &lanes);
        };
        let (end, rule) = match self.kind {
            Kind::Add => return float.primitive(step, FloatPrim::Add(nearest), &lanes),
            Kind::Mul => return float.primitive(step, FloatPrim::Mul(nearest), &lanes),
            Kind::MinNum => (Extremum::Minimum, NanRule::IgnoreLoosely),
            Kind::MaxNum => (Extremum::Maximum, NanRule::IgnoreLoosely),
            Kind::Minimum => (Extremum::Minimum, NanRule::Propagate),
            Kind::Maximum => (Extremum::Maximum, NanRule::Propagate),
            _ => unreachable!("the others suit only integers"),
        };
        float.extremum(step, end, rule, lanes)
    }

    /// Set if the order of a reduction can change how it rounds.
    pub(super) fn accumulation(self) -> Option<Accumulation> {
        self.float.and(match self.kind {
            Kind::Add => Some(Accumulation::Sum),
            Kind::Mul => Some(Accumulation::Product),
            _ => None,
        })
    }

    /// Set if O20 leaves open the order in which a reduction takes in `count` elements.
    pub(super) fn open_order(self, step: &mut Step<'_>, count: Term) -> Option<OpenOrder> {
        self.accumulation()?.open_order(step, count)
    }

    /// [`Combiner::combine`], as one step of a reduction whose order may be open.
    pub(super) fn accumulate(
        self,
        step: &mut Step<'_>,
        order: Option<OpenOrder>,
        total: Lane,
        element: Lane,
    ) -> Lane {
        let next = self.combine(step, total, element);
        if let Some(order) = order {
            order.note(
                step,
                self.element,
                [total, next],
                &[(self.element, element)],
            );
        }
        next
    }

    /// The element that changes no other, if the type has one.
    fn neutral(self) -> Option<Bits> {
        let width = self.element.width();
        let Some(FloatOp { from: format, .. }) = self.float else {
            return Some(match self.kind {
                Kind::Mul => Bits::from_i64(width, 1),
                Kind::And | Kind::MinUnsigned => Bits::from_i64(width, -1),
                Kind::MinSigned => Bits::signed_max(width),
                Kind::MaxSigned => Bits::signed_min(width),
                _ => Bits::from_i64(width, 0),
            });
        };
        match self.kind {
            Kind::Add => format
                .has_zero()
                .then(|| format.zero(format.has_negative_zero())),
            Kind::Mul => Some(format.one(false)),
            Kind::MinNum | Kind::MaxNum => format.nan(),
            _ => format.infinity(self.kind == Kind::Maximum),
        }
    }

    /// Combines `start`, if there is one, and then each element of a vector of rank 0 or 1 whose
    /// mask is set. Unless it `is_ordered`, O20 applies.
    pub fn reduce(
        self,
        step: &mut Step<'_>,
        vector: &Shaped,
        start: Option<Lane>,
        mask: Option<&Mask>,
        is_ordered: bool,
    ) -> Result<Lane, Unsupported> {
        let count = step.element_count(&vector.sizes);
        let order = if is_ordered {
            None
        } else {
            self.open_order(step, count)
        };
        let origin = Indices::from_elem(step.index(0), vector.sizes.len());
        let (initial, skipped) = match start {
            Some(start) => (start, 0),
            None => self.implied_start(step, vector, &origin, mask.is_some())?,
        };
        let skipped = step.index(skipped);
        let rest = step.difference(count, skipped);
        // With a mask, a second lane says whether any element has been taken in.
        let counts = mask.filter(|_| start.is_none());
        let mut carried = Lanes::from_elem(initial, 1);
        carried.extend(counts.map(|_| Lane::defined(Term::FALSE)));
        let totals = step.reduce(&[rest], &carried, |step, position, carried| {
            let index = &[step.sum(position[0], skipped)][..origin.len()];
            let take_in = |step: &mut Step<'_>| {
                let element = step.element(vector, index)?;
                if let (Kind::MinNum | Kind::MaxNum, Some(float), false) =
                    (self.kind, self.float, is_ordered)
                {
                    // Such a NaN may wipe out whatever came before it (O5), and the order is open.
                    let signals =
                        [carried[0], element].map(|lane| is_signaling(step, float.from, lane.bits));
                    let signals = step.any(signals);
                    step.approximate_if(signals, "may meet a signalling NaN in another order");
                }
                Ok(self.accumulate(step, order, carried[0], element))
            };
            let mut next =
                Lanes::from_elem(mask::select(step, mask, index, take_in, carried[0])?, 1);
            if let Some(mask) = counts {
                let bit = mask.at(step, index)?;
                next.push(Lane::defined(step.any([carried[1].bits, bit.bits])));
            }
            Ok(next)
        })?;
        if let [total, has_any] = totals[..] {
            let is_settled = step.any([has_any.bits, total.poison]);
            let is_open = step.negation(is_settled);
            step.approximate_if(
                is_open,
                "does not say what it gives with every element masked off",
            );
        }
        Ok(totals[0])
    }

    /// What a reduction with no accumulator starts from, and how many elements that uses up.
    fn implied_start(
        self,
        step: &mut Step<'_>,
        vector: &Shaped,
        origin: &[Term],
        is_masked: bool,
    ) -> Result<(Lane, i64), Unsupported> {
        let first = step.element(vector, origin)?;
        let count = step.element_count(&vector.sizes);
        let may_be_single = step.as_constant(count).is_none_or(Bits::is_one);
        match self.float {
            // The lowering starts a sum from +0, while the folder starts from the first element.
            Some(FloatOp { from: format, .. })
                if self.kind == Kind::Add && format.has_negative_zero() =>
            {
                let [positive, negative] =
                    [false, true].map(|negative| step.constant(format.zero(negative)));
                let is_neutral = step.choose(1, first.bits);
                Ok((Lane::defined(step.ite(is_neutral, negative, positive)), 0))
            }
            // The lowering multiplies even a single element by 1, which may change a NaN.
            Some(FloatOp { from: format, .. }) if self.kind == Kind::Mul && may_be_single => {
                Ok((Lane::defined(step.constant(format.one(false))), 0))
            }
            _ if !is_masked => Ok((first, 1)),
            // Such a flag might make the neutral element itself poison.
            Some(float)
                if self.accumulation().is_none()
                    && float
                        .flags
                        .intersects(FastMath(FastMath::NNAN.0 | FastMath::NINF.0)) =>
            {
                Err(Unsupported::no_model(
                    "has no neutral element under its flags",
                ))
            }
            _ => {
                let neutral = self
                    .neutral()
                    .ok_or_else(|| Unsupported::no_model("has no neutral element"))?;
                Ok((Lane::defined(step.constant(neutral)), 0))
            }
        }
    }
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
            unreachable!("these suit only floats")
        }
    }
}
