//! Proves a step from its [window](super::window) alone.
//!
//! The two versions of the window become two functions, which end by handing an unknown op each
//! value that is used outside. If one refines the other for all arguments, then the step is right,
//! since the rest of the function is the same and only gets values that refine what it had.
//!
//! Both functions start with some of the ops that compute the window's operands. Those ran before
//! the window, so they had no undefined behaviour. Their results are handed over too, because other
//! code may use them: *before* is not free to make their choices differently from *after*.

use foldcheck_ir::{CloneMap, InsertPoint, Module, Op, OpState, Trait, Value};
use foldcheck_semantics::{Program, Semantics, declared_index_width};
use rustc_hash::FxHashSet;

use super::window::Window;
use crate::{Checker, Function, InternalError, Options};

/// How many ops deep the operands of the window are followed, one try after another.
const CONTEXT_DEPTHS: [usize; 2] = [2, 5];

/// No further layer of ops is added once there are this many.
const MAX_CONTEXT_OPS: usize = 32;

/// The part of the time limit that each try gets.
const SHARE: u32 = 4;

pub(super) fn is_proved(
    checker: &mut Checker,
    mirror: &Module,
    window: &Window,
    semantics: &Semantics,
    options: &Options,
) -> Result<bool, InternalError> {
    let Some(next) = window.next else {
        return Ok(true);
    };
    let Ok(declared) = declared_index_width(mirror, next) else {
        return Ok(false);
    };
    let options = Options {
        timeout: options.timeout / SHARE,
        effort: options.effort.map(|effort| effort / SHARE),
        index_width: options.index_width.or(declared),
        ..options.clone()
    };
    let mut tried = None;
    for depth in CONTEXT_DEPTHS {
        let context = Context::of(mirror, window, depth);
        if tried.replace(context.ops.len()) == Some(context.ops.len()) {
            break;
        }
        let mut module = Module::new(mirror.context());
        let functions = [0, 1].map(|side| context.function(&mut module, mirror, window, side));
        let program = &Program::new(&module, semantics);
        let [before, after] = functions.map(|op| Function { program, op });
        if checker
            .check("step", before, after, &options)?
            .verdict
            .is_proved()
        {
            return Ok(true);
        }
    }
    Ok(false)
}

/// What the two functions have in common.
struct Context {
    parameters: Vec<Value>,
    /// Each after those that it uses.
    ops: Vec<Op>,
}

impl Context {
    fn of(mirror: &Module, window: &Window, depth: usize) -> Context {
        let inside = || window.old.iter().chain(&window.new).copied();
        let defined: FxHashSet<Value> = inside().flat_map(|op| mirror.walk_values(op)).collect();
        let operands = inside()
            .flat_map(|op| mirror.walk(op))
            .flat_map(|op| mirror.operands(op));
        let used = operands.chain(window.outputs.iter().flatten()).copied();
        let inputs: Vec<Value> = used.filter(|value| !defined.contains(value)).collect();

        let (mut chosen, mut layer) = (FxHashSet::default(), inputs.clone());
        for level in 0..=depth {
            let is_open = level < depth && chosen.len() < MAX_CONTEXT_OPS;
            let is_wanted = |&op: &Op| {
                mirror.has_trait(op, Trait::ConstantLike) && mirror.operands(op).is_empty()
                    || is_open
                        && mirror.has_trait(op, Trait::NoMemoryEffect)
                        && mirror.regions(op).is_empty()
            };
            let ops = layer.iter().filter_map(|&value| mirror.defining_op(value));
            let new = ops.filter(is_wanted).filter(|&op| chosen.insert(op));
            layer = new.flat_map(|op| mirror.operands(op)).copied().collect();
        }
        let mut context = Context {
            parameters: Vec::new(),
            ops: Vec::new(),
        };
        let mut seen = FxHashSet::default();
        for value in inputs {
            context.add(mirror, value, &chosen, &mut seen);
        }
        context
    }

    fn add(
        &mut self,
        mirror: &Module,
        value: Value,
        chosen: &FxHashSet<Op>,
        seen: &mut FxHashSet<Value>,
    ) {
        if !seen.insert(value) {
            return;
        }
        let Some(op) = mirror.defining_op(value).filter(|op| chosen.contains(op)) else {
            return self.parameters.push(value);
        };
        seen.extend(mirror.results(op));
        for &operand in mirror.operands(op) {
            self.add(mirror, operand, chosen, seen);
        }
        self.ops.push(op);
    }

    /// Adds the function for one side of the window to `module`.
    fn function(&self, module: &mut Module, mirror: &Module, window: &Window, side: usize) -> Op {
        let (body, kind) = (
            module.create_region(),
            mirror.context().op_kind("foldcheck.window"),
        );
        let block = module.append_new_block(body, &mirror.types_of(&self.parameters));
        let mut map = CloneMap::default();
        map.values.extend(
            self.parameters
                .iter()
                .copied()
                .zip(module.block_arguments(block).iter().copied()),
        );
        for &op in self.ops.iter().chain([&window.old, &window.new][side]) {
            let copy = module.clone_op_from(mirror, op, &mut map);
            module.insert_op(copy, InsertPoint::End(block));
        }
        let shared = self.ops.iter().flat_map(|&op| mirror.results(op));
        let used = shared.chain(window.outputs.iter().map(|pair| pair[side]));
        let used: Vec<Value> = used.map(|value| map.values[&value]).collect();
        module.create_op_at(InsertPoint::End(block), OpState::new(kind).operands(&used));
        module.create_op_at(
            InsertPoint::End(module.body()),
            OpState::new(kind).region(body),
        )
    }
}
