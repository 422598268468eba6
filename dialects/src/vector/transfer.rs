//! `vector.transfer_read` and `vector.transfer_write`: what they accept, and how they are written.

use foldcheck_ir::TypeConstraint::{Any, Bool, Index};
use foldcheck_ir::{
    AffineExpr, AffineMap, AttrConstraint, AttrKind, Attribute, Context, Module, NamedAttrs,
    OPERAND_SEGMENT_SIZES, Op, OpDef, OpParser, OpPrinter, OpState, ParseResult, PropertyDef, Slot,
    Syntax, Type, TypeRelation, ValueDef,
};

use super::{BASE, MASK_VECTOR, TENSOR, VECTOR, dimensions, folds, memory, with_dimensions};
use crate::checks::require;
use crate::sizes;

const PERMUTATION_MAP: PropertyDef =
    PropertyDef::required("permutation_map", AttrConstraint::AffineMap);
pub(super) const IN_BOUNDS: PropertyDef = PropertyDef::required(
    "in_bounds",
    AttrConstraint::Array(&AttrConstraint::Integer(Bool)),
);

const fn transfer(name: &'static str) -> OpDef {
    OpDef::new(name)
        .not_generated()
        .properties(&[PERMUTATION_MAP, IN_BOUNDS])
        .upgrade(|context, _, attributes| default_in_bounds(context, attributes))
        .verify(verify)
}

/// `vector.transfer_read`: a slice of a tensor or memref, padded where it is masked off or runs
/// past the end.
pub const TRANSFER_READ: OpDef = transfer("vector.transfer_read")
    .operand(ValueDef::single("base", BASE))
    .operand(ValueDef::variadic("indices", Index))
    .operand(ValueDef::single("padding", Any).related(TypeRelation::ElementOf(Slot::Operand(0))))
    .operand(ValueDef::optional("mask", MASK_VECTOR))
    .result(ValueDef::single("vector", VECTOR))
    .reads(0)
    .folds(folds::TRANSFER_READ_FOLDS)
    .syntax(Syntax::custom(parse_read, print));

/// `vector.transfer_write`: writes the elements that are not masked off or past the end.
pub const TRANSFER_WRITE: OpDef = transfer("vector.transfer_write")
    .operand(ValueDef::single("valueToStore", VECTOR))
    .operand(ValueDef::single("base", BASE))
    .operand(ValueDef::variadic("indices", Index))
    .operand(ValueDef::optional("mask", MASK_VECTOR))
    .result(ValueDef::optional("result", TENSOR).same_as(Slot::Operand(1)))
    .writes(1)
    .result_size(sizes::like_operand::<1>)
    .folds(folds::TRANSFER_WRITE_FOLDS)
    .syntax(Syntax::custom(parse_write, print));

/// The operand group of the mask, in both ops.
pub(super) const MASK_GROUP: usize = 3;

/// For each result of a permutation map, the dimension that it names. A broadcast has none.
pub(super) type Permutation = Vec<Option<usize>>;

/// The operand group of the tensor or memref, which is also its position.
pub(super) fn base_position(module: &Module, op: Op) -> usize {
    module.is(op, &TRANSFER_WRITE).into()
}

/// The types of the tensor or memref, and of the vector.
pub(super) fn types(module: &Module, op: Op) -> [Type; 2] {
    let view = module.view(op);
    match base_position(module, op) {
        0 => [view.operand(0).ty(), view.ty()],
        _ => [view.operand(1).ty(), view.operand(0).ty()],
    }
}

/// Nothing if a result is neither 0 nor a dimension of its own.
fn permutation_of(map: &AffineMap) -> Option<Permutation> {
    let mut permutation = Permutation::new();
    for result in &map.results {
        permutation.push(match *result {
            AffineExpr::Constant(0) => None,
            AffineExpr::Dim(dim) if !permutation.contains(&Some(dim as usize)) => {
                Some(dim as usize)
            }
            _ => return None,
        });
    }
    Some(permutation)
}

fn map(module: &Module, op: Op) -> &AffineMap {
    let map = module.attr_as(op, PERMUTATION_MAP.name, Context::as_affine_map);
    map.expect("a required property")
}

pub(super) fn permutation(module: &Module, op: Op) -> Permutation {
    permutation_of(map(module, op)).expect("the op is verified")
}

pub(super) fn in_bounds(module: &Module, op: Op) -> Vec<bool> {
    let flags = module.attr_as(op, IN_BOUNDS.name, Context::as_array);
    let flags = flags.expect("a required property").iter();
    flags.map(|&flag| flag == Attribute::TRUE).collect()
}

/// The vector's dimensions that a mask has, which it lists in the order of the base's.
pub(super) fn masked_dimensions(permutation: &Permutation) -> Vec<usize> {
    let mut masked = Vec::from_iter(0..permutation.len());
    masked.retain(|&dimension| permutation[dimension].is_some());
    masked.sort_by_key(|&dimension| permutation[dimension]);
    masked
}

/// A mask has at least one dimension, so a transfer of one element has the mask `vector<1xi1>`.
fn mask_type(context: &Context, vector: Type, permutation: &Permutation) -> Option<Type> {
    let all = dimensions(context, vector);
    let masked = masked_dimensions(permutation).into_iter();
    let mut kept = masked
        .map(|dimension| all.get(dimension).copied())
        .collect::<Option<Vec<_>>>()?;
    if kept.is_empty() {
        kept.push((1, false));
    }
    Some(with_dimensions(context, &kept, Type::I1))
}

/// The type of the op's mask, whether that is an operand or comes from `vector.mask`.
pub(super) fn expected_mask(module: &Module, op: Op) -> Option<Type> {
    let [_, vector] = types(module, op);
    mask_type(module.context(), vector, &permutation(module, op))
}

/// How many of the vector's dimensions run through the base, and not through its elements.
fn transfer_rank(context: &Context, base: Type, vector: Type) -> Option<usize> {
    let [outer, inner] =
        [vector, context.element_type(base)].map(|ty| dimensions(context, ty).len());
    outer.checked_sub(inner)
}

/// The map that the custom form leaves out: the last dimensions of the base, in order.
fn minor_identity(context: &Context, base: Type, vector: Type) -> Option<AffineMap> {
    let dims = context.shape(base)?.len() as u32;
    let results = if dims == 0 && context.shape(vector) == Some(&[1]) {
        vec![AffineExpr::Constant(0)]
    } else {
        let first = dims.checked_sub(transfer_rank(context, base, vector)? as u32)?;
        (first..dims).map(AffineExpr::Dim).collect()
    };
    Some(AffineMap {
        dims,
        symbols: 0,
        results,
    })
}

/// The custom form, and MLIR 16, leave out an `in_bounds` that promises nothing.
fn default_in_bounds(context: &Context, attributes: &mut NamedAttrs) {
    let map = context.find_attr(attributes, PERMUTATION_MAP.name);
    if let Some(map) = map.and_then(|map| context.as_affine_map(map))
        && context.find_attr(attributes, IN_BOUNDS.name).is_none()
    {
        let flags = context.array_attr(&vec![Attribute::FALSE; map.results.len()]);
        attributes.push(context.named(IN_BOUNDS.name, flags));
    }
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let (context, [base, vector]) = (module.context(), types(module, op));
    let (position, map) = (base_position(module, op), map(module, op));
    let rank = memory::verify_indices(module, op, position)?;
    require(
        map.dims as usize == rank && map.symbols == 0,
        "needs a permutation map with the dimensions of its base, and no symbols",
    )?;
    let permutation = permutation_of(map)
        .ok_or("needs each result of its permutation map to be 0, or a dimension of its own")?;
    require(
        transfer_rank(context, base, vector) == Some(permutation.len()),
        "needs a result in its permutation map for each dimension that it transfers",
    )?;
    require(
        in_bounds(module, op).len() == permutation.len(),
        "needs an entry in `in_bounds` for each result of its permutation map",
    )?;
    if module.is(op, &TRANSFER_WRITE) {
        require(!permutation.contains(&None), "cannot broadcast")?;
        memory::verify_tensor_result(module, op, base)?;
    }
    match (
        module.operand_group(op, MASK_GROUP),
        expected_mask(module, op),
    ) {
        (&[mask], Some(wanted)) if module.value_type(mask) != wanted => Err(format!(
            "needs a mask of type {}",
            context.display_type(wanted)
        )),
        _ => Ok(()),
    }
}

fn parse_read(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parse(parser, state, false)
}

fn parse_write(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parse(parser, state, true)
}

/// `%base[%i], %padding, %mask : base, vector` or `%value, %base[%i], %mask : vector, base`.
fn parse(parser: &mut OpParser, state: &mut OpState, writes: bool) -> ParseResult<()> {
    let (context, first) = (parser.context(), parser.operand()?);
    let next = |parser: &mut OpParser| parser.expect(",").and_then(|()| parser.operand());
    let base = if writes { next(parser)? } else { first };
    let indices = parser.enclosed_operands("[", "]")?;
    let padding = (!writes).then(|| next(parser)).transpose()?;
    let mask = parser.after(",", OpParser::operand)?;
    parser.attr_dict(state)?;
    parser.expect(":")?;
    let (start, mut base_type) = (parser.position(), parser.ty()?);
    parser.expect(",")?;
    let mut vector = parser.ty()?;
    if writes {
        std::mem::swap(&mut base_type, &mut vector);
    }

    let map = match context.find_attr(&state.attributes, PERMUTATION_MAP.name) {
        Some(written) => written,
        None => {
            let problem = "these types need a `permutation_map`";
            let map = minor_identity(context, base_type, vector);
            let map = map.ok_or_else(|| parser.error_at(start, problem))?;
            let map = context.intern_attr(AttrKind::AffineMap(map));
            parser.add_attribute(state, PERMUTATION_MAP.name, map)?;
            map
        }
    };
    let mut typed = Vec::from_iter(writes.then_some((first, vector)));
    typed.push((base, base_type));
    typed.extend(indices.iter().map(|&index| (index, Type::INDEX)));
    typed.extend(padding.map(|padding| (padding, context.element_type(base_type))));
    if let Some(mask) = mask {
        let problem = "no type of mask follows from these types and the permutation map";
        let permutation = context.as_affine_map(map).and_then(permutation_of);
        let ty = permutation.and_then(|permutation| mask_type(context, vector, &permutation));
        typed.push((mask, ty.ok_or_else(|| parser.error_at(start, problem))?));
    }
    for (operand, ty) in typed {
        state.operands.push(parser.resolve(operand, ty)?);
    }

    let (count, masks) = (indices.len() as i64, mask.is_some().into());
    let (sizes, result) = if writes {
        let is_tensor = TENSOR.accepts(context, base_type);
        ([1, 1, count, masks], is_tensor.then_some(base_type))
    } else {
        ([1, count, 1, masks], Some(vector))
    };
    state.result_types.extend(result);
    parser.add_integers(state, OPERAND_SEGMENT_SIZES, Type::I32, &sizes)
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    let (position, mut types) = (base_position(module, op), types(module, op));
    let (operands, indices) = (module.operands(op), module.operand_range(op, position + 1));
    printer.write(" ").operands(&operands[..indices.start]);
    printer.write("[").operands(&operands[indices.clone()]);
    printer.write("]");
    let rest = &operands[indices.end..];
    if !rest.is_empty() {
        printer.write(", ").operands(rest);
    }
    let mut elided = vec![OPERAND_SEGMENT_SIZES];
    let implied = minor_identity(module.context(), types[0], types[1]);
    if implied.is_some_and(|implied| {
        implied.dims as usize >= implied.results.len() && implied == *map(module, op)
    }) {
        elided.push(PERMUTATION_MAP.name);
    }
    if !in_bounds(module, op).contains(&true) {
        elided.push(IN_BOUNDS.name);
    }
    types.rotate_left(position);
    printer.attr_dict(op, &elided).write(" : ").types(&types);
}
