//! One function with the symbols it needs: what is reduced, mutated and blamed.

use std::sync::Arc;

use foldcheck_ir::{
    AttrKind, Attribute, Block, CloneMap, Context, InsertPoint, Module, Op, PrintOptions, Rewriter,
    SYMBOL_NAME, SYMBOL_VISIBILITY, SymbolTables, Trait, Type, TypeKind, Value,
};
use rustc_hash::FxHashSet;

/// A module that holds `main` and whatever that refers to. A clone has the same handles.
#[derive(Clone)]
pub struct Specimen {
    pub module: Module,
    pub main: Op,
}

impl Specimen {
    /// Copies a function, and the symbols beside it that it refers to, out of its module.
    pub fn extract(from: &Module, function: Op, symbols: &mut SymbolTables) -> Self {
        let needed = needed_symbols(from, function, symbols);
        let mut module = from.empty_like();
        let mut main = function;
        for &symbol in needed.iter().rev() {
            main = module.clone_op_from(from, symbol, &mut CloneMap::default());
            module.insert_op(main, InsertPoint::End(module.body()));
        }
        Self { module, main }
    }

    /// The function called `name` at the top of `module`.
    pub fn named(module: &Module, name: &str) -> Option<Self> {
        let mut functions = defined_functions(module);
        let function = functions.find(|&function| module.symbol_name(function) == Some(name))?;
        Some(Self::extract(
            module,
            function,
            &mut SymbolTables::default(),
        ))
    }

    pub fn context(&self) -> &Arc<Context> {
        self.module.context()
    }

    pub fn name(&self) -> &str {
        self.module.symbol_name(self.main).unwrap_or_default()
    }

    /// The program as a file.
    pub fn text(&self) -> String {
        text_of(&self.module)
    }

    /// Calls `main` `name` and the other symbols `name_1` and so on, so that the texts of many
    /// specimens can share a file.
    pub fn rename(&mut self, name: &str) {
        let context = Arc::clone(self.context());
        let module = &mut self.module;
        let mut renamed = Vec::new();
        for (position, symbol) in module.ops(module.body()).enumerate().collect::<Vec<_>>() {
            let new = match symbol == self.main {
                true => name.to_owned(),
                false => format!("{name}_{}", position + 1),
            };
            if let Some(old) = module.attr_as(symbol, SYMBOL_NAME, Context::as_str) {
                renamed.push((context.symbol_ref_attr(old), context.symbol_ref_attr(&new)));
                module.set_attr(symbol, SYMBOL_NAME, context.string_attr(new));
            }
        }
        for op in module.walk(module.root()).collect::<Vec<_>>() {
            for entry in module.attrs(op).to_vec() {
                if let Some(&(_, new)) = renamed.iter().find(|(old, _)| *old == entry.value) {
                    module.set_attr(op, context.ident_str(entry.name), new);
                }
            }
        }
    }

    /// Makes `main` public and the functions that it calls private.
    pub fn expose_only_main(&mut self) {
        let private = self.context().string_attr("private");
        for function in defined_functions(&self.module).collect::<Vec<_>>() {
            self.module.set_attr(function, SYMBOL_VISIBILITY, private);
        }
        self.module.remove_attr(self.main, SYMBOL_VISIBILITY);
    }

    /// Every op inside a symbol, in printed order.
    pub fn ops(&self) -> Vec<Op> {
        let module = &self.module;
        let symbols = module.ops(module.body());
        symbols
            .flat_map(|symbol| module.walk(symbol).skip(1))
            .collect()
    }

    /// Every block inside a symbol.
    pub fn blocks(&self) -> Vec<Block> {
        let blocks = self.module.walk_blocks(self.module.root());
        blocks.skip(1).collect()
    }

    /// The type of each value.
    pub fn value_types(&self) -> Vec<Type> {
        let values = self.module.walk_values(self.module.root());
        values.map(|value| self.module.value_type(value)).collect()
    }

    /// Whether it has a tensor or a buffer.
    pub fn has_arrays(&self) -> bool {
        let mut values = self.module.walk_values(self.module.root());
        values.any(|value| {
            let kind = self.context().type_kind(self.module.value_type(value));
            matches!(kind, TypeKind::MemRef { .. } | TypeKind::Tensor { .. })
        })
    }

    /// In a program with tensors or buffers, the indices that are passed in. Such a program is
    /// easier to follow with constants in their place.
    pub fn open_indices(&self) -> Vec<Value> {
        let mut indices = self.module.block_arguments(self.entry()).to_vec();
        indices.retain(|&value| self.module.value_type(value) == Type::INDEX);
        if !indices.is_empty() && !self.has_arrays() {
            indices.clear();
        }
        indices
    }

    pub fn entry(&self) -> Block {
        let entry = self.module.entry_block(self.module.regions(self.main)[0]);
        entry.expect("main has a body")
    }

    /// The ops that return from `main`.
    pub fn returns(&self) -> Vec<Op> {
        let module = &self.module;
        let blocks = module.blocks(module.regions(self.main)[0]);
        let last_ops = blocks.filter_map(|block| module.last_op(block));
        last_ops
            .filter(|&op| module.has_trait(op, Trait::ReturnLike))
            .collect()
    }

    /// A new argument of `main`. Follow with [`Self::update_signature`].
    pub fn add_argument(&mut self, ty: Type) -> Value {
        self.module.add_block_argument(self.entry(), ty)
    }

    /// Makes the type of `main` agree with its body.
    pub fn update_signature(&mut self) {
        let module = &self.module;
        let inputs = module.types_of(module.block_arguments(self.entry()));
        let old = module.function_signature(self.main).unwrap_or_default();
        let returned = self.returns().first().map(|&op| module.operand_types(op));
        let results = returned.as_deref().unwrap_or(old.1);
        if (&inputs[..], results) != old {
            let ty = self.context().function_type(&inputs, results);
            self.module.set_function_signature(self.main, ty);
            self.module.remove_attr(self.main, "arg_attrs");
            self.module.remove_attr(self.main, "res_attrs");
        }
    }

    /// Drops unreachable blocks, dead ops, unused arguments of `main` and unused symbols.
    /// The program must be valid.
    pub fn tidy(self) -> Self {
        self.tidy_in_place().compact()
    }

    /// The same program, without the room that erased ops take. Its handles are new.
    pub fn compact(&self) -> Self {
        Self::extract(&self.module, self.main, &mut SymbolTables::default())
    }

    /// [`Self::tidy`], under which the handles stay as they are.
    pub fn tidy_in_place(mut self) -> Self {
        let module = &mut self.module;
        let mut dominance = foldcheck_ir::Dominance::default();
        let mut blocks: Vec<Block> = module.blocks(module.regions(self.main)[0]).collect();
        blocks.retain(|&block| !dominance.is_reachable(module, block));
        for block in blocks {
            Rewriter::new(module).erase_block(block);
        }
        for op in self.ops().into_iter().rev() {
            if !self.module.is_erased(op) && self.module.is_trivially_dead(op) {
                self.module.erase_op(op);
            }
        }
        let mut arguments = self.module.block_arguments(self.entry()).to_vec();
        arguments.retain(|&argument| self.module.has_uses(argument));
        self.module.set_block_arguments(self.entry(), &arguments);
        self.update_signature();
        let needed = needed_symbols(&self.module, self.main, &mut SymbolTables::default());
        for symbol in Vec::from_iter(self.module.ops(self.module.body())) {
            if !needed.contains(&symbol) {
                self.module.erase_op_unchecked(symbol);
            }
        }
        self
    }

    pub fn is_valid(&self) -> bool {
        foldcheck_ir::verify(&self.module).is_ok()
    }
}

/// `function`, then each symbol beside it that it refers to, directly or not.
fn needed_symbols(module: &Module, function: Op, symbols: &mut SymbolTables) -> Vec<Op> {
    let mut needed = vec![function];
    let mut seen = FxHashSet::from_iter([function]);
    let mut next = 0;
    while let Some(&user) = needed.get(next) {
        let names = module.walk(user).flat_map(|op| module.attrs(op));
        let names = names.filter_map(|entry| root_symbol(module.context(), entry.value));
        let used = names.filter_map(|name| symbols.lookup(module, function, name));
        needed.extend(used.filter(|&symbol| seen.insert(symbol)));
        next += 1;
    }
    needed
}

/// The ops at the top of a module, without the module around them.
pub fn text_of(module: &Module) -> String {
    let print = |op| foldcheck_ir::print_op(module, op, &PrintOptions::default());
    let symbols = module.ops(module.body()).map(print);
    symbols
        .map(|text| format!("{}\n", text.trim_end()))
        .collect()
}

/// The functions with bodies at the top of a module.
pub fn defined_functions(module: &Module) -> impl Iterator<Item = Op> {
    module.child_ops(module.root()).filter(|&op| {
        module.has_trait(op, Trait::Function) && module.entry_block(module.regions(op)[0]).is_some()
    })
}

/// Whether an op does something, unlike a constant, a return or a yield.
pub fn is_significant(module: &Module, op: Op) -> bool {
    !module.has_trait(op, Trait::ConstantLike) && !module.has_trait(op, Trait::ReturnLike)
}

fn root_symbol(context: &Context, attr: Attribute) -> Option<&str> {
    match context.attr_kind(attr) {
        AttrKind::SymbolRef(path) => Some(context.ident_str(*path.first()?)),
        _ => None,
    }
}
