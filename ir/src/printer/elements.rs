//! Numbers, and the elements of dense and sparse attributes.

use foldcheck_numbers::Bits;

use super::Text;
use crate::{AttrKind, Attribute, Signedness, Type, TypeKind};

/// With more elements than this, MLIR prints a dense attribute in hexadecimal.
const MAX_LISTED_ELEMENTS: usize = 100;

impl Text<'_> {
    pub fn integer(&mut self, ty: Type, value: &Bits) {
        match (self.context.type_kind(ty), value.to_i64()) {
            (
                TypeKind::Integer {
                    signedness: Signedness::Unsigned,
                    ..
                },
                _,
            ) => self.display(value.unsigned()),
            (_, Some(small)) => self.number(small),
            (_, None) => self.display(value.signed()),
        }
    }

    /// A value of an integer, index or float type, as an element.
    pub fn scalar(&mut self, ty: Type, bits: &Bits) {
        match self.context.type_kind(ty) {
            TypeKind::Float(format) => self.write(&format.display_mlir(bits)),
            TypeKind::Integer { width: 1, .. } => {
                self.write(if bits.is_zero() { "false" } else { "true" })
            }
            _ => self.integer(ty, bits),
        }
    }

    pub fn sparse(&mut self, indices: Attribute, values: Attribute) {
        let context = self.context;
        let shape = context
            .attr_type(indices)
            .and_then(|ty| context.shape(ty))
            .unwrap_or_default();
        match (shape, context.as_splat(indices)) {
            ([0, ..], _) => return,
            // A lone number reads back as one index, so several equal ones are spelled out.
            ([(2..), ..], Some(coordinate)) => self.nested_lists(shape, &mut 0, &|text, _| {
                text.integer(Type::I64, coordinate)
            }),
            _ => self.elements(indices, false),
        }
        self.write(", ");
        self.elements(values, true);
    }

    /// What stands between the brackets of `dense<>`.
    pub fn elements(&mut self, attr: Attribute, allow_hex: bool) {
        let context = self.context;
        match context.attr_kind(attr) {
            AttrKind::DenseStrings { ty, values } => {
                self.listed(*ty, values.len(), &|text, index| {
                    text.string(&values[index])
                })
            }
            AttrKind::Dense { ty, values } => {
                let count = values.len() / context.numbers_per_element(*ty);
                let element = context.element_type(*ty);
                match context.type_kind(element) {
                    _ if allow_hex && count > MAX_LISTED_ELEMENTS => {
                        self.hex_blob(values, context.int_width(element) == Some(1))
                    }
                    TypeKind::Complex(part) => self.listed(*ty, count, &|text, index| {
                        text.enclosed("(", ",", |text| text.scalar(*part, &values[2 * index]));
                        text.enclosed("", ")", |text| text.scalar(*part, &values[2 * index + 1]));
                    }),
                    _ => self.listed(*ty, count, &|text, index| {
                        text.scalar(element, &values[index])
                    }),
                }
            }
            _ => self.attribute(attr),
        }
    }

    fn listed(&mut self, ty: Type, count: usize, element: &dyn Fn(&mut Self, usize)) {
        match count {
            0 => {}
            1 => element(self, 0),
            _ => self.nested_lists(self.context.shape(ty).unwrap_or_default(), &mut 0, element),
        }
    }

    fn nested_lists(
        &mut self,
        shape: &[i64],
        next: &mut usize,
        element: &dyn Fn(&mut Self, usize),
    ) {
        let Some((&size, inner)) = shape.split_first() else {
            *next += 1;
            return element(self, *next - 1);
        };
        self.list("[", "]", 0..size, |text, _| {
            text.nested_lists(inner, next, element)
        });
    }

    fn hex_blob(&mut self, values: &[Bits], is_packed: bool) {
        self.write("\"0x");
        if is_packed {
            for group in values.chunks(8) {
                self.hex_byte(
                    group
                        .iter()
                        .rev()
                        .fold(0, |byte, bit| byte << 1 | u8::from(!bit.is_zero())),
                );
            }
        } else {
            values
                .iter()
                .flat_map(Bits::to_le_bytes)
                .for_each(|byte| self.hex_byte(byte));
        }
        self.write("\"");
    }
}
