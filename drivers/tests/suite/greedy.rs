//! The greedy driver's order, limits, constants and region simplification.

use foldcheck_dialects::arith::{ADDI, MULI, SUBI};
use foldcheck_drivers::{
    GreedyConfig, GreedyOutcome, Order, PatternSet, StopReason, apply_greedily,
};
use foldcheck_ir::{InsertPoint, Module, OpDef, Pattern, RewriteStep, Rewriter};

use super::{SEMANTICS, assert_reads_as, assert_rewrites, find, read, show};

const TWO_OPS: &str = "func.func @f(%x: i8, %y: i8) -> i8 {
  %0 = arith.addi %x, %y : i8
  %1 = arith.muli %0, %y : i8
  return %1 : i8
}";

/// A pattern that applies once to each op.
const fn marking(name: &'static str) -> Pattern {
    Pattern::new(name, |rewriter, op| {
        rewriter.attrs(op).is_empty().then_some(())?;
        rewriter.modify(op, |module| {
            module.set_attr(op, "seen", foldcheck_ir::Attribute::UNIT)
        });
        Some(())
    })
}

const SWAP: Pattern = Pattern::new("swap", |rewriter, op| {
    let swapped = [rewriter.operand(op, 1), rewriter.operand(op, 0)];
    rewriter.new_op(&ADDI, &swapped).replacing(op)
});

/// Gives the rules in the order in which they were applied.
fn apply(
    module: &mut Module,
    patterns: &[(&OpDef, Pattern)],
    config: GreedyConfig,
) -> (GreedyOutcome, Vec<&'static str>) {
    let mut set = PatternSet::default();
    patterns
        .iter()
        .for_each(|&(def, pattern)| set.add(SEMANTICS.registry(), def, pattern));
    let (mut rules, root) = (Vec::new(), module.root());
    let mut note = |_: &Module, step: &RewriteStep| {
        rules.push(step.rule);
        Ok(())
    };
    let outcome = apply_greedily(
        &mut Rewriter::new(module).with_listener(&mut note),
        root,
        &set,
        &config,
    );
    (outcome.unwrap(), rules)
}

#[test]
fn a_sweep_starts_from_the_end_that_is_asked_for() {
    let patterns = [(&ADDI, marking("add")), (&MULI, marking("multiply"))];
    for (order, expected) in [
        (Order::TopDown, ["add", "multiply"]),
        (Order::BottomUp, ["multiply", "add"]),
    ] {
        let config = GreedyConfig {
            order,
            ..Default::default()
        };
        assert_eq!(apply(&mut read(TWO_OPS), &patterns, config).1, expected);
    }
}

#[test]
fn the_highest_benefit_wins_and_then_the_first_given() {
    let patterns = [
        marking("low"),
        marking("first").benefit(3),
        marking("second").benefit(3),
    ];
    assert_eq!(
        apply(
            &mut read(TWO_OPS),
            &patterns.map(|each| (&ADDI, each)),
            Default::default()
        )
        .1,
        ["first"]
    );
}

#[test]
fn each_limit_is_reported() {
    let stop = |pattern, config| apply(&mut read(TWO_OPS), &[(&ADDI, pattern)], config).0;
    let outcome = |stop, rewrites| GreedyOutcome { stop, rewrites };
    let sweeps = |max_iterations| GreedyConfig {
        max_iterations,
        ..Default::default()
    };
    assert_eq!(
        stop(marking("once"), sweeps(2)),
        outcome(StopReason::Converged, 1)
    );
    assert_eq!(
        stop(marking("once"), sweeps(1)),
        outcome(StopReason::IterationLimit, 1)
    );
    assert_eq!(
        stop(SWAP, GreedyConfig::default()),
        outcome(StopReason::RewriteLimit, 1000)
    );
    let config = GreedyConfig {
        max_rewrites: Some(3),
        ..Default::default()
    };
    assert_eq!(stop(SWAP, config), outcome(StopReason::RewriteLimit, 3));
}

#[test]
fn one_sweep_follows_every_change_from_either_end() {
    let steps: String = (0..30)
        .map(|n| {
            format!(
                "%{} = arith.addi %{n}, %0 : i8\n %dead{} = arith.subi %dead{n}, %x : i8\n",
                n + 1,
                n + 1
            )
        })
        .collect();
    let text = format!(
        "func.func @f(%x: i8, %dead0: i8) -> i8 {{\n %0 = arith.constant 1 : i8\n {steps} return %30 : i8\n}}"
    );
    for order in ["top-down=true", "top-down=false"] {
        let after = "func.func @f(%x: i8, %y: i8) -> i8 {\n %c = arith.constant 31 : i8\n return %c : i8\n}";
        assert_rewrites(
            &format!("canonicalize{{{order} max-iterations=1}}"),
            &text,
            after,
        );
    }
}

#[test]
fn a_change_wakes_the_users_and_the_parent_of_the_changed_op() {
    const AFTER_OPERAND: Pattern = Pattern::new("user", |rewriter, op| {
        rewriter.attr(rewriter.defining_op(rewriter.operand(op, 0))?, "seen")?;
        (marking("user").apply)(rewriter, op)
    });
    const AFTER_CHILD: Pattern = Pattern::new("parent", |rewriter, op| {
        rewriter
            .child_ops(op)
            .find_map(|child| rewriter.attr(child, "seen"))?;
        (marking("parent").apply)(rewriter, op)
    });
    let config = |order| GreedyConfig {
        order,
        max_iterations: 1,
        ..Default::default()
    };
    let patterns = [
        (&ADDI, marking("add")),
        (&MULI, AFTER_OPERAND),
        (&foldcheck_proptests::probe::GRAPH, AFTER_CHILD),
    ];
    assert_eq!(
        apply(&mut read(TWO_OPS), &patterns, config(Order::BottomUp)).1,
        ["add", "user"]
    );
    let nested = r#"func.func @f(%x: i8) {
      "probe.graph"() ({
        %0 = arith.addi %x, %x : i8
        "probe.sink"(%0) : (i8) -> ()
      }) : () -> ()
      return
    }"#;
    assert_eq!(
        apply(&mut read(nested), &patterns, config(Order::TopDown)).1,
        ["add", "parent"]
    );
}

#[test]
fn what_a_pattern_made_before_declining_is_removed() {
    const WAVERING: Pattern = Pattern::new("wavering", |rewriter, op| {
        let one = rewriter.int(rewriter.view(op).ty(), 1)?;
        rewriter.build(&SUBI, &[one, one]);
        None
    });
    let mut module = read(TWO_OPS);
    let (outcome, rules) = apply(&mut module, &[(&ADDI, WAVERING)], Default::default());
    assert_eq!((outcome.stop, rules.len()), (StopReason::Converged, 0));
    assert_reads_as(&module, TWO_OPS);
}

#[test]
fn a_shared_constant_moves_above_a_use_that_a_pattern_put_at_the_top() {
    const TO_THE_TOP: Pattern = Pattern::new("to-the-top", |rewriter, op| {
        let (x, ty) = (rewriter.operand(op, 0), rewriter.view(op).ty());
        rewriter.at(InsertPoint::Start(rewriter.parent_block(op)?), |at| {
            let three = at.int(ty, 3)?;
            at.new_op(&SUBI, &[three, x]).replacing(op)
        })
    });
    let mut module = read(
        "func.func @f(%x: i8) -> (i8, i8) {
          %three = arith.constant 3 : i8
          %0 = arith.addi %x, %x : i8
          return %0, %three : i8, i8
        }",
    );
    apply(&mut module, &[(&ADDI, TO_THE_TOP)], Default::default());
    assert_eq!(show(&module).matches("arith.constant").count(), 1);
}

#[test]
fn nothing_outside_the_root_is_touched() {
    let text = r#"func.func @f(%x: i8) {
      %zero = arith.constant 0 : i8
      %outer = arith.addi %x, %zero : i8
      "probe.graph"() ({
        %dead = arith.muli %outer, %x : i8
        %one = arith.constant 1 : i8
        "probe.sink"(%one) : (i8) -> ()
      }) : () -> ()
      return
    }"#;
    for driver in ["greedy", "cse"].map(foldcheck_proptests::drivers::Driver::named) {
        let mut module = read(text);
        let root = find(&module, &foldcheck_proptests::probe::GRAPH);
        (driver.run)(&mut Rewriter::new(&mut module), root).unwrap();
        assert_reads_as(
            &module,
            &text.replace("%dead = arith.muli %outer, %x : i8", ""),
        );
    }
}

#[test]
fn the_work_on_a_chain_grows_with_its_length_from_either_end() {
    let folds: fn(usize) -> String = |n| {
        format!(
            "%{} = arith.muli %{n}, %one : i8\n \"probe.sink\"(%{n}) : (i8) -> ()\n",
            n + 1
        )
    };
    let blocks: fn(usize) -> String = |n| {
        format!(
            "%s{n} = arith.muli %{n}, %0 : i8\n cf.br ^b{n}(%s{n} : i8)\n ^b{n}(%{}: i8):\n",
            n + 1
        )
    };
    for (link, passes) in [folds, blocks]
        .into_iter()
        .flat_map(|link| ["top-down=true", "top-down=false"].map(|order| (link, order)))
    {
        let [short, long] = [100, 1000].map(|links| {
            let body: String = (0..links).map(link).collect();
            let mut module = read(&format!("func.func @f(%0: i8) -> i8 {{\n %one = arith.constant 1 : i8\n {body} return %{links} : i8\n}}"));
            let (mut changes, root) = (0, module.root());
            let mut count = |_: &Module, step: &RewriteStep| {
                changes += step.changes.len();
                Ok(())
            };
            let pipeline = super::pipeline(&format!("canonicalize{{{passes} test-convergence}}"));
            pipeline.run(&mut Rewriter::new(&mut module).with_listener(&mut count), root).unwrap();
            changes
        });
        assert!(long <= 12 * short, "{passes}: {short} changes, then {long}");
    }
}
