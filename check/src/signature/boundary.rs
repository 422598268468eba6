//! The ops that convert values at the boundary of a function. They belong to no dialect.

use foldcheck_ir::{InsertPoint, Module, OpState, Type, Value};
use foldcheck_semantics::{Carrier, Data, Flow, Lane, Meaning, Step, Unsupported, split_among};

/// Gives the values that represent its operands: several for one, or one struct for several.
pub(super) const ENCODE: &str = "the conversion to a new signature";
/// The inverse of [`ENCODE`].
pub(super) const DECODE: &str = "the conversion from a new signature";
/// Gives the tensor that a memref holds.
pub(super) const READ: &str = "reading a buffer as a tensor";
/// Copies a tensor or a memref to a memref, which must have its sizes.
pub(super) const WRITE: &str = "writing a result to its buffer";
/// Fills a memref with poison, so that what it ends up holding is not observed.
pub(super) const DISCARD: &str = "discarding the contents of a buffer";
/// Two memrefs may not overlap.
pub(super) const SEPARATE: &str = "passing tensors in their buffers";

/// The stack blocks that are made between these two die, as they would when the function returns.
pub(super) const ENTER: &str = "entering the function";
pub(super) const LEAVE: &str = "leaving the function";

pub(super) const OPS: &[(&str, Meaning)] = &[
    (ENCODE, Meaning::new(encode)),
    (DECODE, Meaning::new(decode)),
    (READ, Meaning::new(read)),
    (WRITE, Meaning::new(write)),
    (DISCARD, Meaning::new(discard)),
    (SEPARATE, Meaning::new(separate)),
    (
        ENTER,
        Meaning::new(|step| step.enter_scope().map(|()| Flow::Results(Data::new()))),
    ),
    (
        LEAVE,
        Meaning::new(|step| {
            step.leave_scope();
            Ok(Flow::Results(Data::new()))
        }),
    ),
];

/// Adds those ops at one point, each after the last.
pub(super) struct Builder<'a> {
    pub module: &'a mut Module,
    pub point: InsertPoint,
}

impl Builder<'_> {
    pub fn add(&mut self, name: &str, operands: &[Value], results: &[Type]) -> Vec<Value> {
        let state = OpState::new(self.module.context().op_kind(name));
        let op = (self.module).create_op_at(self.point, state.operands(operands).results(results));
        self.module.results(op).collect()
    }

    /// [`Self::add`], unless the operands have those types already.
    pub fn convert(&mut self, name: &str, operands: &[Value], results: &[Type]) -> Vec<Value> {
        if *self.module.types_of(operands) == *results {
            return operands.into();
        }
        if operands.len() != results.len() || operands.len() == 1 {
            return self.add(name, operands, results);
        }
        let each = |(&operand, &result)| self.convert(name, &[operand], &[result]);
        operands.iter().zip(results).flat_map(each).collect()
    }
}

/// The carriers of each of `count` values, given the types that represent them all.
fn carriers_of_each(
    step: &Step<'_>,
    count: usize,
    types: &[Type],
) -> Result<Vec<Vec<Carrier>>, Unsupported> {
    let carriers = step.carriers(types)?;
    if count == 1 {
        return Ok(vec![carriers]);
    }
    let fields = carriers[0]
        .fields()
        .ok_or_else(|| Unsupported::new("results in a struct with no model"))?;
    Ok(fields.into_iter().map(|field| vec![field]).collect())
}

fn encode(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let (types, results) = (module.operand_types(op), module.result_types(op));
    let mut lanes = Vec::new();
    for (position, carriers) in carriers_of_each(step, types.len(), &results)?
        .iter()
        .enumerate()
    {
        lanes.extend(step.encode(step.operand(position), types[position], carriers)?);
    }
    Ok(Flow::Results(
        split_among(&lanes, &step.carriers(&results)?).into(),
    ))
}

fn decode(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let (operands, types) = (module.operand_types(op), module.result_types(op));
    let lanes: Vec<Lane> = step
        .operands()
        .iter()
        .flat_map(|datum| datum.lanes())
        .copied()
        .collect();
    let (mut rest, mut results) = (&lanes[..], Data::new());
    for (carriers, &ty) in carriers_of_each(step, types.len(), &operands)?
        .iter()
        .zip(&types)
    {
        let count = carriers.iter().map(|one| one.layout.lanes().count()).sum();
        let own = rest.split_off(..count).expect("there is a lane for each");
        results.push(step.decode(own, ty, carriers)?);
    }
    Ok(Flow::Results(results))
}

fn read(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (contents, ty) = (step.shaped(0)?, step.module().result_types(step.op())[0]);
    Ok(Flow::Results(
        [step.to_datum(&contents, ty)?].into_iter().collect(),
    ))
}

fn write(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (contents, buffer) = (step.shaped(0)?, step.view(1)?);
    for (&size, &room) in contents.sizes.iter().zip(&buffer.sizes) {
        let fits = step.equal(size, room);
        let differs = step.negation(fits);
        step.ub_if(differs, "the buffer for a result has other sizes");
    }
    step.write_view(&buffer, &contents)?;
    Ok(Flow::Results(Data::new()))
}

fn discard(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let buffer = step.view(0)?;
    let element = buffer.element.element;
    let poison = step.tabulate_shaped(element, &buffer.sizes, move |step, _| {
        Ok(Lane::poison(step, element.width()))
    })?;
    step.write_view(&buffer, &poison)?;
    Ok(Flow::Results(Data::new()))
}

fn separate(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (first, second) = (step.view(0)?, step.view(1)?);
    let overlap = step.overlap(&first, &second)?;
    step.ub_if(overlap, "the buffers overlap");
    step.approximate_if(
        overlap,
        "is wrong only if the callee writes one of two that overlap",
    );
    Ok(Flow::Results(Data::new()))
}
