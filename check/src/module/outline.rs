//! Wraps the code outside functions in functions, so that it can be checked like them.
//!
//! The regions of each scope, and of each other symbol with code, move to an unknown op inside
//! a new function. The checker then treats them as it does the regions of any unknown op: each may
//! run any number of times on any arguments, and a difference is only a lead. Ops are moved, not
//! copied, so they keep their handles.

use foldcheck_ir::{InsertPoint, Module, Op, OpState, Rewriter};
use foldcheck_semantics::Program;
use rustc_hash::FxHashMap;

use super::unit::{Kind, Unit, is_script};

/// The name of both new ops. Reasons show it, as in "… has no known meaning".
const WRAPPER: &str = "the op around this code";

pub(super) struct Outlined<'a> {
    pub program: Program<'a>,
    /// The new function for each unit.
    pub functions: FxHashMap<Op, Op>,
}

impl<'a> Outlined<'a> {
    pub fn new(original: &Program<'a>) -> Self {
        let mut units = Unit::root(original.module()).with_descendants(original.module());
        units.retain(|unit| matches!(unit.kind, Kind::Scope | Kind::Regions));
        let mut functions = FxHashMap::default();
        let program = original.edited(|module| {
            for unit in units {
                let scripts = original.module().child_ops(unit.op);
                for script in scripts.filter(|&op| is_script(original.module(), op)) {
                    module.detach_op(script);
                }
                let members = unit.members(original.module());
                functions.insert(unit.op, outline(module, unit.op, &members));
            }
        });
        Outlined { program, functions }
    }
}

fn outline(module: &mut Module, unit: Op, members: &[Unit]) -> Op {
    let kind = module.context().op_kind(WRAPPER);
    let regions = module.regions(unit).to_vec();
    let mut holder = OpState::new(kind);
    let children: Vec<Op> = (members.iter().map(|member| member.op))
        .filter(|&op| module.parent_op(op) == Some(unit))
        .collect();
    members
        .iter()
        .for_each(|member| module.detach_op(member.op));
    for &region in &regions {
        let moved = module.create_region();
        Rewriter::new(module).move_blocks(region, moved, None);
        holder = holder.region(moved);
    }
    let body = module.create_region();
    let entry = module.append_new_block(body, &[]);
    module.create_op_at(InsertPoint::End(entry), holder);
    let function = module.create_op(OpState::new(kind).region(body));
    // The function stays among the unit's symbols, so that its calls find them.
    if let Some(&region) = regions.first() {
        let block = module.append_new_block(region, &[]);
        for op in children.into_iter().chain([function]) {
            module.insert_op(op, InsertPoint::End(block));
        }
    }
    function
}
