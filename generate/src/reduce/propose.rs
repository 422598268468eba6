//! Lists the edits worth trying on a specimen, boldest first.

use foldcheck_ir::{
    AttrConstraint, AttrKind, Attribute, Context, DYNAMIC, Op, Presence, Trait, Type, TypeKind,
    Value,
};
use foldcheck_numbers::Bits;

use super::edit::Edit;
use super::maps::{self, smaller_numbers};
use super::shapes::{self, Along};
use crate::retype::Constants;
use crate::specimen::{Specimen, is_significant};

/// The most values that are each tried as the whole result, spread evenly over the function.
const MAX_CONES: usize = 48;

/// The numbers that are tried for an index that is passed in, and for a dynamic size.
const SMALL_INDICES: std::ops::RangeInclusive<i64> = 0..=4;

/// Bold edits come as a group of their own: when one works, the others were not worth running.
pub fn edits(specimen: &Specimen) -> [Vec<Edit>; 2] {
    let mut ops = specimen.ops();
    ops.retain(|&op| !specimen.module.has_trait(op, Trait::Terminator));
    let mut fine = Vec::new();
    for op in specimen.ops().into_iter().rev() {
        structural_edits(specimen, op, &mut fine);
    }
    block_edits(specimen, &mut fine);
    type_edits(specimen, &mut fine);
    shape_edits(specimen, &mut fine);
    for op in specimen.ops() {
        attribute_edits(specimen, op, &mut fine);
    }
    [bold_edits(specimen, &ops), fine]
}

fn bold_edits(specimen: &Specimen, ops: &[Op]) -> Vec<Edit> {
    let module = &specimen.module;
    let mut edits = vec![Edit::Nothing];
    let mut length = ops.len() / 2;
    while length >= 4 && length * 32 > ops.len() {
        edits.extend(
            ops.chunks(length)
                .map(|chunk| Edit::ToArguments(chunk.to_vec())),
        );
        length /= 2;
    }
    // Where the result is in memory, no value stands for it, and whole loops and stores must go.
    let is_statement = |&&op: &&Op| module.results(op).is_empty();
    edits.extend((ops.iter().filter(is_statement)).map(|&op| Edit::ToArguments(vec![op])));
    // Large shapes make every check slow.
    for size in static_sizes(specimen) {
        edits.extend(
            [2, 4]
                .into_iter()
                .filter(|&to| to * 2 < size)
                .map(|to| Edit::Resize(size, to, Along::Derived)),
        );
    }
    let significant = ops.iter().filter(|&&op| is_significant(module, op));
    let values: Vec<Value> = significant.flat_map(|&op| module.results(op)).collect();
    for &value in values.iter().rev().step_by(values.len() / MAX_CONES + 1) {
        edits.extend([1, 2, 3, usize::MAX].map(|depth| Edit::Cone(value, depth)));
    }
    edits
}

fn structural_edits(specimen: &Specimen, op: Op, edits: &mut Vec<Edit>) {
    let module = &specimen.module;
    if module.has_trait(op, Trait::Terminator) {
        if specimen.returns().first() == Some(&op) {
            edits.extend((0..module.operands(op).len()).map(Edit::DropResult));
        }
        let successors = module.successors(op).len();
        if successors > 1 {
            edits.extend((0..successors).map(|successor| Edit::Jump(op, successor)));
        }
        return;
    }
    edits.push(Edit::ToArguments(vec![op]));
    for region in 0..module.regions(op).len() {
        edits.extend([Edit::InlineRegion(op, region), Edit::FirstTrip(op, region)]);
        edits.extend([0, 1].map(|number| Edit::TripAt(op, region, number)));
    }
    if !module.regions(op).is_empty() {
        edits.extend((0..module.results(op).len()).map(|back| Edit::DropCarried(op, back)));
    }
    if module.callee(op).is_some() {
        edits.push(Edit::InlineCall(op));
    }
    if is_significant(module, op) {
        edits.extend([Edit::Evaluate(op), Edit::Plainest(op)]);
    }
    for result in module.results(op) {
        let ty = module.value_type(result);
        let context = specimen.context();
        // Making two buffers one would add dependences, and with them faults that were not there.
        let is_buffer = matches!(context.type_kind(ty), TypeKind::MemRef { .. });
        let arguments = module.block_arguments(specimen.entry()).iter();
        let arguments = arguments.filter(|&&value| !is_buffer && module.value_type(value) == ty);
        // An access may take the source of a view or a cast as well, though its type differs.
        let is_alike = |other| other == ty || context.is_shaped(other) && context.is_shaped(ty);
        let sources = module.operands(op).iter();
        let sources =
            sources.filter(|&&value| value != result && is_alike(module.value_type(value)));
        edits.extend(
            sources
                .chain(arguments.take(4))
                .map(|&value| Edit::Replace(result, value)),
        );
        if is_significant(module, op) {
            let numbers = plain_numbers(specimen.context(), ty);
            edits.extend(numbers.map(|number| Edit::ToConstant(result, number)));
        }
    }
}

fn block_edits(specimen: &Specimen, edits: &mut Vec<Edit>) {
    let module = &specimen.module;
    for block in specimen.blocks() {
        if module.predecessors(block).len() > 0 {
            let arguments = 0..module.block_arguments(block).len();
            edits.extend(arguments.map(|index| Edit::DropBlockArgument(block, index)));
            edits.push(Edit::MergeBlock(block));
        }
    }
}

fn type_edits(specimen: &Specimen, edits: &mut Vec<Edit>) {
    let context = specimen.context();
    let types = specimen.value_types();
    if types.iter().any(|&ty| context.is_shaped(ty)) {
        edits.push(Edit::Scalarize);
    }
    let mut elements: Vec<Type> = Vec::new();
    for element in types.iter().map(|&ty| context.element_type(ty)) {
        if !elements.contains(&element) {
            elements.push(element);
        }
    }
    for from in elements {
        if context.float_format(from).is_some() {
            let targets = [Type::F32, Type::F16, Type::F64];
            edits.extend(targets.map(|to| Edit::Retype(from, to, Constants::Value)));
        } else if context.storage_width(from).is_some() {
            for to in [Type::I8, Type::I16, Type::I32, Type::I64] {
                let ways = [Constants::Value, Constants::Magnitude];
                edits.extend(ways.map(|constants| Edit::Retype(from, to, constants)));
            }
        }
    }
}

/// The types of tensors, vectors and buffers, each once.
fn shaped_types(specimen: &Specimen) -> Vec<Type> {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut types = specimen.value_types();
    types.retain(|&ty| specimen.context().is_shaped(ty) && seen.insert(ty));
    types
}

/// The sizes above 1 in those types.
fn static_sizes(specimen: &Specimen) -> std::collections::BTreeSet<i64> {
    let shapes = shaped_types(specimen)
        .into_iter()
        .filter_map(|ty| specimen.context().shape(ty));
    shapes.flatten().copied().filter(|&size| size > 1).collect()
}

fn shape_edits(specimen: &Specimen, edits: &mut Vec<Edit>) {
    let (module, context) = (&specimen.module, specimen.context());
    let smaller_sizes = |size| match size {
        DYNAMIC => Vec::from_iter(SMALL_INDICES.skip(1)),
        _ => Vec::from_iter(smaller_numbers(size).into_iter().filter(|&size| size > 0)),
    };
    for size in static_sizes(specimen) {
        for to in smaller_sizes(size) {
            let ways = [Along::Derived, Along::Equal, Along::Types];
            edits.extend(ways.map(|along| Edit::Resize(size, to, along)));
        }
    }
    for ty in shaped_types(specimen) {
        let mut simpler = vec![shapes::plain(context, ty)];
        let is_buffer = matches!(context.type_kind(ty), TypeKind::MemRef { .. });
        for (dim, &size) in context.shape(ty).unwrap_or_default().iter().enumerate() {
            let sizes = smaller_sizes(size).into_iter();
            simpler.extend(sizes.map(|size| shapes::with_size(context, ty, dim, size)));
            // Dropping a longer dimension of a buffer would make distinct cells one.
            edits.extend((size == 1 || !is_buffer).then_some(Edit::DropDimension(ty, dim)));
        }
        simpler.retain(|&to| to != ty);
        edits.extend(simpler.into_iter().map(|to| Edit::ReplaceType(ty, to)));
    }
    for argument in specimen.open_indices() {
        let numbers = SMALL_INDICES.map(|number| context.i64_attr(Type::INDEX, number));
        edits.extend(numbers.map(|number| Edit::ToConstant(argument, number)));
    }
    for op in specimen.ops() {
        let mut attrs = module.attrs(op).iter();
        if attrs
            .clone()
            .any(|entry| !maps::expressions(context.attr_kind(entry.value)).is_empty())
        {
            edits.push(Edit::FoldOperands(op));
        }
        let list = attrs.find_map(|entry| maps::indexing_maps(specimen, op, entry.value));
        let loops = list.and_then(|list| Some(list.first()?.dims));
        edits.extend((0..loops.unwrap_or(0)).map(|iterator| Edit::DropIterator(op, iterator)));
    }
}

/// Whether a compiler can be expected to read the op without this attribute. A property that may
/// hold anything, or a type, is optional here only because releases differ in it.
fn may_drop(specimen: &Specimen, op: Op, name: &str) -> bool {
    let property = specimen
        .module
        .def(op)
        .and_then(|def| def.property_named(name));
    property.is_none_or(|property| match property.presence {
        Presence::Required => false,
        Presence::Default(_) => true,
        Presence::Optional => !matches!(
            property.constraint,
            AttrConstraint::Any | AttrConstraint::Type(_)
        ),
    })
}

fn attribute_edits(specimen: &Specimen, op: Op, edits: &mut Vec<Edit>) {
    let (module, context) = (&specimen.module, specimen.context());
    for entry in module.attrs(op) {
        let name = context.ident_str(entry.name);
        edits.extend(
            may_drop(specimen, op, name).then_some(Edit::SetAttribute(op, entry.name, None)),
        );
        let mut simpler = maps::simpler(context, entry.value);
        if let AttrKind::Enum { def, value } = *context.attr_kind(entry.value)
            && def.separator.is_some()
        {
            let flags = (0..64).map(|bit| 1 << bit).filter(|flag| value & flag != 0);
            simpler.extend(flags.map(|flag| context.enum_attr(def, value & !flag)));
        } else if module.has_trait(op, Trait::ConstantLike) {
            simpler = simpler_numbers(context, entry.value).unwrap_or_default();
        }
        if !shapes::names_dimensions(name) {
            simpler.extend(smaller_indices(context, entry.value, name).unwrap_or_default());
        }
        edits.extend(
            simpler
                .into_iter()
                .map(|value| Edit::SetAttribute(op, entry.name, Some(value))),
        );
    }
}

/// A smaller index, such as a bound or a step, or a list of offsets of which one is smaller.
fn smaller_indices(context: &Context, attr: Attribute, name: &str) -> Option<Vec<Attribute>> {
    let mut smaller = Vec::new();
    // A size or a stride of 0 is a special case, with faults of its own.
    let may_be_zero = !name.contains("size") && !name.contains("stride");
    match context.attr_kind(attr) {
        AttrKind::Integer {
            ty: Type::INDEX,
            value,
        } => {
            let numbers = smaller_numbers(value.to_i64()?).into_iter();
            smaller.extend(numbers.map(|number| context.i64_attr(Type::INDEX, number)));
        }
        AttrKind::DenseArray {
            element: Type::I64, ..
        } => {
            let list = context.as_int_array(attr)?;
            for position in (0..list.len()).filter(|&position| list[position] != DYNAMIC) {
                for number in smaller_numbers(list[position])
                    .into_iter()
                    .filter(|&number| may_be_zero || number != 0)
                {
                    let mut list = list.clone();
                    list[position] = number;
                    smaller.push(context.int_array_attr(Type::I64, &list));
                }
            }
        }
        _ => {}
    }
    Some(smaller)
}

fn plain_numbers(context: &Context, ty: Type) -> impl Iterator<Item = Attribute> {
    let element = context.element_type(ty);
    let is_constant_type = !context.is_shaped(ty) || context.element_count(ty).is_some();
    let width = context.storage_width(element).filter(|_| is_constant_type);
    [0, 1, -1].into_iter().filter_map(move |number: i8| {
        let bits = match context.float_format(element) {
            Some(format) => format.convert_from_f64(number.into()).bits,
            None => Bits::from_i64(width?, number.into()),
        };
        width.map(|_| context.splat_attr(ty, bits))
    })
}

fn simpler_numbers(context: &Context, attr: Attribute) -> Option<Vec<Attribute>> {
    let ty = context.attr_type(attr)?;
    let width = context.storage_width(context.element_type(ty))?;
    let mut simpler: Vec<Attribute> = plain_numbers(context, ty).collect();
    let splat = |bits: Bits| context.splat_attr(ty, bits);
    match context.as_elements(attr)? {
        [bits] if context.float_format(context.element_type(ty)).is_none() => {
            let shifted = [width / 2, width / 4, 1].map(|amount| bits.ashr_by(amount));
            simpler.extend(
                shifted
                    .into_iter()
                    .chain([Bits::from_u64(width, 2)])
                    .map(splat),
            );
        }
        [_] => {}
        elements => simpler.extend(elements.iter().take(8).cloned().map(splat)),
    }
    Some(simpler)
}
