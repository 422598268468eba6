//! `affine.parallel`.

use foldcheck_ir::TypeConstraint::{Any, Index, IntegerOfWidth, Tensor};
use foldcheck_ir::{
    AffineExpr, AffineOperands, AttrConstraint, Context, Fold, FoldRule, LoopInterface, Module,
    Notation, Op, OpDef, OpParser, OpPrinter, OpState, OpView, ParseResult, PropertyDef, RegionDef,
    Syntax, Trait, Type, ValueDef,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Data, Datum, Extent, Flow, Lane, Meaning, Step, Unsupported};

use super::arithmetic::{extreme, results};
use super::inputs::{SIMPLIFY_INPUTS, simplified_bounds};
use super::maps::map_of;
use super::{YIELD, subscripts};
use crate::checks::{require, same_types};
use crate::meaning::{Accumulation, Comparison, CountedLoop, ParallelLoop};
use crate::memref::atomic::{KINDS, Kind};
use crate::{Ops, loops};

/// The lower or the upper bounds. Each is the extreme of a run of results of one map.
struct Bounds {
    map: PropertyDef,
    /// The length of each run.
    groups: PropertyDef,
    keyword: &'static str,
    wins: Comparison,
}

const fn bounds(
    map: &'static str,
    groups: &'static str,
    keyword: &'static str,
    wins: Comparison,
) -> Bounds {
    let groups = PropertyDef::required(groups, AttrConstraint::Typed(Tensor(&IntegerOfWidth(32))));
    Bounds {
        map: subscripts::property(map),
        groups,
        keyword,
        wins,
    }
}

const LOWER: Bounds = bounds(
    "lowerBoundsMap",
    "lowerBoundsGroups",
    "max",
    Comparison::Sgt,
);
const UPPER: Bounds = bounds(
    "upperBoundsMap",
    "upperBoundsGroups",
    "min",
    Comparison::Slt,
);
const STEPS: PropertyDef = PropertyDef::required(
    "steps",
    AttrConstraint::Array(&AttrConstraint::Integer(IntegerOfWidth(64))),
);
pub(crate) const REDUCTIONS: PropertyDef = PropertyDef::required(
    "reductions",
    AttrConstraint::Array(&AttrConstraint::Enum(&KINDS)),
);
const PROPERTIES: [PropertyDef; 6] = [
    REDUCTIONS,
    LOWER.map,
    LOWER.groups,
    UPPER.map,
    UPPER.groups,
    STEPS,
];

/// `affine.parallel`: a nest of parallel loops, which reduces what its iterations yield.
pub const PARALLEL: OpDef = OpDef::new("affine.parallel")
    .not_generated()
    .operand(ValueDef::variadic("mapOperands", Index))
    .result(ValueDef::variadic("results", Any))
    .properties(&PROPERTIES)
    .regions(&[RegionDef::single_block("region")])
    .traits(&[Trait::RecursiveMemoryEffects])
    .restructure(upgrade_reductions)
    .loop_like(LoopInterface { regions: &[0] })
    .folds(&[FoldRule::new(SIMPLIFY_INPUTS, simplify_bounds)])
    .verify(verify)
    .syntax(Syntax::custom(parse, print));

pub(super) const OPS: Ops = &[(
    &PARALLEL,
    Meaning::new(run)
        .looping(|step, arguments| nest(step).invariant(step, arguments))
        .parallel(),
)];

fn items<T>(
    module: &Module,
    op: Op,
    property: &PropertyDef,
    read: fn(&Context, foldcheck_ir::Attribute) -> Option<T>,
) -> Vec<T> {
    let items = module.attr_as(op, property.name, Context::as_array);
    let items = items.expect("a required property").iter();
    items
        .filter_map(|&item| read(module.context(), item))
        .collect()
}

fn steps(module: &Module, op: Op) -> Vec<i64> {
    items(module, op, &STEPS, Context::as_i64)
}

fn reductions(module: &Module, op: Op) -> Vec<Kind> {
    items(module, op, &REDUCTIONS, Kind::read)
}

impl Bounds {
    /// The run of `results` for each loop, if the groups divide them so.
    fn runs<'r, T>(&self, module: &Module, op: Op, mut results: &'r [T]) -> Option<Vec<&'r [T]>> {
        let (context, count) = (module.context(), steps(module, op).len());
        let groups = module.property(op, &self.groups)?;
        let lengths = context.as_elements(groups)?.iter().cycle().take(count);
        let run = |length: &Bits| {
            results
                .split_off(..length.to_u64()? as usize)
                .filter(|run| !run.is_empty())
        };
        let runs = lengths.map(run).collect::<Option<_>>()?;
        let has_one_each = context.element_count(context.attr_type(groups)?) == Some(count as u64);
        (has_one_each && results.is_empty()).then_some(runs)
    }

    fn lanes(&self, step: &mut Step<'_>, operands: &[Datum]) -> Vec<Lane> {
        let (module, op) = (step.module(), step.op());
        let results = results(step, map_of(module, op, &self.map), operands);
        let runs = self.runs(module, op, &results).expect("the op is verified");
        runs.into_iter()
            .map(|run| extreme(step, run, self.wins))
            .collect()
    }

    /// `(bound, max(bound, bound))`.
    fn parse(&self, parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
        let (context, mut operands) = (parser.context(), AffineOperands::default());
        let runs: Vec<Vec<AffineExpr>> = parser.list_of("(", ")", |parser| {
            let mut expr = |parser: &mut OpParser| parser.affine_expr_of_values(&mut operands);
            match parser.eat(self.keyword) {
                true => parser.list_of("(", ")", expr),
                false => Ok(vec![expr(parser)?]),
            }
        })?;
        let lengths = Vec::from_iter(runs.iter().map(|run| Bits::from_i64(32, run.len() as i64)));
        let ty = context.tensor_type(&[runs.len() as i64], Type::I32);
        parser.add_attribute(state, self.groups.name, context.dense_attr(ty, lengths))?;
        subscripts::add_map(parser, state, &self.map, runs.concat(), operands)
    }

    fn print(
        &self,
        printer: &mut OpPrinter,
        module: &Module,
        op: Op,
        operands: &[foldcheck_ir::Value],
    ) {
        let map = map_of(module, op, &self.map);
        let expr = |printer: &mut OpPrinter, expr: &AffineExpr| {
            printer.affine_expr_of_values(map, expr, operands);
        };
        let runs = self
            .runs(module, op, &map.results)
            .expect("the op is verified");
        printer
            .write("(")
            .separated(runs, |printer, run| match run {
                [only] => expr(printer, only),
                _ => {
                    _ = printer
                        .write(self.keyword)
                        .write("(")
                        .separated(run, |printer, item| expr(printer, item))
                        .write(")")
                }
            });
        printer.write(")");
    }
}

fn nest(step: &mut Step<'_>) -> ParallelLoop {
    let (module, op, width) = (step.module(), step.op(), step.index_width());
    let (lower, upper) = step
        .operands()
        .split_at(subscripts::operand_count(module, op, &LOWER.map));
    let ranges = LOWER
        .lanes(step, lower)
        .into_iter()
        .zip(UPPER.lanes(step, upper));
    let counted = |((lower, upper), stride)| CountedLoop {
        lower,
        upper,
        stride: Lane::defined(step.int(width, stride)),
        signed: true,
    };
    ParallelLoop(ranges.zip(steps(module, op)).map(counted).collect())
}

/// The totals so far travel with the induction variables.
fn run(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let (nest, mut totals) = (nest(step), Data::new());
    for (result, kind) in reductions(step.module(), step.op()).into_iter().enumerate() {
        let layout = step.result_layout(result)?;
        let identity = kind
            .identity(layout.element)
            .filter(|_| layout.extent == Extent::Scalar);
        let identity = identity
            .ok_or_else(|| Unsupported::no_model("has a reduction with no neutral scalar"))?;
        let Some(trip) = step.resumed() else {
            totals.push(Lane::defined(step.constant(identity)).into());
            continue;
        };
        let (total, value) = (&nest.state(trip)[result], &trip.yielded[result]);
        let next = kind
            .combine(step, layout.element, total.scalar(), value.scalar())?
            .into();
        if let Kind(name @ ("addf" | "mulf")) = kind {
            let accumulation = if name == "addf" {
                Accumulation::Sum
            } else {
                Accumulation::Product
            };
            nest.note_rounding(
                step,
                accumulation,
                step.result_type(result),
                [total, value, &next],
            )?;
        }
        totals.push(next);
    }
    nest.flow(step, &totals, &totals)
}

fn simplify_bounds(op: OpView<'_>) -> Option<Fold> {
    let [(lower, from), (upper, to)] = simplified_bounds(op, [&LOWER.map, &UPPER.map])?;
    Some(
        Fold::in_place()
            .set_operands([from, to].concat())
            .set_attr(LOWER.map.name, lower)
            .set_attr(UPPER.map.name, upper),
    )
}

fn upgrade_reductions(module: &mut Module, state: &mut OpState, notation: Notation) {
    let context = module.context();
    for entry in &mut state.attributes {
        if let Some(kinds) = context.as_array(entry.value)
            && context.ident_str(entry.name) == REDUCTIONS.name
            && kinds.len() == state.result_types.len()
        {
            let pairs = kinds.iter().zip(&state.result_types);
            let kinds = pairs.map(|(&kind, &ty)| Kind::upgrade(context, kind, ty, notation));
            entry.value = context.array_attr(&Vec::from_iter(kinds));
        }
    }
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    let (context, mut operands) = (module.context(), 0);
    for bounds in [LOWER, UPPER] {
        let runs = bounds.runs(module, op, &map_of(module, op, &bounds.map).results);
        require(
            runs.is_some(),
            "needs a lower bound, an upper bound and a step for each loop",
        )?;
        operands += subscripts::operand_count(module, op, &bounds.map);
    }
    require(
        operands == module.operands(op).len(),
        "needs one operand for each dimension and symbol of its maps",
    )?;
    loops::verify_region(
        module,
        op,
        0,
        &vec![Type::INDEX; steps(module, op).len()],
        &YIELD,
    )?;
    let (kinds, results) = (reductions(module, op), module.result_types(op));
    require(
        kinds.len() == results.len(),
        "needs a reduction for each result",
    )?;
    (kinds.iter().zip(&results)).try_for_each(|(kind, &ty)| kind.verify(context, ty))?;
    let yielded = loops::yielded_types(module, module.regions(op)[0]);
    same_types(module, "yields", &yielded, "its results are", &results)
}

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, counters) = (parser.context(), loops::parse_counters(parser)?);
    for (token, bounds) in [("=", LOWER), ("to", UPPER)] {
        parser.expect(token)?;
        bounds.parse(parser, state)?;
    }
    let steps = parser.after("step", |parser| parser.list_of("(", ")", OpParser::integer))?;
    let steps: Vec<i64> = steps.unwrap_or_else(|| vec![1; counters.len()]);
    let steps = Vec::from_iter(
        steps
            .into_iter()
            .map(|step| context.i64_attr(Type::I64, step)),
    );
    parser.add_attribute(state, STEPS.name, context.array_attr(&steps))?;
    let kind = |parser: &mut OpParser| {
        let (start, name) = (parser.position(), parser.string()?);
        let kind = KINDS.value_of(&String::from_utf8_lossy(&name));
        let kind = kind.ok_or_else(|| parser.error_at(start, "expected a kind of reduction"))?;
        Ok(context.enum_attr(&KINDS, kind))
    };
    let kinds = parser.after("reduce", |parser| parser.list_of("(", ")", kind))?;
    let kinds: Vec<_> = kinds.unwrap_or_default();
    parser.add_attribute(state, REDUCTIONS.name, context.array_attr(&kinds))?;
    state.result_types = parser.optional_arrow_types()?;
    state
        .regions
        .push(loops::parse_region(parser, &counters, &YIELD)?);
    parser.attr_dict(state)
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    let (lower, upper) = module
        .operands(op)
        .split_at(subscripts::operand_count(module, op, &LOWER.map));
    printer
        .write(" (")
        .operands(loops::body_arguments(module, op));
    LOWER.print(printer.write(") = "), module, op, lower);
    UPPER.print(printer.write(" to "), module, op, upper);
    let (steps, kinds) = (steps(module, op), reductions(module, op));
    if steps.iter().any(|&step| step != 1) {
        printer
            .write(" step (")
            .separated(steps, |printer, step| _ = printer.display(step))
            .write(")");
    }
    if !kinds.is_empty() {
        let quoted =
            |printer: &mut OpPrinter, kind: Kind| _ = printer.write("\"").write(kind.0).write("\"");
        printer
            .write(" reduce (")
            .separated(kinds, quoted)
            .write(")");
    }
    loops::print_result_types(printer, module, op);
    loops::print_body(
        printer,
        module,
        op,
        &PROPERTIES.map(|property| property.name),
    );
}
