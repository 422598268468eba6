//! `foldcheck run`.

use std::path::PathBuf;

use foldcheck_check::trace::location;
use foldcheck_check::trace::one_line;
use foldcheck_check::{NamedFunction, functions};
use foldcheck_ir::{Module, Op, Value};
use foldcheck_semantics::limits::DEFAULT_FUEL;
use foldcheck_semantics::{
    Assumptions, Concrete, InterpretError, Interpreter, Outcome, Program, Semantics,
    declared_index_width,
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
  foldcheck run test.mlir --function f -- -100 poison '[1, poison]' -inf")]
pub struct Arguments {
    /// `-` is standard input
    file: PathBuf,
    /// The function to run [default: the only one, or the only public one, or @main]
    #[arg(long, short, value_name = "NAME")]
    function: Option<String>,
    /// Give up after this many ops
    #[arg(long, value_name = "OPS", default_value_t = DEFAULT_FUEL)]
    fuel: u64,
    /// A literal or `poison` for each argument
    #[arg(value_name = "ARG", allow_negative_numbers = true)]
    values: Vec<String>,
}

impl Arguments {
    pub fn run(&self, common: &Common, semantics: &Semantics) -> Result<Status, Error> {
        let module = input::Programs::new(common)?.module(&semantics.context(), &self.file)?;
        let program = Program::new(&module, semantics);
        let function = self.choose_function(&module)?;
        let index_width = match common.index_width {
            None => declared_index_width(&module, function.op).map_err(Error::usage)?,
            given => given,
        };
        let assumptions =
            index_width.map_or_else(Assumptions::default, Assumptions::with_index_width);
        let at = |op: Op| location(&module, op).unwrap_or_default();

        let (word, detail, status) = match self.interpret(&program, &function, assumptions)? {
            Ok(Outcome::Returned(values)) => {
                let types = program.result_types(function.op).unwrap_or_default();
                let mut results = Vec::new();
                for (value, &ty) in values.iter().zip(types) {
                    results.push(
                        value.display(program.layout(ty, assumptions).map_err(Error::usage)?),
                    );
                }
                return console::print(match common.format {
                    Format::Text => results.iter().map(|result| format!("{result}\n")).collect(),
                    Format::Json => {
                        json_line(&json!({"function": function.name, "results": results}))
                    }
                })
                .map(|()| Status::Success);
            }
            Ok(Outcome::Ub { op, reason }) => {
                ("ub", format!("{}: {reason}", at(op)), Status::Failure)
            }
            Ok(Outcome::Aborted { op, message }) => {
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
    ) -> Result<Result<Outcome, InterpretError>, Error> {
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
        if wanted.len() != self.values.len() {
            let list: Vec<String> = wanted.iter().map(|&value| describe(value)).collect();
            let (takes, given) = (counted(wanted.len(), "argument"), self.values.len());
            return Err(Error::usage(format_args!(
                "@{} takes {takes} ({}), not {given}",
                function.name,
                list.join(", ")
            )));
        }
        let mut values = Vec::new();
        for (&value, text) in wanted.iter().zip(&self.values) {
            let layout = match program.layout(module.value_type(value), assumptions) {
                Ok(layout) => layout,
                Err(lack) => return Ok(Err(lack.into())),
            };
            let bad =
                |error| Error::usage(format_args!("bad value for {}: {error}", describe(value)));
            values.push(Concrete::parse(text, layout).map_err(bad)?);
        }
        let inputs = input_ops
            .into_iter()
            .zip(values.split_off(parameters.len()));
        let mut interpreter = Interpreter::new(program, assumptions)
            .with_fuel(self.fuel)
            .with_inputs(inputs);
        Ok(interpreter.run(function.op, &values).map(|execution| {
            if execution.is_one_of_several {
                console::note("note: the program may give other results on this input as well");
            }
            execution.outcome
        }))
    }
}
