//! Programs made of the ops in the user's tests, for dialects that have no definition here.
//!
//! Nothing says which types and attributes such an op may have, so it is written only as it was
//! seen. What is new is how the ops are connected, and the numbers that constants hold.

use std::collections::BTreeSet;
use std::sync::Arc;

use foldcheck_ir::{
    AttrKind, Attribute, Block, Context, InsertPoint, Module, NamedAttr, Op, OpState, PrintOptions,
    Type, TypeKind, Types, Value, parse_and_verify, print,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::Semantics;

use super::bias::Distribution;
use super::{Entropy, Generator};

/// The most forms that are kept, since each batch reads them all.
const MAX_FORMS: usize = 2000;

/// A constant with more elements becomes a splat.
const MAX_DRAWN_ELEMENTS: u64 = 16;

/// An op with its attributes and types, as a test has it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct SeedOp {
    pub dialect: String,
    /// A function with that op alone.
    text: String,
}

impl SeedOp {
    /// The distinct ops in `programs` that only compute, and that have no meaning in Rust.
    pub fn all_in<'a>(
        semantics: &Semantics,
        programs: impl IntoIterator<Item = &'a String>,
    ) -> Vec<SeedOp> {
        let (context, mut found) = (semantics.context(), BTreeSet::new());
        let scaffold = crate::scaffold::Scaffold::new(&context, |_| false);
        let read = |text: &String| parse_and_verify(&context, "seed", text).ok();
        for module in programs.into_iter().filter_map(read) {
            let is_wanted = |&op: &Op| {
                semantics.meaning(module.kind(op)).is_none() && stands_alone(&module, op)
            };
            for op in module.walk(module.root()).filter(is_wanted) {
                let mut alone = Module::new(&context);
                let body = alone.create_region();
                let entry = alone.append_new_block(body, &module.operand_types(op));
                let state = state_of(&module, op)
                    .operands(alone.block_arguments(entry))
                    .results(&module.result_types(op));
                alone.create_op_at(InsertPoint::End(entry), state);
                alone.finish_function(scaffold.function_kinds, "f", entry, &[]);
                found.insert(SeedOp {
                    dialect: module
                        .op_name(op)
                        .split('.')
                        .next()
                        .unwrap_or_default()
                        .into(),
                    text: print(&alone, &PrintOptions::GENERIC),
                });
            }
        }
        let step = found.len().div_ceil(MAX_FORMS).max(1);
        found.into_iter().step_by(step).collect()
    }
}

/// Whether `op` would be as valid elsewhere, on any operands of its types. A constant of indices is
/// most likely a shape, which the types of its users must agree with.
fn stands_alone(module: &Module, op: Op) -> bool {
    let context = module.context();
    let holds_indices = |op| {
        let mut values = module.all_attributes(op).into_iter();
        module.operands(op).is_empty()
            && values.any(|(_, value)| {
                context
                    .attr_type(value)
                    .is_some_and(|ty| ty != Type::INDEX && context.element_type(ty) == Type::INDEX)
            })
    };
    let names_more = |&(_, value): &(&str, Attribute)| {
        let text = context.display_attr(value).to_string();
        text.contains('@') || text.contains("dense_resource")
    };
    let producers = module
        .operands(op)
        .iter()
        .filter_map(|&value| module.defining_op(value));
    !module.results(op).is_empty()
        && module.regions(op).is_empty()
        && module.successors(op).is_empty()
        && module.def(op).is_none_or(crate::form::suffices_for)
        && !producers.chain([op]).any(holds_indices)
        && !module.all_attributes(op).iter().any(names_more)
}

/// `op` without its values.
fn state_of(module: &Module, op: Op) -> OpState {
    let mut state = OpState::new(module.kind(op)).attributes(module.attrs(op));
    state.unknown_properties = module.unknown_properties(op);
    state
}

/// A [`SeedOp`] in the context of one generator.
#[derive(Clone)]
pub(super) struct SeenForm {
    state: OpState,
    operands: Types,
    results: Types,
    has_attributes: bool,
}

impl SeenForm {
    pub fn read(context: &Arc<Context>, seed: &SeedOp) -> SeenForm {
        let module =
            parse_and_verify(context, "seed", &seed.text).expect("it was valid in its test");
        let op = module
            .walk(module.root())
            .nth(2)
            .expect("it is first in its function");
        SeenForm {
            state: state_of(&module, op),
            operands: module.operand_types(op),
            results: module.result_types(op),
            has_attributes: !module.all_attributes(op).is_empty(),
        }
    }

    /// Whether the op has one type throughout and no attributes, and `ty` differs from that type
    /// only in its sizes or its parameters.
    fn may_be_retyped(&self, context: &Context, ty: Type) -> bool {
        let own = self.results[0];
        let is_akin = match [own, ty].map(|ty| context.type_kind(ty)) {
            [
                TypeKind::Tensor {
                    element,
                    encoding: None,
                    ..
                },
                TypeKind::Tensor {
                    element: other,
                    encoding: None,
                    ..
                },
            ] => element == other,
            [
                TypeKind::Opaque { dialect, body },
                TypeKind::Opaque {
                    dialect: other,
                    body: text,
                },
            ] => dialect == other && body.split('<').next() == text.split('<').next(),
            _ => false,
        };
        is_akin
            && !self.has_attributes
            && !self.operands.is_empty()
            && self
                .operands
                .iter()
                .chain(&self.results)
                .all(|&other| other == own)
    }
}

struct Chain<'a, 'e, 'bytes> {
    generator: &'a Generator,
    entropy: &'a mut Entropy<'e, 'bytes>,
    module: &'a mut Module,
    entry: Block,
    /// The arguments and results so far, apart from constants.
    values: Vec<Value>,
    numbers: Vec<Bits>,
}

impl Generator {
    /// A short chain, in which most ops take the result of the one before.
    pub(super) fn function_of_seed_ops(
        &self,
        module: &mut Module,
        name: &str,
        entropy: &mut Entropy,
    ) -> Op {
        let body = module.create_region();
        let entry = module.append_new_block(body, &[]);
        let (length, values, numbers) = (1 + entropy.below(4), Vec::new(), Vec::new());
        let mut chain = Chain {
            generator: self,
            entropy,
            module,
            entry,
            values,
            numbers,
        };
        for _ in 0..length {
            chain.extend();
        }
        let mut results = chain.values;
        results.retain(|&value| !module.has_uses(value));
        module.finish_function(self.scaffold.function_kinds, name, entry, &results)
    }
}

impl Chain<'_, '_, '_> {
    fn extend(&mut self) -> Option<()> {
        let (context, forms) = (self.generator.context(), &self.generator.seen_forms);
        let last = self
            .values
            .last()
            .map(|&value| self.module.value_type(value));
        let takes =
            |form: &SeenForm, ty| form.operands.contains(&ty) || form.may_be_retyped(context, ty);
        let mut fitting = Vec::from_iter(
            forms
                .iter()
                .filter(|form| !form.operands.is_empty() && last.is_none_or(|ty| takes(form, ty))),
        );
        // An op with many forms is chosen no more often than one with few.
        let mut kinds = Vec::from_iter(fitting.iter().map(|form| form.state.kind));
        kinds.sort_unstable_by_key(|kind| context.op_name(*kind));
        kinds.dedup();
        let kind = *self.entropy.pick(&kinds)?;
        fitting.retain(|form| form.state.kind == kind);
        let mut form = (*self.entropy.pick(&fitting)?).clone();
        if let Some(ty) = last.filter(|ty| !form.operands.contains(ty)) {
            form.operands.fill(ty);
            form.results.fill(ty);
        }
        let linked =
            (0..form.operands.len()).filter(|&position| Some(form.operands[position]) == last);
        let linked = self.entropy.pick(&Vec::from_iter(linked)).copied();
        let previous = self.values.last().copied();
        let mut operand = |(position, &ty)| match previous.filter(|_| linked == Some(position)) {
            Some(value) => value,
            None => self.operand(ty),
        };
        let operands = Vec::from_iter(form.operands.iter().enumerate().map(&mut operand));
        let state = form.state.operands(&operands).results(&form.results);
        let op = self
            .module
            .create_op_at(InsertPoint::End(self.entry), state);
        self.values.extend(self.module.results(op));
        Some(())
    }

    fn operand(&mut self, ty: Type) -> Value {
        let mut earlier = self.values.clone();
        earlier.retain(|&value| self.module.value_type(value) == ty);
        let reused = self.entropy.recent(&earlier).copied();
        let chosen = match self.entropy.below(10) {
            0..5 => self.constant(ty),
            5..8 => reused,
            _ => None,
        };
        chosen.unwrap_or_else(|| {
            let argument = self.module.add_block_argument(self.entry, ty);
            self.values.push(argument);
            argument
        })
    }

    /// A constant of the tests, often with other numbers.
    fn constant(&mut self, ty: Type) -> Option<Value> {
        let (context, forms) = (self.generator.context(), &self.generator.seen_forms);
        let gives = |form: &&SeenForm| form.operands.is_empty() && form.results[..] == [ty];
        let mut state = self
            .entropy
            .pick(&Vec::from_iter(forms.iter().filter(gives)))?
            .state
            .clone();
        if self.entropy.chance(70) {
            let mut redraw = |entry: &mut NamedAttr| {
                entry.value = self.redrawn(entry.value, ty).unwrap_or(entry.value)
            };
            state.attributes.iter_mut().for_each(&mut redraw);
            if let Some(entries) = state
                .unknown_properties
                .and_then(|all| context.as_dictionary(all))
            {
                let mut entries = entries.to_vec();
                entries.iter_mut().for_each(&mut redraw);
                state.unknown_properties = Some(context.dictionary_attr(&entries));
            }
        }
        Some(
            self.module
                .create_value_at(InsertPoint::End(self.entry), state.results(&[ty])),
        )
    }

    /// Other numbers for an attribute that holds the value of a constant of type `result`.
    fn redrawn(&mut self, value: Attribute, result: Type) -> Option<Attribute> {
        let context = self.generator.context();
        let is_numbers = matches!(
            context.attr_kind(value),
            AttrKind::Integer { .. } | AttrKind::Float { .. } | AttrKind::Dense { .. }
        );
        let ty = context
            .attr_type(value)
            .filter(|&ty| is_numbers && context.shape(ty) == context.shape(result))?;
        let element = context.element_type(ty);
        let width = context.storage_width(element)?;
        // The parameter of a type, such as a modulus, is where its corners are.
        let parameters = context
            .display_type(context.element_type(result))
            .to_string();
        let parameters = parameters
            .split(['<', ' ', ',', '>'])
            .filter_map(|word| word.parse().ok());
        let bound = parameters
            .max()
            .filter(|&bound: &u64| bound > 1 && context.float_format(element).is_none());
        let count = context
            .element_count(ty)
            .filter(|&count| count <= MAX_DRAWN_ELEMENTS && self.entropy.chance(50));
        let mut number = |_| {
            let drawn = (self.generator.domain).number(
                context,
                element,
                Distribution::Mixed,
                &self.numbers,
                self.entropy,
            )?;
            let number = match bound {
                Some(bound) if self.entropy.chance(90) => {
                    let signed = drawn.resize_signed(128).to_i128()?;
                    Bits::from_i128(width, signed.rem_euclid(bound.into()))
                }
                _ => drawn,
            };
            self.numbers.push(number.clone());
            Some(number)
        };
        let numbers = (0..count.unwrap_or(1))
            .map(&mut number)
            .collect::<Option<_>>()?;
        Some(context.elements_attr(ty, numbers))
    }
}
