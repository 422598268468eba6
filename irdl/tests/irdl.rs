//! Dialects that are defined at run time.

use std::sync::Arc;

use foldcheck_ir::{
    Context, CustomTrait, Diagnostic, Dialect, Module, Op, OpDef, Registry, Source, Trait,
    parse_and_verify,
};

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T, Diagnostic>, words: &str) {
    let error = result.expect_err(words);
    assert!(error.message().contains(words), "{words}: {error}");
}

/// Wants a name on the op, and a single op inside it.
struct Lonely;

impl CustomTrait for Lonely {
    fn name(&self) -> &str {
        "lonely"
    }

    fn verify_op(&self, module: &Module, op: Op) -> Result<(), String> {
        module
            .attr(op, "name")
            .map(drop)
            .ok_or("has no name".into())
    }

    fn verify_regions(&self, module: &Module, op: Op) -> Result<(), String> {
        (module.child_ops(op).count() == 1)
            .then_some(())
            .ok_or("has company".into())
    }
}

fn load(body: &str) -> Result<Arc<Context>, Diagnostic> {
    let mut registry = Registry::new();
    foldcheck_irdl::load(
        &mut registry,
        &Source::new("d.irdl", format!("irdl.dialect @d {{\n{body}\n}}")),
        &[&Lonely],
    )?;
    Ok(Context::new(registry))
}

fn with_region(name: &str, traits: &str) -> String {
    format!(
        "irdl.operation @{name} attributes {{foldcheck.traits = [{traits}]}} {{ %r = irdl.region irdl.regions(body: %r) }}\n"
    )
}

#[test]
fn traits_are_attached_by_name() {
    let definitions = [
        with_region("plain", ""),
        with_region("open", r#""no_terminator", "recursive_memory_effects""#),
        with_region("sealed", r#""isolated_from_above""#),
        with_region("cell", r#""no_terminator", "lonely""#),
        r#"irdl.operation @end attributes {foldcheck.traits = ["terminator"]}
           irdl.operation @nop attributes {foldcheck.traits = ["pure"]}"#
            .into(),
    ];
    let context = load(&definitions.concat()).unwrap();
    let read = |op: &str, inside: &[&str], attributes: &str| {
        let inside: String = inside
            .iter()
            .map(|name| format!("\"{name}\"() : () -> ()\n"))
            .collect();
        parse_and_verify(
            &context,
            "f",
            &format!("\"d.{op}\"() ({{ {inside} }}) {attributes} : () -> ()"),
        )
    };
    let is_removable =
        |module: Module| module.is_trivially_dead(module.first_op(module.body()).unwrap());
    assert!(!is_removable(read("plain", &["d.end"], "").unwrap()));
    assert!(is_removable(read("open", &["d.nop"], "").unwrap()));
    assert!(!is_removable(read("open", &["u.effect"], "").unwrap()));
    assert_refused(read("plain", &["d.nop"], ""), "not a terminator");
    assert_refused(read("plain", &["d.end", "d.end"], ""), "must be last");
    read("cell", &["d.nop"], "{name}").unwrap();
    assert_refused(read("cell", &["d.nop"], ""), "has no name");
    assert_refused(read("cell", &["d.nop", "d.nop"], "{name}"), "has company");
    let capture =
        r#"%a = "u.op"() : () -> i1  "d.sealed"() ({ "u.op"(%a) : (i1) -> () }) : () -> ()"#;
    assert_refused(
        parse_and_verify(&context, "f", capture),
        "isolated from above",
    );
}

#[test]
fn an_op_that_lists_no_traits_may_have_any() {
    let context =
        load("irdl.operation @op { %r = irdl.region irdl.regions(body: %r) } irdl.operation @br")
            .unwrap();
    let text = r#""d.op"() ({ "d.br"()[^next] : () -> () ^next: "d.br"() : () -> () }) : () -> ()"#;
    parse_and_verify(&context, "f", text).unwrap();
}

#[test]
fn common_cpp_predicates_are_followed_and_others_allow_anything() {
    let element = "[](::mlir::Type elementType) { return (elementType.isSignlessInteger(8)) || (::llvm::isa<::mlir::FloatType>(elementType)); }\
                   (::llvm::cast<::mlir::ShapedType>($_self).getElementType())";
    let cases = [
        ("($_self.isSignlessIntOrIndex())", "index", Some("ui8")),
        (
            "!((::llvm::isa<::mlir::VectorType, ::mlir::TensorType>($_self)))",
            "i1",
            Some("tensor<i1>"),
        ),
        (element, "vector<2xf16>", Some("vector<2xi16>")),
        (
            "(::llvm::cast<::mlir::ShapedType>($_self).getRank()\\0A  >= 2)",
            "tensor<1x1xi1>",
            Some("tensor<1xi1>"),
        ),
        ("(mine($_self)) && ($_self.isF32())", "f32", Some("f64")),
        ("(mine($_self)) || ($_self.isF32())", "f64", None),
        ("!(mine($_self))", "f64", None),
        ("||| )(é", "f64", None),
    ];
    for (cpp, accepted, refused) in cases {
        let context = load(&format!(
            "irdl.operation @op {{ %t = irdl.c_pred \"{cpp}\" irdl.results(r: %t) }}"
        ))
        .unwrap();
        let read = |ty| parse_and_verify(&context, "f", &format!("\"d.op\"() : () -> {ty}"));
        read(accepted).unwrap();
        if let Some(ty) = refused {
            assert_refused(read(ty), "such that");
        }
    }
}

#[test]
fn types_from_tablegen_keep_their_own_syntax() {
    let context = load(r#"irdl.type @"!box" irdl.operation @op { %t = irdl.base @d::@"!box" irdl.results(r: variadic %t) }"#).unwrap();
    parse_and_verify(
        &context,
        "f",
        r#""d.op"() : () -> (!d.box<2 of i8>, !d.box)"#,
    )
    .unwrap();
    assert_refused(
        parse_and_verify(&context, "f", r#""d.op"() : () -> !d.boxes"#),
        "any !d.box",
    );
}

#[test]
fn faults_in_a_definition_are_located() {
    let doubling: String = (0..40)
        .map(|level| format!("%c{} = irdl.any_of(%c{level}, %c{level})\n", level + 1))
        .collect();
    for (body, words) in [
        (
            "irdl.operation @op { %t = irdl.base @d::@gone }",
            "no type or attribute",
        ),
        (
            "irdl.operation @op { %t = irdl.any_of(%t) }",
            "defined before it",
        ),
        (
            "irdl.operation @op { %t = irdl.any irdl.operands(a: many %t) }",
            "not `many`",
        ),
        (
            "irdl.operation @op { irdl.results() irdl.results() }",
            "only once",
        ),
        (
            "irdl.operation @op attributes {foldcheck.traits = [\"fast\"]}",
            "not one of: pure",
        ),
        ("irdl.operation @op irdl.operation @op", "repeats the name"),
        (
            &format!("irdl.operation @op {{ %c0 = irdl.any {doubling} }}"),
            "exceeds the limit",
        ),
    ] {
        let error = load(body).map(drop).unwrap_err();
        assert!(
            error.message().contains(words) && error.position().is_some(),
            "{error}"
        );
    }
}

#[test]
fn dialects_are_loaded_with_their_dependencies_on_first_use() {
    let mut registry = Registry::new();
    for dialect in [
        Dialect::new("a").depends_on(&["b"]),
        Dialect::new("b"),
        Dialect::new("c"),
    ] {
        registry.add_dialect(dialect).unwrap();
    }
    let def: &OpDef = Box::leak(Box::new(
        OpDef::new(format!("a.op{}", 1).leak()).traits(&[Trait::Pure]),
    ));
    registry.add_op(def).unwrap();
    assert!(registry.add_op(def).is_err());
    let context = Context::new(registry);
    let loaded = || {
        Vec::from_iter(
            context
                .registry()
                .loaded_dialects()
                .map(|dialect| dialect.name),
        )
    };
    assert!(loaded().is_empty());
    parse_and_verify(&context, "f", "\"a.op1\"() : () -> ()").unwrap();
    assert_eq!(loaded(), ["builtin", "a", "b"]);
}

#[test]
fn each_builtin_kind_of_attribute_is_a_base_of_just_its_own() {
    let kinds = include_str!("../../corpus/irdl/builtin-attributes.txt").lines();
    let kinds = Vec::from_iter(kinds.map(|line| line.split_once(' ').unwrap()));
    for (kind, _) in &kinds {
        let definition = format!(
            r##"irdl.operation @op {{ %a = irdl.base "#builtin.{kind}" irdl.attributes {{"v" = %a}} }}"##
        );
        let context = load(&definition).unwrap();
        for (own, attribute) in &kinds {
            let read = parse_and_verify(
                &context,
                "f",
                &format!(r#""d.op"() {{v = {attribute}}} : () -> ()"#),
            );
            assert_eq!(read.is_ok(), own == kind, "{attribute} as {kind}");
        }
    }
}
