//! `linalg.softmax`, as three structured ops.

use foldcheck_ir::{Module, Op, OpDef, PropertyDef, ValueDef, assembly_format};
use foldcheck_numbers::{Bits, Rounding};
use foldcheck_semantics::term::FloatPrim;
use foldcheck_semantics::{Datum, Element, Flow, Indices, Lane, Meaning, Step, Unsupported};

use super::maps::{iterators_for_output, looped_shape, projection};
use super::table::{RESULTS, TENSOR_OR_BUFFER};
use super::verify::{are_compatible, result_types};
use super::{I64, dimension};
use crate::arith::FastMath;
use crate::checks::require;
use crate::math::EXP;
use crate::meaning::{Computation, Extremum, FloatOp, LoopNest, NanRule, Structured, operand_type};
use crate::{Ops, sizes};

const DIMENSION: PropertyDef = PropertyDef::required("dimension", I64);

/// `linalg.softmax`: `exp(x - max)` over its sum, both taken along one dimension.
const SOFTMAX: OpDef = OpDef::new("linalg.softmax")
    .operand(ValueDef::single("input", TENSOR_OR_BUFFER))
    .operand(ValueDef::single("output", TENSOR_OR_BUFFER))
    .result(RESULTS)
    .property(DIMENSION)
    .infer(|context, operands, _| Some(result_types(context, operands.get(1..)?)))
    .reads(0)
    .reads(1)
    .writes(1)
    .result_size(sizes::like_operand::<0>)
    .verify(verify)
    .syntax(assembly_format! {
        AttrDict, "dimension", "(", Property(0), ")",
        "ins", "(", OperandGroup(0), ":", TypeOf(Operand(0)), ")",
        "outs", "(", OperandGroup(1), ":", TypeOf(Operand(1)), ")",
        IfPresent(&[Token("->"), TypeOf(Result(0))]),
    });

pub(super) const OPS: Ops = &[(&SOFTMAX, Meaning::new(softmax))];

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let (context, types) = (module.context(), module.operand_types(op));
    let [input, output] = [0, 1].map(|operand| looped_shape(context, types[operand]));
    require(
        are_compatible(input, output)
            && context.element_type(types[0]) == context.element_type(types[1]),
        "needs an input and an output of one shape and element type",
    )?;
    require(
        dimension(module, op, &DIMENSION).is_some_and(|dim| dim < input.len()),
        "needs a `dimension` below the rank of its input",
    )?;
    super::verify::results(module, op, &types[1..])
}

fn softmax(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (context, shaped) = (step.context(), step.shaped(0)?);
    let no_model = || Unsupported::no_model("has elements with no model");
    let Element::Float(format) = shaped.element else {
        return Err(no_model());
    };
    let nan = format.nan().ok_or_else(no_model)?;
    let [input, output] = [0, 1].map(|at| (step.operand(at).clone(), operand_type(step, at)));
    let reduced = dimension(step.module(), step.op(), &DIMENSION).expect("the op is verified");
    let rank = shaped.sizes.len();
    let kept = (0..rank).filter(|&dim| dim != reduced);
    let [all, rows] = [projection(rank, 0..rank), projection(rank, kept.clone())];
    let row_sizes: Indices = kept.clone().map(|dim| shaped.sizes[dim]).collect();
    let row_shape = Vec::from_iter(kept.map(|dim| looped_shape(context, input.1)[dim]));
    let row_type = context.tensor_type(&row_shape, context.element_type(input.1));

    // Each stage reads the input, and one element for each row from the earlier stages.
    let mut operands = vec![input];
    let mut maps = vec![all.clone()];
    let mut reduce = |step: &mut Step<'_>, start: Bits, body| {
        let start = Lane::defined(step.constant(start));
        let start = step.tabulate(row_type, &row_sizes, move |_, _| Ok(start))?;
        maps.push(rows.clone());
        let mut stage = Structured {
            nest: LoopNest {
                maps: maps.clone(),
                iterators: iterators_for_output(&rows),
            },
            operands: operands.clone(),
            body,
        };
        stage.operands.push((start, row_type));
        let totals: Datum = stage.run(step)?.remove(0);
        operands.push((totals, row_type));
        Ok::<_, Unsupported>(())
    };

    let nearest = Rounding::NearestEven;
    let float = FloatOp {
        from: format,
        to: Some(format),
        flags: FastMath(0),
        commutes: false,
        stage: 0,
    };
    let power = move |step: &mut Step<'_>, elements: &[Lane]| {
        let shifted = float.primitive(step, FloatPrim::Sub(nearest), &elements[..2]);
        float.transcendental(step, Some(EXP), &[shifted], None)
    };
    let maximum = Computation::function(None, move |step, elements| {
        let pair = [elements[0], elements[1]];
        float.extremum(step, Extremum::Maximum, NanRule::IgnoreLoosely, pair)
    });
    // The order of this sum matters less than the error of `exp`, which testing allows for.
    let sum = Computation::function(None, move |step, elements| {
        let power = power(step, elements);
        float.primitive(step, FloatPrim::Add(nearest), &[power, elements[2]])
    });
    let body = Computation::function(None, move |step, elements| {
        let power = power(step, elements);
        float.primitive(step, FloatPrim::Div(nearest), &[power, elements[2]])
    });
    reduce(step, nan, maximum)?;
    reduce(step, format.zero(false), sum)?;
    let iterators = iterators_for_output(&all);
    maps.push(all);
    operands.push(output);
    let nest = LoopNest { maps, iterators };
    let last = Structured {
        nest,
        operands,
        body,
    };
    last.run(step).map(Flow::Results)
}
