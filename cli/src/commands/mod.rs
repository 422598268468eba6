//! The list of commands. Each has its arguments and its `run` in a file of its own.

mod campaign;
mod check;
mod each_pass;
mod fuzz;
mod lit;
mod opt;
mod prove;
mod reduce;
mod report;
mod run;
mod sweep;

use std::ffi::OsString;
use std::sync::LazyLock;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use foldcheck_drivers::PassRegistry;
use foldcheck_semantics::Semantics;

use crate::meanings::{Meanings, Purpose};
use crate::options::{Common, Style};
use crate::{Error, Status, console, host};

/// Checks that MLIR folds and rewrites keep a program's meaning, and if not, shows on which input
#[derive(Parser)]
#[command(
    name = "foldcheck",
    after_help = "\
Example:
  foldcheck check test.mlir -- mlir-opt --canonicalize

Exit codes: 0 all proved; 1 a fault was found; 2 bad usage or input; 3 undecided; 70 internal error"
)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    meanings: Meanings,
}

#[derive(Subcommand)]
enum Command {
    Check(check::Arguments),
    Run(run::Arguments),
    Opt(opt::Arguments),
    Fuzz(fuzz::Arguments),
    Sweep(sweep::Arguments),
    Reduce(reduce::Arguments),
    Report(report::Arguments),
    Lit(lit::Arguments),
    Prove(prove::Arguments),
    /// Print completions for a shell
    #[command(after_help = "Example:\n  source <(foldcheck completions bash)")]
    Completions {
        shell: clap_complete::Shell,
    },
}

/// The options that define dialects, with no command.
#[derive(Parser)]
struct DialectArguments {
    #[command(flatten)]
    common: Common,
    #[command(flatten)]
    meanings: Meanings,
}

/// The versions of foldcheck and of the Z3 that it runs on.
fn version() -> &'static str {
    static VERSION: LazyLock<String> = LazyLock::new(|| {
        let z3 = foldcheck_check::smt::version();
        format!("{} (Z3 {z3})", env!("CARGO_PKG_VERSION"))
    });
    &VERSION
}

pub fn with_dialects(mut semantics: Semantics, words: Vec<OsString>) -> Result<Semantics, Error> {
    let DialectArguments { common, meanings } =
        DialectArguments::try_parse_from(words).map_err(Error::usage)?;
    meanings.add_to(&mut semantics, &common, Purpose::Checking)?;
    Ok(semantics)
}

pub fn run(
    mut semantics: Semantics,
    passes: &PassRegistry,
    words: impl IntoIterator<Item = OsString>,
) -> Result<Status, Error> {
    let mut program = opt::with_pass_flags(Arguments::command(), passes).version(version());
    let words = opt::with_double_dashes(&program, words);
    let parsed = program.try_get_matches_from_mut(words);
    let (
        Arguments {
            command,
            mut common,
            meanings,
        },
        matches,
    ) = match parsed.and_then(|matches| Ok((Arguments::from_arg_matches(&matches)?, matches))) {
        Ok(arguments) => arguments,
        Err(error) if error.use_stderr() => {
            console::note(error.to_string().trim_end());
            return Ok(Status::Usage);
        }
        // A caller would take success to mean that something was checked.
        Err(_) if host::current().is_some() => {
            return Err(Error::usage("only the command takes --help and --version"));
        }
        Err(help) => return console::print(help.to_string()).map(|()| Status::Success),
    };
    let purpose = match &command {
        Command::Fuzz(arguments) => Purpose::Generating(&arguments.seeds),
        Command::Sweep(_) => Purpose::Generating(&[]),
        Command::Run(_) => Purpose::Running,
        _ => Purpose::Checking,
    };
    let gives_verdicts = matches!(
        command,
        Command::Check(_) | Command::Lit(_) | Command::Prove(_)
    );
    if matches!(common.style, Style::Junit | Style::Github) && !gives_verdicts {
        return Err(Error::usage(
            "only check, lit and prove take this --format; use text or json",
        ));
    }
    common.format = common.style.format();
    common.meaning_flags = meanings.flags();
    let functions = meanings.add_to(&mut semantics, &common, purpose)?;
    let (common, semantics) = (&common, &semantics);
    common.thread_pool()?.install(|| match command {
        Command::Check(arguments) => arguments.run(common, semantics),
        Command::Run(arguments) => arguments.run(common, semantics),
        Command::Reduce(arguments) => arguments.run(common, semantics),
        Command::Opt(arguments) => arguments.run(common, semantics, passes, &matches),
        Command::Fuzz(arguments) => arguments.run(common, semantics),
        Command::Sweep(arguments) => arguments.run(common, semantics),
        Command::Report(arguments) => arguments.run(semantics),
        Command::Lit(arguments) => arguments.run(common, semantics),
        Command::Prove(arguments) => arguments.run(common, semantics, functions.as_ref()),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut program, "foldcheck", &mut script);
            console::print(script).map(|()| Status::Success)
        }
    })
}
