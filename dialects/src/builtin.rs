//! `builtin.unrealized_conversion_cast`.

use foldcheck_ir::TypeConstraint::Any;
use foldcheck_ir::{
    Fold, FoldRule, Module, Op, OpDef, RegistryError, Trait, Value, ValueDef, assembly_format,
};
use foldcheck_semantics::limits::MAX_VALUE_BITS;
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Data, Flow, Lane, Layout, Meaning, Semantics, Step, Unsupported, split_among,
};

/// How many unrealized casts in a row are searched for one that the last undoes.
const MAX_CAST_CHAIN: usize = 16;

/// `builtin.unrealized_conversion_cast`: changes nothing if the types are the same, and undoes the
/// cast that gave its operands. One between a type and its lowered form keeps the value, and any
/// other is an unknown function.
pub const CAST: OpDef = OpDef::new("builtin.unrealized_conversion_cast")
    .operand(ValueDef::variadic("inputs", Any))
    .result(ValueDef::variadic("outputs", Any))
    .traits(&[Trait::Pure, Trait::Cast])
    .verify(|module, op| {
        if module.results(op).is_empty() {
            Err("needs at least one result".into())
        } else {
            Ok(())
        }
    })
    .syntax(assembly_format! {
        IfOperands(&[Operands, Token(":"), TypeOf(Operand(0))]), "to", TypeOf(Result(0)), AttrDict,
    })
    .folds(&[FoldRule::new("inverse-pair", |op| {
        let module = op.module();
        let inverse = producer(module, module.operands(op.op()))?;
        (module.operand_types(inverse) == module.result_types(op.op()))
            .then(|| Fold::results(module.operands(inverse).iter().copied()))
    })]);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_ops(&[(&CAST, Meaning::new(cast))])
}

/// The cast whose results, all and in order, are `values`.
fn producer(module: &Module, values: &[Value]) -> Option<Op> {
    let op = module.defining_op(*values.first()?)?;
    (module.is(op, &CAST) && module.results(op).eq(values.iter().copied())).then_some(op)
}

/// The values that a chain of casts ending in `op` started from, if they have its result types.
fn originals(module: &Module, op: Op) -> Option<&[Value]> {
    let types = module.result_types(op);
    let chain = std::iter::successors(Some(op), |&cast| producer(module, module.operands(cast)));
    let first = chain
        .take(MAX_CAST_CHAIN)
        .find(|&cast| module.operand_types(cast) == types)?;
    Some(module.operands(first))
}

fn cast(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    if let Some(originals) = originals(module, op) {
        return Ok(Flow::Forward(originals.to_vec()));
    }
    if let Some(results) = converted(step)? {
        return Ok(Flow::Results(results));
    }
    let types = module.result_types(op);
    let results = types
        .iter()
        .map(|&ty| step.layout(ty))
        .collect::<Result<Vec<_>, _>>()?;
    let operands = (0..step.operands().len())
        .map(|index| step.operand_layout(index))
        .collect::<Result<Vec<_>, _>>()?;
    let layouts = || operands.iter().chain(&results);
    let bits: usize = layouts().map(|layout| layout.bits()).sum();
    // One element cannot stand for the rest, since the function may mix them.
    if !layouts().all(|layout| layout.is_exact()) || bits > MAX_VALUE_BITS {
        return Ok(Flow::Event);
    }
    Ok(Flow::Results(unknown_function(step, &results)))
}

/// The results, if they are an [`Encoding`](foldcheck_semantics::Encoding) of the one operand, or
/// the operands are one of the one result.
fn converted(step: &mut Step<'_>) -> Result<Option<Data>, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let (from, to) = (module.operand_types(op), module.result_types(op));
    let (operands, results) = (step.carriers(&from)?, step.carriers(&to)?);
    Ok(match (&from[..], &to[..]) {
        (&[ty], _) if step.encoding(ty, &results).is_some() => {
            let lanes = step.encode(step.operand(0), ty, &results)?;
            Some(split_among(&lanes, &results).into())
        }
        (_, &[ty]) if step.encoding(ty, &operands).is_some() => {
            let lanes = step.operands().iter().flat_map(|operand| operand.lanes());
            let value = step.decode(&Vec::from_iter(lanes.copied()), ty, &operands)?;
            Some([value].into_iter().collect())
        }
        _ => None,
    })
}

/// Results whose bits and poison are an unknown function of the operands.
fn unknown_function(step: &mut Step<'_>, results: &[Layout]) -> Data {
    let mut arguments = Vec::new();
    for lane in step.operands().iter().flat_map(|operand| operand.lanes()) {
        let zero = step.int_like(lane.bits, 0);
        arguments.extend([step.ite(lane.poison, zero, lane.bits), lane.poison]);
    }
    let width = results
        .iter()
        .flat_map(|layout| layout.lanes())
        .map(|lane| lane.width() + 1)
        .sum();
    let all = step.opaque(
        0,
        &arguments,
        width,
        Term::TRUE,
        "has no meaning at run time",
    );
    let mut low = 0;
    let mut take = |width| {
        low += width;
        step.extract(all, low - width, width)
    };
    results
        .iter()
        .map(|layout| {
            layout
                .lanes()
                .map(|lane| Lane {
                    bits: take(lane.width()),
                    poison: take(1),
                })
                .collect()
        })
        .collect()
}
