//! Where we read or print more than `mlir-opt` 22 does.

use foldcheck_ir::{ParseOptions, Source};

/// The custom form of a function with these ops, as MLIR prints them in generic form.
fn custom_form(ops: &str, older_enum_numbers: bool) -> String {
    let text = format!("func.func @f(%n: index, %x: i8, %m: memref<i8>) {{ {ops} return }}");
    let options = ParseOptions {
        older_enum_numbers,
        ..ParseOptions::default()
    };
    let context = foldcheck_dialects::standard().context();
    let module = foldcheck_ir::parse(&context, &Source::new("old.mlir", text), &options).unwrap();
    foldcheck_ir::verify(&module).unwrap();
    module.to_string()
}

#[test]
fn the_reductions_of_mlir_16_become_one_terminator() {
    let reduce = "scf.reduce(%x) : i8 { ^bb0(%a: i8, %b: i8): scf.reduce.return %a : i8 }";
    let ops = format!(
        "%r:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x, %x) -> (i8, i8) {{ {reduce} {reduce} scf.yield }}"
    );
    assert!(custom_form(&ops, false).contains("scf.reduce(%arg1, %arg1 : i8, i8)"));
}

#[test]
fn an_atomic_kind_is_read_as_its_release_numbers_it() {
    for (kind, is_older, name) in [
        ("<{kind = 10}>", false, "mins"),
        ("<{kind = 10}>", true, "muli"),
        ("{kind = 10}", false, "muli"),
        ("<{kind = 12}>", false, "andi"),
    ] {
        let op = format!(r#"%r = "memref.atomic_rmw"(%x, %m) {kind} : (i8, memref<i8>) -> i8"#);
        assert!(
            custom_form(&op, is_older).contains(name),
            "{kind} {is_older}"
        );
    }
}

/// `mlir-opt` leaves this terminator out, and its attribute with it.
#[test]
fn an_implicit_terminator_keeps_its_attributes() {
    let text = "func.func @f(%c: i1) { scf.if %c { scf.yield {note.kept} } return }";
    let module =
        foldcheck_ir::parse_and_verify(&foldcheck_dialects::standard().context(), "test", text)
            .unwrap();
    assert!(module.to_string().contains("scf.yield {note.kept}"));
}
