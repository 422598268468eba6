//! Transform scripts, taken from one file to run on the functions of others.
//!
//! A script is to `--transform-interpreter` what a flag is to any other pass. So it is kept with
//! the [`Tool`], which adds it to each input, and whatever batches or reduces programs need not
//! know of it.

use foldcheck_ir::SPLIT_MARKER;

use super::{RunError, Tool};
use crate::outline::{Outline, Symbol};

/// This transform op runs any pass with any options, from inside the file.
pub(crate) const RUNS_ANY_PASS: &str = "apply_registered_pass";

/// This one writes among the program's text.
const PRINTS: &str = "transform.print";

const INTERPRETER: &str = "transform-interpreter";
const SEQUENCE: &str = "transform.named_sequence";
const DEFAULT_ENTRY_POINT: &str = "__transform_main";

/// What the entry point of a script is called once it has been wrapped.
const WRAPPED_ENTRY_POINT: &str = "on_one_function";

/// A module of named sequences, whose entry point treats each function apart.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Script(String);

impl Script {
    /// A test's script expects to see only the test's ops, and fails if they are not as it expects.
    /// Among many functions it must see one at a time, and a failure must spare the others.
    fn wrapping(sequences: &str, entry_point: &str) -> Self {
        let renamed = format!("@{WRAPPED_ENTRY_POINT}(");
        let sequences = sequences.replace(&format!("@{entry_point}("), &renamed);
        Self(format!(
            r#"module attributes {{transform.with_named_sequence}} {{
{sequences}  {SEQUENCE} @{entry_point}(%root: !transform.any_op {{transform.readonly}}) {{
    %functions = transform.structured.match ops{{["func.func"]}} in %root : (!transform.any_op) -> !transform.any_op
    transform.foreach %functions : !transform.any_op {{
    ^bb0(%function: !transform.any_op):
      transform.include @{WRAPPED_ENTRY_POINT} failures(suppress) (%function) : (!transform.any_op) -> ()
    }}
    transform.yield
  }}
}}
"#
        ))
    }

    /// `program` with the script after its last symbol, so that every line keeps its number.
    fn added_to(&self, program: &str) -> String {
        if program.contains(SEQUENCE) {
            return program.to_owned();
        }
        let (head, tail) = program.split_at(Outline::new(program).end_of_items());
        format!("{head}\n{}{}", self.0, tail.trim_start_matches('\n'))
    }
}

impl Tool {
    /// The same command, which adds `script` to each input that has none.
    pub fn with_script(&self, script: &Script) -> Self {
        Self {
            script: Some(script.clone().into()),
            ..self.clone()
        }
    }

    /// Parts a test into its program and its script. There is no script if the command would not
    /// run it, if it prints, or if it could run passes that the command does not name.
    pub fn take_script(&self, test: &str) -> (String, Option<Script>) {
        let (mut program, mut sequences, mut copied) = (String::new(), String::new(), 0);
        for symbol in Symbol::all_in(test) {
            if symbol.op == SEQUENCE && symbol.bytes.start >= copied {
                program += &test[copied..symbol.bytes.start];
                copied = symbol.bytes.end;
                let lines = crate::output::code(&test[symbol.bytes]);
                sequences += "  ";
                sequences.extend(lines.flat_map(|line| [line, "\n"]));
            }
        }
        let script = self
            .entry_point()
            .filter(|name| sequences.contains(&format!("@{name}(")))
            .filter(|_| !sequences.contains(RUNS_ANY_PASS) && !sequences.contains(PRINTS))
            .map(|name| Script::wrapping(&sequences, name));
        (program + &test[copied..], script)
    }

    /// Whether the tool runs each script when there is nothing to transform.
    pub fn runs_each(&self, scripts: &[&Script]) -> Result<Vec<bool>, RunError> {
        self.accepts_each(&Vec::from_iter(scripts.iter().map(|script| &*script.0)), 1)
    }

    /// What the tool is really given for `input`.
    pub fn full_input(&self, input: &str) -> String {
        match self.script_to_add() {
            Some(script) => {
                let chunks = input
                    .split(SPLIT_MARKER)
                    .map(|chunk| script.added_to(chunk));
                Vec::from_iter(chunks).join(SPLIT_MARKER)
            }
            None => input.to_owned(),
        }
    }

    pub(super) fn script_to_add(&self) -> Option<&Script> {
        let script = self.script.as_deref();
        script.filter(|_| self.entry_point().is_some())
    }

    /// The sequence at which the command starts a script, if it runs one.
    pub fn entry_point(&self) -> Option<&str> {
        let mut words = self.arguments.iter();
        let (_, options) = words.find_map(|word| word.split_once(INTERPRETER))?;
        let is_outside_name = |c: char| !c.is_alphanumeric() && c != '_';
        match options.split_once("entry-point=") {
            Some((_, rest)) => rest.split(is_outside_name).next(),
            None => Some(DEFAULT_ENTRY_POINT),
        }
    }
}
