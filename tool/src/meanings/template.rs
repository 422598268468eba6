//! Functions that are written once for every type, over the alias `!T`.

use std::sync::Arc;

use foldcheck_ir::{Context, Diagnostic, Module, Op, Source, Type, parse_and_verify};

use crate::outline::Outline;

/// The types at which a function is tried, to learn whether it is valid at any.
pub const SAMPLE_TYPES: [Type; 6] = [
    Type::I32,
    Type::F32,
    Type::I8,
    Type::I64,
    Type::INDEX,
    Type::I1,
];

/// A file of functions. It may define `!T`, so as to be valid MLIR by itself, or leave it out.
pub struct Template {
    source: Arc<Source>,
    /// Each function's name, and the file with only that function and its callees.
    functions: Vec<(String, String)>,
}

impl Template {
    pub fn new(source: &Arc<Source>) -> Template {
        let outline = Outline::new(source.text());
        let items = outline
            .items()
            .iter()
            .enumerate()
            .filter(|(_, item)| item.functions == [item.name.as_str()]);
        let functions = items
            .map(|(index, item)| (item.name.clone(), outline.part(&[index])))
            .collect();
        Template {
            source: source.clone(),
            functions,
        }
    }

    /// The names of the top-level functions, in order.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.functions.iter().map(|(name, _)| name.as_str())
    }

    /// Whether `name` is among [`Template::names`].
    pub fn defines(&self, name: &str) -> bool {
        self.names().any(|own| own == name)
    }

    /// Reports the first function that is valid at none of `types`, and at no common type.
    pub fn validate(&self, context: &Arc<Context>, types: &[Type]) -> Result<(), Diagnostic> {
        if self.functions.is_empty() {
            foldcheck_ir::parse(context, &self.source, &Default::default())?;
        }
        for name in self.names() {
            let types = SAMPLE_TYPES
                .iter()
                .chain(types)
                .copied()
                .map(Some)
                .chain([None]);
            let mut tries = types.map(|ty| self.instantiate(context, ty, name));
            if let Some(Err(first)) = tries.next()
                && tries.all(|instance| instance.is_err())
            {
                return Err(first);
            }
        }
        Ok(())
    }

    /// Parses and verifies one function and its callees, with `!T` standing for `ty`, or as the
    /// file defines it. The other functions need not be valid at that type.
    ///
    /// # Panics
    /// If `name` is not among [`Template::names`].
    pub fn instantiate(
        &self,
        context: &Arc<Context>,
        ty: Option<Type>,
        name: &str,
    ) -> Result<(Module, Op), Diagnostic> {
        let (_, text) = self
            .functions
            .iter()
            .find(|(own, _)| own == name)
            .expect("a function of the file");
        let text = ty.map_or_else(
            || text.clone(),
            |ty| with_alias(text, &context.display_type(ty).to_string()),
        );
        let module = parse_and_verify(context, self.source.name(), &text)?;
        let function = module
            .child_ops(module.root())
            .find(|&op| module.symbol_name(op) == Some(name));
        Ok((
            module,
            function.expect("the outline found it at the top level"),
        ))
    }
}

/// The names of a function's parameters, without `%`.
pub fn parameter_names(module: &Module, function: Op) -> Vec<String> {
    let body = module.regions(function).iter().take(1);
    let parameters = body.flat_map(|&body| module.entry_arguments(body));
    let names = parameters.map(|&value| module.value_name(value).unwrap_or_default());
    names.map(|name| name.replace('%', "")).collect()
}

/// The attributes of the op called `op`, in the order of the last of its function's `parameters`,
/// which must have their names.
pub fn in_parameter_order<'a, T: Copy>(
    op: &str,
    parameters: &[String],
    attributes: &[(&'a str, T)],
) -> Result<Vec<(&'a str, T)>, String> {
    let last = &parameters[parameters.len().saturating_sub(attributes.len())..];
    let mut ordered = attributes.to_vec();
    ordered.sort_by_key(|(name, _)| last.iter().position(|parameter| parameter == name));
    let is_bound = |index: usize| last.get(index).is_some_and(|name| name == ordered[index].0);
    match (0..ordered.len()).find(|&index| !is_bound(index)) {
        Some(index) => Err(format!(
            "the function that defines {op} has no argument `%{0}`, after its operands, for the attribute `{0}`",
            ordered[index].0
        )),
        None => Ok(ordered),
    }
}

/// Defines `!T` as `ty`, and leaves every line where it was.
fn with_alias(text: &str, ty: &str) -> String {
    let is_definition = |line: &str| {
        line.trim_start()
            .strip_prefix("!T")
            .is_some_and(|rest| rest.trim_start().starts_with('='))
    };
    let lines = text
        .split_inclusive('\n')
        .map(|line| if is_definition(line) { "\n" } else { line });
    format!("!T = {ty} {}", lines.collect::<String>())
}
