//! Making and erasing ops.

use smallvec::SmallVec;

use super::{OpData, ValueData};
use crate::{
    Attribute, Block, InsertPoint, Module, NamedAttr, NamedAttrs, Op, OpKind, Region, Span, Type,
    Types, Value, ValueOwner,
};

/// Everything that an op is made from.
#[derive(Clone, Debug)]
pub struct OpState {
    pub kind: OpKind,
    pub operands: SmallVec<[Value; 4]>,
    pub result_types: Types,
    /// Properties and other attributes alike, with distinct names, in any order.
    pub attributes: NamedAttrs,
    pub successors: SmallVec<[Block; 2]>,
    /// Regions that belong to no op yet.
    pub regions: SmallVec<[Region; 2]>,
    /// The `<...>` of an op without a definition.
    pub unknown_properties: Option<Attribute>,
    pub span: Span,
}

impl OpState {
    /// An op of this kind with nothing in it.
    pub fn new(kind: OpKind) -> Self {
        Self {
            kind,
            operands: SmallVec::new(),
            result_types: SmallVec::new(),
            attributes: SmallVec::new(),
            successors: SmallVec::new(),
            regions: SmallVec::new(),
            unknown_properties: None,
            span: Span::NONE,
        }
    }

    /// Adds operands.
    pub fn operands(mut self, operands: &[Value]) -> Self {
        self.operands.extend_from_slice(operands);
        self
    }

    /// Adds results.
    pub fn results(mut self, types: &[Type]) -> Self {
        self.result_types.extend_from_slice(types);
        self
    }

    /// Adds properties or other attributes.
    pub fn attributes(mut self, attributes: &[NamedAttr]) -> Self {
        self.attributes.extend_from_slice(attributes);
        self
    }

    /// Adds successors.
    pub fn successors(mut self, successors: &[Block]) -> Self {
        self.successors.extend_from_slice(successors);
        self
    }

    /// Adds a region.
    pub fn region(mut self, region: Region) -> Self {
        self.regions.push(region);
        self
    }

    /// Sets the source position.
    pub fn at(mut self, span: Span) -> Self {
        self.span = span;
        self
    }
}

impl Module {
    /// Makes an op that is in no block yet.
    pub fn create_op(&mut self, state: OpState) -> Op {
        let attributes = self.normalised_dictionary(state.kind, &state.attributes);
        self.create_with_dictionary(&state, attributes)
    }

    /// An op like `op`, without its regions, successors and position.
    pub fn state_like(&self, op: Op) -> OpState {
        let state = OpState::new(self.kind(op)).attributes(self.attrs(op));
        state
            .operands(self.operands(op))
            .results(&self.result_types(op))
    }

    /// Makes an op and inserts it.
    pub fn create_op_at(&mut self, point: InsertPoint, state: OpState) -> Op {
        let op = self.create_op(state);
        self.insert_op(op, point);
        op
    }

    /// Makes an op, inserts it, and gives its first result.
    pub fn create_value_at(&mut self, point: InsertPoint, state: OpState) -> Value {
        let op = self.create_op_at(point, state);
        self.result(op, 0)
    }

    pub(super) fn create_with_dictionary(&mut self, state: &OpState, attributes: Attribute) -> Op {
        self.context.registry().load_dialect_of(state.kind);
        let op = self.ops.push(OpData {
            kind: state.kind,
            parent: None.into(),
            previous: None.into(),
            next: None.into(),
            order: 0,
            first_operand: 0,
            operand_count: 0,
            first_result: self.values.len() as u32,
            result_count: state.result_types.len() as u32,
            attributes,
            extra: 0,
            span: state.span,
            is_erased: false,
        });
        for (index, &ty) in (0..).zip(&state.result_types) {
            self.create_value(ty, ValueOwner::Result(op, index));
        }
        self.set_operands(op, &state.operands);
        for &region in &state.regions {
            assert!(
                self.regions[region].parent.is_none(),
                "{region} already belongs to an op"
            );
            self.regions[region].parent = op.into();
            self.extra_mut(op).regions.push(region);
        }
        self.renumber_regions(op);
        if !state.successors.is_empty() {
            self.set_successors(op, &state.successors);
        }
        if state.unknown_properties.is_some() {
            self.extra_mut(op).properties = state.unknown_properties;
        }
        op
    }

    pub(super) fn create_value(&mut self, ty: Type, owner: ValueOwner) -> Value {
        self.values.push(ValueData {
            ty,
            owner,
            first_use: None.into(),
            name: Span::NONE,
        })
    }

    /// A value for the parser to use until it reaches the real definition.
    pub(crate) fn create_stand_in(&mut self, ty: Type) -> Value {
        self.create_value(ty, ValueOwner::Result(self.root, 0))
    }

    /// Erases an op and everything inside it.
    ///
    /// # Panics
    /// If another op still uses one of its results.
    pub fn erase_op(&mut self, op: Op) {
        self.erase_op_unchecked(op);
        assert!(
            !self.has_used_results(op),
            "erased `{}` while its results were in use",
            self.op_name(op)
        );
    }

    /// Erases an op whose remaining users are about to be erased too.
    pub fn erase_op_unchecked(&mut self, op: Op) {
        let mut next = Some(op);
        while let Some(doomed) = next {
            next = self.next_in_walk(doomed, op);
            self.drop_references(doomed);
            self.ops[doomed].is_erased = true;
        }
        self.detach_op(op);
    }

    /// Removes all the operands and successors of an op.
    pub(crate) fn drop_references(&mut self, op: Op) {
        self.set_operands(op, &[]);
        if !self.successors(op).is_empty() {
            self.set_successors(op, &[]);
        }
    }
}
