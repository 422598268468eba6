//! Address arithmetic, and casts and comparisons of pointers.

use foldcheck_ir::TypeConstraint::Any;
use foldcheck_ir::{
    AttrConstraint, Context, Module, Op, OpDef, PropertyDef, Type, TypeKind, Value, ValueDef,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Datum, Extent, Flow, Lane, Meaning, Pointer, Step, Unsupported};

use super::data_layout::DataLayout;
use super::flags::{POINTER_FLAGS, any, is_set, normalise};
use super::idioms::{self, AlignedBuffer};
use super::pure;
use super::syntax::{self, DYNAMIC_INDEX};
use super::types::{self, INTEGERS};
use crate::checks::{integers, require};
use crate::meaning::{Comparison, Wrapping};
use crate::{Ops, meaning};

pub(super) const ELEMENT_TYPE: PropertyDef =
    PropertyDef::optional("elem_type", AttrConstraint::Type(Any));
const INDICES: PropertyDef =
    PropertyDef::required("rawConstantIndices", AttrConstraint::DenseArray(Type::I32));
const FLAGS: PropertyDef =
    PropertyDef::optional("noWrapFlags", AttrConstraint::Enum(&POINTER_FLAGS));

/// What the lowering of `memref.get_global` gives as the pointer to free.
const NEVER_FREED: i64 = 0xdead_beef;

const GEP: OpDef = pure(OpDef::new("llvm.getelementptr"))
    .operand(ValueDef::single("base", Any))
    .operand(ValueDef::variadic("dynamicIndices", INTEGERS))
    .result(ValueDef::single("res", Any))
    .properties(&[ELEMENT_TYPE, INDICES, FLAGS])
    .upgrade(normalise)
    .verify(|module, op| {
        let dynamic = static_indices(module, op)
            .into_iter()
            .filter(|&index| index == DYNAMIC_INDEX);
        require(
            dynamic.count() + 1 == module.operands(op).len(),
            "needs one operand for each dynamic index",
        )
    })
    .syntax(syntax::GEP);

pub(super) const fn cast(name: &'static str) -> OpDef {
    pure(OpDef::new(name))
        .operand(ValueDef::single("arg", Any))
        .result(ValueDef::single("res", Any))
        .syntax(syntax::CAST)
}

const TO_POINTER: OpDef = cast("llvm.inttoptr").property(any("dereferenceable"));

pub(super) const OPS: Ops = &[
    (&GEP, Meaning::new(element_pointer)),
    (&cast("llvm.ptrtoint"), Meaning::new(to_integer)),
    (&TO_POINTER, Meaning::new(to_pointer)),
    (&cast("llvm.addrspacecast"), Meaning::new(same_pointer)),
];

/// A pointer, and when it is poison.
#[derive(Clone, Copy)]
pub(super) struct Address {
    pub pointer: Pointer,
    pub poison: Term,
}

impl Address {
    /// The pointer that is the operand at `index`, or each one in it if it is a vector.
    pub fn all(step: &mut Step<'_>, index: usize) -> Result<Vec<Address>, Unsupported> {
        let addresses = Address::all_kept(step, index)?;
        addresses
            .iter()
            .for_each(|address| step.require_no_padding(address.pointer));
        Ok(addresses)
    }

    /// As [`Address::all`], for an op that computes nothing from where in their blocks they point.
    fn all_kept(step: &mut Step<'_>, index: usize) -> Result<Vec<Address>, Unsupported> {
        let element = step.context().element_type(step.operand_type(index));
        let has_lanes = matches!(
            step.operand_layout(index)?.extent,
            Extent::Pointer(_) | Extent::Fields(_)
        );
        if !has_lanes || !matches!(step.layout(element)?.extent, Extent::Pointer(_)) {
            return Err(Unsupported::no_model("uses a pointer with no model"));
        }
        Ok(step
            .operand(index)
            .lanes()
            .chunks(2)
            .map(|lanes| Address::in_lanes(step, lanes))
            .collect())
    }

    pub fn of(step: &mut Step<'_>, index: usize) -> Result<Address, Unsupported> {
        let address = Address::kept(step, index)?;
        step.require_no_padding(address.pointer);
        Ok(address)
    }

    /// As [`Address::of`], for an op that computes nothing from where in its block it points.
    pub fn kept(step: &mut Step<'_>, index: usize) -> Result<Address, Unsupported> {
        match Address::all_kept(step, index)?[..] {
            [address] => Ok(address),
            _ => Err(Unsupported::no_model("uses a vector of pointers")),
        }
    }

    pub fn in_lanes(step: &mut Step<'_>, lanes: &[Lane]) -> Address {
        let pointer = Pointer {
            block: lanes[0].bits,
            offset: lanes[1].bits,
        };
        let poison = if lanes[0].poison == lanes[1].poison {
            lanes[0].poison
        } else {
            step.any([lanes[0].poison, lanes[1].poison])
        };
        Address { pointer, poison }
    }

    /// The pointer, for an access. It is UB for it to be poison.
    pub fn accessed(self, step: &mut Step<'_>) -> Pointer {
        step.ub_if(self.poison, "the pointer is poison");
        self.pointer
    }

    /// When it is null.
    pub fn is_null(self, step: &mut Step<'_>) -> Term {
        let parts = [self.pointer.block, self.pointer.offset].map(|part| step.eq_int(part, 0));
        let is_null = step.all(parts);
        step.folded(is_null)
    }

    fn lanes(self) -> [Lane; 2] {
        [self.pointer.block, self.pointer.offset].map(|bits| Lane {
            bits,
            poison: self.poison,
        })
    }
}

/// The flow of an op whose result is a pointer, or a vector of as many as there are.
pub(super) fn give(step: &mut Step<'_>, addresses: &[Address]) -> Result<Flow, Unsupported> {
    let is_pointer = types::is_pointer(
        step.context(),
        step.context().element_type(step.result_type(0)),
    );
    let (layout, lanes) = (
        step.result_layout(0)?,
        addresses.iter().flat_map(|address| address.lanes()),
    );
    let fits = match layout.extent {
        Extent::Pointer(_) => addresses.len() == 1,
        Extent::Fields(fields) => {
            fields.len() == addresses.len() && matches!(fields[0].extent, Extent::Pointer(_))
        }
        _ => false,
    };
    match is_pointer && fits {
        true => meaning::result(lanes.collect::<Datum>()),
        false => Err(Unsupported::no_model("gives a pointer with no model")),
    }
}

/// As [`give`], for one pointer that is not poison.
pub(super) fn give_pointer(step: &mut Step<'_>, pointer: Pointer) -> Result<Flow, Unsupported> {
    give(
        step,
        &[Address {
            pointer,
            poison: Term::FALSE,
        }],
    )
}

pub(super) fn null(step: &mut Step<'_>) -> Pointer {
    Pointer {
        block: step.int(foldcheck_semantics::BLOCK_WIDTH, 0),
        offset: step.index(0),
    }
}

pub(super) fn static_indices(module: &Module, gep: Op) -> Vec<i64> {
    integers(module, gep, &INDICES)
}

/// What a `getelementptr` steps over or an `alloca` holds. Release 16 says it in the type of a pointer.
pub(super) fn element_type(module: &Module, op: Op) -> Option<Type> {
    let pointer = if module.is(op, &GEP) {
        module.operand(op, 0)
    } else {
        module.result(op, 0)
    };
    let typed = || {
        types::pointee(
            module.context(),
            module.context().element_type(module.value_type(pointer)),
        )
    };
    module
        .attr_as(op, ELEMENT_TYPE.name, Context::as_type)
        .or_else(typed)
}

/// One step of a `getelementptr`: an index, unless it is the next operand, and the bytes it counts in.
struct Stride {
    index: Option<i64>,
    bytes: i64,
}

/// The steps of a `getelementptr`, and the type that they lead to.
fn strides(
    module: &Module,
    layout: &DataLayout<'_>,
    gep: Op,
) -> Result<(Vec<Stride>, Type), Unsupported> {
    let context = module.context();
    let no_model = || Unsupported::no_model("has an index that its type has no place for");
    let (mut ty, mut strides) = (element_type(module, gep).ok_or_else(no_model)?, Vec::new());
    for (position, index) in static_indices(module, gep).into_iter().enumerate() {
        ty = match (types::as_array(context, ty), context.type_kind(ty)) {
            _ if position == 0 => ty,
            (Some((_, element)), _) => element,
            (None, TypeKind::Vector { element, .. }) => {
                layout.require_whole_bytes(ty).map(|()| *element)?
            }
            _ => {
                let field = layout.field(ty, index)?;
                strides.push(Stride {
                    index: Some(1),
                    bytes: field.offset as i64,
                });
                ty = field.ty;
                continue;
            }
        };
        strides.push(Stride {
            index: (index != DYNAMIC_INDEX).then_some(index),
            bytes: layout.size(ty)? as i64,
        });
    }
    Ok((strides, ty))
}

/// The type that a pointer was made to point to, if the op that made it says.
pub(super) fn pointee_hint(
    module: &Module,
    layout: &DataLayout<'_>,
    pointer: Value,
) -> Option<Type> {
    let op = module.defining_op(pointer);
    let made_for = op.and_then(|op| match module.op_name(op) {
        "llvm.alloca" => element_type(module, op),
        "llvm.getelementptr" => Some(strides(module, layout, op).ok()?.1),
        _ => None,
    });
    made_for.or_else(|| types::pointee(module.context(), module.value_type(pointer)))
}

fn element_pointer(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, layout) = (step.module(), DataLayout::of(step)?);
    let (strides, _) = strides(module, &layout, step.op())?;
    let bases = Address::all(step, 0)?;
    let count = step
        .context()
        .element_count(step.result_type(0))
        .unwrap_or(1) as usize;
    for index in 1..step.operands().len() {
        let layout = step.operand_layout(index)?;
        if !layout.is_exact() || ![1, count].contains(&layout.elements()) {
            return Ok(Flow::Event);
        }
    }
    if !matches!(
        step.result_layout(0)?.extent,
        Extent::Pointer(_) | Extent::Fields(_)
    ) {
        return Ok(Flow::Event);
    }
    let mut addresses = Vec::new();
    for element in 0..count {
        let lanes = step.operands()[1..].iter().map(Datum::lanes);
        let indices: Vec<Lane> = lanes.map(|lanes| lanes[element % lanes.len()]).collect();
        addresses.push(advance(
            step,
            bases[element % bases.len()],
            &strides,
            &indices,
        )?);
    }
    give(step, &addresses)
}

/// The flags are judged by the offset in the block, which is nowhere near either end of the addresses.
fn advance(
    step: &mut Step<'_>,
    base: Address,
    strides: &[Stride],
    operands: &[Lane],
) -> Result<Address, Unsupported> {
    let flags = step.flags(&FLAGS);
    let is_excused = step.wants_one_result() && starts_at_view_origin(step.module(), step.op());
    let promised = [(true, 2), (false, 4)]
        .into_iter()
        .filter(|(_, flag)| flags & flag != 0);
    let (mut dynamic, mut distance) = (operands.iter(), step.index(0));
    let mut result = Lane {
        bits: Term::FALSE,
        poison: base.poison,
    }
    .tainted_by(step, operands);
    let (mut pointer, mut is_moved, mut outside) = (base.pointer, Vec::new(), Vec::new());
    for (position, stride) in strides.iter().enumerate() {
        let written = match stride.index {
            Some(index) => step.index(index),
            None => dynamic.next().expect("the op is verified").bits,
        };
        let (width, bytes) = (step.index_width(), step.index(stride.bytes));
        if flags != 0 && step.width(written) > width {
            return Err(Unsupported::no_model(
                "has flags and an index that is wider than a pointer",
            ));
        }
        let index = step.resize_signed(written, width);
        let part = step.product(index, bytes);
        for (signed, _) in promised.clone() {
            let mut wraps = vec![Wrapping::Mul.overflows(step, signed, index, bytes)];
            wraps.extend(
                (position > 0).then(|| Wrapping::Add.overflows(step, signed, distance, part)),
            );
            wraps.extend((!signed).then(|| step.is_negative(part)));
            let wraps = step.any(wraps);
            let wraps = step.folded(wraps);
            step.poison_if(&mut result, wraps, "the offset overflows");
        }
        distance = step.sum(distance, part);
        if flags & 1 == 0 && flags & 6 != 0 && step.known(part) != Some(0) {
            // Without `inbounds`, whether the address itself wraps depends on where the block lies.
            step.may_do_otherwise();
        }
        if flags & 1 != 0 && stride.index != Some(0) && stride.bytes != 0 {
            let zero = step.index(0);
            is_moved.push(step.ne(part, zero));
            if position > 0 || !is_excused {
                outside.push(step.is_outside_block(pointer)?);
            }
        }
        pointer = base.pointer.advanced(step, distance);
    }
    if !is_moved.is_empty() {
        // An access there would be UB anyway.
        if !is_only_accessed(step.module(), step.op()) {
            outside.push(step.is_outside_block(pointer)?);
        }
        let conditions = [step.any(is_moved), step.any(outside)];
        let leaves = if conditions[1] == Term::FALSE {
            Term::FALSE
        } else {
            step.all(conditions)
        };
        step.poison_if(
            &mut result,
            leaves,
            "an inbounds pointer leaves its allocation",
        );
    }
    Ok(Address {
        pointer,
        poison: result.poison,
    })
}

/// Whether a `getelementptr` finds an element from the origin of a view, as lowerings do. The origin
/// may lie outside the block, since `memref.view` and `reinterpret_cast` allow that. No test is failed for it.
fn starts_at_view_origin(module: &Module, gep: Op) -> bool {
    let base = module.operand(gep, 0);
    let offset =
        idioms::producer(module, base, GEP.name).filter(|&op| module.flags(op, &FLAGS) == 0);
    let source = module.defining_op(offset.map_or(base, |offset| module.operand(offset, 0)));
    let is_from_descriptor = source.map_or(offset.is_some(), |op| {
        module.op_name(op) == "llvm.extractvalue"
    });
    is_from_descriptor && is_only_accessed(module, gep)
}

fn is_only_accessed(module: &Module, gep: Op) -> bool {
    let pointer = module.result(gep, 0);
    module
        .users(pointer)
        .all(|user| match module.op_name(user) {
            "llvm.load" => true,
            "llvm.store" => module.operand(user, 0) != pointer,
            _ => false,
        })
}

fn to_integer(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let width = step.context().int_width(step.result_type(0));
    let width = width.ok_or_else(|| Unsupported::no_model("uses a vector of pointers"))?;
    if AlignedBuffer::around(module, op).is_some() {
        let poison = Address::kept(step, 0)?.poison;
        return meaning::result(Lane {
            bits: step.int(width, 0),
            poison,
        });
    }
    let Address { pointer, poison } = Address::of(step, 0)?;
    let address = if idioms::size_of(module, module.result(op, 0)).is_some() {
        pointer.offset
    } else {
        step.expose(pointer)?
    };
    let bits = step.resize_unsigned(address, width);
    meaning::result(Lane {
        bits: step.folded(bits),
        poison,
    })
}

/// An integer says nothing of the block that it may point into. So only those have a model that
/// point into none, or that come straight from a pointer.
fn to_pointer(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let no_model = || Unsupported::no_model("makes a pointer from an integer of unknown origin");
    if step.context().int_width(step.operand_type(0)) != Some(step.index_width())
        || is_set(step, &TO_POINTER.properties[0])
    {
        return Err(no_model());
    }
    let (integer, Lane { bits, poison }) = (module.operand(op, 0), step.operand(0).scalar());
    if let Some(buffer) = AlignedBuffer::around(module, op)
        && matches!(step.result_layout(0)?.extent, Extent::Pointer(_))
    {
        let block = Pointer::of(&step.value(buffer.allocated)?).block;
        let pointer = Pointer {
            block,
            offset: step.index(0),
        };
        return give(step, &[Address { pointer, poison }]);
    }
    let cast = idioms::producer(module, integer, "llvm.ptrtoint");
    let pointer = match cast.map(|cast| module.operand(cast, 0)) {
        Some(source)
            if matches!(
                step.layout(module.value_type(source))?.extent,
                Extent::Pointer(_)
            ) =>
        {
            Pointer::of(&step.value(source)?)
        }
        _ if matches!(idioms::number(module, integer), Some(0 | NEVER_FREED)) => Pointer {
            offset: bits,
            ..null(step)
        },
        _ => return Err(no_model()),
    };
    give(step, &[Address { pointer, poison }])
}

/// The flow of a cast between two types of pointer.
pub(super) fn same_pointer(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let addresses = Address::all_kept(step, 0)?;
    give(step, &addresses)
}

/// When a pointer has left its block. Its address may then have wrapped, or be 0.
fn has_strayed(step: &mut Step<'_>, pointer: Pointer) -> Result<Term, Unsupported> {
    let (is_outside, has_no_block) = (
        step.is_outside_block(pointer)?,
        step.eq_int(pointer.block, 0),
    );
    Ok(step.unless(is_outside, has_no_block))
}

/// Pointers within one block compare as their offsets do, and others by their addresses.
pub(super) fn compare(step: &mut Step<'_>, predicate: Comparison) -> Result<Flow, Unsupported> {
    let (module, [lhs, rhs]) = (
        step.module(),
        [Address::kept(step, 0)?, Address::kept(step, 1)?],
    );
    let with_null = module
        .operands(step.op())
        .iter()
        .any(|&operand| idioms::is_null(module, operand));
    let holds = match predicate {
        Comparison::Eq | Comparison::Ne if with_null => {
            let mut is_null = |address: Address| {
                let strayed = has_strayed(step, address.pointer)?;
                let by_address = |step: &mut Step<'_>| {
                    let address = step.expose(address.pointer)?;
                    Ok(Lane::defined(step.eq_int(address, 0)))
                };
                step.either(strayed, by_address, |step| {
                    Ok(Lane::defined(address.is_null(step)))
                })
            };
            let both = [is_null(lhs)?.bits, is_null(rhs)?.bits];
            let both = step.all(both);
            predicate.holds(step, both, Term::TRUE)
        }
        _ => {
            step.require_no_padding(lhs.pointer);
            step.require_no_padding(rhs.pointer);
            let is_one_block = step.equal(lhs.pointer.block, rhs.pointer.block);
            let as_signed = match predicate {
                Comparison::Eq | Comparison::Ne => Some(predicate),
                Comparison::Ult => Some(Comparison::Slt),
                Comparison::Ule => Some(Comparison::Sle),
                Comparison::Ugt => Some(Comparison::Sgt),
                Comparison::Uge => Some(Comparison::Sge),
                _ => None,
            };
            let by_offset =
                as_signed.ok_or_else(|| Unsupported::no_model("compares pointers as signed"))?;
            let within = |step: &mut Step<'_>| {
                Ok(Lane::defined(by_offset.holds(
                    step,
                    lhs.pointer.offset,
                    rhs.pointer.offset,
                )))
            };
            let across = |step: &mut Step<'_>| {
                let [lhs, rhs] = [step.expose(lhs.pointer)?, step.expose(rhs.pointer)?];
                Ok(Lane::defined(predicate.holds(step, lhs, rhs)))
            };
            // An offset from a null pointer is an address, and is compared as one.
            let mut needs_addresses = vec![step.eq_int(lhs.pointer.block, 0)];
            if !matches!(predicate, Comparison::Eq | Comparison::Ne) {
                needs_addresses.push(has_strayed(step, lhs.pointer)?);
                needs_addresses.push(has_strayed(step, rhs.pointer)?);
            }
            let needs_addresses = step.any(needs_addresses);
            let is_one_block = step.unless(is_one_block, needs_addresses);
            step.either(is_one_block, within, across)?.bits
        }
    };
    meaning::result(Lane {
        bits: holds,
        poison: step.any([lhs.poison, rhs.poison]),
    })
}
