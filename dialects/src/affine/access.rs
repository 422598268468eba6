//! The loads, stores and prefetches whose subscripts are affine.

use foldcheck_ir::TypeConstraint::{Any, Vector};
use foldcheck_ir::{
    Module, Op, OpDef, OpParser, OpPrinter, OpState, ParseResult, PropertyDef, Slot, Syntax, Type,
    TypeRelation, ValueDef,
};
use foldcheck_semantics::{Flow, Lane, Meaning, Step, Unsupported};

use super::subscripts;
use crate::checks::require;
use crate::meaning::memory::{self, no_results};
use crate::memref::folds::{OF_ANY_CAST, OF_ERASING_CAST};
use crate::memref::types::{INDICES, RANKED, on_buffers};
use crate::memref::{HINTS, parse_hints, print_hints};
use crate::{Ops, meaning, vector};

const MAP: PropertyDef = subscripts::property("map");
const BUFFER: ValueDef = ValueDef::single("memref", RANKED);

const fn element_of(name: &'static str, buffer: usize) -> ValueDef {
    ValueDef::single(name, Any).related(TypeRelation::ElementOf(Slot::Operand(buffer)))
}

const fn access(name: &'static str) -> OpDef {
    on_buffers(name)
        .property(MAP)
        .verify(verify)
        .syntax(Syntax::custom(parse, print))
}

const fn loading(name: &'static str, result: ValueDef) -> OpDef {
    access(name)
        .operand(BUFFER)
        .operand(INDICES)
        .result(result)
        .reads(0)
}

const fn storing(name: &'static str, value: ValueDef) -> OpDef {
    access(name)
        .operand(value)
        .operand(BUFFER)
        .operand(INDICES)
        .writes(1)
}

/// `affine.load`: as `memref.load`.
pub const LOAD: OpDef = loading("affine.load", element_of("result", 0)).folds(&[OF_ANY_CAST]);
/// `affine.store`: as `memref.store`.
pub const STORE: OpDef = storing("affine.store", element_of("value", 1)).folds(&[OF_ANY_CAST]);
/// `affine.vector_load`: as `vector.load`.
pub const VECTOR_LOAD: OpDef = loading(
    "affine.vector_load",
    ValueDef::single("result", Vector(&Any)),
)
.folds(&[OF_ERASING_CAST]);
/// `affine.vector_store`: as `vector.store`.
pub const VECTOR_STORE: OpDef = storing(
    "affine.vector_store",
    ValueDef::single("value", Vector(&Any)),
)
.folds(&[OF_ERASING_CAST]);

/// `affine.prefetch`: a hint, which does nothing.
pub const PREFETCH: OpDef = on_buffers("affine.prefetch")
    .operand(BUFFER)
    .operand(INDICES)
    .properties(&[MAP, HINTS[0], HINTS[1], HINTS[2]])
    .folds(&[OF_ANY_CAST])
    .verify(|module, op| subscripts::verify(module, op, &MAP, module.operands(op)))
    .syntax(Syntax::custom(parse_prefetch, print_prefetch));

pub(super) const OPS: Ops = &[
    (&LOAD, Meaning::new(load)),
    (&STORE, Meaning::new(store)),
    (&VECTOR_LOAD, Meaning::new(vector::load)),
    (&VECTOR_STORE, Meaning::new(vector::store)),
    (&PREFETCH, Meaning::new(prefetch)),
];

fn load(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let index = subscripts::index(step, &MAP, 0);
    meaning::result(memory::load(step, 0, &index)?)
}

fn store(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let index = subscripts::index(step, &MAP, 1);
    memory::store(step, 1, &index, step.operand(0))?;
    no_results()
}

/// The index into the buffer that is the operand at `position`, for an op of this or another dialect
/// whose next group of operands gives that index.
pub(crate) fn indices(step: &mut Step<'_>, position: usize) -> Vec<Lane> {
    let (module, op) = (step.module(), step.op());
    match is_of_vectors(module.def(op)) {
        true => subscripts::index(step, &MAP, position),
        false => memory::scalars(&step.operands()[module.operand_range(op, position + 1)]),
    }
}

/// The subscripts are still computed, and may overflow.
fn prefetch(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    subscripts::index(step, &MAP, 0);
    no_results()
}

/// The position of the buffer among the operands, and the type that is loaded or stored.
fn parts(module: &Module, op: Op) -> (usize, Type) {
    match module.results(op).next() {
        Some(result) => (0, module.value_type(result)),
        None => (1, module.value_type(module.operand(op, 0))),
    }
}

fn is_of_vectors(def: Option<&OpDef>) -> bool {
    def == Some(&VECTOR_LOAD) || def == Some(&VECTOR_STORE)
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let (context, (buffer, ty)) = (module.context(), parts(module, op));
    let values = &module.operands(op)[buffer..];
    subscripts::verify(module, op, &MAP, values)?;
    let element = context.element_type(module.value_type(values[0]));
    require(
        !is_of_vectors(module.def(op)) || context.element_type(ty) == element,
        "needs a vector of its memref's elements",
    )
}

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, mut stored) = (parser.context(), None);
    let def = context.op_def(state.kind);
    if def.is_some_and(|def| def.results.is_empty()) {
        stored = Some(parser.operand()?);
        parser.expect(",")?;
    }
    let buffer = parser.operand()?;
    subscripts::parse(parser, state, &MAP)?;
    parser.attr_dict(state)?;
    let buffer_type = parser.colon_type()?;
    state
        .operands
        .insert(0, parser.resolve(buffer, buffer_type)?);
    let mut ty = context.element_type(buffer_type);
    if is_of_vectors(def) {
        parser.expect(",")?;
        ty = parser.ty()?;
    }
    match stored {
        Some(value) => state.operands.insert(0, parser.resolve(value, ty)?),
        None => state.result_types.push(ty),
    }
    Ok(())
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    let (buffer, ty) = parts(module, op);
    let (stored, values) = module.operands(op).split_at(buffer);
    printer.write(" ");
    for &value in stored {
        printer.operand(value).write(", ");
    }
    subscripts::print(printer, module, op, &MAP, values);
    printer
        .attr_dict(op, &[MAP.name])
        .write(" : ")
        .types_of(&values[..1]);
    if is_of_vectors(module.def(op)) {
        printer.write(", ").ty(ty);
    }
}

fn parse_prefetch(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let buffer = parser.operand()?;
    subscripts::parse(parser, state, &MAP)?;
    let ty = parse_hints(parser, state)?;
    state.operands.insert(0, parser.resolve(buffer, ty)?);
    Ok(())
}

fn print_prefetch(printer: &mut OpPrinter, module: &Module, op: Op) {
    subscripts::print(printer.write(" "), module, op, &MAP, module.operands(op));
    print_hints(printer, module, op);
}
