//! The dialects that a context knows.
//!
//! Registering a dialect only numbers its ops. It is loaded, with the dialects it depends on,
//! when one of its ops is first made.

use std::sync::atomic::{AtomicBool, Ordering};

use rustc_hash::FxHashMap;

use crate::definition::{extend_hash, name_hash};
use crate::{Dialect, EnumDef, OpDef, ParametricDef, builtin};

/// The name of an op, as a small number. Registered ops come first, in the order of their
/// registration, so that a `Vec` of [`Registry::op_count`] entries serves as a side table.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Debug)]
pub struct OpKind(u32);

impl OpKind {
    /// The position of this kind in a side table.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }

    pub(crate) fn from_index(index: usize) -> Self {
        Self(index as u32)
    }
}

/// Why a definition could not be registered.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
pub enum RegistryError {
    #[error("`{0}` is already registered")]
    Duplicate(&'static str),
    #[error("the dialect of `{0}` is not registered")]
    MissingDialect(&'static str),
    #[error("`{0}` is not registered")]
    MissingOp(&'static str),
}

struct DialectEntry {
    dialect: Dialect,
    loaded: AtomicBool,
}

impl Clone for DialectEntry {
    fn clone(&self) -> Self {
        Self {
            dialect: self.dialect,
            loaded: AtomicBool::new(false),
        }
    }
}

/// A set of dialects and their ops. It always holds the builtin dialect and `builtin.module`.
#[derive(Clone)]
pub struct Registry {
    dialects: Vec<DialectEntry>,
    /// Each op with the index of its dialect.
    ops: Vec<(&'static OpDef, usize)>,
    kinds_by_name_hash: FxHashMap<u64, OpKind>,
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

impl Registry {
    /// A registry with only the builtin dialect.
    pub fn new() -> Self {
        let mut registry = Self {
            dialects: Vec::new(),
            ops: Vec::new(),
            kinds_by_name_hash: FxHashMap::default(),
        };
        registry
            .add_dialect(Dialect::new("builtin"))
            .expect("the registry is empty");
        registry
            .add_op(&builtin::MODULE)
            .expect("the registry has no ops");
        registry
    }

    /// Registers a dialect. Its ops follow through [`Registry::add_op`].
    pub fn add_dialect(&mut self, dialect: Dialect) -> Result<(), RegistryError> {
        if self.dialect(dialect.name).is_some() {
            return Err(RegistryError::Duplicate(dialect.name));
        }
        self.dialects.push(DialectEntry {
            dialect,
            loaded: AtomicBool::new(false),
        });
        Ok(())
    }

    /// Registers an op of a dialect that is already registered.
    pub fn add_op(&mut self, def: &'static OpDef) -> Result<OpKind, RegistryError> {
        let dialect = self
            .dialect_index(def.dialect())
            .ok_or(RegistryError::MissingDialect(def.name))?;
        if self.kind_of(def).is_some() {
            return Err(RegistryError::Duplicate(def.name));
        }
        let kind = OpKind::from_index(self.ops.len());
        self.ops.push((def, dialect));
        self.kinds_by_name_hash.insert(def.name_hash, kind);
        Ok(kind)
    }

    /// Gives a registered op another definition, for the contexts that are made after this.
    pub fn redefine_op(&mut self, kind: OpKind, def: &'static OpDef) {
        let (old, _) = &mut self.ops[kind.index()];
        assert_eq!(old.name, def.name, "an op keeps its name");
        *old = def;
    }

    /// How many ops are registered.
    pub fn op_count(&self) -> usize {
        self.ops.len()
    }

    /// Every registered op.
    pub fn ops(&self) -> impl Iterator<Item = (OpKind, &'static OpDef)> {
        self.ops
            .iter()
            .enumerate()
            .map(|(index, &(def, _))| (OpKind::from_index(index), def))
    }

    /// The definition of a kind of op, if it is registered.
    #[inline]
    pub fn def(&self, kind: OpKind) -> Option<&'static OpDef> {
        self.ops.get(kind.index()).map(|&(def, _)| def)
    }

    /// The kind under which `def` is registered.
    pub fn kind_of(&self, def: &OpDef) -> Option<OpKind> {
        self.kinds_by_name_hash.get(&def.name_hash).copied()
    }

    /// The kind of the registered op with this full name.
    pub fn kind_named(&self, name: &str) -> Option<OpKind> {
        let kind = *self.kinds_by_name_hash.get(&name_hash(name))?;
        (self.ops[kind.index()].0.name == name).then_some(kind)
    }

    /// The kind of the op called `dialect.mnemonic`.
    pub(crate) fn kind_in_dialect(&self, dialect: &str, mnemonic: &str) -> Option<OpKind> {
        let kind = *self
            .kinds_by_name_hash
            .get(&extend_hash(extend_hash(name_hash(dialect), "."), mnemonic))?;
        (self.ops[kind.index()].0.name.split_once('.') == Some((dialect, mnemonic))).then_some(kind)
    }

    /// Every registered dialect.
    pub fn dialects(&self) -> impl Iterator<Item = &Dialect> {
        self.dialects.iter().map(|entry| &entry.dialect)
    }

    /// The dialects whose ops have been used, and those they depend on.
    pub fn loaded_dialects(&self) -> impl Iterator<Item = &Dialect> {
        self.dialects
            .iter()
            .filter(|entry| entry.loaded.load(Ordering::Relaxed))
            .map(|entry| &entry.dialect)
    }

    /// The registered dialect called `name`.
    pub fn dialect(&self, name: &str) -> Option<&Dialect> {
        self.dialects().find(|dialect| dialect.name == name)
    }

    /// The dialect of a registered op.
    pub(crate) fn dialect_of(&self, kind: OpKind) -> Option<&Dialect> {
        self.ops
            .get(kind.index())
            .map(|&(_, dialect)| &self.dialects[dialect].dialect)
    }

    /// The enum attribute with this full name, such as `arith.overflow`.
    pub fn enum_def(&self, name: &str) -> Option<&'static EnumDef> {
        self.dialects()
            .flat_map(|dialect| dialect.enums)
            .copied()
            .find(|def| def.name == name)
    }

    /// The dialect attribute with this full name.
    pub fn attribute_def(&self, name: &str) -> Option<&'static ParametricDef> {
        self.dialects()
            .flat_map(|dialect| dialect.attributes)
            .find(|def| def.name == name)
    }

    /// The dialect type with this full name.
    pub fn type_def(&self, name: &str) -> Option<&'static ParametricDef> {
        self.dialects()
            .flat_map(|dialect| dialect.types)
            .find(|def| def.name == name)
    }

    fn dialect_index(&self, name: &str) -> Option<usize> {
        self.dialects().position(|dialect| dialect.name == name)
    }

    #[inline]
    pub(crate) fn load_dialect_of(&self, kind: OpKind) {
        if let Some(&(_, dialect)) = self.ops.get(kind.index()) {
            self.load(dialect);
        }
    }

    fn load(&self, index: usize) {
        let entry = &self.dialects[index];
        if entry.loaded.load(Ordering::Relaxed) {
            return;
        }
        entry.loaded.store(true, Ordering::Relaxed);
        for name in entry.dialect.dependencies {
            let dependency = self.dialect_index(name).unwrap_or_else(|| {
                panic!(
                    "dialect `{}` depends on `{name}`, which is not registered",
                    entry.dialect.name
                )
            });
            self.load(dependency);
        }
    }
}
