//! What a reduced program needs in order to fail, for a pass that says nothing of its steps.
//!
//! The reducer has tried to take out every op, so what is left matters. But often only its role
//! does: any loop would do, any view of a buffer, or any arithmetic on the data.

use std::collections::BTreeSet;

use foldcheck_generate::reduce::{expressions, plainest_op};
use foldcheck_generate::specimen::{Specimen, is_significant};
use foldcheck_ir::{AffineExpr, AffineOp, Op, Trait, TypeKind};

use crate::reduce::Reduced;

const LOOP: &str = "loop";
const ACCESS: &str = "access";
const PART_OF_ANOTHER: &str = "";

/// Ops that stand for each other in a cause. Any other op stands for itself.
const ROLES: &[(&str, &[&str])] = &[
    (
        LOOP,
        &[
            "affine.for",
            "affine.parallel",
            "scf.for",
            "scf.forall",
            "scf.parallel",
            "scf.while",
        ],
    ),
    (
        ACCESS,
        &["affine.load", "affine.store", "memref.load", "memref.store"],
    ),
    (
        PART_OF_ANOTHER,
        &[
            "memref.dealloc",
            "memref.dim",
            "scf.condition",
            "scf.forall.in_parallel",
            "scf.reduce",
            "tensor.dim",
        ],
    ),
    ("conditional", &["affine.if", "scf.if", "scf.index_switch"]),
    ("branch", &["cf.br", "cf.cond_br", "cf.switch"]),
    ("allocation", &["memref.alloc", "memref.alloca"]),
    (
        "view",
        &[
            "memref.assume_alignment",
            "memref.cast",
            "memref.collapse_shape",
            "memref.expand_shape",
            "memref.memory_space_cast",
            "memref.reinterpret_cast",
            "memref.subview",
            "memref.transpose",
            "memref.view",
        ],
    ),
    (
        "affine vector access",
        &["affine.vector_load", "affine.vector_store"],
    ),
    ("vector access", &["vector.load", "vector.store"]),
    (
        "transfer",
        &["vector.transfer_read", "vector.transfer_write"],
    ),
];

/// What tells apart the faults that need only loops, loads and stores.
type Test = fn(&Specimen, Op) -> bool;
const DETAILS: &[(&str, Test)] = &[
    ("a step", has_step),
    ("a scaled index", |s, op| {
        has_operator(s, op, &|op, rhs| {
            op == AffineOp::Mul && *rhs != AffineExpr::Constant(-1)
        })
    }),
    ("a divided index", |s, op| {
        has_operator(s, op, &|op, _| !matches!(op, AffineOp::Add | AffineOp::Mul))
    }),
    ("an unknown index", |s, op| {
        let open = s.open_indices();
        s.module
            .operands(op)
            .iter()
            .any(|value| open.contains(value))
    }),
    ("a carried value", |s, op| {
        is_loop(s, op) && !s.module.results(op).is_empty()
    }),
    ("a layout", |s, op| {
        let mut types = s.module.operand_types(op).into_iter();
        types.any(|ty| {
            matches!(
                s.context().type_kind(ty),
                TypeKind::MemRef {
                    layout: Some(_),
                    ..
                }
            )
        })
    }),
    ("two kinds of loop", |s, op| {
        has_other_kind(s, op, LOOP, &|name| name)
    }),
    ("two kinds of access", |s, op| {
        has_other_kind(s, op, ACCESS, &|name| {
            name.split_once('.').unwrap_or_default().0
        })
    }),
];

fn role(name: &str) -> &str {
    let row = ROLES.iter().find(|(_, names)| names.contains(&name));
    row.map_or(name, |(role, _)| role)
}

fn is_loop(specimen: &Specimen, op: Op) -> bool {
    role(specimen.module.op_name(op)) == LOOP
}

fn has_step(specimen: &Specimen, op: Op) -> bool {
    let module = &specimen.module;
    let groups = module
        .def(op)
        .into_iter()
        .flat_map(|def| def.operands.iter());
    let group = { groups }.position(|group| group.name == "step");
    let operands = group.map_or(&[][..], |group| module.operand_group(op, group));
    let constants = operands
        .iter()
        .filter_map(|&value| module.constant_value(value));
    (constants.chain(module.attr(op, "step"))).any(|step| specimen.context().as_i64(step) > Some(1))
}

/// `test` gets each operator in the maps of `op`, with its right operand.
fn has_operator(specimen: &Specimen, op: Op, test: &dyn Fn(AffineOp, &AffineExpr) -> bool) -> bool {
    let kinds = specimen.module.attrs(op).iter();
    let kinds = kinds.map(|entry| specimen.context().attr_kind(entry.value));
    let mut unseen = Vec::from_iter(kinds.flat_map(expressions));
    while let Some(expression) = unseen.pop() {
        match expression {
            AffineExpr::Binary(operator, _, rhs) if test(*operator, rhs) => return true,
            AffineExpr::Binary(_, lhs, rhs) => unseen.extend([&**lhs, &**rhs]),
            _ => {}
        }
    }
    false
}

fn has_other_kind(specimen: &Specimen, op: Op, wanted: &str, kind: &dyn Fn(&str) -> &str) -> bool {
    let own = specimen.module.op_name(op);
    let mut names = specimen
        .ops()
        .into_iter()
        .map(|op| specimen.module.op_name(op));
    role(own) == wanted && names.any(|name| role(name) == wanted && kind(name) != kind(own))
}

/// The distinct ops that a reduced program needs.
pub fn op_names(reduced: &Reduced) -> Vec<String> {
    let specimen = &reduced.failing.specimen;
    let (module, mut ops) = (&specimen.module, specimen.ops());
    ops.retain(|&op| is_significant(module, op));
    let is_arithmetic = |op| {
        let mut types = module
            .operand_types(op)
            .into_iter()
            .chain(module.result_types(op));
        module.has_trait(op, Trait::NoMemoryEffect)
            && module.regions(op).is_empty()
            && (module.has_trait(op, Trait::Elementwise)
                || types.clone().all(|ty| !specimen.context().is_shaped(ty)))
            && !types.any(|ty| matches!(specimen.context().type_kind(ty), TypeKind::MemRef { .. }))
    };
    let decides_loop = |op| {
        let mut users = module.results(op).flat_map(|value| module.users(value));
        users.any(|user| module.op_name(user) == "scf.condition")
    };
    // Arithmetic that the pass leaves alone only makes the cells differ, so that a fault shows.
    let has_arrays = specimen.has_arrays() && !ops.iter().all(|&op| is_arithmetic(op));
    let is_incidental = |op| {
        let remains =
            (reduced.change.iter()).any(|change| change.remaining.contains(module.op_name(op)));
        remains && is_arithmetic(op) && (has_arrays || decides_loop(op))
    };
    let names = ops.iter().filter(|&&op| !is_incidental(op));
    let mut names = BTreeSet::from_iter(names.map(|&op| module.op_name(op)));
    if let Some(plainest) = plainest_op(specimen.context()).filter(|_| names.len() > 1) {
        names.remove(plainest.name);
    }
    names.into_iter().map(str::to_owned).collect()
}

/// What else a miscompiled program needs, if its ops are only loops, loads and stores.
pub fn details(reduced: &Reduced, names: &[String]) -> Vec<String> {
    let specimen = &reduced.failing.specimen;
    if !reduced.failing.symptom.is_refuted()
        || !specimen.has_arrays()
        || !telling_roles(names).is_empty()
    {
        return Vec::new();
    }
    let ops = specimen.ops();
    let found = DETAILS
        .iter()
        .filter(|(_, test)| ops.iter().any(|&op| test(specimen, op)));
    found.map(|&(detail, _)| detail.to_owned()).collect()
}

/// The roles of some ops, each once.
pub fn roles(names: &[impl AsRef<str>]) -> BTreeSet<&str> {
    let roles = names.iter().map(|name| role(name.as_ref()));
    roles.filter(|&role| role != PART_OF_ANOTHER).collect()
}

/// Those that not every program for a pass on loops has.
fn telling_roles(names: &[impl AsRef<str>]) -> BTreeSet<&str> {
    let mut roles = roles(names);
    roles.retain(|&role| role != LOOP && role != ACCESS);
    roles
}

/// The ops and the details that a failure needs.
pub struct Needs<'a> {
    pub ops: Vec<&'a str>,
    pub details: &'a [String],
}

impl Needs<'_> {
    /// Whether `other` is the same miscompilation, perhaps with more that reduction could not remove.
    pub fn explain_wrong_result(&self, other: &Needs<'_>) -> bool {
        let [has_loop, other_has_loop] = [self, other].map(|one| roles(&one.ops).contains(LOOP));
        let [own, more] = [self, other].map(|one| telling_roles(&one.ops));
        if !own.is_empty() {
            return own.is_subset(&more) && has_loop <= other_has_loop;
        }
        // Every program has loops, loads and stores, so a fault that needs no more explains no other.
        let has_details = self
            .details
            .iter()
            .all(|detail| other.details.contains(detail));
        more.is_empty()
            && has_loop == other_has_loop
            && self.ops.is_empty() == other.ops.is_empty()
            && has_details
            && self.details.is_empty() == other.details.is_empty()
    }

    /// The same for a crash, a hang or invalid IR. If only a loop is needed, its kind is the cause.
    pub fn explain_tool_failure(&self, other: &Needs<'_>) -> bool {
        match roles(&self.ops) {
            _ if self.ops.is_empty() => other.ops.is_empty(),
            own if own.iter().all(|&role| role == LOOP) => {
                self.ops.iter().all(|op| other.ops.contains(op))
            }
            own => own.is_subset(&roles(&other.ops)),
        }
    }
}
