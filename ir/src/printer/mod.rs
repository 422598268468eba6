//! Writing MLIR text, as `mlir-opt` does.

mod affine;
mod attributes;
mod elements;
mod format;
mod names;
mod operations;
mod text;
mod types;

use std::fmt;

pub use operations::RegionStyle;
use text::Text;

use crate::{Attribute, Block, Context, Module, Op, Type, Value};

/// How to print.
#[derive(Clone, Copy, Default, Debug)]
pub struct PrintOptions {
    /// Whether every op is in generic form.
    pub generic: bool,
    /// Whether to trust that the IR is valid. If not it is verified first, and printed in generic
    /// form if that fails, since a custom form can hide a fault.
    pub assume_verified: bool,
}

impl PrintOptions {
    /// The generic form.
    pub const GENERIC: Self = Self {
        generic: true,
        assume_verified: false,
    };
}

/// A whole module, as a file: aliases, the root op, resources and a final newline.
pub fn print(module: &Module, options: &PrintOptions) -> String {
    let mut printer = OpPrinter::new(module, module.root(), options);
    printer.text.use_aliases();
    printer.operation(module.root());
    printer.write("\n");
    for section in &module.file_metadata {
        printer.write("\n").write(section).write("\n");
    }
    printer.text.finish()
}

/// One op, without aliases or a final newline. Values are numbered as in the nearest op around it
/// that is isolated from above.
pub fn print_op(module: &Module, op: Op, options: &PrintOptions) -> String {
    let mut printer = OpPrinter::new(module, op, options);
    printer.operation(op);
    printer.text.finish()
}

/// The custom form, as [`print()`] gives it.
impl fmt::Display for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&print(self, &PrintOptions::default()))
    }
}

impl fmt::Debug for Module {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl Context {
    fn display(&self, write: impl Fn(&mut Text)) -> impl fmt::Display {
        fmt::from_fn(move |f| {
            let mut text = Text::new(self);
            write(&mut text);
            f.pad(&text.finish())
        })
    }

    /// A type as it is written.
    pub fn display_type(&self, ty: Type) -> impl fmt::Display {
        self.display(move |text| text.ty(ty))
    }

    /// Types with commas between them.
    pub fn display_types(&self, types: &[Type]) -> impl fmt::Display {
        self.display(move |text| text.types(types))
    }

    /// An attribute as it is written.
    pub fn display_attr(&self, attr: Attribute) -> impl fmt::Display {
        self.display(move |text| text.attribute(attr))
    }
}

/// The printer, as an op's [`Syntax::Custom`](crate::Syntax::Custom) hook sees it. The op's name
/// has been written, with no space after it.
pub struct OpPrinter<'a> {
    module: &'a Module,
    text: Text<'a>,
    names: names::Names,
    is_generic: bool,
    indent: usize,
    default_dialect: &'static str,
}

impl<'a> OpPrinter<'a> {
    fn new(module: &'a Module, op: Op, options: &PrintOptions) -> Self {
        let is_generic =
            options.generic || (!options.assume_verified && crate::verify_op(module, op).is_err());
        let names = names::Names::new(module, op, is_generic);
        Self {
            module,
            text: Text::new(module.context()),
            names,
            is_generic,
            indent: 0,
            default_dialect: "builtin",
        }
    }

    /// Text, as it is.
    #[inline]
    pub fn write(&mut self, text: &str) -> &mut Self {
        self.text.write(text);
        self
    }

    /// Anything that displays, such as a number.
    pub fn display(&mut self, value: impl fmt::Display) -> &mut Self {
        self.text.display(value);
        self
    }

    /// A line break, then the indentation of the op.
    pub fn newline(&mut self) -> &mut Self {
        self.write("\n");
        for _ in 0..self.indent {
            self.write("  ");
        }
        self
    }

    /// Items with commas between them.
    pub fn separated<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T),
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            if index > 0 {
                self.write(", ");
            }
            each(self, item);
        }
        self
    }

    /// The name of a value.
    pub fn operand(&mut self, value: Value) -> &mut Self {
        self.names.write_use(value, &mut self.text);
        self
    }

    /// The names of values, with commas between them.
    pub fn operands(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values, |printer, &value| _ = printer.operand(value))
    }

    /// `%a, %b : type, type`, or nothing if there are no values.
    pub fn typed_operands(&mut self, values: &[Value]) -> &mut Self {
        if values.is_empty() {
            self
        } else {
            self.operands(values).write(" : ").types_of(values)
        }
    }

    /// A type.
    pub fn ty(&mut self, ty: Type) -> &mut Self {
        self.text.ty(ty);
        self
    }

    /// Types with commas between them.
    pub fn types(&mut self, types: &[Type]) -> &mut Self {
        self.text.types(types);
        self
    }

    /// The types of values, with commas between them.
    pub fn types_of(&mut self, values: &[Value]) -> &mut Self {
        self.separated(values, |printer, &value| {
            printer.text.ty(printer.module.value_type(value))
        })
    }

    /// `(inputs) -> results`.
    pub fn signature(&mut self, inputs: &[Type], results: &[Type]) -> &mut Self {
        self.text.signature(inputs, results);
        self
    }

    /// ` -> type` or ` -> (types)`, or nothing if there are no types.
    pub fn optional_arrow_types(&mut self, types: &[Type]) -> &mut Self {
        if !types.is_empty() {
            self.text.arrow_types(types);
        }
        self
    }

    /// An attribute.
    pub fn attribute(&mut self, attr: Attribute) -> &mut Self {
        self.text.attribute(attr);
        self
    }

    /// An attribute without its `: type`.
    pub fn attribute_without_type(&mut self, attr: Attribute) -> &mut Self {
        self.text.attribute_without_type(attr);
        self
    }

    /// `@name`.
    pub fn symbol_name(&mut self, name: &str) -> &mut Self {
        self.text.symbol_name(name);
        self
    }

    /// ` {...}` with the attributes of `op` that are not in `elided`, if there are any.
    pub fn attr_dict(&mut self, op: Op, elided: &[&str]) -> &mut Self {
        self.filtered_attrs(op, " ", &|name| !elided.contains(&name))
    }

    /// The same as [`OpPrinter::attr_dict`], after the keyword `attributes`.
    pub fn attr_dict_with_keyword(&mut self, op: Op, elided: &[&str]) -> &mut Self {
        self.filtered_attrs(op, " attributes ", &|name| !elided.contains(&name))
    }

    fn filtered_attrs(&mut self, op: Op, prefix: &str, keep: &dyn Fn(&str) -> bool) -> &mut Self {
        let context = self.module.context();
        let mut entries = self
            .module
            .attrs(op)
            .iter()
            .filter(|entry| keep(context.ident_str(entry.name)))
            .peekable();
        if entries.peek().is_some() {
            self.write(prefix).text.dictionary(&mut entries);
        }
        self
    }

    /// `^bb1`.
    pub fn successor(&mut self, block: Block) -> &mut Self {
        self.names.write_label(block, &mut self.text);
        self
    }

    /// `^bb1` or `^bb1(%a, %b : type, type)`.
    pub fn successor_with_operands(&mut self, block: Block, operands: &[Value]) -> &mut Self {
        self.successor(block);
        if operands.is_empty() {
            self
        } else {
            self.write("(").typed_operands(operands).write(")")
        }
    }
}
