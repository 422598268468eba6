//! Poison may become any value. So no op may do anything new when it is given a value in place of
//! poison, or a correct rewrite of the op before it would be refuted.

use arbitrary::Unstructured;
use foldcheck_check::Engine;
use foldcheck_dialects::standard;
use foldcheck_generate::{BYTES_PER_FUNCTION, Generator, Profile};
use foldcheck_ir::{InsertPoint, Module, OpState, Trait};
use foldcheck_proptests::properties::quick_verdict;
use foldcheck_proptests::{Generated, cases, seed};

/// For each argument, the program with poison in its place.
fn with_poison(program: &Generated) -> Vec<Generated> {
    let module = &program.module;
    let poison = module.context().registry().kind_named("ub.poison").unwrap();
    let entry = module
        .entry_block(module.regions(program.function)[0])
        .unwrap();
    let first = module.first_op(entry).unwrap();
    let poisoned = |&argument| {
        let mut copy = program.clone();
        let state = OpState::new(poison).results(&[module.value_type(argument)]);
        let op = copy.module.create_op_at(InsertPoint::Before(first), state);
        copy.module
            .replace_all_uses(argument, copy.module.result(op, 0));
        copy
    };
    module.block_arguments(entry).iter().map(poisoned).collect()
}

#[test]
fn a_value_in_place_of_poison_never_adds_behaviour() {
    let semantics = standard();
    let (context, mut profile) = (semantics.context(), Profile::new(&semantics));
    profile.formats.retain(|(format, _)| format.width() <= 16);
    profile.max_ops = 1;
    let mut random = fastrand::Rng::with_seed(seed());
    let (mut bytes, mut proved) = ([0; BYTES_PER_FUNCTION], 0);
    for &(kind, _) in &profile.ops {
        if context.op_def(kind).unwrap().has_trait(Trait::Terminator) {
            continue;
        }
        let alone = Profile {
            ops: vec![(kind, 1)],
            ..profile.clone()
        };
        let generator = Generator::new(&context, &alone);
        for _ in 0..cases(20) {
            random.fill(&mut bytes);
            let mut module = Module::new(&context);
            let function = generator.function(&mut module, "f", &mut Unstructured::new(&bytes));
            let after = Generated { module, function };
            for before in with_poison(&after) {
                let verdict = quick_verdict(&semantics, &before, &after, Engine::Screening);
                assert!(!verdict.is_failure(), "{verdict:?}{before:?}{after:?}");
                proved += usize::from(verdict.is_proved());
            }
        }
    }
    assert!(proved > 1000, "{proved}");
}
