//! Small changes to a function that already exists.

mod properties;
mod shapes;

use arbitrary::Unstructured;
use foldcheck_ir::{
    AttrConstraint, Attribute, CloneMap, InsertPoint, Module, Op, Trait, Type, Value, verify_op,
};

use super::Generator;
use super::entropy::Entropy;
use super::propose::Proposer;
use crate::Construct;
use crate::form::{Form, suffices_for};
use crate::retype::{self, Constants};
use properties::{change_property, nearby_number};

/// How many changes are tried before a function is given up on.
const ATTEMPTS: usize = 24;

/// No constant is made with more elements than this.
const MAX_LITERAL_ELEMENTS: u64 = 64;

/// Changes one op of a function, or gives `None` if it does not apply.
type Change = fn(&mut Proposer, &mut Module, Op) -> Option<()>;

impl Generator {
    /// Changes one constant, flag, property, operand or op of a valid function, and keeps its
    /// signature. Gives the valid function that replaced it, or `None` if it is unchanged.
    pub fn mutate(
        &self,
        module: &mut Module,
        function: Op,
        bytes: &mut Unstructured<'_>,
    ) -> Option<Op> {
        self.replace(module, function, bytes, |propose, module, copy| {
            let op = pick_op(propose, module, copy)?;
            if module.has_trait(op, Trait::ConstantLike) {
                return change_constant(propose, module, op);
            }
            let changes: [Change; 11] = [
                change_flag,
                change_flag,
                swap_operands,
                change_operand,
                operand_to_constant,
                change_op,
                change_operand,
                change_property,
                change_property,
                change_property,
                reorder_effect,
            ];
            propose.entropy.one_of(changes)(propose, module, op)
        })
    }

    /// As [`Generator::mutate`], but changes an integer width, a float format, a size or a shape,
    /// with all that depends on it, in the signature too. Nothing may call the function.
    pub fn retype(
        &self,
        module: &mut Module,
        function: Op,
        bytes: &mut Unstructured<'_>,
    ) -> Option<Op> {
        self.replace(module, function, bytes, |propose, module, copy| {
            let changes: [Change; 4] = [
                change_type,
                shapes::change_size,
                shapes::change_argument,
                |propose, module, function| {
                    let op = pick_op(propose, module, function)?;
                    change_property(propose, module, op)
                },
            ];
            propose.entropy.one_of(changes)(propose, module, copy)?;
            follow_body(module, copy)
        })
    }

    /// As [`Generator::retype`], but makes large sizes small, so that the function is quick to check.
    pub fn shrink_sizes(
        &self,
        module: &mut Module,
        function: Op,
        bytes: &mut Unstructured<'_>,
    ) -> Option<Op> {
        shapes::has_large_size(module, function).then_some(())?;
        self.replace(module, function, bytes, |propose, module, copy| {
            shapes::shrink(propose, module, copy)?;
            follow_body(module, copy)
        })
    }

    fn replace(
        &self,
        module: &mut Module,
        function: Op,
        bytes: &mut Unstructured<'_>,
        change: Change,
    ) -> Option<Op> {
        let mut entropy = Entropy::new(bytes);
        let mut propose = Proposer::new(self, &mut entropy, 1);
        propose.bias.flag_share = 70;
        for _ in 0..ATTEMPTS {
            let copy = module.clone_op(function, &mut CloneMap::default());
            module.insert_op(copy, InsertPoint::After(function));
            module.detach_op(function);
            if change(&mut propose, module, copy).is_some() && verify_op(module, copy).is_ok() {
                module.erase_op(function);
                return Some(copy);
            }
            module.insert_op(function, InsertPoint::After(copy));
            module.erase_op(copy);
        }
        None
    }
}

fn pick_op(propose: &mut Proposer, module: &Module, function: Op) -> Option<Op> {
    let ops = module.walk(function).skip(1);
    let ops = Vec::from_iter(ops.filter(|&op| module.def(op).is_some()));
    propose.entropy.pick(&ops).copied()
}

/// Gives a function the signature that its body has.
fn follow_body(module: &mut Module, function: Op) -> Option<()> {
    let inputs = module.types_of(module.entry_arguments(module.regions(function)[0]));
    let is_return = |&op: &Op| module.has_trait(op, Trait::ReturnLike);
    let results = module.operand_types(module.child_ops(function).find(is_return)?);
    let ty = module.context().function_type(&inputs, &results);
    module.set_function_signature(function, ty);
    Some(())
}

/// An `index` is mostly a size or a position, where only a small number keeps the program defined.
fn literal_near(propose: &mut Proposer, ty: Type, near: Option<i64>) -> Option<Attribute> {
    let context = propose.context();
    if ty == Type::INDEX && propose.entropy.chance(75) {
        let number = nearby_number(propose.entropy, near.unwrap_or(1));
        return Some(context.i64_attr(ty, number));
    }
    let is_small = |count| count <= MAX_LITERAL_ELEMENTS;
    if context.is_shaped(ty) && !context.element_count(ty).is_some_and(is_small) {
        return None;
    }
    propose.literal(ty)
}

fn change_constant(propose: &mut Proposer, module: &mut Module, op: Op) -> Option<()> {
    let context = propose.context();
    let property = module.def(op)?.properties.first()?;
    let old = module.attr(op, property.name)?;
    propose.numbers.extend(context.as_splat(old).cloned());
    let ty = module.value_type(module.result(op, 0));
    let new = literal_near(propose, ty, context.as_i64(old))?;
    (new != old).then(|| module.set_attr(op, property.name, new))
}

fn form_of(module: &Module, op: Op) -> Form {
    Form {
        kind: module.kind(op),
        operands: module.operand_types(op),
        results: module.result_types(op),
        attributes: Default::default(),
    }
}

fn change_flag(propose: &mut Proposer, module: &mut Module, op: Op) -> Option<()> {
    let def = module.def(op)?;
    let property = propose.entropy.pick(&def.properties)?;
    let is_flag = match property.constraint {
        AttrConstraint::Unit => true,
        // A tool is asked which flags it reads only on the ops that are generated.
        AttrConstraint::Enum(cases) => {
            def.regions.is_empty() && (def.is_generated || cases.separator.is_none())
        }
        _ => false,
    };
    is_flag.then_some(())?;
    let old = module.attr_dictionary(op);
    match propose.property(property, &form_of(module, op), Type::I1) {
        Some(value) => module.set_attr(op, property.name, value),
        None => module.remove_attr(op, property.name),
    }
    (module.attr_dictionary(op) != old).then_some(())
}

fn swap_operands(propose: &mut Proposer, module: &mut Module, op: Op) -> Option<()> {
    let mut operands = module.operands(op).to_vec();
    let first = propose.entropy.below(operands.len());
    let (lhs, rhs) = (*operands.get(first)?, *operands.get(first + 1)?);
    operands.swap(first, first + 1);
    (lhs != rhs && module.value_type(lhs) == module.value_type(rhs))
        .then(|| module.set_operands(op, &operands))
}

fn change_operand(propose: &mut Proposer, module: &mut Module, op: Op) -> Option<()> {
    let index = propose.entropy.below(module.operands(op).len());
    let old = *module.operands(op).get(index)?;
    let mut others = Vec::new();
    for around in module
        .ancestors(op)
        .take_while(|&op| !module.is_function(op))
    {
        let block = module.parent_block(around)?;
        let earlier = module.ops(block).take_while(|&other| other != around);
        others.extend(module.block_arguments(block));
        others.extend(earlier.flat_map(|other| module.results(other)));
    }
    others.retain(|&value| value != old && module.value_type(value) == module.value_type(old));
    module.set_operand(op, index, *propose.entropy.pick(&others)?);
    Some(())
}

/// Drops, repeats or delays an op that is only there for its effects, such as a store.
fn reorder_effect(propose: &mut Proposer, module: &mut Module, op: Op) -> Option<()> {
    let next = module
        .next_op(op)
        .filter(|_| module.results(op).is_empty())?;
    let later = Vec::from_iter(std::iter::successors(Some(next), |&op| module.next_op(op)));
    let point = InsertPoint::Before(*propose.entropy.pick(&later)?);
    match propose.entropy.below(3) {
        0 => module.erase_op(op),
        1 => {
            let copy = module.clone_op(op, &mut CloneMap::default());
            module.insert_op(copy, point);
        }
        _ if later.len() > 1 => {
            module.detach_op(op);
            module.insert_op(op, InsertPoint::After(next));
        }
        _ => return None,
    }
    Some(())
}

fn operand_to_constant(propose: &mut Proposer, module: &mut Module, op: Op) -> Option<()> {
    module.regions(op).is_empty().then_some(())?;
    let index = propose.entropy.below(module.operands(op).len());
    let ty = module.value_type(*module.operands(op).get(index)?);
    let value = literal_near(propose, ty, None)?;
    let state = propose
        .generator
        .scaffold
        .constant(value, ty, module.def(op)?.dialect())?;
    let constant = module.create_value_at(InsertPoint::Before(op), state);
    module.set_operand(op, index, constant);
    Some(())
}

fn change_op(propose: &mut Proposer, module: &mut Module, op: Op) -> Option<()> {
    let (context, mut form) = (propose.context(), form_of(module, op));
    let first = *form
        .operands
        .first()
        .filter(|_| module.def(op).is_some_and(suffices_for))?;
    let similar = propose.generator.candidates.iter().filter(|other| {
        !other.has_recipe()
            && other.kind != form.kind
            && (other.def.operands.len(), other.def.results.len())
                == (form.operands.len(), form.results.len())
            && other.def.operands[0].constraint.accepts(context, first)
    });
    let other = **propose.entropy.pick(&similar.collect::<Vec<_>>())?;
    form.kind = other.kind;
    for property in other.def.properties.iter() {
        let value = propose.property(property, &form, first);
        form.attributes
            .extend(value.map(|value| context.named(property.name, value)));
    }
    let new = module.create_op_at(
        InsertPoint::Before(op),
        form.with_operands(module.operands(op)),
    );
    for (old, new) in module.results(op).zip(module.results(new)) {
        module.replace_all_uses(old, new);
    }
    module.erase_op(op);
    Some(())
}

fn change_type(propose: &mut Proposer, module: &mut Module, function: Op) -> Option<()> {
    let context = propose.context();
    let values: Vec<Value> = module.walk_values(function).collect();
    let old = context.element_type(module.value_type(*propose.entropy.pick(&values)?));
    let new = propose.generator.domain.scalar(propose.entropy);
    let is_same_kind = context.float_format(old).is_some() == context.float_format(new).is_some();
    if old == new
        || !is_same_kind
        || context.storage_width(old)?.min(context.storage_width(new)?) == 0
    {
        return None;
    }
    let retyped = retype::element_type(context, old, new);
    let keeps_index_loops =
        old == Type::INDEX && !propose.generator.profile.has(Construct::IntegerLoop);
    for op in module.walk(function).skip(1) {
        // Nothing says what an unknown op, a callee or a typed property needs of the types.
        let def = module.def(op).filter(|def| def.call.is_none())?;
        let properties = def
            .properties
            .iter()
            .filter(|each| each.enum_def().is_none());
        let mut types =
            properties.filter_map(|each| context.attr_type(module.attr(op, each.name)?));
        if def.loop_like.is_some() && keeps_index_loops
            || !def.has_trait(Trait::ConstantLike) && types.any(|ty| retyped(ty) != ty)
        {
            return None;
        }
    }
    retype::map_types(module, function, Constants::ValueOrLimit, retyped);
    Some(())
}
