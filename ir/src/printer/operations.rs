//! Ops, regions and blocks.

use crate::{Block, NamedAttr, NamedAttrs, Op, OpDef, OpPrinter, Region, Syntax, Trait};

/// Which parts of a region are printed.
#[derive(Clone, Copy, Debug)]
pub struct RegionStyle {
    /// Whether the entry block's label and arguments are, when it has arguments.
    pub entry_arguments: bool,
    /// Whether the entry block's terminator is.
    pub terminators: bool,
}

impl RegionStyle {
    /// Everything but the entry block's arguments, which the op's own syntax names.
    pub const BODY: Self = Self {
        entry_arguments: false,
        terminators: true,
    };

    /// Everything is printed.
    pub const FULL: Self = Self {
        entry_arguments: true,
        terminators: true,
    };
}

impl OpPrinter<'_> {
    pub(super) fn operation(&mut self, op: Op) {
        self.names.write_results(self.module, op, &mut self.text);
        self.op_without_results(op);
    }

    /// An op, without the names of its results.
    pub fn op_without_results(&mut self, op: Op) {
        let module = self.module;
        match module
            .def(op)
            .filter(|_| !self.is_generic)
            .map(|def| (def, &def.syntax))
        {
            Some((def, Syntax::Format(pieces))) => self.custom_name(def).formatted(op, def, pieces),
            Some((def, Syntax::Custom { print, .. })) => print(self.custom_name(def), module, op),
            Some((_, Syntax::Generic | Syntax::ReadOnly(_))) | None => self.generic_form(op),
        }
    }

    fn custom_name(&mut self, def: &OpDef) -> &mut Self {
        let short = def
            .name
            .strip_prefix(self.default_dialect)
            .and_then(|rest| rest.strip_prefix('.'));
        self.write(
            short
                .filter(|short| !short.contains('.'))
                .unwrap_or(def.name),
        )
    }

    fn generic_form(&mut self, op: Op) {
        let module = self.module;
        self.text.string(module.op_name(op).as_bytes());
        self.write("(").operands(module.operands(op)).write(")");
        if !module.successors(op).is_empty() {
            self.write("[")
                .separated(module.successors(op), |printer, &block| {
                    _ = printer.successor(block)
                })
                .write("]");
        }
        let def = module.def(op);
        if let Some(def) = def {
            self.properties(op, def);
        } else if let Some(properties) = module.unknown_properties(op) {
            self.write(" <").attribute(properties).write(">");
        }
        if !module.regions(op).is_empty() {
            self.write(" (")
                .separated(module.regions(op), |printer, &region| {
                    printer.blocks(region, RegionStyle::FULL, true)
                })
                .write(")");
        }
        self.filtered_attrs(op, " ", &|name| {
            !def.is_some_and(|def| def.is_stored_as_property(name))
        });
        self.write(" : ")
            .signature(&module.operand_types(op), &module.result_types(op));
    }

    /// `<{...}>`, with the defaults that the op does not store.
    fn properties(&mut self, op: Op, def: &OpDef) {
        let (module, context) = (self.module, self.module.context());
        let name_of = |entry: &NamedAttr| context.ident_str(entry.name);
        let mut entries: NamedAttrs = module
            .attrs(op)
            .iter()
            .filter(|entry| def.is_stored_as_property(name_of(entry)))
            .copied()
            .collect();
        for property in def
            .properties
            .iter()
            .filter(|property| module.attr(op, property.name).is_none())
        {
            entries.extend(
                property
                    .default_attr(context)
                    .map(|value| context.named(property.name, value)),
            );
        }
        if !entries.is_empty() {
            entries.sort_by_key(name_of);
            self.text
                .enclosed(" <", ">", |text| text.dictionary(&mut entries.iter()));
        }
    }

    /// `{ blocks }`.
    pub fn region(&mut self, region: Region, style: RegionStyle) -> &mut Self {
        self.blocks(region, style, false);
        self
    }

    /// `label_empty_entry` keeps an empty block apart from no block.
    fn blocks(&mut self, region: Region, style: RegionStyle, label_empty_entry: bool) {
        let module = self.module;
        let dialect = module
            .region_op(region)
            .and_then(|op| module.def(op))
            .map_or("", |def| def.default_dialect);
        let outer_dialect = std::mem::replace(&mut self.default_dialect, dialect);
        self.write("{");
        for (position, block) in module.blocks(region).enumerate() {
            let is_entry = position == 0;
            let has_arguments = !module.block_arguments(block).is_empty();
            if !is_entry
                || (style.entry_arguments && has_arguments)
                || (label_empty_entry && module.first_op(block).is_none())
                || module.predecessors(block).len() > 0
            {
                self.block_header(block, is_entry);
            }
            let hidden = module.last_op(block).filter(|&last| {
                is_entry && !style.terminators && module.has_trait(last, Trait::Terminator)
            });
            self.indent += 1;
            for op in module.ops(block).filter(|&op| Some(op) != hidden) {
                self.newline().operation(op);
            }
            self.indent -= 1;
        }
        self.newline().write("}");
        self.default_dialect = outer_dialect;
    }

    fn block_header(&mut self, block: Block, is_entry: bool) {
        let module = self.module;
        self.newline().successor(block);
        if !module.block_arguments(block).is_empty() {
            self.write("(");
            self.separated(module.block_arguments(block), |printer, &argument| {
                _ = printer
                    .operand(argument)
                    .write(": ")
                    .ty(module.value_type(argument))
            });
            self.write(")");
        }
        self.write(":");
        let mut sources: Vec<_> = module
            .predecessors(block)
            .filter_map(|(branch, _)| module.parent_block(branch))
            .collect();
        sources.sort_by_key(|&source| self.names.label(source));
        match sources.len() {
            0 if is_entry => self,
            0 => self.write("  // no predecessors"),
            1 => self.write("  // pred: "),
            count => self.display(format_args!("  // {count} preds: ")),
        }
        .separated(sources, |printer, source| _ = printer.successor(source));
    }
}
