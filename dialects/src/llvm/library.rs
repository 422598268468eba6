//! The functions of the C library and of MLIR's runtime that lowerings call.

use foldcheck_ir::{Attribute, Module, Op, Type, Value};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Data, Extent, Flow, Lifetime, Pointer, Program, Step, Unsupported, View,
};

use super::access::{self, load_members};
use super::aggregates::POSITION;
use super::data_layout::{DataLayout, Member};
use super::idioms::{self, AlignedBuffer, MALLOC_ALIGNMENT, producer};
use super::pointers::{self, Address, element_type, static_indices};
use super::{CALL, globals, types};
use crate::checks::integers;

/// A call with a meaning of its own.
#[derive(Clone, Copy)]
pub(super) enum Call {
    Malloc,
    AlignedAlloc(u64),
    Free,
    /// `memrefCopy`, with the rank of both memrefs and the type of their elements.
    Copy(usize, Type),
    /// `puts` of a constant, just before `abort`. That is how `cf.assert` reports its message.
    Message,
    Abort(Attribute),
}

/// The name of the declaration that `op` calls, and its operands and results with `p` for a pointer
/// and `i` for an integer of 64 bits.
fn prototype<'a>(program: &'a Program<'_>, op: Op) -> Option<(&'a str, String)> {
    let (module, context) = (program.module(), program.module().context());
    let callee = program
        .callee(op)
        .filter(|&callee| module.is(op, &CALL) && program.is_declaration(callee))?;
    let letter = |ty| match ty {
        Type::I64 => 'i',
        _ if types::is_pointer(context, ty) => 'p',
        _ => '?',
    };
    let [operands, results] = [module.operand_types(op), module.result_types(op)]
        .map(|types| String::from_iter(types.into_iter().map(letter)));
    Some((module.symbol_name(callee)?, format!("{operands}>{results}")))
}

impl Call {
    pub fn of(program: &Program<'_>, op: Op) -> Option<Call> {
        let (module, (name, types)) = (program.module(), prototype(program, op)?);
        let operands = module.operands(op);
        Some(match (name, &*types) {
            ("malloc", "i>p") => Call::Malloc,
            ("aligned_alloc", "ii>p") => {
                Call::AlignedAlloc(idioms::number(module, operands[0])?.try_into().ok()?)
            }
            ("free", "p>") => Call::Free,
            ("memrefCopy", "ipp>") => {
                let rank = rank_at(module, operands[1])
                    .filter(|&rank| rank_at(module, operands[2]) == Some(rank))?;
                Call::Copy(rank, element_of_size(module, operands[0])?)
            }
            ("puts", "p>") => message(program, op).map(|_| Call::Message)?,
            ("abort", ">") => {
                let message = module
                    .previous_op(op)
                    .and_then(|puts| message(program, puts));
                Call::Abort(message.unwrap_or_else(|| module.context().string_attr("abort")))
            }
            _ => return None,
        })
    }

    pub fn flow(self, step: &mut Step<'_>) -> Result<Flow, Unsupported> {
        match self {
            Call::Malloc => {
                let module = step.module();
                let aligned = AlignedBuffer::of(module, module.result(step.op(), 0));
                let alignment = aligned
                    .map_or(0, |buffer| buffer.alignment)
                    .max(MALLOC_ALIGNMENT);
                return allocate(step, 0, alignment, alignment - MALLOC_ALIGNMENT);
            }
            Call::AlignedAlloc(alignment) => return allocate(step, 1, alignment, 0),
            Call::Free => {
                let address = Address::kept(step, 0)?;
                let (pointer, is_null) = (address.accessed(step), address.is_null(step));
                let is_block = step.negation(is_null);
                step.guarded_by(is_block, |step| {
                    let start = step.without_padding(pointer);
                    step.free(start)
                })?;
            }
            Call::Copy(rank, element) => copy(step, rank, element)?,
            Call::Message => {}
            Call::Abort(message) => step.abort_if(Term::TRUE, message),
        }
        Ok(Flow::Results(Data::new()))
    }
}

/// A block of the size at `index`, less what aligning it may take from its start.
fn allocate(
    step: &mut Step<'_>,
    index: usize,
    alignment: u64,
    padding: u64,
) -> Result<Flow, Unsupported> {
    DataLayout::of(step)?;
    let size = step.operand(index).scalar();
    step.ub_if(size.poison, "the size is poison");
    let (padding, zero) = (step.index(padding as i64), step.index(0));
    let mut bytes = step.difference(size.bits, padding);
    let module = step.module();
    // The lowering adds the alignment to the size, and a size that then wraps cannot be allocated.
    let sum = producer(module, module.operand(step.op(), index), "llvm.add");
    let is_padded = sum.and_then(|sum| idioms::number(module, module.operand(sum, 1)))
        == Some(alignment as i64);
    if padding != zero && !is_padded {
        let is_short = step.ult(size.bits, padding);
        bytes = step.ite(is_short, zero, bytes);
    }
    let pointer = step.allocate(bytes, Lifetime::Heap)?;
    step.set_alignment(pointer, alignment);
    if padding != zero {
        step.pad(pointer);
    }
    let allocated = step.allocated_pointer(pointer);
    pointers::give_pointer(step, allocated)
}

/// A pointer, before a `getelementptr` that does not move it.
fn unmoved(module: &Module, pointer: Value) -> Value {
    let gep = producer(module, pointer, "llvm.getelementptr");
    let gep = gep.filter(|&gep| static_indices(module, gep).iter().all(|&index| index == 0));
    gep.map_or(pointer, |gep| module.operand(gep, 0))
}

/// What `op` prints, if it is a `puts` of a constant just before `abort`.
fn message(program: &Program<'_>, op: Op) -> Option<Attribute> {
    let calls = |op, wanted, types: &str| {
        prototype(program, op).is_some_and(|found| found == (wanted, types.into()))
    };
    let module = program.module();
    (calls(op, "puts", "p>") && calls(module.next_op(op)?, "abort", ">")).then_some(())?;
    globals::string_at(program, unmoved(module, module.operand(op, 0)))
}

/// Whether an `addressof` serves only as such messages.
pub(super) fn is_only_a_message(program: &Program<'_>, op: Op) -> bool {
    let module = program.module();
    let is_message = |user| message(program, user).is_some();
    let mut users = module.users(module.result(op, 0)).peekable();
    users.peek().is_some()
        && users.all(|user| match module.op_name(user) {
            "llvm.getelementptr" => {
                module.users(module.result(user, 0)).next().is_some()
                    && module.users(module.result(user, 0)).all(is_message)
            }
            _ => is_message(user),
        })
}

/// The rank in the unranked descriptor at `pointer`, if that is an `alloca` that is filled once.
fn rank_at(module: &Module, pointer: Value) -> Option<usize> {
    producer(module, pointer, "llvm.alloca")?;
    let mut others = module
        .users(pointer)
        .filter(|&user| module.callee(user) != Some("memrefCopy"));
    let store = others
        .next()
        .filter(|&op| module.op_name(op) == "llvm.store" && others.next().is_none())?;
    let mut value = module.operand(store, 0);
    for _ in 0..2 {
        let insert = producer(module, value, "llvm.insertvalue")?;
        if integers(module, insert, &POSITION) == [0] {
            let rank = idioms::number(module, module.operand(insert, 1))?;
            return usize::try_from(rank)
                .ok()
                .filter(|&rank| rank <= u8::MAX.into());
        }
        value = module.operand(insert, 0);
    }
    None
}

/// A type that has `size` bytes.
fn element_of_size(module: &Module, size: Value) -> Option<Type> {
    let named = idioms::size_of(module, size).filter(|&gep| static_indices(module, gep) == [1]);
    let bytes = || {
        u32::try_from(idioms::number(module, size)?)
            .ok()
            .filter(|&bytes| bytes.is_power_of_two() && bytes <= 16)
    };
    named.map_or_else(
        || Some(module.context().int_type(8 * bytes()?)),
        |gep| element_type(module, gep),
    )
}

/// The memref whose unranked descriptor the operand at `index` points to.
fn view(
    step: &mut Step<'_>,
    index: usize,
    rank: usize,
    element: Type,
) -> Result<View, Unsupported> {
    let (element, pointer_type) = (
        step.layout(element)?,
        types::pointer(step.context(), 0, None),
    );
    if element.extent != Extent::Scalar {
        return Err(Unsupported::no_model(
            "copies elements that are not numbers",
        ));
    }
    // Both kinds of descriptor have the pointer that matters in their second word.
    let follow = |step: &mut Step<'_>, pointer: Pointer| {
        let loaded = load_members(
            step,
            pointer,
            &[Member {
                offset: 8,
                ty: pointer_type,
            }],
        )?;
        Ok::<_, Unsupported>(Address::in_lanes(step, loaded.lanes()).accessed(step))
    };
    let unranked = Address::of(step, index)?.accessed(step);
    let descriptor = follow(step, unranked)?;
    let base = follow(step, descriptor)?;
    let words: Vec<Member> = (2..3 + 2 * rank as u64)
        .map(|word| Member {
            offset: 8 * word,
            ty: Type::I64,
        })
        .collect();
    let words = load_members(step, descriptor, &words)?;
    let poison = step.any(words.lanes().iter().map(|lane| lane.poison));
    step.ub_if(poison, "the descriptor is poison");
    let words: Vec<Term> = words.lanes().iter().map(|lane| lane.bits).collect();
    let (sizes, strides) = words[1..].split_at(rank);
    let row = access::row(step, base, words[0], element);
    Ok(View {
        offset: words[0],
        sizes: sizes.into(),
        strides: strides.into(),
        rank: step.index(rank as i64),
        ..row
    })
}

/// As for `memref.copy`, the two may not overlap in part. The sizes are those of the source.
fn copy(step: &mut Step<'_>, rank: usize, element: Type) -> Result<(), Unsupported> {
    DataLayout::of(step)?;
    let (source, mut target) = (view(step, 1, rank, element)?, view(step, 2, rank, element)?);
    target.sizes.clone_from(&source.sizes);
    let overlap = step.overlap_in_part(&source, &target)?;
    step.ub_if(overlap, "the source and the target overlap");
    let contents = step.read_view(&source)?;
    step.write_view(&target, &contents)
}
