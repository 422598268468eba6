//! `foldcheck run`.

use std::path::PathBuf;

use foldcheck_check::trace::location;
use foldcheck_check::trace::one_line;
use foldcheck_check::{Binding, NamedFunction, functions};
use foldcheck_ir::{Module, Op, Value};
use foldcheck_semantics::limits::DEFAULT_FUEL;
use foldcheck_semantics::{
    Assumptions, Guard, Input, InputError, InputTypes, InterpretError, Interpreter, Outcome,
    Program, Semantics, declared_index_width,
};
use serde_json::json;

use crate::options::{Common, Format};
use crate::render::{counted, json_line};
use crate::{Error, Status, console, input};

/// Run a function on the reference interpreter
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  foldcheck run test.mlir 3 true
  foldcheck run test.mlir --function f -- -100 poison '[1, poison]' -inf
  foldcheck run test.mlir '[[1, 2], [3, 4]]' 'count(1) sizes [100, 8]' vscale=2")]
pub struct Arguments {
    /// `-` is standard input
    file: PathBuf,
    /// The function to run [default: the only one, or the only public one, or @main]
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    /// Give up after this many ops
    #[arg(long, value_name = "OPS", default_value_t = DEFAULT_FUEL)]
    fuel: u64,
    /// A literal or `poison` for each argument, and any of `vscale=N`, `events=N` and `@GLOBAL=VALUE`
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    values: Vec<String>,
}

/// What a run did besides giving results.
struct Effects {
    /// The operands of each op that prints some.
    printed: Vec<String>,
    /// The final contents of the memref arguments.
    memory: Vec<Binding>,
}

impl Arguments {
    pub fn run(&self, common: &Common, semantics: &Semantics) -> Result<Status, Error> {
        let module = input::Programs::new(common)?.module(&semantics.context(), &self.file)?;
        let program = Program::new(&module, semantics);
        let function = self.choose_function(&module)?;
        let conditions = program.conditions(&program.reachable_ops(function.op));
        let guarded =
            (!conditions.stated.is_empty()).then(|| program.guarded(function.op, Guard::Outputs));
        let program = guarded.as_ref().unwrap_or(&program);
        let index_width = match common.index_width {
            None => declared_index_width(&module, function.op).map_err(Error::usage)?,
            given => given,
        };
        let assumptions =
            index_width.map_or_else(Assumptions::default, Assumptions::with_index_width);
        let at = |op: Op| location(program.module(), op).unwrap_or_default();

        let (word, detail, status) = match self.interpret(program, &function, assumptions)? {
            Ok((Outcome::Returned(values), Effects { printed, memory })) => {
                let types = program.result_types(function.op).unwrap_or_default();
                let mut results = Vec::new();
                for (value, &ty) in values.iter().zip(types) {
                    results.push(
                        value.display(program.layout(ty, assumptions).map_err(Error::usage)?),
                    );
                }
                let mut report = json!({"function": function.name, "results": results});
                if !printed.is_empty() {
                    report["printed"] = json!(printed);
                }
                if !memory.is_empty() {
                    report["memory"] = json!(memory);
                }
                let lines = printed
                    .iter()
                    .map(|text| format!("printed: {text}"))
                    .chain(results)
                    .chain(memory.iter().map(Binding::to_string));
                return console::print(match common.format {
                    Format::Text => lines.map(|line| line + "\n").collect(),
                    Format::Json => json_line(&report),
                })
                .map(|()| Status::Success);
            }
            Ok((Outcome::Ub { op, reason }, _)) => {
                ("ub", format!("{}: {reason}", at(op)), Status::Failure)
            }
            Ok((Outcome::Aborted { op, message }, _)) => {
                let message = module.context().as_str(message).unwrap_or_default();
                ("abort", format!("{}: {message}", at(op)), Status::Failure)
            }
            Err(InterpretError::Unsupported(lack)) => {
                let place = at(lack.op.unwrap_or(function.op));
                ("unsupported", format!("{place}: {lack}"), Status::Undecided)
            }
            Err(limit) => ("unknown", limit.to_string(), Status::Undecided),
        };
        console::print(match common.format {
            Format::Text => console::printable(&format!("{word}: {}\n", one_line(&detail))),
            Format::Json => {
                json_line(&json!({"function": function.name, "results": word, "reason": detail}))
            }
        })?;
        Ok(status)
    }

    fn choose_function(&self, module: &Module) -> Result<NamedFunction, Error> {
        let all = functions(module);
        let named = |name: &str| all.iter().find(|function| function.name == name);
        let public: Vec<_> = all
            .iter()
            .filter(|function| module.is_public(function.op))
            .collect();
        let chosen = match (&self.function, &all[..], &public[..]) {
            (Some(name), ..) => named(name).or_else(|| named(name.strip_prefix('@')?)),
            (_, [only], _) => Some(only),
            (.., [only]) => Some(*only),
            _ => named("main"),
        };
        chosen.cloned().ok_or_else(|| {
            let names: Vec<_> = all
                .iter()
                .take(8)
                .map(|function| format!("@{}", function.name))
                .collect();
            let names = names.join(", ") + if all.len() > 8 { ", ..." } else { "" };
            let file = self.file.display();
            Error::usage(match &self.function {
                _ if all.is_empty() => format!("{file} has no function with a body"),
                Some(name) => {
                    format!("{file} has no function `{name}` with a body; it has {names}")
                }
                None => format!("choose one of {names} with --function"),
            })
        })
    }

    /// The values are those of the arguments, then those of any ops that stand for inputs.
    fn interpret(
        &self,
        program: &Program<'_>,
        function: &NamedFunction,
        assumptions: Assumptions,
    ) -> Result<Result<(Outcome, Effects), InterpretError>, Error> {
        let module = program.module();
        let entry = module.entry_block(module.regions(function.op)[0]);
        let parameters = entry.map_or(&[][..], |entry| module.block_arguments(entry));
        let input_ops = program.input_ops(function.op);
        let inputs = input_ops.iter().map(|&op| module.result(op, 0));
        let wanted: Vec<Value> = parameters.iter().copied().chain(inputs).collect();
        let describe = |value: Value| {
            let ty = module.context().display_type(module.value_type(value));
            format!("{}: {ty}", module.value_name(value).unwrap_or_default())
        };
        let mut types = match InputTypes::of(program, function.op, assumptions) {
            Ok(types) => types,
            Err(lack) => return Ok(Err(lack.into())),
        };
        let mut interpreter = Interpreter::new(program, assumptions).with_fuel(self.fuel);
        for (name, ty) in &interpreter.needs(function.op).globals {
            types.add_global(name, ty);
        }
        let input =
            Input::parse(self.values.iter().map(String::as_str), &types).map_err(|error| {
                match error {
                    InputError::Count(given) => {
                        let list: Vec<String> =
                            wanted.iter().map(|&value| describe(value)).collect();
                        let takes = counted(wanted.len(), "argument");
                        Error::usage(format_args!(
                            "@{} takes {takes} ({}), not {given}",
                            function.name,
                            list.join(", ")
                        ))
                    }
                    InputError::Value(position, error) => Error::usage(format_args!(
                        "bad value for {}: {error}",
                        describe(wanted[position])
                    )),
                    error => Error::usage(error),
                }
            })?;
        let values = input.values(&types);
        let arguments = interpreter.set_values(&values, &input_ops);
        Ok(interpreter.run(function.op, arguments).map(|execution| {
            if execution.is_one_of_several {
                console::note("note: the program may give other results on this input as well");
            }
            let memory =
                execution
                    .final_arguments(arguments)
                    .into_iter()
                    .map(|(position, buffer)| Binding {
                        name: module
                            .value_name(parameters[position])
                            .unwrap_or_else(|| format!("%arg{position}")),
                        value: buffer.display_contents(),
                    });
            let outputs = execution
                .calls
                .iter()
                .filter(|call| program.is_output(call.op));
            let operands = outputs.flat_map(|call| call.arguments.iter().zip(&call.layouts));
            let printed = operands
                .map(|(value, &layout)| value.display(layout))
                .collect();
            (
                execution.outcome,
                Effects {
                    printed,
                    memory: memory.collect(),
                },
            )
        }))
    }
}
