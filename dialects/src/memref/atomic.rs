//! The atomic ops, and the kinds of update that they share with the reductions of `affine.parallel`.

use foldcheck_ir::TypeConstraint::{self, Any, Float, Integer};
use foldcheck_ir::{
    AttrConstraint, Attribute, Context, EnumDef, EnumStorage, Module, Notation, Op, OpDef,
    OpParser, OpPrinter, OpState, ParseResult, PropertyDef, RegionDef, RegionStyle, Slot, Syntax,
    Trait, Type, TypeRelation, ValueDef, assembly_format,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Datum, Element, Flow, Lane, Meaning, Step, Unsupported};
use smallvec::smallvec;

use super::access::{parse_element, print_element};
use super::folds::OF_ANY_CAST;
use super::types::{INDICES, RANKED, on_buffers, verify_indices};
use crate::arith::FastMath;
use crate::checks::{require, same_types};
use crate::meaning::memory::{self, scalars};
use crate::vector::{self, Combiner};
use crate::{Ops, loops, meaning};

/// The kinds as MLIR 22 numbers them, and then two under the names that MLIR 16 has for them.
pub(crate) const KINDS: EnumDef = EnumDef::cases(
    "arith.atomic_rmw_kind",
    EnumStorage::Integer(Type::I64),
    &[
        ("addf", 0),
        ("addi", 1),
        ("andi", 2),
        ("assign", 3),
        ("maximumf", 4),
        ("maxnumf", 5),
        ("maxs", 6),
        ("maxu", 7),
        ("minimumf", 8),
        ("minnumf", 9),
        ("mins", 10),
        ("minu", 11),
        ("mulf", 12),
        ("muli", 13),
        ("ori", 14),
        ("xori", 15),
        ("maxf", 4),
        ("minf", 8),
    ],
);

/// The kinds in the order in which MLIR 16 and 19 number them.
const OLDER_ORDER: [&str; 15] = [
    "addf", "addi", "assign", "maximumf", "maxs", "maxu", "minimumf", "mins", "minu", "mulf",
    "muli", "ori", "andi", "maxnumf", "minnumf",
];

const KIND: PropertyDef = PropertyDef::required("kind", AttrConstraint::Enum(&KINDS));
const NUMBER: TypeConstraint = TypeConstraint::AnyOf(&[Integer, Float]);

const fn element_of(name: &'static str, memref: usize) -> ValueDef {
    ValueDef::single(name, NUMBER).related(TypeRelation::ElementOf(Slot::Operand(memref)))
}

/// `memref.atomic_rmw`: combines an element with a value, and gives what the element held.
pub const ATOMIC_RMW: OpDef = on_buffers("memref.atomic_rmw")
    .operand(element_of("value", 1))
    .operand(ValueDef::single("memref", RANKED))
    .operand(INDICES)
    .result(element_of("result", 1))
    .property(KIND)
    .reads(1)
    .writes(1)
    .folds(&[OF_ANY_CAST])
    .restructure(|module, state, notation| {
        let context = module.context();
        for entry in &mut state.attributes {
            if let (true, &[ty]) = (context.ident_str(entry.name) == KIND.name, &*state.result_types) {
                entry.value = Kind::upgrade(context, entry.value, ty, notation);
            }
        }
    })
    .verify(|module, op| {
        verify_indices(module, op, 1)?;
        Kind::of(module, op).verify(module.context(), module.view(op).ty())
    })
    .syntax(assembly_format! {
        Property(0), OperandGroup(0), ",", OperandGroup(1), "[", OperandGroup(2), "]", AttrDict, ":",
        "(", TypeOf(Operand(0)), ",", TypeOf(Operand(1)), ")", "->", TypeOf(Result(0)),
    });

/// `memref.generic_atomic_rmw`: replaces an element by what its region makes of it. As in the
/// lowering, it gives what the element held.
pub const GENERIC_ATOMIC_RMW: OpDef = on_buffers("memref.generic_atomic_rmw")
    .operand(ValueDef::single("memref", RANKED))
    .operand(INDICES)
    .result(element_of("result", 0))
    .regions(&[RegionDef::single_block("atomic_body")])
    .traits(&[Trait::RecursiveMemoryEffects])
    .reads(0)
    .writes(0)
    .verify(|module, op| {
        verify_indices(module, op, 0)?;
        loops::verify_region(module, op, 0, &module.result_types(op), &ATOMIC_YIELD)
    })
    .verify_regions(|module, op| {
        let yielded = loops::yielded_types(module, module.regions(op)[0]);
        same_types(
            module,
            "yields",
            &yielded,
            "its result is",
            &module.result_types(op),
        )
    })
    .syntax(Syntax::custom(parse_generic, print_generic));

/// `memref.atomic_yield`: the new value of the element.
pub const ATOMIC_YIELD: OpDef = on_buffers("memref.atomic_yield")
    .operand(ValueDef::single("result", Any))
    .traits(&[Trait::Pure, Trait::Terminator, Trait::ReturnLike])
    .parents(&["memref.generic_atomic_rmw"])
    .syntax(Syntax::OPERAND_TYPE);

pub(super) const OPS: Ops = &[
    (&ATOMIC_RMW, Meaning::new(update_by_kind)),
    (&GENERIC_ATOMIC_RMW, Meaning::new(update_by_region)),
    (&ATOMIC_YIELD, Meaning::new(meaning::yield_operands)),
];

/// One of the [`KINDS`], by its name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Kind(pub &'static str);

impl Kind {
    pub fn read(context: &Context, attribute: Attribute) -> Option<Self> {
        KINDS.keyword_of(context.as_enum(attribute)?).map(Self)
    }

    fn of(module: &Module, op: Op) -> Self {
        module
            .attr_as(op, KIND.name, Self::read)
            .expect("a required property")
    }

    /// Today's number for a kind that is used on `ty`. The releases number the kinds differently, so
    /// a number that makes no sense for `ty` today must also be an older one.
    pub fn upgrade(context: &Context, kind: Attribute, ty: Type, notation: Notation) -> Attribute {
        let suits = Self::read(context, kind).is_some_and(|kind| kind.verify(context, ty).is_ok());
        let is_older =
            notation == Notation::OlderGeneric || notation == Notation::Generic && !suits;
        let name = context
            .as_enum(kind)
            .and_then(|number| OLDER_ORDER.get(number as usize));
        let number = name
            .filter(|_| is_older)
            .and_then(|name| KINDS.value_of(name));
        number.map_or(kind, |number| context.enum_attr(&KINDS, number))
    }

    pub fn verify(self, context: &Context, ty: Type) -> Result<(), String> {
        let is_float = context.float_format(context.element_type(ty)).is_some();
        let suits = self.0 == "assign" || self.0.ends_with('f') == is_float;
        require(suits, "has a kind that does not suit its type")
    }

    /// `total` updated with `value`.
    pub fn combine(
        self,
        step: &mut Step<'_>,
        element: Element,
        total: Lane,
        value: Lane,
    ) -> Result<Lane, Unsupported> {
        let kind = match self.0 {
            "assign" => return Ok(value),
            "addf" | "addi" => vector::Kind::Add,
            "mulf" | "muli" => vector::Kind::Mul,
            "andi" => vector::Kind::And,
            "ori" => vector::Kind::Or,
            "xori" => vector::Kind::Xor,
            "maxs" => vector::Kind::MaxSigned,
            "maxu" => vector::Kind::MaxUnsigned,
            "mins" => vector::Kind::MinSigned,
            "minu" => vector::Kind::MinUnsigned,
            "maximumf" => vector::Kind::Maximum,
            "maxnumf" => vector::Kind::MaxNum,
            "minimumf" => vector::Kind::Minimum,
            "minnumf" => vector::Kind::MinNum,
            other => unreachable!("`{other}` is not a kind"),
        };
        Ok(Combiner::new(kind, element, FastMath(0))?.combine(step, total, value))
    }

    /// What a reduction of this kind starts from, if there is such a value.
    pub fn identity(self, element: Element) -> Option<Bits> {
        Some(match (self.0, element) {
            ("addf", Element::Float(format)) if format.has_zero() => format.zero(false),
            ("mulf", Element::Float(format)) => format.one(false),
            ("maximumf", Element::Float(format)) => format.infinity(true)?,
            ("minimumf", Element::Float(format)) => format.infinity(false)?,
            ("maxnumf" | "minnumf", Element::Float(format)) => format.nan()?,
            ("addi" | "ori" | "xori" | "maxu", Element::Integer(width)) => Bits::zero(width),
            ("muli", Element::Integer(width)) => Bits::from_i64(width, 1),
            ("andi" | "minu", Element::Integer(width)) => Bits::ones(width),
            ("maxs", Element::Integer(width)) => Bits::signed_min(width),
            ("mins", Element::Integer(width)) => Bits::signed_max(width),
            _ => return None,
        })
    }
}

fn update_by_kind(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (kind, element) = (
        Kind::of(step.module(), step.op()),
        step.result_layout(0)?.element,
    );
    update(step, 1, |step, old| {
        Ok(kind
            .combine(step, element, old.scalar(), step.operand(0).scalar())?
            .into())
    })
}

fn update_by_region(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let body = step.body(step.module().regions(step.op())[0])?;
    update(step, 0, |step, old| {
        Ok(body.run(step, smallvec![old.clone()], &[])?.remove(0))
    })
}

/// Replaces an element of the operand at position `buffer` in one step, and gives what it held.
fn update(
    step: &mut Step<'_>,
    buffer: usize,
    compute: impl FnOnce(&mut Step<'_>, &Datum) -> Result<Datum, Unsupported>,
) -> Result<Flow, Unsupported> {
    let index = scalars(&step.operands()[buffer + 1..]);
    step.atomically(|step| {
        let old = memory::load(step, buffer, &index)?;
        let new = compute(step, &old)?;
        memory::store(step, buffer, &index, &new)?;
        meaning::result(old)
    })
}

fn parse_generic(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let ty = parse_element(parser, state, |parser, _| parser.colon_type())?;
    state.result_types.push(parser.context().element_type(ty));
    state.regions.push(parser.region(&[])?);
    parser.attr_dict(state)
}

fn print_generic(printer: &mut OpPrinter, module: &Module, op: Op) {
    print_element(printer.write(" "), module.operands(op));
    printer
        .write(" : ")
        .types_of(&module.operands(op)[..1])
        .write(" ")
        .region(module.regions(op)[0], RegionStyle::FULL)
        .attr_dict(op, &[]);
}
