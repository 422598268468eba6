//! Wrong folds and faulty drivers, most modelled on real miscompiles. The suite must catch each
//! on generated programs, told only which ops to use.

use foldcheck_dialects::arith::*;
use foldcheck_drivers::{PassError, Values};
use foldcheck_generate::Profile;
use foldcheck_ir::{
    BranchInterface, Fold, FoldRule, InsertPoint, Op, OpDef, OpView, Pattern,
    RegionBranchInterface, Replacement, Rewriter, StepKind, Trait,
};
use foldcheck_numbers::{Bits, FloatFormat};
use foldcheck_proptests::drivers::{Driver, DriverSuite, Failure};
use foldcheck_proptests::probe::altered;
use foldcheck_semantics::Semantics;

use crate::drivers::SEMANTICS;

/// Short programs over `ops`, at narrow types, where corner values are common and checks quick.
fn suite<'a>(semantics: &'a Semantics, ops: &str) -> DriverSuite<'a> {
    let is_listed = |def: &OpDef| {
        ops.split(' ')
            .any(|name| def.name == name || def.name.strip_prefix("arith.") == Some(name))
    };
    let mut profile = Profile::new(semantics).only_ops(semantics.registry(), is_listed);
    assert_eq!(profile.ops.len(), ops.split(' ').count(), "{ops}");
    profile.widths = vec![(2, 3), (3, 3), (4, 2), (1, 1), (16, 1)];
    profile.index = ops.contains("index");
    profile.max_ops = 4;
    profile.formats = vec![(FloatFormat::F8E5M2, 4), (FloatFormat::F16, 1)];
    profile.omitted_properties = profile
        .ops
        .iter()
        .flat_map(|&(kind, _)| [(kind, FAST_MATH.name), (kind, ROUNDING.name)])
        .collect();
    profile.shapes.clear();
    DriverSuite::new(semantics).with_profile(profile)
}

#[track_caller]
fn assert_caught(semantics: &Semantics, driver: &Driver, ops: &str, blamed: &str) {
    let suite = suite(semantics, ops).without_shrinking();
    let fault = format!("`{blamed}` by {} on {ops}", driver.name);
    let failure = suite.search(driver, 20_000).expect_err(&fault);
    assert!(failure.reason.contains(blamed), "{fault}:\n{failure}");
}

/// The semantics in which the first of `ops` has been changed.
fn with_first(ops: &str, change: impl Fn(OpDef) -> OpDef) -> Semantics {
    let first = ops.split(' ').next().unwrap();
    let dialect = if first.contains('.') { "" } else { "arith." };
    altered(&format!("{dialect}{first}"), change)
}

fn lhs_if(op: OpView, condition: bool) -> Option<Fold> {
    condition.then(|| Fold::to(op.lhs()))
}

fn round_trip(op: OpView, inner: &OpDef) -> Option<Fold> {
    let source = op.lhs().defined_by(inner)?.lhs();
    (source.ty() == op.ty()).then(|| Fold::to(source))
}

type Text = &'static str;

const fn fold(ops: Text, name: Text, apply: fn(OpView) -> Option<Fold>) -> (Text, FoldRule) {
    (ops, FoldRule::new(name, apply))
}

const FOLDS: &[(&str, FoldRule)] = &[
    fold("addi", "sum-that-overflows-is-poison", |op| {
        op.lhs()
            .splat()?
            .sadd_overflows(op.rhs().splat()?)
            .then(|| op.to_poison())
    }),
    fold("subi", "zero-minus-x", |op| {
        op.lhs().is_zero().then(|| Fold::to(op.rhs()))
    }),
    fold("subi addi", "cancels-the-wrong-operand", |op| {
        let sum = op.lhs().defined_by(&ADDI)?;
        (sum.rhs() == op.rhs()).then(|| Fold::to(sum.rhs()))
    }),
    fold("muli", "times-minus-one", |op| {
        lhs_if(op, op.rhs().is_ones())
    }),
    fold("ceildivsi", "negates-the-minimum", |op| {
        op.to_computed(|[a, b]| {
            (a.is_negative() && !b.is_negative() && !b.is_zero())
                .then(|| a.wrapping_neg().sdiv(b).wrapping_neg())
        })
    }),
    fold("floordivsi", "rounds-toward-zero", |op| {
        op.to_computed(|[a, b]| (!b.is_zero()).then(|| a.sdiv(b)))
    }),
    fold("remsi", "unsigned-remainder", |op| {
        op.to_computed(|[a, b]| (!b.is_zero()).then(|| a.urem(b)))
    }),
    fold("divui muli", "cancels-a-product-that-wraps", |op| {
        let product = op.lhs().defined_by(&MULI)?;
        (product.rhs() == op.rhs()).then(|| Fold::to(product.lhs()))
    }),
    fold("shrsi", "logical-shift", |op| {
        op.to_computed(|[a, b]| Some(a.lshr(b)))
    }),
    fold("shrui shli", "cancels-a-shift-that-loses-bits", |op| {
        let shift = op.lhs().defined_by(&SHLI)?;
        (shift.rhs() == op.rhs()).then(|| Fold::to(shift.lhs()))
    }),
    fold("maxsi", "zero-is-the-least", |op| {
        lhs_if(op, op.rhs().is_zero())
    }),
    fold("mulsi_extended", "true-is-one", |op| {
        (op.rhs().is_one() && op.width() == Some(1)).then(|| Fold::pair(op.lhs(), op.lhs()))
    }),
    fold("mulsi_extended", "high-half-is-zero", |op| {
        op.rhs()
            .is_one()
            .then(|| Fold::pair(op.lhs(), op.context().try_int(op.ty(), 0)))
    }),
    fold("mului_extended", "replaces-the-wrong-result", |op| {
        op.rhs()
            .is_one()
            .then(|| Fold::pair(Replacement::Keep, op.lhs()))
    }),
    fold("addui_extended", "carry-of-the-wrong-type", |op| {
        op.rhs().is_zero().then(|| Fold::pair(op.lhs(), op.rhs()))
    }),
    fold("select ub.poison", "one-poison-arm-is-enough", |op| {
        op.operand(2).is_poison().then(|| op.to_poison())
    }),
    fold("cmpi", "equal-operands-are-equal", |op| {
        op.to_int(1).filter(|_| op.lhs() == op.rhs())
    }),
    fold("extsi trunci", "restores-truncated-bits", |op| {
        round_trip(op, &TRUNCI)
    }),
    fold("extsi", "extends-with-zeros", |op| {
        op.to_computed(|[a]| Some(a.zext(op.width()?)))
    }),
    fold("index_cast", "index-round-trip", |op| {
        round_trip(op, &INDEX_CAST)
    }),
    fold("trunci", "merges-and-keeps-flags", |op| {
        Some(Fold::in_place().set_operand(0, op.lhs().defined_by(&TRUNCI)?.lhs()))
    }),
    fold("addf", "plus-positive-zero", |op| {
        lhs_if(op, op.rhs().is_zero())
    }),
    fold("mulf", "times-zero", |op| {
        op.rhs().is_zero().then(|| Fold::to(op.rhs()))
    }),
    fold("subf", "x-minus-x", |op| {
        op.to_int(0).filter(|_| op.lhs() == op.rhs())
    }),
    fold("remf", "takes-the-divisors-sign", |op| {
        let format = op.float_format()?;
        op.to_computed(|[a, b]| {
            b.is_negative()
                .then(|| format.negate(&format.fmod(a, b).bits))
        })
    }),
    fold("maxnumf", "minus-infinity-is-neutral", |op| {
        lhs_if(op, op.rhs().splat()? == &op.float_format()?.infinity(true)?)
    }),
    fold("cmpf", "no-nan-equals-itself", |op| {
        op.to_int(1)
            .filter(|_| op.lhs() == op.rhs() && op.flags(&CMPF_PREDICATE) == 1)
    }),
    fold("extf truncf", "undoes-a-rounding", |op| {
        round_trip(op, &TRUNCF)
    }),
    fold("fptosi sitofp", "floats-hold-every-integer", |op| {
        round_trip(op, &SITOFP)
    }),
    fold("index.divu", "assumes-64-bits", |op| {
        op.to_computed(|[a, b]| (!b.is_zero()).then(|| a.udiv(b)))
    }),
];

#[test]
fn wrong_folds_are_caught() {
    for (ops, rule) in FOLDS {
        let semantics = with_first(ops, |def| {
            def.folds(std::slice::from_ref(rule)).patterns(&[])
        });
        assert_caught(&semantics, &Driver::named("greedy"), ops, rule.name);
    }
}

/// `def(def(x, a), b)` becomes `def(x, merge(a, b))`, with the flags of the outer op.
fn merge_keeping_flags(at: &mut Rewriter, op: Op, merge: fn(&Bits, &Bits) -> Bits) -> Option<()> {
    let (outer, def) = (at.view(op), at.def(op)?);
    let inner = outer
        .lhs()
        .defined_by(def)
        .filter(|inner| inner.flags(&OVERFLOW) == outer.flags(&OVERFLOW))?;
    let x = inner.lhs().value();
    let merged = merge(inner.rhs().splat()?, outer.rhs().splat()?);
    let merged = at.splat(outer.ty(), merged)?;
    at.new_op(def, &[x, merged]).attrs_of(op).replacing(op)
}

fn become_other(at: &mut Rewriter, op: Op, def: &OpDef) -> Option<()> {
    let operands = Values::from_slice(at.operands(op));
    at.new_op(def, &operands).replacing(op)
}

const fn pattern(
    ops: Text,
    name: Text,
    apply: fn(&mut Rewriter, Op) -> Option<()>,
) -> (Text, Pattern) {
    (ops, Pattern::new(name, apply))
}

const PATTERNS: &[(&str, Pattern)] = &[
    pattern("addi", "merged-sum-keeps-flags", |at, op| {
        merge_keeping_flags(at, op, Bits::wrapping_add)
    }),
    pattern("muli", "merged-product-keeps-flags", |at, op| {
        merge_keeping_flags(at, op, Bits::wrapping_mul)
    }),
    pattern("divsi", "unsigned-is-the-same", |at, op| {
        become_other(at, op, &DIVUI)
    }),
    pattern("maximumf", "forgets-nan", |at, op| {
        become_other(at, op, &MAXNUMF)
    }),
    pattern("select", "select-to-logic", |at, op| {
        let view = at.view(op);
        let operands = (view.ty() == view.lhs().ty() && view.operand(2).is_zero())
            .then(|| [view.lhs().value(), view.rhs().value()])?;
        at.new_op(&ANDI, &operands).replacing(op)
    }),
    pattern("shli", "invalid-constant-type", |at, op| {
        let (x, amount) = (at.operand(op, 0), at.int(foldcheck_ir::Type::INDEX, 1)?);
        at.new_op(&MULI, &[x, amount]).replacing(op)
    }),
    pattern("xori", "result-after-its-use", |at, op| {
        let operands = Values::from_slice(at.operands(op));
        let end = InsertPoint::End(at.parent_block(op)?);
        at.at(end, |at| at.new_op(&XORI, &operands).replacing(op))
    }),
];

#[test]
fn wrong_patterns_are_caught() {
    for (ops, pattern) in PATTERNS {
        let semantics = with_first(ops, |def| def.patterns(std::slice::from_ref(pattern)));
        assert_caught(&semantics, &Driver::named("greedy"), ops, pattern.name);
    }
}

/// The driver, the ops, the step that goes wrong, and a false claim about the first of the ops.
type Claim = (Text, Text, Text, fn(OpDef) -> OpDef);

const fn claim(driver: Text, ops: Text, blamed: Text, change: fn(OpDef) -> OpDef) -> Claim {
    (driver, ops, blamed, change)
}

const CLAIMS: &[Claim] = &[
    claim("licm", "remui scf.for", "hoist-invariant", |def| {
        def.traits(&[Trait::Speculatable])
    }),
    claim("licm", "index.divs scf.for", "hoist-invariant", |def| {
        def.traits(&[Trait::Speculatable])
    }),
    claim("licm", "divsi scf.for", "hoist-invariant", |def| {
        def.speculatable_if(|module, op| {
            module
                .view(op)
                .rhs()
                .splat()
                .is_some_and(|by| !by.is_zero())
        })
    }),
    claim("cse", "subi", "merge-equal-ops", |def| {
        def.traits(&[Trait::Commutative])
    }),
    claim("greedy", "shli", "commutative", |def| {
        def.traits(&[Trait::Commutative])
    }),
    claim("greedy", "addi", "idempotent", |def| {
        def.traits(&[Trait::Idempotent])
    }),
    claim("greedy", "math.absi", "miscompiled", |def| {
        def.folds(&[]).traits(&[Trait::Involution])
    }),
    claim("greedy", "cf.assert cmpi", "erase-dead", |def| {
        def.traits(&[Trait::NoMemoryEffect])
    }),
    claim("greedy", "addi", "RewriteLimit", |def| {
        def.patterns(&[const { Pattern::new("again", |at, op| become_other(at, op, &ADDI)) }])
    }),
    claim(
        "sccp",
        "cf.cond_br addi cmpi",
        "propagate-constants",
        |def| {
            def.branch(BranchInterface {
                taken_successor: |_, _, _| Some(0),
                ..def.branch.unwrap()
            })
        },
    ),
    claim("sccp", "scf.for addi", "propagate-constants", |def| {
        def.region_branch(RegionBranchInterface {
            edges: no_back_edge,
        })
    }),
];

fn no_back_edge(
    module: &foldcheck_ir::Module,
    op: Op,
    from: Op,
    constants: &[Option<foldcheck_ir::Attribute>],
) -> smallvec::SmallVec<[foldcheck_ir::RegionEdge; 2]> {
    let mut edges =
        (foldcheck_dialects::scf::FOR.region_branch.unwrap().edges)(module, op, from, constants);
    edges.retain(|edge| from == op || edge.target.is_none());
    edges
}

#[test]
fn false_claims_about_ops_are_caught() {
    for &(driver, ops, blamed, change) in CLAIMS {
        let semantics = with_first(ops, change);
        assert_caught(&semantics, &Driver::named(driver), ops, blamed);
    }
}

/// Offers each op to `rewrite`, which says whether it took a step.
fn faulty(
    at: &mut Rewriter,
    root: Op,
    rewrite: fn(&mut Rewriter, Op) -> Option<()>,
) -> Result<(), PassError> {
    for op in at.walk(root).skip(2).collect::<Vec<_>>() {
        if !at.is_erased(op) && !at.results(op).is_empty() && rewrite(at, op).is_some() {
            at.finish_step(StepKind::Driver, "faulty", op)?;
        }
    }
    Ok(())
}

fn merge_with(at: &mut Rewriter, op: Op, twin: Option<Op>) -> Option<()> {
    let values: Values = at.results(twin.filter(|&twin| twin != op)?).collect();
    at.replace(op, &values)
}

fn first_alike(at: &Rewriter, op: Op) -> Option<Op> {
    at.walk(at.root()).find(|&other| {
        at.kind(other) == at.kind(op)
            && at.operands(other) == at.operands(op)
            && at.result_types(other) == at.result_types(op)
    })
}

type Run = fn(&mut Rewriter, Op) -> Result<(), PassError>;

const fn driver(ops: Text, name: Text, blamed: Text, run: Run) -> (Text, Driver, Text) {
    (ops, Driver::new(name, run), blamed)
}

/// The ops, the driver, and what the suite must say of it.
const DRIVER_FAULTS: &[(&str, Driver, &str)] = &[
    driver(
        "addi",
        "cse-ignores-attributes",
        "miscompiled",
        |at, root| faulty(at, root, |at, op| merge_with(at, op, first_alike(at, op))),
    ),
    driver(
        "addi scf.if",
        "cse-ignores-dominance",
        "invalid IR",
        |at, root| {
            faulty(at, root, |at, op| {
                let twin = first_alike(at, op)
                    .filter(|&twin| at.attrs(twin) == at.attrs(op) && at.regions(op).is_empty());
                merge_with(at, op, twin)
            })
        },
    ),
    driver(
        "probe.mix",
        "erases-after-a-partial-fold",
        "invalid IR",
        |at, root| {
            faulty(at, root, |at, op| {
                at.fold(op).ok()??.replacements.first()?;
                at.erase_unchecked(op);
                Some(())
            })
        },
    ),
    driver(
        "probe.mix",
        "first-entry-for-every-result",
        "miscompiled",
        |at, root| {
            faulty(at, root, |at, op| {
                match at.fold_speculatively(op, &[]).first()? {
                    &Replacement::Value(value) => at.replace(op, &[value; 3]),
                    _ => None,
                }
            })
        },
    ),
    driver(
        "addi scf.for",
        "speculative-fold-leaks",
        "miscompiled",
        |at, root| {
            faulty(at, root, |at, op| {
                let parent = at
                    .parent_op(op)
                    .filter(|&parent| at.def(parent).is_some_and(|def| def.loop_like.is_some()))?;
                let carried = *at.block_arguments(at.parent_block(op)?).get(1)?;
                let index = at
                    .operands(op)
                    .iter()
                    .position(|&operand| operand == carried)?;
                at.set_operand(op, index, at.operand(parent, 3));
                Some(())
            })
        },
    ),
    driver(
        "addi",
        "changes-a-neighbour-unseen",
        "without saying so",
        |at, root| {
            faulty(at, root, |at, op| {
                let next = at.next_op(op).filter(|&next| at.is(next, &ADDI))?;
                at.modify(op, |module| module.remove_attr(next, OVERFLOW.name));
                Some(())
            })
        },
    ),
    driver("addi", "never-settles", "fixed point", |at, root| {
        faulty(at, root, |at, op| {
            let swapped = [*at.operands(op).get(1)?, at.operand(op, 0)];
            at.modify(op, |module| module.set_operands(op, &swapped));
            Some(())
        })
    }),
    driver("addi", "never-stops", "more than", |at, root| {
        loop {
            at.finish_step(StepKind::Driver, "faulty", root)?;
        }
    }),
    driver("addi", "takes-no-steps", "without saying so", |at, root| {
        faulty(at, root, |at, op| {
            at.replace(op, &[*at.operands(op).first()?]);
            None
        })
    }),
];

#[test]
fn faulty_drivers_are_caught() {
    for (ops, driver, blamed) in DRIVER_FAULTS {
        assert_caught(&SEMANTICS, driver, ops, blamed);
    }
}

#[test]
fn a_failure_is_shrunk_and_saved_as_mlir() {
    let (ops, rule) = &FOLDS[1];
    let semantics = with_first(ops, |def| def.folds(std::slice::from_ref(rule)));
    let failure: Failure = suite(&semantics, ops)
        .search(&Driver::named("greedy"), 1000)
        .unwrap_err();
    let folder = tempfile::tempdir().unwrap();
    let saved = std::fs::read_to_string(failure.save(folder.path()).unwrap()).unwrap();
    assert!(
        saved.starts_with("// greedy: fold `zero-minus-x` on `arith.subi` miscompiled @f\n"),
        "{saved}"
    );
    let module = foldcheck_ir::parse_and_verify(&semantics.context(), "saved", &saved).unwrap();
    assert!(
        module.to_string().matches(SUBI.name).count() <= 2,
        "{saved}"
    );
}
