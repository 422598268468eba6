//! The fold that simplifies the operands of a map or a set: constants and the results of
//! `affine.apply` go into its expressions, and operands that are unused or repeated go.

use foldcheck_ir::{
    AffineExpr, AffineMap, AttrKind, Attribute, Module, OpView, PropertyDef, Value,
};

use super::APPLY;
use super::maps::{MAP, map_of};
use crate::folding::earlier_operand;

pub(super) const SIMPLIFY_INPUTS: &str = "simplify-inputs";

/// The most nodes of an expression that takes in others. Each step of a chain can double it.
const MAX_COMPOSED_NODES: usize = 128;

/// A map and its operands: those of the dimensions, and then those of the symbols.
pub(super) type Application = (AffineMap, Vec<Value>);

/// The inputs of the new map, in the order of their first use.
struct Inputs<'a> {
    module: &'a Module,
    dims: Vec<Value>,
    symbols: Vec<Value>,
    has_substituted: bool,
}

/// How the inputs of the expression at hand are treated.
#[derive(Clone, Copy)]
struct Position {
    /// What stands for a symbol may depend only on symbols.
    is_symbol: bool,
    composes: bool,
}

/// A simpler form of `map` on `operands`, if there is one.
pub(super) fn simplified(
    module: &Module,
    map: &AffineMap,
    operands: &[Value],
) -> Option<Application> {
    [true, false].into_iter().find_map(|composes| {
        let mut inputs = Inputs {
            module,
            dims: Vec::new(),
            symbols: Vec::new(),
            has_substituted: false,
        };
        let position = Position {
            is_symbol: false,
            composes,
        };
        let results = map.results.iter();
        let results =
            Vec::from_iter(results.map(|expr| inputs.rewrite(expr, map, operands, position)));
        let fits =
            |expr| node_count(expr).is_some_and(|count| count <= MAX_COMPOSED_NODES || !composes);
        let Inputs {
            dims,
            symbols,
            has_substituted,
            ..
        } = inputs;
        let is_simpler = has_substituted || dims.len() + symbols.len() < operands.len();
        if !is_simpler || !results.iter().all(fits) {
            return None;
        }
        let map = AffineMap {
            dims: dims.len() as u32,
            symbols: symbols.len() as u32,
            results,
        };
        Some((map, [dims, symbols].concat()))
    })
}

/// The simplest form of the two maps in `properties`, whose operands are the first of the op. Gives
/// each map with its operands, or nothing if neither changes.
pub(super) fn simplified_bounds(
    op: OpView<'_>,
    properties: [&PropertyDef; 2],
) -> Option<[(Attribute, Vec<Value>); 2]> {
    let (module, mut changed) = (op.module(), false);
    let mut rest = module.operands(op.op());
    let bounds = properties.map(|property| {
        let map = map_of(module, op.op(), property);
        let operands;
        (operands, rest) = rest.split_at((map.dims + map.symbols) as usize);
        let Some((map, operands)) = simplified(module, map, operands) else {
            return (
                op.property(property).expect("a required property"),
                operands.to_vec(),
            );
        };
        changed = true;
        (op.context().intern_attr(AttrKind::AffineMap(map)), operands)
    });
    changed.then_some(bounds)
}

/// Nothing if the expression has the one constant that MLIR cannot read back.
fn node_count(expr: &AffineExpr) -> Option<usize> {
    match expr {
        AffineExpr::Constant(i64::MIN) => None,
        AffineExpr::Binary(_, lhs, rhs) => Some(1 + node_count(lhs)? + node_count(rhs)?),
        _ => Some(1),
    }
}

impl Inputs<'_> {
    fn rewrite(
        &mut self,
        expr: &AffineExpr,
        map: &AffineMap,
        operands: &[Value],
        position: Position,
    ) -> AffineExpr {
        match *expr {
            AffineExpr::Constant(_) => expr.clone(),
            AffineExpr::Dim(index) => self.input(operands[index as usize], position),
            AffineExpr::Symbol(index) => {
                let position = Position {
                    is_symbol: true,
                    ..position
                };
                self.input(operands[(map.dims + index) as usize], position)
            }
            AffineExpr::Binary(operator, ref lhs, ref rhs) => {
                let [lhs, rhs] = [lhs, rhs].map(|side| self.rewrite(side, map, operands, position));
                AffineExpr::binary(operator, lhs, rhs)
            }
        }
    }

    fn input(&mut self, value: Value, position: Position) -> AffineExpr {
        let (module, operand) = (self.module, self.module.view_value(value));
        if let Some(number) = operand.as_i64() {
            self.has_substituted = true;
            return AffineExpr::Constant(number);
        }
        if position.composes
            && let Some(apply) = operand.defined_by(&APPLY)
            && apply
                .operands()
                .all(|each| earlier_operand(apply, each).is_some())
        {
            self.has_substituted = true;
            let (map, operands) = (
                map_of(module, apply.op(), &MAP),
                module.operands(apply.op()),
            );
            let position = Position {
                composes: false,
                ..position
            };
            return self.rewrite(&map.results[0], map, operands, position);
        }
        let (list, name): (_, fn(u32) -> AffineExpr) = match position.is_symbol {
            true => (&mut self.symbols, AffineExpr::Symbol),
            false => (&mut self.dims, AffineExpr::Dim),
        };
        let index = list
            .iter()
            .position(|&known| known == value)
            .unwrap_or_else(|| {
                list.push(value);
                list.len() - 1
            });
        name(index as u32)
    }
}
