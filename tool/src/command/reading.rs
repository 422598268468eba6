//! Runs a tool with no passes, to read what we cannot and to learn whose fault an error is.

use super::flags::{self, LIST_PASSES};
use super::{EMPTY_MODULE, Fault, FaultKind, RunError, RunResult, TimeLimit, Tool, outcome};

/// Text that every tool with a verifier rejects.
const INVALID_PROGRAM: &str = "func.func @f(%x: i8) -> i16 { return %x : i8 }\n";

/// An atomic update whose kind is number 2 in MLIR 16 and 19, and number 3 in MLIR 22.
const ATOMIC_ASSIGNMENT: &str = "func.func @f(%x: i8, %m: memref<i8>) {
  %old = memref.atomic_rmw assign %x, %m[] : (i8, memref<i8>) -> i8
  return
}
";

/// How MLIR and xDSL say that an op, or its whole dialect, is not defined.
const UNKNOWN_OP_WORDS: [&str; 3] = [
    "' is unknown",
    "not found for custom op",
    "is not registered",
];

impl Tool {
    /// Whether `output`, which the tool printed, has kinds of atomic update under the numbers of
    /// MLIR 16 and 19. The text does not say, so the tool is asked, once.
    pub fn has_older_enum_numbers(&self, output: &str) -> bool {
        let ask = || {
            let reader = self.reader().unwrap_or_else(|| self.clone());
            let printed = reader.run(ATOMIC_ASSIGNMENT, TimeLimit::Full);
            matches!(printed, Ok(Ok(text)) if text.contains("kind = 2 :"))
        };
        ["\"memref.atomic_rmw\"", "\"affine.parallel\""]
            .iter()
            .any(|op| output.contains(op))
            && *self.learnt.has_older_enum_numbers.get_or_init(ask)
    }

    /// The command with only its dialect, plugin and parsing flags, which prints its input
    /// unchanged. There is none if no pass flag can be dropped: the passes may then be built into
    /// a script, and taking its output for its input would prove anything.
    pub fn reader(&self) -> Option<Self> {
        let (launcher, own) = flags::after_launcher(&self.arguments);
        own.iter().find(|flag| flag.runs_passes())?;
        let reading = own.into_iter().filter(|flag| flag.is_for_reading());
        Some(self.with_arguments(flags::join(launcher.into_iter().chain(reading))))
    }

    /// What the [reader](Self::reader) prints, if it is known to run no pass. Neither its flags nor
    /// its name can tell that, since a script may add passes, so the tool is asked.
    pub fn print_unchanged(&self, input: &str) -> Result<Option<RunResult>, RunError> {
        let Some(reader) = self.reader() else {
            return Ok(None);
        };
        if let Some(result) = reader.cached(input) {
            return Ok(Some(result));
        }
        let caps = self.caps(input.as_bytes(), TimeLimit::Full)?;
        let run = reader
            .with_more(&[LIST_PASSES])
            .start(self.family(), input.as_bytes(), caps)?;
        let log = String::from_utf8_lossy(&run.stderr);
        let mut counts = log
            .lines()
            .filter_map(|line| line.strip_prefix("Pass Manager with "));
        Ok(match counts.next() {
            Some(count) => count.starts_with("0 ").then(|| outcome(run, caps)),
            // Before the launcher ends, a flag may be the tool's own, and a word its value.
            None if flags::after_launcher(&self.arguments)
                .0
                .iter()
                .any(|flag| flag.runs_passes()) =>
            {
                None
            }
            None => Some(reader.run(input, TimeLimit::Full)?),
        })
    }

    /// Fills the cache for [`Self::print_unchanged`].
    pub(crate) fn print_unchanged_ahead(&self, inputs: &[&str]) {
        // Asking takes a start too, so there is nothing to gain on one input.
        let Some(reader) = self.reader().filter(|_| inputs.len() > 1) else {
            return;
        };
        let ask = || matches!(self.print_unchanged(EMPTY_MODULE), Ok(Some(Ok(_))));
        let runs_no_pass = *(self.learnt.prints_unchanged.lock())
            .expect("asking does not panic")
            .entry(reader.arguments.clone())
            .or_insert_with(ask);
        if runs_no_pass {
            reader.run_ahead(inputs);
        }
    }

    /// Whether the tool says that it has no definition of the op `name`. It is asked once for each.
    ///
    /// Generic form would not tell, since a dialect may allow ops that it does not define. So the
    /// name is given in custom form, which only a defined op can have.
    pub fn does_not_know(&self, name: &str) -> bool {
        let is_bare = name
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c));
        let ask = || {
            let reader = self.reader().unwrap_or_else(|| self.clone());
            let outcome = reader.run(&format!("module {{ {name} }}\n"), TimeLimit::Full);
            matches!(outcome, Ok(Err(fault)) if UNKNOWN_OP_WORDS.iter().any(|words| fault.log.contains(words)))
        };
        let mut known = self
            .learnt
            .unknown_ops
            .lock()
            .expect("asking does not panic");
        is_bare && *known.entry(name.to_owned()).or_insert_with(ask)
    }

    /// The first line with a number such as `22.1` in the answer to `--version`.
    pub fn version(&self) -> Option<String> {
        let ask = || {
            let launcher = flags::join(flags::after_launcher(&self.arguments).0);
            let asked = self.with_arguments(launcher).with_more(&["--version"]);
            let printed = asked.run("", TimeLimit::Short).ok()?.ok()?;
            let is_release = |bytes: &[u8]| matches!(bytes, [b'0'..=b'9', b'.', b'0'..=b'9']);
            let line = (printed.lines()).find(|line| line.as_bytes().windows(3).any(is_release));
            line.map(|line| line.trim().to_owned())
        };
        self.learnt.version.get_or_init(ask).clone()
    }

    /// Whether the tool fails to read `input` even when it runs no pass.
    pub fn rejects(&self, input: &str) -> Result<bool, RunError> {
        let read = self
            .reader()
            .map(|reader| reader.run(input, TimeLimit::Full));
        Ok(read.transpose()?.is_some_and(|outcome| outcome.is_err()))
    }

    /// Whether the tool has a verifier, and that accepts `text`. Its release of MLIR may allow
    /// what ours does not.
    pub fn verifies(&self, text: &str) -> Result<bool, RunError> {
        let reader = self.reader().unwrap_or_else(|| self.clone());
        let accepts = |text| Ok(reader.run(text, TimeLimit::Full)?.is_ok());
        if self.learnt.has_verifier.get().is_none() {
            let has_verifier = !accepts(INVALID_PROGRAM)?;
            self.learnt.has_verifier.get_or_init(|| has_verifier);
        }
        Ok(self.learnt.has_verifier.get() == Some(&true) && accepts(text)?)
    }

    /// Finds out why the tool exited with an error on `input`. Other faults are returned as given.
    pub fn diagnose(&self, input: &str, mut fault: Fault) -> Result<Fault, RunError> {
        if fault.kind != FaultKind::Error {
            return Ok(fault);
        }
        if self.rejects(input)? {
            fault.kind = FaultKind::Rejected;
            return Ok(fault);
        }
        let unverified = self.with_more(&[self.family().no_verifier]);
        fault.kind = match unverified.run(input, TimeLimit::Full)? {
            Ok(output) => {
                fault.output = Some(output);
                FaultKind::Invalid
            }
            // The verifier had stopped the run before a later pass could trip over the damage.
            Err(later) if later.kind != FaultKind::Error => FaultKind::Invalid,
            Err(_) if self.reader().is_some() => FaultKind::Declined,
            Err(_) => FaultKind::Rejected,
        };
        Ok(fault)
    }
}
