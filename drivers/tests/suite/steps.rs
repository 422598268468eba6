//! The step checker names the first rule that goes wrong, and how.

use foldcheck_check::{Options, StepChecker, StepTally};
use foldcheck_dialects::arith::{ADDI, MULI, SUBI};
use foldcheck_drivers::{GreedyConfig, PatternSet, apply_greedily};
use foldcheck_ir::{Attribute, InsertPoint, Module, Op, Pattern, Rewriter};

use super::{SEMANTICS, find, read};

const PROGRAM: &str = "func.func @f(%x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %0 = arith.ori %x, %zero : i8
  %1 = arith.subi %0, %y : i8
  %2 = arith.addi %1, %y : i8
  %3 = call @g(%2) : (i8) -> i8
  return %3 : i8
}
func.func @g(%x: i8) -> i8 {
  %0 = arith.muli %x, %x : i8
  return %0 : i8
}";

fn check(text: &str, apply: fn(&mut Rewriter, Op) -> Option<()>) -> Result<StepTally, String> {
    let (mut module, options) = (read(text), Options::default());
    let mut patterns = PatternSet::default();
    patterns.add(SEMANTICS.registry(), &SUBI, Pattern::new("planted", apply));
    let root = module.root();
    let mut checker = StepChecker::new(&module, &SEMANTICS, &options);
    let rewriter = &mut Rewriter::new(&mut module).with_listener(&mut checker);
    let _stopped = apply_greedily(rewriter, root, &patterns, &GreedyConfig::default());
    checker
        .finish(&module)
        .map_err(|failure| failure.to_string())
}

fn mark(module: &mut Module, op: Op) {
    module.set_attr(op, "seen", Attribute::UNIT);
}

#[test]
fn sound_steps_are_proved_through_callees() {
    let tally = check(PROGRAM, |_, _| None).unwrap();
    assert!(tally.proved >= 2 && tally.undecided.is_empty(), "{tally:?}");
}

#[test]
fn a_step_outside_any_function_is_undecided() {
    let tally = check(
        "%0 = arith.constant 0 : i8\n%1 = arith.addi %0, %0 : i8",
        |_, _| None,
    )
    .unwrap();
    assert_eq!((tally.proved, tally.undecided.len()), (0, 2));
}

#[test]
fn each_kind_of_fault_is_pinned_on_its_rule() {
    let fault = |apply| {
        check(PROGRAM, apply)
            .unwrap_err()
            .replace("pattern `planted` on `arith.subi` ", "")
    };
    assert_eq!(
        fault(|at, op| at.replace(op, &[at.operand(op, 0)])),
        "miscompiled @f"
    );
    let too_late = fault(|at, op| {
        at.move_op(op, InsertPoint::After(at.next_op(op)?));
        Some(())
    });
    assert!(too_late.starts_with("left invalid IR: "), "{too_late}");
    let declined = fault(|at, op| {
        at.modify(op, |module| mark(module, op));
        None
    });
    assert_eq!(declined, "changed the IR and then declined");
    let neighbour = fault(|at, op| {
        at.modify(op, |module| mark(module, find(module, &ADDI)));
        Some(())
    });
    assert_eq!(neighbour, "changed `arith.addi` without saying so");
}

#[test]
fn a_secret_change_to_another_function_shows_at_the_end() {
    let failure = check(PROGRAM, |at, op| {
        let target = Some(find(at, &MULI)).filter(|&target| at.attrs(target).is_empty())?;
        at.modify(op, |module| mark(module, target));
        Some(())
    });
    assert!(
        failure
            .unwrap_err()
            .ends_with("changed `arith.muli` without saying so")
    );
}

/// A function of `count` sums and conditionals that can all be simplified, and then one `subi`.
fn long_program(count: usize) -> String {
    let link = |n| {
        format!(
            "%k{n} = arith.constant {n} : i16
             %t{n} = arith.constant true
             %a{n} = arith.addi %k{n}, %v{n} : i16
             %b{n} = arith.addi %a{n}, %k{n} : i16
             %c{n} = scf.if %t{n} -> i16 {{ scf.yield %b{n} : i16 }} else {{ scf.yield %y : i16 }}
             %v{} = arith.muli %c{n}, %y : i16\n",
            n + 1
        )
    };
    let body: String = (0..count).map(link).collect();
    format!(
        "func.func @f(%v0: i16, %y: i16) -> i16 {{ {body}
           %r = arith.subi %v{count}, %y : i16
           %s = arith.xori %r, %v0 : i16
           return %s : i16
         }}"
    )
}

#[test]
fn steps_in_a_long_function_are_proved_from_what_they_changed() {
    let tally = check(&long_program(60), |_, _| None).unwrap();
    assert!(
        tally.proved > 120 && tally.undecided.is_empty(),
        "{tally:?}"
    );
    assert_eq!(tally.checked_whole, 0);
}

#[test]
fn faults_in_a_long_function_are_caught() {
    let fault = |apply| check(&long_program(200), apply).unwrap_err();
    let wrong = fault(|at, op| at.replace(op, &[at.operand(op, 0)]));
    assert_eq!(wrong, "pattern `planted` on `arith.subi` miscompiled @f");
    let too_late = fault(|at, op| {
        at.move_op(op, InsertPoint::After(at.next_op(op)?));
        Some(())
    });
    assert!(
        too_late.contains("`planted` on `arith.subi` left invalid IR"),
        "{too_late}"
    );
    let secret = fault(|at, op| {
        let target = Some(find(at, &MULI)).filter(|&target| at.attrs(target).is_empty())?;
        at.modify(op, |module| mark(module, target));
        Some(())
    });
    assert!(
        secret.ends_with("changed `arith.muli` without saying so"),
        "{secret}"
    );
}
