//! `affine.apply`, `affine.min` and `affine.max`.

use foldcheck_ir::TypeConstraint::Index;
use foldcheck_ir::{
    AffineExpr, AffineMap, AffineOp, AttrConstraint, Attribute, Context, Fold, FoldRule, Module,
    Op, OpDef, OpParser, OpPrinter, OpState, OpView, ParseResult, PropertyDef, Syntax, Trait, Type,
    Value, ValueDef,
};
use foldcheck_semantics::{Flow, Meaning, Step, Unsupported};

use super::arithmetic::extreme_result;
use crate::checks::require;
use crate::folding::on_constants;
use crate::meaning::Comparison;
use crate::{Ops, meaning};

pub(super) const MAP: PropertyDef = PropertyDef::required("map", AttrConstraint::AffineMap);
const ONE_OPERAND: FoldRule = FoldRule::new("one-operand", one_operand);

const fn mapping(name: &'static str) -> OpDef {
    OpDef::new(name)
        .operand(ValueDef::variadic("operands", Index))
        .result(ValueDef::single("result", Index))
        .property(MAP)
        .traits(&[Trait::NoMemoryEffect])
        .verify(verify)
        .syntax(Syntax::custom(parse, print))
}

/// `affine.apply`: the one result of a map.
pub const APPLY: OpDef = mapping("affine.apply").folds(MIN.folds);
/// `affine.min`: the smallest result of a map.
pub const MIN: OpDef =
    mapping("affine.min").folds(&[ONE_OPERAND, on_constants(|op| fold_constants(op, i64::min))]);
/// `affine.max`: the largest result of a map.
pub const MAX: OpDef =
    mapping("affine.max").folds(&[ONE_OPERAND, on_constants(|op| fold_constants(op, i64::max))]);

pub(super) const OPS: Ops = &[
    (&APPLY, Meaning::new(|step| apply(step, Comparison::Slt))),
    (&MIN, Meaning::new(|step| apply(step, Comparison::Slt))),
    (&MAX, Meaning::new(|step| apply(step, Comparison::Sgt))),
];

/// The map in a required property.
pub(super) fn map_of<'a>(module: &'a Module, op: Op, property: &PropertyDef) -> &'a AffineMap {
    module
        .attr_as(op, property.name, Context::as_affine_map)
        .expect("a required property")
}

fn apply(step: &mut Step<'_>, wins: Comparison) -> Result<Flow, Unsupported> {
    let (map, operands) = (map_of(step.module(), step.op(), &MAP), step.operands());
    meaning::result(extreme_result(step, map, operands, wins))
}

/// Checks that a map has a result, and an operand for each of its inputs.
pub(super) fn verify_map(map: &AffineMap, operands: &[Value]) -> Result<(), String> {
    require(
        operands.len() == map.dims as usize + map.symbols as usize,
        "needs one operand for each dimension and symbol of its map",
    )?;
    require(!map.results.is_empty(), "needs a map with a result")
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let map = map_of(module, op, &MAP);
    verify_map(map, module.operands(op))?;
    require(
        map.results.len() == 1 || !module.is(op, &APPLY),
        "needs a map with just one result",
    )
}

/// `#map(%dimensions)[%symbols]`. Gives the map, and adds the operands to the op.
pub(super) fn parse_application(
    parser: &mut OpParser,
    state: &mut OpState,
) -> ParseResult<Attribute> {
    let (start, attribute) = (parser.position(), parser.attribute()?);
    let map = parser
        .context()
        .as_affine_map(attribute)
        .ok_or_else(|| parser.error_at(start, "expected an affine map"))?;
    parse_inputs(parser, state, start, map.dims)?;
    Ok(attribute)
}

/// `(%dimensions)[%symbols]`, for the map or set at `start`.
pub(super) fn parse_inputs(
    parser: &mut OpParser,
    state: &mut OpState,
    start: usize,
    dims: u32,
) -> ParseResult<()> {
    let mut operands = parser.enclosed_operands("(", ")")?;
    if operands.len() != dims as usize {
        let problem = format!("this has {dims} dimensions, not {}", operands.len());
        return Err(parser.error_at(start, problem));
    }
    if parser.peek("[") {
        operands.extend(parser.enclosed_operands("[", "]")?);
    }
    for operand in operands {
        state.operands.push(parser.resolve(operand, Type::INDEX)?);
    }
    Ok(())
}

pub(super) fn print_application(
    printer: &mut OpPrinter,
    module: &Module,
    op: Op,
    property: &PropertyDef,
    operands: &[Value],
) {
    printer.attribute(module.property(op, property).expect("a required property"));
    print_inputs(printer, operands, map_of(module, op, property).dims);
}

pub(super) fn print_inputs(printer: &mut OpPrinter, operands: &[Value], dims: u32) {
    let (dimensions, symbols) = operands.split_at(dims as usize);
    printer.write("(").operands(dimensions).write(")");
    if !symbols.is_empty() {
        printer.write("[").operands(symbols).write("]");
    }
}

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let map = parse_application(parser, state)?;
    parser.add_attribute(state, MAP.name, map)?;
    state.result_types.push(Type::INDEX);
    parser.attr_dict(state)
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    print_application(printer.write(" "), module, op, &MAP, module.operands(op));
    printer.attr_dict(op, &[MAP.name]);
}

/// The position of the operand that an expression is, if it is no more than that.
fn operand_position(map: &AffineMap, expr: &AffineExpr) -> Option<usize> {
    match *expr {
        AffineExpr::Dim(index) => Some(index as usize),
        AffineExpr::Symbol(index) => Some((map.dims + index) as usize),
        _ => None,
    }
}

fn one_operand(op: OpView<'_>) -> Option<Fold> {
    let map = map_of(op.module(), op.op(), &MAP);
    let [only] = &map.results[..] else {
        return None;
    };
    Some(Fold::to(op.operand(operand_position(map, only)?)))
}

fn fold_constants(op: OpView<'_>, pick: fn(i64, i64) -> i64) -> Option<Fold> {
    let map = map_of(op.module(), op.op(), &MAP);
    let results = map
        .results
        .iter()
        .map(|expr| compute(op, map, expr))
        .collect::<Option<Vec<_>>>()?;
    op.to_int(results.into_iter().reduce(pick)?)
}

/// The value of an expression, if its operands are constants and it has no UB.
pub(super) fn compute(op: OpView<'_>, map: &AffineMap, expr: &AffineExpr) -> Option<i64> {
    let (operator, lhs, rhs) = match expr {
        AffineExpr::Constant(value) => return Some(*value),
        AffineExpr::Binary(operator, lhs, rhs) => {
            (operator, compute(op, map, lhs)?, compute(op, map, rhs)?)
        }
        _ => return op.operand(operand_position(map, expr)?).as_i64(),
    };
    match operator {
        AffineOp::Add => lhs.checked_add(rhs),
        AffineOp::Mul => lhs.checked_mul(rhs),
        _ if rhs <= 0 => None,
        AffineOp::Mod => Some(lhs.rem_euclid(rhs)),
        AffineOp::FloorDiv => Some(lhs.div_euclid(rhs)),
        AffineOp::CeilDiv => Some(lhs.div_euclid(rhs) + i64::from(lhs % rhs != 0)),
    }
}
