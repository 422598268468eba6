//! The ops that load and store vectors, other than transfers: what they accept, and how they are
//! written.

use foldcheck_ir::TypeConstraint::{self, Any, AnyInteger, AnyOf, Bool, Index, IntegerOfWidth};
use foldcheck_ir::{
    AttrConstraint, Context, DYNAMIC, Module, Op, OpDef, OpParser, OpPrinter, OpState, ParseResult,
    PropertyDef, Slot, Syntax, Trait, Type, TypeRelation, ValueDef, assembly_format,
};

use super::{BASE, MASK_VECTOR, TENSOR, VECTOR, dimensions};
use crate::checks::require;
use crate::memref::folds::OF_ERASING_CAST;

const MEMREF: TypeConstraint = TypeConstraint::MemRef(&Any);

/// The access is UB unless its address is a multiple of so many bytes.
pub(super) const ALIGNMENT: PropertyDef =
    PropertyDef::optional("alignment", AttrConstraint::Integer(IntegerOfWidth(64)));
/// A hint about caches.
const NON_TEMPORAL: PropertyDef =
    PropertyDef::optional("nontemporal", AttrConstraint::Integer(Bool));

const BASE_MEMREF: ValueDef = ValueDef::single("base", MEMREF);
const INDICES: ValueDef = ValueDef::variadic("indices", Index);
const INDEX_VECTOR: ValueDef = ValueDef::single(
    "index_vec",
    TypeConstraint::Vector(&AnyOf(&[AnyInteger, Index])),
);
const MASK: ValueDef = ValueDef::single("mask", MASK_VECTOR);
const STORED: ValueDef = ValueDef::single("valueToStore", VECTOR);
const PASS_THROUGH: ValueDef = ValueDef::single("pass_thru", VECTOR).same_as(Slot::Result(0));
const LOADED: ValueDef = ValueDef::single("result", VECTOR);

/// `vector.load`: a slice along the last dimensions of a memref, or one element that is a vector.
pub const LOAD: OpDef = OpDef::new("vector.load")
    .not_generated()
    .operands(&[BASE_MEMREF, INDICES])
    .result(LOADED)
    .properties(&[NON_TEMPORAL, ALIGNMENT])
    .reads(0)
    .folds(&[OF_ERASING_CAST])
    .verify(|module, op| verify_whole(module, op, 0, module.view(op).ty()))
    .syntax(assembly_format! {
        OperandGroup(0), "[", OperandGroup(1), "]", AttrDict, ":", TypeOf(Operand(0)), ",",
        TypeOf(Result(0)),
    });

/// `vector.store`: writes what [`LOAD`] reads.
pub const STORE: OpDef = OpDef::new("vector.store")
    .not_generated()
    .operands(&[STORED, BASE_MEMREF, INDICES])
    .properties(&[NON_TEMPORAL, ALIGNMENT])
    .writes(1)
    .folds(&[OF_ERASING_CAST])
    .verify(|module, op| verify_whole(module, op, 1, module.view(op).operand(0).ty()))
    .syntax(assembly_format! {
        OperandGroup(0), ",", OperandGroup(1), "[", OperandGroup(2), "]", AttrDict, ":",
        TypeOf(Operand(1)), ",", TypeOf(Operand(0)),
    });

/// An op whose operands start with a base and its indices, and end with a mask and a vector.
const fn masked(name: &'static str) -> OpDef {
    OpDef::new(name)
        .not_generated()
        .property(ALIGNMENT)
        .verify(verify_masked)
}

const fn masked_load(name: &'static str) -> OpDef {
    masked(name)
        .operands(&[BASE_MEMREF, INDICES, MASK, PASS_THROUGH])
        .result(LOADED)
        .reads(0)
        .syntax(assembly_format! {
            OperandGroup(0), "[", OperandGroup(1), "]", ",", OperandGroup(2), ",", OperandGroup(3),
            AttrDict, ":", TypeOf(Operand(0)), ",", TypeOf(Operand(2)), ",", TypeOf(Operand(3)),
            "into", TypeOf(Result(0)),
        })
}

const fn masked_store(name: &'static str) -> OpDef {
    masked(name)
        .operands(&[BASE_MEMREF, INDICES, MASK, STORED])
        .writes(0)
        .syntax(assembly_format! {
            OperandGroup(0), "[", OperandGroup(1), "]", ",", OperandGroup(2), ",", OperandGroup(3),
            AttrDict, ":", TypeOf(Operand(0)), ",", TypeOf(Operand(2)), ",", TypeOf(Operand(3)),
        })
}

/// `vector.maskedload`: as [`LOAD`], but an element that is masked off comes from `pass_thru`.
pub const MASKED_LOAD: OpDef = masked_load("vector.maskedload").folds(&[OF_ERASING_CAST]);
/// `vector.maskedstore`: as [`STORE`], but only where the mask is set.
pub const MASKED_STORE: OpDef = masked_store("vector.maskedstore").folds(&[OF_ERASING_CAST]);
/// `vector.expandload`: each element whose mask is set takes the next cell.
pub const EXPAND_LOAD: OpDef = masked_load("vector.expandload");
/// `vector.compressstore`: each element whose mask is set goes to the next cell.
pub const COMPRESS_STORE: OpDef = masked_store("vector.compressstore");

/// `vector.gather`: each element is read at its own offset along the last dimension.
pub const GATHER: OpDef = masked("vector.gather")
    .operands(&[
        ValueDef::single("base", BASE),
        INDICES,
        INDEX_VECTOR,
        MASK,
        PASS_THROUGH,
    ])
    .result(LOADED)
    .reads(0)
    .syntax(assembly_format! {
        OperandGroup(0), "[", OperandGroup(1), "]", "[", OperandGroup(2), "]", ",", OperandGroup(3),
        ",", OperandGroup(4), AttrDict, ":", TypeOf(Operand(0)), ",", TypeOf(Operand(2)), ",",
        TypeOf(Operand(3)), ",", TypeOf(Operand(4)), "into", TypeOf(Result(0)),
    });

/// `vector.scatter`: writes what [`GATHER`] reads. Writing one cell twice is UB.
pub const SCATTER: OpDef = masked("vector.scatter")
    .operands(&[
        ValueDef::single("base", BASE),
        INDICES,
        INDEX_VECTOR,
        MASK,
        STORED,
    ])
    .result(ValueDef::optional("result", TENSOR).related(TypeRelation::SameAs(Slot::Operand(0))))
    .writes(0)
    .syntax(Syntax::custom(parse_scatter, print_scatter));

/// `vector.type_cast`: the same cells, with trailing dimensions moved into the element type.
pub const TYPE_CAST: OpDef = OpDef::new("vector.type_cast")
    .not_generated()
    .operand(ValueDef::single("memref", MEMREF))
    .result(ValueDef::single("result", MEMREF))
    .traits(&[Trait::Pure])
    .verify(verify_type_cast)
    .syntax(Syntax::CAST);

/// Checks that the base, which is the operand at `position`, is followed by an index for each of
/// its dimensions. Gives its rank.
pub(super) fn verify_indices(module: &Module, op: Op, position: usize) -> Result<usize, String> {
    let base = module.value_type(module.operand(op, position));
    let shape = module.context().shape(base).ok_or("needs a ranked base")?;
    require(
        module.operand_group(op, position + 1).len() == shape.len(),
        "needs an index for each dimension of its base",
    )?;
    Ok(shape.len())
}

/// A write gives a result just when its base is a tensor.
pub(super) fn verify_tensor_result(module: &Module, op: Op, base: Type) -> Result<(), String> {
    require(
        TENSOR.accepts(module.context(), base) != module.results(op).is_empty(),
        "must give a result if it writes to a tensor",
    )
}

fn verify_alignment(module: &Module, op: Op) -> Result<(), String> {
    let alignment = module.attr_as(op, ALIGNMENT.name, Context::as_i64);
    require(
        alignment.is_none_or(|bytes| bytes > 0 && bytes.count_ones() == 1),
        "needs an alignment that is a power of 2",
    )
}

fn verify_whole(module: &Module, op: Op, position: usize, vector: Type) -> Result<(), String> {
    let context = module.context();
    verify_indices(module, op, position)?;
    verify_alignment(module, op)?;
    let element = context.element_type(module.value_type(module.operand(op, position)));
    require(
        element == vector || element == context.element_type(vector),
        "needs a memref that holds its vector, or the elements of that",
    )
}

fn verify_masked(module: &Module, op: Op) -> Result<(), String> {
    let (context, types) = (module.context(), module.operand_types(op));
    let vectors = &types[1 + verify_indices(module, op, 0)?..];
    verify_alignment(module, op)?;
    let vector = vectors[vectors.len() - 1];
    require(
        context.element_type(types[0]) == context.element_type(vector),
        "needs a base and a vector with one element type",
    )?;
    if module.is(op, &SCATTER) {
        verify_tensor_result(module, op, types[0])?;
    }
    require(
        vectors
            .iter()
            .all(|&ty| context.shape(ty) == context.shape(vector)),
        "needs vectors of one shape",
    )
}

fn verify_type_cast(module: &Module, op: Op) -> Result<(), String> {
    let (context, view) = (module.context(), module.view(op));
    let [from, to] = [view.operand(0).ty(), view.ty()].map(|ty| {
        let element = context.element_type(ty);
        let shape = context
            .shape(ty)
            .filter(|shape| !shape.contains(&DYNAMIC))?;
        let inner = dimensions(context, element)
            .into_iter()
            .map(|(size, _)| size);
        let sizes = Vec::from_iter(shape.iter().copied().chain(inner));
        Some((sizes, context.element_type(element)))
    });
    require(
        from.is_some() && from == to,
        "must keep its static sizes, counting those of its elements, and their scalar type",
    )
}

fn parse_scatter(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let mut operands = vec![parser.operand()?];
    let offsets = parser.enclosed_operands("[", "]")?;
    operands.push(parser.enclosed("[", "]", OpParser::operand)?);
    parser.expect(",")?;
    operands.extend(parser.operands()?);
    parser.attr_dict(state)?;
    parser.expect(":")?;
    let types = parser.types()?;
    state.operands = parser.resolve_all(&operands, &types)?;
    let offsets = parser.resolve_all(&offsets, &vec![Type::INDEX; offsets.len()])?;
    state.operands.insert_from_slice(1, &offsets);
    state.result_types = parser.optional_arrow_types()?;
    Ok(())
}

fn print_scatter(printer: &mut OpPrinter, module: &Module, op: Op) {
    let (base, offsets) = (module.operand(op, 0), module.operand_group(op, 1));
    let vectors = &module.operands(op)[1 + offsets.len()..];
    printer.write(" ").operand(base);
    printer.write("[").operands(offsets).write("] [");
    printer
        .operand(vectors[0])
        .write("], ")
        .operands(&vectors[1..]);
    printer.attr_dict(op, &[]).write(" : ").types_of(&[base]);
    printer.write(", ").types_of(vectors);
    printer.optional_arrow_types(&module.result_types(op));
}
