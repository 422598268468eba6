//! Where we read or print more than `mlir-opt` 22 does.

#[test]
fn a_yield_may_end_a_parallel_loop_as_in_mlir_16() {
    let text = r#""scf.parallel"() ({ "scf.yield"() : () -> () }) : () -> ()"#;
    foldcheck_ir::parse_and_verify(&foldcheck_dialects::standard().context(), "old.mlir", text)
        .unwrap();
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
