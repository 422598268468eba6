//! The faults that MLIR's own move to partial folds mended, each held against every driver.

use foldcheck_dialects::{arith, func};
use foldcheck_drivers::conversion::{Conversion, ConversionError, Legality, Mode, Target};
use foldcheck_drivers::{FoldStatus, OperationFolder, canonicalize};
use foldcheck_ir::{Fold, FoldRule, Module, Replacement, Rewriter};
use foldcheck_proptests::drivers::{DRIVERS, check_driver, check_driver_on_cycles};
use foldcheck_proptests::probe::MIX;

use super::{SEMANTICS, altered, assert_rewrites, drive, find, read, read_with, run, show};

fn assert_every_driver_holds(module: &Module) {
    for driver in DRIVERS {
        check_driver(&SEMANTICS, driver, module)
            .unwrap_or_else(|violation| panic!("{}: {violation}", driver.name));
    }
}

#[test]
fn failed_materialization_neither_erases_nor_moves_an_existing_constant() {
    const ONE_POSSIBLE: FoldRule = FoldRule::new("one-possible", |op| {
        let five = op.context().try_int(op.ty(), 5);
        Some(Fold::results([
            Replacement::from(five),
            op.context().string_attr("five").into(),
            Replacement::Keep,
        ]))
    });
    let text = r#"func.func @f(%x: i8) -> (i8, i8, i8) {
      %five = arith.constant 5 : i8
      %r:3 = "probe.mix"(%five) : (i8) -> (i8, i8, i8)
      return %five, %r#0, %r#1 : i8, i8, i8
    }"#;
    let mut module = read_with(
        &altered("probe.mix", |def| def.folds(&[ONE_POSSIBLE])),
        text,
    );
    let (before, ops) = (show(&module), module.op_capacity());
    let (constant, op) = (find(&module, &arith::CONSTANT), find(&module, &MIX));
    let rewriter = &mut Rewriter::new(&mut module);
    let mut folder = OperationFolder::new(rewriter.root());
    assert_eq!(folder.try_fold(rewriter, constant), Ok(FoldStatus::Failed));
    assert_eq!(folder.try_fold(rewriter, op), Ok(FoldStatus::Failed));
    canonicalize(rewriter, rewriter.root()).unwrap();
    assert_eq!((show(rewriter), rewriter.op_capacity()), (before, ops));
}

#[test]
fn no_fold_leaves_a_use_of_an_erased_result() {
    let operands = ["%x", "%r#0", "%r#1"];
    for (first, second) in operands
        .iter()
        .flat_map(|first| operands.map(|second| (first, second)))
    {
        let module = read(&format!(
            r#"func.func @f(%x: i8) {{
              "probe.graph"() ({{
                %r:2 = builtin.unrealized_conversion_cast {first}, {second} : i8, i8 to i8, i8
                %own = builtin.unrealized_conversion_cast %own : i8 to i8
                "probe.sink"(%r#0, %r#1, %own) : (i8, i8, i8) -> ()
              }}) : () -> ()
              return
            }}"#
        ));
        for driver in DRIVERS {
            let outcome = check_driver_on_cycles(&SEMANTICS, driver, &module);
            outcome.unwrap_or_else(|violation| {
                panic!("{} on ({first}, {second}): {violation}", driver.name)
            });
        }
    }
}

#[test]
fn the_constants_of_a_fold_are_the_drivers_so_a_conversion_legalizes_them() {
    let text = r#"func.func @f(%x: i8) -> i8 {
      %r:3 = "probe.mix"(%x) <{first = #probe.entry<forward>, middle = #probe.entry<forward>,
        last = #probe.entry<forward>}> : (i8) -> (i8, i8, i8)
      return %r#1 : i8
    }"#;
    for rollback in [true, false] {
        let mut module = read(text);
        let target = Target::default().dialect("func", Legality::Legal);
        let conversion = Conversion::new(target, []).with_rollback(rollback);
        match drive(&mut module, |rewriter, root| {
            conversion.apply(rewriter, root, Mode::Full)
        }) {
            Err(ConversionError::Illegal(op)) if rollback => assert!(module.is(op, &MIX)),
            Err(ConversionError::IllegalResult { op, .. }) if !rollback => {
                assert!(module.is(op, &arith::CONSTANT))
            }
            outcome => panic!("{outcome:?}"),
        }
    }
}

#[test]
fn replacing_only_unused_results_is_not_progress() {
    let mut module = read(
        r#"func.func @f(%x: i8) -> i8 {
          %r:3 = "probe.mix"(%x) <{first = #probe.entry<forward>, middle = #probe.entry<forward>}> : (i8) -> (i8, i8, i8)
          return %r#2 : i8
        }"#,
    );
    assert_every_driver_holds(&module);
    let ops = module.op_capacity();
    assert_eq!(drive(&mut module, canonicalize).unwrap().rewrites, 0);
    assert_eq!(module.op_capacity(), ops);
}

#[test]
fn sccp_uses_a_partial_fold_and_lets_kept_results_vary() {
    // Were the kept result left unknown, `%joined` would seem to be 5 always.
    let text = r#"func.func @f(%x: i8, %c: i1) -> (i8, i8) {
      %r:3 = "probe.mix"(%x) <{middle = #probe.entry<forward>}> : (i8) -> (i8, i8, i8)
      cf.cond_br %c, ^end(%r#1 : i8), ^end(%r#2 : i8)
    ^end(%joined: i8):
      return %joined, %r#1 : i8, i8
    }"#;
    assert_every_driver_holds(&read(text));
    let module = run("sccp", text);
    let returned = module.view(find(&module, &func::RETURN));
    assert_eq!(
        (returned.lhs().as_i64(), returned.rhs().as_i64()),
        (None, Some(5))
    );
}

#[test]
fn a_fold_that_looks_at_a_producer_minds_block_arguments_and_result_numbers() {
    let text = "func.func @f(%a: i8, %b: i8, %w: i16) -> (i8, i8, i8, i8) {
      %p:2 = builtin.unrealized_conversion_cast %a, %b : i8, i8 to i16, i16
      %swapped:2 = builtin.unrealized_conversion_cast %p#1, %p#0 : i16, i16 to i8, i8
      %mixed:2 = builtin.unrealized_conversion_cast %w, %p#1 : i16, i16 to i8, i8
      return %swapped#0, %swapped#1, %mixed#0, %mixed#1 : i8, i8, i8, i8
    }";
    assert_rewrites("canonicalize", text, text);
    assert_every_driver_holds(&read(
        "func.func @f(%a: i8, %b: i8) -> (i8, i8, i8) {
          %low, %high = arith.mului_extended %a, %b : i8
          %x = arith.subi %high, %b : i8
          %y = arith.xori %low, %high : i8
          %z = arith.subi %a, %b : i8
          return %x, %y, %z : i8, i8, i8
        }",
    ));
}
