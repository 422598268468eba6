//! Our canonicalisation beside the real compiler's.

use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Module, Rewriter, parse_and_verify};

use crate::tools::{Answer, MLIR_OPT, opt_each};

/// In percent. A few of the compiler's rules are unsound, and have no equal here.
const MOST_EXTRA_OPS: usize = 2;

fn size(module: &Module) -> usize {
    module.walk(module.root()).count()
}

#[test]
fn the_compiler_accepts_our_output_and_simplifies_little_more() {
    let semantics = foldcheck_dialects::standard();
    let context = semantics.context();
    let profile = Profile::new(&semantics).only_dialects(semantics.registry(), &["arith", "ub"]);
    let generator = Generator::new(&context, &profile);
    let seeds = (0..foldcheck_proptests::cases(1000))
        .map(|case| foldcheck_proptests::seed() << 32 | u64::from(case));
    let mut modules: Vec<Module> = seeds.map(|seed| generator.batch(seed, 1)).collect();
    let texts = |modules: &[Module]| -> Vec<String> {
        modules.iter().map(|module| module.to_string()).collect()
    };
    let theirs = opt_each(MLIR_OPT, &["--canonicalize"], &texts(&modules));
    for module in &mut modules {
        let root = module.root();
        foldcheck_drivers::canonicalize(&mut Rewriter::new(module), root).unwrap();
    }
    let reread = opt_each(MLIR_OPT, &[], &texts(&modules));
    let (mut our_ops, mut their_ops) = (0, 0);
    for ((ours, theirs), reread) in modules.iter().zip(theirs).zip(reread) {
        // It refuses the ops and flags that are newer than it is, and crashes on a few programs.
        if let Answer::Printed(theirs) = theirs {
            assert!(
                matches!(reread, Answer::Printed(_)),
                "{MLIR_OPT} refuses\n{ours}"
            );
            their_ops += size(&parse_and_verify(&context, MLIR_OPT, &theirs).unwrap());
            our_ops += size(ours);
        }
    }
    assert!(their_ops > modules.len(), "too few programs were compared");
    assert!(
        our_ops * 100 <= their_ops * (100 + MOST_EXTRA_OPS),
        "{our_ops} ops against {their_ops}"
    );
}
