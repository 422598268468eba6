//! Programs in which an op is used in many ways.

use std::sync::Arc;

use foldcheck_dialects::{arith, func};
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{
    Attribute, CloneMap, Context, InsertPoint, Module, Op, OpDef, Trait, Type, verify_op,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::Semantics;

use crate::{cases, seed};

/// How many functions are generated for each op.
const FUNCTIONS_PER_OP: u32 = 32;
/// How much likelier the op at hand is than each other op.
const FOCUS: u32 = 1024;
/// How many uses of an op are tried again with each corner constant as each operand.
const VARIED_USES: u32 = 8;

/// A module of functions that use `def`.
pub(super) fn of(semantics: &Semantics, context: &Arc<Context>, def: &'static OpDef) -> Module {
    let kind = context.kind_of(def);
    let mut profile =
        Profile::new(semantics).only_dialects(context.registry(), &[def.dialect(), "ub", "arith"]);
    profile
        .ops
        .iter_mut()
        .for_each(|(own, weight)| *weight = if *own == kind { FOCUS } else { 1 });
    profile.max_ops = 2;
    let mut module =
        Generator::new(context, &profile).batch(seed(), cases(FUNCTIONS_PER_OP) as usize);
    // Chance alone would miss the one constant at which such an op goes wrong.
    if def.speculatable_if.is_some() {
        let uses: Vec<Op> = module
            .walk(module.root())
            .filter(|&op| module.is(op, def))
            .take(cases(VARIED_USES) as usize)
            .collect();
        uses.into_iter()
            .for_each(|op| add_constant_operands(&mut module, op));
    }
    if def.has_trait(Trait::ConstantLike) && !def.properties.is_empty() {
        add_constants(&mut module, def);
    }
    module
}

/// 0, 1, 2, -1 and the ends of the signed range, where a type has constants.
fn corners(context: &Context, ty: Type) -> Vec<Attribute> {
    let Some(width) = context.element_width(ty).filter(|&width| width > 0) else {
        return Vec::new();
    };
    let smallest = Bits::power_of_two(width, width - 1);
    let numbers = [0, 1, 2, -1].map(|number| Bits::from_i64(width, number));
    numbers
        .into_iter()
        .chain([smallest.wrapping_sub(&Bits::one(width)), smallest])
        .filter_map(|bits| context.try_splat(ty, bits))
        .collect()
}

fn erase_if_invalid(module: &mut Module, op: Op) {
    if verify_op(module, op).is_err() {
        module.erase_op(op);
    }
}

/// Puts copies of `op` before it, each with one operand replaced by a constant.
fn add_constant_operands(module: &mut Module, op: Op) {
    let context = module.context().clone();
    for (position, ty) in module.operand_types(op).into_iter().enumerate() {
        for value in corners(&context, ty) {
            let operand = module.create_op_at(
                InsertPoint::Before(op),
                context.constant_state(&arith::CONSTANT, value, ty),
            );
            let copy = module.clone_op(op, &mut CloneMap::default());
            module.set_operand(copy, position, module.result(operand, 0));
            module.insert_op(copy, InsertPoint::Before(op));
            erase_if_invalid(module, copy);
        }
    }
}

/// Adds a function with each valid op of `def` that holds a corner constant.
fn add_constants(module: &mut Module, def: &OpDef) {
    let context = module.context().clone();
    let common = [
        Type::I1,
        Type::I8,
        Type::I32,
        Type::I64,
        Type::INDEX,
        Type::F16,
        Type::F32,
    ];
    let mut types: Vec<Type> = module
        .walk(module.root())
        .flat_map(|op| module.operand_types(op))
        .chain(common)
        .collect();
    types.sort();
    types.dedup();
    func::build(module, "constants", &[], |module, block| {
        for &ty in &types {
            for value in common
                .into_iter()
                .chain([ty])
                .flat_map(|ty| corners(&context, ty))
            {
                let op = module.create_op_at(
                    InsertPoint::End(block),
                    context.constant_state(def, value, ty),
                );
                erase_if_invalid(module, op);
            }
        }
        Vec::new()
    });
}
