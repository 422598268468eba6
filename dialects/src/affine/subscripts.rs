//! The subscripts of an access, as in `%buffer[%i + 1, symbol(%n)]`: a map, and its operands.

use foldcheck_ir::{
    AffineExpr, AffineMap, AffineOperands, AttrConstraint, AttrKind, Module, Op, OpParser,
    OpPrinter, OpState, ParseResult, PropertyDef, Value,
};
use foldcheck_semantics::{Lane, Step};

use super::arithmetic::results;
use super::maps::map_of;
use crate::checks::require;
use crate::memref::types::verify_index_count;

/// The property called `name` that holds the map of an access.
pub(crate) const fn property(name: &'static str) -> PropertyDef {
    PropertyDef::required(name, AttrConstraint::AffineMap)
}

/// How many operands the map in `property` takes.
pub(crate) fn operand_count(module: &Module, op: Op, property: &PropertyDef) -> usize {
    let map = map_of(module, op, property);
    map.dims as usize + map.symbols as usize
}

/// Makes `results` the map in `property`, and adds their operands to the op.
pub(super) fn add_map(
    parser: &OpParser,
    state: &mut OpState,
    property: &PropertyDef,
    results: Vec<AffineExpr>,
    AffineOperands { dims, symbols }: AffineOperands,
) -> ParseResult<()> {
    let map = AffineMap {
        dims: dims.len() as u32,
        symbols: symbols.len() as u32,
        results,
    };
    state.operands.extend(dims.into_iter().chain(symbols));
    parser.add_attribute(
        state,
        property.name,
        parser.context().intern_attr(AttrKind::AffineMap(map)),
    )
}

/// `[subscripts]`.
pub(crate) fn parse(
    parser: &mut OpParser,
    state: &mut OpState,
    property: &PropertyDef,
) -> ParseResult<()> {
    let mut operands = AffineOperands::default();
    let results = parser.list_of("[", "]", |parser| {
        parser.affine_expr_of_values(&mut operands)
    })?;
    add_map(parser, state, property, results, operands)
}

/// `%buffer[subscripts]`, from the buffer and then the operands of the map.
pub(crate) fn print(
    printer: &mut OpPrinter,
    module: &Module,
    op: Op,
    property: &PropertyDef,
    values: &[Value],
) {
    let map = map_of(module, op, property);
    printer
        .operand(values[0])
        .write("[")
        .separated(&map.results, |printer, expr| {
            printer.affine_expr_of_values(map, expr, &values[1..]);
        })
        .write("]");
}

/// Checks the map in `property` against `values`: the buffer, and then the operands of the map.
pub(crate) fn verify(
    module: &Module,
    op: Op,
    property: &PropertyDef,
    values: &[Value],
) -> Result<(), String> {
    require(
        values.len() == 1 + operand_count(module, op, property),
        "needs one operand for each dimension and symbol of its map",
    )?;
    let count = map_of(module, op, property).results.len();
    verify_index_count(module.context(), module.value_type(values[0]), count)
}

/// The index into the buffer that is the op's operand at position `buffer`.
pub(crate) fn index(step: &mut Step<'_>, property: &PropertyDef, buffer: usize) -> Vec<Lane> {
    let map = map_of(step.module(), step.op(), property);
    results(step, map, &step.operands()[buffer + 1..])
}
