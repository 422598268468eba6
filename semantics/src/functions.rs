//! What the attributes of a function, and of the modules around it, say about running it.

use foldcheck_ir::{AttrKind, Attribute, Context, Module, Op, Trait, Type};

use crate::{Flow, IndexUse, Meaning, Program, Unsupported};

/// The meaning of the op with which a function of an unknown dialect returns.
pub(crate) const RETURN: Meaning =
    Meaning::new(|step| Ok(Flow::Yield(step.operands().into()))).index_use(IndexUse::Neutral);

/// The linkages under which the linker may pick another body that does something else. The `_odr`
/// ones promise an equivalent body.
const INTERPOSABLE_LINKAGES: [&str; 4] = ["weak", "linkonce", "extern_weak", "common"];

/// The widths of `index` that a data layout may ask for. Index attributes hold 64 bits.
const INDEX_WIDTHS: std::ops::RangeInclusive<u32> = 8..=64;

impl Program<'_> {
    /// The types that `function` returns, or `None` if it is of an unknown dialect and none of its
    /// terminators can be told to be a return.
    pub fn result_types(&self, function: Op) -> Option<&[Type]> {
        let (module, context) = (self.module(), self.module().context());
        let ty = match module.has_trait(function, Trait::Function) {
            true => return Some(module.function_signature(function)?.1),
            false => context.function_type(&[], &module.operand_types(self.return_op(function)?)),
        };
        Some(context.signature(ty)?.1)
    }

    /// A terminator with which a function of an unknown dialect returns, such as `gpu.return`.
    ///
    /// It has nothing but operands, and they have the types that the function declares. Where those
    /// cannot be read, or several kinds of op fit, the name decides. A wrong guess
    /// cannot give a false proof, since two functions are compared only if they agree on it.
    pub fn return_op(&self, function: Op) -> Option<Op> {
        let module = self.module();
        if module.has_trait(function, Trait::Function) || !module.is_function(function) {
            return None;
        }
        let declared = module.function_signature(function);
        let blocks = module.blocks(*module.regions(function).first()?);
        let mut fitting = None;
        for op in blocks.filter_map(|block| module.last_op(block)) {
            if !self.is_bare_terminator(op)
                || declared.is_some_and(|(_, results)| *module.operand_types(op) != *results)
            {
                continue;
            }
            let name = module.op_name(op).to_lowercase();
            if name.contains(".ret") || name.ends_with(".output") {
                return Some(op);
            }
            fitting = fitting.or(declared
                .and(Some(op))
                .filter(|_| !name.contains("unreachable")));
        }
        fitting
    }

    pub(crate) fn is_return(&self, op: Op) -> bool {
        let module = self.module();
        let is_like = |other| {
            module.kind(op) == module.kind(other)
                && module.operand_types(op) == module.operand_types(other)
        };
        let function = module.parent_op(op).filter(|_| self.is_bare_terminator(op));
        function
            .and_then(|op| self.return_op(op))
            .is_some_and(is_like)
    }

    fn is_bare_terminator(&self, op: Op) -> bool {
        let module = self.module();
        module.next_op(op).is_none()
            && module.has_unknown_traits(op)
            && self.link(op).is_none()
            && self.semantics().meaning(module.kind(op)).is_none()
            && module.results(op).next().is_none()
            && module.regions(op).is_empty()
            && module.successors(op).is_empty()
            && module.all_attributes(op).is_empty()
    }

    /// Whether a call to `function` may run some other body than the one it has here.
    pub fn is_interposable(&self, function: Op) -> bool {
        let (module, context) = (self.module(), self.module().context());
        let is_weak = |(_, value): (&str, Attribute)| {
            let linkage = dialect_text(context, value, "llvm", "linkage");
            linkage.is_some_and(|text| {
                INTERPOSABLE_LINKAGES.contains(&text.trim_matches(|c: char| !c.is_alphabetic()))
            })
        };
        self.is_hidden(function) || module.all_attributes(function).into_iter().any(is_weak)
    }

    /// Whether an argument of `function` promises that nothing else reaches its block.
    pub fn is_noalias(&self, function: Op, argument: usize) -> bool {
        let context = self.module().context();
        let all = self
            .module()
            .attr_or_property(function, foldcheck_ir::ARGUMENT_ATTRS);
        let own = all.and_then(|all| context.as_dictionary(*context.as_array(all)?.get(argument)?));
        own.and_then(|own| context.find_attr(own, "llvm.noalias"))
            .is_some_and(|value| value != Attribute::FALSE)
    }

    /// Whether `function` promises not to return, so that returning is undefined behaviour.
    pub fn is_noreturn(&self, function: Op) -> bool {
        let (module, context) = (self.module(), self.module().context());
        let says_so = |(name, value): (&str, Attribute)| match name.trim_start_matches("llvm.") {
            "noreturn" | "no_return" => value != Attribute::FALSE,
            "passthrough" => (context.as_array(value).unwrap_or_default().iter())
                .any(|&word| context.as_str(word) == Some("noreturn")),
            _ => false,
        };
        module.all_attributes(function).into_iter().any(says_so)
    }
}

/// The width of `index` in the innermost data layout around `op` that gives one.
pub fn declared_index_width(module: &Module, op: Op) -> Result<Option<u32>, Unsupported> {
    let context = module.context();
    let mut layouts = module
        .ancestors(op)
        .flat_map(|outer| module.all_attributes(outer))
        .filter_map(|(_, value)| dialect_text(context, value, "dlti", "dl_spec"));
    let Some(text) = layouts.find_map(index_entry) else {
        return Ok(None);
    };
    let width = match text.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    };
    match width {
        Ok(width) if INDEX_WIDTHS.contains(&width) => Ok(Some(width)),
        _ => Err(Unsupported::new(format!(
            "the data layout gives index {text} bits, and only {} to {} are modelled",
            INDEX_WIDTHS.start(),
            INDEX_WIDTHS.end()
        ))),
    }
}

/// The text that follows the mnemonic, if `attr` is `#dialect.mnemonic<...>`.
fn dialect_text<'a>(
    context: &'a Context,
    attr: Attribute,
    wanted: &str,
    mnemonic: &str,
) -> Option<&'a str> {
    match context.attr_kind(attr) {
        AttrKind::Opaque { dialect, body, .. } if context.ident_str(*dialect) == wanted => {
            body.trim_start().strip_prefix(mnemonic)
        }
        _ => None,
    }
}

/// The number in `index = 32` or, as releases before 20 print it, `#dlti.dl_entry<index, 32>`.
fn index_entry(layout: &str) -> Option<&str> {
    layout.match_indices("index").find_map(|(at, key)| {
        layout[..at].trim_end().strip_suffix(['<', ','])?;
        let value = layout[at + key.len()..]
            .trim_start()
            .strip_prefix(['=', ','])?;
        let mut words = value
            .trim_start()
            .split(|c: char| !c.is_ascii_alphanumeric());
        words
            .next()
            .filter(|word| word.starts_with(|c: char| c.is_ascii_digit()))
    })
}
