//! `memcpy`, `memmove` and `memset`.
//!
//! These work on bytes, while memory is made of typed cells. The cells are guessed from the ops that
//! made the pointers. A wrong guess is safe, since to read a cell as one of another size has no model.

use foldcheck_ir::TypeConstraint::{Any, AnyInteger, Bool, IntegerOfWidth};
use foldcheck_ir::{ARGUMENT_ATTRS, OpDef, PropertyDef, RESULT_ATTRS, Type, Value, ValueDef};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Data, Datum, Extent, Flow, Lane, Layout, Meaning, Pointer, Step, Unsupported,
};

use super::access::{self, access_properties, allow_only, operand_alignment, require_alignment};
use super::data_layout::{DataLayout, Member};
use super::flags::any;
use super::pointers::{Address, pointee_hint};
use super::{globals, idioms};
use crate::Ops;

/// Up to this many bytes are accessed cell by cell.
const MAX_EXPANDED_BYTES: u64 = 256;

const PROPERTIES: &[PropertyDef] =
    access_properties![any("isVolatile"), any(ARGUMENT_ATTRS), any(RESULT_ATTRS)];

/// Release 16 has an operand in place of `isVolatile`.
const fn bulk(name: &'static str, source: ValueDef) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::single("dst", Any))
        .operand(source)
        .operand(ValueDef::single("len", AnyInteger))
        .operand(ValueDef::optional("isVolatile", Bool))
        .properties(PROPERTIES)
}

const SOURCE: ValueDef = ValueDef::single("src", Any);

pub(super) const OPS: Ops = &[
    (
        &bulk("llvm.intr.memcpy", SOURCE),
        Meaning::new(|step| copy(step, false)),
    ),
    (
        &bulk("llvm.intr.memmove", SOURCE),
        Meaning::new(|step| copy(step, true)),
    ),
    (
        &bulk(
            "llvm.intr.memset",
            ValueDef::single("val", IntegerOfWidth(8)),
        ),
        Meaning::new(set),
    ),
];

/// The cells that some bytes are taken to consist of.
pub(super) enum Cells {
    Listed(Vec<Member>),
    /// This many, of one scalar type.
    Row(Term, Layout),
}

impl Cells {
    /// The cells in the first `length` bytes of an array of `ty`, with one for each byte of padding.
    pub fn listed(
        step: &Step<'_>,
        layout: &DataLayout<'_>,
        ty: Type,
        length: u64,
    ) -> Option<Cells> {
        let ty = layout.uniform_cell(ty).unwrap_or(ty);
        let (members, size) = (
            layout.members(ty).ok()?,
            layout.size(ty).ok().filter(|&size| size > 0)?,
        );
        let (mut cells, mut offset) = (Vec::new(), 0);
        while offset < length {
            let own = members.iter().find(|member| member.offset == offset % size);
            let ty = own.map_or(Type::I8, |member| member.ty);
            let own = step.layout(ty).ok()?;
            cells.push(Member { offset, ty });
            offset += u64::from(own.cell().ok()?.0) * own.elements().max(1) as u64;
        }
        (offset == length).then_some(Cells::Listed(cells))
    }

    /// Gives each cell the bits that `fill` makes for its width.
    pub fn fill(
        &self,
        step: &mut Step<'_>,
        pointer: Pointer,
        fill: impl Fn(&mut Step<'_>, u32) -> Lane,
    ) -> Result<(), Unsupported> {
        match self {
            Cells::Listed(members) => {
                let layouts: Result<Vec<Layout>, _> = members
                    .iter()
                    .map(|member| step.layout(member.ty))
                    .collect();
                let lanes = layouts?.into_iter().flat_map(Layout::lanes);
                let value: Datum = lanes.map(|lane| fill(step, lane.width())).collect();
                access::store_members(step, pointer, members, &value)
            }
            &Cells::Row(count, cell) => {
                let (view, lane) = (
                    access::row(step, pointer, count, cell),
                    fill(step, cell.element.width()),
                );
                let contents =
                    step.tabulate_shaped(cell.element, &[count], move |_, _| Ok(lane))?;
                step.write_view(&view, &contents)
            }
        }
    }
}

/// The pointers that are the op's first `N` operands, the cells that it accesses, and whether it accesses any.
fn operands<const N: usize>(
    step: &mut Step<'_>,
    accepts: impl Fn(&Step<'_>, Type) -> bool,
) -> Result<([Pointer; N], Cells, Term), Unsupported> {
    let (module, layout) = (step.module(), DataLayout::of(step)?);
    let values = module.operands(step.op());
    allow_only(step, &[ARGUMENT_ATTRS, RESULT_ATTRS])?;
    let is_false = |&flag: &Value| {
        idioms::producer(module, flag, "llvm.mlir.constant").and_then(|op| module.attr(op, "value"))
            == Some(foldcheck_ir::Attribute::FALSE)
    };
    let (length, width) = (step.operand(2).scalar(), step.index_width());
    if !values[3..].iter().all(is_false) || step.width(length.bits) > width {
        return Err(Unsupported::no_model(
            "is volatile, or has a length that is wider than a pointer",
        ));
    }
    step.ub_if(length.poison, "the length is poison");
    let bytes = step.resize_unsigned(length.bits, width);
    let hint = |&pointer: &Value| {
        pointee_hint(module, &layout, idioms::uncast(module, pointer))
            .or_else(|| globals::type_at(step.program(), pointer))
    };
    let hints: Vec<Type> = values[..N]
        .iter()
        .filter_map(hint)
        .filter(|&ty| ty != Type::I8 && accepts(step, ty))
        .chain([Type::I8])
        .collect();
    let known = idioms::number(module, values[2]).and_then(|length| u64::try_from(length).ok());
    let cells = hints.into_iter().find_map(|ty| {
        if let Some(length) = known.filter(|&length| length <= MAX_EXPANDED_BYTES) {
            return Cells::listed(step, &layout, ty, length);
        }
        let cell = step
            .layout(layout.uniform_cell(ty)?)
            .ok()
            .filter(|cell| cell.extent == Extent::Scalar)?;
        let size = cell.element.bytes();
        idioms::is_multiple(module, values[2], size.into())
            .then(|| Cells::Row(quotient(step, bytes, size), cell))
    });
    let cells = cells.expect("any length is a number of bytes");
    let is_empty = step.eq_int(bytes, 0);
    let has_any = step.negation(is_empty);
    let mut pointers = Vec::new();
    for index in 0..N {
        let (address, alignment) = (Address::of(step, index)?, operand_alignment(step, index)?);
        pointers.push(step.guarded_by(has_any, |step| {
            require_alignment(step, address.pointer, alignment, 1).map(|()| address.accessed(step))
        })?);
    }
    Ok((pointers.try_into().expect("there are N"), cells, has_any))
}

/// `bytes / size`, where that is exact.
fn quotient(step: &mut Step<'_>, bytes: Term, size: u32) -> Term {
    let shift = step.index(size.ilog2().into());
    let count = step.lshr(bytes, shift);
    step.folded(count)
}

fn copy(step: &mut Step<'_>, may_overlap: bool) -> Result<Flow, Unsupported> {
    let ([target, source], cells, has_any) = operands(step, |_, _| true)?;
    let length = step.operand(2).scalar().bits;
    let (count, cell) = match cells {
        Cells::Row(count, cell) => (count, cell),
        Cells::Listed(_) => (step.resize_unsigned(length, 64), step.layout(Type::I8)?),
    };
    step.guarded_by(has_any, |step| {
        let views = [target, source].map(|pointer| access::row(step, pointer, count, cell));
        if !may_overlap {
            let overlap = step.overlap_in_part(&views[0], &views[1])?;
            step.ub_if(overlap, "the source and the target overlap");
        }
        if let Cells::Listed(members) = &cells {
            let value = access::load_members(step, source, members)?;
            return access::store_members(step, target, members, &value);
        }
        let contents = step.read_view(&views[1])?;
        step.write_view(&views[0], &contents)
    })?;
    Ok(Flow::Results(Data::new()))
}

fn set(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let is_zero = idioms::number(step.module(), step.module().operand(step.op(), 1)) == Some(0);
    // Only zeros make a pointer, or an integer that leaves bits of its cell unused.
    let accepts = |step: &Step<'_>, ty| {
        let fills_cell = |member: &Member| {
            step.layout(member.ty)
                .is_ok_and(|own| own.is_exact() && own.element.width() == 8 * own.element.bytes())
        };
        let members = DataLayout::of(step)
            .and_then(|layout| layout.members(layout.uniform_cell(ty).unwrap_or(ty)));
        is_zero || members.is_ok_and(|members| members.iter().all(fills_cell))
    };
    let (([target], cells, has_any), byte) = (operands(step, accepts)?, step.operand(1).scalar());
    let repeated = |step: &mut Step<'_>, width: u32| {
        let bits = (1..width.div_ceil(8)).fold(byte.bits, |low, _| step.concat(byte.bits, low));
        let bits = step.resize_unsigned(bits, width);
        Lane {
            bits: step.folded(bits),
            ..byte
        }
    };
    step.guarded_by(has_any, |step| cells.fill(step, target, repeated))?;
    Ok(Flow::Results(Data::new()))
}
