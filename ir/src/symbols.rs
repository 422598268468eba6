//! Symbols: ops that are found by name.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Attribute, Context, Module, Op, Trait, Type, TypeKind};

/// The property that names a symbol.
pub const SYMBOL_NAME: &str = "sym_name";
/// The property that says whether a symbol is `public` (the default), `private` or `nested`.
pub const SYMBOL_VISIBILITY: &str = "sym_visibility";
/// The property that holds a function's type.
pub const FUNCTION_TYPE: &str = "function_type";

impl Module {
    /// The attribute called `name`, which an unknown op may hold among its properties.
    pub fn attr_or_property(&self, op: Op, name: &str) -> Option<Attribute> {
        let context = self.context();
        self.attr(op, name).or_else(|| {
            context.find_attr(context.as_dictionary(self.unknown_properties(op)?)?, name)
        })
    }

    /// The name of the symbol that an op defines, without `@`.
    pub fn symbol_name(&self, op: Op) -> Option<&str> {
        self.context()
            .as_str(self.attr_or_property(op, SYMBOL_NAME)?)
    }

    /// Whether a symbol may be used from outside the module.
    pub fn is_public(&self, op: Op) -> bool {
        let visibility = self.attr_or_property(op, SYMBOL_VISIBILITY);
        visibility.is_none_or(|attr| self.context().as_str(attr) == Some("public"))
    }

    /// The argument and result types of a function. A dialect's own function type holds them as its
    /// first parameter.
    pub fn function_signature(&self, op: Op) -> Option<(&[Type], &[Type])> {
        let context = self.context();
        let ty = context.as_type(self.attr_or_property(op, FUNCTION_TYPE)?)?;
        context.signature(match context.type_kind(ty) {
            TypeKind::Dialect { parameters, .. } => context.as_type(*parameters.first()?)?,
            _ => ty,
        })
    }

    /// Gives a function the signature of the builtin function type `ty`, inside its dialect's own
    /// function type if it has one.
    pub fn set_function_signature(&mut self, op: Op, mut ty: Type) {
        let context = self.context().clone();
        if let Some(old) = self.attr_as(op, FUNCTION_TYPE, Context::as_type)
            && let TypeKind::Dialect {
                name,
                mut parameters,
            } = context.type_kind(old).clone()
            && let Some(first) = parameters.first_mut()
        {
            *first = context.type_attr(ty);
            ty = context.intern_type(TypeKind::Dialect { name, parameters });
        }
        self.set_attr(op, FUNCTION_TYPE, context.type_attr(ty));
    }

    /// Whether `op` is a function of any dialect, with or without a body. A hardware module
    /// counts as one from its inputs to its outputs.
    pub fn is_function(&self, op: Op) -> bool {
        let has = |name| self.attr_or_property(op, name).is_some();
        self.has_trait(op, Trait::Function)
            || (has(FUNCTION_TYPE) || has("module_type")) && self.symbol_name(op).is_some()
    }

    /// The nearest op around `op` that is a symbol table, or is unknown and holds the symbol that
    /// `op` is in.
    pub fn enclosing_symbol_table(&self, op: Op) -> Option<Op> {
        self.ancestors(op).find_map(|inner| {
            let outer = self.parent_op(inner)?;
            let is_table = match self.def(outer).filter(|_| !self.has_unknown_traits(outer)) {
                Some(def) => def.has_trait(Trait::SymbolTable),
                None => self.symbol_name(inner).is_some(),
            };
            is_table.then_some(outer)
        })
    }
}

/// The symbols directly inside one op, as they were when this was made.
#[derive(Clone, Debug)]
pub struct SymbolTable {
    symbols: FxHashMap<Box<str>, Op>,
}

impl SymbolTable {
    /// Collects the symbols of `table`. Of two with one name, the first is kept.
    pub fn new(module: &Module, table: Op) -> Self {
        let mut symbols = FxHashMap::default();
        for op in module.child_ops(table) {
            if let Some(name) = module.symbol_name(op) {
                symbols.entry(name.into()).or_insert(op);
            }
        }
        Self { symbols }
    }

    /// The op called `name`.
    pub fn get(&self, name: &str) -> Option<Op> {
        self.symbols.get(name).copied()
    }
}

/// The symbol tables of one module, each collected when it is first needed.
#[derive(Clone, Default, Debug)]
pub struct SymbolTables {
    tables: FxHashMap<Op, SymbolTable>,
}

impl SymbolTables {
    /// The symbols directly inside `table`.
    pub fn table(&mut self, module: &Module, table: Op) -> &SymbolTable {
        self.tables
            .entry(table)
            .or_insert_with(|| SymbolTable::new(module, table))
    }

    /// The op that `name` means to `user`.
    pub fn lookup(&mut self, module: &Module, user: Op, name: &str) -> Option<Op> {
        self.table(module, module.enclosing_symbol_table(user)?)
            .get(name)
    }

    /// The op that a symbol reference, perhaps nested, means to `user`.
    pub fn resolve(&mut self, module: &Module, user: Op, reference: Attribute) -> Option<Op> {
        let context = module.context();
        let (first, rest) = context.symbol_path(reference).split_first()?;
        let outermost = self.lookup(module, user, context.ident_str(*first))?;
        rest.iter().try_fold(outermost, |table, &name| {
            self.table(module, table).get(context.ident_str(name))
        })
    }

    /// Every op that a reference might mean to `user`, innermost first.
    ///
    /// Any unknown op around `user` may be a symbol table, and its dialect may look further out. A
    /// nested reference that leads only part of the way gives the last op that it reached.
    pub fn candidates(
        &mut self,
        module: &Module,
        user: Op,
        reference: Attribute,
    ) -> SmallVec<[Op; 1]> {
        let context = module.context();
        let mut found = SmallVec::new();
        for outer in module.ancestors(user) {
            let is_table = module.has_trait(outer, Trait::SymbolTable);
            if module.regions(outer).is_empty() || !is_table && !module.has_unknown_traits(outer) {
                continue;
            }
            let path = context.symbol_path(reference).iter();
            let reached = path.scan(outer, |table, &name| {
                *table = self.table(module, *table).get(context.ident_str(name))?;
                Some(*table)
            });
            if let Some(symbol) = reached.last() {
                found.push(symbol);
                if is_table && outer != user {
                    break;
                }
            }
        }
        found
    }
}
