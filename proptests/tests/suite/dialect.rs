//! The one-line test catches each kind of mistake in a dialect.

use foldcheck_dialects::{arith, meaning, standard};
use foldcheck_ir::Trait::{Commutative, Pure};
use foldcheck_ir::TypeConstraint::Integer;
use foldcheck_ir::{
    Dialect, Fold, FoldRule, Op, OpDef, OpView, Pattern, Rewriter, parse_and_verify,
};
use foldcheck_proptests::{DialectFault, DialectTest};
use foldcheck_semantics::Meaning;
use foldcheck_semantics::term::Terms;

const SUBTRACT: OpDef = OpDef::binary("toy.sub", Integer).traits(&[Pure]);

fn test_of(def: &'static OpDef) -> DialectTest {
    let mut semantics = standard();
    let dialect = Dialect::new("toy")
        .depends_on(&["arith"])
        .materialize(|_, _, _| Some(&arith::CONSTANT));
    semantics
        .add_dialect(
            dialect,
            &[(def, Meaning::new(|step| meaning::binary(step, Terms::sub)))],
        )
        .unwrap();
    DialectTest::new(semantics, "toy")
}

/// The fault must read as MLIR, and name the seed.
fn fault_of(test: &DialectTest) -> DialectFault {
    let fault = *test.run().unwrap_err();
    let text = fault.to_string();
    parse_and_verify(&test.semantics().context(), "fault", &text).unwrap();
    assert!(text.contains("FOLDCHECK_SEED="), "{text}");
    fault
}

fn op_count(fault: &DialectFault) -> usize {
    fault
        .program
        .lines()
        .filter(|line| line.contains(" = "))
        .count()
}

const ZERO_ON_THE_LEFT: OpDef = SUBTRACT.folds(&[FoldRule::new("zero-on-the-left", |op| {
    op.lhs().is_zero().then(|| Fold::to(op.rhs()))
})]);

#[test]
fn a_wrong_fold_is_named_and_reduced() {
    let fault = fault_of(&test_of(&ZERO_ON_THE_LEFT));
    assert_eq!(
        (fault.rule, op_count(&fault)),
        (Some("zero-on-the-left"), 2),
        "{fault}"
    );
    assert!(fault.problem.contains("input:"), "{fault}");
}

#[test]
fn the_fuzz_target_finds_it_too() {
    let (test, mut random) = (test_of(&ZERO_ON_THE_LEFT), fastrand::Rng::with_seed(0));
    let mut attempt = || {
        let bytes: [u8; 256] = std::array::from_fn(|_| random.u8(..));
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| test.fuzz(&bytes))).err()
    };
    let panic = (0..20_000).find_map(|_| attempt()).unwrap();
    assert!(
        panic
            .downcast_ref::<String>()
            .unwrap()
            .contains("zero-on-the-left")
    );
}

#[test]
fn a_pattern_that_adds_a_flag_is_caught() {
    fn to_arith(rewriter: &mut Rewriter<'_>, op: Op) -> Option<()> {
        let operands = rewriter.operands(op).to_vec();
        rewriter
            .new_op(&arith::SUBI, &operands)
            .enumerated(&arith::OVERFLOW, 1)
            .replacing(op)
    }
    const DEF: OpDef = SUBTRACT.patterns(&[Pattern::new("to-arith", to_arith)]);
    let fault = fault_of(&test_of(&DEF));
    assert_eq!(
        (fault.rule, op_count(&fault)),
        (Some("to-arith"), 1),
        "{fault}"
    );
    assert!(fault.problem.contains("became poison"), "{fault}");
}

#[test]
fn a_fold_that_panics_is_reduced() {
    const DEF: OpDef = SUBTRACT.folds(&[FoldRule::new("panics", |op| {
        op.rhs().is_constant().then(|| panic!("a constant"))
    })]);
    let fault = fault_of(&test_of(&DEF));
    assert!(
        fault.problem.contains("a constant") && op_count(&fault) == 2,
        "{fault}"
    );
}

#[test]
fn a_false_claim_is_caught() {
    let fault = fault_of(&test_of(&const { SUBTRACT.traits(&[Commutative]) }));
    assert!(
        fault.problem.contains("claims to be commutative"),
        "{fault}"
    );
}

#[test]
fn a_rule_must_fire_and_an_example_can_make_it() {
    fn rare(op: OpView<'_>) -> Option<Fold> {
        (op.width() == Some(23) && op.rhs().is_zero()).then(|| Fold::to(op.lhs()))
    }
    const DEF: OpDef = SUBTRACT.folds(&[FoldRule::new("rare", rare)]);
    let fault = fault_of(&test_of(&DEF));
    assert!(
        fault.rule == Some("rare") && fault.problem.contains("never fired"),
        "{fault}"
    );
    let example = "func.func @f(%x: i23) -> i23 {
        %c = arith.constant 0 : i23
        %r = toy.sub %x, %c : i23
        return %r : i23
    }";
    assert!(test_of(&DEF).with_examples(example).assert().proved > 0);
}

#[test]
fn rules_need_a_meaning() {
    let mut semantics = standard();
    semantics.add_dialect(Dialect::new("toy"), &[]).unwrap();
    semantics.registry_mut().add_op(&ZERO_ON_THE_LEFT).unwrap();
    assert!(
        fault_of(&DialectTest::new(semantics, "toy"))
            .problem
            .contains("no meaning")
    );
}
