//! The ops that take a slice out of a tensor, or put one in.

use foldcheck_ir::{Module, Op, OpDef, Slot, Syntax, Trait, Type, ValueDef, assembly_format};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{Data, Datum, Flow, Indices, Lane, Meaning, Step, Unsupported};

use super::{
    RANKED, checked_size, operand_type, out_of_bounds, poisoned, require_same_sizes, result_type,
    same_element_type, shape, tabulated,
};
use crate::checks::integers;
use crate::slices::{self, OFFSET_VALUES, SIZE_VALUES, STRIDE_VALUES, Slice};
use crate::{Ops, meaning, sizes};

const SOURCE: ValueDef = ValueDef::single("source", RANKED);
const OUTSIDE: &str = "the slice is poison or out of bounds";

const EXTRACT_SLICE: OpDef = OpDef::new("tensor.extract_slice")
    .operands(&[SOURCE, OFFSET_VALUES, SIZE_VALUES, STRIDE_VALUES])
    .result(ValueDef::single("result", RANKED))
    .properties(slices::PROPERTIES)
    .traits(&[Trait::NoMemoryEffect])
    .result_size(sizes::from_group::<2>)
    .verify(|module, op| {
        verify(
            module,
            op,
            operand_type(module, op, 0),
            result_type(module, op),
        )
    })
    .result_name(|_, _, _| Some("extracted_slice".into()))
    .syntax(assembly_format! {
        OperandGroup(0), Mixed(1, 0), Mixed(2, 1), Mixed(3, 2), AttrDict, ":", TypeOf(Operand(0)),
        "to", TypeOf(Result(0)),
    });

const INSERTION: Syntax = assembly_format! {
    OperandGroup(0), "into", OperandGroup(1), Mixed(2, 0), Mixed(3, 1), Mixed(4, 2), AttrDict, ":",
    TypeOf(Operand(0)), "into", TypeOf(Operand(1)),
};

const fn insertion(name: &'static str) -> OpDef {
    const DEST: ValueDef = ValueDef::single("dest", RANKED);
    OpDef::new(name)
        .operands(&[SOURCE, DEST, OFFSET_VALUES, SIZE_VALUES, STRIDE_VALUES])
        .properties(slices::PROPERTIES)
        .verify(|module, op| {
            verify(
                module,
                op,
                operand_type(module, op, 1),
                operand_type(module, op, 0),
            )
        })
        .syntax(INSERTION)
}

const INSERT_SLICE: OpDef = insertion("tensor.insert_slice")
    .result(ValueDef::single("result", RANKED).same_as(Slot::Operand(1)))
    .traits(&[Trait::NoMemoryEffect])
    .result_size(sizes::like_operand::<1>)
    .result_name(|_, _, _| Some("inserted_slice".into()));

/// `tensor.parallel_insert_slice`. The loop around it gives it its meaning, with [`insert_slice`].
pub const PARALLEL_INSERT_SLICE: OpDef = insertion("tensor.parallel_insert_slice");

pub(super) const OPS: Ops = &[
    (&EXTRACT_SLICE, Meaning::new(extract)),
    (
        &INSERT_SLICE,
        Meaning::new(|step| meaning::result(insert(step, step.op(), step.operands())?)),
    ),
];

fn verify(module: &Module, op: Op, whole: Type, part: Type) -> Result<(), String> {
    let context = module.context();
    slices::verify(module, op, [shape(context, whole).len(); 3])?;
    same_element_type(context, whole, part)?;
    kept_dimensions(module, op, part)
        .map(drop)
        .ok_or_else(|| "needs the slice's type to have its sizes, less some that are 1".into())
}

fn kept_dimensions(module: &Module, op: Op, part: Type) -> Option<Vec<usize>> {
    let sizes = integers(module, op, &slices::SIZES);
    slices::kept_dimensions(&sizes, shape(module.context(), part), |_, _| true)
}

fn extract(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let kept = kept_dimensions(module, op, result_type(module, op)).expect("the op is verified");
    let (source, slice) = (step.shaped(0)?, Slice::read(step));
    let is_outside = slice.is_outside(step, &source.sizes);
    let fault = out_of_bounds(step, is_outside, OUTSIDE);
    let mut sizes: Indices = kept
        .iter()
        .map(|&dimension| slice.sizes[dimension])
        .collect();
    if fault != Term::FALSE {
        for size in sizes.iter_mut() {
            if step.known(*size).is_none_or(i64::is_negative) {
                *size = checked_size(
                    step,
                    Lane {
                        bits: *size,
                        poison: slice.poison,
                    },
                );
            }
        }
    }
    tabulated(step, &sizes, move |step, index| {
        let index = slice.index_in_whole(step, &kept, index);
        let element = step.element(&source, &index)?;
        Ok(poisoned(step, element, fault))
    })
}

/// `dest`, with `source` put where `op` says. That is a `tensor.parallel_insert_slice` whose offsets,
/// sizes and strides dominate this point.
pub fn insert_slice(
    step: &mut Step<'_>,
    op: Op,
    source: &Datum,
    dest: &Datum,
) -> Result<Datum, Unsupported> {
    let mut operands = Data::from_iter([source.clone(), dest.clone()]);
    for &value in &step.module().operands(op)[2..] {
        operands.push(step.value(value)?);
    }
    insert(step, op, &operands)
}

fn insert(step: &mut Step<'_>, op: Op, operands: &[Datum]) -> Result<Datum, Unsupported> {
    let module = step.module();
    let [part, whole] = [0, 1].map(|index| operand_type(module, op, index));
    let kept = kept_dimensions(module, op, part).expect("the op is verified");
    let (source, dest) = (
        step.shaped_as(&operands[0], part)?,
        step.shaped_as(&operands[1], whole)?,
    );
    let slice = Slice::of(step, op, operands);
    let faults = [slice.is_outside(step, &dest.sizes), slice.repeats(step)];
    let fault = step.any(faults);
    let fault = out_of_bounds(step, fault, OUTSIDE);
    let sizes: Indices = kept
        .iter()
        .map(|&dimension| slice.sizes[dimension])
        .collect();
    let is_in_bounds = step.negation(fault);
    step.guarded_by(is_in_bounds, |step| {
        require_same_sizes(step, &source.sizes, &sizes)
    });
    step.tabulate(whole, &dest.sizes.clone(), move |step, index| {
        let (is_inside, inner) = slice.index_in_slice(step, index);
        let inner: Indices = kept.iter().map(|&dimension| inner[dimension]).collect();
        let element = step.either(
            is_inside,
            |step| step.element(&source, &inner),
            |step| step.element(&dest, index),
        )?;
        Ok(poisoned(step, element, fault))
    })
}
