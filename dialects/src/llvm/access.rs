//! Loads and stores: plain, masked and atomic.

use foldcheck_ir::TypeConstraint::{self, Any, Bool};
use foldcheck_ir::{
    ARGUMENT_ATTRS, AttrConstraint, Context, EnumDef, EnumStorage, OpDef, PropertyDef,
    RESULT_ATTRS, Slot, Type, ValueDef,
};
use foldcheck_semantics::term::{FloatPrim, Term};
use foldcheck_semantics::{
    Data, Datum, Element, Extent, Flow, Lane, Layout, Meaning, Pointer, Step, Unsupported, View,
};

use super::data_layout::{DataLayout, Member};
use super::flags::{any, first_set, normalise};
use super::pointers::Address;
use super::syntax;
use super::vectors::VECTOR;
use crate::arith::FastMath;
use crate::vector::{Combiner, Kind};
use crate::{Ops, meaning};

const ORDERINGS: EnumDef = EnumDef::cases(
    "llvm.ordering",
    EnumStorage::Integer(Type::I64),
    &[
        ("not_atomic", 0),
        ("unordered", 1),
        ("monotonic", 2),
        ("acquire", 4),
        ("release", 5),
        ("acq_rel", 6),
        ("seq_cst", 7),
    ],
);

#[rustfmt::skip]
const UPDATES: EnumDef = EnumDef::cases("llvm.bin_op", EnumStorage::Integer(Type::I64), &[
    ("xchg", 0), ("add", 1), ("sub", 2), ("_and", 3), ("nand", 4), ("_or", 5), ("_xor", 6), ("max", 7),
    ("min", 8), ("umax", 9), ("umin", 10), ("fadd", 11), ("fsub", 12), ("fmax", 13), ("fmin", 14),
    ("uinc_wrap", 15), ("udec_wrap", 16), ("usub_cond", 17), ("usub_sat", 18), ("fmaximum", 19),
    ("fminimum", 20), ("fmaximumnum", 21), ("fminimumnum", 22),
]);

pub(super) const ALIGNMENT: PropertyDef = any("alignment");
const NONTEMPORAL: PropertyDef = any("nontemporal");
const UPDATE: PropertyDef = PropertyDef::required("bin_op", AttrConstraint::Enum(&UPDATES));
const VOLATILE: PropertyDef = PropertyDef::unit("volatile_", "volatile");

const fn ordering(name: &'static str) -> PropertyDef {
    PropertyDef::optional(name, AttrConstraint::Enum(&ORDERINGS)).keyword("")
}

/// The properties of an access, followed by those that have no model on any.
macro_rules! access_properties {
    ($($own:expr),*) => {
        &[$($own,)* any("access_groups"), any("alias_scopes"), any("noalias_scopes"), any("tbaa")]
    };
}
pub(super) use access_properties;

const ADDRESS: ValueDef = ValueDef::single("addr", Any);
const MASK: ValueDef = ValueDef::single("mask", TypeConstraint::Vector(&Bool));

const LOAD: OpDef = OpDef::new("llvm.load")
    .operand(ADDRESS)
    .result(ValueDef::single("res", Any))
    .properties(access_properties![
        ALIGNMENT,
        NONTEMPORAL,
        VOLATILE,
        ordering("ordering"),
        any("syncscope"),
        any("dereferenceable"),
        PropertyDef::unit("invariant", "invariant"),
        PropertyDef::unit("invariantGroup", "invariant_group")
    ])
    .upgrade(normalise)
    .syntax(syntax::LOAD);

const STORE: OpDef = OpDef::new("llvm.store")
    .operand(ValueDef::single("value", Any))
    .operand(ADDRESS)
    .properties(access_properties![
        ALIGNMENT,
        NONTEMPORAL,
        VOLATILE,
        ordering("ordering"),
        any("syncscope"),
        PropertyDef::unit("invariantGroup", "invariant_group")
    ])
    .upgrade(normalise)
    .syntax(syntax::STORE);

const READ_MODIFY_WRITE: OpDef = OpDef::new("llvm.atomicrmw")
    .operand(ADDRESS)
    .operand(ValueDef::single("val", Any))
    .result(ValueDef::single("res", Any).same_as(Slot::Operand(1)))
    .properties(access_properties![
        ALIGNMENT,
        any("syncscope"),
        VOLATILE,
        UPDATE.keyword(""),
        ordering("ordering")
    ])
    .syntax(syntax::SECOND_TYPE);

const EXCHANGE: OpDef = OpDef::new("llvm.cmpxchg")
    .operand(ADDRESS)
    .operand(ValueDef::single("cmp", Any))
    .operand(ValueDef::single("val", Any).same_as(Slot::Operand(1)))
    .result(ValueDef::single("res", Any))
    .properties(access_properties![
        ALIGNMENT,
        any("syncscope"),
        PropertyDef::unit("weak", "weak"),
        VOLATILE,
        ordering("success_ordering"),
        ordering("failure_ordering")
    ])
    .syntax(syntax::EXCHANGE);

const MASKED: &[PropertyDef] = &[
    ALIGNMENT,
    NONTEMPORAL,
    any(ARGUMENT_ATTRS),
    any(RESULT_ATTRS),
];

const fn masked_load(name: &'static str) -> OpDef {
    OpDef::new(name)
        .operand(ADDRESS)
        .operand(MASK)
        .operand(ValueDef::optional("pass_thru", VECTOR).same_as(Slot::Result(0)))
        .result(ValueDef::single("res", VECTOR))
        .properties(MASKED)
        .syntax(syntax::SAME_TYPE)
}

const fn masked_store(name: &'static str) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("value", VECTOR))
        .operand(ADDRESS)
        .operand(MASK)
        .properties(MASKED)
        .syntax(syntax::MASKED_STORE)
}

const PREFETCH: OpDef = OpDef::new("llvm.intr.prefetch")
    .operand(ADDRESS)
    .operand(ValueDef::variadic("hints", Any))
    .properties(&[any("rw"), any("hint"), any("cache")]);

/// Where the elements of a masked access lie.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Places {
    Consecutive,
    /// Those that are enabled follow one another.
    Compressed,
    /// Each has its own pointer.
    Scattered,
}

#[rustfmt::skip]
pub(super) const OPS: Ops = &[
    (&LOAD, Meaning::new(load)),
    (&STORE, Meaning::new(store)),
    (&READ_MODIFY_WRITE, Meaning::new(update)),
    (&EXCHANGE, Meaning::new(exchange)),
    (&PREFETCH, Meaning::new(|_| Ok(Flow::Results(Data::new())))),
    (&masked_load("llvm.intr.masked.load"), Meaning::new(|step| load_masked(step, Places::Consecutive))),
    (&masked_load("llvm.intr.masked.expandload"), Meaning::new(|step| load_masked(step, Places::Compressed))),
    (&masked_load("llvm.intr.masked.gather"), Meaning::new(|step| load_masked(step, Places::Scattered))),
    (&masked_store("llvm.intr.masked.store"), Meaning::new(|step| store_masked(step, Places::Consecutive))),
    (&masked_store("llvm.intr.masked.compressstore"), Meaning::new(|step| store_masked(step, Places::Compressed))),
    (&masked_store("llvm.intr.masked.scatter"), Meaning::new(|step| store_masked(step, Places::Scattered))),
];

/// An op that has any property set but for `modelled` is an unknown op.
pub(super) fn allow_only(step: &Step<'_>, modelled: &[&str]) -> Result<(), Unsupported> {
    let def = step.module().def(step.op()).expect("the op is registered");
    let others = def
        .properties
        .iter()
        .filter(|property| !modelled.contains(&property.name));
    match first_set(step.module(), step.op(), others).is_some() {
        true => Err(Unsupported::no_model("has an attribute with no model")),
        false => Ok(()),
    }
}

/// The alignment that the op promises for its operand at `index`, as `llvm.align`.
pub(super) fn operand_alignment(step: &Step<'_>, index: usize) -> Result<u64, Unsupported> {
    let (context, mut alignment) = (step.context(), 1);
    let dictionaries = step
        .module()
        .attr_as(step.op(), ARGUMENT_ATTRS, Context::as_array);
    for (position, &dictionary) in dictionaries.unwrap_or_default().iter().enumerate() {
        for entry in context.as_dictionary(dictionary).unwrap_or_default() {
            match (context.ident_str(entry.name), context.as_enum(entry.value)) {
                ("llvm.align", Some(bytes)) if position == index => alignment = bytes,
                ("llvm.align", Some(_)) => {}
                _ => return Err(Unsupported::no_model("has an attribute with no model")),
            }
        }
    }
    Ok(alignment)
}

/// It is UB for `pointer` not to have this alignment. `cell` is the size of the scalars there.
pub(super) fn require_alignment(
    step: &mut Step<'_>,
    pointer: Pointer,
    alignment: u64,
    cell: u64,
) -> Result<(), Unsupported> {
    let is_misaligned = step.is_misaligned(pointer, alignment, cell)?;
    step.ub_if(is_misaligned, "the pointer is not aligned as promised");
    Ok(())
}

/// The pointer through which the op accesses `members`, with the op's alignment or else `usual`.
fn aligned(
    step: &mut Step<'_>,
    index: usize,
    members: &[Member],
    usual: u64,
) -> Result<Pointer, Unsupported> {
    let (layout, pointer) = (
        DataLayout::of(step)?,
        Address::of(step, index)?.accessed(step),
    );
    let alignment = Some(step.flags(&ALIGNMENT))
        .filter(|&bytes| bytes != 0)
        .unwrap_or(usual);
    let cells = members
        .iter()
        .map(|member| layout.size(step.context().element_type(member.ty)));
    let cell = cells
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .max()
        .unwrap_or(1);
    require_alignment(step, pointer, alignment, cell)?;
    Ok(pointer)
}

pub(super) fn at(step: &mut Step<'_>, pointer: Pointer, offset: u64) -> Pointer {
    let offset = step.index(offset as i64);
    pointer.advanced(step, offset)
}

/// The `count` cells from `pointer` on. Nothing says that they lie within their block.
pub(super) fn row(step: &mut Step<'_>, pointer: Pointer, count: Term, element: Layout) -> View {
    step.reinterpret(pointer);
    let [zero, one] = [0, 1].map(|number| step.index(number));
    View {
        base: pointer,
        offset: zero,
        sizes: [count][..].into(),
        strides: [one][..].into(),
        rank: one,
        element,
    }
}

/// The cells of a scalable or very large vector, if that is what the op accesses.
fn long_row(step: &mut Step<'_>, index: usize, ty: Type) -> Result<Option<View>, Unsupported> {
    let (layout, element) = (DataLayout::of(step)?, step.context().element_type(ty));
    if !matches!(step.layout(ty)?.extent, Extent::Rule(_)) {
        return Ok(None);
    }
    layout.require_whole_bytes(ty)?;
    let ([count], 1..) = (&step.static_sizes(ty)?[..], step.flags(&ALIGNMENT)) else {
        return Err(Unsupported::no_model(
            "accesses a long vector with no alignment",
        ));
    };
    let pointer = aligned(step, index, &[Member { offset: 0, ty }], 1)?;
    Ok(Some(row(step, pointer, *count, step.layout(element)?)))
}

/// The pointer at `index`, and the members of the value of type `ty` that it points to.
fn members_at(
    step: &mut Step<'_>,
    index: usize,
    ty: Type,
) -> Result<(Pointer, Vec<Member>), Unsupported> {
    let layout = DataLayout::of(step)?;
    let members = layout.members(ty)?;
    let lanes = members.iter().map(|member| {
        step.layout(member.ty)
            .and_then(|own| own.cell().map(|_| own.lanes().count()))
    });
    if lanes.sum::<Result<usize, _>>()? != step.layout(ty)?.lanes().count() {
        return Err(Unsupported::no_model("accesses a value with no model"));
    }
    Ok((
        aligned(step, index, &members, layout.alignment(ty)?)?,
        members,
    ))
}

pub(super) fn load_members(
    step: &mut Step<'_>,
    pointer: Pointer,
    members: &[Member],
) -> Result<Datum, Unsupported> {
    let mut lanes = Vec::new();
    for member in members {
        let pointer = at(step, pointer, member.offset);
        lanes.extend_from_slice(
            step.load(pointer, step.layout(member.ty)?, Term::TRUE)?
                .lanes(),
        );
    }
    Ok(lanes.into_iter().collect())
}

pub(super) fn store_members(
    step: &mut Step<'_>,
    pointer: Pointer,
    members: &[Member],
    value: &Datum,
) -> Result<(), Unsupported> {
    let mut lanes = value.lanes().iter().copied();
    for member in members {
        let (pointer, layout) = (at(step, pointer, member.offset), step.layout(member.ty)?);
        step.store(
            pointer,
            layout,
            &lanes.by_ref().take(layout.lanes().count()).collect(),
            Term::TRUE,
        )?;
    }
    Ok(())
}

fn load(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    allow_only(step, &[ALIGNMENT.name, NONTEMPORAL.name])?;
    let ty = step.result_type(0);
    if let Some(view) = long_row(step, 0, ty)? {
        let contents = step.read_view(&view)?;
        return meaning::result(step.to_datum(&contents, ty)?);
    }
    let (pointer, members) = members_at(step, 0, ty)?;
    meaning::result(load_members(step, pointer, &members)?)
}

fn store(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    allow_only(step, &[ALIGNMENT.name, NONTEMPORAL.name])?;
    let ty = step.operand_type(0);
    if let Some(view) = long_row(step, 1, ty)? {
        let contents = step.shaped(0)?;
        step.write_view(&view, &contents)?;
    } else {
        let (pointer, members) = members_at(step, 1, ty)?;
        store_members(step, pointer, &members, step.operand(0))?;
    }
    Ok(Flow::Results(Data::new()))
}

/// Runs `access` on each element of a masked access, with its position, its pointer and when it is
/// enabled. The pointer and the mask are the operands from `first` on.
fn each_enabled(
    step: &mut Step<'_>,
    places: Places,
    first: usize,
    ty: Type,
    mut access: impl FnMut(&mut Step<'_>, usize, Pointer, Lane) -> Result<(), Unsupported>,
) -> Result<(), Unsupported> {
    let (layout, mask) = (DataLayout::of(step)?, step.operand(first + 1).lanes());
    layout.require_whole_bytes(ty)?;
    let (addresses, cell) = (
        Address::all(step, first)?,
        layout.size(step.context().element_type(ty))?,
    );
    let count = if places == Places::Scattered {
        mask.len()
    } else {
        1
    };
    let extents = [
        step.layout(ty)?.extent,
        step.operand_layout(first + 1)?.extent,
    ];
    if extents != [Extent::Fixed(mask.len()); 2] || addresses.len() != count {
        return Err(Unsupported::no_model(
            "masks a vector with no lane for each element",
        ));
    }
    let alignment = step.flags(&ALIGNMENT).max(operand_alignment(step, first)?);
    let ([zero, bytes], mut distance) = (
        [0, cell as i64].map(|number| step.index(number)),
        step.index(0),
    );
    for (position, &bit) in mask.iter().enumerate() {
        step.ub_if(bit.poison, "the mask is poison");
        let address = addresses[position % count];
        step.guarded_by(bit.bits, |step| {
            let base = address.accessed(step);
            require_alignment(step, base, alignment, cell)?;
            let pointer = base.advanced(step, distance);
            access(step, position, pointer, bit)
        })?;
        let stride = match places {
            Places::Consecutive => bytes,
            Places::Compressed => step.ite(bit.bits, bytes, zero),
            Places::Scattered => zero,
        };
        distance = step.sum(distance, stride);
    }
    Ok(())
}

fn load_masked(step: &mut Step<'_>, places: Places) -> Result<Flow, Unsupported> {
    let (ty, layout) = (step.result_type(0), step.result_layout(0)?);
    let mut lanes = step
        .operands()
        .get(2)
        .cloned()
        .unwrap_or_else(|| layout.poison(step))
        .lanes()
        .to_vec();
    each_enabled(step, places, 0, ty, |step, position, pointer, bit| {
        let loaded = step.load(
            pointer,
            Layout {
                extent: Extent::Scalar,
                ..layout
            },
            Term::TRUE,
        )?;
        lanes[position] = Lane::select(step, bit.bits, loaded.scalar(), lanes[position]);
        Ok(())
    })?;
    meaning::result(lanes.into_iter().collect::<Datum>())
}

fn store_masked(step: &mut Step<'_>, places: Places) -> Result<Flow, Unsupported> {
    let (layout, lanes) = (step.operand_layout(0)?, step.operand(0).lanes());
    each_enabled(
        step,
        places,
        1,
        step.operand_type(0),
        |step, position, pointer, _| {
            step.store(
                pointer,
                Layout {
                    extent: Extent::Scalar,
                    ..layout
                },
                &lanes[position].into(),
                Term::TRUE,
            )
        },
    )?;
    Ok(Flow::Results(Data::new()))
}

/// Replaces the scalar at the op's pointer by what `next` makes of it, and gives the old one. With one
/// thread, the ordering has no bearing.
fn modify(
    step: &mut Step<'_>,
    next: impl FnOnce(&mut Step<'_>, Lane) -> Result<Lane, Unsupported>,
) -> Result<Lane, Unsupported> {
    allow_only(
        step,
        &[
            ALIGNMENT.name,
            UPDATE.name,
            "syncscope",
            "ordering",
            "success_ordering",
            "failure_ordering",
        ],
    )?;
    let (ty, layout) = (step.operand_type(1), step.operand_layout(1)?);
    if layout.extent != Extent::Scalar {
        return Err(Unsupported::no_model(
            "updates a value that is not a number",
        ));
    }
    let pointer = aligned(
        step,
        0,
        &[Member { offset: 0, ty }],
        DataLayout::of(step)?.size(ty)?,
    )?;
    step.atomically(|step| {
        let old = step.load(pointer, layout, Term::TRUE)?.scalar();
        let new = next(step, old)?;
        step.store(pointer, layout, &new.into(), Term::TRUE)?;
        Ok(old)
    })
}

fn update(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (name, element) = (
        UPDATES.keyword_of(step.flags(&UPDATE)).unwrap_or_default(),
        step.operand_layout(1)?.element,
    );
    let kind = match name {
        "xchg" => None,
        "add" | "sub" | "fadd" | "fsub" => Some(Kind::Add),
        "_and" => Some(Kind::And),
        "_or" => Some(Kind::Or),
        "_xor" => Some(Kind::Xor),
        "max" => Some(Kind::MaxSigned),
        "min" => Some(Kind::MinSigned),
        "umax" => Some(Kind::MaxUnsigned),
        "umin" => Some(Kind::MinUnsigned),
        "fmax" => Some(Kind::MaxNum),
        "fmin" => Some(Kind::MinNum),
        "fmaximum" => Some(Kind::Maximum),
        "fminimum" => Some(Kind::Minimum),
        _ => return Err(Unsupported::no_model("has a kind with no model")),
    };
    let combiner = kind
        .map(|kind| Combiner::new(kind, element, FastMath::default()))
        .transpose()?;
    meaning::result(modify(step, |step, old| {
        let mut value = step.operand(1).scalar();
        value.bits = match element {
            _ if !name.ends_with("sub") => value.bits,
            Element::Float(format) => step.float(FloatPrim::Neg, format, &[value.bits]),
            _ => step.neg(value.bits),
        };
        Ok(combiner.map_or(value, |combiner| combiner.combine(step, old, value)))
    })?)
}

/// Nothing says what it does with poison, so that is taken to equal any value.
fn exchange(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    if step.result_type(0)
        != super::types::literal_struct(step.context(), &[step.operand_type(1), Type::I1])
    {
        return Ok(Flow::Event);
    }
    let mut succeeds = Lane::defined(Term::FALSE);
    let old = modify(step, |step, old| {
        let [expected, new] = [1, 2].map(|index| step.operand(index).scalar());
        let is_equal = step.equal(old.bits, expected.bits);
        succeeds.bits = step.any([is_equal, old.poison, expected.poison]);
        Ok(Lane::select(step, succeeds.bits, new, old))
    })?;
    meaning::result([old, succeeds].into_iter().collect::<Datum>())
}
