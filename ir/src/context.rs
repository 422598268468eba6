//! What modules share: the registry, and the tables of types, attributes and names.

use std::sync::Arc;

use crate::intern::Interner;
use crate::segments::SegmentEnds;
use crate::{AttrKind, OpDef, OpKind, OpState, Registry, TypeKind};

/// An interned name: of an attribute, a symbol or a dialect.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Ident(u32);

/// Owns every type, attribute and name. Handles from one context are equal exactly when the
/// things they stand for are, whichever module or thread made them.
pub struct Context {
    registry: Registry,
    pub(crate) types: Interner<TypeKind>,
    pub(crate) attributes: Interner<AttrKind>,
    idents: Interner<Box<str>>,
    /// Names of ops without a definition. Their kinds follow those of the registered ops.
    unknown_ops: Interner<Box<str>>,
    pub(crate) segment_ends: SegmentEnds,
}

impl Context {
    /// A context for the dialects of `registry`.
    pub fn new(registry: Registry) -> Arc<Self> {
        let context = Self {
            registry,
            types: Interner::new(),
            attributes: Interner::new(),
            idents: Interner::new(),
            unknown_ops: Interner::new(),
            segment_ends: SegmentEnds::default(),
        };
        context.intern_common_types();
        context.intern_common_attributes();
        Arc::new(context)
    }

    /// The dialects and ops that this context knows.
    pub fn registry(&self) -> &Registry {
        &self.registry
    }

    /// Interns a name.
    pub fn ident(&self, name: &str) -> Ident {
        Ident(self.idents.intern_borrowed(name, |name| name.into()))
    }

    /// The text of a name.
    #[inline]
    pub fn ident_str(&self, ident: Ident) -> &str {
        self.idents.get(ident.0)
    }

    /// The kind of a registered op.
    ///
    /// # Panics
    /// If its dialect is not registered, which means that a dependency was not declared.
    pub fn kind_of(&self, def: &OpDef) -> OpKind {
        self.registry
            .kind_of(def)
            .unwrap_or_else(|| panic!("`{}` is not registered", def.name))
    }

    /// An op of a registered kind, with nothing in it yet.
    pub fn state(&self, def: &OpDef) -> OpState {
        OpState::new(self.kind_of(def))
    }

    /// The kind of the op called `name`, registered or not.
    pub fn op_kind(&self, name: &str) -> OpKind {
        self.registry.kind_named(name).unwrap_or_else(|| {
            let index = self.unknown_ops.intern_borrowed(name, |name| name.into());
            OpKind::from_index(self.registry.op_count() + index as usize)
        })
    }

    /// The definition of a kind of op, if it is registered.
    #[inline]
    pub fn op_def(&self, kind: OpKind) -> Option<&'static OpDef> {
        self.registry.def(kind)
    }

    /// The full name of a kind of op, such as `arith.addi`.
    pub fn op_name(&self, kind: OpKind) -> &str {
        match self.op_def(kind) {
            Some(def) => def.name,
            None => self
                .unknown_ops
                .get((kind.index() - self.registry.op_count()) as u32),
        }
    }
}
