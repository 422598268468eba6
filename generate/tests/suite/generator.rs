//! Generated programs follow their profile and their seed.

use std::collections::BTreeSet;

use foldcheck_dialects::standard;
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Module, Trait};

fn op_names(module: &Module) -> BTreeSet<&str> {
    let ops = module.walk(module.root());
    ops.map(|op| module.op_name(op)).collect()
}

#[test]
fn every_op_of_the_profile_is_generated() {
    let semantics = standard();
    let (context, profile) = (semantics.context(), Profile::new(&semantics));
    let module = Generator::new(&context, &profile).batch(0, 10_000);
    // Several ops can hold a constant, and some hold what is no plain number.
    let ops = semantics.registry().ops();
    let listed =
        ops.filter(|&(kind, def)| profile.allows(kind) && !def.has_trait(Trait::ConstantLike));
    let mut wanted = BTreeSet::from(["ub.poison", "index.constant"]);
    wanted.extend(listed.map(|(_, def)| def.name));
    assert_eq!(&wanted - &op_names(&module), BTreeSet::new());
}

#[test]
fn a_profile_keeps_out_what_it_does_not_list() {
    let semantics = standard();
    let (context, registry) = (semantics.context(), semantics.registry());
    let mut profile = Profile::new(&semantics).only_ops(registry, |def| def.name == "arith.addi");
    (profile.widths, profile.shapes, profile.index) = (vec![(5, 1)], Vec::new(), false);
    profile.omitted_properties = vec![(profile.ops[0].0, "overflowFlags")];
    let module = Generator::new(&context, &profile).batch(0, 300);
    let expected = "arith.addi arith.constant builtin.module func.func func.return";
    assert_eq!(op_names(&module), expected.split(' ').collect());
    for value in module.walk_values(module.root()) {
        assert_eq!(module.value_type(value), context.int_type(5));
    }
    assert!(!module.to_string().contains("overflow"));
}

#[test]
fn a_batch_depends_only_on_its_seed() {
    let semantics = standard();
    let batch = |seed| {
        let profile = Profile::new(&semantics).varied(semantics.registry(), seed);
        let generator = Generator::new(&semantics.context(), &profile);
        generator.batch(seed, 50).to_string()
    };
    assert_eq!(batch(1), batch(1));
    assert_ne!(batch(1), batch(2));
}
