//! Reads tables of small programs, whose notation `rules/examples.txt` explains.

use std::collections::HashMap;
use std::sync::Arc;

use foldcheck_ir::{
    Context, FUNCTION_TYPE, InsertPoint, Module, Op, OpState, Source, Trait, Type, Value, parse,
    parse_type, verify,
};
use foldcheck_numbers::Bits;

/// What `!T`, `!U`, `!V` and `!F`, `!G`, `!H` stand for.
pub type Typing<'a> = ([&'a str; 3], [&'a str; 3]);

/// The typing at which an example's result is written.
pub const USUAL: Typing<'static> = (["i8", "i16", "i32"], ["f16", "f32", "f64"]);

pub struct Example {
    pub line: String,
    /// The rules that must fire, or none if the program must stay as it is.
    pub rules: Vec<String>,
    pub owner: String,
    parameters: String,
    pub before: String,
    pub after: String,
}

pub fn examples(table: &str) -> Vec<Example> {
    let lines = table.replace("\n    ", " ");
    let (mut examples, mut owners, mut parameters) = (Vec::new(), "", "");
    for line in lines
        .lines()
        .filter(|line| !line.is_empty() && !line.starts_with("//"))
    {
        if let Some(heading) = line.strip_prefix('[') {
            (owners, parameters) = heading.split_once(']').expect(line);
            continue;
        }
        for owner in owners.split(' ') {
            let line = line.replace("OP", owner);
            let (rules, programs) = line.split_once(": ").expect(&line);
            let (before, after) = programs.split_once(" => ").unwrap_or((programs, programs));
            examples.push(Example {
                rules: rules
                    .split(' ')
                    .filter(|&rule| rule != "unchanged")
                    .map(Into::into)
                    .collect(),
                owner: owner.into(),
                parameters: parameters.trim().into(),
                before: before.into(),
                after: after.into(),
                line,
            });
        }
    }
    examples
}

impl Example {
    /// `!F` if it is about floats, `!T` if it is about integers of any type, and otherwise nothing.
    pub fn family(&self) -> &str {
        ["!F", "!T"]
            .into_iter()
            .find(|alias| self.parameters.contains(alias))
            .unwrap_or_default()
    }

    /// One of its two programs, as the only function of a module.
    pub fn function(
        &self,
        context: &Arc<Context>,
        program: &str,
        (integers, floats): Typing<'_>,
    ) -> Result<(Module, Op), String> {
        let mut program = format!(
            "{}) {{\n{}",
            self.parameters.trim_end_matches(')'),
            statements(program)
        );
        for (alias, ty) in ["!T", "!U", "!V", "!F", "!G", "!H"]
            .into_iter()
            .zip(integers.into_iter().chain(floats))
        {
            program = program.replace(alias, ty);
        }
        let (signature, body) = program.split_once('\n').expect("it was just added");
        let default = if self.parameters.contains("!F") && !self.parameters.contains("!T") {
            floats[0]
        } else {
            integers[0]
        };
        let (constants, body) = hoist_literals(context, &body.replace("!_", default), default)?;
        let text = format!("func.func @f{signature}\n{constants}{body}}}");
        let source = Source::new("example", text.clone().into_bytes());
        let mut module = parse(context, &source, &Default::default())
            .map_err(|error| format!("{}\n{text}", error.message()))?;
        let function = module.first_op(module.body()).expect("it was parsed");
        add_results(&mut module, function);
        verify(&module).map_err(|error| format!("{}\n{text}", error.message()))?;
        Ok((module, function))
    }
}

/// Numbers the statements, and fills in the dialect and the type where they are left out.
fn statements(program: &str) -> String {
    let statement = |(number, text): (usize, &str)| {
        let (results, op) = text
            .split_once(" = ")
            .filter(|_| text.starts_with('%'))
            .map_or((format!("%{number}"), text), |(results, op)| {
                (results.into(), op)
            });
        let name = op.split(' ').next().unwrap_or_default();
        match name {
            "return" if op.contains(" : ") || op == name => format!("{op}\n"),
            "return" => format!("{op} : {}\n", vec!["!_"; op.split(',').count()].join(", ")),
            _ if name.starts_with(['^', '}', '"'])
                || name.starts_with("cf.")
                || matches!(name, "ub.unreachable" | "affine.yield")
                || name.starts_with("scf.") && !text.starts_with('%') =>
            {
                format!("{text}\n")
            }
            _ if name.contains('.') => format!("{results} = {op}\n"),
            _ if op.contains(" : ") => format!("{results} = arith.{op}\n"),
            _ => format!("{results} = arith.{op} : !_\n"),
        }
    };
    program.split("; ").enumerate().map(statement).collect()
}

/// Turns each `$5`, `$1.0:f32` or `$poison` into a value, and gives the ops that define them.
fn hoist_literals(
    context: &Arc<Context>,
    body: &str,
    default: &str,
) -> Result<(String, String), String> {
    let mut pieces = body.split('$');
    let (mut constants, mut rest) = (String::new(), pieces.next().unwrap_or_default().to_owned());
    for (number, piece) in pieces.enumerate() {
        let (token, tail) = piece.split_at(
            piece
                .find([' ', ',', ')', ']', '\n'])
                .unwrap_or(piece.len()),
        );
        let (literal, name) = token.split_once(':').unwrap_or((token, default));
        let (op, name) = if name == "idx" {
            ("index.constant", "index")
        } else {
            ("arith.constant", name)
        };
        let ty = parse_type(context, name).map_err(|error| error.message().to_owned())?;
        let value = match literal {
            "poison" => format!("ub.poison : {name}"),
            _ if op == "index.constant" => {
                format!("{op} {}", number_of(context, literal, ty)?.signed())
            }
            _ => {
                let value = context.splat_attr(ty, number_of(context, literal, ty)?);
                format!("{op} {}", context.display_attr(value))
            }
        };
        constants += &format!("%k{number} = {value}\n");
        rest += &format!("%k{number}{tail}");
    }
    Ok((constants, rest))
}

fn number_of(context: &Context, literal: &str, ty: Type) -> Result<Bits, String> {
    let width = context.element_width(ty).ok_or("not a type of numbers")?;
    match (context.float_format(context.element_type(ty)), literal) {
        (Some(format), _) => format.parse(literal).map_err(|error| error.to_string()),
        (None, "min") => Ok(Bits::signed_min(width)),
        (None, "max") => Ok(Bits::signed_max(width)),
        (None, _) => Ok(Bits::from_i64(width, literal.parse().expect(literal))),
    }
}

/// Returns the results of the last op, unless there is a `return`, and sets the function's type.
fn add_results(module: &mut Module, function: Op) {
    let (context, body) = (module.context().clone(), module.regions(function)[0]);
    let block = module.last_block(body).expect("it has a body");
    let returns = context.op_kind("func.return");
    let last = module.last_op(block).expect("it has an op");
    if !module.has_trait(last, Trait::Terminator) {
        let results: Vec<Value> = module.results(last).collect();
        module.create_op_at(
            InsertPoint::End(block),
            OpState::new(returns).operands(&results),
        );
    }
    let end = module.walk(function).find(|&op| module.kind(op) == returns);
    let results = end.map(|end| module.operand_types(end)).unwrap_or_default();
    let ty = context.function_type(
        module.function_signature(function).expect("a function").0,
        &results,
    );
    module.set_attr(function, FUNCTION_TYPE, context.type_attr(ty));
}

/// A listing of a module's ops in which each constant stands where it is used.
pub fn listing(module: &Module) -> String {
    let context = module.context();
    let ops: Vec<Op> = module
        .walk(module.root())
        .filter(|&op| !module.has_trait(op, Trait::ConstantLike))
        .collect();
    let blocks: Vec<_> = module.walk_blocks(module.root()).collect();
    let arguments = blocks
        .iter()
        .flat_map(|&block| module.block_arguments(block).iter().copied());
    let numbers: HashMap<Value, usize> = arguments
        .chain(ops.iter().flat_map(|&op| module.results(op)))
        .zip(0..)
        .collect();
    let name = |value| match module.constant_value(value) {
        Some(constant) => context.display_attr(constant).to_string(),
        None => format!("%{}", numbers[&value]),
    };
    let line = |&op: &Op| {
        let place = |block| blocks.iter().position(|&other| Some(other) == block);
        let [results, operands] = [module.results(op).collect(), module.operands(op).to_vec()]
            .map(|values: Vec<_>| values.into_iter().map(name).collect::<Vec<_>>().join(", "));
        let successors: Vec<_> = module
            .successors(op)
            .iter()
            .map(|&block| place(Some(block)))
            .collect();
        let attributes = context.display_attr(module.attr_dictionary(op));
        let types = module.result_types(op);
        format!(
            "{:?} {results} = {}({operands}) {successors:?} {attributes} : {}\n",
            place(module.parent_block(op)),
            module.op_name(op),
            context.display_types(&types)
        )
    };
    ops.iter().map(line).collect()
}
