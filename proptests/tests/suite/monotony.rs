//! Poison may become any value. So no op may do anything new when it is given a value in place of
//! poison, or a correct rewrite of the op before it would be refuted.

use arbitrary::Unstructured;
use foldcheck_check::Engine;
use foldcheck_dialects::standard;
use foldcheck_generate::{BYTES_PER_FUNCTION, Generator, Profile};
use foldcheck_ir::{InsertPoint, OpState, Trait};
use foldcheck_proptests::properties::quick_verdict;
use foldcheck_proptests::{Generated, cases, seed};

/// The fewest programs with an op for which the property must be proved.
const PROOFS_PER_OP: usize = 5;

/// The ops that get no operand when they are generated alone, each with an op that gives it one.
const SOURCES: [(&str, &str); 3] = [
    ("func.call", "arith.addi"),
    ("complex.re", "complex.create"),
    ("complex.im", "complex.create"),
];

/// For each argument, the program with poison in its place.
pub fn with_poison(program: &Generated) -> Vec<Generated> {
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
    let (mut bytes, mut too_few) = ([0; BYTES_PER_FUNCTION], Vec::new());
    for &(kind, _) in &profile.ops {
        let (def, mut proved) = (context.op_def(kind).unwrap(), 0);
        if def.has_trait(Trait::Terminator) || def.operands.is_empty() && def.regions.is_empty() {
            continue;
        }
        let mut alone = profile.clone();
        alone.ops = vec![(kind, 1)];
        if let Some(&(_, source)) = SOURCES.iter().find(|(name, _)| *name == def.name) {
            alone.ops.push((context.op_kind(source), 1));
            alone.max_ops = 6;
        }
        let generator = Generator::new(&context, &alone);
        for _ in 0..cases(20) {
            random.fill(&mut bytes);
            let after = Generated::new(&generator, &mut Unstructured::new(&bytes));
            for before in with_poison(&after) {
                let verdict = quick_verdict(&semantics, &before, &after, Engine::Screening);
                assert!(!verdict.is_failure(), "{verdict:?}{before:?}{after:?}");
                let has_op = after
                    .module
                    .walk(after.function)
                    .any(|op| after.module.is(op, def));
                proved += usize::from(has_op && verdict.is_proved());
            }
        }
        too_few.extend((proved < PROOFS_PER_OP).then_some((def.name, proved)));
    }
    assert_eq!(too_few, []);
}
