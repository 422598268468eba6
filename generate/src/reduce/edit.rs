//! The edits that the reducer tries. They are hopeful: the verifier weeds out the invalid results.

use foldcheck_ir::{
    Attribute, Block, CloneMap, Context, Ident, InsertPoint, OPERAND_SEGMENT_SIZES, Op, OpDef,
    OpState, Rewriter, SymbolTables, Trait, Type, Value,
};
use foldcheck_semantics::{Assumptions, Interpreter, Outcome, Program, Semantics};

use super::maps;
use super::shapes::{self, Along};
use crate::retype::{self, Constants};
use crate::scaffold::Scaffold;
use crate::specimen::{Specimen, is_significant};

/// What an op becomes when any op would do, so that such findings look alike. It is the first
/// commutative op, which among the standard dialects is integer addition.
pub fn plainest_op(context: &Context) -> Option<&'static OpDef> {
    find_op(context, |def| def.has_trait(Trait::Commutative))
}

fn find_op(context: &Context, test: fn(&&OpDef) -> bool) -> Option<&'static OpDef> {
    context.registry().ops().map(|(_, def)| def).find(test)
}

/// How many ops [`Edit::Evaluate`] runs.
const EVALUATION_FUEL: u64 = 1000;

#[derive(Clone, Debug)]
pub enum Edit {
    Nothing,
    /// Return only this value, computed from arguments by chains of at most this many ops.
    Cone(Value, usize),
    DropResult(usize),
    /// Erase the ops, and pass their results in.
    ToArguments(Vec<Op>),
    Replace(Value, Value),
    ToConstant(Value, Attribute),
    /// Replace an op that depends on no argument by its value.
    Evaluate(Op),
    Plainest(Op),
    SetAttribute(Op, Ident, Option<Attribute>),
    Retype(Type, Type, Constants),
    Scalarize,
    /// Change every size of this value to that one.
    Resize(i64, i64, Along),
    ReplaceType(Type, Type),
    /// Drop this dimension of a type, and its subscript in each access.
    DropDimension(Type, usize),
    /// Drop this loop of a structured op.
    DropIterator(Op, u32),
    /// Move constant operands into the op's affine maps.
    FoldOperands(Op),
    /// Replace the op by the body of one of its regions.
    InlineRegion(Op, usize),
    /// The same, with the op's last operands as the region's last arguments: a loop's first trip.
    FirstTrip(Op, usize),
    /// The same, with this number for each index among the region's arguments.
    TripAt(Op, usize, i64),
    /// Drop the result this far from the end, with what is yielded and passed in for it.
    DropCarried(Op, usize),
    InlineCall(Op),
    /// Always branch to this successor.
    Jump(Op, usize),
    DropBlockArgument(Block, usize),
    /// Join a block to its only predecessor.
    MergeBlock(Block),
}

impl Edit {
    /// Whether all that it names is still in the program, which other edits may have changed.
    fn fits(&self, s: &Specimen) -> bool {
        let module = &s.module;
        let has_block = |block| {
            module
                .block_op(block)
                .is_some_and(|op| !module.is_erased(op))
        };
        let has_value = |value| match module.defining_op(value) {
            Some(op) => !module.is_erased(op),
            None => module.value_block(value).is_some_and(|block| {
                has_block(block) && module.block_arguments(block).contains(&value)
            }),
        };
        match *self {
            Edit::Nothing
            | Edit::DropResult(_)
            | Edit::ToArguments(_)
            | Edit::Retype(..)
            | Edit::Scalarize
            | Edit::Resize(..)
            | Edit::ReplaceType(..)
            | Edit::DropDimension(..) => true,
            Edit::Cone(value, _) | Edit::ToConstant(value, _) => has_value(value),
            Edit::Replace(old, new) => has_value(old) && has_value(new),
            Edit::Evaluate(op)
            | Edit::Plainest(op)
            | Edit::SetAttribute(op, ..)
            | Edit::DropIterator(op, _)
            | Edit::FoldOperands(op)
            | Edit::InlineRegion(op, _)
            | Edit::FirstTrip(op, _)
            | Edit::TripAt(op, ..)
            | Edit::DropCarried(op, _)
            | Edit::InlineCall(op)
            | Edit::Jump(op, _) => !module.is_erased(op),
            Edit::DropBlockArgument(block, index) => {
                has_block(block) && index < module.block_arguments(block).len()
            }
            Edit::MergeBlock(block) => has_block(block),
        }
    }

    /// The edited program, if it is valid. `original` is the program that the edit was planned for,
    /// or one that edits and [`Specimen::tidy_in_place`] have made of it.
    pub fn apply(&self, original: &Specimen, semantics: &Semantics) -> Option<Specimen> {
        self.fits(original).then_some(())?;
        let mut specimen = original.clone();
        let (s, context, root) = (&mut specimen, original.context(), original.module.root());
        match *self {
            Edit::Nothing => {}
            Edit::Cone(value, depth) => keep_cone(s, value, depth)?,
            Edit::DropResult(index) => {
                for op in s.returns() {
                    drop_operand(s, op, index)?;
                }
            }
            Edit::ToArguments(ref ops) => ops.iter().rev().for_each(|&op| to_arguments(s, op)),
            Edit::Replace(old, new) => s.module.replace_all_uses(old, new),
            Edit::ToConstant(value, number) => to_constant(s, value, Some(number))?,
            Edit::Evaluate(op) => evaluate(s, op, semantics)?,
            Edit::Plainest(op) => to_plainest(s, op)?,
            Edit::SetAttribute(op, name, value) => {
                let name = context.ident_str(name);
                match value {
                    Some(value) => s.module.set_attr(op, name, value),
                    None => s.module.remove_attr(op, name),
                }
            }
            Edit::Retype(from, to, constants) => {
                let map = retype::element_type(context, from, to);
                retype::map_types(&mut s.module, root, constants, map)
            }
            Edit::Scalarize => {
                let map = |ty| context.element_type(ty);
                retype::map_types(&mut s.module, root, Constants::Value, map)
            }
            Edit::Resize(from, to, along) => shapes::resize(s, from, to, along),
            Edit::ReplaceType(from, to) => shapes::replace_type(s, from, to),
            Edit::DropDimension(ty, dim) => shapes::drop_dimension(s, ty, dim)?,
            Edit::DropIterator(op, iterator) => maps::drop_iterator(s, op, iterator)?,
            Edit::FoldOperands(op) => maps::fold_operands(s, op)?,
            Edit::TripAt(op, region, number) => trip_at(s, op, region, number)?,
            Edit::InlineRegion(op, region) => inline_region(s, op, region, &[])?,
            Edit::FirstTrip(op, region) => {
                inline_region(s, op, region, original.module.operands(op))?
            }
            Edit::DropCarried(op, back) => drop_carried(s, op, back)?,
            Edit::InlineCall(op) => inline_call(s, op)?,
            Edit::Jump(op, successor) => jump(s, op, successor)?,
            Edit::DropBlockArgument(block, index) => drop_block_argument(s, block, index)?,
            Edit::MergeBlock(block) => merge_block(s, block)?,
        }
        specimen.update_signature();
        specimen.is_valid().then_some(specimen)
    }
}

fn pass_in(s: &mut Specimen, value: Value) {
    if s.module.has_uses(value) {
        let argument = s.add_argument(s.module.value_type(value));
        s.module.replace_all_uses(value, argument);
    }
}

fn to_arguments(s: &mut Specimen, op: Op) {
    if !s.module.is_erased(op) {
        s.module.results(op).for_each(|result| pass_in(s, result));
        s.module.erase_op(op);
    }
}

pub(super) fn drop_operand(s: &mut Specimen, op: Op, index: usize) -> Option<()> {
    let mut operands = s.module.operands(op).to_vec();
    (index < operands.len()).then(|| operands.remove(index))?;
    s.module.set_operands(op, &operands);
    if let Some(mut sizes) = (s.module).attr_as(op, OPERAND_SEGMENT_SIZES, Context::as_int_array) {
        let mut end = 0;
        *sizes.iter_mut().find(|size| {
            end += **size;
            end > index as i64
        })? -= 1;
        let sizes = s.context().operand_segments(&sizes).value;
        s.module.set_attr(op, OPERAND_SEGMENT_SIZES, sizes);
    }
    Some(())
}

/// Rebuilds `main` as one block that holds only what `value` is made from.
fn keep_cone(s: &mut Specimen, value: Value, depth: usize) -> Option<()> {
    let kind = s.module.kind(*s.returns().first()?);
    let mut kept = rustc_hash::FxHashSet::default();
    let mut level = vec![value];
    for distance in 0.. {
        let sources = level
            .iter()
            .filter_map(|&value| s.module.defining_op(value));
        let sources = sources.filter(|&op| distance < depth || !is_significant(&s.module, op));
        let new: Vec<Op> = sources.filter(|&op| kept.insert(op)).collect();
        if new.is_empty() {
            break;
        }
        let inside = new.iter().flat_map(|&op| s.module.walk(op));
        level = inside
            .flat_map(|op| s.module.operands(op))
            .copied()
            .collect();
    }
    let mut ops = s.ops();
    ops.retain(|&op| {
        kept.contains(&op) && !s.module.ancestors(op).skip(1).any(|a| kept.contains(&a))
    });

    let body = s.module.regions(s.main)[0];
    let old_blocks: Vec<Block> = s.module.blocks(body).collect();
    let entry = s.module.append_new_block(body, &[]);
    let mut map = CloneMap::default();
    for op in ops {
        let used = s.module.walk(op).flat_map(|inner| s.module.operands(inner));
        for used in used.copied().collect::<Vec<_>>() {
            if !s.module.is_defined_in(op, used) && !map.values.contains_key(&used) {
                let argument = s
                    .module
                    .add_block_argument(entry, s.module.value_type(used));
                map.values.insert(used, argument);
            }
        }
        let copy = s.module.clone_op(op, &mut map);
        s.module.insert_op(copy, InsertPoint::End(entry));
    }
    let result = *map.values.get(&value)?;
    s.module.create_op_at(
        InsertPoint::End(entry),
        OpState::new(kind).operands(&[result]),
    );
    old_blocks
        .into_iter()
        .for_each(|block| Rewriter::new(&mut s.module).erase_block(block));
    Some(())
}

/// Replaces the uses of a value by a number, or by poison.
fn to_constant(s: &mut Specimen, value: Value, number: Option<Attribute>) -> Option<()> {
    let scaffold = Scaffold::new(s.context(), |_| true);
    let ty = s.module.value_type(value);
    let state = match number {
        Some(number) => scaffold.constant(number, ty, "")?,
        None => scaffold.placeholders_of(ty).next()?,
    };
    let first_in_block = || s.module.first_op(s.module.value_block(value)?);
    let point = InsertPoint::Before(s.module.defining_op(value).or_else(first_in_block)?);
    let constant = s.module.create_value_at(point, state);
    s.module.replace_all_uses(value, constant);
    Some(())
}

fn evaluate(s: &mut Specimen, op: Op, semantics: &Semantics) -> Option<()> {
    for result in s.module.results(op) {
        let ty = s.module.value_type(result);
        let cone = Edit::Cone(result, usize::MAX).apply(s, semantics)?;
        let is_closed = cone.module.block_arguments(cone.entry()).is_empty();
        is_closed.then_some(())?;
        let program = Program::new(&cone.module, semantics);
        program.input_ops(cone.main).is_empty().then_some(())?;
        program
            .layout(ty, Assumptions::default())
            .ok()
            .filter(|layout| layout.is_exact())?;
        s.context().storage_width(s.context().element_type(ty))?;
        let mut interpreter =
            Interpreter::new(&program, Assumptions::default()).with_fuel(EVALUATION_FUEL);
        let Outcome::Returned(values) = interpreter.run(cone.main, &[]).ok()?.outcome else {
            return None;
        };
        let lanes: Option<Vec<_>> = values[0].lanes().iter().cloned().collect();
        let number = lanes.map(|lanes| s.context().elements_attr(ty, lanes));
        to_constant(s, result, number)?;
    }
    Some(())
}

fn to_plainest(s: &mut Specimen, op: Op) -> Option<()> {
    let module = &s.module;
    (module.results(op).len() == 1 && module.operands(op).len() == 2).then_some(())?;
    let mut state = module.state_like(op);
    state.kind = s.context().kind_of(plainest_op(s.context())?);
    state.attributes.clear();
    let plain = s.module.create_value_at(InsertPoint::Before(op), state);
    replace_op(s, op, &[plain])
}

fn replace_op(s: &mut Specimen, op: Op, values: &[Value]) -> Option<()> {
    (s.module.types_of(values) == s.module.result_types(op)).then_some(())?;
    for (result, &value) in s.module.results(op).zip(values) {
        s.module.replace_all_uses(result, value);
    }
    (!s.module.has_used_results(op)).then(|| s.module.erase_op(op))
}

/// Replaces `op` by the ops of `block`. The last values that the block yields become its results.
fn splice(s: &mut Specimen, op: Op, block: Block, arguments: &[Value]) -> Option<()> {
    let terminator = s
        .module
        .last_op(block)
        .filter(|&last| s.module.has_trait(last, Trait::Terminator))?;
    Rewriter::new(&mut s.module).inline_block(block, InsertPoint::Before(op), arguments);
    let yielded = s.module.operands(terminator);
    let values = yielded[yielded.len().checked_sub(s.module.results(op).len())?..].to_vec();
    s.module.erase_op_unchecked(terminator);
    replace_op(s, op, &values)
}

fn inline_region(s: &mut Specimen, op: Op, region: usize, last: &[Value]) -> Option<()> {
    let block = s.module.single_block(s.module.regions(op)[region])?;
    let types = s.module.argument_types(block);
    let mut last = last.iter().rev();
    let argument = |&ty: &Type| match last.next() {
        Some(&value) if s.module.value_type(value) == ty => value,
        _ => s.add_argument(ty),
    };
    let mut arguments: Vec<Value> = types.iter().rev().map(argument).collect();
    arguments.reverse();
    splice(s, op, block, &arguments)
}

fn trip_at(s: &mut Specimen, op: Op, region: usize, number: i64) -> Option<()> {
    let block = s.module.single_block(s.module.regions(op)[region])?;
    let mut indices = s.module.block_arguments(block).to_vec();
    indices.retain(|&value| s.module.value_type(value) == Type::INDEX && s.module.has_uses(value));
    indices.first()?;
    for index in indices {
        to_constant(s, index, Some(s.context().i64_attr(Type::INDEX, number)))?;
    }
    let operands = s.module.operands(op).to_vec();
    inline_region(s, op, region, &operands)
}

fn inline_call(s: &mut Specimen, call: Op) -> Option<()> {
    let callee = SymbolTables::default().lookup(&s.module, call, s.module.callee(call)?)?;
    let copy = s.module.clone_op(callee, &mut CloneMap::default());
    let block = s.module.single_block(*s.module.regions(copy).first()?)?;
    let arguments = s.module.operands(call).to_vec();
    splice(s, call, block, &arguments)
}

fn drop_carried(s: &mut Specimen, op: Op, back: usize) -> Option<()> {
    let index_in = |length: usize| length.checked_sub(back + 1);
    let mut results: Vec<Value> = s.module.results(op).collect();
    pass_in(s, results.remove(index_in(results.len())?));
    if s.module.def(op)?.loop_like.is_some() {
        drop_operand(s, op, index_in(s.module.operands(op).len())?)?;
    }
    let mut state = OpState::new(s.module.kind(op)).attributes(s.module.attrs(op));
    for region in s.module.regions(op).to_vec() {
        let block = s.module.single_block(region)?;
        let terminator = s.module.last_op(block)?;
        drop_operand(
            s,
            terminator,
            index_in(s.module.operands(terminator).len())?,
        )?;
        if let Some(index) = index_in(s.module.block_arguments(block).len()) {
            pass_in(s, s.module.block_arguments(block)[index]);
            s.module.erase_block_argument(block, index);
        }
        let moved = s.module.create_region();
        Rewriter::new(&mut s.module).move_blocks(region, moved, None);
        state = state.region(moved);
    }
    let state = state
        .operands(s.module.operands(op))
        .results(&s.module.types_of(&results));
    let narrower = s.module.create_op_at(InsertPoint::Before(op), state);
    for (old, new) in results.into_iter().zip(s.module.results(narrower)) {
        s.module.replace_all_uses(old, new);
    }
    s.module.erase_op(op);
    Some(())
}

fn jump(s: &mut Specimen, op: Op, successor: usize) -> Option<()> {
    let def = find_op(s.context(), |def| {
        def.branch.is_some() && def.max_successors == 1
    })?;
    let state = s
        .context()
        .state(def)
        .operands(s.module.successor_operands(op, successor)?);
    let state = state.successors(&[s.module.successors(op)[successor]]);
    s.module.create_op_at(InsertPoint::Before(op), state);
    replace_op(s, op, &[])
}

fn drop_block_argument(s: &mut Specimen, block: Block, index: usize) -> Option<()> {
    pass_in(s, s.module.block_arguments(block)[index]);
    for (branch, successor) in s.module.predecessors(block).collect::<Vec<_>>() {
        let mut passed = s.module.passed_operands(branch)?;
        passed[successor].remove(index);
        s.module.set_passed_operands(branch, &passed);
    }
    s.module.erase_block_argument(block, index);
    Some(())
}

fn merge_block(s: &mut Specimen, block: Block) -> Option<()> {
    let [(branch, _)] = s.module.predecessors(block).collect::<Vec<_>>()[..] else {
        return None;
    };
    let above = s
        .module
        .parent_block(branch)
        .filter(|&above| above != block)?;
    (s.module.successors(branch).len() == 1).then_some(())?;
    let passed = s.module.successor_operands(branch, 0)?.to_vec();
    s.module.erase_op(branch);
    Rewriter::new(&mut s.module).inline_block(block, InsertPoint::End(above), &passed);
    Some(())
}
