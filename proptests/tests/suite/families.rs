//! The programs that recipes write are valid and defined, and the checker holds on them.

use arbitrary::Unstructured;
use foldcheck_check::Engine;
use foldcheck_dialects::{standard, ub};
use foldcheck_generate::{BYTES_PER_FUNCTION, Generator};
use foldcheck_ir::{InsertPoint, Module, Type, verify};
use foldcheck_numbers::Bits;
use foldcheck_proptests::properties::{assert_round_trips, quick_verdict};
use foldcheck_proptests::{Generated, cases, recipe_families, seed};
use foldcheck_semantics::{
    Assumptions, Concrete, InputTypes, Interpreter, Outcome, Program, Referent, Semantics,
};

use crate::monotony::with_poison;

/// Gives `check` the name of each family, its generator, and some of its programs.
fn for_each_family(
    semantics: &Semantics,
    count: u32,
    mut check: impl FnMut(&str, &Generator, &[Generated]),
) {
    let (mut random, mut bytes) = (fastrand::Rng::with_seed(seed()), [0; BYTES_PER_FUNCTION]);
    for (name, profile) in recipe_families(semantics) {
        let generator = Generator::new(&semantics.context(), &profile);
        let programs = (0..cases(count)).map(|_| {
            random.fill(&mut bytes);
            Generated::new(&generator, &mut Unstructured::new(&bytes))
        });
        check(&name, &generator, &Vec::from_iter(programs));
    }
}

#[test]
fn programs_verify_and_read_back_in_both_forms() {
    for_each_family(&standard(), 150, |name, _, programs| {
        for program in programs {
            verify(&program.module).unwrap_or_else(|error| panic!("{name}: {error}{program:?}"));
            assert_round_trips(&program.module);
        }
    });
}

/// The function with a body that has UB at once. Only an input on which it was defined refutes that.
fn undefined(program: &Generated) -> Generated {
    let mut copy = program.clone();
    let module = &mut copy.module;
    let body = module.regions(copy.function)[0];
    let old_entry = module.entry_block(body).unwrap();
    let entry = module.create_block(&module.argument_types(old_entry));
    module.insert_block_before(entry, body, Some(old_entry));
    let state = module.context().state(&ub::UNREACHABLE);
    module.create_op_at(InsertPoint::End(entry), state);
    copy
}

#[test]
fn under_a_tenth_of_each_family_is_undefined_on_every_input() {
    let semantics = standard();
    for_each_family(&semantics, 60, |name, _, programs| {
        let is_undefined = |program: &&Generated| {
            let verdict =
                quick_verdict(&semantics, program, &undefined(program), Engine::Screening);
            verdict.counterexample().is_none()
        };
        let undefined = Vec::from_iter(programs.iter().filter(is_undefined));
        println!(
            "{name}: no defined input was found for {} of {}",
            undefined.len(),
            programs.len()
        );
        assert!(
            10 * undefined.len() < programs.len(),
            "{name}: {undefined:?}"
        );
    });
}

#[test]
fn a_value_in_place_of_poison_never_adds_behaviour() {
    let (semantics, mut proved) = (standard(), 0);
    for_each_family(&semantics, 3, |_, _, programs| {
        for after in programs {
            for before in with_poison(after) {
                let verdict = quick_verdict(&semantics, &before, after, Engine::Ladder);
                assert!(!verdict.is_failure(), "{verdict:?}{before:?}{after:?}");
                proved += usize::from(verdict.is_proved());
            }
        }
    });
    assert!(proved > 20, "only {proved} were proved");
}

/// Small random numbers for a value of this type. They do not fit one with dynamic sizes.
fn literal(module: &Module, ty: Type, random: &mut fastrand::Rng) -> String {
    let context = module.context();
    let element = context.element_type(ty);
    let mut number = || match context.float_format(element) {
        Some(_) => format!("{}.0", random.i8(-9..9)),
        None => random
            .u8(..if element == Type::I1 { 2 } else { 100 })
            .to_string(),
    };
    match context
        .element_count(ty)
        .filter(|_| context.shape(ty).is_some_and(|shape| !shape.is_empty()))
    {
        Some(count) => format!(
            "[{}]",
            Vec::from_iter((0..count).map(|_| number())).join(", ")
        ),
        None => number(),
    }
}

/// The numbers among the results and in the arguments after a run, if it has just one outcome.
fn observed(semantics: &Semantics, generated: &Generated, seed: u64) -> Option<Vec<Option<Bits>>> {
    let (module, assumptions) = (&generated.module, Assumptions::default());
    let (program, mut random) = (
        Program::new(module, semantics),
        fastrand::Rng::with_seed(seed),
    );
    let types = InputTypes::of(&program, generated.function, assumptions)
        .ok()?
        .values;
    let parameters = module
        .function_signature(generated.function)?
        .0
        .iter()
        .zip(types);
    let arguments = parameters
        .map(|(&ty, known)| Concrete::parse(&literal(module, ty, &mut random), known).ok());
    let arguments: Vec<Concrete> = arguments.collect::<Option<_>>()?;
    let run = Interpreter::new(&program, assumptions)
        .run(generated.function, &arguments)
        .ok()?;
    let (Outcome::Returned(results), false) = (&run.outcome, run.is_one_of_several) else {
        return None;
    };
    let cells = |referent: &Referent| {
        let indices = referent.grid.iter().flat_map(|grid| grid.indices());
        Vec::from_iter(indices.map(|index| {
            referent
                .cell(&index)
                .filter(|cell| !cell.is_poison)
                .map(|cell| cell.bits)
        }))
    };
    let returned = results.iter().flat_map(|result| match result.referents() {
        [] => result.lanes().to_vec(),
        referents => referents.iter().flat_map(cells).collect(),
    });
    let memory = run.final_arguments(&arguments);
    Some(
        returned
            .chain(memory.iter().flat_map(|(_, referent)| cells(referent)))
            .collect(),
    )
}

/// A proof comes from the symbolic executor, so this holds that to the interpreter.
#[test]
fn a_mutant_that_is_proved_runs_as_its_parent_does() {
    let (semantics, mut random) = (standard(), fastrand::Rng::with_seed(seed()));
    let (mut compared, mut bytes) = (0, [0; 512]);
    for_each_family(&semantics, 16, |_, generator, programs| {
        for before in programs {
            random.fill(&mut bytes);
            let mut after = before.clone();
            let Some(mutant) = generator.mutate(
                &mut after.module,
                before.function,
                &mut Unstructured::new(&bytes),
            ) else {
                continue;
            };
            after.function = mutant;
            if !quick_verdict(&semantics, before, &after, Engine::Ladder).is_proved() {
                continue;
            }
            for input in [(); 4].map(|()| random.u64(..)) {
                if let [Some(old), Some(new)] =
                    [before, &after].map(|side| observed(&semantics, side, input))
                {
                    let refines = old
                        .iter()
                        .zip(&new)
                        .all(|(old, new)| old.is_none() || old == new);
                    assert!(refines, "{old:?} became {new:?}{before:?}{after:?}");
                    compared += 1;
                }
            }
        }
    });
    assert!(compared > 20, "only {compared} runs were compared");
}
