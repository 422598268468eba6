//! The LLVM dialect: the interpreter against `mlir-runner`, and the reader against each release.

use foldcheck_dialects::standard;
use foldcheck_generate::Generator;
use foldcheck_ir::{Module, Op, PrintOptions, parse_and_verify, print, print_op};
use foldcheck_proptests::{cases, seed};
use foldcheck_semantics::Program;

use crate::runner::{check, output_of, runnable};
use crate::tools::{Answer, MLIR_OPT, opt_each};

const PROGRAMS: &str = include_str!("../../../corpus/llvm/programs.mlir");
const TO_LOWER: &str = include_str!("../../../corpus/llvm/to-lower.mlir");

/// These leave the functions as they are, so that they can be called with the same arguments.
const LOWER_BODIES: [&str; 5] = [
    "--convert-vector-to-llvm",
    "--convert-math-to-llvm",
    "--convert-arith-to-llvm",
    "--convert-ub-to-llvm",
    "--reconcile-unrealized-casts",
];

fn functions_with_bodies(program: &Program<'_>) -> Vec<Op> {
    let module = program.module();
    let functions = module.ops(module.body());
    functions
        .filter(|&op| !program.is_declaration(op))
        .collect()
}

#[test]
fn the_interpreter_matches_the_runner_on_lowered_programs() {
    let semantics = standard();
    let context = semantics.context();
    let mut profile = runnable(&semantics)
        .only_dialects(semantics.registry(), &["arith", "math", "vector", "ub"]);
    profile = profile.only_ops(semantics.registry(), |def| def.name != "math.fpowi");
    profile.index = false;
    profile.shapes.retain(|shape| shape.len() == 1);
    let generated = Generator::new(&context, &profile).batch(seed(), cases(500) as usize);
    let texts: Vec<String> = generated
        .ops(generated.body())
        .map(|function| print_op(&generated, function, &PrintOptions::default()))
        .collect();
    let mut lowered = String::new();
    for answer in texts
        .chunks(50)
        .flat_map(|chunk| opt_each(MLIR_OPT, &LOWER_BODIES, chunk))
    {
        let Answer::Printed(text) = answer else {
            continue;
        };
        let module = parse_and_verify(&context, "lowered", &text).unwrap();
        let is_lowered = |op| {
            ["llvm.", "func."]
                .iter()
                .any(|prefix| module.op_name(op).starts_with(prefix))
        };
        for function in module
            .ops(module.body())
            .filter(|&op| module.walk(op).all(is_lowered))
        {
            lowered += &(print_op(&module, function, &PrintOptions::default()) + "\n");
        }
    }
    let module = parse_and_verify(&context, "lowered", &lowered).unwrap();
    let functions: Vec<Op> = module.ops(module.body()).collect();
    assert!(2 * functions.len() > texts.len(), "too few were lowered");
    check(&[], &semantics, &module, &functions);
}

#[test]
fn the_interpreter_matches_the_runner_on_memory_and_intrinsics() {
    let semantics = standard();
    let module = parse_and_verify(&semantics.context(), "programs", PROGRAMS).unwrap();
    for function in functions_with_bodies(&Program::new(&module, &semantics)) {
        check(&[], &semantics, &module, &[function]);
    }
}

#[test]
fn both_forms_of_each_release_are_read_alike() {
    let semantics = standard();
    let context = semantics.context();
    let old = [
        "--convert-vector-to-llvm",
        "--convert-memref-to-llvm",
        "--convert-math-to-llvm",
        "--convert-func-to-llvm",
    ];
    let new = ["--convert-vector-to-llvm", "--convert-to-llvm"];
    let runs: [(&str, &[&str], &str); 5] = [
        ("mlir-opt-16", &old, TO_LOWER),
        ("mlir-opt-19", &new, TO_LOWER),
        (MLIR_OPT, &new, TO_LOWER),
        (MLIR_OPT, &[], PROGRAMS),
        (
            "iree-opt",
            &[],
            &PROGRAMS[..PROGRAMS.find("func.func @masks").unwrap()],
        ),
    ];
    for (tool, passes, input) in runs {
        let read = |form: &[&str]| -> Module {
            let printed = output_of(tool, &[passes, form].concat(), input.as_bytes()).unwrap();
            let text = String::from_utf8(printed).unwrap();
            parse_and_verify(&context, tool, &text).unwrap_or_else(|error| panic!("{error}"))
        };
        let [custom, generic] = [&[][..], &["--mlir-print-op-generic"]].map(read);
        assert!(
            generic
                .walk(generic.root())
                .all(|op| generic.def(op).is_some())
        );
        let [custom, generic] =
            [custom, generic].map(|module| print(&module, &PrintOptions::default()));
        // Release 16 writes the type of an allocation only in that of its result.
        let lines = custom.lines().zip(generic.lines());
        let differing: Vec<_> = lines
            .filter(|(a, b)| a != b && !(tool == "mlir-opt-16" && a.contains("llvm.alloca")))
            .collect();
        assert!(differing.is_empty(), "{tool}: {differing:#?}");
    }
}
