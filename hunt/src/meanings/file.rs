//! `--semantics FILE`: an op means the function that has its name.

use std::sync::Arc;

use foldcheck_ir::{AttrKind, Attribute, Context, Diagnostic, Module, Op, Source, Type, Types};
use foldcheck_semantics::{Definition, Definitions, Unsupported};

use super::Template;

/// Functions such as `func.func @"toy.avg"(%a: !T, %b: !T) -> !T`. An op's integer and float
/// attributes follow its operands as more arguments, in the order of their names.
pub struct SemanticsFile {
    template: Template,
}

impl SemanticsFile {
    /// Reads a file, and reports the first function that is valid at no type.
    pub fn new(context: &Arc<Context>, source: &Arc<Source>) -> Result<SemanticsFile, Diagnostic> {
        let template = Template::new(source);
        template.validate(context, &[])?;
        Ok(SemanticsFile { template })
    }

    pub fn template(&self) -> &Template {
        &self.template
    }

    /// Tries each of the op's types for `!T`, until the function's signature is the op's.
    fn define_op(&self, module: &Module, op: Op) -> Result<Definition, Unsupported> {
        let (context, name) = (module.context(), module.op_name(op));
        let attributes = number_attributes(module, op)?;
        let (operands, results) = (module.operand_types(op), module.result_types(op));
        let mut candidates: Types = operands
            .iter()
            .chain(&results)
            .flat_map(|&ty| [ty, context.element_type(ty)])
            .collect();
        candidates.extend(
            attributes
                .iter()
                .filter_map(|&attribute| context.attr_type(attribute)),
        );
        candidates.dedup();

        let mut invalid = None;
        for ty in candidates.into_iter().map(Some).chain([None]) {
            let (instance, function) = match self.template.instantiate(context, ty, name) {
                Ok(instance) => instance,
                Err(error) => {
                    invalid = invalid.or(ty.map(|ty| {
                        format!(
                            "; with !T = {}: {}",
                            context.display_type(ty),
                            error.message()
                        )
                    }));
                    continue;
                }
            };
            let Some((parameters, returned)) = instance.function_signature(function) else {
                continue;
            };
            let Some(extra) = parameters.strip_prefix(&operands[..]) else {
                continue;
            };
            let arguments: Option<Vec<_>> = attributes
                .iter()
                .zip(extra)
                .map(|(&value, &ty)| convert(context, value, ty))
                .collect();
            if let Some(arguments) =
                arguments.filter(|_| returned == &results[..] && extra.len() == attributes.len())
            {
                return Ok(Definition {
                    module: instance,
                    function,
                    arguments,
                    lowering: None,
                });
            }
        }
        let mut wanted = operands;
        wanted.extend(
            attributes
                .iter()
                .filter_map(|&attribute| context.attr_type(attribute)),
        );
        let wanted = context.display_type(context.function_type(&wanted, &results));
        Err(Unsupported::new(format!(
            "the function that defines {name} does not have the type {wanted}{}",
            invalid.unwrap_or_default()
        )))
    }
}

impl Definitions for SemanticsFile {
    fn covers(&self, name: &str, _has_meaning: bool) -> bool {
        self.template.defines(name)
    }

    fn define(&self, module: &Module, ops: &[Op]) -> Vec<Result<Option<Definition>, Unsupported>> {
        ops.iter()
            .map(|&op| self.define_op(module, op).map(Some))
            .collect()
    }
}

/// The op's own integer and float attributes, by name. Any other might change its meaning unseen.
fn number_attributes(module: &Module, op: Op) -> Result<Vec<Attribute>, Unsupported> {
    let context = module.context();
    let mut numbers = Vec::new();
    for (name, value) in module.own_attributes(op) {
        match context.attr_kind(value) {
            AttrKind::Integer { .. } | AttrKind::Float { .. } => numbers.push(value),
            AttrKind::Enum { def, value: 0 } if def.separator.is_some() => {}
            _ => {
                let op = module.op_name(op);
                return Err(Unsupported::new(format!(
                    "{op} with the attribute `{name}`, which is not a number"
                )));
            }
        }
    }
    Ok(numbers)
}

/// The same number as an attribute of type `ty`, if that can hold it. So one function serves an
/// op whose attribute is `i64` at every width.
fn convert(context: &Context, value: Attribute, ty: Type) -> Option<Attribute> {
    match context.attr_kind(value) {
        _ if context.attr_type(value) == Some(ty) => Some(value),
        AttrKind::Integer { value, .. }
            if context.float_format(ty).is_none() && !context.is_shaped(ty) =>
        {
            let resized = value.resize_signed(context.storage_width(ty)?);
            let is_exact = value.width() > 1 && resized.resize_signed(value.width()) == *value;
            is_exact.then(|| context.int_attr(ty, resized))
        }
        AttrKind::Float { ty: from, bits } => {
            let converted = context.float_format(*from)?.convert(
                bits,
                context.float_format(ty)?,
                Default::default(),
            );
            Some(context.float_attr(ty, converted.if_exact()?))
        }
        _ => None,
    }
}
