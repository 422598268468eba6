//! What makes a structured op valid.

use foldcheck_ir::{AffineExpr, Context, DYNAMIC, Module, Op, Type, TypeKind, Types};

use super::YIELD;
use super::maps::{Maps, loop_nest, looped_shape};
use super::table::{MAP, Row, is_tensor_or_buffer};
use crate::checks::{require, same_types};
use crate::meaning::LoopNest;

/// The types of the arguments of a body, for operands of these types.
pub(super) fn element_types(context: &Context, operands: &[Type]) -> Types {
    let element = |&ty| match is_tensor_or_buffer(context, ty) {
        true => context.element_type(ty),
        false => ty,
    };
    operands.iter().map(element).collect()
}

/// The results of an op with these outputs. A buffer is written in place, and has none.
pub(super) fn result_types(context: &Context, outputs: &[Type]) -> Types {
    let is_tensor = |&ty: &Type| matches!(context.type_kind(ty), TypeKind::Tensor { .. });
    outputs.iter().copied().filter(is_tensor).collect()
}

pub(super) fn results(module: &Module, op: Op, outputs: &[Type]) -> Result<(), String> {
    same_types(
        module,
        "has the results",
        &module.result_types(op),
        "its tensor outputs are",
        &result_types(module.context(), outputs),
    )
}

pub(super) fn operands(module: &Module, op: Op) -> Result<(), String> {
    let (row, types) = (Row::of(module, op), module.operand_types(op));
    let inputs = row.input_count(module, op);
    if row.maps == Maps::Reduced {
        let is_paired = inputs > 0 && types.len() == 2 * inputs;
        require(is_paired, "needs an output for each input")?;
    } else if row.payload.is_some() {
        require(types.len() == inputs + 1, "needs just one output")?;
    }
    results(module, op, &types[inputs..])?;
    let shapes = types.iter().map(|&ty| looped_shape(module.context(), ty));
    shapes_fit(&loop_nest(module, op)?, &Vec::from_iter(shapes))
}

pub(super) fn shapes_fit(nest: &LoopNest, shapes: &[&[i64]]) -> Result<(), String> {
    let LoopNest { maps, iterators } = nest;
    if maps.len() != shapes.len() {
        let (maps, operands) = (maps.len(), shapes.len());
        return Err(format!("has {maps} indexing maps for {operands} operands"));
    }
    // MLIR compares sizes only where none is dynamic or 0. Otherwise a mismatch is UB.
    let is_static = (shapes.concat().iter()).all(|&size| size != DYNAMIC && size != 0);
    let mut trips = vec![None; iterators.len()];
    for (operand, (map, shape)) in maps.iter().zip(shapes).enumerate() {
        if (map.dims as usize, map.symbols, map.results.len()) != (trips.len(), 0, shape.len()) {
            let (loops, rank) = (trips.len(), shape.len());
            return Err(format!(
                "needs a map from {loops} loops to {rank} indices, with no symbols, for operand #{operand}"
            ));
        }
        for (index, &size) in map.results.iter().zip(*shape) {
            if let AffineExpr::Dim(dim) = *index
                && let wanted = *trips[dim as usize].get_or_insert(size)
                && is_static
                && wanted != size
            {
                return Err(format!(
                    "has {wanted} iterations of loop #{dim}, but operand #{operand} has {size} elements along it"
                ));
            }
        }
    }
    require(
        !trips.contains(&None),
        "needs each loop to index a dimension of some operand by itself",
    )
}

pub(super) fn region(module: &Module, op: Op) -> Result<(), String> {
    let inputs = Row::of(module, op).input_count(module, op);
    let elements = element_types(module.context(), &module.operand_types(op));
    let block = super::body_block(module, op);
    let arguments = module.argument_types(block);
    // Before release 22, the body of a map had no argument for the output.
    if !(module.is(op, &MAP) && *arguments == elements[..inputs]) {
        let has = "has a body that takes";
        same_types(module, has, &arguments, "its elements are", &elements)?;
    }
    let end = module.last_op(block).filter(|&end| module.is(end, &YIELD));
    let yielded = module.operand_types(end.ok_or("needs a body that ends in `linalg.yield`")?);
    let wants = "the elements of its outputs are";
    same_types(module, "yields", &yielded, wants, &elements[inputs..])
}

/// Whether two shapes may be the same at run time.
pub(super) fn are_compatible(first: &[i64], second: &[i64]) -> bool {
    let may_agree = |(&first, &second)| first == second || first == DYNAMIC || second == DYNAMIC;
    first.len() == second.len() && first.iter().zip(second).all(may_agree)
}
