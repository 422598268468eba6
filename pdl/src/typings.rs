//! The types that a pattern's variables take.

use foldcheck_ir::{Context, Type};

use super::Widths;
use super::case::Choices;
use super::pattern::{Pattern, Typing};

/// These come before the integers. A variable takes them only where no integer would do.
const OTHER_TYPES: [Type; 5] = [Type::INDEX, Type::F16, Type::BF16, Type::F32, Type::F64];

/// Every way to give a pattern's variables a type, divided into levels by the widest of them.
pub(super) struct Typings {
    pub levels: Vec<Type>,
    /// For each variable, the positions in `levels` of the types that its ops accept.
    candidates: Vec<Vec<usize>>,
}

impl Typings {
    pub fn new(context: &Context, pattern: &Pattern, widths: &Widths) -> Typings {
        let levels: Vec<Type> = if pattern.variables.is_empty() {
            let width = |&ty: &Type| {
                context
                    .int_width(ty)
                    .filter(|&width| width > 1)
                    .map_or(u32::from(ty != Type::I1), |width| width + 1)
            };
            vec![fixed_types(pattern).max_by_key(width).unwrap_or(Type::I1)]
        } else {
            OTHER_TYPES
                .into_iter()
                .chain(widths.iter().map(|width| context.int_type(width)))
                .collect()
        };
        let candidates = pattern.variables.iter().map(|constraints| {
            let is_accepted = |&position: &usize| {
                constraints
                    .iter()
                    .all(|constraint| constraint.accepts(context, levels[position]))
            };
            (0..levels.len()).filter(is_accepted).collect()
        });
        Typings {
            candidates: candidates.collect(),
            levels,
        }
    }

    /// The typings in which some variable has the type `level`, and none has a later one.
    pub fn at(&self, level: Type) -> impl Iterator<Item = Vec<Type>> {
        let level = self
            .levels
            .iter()
            .position(|&ty| ty == level)
            .expect("one of the levels");
        let mut choices = Choices::default();
        std::iter::from_fn(move || choices.advance().then(|| self.choose(level, &mut choices)))
            .flatten()
    }

    fn choose(&self, level: usize, choices: &mut Choices) -> Option<Vec<Type>> {
        if self.candidates.is_empty() {
            return Some(Vec::new());
        }
        let first_at_level = choices.position(self.candidates.len())?;
        self.candidates[first_at_level].binary_search(&level).ok()?;
        let choose = |(variable, candidates): (usize, &Vec<usize>)| {
            let end = level + usize::from(variable >= first_at_level);
            let allowed = &candidates[..candidates.partition_point(|&position| position < end)];
            let position = if variable == first_at_level {
                level
            } else {
                *choices.pick(allowed)?
            };
            Some(self.levels[position])
        };
        self.candidates.iter().enumerate().map(choose).collect()
    }
}

/// The types of matched values that the pattern or its ops fix.
pub(super) fn fixed_types(pattern: &Pattern) -> impl Iterator<Item = Type> {
    let results = pattern
        .matched
        .iter()
        .flat_map(|op| op.result_types.iter().flatten().copied());
    results
        .chain(pattern.inputs.iter().map(|&(_, ty)| ty))
        .filter_map(|id| match pattern.types[id.0] {
            Typing::Fixed(ty) => Some(ty),
            Typing::Variable(_) => None,
        })
}
