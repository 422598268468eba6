//! Runs and times mlir-opt and foldcheck, each on one thread in a process of its own.

use std::collections::BTreeMap;
use std::env;
use std::error::Error;
use std::ffi::OsStr;
use std::path::Path;
use std::process::{Command, ExitCode};

use nix::sys::resource::{UsageWho, getrusage};
use nix::sys::time::TimeValLike;
use serde_json::Value;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Set when a benchmark runs itself as `foldcheck`.
const AS_FOLDCHECK: &str = "FOLDCHECK_BENCH_CHILD";

pub type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// Runs `benchmark`, or foldcheck if this process was started as that.
pub fn main(benchmark: impl FnOnce() -> Result<()>) -> ExitCode {
    if env::var_os(AS_FOLDCHECK).is_some() {
        return foldcheck::main(foldcheck_dialects::standard());
    }
    if let Err(error) = benchmark() {
        eprintln!("error: {error}");
        return ExitCode::FAILURE;
    }
    ExitCode::SUCCESS
}

/// Runs a command that must exit with one of `codes`. Gives its CPU seconds and its output.
pub fn run(command: &mut Command, codes: &[i32]) -> Result<(f64, String)> {
    let spent = || -> Result<f64> {
        let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
        Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1e6)
    };
    let start = spent()?;
    let output = command
        .output()
        .map_err(|error| format!("{command:?}: {error}"))?;
    if !output
        .status
        .code()
        .is_some_and(|code| codes.contains(&code))
    {
        return Err(format!("{command:?}: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    Ok((spent()? - start, String::from_utf8(output.stdout)?))
}

/// Gives the CPU seconds that `mlir_opt` takes to run `passes` on a file.
pub fn compile(mlir_opt: &str, passes: &[&str], source: &Path, target: &Path) -> Result<f64> {
    let mut command = Command::new(mlir_opt);
    command.args(passes).arg("--mlir-disable-threading");
    Ok(run(command.arg(source).arg("-o").arg(target), &[0])?.0)
}

/// Gives the CPU seconds of a foldcheck command on some paths, and its reports.
pub fn foldcheck(arguments: &[&str], paths: &[impl AsRef<OsStr>]) -> Result<(f64, Vec<Value>)> {
    let mut command = Command::new(env::current_exe()?);
    command.env(AS_FOLDCHECK, "1");
    command.args(arguments).args(["--jobs=1", "--format=json"]);
    let (seconds, reports) = run(command.args(paths), &[0, 1, 3])?;
    let reports = reports.lines().map(serde_json::from_str);
    Ok((seconds, reports.collect::<serde_json::Result<_>>()?))
}

/// The verdict in each report that has one.
pub fn verdicts<'a>(reports: impl IntoIterator<Item = &'a Value>) -> Vec<String> {
    let verdict = |report: &Value| report["verdict"].as_str().map(String::from);
    reports.into_iter().filter_map(verdict).collect()
}

/// Gives the CPU seconds of `foldcheck check`, and the verdict on each function in order.
pub fn check(before: &Path, after: &Path, timeout: &str) -> Result<(f64, Vec<String>)> {
    let (seconds, reports) = foldcheck(&["check", "--timeout", timeout], &[before, after])?;
    Ok((seconds, verdicts(&reports)))
}

/// As in `3 proved, 1 refuted`.
pub fn tally<'a>(verdicts: impl IntoIterator<Item = &'a String>) -> String {
    let mut counts = BTreeMap::<&str, usize>::new();
    verdicts
        .into_iter()
        .for_each(|verdict| *counts.entry(verdict).or_default() += 1);
    let counts = counts
        .iter()
        .map(|(verdict, count)| format!("{count} {verdict}"));
    counts.collect::<Vec<_>>().join(", ")
}
