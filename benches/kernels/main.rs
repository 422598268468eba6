//! How many float kernels and loops are proved, at what cost beside mlir-opt, and how many planted
//! faults are caught.
//!
//! `cargo bench -p foldcheck-benches --bench kernels -- --help` lists the options. It fails if a
//! fault that the interpreter can show is proved.

mod generate;
#[path = "../processes.rs"]
mod processes;
mod witness;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Parser;

use generate::{Family, Fault, Kernel};
use processes::{Result, check, compile, tally};

/// Each family with its title and its passes. Faults go through the first.
const FAMILIES: [(Family, &str, &[&str]); 2] = [
    (
        Family::Float,
        "float kernels",
        &["--canonicalize", "--cse", "--sccp"],
    ),
    (
        Family::Loop,
        "loops",
        &["--convert-scf-to-cf", "--scf-for-to-while"],
    ),
];

const FAULTS: [Fault; 4] = [
    Fault::ChangedConstant,
    Fault::SwappedOperands,
    Fault::DroppedFlag,
    Fault::OneTripMore,
];

/// The kernels in one file. The best and worst ratios are those of files.
const KERNELS_PER_FILE: usize = 12;

#[derive(Parser)]
struct Arguments {
    /// How many kernels of each family to make.
    #[arg(long, default_value_t = 120)]
    size: usize,
    #[arg(long, default_value_t = 1)]
    seed: u64,
    #[arg(long, default_value = "mlir-opt-22")]
    mlir_opt: String,
    /// For checking one kernel.
    #[arg(long, default_value = "5s")]
    timeout: String,
    /// Keep the files in this folder.
    #[arg(long)]
    keep: Option<PathBuf>,
    /// Passed by cargo.
    #[arg(long, hide = true)]
    bench: bool,
}

fn write<'a>(path: &Path, kernels: impl IntoIterator<Item = &'a Kernel>) -> Result<()> {
    let text = |(number, kernel): (usize, &Kernel)| kernel.text(&format!("k{number}"));
    Ok(fs::write(
        path,
        kernels
            .into_iter()
            .enumerate()
            .map(text)
            .collect::<String>(),
    )?)
}

impl Arguments {
    fn time_pass(&self, kernels: &[Kernel], pass: &str, folder: &Path) -> Result<()> {
        let (mut compiling, mut checking, mut ratios, mut verdicts) =
            (0.0, 0.0, Vec::new(), Vec::new());
        for (number, kernels) in kernels.chunks(KERNELS_PER_FILE).enumerate() {
            let [before, after] =
                ["", pass].map(|suffix| folder.join(format!("{number}{suffix}.mlir")));
            write(&before, kernels)?;
            let compiled = compile(&self.mlir_opt, &[pass], &before, &after)?;
            let (checked, more) = check(&before, &after, &self.timeout)?;
            (compiling, checking) = (compiling + compiled, checking + checked);
            ratios.push(checked / compiled);
            verdicts.extend(more);
        }
        ratios.sort_by(f64::total_cmp);
        let proved = verdicts
            .iter()
            .filter(|verdict| *verdict == "proved")
            .count();
        println!(
            "  {pass:<22}{:>6.1}%{checking:>10.2} s{compiling:>8.2} s{:>8.2}x{:>8.2}x{:>8.2}x  {}",
            100.0 * proved as f64 / verdicts.len() as f64,
            checking / compiling,
            ratios[0],
            ratios[ratios.len() - 1],
            tally(&verdicts)
        );
        Ok(())
    }

    /// Gives how many of the faults that the interpreter shows were proved.
    fn plant(&self, kernels: &[Kernel], fault: Fault, pass: &str, folder: &Path) -> Result<usize> {
        let mut random = fastrand::Rng::with_seed(self.seed);
        let plant = |kernel: &Kernel| {
            let faulty = kernel.with_fault(fault, &mut random)?;
            Some(match fault {
                Fault::DroppedFlag => [faulty, kernel.clone()],
                _ => [kernel.clone(), faulty],
            })
        };
        let pairs: Vec<[Kernel; 2]> = kernels.iter().filter_map(plant).collect();
        if pairs.is_empty() {
            return Ok(0);
        }
        let [before, source, after] =
            ["before", "source", "after"].map(|side| folder.join(format!("{fault:?}-{side}.mlir")));
        write(&before, pairs.iter().map(|[before, _]| before))?;
        write(&source, pairs.iter().map(|[_, source]| source))?;
        compile(&self.mlir_opt, &[pass], &source, &after)?;
        let (seconds, verdicts) = check(&before, &after, &self.timeout)?;
        let differs = witness::differences(&before, &after, &mut random)?;
        let with = |is_shown| {
            verdicts
                .iter()
                .zip(&differs)
                .filter(move |(_, differs)| **differs == is_shown)
                .map(|(verdict, _)| verdict)
        };
        let count = |wanted: &str| with(true).filter(|verdict| *verdict == wanted).count();
        let shown = with(true).count();
        println!(
            "  {:<22}{:>7}{shown:>7}{:>9}{:>8}{seconds:>8.2} s  {}",
            format!("{fault:?}"),
            pairs.len(),
            count("refuted"),
            count("proved"),
            tally(with(false))
        );
        Ok(count("proved"))
    }

    fn run(&self) -> Result<()> {
        if self.size == 0 {
            return Err("--size must be at least 1".into());
        }
        let scratch = tempfile::tempdir()?;
        let (mut random, mut false_proofs) = (fastrand::Rng::with_seed(self.seed), 0);
        for (family, title, passes) in FAMILIES {
            let folder = self
                .keep
                .as_deref()
                .unwrap_or(scratch.path())
                .join(title.replace(' ', "-"));
            fs::create_dir_all(&folder)?;
            let kernels: Vec<Kernel> = (0..self.size)
                .map(|_| Kernel::new(family, &mut random))
                .collect();
            let title = format!("{} {title}", self.size);
            println!("{title:<24} proved   foldcheck  mlir-opt    total     best    worst");
            for pass in passes {
                self.time_pass(&kernels, pass, &folder)?;
            }
            println!(
                "  {:<22}planted  shown  refuted  proved       CPU  those not shown",
                "fault"
            );
            for fault in FAULTS {
                false_proofs += self.plant(&kernels, fault, passes[0], &folder)?;
            }
        }
        match false_proofs {
            0 => Ok(()),
            count => Err(format!("{count} faults that the interpreter shows were proved").into()),
        }
    }
}

fn main() -> ExitCode {
    processes::main(|| Arguments::parse().run())
}
