//! Lists in which each entry is a number or a value, such as `[1, %i]`. The op holds the numbers in
//! one property, with [`DYNAMIC`] in the place of each value.

use foldcheck_ir::{
    DYNAMIC, Fold, Module, Op, OpParser, OpPrinter, OpState, OpView, ParseResult, PropertyDef,
    Type, Value,
};
use foldcheck_semantics::{Datum, Lane, Step};

use crate::checks::integers;

/// One entry of a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Entry {
    Static(i64),
    /// The op's operand at this position.
    Dynamic(usize),
}

/// The entries of an op's list, whose values are the op's last operands.
pub(crate) fn entries(module: &Module, op: Op, property: &PropertyDef) -> Vec<Entry> {
    let numbers = integers(module, op, property);
    let first = module.operands(op).len() - dynamic_count(&numbers);
    entries_from(numbers, first)
}

/// The entries of an op's list, whose values are the operand group `group`.
pub(crate) fn group_entries(
    module: &Module,
    op: Op,
    property: &PropertyDef,
    group: usize,
) -> Vec<Entry> {
    entries_from(
        integers(module, op, property),
        module.operand_range(op, group).start,
    )
}

fn entries_from(numbers: Vec<i64>, first_operand: usize) -> Vec<Entry> {
    let mut operands = first_operand..;
    let entry = |number| match number {
        DYNAMIC => Entry::Dynamic(operands.next().expect("the range has no end")),
        _ => Entry::Static(number),
    };
    numbers.into_iter().map(entry).collect()
}

fn dynamic_count(numbers: &[i64]) -> usize {
    numbers.iter().filter(|&&number| number == DYNAMIC).count()
}

/// Checks that there is a value in the operand group `group` for each place left for one.
pub(crate) fn verify(
    module: &Module,
    op: Op,
    property: &PropertyDef,
    group: usize,
) -> Result<(), String> {
    let wanted = dynamic_count(&integers(module, op, property));
    let found = module.operand_group(op, group).len();
    if wanted == found {
        return Ok(());
    }
    Err(format!(
        "has {found} operands for the {wanted} dynamic entries of `{}`",
        property.name
    ))
}

/// What each entry holds while the op runs.
pub(crate) fn lanes(step: &mut Step<'_>, property: &PropertyDef) -> Vec<Lane> {
    let entries = entries(step.module(), step.op(), property);
    entry_lanes(step, entries, step.operands())
}

/// As [`lanes`], for a list whose values are the operand group `group`.
pub(crate) fn group_lanes(step: &mut Step<'_>, property: &PropertyDef, group: usize) -> Vec<Lane> {
    let entries = group_entries(step.module(), step.op(), property, group);
    entry_lanes(step, entries, step.operands())
}

/// What each entry holds, for an op with these operands.
pub(crate) fn entry_lanes(
    step: &mut Step<'_>,
    entries: Vec<Entry>,
    operands: &[Datum],
) -> Vec<Lane> {
    let width = step.index_width();
    let lane = |entry| match entry {
        Entry::Static(number) => Lane::defined(step.int(width, number)),
        Entry::Dynamic(operand) => operands[operand].scalar(),
    };
    entries.into_iter().map(lane).collect()
}

/// Each entry that is a number or a constant.
pub(crate) fn known(op: OpView<'_>, property: &PropertyDef) -> Vec<Option<i64>> {
    let number = |entry| match entry {
        Entry::Static(number) => Some(number),
        Entry::Dynamic(operand) => op.operand(operand).as_i64(),
    };
    entries(op.module(), op.op(), property)
        .into_iter()
        .map(number)
        .collect()
}

/// Moves each constant that `is_valid` at its place into the property. Also gives how many values
/// are left.
pub(crate) fn absorb_constants(
    op: OpView<'_>,
    property: &PropertyDef,
    is_valid: impl Fn(usize, i64) -> bool,
) -> (Fold, usize) {
    let mut numbers = integers(op.module(), op.op(), property);
    let mut operands: Vec<Value> = op.operands().map(Value::from).collect();
    for (place, entry) in entries(op.module(), op.op(), property)
        .into_iter()
        .enumerate()
        .rev()
    {
        if let Entry::Dynamic(operand) = entry
            && let Some(number) = op
                .operand(operand)
                .as_i64()
                .filter(|&number| is_valid(place, number))
        {
            numbers[place] = number;
            operands.remove(operand);
        }
    }
    let attribute = op.context().int_array_attr(Type::I64, &numbers);
    (
        Fold::in_place()
            .set_operands(operands)
            .set_attr(property.name, attribute),
        dynamic_count(&numbers),
    )
}

/// Reads a list into its property, and gives its values.
pub(crate) fn parse(
    parser: &mut OpParser,
    state: &mut OpState,
    property: &PropertyDef,
    brackets: [&str; 2],
) -> ParseResult<Vec<Value>> {
    let operands = parser.mixed_list(state, property.name, brackets)?;
    let resolve = |operand| parser.resolve(operand, Type::INDEX);
    operands.into_iter().map(resolve).collect()
}

pub(crate) fn print(
    printer: &mut OpPrinter,
    module: &Module,
    op: Op,
    property: &PropertyDef,
    [open, close]: [&str; 2],
) {
    let operands = module.operands(op);
    let first = operands.len() - dynamic_count(&integers(module, op, property));
    printer
        .write(open)
        .mixed_entries(op, property, &operands[first..])
        .write(close);
}
