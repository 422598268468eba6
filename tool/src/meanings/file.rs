//! `--semantics FILE`: an op means the function that has its name.

use std::sync::Arc;

use foldcheck_ir::{
    AttrKind, Attribute, Context, DYNAMIC, Diagnostic, Module, OPERAND_SEGMENT_SIZES, Op,
    RESULT_SEGMENT_SIZES, Signedness, Source, Type, TypeKind, Types,
};
use foldcheck_semantics::{Definition, Definitions, Unsupported};

use super::{Template, casts, in_parameter_order, parameter_names, regions};

/// The attributes that divide an op's operands and results into groups.
pub(super) const SEGMENT_SIZES: [&str; 2] = [OPERAND_SEGMENT_SIZES, RESULT_SEGMENT_SIZES];

/// The attribute in which a function names the terminator of each region of its op.
const TERMINATORS: &str = "terminators";

/// Functions such as `func.func @"toy.avg"(%a: !T, %b: !T) -> !T`. An op's regions follow its
/// operands as functions. Then come its integer and float attributes, each with its own name.
pub struct SemanticsFile {
    template: Template,
}

impl SemanticsFile {
    /// Reads a file, and reports the first function that is valid at no type.
    pub fn new(context: &Arc<Context>, source: &Arc<Source>) -> Result<SemanticsFile, Diagnostic> {
        let template = Template::new(source);
        let shapes = [&[DYNAMIC][..], &[DYNAMIC; 2]].into_iter();
        let tensors = shapes
            .flat_map(|shape| [Type::I32, Type::F32].map(|ty| context.tensor_type(shape, ty)));
        template.validate(context, &Vec::from_iter(tensors))?;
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
        let bodies = regions::parameter_types(module, op);
        let inner = bodies.iter().filter_map(|&body| context.signature(body));
        let attribute_types = attributes
            .iter()
            .filter_map(|&(_, value)| context.attr_type(value));
        let mut candidates: Types = operands
            .iter()
            .chain(&results)
            .chain(inner.flat_map(|(arguments, yielded)| arguments.iter().chain(yielded)))
            .flat_map(|&ty| [ty, context.element_type(ty)])
            .chain(attribute_types.clone())
            .collect();
        candidates.dedup();

        let mut invalid = None;
        for ty in candidates.into_iter().map(Some).chain([None]) {
            let (mut instance, function) = match self.template.instantiate(context, ty, name) {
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
            let include = |general: &[Type], specific: &[Type]| {
                let mut pairs = general.iter().zip(specific);
                general.len() == specific.len()
                    && pairs
                        .all(|(&general, &specific)| casts::includes(context, general, specific))
            };
            let extra = parameters
                .split_at_checked(operands.len())
                .and_then(|(first, rest)| {
                    rest.strip_prefix(&bodies[..])
                        .filter(|_| include(first, &operands))
                });
            let Some(extra) = extra
                .filter(|extra| include(returned, &results) && extra.len() == attributes.len())
            else {
                continue;
            };
            check_segments(module, op, &instance, function)?;
            check_regions(module, op, &instance, function)?;
            let names = parameter_names(&instance, function);
            let arguments = in_parameter_order(name, &names, &attributes)
                .map_err(Unsupported::new)?
                .into_iter()
                .zip(extra)
                .map(|((_, value), &ty)| attribute_argument(context, value, ty));
            if let Some(arguments) = arguments.collect() {
                casts::narrow(&mut instance, function, &operands, &results);
                return Ok(Definition {
                    module: instance,
                    function,
                    arguments,
                    lowering: None,
                });
            }
        }
        let mut wanted = operands;
        wanted.extend(bodies.iter().copied().chain(attribute_types));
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
fn number_attributes(module: &Module, op: Op) -> Result<Vec<(&str, Attribute)>, Unsupported> {
    let mut numbers = Vec::new();
    for (name, value) in module.own_attributes(op) {
        match module.context().attr_kind(value) {
            _ if SEGMENT_SIZES.contains(&name) => {}
            AttrKind::Integer { .. } | AttrKind::Float { .. } => numbers.push((name, value)),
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

/// The types of an op's values do not say which optional groups are present, so a function serves
/// only ops with the segment sizes that it states. If it states none, each group has one value.
fn check_segments(module: &Module, op: Op, file: &Module, function: Op) -> Result<(), Unsupported> {
    let context = module.context();
    for (name, sizes) in module.own_attributes(op) {
        let is_stated = || match file.attr(function, name) {
            Some(stated) => stated == sizes,
            None => context
                .as_int_array(sizes)
                .is_some_and(|sizes| sizes.iter().all(|&size| size == 1)),
        };
        if SEGMENT_SIZES.contains(&name) && !is_stated() {
            return Err(Unsupported::new(format!(
                "the function that defines {} does not have the attribute `{name} = {}`",
                module.op_name(op),
                context.display_attr(sizes)
            )));
        }
    }
    Ok(())
}

/// A function is not told how a region ends, so it serves only regions that end in the terminators
/// that it names. If it names none, each is its dialect's `yield`.
fn check_regions(module: &Module, op: Op, file: &Module, function: Op) -> Result<(), Unsupported> {
    let (context, name) = (module.context(), module.op_name(op));
    let refuse = |problem: &str| {
        Err(Unsupported::new(format!(
            "the function that defines {name} {problem}"
        )))
    };
    if !regions::are_only_called(module, op, file, function) {
        return refuse("does more with a region than call it");
    }
    let stated = file.attr_as(function, TERMINATORS, Context::as_array);
    let usual = format!("{}.yield", name.split('.').next().unwrap_or_default());
    for (position, &region) in module.regions(op).iter().enumerate() {
        let Some(end) = regions::terminator(module, region) else {
            continue;
        };
        let wanted = stated.map_or(Some(&*usual), |names| context.as_str(*names.get(position)?));
        let found = module.op_name(end);
        if wanted != Some(found) {
            return refuse(&format!(
                "does not name {found} in its attribute `{TERMINATORS}`"
            ));
        }
        if !module.own_attributes(end).is_empty() || !module.regions(end).is_empty() {
            return refuse(&format!("cannot see the attributes or regions of {found}"));
        }
    }
    Ok(())
}

/// The same number as an attribute of type `ty`, if that can hold it. So one function serves an
/// op whose attribute is `i64` at every width.
///
/// A signless integer is read as signed, as MLIR prints it. An unsigned one keeps its bits at its
/// own width. At any other it must stay non-negative, so that no two numbers become one argument.
pub fn attribute_argument(context: &Context, value: Attribute, ty: Type) -> Option<Attribute> {
    let is_unsigned = |ty| {
        matches!(
            context.type_kind(ty),
            TypeKind::Integer {
                signedness: Signedness::Unsigned,
                ..
            }
        )
    };
    match context.attr_kind(value) {
        _ if context.attr_type(value) == Some(ty) => Some(value),
        AttrKind::Integer { ty: from, value } if context.float_format(ty).is_none() => {
            let width = context.storage_width(ty)?;
            let number = match is_unsigned(*from) {
                true if width != value.width() => value.resize_unsigned(value.width() + 1),
                _ => value.clone(),
            };
            let resized = number.resize_signed(width);
            // An `i1` may be 1 or -1.
            let is_exact = number.width() > 1 && resized.resize_signed(number.width()) == number;
            is_exact.then(|| context.int_attr(ty, resized))
        }
        AttrKind::Float { ty: from, bits } => {
            let (from, to) = (context.float_format(*from)?, context.float_format(ty)?);
            let converted = from.convert(bits, to, Default::default()).if_exact()?;
            // A conversion counts as exact even if it changes a NaN.
            let is_exact = to.convert(&converted, from, Default::default()).bits == *bits;
            is_exact.then(|| context.float_attr(ty, converted))
        }
        _ => None,
    }
}
