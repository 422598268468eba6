//! Inputs at and past the limits, on the small stack of a test thread.

use std::fmt::Write;

use foldcheck_ir::limits::{MAX_LITERAL_DIGITS, MAX_NESTING_DEPTH};
use foldcheck_ir::{CloneMap, DiagnosticKind};

use crate::read;

fn with_attribute(attribute: &str) -> String {
    format!("\"u.op\"() {{k = {attribute}}} : () -> ()")
}

/// Each way to nest, `depth` levels deep.
fn nestings(depth: usize) -> Vec<String> {
    let nest = |open: &str, inner: &str, close: &str| {
        [&open.repeat(depth), inner, &close.repeat(depth)].concat()
    };
    let chain = (0..depth).fold(String::from("#a0 = 1\n"), |mut text, level| {
        writeln!(text, "#a{} = [#a{level}]", level + 1).unwrap();
        text
    });
    vec![
        nest("module {", "", "}"),
        nest("\"u.op\"() ({", "", "}) : () -> ()"),
        with_attribute(&nest("[", "", "]")),
        with_attribute(&nest("{k = ", "1", "}")),
        with_attribute(&nest("tuple<", "", ">")),
        with_attribute(&nest("(", "i1", ") -> ()")),
        with_attribute(&nest("tensor<i1, ", "1", ">")),
        with_attribute(&format!("loc({})", nest("\"n\"(", "unknown", ")"))),
        with_attribute(&format!(
            "dense<{}> : tensor<{}i1>",
            nest("[", "1", "]"),
            "1x".repeat(depth)
        )),
        with_attribute(&format!("affine_map<(i) -> ({})>", nest("(", "i", ")"))),
        with_attribute(&format!("affine_map<(i) -> ({})>", nest("-", "i", ""))),
        with_attribute(&format!("affine_map<(i) -> ({})>", nest("", "i", " + i"))),
        with_attribute(&format!(
            "dense<\"0x0102\"> : tensor<{}2xi8>",
            "1x".repeat(depth - 1)
        )),
        chain + &with_attribute(&format!("#a{depth}")),
    ]
}

#[test]
fn nesting_up_to_the_limit_is_read_copied_and_printed() {
    for text in nestings(MAX_NESTING_DEPTH - 4) {
        let mut module = read(&text).unwrap();
        module.clone_op(module.root(), &mut CloneMap::default());
        let printed = module.to_string();
        assert_eq!(read(&printed).unwrap().to_string(), printed);
    }
}

#[test]
fn deeper_nesting_is_refused() {
    for text in nestings(20_000) {
        let error = read(&text).unwrap_err();
        assert_eq!(error.kind(), DiagnosticKind::Limit, "{error}");
        assert!(error.render(false).len() < 2000);
    }
}

#[test]
fn aliases_that_double_are_refused() {
    for (open, close) in [("[", "]"), ("#u.a<", ">")] {
        let mut text = String::from("#a0 = 1\n");
        for level in 0..64 {
            writeln!(text, "#a{} = {open}#a{level}, #a{level}{close}", level + 1).unwrap();
        }
        assert_eq!(read(&text).unwrap_err().kind(), DiagnosticKind::Limit);
    }
}

#[test]
fn huge_numbers_are_refused() {
    let digits = "9".repeat(MAX_LITERAL_DIGITS + 1);
    let wide_elements = format!(
        "dense<[{}]> : tensor<1000xi16000000>",
        ["-1"; 1000].join(",")
    );
    for attribute in [&digits, "i99999999999999999999", &wide_elements] {
        assert_eq!(
            read(&with_attribute(attribute)).unwrap_err().kind(),
            DiagnosticKind::Limit
        );
    }
}

#[test]
fn a_long_chain_of_blocks_is_verified() {
    let mut text = String::from("\"u.op\"() ({\n%v = \"u.op\"() : () -> i1\n");
    for block in 0..50_000 {
        writeln!(
            text,
            "\"u.br\"(%v)[^b{block}, ^exit] : (i1) -> ()\n^b{block}:"
        )
        .unwrap();
    }
    text.push_str("\"u.end\"() : () -> ()\n^exit:\n\"u.end\"(%v) : (i1) -> ()\n}) : () -> ()");
    let module = read(&text).unwrap();
    assert_eq!(module.walk(module.root()).count(), 50_005);
}
