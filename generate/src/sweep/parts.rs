//! The ops and constants of a sweep in one context, and how they fill in a skeleton.

use std::sync::Arc;

use foldcheck_ir::{Context, InsertPoint, Module, OpState, Trait, Type, Value, parse_type};
use rustc_hash::FxHashMap;

use super::skeletons::{Skeletons, Source};
use super::{Bounds, Error, forms};
use crate::Profile;
use crate::form::Form;
use crate::random::numbers_to_try;
use crate::scaffold::Scaffold;

/// Everything is listed in the same order in every context, so skeletons can refer to it by position.
pub(super) struct Parts {
    pub scaffold: Scaffold,
    pub forms: Vec<Form>,
    /// The ops that give each type's constants.
    constants: FxHashMap<Type, Vec<OpState>>,
}

impl Parts {
    pub fn new(context: &Arc<Context>, profile: &Profile, bounds: &Bounds) -> Result<Parts, Error> {
        let mut types = Vec::new();
        for text in &bounds.types {
            let has_constants = |&ty: &Type| {
                context.storage_width(context.element_type(ty)).is_some()
                    && (!context.is_shaped(ty) || context.element_count(ty).is_some())
            };
            let ty = parse_type(context, text)
                .ok()
                .filter(has_constants)
                .ok_or_else(|| Error::Type(text.clone()))?;
            if !types.contains(&ty) {
                types.push(ty);
            }
        }
        let scaffold = Scaffold::new(context, |kind| profile.allows(kind));
        let forms = forms::enumerate(context, profile, &types);
        let mut constants = FxHashMap::default();
        for &ty in forms.iter().flat_map(|form| &form.operands) {
            constants
                .entry(ty)
                .or_insert_with(|| constants_of(&scaffold, ty, bounds.corners));
        }
        Ok(Parts {
            scaffold,
            forms,
            constants,
        })
    }

    /// Whether the two operands are constants whose order does not matter.
    fn is_unordered_pair(&self, form: &Form, sources: &[Source]) -> bool {
        let commutes = || {
            self.scaffold
                .context
                .op_def(form.kind)
                .is_some_and(|def| def.has_trait(Trait::Commutative))
        };
        sources == [Source::Constant; 2] && commutes()
    }

    /// The number of ways to fill in a skeleton's constants.
    pub fn programs_of(&self, skeletons: &Skeletons, skeleton: u32) -> Option<u64> {
        let mut count = 1u64;
        for (form, sources) in skeletons.ops(skeleton, &self.forms) {
            let choices = |index: usize| self.constants[&form.operands[index]].len() as u64;
            if self.is_unordered_pair(form, sources) {
                return Some(choices(0) * (choices(0) + 1) / 2);
            }
            for index in (0..sources.len()).filter(|&index| sources[index] == Source::Constant) {
                count = count.checked_mul(choices(index))?;
            }
        }
        Some(count)
    }

    /// Appends a skeleton, with the constants that the digits of `choice` pick.
    pub fn build(
        &self,
        module: &mut Module,
        name: &str,
        skeletons: &Skeletons,
        skeleton: u32,
        mut choice: u64,
    ) {
        let region = module.create_region();
        let block = module.append_new_block(region, &[]);
        let mut results: Vec<Value> = Vec::new();
        for (form, sources) in skeletons.ops(skeleton, &self.forms) {
            if self.is_unordered_pair(form, sources) {
                let high = ((8 * choice + 1).isqrt() - 1) / 2;
                let low = choice - high * (high + 1) / 2;
                choice = high * self.constants[&form.operands[0]].len() as u64 + low;
            }
            let operand = |(source, ty): (&Source, &Type)| match *source {
                Source::Result(index) => results[usize::from(index)],
                Source::Argument(index) => {
                    match module.block_arguments(block).get(usize::from(index)) {
                        Some(&argument) => argument,
                        None => module.add_block_argument(block, *ty),
                    }
                }
                Source::Constant => {
                    let constants = &self.constants[ty];
                    let state = constants[(choice % constants.len() as u64) as usize].clone();
                    choice /= constants.len() as u64;
                    module.create_value_at(InsertPoint::End(block), state)
                }
            };
            let operands: Vec<Value> = sources.iter().zip(&form.operands).map(operand).collect();
            let op = module.create_op_at(InsertPoint::End(block), form.with_operands(&operands));
            results.extend(module.results(op));
        }
        results.retain(|&result| !module.has_uses(result));
        module.finish_function(self.scaffold.function_kinds, name, block, &results);
    }
}

fn constants_of(scaffold: &Scaffold, ty: Type, corner_count: usize) -> Vec<OpState> {
    let context = &scaffold.context;
    let numbers = numbers_to_try(context, context.element_type(ty), corner_count);
    let constants = numbers
        .into_iter()
        .filter_map(|number| scaffold.constant(context.splat_attr(ty, number), ty, ""));
    constants.chain(scaffold.placeholders_of(ty)).collect()
}
