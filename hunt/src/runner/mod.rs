//! Programs that show a wrong result under `mlir-runner`, with no help from foldcheck.

mod call;
mod script;

use std::path::Path;
use std::{fs, io};

use foldcheck_check::{Counterexample, Ending, Fault};
use foldcheck_generate::specimen::Specimen;
use foldcheck_semantics::{Assumptions, Input, InputTypes, Interpreter, Program, Semantics};
use foldcheck_tool::Tool;

pub use call::{Call, Floats};
use script::{DECOMPOSED_OPS, Steps};
pub use script::{DECOMPOSITION, lowering, runner_library};

/// The names of the three files of a [`Reproducer`].
pub const PROGRAM: &str = "run.mlir";
pub const EXPECTED: &str = "expected.txt";
pub const SCRIPT: &str = "run.sh";

/// A miscompiled function with a `main` that calls it on the counterexample.
#[derive(Clone, Debug)]
pub struct Reproducer {
    pub program: String,
    /// What the program must print, by the reference interpreter.
    pub expected: String,
    /// Runs it with and without the passes. It exits 1 if they make it print something else.
    pub script: String,
    /// The same as two plain shell lines, for a bug report. They are not saved apart from that.
    pub commands: Option<String>,
}

impl Reproducer {
    /// `tool` turned `specimen` into `after`. There is none if the input cannot be built, as
    /// poison cannot, or if compiled code could not show the difference.
    pub fn new(
        semantics: &Semantics,
        specimen: &Specimen,
        found: &Counterexample,
        tool: &Tool,
        after: &str,
    ) -> Option<Self> {
        // Poison and undefined behaviour show only where they come of a stray access or a trap.
        let may_show = match found.kind {
            Fault::Value | Fault::Abort => true,
            Fault::Poison | Fault::Ub => specimen.has_arrays(),
        };
        (may_show && specimen.name() != "main").then_some(())?;
        let (program, assumptions) = (
            Program::new(&specimen.module, semantics),
            Assumptions::with_index_width(64),
        );
        let mut types = InputTypes::of(&program, specimen.main, assumptions).ok()?;
        for (name, ty) in &Interpreter::new(&program, assumptions)
            .needs(specimen.main)
            .globals
        {
            types.add_global(name, ty);
        }
        let texts = found.arguments.iter().map(|input| input.value.as_str());
        let values = Input::parse(texts, &types).ok()?.values(&types);
        let call = Call::new(&program, specimen.main, &values, "main", floats_for(found))?;
        let mut program = tool.full_input(&(specimen.text() + &call.text));
        if (DECOMPOSED_OPS.iter()).any(|op| program.contains(op) || after.contains(op)) {
            program += DECOMPOSITION;
        }
        let steps = Steps::new(&tool.command(), &lowering(&format!("{program}{after}")));
        Some(Self {
            script: steps.script(),
            commands: Some(steps.plain_lines()),
            expected: call.expected,
            program,
        })
    }

    /// Writes its three files.
    pub fn save(&self, folder: &Path) -> io::Result<()> {
        fs::write(folder.join(PROGRAM), &self.program)?;
        fs::write(folder.join(EXPECTED), &self.expected)?;
        fs::write(folder.join(SCRIPT), &self.script)
    }
}

/// Decimals are easier to read, but have too few digits to show a small error.
fn floats_for(found: &Counterexample) -> Floats {
    let wrong = match (&found.difference, &found.after.ending) {
        (Some(difference), _) => difference.after.clone(),
        (_, Ending::Returned(results)) => results.join(","),
        _ => String::new(),
    };
    let mut numbers = wrong
        .split([' ', ',', '[', ']', '(', ')'])
        .filter_map(|word| word.parse().ok());
    match numbers.all(call::is_short) {
        true => Floats::Decimal,
        false => Floats::Bits,
    }
}
