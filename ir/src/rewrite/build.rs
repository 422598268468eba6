//! Short ways to make ops.

use foldcheck_numbers::Bits;

use crate::{
    Attribute, Block, Constant, Op, OpDef, OpState, PropertyDef, Region, Rewriter, Type, Value,
};

/// An op that is being described. Its result types are inferred unless they are given.
#[must_use = "the op is made by `op`, `value` or `replacing`"]
pub struct NewOp<'r, 'a> {
    rewriter: &'r mut Rewriter<'a>,
    def: &'r OpDef,
    state: OpState,
    has_result_types: bool,
}

impl<'a> Rewriter<'a> {
    /// Starts to describe an op for the insertion point.
    pub fn new_op<'r>(&'r mut self, def: &'r OpDef, operands: &[Value]) -> NewOp<'r, 'a> {
        NewOp {
            state: self.context().state(def).operands(operands),
            rewriter: self,
            def,
            has_result_types: false,
        }
    }

    /// Makes an op with no attributes, and gives its first result.
    pub fn build(&mut self, def: &OpDef, operands: &[Value]) -> Value {
        self.new_op(def, operands).value()
    }

    /// Makes an op with one operand and one result of type `to`.
    pub fn cast(&mut self, def: &OpDef, operand: Value, to: Type) -> Value {
        self.new_op(def, &[operand]).results(&[to]).value()
    }

    /// Makes a constant that has been chosen.
    pub fn create_constant(&mut self, constant: Constant) -> Value {
        let op = self.create(constant.state(self.context()));
        self.result(op, 0)
    }

    /// Makes a constant as the dialect of the op being rewritten does, if it can.
    pub fn constant(&mut self, value: Attribute, ty: Type) -> Option<Value> {
        let constant = Constant::choose(self.context(), self.kind(self.origin), value, ty)?;
        Some(self.create_constant(constant))
    }

    /// Makes a constant with `bits` in every element. A dynamic shape has none.
    pub fn splat(&mut self, ty: Type, bits: Bits) -> Option<Value> {
        self.constant(self.context().try_splat(ty, bits)?, ty)
    }

    /// Makes a constant with an integer in every element, sign-extended or truncated to fit.
    pub fn int(&mut self, ty: Type, value: i64) -> Option<Value> {
        self.constant(self.context().try_int(ty, value)?, ty)
    }
}

impl NewOp<'_, '_> {
    /// Gives the result types.
    pub fn results(mut self, types: &[Type]) -> Self {
        self.state.result_types = types.into();
        self.has_result_types = true;
        self
    }

    /// Sets a property or other attribute by name, or leaves it out if `value` is `None`.
    pub fn attr(mut self, name: &str, value: impl Into<Option<Attribute>>) -> Self {
        let name = self.rewriter.context().ident(name);
        self.state.attributes.retain(|entry| entry.name != name);
        let entry = value.into().map(|value| crate::NamedAttr { name, value });
        self.state.attributes.extend(entry);
        self
    }

    /// Sets an enum property to a case or a set of flags.
    pub fn enumerated(self, property: &PropertyDef, value: u64) -> Self {
        let def = property.enum_def().expect("the property is an enum");
        let attr = self.rewriter.context().enum_attr(def, value);
        self.attr(property.name, attr)
    }

    /// Takes all the properties and other attributes of `op`, in place of any set so far.
    pub fn attrs_of(mut self, op: Op) -> Self {
        self.state.attributes = self.rewriter.attrs(op).into();
        self
    }

    /// Gives the successors.
    pub fn successors(mut self, blocks: &[Block]) -> Self {
        self.state.successors = blocks.into();
        self
    }

    /// Adds a region from [`Rewriter::create_region`].
    pub fn region(mut self, region: Region) -> Self {
        self.state.regions.push(region);
        self
    }

    /// Makes the op.
    ///
    /// # Panics
    /// If its result types were neither given nor can be inferred.
    pub fn op(mut self) -> Op {
        self.create()
    }

    /// What the op would be made from, for a caller that makes it some other way.
    pub fn state(mut self) -> OpState {
        self.take_state()
    }

    /// Makes the op, and gives its first result.
    pub fn value(mut self) -> Value {
        let op = self.create();
        self.rewriter.result(op, 0)
    }

    /// Makes the op and puts it in the place of `old`, whose result types it has unless others
    /// were given. It never declines; the result only lets a pattern end with it.
    pub fn replacing(mut self, old: Op) -> Option<()> {
        if !self.has_result_types {
            let types = self.rewriter.result_types(old);
            self = self.results(&types);
        }
        let op = self.create();
        let results: smallvec::SmallVec<[Value; 4]> = self.rewriter.results(op).collect();
        self.rewriter.replace(old, &results)
    }

    fn create(&mut self) -> Op {
        let state = self.take_state();
        self.rewriter.create(state)
    }

    fn take_state(&mut self) -> OpState {
        let empty = OpState::new(self.state.kind);
        let mut state = std::mem::replace(&mut self.state, empty);
        if !self.has_result_types {
            let types = self.rewriter.types_of(&state.operands);
            state.result_types = (self.def)
                .infer_result_types(self.rewriter.context(), &types, &state.attributes)
                .unwrap_or_else(|| panic!("`{}` needs its result types", self.def.name));
        }
        state
    }
}
