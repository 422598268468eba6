//! `scf.parallel`, and the ops that say how it reduces.

use foldcheck_ir::TypeConstraint::{Any, Index};
use foldcheck_ir::{
    InsertPoint, LoopInterface, Module, OPERAND_SEGMENT_SIZES, Op, OpDef, OpParser, OpPrinter,
    OpState, ParseResult, Region, RegionDef, RegionStyle, Slot, Syntax, Trait, Type, ValueDef,
};
use foldcheck_semantics::{Data, Flow, Meaning, Step, Unsupported};
use smallvec::smallvec;

use crate::checks::{require, same_types};
use crate::meaning::{Accumulation, CountedLoop, ParallelLoop};
use crate::{Ops, loops, meaning};

/// What is written before the lower bounds, the upper bounds and the steps.
pub(super) const RANGE_TOKENS: [&str; 3] = ["=", "to", "step"];

/// `scf.parallel`: a nest of loops whose iterations must not race.
pub const PARALLEL: OpDef = OpDef::new("scf.parallel")
    .not_generated()
    .operand(ValueDef::variadic("lowerBound", Index))
    .operand(ValueDef::variadic("upperBound", Index))
    .operand(ValueDef::variadic("step", Index))
    .operand(ValueDef::variadic("initVals", Any))
    .result(ValueDef::variadic("results", Any).same_as(Slot::Operand(3)))
    .regions(&[RegionDef::single_block("region")])
    .traits(&[Trait::RecursiveMemoryEffects])
    .restructure(|module, state, _| join_reductions(module, state))
    .loop_like(LoopInterface { regions: &[0] })
    .verify(verify)
    .syntax(Syntax::custom(parse, print));

/// `scf.reduce`: ends an iteration. Each region combines the total so far with one operand.
pub const REDUCE: OpDef = OpDef::new("scf.reduce")
    .not_generated()
    .operand(ValueDef::variadic("operands", Any))
    .regions(&[RegionDef::single_block("reductions").variadic()])
    .traits(&[Trait::Terminator, Trait::RecursiveMemoryEffects])
    .parents(&["scf.parallel"])
    .verify(verify_reduce)
    .syntax(Syntax::custom(parse_reduce, print_reduce));

/// `scf.reduce.return`: the new total.
pub const REDUCE_RETURN: OpDef = OpDef::new("scf.reduce.return")
    .operand(ValueDef::single("result", Any))
    .traits(&[Trait::Pure, Trait::Terminator])
    .parents(&["scf.reduce"])
    .not_generated()
    .syntax(Syntax::OPERAND_TYPE);

pub(super) const OPS: Ops = &[
    (
        &PARALLEL,
        Meaning::new(run)
            .looping(|step, arguments| nest(step).invariant(step, arguments))
            .parallel(),
    ),
    (&REDUCE, Meaning::new(meaning::yield_operands)),
    (&REDUCE_RETURN, Meaning::new(meaning::yield_operands)),
];

fn nest(step: &Step<'_>) -> ParallelLoop {
    let rank = step.module().operand_range(step.op(), 0).len();
    let counted = |depth| {
        let [lower, upper, stride] =
            [0, 1, 2].map(|group| step.operand(group * rank + depth).scalar());
        CountedLoop {
            lower,
            upper,
            stride,
            signed: true,
        }
    };
    ParallelLoop((0..rank).map(counted).collect())
}

/// The totals so far travel with the induction variables.
fn run(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (module, op, nest) = (step.module(), step.op(), nest(step));
    let Some(trip) = step.resumed() else {
        let initial = &step.operands()[module.operand_range(op, 3)];
        return nest.flow(step, initial, initial);
    };
    let reduce = loops::terminator(module, module.regions(op)[0]).expect("the op is verified");
    let mut totals = Data::new();
    for ((&region, total), value) in module
        .regions(reduce)
        .iter()
        .zip(nest.state(trip))
        .zip(trip.yielded)
    {
        let next = step
            .body(region)?
            .run(step, smallvec![total.clone(), value.clone()], &[])?
            .remove(0);
        if !is_order_free(module, region) {
            step.may_do_otherwise();
        }
        let argument = module.entry_arguments(region)[0];
        if let Some(accumulation) = Accumulation::of(module, argument) {
            nest.note_rounding(
                step,
                accumulation,
                module.value_type(argument),
                [total, value, &next],
            )?;
        }
        totals.push(next);
    }
    nest.flow(step, &totals, &totals)
}

/// Whether a reduction is one commutative `arith` op on its two arguments, with no overflow flag.
/// Those are all associative, but for the rounding of floats (O20).
fn is_order_free(module: &Module, region: Region) -> bool {
    let ops = Vec::from_iter(
        module
            .entry_block(region)
            .into_iter()
            .flat_map(|block| module.ops(block)),
    );
    let ([op, end], arguments) = (&ops[..], module.entry_arguments(region)) else {
        return false;
    };
    module.op_name(*op).starts_with("arith.")
        && module.has_trait(*op, Trait::Commutative)
        && module.flags(*op, &crate::arith::OVERFLOW) == 0
        && arguments
            .iter()
            .all(|argument| module.operands(*op).contains(argument))
        && module
            .results(*op)
            .eq(module.operands(*end).iter().copied())
}

/// In MLIR 16 the body has one `scf.reduce` for each result, anywhere, and ends with `scf.yield`.
fn join_reductions(module: &mut Module, state: &mut OpState) {
    let Some(block) = state
        .regions
        .first()
        .and_then(|&body| module.single_block(body))
    else {
        return;
    };
    let is_old_end = |op| module.is(op, &super::YIELD) && module.operands(op).is_empty();
    let ends = Vec::from_iter(
        module
            .ops(block)
            .filter(|&op| module.is(op, &REDUCE) || is_old_end(op)),
    );
    let is_plain = |&op: &Op| module.results(op).is_empty();
    if ends
        .iter()
        .all(|&op| module.next_op(op).is_none() && module.is(op, &REDUCE))
        || !ends.iter().all(is_plain)
    {
        return;
    }
    let mut joined = module.context().state(&REDUCE).at(module.span(ends[0]));
    for end in ends {
        joined.operands.extend_from_slice(module.operands(end));
        for old in module.regions(end).to_vec() {
            let region = module.create_region();
            while let Some(block) = module.entry_block(old) {
                module.insert_block_before(block, region, None);
            }
            joined.regions.push(region);
        }
        module.erase_op(end);
    }
    module.create_op_at(InsertPoint::End(block), joined);
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let [rank, upper, steps] = [0, 1, 2].map(|group| module.operand_range(op, group).len());
    require(
        rank > 0 && upper == rank && steps == rank,
        "needs a loop, and a lower bound, an upper bound and a step for each",
    )?;
    loops::verify_region(module, op, 0, &vec![Type::INDEX; rank], &REDUCE)?;
    let reduced = loops::yielded_types(module, module.regions(op)[0]);
    same_types(
        module,
        "reduces",
        &reduced,
        "its results are",
        &module.result_types(op),
    )
}

fn verify_reduce(module: &Module, op: Op) -> Result<(), String> {
    let (types, regions) = (module.operand_types(op), module.regions(op));
    require(
        types.len() == regions.len(),
        "needs a region for each operand",
    )?;
    types.iter().enumerate().try_for_each(|(index, &ty)| {
        loops::verify_region(module, op, index, &[ty, ty], &REDUCE_RETURN)?;
        let returned = loops::yielded_types(module, regions[index]);
        same_types(
            module,
            "has a region that returns",
            &returned,
            "it reduces",
            &[ty],
        )
    })
}

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (counters, mut sizes) = (loops::parse_counters(parser)?, Vec::new());
    for token in RANGE_TOKENS {
        parser.expect(token)?;
        let operands = parser.enclosed_operands("(", ")")?;
        state
            .operands
            .extend(parser.resolve_all(&operands, &vec![Type::INDEX; operands.len()])?);
        sizes.push(operands.len() as i64);
    }
    let initial = parser.after("init", |parser| parser.enclosed_operands("(", ")"))?;
    state.result_types = parser.optional_arrow_types()?;
    state
        .operands
        .extend(parser.resolve_all(&initial.unwrap_or_default(), &state.result_types)?);
    sizes.push(state.result_types.len() as i64);
    parser.add_integers(state, OPERAND_SEGMENT_SIZES, Type::I32, &sizes)?;
    state
        .regions
        .push(loops::parse_region(parser, &counters, &REDUCE)?);
    parser.attr_dict(state)
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer
        .write(" (")
        .operands(loops::body_arguments(module, op))
        .write(")");
    for (group, token) in RANGE_TOKENS.into_iter().chain(["init"]).enumerate() {
        let operands = module.operand_group(op, group);
        if !operands.is_empty() {
            printer
                .write(" ")
                .write(token)
                .write(" (")
                .operands(operands)
                .write(")");
        }
    }
    printer
        .optional_arrow_types(&module.result_types(op))
        .write(" ")
        .region(module.regions(op)[0], RegionStyle::BODY)
        .attr_dict(op, &[OPERAND_SEGMENT_SIZES]);
}

/// `(%a, %b : type, type) { region }, { region }`. MLIR 16 has `(%a) : type { region }`.
fn parse_reduce(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    if parser.eat("(") {
        let operands = parser.operands()?;
        let is_closed = parser.eat(")");
        parser.expect(":")?;
        let types = parser.types()?;
        if !is_closed {
            parser.expect(")")?;
        }
        state.operands = parser.resolve_all(&operands, &types)?;
        parser.separated(|parser| parser.region(&[]).map(|region| state.regions.push(region)))?;
    }
    parser.attr_dict(state)
}

fn print_reduce(printer: &mut OpPrinter, module: &Module, op: Op) {
    if !module.operands(op).is_empty() {
        printer
            .write("(")
            .typed_operands(module.operands(op))
            .write(")");
    }
    printer
        .write(" ")
        .separated(module.regions(op), |printer, &region| {
            _ = printer.region(region, RegionStyle::FULL)
        })
        .attr_dict(op, &[]);
}
