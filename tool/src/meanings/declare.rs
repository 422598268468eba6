//! Derives the definition of an op from the function that gives its meaning, so that the
//! generator can write it.

use std::fmt;
use std::sync::Arc;

use foldcheck_ir::{
    Context, Dialect, OpDef, Registry, RegistryError, Slot, Source, Type, TypeConstraint,
    TypePredicate, Types, ValueDef, parse_type,
};

use super::SemanticsFile;
use super::header::Header;
use super::instance::{Item, Text, USUAL_VARIABLE};

/// Types to try for `!T`, each with the class that it stands for.
const CLASSES: [(Type, TypeConstraint); 5] = [
    (Type::I8, TypeConstraint::Integer),
    (Type::I64, TypeConstraint::Integer),
    (Type::INDEX, TypeConstraint::Index),
    (Type::F16, TypeConstraint::Float),
    (Type::F64, TypeConstraint::Float),
];

impl SemanticsFile {
    fn is_plain(&self, item: &Item) -> bool {
        item.header.as_ref().is_none_or(Header::is_plain)
            && self
                .overloads
                .get(&item.name)
                .is_none_or(|all| all.len() == 1)
    }

    /// Registers each op with one plain function that `registry` lacks. Every argument of the
    /// function is taken for an operand, so an op with attributes needs its definition from IRDL.
    /// An op that one of `tests` names is left out, since those show its real form.
    pub fn declare_ops(
        &self,
        registry: &mut Registry,
        tests: &[Arc<Source>],
    ) -> Result<(), RegistryError> {
        let context = Context::new(registry.clone());
        let items = self.text.items.iter().enumerate();
        let is_tested = |item: &Item| tests.iter().any(|test| test.text().contains(&item.name));
        for (index, Item { name, .. }) in
            items.filter(|(_, item)| self.is_plain(item) && !is_tested(item))
        {
            let Some((dialect, _)) = name
                .split_once('.')
                .filter(|_| registry.kind_named(name).is_none())
            else {
                continue;
            };
            let Some(def) = derive(&self.text, &context, index) else {
                continue;
            };
            // Definitions last as long as the process, as those written in Rust do.
            if registry.dialect(dialect).is_none() {
                registry.add_dialect(Dialect::new(dialect.to_owned().leak()))?;
            }
            registry.add_op(Box::leak(Box::new(def)))?;
        }
        Ok(())
    }
}

/// Nothing if a type is built from `!T` in some other way than being it, or stands for a region.
fn derive(file: &Text, context: &Arc<Context>, item: usize) -> Option<OpDef> {
    let signature = |ty: Option<Type>| {
        let binding = ty.map(|ty| (USUAL_VARIABLE.into(), context.display_type(ty).to_string()));
        let (module, function) = file
            .instantiate(context, item, &binding.into_iter().collect())
            .ok()?;
        let (parameters, results) = module.function_signature(function)?;
        Some((
            parameters.iter().chain(results).copied().collect::<Types>(),
            parameters.len(),
        ))
    };
    let instances: Vec<_> = CLASSES
        .into_iter()
        .filter_map(|(ty, class)| Some((ty, class, signature(Some(ty))?)))
        .collect();
    let (types, operand_count) = instances
        .first()
        .map(|(.., first)| first.clone())
        .or_else(|| signature(None))?;
    if types.iter().any(|&ty| context.signature(ty).is_some()) {
        return None;
    }
    let variable = TypeConstraint::AnyOf(
        instances
            .iter()
            .map(|&(_, class, _)| class)
            .collect::<Vec<_>>()
            .leak(),
    );

    let mut first_variable = None;
    let mut values = Vec::new();
    for (position, &ty) in types.iter().enumerate() {
        let mut seen = instances
            .iter()
            .map(|(alias, _, (types, _))| (*alias, types[position]));
        if seen.clone().all(|(_, other)| other == ty) {
            let only = Box::leak(Box::new(OnlyType(context.display_type(ty).to_string())));
            values.push(ValueDef::single("value", TypeConstraint::Dynamic(only)));
        } else if seen.all(|(alias, other)| other == alias) {
            let value = ValueDef::single("value", variable);
            values.push(first_variable.map_or(value, |first| value.same_as(first)));
            first_variable.get_or_insert(
                position
                    .checked_sub(operand_count)
                    .map_or(Slot::Operand(position), Slot::Result),
            );
        } else {
            return None;
        }
    }
    let (operands, results) = values.leak().split_at(operand_count);
    Some(
        OpDef::new(file.items[item].name.clone().leak())
            .operands(operands)
            .results(results),
    )
}

/// One type, held as text because a definition serves every context.
struct OnlyType(String);

impl fmt::Display for OnlyType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl TypePredicate for OnlyType {
    fn accepts(&self, context: &Context, ty: Type) -> bool {
        context.display_type(ty).to_string() == self.0
    }

    fn examples(&self, context: &Arc<Context>) -> Vec<Type> {
        parse_type(context, &self.0).into_iter().collect()
    }
}
