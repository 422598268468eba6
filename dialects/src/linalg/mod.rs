//! The `linalg` dialect, on tensors and on buffers.

mod body;
mod folds;
mod maps;
mod pack;
mod pack_folds;
pub(crate) mod recipes;
mod softmax;
mod syntax;
mod table;
mod verify;

use foldcheck_ir::TypeConstraint::{Any, Index, IntegerOfWidth};
use foldcheck_ir::{
    AttrConstraint, Block, Context, Dialect, Module, Op, OpDef, PropertyDef, RegistryError, Trait,
    ValueDef, assembly_format,
};
use foldcheck_semantics::{Flow, IndexUse, Lane, Meaning, Semantics, Step, Unsupported};

use crate::Ops;
use crate::checks::require;
use crate::meaning::{self, Computation, Structured};
pub use table::GENERIC;
use table::{ROWS, Row};

const I64: AttrConstraint = AttrConstraint::Integer(IntegerOfWidth(64));
const DIM: PropertyDef = PropertyDef::required("dim", I64);

/// `linalg.yield`: the next element of each output.
pub const YIELD: OpDef = OpDef::new("linalg.yield")
    .operand(ValueDef::variadic("values", Any))
    .traits(&[Trait::Pure, Trait::Terminator, Trait::ReturnLike])
    .syntax(syntax::YIELD);

/// `linalg.index`: the position in one loop of the op around it. That depends on where it stands,
/// so it counts as a read, which is neither moved nor merged with one in another body.
pub const INDEX: OpDef = OpDef::new("linalg.index")
    .property(DIM)
    .result(ValueDef::single("result", Index))
    .traits(&[Trait::OnlyReadsMemory, Trait::Speculatable])
    .verify(verify_index)
    .not_generated()
    .syntax(assembly_format! { Property(0), AttrDict, ":", TypeOf(Result(0)) });

const OPS: Ops = &[
    (
        &YIELD,
        Meaning::new(meaning::yield_operands).index_use(IndexUse::Neutral),
    ),
    (&INDEX, Meaning::new(index)),
];

const DIALECT: Dialect = Dialect::new("linalg")
    .not_generated()
    .families(recipes::FAMILIES)
    .depends_on(&["arith"])
    .materialize(crate::arith::materialize)
    .folds(folds::DIALECT_FOLDS)
    .enums(&[&table::ITERATOR_KINDS, &table::CASTS, &body::FUNCTIONS]);

pub(crate) fn register(semantics: &mut Semantics) -> Result<(), RegistryError> {
    semantics.add_dialect(DIALECT, OPS)?;
    let rows = Vec::from_iter(ROWS.iter().map(|row| (&row.def, Meaning::new(structured))));
    [&rows, pack::OPS, softmax::OPS]
        .into_iter()
        .try_for_each(|ops| semantics.add_ops(ops))
}

fn body_block(module: &Module, op: Op) -> Block {
    let block = module.entry_block(module.regions(op)[0]);
    block.expect("a structured op has one block")
}

fn structured(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let (row, block) = (Row::of(module, op), body_block(module, op));
    if let Some(payload) = row.payload {
        let elements = module.argument_types(block);
        let expression = payload.expression(step.context(), &elements, module.attrs(op));
        if !expression.is_some_and(|expression| expression.is_all_of(module, block)) {
            let reason = "has a region that differs from the op's definition";
            return Err(Unsupported::no_model(reason));
        }
    }
    let inputs = row.input_count(module, op);
    let operands = step.operands().iter().cloned();
    let structured = Structured {
        nest: maps::loop_nest(module, op).expect("the op is verified"),
        operands: operands.zip(module.operand_types(op)).collect(),
        body: Computation::region(step, module.regions(op)[0], inputs)?,
    };
    structured.run(step).map(Flow::Results)
}

fn index(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let dim = dimension(step.module(), step.op(), &DIM);
    match dim.and_then(|dim| step.iteration().get(dim)) {
        Some(&position) => meaning::result(Lane::defined(position)),
        None => Err(Unsupported::no_model("is in an op with no known meaning")),
    }
}

/// The number in an integer property, unless it is negative.
fn dimension(module: &Module, op: Op, property: &PropertyDef) -> Option<usize> {
    let number = module.attr_as(op, property.name, Context::as_i64)?;
    number.try_into().ok()
}

fn verify_index(module: &Module, op: Op) -> Result<(), String> {
    let parent = module.parent_op(op).ok_or("must be in a structured op")?;
    let loops = if module.def(parent).is_none() {
        usize::MAX
    } else {
        let name = module.op_name(parent);
        let is_structured = ROWS.iter().any(|row| row.def.name == name);
        require(is_structured, "must be directly inside a structured op")?;
        maps::loop_nest(module, parent)?.iterators.len()
    };
    require(
        dimension(module, op, &DIM).is_some_and(|dim| dim < loops),
        "needs a `dim` that is a loop of the op around it",
    )
}
