//! The interpreter gives what compiled code gives, on inputs with a defined result.
//!
//! Inputs are passed at run time, because lowering runs the compiler's folds on constants.

use std::collections::BTreeMap;
use std::process::Command;
use std::time::Duration;

use foldcheck_dialects::standard;
use foldcheck_generate::{Generator, Profile};
use foldcheck_hunt::runner::{Call, Floats, lowering, runner_library};
use foldcheck_ir::{Module, Op, PrintOptions, parse_and_verify, print_op};
use foldcheck_numbers::{Bits, FloatFormat};
use foldcheck_proptests::nests::{Nests, driver};
use foldcheck_proptests::{cases, seed};
use foldcheck_semantics::{
    Assumptions, Concrete, Element, Interpreter, Program, Semantics, Values,
};
use foldcheck_tool::process::{self, Caps};

use crate::generated::{control_flow_programs, profile_for_mlir_22};
use crate::tools::{Answer, MLIR_OPT, opt_each};

const RUNNER: &str = "mlir-runner-22";
/// Only the plain lowerings are used, since the passes that expand an op have faults of their own.
const LOWERED_OPS: &str = "memref< affine.linearize_index";
/// On processors with these features, LLVM flushes subnormal `bf16` values that only pass through
/// a block argument, and crashes on some vectors of `i1`.
const WITHOUT_AVX_512: &str = "--mattr=-avx512f,-avx512bf16,-avxneconvert";
const INPUTS_TRIED: usize = 12;
const INPUTS_RUN: usize = 4;
const PROGRAMS_PER_RUN: usize = 50;

/// A program, as functions and the lines of `main` that call it, and what those must print.
struct Case {
    functions: String,
    callers: String,
    calls: String,
    expected: String,
}

fn random_value(element: Element, random: &mut fastrand::Rng) -> Bits {
    let width = element.width();
    match (random.u8(..4), element) {
        (0, _) => Bits::from_u128(width, random.u128(..)),
        (1, Element::Float(format)) => format.convert_from_f64(f64::from(random.i8(..)) / 8.0).bits,
        (_, Element::Float(format)) => random.choice(format.corners()).unwrap(),
        (1, _) => random.choice(Bits::corners(width)).unwrap(),
        _ => Bits::from_i64(width, random.i64(-2..8)),
    }
}

impl Case {
    /// `None` if no input that was tried has a defined result.
    fn new(program: &Program<'_>, function: Op, random: &mut fastrand::Rng) -> Option<Case> {
        let (module, assumptions) = (program.module(), Assumptions::with_index_width(64));
        let (inputs, _) = module.function_signature(function)?;
        let defined = (0..INPUTS_TRIED).filter_map(|run| {
            let lanes = |&ty| {
                let lanes = program.layout(ty, assumptions).unwrap().lanes();
                lanes.map(|lane| Some(random_value(lane, random))).collect()
            };
            let values: Vec<Concrete> = inputs.iter().map(lanes).collect();
            let mut brief = Interpreter::new(program, assumptions).with_fuel(5000);
            brief.run(function, &values).ok()?;
            let input = Values {
                values,
                globals: Vec::new(),
                vscale: 1,
                events: None,
            };
            let name = format!("{}_run{run}", module.symbol_name(function)?);
            Some((
                Call::new(program, function, &input, &name, Floats::Bits)?,
                name,
            ))
        });
        let mut case = Case {
            functions: text_with_callees(program, function),
            callers: String::new(),
            calls: String::new(),
            expected: String::new(),
        };
        for (call, name) in defined.take(INPUTS_RUN) {
            case.callers += &call.text;
            case.calls += &format!("func.call @{name}() : () -> ()\n");
            case.expected += &call.expected;
        }
        (!case.expected.is_empty()).then_some(case)
    }
}

fn text_with_callees(program: &Program<'_>, function: Op) -> String {
    let module = program.module();
    let functions = program
        .reachable_ops(function)
        .into_iter()
        .filter(|&op| module.function_signature(op).is_some());
    functions
        .map(|op| print_op(module, op, &PrintOptions::default()) + "\n")
        .collect()
}

pub fn output_of(program: &str, arguments: &[&str], input: &[u8]) -> Result<Vec<u8>, String> {
    let mut command = Command::new(program);
    command.args(arguments);
    let caps = Caps {
        silence: Duration::MAX,
        time: Duration::from_secs(20),
        memory: 2 << 30,
        output: 1 << 28,
    };
    let finished =
        process::run(command, input, caps).unwrap_or_else(|error| panic!("{program}: {error}"));
    if finished.status.is_ok_and(|status| status.success()) {
        return Ok(finished.stdout);
    }
    let errors = String::from_utf8_lossy(&finished.stderr);
    Err(format!(
        "{program} ended with {:?}: {}",
        finished.status,
        errors.lines().next().unwrap_or_default()
    ))
}

/// What the `main` of `text` prints once `lowering` has run on it.
pub fn printed_by(text: &str, lowering: &[&str]) -> Result<String, String> {
    let lowered = output_of(MLIR_OPT, lowering, text.as_bytes())?;
    let library = runner_library(RUNNER).expect("mlir-runner-22 is on the path");
    let library = format!("--shared-libs={}", library.display());
    let flags = ["--entry-point-result=void", WITHOUT_AVX_512, &library];
    Ok(String::from_utf8(output_of(RUNNER, &flags, &lowered)?).unwrap())
}

/// Compiles and runs the cases together, and says how the output differs from what they expect.
fn run(lowering: &[&str], cases: &[Case]) -> Result<(), String> {
    let all = |part: fn(&Case) -> &str| String::from_iter(cases.iter().map(part));
    let functions = all(|case| &case.functions) + &all(|case| &case.callers);
    let text = format!(
        "{functions}func.func @main() {{\n{}return\n}}",
        all(|case| &case.calls)
    );
    let (printed, expected) = (printed_by(&text, lowering)?, all(|case| &case.expected));
    assert_eq!(printed.lines().count(), expected.lines().count());
    match printed
        .lines()
        .zip(expected.lines())
        .find(|(printed, expected)| printed != expected)
    {
        Some((printed, expected)) => Err(format!("a value is {printed}, not {expected}")),
        None => Ok(()),
    }
}

/// Finds the cases that fail by themselves.
fn bisect<'a>(lowering: &[&str], cases: &'a [Case], failures: &mut Vec<(&'a Case, String)>) {
    let Err(reason) = run(lowering, cases) else {
        return;
    };
    if let [case] = cases {
        return failures.push((case, reason));
    }
    let known = failures.len();
    cases
        .chunks(cases.len().div_ceil(2))
        .for_each(|half| bisect(lowering, half, failures));
    assert!(failures.len() > known, "only when run together: {reason}");
}

/// What kept MLIR from turning every op into LLVM's.
fn obstacle(answer: &Answer) -> Option<&str> {
    let dialects = [
        "arith.", "math.", "vector.", "affine.", "index.", "ub.", "builtin.", "memref.",
    ];
    let is_op = |word: &&str| dialects.iter().any(|dialect| word.starts_with(dialect));
    match answer {
        Answer::Printed(text) => text.split_whitespace().find(is_op),
        Answer::Refused => Some("an error"),
        Answer::Crashed => Some("a crash"),
    }
}

/// An op that MLIR 22 is known to compile wrongly at times, a part of the symptom, and the cause.
const KNOWN_FAULTS: &[(&str, &str, &str)] = &[
    (
        "math.fpowi",
        "POWI",
        "LLVM takes only an exponent of 32 bits",
    ),
    (
        "cf.switch",
        "wait_status(11)",
        "translation crashes while connecting block arguments",
    ),
    (
        "scf.index_switch",
        "Duplicate",
        "the lowering cuts the cases to 32 bits",
    ),
    (
        "scf.index_switch",
        "value",
        "the lowering cuts the selector and the cases to 32 bits",
    ),
    (
        "index.ceildivs",
        "value",
        "the lowering is wrong for the smallest dividend",
    ),
];

/// `first` are the passes that the functions need before the usual lowering.
pub fn check(first: &[&str], semantics: &Semantics, module: &Module, functions: &[Op]) {
    let lowering = [first, &lowering(LOWERED_OPS)].concat();
    let program = Program::new(module, semantics);
    let mut random = fastrand::Rng::with_seed(seed());
    let mut cases: Vec<Case> = functions
        .iter()
        .filter_map(|&function| Case::new(&program, function, &mut random))
        .collect();
    let defined = cases.len();
    let texts: Vec<String> = cases.iter().map(|case| case.functions.clone()).collect();
    let mut lowered = texts
        .chunks(PROGRAMS_PER_RUN)
        .flat_map(|chunk| opt_each(MLIR_OPT, &lowering, chunk));
    let mut obstacles = BTreeMap::new();
    cases.retain(|_| {
        let answer = lowered.next().unwrap();
        obstacle(&answer)
            .map(|name| *obstacles.entry(name.to_owned()).or_insert(0) += 1)
            .is_none()
    });
    let mut failures = Vec::new();
    cases
        .chunks(PROGRAMS_PER_RUN)
        .for_each(|chunk| bisect(&lowering, chunk, &mut failures));

    let mut exceptions = BTreeMap::new();
    for (case, reason) in &failures {
        let fault = KNOWN_FAULTS
            .iter()
            .find(|(op, symptom, _)| case.functions.contains(op) && reason.contains(symptom));
        println!("{reason} ({fault:?})\n{}{}", case.functions, case.callers);
        *exceptions.entry(fault).or_insert(0) += 1;
    }
    println!(
        "{} programs; {defined} gave a defined result; MLIR lowered {} of those, and stopped at {obstacles:?}; exceptions: {exceptions:#?}",
        functions.len(),
        cases.len()
    );
    assert!(
        !exceptions.contains_key(&None),
        "the interpreter and the runner differ"
    );
    // A wrong meaning for one of those ops would fail far more often than their rare faults do.
    assert!(failures.len() * 50 <= cases.len(), "too many exceptions");
    assert!(
        cases.len() * 2 > functions.len(),
        "too few programs were compared"
    );
}

pub fn runnable(semantics: &Semantics) -> Profile {
    let registry = semantics.registry();
    let mut profile = profile_for_mlir_22(semantics).only_ops(registry, |def| {
        !matches!(def.dialect(), "test" | "complex") && !def.name.contains("scaling")
    });
    profile.tensors = false;
    // Most other shapes have ops with no lowering.
    profile.shapes.retain(|shape| matches!(shape.len(), 1 | 2));
    profile.widths.retain(|&(width, _)| width > 0);
    let native = [
        FloatFormat::F16,
        FloatFormat::BF16,
        FloatFormat::F32,
        FloatFormat::F64,
    ];
    profile
        .formats
        .retain(|(format, _)| native.contains(format));
    // Fast-math results may differ, and a rounding mode is ignored when the code runs.
    let loose = profile
        .ops
        .iter()
        .flat_map(|&(kind, _)| [(kind, "fastmath"), (kind, "roundingmode")]);
    profile.omitted_properties.extend(loose);
    profile
}

#[test]
fn the_interpreter_matches_the_runner_on_each_kind_of_op() {
    let semantics = standard();
    let generator = Generator::new(&semantics.context(), &runnable(&semantics));
    let module = generator.batch(seed(), cases(500) as usize);
    let functions: Vec<Op> = module
        .ops(module.body())
        .filter(|&function| module.is_public(function))
        .collect();
    check(&[], &semantics, &module, &functions);
}

#[test]
fn the_interpreter_matches_the_runner_on_branches_and_loops() {
    let semantics = standard();
    let (module, functions) =
        control_flow_programs(&semantics, &runnable(&semantics), cases(250) as usize);
    check(&[], &semantics, &module, &functions);
}

/// The drivers place the arguments by their inputs, so most runs have them overlap.
#[test]
fn the_interpreter_matches_the_runner_on_nests_over_views() {
    let (semantics, mut random) = (standard(), fastrand::Rng::with_seed(seed()));
    let program = |number| {
        let name = format!("nests{number}");
        Nests::new(2, &mut random).text(&name) + &driver(&name)
    };
    let text: String = (0..cases(50)).map(program).collect();
    let module = parse_and_verify(&semantics.context(), "nests", &text).unwrap();
    let drivers = Vec::from_iter(module.ops(module.body()).skip(1).step_by(2));
    check(&[], &semantics, &module, &drivers);
}
