//! The tensor ops against the real compiler's syntax, and the interpreter against compiled code.

use arbitrary::Unstructured;
use foldcheck_generate::specimen::text_of;
use foldcheck_generate::{BYTES_PER_FUNCTION, Generator};
use foldcheck_hunt::runner::{Call, Floats, lowering};
use foldcheck_ir::{Module, PrintOptions, Type, print};
use foldcheck_proptests::{cases, recipe_families, seed};
use foldcheck_semantics::{Assumptions, Input, InputTypes, Program, Semantics};

use crate::runner::printed_by;
use crate::syntax_corpus::{corpus, read};
use crate::tools::{Answer, MLIR_OPT, opt_each};

const FAMILIES: [&str; 7] = [
    "tensor-slices",
    "tensor-reshapes",
    "tensor-loops",
    "in-place-updates",
    "linalg-on-tensors",
    "named-linalg-ops",
    "linalg-on-buffers",
];
const CASES_PER_RUN: usize = 30;

/// This skips the analysis of what may be updated in place, which miscompiles some programs.
const BUFFERIZE: &str = "--one-shot-bufferize=bufferize-function-boundaries copy-before-write";

/// A generated function with a caller that prints its results.
struct Case {
    text: String,
    caller: String,
    expected: String,
}

impl Case {
    /// `None` if the function takes dynamic sizes, or gives nothing that is fixed.
    fn new(
        semantics: &Semantics,
        generator: &Generator,
        name: &str,
        random: &mut fastrand::Rng,
    ) -> Option<Case> {
        let (context, mut bytes) = (generator.context(), [0; BYTES_PER_FUNCTION]);
        let mut module = Module::new(context);
        random.fill(&mut bytes);
        let function = generator.function(&mut module, name, &mut Unstructured::new(&bytes));
        let literal = |&ty: &Type| match context.is_shaped(ty) {
            true => context
                .element_count(ty)
                .map(|_| format!("count({})", random.u8(..9))),
            false if ty == Type::I1 => Some(random.bool().to_string()),
            false if context.float_format(ty).is_some() => Some(format!("{}.0", random.u8(..9))),
            false => Some(random.u8(..100).to_string()),
        };
        let literals = module.function_signature(function)?.0.iter().map(literal);
        let literals: Vec<String> = literals.collect::<Option<_>>()?;

        let program = Program::new(&module, semantics);
        let types = InputTypes::of(&program, function, Assumptions::with_index_width(64)).ok()?;
        let input = Input::parse(literals.iter().map(String::as_str), &types).ok()?;
        let caller = format!("{name}_caller");
        let call = Call::new(
            &program,
            function,
            &input.values(&types),
            &caller,
            Floats::Bits,
        )?;
        Some(Case {
            text: text_of(&module) + &call.text,
            caller,
            expected: call.expected,
        })
    }
}

/// Whether the cases, compiled together, print what the interpreter gave.
fn agree(cases: &[Case], lowering: &[&str]) -> bool {
    let all = |part: &dyn Fn(&Case) -> String| String::from_iter(cases.iter().map(part));
    let calls = all(&|case| format!("call @{}() : () -> ()\n", case.caller));
    let text = all(&|case| case.text.clone()) + &format!("func.func @main() {{\n{calls}return\n}}");
    printed_by(&text, lowering) == Ok(all(&|case| case.expected.clone()))
}

#[test]
fn programs_on_tensors_run_as_they_are_interpreted() {
    let semantics = foldcheck_dialects::standard();
    let (families, mut random) = (
        recipe_families(&semantics),
        fastrand::Rng::with_seed(seed()),
    );
    for name in FAMILIES {
        let (_, profile) = families.iter().find(|(family, _)| family == name).unwrap();
        let generator = Generator::new(&semantics.context(), profile);
        let case = |number| Case::new(&semantics, &generator, &format!("f{number}"), &mut random);
        let mut all = Vec::from_iter((0..cases(30)).filter_map(case));

        // The passes refuse some programs, and leave others only partly lowered.
        let texts = Vec::from_iter(all.iter().map(|case| case.text.clone()));
        let mut lowering = lowering(&texts.concat());
        for flag in lowering
            .iter_mut()
            .filter(|flag| flag.starts_with("--one-shot-bufferize"))
        {
            *flag = BUFFERIZE;
        }
        let is_lowered = |text: &str| !text.contains("unrealized_conversion_cast");
        let mut answers = opt_each(MLIR_OPT, &lowering, &texts).into_iter();
        all.retain(|_| matches!(answers.next(), Some(Answer::Printed(text)) if is_lowered(&text)));
        assert!(all.len() >= 8, "only {} of {name} can be run", all.len());

        let mut batches = all.chunks(CASES_PER_RUN);
        if let Some(batch) = batches.find(|batch| !agree(batch, &lowering)) {
            let wrong = batch.chunks(1).find(|case| !agree(case, &lowering));
            let Case { text, expected, .. } = &wrong.expect("they fail only together")[0];
            panic!("{text}\nshould print\n{expected}");
        }
    }
}

#[test]
fn tensor_ops_pass_through_the_compilers_unchanged() {
    let context = foldcheck_dialects::standard().context();
    let ours = |text: &str, options| print(&read(&context, text).unwrap(), &options);
    let inputs = Vec::from_iter(
        corpus(&["tensors"], "valid")
            .iter()
            .map(|input| ours(input, PrintOptions::default())),
    );
    for tool in [MLIR_OPT, "iree-opt"] {
        for flags in [&[][..], &["--mlir-print-op-generic"]] {
            for (input, answer) in inputs.iter().zip(opt_each(tool, flags, &inputs)) {
                let Answer::Printed(theirs) = answer else {
                    panic!("{tool} refused: {input}");
                };
                assert_eq!(
                    ours(&theirs, PrintOptions::GENERIC),
                    ours(input, PrintOptions::GENERIC)
                );
            }
        }
    }
    let answers = opt_each(MLIR_OPT, &[], &corpus(&["tensors"], "invalid"));
    assert!(answers.iter().all(|answer| *answer == Answer::Refused));
}
