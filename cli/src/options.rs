//! The options that commands share.

use std::num::NonZeroUsize;
use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use foldcheck_check::{Assumption, Engine, Options, Verdict};
use foldcheck_hunt::findings::Reference;
use foldcheck_ir::ParseOptions;
use foldcheck_semantics::Semantics;
use foldcheck_tool::Tool;
use foldcheck_tool::harness::Harness;
use foldcheck_tool::limits::MAX_TOOL_MEMORY;

use crate::{Error, host};

/// Terms and IR are walked recursively in places. Untouched stack costs only address space.
const STACK_BYTES: usize = 256 << 20;

/// No duration is longer, so that adding one to the clock cannot overflow.
const LONGEST: Duration = Duration::from_secs(10 * 365 * 24 * 3600);

/// What `--format` takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Style {
    /// For people
    Text,
    /// One JSON object a line
    Json,
    /// A JUnit XML report, with the text on standard error (check, lit and prove)
    Junit,
    /// Annotations for GitHub Actions (check, lit and prove)
    Github,
}

/// How one result is written. The styles for CI systems wrap the text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Text,
    Json,
}

impl Style {
    pub fn format(self) -> Format {
        match self {
            Self::Json => Format::Json,
            Self::Text | Self::Junit | Self::Github => Format::Text,
        }
    }
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum EngineName {
    /// Identity, sampling, cut points, exhaustion, then the solver
    Ladder,
    /// The solver alone
    Smt,
}

#[derive(Args, Debug)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// The flags for other dialects, as they would be given in any folder.
    #[arg(skip)]
    pub meaning_flags: Vec<String>,

    /// That of `style`.
    #[arg(skip)]
    pub format: Format,

    /// How results are printed
    #[arg(long = "format", global = true, value_name = "FORMAT", value_enum, default_value_t = Style::Text)]
    pub style: Style,
    /// Threads to use [default: all cores]
    #[arg(long, short, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    jobs: Option<u16>,
    /// Time for checking one function, and for one run of a tool [default: 5s; in fuzz and sweep, less]
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    pub timeout: Option<Duration>,
    /// Bits in `index` [default: 64, and also 32 for functions that use only the index dialect]
    #[arg(long, global = true, value_name = "BITS", value_parser = PossibleValuesParser::new(["32", "64"]).try_map(|bits| bits.parse::<u32>()))]
    pub index_width: Option<u32>,
    /// How refinement is decided
    #[arg(long, global = true, value_enum, default_value_t = EngineName::Ladder)]
    engine: EngineName,
    /// Narrow the question: distinct-arguments, no-poison-arguments, or an open point such as O10
    #[arg(long, global = true, value_name = "NAMES", value_delimiter = ',')]
    assume: Vec<Assumption>,
    /// Verdicts that do not set the exit code, as in tested,unknown
    #[arg(long, global = true, value_name = "VERDICTS", value_delimiter = ',', value_parser = Verdict::NAMES, hide_possible_values = true)]
    pub allow: Vec<String>,
    /// CPU time for one run of a tool; large inputs get more [default: the timeout, at least 1s]
    #[arg(long, global = true, value_name = "TIME", value_parser = duration)]
    tool_timeout: Option<Duration>,
    /// Memory for one run of a tool, in MiB
    #[arg(long, global = true, value_name = "MIB", default_value_t = (MAX_TOOL_MEMORY >> 20) as u32, value_parser = clap::value_parser!(u32).range(1..))]
    tool_memory: u32,
    /// Read a file as one op, with no module around it
    #[arg(long, global = true)]
    no_implicit_module: bool,
    /// A command that prints a file in generic form, so that it may be in any syntax, or bytecode
    #[arg(long, global = true, value_name = "'TOOL ARGS'")]
    pub read_with: Option<String>,
}

impl Common {
    pub fn check_options(&self) -> Options {
        let defaults = Options::default();
        Options {
            engine: match self.engine {
                EngineName::Ladder => Engine::Ladder,
                EngineName::Smt => Engine::Smt,
            },
            timeout: self.timeout.unwrap_or(defaults.timeout),
            index_width: self.index_width,
            assume: Assumption::all()
                .filter(|name| self.assume.contains(name))
                .collect(),
            stop: host::current().map_or(defaults.stop, |host| host.stop.clone()),
            ..defaults
        }
    }

    pub fn parse_options(&self) -> ParseOptions {
        ParseOptions {
            implicit_module: !self.no_implicit_module,
            ..ParseOptions::default()
        }
    }

    /// The tool that `command` starts, under the limits that were asked for.
    pub fn tool(&self, command: &[String], options: &Options) -> Result<Tool, Error> {
        let (program, arguments) = command
            .split_first()
            .ok_or_else(|| Error::usage("name a tool after `--`"))?;
        let time = self
            .tool_timeout
            .unwrap_or(options.timeout.max(Duration::from_secs(1)));
        let tool = Tool::new(program, arguments.to_vec(), time)
            .with_memory(u64::from(self.tool_memory) << 20)
            .with_stop(options.stop.clone());
        Ok(tool)
    }

    /// The tool that the option `flag` names in one word.
    pub fn helper(&self, flag: &str, command: &str) -> Result<Tool, Error> {
        let words = shlex::split(command).filter(|words| !words.is_empty());
        let words = words.ok_or_else(|| {
            Error::usage(format_args!(
                "{flag} needs a command, with its quotes closed"
            ))
        })?;
        self.tool(&words, &self.check_options())
    }

    /// The compiler that `--reference` names.
    pub fn reference(&self, command: Option<&str>) -> Result<Option<Reference>, Error> {
        let start = |command| {
            Reference::new(self.helper("--reference", command)?)
                .map_err(|error| Error::usage(format_args!("--reference: {error}")))
        };
        command.map(start).transpose()
    }

    /// A harness for the tool that `command` starts.
    pub fn harness<'a>(
        &self,
        semantics: &'a Semantics,
        command: &[String],
        options: Options,
    ) -> Result<Harness<'a>, Error> {
        let mut tool = self.tool(command, &options)?;
        if let Some(function) = host::current().and_then(|host| host.function.clone()) {
            tool = tool.calling(function);
        }
        let mut parse = self.parse_options();
        match tool.flag("no-implicit-module") {
            Some(_) => parse.implicit_module = false,
            None if self.no_implicit_module => tool = tool.with_more(&["--no-implicit-module"]),
            None => {}
        }
        Ok(Harness {
            parse,
            ..Harness::new(semantics, tool, options)
        })
    }

    pub fn thread_pool(&self) -> Result<rayon::ThreadPool, Error> {
        let cores = || std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let builder = rayon::ThreadPoolBuilder::new().stack_size(STACK_BYTES);
        let builder = builder.num_threads(self.jobs.map_or_else(cores, usize::from));
        let pool = match host::current() {
            Some(host) => builder.spawn_handler(|worker| host.spawn(worker)).build(),
            None => builder.build(),
        };
        pool.map_err(|error| Error::usage(format_args!("cannot start threads: {error}")))
    }
}

/// Reads `500ms`, `5s`, `1.5m` or `2h`. A bare number is seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let units = [
        ("ms", 0.001),
        ("s", 1.0),
        ("min", 60.0),
        ("m", 60.0),
        ("h", 3600.0),
        ("", 1.0),
    ];
    let seconds = units
        .iter()
        .find_map(|(unit, scale)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * scale));
    let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let time = time
        .filter(|time| !time.is_zero())
        .map(|time| time.min(LONGEST));
    time.ok_or_else(|| "expected a time above zero, such as 500ms, 5s or 2m".into())
}
