//! Generated programs are valid, survive printing and parsing, and shrink.

use std::cell::Cell;

use arbitrary::Unstructured;
use foldcheck_dialects::standard;
use foldcheck_generate::{Generator, Profile};
use foldcheck_ir::{Module, verify};
use foldcheck_proptests::properties::assert_round_trips;
use foldcheck_proptests::{config, mutated_pairs, programs};
use proptest::prelude::*;
use proptest::test_runner::{TestError, TestRunner};

#[test]
fn programs_verify_and_read_back_in_both_forms() {
    let semantics = standard();
    let context = semantics.context();
    proptest!(config(3000), |(program in programs(&context, &Profile::new(&semantics)))| {
        verify(&program.module).unwrap();
        assert_round_trips(&program.module);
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
        changed.update(|count| count + u32::from(before.module.to_string() != after.module.to_string()));
    });
    assert!(changed.get() > config.cases * 9 / 10, "{changed:?} changed");
}

#[test]
fn a_failing_program_shrinks_to_the_op_that_matters() {
    let semantics = standard();
    let programs = programs(&semantics.context(), &Profile::new(&semantics));
    let failure = TestRunner::new(config(3000)).run(&programs, |program| {
        prop_assert!(!program.module.to_string().contains("arith.subi"));
        Ok(())
    });
    let Err(TestError::Fail(_, shrunk)) = failure else {
        panic!("no program had the op")
    };
    let ops = shrunk.module.child_ops(shrunk.function);
    let names: Vec<_> = ops.map(|op| shrunk.module.op_name(op)).collect();
    assert_eq!(names, ["arith.subi", "func.return"]);
}
