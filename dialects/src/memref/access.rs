//! `memref.load`, `store`, `copy` and `prefetch`.

use foldcheck_ir::TypeConstraint::{Any, Bool, IntegerOfWidth};
use foldcheck_ir::{
    AttrConstraint, Context, Module, Op, OpDef, OpParser, OpPrinter, OpState, ParseResult,
    PropertyDef, Slot, Syntax, Type, TypeRelation, ValueDef, assembly_format,
};
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use super::allocation::ALIGNMENT;
use super::folds::{COPY_FOLDS, OF_ANY_CAST};
use super::types::{
    INDICES, MEMREF, RANKED, on_buffers, verify_elements, verify_indices, verify_shapes,
};
use crate::meaning::memory::{self, no_results, scalars};
use crate::{Ops, meaning};

const NONTEMPORAL: PropertyDef =
    PropertyDef::optional("nontemporal", AttrConstraint::Integer(Bool));

/// `memref.load`: the element at an index, which must be within the sizes.
pub const LOAD: OpDef = on_buffers("memref.load")
    .operand(ValueDef::single("memref", RANKED))
    .operand(INDICES)
    .result(ValueDef::single("result", Any).related(TypeRelation::ElementOf(Slot::Operand(0))))
    .properties(&[NONTEMPORAL, ALIGNMENT])
    .reads(0)
    .folds(&[OF_ANY_CAST])
    .verify(|module, op| verify_indices(module, op, 0))
    .syntax(assembly_format! {
        OperandGroup(0), "[", OperandGroup(1), "]", AttrDict, ":", TypeOf(Operand(0)),
    });

/// `memref.store`: writes the element at an index, which must be within the sizes.
pub const STORE: OpDef = on_buffers("memref.store")
    .operand(ValueDef::single("value", Any).related(TypeRelation::ElementOf(Slot::Operand(1))))
    .operand(ValueDef::single("memref", RANKED))
    .operand(INDICES)
    .properties(&[NONTEMPORAL, ALIGNMENT])
    .writes(1)
    .folds(&[OF_ANY_CAST])
    .verify(|module, op| verify_indices(module, op, 1))
    .syntax(assembly_format! {
        OperandGroup(0), ",", OperandGroup(1), "[", OperandGroup(2), "]", AttrDict, ":",
        TypeOf(Operand(1)),
    });

/// `memref.copy`: between views of equal sizes, which are the same or do not overlap.
pub const COPY: OpDef = on_buffers("memref.copy")
    .operand(ValueDef::single("source", MEMREF))
    .operand(ValueDef::single("target", MEMREF))
    .reads(0)
    .writes(1)
    .folds(COPY_FOLDS)
    .verify(|module, op| {
        let types = [0, 1].map(|index| module.value_type(module.operand(op, index)));
        verify_elements(module.context(), types)?;
        verify_shapes(module.context(), types)
    })
    .syntax(assembly_format! {
        Operands, AttrDict, ":", TypeOf(Operand(0)), "to", TypeOf(Operand(1)),
    });

/// What a prefetch says about the access that is to come.
pub(crate) const HINTS: [PropertyDef; 3] = [
    PropertyDef::required("isWrite", AttrConstraint::Integer(Bool)),
    PropertyDef::required("localityHint", AttrConstraint::Integer(IntegerOfWidth(32))),
    PropertyDef::required("isDataCache", AttrConstraint::Integer(Bool)),
];

/// `memref.prefetch`: a hint, which does nothing at any index.
pub const PREFETCH: OpDef = on_buffers("memref.prefetch")
    .operand(ValueDef::single("memref", RANKED))
    .operand(INDICES)
    .properties(&HINTS)
    .folds(&[OF_ANY_CAST])
    .verify(|module, op| verify_indices(module, op, 0))
    .syntax(Syntax::custom(parse_prefetch, print_prefetch));

pub(super) const OPS: Ops = &[
    (&LOAD, Meaning::new(load)),
    (&STORE, Meaning::new(store)),
    (&COPY, Meaning::new(copy)),
    (&PREFETCH, Meaning::new(|_| no_results())),
];

/// It is UB for the element at `index` to lack the alignment that the op promises.
fn require_alignment(
    step: &mut Step<'_>,
    operand: usize,
    index: &[Lane],
) -> Result<(), Unsupported> {
    let bytes @ 2.. = step.flags(&ALIGNMENT) else {
        return Ok(());
    };
    let view = step.view(operand)?;
    let index = step.checked_index(&view, index);
    let pointer = step.address(&view, &index);
    let is_misaligned = step.is_misaligned(pointer, bytes, view.element.element.bytes().into())?;
    step.ub_if(is_misaligned, "the element is not aligned as promised");
    Ok(())
}

fn load(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let index = scalars(&step.operands()[1..]);
    require_alignment(step, 0, &index)?;
    meaning::result(memory::load(step, 0, &index)?)
}

fn store(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let index = scalars(&step.operands()[2..]);
    require_alignment(step, 1, &index)?;
    memory::store(step, 1, &index, step.operand(0))?;
    no_results()
}

fn copy(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (source, target) = (step.view(0)?, step.view(1)?);
    memory::copy(step, &source, &target)?;
    no_results()
}

/// `, read, locality<3>, data {attributes} : type`. Gives the type.
pub(crate) fn parse_hints(parser: &mut OpParser, state: &mut OpState) -> ParseResult<Type> {
    let context = parser.context();
    let flag = |parser: &mut OpParser, [set, clear]: [&str; 2]| {
        parser.expect(",")?;
        let is_set = parser.eat(set);
        if !is_set && !parser.eat(clear) {
            return Err(parser.expected(&format!("`{set}` or `{clear}`")));
        }
        Ok(context.bool_attr(is_set))
    };
    let is_write = flag(parser, ["write", "read"])?;
    parser.expect(",")?;
    parser.expect("locality")?;
    let locality = context.i64_attr(Type::I32, parser.enclosed("<", ">", OpParser::integer)?);
    let is_data = flag(parser, ["data", "instr"])?;
    for (hint, value) in HINTS.iter().zip([is_write, locality, is_data]) {
        parser.add_attribute(state, hint.name, value)?;
    }
    parser.attr_dict(state)?;
    parser.colon_type()
}

pub(crate) fn print_hints(printer: &mut OpPrinter, module: &Module, op: Op) {
    let [is_write, locality, is_data] = HINTS.map(|hint| {
        let value = module.attr_as(op, hint.name, Context::as_i64);
        value.expect("a required property")
    });
    let access = if is_write == 0 { "read" } else { "write" };
    let cache = if is_data == 0 { "instr" } else { "data" };
    let properties = module.def(op).expect("the op is known").properties.iter();
    printer
        .display(format_args!(", {access}, locality<{locality}>, {cache}"))
        .attr_dict(
            op,
            &Vec::from_iter(properties.map(|property| property.name)),
        )
        .write(" : ")
        .types_of(&module.operands(op)[..1]);
}

/// `%memref[%i, %j]`, then whatever `read_type` reads on its way to the type of the memref.
pub(super) fn parse_element(
    parser: &mut OpParser,
    state: &mut OpState,
    read_type: fn(&mut OpParser, &mut OpState) -> ParseResult<Type>,
) -> ParseResult<Type> {
    let (memref, indices) = (parser.operand()?, parser.enclosed_operands("[", "]")?);
    let ty = read_type(parser, state)?;
    state.operands.push(parser.resolve(memref, ty)?);
    for index in indices {
        state.operands.push(parser.resolve(index, Type::INDEX)?);
    }
    Ok(ty)
}

/// `%memref[%i, %j]`, from the memref and its indices.
pub(super) fn print_element(printer: &mut OpPrinter, values: &[foldcheck_ir::Value]) {
    printer
        .operand(values[0])
        .write("[")
        .operands(&values[1..])
        .write("]");
}

fn parse_prefetch(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    parse_element(parser, state, parse_hints).map(drop)
}

fn print_prefetch(printer: &mut OpPrinter, module: &Module, op: Op) {
    print_element(printer.write(" "), module.operands(op));
    print_hints(printer, module, op);
}
