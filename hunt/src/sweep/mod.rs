//! Every small program over some ops and types, numbered so that any batch can be built alone.

mod forms;
mod skeletons;

use std::sync::Arc;

use foldcheck_ir::{Context, InsertPoint, Module, OpState, Trait, Type, Value};
use foldcheck_numbers::Bits;
use rustc_hash::FxHashMap;

use crate::generate::{Form, Profile, Scaffold, corners};
use skeletons::{Skeletons, Source};

/// Up to this width, a sweep tries every constant.
const EXHAUSTIVE_WIDTH: u32 = 4;

/// How large a sweep is, beside the ops that its profile allows.
#[derive(Clone, Debug)]
pub struct Bounds {
    /// The most ops in a program, apart from constants.
    pub ops: usize,
    /// The types that ops may take and give. `i1` is added where an op takes nothing else.
    pub types: Vec<Type>,
    /// How many corner constants are tried in a type that is too wide to try them all.
    pub corners: usize,
}

/// The sweep would not fit in memory, let alone end.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "past the limit of {} program shapes in a sweep; choose fewer ops or types",
    foldcheck_ir::limits::MAX_SWEEP_SHAPES
)]
pub struct TooLarge;

/// A numbered list of programs, shortest first.
pub struct Sweep {
    scaffold: Scaffold,
    bounds: Bounds,
    forms: Vec<Form>,
    /// The ops that give each type's constants.
    constants: FxHashMap<Type, Vec<OpState>>,
    skeletons: Skeletons,
    /// Each complete skeleton, and how many programs there are up to its end.
    ends: Vec<(u32, u64)>,
}

impl Sweep {
    /// Counts the programs over the ops of `profile`, whose weights and types do not matter.
    pub fn new(
        context: &Arc<Context>,
        profile: &Profile,
        bounds: Bounds,
    ) -> Result<Sweep, TooLarge> {
        let scaffold = Scaffold::new(context, profile);
        let forms = forms::enumerate(context, profile, &bounds.types);
        let mut constants = FxHashMap::default();
        for &ty in forms.iter().flat_map(|form| &form.operands) {
            constants
                .entry(ty)
                .or_insert_with(|| constants_of(&scaffold, ty, bounds.corners));
        }
        let skeletons = Skeletons::enumerate(context, &forms, bounds.ops)?;
        let mut sweep = Sweep {
            scaffold,
            bounds,
            forms,
            constants,
            skeletons,
            ends: Vec::new(),
        };
        let mut total = 0u64;
        for skeleton in sweep.skeletons.complete() {
            total = total
                .checked_add(sweep.programs_of(skeleton).ok_or(TooLarge)?)
                .ok_or(TooLarge)?;
            sweep.ends.push((skeleton, total));
        }
        Ok(sweep)
    }

    /// How many programs there are.
    pub fn count(&self) -> u64 {
        self.ends.last().map_or(0, |&(_, end)| end)
    }

    /// The programs with these numbers, as `@f0` onwards. Numbers past the end are left out.
    pub fn programs(&self, numbers: impl IntoIterator<Item = u64>) -> Module {
        let mut module = Module::new(&self.scaffold.context);
        for (index, number) in numbers
            .into_iter()
            .filter(|&number| number < self.count())
            .enumerate()
        {
            let (skeleton, end) = self.ends[self.ends.partition_point(|&(_, end)| end <= number)];
            let count = self.programs_of(skeleton).expect("it was counted");
            self.build(
                &mut module,
                &format!("f{index}"),
                skeleton,
                number + count - end,
            );
        }
        module
    }

    /// Exactly what the sweep covers, in a few sentences.
    pub fn coverage(&self) -> String {
        let context = &self.scaffold.context;
        let types: Vec<String> = self
            .bounds
            .types
            .iter()
            .map(|&ty| context.display_type(ty).to_string())
            .collect();
        let mut ops: Vec<&str> = self
            .forms
            .iter()
            .map(|form| context.op_name(form.kind))
            .collect();
        ops.dedup();
        format!(
            "every program of up to {} ops in which each op feeds a later one or is the last, over the types {} and the ops {}, \
             with {}. Operands are results, arguments{} or constants: all of them up to {EXHAUSTIVE_WIDTH} bits, and {} corner \
             values beyond; vectors are splats. An op on constants alone is only tried by itself. Arguments are numbered by first use, and \
             commutative operands and independent ops come in one order.",
            self.bounds.ops,
            types.join(", "),
            ops.join(", "),
            forms::PROPERTY_COVERAGE,
            if self.scaffold.placeholders.is_empty() {
                ""
            } else {
                ", poison"
            },
            self.bounds.corners,
        )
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
    fn programs_of(&self, skeleton: u32) -> Option<u64> {
        let mut count = 1u64;
        for (form, sources) in self.skeletons.ops(skeleton, &self.forms) {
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
    fn build(&self, module: &mut Module, name: &str, skeleton: u32, mut choice: u64) {
        let region = module.create_region();
        let block = module.append_new_block(region, &[]);
        let mut results: Vec<Value> = Vec::new();
        for (form, sources) in self.skeletons.ops(skeleton, &self.forms) {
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
                    let op = module.create_op_at(InsertPoint::End(block), state);
                    module.result(op, 0)
                }
            };
            let operands: Vec<Value> = sources.iter().zip(&form.operands).map(operand).collect();
            let op = module.create_op_at(InsertPoint::End(block), form.with_operands(&operands));
            results.extend(module.results(op));
        }
        results.retain(|&result| !module.has_uses(result));
        self.scaffold.finish_function(module, name, block, &results);
    }
}

fn constants_of(scaffold: &Scaffold, ty: Type, corner_count: usize) -> Vec<OpState> {
    let context = &scaffold.context;
    let element = context.element_type(ty);
    let numbers: Vec<Bits> = match context.storage_width(element) {
        Some(width @ ..=EXHAUSTIVE_WIDTH) => (0..1 << width)
            .map(|value| Bits::from_u64(width, value))
            .collect(),
        _ => corners(context, element)
            .into_iter()
            .take(corner_count)
            .collect(),
    };
    let constants = numbers
        .into_iter()
        .filter_map(|number| scaffold.constant(context.splat_attr(ty, number), ty, ""));
    constants.chain(scaffold.placeholders_of(ty)).collect()
}
