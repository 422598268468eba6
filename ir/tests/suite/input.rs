//! Files as people save them, and what is said about those that cannot be read.

use foldcheck_ir::{
    Diagnostic, DiagnosticKind, Module, ParseOptions, Position, Source, parse, parse_attribute,
    parse_chunk, split_input, verify_each,
};

use crate::{assert_refused, context, read};

const CLEAN: &str =
    "// A comment.\n%a = \"u.op\"() {k = #u.a<1,\n2>} : () -> i8\n\"u.op\"(%a) : (i8) -> ()\n";

fn parse_with(text: impl Into<Vec<u8>>, options: ParseOptions) -> Result<Module, Diagnostic> {
    parse(&context(), &Source::new("f", text), &options)
}

#[test]
fn line_ends_marks_tabs_and_stray_bytes_change_nothing() {
    let expected = read(CLEAN).unwrap().to_string();
    let variants = [
        CLEAN.replace('\n', "\r\n").into_bytes(),
        format!("\u{feff}{CLEAN}").into_bytes(),
        CLEAN.replace(' ', "\t").into_bytes(),
        [b"// caf\xe9 \xff\n", CLEAN.as_bytes()].concat(),
        CLEAN.trim_end().into(),
    ];
    for bytes in variants {
        let module = parse_with(bytes, ParseOptions::default());
        assert_eq!(module.unwrap().to_string(), expected);
    }
}

#[test]
fn bytecode_is_named() {
    let source = Source::new("f.mlirbc", *b"ML\xefR\x0dMLIR22");
    let error = parse(&context(), &source, &ParseOptions::default()).unwrap_err();
    assert_eq!(error.kind(), DiagnosticKind::Bytecode);
    assert!(error.to_string().starts_with("f.mlirbc is MLIR bytecode"));
}

#[test]
fn truncation_is_named_at_the_last_token() {
    let error = read("module {\n  \"u.op\"() : () -> ()\n\n").unwrap_err();
    assert_eq!(
        error.to_string(),
        "test.mlir:2:22: expected `}`, but the input ends here; is it truncated?"
    );
}

#[test]
fn a_diagnostic_shows_its_line() {
    let error = read("\n\"u.op\"(%gone) : (i8) -> () // é\r\n").unwrap_err();
    let expected = "error: `%gone` is not defined\n --> test.mlir:2:8\n  |\n2 | \"u.op\"(%gone) : (i8) -> () // é\n  |        ^^^^^";
    assert_eq!(error.render(false), expected);
}

#[test]
fn an_unknown_custom_form_is_told_apart() {
    assert_eq!(
        read("u.op 1").unwrap_err().kind(),
        DiagnosticKind::UnknownCustomOp
    );
    assert_eq!(
        read("\"u.op\" 1").unwrap_err().kind(),
        DiagnosticKind::Syntax
    );
}

#[test]
fn chunks_keep_the_positions_of_the_file() {
    let source = Source::new(
        "f",
        "#a = 1\r\n// -----//\r\n// -----0\r\n\"u.op\"() {k = #a} : () -> ()",
    );
    let results: Vec<_> = split_input(&source)
        .into_iter()
        .map(|chunk| parse_chunk(&context(), &source, chunk, &ParseOptions::default()))
        .collect();
    let [Ok(_), Err(error)] = &results[..] else {
        panic!("{results:?}")
    };
    assert_eq!(
        error.position(),
        Some(Position {
            line: 4,
            column: 15
        })
    );
}

#[test]
fn without_an_implicit_module_there_is_one_op() {
    let options = ParseOptions {
        implicit_module: false,
        ..ParseOptions::default()
    };
    let op = "\"u.op\"() : () -> ()\n";
    assert_eq!(parse_with(op, options).unwrap().to_string(), op);
    assert_refused(parse_with(op.repeat(2), options), "one op, not 2");
}

#[test]
fn unregistered_dialects_can_be_refused() {
    let options = ParseOptions {
        allow_unregistered_dialects: false,
        ..ParseOptions::default()
    };
    for text in ["\"u.op\"() : () -> ()", "!a = !u.t", "#a = #u.a"] {
        assert_refused(parse_with(text, options), "`u` is not registered");
    }
}

#[test]
fn an_attribute_has_one_handle_however_it_is_written() {
    let context = context();
    let handle = |text| parse_attribute(&context, text).unwrap();
    for spellings in [
        [
            "dense<-1> : tensor<2xi16>",
            "dense<[65535, -1]> : tensor<2xi16>",
            "dense<\"0xFFFFFFFF\"> : tensor<2xi16>",
        ],
        [
            "dense<[true, false, true]> : vector<3xi1>",
            "dense<\"0x05\"> : vector<3xi1>",
            "dense<\"0x010001\"> : vector<3xi1>",
        ],
        [
            "{a = 1, b}",
            "{b = unit, \"a\" = 0x1 : i64}",
            "{b, a = 1 : i64}",
        ],
        ["true", "1 : i1", "-1 : i1"],
        ["#u.a<1>", "#u<a<1>>", "#u.a<1> : none"],
        [
            "vector<[2]x[3]xi8>",
            "vector<[2x3]xi8>",
            "vector< [2] x [3] x i8 >",
        ],
    ] {
        assert_eq!(
            spellings.map(handle),
            [handle(spellings[0]); 3],
            "{spellings:?}"
        );
    }
    assert_ne!(handle("0.0"), handle("-0.0"));
}

#[test]
fn an_alias_inside_an_unknown_attribute_is_compared_by_value() {
    let with = |value| {
        read(&format!(
            "#n = {value}\n\"u.op\"() {{k = #u.a<#n, \"#n\">}} : () -> ()"
        ))
        .unwrap()
        .to_string()
    };
    assert!(with(1).contains("#u.a<1 : i64, \"#n\">"), "{}", with(1));
    assert_ne!(with(1), with(2));
}

#[test]
fn locations_and_distinct_attributes_print_as_they_read() {
    let context = context();
    for text in [
        r#"loc(fused<1 : i8>["a":1:2, "n"("b":1:2 to 3:4), callsite("f" at "b":1:2 to :7), unknown])"#,
        "[distinct[0]<>, distinct[7]<true>]",
    ] {
        assert_eq!(
            context
                .display_attr(parse_attribute(&context, text).unwrap())
                .to_string(),
            text
        );
    }
}

#[test]
fn ops_and_values_remember_their_text() {
    let module = read("%p:2, %q = \"u.op\"() : () -> (i1, i1, i1) loc(unknown) // note").unwrap();
    let op = module.first_op(module.body()).unwrap();
    assert_eq!(
        module.source().map(|text| text.slice(module.span(op))),
        Some("%p:2, %q = \"u.op\"() : () -> (i1, i1, i1)")
    );
    assert_eq!(
        Vec::from_iter(
            module
                .results(op)
                .filter_map(|result| module.value_name(result))
        ),
        ["%p#0", "%p#1", "%q"]
    );
}

#[test]
fn one_invalid_op_costs_only_itself() {
    let source = Source::new(
        "f",
        "module @a {}\nmodule @b attributes {bare} {}\nmodule @c {}\nmodule @a {}",
    );
    let module = parse(&context(), &source, &ParseOptions::default()).unwrap();
    let lines: Vec<_> = verify_each(&module)
        .unwrap()
        .iter()
        .map(|(_, fault)| fault.position().unwrap().line)
        .collect();
    assert_eq!(lines, [2, 4]);
    assert!(
        module.to_string().starts_with("\"builtin.module\""),
        "invalid IR is printed in generic form"
    );
}

#[test]
fn wide_floats_keep_their_digits_only_in_what_mlir_printed() {
    let third = "\"a.b\"() {x = 0.333333333333333333333333333333333317 : f128} : () -> ()";
    for (printed_by_mlir, read) in [
        (true, "0x3FFD5555555555555555555555555555"),
        (false, "0.333333333333333314829616256247390993"),
    ] {
        let options = ParseOptions {
            printed_by_mlir,
            ..ParseOptions::default()
        };
        let text = parse_with(third, options).unwrap().to_string();
        assert!(text.contains(read), "{text}");
    }
}

#[test]
fn a_resource_is_compared_by_its_data() {
    let context = context();
    let attributes = |blob: &str| {
        let text = format!(
            "\"u.op\"() {{k = dense_resource<r> : tensor<1xi8>}} : () -> () // {{-#\n{{-# dialect_resources: {{builtin: {{r: \"{blob}\"}}}} #-}}"
        );
        let module = foldcheck_ir::parse_and_verify(&context, "f", &text).unwrap();
        module.attr_dictionary(module.first_op(module.body()).unwrap())
    };
    assert_eq!(attributes("0x01000000AB"), attributes("0x04000000ab"));
    assert_ne!(attributes("0x01000000AB"), attributes("0x01000000AC"));
}
