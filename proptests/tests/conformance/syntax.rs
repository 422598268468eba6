//! We read what `mlir-opt` prints, it reads what we print, and we refuse what it refuses.

use std::sync::Arc;

use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Context, DiagnosticKind, PrintOptions, Source, print};
use foldcheck_proptests::{cases, seed};

use crate::syntax_corpus::{CMATH, chunks, corpus, damage, read, with_cmath};
use crate::tools::{Answer, MLIR_OPT, opt_each, run, upstream_files};

/// The folders of the corpus that use only standard dialects.
const STANDARD: &[&str] = &["syntax", "dialects"];
const GENERIC: &str = "--mlir-print-op-generic";

/// What the compiler says of input that we read on purpose, since it may come from a tool that
/// has more ops and dialects.
const ACCEPTED_ON_PURPOSE: [&str; 4] = [
    // It prints a negative 64-bit case as unsigned, and cannot read that back.
    "'cf.switch' integer value too large",
    "that does not allow unknown operations",
    "' is unknown",
    "unexpected 'resource' section",
];

fn complaint_about(input: &str) -> String {
    String::from_utf8_lossy(&run(MLIR_OPT, &["--allow-unregistered-dialect"], input).stderr)
        .into_owned()
}

fn context() -> Arc<Context> {
    foldcheck_dialects::standard().context()
}

fn printed(answers: Vec<Answer>) -> Vec<String> {
    let texts = answers.into_iter().filter_map(|answer| match answer {
        Answer::Printed(text) => Some(text),
        _ => None,
    });
    texts.collect()
}

fn upstream_chunks() -> Vec<String> {
    upstream_files()
        .iter()
        .flat_map(|path| chunks(&String::from_utf8_lossy(&std::fs::read(path).unwrap())))
        .collect()
}

#[track_caller]
fn assert_none(differences: impl Iterator<Item = String>, total: usize) {
    let differences: Vec<String> = differences.collect();
    assert!(total > 0, "nothing was compared");
    assert!(
        differences.is_empty(),
        "{} of {total} differ:\n{}",
        differences.len(),
        differences[..differences.len().min(40)].join("\n")
    );
}

fn first_difference(ours: &str, theirs: &str) -> Option<String> {
    let ours = ours.trim().lines().chain(["<end>"]);
    let theirs = theirs.trim().lines().chain(["<end>"]);
    ours.zip(theirs)
        // The compiler does not notice a splat of `complex<i1>`, and so prints it as it was written.
        .find(|(ours, theirs)| ours != theirs && !ours.contains("complex<i1>"))
        .map(|(ours, theirs)| format!("ours:   {ours}\ntheirs: {theirs}"))
}

#[test]
fn our_printing_is_the_compilers_to_the_letter() {
    let (context, inputs) = (context(), corpus(STANDARD, "valid"));
    for (flags, options) in [
        (&[][..], PrintOptions::default()),
        (&[GENERIC], PrintOptions::GENERIC),
    ] {
        let theirs = printed(opt_each(MLIR_OPT, flags, &inputs));
        assert_eq!(theirs.len(), inputs.len());
        let pairs = inputs.iter().zip(&theirs);
        let ours = |input| print(&read(&context, input).unwrap(), &options);
        let differences =
            pairs.filter_map(|(input, theirs)| first_difference(&ours(input), theirs));
        assert_none(differences, inputs.len());
    }
}

#[test]
fn the_compiler_refuses_our_invalid_files() {
    assert_eq!(
        printed(opt_each(MLIR_OPT, &[], &corpus(STANDARD, "invalid"))),
        [""; 0]
    );
}

#[test]
fn upstream_tests_lose_nothing_on_the_way_through_us() {
    let context = context();
    let originals = printed(opt_each(MLIR_OPT, &[GENERIC], &upstream_chunks()));
    let modules: Vec<_> = originals
        .iter()
        .map(|text| read(&context, text).unwrap())
        .collect();
    for options in [PrintOptions::default(), PrintOptions::GENERIC] {
        let ours: Vec<_> = modules
            .iter()
            .map(|module| print(module, &options))
            .collect();
        let returned = opt_each(MLIR_OPT, &[GENERIC], &ours);
        let differences =
            returned
                .iter()
                .zip(&originals)
                .zip(&ours)
                .filter_map(|((answer, original), ours)| match answer {
                    Answer::Printed(text) => first_difference(text, original),
                    _ => Some(complaint_about(ours)),
                });
        assert_none(differences, originals.len());
    }
}

#[test]
fn we_read_what_each_release_prints() {
    let (context, inputs) = (context(), upstream_chunks());
    for program in ["mlir-opt-16", "mlir-opt-19", MLIR_OPT] {
        for flags in [&[GENERIC][..], &[], &[GENERIC, "--mlir-print-debuginfo"]] {
            let texts = printed(opt_each(program, flags, &inputs));
            let errors = texts.iter().filter_map(|text| read(&context, text).err());
            let unexpected = errors.filter(|error| {
                !flags.is_empty() || error.kind() != DiagnosticKind::UnknownCustomOp
            });
            let messages = unexpected.map(|error| format!("{program}: {error:?}"));
            assert_none(messages, texts.len());
        }
    }
}

/// We and the compiler agree on which inputs are valid.
#[track_caller]
fn assert_agree(context: &Arc<Context>, inputs: &[String], answers: &[Answer]) {
    let disagreement = |(input, answer): (&String, &Answer)| match (read(context, input), answer) {
        (Ok(_), Answer::Refused) => {
            let complaint = complaint_about(input);
            (!ACCEPTED_ON_PURPOSE
                .iter()
                .any(|words| complaint.contains(words)))
            .then(|| format!("only we accept:\n{complaint}"))
        }
        (Err(error), Answer::Printed(_)) if error.message() != "a name must be UTF-8" => {
            Some(format!("only we refuse:\n{error:?}"))
        }
        _ => None,
    };
    let pairs = inputs.iter().zip(answers);
    assert_none(pairs.filter_map(disagreement), inputs.len());
}

#[test]
fn we_agree_on_damaged_programs() {
    let semantics = foldcheck_dialects::standard();
    let context = semantics.context();
    let generator = Generator::new(&context, &Profile::new(&semantics));
    let mut random = fastrand::Rng::with_seed(seed());
    let generated: Vec<_> = (0..cases(500))
        .map(|_| print(&generator.batch(random.u64(..), 1), &PrintOptions::GENERIC))
        .collect();
    let originals = [
        printed(opt_each(MLIR_OPT, &[], &generated)),
        printed(opt_each(MLIR_OPT, &[GENERIC], &generated)),
        vec![corpus(STANDARD, "valid"); cases(15) as usize].concat(),
    ]
    .concat();
    let damaged: Vec<_> = originals
        .iter()
        .flat_map(|text| [(); 3].map(|()| damage(text, &mut random)))
        .collect();
    let answers = opt_each(MLIR_OPT, &[], &damaged);
    assert!(answers.contains(&Answer::Refused) && !printed(answers.clone()).is_empty());
    assert_agree(&context, &damaged, &answers);
}

#[test]
fn we_agree_on_an_irdl_dialect() {
    let inputs = [corpus(&["irdl"], "valid"), corpus(&["irdl"], "invalid")].concat();
    let answers = opt_each(MLIR_OPT, &["--irdl-file", CMATH], &inputs);
    assert_eq!(
        printed(answers.clone()).len(),
        corpus(&["irdl"], "valid").len()
    );
    assert_agree(&with_cmath().context(), &inputs, &answers);
}

#[test]
fn dialects_from_tablegen_accept_upstream_tests() {
    const INCLUDE: &str = "/usr/lib/llvm-22/include";
    let mut registry = foldcheck_ir::Registry::new();
    for (dialect, file) in [
        ("arith", "Arith/IR/ArithOps"),
        ("scf", "SCF/IR/SCFOps"),
        ("tensor", "Tensor/IR/TensorOps"),
        ("memref", "MemRef/IR/MemRefOps"),
        ("cf", "ControlFlow/IR/ControlFlowOps"),
    ] {
        let arguments = [
            "--gen-dialect-irdl-defs",
            "-I",
            INCLUDE,
            "--dialect",
            dialect,
            &format!("{INCLUDE}/mlir/Dialect/{file}.td"),
        ];
        foldcheck_irdl::load(
            &mut registry,
            &Source::new(dialect, run("tblgen-to-irdl-22", &arguments, "").stdout),
            &[],
        )
        .unwrap();
    }
    let context = Context::new(registry);
    let texts = printed(opt_each(MLIR_OPT, &[GENERIC], &upstream_chunks()));
    let errors = texts.iter().filter_map(|text| read(&context, text).err());
    assert_none(errors.map(|error| format!("{error:?}")), texts.len());
    let error = read(
        &context,
        r#"%a = "arith.addf"(%a, %a) <{fastmath = #arith.fastmath<none>}> : (i8, i8) -> i8"#,
    )
    .unwrap_err();
    assert!(error.message().contains("FloatType"), "{error}");
}
