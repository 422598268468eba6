//! Making masks, and `vector.mask`, which applies one to the op inside it.

use foldcheck_ir::TypeConstraint::{Any, Index};
use foldcheck_ir::{
    AttrConstraint, Module, Op, OpDef, OpParser, OpPrinter, OpState, ParseResult, PropertyDef,
    RegionDef, RegionStyle, Syntax, Trait, Type, Value, ValueDef, assembly_format,
};
use foldcheck_semantics::term::Term;
use foldcheck_semantics::{
    Data, Edge, Flow, Indices, Lane, Meaning, Shaped, Step, Target, Unsupported,
};

use super::contraction::{self, CONTRACT, OUTER_PRODUCT};
use super::memory::{GATHER, SCATTER};
use super::reduction::{MULTI_REDUCTION, REDUCTION};
use super::transfer::{self, TRANSFER_READ, TRANSFER_WRITE};
use super::{MASK_VECTOR, dimensions, tabulate};
use crate::checks::{integers, require, same_types, upgrade_array};
use crate::{Ops, meaning};

pub(super) const MASK_SIZES: PropertyDef =
    PropertyDef::required("mask_dim_sizes", AttrConstraint::DenseArray(Type::I64));

/// `vector.create_mask`: set where each index is below the operand for its dimension.
pub const CREATE_MASK: OpDef = OpDef::new("vector.create_mask")
    .not_generated()
    .operand(ValueDef::variadic("mask_dim_sizes", Index))
    .result(ValueDef::single("result", MASK_VECTOR))
    .traits(&[Trait::Pure])
    .verify(|module, op| verify_count(module, op, module.operands(op).len()))
    .syntax(assembly_format! { Operands, AttrDict, ":", TypeOf(Result(0)) });

/// `vector.constant_mask`: as [`CREATE_MASK`]. The bound of a scalable dimension is scaled too.
pub const CONSTANT_MASK: OpDef = OpDef::new("vector.constant_mask")
    .not_generated()
    .result(ValueDef::single("result", MASK_VECTOR))
    .property(MASK_SIZES)
    .traits(&[Trait::Pure])
    .upgrade(|context, _, attributes| {
        upgrade_array(context, attributes, MASK_SIZES.name, &MASK_SIZES)
    })
    .verify(verify_constant)
    .syntax(assembly_format! { Property(0), AttrDict, ":", TypeOf(Result(0)) });

/// `vector.mask`: the op inside it acts only where the mask is set. Elsewhere its result is taken
/// from `passthru`, if there is one.
pub const MASK: OpDef = OpDef::new("vector.mask")
    .not_generated()
    .operand(ValueDef::single("mask", MASK_VECTOR))
    .operand(ValueDef::optional("passthru", Any))
    .result(ValueDef::variadic("results", Any))
    .regions(&[RegionDef::single_block("maskRegion")])
    .traits(&[Trait::RecursiveMemoryEffects, Trait::Masking])
    .folds(super::folds::MASK_FOLDS)
    .verify_regions(verify_region)
    .syntax(Syntax::custom(parse, print));

/// `vector.yield`.
pub const YIELD: OpDef = OpDef::new("vector.yield")
    .not_generated()
    .operand(ValueDef::variadic("operands", Any))
    .traits(&[Trait::Pure, Trait::Terminator, Trait::ReturnLike])
    .syntax(Syntax::RETURN);

/// `vector.vscale`: the factor by which scalable dimensions are multiplied.
pub const VSCALE: OpDef = OpDef::new("vector.vscale")
    .not_generated()
    .result(ValueDef::single("res", Index))
    .traits(&[Trait::Pure])
    .result_name(|_, _, _| Some("vscale".into()))
    .syntax(Syntax::NO_TYPE);

pub(super) const OPS: Ops = &[
    (
        &CREATE_MASK,
        Meaning::new(|step| {
            below(
                step,
                step.operands().iter().map(|bound| bound.scalar()).collect(),
            )
        }),
    ),
    (&CONSTANT_MASK, Meaning::new(constant_mask)),
    (&MASK, Meaning::new(run_masked)),
    (&YIELD, Meaning::new(meaning::yield_operands)),
    (
        &VSCALE,
        Meaning::new(|step| meaning::result(Lane::defined(step.vscale()))),
    ),
];

/// A vector of bits that says at which indices an op acts.
#[derive(Clone)]
pub struct Mask {
    bits: Shaped,
    /// The part of an index that each of its dimensions follows.
    dimensions: Vec<usize>,
}

impl Mask {
    /// A mask with a bit for each index.
    pub fn new(bits: Shaped) -> Mask {
        let dimensions = (0..bits.sizes.len()).collect();
        Mask { bits, dimensions }
    }

    pub(super) fn of_operand(step: &mut Step<'_>, operand: usize) -> Result<Mask, Unsupported> {
        step.shaped(operand).map(Mask::new)
    }

    /// The same bits, for indices of which only these parts count.
    pub(super) fn over(self, dimensions: &[usize]) -> Mask {
        Mask {
            dimensions: dimensions.into(),
            ..self
        }
    }

    pub(super) fn at(&self, step: &mut Step<'_>, index: &[Term]) -> Result<Lane, Unsupported> {
        let index: Indices = self
            .dimensions
            .iter()
            .map(|&dimension| index[dimension])
            .collect();
        step.element(&self.bits, &index)
    }
}

/// `on` where the mask, if there is one, is set at `index`, and else `off`.
pub(super) fn select(
    step: &mut Step<'_>,
    mask: Option<&Mask>,
    index: &[Term],
    on: impl FnOnce(&mut Step<'_>) -> Result<Lane, Unsupported>,
    off: Lane,
) -> Result<Lane, Unsupported> {
    let Some(mask) = mask else {
        return on(step);
    };
    let bit = mask.at(step, index)?;
    let mut chosen = step.either(bit.bits, |step| on(step), |_| Ok(off))?;
    chosen.poison = step.any([chosen.poison, bit.poison]);
    Ok(chosen)
}

/// `lane`, or poison where the mask is not set.
pub(super) fn poison_where_off(
    step: &mut Step<'_>,
    mask: Option<&Mask>,
    index: &[Term],
    mut lane: Lane,
) -> Result<Lane, Unsupported> {
    if let Some(mask) = mask {
        let bit = mask.at(step, index)?;
        let is_off = step.negation(bit.bits);
        lane = lane.tainted_by(step, &[bit]);
        step.poison_if(&mut lane, is_off, "the element is masked off");
    }
    Ok(lane)
}

/// The flow of an op that may be inside a `vector.mask`, whose mask `flow` then gets.
pub(super) fn maskable(
    step: &mut Step<'_>,
    flow: fn(&mut Step<'_>, Option<Mask>) -> Result<Flow, Unsupported>,
) -> Result<Flow, Unsupported> {
    let Some(value) = around(step.module(), step.op()) else {
        return flow(step, None);
    };
    if !has_model(step.module(), step.op()) {
        return Err(Unsupported::no_model("has a mask of another shape"));
    }
    let datum = step.value(value)?;
    let mask = Mask::new(step.shaped_as(&datum, step.module().value_type(value))?);
    // As an unknown op it would be compared without its mask.
    flow(step, Some(mask)).map_err(|problem| problem.without_event("a masked op that"))
}

/// Whether `masked`, which is inside a `vector.mask`, takes the mask that it is given.
fn has_model(module: &Module, masked: Op) -> bool {
    expected_mask(module, masked) == around(module, masked).map(|mask| module.value_type(mask))
}

/// The op inside applies the mask itself. All that is left to do here is to pass `passthru` through.
fn run_masked(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let Some(resumed) = step.resumed() else {
        let passes_by_index = match module.operand_types(op)[..] {
            [mask, passed] => module.context().with_element_type(passed, Type::I1) == mask,
            _ => true,
        };
        if !passes_by_index
            || masked_op(module, op)
                .is_some_and(|masked| !has_model(module, masked) || step.is_defined(masked))
        {
            return Err(Unsupported::no_model(
                "masks an op in a way that has no model",
            ));
        }
        return Ok(Flow::Branch(vec![Edge::always(
            Target::Region(0),
            Data::new(),
        )]));
    };
    let mut results: Data = resumed.yielded.into();
    if step.operands().len() > 1 {
        let (ty, mask, passed) = (
            step.operand_type(1),
            Mask::of_operand(step, 0)?,
            step.shaped(1)?,
        );
        let computed = step.shaped_as(&results[0], ty)?;
        results[0] = step.tabulate(ty, &passed.sizes.clone(), move |step, index| {
            let passed = step.element(&passed, index)?;
            select(
                step,
                Some(&mask),
                index,
                |step| step.element(&computed, index),
                passed,
            )
        })?;
    }
    Ok(Flow::Branch(vec![Edge::always(Target::Exit, results)]))
}

/// The flow of an op whose result is set where each part of the index is below its signed bound.
fn below(step: &mut Step<'_>, bounds: Vec<Lane>) -> Result<Flow, Unsupported> {
    tabulate(step, move |step, index| {
        // A mask of rank 0 has one bound.
        let index = index.iter().copied().chain([step.index(0)]);
        let pairs = index.zip(&bounds);
        let is_below: Indices = pairs
            .map(|(index, bound)| step.slt(index, bound.bits))
            .collect();
        let is_set = step.all(is_below);
        Ok(Lane::defined(step.folded(is_set)).tainted_by(step, &bounds))
    })
}

fn constant_mask(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op) = (step.module(), step.op());
    let mut bounds = step.indices(&integers(module, op, &MASK_SIZES));
    for (bound, (_, is_scalable)) in bounds
        .iter_mut()
        .zip(dimensions(step.context(), module.view(op).ty()))
    {
        if is_scalable {
            let vscale = step.vscale();
            *bound = step.product(vscale, *bound);
        }
    }
    below(step, bounds.into_iter().map(Lane::defined).collect())
}

/// The mask of the `vector.mask` that `op` is inside, if any.
pub(super) fn around(module: &Module, op: Op) -> Option<Value> {
    let parent = module.parent_op(op).filter(|&op| module.is(op, &MASK))?;
    Some(module.operand(parent, 0))
}

/// The op that a `vector.mask` masks. It may have none.
pub(super) fn masked_op(module: &Module, op: Op) -> Option<Op> {
    module.child_ops(op).find(|&op| !module.is(op, &YIELD))
}

/// The type of mask that `op` takes, if we know how to mask it.
fn expected_mask(module: &Module, op: Op) -> Option<Type> {
    let (context, view) = (module.context(), module.view(op));
    let is_any = |defs: &[&OpDef]| defs.iter().any(|def| view.is(def));
    let shaped_like = if is_any(&[&TRANSFER_READ, &TRANSFER_WRITE]) {
        return transfer::expected_mask(module, op);
    } else if view.is(&CONTRACT) {
        return contraction::iteration_mask(module, op);
    } else if is_any(&[&REDUCTION, &MULTI_REDUCTION]) {
        view.operand(0).ty()
    } else if is_any(&[&GATHER, &SCATTER]) {
        view.operands().last()?.ty()
    } else {
        view.is(&OUTER_PRODUCT).then(|| view.ty())?
    };
    Some(context.with_element_type(shaped_like, Type::I1))
}

/// A mask of rank 0 takes one bound too.
fn verify_count(module: &Module, op: Op, bounds: usize) -> Result<(), String> {
    let rank = dimensions(module.context(), module.view(op).ty()).len();
    require(
        bounds == rank.max(1),
        "needs one bound for each dimension of its result",
    )
}

fn verify_constant(module: &Module, op: Op) -> Result<(), String> {
    let bounds = integers(module, op, &MASK_SIZES);
    verify_count(module, op, bounds.len())?;
    let shape = module.context().shape(module.view(op).ty());
    let sizes = shape.unwrap_or_default().iter().chain([&1]);
    require(
        bounds
            .iter()
            .zip(sizes)
            .all(|(bound, size)| (0..=*size).contains(bound)),
        "needs each bound to be within its dimension",
    )
}

fn verify_region(module: &Module, op: Op) -> Result<(), String> {
    let ops = Vec::from_iter(module.child_ops(op));
    let (&end, masked) = ops.split_last().ok_or("needs a terminator")?;
    require(
        masked.len() <= 1 && module.is(end, &YIELD),
        "needs a region with at most one op, and then `vector.yield`",
    )?;
    require(
        module.entry_arguments(module.regions(op)[0]).is_empty(),
        "needs a region without arguments",
    )?;
    let (yielded, results) = (module.operand_types(end), module.result_types(op));
    if let [_, passed] = module.operand_types(op)[..] {
        same_types(module, "passes through", &[passed], "gives", &results)?;
    }
    same_types(module, "yields", &yielded, "gives", &results)
}

/// `%mask, %passthru { op } : mask -> results`. The terminator is implied.
fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let operands = parser.operands()?;
    let region = parser.region(&[])?;
    let unterminated = parser.module().last_block(region).and_then(|block| {
        let module = parser.module();
        module
            .last_op(block)
            .filter(|&last| !module.has_trait(last, Trait::Terminator))
    });
    parser.ensure_terminator(region, &YIELD);
    if let Some(masked) = unterminated {
        let module = parser.module();
        let end = module.next_op(masked).expect("it was just added");
        module.set_operands(end, &Vec::from_iter(module.results(masked)));
    }
    state.regions.push(region);
    parser.attr_dict(state)?;
    let mut types = vec![parser.colon_type()?];
    state.result_types = parser.optional_arrow_types()?;
    types.extend(state.result_types.first().filter(|_| operands.len() > 1));
    state.operands = parser.resolve_all(&operands, &types)?;
    Ok(())
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    let end = module.child_ops(op).last().expect("the op is verified");
    let masked = masked_op(module, op);
    let results = masked.into_iter().flat_map(|masked| module.results(masked));
    let is_implied =
        results.eq(module.operands(end).iter().copied()) && module.attrs(end).is_empty();
    printer.write(" ").operands(module.operands(op)).write(" ");
    if is_implied || masked.is_none() {
        printer
            .write("{ ")
            .op_without_results(masked.unwrap_or(end));
        printer.write(" }");
    } else {
        printer.region(module.regions(op)[0], RegionStyle::BODY);
    }
    printer.attr_dict(op, &[]);
    printer.write(" : ").types_of(&module.operands(op)[..1]);
    printer.optional_arrow_types(&module.result_types(op));
}
