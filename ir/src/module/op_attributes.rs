//! The attributes of an op.
//!
//! A known op keeps its properties and its other attributes in one dictionary, without the
//! properties that have their default value. So it does not matter which MLIR release printed it.

use smallvec::SmallVec;

use crate::{
    Attribute, Context, Module, NamedAttr, Op, OpKind, OpState, PropertyDef, Trait, Value,
};

impl Module {
    /// The attributes of an op, sorted by name.
    #[inline]
    pub fn attrs(&self, op: Op) -> &[NamedAttr] {
        match self.ops[op].attributes {
            Attribute::EMPTY_DICTIONARY => &[],
            dictionary => self
                .context
                .as_dictionary(dictionary)
                .expect("an op holds a dictionary"),
        }
    }

    /// The attributes of an op as one handle, for comparing and hashing.
    pub fn attr_dictionary(&self, op: Op) -> Attribute {
        self.ops[op].attributes
    }

    /// The `<...>` of an op without a definition. [`Module::attrs`] does not include it.
    pub fn unknown_properties(&self, op: Op) -> Option<Attribute> {
        self.extra(op).properties
    }

    /// The property or other attribute called `name`. One with its default value is absent.
    pub fn attr(&self, op: Op, name: &str) -> Option<Attribute> {
        self.context.find_attr(self.attrs(op), name)
    }

    /// [`Module::attr`], read with one of the context's `as_` methods.
    pub fn attr_as<'a, T>(
        &'a self,
        op: Op,
        name: &str,
        read: impl FnOnce(&'a Context, Attribute) -> Option<T>,
    ) -> Option<T> {
        read(&self.context, self.attr(op, name)?)
    }

    /// The properties and attributes of an op, known or not, sorted by name.
    pub fn all_attributes(&self, op: Op) -> SmallVec<[(&str, Attribute); 4]> {
        let context = self.context();
        let named = |entry: &NamedAttr| (context.ident_str(entry.name), entry.value);
        let mut all: SmallVec<[_; 4]> = self.attrs(op).iter().map(named).collect();
        if let Some(properties) = self.unknown_properties(op) {
            match context.as_dictionary(properties) {
                Some(entries) => all.extend(entries.iter().map(named)),
                None => all.push(("properties", properties)),
            }
            all.sort_unstable();
        }
        all
    }

    /// Those that may bear on what an op does. Left out are those with another dialect's prefix,
    /// which any pass may drop unless they are properties.
    pub fn own_attributes(&self, op: Op) -> SmallVec<[(&str, Attribute); 4]> {
        let is_foreign = |name: &str| {
            let prefix = name.split_once('.').map(|(prefix, _)| prefix);
            prefix.is_some() && prefix != self.op_name(op).split('.').next()
        };
        let is_property = |name: &str| match self.def(op) {
            Some(def) => def.is_stored_as_property(name),
            None => (self.unknown_properties(op))
                .and_then(|all| self.context.as_dictionary(all))
                .is_some_and(|all| self.context.find_attr(all, name).is_some()),
        };
        let mut own = self.all_attributes(op);
        own.retain(|&mut (name, _)| !is_foreign(name) || is_property(name));
        own
    }

    /// An attribute of a known op that its definition lacks, and that may bear on what it does, as a
    /// flag from a newer release would.
    ///
    /// Any other is discardable. No release gives an op's own attribute a leading `_`, and one that
    /// prints properties puts all of an op's own among them.
    pub fn undeclared_attribute(&self, op: Op) -> Option<&str> {
        let (def, context) = (self.def(op)?, self.context());
        let is_undeclared = |name: &&str| {
            !(def.is_stored_as_property(name)
                || name.starts_with('_')
                || self.has_properties
                    && (self.outside_properties).contains(&(self.kind(op), context.ident(name))))
        };
        let mut names = self
            .attrs(op)
            .iter()
            .map(|entry| context.ident_str(entry.name));
        names.find(is_undeclared)?;
        let own = self.own_attributes(op).into_iter();
        own.map(|(name, _)| name).find(is_undeclared)
    }

    /// Notes how an op that was read in generic form divides its attributes.
    pub(crate) fn note_generic_op(&mut self, state: &OpState) {
        self.has_properties |= state.unknown_properties.is_some();
        let Some(def) = self.context.op_def(state.kind) else {
            return;
        };
        for entry in &state.attributes {
            if !def.is_stored_as_property(self.context.ident_str(entry.name)) {
                self.outside_properties.insert((state.kind, entry.name));
            }
        }
    }

    /// The value of a property, or else its default.
    pub fn property(&self, op: Op, property: &PropertyDef) -> Option<Attribute> {
        self.attr(op, property.name)
            .or_else(|| property.default_attr(&self.context))
    }

    /// The value of an enum property that is present.
    pub fn enum_property(&self, op: Op, property: &PropertyDef) -> Option<u64> {
        self.context.as_enum(self.attr(op, property.name)?)
    }

    /// The flags that are set in a property, which is none if it is absent.
    pub fn flags(&self, op: Op, property: &PropertyDef) -> u64 {
        self.enum_property(op, property).unwrap_or(0)
    }

    /// The constant that `value` is, if a constant-like op defines it.
    pub fn constant_value(&self, value: Value) -> Option<Attribute> {
        let op = self.defining_op(value)?;
        let def = self
            .def(op)
            .filter(|def| def.has_trait(Trait::ConstantLike))?;
        self.property(op, def.properties.first()?)
    }

    /// Sets a property or other attribute.
    pub fn set_attr(&mut self, op: Op, name: &str, value: Attribute) {
        let mut entries = self.attrs_without(op, name);
        entries.push(self.context.named(name, value));
        self.set_attrs(op, &entries);
    }

    /// Removes a property or other attribute, if it is there.
    pub fn remove_attr(&mut self, op: Op, name: &str) {
        let entries = self.attrs_without(op, name);
        self.set_attrs(op, &entries);
    }

    /// Replaces all the attributes of an op.
    pub fn set_attrs(&mut self, op: Op, entries: &[NamedAttr]) {
        self.ops[op].attributes = self.normalised_dictionary(self.kind(op), entries);
    }

    fn attrs_without(&self, op: Op, name: &str) -> SmallVec<[NamedAttr; 4]> {
        self.attrs(op)
            .iter()
            .filter(|entry| self.context.ident_str(entry.name) != name)
            .copied()
            .collect()
    }

    pub(super) fn normalised_dictionary(&self, kind: OpKind, entries: &[NamedAttr]) -> Attribute {
        let context = &*self.context;
        let default_of = |entry: &NamedAttr| {
            context
                .op_def(kind)?
                .property_named(context.ident_str(entry.name))?
                .default_attr(context)
        };
        let kept: SmallVec<[NamedAttr; 4]> = entries
            .iter()
            .filter(|entry| default_of(entry) != Some(entry.value))
            .copied()
            .collect();
        if kept.is_empty() {
            Attribute::EMPTY_DICTIONARY
        } else {
            context.dictionary_attr(&kept)
        }
    }
}
