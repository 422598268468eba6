//! Lists the edits worth trying on a specimen, boldest first.

use foldcheck_ir::{AffineExpr, AffineMap, AttrKind, Attribute, Context, Op, Trait, Type, Value};
use foldcheck_numbers::Bits;

use super::edit::Edit;
use crate::retype::Constants;
use crate::specimen::{Specimen, is_significant};

/// The most values that are each tried as the whole result, spread evenly over the function.
const MAX_CONES: usize = 48;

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
        let arguments = module.block_arguments(specimen.entry()).iter().take(4);
        let same_type = module.operands(op).iter().chain(arguments);
        let same_type =
            same_type.filter(|&&value| value != result && module.value_type(value) == ty);
        edits.extend(same_type.map(|&value| Edit::Replace(result, value)));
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

fn attribute_edits(specimen: &Specimen, op: Op, edits: &mut Vec<Edit>) {
    let (module, context) = (&specimen.module, specimen.context());
    for entry in module.attrs(op) {
        edits.push(Edit::SetAttribute(op, entry.name, None));
        let mut simpler = Vec::new();
        if let AttrKind::Enum { def, value } = *context.attr_kind(entry.value)
            && def.separator.is_some()
        {
            let flags = (0..64).map(|bit| 1 << bit).filter(|flag| value & flag != 0);
            simpler.extend(flags.map(|flag| context.enum_attr(def, value & !flag)));
        } else if let AttrKind::AffineMap(map) = context.attr_kind(entry.value) {
            let maps = simpler_maps(map).into_iter();
            simpler.extend(maps.map(|map| context.intern_attr(AttrKind::AffineMap(map))));
        } else if module.has_trait(op, Trait::ConstantLike) {
            simpler = simpler_numbers(context, entry.value).unwrap_or_default();
        }
        edits.extend(
            simpler
                .into_iter()
                .map(|value| Edit::SetAttribute(op, entry.name, Some(value))),
        );
    }
}

/// The map without one result, or with one operator replaced by an operand.
fn simpler_maps(map: &AffineMap) -> Vec<AffineMap> {
    let mut maps = Vec::new();
    for (index, result) in map.results.iter().enumerate() {
        let simpler = simpler_expressions(result).into_iter().map(Some);
        for replacement in simpler.chain([None]) {
            let mut map = map.clone();
            map.results.splice(index..=index, replacement);
            maps.push(map);
        }
    }
    maps
}

fn simpler_expressions(expression: &AffineExpr) -> Vec<AffineExpr> {
    let AffineExpr::Binary(op, lhs, rhs) = expression else {
        return Vec::new();
    };
    let (lhs, rhs) = (&**lhs, &**rhs);
    let left = simpler_expressions(lhs)
        .into_iter()
        .map(|lhs| (lhs, rhs.clone()));
    let right = simpler_expressions(rhs)
        .into_iter()
        .map(|rhs| (lhs.clone(), rhs));
    let inner = left
        .chain(right)
        .map(|(lhs, rhs)| AffineExpr::binary(*op, lhs, rhs));
    [lhs.clone(), rhs.clone()]
        .into_iter()
        .chain(inner)
        .collect()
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
