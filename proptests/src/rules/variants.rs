//! Copies of a function that differ from it in their constants and flags.

use foldcheck_generate::numbers_to_try;
use foldcheck_ir::{Attribute, Context, Module, Op, Trait};

/// A property that may change.
struct Parameter {
    /// The position of its op in a walk of the function.
    op: usize,
    name: &'static str,
    is_constant: bool,
    /// The first is the one that the function has.
    values: Vec<Option<Attribute>>,
}

/// The variants of a function that calls no other.
pub(super) struct Variants<'a> {
    module: &'a Module,
    function: Op,
    parameters: Vec<Parameter>,
}

impl<'a> Variants<'a> {
    /// Finds each number, splat, flag and enum in `function`.
    pub fn new(module: &'a Module, function: Op) -> Self {
        let (context, mut parameters) = (module.context(), Vec::new());
        for (position, op) in module.walk(function).enumerate().skip(1) {
            let Some(def) = module.def(op) else { continue };
            for (index, property) in def.properties.iter().enumerate() {
                let own = module.property(op, property);
                let is_constant = index == 0 && def.has_trait(Trait::ConstantLike);
                let others = match own {
                    Some(value) if is_constant => constants_like(context, value),
                    _ => property.all_values(context),
                };
                let others = others.into_iter().flatten().filter(|&other| other != own);
                parameters.push(Parameter {
                    op: position,
                    name: property.name,
                    is_constant,
                    values: std::iter::once(own).chain(others).collect(),
                });
            }
        }
        parameters.retain(|parameter| parameter.values.len() > 1);
        Self {
            module,
            function,
            parameters,
        }
    }

    /// A setting of the parameters for each variant, or for `limit` of them: every choice of constants
    /// if those are few enough, and then a sample. That leaves each parameter alone half the time, since
    /// the function was written so that a rule fires on it.
    pub fn choices(&self, limit: usize) -> Vec<Vec<usize>> {
        if let Some(all) = self.combinations(limit, |_| true) {
            return all;
        }
        let mut choices = self
            .combinations(limit, |parameter| parameter.is_constant)
            .unwrap_or_else(|| vec![vec![0; self.parameters.len()]]);
        let mut random = fastrand::Rng::with_seed(crate::seed());
        let mut draw = |parameter: &Parameter| {
            if random.bool() {
                0
            } else {
                random.usize(..parameter.values.len())
            }
        };
        choices.resize_with(limit, || self.parameters.iter().map(&mut draw).collect());
        choices
    }

    /// Every setting of the parameters that `varies` accepts, unless there are more than `limit`.
    fn combinations(
        &self,
        limit: usize,
        varies: fn(&Parameter) -> bool,
    ) -> Option<Vec<Vec<usize>>> {
        let sizes = || {
            self.parameters.iter().map(|parameter| {
                if varies(parameter) {
                    parameter.values.len()
                } else {
                    1
                }
            })
        };
        let count = sizes()
            .try_fold(1, usize::checked_mul)
            .filter(|&count| count <= limit)?;
        let digits = |number| {
            sizes()
                .scan(number, |rest, size| {
                    Some(std::mem::replace(rest, *rest / size) % size)
                })
                .collect()
        };
        Some((0..count).map(digits).collect())
    }

    /// A module of those variants that are valid.
    pub fn build(&self, choices: &[Vec<usize>]) -> Module {
        let mut batch = self.module.empty_like();
        for (number, choice) in choices.iter().enumerate() {
            let copy = batch.import_as(self.module, self.function, &format!("f{number}"));
            let ops: Vec<Op> = batch.walk(copy).collect();
            for (parameter, &setting) in self.parameters.iter().zip(choice) {
                match parameter.values[setting] {
                    Some(value) => batch.set_attr(ops[parameter.op], parameter.name, value),
                    None => batch.remove_attr(ops[parameter.op], parameter.name),
                }
            }
            if foldcheck_ir::verify_op(&batch, copy).is_err() {
                batch.erase_op(copy);
            }
        }
        batch
    }
}

/// The constants worth trying in place of a number or a splat.
fn constants_like(context: &Context, value: Attribute) -> Option<Vec<Option<Attribute>>> {
    let ty = context.as_splat(value).and(context.attr_type(value))?;
    let numbers = numbers_to_try(context, context.element_type(ty), usize::MAX);
    let constant = |bits| Some(context.splat_attr(ty, bits));
    Some(numbers.into_iter().map(constant).collect())
}

/// Every number below `total`, or a seeded sample of up to `limit` of them, in order.
pub(super) fn sample(total: u64, limit: u64) -> Vec<u64> {
    if total <= limit {
        return (0..total).collect();
    }
    let mut random = fastrand::Rng::with_seed(crate::seed());
    let mut numbers: Vec<u64> = (0..limit).map(|_| random.u64(..total)).collect();
    numbers.sort_unstable();
    // A program's number is its name, which no two in a module may share.
    numbers.dedup();
    numbers
}
