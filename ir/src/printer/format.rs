//! Printing an op by the pieces of its [`Syntax::Format`](crate::Syntax::Format).

use crate::{
    AttrConstraint, AttrKind, Attribute, DYNAMIC, EnumStorage, OPERAND_SEGMENT_SIZES, Op, OpDef,
    OpPrinter, Piece, PropertyDef, RESULT_SEGMENT_SIZES, RegionStyle, Slot, Value,
};

/// What was written last, which decides whether a space comes next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Previous {
    Word,
    Punctuation,
    OpeningBracket,
}

/// Whether one of `pieces` writes the attribute called `name`.
fn is_written_by(pieces: &[Piece], def: &OpDef, name: &str) -> bool {
    pieces.iter().any(|piece| match *piece {
        Piece::Property(index) | Piece::Mixed(_, index) => def.properties[index].name == name,
        Piece::IfPresent(inner) => is_written_by(inner, def, name),
        Piece::Modifiers => def
            .property_named(name)
            .is_some_and(|property| property.keyword.is_some()),
        _ => false,
    }) || (name == OPERAND_SEGMENT_SIZES && def.has_operand_segments())
        || (name == RESULT_SEGMENT_SIZES && def.has_result_segments())
}

impl<'a> OpPrinter<'a> {
    pub(super) fn formatted(&mut self, op: Op, def: &OpDef, pieces: &[Piece]) {
        self.pieces(op, def, pieces, &mut Previous::Word);
    }

    fn pieces(&mut self, op: Op, def: &OpDef, pieces: &[Piece], previous: &mut Previous) {
        let module = self.module;
        for piece in pieces {
            match *piece {
                Piece::Operands | Piece::OperandGroup(_) => {
                    let operands = self.operands_of_piece(op, piece);
                    if !operands.is_empty() {
                        self.space(previous).operands(operands);
                    }
                }
                Piece::Property(index) => {
                    let property = &def.properties[index];
                    if let Some(value) = module.property(op, property) {
                        self.space(previous).bare_property(property, value);
                    }
                }
                Piece::Modifiers => _ = self.modifiers(op),
                Piece::AttrDict => {
                    _ = self.filtered_attrs(op, " ", &|name| !is_written_by(pieces, def, name))
                }
                Piece::Space => *previous = Previous::Punctuation,
                Piece::NoSpace => *previous = Previous::OpeningBracket,
                Piece::Token(token) => self.token(token, previous),
                Piece::TypeOf(slot) => {
                    let range = module.group_range(op, slot).unwrap_or_default();
                    if !range.is_empty() {
                        self.space(previous);
                    }
                    match slot {
                        Slot::Operand(_) => self.types_of(&module.operands(op)[range]),
                        Slot::Result(_) => self.types(&module.result_types(op)[range]),
                    };
                }
                Piece::IfOperands(inner) => {
                    if inner
                        .first()
                        .is_some_and(|anchor| !self.operands_of_piece(op, anchor).is_empty())
                    {
                        self.pieces(op, def, inner, previous);
                    }
                }
                Piece::IfPresent(inner) => {
                    if inner.iter().any(|piece| self.has_content(op, def, piece)) {
                        self.pieces(op, def, inner, previous);
                    }
                }
                Piece::Mixed(group, property) => {
                    self.token("[", previous);
                    let operands = module.operand_group(op, group);
                    self.mixed_entries(op, &def.properties[property], operands)
                        .token("]", previous);
                }
                Piece::Region(index) => {
                    self.space(previous)
                        .region(module.regions(op)[index], RegionStyle::FULL);
                }
                Piece::FunctionalType => {
                    self.space(previous)
                        .signature(&module.operand_types(op), &module.result_types(op));
                }
            }
        }
    }

    fn has_content(&self, op: Op, def: &OpDef, piece: &Piece) -> bool {
        match *piece {
            Piece::Operands | Piece::OperandGroup(_) => {
                !self.operands_of_piece(op, piece).is_empty()
            }
            Piece::Property(index) | Piece::Mixed(_, index) => {
                self.module.attr(op, def.properties[index].name).is_some()
            }
            Piece::TypeOf(slot) => {
                (self.module.group_range(op, slot)).is_some_and(|group| !group.is_empty())
            }
            _ => false,
        }
    }

    /// What [`Piece::Mixed`] writes between its brackets.
    pub fn mixed_entries(
        &mut self,
        op: Op,
        property: &PropertyDef,
        operands: &[Value],
    ) -> &mut Self {
        let numbers = self
            .module
            .attr_as(op, property.name, crate::Context::as_int_array);
        let mut operands = operands.iter();
        self.separated(numbers.unwrap_or_default(), |printer, number| {
            match (number == DYNAMIC).then(|| operands.next()).flatten() {
                Some(&operand) => printer.operand(operand),
                None => printer.display(number),
            };
        });
        self
    }

    fn operands_of_piece(&self, op: Op, piece: &Piece) -> &'a [Value] {
        match *piece {
            Piece::OperandGroup(group) => self.module.operand_group(op, group),
            _ => self.module.operands(op),
        }
    }

    fn space(&mut self, previous: &mut Previous) -> &mut Self {
        if std::mem::replace(previous, Previous::Word) == Previous::OpeningBracket {
            self
        } else {
            self.write(" ")
        }
    }

    fn token(&mut self, token: &str, previous: &mut Previous) {
        let opens = matches!(token, "(" | "[" | "<" | "{");
        let is_tight =
            matches!(token, "," | ")" | "]" | ">" | "}") || (opens && *previous == Previous::Word);
        if !is_tight {
            self.space(previous);
        }
        self.write(token);
        *previous = match token.starts_with(|c: char| c.is_ascii_alphabetic()) {
            _ if opens => Previous::OpeningBracket,
            true => Previous::Word,
            false => Previous::Punctuation,
        };
    }

    /// A property as [`Piece::Property`] writes it.
    pub fn bare_property(&mut self, property: &PropertyDef, value: Attribute) -> &mut Self {
        let (context, text) = (self.module.context(), &mut self.text);
        match (property.constraint, context.attr_kind(value)) {
            (AttrConstraint::Enum(def), _) if let Some(case) = context.as_enum(value) => {
                let (open, close) = if def.storage == EnumStorage::Bracketed {
                    ("<", ">")
                } else {
                    ("", "")
                };
                text.enclosed(open, close, |text| text.enum_value(def, case));
            }
            (AttrConstraint::DenseArray(_), AttrKind::DenseArray { element, values }) => {
                text.list("[", "]", values, |text, value| text.scalar(*element, value));
            }
            _ if property.implied_type(context).is_some() => text.attribute_without_type(value),
            _ => text.attribute(value),
        }
        self
    }

    /// The properties of `op` that have a keyword, each after a space, as [`Piece::Modifiers`]
    /// writes them.
    pub fn modifiers(&mut self, op: Op) -> &mut Self {
        let module = self.module;
        for property in module.def(op).iter().flat_map(|def| def.properties.iter()) {
            let (Some(keyword), Some(value)) = (property.keyword, module.attr(op, property.name))
            else {
                continue;
            };
            self.write(" ").write(keyword);
            match (property.enum_def(), module.context().as_enum(value)) {
                (Some(def), Some(case)) if keyword.is_empty() => self.text.enum_value(def, case),
                (Some(def), Some(case)) => self
                    .text
                    .enclosed("<", ">", |text| text.enum_value(def, case)),
                _ if matches!(property.constraint, AttrConstraint::Unit) => {}
                _ => _ = self.write(" ").bare_property(property, value),
            }
        }
        self
    }
}
