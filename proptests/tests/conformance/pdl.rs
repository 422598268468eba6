//! PDL is read and written as LLVM's tools do, and the rules in `corpus/` are what their PDLL says.

use std::collections::BTreeSet;

use foldcheck_ir::{PrintOptions, Release, parse_and_verify, print};

use crate::tools::{MLIR_OPT, run};

const RULES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../corpus/rules");
/// Where libmlir-22-dev puts the definitions of the ops.
const INCLUDES: &str = "/usr/lib/llvm-22/include";

fn output_of(program: &str, arguments: &[&str], input: &str) -> String {
    let output = run(program, arguments, input);
    let [printed, errors] = [output.stdout, output.stderr].map(String::from_utf8);
    assert!(output.status.success(), "{errors:?}");
    printed.unwrap().trim_end().to_owned()
}

fn reprinted(text: &str) -> String {
    let module = parse_and_verify(&foldcheck_dialects::standard().context(), "pdl", text).unwrap();
    module.to_string().trim_end().to_owned()
}

#[test]
fn every_op_is_read_in_both_forms_and_printed_as_mlir_prints_it() {
    let text = std::fs::read_to_string(format!("{RULES}/syntax.mlir")).unwrap();
    let custom = output_of(MLIR_OPT, &[], &text);
    assert_eq!(reprinted(&text), custom);
    assert_eq!(
        reprinted(&output_of(MLIR_OPT, &["--mlir-print-op-generic"], &text)),
        custom
    );
    let module = parse_and_verify(&foldcheck_dialects::standard().context(), "pdl", &text).unwrap();
    let generic = print(&module, &PrintOptions::GENERIC);
    assert_eq!(output_of(MLIR_OPT, &[], &generic), custom);
}

#[test]
fn the_overflow_rules_are_compiled_from_their_pdll() {
    for name in ["overflow", "overflow-fixed"] {
        let compiled = output_of(
            "mlir-pdll-22",
            &[
                "-x",
                "mlir",
                "-I",
                INCLUDES,
                "-I",
                RULES,
                &format!("{RULES}/{name}.pdll"),
            ],
            "",
        );
        let kept = std::fs::read_to_string(format!("{RULES}/{name}.mlir")).unwrap();
        assert_eq!(reprinted(&compiled), reprinted(&kept));
    }
}

/// `prove` tries each flag that a release has, so a definition must have those and no others.
#[test]
fn the_scalar_ops_have_the_properties_that_mlir_22_declares() {
    let semantics = foldcheck_dialects::standard();
    for (dialect, name) in [("arith", "Arith"), ("math", "Math"), ("index", "Index")] {
        let path = format!("{INCLUDES}/mlir/Dialect/{name}/IR/{name}Ops.h.inc");
        let header = std::fs::read_to_string(path).unwrap();
        for (_, def) in semantics
            .registry()
            .ops()
            .filter(|(_, def)| def.dialect() == dialect)
        {
            let literal = format!("StringLiteral(\"{}\")", def.name);
            let class = header
                .split(" : public ::mlir::Op<")
                .find(|class| class.contains(&literal));
            assert_eq!(
                class.is_some(),
                def.since == Release::Mlir22,
                "{}",
                def.name
            );
            let Some(class) = class else { continue };
            let names = class.lines().find(|line| line.contains("attrNames[] ="));
            let theirs =
                BTreeSet::from_iter(names.unwrap_or_default().split('"').skip(1).step_by(2));
            let ours = def
                .properties
                .iter()
                .filter(|property| property.since == Release::Mlir22);
            assert_eq!(
                BTreeSet::from_iter(ours.map(|property| property.name)),
                theirs,
                "{}",
                def.name
            );
        }
    }
}
