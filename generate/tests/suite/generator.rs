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

#[test]
fn a_family_is_offered_only_with_all_its_dialects() {
    let semantics = standard();
    let names = |dialects: &[&str]| {
        let profile = Profile::new(&semantics).only_dialects(semantics.registry(), dialects);
        let families = profile.families(semantics.registry());
        Vec::from_iter(families.into_iter().map(|(name, _)| name))
    };
    assert_eq!(names(&["scf", "arith"]), ["arith", "scf"]);
    assert!(names(&["scf", "memref"]).contains(&"parallel-loops".to_owned()));
}

#[test]
fn recipes_do_not_write_an_omitted_op() {
    let semantics = standard();
    let (context, registry) = (semantics.context(), semantics.registry());
    let families = Profile::new(&semantics).families(registry);
    let (_, mut views) = families
        .into_iter()
        .find(|(name, _)| name == "views")
        .unwrap();
    let batch = |profile: &Profile| Generator::new(&context, profile).batch(0, 300);
    let omitted = ["memref.subview", "memref.alloc"];
    let all = batch(&views);
    assert!(op_names(&all).is_superset(&omitted.into()));
    views.omitted_ops = omitted.map(|name| context.op_kind(name)).into();
    let rest = batch(&views);
    assert!(op_names(&rest).is_disjoint(&omitted.into()));
    // Its name only starts with that of an omitted op.
    assert!(op_names(&rest).contains("memref.alloca"));
    foldcheck_ir::verify(&rest).unwrap();
}
