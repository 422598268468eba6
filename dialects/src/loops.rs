//! The syntax and the checks that loops and other ops with regions share. The body of a counted
//! loop takes the induction variable and the carried values, which start as its last operands.

use foldcheck_ir::{
    Argument, Attribute, Module, Op, OpDef, OpParser, OpPrinter, OpState, ParseResult, Region,
    RegionEdge, RegionStyle, Type, Types, Value,
};
use smallvec::{SmallVec, smallvec};

use crate::checks::same_types;

/// The induction variable, then the carried values.
pub(crate) fn body_arguments(module: &Module, op: Op) -> &[Value] {
    module.entry_arguments(module.regions(op)[0])
}

/// The initial value of each result.
pub(crate) fn initial_values(module: &Module, op: Op) -> &[Value] {
    let operands = module.operands(op);
    &operands[operands.len() - module.results(op).len()..]
}

/// The last op of a region's entry block.
pub(crate) fn terminator(module: &Module, region: Region) -> Option<Op> {
    module.last_op(module.entry_block(region)?)
}

/// Checks that a region ends with a `wanted` op, unless it is empty.
pub(crate) fn verify_terminator(
    module: &Module,
    region: Region,
    wanted: &OpDef,
) -> Result<(), String> {
    let holds = module.entry_block(region).is_none()
        || terminator(module, region).is_some_and(|end| module.is(end, wanted));
    if holds {
        Ok(())
    } else {
        Err(format!("needs its region to end with `{}`", wanted.name))
    }
}

pub(crate) fn verify_body(
    module: &Module,
    op: Op,
    counter: Type,
    end: &OpDef,
) -> Result<(), String> {
    let wanted: Types = std::iter::once(counter)
        .chain(module.result_types(op))
        .collect();
    verify_region(module, op, 0, &wanted, end)
}

/// Checks that the op's region at `index` takes these arguments, and ends with an `end` op.
pub(crate) fn verify_region(
    module: &Module,
    op: Op,
    index: usize,
    arguments: &[Type],
    end: &OpDef,
) -> Result<(), String> {
    let region = module.regions(op)[index];
    let found = module.types_of(module.entry_arguments(region));
    same_types(
        module,
        "has a body that takes",
        &found,
        "it passes",
        arguments,
    )?;
    verify_terminator(module, region, end)
}

/// From the op and from the end of its body alike, the carried values go into the body or out.
pub(crate) fn edges(
    module: &Module,
    op: Op,
    from: Op,
    _constants: &[Option<Attribute>],
) -> SmallVec<[RegionEdge; 2]> {
    let count = module.operands(from).len();
    let carried = if from == op {
        count - module.results(op).len()
    } else {
        0
    }..count;
    smallvec![
        RegionEdge {
            target: Some(0),
            operands: carried.clone(),
            first_input: 1
        },
        RegionEdge {
            target: None,
            operands: carried,
            first_input: 0
        },
    ]
}

/// The body's arguments for the carried values, and their initial values.
#[derive(Default)]
pub(crate) struct CarriedValues {
    pub arguments: Vec<Argument>,
    pub initial: SmallVec<[Value; 4]>,
}

impl CarriedValues {
    /// `(%argument = %initial, ...)`, then the types that `read_types` finds.
    pub fn parse_assignments(
        parser: &mut OpParser,
        read_types: impl FnOnce(&mut OpParser) -> ParseResult<Types>,
    ) -> ParseResult<Self> {
        let (mut arguments, operands) = if parser.peek("(") {
            parser.assignments()?
        } else {
            Default::default()
        };
        let types = read_types(parser)?;
        arguments
            .iter_mut()
            .zip(&types)
            .for_each(|(argument, &ty)| argument.ty = ty);
        Ok(Self {
            arguments,
            initial: parser.resolve_all(&operands, &types)?,
        })
    }

    /// `iter_args(%argument = %initial, ...) -> (types)`, if it is next.
    pub fn parse(parser: &mut OpParser) -> ParseResult<Self> {
        if parser.eat("iter_args") {
            Self::parse_assignments(parser, |parser| parser.optional_arrow_types())
        } else {
            Ok(Self::default())
        }
    }

    /// `{ body } {attributes}`. Adds these values to the op, after its other operands.
    pub fn parse_body(
        mut self,
        parser: &mut OpParser,
        state: &mut OpState,
        mut counter: Argument,
        ty: Type,
        end: &OpDef,
    ) -> ParseResult<()> {
        state.result_types = self.arguments.iter().map(|argument| argument.ty).collect();
        state.operands.extend(self.initial);
        counter.ty = ty;
        self.arguments.insert(0, counter);
        state
            .regions
            .push(parse_region(parser, &self.arguments, end)?);
        parser.attr_dict(state)
    }
}

/// `(%argument = %initial, ...)`.
pub(crate) fn print_assignments(printer: &mut OpPrinter, arguments: &[Value], initial: &[Value]) {
    let pairs = arguments.iter().zip(initial);
    printer
        .write("(")
        .separated(pairs, |printer, (&argument, &initial)| {
            _ = printer.operand(argument).write(" = ").operand(initial)
        })
        .write(")");
}

pub(crate) fn print_carried(printer: &mut OpPrinter, module: &Module, op: Op) {
    let initial = initial_values(module, op);
    if !initial.is_empty() {
        print_assignments(
            printer.write(" iter_args"),
            &body_arguments(module, op)[1..],
            initial,
        );
        printer.write(" -> (").types_of(initial).write(")");
    }
}

/// A region whose terminator is left out if reading it back would supply the same.
pub(crate) fn print_region(printer: &mut OpPrinter, module: &Module, region: Region) {
    let terminators = terminator(module, region)
        .is_some_and(|end| !module.operands(end).is_empty() || !module.attrs(end).is_empty());
    printer.write(" ").region(
        region,
        RegionStyle {
            entry_arguments: false,
            terminators,
        },
    );
}

pub(crate) fn print_body(printer: &mut OpPrinter, module: &Module, op: Op, elided: &[&str]) {
    print_region(printer, module, module.regions(op)[0]);
    printer.attr_dict(op, elided);
}

/// ` -> (types)`, unless the op has no results.
pub(crate) fn print_result_types(printer: &mut OpPrinter, module: &Module, op: Op) {
    if !module.results(op).is_empty() {
        printer
            .write(" -> (")
            .types(&module.result_types(op))
            .write(")");
    }
}

/// A region whose terminator `end` may be left out.
pub(crate) fn parse_region(
    parser: &mut OpParser,
    arguments: &[Argument],
    end: &OpDef,
) -> ParseResult<Region> {
    let region = parser.region(arguments)?;
    parser.ensure_terminator(region, end);
    Ok(region)
}

/// `(%i, %j)`, the induction variables of a parallel loop.
pub(crate) fn parse_counters(parser: &mut OpParser) -> ParseResult<Vec<Argument>> {
    parser.list_of("(", ")", |parser| {
        let mut counter = parser.argument()?;
        counter.ty = Type::INDEX;
        Ok(counter)
    })
}

/// The types of what the terminator of a region hands on.
pub(crate) fn yielded_types(module: &Module, region: Region) -> Types {
    terminator(module, region).map_or_else(Types::new, |end| module.operand_types(end))
}
