//! The commands that lower a program to the LLVM dialect and run it.

use std::path::PathBuf;

use foldcheck_tool::shell_line;

use super::{EXPECTED, PROGRAM};

/// The first release whose runner has this name, and reads all that a [call](super::Call) uses.
const FIRST_RELEASE: u32 = 20;

const RUNNER_FLAGS: &str = "-O0 --entry-point-result=void";

/// No pass lowers these ops, so a program with one has this script added.
pub const DECOMPOSED_OPS: [&str; 3] = ["linalg.pack", "linalg.unpack", "linalg.softmax"];
pub const DECOMPOSITION: &str = r#"module attributes {transform.with_named_sequence} {
  transform.named_sequence @decompose_for_runner(%root: !transform.any_op {transform.readonly}) {
    %softmax = transform.structured.match ops{["linalg.softmax"]} in %root : (!transform.any_op) -> !transform.any_op
    %0 = transform.structured.decompose_interface %softmax : (!transform.any_op) -> !transform.any_op
    %pack = transform.structured.match ops{["linalg.pack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.pack">
    %1:3 = transform.structured.lower_pack %pack : (!transform.op<"linalg.pack">)
      -> (!transform.op<"tensor.pad">, !transform.op<"tensor.expand_shape">, !transform.op<"linalg.transpose">)
    %unpack = transform.structured.match ops{["linalg.unpack"]} in %root : (!transform.any_op) -> !transform.op<"linalg.unpack">
    %2:4 = transform.structured.lower_unpack %unpack : (!transform.op<"linalg.unpack">)
      -> (!transform.op<"tensor.empty">, !transform.op<"linalg.transpose">, !transform.op<"tensor.collapse_shape">, !transform.op<"tensor.extract_slice">)
    transform.yield
  }
}
"#;

/// The passes that lower a program, in order. A row is used if the program has one of its words, so
/// that the command is short and meets few other faults.
const LOWERING: &[(&[&str], &[&str])] = &[
    (
        &[DECOMPOSITION],
        &["--transform-interpreter=entry-point=decompose_for_runner"],
    ),
    (
        &["transform."],
        &["--test-transform-dialect-erase-schedule"],
    ),
    (
        &["tensor<"],
        &[
            "--convert-elementwise-to-linalg",
            "--one-shot-bufferize=bufferize-function-boundaries",
        ],
    ),
    (
        &["bufferization."],
        &[
            "--bufferization-lower-deallocations",
            "--convert-bufferization-to-memref",
        ],
    ),
    (&["tensor<", "linalg."], &["--convert-linalg-to-loops"]),
    (&["scf.forall"], &["--scf-forall-to-for"]),
    (&["vector.mask"], &["--lower-vector-mask"]),
    (&["vector.scan"], &["--test-vector-scan-lowering"]),
    (
        &["vector.multi_reduction"],
        &["--lower-vector-multi-reduction"],
    ),
    (
        &["vector.transfer_"],
        &["--convert-vector-to-scf=full-unroll"],
    ),
    (&["memref.realloc"], &["--expand-realloc"]),
    (&["memref.reshape"], &["--memref-expand"]),
    (&["tensor<", "memref<"], &["--expand-strided-metadata"]),
    (&["linearize_index"], &["--affine-expand-index-ops"]),
    (&["tensor<", "memref<", "affine."], &["--lower-affine"]),
    (&["complex."], &["--convert-complex-to-standard"]),
    (&["math.ipowi", "math.fpowi"], &["--convert-math-to-funcs"]),
    (&[""], &["--convert-vector-to-llvm", "--convert-scf-to-cf"]),
    (
        &["math.", "complex."],
        &["--convert-math-to-llvm", "--convert-math-to-libm"],
    ),
    (
        &[""],
        &["--convert-to-llvm", "--reconcile-unrealized-casts"],
    ),
];

/// The flags with which `mlir-opt` lowers programs with the ops of `text`.
pub fn lowering(text: &str) -> Vec<&'static str> {
    let rows = LOWERING
        .iter()
        .filter(|(words, _)| words.iter().any(|word| text.contains(word)));
    rows.flat_map(|(_, flags)| flags.iter().copied()).collect()
}

/// The files in the folders of `PATH`.
fn installed() -> impl Iterator<Item = PathBuf> {
    let folders = Vec::from_iter(std::env::split_paths(
        &std::env::var_os("PATH").unwrap_or_default(),
    ));
    let entries = folders
        .into_iter()
        .filter_map(|folder| folder.read_dir().ok());
    entries.flatten().flatten().map(|entry| entry.path())
}

/// The library with the printing functions of the runner called `runner`, which is installed beside it.
pub fn runner_library(runner: &str) -> Option<PathBuf> {
    let on_path = installed().find(|path| path.ends_with(runner));
    let runner = on_path.unwrap_or(runner.into()).canonicalize().ok()?;
    let libraries = runner
        .parent()?
        .with_file_name("lib")
        .read_dir()
        .ok()?
        .flatten();
    let is_wanted = |name: &str| name.starts_with("libmlir_c_runner_utils.");
    let wanted = libraries.filter(|file| file.file_name().to_str().is_some_and(is_wanted));
    wanted.map(|file| file.path()).min()
}

/// `mlir-opt` and `mlir-runner`: those beside `program` if it is a recent `mlir-opt`, and otherwise
/// the newest that are installed.
fn stock_tools(program: &str) -> [String; 2] {
    let release = |suffix: &str| match suffix {
        "" => Some(u32::MAX),
        _ => suffix
            .strip_prefix('-')?
            .parse()
            .ok()
            .filter(|&release| release >= FIRST_RELEASE),
    };
    let (folder, name) = program.split_at(program.rfind('/').map_or(0, |slash| slash + 1));
    let own = name
        .strip_prefix("mlir-opt")
        .filter(|suffix| release(suffix).is_some());
    let newest = || {
        let suffix = |path: PathBuf| {
            Some(
                path.file_name()?
                    .to_str()?
                    .strip_prefix("mlir-runner")?
                    .to_owned(),
            )
        };
        let suffixes = installed()
            .filter_map(suffix)
            .filter(|suffix| release(suffix).is_some());
        (
            "",
            suffixes
                .max_by_key(|suffix| release(suffix))
                .unwrap_or_default(),
        )
    };
    let (folder, suffix) = own.map_or_else(newest, |suffix| (folder, suffix.to_owned()));
    ["mlir-opt", "mlir-runner"].map(|tool| format!("{folder}{tool}{suffix}"))
}

/// What compiles and runs a program, each part quoted for a shell.
pub struct Steps {
    pass: String,
    opt: String,
    lowering: String,
    runner: String,
    library: String,
}

impl Steps {
    pub fn new(command: &[String], lowering: &[&str]) -> Self {
        let [opt, runner] = stock_tools(&command[0]);
        let library = runner_library(&runner).unwrap_or("libmlir_c_runner_utils.so".into());
        let [opt, runner, library] =
            [opt, runner, library.display().to_string()].map(|word| shell_line(&[word]));
        Self {
            pass: shell_line(command),
            lowering: lowering.join(" "),
            opt,
            runner,
            library,
        }
    }

    /// A line that runs the program without the pass, and one that runs it with.
    pub fn plain_lines(&self) -> String {
        let Self {
            pass,
            opt,
            lowering,
            runner,
            library,
        } = self;
        let run = format!("{runner} {RUNNER_FLAGS} --shared-libs={library}");
        format!("{opt} {PROGRAM} {lowering} | {run}\n{pass} < {PROGRAM} | {opt} {lowering} | {run}")
    }

    /// A script that does both on any machine, and compares what they print.
    pub fn script(&self) -> String {
        let Self {
            pass,
            opt,
            lowering,
            runner,
            ..
        } = self;
        format!(
            r#"#!/bin/sh
# Runs {PROGRAM} with and without the pass. Exits 1 if the pass leads to a wrong result, 0 if it
# does not, and 2 if the program cannot be compiled here.
here=$(dirname "$0")
[ -n "$MLIR_OPT" ] || MLIR_OPT={opt}
[ -n "$MLIR_RUNNER" ] || MLIR_RUNNER={runner}
runner=$(command -v "$MLIR_RUNNER") || {{ echo "not run: set MLIR_RUNNER to mlir-runner"; exit 2; }}
set -- "$(dirname "$(readlink -f "$runner")")"/../lib/libmlir_c_runner_utils.*
library=$1

pass() {{ {pass}; }}
lower() {{ "$MLIR_OPT" {lowering}; }}
run() {{ "$runner" {RUNNER_FLAGS} --shared-libs="$library"; }}

# Compiles the program with the command $1, and prints what it prints. Only a signal counts as an
# outcome, since any other failure means that it did not start.
try() {{
    code=$("$1" < "$here/{PROGRAM}") && code=$(printf '%s\n' "$code" | lower) || return 2
    printf '%s\n' "$code" | LLVM_DISABLE_SYMBOLIZATION=1 run
    status=$?
    if [ $status -gt 128 ]; then echo "died of signal $((status - 128))"; elif [ $status != 0 ]; then return 2; fi
}}

expected=$(cat "$here/{EXPECTED}")
without=$(try cat) || without="(it cannot be compiled)"
with=$(try pass) || {{ echo "not run: the output of the pass cannot be compiled"; exit 2; }}
printf 'expected:\n%s\nwithout the pass:\n%s\nwith the pass:\n%s\n' "$expected" "$without" "$with"
if [ "$with" = "$expected" ]; then echo "not shown: the result is right"; exit 0; fi
if [ "$without" = "$expected" ]; then echo "confirmed: only the pass gives a wrong result"; exit 1; fi
echo "wrong result, but the lowering alone does not give the right one either"
exit 1
"#
        )
    }
}
