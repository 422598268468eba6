//! `scf.forall`, and the terminator that says what each of its iterations writes to the tensors.

use foldcheck_ir::TypeConstraint::{Any, Index, Tensor};
use foldcheck_ir::{
    AttrConstraint, LoopInterface, Module, OPERAND_SEGMENT_SIZES, Op, OpDef, OpParser, OpPrinter,
    OpState, ParseResult, PropertyDef, RegionDef, RegionStyle, Slot, Syntax, Trait, Type, Types,
    ValueDef, assembly_format,
};
use foldcheck_semantics::{Data, Flow, Meaning, Step, Unsupported};

use super::parallel::RANGE_TOKENS;
use super::shared_outputs::SharedOutputs;
use crate::checks::{integers, require};
use crate::loops::{self, CarriedValues};
use crate::meaning::{CountedLoop, ParallelLoop};
use crate::{Ops, mixed};

const LIST: AttrConstraint = AttrConstraint::DenseArray(Type::I64);
const RANGES: [PropertyDef; 3] = [
    PropertyDef::required("staticLowerBound", LIST),
    PropertyDef::required("staticUpperBound", LIST),
    PropertyDef::required("staticStep", LIST),
];
/// Which processors run the iterations. It has no bearing on what they compute.
const MAPPING: PropertyDef =
    PropertyDef::optional("mapping", AttrConstraint::Array(&AttrConstraint::Any));

/// The lower bounds and the steps of the short form, each after its position in [`RANGES`].
const USUAL: [(usize, i64); 2] = [(0, 0), (2, 1)];

/// `scf.forall`: a nest of parallel loops, whose iterations write slices of shared tensors.
pub const FORALL: OpDef = OpDef::new("scf.forall")
    .not_generated()
    .operand(ValueDef::variadic("dynamicLowerBound", Index))
    .operand(ValueDef::variadic("dynamicUpperBound", Index))
    .operand(ValueDef::variadic("dynamicStep", Index))
    .operand(ValueDef::variadic("outputs", Tensor(&Any)))
    .result(ValueDef::variadic("results", Any).same_as(Slot::Operand(3)))
    .properties(&[RANGES[0], RANGES[1], RANGES[2], MAPPING])
    .regions(&[RegionDef::single_block("region")])
    .traits(&[Trait::RecursiveMemoryEffects])
    .loop_like(LoopInterface { regions: &[0] })
    .verify(verify)
    .syntax(Syntax::custom(parse, print));

/// `scf.forall.in_parallel`: ends an iteration, and holds the ops that insert its slices.
pub const IN_PARALLEL: OpDef = OpDef::new("scf.forall.in_parallel")
    .not_generated()
    .regions(&[RegionDef::single_block("region").graph()])
    .traits(&[Trait::Pure, Trait::Terminator, Trait::NoTerminator])
    .parents(&["scf.forall"])
    .restructure(|module, state, _| ensure_block(module, state))
    .syntax(assembly_format! { Region(0), AttrDict });

pub(super) const OPS: Ops = &[
    (
        &FORALL,
        Meaning::new(run)
            .looping(|step, arguments| nest(step).invariant(step, arguments))
            .parallel()
            .repeating_results(),
    ),
    (&IN_PARALLEL, Meaning::new(|_| Ok(Flow::Yield(Data::new())))),
];

fn rank(module: &Module, op: Op) -> usize {
    integers(module, op, &RANGES[1]).len()
}

fn nest(step: &mut Step<'_>) -> ParallelLoop {
    let [lower, upper, stride] =
        [0, 1, 2].map(|group| mixed::group_lanes(step, &RANGES[group], group));
    let counted = |((lower, upper), stride)| CountedLoop {
        lower,
        upper,
        stride,
        signed: true,
    };
    ParallelLoop(
        lower
            .into_iter()
            .zip(upper)
            .zip(stride)
            .map(counted)
            .collect(),
    )
}

fn run(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let nest = nest(step);
    let outputs = match step.resumed() {
        Some(trip) => SharedOutputs::after_trip(step, nest.state(trip))?,
        None => {
            let tensors = step.module().operand_range(step.op(), 3);
            SharedOutputs::initial(step, &step.operands()[tensors])?
        }
    };
    nest.flow(step, &outputs.to_state(), &outputs.results)
}

/// `{}` stands for one empty block.
fn ensure_block(module: &mut Module, state: &mut OpState) {
    if let &[region] = &state.regions[..]
        && module.entry_block(region).is_none()
    {
        module.append_new_block(region, &[]);
    }
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let rank = rank(module, op);
    for (group, list) in RANGES.iter().enumerate() {
        require(
            integers(module, op, list).len() == rank,
            "needs a lower bound, an upper bound and a step for each loop",
        )?;
        mixed::verify(module, op, list, group)?;
    }
    let arguments: Types = std::iter::repeat_n(Type::INDEX, rank)
        .chain(module.result_types(op))
        .collect();
    loops::verify_region(module, op, 0, &arguments, &IN_PARALLEL)
}

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (mut arguments, mut sizes) = (loops::parse_counters(parser)?, [0; 4]);
    let is_short = parser.eat("in");
    for (group, token) in RANGE_TOKENS.into_iter().enumerate() {
        if let Some(&(_, usual)) = USUAL.iter().find(|usual| is_short && usual.0 == group) {
            parser.add_integers(
                state,
                RANGES[group].name,
                Type::I64,
                &vec![usual; arguments.len()],
            )?;
            continue;
        }
        if !is_short {
            parser.expect(token)?;
        }
        let values = mixed::parse(parser, state, &RANGES[group], ["(", ")"])?;
        sizes[group] = values.len() as i64;
        state.operands.extend(values);
    }
    if parser.eat("shared_outs") {
        let shared =
            CarriedValues::parse_assignments(parser, |parser| parser.optional_arrow_types())?;
        state.result_types = shared
            .arguments
            .iter()
            .map(|argument| argument.ty)
            .collect();
        state.operands.extend(shared.initial);
        arguments.extend(shared.arguments);
    }
    sizes[3] = state.result_types.len() as i64;
    parser.add_integers(state, OPERAND_SEGMENT_SIZES, Type::I32, &sizes)?;
    let body = loops::parse_region(parser, &arguments, &IN_PARALLEL)?;
    state.regions.push(body);
    complete_terminator(parser.module(), body);
    parser.attr_dict(state)
}

/// A terminator that was left out has been supplied without its region.
fn complete_terminator(module: &mut Module, body: foldcheck_ir::Region) {
    if let Some(end) = loops::terminator(module, body)
        && module.is(end, &IN_PARALLEL)
        && module.regions(end).is_empty()
    {
        let mut state = module
            .state_like(end)
            .at(module.span(end))
            .region(module.create_region());
        ensure_block(module, &mut state);
        module.create_op_at(foldcheck_ir::InsertPoint::Before(end), state);
        module.erase_op(end);
    }
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    let (counters, shared) = loops::body_arguments(module, op).split_at(rank(module, op));
    let is_short = USUAL.iter().all(|&(group, usual)| {
        integers(module, op, &RANGES[group])
            .iter()
            .all(|&entry| entry == usual)
    });
    printer.write(" (").operands(counters).write(")");
    let lists = match is_short {
        true => vec![(1, "in")],
        false => RANGE_TOKENS.into_iter().enumerate().collect(),
    };
    for (group, token) in lists {
        printer.write(" ").write(token).write(" (");
        printer
            .mixed_entries(op, &RANGES[group], module.operand_group(op, group))
            .write(")");
    }
    if !shared.is_empty() {
        loops::print_assignments(
            printer.write(" shared_outs"),
            shared,
            module.operand_group(op, 3),
        );
    }
    loops::print_result_types(printer, module, op);
    let body = module.regions(op)[0];
    let has_content = |end| module.child_ops(end).next().is_some() || !module.attrs(end).is_empty();
    let terminators =
        !shared.is_empty() || loops::terminator(module, body).is_some_and(has_content);
    let [lower, upper, stride] = RANGES.map(|list| list.name);
    printer
        .write(" ")
        .region(
            body,
            RegionStyle {
                entry_arguments: false,
                terminators,
            },
        )
        .attr_dict(op, &[lower, upper, stride, OPERAND_SEGMENT_SIZES]);
}
