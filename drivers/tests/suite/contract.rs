//! Each driver's rules for partial folds, on every shape of fold and every set of used results.

use std::panic::{AssertUnwindSafe, catch_unwind};

use foldcheck_dialects::func;
use foldcheck_drivers::conversion::{Conversion, Legality, Mode, Target};
use foldcheck_drivers::{
    Builder, FoldApplyMode, FoldStatus, OperationFolder, canonicalize, propagate_constants,
};
use foldcheck_ir::{
    Dialect, Fold, FoldRule, Module, Op, OpDef, Rewriter, Trait, TypeConstraint, Value,
};
use foldcheck_proptests::probe::MIX;

use super::{SEMANTICS, find, read, read_with, show};

const ENTRIES: [&str; 4] = ["keep", "forward", "own", "awkward"];

/// What stands where a result of the op was.
#[derive(Clone, Copy, PartialEq, Debug)]
enum Seen {
    Result(usize),
    Number(i64),
}

#[derive(Clone, Copy, Debug)]
struct Case {
    entries: [&'static str; 3],
    edits: u64,
    is_used: [bool; 3],
}

impl Case {
    fn all() -> impl Iterator<Item = Case> {
        (0..64 * 8 * 3).map(|code: usize| Case {
            entries: [0, 2, 4].map(|shift| ENTRIES[code >> shift & 3]),
            is_used: [6, 7, 8].map(|shift| code >> shift & 1 == 1),
            edits: code as u64 >> 9,
        })
    }

    fn used(self) -> impl Iterator<Item = usize> {
        (0..3).filter(move |&index| self.is_used[index])
    }

    fn module(self, context: &Module) -> (Module, Op) {
        let [first, middle, last] = self.entries;
        let returned: Vec<_> = self.used().map(|index| format!(", %r#{index}")).collect();
        let types = format!("i8{}", ", i8".repeat(returned.len()));
        let text = format!(
            r#"func.func @f(%x: i8) -> ({types}) {{
              %seven = arith.constant 7 : i8
              %r:3 = "probe.mix"(%seven) <{{first = #probe.entry<{first}>, middle = #probe.entry<{middle}>,
                last = #probe.entry<{last}>, edits = {}}}> : (i8) -> (i8, i8, i8)
              return %x{} : {types}
            }}"#,
            self.edits,
            returned.concat()
        );
        let source = foldcheck_ir::Source::new("case.mlir", text);
        let module = foldcheck_ir::parse(context.context(), &source, &Default::default()).unwrap();
        let op = find(&module, &MIX);
        (module, op)
    }

    /// Whether a result is replaced, once the entries are normalised.
    fn replaces(self, index: usize) -> bool {
        let is_replaced = self
            .entries
            .map(|entry| ["forward", "awkward"].contains(&entry));
        let names_replaced_sibling =
            |own: usize| self.entries[own] == "awkward" && is_replaced[2 - own];
        is_replaced[index] && !names_replaced_sibling(0) && !names_replaced_sibling(2)
    }

    fn replaces_any(self) -> bool {
        (0..3).any(|index| self.replaces(index))
    }

    fn is_full(self) -> bool {
        (0..3).all(|index| self.replaces(index))
    }

    fn is_unmaterializable(self) -> bool {
        self.replaces(1) && self.entries[1] == "awkward"
    }

    fn blocks_used_results(self) -> bool {
        self.is_unmaterializable() && self.is_used[1]
    }

    fn seen(self, index: usize, is_applied: bool) -> Seen {
        match (self.entries[index], index) {
            _ if !is_applied || !self.replaces(index) => Seen::Result(index),
            (_, 1) => Seen::Number(5),
            ("awkward", _) => Seen::Result(2 - index),
            _ => Seen::Number(7),
        }
    }

    /// What the function returns if the fold was applied, or if not.
    fn returns(self, is_applied: bool) -> Vec<Seen> {
        let seen = |index| self.seen(index, is_applied);
        self.used().map(seen).collect()
    }

    /// How many edits are left after folding until the op no longer just changes in place.
    fn edits_after_repeating(self) -> u64 {
        if self.replaces_any() {
            self.edits.saturating_sub(1)
        } else {
            0
        }
    }
}

fn see(module: &Module, op: Op, value: Value) -> Seen {
    match module.results(op).position(|result| result == value) {
        Some(index) => Seen::Result(index),
        None => Seen::Number(module.view_value(value).as_i64().unwrap()),
    }
}

fn returns(module: &Module, op: Op) -> Vec<Seen> {
    foldcheck_ir::verify(module).unwrap();
    let returned = &module.operands(find(module, &func::RETURN))[1..];
    returned
        .iter()
        .map(|&value| see(module, op, value))
        .collect()
}

fn edits(module: &Module, op: Op) -> u64 {
    module
        .context()
        .as_enum(module.attr(op, "edits").unwrap())
        .unwrap()
}

fn for_each_case(check: impl Fn(Case, &mut Rewriter, Op)) {
    let empty = read("");
    for case in Case::all() {
        let (mut module, op) = case.module(&empty);
        let check = || check(case, &mut Rewriter::new(&mut module), op);
        assert!(catch_unwind(AssertUnwindSafe(check)).is_ok(), "{case:?}");
    }
}

#[test]
fn normalising_is_idempotent_and_leaves_no_entry_that_names_its_own_result() {
    for_each_case(|case, module, op| {
        let fold = (MIX.folds[0].apply)(module.view(op))
            .unwrap()
            .normalised(module, op);
        assert_eq!(fold.is_some(), case.replaces_any() || case.edits > 0);
        if let Some(fold) = fold {
            assert_eq!(fold.is_in_place(), case.edits > 0);
            assert_eq!(
                fold.replacements().len(),
                if case.replaces_any() { 3 } else { 0 }
            );
            assert_eq!(fold.clone().normalised(module, op), Some(fold));
        }
    });
}

#[test]
fn the_greedy_driver_replaces_the_used_results_or_none() {
    for_each_case(|case, rewriter, op| {
        let outcome = canonicalize(rewriter, rewriter.root()).unwrap();
        let expected = case.returns(!case.blocks_used_results());
        let is_needed = expected.iter().any(|seen| matches!(seen, Seen::Result(_)));
        assert_eq!(outcome.stop, foldcheck_drivers::StopReason::Converged);
        assert_eq!(returns(rewriter, op), expected);
        assert_eq!(rewriter.is_erased(op), !is_needed);
        assert!(!is_needed || edits(rewriter, op) == 0);
    });
}

#[test]
fn the_folder_skips_unused_results_only_of_a_partial_fold() {
    for_each_case(|case, rewriter, op| {
        let status = OperationFolder::new(rewriter.root())
            .try_fold(rewriter, op)
            .unwrap();
        let is_applied = !(case.is_unmaterializable() && (case.is_full() || case.is_used[1]));
        let expected = match case.returns(is_applied) != case.returns(false) || case.edits > 0 {
            _ if is_applied && case.is_full() => FoldStatus::Erased,
            true => FoldStatus::Updated,
            false => FoldStatus::Failed,
        };
        assert_eq!(status, expected);
        assert_eq!(returns(rewriter, op), case.returns(is_applied));
        assert_eq!(edits(rewriter, op), case.edits_after_repeating());
    });
}

#[test]
fn try_fold_follows_its_mode_and_never_erases_or_redirects() {
    for mode in [
        FoldApplyMode::AllOrNothing,
        FoldApplyMode::Partial,
        FoldApplyMode::PartialLiveOnly,
    ] {
        for_each_case(|case, rewriter, op| {
            let ops_before = rewriter.op_capacity();
            let tried = rewriter.try_fold(op, mode);
            let is_wanted =
                |index: usize| mode != FoldApplyMode::PartialLiveOnly || case.is_used[index];
            let slot = |index| case.seen(index, is_wanted(index));
            let expected = if !case.replaces_any()
                || (mode == FoldApplyMode::AllOrNothing && !case.is_full())
            {
                (case.edits > 0).then(Vec::new)
            } else {
                (!(case.is_unmaterializable() && is_wanted(1))).then(|| (0..3).map(slot).collect())
            };
            let values = tried.as_ref().map(|tried| {
                tried
                    .values
                    .iter()
                    .map(|&value| see(rewriter, op, value))
                    .collect()
            });
            assert_eq!(values, expected, "{mode:?}");
            assert!(tried.is_none_or(
                |tried| (tried.in_place, tried.is_full) == (case.edits > 0, case.is_full())
            ));
            let makes_five = expected.is_some_and(|values| values.contains(&Seen::Number(5)));
            assert_eq!(
                rewriter.op_capacity(),
                ops_before + usize::from(makes_five),
                "{mode:?}"
            );
            assert_eq!(returns(rewriter, op), case.returns(false));
            assert_eq!(edits(rewriter, op), case.edits_after_repeating());
        });
    }
}

#[test]
fn create_or_fold_keeps_the_new_op_unless_the_fold_is_full() {
    for_each_case(|case, rewriter, op| {
        let (state, first_new) = (rewriter.state_like(op), rewriter.op_capacity());
        rewriter.start_at(op);
        let values = rewriter.create_or_fold(state);
        let new = rewriter.ops_since(first_new).next().unwrap();
        let is_applied = !case.is_unmaterializable();
        let seen: Vec<_> = values
            .iter()
            .map(|&value| see(rewriter, new, value))
            .collect();
        assert_eq!(
            seen,
            Case {
                is_used: [true; 3],
                ..case
            }
            .returns(is_applied)
        );
        assert_eq!(rewriter.is_erased(new), is_applied && case.is_full());
    });
}

fn convert(rewriter: &mut Rewriter, rollback: bool) {
    let target = Target::default()
        .dialect("arith", Legality::Legal)
        .dialect("func", Legality::Legal);
    let conversion = Conversion::new(target, []).with_rollback(rollback);
    conversion
        .apply(rewriter, rewriter.root(), Mode::Partial)
        .unwrap();
}

#[test]
fn conversion_with_rollback_takes_a_full_fold_or_leaves_no_trace() {
    for_each_case(|case, rewriter, op| {
        let before = show(rewriter);
        convert(rewriter, true);
        if case.is_full() && !case.is_unmaterializable() {
            assert!(rewriter.is_erased(op));
            assert_eq!(returns(rewriter, op), case.returns(true));
        } else {
            assert_eq!(show(rewriter), before);
        }
    });
}

#[test]
fn conversion_without_rollback_replaces_the_used_results() {
    for_each_case(|case, rewriter, op| {
        convert(rewriter, false);
        let is_applied = !case.blocks_used_results();
        assert_eq!(returns(rewriter, op), case.returns(is_applied));
        assert_eq!(rewriter.is_erased(op), is_applied && case.is_full());
    });
}

#[test]
fn sccp_takes_each_constant_alone_and_changes_no_op_in_place() {
    for_each_case(|case, rewriter, op| {
        propagate_constants(rewriter, rewriter.root()).unwrap();
        let seen = |index| match case.seen(index, true) {
            Seen::Number(number) if case.entries[index] == "forward" => Seen::Number(number),
            _ => Seen::Result(index),
        };
        assert_eq!(
            returns(rewriter, op),
            case.used().map(seen).collect::<Vec<_>>()
        );
        assert_eq!(edits(rewriter, op), case.edits);
    });
}

/// Folds as its attributes ask: in place, to its operand, or by its dialect's hook.
const STAGED: OpDef = OpDef::binary("staged.op", TypeConstraint::Integer)
    .traits(&[Trait::Commutative, Trait::Idempotent])
    .folds(&[
        FoldRule::new("own-edit", |op| {
            op.module()
                .attr(op.op(), "edit")
                .map(|_| Fold::in_place().set_attr("edit", None))
        }),
        FoldRule::new("own-replace", |op| {
            op.module()
                .attr(op.op(), "replace")
                .map(|_| Fold::to(op.lhs()))
        }),
        FoldRule::new("own-spin", |op| {
            let turn = op.module().attr(op.op(), "spin")?;
            Some(
                Fold::in_place().set_attr(
                    "spin",
                    op.context()
                        .bool_attr(turn == foldcheck_ir::Attribute::FALSE),
                ),
            )
        }),
        FoldRule::new("own-nothing", |op| {
            Some(Fold::in_place().set_operand(0, op.lhs()))
        }),
    ]);

fn staged(operands: &str, attributes: &str) -> (Module, Op) {
    const HOOK: FoldRule = FoldRule::new("hook", |op| {
        op.module()
            .attr(op.op(), "spin")
            .is_none()
            .then(|| Fold::to(op.rhs()))
    });
    let mut semantics = SEMANTICS.clone();
    semantics
        .add_dialect(Dialect::new("staged").folds(&[HOOK]), &[])
        .unwrap();
    semantics.registry_mut().add_op(&STAGED).unwrap();
    let text = format!(
        "func.func @f(%x: i8, %y: i8) -> i8 {{
          %c = arith.constant 1 : i8
          %r = staged.op {operands} {{{attributes}}} : i8
          return %r : i8
        }}"
    );
    let module = read_with(&semantics, &text);
    let op = find(&module, &STAGED);
    (module, op)
}

#[test]
fn folds_go_in_the_order_op_traits_dialect() {
    // The rule that decides last, whether it replaces the result, and whether the op changed.
    for (operands, attributes, expected) in [
        ("%x, %x", "replace", ("own-replace", true, false)),
        ("%x, %x", "edit, replace", ("idempotent", true, true)),
        ("%x, %y", "edit", ("own-edit", false, true)),
        ("%c, %y", "edit", ("commutative", false, true)),
        ("%c, %y", "", ("commutative", false, true)),
        ("%x, %x", "", ("idempotent", true, false)),
        ("%x, %c", "", ("hook", true, false)),
    ] {
        let (mut module, op) = staged(operands, attributes);
        let folded = Rewriter::new(&mut module).fold(op).unwrap().unwrap();
        assert_eq!(
            (folded.rule, folded.is_full(), folded.in_place),
            expected,
            "{operands} {attributes}"
        );
    }
}

#[test]
fn an_op_that_never_stops_folding_in_place_ends_every_driver() {
    let (mut module, op) = staged("%x, %y", "spin = true");
    let rewriter = &mut Rewriter::new(&mut module);
    assert_eq!(rewriter.try_fold(op, FoldApplyMode::Partial), None);
    assert_eq!(
        OperationFolder::new(rewriter.root()).try_fold(rewriter, op),
        Ok(FoldStatus::Failed)
    );
    convert(rewriter, true);
    convert(rewriter, false);
    let outcome = canonicalize(rewriter, rewriter.root()).unwrap();
    assert_eq!(outcome.stop, foldcheck_drivers::StopReason::RewriteLimit);
}

#[test]
fn the_builder_infers_result_types_and_folds() {
    let mut module =
        read("func.func @f(%x: i8) -> i8 {\n %zero = arith.constant 0 : i8\n return %x : i8\n}");
    let end = find(&module, &func::RETURN);
    let x = module.operand(end, 0);
    let zero = module.result(module.previous_op(end).unwrap(), 0);
    let rewriter = &mut Rewriter::new(&mut module);
    rewriter.start_at(end);
    let folded = rewriter.build_or_fold(&foldcheck_dialects::arith::ADDUI_EXTENDED, &[zero, x]);
    assert_eq!(
        (folded[0], rewriter.constant_value(folded[1])),
        (x, Some(foldcheck_ir::Attribute::FALSE))
    );
    let kept = rewriter.build_or_fold(&foldcheck_dialects::arith::ADDUI_EXTENDED, &[x, x]);
    assert_eq!(
        rewriter.types_of(&kept)[..],
        [foldcheck_ir::Type::I8, foldcheck_ir::Type::I1]
    );
}
