//! `foldcheck opt`: our own drivers, behind mlir-opt's flags.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Arg, ArgAction, ArgMatches, Args, Command};
use foldcheck_check::{StepChecker, StepFailure, StepFault, StepTally};
use foldcheck_drivers::{PassError, PassRegistry, Pipeline};
use foldcheck_ir::{
    Context, Diagnostic, DiagnosticKind, Module, ParseOptions, PrintOptions, Rewriter, Source,
    Span, parse_chunk, print, split_input, verify,
};
use foldcheck_semantics::Semantics;
use foldcheck_tool::harness::Checked;

use crate::options::Common;
use crate::render::{self, Origin, Tally, counted};
use crate::{Error, Status, console, input, output};

const NAME: &str = "opt";

/// Run foldcheck's own folds, patterns and passes, with mlir-opt's flags
#[derive(Args, Debug)]
#[command(after_help = "\
Examples:
  foldcheck opt test.mlir --canonicalize --cse
  foldcheck opt test.mlir --canonicalize='top-down=false' --check-each")]
pub struct Arguments {
    /// The MLIR to transform, or - for standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Write the result here, and only if nothing failed
    #[arg(short, value_name = "FILE", default_value = "-")]
    output: PathBuf,
    /// Passes in MLIR's syntax, such as 'builtin.module(func.func(canonicalize),cse)'
    #[arg(long, short, value_name = "PIPELINE")]
    pass_pipeline: Option<String>,
    /// After every fold and pattern, verify the IR and check that it keeps its meaning
    #[arg(long)]
    check_each: bool,
    /// Treat the parts between `// -----` lines as separate files
    #[arg(long)]
    split_input_file: bool,
    /// Accept ops, types and attributes of unknown dialects, in generic form
    #[arg(long)]
    allow_unregistered_dialect: bool,
    /// Print every op in generic form
    #[arg(long)]
    mlir_print_op_generic: bool,
    /// Verify the IR after the passes
    #[arg(
        long,
        value_name = "BOOL",
        default_value_t = true,
        default_missing_value = "true"
    )]
    #[arg(num_args = 0..=1, require_equals = true, action = ArgAction::Set, value_parser = clap::builder::BoolishValueParser::new())]
    verify_each: bool,
    /// Accepted for mlir-opt's sake: passes always run on one thread
    #[arg(long)]
    mlir_disable_threading: bool,
}

/// Gives the `opt` command a flag for each pass.
pub fn with_pass_flags(program: Command, passes: &PassRegistry) -> Command {
    let flags = passes.iter().map(|pass| {
        let flag = Arg::new(pass.name)
            .long(pass.name)
            .help(pass.summary)
            .help_heading("Passes, run in the order given");
        let flag = flag
            .value_name("OPTIONS")
            .num_args(0..=1)
            .require_equals(true)
            .default_missing_value("");
        flag.action(ArgAction::Append)
            .conflicts_with("pass_pipeline")
    });
    program.mut_subcommand(NAME, |command| command.args_override_self(true).args(flags))
}

/// mlir-opt takes `-cse` for `--cse`, and most tests spell it so.
pub fn with_double_dashes(
    program: &Command,
    words: impl IntoIterator<Item = OsString>,
) -> Vec<OsString> {
    let mut words: Vec<OsString> = words.into_iter().collect();
    let named = words
        .iter()
        .enumerate()
        .skip(1)
        .find_map(|(index, word)| Some((index, program.find_subcommand(word)?)));
    let Some((start, command)) = named.filter(|(_, command)| command.get_name() == NAME) else {
        return words;
    };
    let flags = command.get_arguments().chain(program.get_arguments());
    let names: Vec<&str> = flags.filter_map(Arg::get_long).chain(["help"]).collect();
    for word in words[start..].iter_mut().take_while(|word| *word != "--") {
        let flag = word.to_str().and_then(|word| word.strip_prefix('-'));
        if let Some(flag) = flag.filter(|flag| {
            flag.split('=')
                .next()
                .is_some_and(|name| names.contains(&name))
        }) {
            *word = format!("--{flag}").into();
        }
    }
    words
}

impl Arguments {
    /// `matches` are those of the whole command line, which hold the pass flags.
    pub fn run(
        self,
        common: &Common,
        semantics: &Semantics,
        passes: &PassRegistry,
        matches: &ArgMatches,
    ) -> Result<Status, Error> {
        let matches = matches
            .subcommand_matches(NAME)
            .expect("this is the command that was given");
        let job = Job {
            pipeline: self
                .pipeline(semantics, passes, matches)
                .map_err(Error::usage)?,
            source: input::read(&self.file)?,
            context: semantics.context(),
            arguments: &self,
            common,
            semantics,
        };
        let chunks = if self.split_input_file {
            split_input(&job.source)
        } else {
            vec![job.source.whole()]
        };
        let mut tally = StepTally::default();
        let mut status = Status::Success;
        let mut texts = Vec::new();
        for chunk in chunks {
            match job.transform(chunk, &mut tally) {
                Ok(text) => texts.push(text),
                Err(failure) if status == Status::Success || failure != Status::Usage => {
                    status = failure
                }
                Err(_) => {}
            }
        }
        self.write(&texts, status)?;
        if self.check_each && status == Status::Success {
            status = summarize(&tally, &common.allow);
        }
        Ok(status)
    }

    fn pipeline(
        &self,
        semantics: &Semantics,
        passes: &PassRegistry,
        matches: &ArgMatches,
    ) -> Result<Pipeline, foldcheck_drivers::PipelineError> {
        if let Some(text) = &self.pass_pipeline {
            return Pipeline::parse(text, passes, semantics.registry());
        }
        let mut flags = Vec::new();
        for pass in passes.iter() {
            let positions = matches.indices_of(pass.name).into_iter().flatten();
            let options = matches.get_many::<String>(pass.name).into_iter().flatten();
            flags.extend(
                positions
                    .zip(options)
                    .map(|(position, options)| (position, pass, options)),
            );
        }
        flags.sort_by_key(|&(position, ..)| position);
        let mut pipeline = Pipeline::default();
        for (_, pass, options) in flags {
            pipeline.push(pass, options, semantics.registry())?;
        }
        Ok(pipeline)
    }

    fn write(&self, texts: &[String], status: Status) -> Result<(), Error> {
        let joined;
        let text = match texts {
            [only] => only,
            _ => {
                joined = texts.join("\n// -----\n");
                &joined
            }
        };
        if self.output == Path::new("-") {
            return console::print(text);
        }
        if status != Status::Success {
            return Ok(());
        }
        output::write(&self.output, text)
    }
}

struct Job<'a> {
    arguments: &'a Arguments,
    common: &'a Common,
    semantics: &'a Semantics,
    pipeline: Pipeline,
    context: Arc<Context>,
    source: Arc<Source>,
}

impl Job<'_> {
    /// Gives the transformed text of a chunk, or reports why there is none.
    fn transform(&self, chunk: Span, tally: &mut StepTally) -> Result<String, Status> {
        let mut module = self
            .read(chunk)
            .map_err(|error| Error::from(error).report())?;
        let (root, options) = (module.root(), self.common.check_options());
        let outcome = if self.arguments.check_each {
            let mut checker = StepChecker::new(&module, self.semantics, &options);
            let outcome = self.pipeline.run(
                &mut Rewriter::new(&mut module).with_listener(&mut checker),
                root,
            );
            let checked = checker
                .finish(&module)
                .map_err(|failure| self.report_step(*failure))?;
            tally.proved += checked.proved;
            tally.undecided.extend(checked.undecided);
            outcome
        } else {
            self.pipeline.run(&mut Rewriter::new(&mut module), root)
        };
        if let Err((pass, PassError::Failed { op, message })) = outcome {
            let message = format!("{pass}: `{}` {message}", module.op_name(op));
            return Err(Error::from(self.located(message, module.span(op))).report());
        }
        if self.arguments.verify_each {
            verify(&module).map_err(|error| {
                console::note(format_args!(
                    "{}\n  note: the passes made this; --check-each names the rule",
                    error.render(false)
                ));
                Status::Failure
            })?;
        }
        let options = PrintOptions {
            generic: self.arguments.mlir_print_op_generic,
            assume_verified: self.arguments.verify_each,
        };
        Ok(print(&module, &options))
    }

    fn read(&self, chunk: Span) -> Result<Module, Diagnostic> {
        let options = ParseOptions {
            allow_unregistered_dialects: self.arguments.allow_unregistered_dialect,
            ..self.common.parse_options()
        };
        let module = parse_chunk(&self.context, &self.source, chunk, &options)?;
        verify(&module).map(|()| module)
    }

    fn located(&self, message: String, span: Span) -> Diagnostic {
        Diagnostic::new(DiagnosticKind::Invalid, message, Some(&self.source), span)
    }

    fn report_step(&self, failure: StepFailure) -> Status {
        let located = self.located(failure.to_string(), failure.culprit.span);
        match failure.fault {
            StepFault::Internal(error) => return Error::from(error).report(),
            StepFault::Refuted(step) => {
                let checked = Checked::new(step.report, &step.pair, &step.before, &step.after);
                let origin = Origin {
                    culprit: Some(failure.culprit.to_string()),
                    ..Origin::default()
                };
                console::note(render::entry(self.common.format, &checked, &origin).trim_end());
            }
            _ => console::note(located.render(false)),
        }
        Status::Failure
    }
}

fn summarize(tally: &StepTally, allowed: &[String]) -> Status {
    let mut undecided = Tally::default();
    for (culprit, report) in &tally.undecided {
        undecided.add(&report.verdict);
        let (verdict, reason) = (
            report.verdict.name(),
            report.verdict.reason().unwrap_or_default(),
        );
        let line = format!("{verdict}: @{}: {culprit}: {reason}", report.function);
        console::note(foldcheck_check::trace::one_line(&line));
    }
    let steps = counted(tally.proved + tally.undecided.len(), "step");
    console::note(format_args!("checked {steps}: {} proved", tally.proved));
    undecided.status(allowed)
}
