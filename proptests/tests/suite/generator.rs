//! Generated programs are valid, varied, and survive printing and parsing.

use std::cell::Cell;
use std::collections::BTreeSet;

use arbitrary::Unstructured;
use foldcheck_dialects::standard;
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Module, ParseOptions, PrintOptions, Source, Trait, parse, print, verify};
use foldcheck_proptests::{config, mutated_pairs, programs, seed};
use proptest::prelude::*;

fn text(module: &Module, generic: bool) -> String {
    print(
        module,
        &PrintOptions {
            generic,
            ..PrintOptions::default()
        },
    )
}

#[test]
fn programs_verify_and_read_back_in_both_forms() {
    let semantics = standard();
    let context = semantics.context();
    proptest!(config(3000), |(program in programs(&context, &Profile::new(&semantics)))| {
        verify(&program.module).unwrap();
        for generic in [false, true] {
            let source = Source::new("printed", text(&program.module, generic).into_bytes());
            let read = parse(&context, &source, &ParseOptions::default()).unwrap();
            prop_assert_eq!(text(&read, true), text(&program.module, true));
        }
    });
}

#[test]
fn any_bytes_give_a_valid_program_and_valid_changes_to_it() {
    let semantics = standard();
    let context = semantics.context();
    let generator = Generator::new(&context, &Profile::new(&semantics));
    let byte = prop_oneof![Just(0), Just(255), any::<u8>()];
    proptest!(config(1000), |(bytes in prop::collection::vec(byte, 0..200))| {
        let mut module = Module::new(&context);
        let function = generator.function(&mut module, "f", &mut Unstructured::new(&bytes));
        verify(&module).unwrap();
        let changed = generator.mutate(&mut module, function, &mut Unstructured::new(&bytes));
        generator.retype(&mut module, changed.unwrap_or(function), &mut Unstructured::new(&bytes));
        verify(&module).unwrap();
    });
}

#[test]
fn most_mutations_change_the_body_and_none_the_signature() {
    let semantics = standard();
    let (changed, config) = (Cell::new(0), config(500));
    proptest!(config.clone(), |((before, after) in mutated_pairs(&semantics.context(), &Profile::new(&semantics)))| {
        prop_assert_eq!(before.module.function_signature(before.function), after.module.function_signature(after.function));
        changed.update(|count| count + u32::from(text(&before.module, true) != text(&after.module, true)));
    });
    assert!(changed.get() > config.cases * 9 / 10, "{changed:?} changed");
}

#[test]
fn every_op_of_the_profile_is_generated() {
    let semantics = standard();
    let (context, profile) = (semantics.context(), Profile::new(&semantics));
    let module = Generator::new(&context, &profile).batch(seed(), 10_000);
    let seen: BTreeSet<&str> = module
        .walk(module.root())
        .map(|op| module.op_name(op))
        .collect();
    // Several ops can hold a constant, and some hold what is no plain number.
    let listed = semantics
        .registry()
        .ops()
        .filter(|&(kind, def)| profile.allows(kind) && !def.has_trait(Trait::ConstantLike));
    let wanted = listed
        .map(|(_, def)| def.name)
        .chain(["ub.poison", "index.constant"]);
    assert_eq!(
        wanted
            .filter(|name| !seen.contains(name))
            .collect::<Vec<_>>(),
        [""; 0]
    );
}

#[test]
fn a_profile_keeps_out_what_it_does_not_list() {
    let semantics = standard();
    let (context, registry) = (semantics.context(), semantics.registry());
    let mut profile = Profile::new(&semantics).only_ops(registry, |def| def.name == "arith.addi");
    (profile.widths, profile.shapes, profile.index) = (vec![(5, 1)], Vec::new(), false);
    profile
        .omitted_properties
        .push((profile.ops[0].0, "overflowFlags"));
    let module = Generator::new(&context, &profile).batch(seed(), 300);
    let seen: BTreeSet<&str> = module
        .walk(module.root())
        .map(|op| module.op_name(op))
        .collect();
    assert_eq!(
        seen,
        [
            "arith.addi",
            "arith.constant",
            "builtin.module",
            "func.func",
            "func.return"
        ]
        .into()
    );
    for op in module.walk(module.root()) {
        assert!(
            module
                .result_types(op)
                .iter()
                .all(|&ty| ty == context.int_type(5))
        );
        assert_eq!(module.attr(op, "overflowFlags"), None);
    }
}

#[test]
fn a_batch_depends_only_on_its_seed() {
    let semantics = standard();
    let batch = |seed| {
        text(
            &Generator::new(
                &semantics.context(),
                &Profile::new(&semantics).varied(semantics.registry(), seed),
            )
            .batch(seed, 50),
            true,
        )
    };
    assert_eq!(batch(1), batch(1));
    assert_ne!(batch(1), batch(2));
}
