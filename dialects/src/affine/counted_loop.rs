//! `affine.for` and `affine.yield`.

use foldcheck_ir::TypeConstraint::{Any, Index};
use foldcheck_ir::{
    AffineExpr, AffineMap, AttrConstraint, AttrKind, Attribute, Context, Generating, LoopInterface,
    Module, NamedAttrs, OPERAND_SEGMENT_SIZES, Op, OpDef, OpParser, OpPrinter, OpState,
    ParseResult, PropertyDef, RegionBranchInterface, RegionDef, Slot, Syntax, Trait, Type,
    ValueDef,
};
use foldcheck_semantics::{Lane, Meaning, Step};

use super::arithmetic::extreme_result;
use super::maps::{map_of, parse_application, print_application, verify_map};
use crate::checks::require;
use crate::loops::{self, CarriedValues};
use crate::meaning::{Comparison, CountedLoop};
use crate::{Ops, meaning, recipes};

pub(super) const LOWER: PropertyDef =
    PropertyDef::required("lowerBoundMap", AttrConstraint::AffineMap);
pub(super) const UPPER: PropertyDef =
    PropertyDef::required("upperBoundMap", AttrConstraint::AffineMap);
const STEP: PropertyDef = PropertyDef::required("step", AttrConstraint::Integer(Index));

/// Each bound, and the keyword for picking among several results of its map.
const BOUNDS: [(&PropertyDef, &str); 2] = [(&LOWER, "max"), (&UPPER, "min")];

/// `affine.for`: counts from the largest result of one map to the smallest of another.
pub const FOR: OpDef = OpDef::new("affine.for")
    .operand(ValueDef::variadic("lowerBoundOperands", Index))
    .operand(ValueDef::variadic("upperBoundOperands", Index))
    .operand(ValueDef::variadic("inits", Any))
    .result(ValueDef::variadic("results", Any).same_as(Slot::Operand(2)))
    .properties(&[LOWER, UPPER, STEP])
    .regions(&[RegionDef::single_block("region")])
    .traits(&[Trait::RecursiveMemoryEffects])
    .upgrade(upgrade)
    .verify(verify)
    .region_branch(RegionBranchInterface {
        edges: loops::edges,
    })
    .loop_like(LoopInterface { regions: &[0] })
    .recipe(generate)
    .folds(super::loop_folds::FOLDS)
    .syntax(Syntax::custom(parse, print));

/// `affine.yield`: ends a region.
pub const YIELD: OpDef =
    OpDef::return_like("affine.yield").parents(&["affine.for", "affine.if", "affine.parallel"]);

pub(super) const OPS: Ops = &[
    (
        &FOR,
        Meaning::new(|step| counted(step).flow(step))
            .looping(|step, arguments| counted(step).invariant(step, arguments))
            .counted(),
    ),
    (&YIELD, Meaning::new(meaning::yield_operands)),
];

pub(super) fn stride(module: &Module, op: Op) -> i64 {
    module
        .attr_as(op, STEP.name, Context::as_i64)
        .expect("a required property")
}

fn counted(step: &mut Step<'_>) -> CountedLoop {
    let (module, op, width) = (step.module(), step.op(), step.index_width());
    let [lower, upper] = [(0, Comparison::Sgt), (1, Comparison::Slt)].map(|(bound, wins)| {
        let operands = &step.operands()[module.operand_range(op, bound)];
        extreme_result(step, map_of(module, op, BOUNDS[bound].0), operands, wins)
    });
    CountedLoop {
        lower,
        upper,
        stride: Lane::defined(step.int(width, stride(module, op))),
        signed: true,
    }
}

fn verify(module: &Module, op: Op) -> Result<(), String> {
    for (group, (property, _)) in BOUNDS.into_iter().enumerate() {
        verify_map(
            map_of(module, op, property),
            module.operand_group(op, group),
        )?;
    }
    require(stride(module, op) >= 0, "cannot have a negative step")?;
    loops::verify_body(module, op, Type::INDEX, &YIELD)
}

/// MLIR 16 has other names for the maps, and divides the operands by them.
fn upgrade(context: &Context, operand_count: usize, attributes: &mut NamedAttrs) {
    let mut sizes = Vec::new();
    for (old, new) in [("lower_bound", LOWER.name), ("upper_bound", UPPER.name)] {
        if context.find_attr(attributes, new).is_some() {
            return;
        }
        for entry in attributes
            .iter_mut()
            .filter(|entry| context.ident_str(entry.name) == old)
        {
            entry.name = context.ident(new);
            sizes.extend(
                context
                    .as_affine_map(entry.value)
                    .map(|map| i64::from(map.dims) + i64::from(map.symbols)),
            );
        }
    }
    if let [lower, upper] = sizes[..] {
        let sizes = [lower, upper, operand_count as i64 - lower - upper];
        attributes.retain(|entry| context.ident_str(entry.name) != OPERAND_SEGMENT_SIZES);
        attributes.push(context.operand_segments(&sizes));
    }
}

/// A number, a value, or a map with its operands.
fn parse_bound(
    parser: &mut OpParser,
    state: &mut OpState,
    keyword: &str,
) -> ParseResult<Attribute> {
    let (start, has_keyword) = (parser.position(), parser.eat(keyword));
    let (symbols, result) = if parser.at_operand() {
        parser.add_operand(state, Type::INDEX)?;
        (1, AffineExpr::Symbol(0))
    } else if parser.at_number() {
        (0, AffineExpr::Constant(parser.integer()?))
    } else {
        let map = parse_application(parser, state)?;
        if !has_keyword
            && parser
                .context()
                .as_affine_map(map)
                .is_some_and(|map| map.results.len() > 1)
        {
            return Err(parser.error_at(
                start,
                format!("a bound with several results needs `{keyword}`"),
            ));
        }
        return Ok(map);
    };
    Ok(bound_map(parser.context(), symbols, vec![result]))
}

fn bound_map(context: &Context, symbols: u32, results: Vec<AffineExpr>) -> Attribute {
    context.intern_attr(AttrKind::AffineMap(AffineMap {
        dims: 0,
        symbols,
        results,
    }))
}

fn parse(parser: &mut OpParser, state: &mut OpState) -> ParseResult<()> {
    let (context, counter, mut sizes) = (parser.context(), parser.argument()?, Vec::new());
    for (token, (property, keyword)) in ["=", "to"].into_iter().zip(BOUNDS) {
        parser.expect(token)?;
        let (before, map) = (state.operands.len(), parse_bound(parser, state, keyword)?);
        parser.add_attribute(state, property.name, map)?;
        sizes.push((state.operands.len() - before) as i64);
    }
    let stride = parser.after("step", OpParser::integer)?.unwrap_or(1);
    parser.add_attribute(state, STEP.name, context.i64_attr(Type::INDEX, stride))?;
    CarriedValues::parse(parser)?.parse_body(parser, state, counter, Type::INDEX, &YIELD)?;
    sizes.push(state.result_types.len() as i64);
    parser.add_integers(state, OPERAND_SEGMENT_SIZES, Type::I32, &sizes)
}

fn print(printer: &mut OpPrinter, module: &Module, op: Op) {
    printer
        .write(" ")
        .operand(loops::body_arguments(module, op)[0]);
    for (group, (token, (property, keyword))) in [" = ", " to "].into_iter().zip(BOUNDS).enumerate()
    {
        let (map, operands) = (
            map_of(module, op, property),
            module.operand_group(op, group),
        );
        printer.write(token);
        match (&map.results[..], operands) {
            ([AffineExpr::Constant(bound)], []) => _ = printer.display(bound),
            ([AffineExpr::Symbol(0)], &[bound]) => _ = printer.operand(bound),
            ([_], _) => print_application(printer, module, op, property, operands),
            _ => print_application(
                printer.write(keyword).write(" "),
                module,
                op,
                property,
                operands,
            ),
        }
    }
    if stride(module, op) != 1 {
        printer.write(" step ").display(stride(module, op));
    }
    loops::print_carried(printer, module, op);
    loops::print_body(
        printer,
        module,
        op,
        &[LOWER.name, UPPER.name, STEP.name, OPERAND_SEGMENT_SIZES],
    );
}

fn generate(body: &mut dyn Generating) -> Option<()> {
    let (context, mut state, mut sizes) = (body.context(), body.state(&FOR), Vec::new());
    for (property, highest) in [(&LOWER, 2), (&UPPER, 7)] {
        let constant = AffineExpr::Constant(body.between(-1, highest));
        let (symbols, results) = match body.below(6) {
            0..=3 => (0, vec![constant]),
            4 => (1, vec![AffineExpr::Symbol(0), constant]),
            _ => (1, vec![AffineExpr::Symbol(0)]),
        };
        // A function's arguments are valid symbols at any depth.
        let operands = (0..symbols).map(|_| body.argument(Type::INDEX));
        state.operands.extend(operands);
        let map = bound_map(&context, symbols, results);
        state.attributes.push(context.named(property.name, map));
        sizes.push(symbols.into());
    }
    let step = context.i64_attr(Type::INDEX, body.one_of([1, 1, 2, 3]));
    let state = recipes::with_loop_body(body, state, Type::INDEX, &YIELD);
    sizes.push(state.result_types.len() as i64);
    let sizes = context.operand_segments(&sizes);
    body.define(state.attributes(&[context.named(STEP.name, step), sizes]))
}
