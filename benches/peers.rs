//! The CPU time of checking a pass's output, as a ratio to that of running the pass.
//!
//! `cargo bench -p foldcheck-benches --bench peers -- --help` lists the options. Every tool runs on
//! one thread, in a process of its own, on the same files.

mod processes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;

use clap::Parser;
use foldcheck_generate::{Generator, Profile};
use foldcheck_hunt::campaign::probe;
use foldcheck_numbers::FloatFormat;
use foldcheck_tool::{Tool, harness::Harness};

use processes::{Result, check, compile, run, tally};

#[derive(Parser)]
struct Arguments {
    /// Functions to check, in place of generated ones.
    before: Option<PathBuf>,
    /// What they became; by default, what canonicalizing makes of them.
    after: Option<PathBuf>,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value = "mlir-opt-22")]
    mlir_opt: String,
    /// Also time Alive2. Lowering to LLVM IR folds too, so its verdicts are not comparable.
    #[arg(long)]
    alive_tv: Option<PathBuf>,
    #[arg(long, default_value = "mlir-translate-22")]
    mlir_translate: PathBuf,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

/// Scalar arith functions, with only the ops and flags that `mlir_opt` knows.
fn generated(mlir_opt: &str, seed: u64, floats: bool) -> Result<String> {
    let semantics = foldcheck_dialects::standard();
    let mut profile = Profile::new(&semantics).only_dialects(semantics.registry(), &["arith"]);
    profile.widths = vec![(1, 1), (8, 4), (16, 2), (32, 4), (64, 3)];
    profile.formats = Vec::from_iter(floats.then_some((FloatFormat::F32, 14)));
    (profile.index, profile.shapes) = (false, Vec::new());
    let tool = Tool::new(mlir_opt, Vec::new(), Duration::from_secs(60));
    let profile = probe::accepted(&Harness::new(&semantics, tool, Default::default()), profile)?;
    let count = if floats { 200 } else { 10_000 };
    Ok(Generator::new(&semantics.context(), &profile)
        .batch(seed, count)
        .to_string())
}

impl Arguments {
    fn compare(
        &self,
        title: &str,
        before: &Path,
        after: Option<&Path>,
        scratch: &Path,
    ) -> Result<()> {
        let canonical = scratch.join("after.mlir");
        let compiling = compile(&self.mlir_opt, &["--canonicalize"], before, &canonical)?;
        let after = after.unwrap_or(&canonical);
        let row = |tool: &str, seconds: f64, note: &str| {
            println!(
                "  {tool:<10}{seconds:>8.2} s{:>9.2}x  {note}",
                seconds / compiling
            );
        };
        println!("{title}");
        row("mlir-opt", compiling, "");

        let (checking, verdicts) = check(before, after, "1s")?;
        row("foldcheck", checking, &tally(&verdicts));

        let Some(alive_tv) = &self.alive_tv else {
            println!("  alive-tv  not run; give --alive-tv PATH");
            return Ok(());
        };
        let lowered = [
            self.lowered(before, scratch.join("before.ll"))?,
            self.lowered(after, scratch.join("after.ll"))?,
        ];
        let mut validate = Command::new(alive_tv);
        row(
            "alive-tv",
            run(
                validate
                    .args(["--smt-to=1000", "--disable-undef-input"])
                    .args(lowered),
                &[0, 1],
            )?
            .0,
            "",
        );
        Ok(())
    }

    fn lowered(&self, source: &Path, target: PathBuf) -> Result<PathBuf> {
        let dialect = target.with_extension("llvm.mlir");
        let passes = ["--arith-expand", "--convert-to-llvm"];
        compile(&self.mlir_opt, &passes, source, &dialect)?;
        let mut translate = Command::new(&self.mlir_translate);
        run(
            translate
                .arg("--mlir-to-llvmir")
                .arg(&dialect)
                .arg("-o")
                .arg(&target),
            &[0],
        )?;
        Ok(target)
    }

    fn compare_all(&self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        if let Some(before) = &self.before {
            return self.compare(
                &before.display().to_string(),
                before,
                self.after.as_deref(),
                scratch.path(),
            );
        }
        for (title, floats) in [
            ("10,000 integer functions", false),
            ("200 functions with f32", true),
        ] {
            let before = scratch.path().join("before.mlir");
            fs::write(&before, generated(&self.mlir_opt, self.seed, floats)?)?;
            self.compare(title, &before, None, scratch.path())?;
        }
        Ok(())
    }
}

fn main() -> ExitCode {
    processes::main(|| Arguments::parse().compare_all())
}
