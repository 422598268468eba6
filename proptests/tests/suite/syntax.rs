//! The parser, printer and verifier, with every dialect.

use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{PrintOptions, print, verify};
use foldcheck_proptests::properties::{assert_refused_or_round_trips, assert_round_trips};
use foldcheck_proptests::{cases, seed};

use crate::syntax_corpus::{
    CMATH_INVALID, CMATH_VALID, INVALID, VALID, chunks, damage, read, with_cmath,
};

#[test]
fn valid_files_round_trip() {
    let context = with_cmath().context();
    for chunk in [VALID, CMATH_VALID].into_iter().flat_map(chunks) {
        assert_round_trips(&read(&context, &chunk).unwrap());
    }
}

#[test]
fn invalid_files_give_the_error_they_name() {
    let context = with_cmath().context();
    for chunk in [INVALID, CMATH_INVALID].into_iter().flat_map(chunks) {
        let expected = chunk
            .lines()
            .find_map(|line| line.strip_prefix("// ERROR: "))
            .expect("each chunk names its error");
        let error = read(&context, &chunk).expect_err(expected);
        assert!(
            error.message().contains(expected),
            "expected `{expected}` in: {error:?}"
        );
    }
}

#[test]
fn files_cut_off_anywhere_are_refused_or_read() {
    let context = foldcheck_dialects::standard().context();
    for chunk in chunks(VALID) {
        for (end, _) in chunk.char_indices() {
            assert_refused_or_round_trips(&context, &chunk.as_bytes()[..end]);
        }
    }
}

#[test]
fn damaged_files_are_refused_or_read() {
    let semantics = with_cmath();
    let context = semantics.context();
    let generator = Generator::new(&context, &Profile::new(&semantics));
    let mut random = fastrand::Rng::with_seed(seed());
    let corpus: Vec<_> = [VALID, INVALID, CMATH_VALID]
        .into_iter()
        .flat_map(chunks)
        .collect();
    for _ in 0..cases(1500) {
        let generated = generator.batch(random.u64(..), 1);
        for text in [
            &corpus[random.usize(..corpus.len())],
            &generated.to_string(),
            &print(&generated, &PrintOptions::GENERIC),
        ] {
            assert_refused_or_round_trips(&context, damage(text, &mut random).as_bytes());
        }
    }
}

#[test]
fn the_generator_follows_irdl_constraints() {
    let semantics = with_cmath();
    let profile = Profile::new(&semantics).only_dialects(semantics.registry(), &["cmath"]);
    let ops: Vec<_> = semantics
        .registry()
        .ops()
        .filter(|(_, def)| def.dialect() == "cmath" && def.regions.is_empty())
        .collect();

    let module = Generator::new(&semantics.context(), &profile).batch(seed(), 300);
    verify(&module).unwrap();
    for (kind, def) in ops {
        assert!(
            module.walk(module.root()).any(|op| module.kind(op) == kind),
            "no `{}` was generated",
            def.name
        );
    }
}

/// `mlir-opt` leaves this terminator out, and its attribute with it.
#[test]
fn an_implicit_terminator_keeps_its_attributes() {
    let text = "func.func @f(%c: i1) { scf.if %c { scf.yield {note.kept} } return }";
    let module = read(&foldcheck_dialects::standard().context(), text).unwrap();
    assert!(module.to_string().contains("scf.yield {note.kept}"));
}
