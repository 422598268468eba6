//! The compiler reads the programs that recipes write, and its passes act on them.

use foldcheck_generate::Generator;
use foldcheck_proptests::{cases, recipe_families, seed};

use crate::tools::{Answer, MLIR_OPT, opt_each};

/// Passes with narrow patterns, each with a family of which it must change some programs.
const PASSES: [(&str, &str); 17] = [
    ("affine-nests", "--affine-loop-tile=tile-size=2"),
    ("affine-nests", "--affine-scalrep"),
    ("affine-siblings", "--affine-loop-fusion"),
    ("buffer-loops", "--scf-for-loop-peeling"),
    ("parallel-loops", "--scf-parallel-loop-fusion"),
    ("views", "--fold-memref-alias-ops"),
    ("allocations", "--mem2reg"),
    ("calls-and-globals", "--inline=default-pipeline="),
    ("tensor-loops", "--loop-invariant-subset-hoisting"),
    ("tensor-slices", "--convert-tensor-to-linalg"),
    ("in-place-updates", "--eliminate-empty-tensors"),
    ("linalg-on-tensors", "--linalg-specialize-generic-ops"),
    ("named-linalg-ops", "--linalg-generalize-named-ops"),
    ("linalg-on-buffers", "--convert-linalg-to-loops"),
    ("transfers-on-tensors", "--loop-invariant-subset-hoisting"),
    ("transfers-on-buffers", "--test-vector-transferop-opt"),
    ("vector-reductions", "--lower-vector-multi-reduction"),
];

#[test]
fn the_compiler_reads_every_family_and_its_passes_change_them() {
    let semantics = foldcheck_dialects::standard();
    let (count, mut tried) = (u64::from(cases(150)), 0);
    for (name, profile) in recipe_families(&semantics) {
        let generator = Generator::new(&semantics.context(), &profile);
        let programs = Vec::from_iter(
            (0..count).map(|case| generator.batch(seed() << 32 | case, 1).to_string()),
        );
        let read = opt_each(MLIR_OPT, &[], &programs);
        for (program, answer) in programs.iter().zip(&read) {
            assert!(matches!(answer, Answer::Printed(_)), "{name}:\n{program}");
        }
        for (_, pass) in PASSES.iter().filter(|(family, _)| *family == name) {
            let answers = opt_each(MLIR_OPT, &[pass], &programs);
            let changed = answers
                .iter()
                .zip(&read)
                .filter(|(after, before)| matches!(after, Answer::Printed(_)) && after != before);
            let changed = changed.count();
            assert!(
                50 * changed >= programs.len(),
                "{pass} changed {changed} of {name}"
            );
            tried += 1;
        }
    }
    assert_eq!(tried, PASSES.len());
}
