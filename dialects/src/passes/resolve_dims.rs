//! `--resolve-shaped-type-result-dims`: the size of a result, from what its op is given.

use foldcheck_drivers::{GreedyConfig, GreedyOutcome, PassDef, PatternSet, apply_greedily};
use foldcheck_ir::{Op, OpDef, Pattern, ResultSize, Rewriter, Stopped, Type, TypeKind, Value};

use crate::folding::earlier_operand;
use crate::sizes::asked_size;
use crate::{arith, memref, tensor};

pub(super) const PASS: PassDef = PassDef {
    name: "resolve-shaped-type-result-dims",
    summary: "Compute the sizes of results from the operands of their ops",
    build: |_, _| {
        Ok(Box::new(|rewriter, root| {
            Ok(resolve_result_dims(rewriter, root).map(drop)?)
        }))
    },
};

const RESOLVE: Pattern = Pattern::new("resolve-size", |rewriter, dim| {
    let (producer, size) = asked_size(rewriter.view(dim))?;
    let producer = producer.op();
    let value = build(rewriter, producer, &size)?;
    rewriter.replace(dim, &[value])
});

/// Replaces each `tensor.dim` and `memref.dim` of a result inside `root` by arithmetic on the operands
/// of that result's op, and applies folds.
pub fn resolve_result_dims(
    rewriter: &mut Rewriter<'_>,
    root: Op,
) -> Result<GreedyOutcome, Stopped> {
    let mut patterns = PatternSet::default();
    for dim in [&tensor::DIM, &memref::DIM] {
        patterns.add(rewriter.context().registry(), dim, RESOLVE);
    }
    apply_greedily(rewriter, root, &patterns, &GreedyConfig::default())
}

fn build(rewriter: &mut Rewriter<'_>, producer: Op, size: &ResultSize) -> Option<Value> {
    let mut combine = |def: &OpDef, parts: &[ResultSize], neutral| {
        let Some((first, others)) = parts.split_first() else {
            return rewriter.int(Type::INDEX, neutral);
        };
        let first = build(rewriter, producer, first)?;
        others.iter().try_fold(first, |total, part| {
            let part = build(rewriter, producer, part)?;
            Some(rewriter.build(def, &[total, part]))
        })
    };
    match *size {
        ResultSize::Sum(ref parts) => combine(&arith::ADDI, parts, 0),
        ResultSize::Product(ref parts) => combine(&arith::MULI, parts, 1),
        ResultSize::Fixed(number) => rewriter.int(Type::INDEX, number),
        ResultSize::Value(value) => Some(value),
        ResultSize::Dim(shaped, dimension) => {
            earlier_operand(rewriter.view(producer), rewriter.view_value(shaped))?;
            let dim = match rewriter.context().type_kind(rewriter.value_type(shaped)) {
                TypeKind::Tensor { .. } => &tensor::DIM,
                TypeKind::MemRef { .. } => &memref::DIM,
                _ => return None,
            };
            let dimension = rewriter.int(Type::INDEX, dimension as i64)?;
            Some(rewriter.build(dim, &[shaped, dimension]))
        }
    }
}
