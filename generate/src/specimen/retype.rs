//! Changes one type throughout a specimen, constants included.

use foldcheck_ir::{AttrKind, Attribute, Context, Trait, Type, Value};
use foldcheck_numbers::{Bits, Rounding};

use super::Specimen;

/// What an integer constant keeps when its width changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constants {
    /// Its low bits, or its signed value.
    Value,
    /// Its high bits, unless it is small: a number near a limit stays near that limit.
    Magnitude,
}

impl Specimen {
    fn values(&self) -> Vec<Value> {
        let module = &self.module;
        let arguments = self
            .blocks()
            .into_iter()
            .flat_map(|block| module.block_arguments(block));
        let results = self.ops().into_iter().flat_map(|op| module.results(op));
        arguments.copied().chain(results).collect()
    }

    /// The type of each value.
    pub fn value_types(&self) -> Vec<Type> {
        self.module.types_of(&self.values()).to_vec()
    }

    /// Replaces the element type `from` by `to`, which is of the same class. The result may be
    /// invalid, as when a cast no longer changes the width.
    pub fn change_element_type(&mut self, from: Type, to: Type, constants: Constants) {
        self.map_types(constants, |context, ty| {
            match context.element_type(ty) == from {
                true => context.with_element_type(ty, to),
                false => ty,
            }
        });
    }

    /// Replaces each vector and tensor by its first element.
    pub fn scalarize(&mut self) {
        self.map_types(Constants::Value, Context::element_type);
    }

    fn map_types(&mut self, constants: Constants, map: impl Fn(&Context, Type) -> Type) {
        let context = self.context().clone();
        for value in self.values() {
            let ty = map(&context, self.module.value_type(value));
            self.module.set_value_type(value, ty);
        }
        for op in self.ops() {
            if !self.module.has_trait(op, Trait::ConstantLike) {
                continue;
            }
            let mut entries = self.module.attrs(op).to_vec();
            for entry in &mut entries {
                let ty = context.attr_type(entry.value).map(|ty| map(&context, ty));
                let converted = ty.and_then(|ty| convert(&context, entry.value, ty, constants));
                entry.value = converted.unwrap_or(entry.value);
            }
            self.module.set_attrs(op, &entries);
        }
        self.map_attributes(|context, attr| {
            let Some((inputs, results)) =
                context.as_type(attr).and_then(|ty| context.signature(ty))
            else {
                return attr;
            };
            let [inputs, results] = [inputs, results]
                .map(|types| types.iter().map(|&ty| map(context, ty)).collect::<Vec<_>>());
            context.type_attr(context.function_type(&inputs, &results))
        });
    }
}

fn convert(
    context: &Context,
    attr: Attribute,
    to: Type,
    constants: Constants,
) -> Option<Attribute> {
    let source = context.element_type(context.attr_type(attr)?);
    let target = context.element_type(to);
    let width = context.storage_width(target)?;
    let convert = |bits: &Bits| match context
        .float_format(source)
        .zip(context.float_format(target))
    {
        Some((from, to)) => from.convert(bits, to, Rounding::NearestEven).bits,
        None => resize(bits, width, constants),
    };
    let values = context.as_elements(attr)?;
    match context.attr_kind(attr) {
        AttrKind::Dense { .. } if context.is_shaped(to) => {
            Some(context.dense_attr(to, values.iter().map(convert).collect::<Vec<_>>()))
        }
        _ => Some(context.splat_attr(to, convert(values.first()?))),
    }
}

fn resize(bits: &Bits, width: u32, constants: Constants) -> Bits {
    let is_small = bits.to_i64().is_some_and(|value| value.unsigned_abs() <= 8);
    if constants == Constants::Value || is_small {
        bits.resize_signed(width)
    } else if width <= bits.width() {
        bits.extract(bits.width() - width, width)
    } else {
        // The lowest bit is repeated, so that the largest number stays the largest.
        let extra = width - bits.width();
        bits.concat(&if bits.bit(0) {
            Bits::ones(extra)
        } else {
            Bits::zero(extra)
        })
    }
}
