//! The parser, printer and verifier, with every dialect.

use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{PrintOptions, print, verify};
use foldcheck_proptests::properties::assert_refused_or_round_trips;
use foldcheck_proptests::{cases, seed};

use crate::syntax_corpus::{corpus, damage, with_cmath};

#[test]
fn damaged_files_are_refused_or_read() {
    let semantics = with_cmath();
    let context = semantics.context();
    let generator = Generator::new(&context, &Profile::new(&semantics));
    let mut random = fastrand::Rng::with_seed(seed());
    let folders = ["syntax", "dialects", "irdl", "tensors", "vector"];
    let corpus = [corpus(&folders, "valid"), corpus(&folders, "invalid")].concat();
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
