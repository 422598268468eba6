//! Which ops the greedy driver and SCCP visit, how often and in what order. Most faults here cost
//! only time, so these tests count visits.

use std::cell::Cell;

use foldcheck_dialects::{arith, scf};
use foldcheck_drivers::{
    GreedyConfig, Order, PatternSet, RegionSimplification, StopReason, apply_greedily,
    propagate_constants,
};
use foldcheck_ir::{
    Fold, FoldRule, Module, Op, RegionBranchInterface, RegionEdge, RewriteStep, Rewriter, StepKind,
    Stopped, Trait,
};
use foldcheck_proptests::probe::GRAPH;

use super::{altered, assert_reads_as, assert_rewrites, find, read, read_with, run};

thread_local! {
    static VISITS: Cell<usize> = const { Cell::new(0) };
}

/// More uses or operands than either driver takes to be few.
const MANY: usize = 40;

/// One sweep of the greedy driver with folds alone. Gives the ops that were folded, in order.
fn sweep(module: &mut Module, order: Order) -> Vec<Op> {
    let steps = sweep_steps(module, order).into_iter();
    steps
        .filter_map(|(kind, op)| (kind == StepKind::Fold).then_some(op))
        .collect()
}

fn sweep_steps(module: &mut Module, order: Order) -> Vec<(StepKind, Op)> {
    let config = GreedyConfig {
        order,
        regions: RegionSimplification::Disabled,
        max_iterations: 1,
        ..Default::default()
    };
    let (mut steps, root) = (Vec::new(), module.root());
    let mut note = |_: &Module, step: &RewriteStep| {
        steps.push((step.kind, step.op));
        Ok(())
    };
    let rewriter = &mut Rewriter::new(module).with_listener(&mut note);
    let outcome = apply_greedily(rewriter, root, &PatternSet::default(), &config).unwrap();
    assert_ne!(outcome.stop, StopReason::RewriteLimit);
    steps
}

/// How often `driver` tries to fold the ops called `name`.
fn visits(name: &str, text: &str, driver: impl FnOnce(&mut Module)) -> usize {
    const COUNT: &[FoldRule] = &[FoldRule::new("count", |_| {
        VISITS.set(VISITS.get() + 1);
        None
    })];
    let mut module = read_with(&altered(name, |def| def.folds(COUNT)), text);
    VISITS.set(0);
    driver(&mut module);
    VISITS.get()
}

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|number| line(number) + "\n").collect()
}

/// `count` ops that each keep `value` alive.
fn sinks(value: &str, count: usize) -> String {
    lines(count, |_| format!(r#""probe.sink"({value}) : (i8) -> ()"#))
}

/// A function of `%x` and `%y`, in which `%one` is a constant.
fn function(body: &str) -> String {
    format!("func.func @f(%x: i8, %y: i8) {{\n %one = arith.constant 1 : i8\n {body}\n return\n}}")
}

#[test]
fn an_op_is_visited_again_when_it_loses_its_last_use_and_no_sooner() {
    let users = lines(3, |n| format!("%dead{n} = arith.muli %shared, %y : i8"));
    let shared = "%shared = arith.subi %x, %y : i8";
    let kept = function(&format!("{shared}\n {users} {}", sinks("%shared", 1)));
    assert_eq!(
        visits("arith.subi", &kept, |module| drop(sweep(
            module,
            Order::TopDown
        ))),
        1
    );
    let mut module = read(&function(&format!("{shared}\n {users}")));
    sweep(&mut module, Order::TopDown);
    assert_reads_as(&module, "func.func @f(%x: i8, %y: i8) { return }");
}

#[test]
fn an_op_that_was_erased_while_it_waited_is_not_erased_again() {
    let mut module = read(&function(&format!(
        "%never = affine.for %i = 0 to 0 iter_args(%a = %x) -> i8 {{
           %inner = arith.subi %a, %y : i8
           affine.yield %inner : i8
         }}
         {}",
        sinks("%never", 1)
    )));
    let inner = find(&module, &arith::SUBI);
    let steps = sweep_steps(&mut module, Order::TopDown);
    assert!(module.is_erased(inner) && steps.iter().all(|&(_, op)| op != inner));
}

#[test]
fn an_op_that_changed_is_visited_again_before_the_sweep_goes_on() {
    let mut module = read(&function(&format!(
        "%first = arith.muli %one, %x : i8\n %second = arith.divui %y, %one : i8\n {} {}",
        sinks("%first", 1),
        sinks("%second", 1)
    )));
    let [first, second] = [&arith::MULI, &arith::DIVUI].map(|def| find(&module, def));
    assert_eq!(sweep(&mut module, Order::TopDown), [first, first, second]);
}

#[test]
fn a_producer_goes_first_only_where_many_uses_would_move_to_it() {
    for (uses, producer_goes_first) in [(2, false), (MANY, true)] {
        let mut module = read(&function(&format!(
            "%inner = arith.muli %x, %one : i8\n %outer = arith.muli %inner, %one : i8\n {}",
            sinks("%outer", uses)
        )));
        let folded = sweep(&mut module, Order::BottomUp);
        assert_eq!(folded.len(), 2);
        assert_eq!(folded.is_sorted(), producer_goes_first, "{uses} uses");
    }
}

/// Reads `text` with an `arith.muli` that folds to its first operand, and counts how often.
fn read_forwarding(text: &str) -> Module {
    const FORWARD: &[FoldRule] = &[FoldRule::new("forward", |op| {
        assert!(
            VISITS.replace(VISITS.get() + 1) < 100,
            "the driver does not end"
        );
        Some(Fold::to(op.lhs()))
    })];
    VISITS.set(0);
    read_with(&altered("arith.muli", |def| def.folds(FORWARD)), text)
}

#[test]
fn a_producer_that_has_had_its_turn_holds_nothing_up() {
    let mut module = read_forwarding(&function(&format!(
        "%inner = arith.subi %x, %y : i8\n %outer = arith.muli %inner, %one : i8\n {}",
        sinks("%outer", MANY)
    )));
    sweep(&mut module, Order::TopDown);
    // A fold that was put off would be found a second time.
    assert_eq!(VISITS.get(), 1);
}

#[test]
fn two_ops_that_fold_to_each_other_do_not_take_turns_for_ever() {
    let mut module = read_forwarding(&function(&format!(
        r#""probe.graph"() ({{
             %a = arith.muli %b, %one : i8
             %b = arith.muli %a, %one : i8
             {} {}
           }}) : () -> ()"#,
        sinks("%a", MANY),
        sinks("%b", MANY)
    )));
    assert_eq!(sweep(&mut module, Order::TopDown).len(), 1);
}

/// An op that takes `%v0`, `%v1` and so on.
fn wide(name: &str, result: &str) -> String {
    let operands = Vec::from_iter((0..MANY).map(|n| format!("%v{n}"))).join(", ");
    format!(
        r#""{name}"({operands}) : ({}) -> {result}"#,
        ["i8"; MANY].join(", ")
    )
}

#[test]
fn the_greedy_driver_visits_an_op_with_many_operands_once_more_when_they_all_change() {
    let operands = lines(MANY, |n| format!("%v{n} = arith.muli %x, %one : i8"));
    let text = function(&format!("{operands} {}", wide("probe.sink", "()")));
    assert_eq!(
        visits("probe.sink", &text, |module| drop(sweep(
            module,
            Order::BottomUp
        ))),
        2
    );
}

#[test]
fn constants_stay_apart_when_that_is_asked_for() {
    let text = function(&format!(
        "{} %same = arith.constant 1 : i8\n {}",
        sinks("%one", 1),
        sinks("%same", 1)
    ));
    assert_rewrites("canonicalize{cse-constants=false}", &text, &text);
}

fn sccp(module: &mut Module) {
    let root = module.root();
    propagate_constants(&mut Rewriter::new(module), root).unwrap();
}

#[test]
fn sccp_does_not_visit_an_op_with_many_operands_for_each_that_changes() {
    let operands = lines(MANY, |n| format!("%v{n} = arith.addi %a, %one : i8"));
    let text = function(&format!(
        "cf.br ^loop(%one : i8)
         ^loop(%a: i8):
         {operands} %all = {}
         %again = arith.cmpi eq, %x, %y : i8
         cf.cond_br %again, ^loop(%x : i8), ^end
         ^end:",
        wide("vector.from_elements", &format!("vector<{MANY}xi8>"))
    ));
    assert!((1..=3).contains(&visits("vector.from_elements", &text, sccp)));
}

#[test]
fn sccp_erases_only_the_ops_whose_results_it_knows() {
    let unused = "%unused = arith.subi %x, %y : i8";
    let before = function(&format!("{unused}\n %two = arith.addi %one, %one : i8"));
    assert_rewrites("sccp", &before, &function(unused));
}

#[test]
fn sccp_takes_a_value_from_outside_its_root_to_vary() {
    let text = function(
        r#""probe.graph"() ({
             %0 = scf.execute_region -> i8 {
               %zero = arith.constant 0 : i8
               %1 = arith.muli %x, %zero : i8
               scf.yield %1 : i8
             }
             "probe.sink"(%0) : (i8) -> ()
           }) : () -> ()"#,
    );
    for root in [&GRAPH, &scf::EXECUTE_REGION] {
        let mut module = read(&text);
        let root = find(&module, root);
        propagate_constants(&mut Rewriter::new(&mut module), root).unwrap();
        assert!(!module.to_string().contains("arith.muli"), "{module}");
    }
}

#[test]
fn sccp_takes_no_step_where_it_changes_nothing() {
    let mut module = read(&function(&sinks("%x", 1)));
    let (root, mut refuse) = (module.root(), |_: &Module, _: &RewriteStep| Err(Stopped));
    let rewriter = &mut Rewriter::new(&mut module).with_listener(&mut refuse);
    assert!(propagate_constants(rewriter, root).is_ok());
}

/// A graph region that ends in an op which is no terminator.
const GRAPH_OF_CONSTANTS: &str = r#""probe.graph"() ({
    %two = arith.addi %one, %one : i8
    "probe.sink"(%two) : (i8) -> ()
  }) : () -> ()"#;

#[test]
fn sccp_finds_the_constants_of_a_graph_region() {
    let output = run("sccp", &function(GRAPH_OF_CONSTANTS)).to_string();
    assert!(output.contains("arith.constant 2"), "{output}");
}

#[test]
fn sccp_asks_for_the_edges_only_of_an_op_and_of_terminators() {
    let interface = RegionBranchInterface {
        edges: |_, op, from, _| {
            assert_eq!(op, from);
            [RegionEdge {
                target: Some(0),
                operands: 0..0,
                first_input: 0,
            }]
            .into_iter()
            .collect()
        },
    };
    let semantics = altered("probe.graph", |def| def.region_branch(interface));
    let mut module = read_with(&semantics, &function(GRAPH_OF_CONSTANTS));
    sccp(&mut module);
    assert!(!module.to_string().contains("arith.addi"), "{module}");
}

#[test]
fn sccp_does_not_follow_control_into_an_isolated_op() {
    let text = function(&format!(
        "%0 = scf.execute_region -> i8 {{
           %two = arith.constant 2 : i8
           scf.yield %two : i8
         }}
         {}",
        sinks("%0", 1)
    ));
    let semantics = altered("scf.execute_region", |def| {
        def.traits(&[Trait::IsolatedFromAbove])
    });
    let mut module = read_with(&semantics, &text);
    sccp(&mut module);
    assert_reads_as(&module, &text);
}
