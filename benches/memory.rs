//! The verdicts on code with memory, and their cost: random nests, tiled products, kernels under
//! real passes, and a folder of lit tests.
//!
//! `cargo bench -p foldcheck-benches --bench memory -- --help` lists the options. It fails if a pair
//! that is known to differ is not refuted.

#[expect(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{Parser, ValueEnum};
use foldcheck_proptests::nests::{APART, Mutation, Nests};

use processes::{Result, compile, foldcheck, tally, verdicts};

/// What is done to each kernel.
const KERNEL_PASSES: [(&str, &str); 4] = [
    ("tiling", "--affine-loop-tile=tile-size=32"),
    (
        "unrolling",
        "--pass-pipeline=builtin.module(func.func(affine-loop-unroll{unroll-factor=4}))",
    ),
    ("fusion", "--affine-loop-fusion=maximal"),
    ("lowering", "--lower-affine"),
];

/// It divides neither size of the products, so the last tile is a remainder.
const TILE: usize = 24;

const DISTINCT: &str = "--assume=distinct-arguments";

#[derive(Clone, Copy, ValueEnum)]
enum Part {
    Nests,
    Products,
    Kernels,
}

#[derive(Parser)]
struct Arguments {
    /// The parts to run. With `--lit` the default is none, and else all.
    parts: Vec<Part>,
    /// How many pairs of nests to make.
    #[arg(long, default_value_t = 400)]
    size: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value = "mlir-opt-22")]
    mlir_opt: String,
    /// Count the verdicts on these folders of lit tests, with one second for each function.
    #[arg(long, num_args = 1..)]
    lit: Vec<PathBuf>,
    /// Keep the files in this folder.
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

/// The share of `verdicts` that are among `wanted`, in percent.
fn share(verdicts: &[String], wanted: &[&str]) -> f64 {
    let count = verdicts
        .iter()
        .filter(|verdict| wanted.contains(&verdict.as_str()))
        .count();
    100.0 * count as f64 / verdicts.len() as f64
}

fn check(flags: &[&str], files: &[PathBuf; 2]) -> Result<(f64, Vec<String>)> {
    let (seconds, reports) = foldcheck(&[&["check"], flags].concat(), files)?;
    Ok((seconds, verdicts(&reports)))
}

/// `C += A B` on squares of this size. With `tiles`, the reduction runs over so many of them.
fn product(size: usize, tiles: Option<usize>) -> String {
    let ty = format!("memref<{size}x{size}xi32>");
    let mut loops = String::new();
    if let Some(tiles) = tiles {
        for (name, end) in [("i", size), ("j", size), ("k", size.min(tiles * TILE))] {
            loops += &format!("affine.for %{name}0 = 0 to {end} step {TILE} {{\n");
        }
    }
    for name in ["i", "j", "k"] {
        loops += &match tiles {
            None => format!("affine.for %{name} = 0 to {size} {{\n"),
            Some(_) => format!(
                "affine.for %{name} = affine_map<(d) -> (d)>(%{name}0) to min affine_map<(d) -> (d + {TILE}, {size})>(%{name}0) {{\n"
            ),
        };
    }
    let ends = "}".repeat(loops.lines().count());
    format!(
        "func.func @product(%A: {ty}, %B: {ty}, %C: {ty}) {{
{loops}%a = affine.load %A[%i, %k] : {ty}
%b = affine.load %B[%k, %j] : {ty}
%c = affine.load %C[%i, %j] : {ty}
%term = arith.muli %a, %b : i32
%sum = arith.addi %c, %term : i32
affine.store %sum, %C[%i, %j] : {ty}
{ends}
return
}}\n"
    )
}

fn write_pair(folder: &Path, name: &str, texts: [String; 2]) -> Result<[PathBuf; 2]> {
    let files = ["before", "after"].map(|side| folder.join(format!("{name}-{side}.mlir")));
    files
        .iter()
        .zip(texts)
        .try_for_each(|(file, text)| fs::write(file, text))?;
    Ok(files)
}

fn require_refuted(verdicts: &[String]) -> Result<()> {
    match verdicts.iter().all(|verdict| verdict == "refuted") {
        true => Ok(()),
        false => Err("a pair that differs was not refuted".into()),
    }
}

fn products(folder: &Path) -> Result<()> {
    println!("tiled integer products, with distinct arguments");
    for size in [64usize, 256] {
        for (title, tiles) in [
            ("whole", size.div_ceil(TILE)),
            ("no remainder", size / TILE),
        ] {
            let texts = [None, Some(tiles)].map(|tiles| product(size, tiles));
            let (seconds, verdicts) = check(
                &[DISTINCT],
                &write_pair(folder, &format!("product-{size}-{tiles}"), texts)?,
            )?;
            println!(
                "  {size:>4} {title:<14}{seconds:>7.2} s  {}",
                tally(&verdicts)
            );
            if tiles * TILE < size {
                require_refuted(&verdicts)?;
            }
        }
    }
    Ok(())
}

impl Arguments {
    fn nests(&self, folder: &Path) -> Result<()> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        // The two sides of the pairs that agree, and of those that differ.
        let mut texts: [[String; 2]; 2] = Default::default();
        for (number, mutation) in Mutation::ALL
            .into_iter()
            .cycle()
            .take(self.size)
            .enumerate()
        {
            let before = Nests::new(0, &mut random);
            let after = before.mutated(mutation, &mut random);
            let sides = &mut texts[usize::from(before.differs(&after, &[APART], &mut random))];
            for (text, nests) in sides.iter_mut().zip([before, after]) {
                *text += &nests.text(&format!("nests{number}"));
            }
        }
        println!(
            "{} pairs of nests on 6x6 buffers, with distinct arguments",
            self.size
        );
        for (title, texts) in ["agree", "differ"].into_iter().zip(texts) {
            let (seconds, verdicts) = check(&[DISTINCT], &write_pair(folder, title, texts)?)?;
            let each = 1000.0 * seconds / verdicts.len() as f64;
            println!("  {title:<8}{each:>7.1} ms a pair  {}", tally(&verdicts));
            if title == "differ" {
                require_refuted(&verdicts)?;
            }
        }
        Ok(())
    }

    fn kernels(&self, folder: &Path) -> Result<()> {
        let corpus = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/kernels/affine");
        let mut text = String::new();
        for entry in fs::read_dir(corpus)? {
            text += &fs::read_to_string(entry?.path())?;
        }
        let files = write_pair(folder, "kernels", [text, String::new()])?;
        for (title, flags) in [("any", &[][..]), ("distinct", &[DISTINCT])] {
            println!("affine kernels, with {title} arguments");
            for (title, pass) in KERNEL_PASSES {
                compile(&self.mlir_opt, &[pass], &files[0], &files[1])?;
                let (seconds, verdicts) = check(flags, &files)?;
                let mean = seconds / verdicts.len() as f64;
                println!("  {title:<12}{mean:>7.2} s a kernel  {}", tally(&verdicts));
            }
        }
        Ok(())
    }

    fn lit(&self) -> Result<()> {
        let (seconds, reports) = foldcheck(
            &["lit", "--timeout=1s", "--tool", &self.mlir_opt],
            &self.lit,
        )?;
        println!("lit tests, in {seconds:.0} s");
        let accepted = reports
            .iter()
            .filter(|report| !report["reason"].to_string().contains("the tool rejects it"));
        let changed = accepted.clone().filter(|report| report["changed"] == true);
        for (title, verdicts) in [
            ("accepted", verdicts(accepted)),
            ("changed", verdicts(changed)),
        ] {
            let decided = share(&verdicts, &["proved", "refuted", "disputed"]);
            let covered = decided + share(&verdicts, &["tested"]);
            let count = verdicts.len();
            println!(
                "  {count:>5} {title:<9}{decided:>5.1}% decided {covered:>5.1}% or tested  {}",
                tally(&verdicts)
            );
        }
        Ok(())
    }

    fn run(&self) -> Result<()> {
        let scratch = tempfile::tempdir()?;
        let folder = self.keep.as_deref().unwrap_or(scratch.path());
        fs::create_dir_all(folder)?;
        let is_default = self.parts.is_empty() && self.lit.is_empty();
        for part in if is_default {
            Part::value_variants()
        } else {
            &self.parts
        } {
            match part {
                Part::Nests => self.nests(folder)?,
                Part::Products => products(folder)?,
                Part::Kernels => self.kernels(folder)?,
            }
        }
        if self.lit.is_empty() {
            Ok(())
        } else {
            self.lit()
        }
    }
}

fn main() -> ExitCode {
    processes::main(|| Arguments::parse().run())
}
