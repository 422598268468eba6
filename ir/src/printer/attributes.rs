//! Attributes, apart from elements and affine structures.

use super::Text;
use super::text::AliasKind;
use crate::{AttrKind, Attribute, EnumDef, EnumStorage, Location, NamedAttr, Type};

impl Text<'_> {
    pub fn attribute(&mut self, attr: Attribute) {
        self.attribute_without_type(attr);
        if let Some(ty) = self
            .context
            .attr_type(attr)
            .filter(|_| attr != Attribute::TRUE && attr != Attribute::FALSE)
        {
            self.write(" : ");
            self.ty(ty);
        }
    }

    /// Leaves out the type where the literal alone reads back with it.
    pub fn attribute_without_default_type(&mut self, attr: Attribute) {
        let is_default = match self.context.attr_kind(attr) {
            AttrKind::Integer { ty, .. } => *ty == Type::I64,
            AttrKind::Float {
                ty: Type::F64,
                bits,
            } => !foldcheck_numbers::FloatFormat::F64
                .display_mlir(bits)
                .starts_with("0x"),
            _ => false,
        };
        if is_default {
            self.attribute_without_type(attr)
        } else {
            self.attribute(attr)
        }
    }

    pub fn attribute_without_type(&mut self, attr: Attribute) {
        let context = self.context;
        match context.attr_kind(attr) {
            AttrKind::Unit => self.write("unit"),
            AttrKind::Integer { ty, value } if *ty != Type::I1 => self.integer(*ty, value),
            AttrKind::Integer { ty, value: bits } | AttrKind::Float { ty, bits } => {
                self.scalar(*ty, bits)
            }
            AttrKind::String { bytes, .. } => self.string(bytes),
            AttrKind::Type(ty) => self.ty(*ty),
            AttrKind::Array(elements) => {
                self.list("[", "]", elements, |text, &element| {
                    text.attribute_without_default_type(element)
                });
            }
            AttrKind::Dictionary(entries) => self.dictionary(&mut entries.iter()),
            AttrKind::SymbolRef(path) => {
                for (index, &name) in path.iter().enumerate() {
                    self.write(if index > 0 { "::" } else { "" });
                    self.symbol_name(context.ident_str(name));
                }
            }
            AttrKind::Dense { .. } | AttrKind::DenseStrings { .. } => {
                self.enclosed("dense<", ">", |text| text.elements(attr, true))
            }
            AttrKind::DenseArray { element, values } => self.enclosed("array<", ">", |text| {
                text.ty(*element);
                text.write(if values.is_empty() { "" } else { ": " });
                text.separated(values, |text, value| text.scalar(*element, value));
            }),
            AttrKind::DenseResource { key, .. } => self.enclosed("dense_resource<", ">", |text| {
                text.keyword_or_string(context.ident_str(*key))
            }),
            AttrKind::Sparse {
                indices, values, ..
            } => self.enclosed("sparse<", ">", |text| text.sparse(*indices, *values)),
            AttrKind::AffineMap(map) => {
                self.aliased(AliasKind::Map, attr, |text| text.affine_map(map))
            }
            AttrKind::IntegerSet(set) => {
                self.aliased(AliasKind::Set, attr, |text| text.integer_set(set))
            }
            AttrKind::Strided { strides, offset } => {
                self.enclosed("strided<", ">", |text| text.strided(strides, *offset))
            }
            AttrKind::Location(_) => self.enclosed("loc(", ")", |text| text.location(attr)),
            AttrKind::Distinct { id, referenced } => {
                self.enclosed(&format!("distinct[{id}]<"), ">", |text| {
                    if *referenced != Attribute::UNIT {
                        text.attribute(*referenced);
                    }
                })
            }
            AttrKind::Enum { def, value } => self.enum_attribute(def, *value),
            AttrKind::Dialect { name, parameters } => self.parametric("#", *name, parameters),
            AttrKind::Opaque { dialect, body, .. } => {
                self.opaque("#", context.ident_str(*dialect), body)
            }
        }
    }

    pub fn enclosed(&mut self, open: &str, close: &str, inside: impl FnOnce(&mut Self)) {
        self.write(open);
        inside(self);
        self.write(close);
    }

    pub fn dictionary(&mut self, entries: &mut dyn Iterator<Item = &NamedAttr>) {
        self.list("{", "}", entries, |text, entry| {
            text.keyword_or_string(text.context.ident_str(entry.name));
            if entry.value != Attribute::UNIT {
                text.write(" = ");
                text.attribute(entry.value);
            }
        });
    }

    fn strided(&mut self, strides: &[i64], offset: i64) {
        self.list("[", "]", strides, |text, &stride| text.extent(stride));
        if offset != 0 {
            self.write(", offset: ");
            self.extent(offset);
        }
    }

    fn enum_attribute(&mut self, def: &EnumDef, value: u64) {
        self.write("#");
        if def.storage == EnumStorage::Spaced {
            self.write(&def.name.replacen('.', "<", 1));
            self.write(" ");
        } else {
            self.write(def.name);
            self.write("<");
        }
        self.enum_value(def, value);
        self.write(">");
    }

    /// The keyword for exactly `value`, or else the keyword of each flag in it.
    pub fn enum_value(&mut self, def: &EnumDef, value: u64) {
        if let Some(keyword) = def.keyword_of(value) {
            return self.keyword_or_string(keyword);
        }
        let flags = def
            .cases
            .iter()
            .filter(|case| case.1.is_power_of_two() && case.1 & value != 0);
        for (index, (keyword, _)) in flags.enumerate() {
            self.write(def.separator.filter(|_| index > 0).unwrap_or_default());
            self.write(keyword);
        }
    }

    fn location(&mut self, attr: Attribute) {
        let AttrKind::Location(location) = self.context.attr_kind(attr) else {
            return self.attribute(attr);
        };
        match location {
            Location::Unknown => self.write("unknown"),
            Location::File { file, start, end } => {
                self.attribute(*file);
                self.display(format_args!(":{}:{}", start.0, start.1));
                if start.0 != end.0 {
                    self.display(format_args!(" to {}:{}", end.0, end.1));
                } else if start.1 != end.1 {
                    self.display(format_args!(" to :{}", end.1));
                }
            }
            Location::Name { name, child } => {
                self.attribute(*name);
                if let Some(child) = child {
                    self.enclosed("(", ")", |text| text.location(*child));
                }
            }
            Location::CallSite { callee, caller } => {
                self.enclosed("callsite(", " at ", |text| text.location(*callee));
                self.enclosed("", ")", |text| text.location(*caller));
            }
            Location::Fused { metadata, parts } => {
                self.write("fused");
                if let Some(metadata) = metadata {
                    self.enclosed("<", ">", |text| text.attribute(*metadata));
                }
                self.list("[", "]", parts, |text, &part| text.location(part));
            }
        }
    }
}
