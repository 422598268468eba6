//! Recognises the sequences of ops with which MLIR's lowerings compute sizes and align buffers.
//!
//! They are read from the IR, since the interpreter compiles an op before its operands have values.

use foldcheck_ir::{Module, Op, Value};

use super::data_layout::DataLayout;
use super::pointers::{element_type, static_indices};
use super::syntax::DYNAMIC_INDEX;

/// What `malloc` guarantees on targets of 64 bits.
pub(super) const MALLOC_ALIGNMENT: u64 = 16;

/// How many ops deep a number is followed.
const MAX_DEPTH: usize = 8;

/// The op that gives `value`, if it has this name.
pub(super) fn producer(module: &Module, value: Value, name: &str) -> Option<Op> {
    module
        .defining_op(value)
        .filter(|&op| module.op_name(op) == name)
}

/// The one op that uses `value`.
pub(super) fn only_user(module: &Module, value: Value) -> Option<Op> {
    let mut users = module.users(value);
    users.next().filter(|_| users.next().is_none())
}

/// A pointer, before the casts between pointer types that release 16 needs.
pub(super) fn uncast(module: &Module, mut pointer: Value) -> Value {
    for _ in 0..MAX_DEPTH {
        pointer = producer(module, pointer, "llvm.bitcast")
            .map_or(pointer, |cast| module.operand(cast, 0));
    }
    pointer
}

pub(super) fn is_null(module: &Module, pointer: Value) -> bool {
    ["llvm.mlir.zero", "llvm.mlir.null"]
        .iter()
        .any(|name| producer(module, pointer, name).is_some())
}

/// The `getelementptr` of `ptrtoint(getelementptr(null, count))`, which gives a size in bytes.
pub(super) fn size_of(module: &Module, value: Value) -> Option<Op> {
    let cast = producer(module, value, "llvm.ptrtoint")?;
    producer(module, module.operand(cast, 0), "llvm.getelementptr")
        .filter(|&gep| is_null(module, module.operand(gep, 0)))
}

/// Whether a null pointer is used only to compute [sizes](size_of).
pub(super) fn serves_only_sizes(module: &Module, null: Value) -> bool {
    module.users(null).all(|gep| {
        let is_cast = |user| module.op_name(user) == "llvm.ptrtoint";
        module.op_name(gep) == "llvm.getelementptr"
            && module.users(module.result(gep, 0)).all(is_cast)
    })
}

/// The value of a constant, or of a sum, difference or product of constants and sizes.
pub(super) fn number(module: &Module, value: Value) -> Option<i64> {
    number_within(module, value, MAX_DEPTH)
}

fn number_within(module: &Module, value: Value, depth: usize) -> Option<i64> {
    let (context, op, depth) = (
        module.context(),
        module.defining_op(value)?,
        depth.checked_sub(1)?,
    );
    let operand = |op, index| number_within(module, *module.operands(op).get(index)?, depth);
    let exact = match module.op_name(op) {
        "llvm.mlir.constant" | "arith.constant" => context.as_i64(module.attr(op, "value")?),
        "llvm.add" => operand(op, 0)?.checked_add(operand(op, 1)?),
        "llvm.sub" => operand(op, 0)?.checked_sub(operand(op, 1)?),
        "llvm.mul" => operand(op, 0)?.checked_mul(operand(op, 1)?),
        _ => {
            let gep = size_of(module, value)?;
            let count = match static_indices(module, gep)[..] {
                [DYNAMIC_INDEX] => operand(gep, 1)?,
                [count] => count,
                _ => return None,
            };
            count.checked_mul(element_size(module, gep)?)
        }
    }?;
    let width = context.storage_width(module.value_type(value))?;
    (width >= i64::BITS || exact.unsigned_abs() < 1 << width.checked_sub(1)?).then_some(exact)
}

fn element_size(module: &Module, gep: Op) -> Option<i64> {
    DataLayout::around(module, gep)?
        .size(element_type(module, gep)?)
        .ok()?
        .try_into()
        .ok()
}

/// Whether `value` is always a multiple of `factor`, which is a power of two.
pub(super) fn is_multiple(module: &Module, value: Value, factor: i64) -> bool {
    let is_factor = |value| {
        let unit = size_of(module, value).filter(|&gep| static_indices(module, gep).len() == 1);
        let known = number(module, value).or_else(|| element_size(module, unit?));
        known.is_some_and(|known| known % factor == 0)
    };
    let product = producer(module, value, "llvm.mul");
    factor == 1
        || is_factor(value)
        || product.is_some_and(|op| module.operands(op).iter().copied().any(is_factor))
}

/// A call of `malloc` with room to spare, whose result is rounded up to an alignment.
///
/// The block is modelled as starting at the rounded address, with only the bytes that are certain to
/// lie after it. So the address is never needed, and the arithmetic is done on the offset 0.
#[derive(Clone, Copy)]
pub(super) struct AlignedBuffer {
    pub allocated: Value,
    pub alignment: u64,
    /// The `ptrtoint` and the `inttoptr`.
    pub casts: [Op; 2],
}

impl AlignedBuffer {
    /// The idiom that a result of `malloc` goes through. The unrounded pointer may only be kept.
    pub fn of(module: &Module, allocated: Value) -> Option<Self> {
        let call = module.defining_op(allocated)?;
        if module.op_name(call) != "llvm.call" || module.callee(call) != Some("malloc") {
            return None;
        }
        let cast = only_user(module, allocated).filter(|&op| module.op_name(op) == "llvm.bitcast");
        let pointer = cast.map_or(allocated, |cast| module.result(cast, 0));
        let is_kept = |&op: &Op| match module.op_name(op) {
            "llvm.insertvalue" | "llvm.br" | "llvm.cond_br" => true,
            "llvm.call" => {
                module.callee(op) == Some("free") || is_descriptor_call(module, op, pointer)
            }
            _ => false,
        };
        let mut others = module.users(pointer).filter(|op| !is_kept(op));
        let to_integer = others.next().filter(|_| others.next().is_none())?;
        let address = Some(to_integer).filter(|&op| module.op_name(op) == "llvm.ptrtoint")?;
        let sum = only_user(module, module.result(address, 0))
            .filter(|&op| module.op_name(op) == "llvm.add")?;
        let (bump, bumped) = (
            number(module, module.operand(sum, 1))?,
            module.result(sum, 0),
        );
        let named = |name| module.users(bumped).find(|&op| module.op_name(op) == name);
        let (remainder, difference) = (named("llvm.urem")?, named("llvm.sub")?);
        let to_pointer = only_user(module, module.result(difference, 0))?;
        let alignment = u64::try_from(number(module, module.operand(remainder, 1))?).ok()?;
        let fits = module.users(bumped).count() == 2
            && module.context().int_width(module.value_type(bumped)) == Some(64)
            && alignment.is_power_of_two()
            && bump as u64 == alignment - 1
            && module.operand(remainder, 0) == bumped
            && only_user(module, module.result(remainder, 0)) == Some(difference)
            && module.operand(difference, 0) == bumped
            && module.op_name(to_pointer) == "llvm.inttoptr";
        fits.then_some(AlignedBuffer {
            allocated,
            alignment,
            casts: [to_integer, to_pointer],
        })
    }

    /// The idiom in which `cast` is the `ptrtoint` or the `inttoptr`.
    pub fn around(module: &Module, cast: Op) -> Option<Self> {
        let mut source = module.operand(cast, 0);
        for name in ["llvm.sub", "llvm.add", "llvm.ptrtoint"] {
            source = producer(module, source, name).map_or(source, |op| module.operand(op, 0));
        }
        Self::of(module, uncast(module, source)).filter(|buffer| buffer.casts.contains(&cast))
    }
}

/// Whether a call passes `allocated` only as the first field of a descriptor, before the aligned pointer.
fn is_descriptor_call(module: &Module, call: Op, allocated: Value) -> bool {
    let operands = module.operands(call);
    let mut places = (0..operands.len()).filter(|&place| operands[place] == allocated);
    places.all(|place| {
        operands
            .get(place + 1)
            .is_some_and(|&next| producer(module, next, "llvm.inttoptr").is_some())
    })
}
