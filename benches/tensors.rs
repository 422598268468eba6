//! What is proved of tensors and at what cost: for all sizes under real passes, for tiled, vectorised
//! and lowered kernels, and for random chains with one parameter changed.
//!
//! `cargo bench -p foldcheck-benches --bench tensors -- --help` lists the options. It fails if a pair
//! that the interpreter tells apart is proved.

#[path = "../proptests/tests/chains/mod.rs"]
mod chains;
mod processes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use chains::Chain;
use processes::{Result, check, compile, tally};

/// Scripts in the transform dialect can be read only in this form.
const GENERIC: &str = "--mlir-print-op-generic";

#[derive(Parser)]
struct Arguments {
    /// How many random chains to make.
    #[arg(long, default_value_t = 1000)]
    size: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value = "mlir-opt-22")]
    mlir_opt: String,
    /// For checking one function.
    #[arg(long, default_value = "5s")]
    timeout: String,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

impl Arguments {
    /// Prints a row for each file of a folder in `corpus/tensors`, with each of `sizes` in the place
    /// of every `?` in its type aliases.
    fn table(&self, name: &str, sizes: &[&str], scratch: &Path) -> Result<()> {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/tensors");
        let entries = fs::read_dir(folder.join(name))?.map(|entry| Ok(entry?.path()));
        let mut files = entries.collect::<Result<Vec<PathBuf>>>()?;
        files.sort();
        let titles: String = sizes.iter().map(|size| format!("{size:>22}")).collect();
        println!("{name:<26}{titles}");
        let [source, before, after] =
            ["source.mlir", "before.mlir", "after.mlir"].map(|name| scratch.join(name));
        for file in files {
            let text = fs::read_to_string(&file)?;
            let passes = text
                .lines()
                .find_map(|line| line.strip_prefix("// PASSES: "));
            let passes = Vec::from_iter(
                passes
                    .ok_or("a file names no passes")?
                    .split(' ')
                    .chain([GENERIC]),
            );
            print!("  {:<24}", file.file_stem().unwrap_or_default().display());
            for size in sizes {
                let sized = |line: &str| match line.starts_with('!') {
                    true => line.replace('?', size) + "\n",
                    false => format!("{line}\n"),
                };
                fs::write(&source, text.lines().map(sized).collect::<String>())?;
                compile(&self.mlir_opt, &[GENERIC], &source, &before)?;
                compile(&self.mlir_opt, &passes, &source, &after)?;
                let (seconds, verdicts) = check(&before, &after, &self.timeout)?;
                print!("{:>13}{:>6.0} ms", verdicts.join(" "), 1e3 * seconds);
            }
            println!();
        }
        Ok(())
    }

    fn chains(&self, scratch: &Path) -> Result<()> {
        let (semantics, mut random) = (
            foldcheck_dialects::standard(),
            fastrand::Rng::with_seed(self.seed),
        );
        let (mut texts, mut differs) = ([String::new(), String::new()], Vec::new());
        for number in 0..self.size {
            let before = Chain::new(&mut random);
            let after = before.changed(&mut random);
            differs.push(before.interpret(&semantics) != after.interpret(&semantics));
            for (text, chain) in texts.iter_mut().zip([before, after]) {
                *text += &chain.function(&format!("f{number}"));
            }
        }
        let [before, after] = ["before.mlir", "after.mlir"].map(|name| scratch.join(name));
        fs::write(&before, &texts[0])?;
        fs::write(&after, &texts[1])?;
        let (seconds, verdicts) = check(&before, &after, &self.timeout)?;
        let those = |wanted| {
            verdicts
                .iter()
                .zip(&differs)
                .filter(move |pair| *pair.1 == wanted)
                .map(|pair| pair.0)
        };
        println!(
            "{} chains with one parameter changed, in {seconds:.2} s",
            self.size
        );
        println!(
            "  that differ: {}\n  the rest: {}",
            tally(those(true)),
            tally(those(false))
        );
        match those(true).any(|verdict| verdict == "proved") {
            true => Err("a pair that the interpreter tells apart was proved".into()),
            false => Ok(()),
        }
    }

    fn run(&self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        println!("Times are the CPU of a whole `foldcheck check`.");
        self.table("all-sizes", &["?", "4", "4096"], scratch.path())?;
        self.table("restructured", &["4", "?"], scratch.path())?;
        self.chains(scratch.path())
    }
}

fn main() -> ExitCode {
    processes::main(|| Arguments::parse().run())
}
