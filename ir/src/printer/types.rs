//! Types.

use super::Text;
use crate::{Attribute, DYNAMIC, Ident, Signedness, Type, TypeKind};

impl Text<'_> {
    pub fn ty(&mut self, ty: Type) {
        match self.context.type_kind(ty) {
            TypeKind::Integer { width, signedness } => {
                self.write(match signedness {
                    Signedness::Signless => "i",
                    Signedness::Signed => "si",
                    Signedness::Unsigned => "ui",
                });
                self.number(*width);
            }
            TypeKind::Index => self.write("index"),
            TypeKind::Float(format) => self.write(format.name()),
            TypeKind::None => self.write("none"),
            TypeKind::Token => self.write("token"),
            TypeKind::Function { inputs, results } => self.signature(inputs, results),
            TypeKind::Complex(element) => self.bracketed_types("complex<", &[*element]),
            TypeKind::Tuple(elements) => self.bracketed_types("tuple<", elements),
            TypeKind::Vector {
                shape,
                scalable,
                element,
            } => {
                self.write("vector<");
                for (&size, &is_scalable) in shape.iter().zip(scalable) {
                    self.write(if is_scalable { "[" } else { "" });
                    self.number(size);
                    self.write(if is_scalable { "]x" } else { "x" });
                }
                self.bracketed_types("", &[*element]);
            }
            TypeKind::Tensor {
                shape,
                element,
                encoding,
            } => {
                self.shaped("tensor<", shape.as_deref(), *element);
                if let Some(encoding) = encoding {
                    self.write(", ");
                    self.attribute(*encoding);
                }
                self.write(">");
            }
            TypeKind::MemRef {
                shape,
                element,
                layout,
                memory_space,
            } => {
                self.shaped("memref<", shape.as_deref(), *element);
                for &attr in layout.iter().chain(memory_space) {
                    self.write(", ");
                    self.attribute_without_default_type(attr);
                }
                self.write(">");
            }
            TypeKind::Dialect { name, parameters } => self.dialect_type(*name, parameters),
            TypeKind::Opaque { dialect, body } => {
                self.opaque("!", self.context.ident_str(*dialect), body)
            }
        }
    }

    fn dialect_type(&mut self, name: Ident, parameters: &[Attribute]) {
        let (context, full_name) = (self.context, self.context.ident_str(name));
        let syntax = full_name
            .split_once('.')
            .and_then(|(dialect, _)| context.registry().dialect(dialect)?.type_syntax);
        let Some(syntax) = syntax else {
            return self.parametric("!", name, parameters);
        };
        let body = (syntax.print)(context, full_name, parameters);
        self.display(format_args!("!{full_name}{body}"));
    }

    pub fn types(&mut self, types: &[Type]) {
        self.separated(types, |text, &ty| text.ty(ty));
    }

    pub fn signature(&mut self, inputs: &[Type], results: &[Type]) {
        self.write("(");
        self.types(inputs);
        self.write(")");
        self.arrow_types(results);
    }

    pub fn arrow_types(&mut self, types: &[Type]) {
        let is_bare = matches!(types, [only] if self.context.signature(*only).is_none());
        self.write(if is_bare { " -> " } else { " -> (" });
        self.types(types);
        self.write(if is_bare { "" } else { ")" });
    }

    fn bracketed_types(&mut self, open: &str, types: &[Type]) {
        self.write(open);
        self.types(types);
        self.write(">");
    }

    fn shaped(&mut self, open: &str, shape: Option<&[i64]>, element: Type) {
        self.write(open);
        self.write(if shape.is_none() { "*x" } else { "" });
        for &size in shape.unwrap_or_default() {
            self.extent(size);
            self.write("x");
        }
        self.ty(element);
    }

    pub fn extent(&mut self, size: i64) {
        if size == DYNAMIC {
            self.write("?")
        } else {
            self.number(size)
        }
    }

    pub fn parametric(&mut self, sigil: &str, name: Ident, parameters: &[Attribute]) {
        self.write(sigil);
        self.write(self.context.ident_str(name));
        if !parameters.is_empty() {
            self.list("<", ">", parameters, |text, &parameter| {
                text.attribute(parameter)
            });
        }
    }
}
