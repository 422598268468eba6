//! A tree of ops, held in arenas and reached through handles.
//!
//! A handle is never reused, so one that outlives its op can still be asked [`Module::is_erased`].

mod blocks;
mod clone;
mod create;
mod effects;
mod handles;
mod layout;
mod op_attributes;
mod ops;
mod snapshot;
mod uses;
mod walk;

use std::sync::Arc;

use cranelift_entity::PrimaryMap;
use cranelift_entity::packed_option::PackedOption;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::{Attribute, Context, Ident, OpKind, Position, Resource, Source, Span, Type, builtin};
pub use clone::CloneMap;
pub use create::OpState;
pub use handles::{Block, Op, Region, Use, Value, ValueOwner, ValueRange};
pub use layout::InsertPoint;
pub use snapshot::OpSnapshot;

#[derive(Clone)]
struct OpData {
    kind: OpKind,
    parent: PackedOption<Block>,
    previous: PackedOption<Op>,
    next: PackedOption<Op>,
    /// Grows along the block, with gaps for insertions.
    order: u64,
    first_operand: u32,
    operand_count: u32,
    first_result: u32,
    result_count: u32,
    /// A dictionary.
    attributes: Attribute,
    /// An index into `Module::extras`, where 0 is shared by the ops that have none.
    extra: u32,
    span: Span,
    is_erased: bool,
}

/// What most ops do not have.
#[derive(Clone, Default)]
struct OpExtra {
    regions: SmallVec<[Region; 2]>,
    successors: SmallVec<[Block; 2]>,
    /// For each successor, where this edge is among that block's predecessors.
    edge_positions: SmallVec<[u32; 2]>,
    /// The `<...>` of an op without a definition.
    properties: Option<Attribute>,
}

#[derive(Clone, Default)]
struct BlockData {
    parent: PackedOption<Region>,
    previous: PackedOption<Block>,
    next: PackedOption<Block>,
    first_op: PackedOption<Op>,
    last_op: PackedOption<Op>,
    arguments: SmallVec<[Value; 4]>,
    /// Each branch to this block, and the position of the block among its successors.
    predecessors: SmallVec<[(Op, u32); 2]>,
}

#[derive(Clone, Default)]
struct RegionData {
    parent: PackedOption<Op>,
    /// Its position among the regions of that op.
    index: u32,
    first_block: PackedOption<Block>,
    last_block: PackedOption<Block>,
}

#[derive(Clone)]
struct ValueData {
    ty: Type,
    owner: ValueOwner,
    first_use: PackedOption<Use>,
    /// Where its name is written in the source.
    name: Span,
}

#[derive(Clone)]
struct UseData {
    user: Op,
    previous: PackedOption<Use>,
    next: PackedOption<Use>,
}

/// A root op and everything inside it.
#[derive(Clone)]
pub struct Module {
    context: Arc<Context>,
    source: Option<Arc<Source>>,
    root: Op,
    ops: PrimaryMap<Op, OpData>,
    extras: Vec<OpExtra>,
    blocks: PrimaryMap<Block, BlockData>,
    regions: PrimaryMap<Region, RegionData>,
    values: PrimaryMap<Value, ValueData>,
    /// The value of each use. An op's operands lie side by side, so they read as a slice.
    operands: Vec<Value>,
    uses: PrimaryMap<Use, UseData>,
    /// The text of each `{-# ... #-}` section, which is printed back as it was read.
    pub(crate) file_metadata: Vec<Arc<str>>,
    pub(crate) resources: Vec<Resource>,
    /// Whether the text had properties, as that of any release after 16 does.
    pub(crate) has_properties: bool,
    /// The undeclared attributes that known ops in generic form had outside their properties.
    pub(crate) outside_properties: FxHashSet<(OpKind, Ident)>,
}

impl Module {
    /// An empty `builtin.module`.
    pub fn new(context: &Arc<Context>) -> Self {
        Self::with_source(context, None)
    }

    /// An empty `builtin.module` with the same context, source and resources, so that ops cloned
    /// into it keep their positions and names.
    pub fn empty_like(&self) -> Self {
        Self {
            file_metadata: self.file_metadata.clone(),
            resources: self.resources.clone(),
            has_properties: self.has_properties,
            outside_properties: self.outside_properties.clone(),
            ..Self::with_source(&self.context, self.source.clone())
        }
    }

    pub(crate) fn with_source(context: &Arc<Context>, source: Option<Arc<Source>>) -> Self {
        let mut module = Self {
            context: context.clone(),
            source,
            root: Op::from_u32(0),
            ops: PrimaryMap::new(),
            extras: vec![OpExtra::default()],
            blocks: PrimaryMap::new(),
            regions: PrimaryMap::new(),
            values: PrimaryMap::new(),
            operands: Vec::new(),
            uses: PrimaryMap::new(),
            file_metadata: Vec::new(),
            resources: Vec::new(),
            has_properties: false,
            outside_properties: FxHashSet::default(),
        };
        let region = module.create_region();
        module.append_new_block(region, &[]);
        module.root = module.create_op(context.state(&builtin::MODULE).region(region));
        module
    }

    /// Makes room for this many ops with one result and two operands each.
    pub(crate) fn reserve(&mut self, ops: usize) {
        self.ops.reserve(ops);
        self.values.reserve(ops);
        self.operands.reserve(2 * ops);
        self.uses.reserve(2 * ops);
    }

    /// The context that owns its types and attributes.
    #[inline]
    pub fn context(&self) -> &Arc<Context> {
        &self.context
    }

    /// The text that it was read from.
    pub fn source(&self) -> Option<&Arc<Source>> {
        self.source.as_ref()
    }

    /// The outermost op: a `builtin.module`, unless the file was read without an implicit one.
    pub fn root(&self) -> Op {
        self.root
    }

    /// Makes an op that is in no block the outermost one.
    pub(crate) fn set_root(&mut self, op: Op) {
        self.root = op;
    }

    /// The first block of the root, which holds the functions.
    ///
    /// # Panics
    /// If the root has no block, which cannot be so for a verified `builtin.module`.
    pub fn body(&self) -> Block {
        self.regions(self.root)
            .first()
            .and_then(|&region| self.entry_block(region))
            .expect("the root op has a block")
    }

    /// One more than the largest index of any op, for sizing side tables.
    pub fn op_capacity(&self) -> usize {
        self.ops.len()
    }

    /// One more than the largest index of any value.
    pub fn value_capacity(&self) -> usize {
        self.values.len()
    }

    /// Where an op is written. One that a rewrite made has no place, nor has an implicit module.
    pub fn position(&self, op: Op) -> Option<Position> {
        let span = self.span(op);
        let source = self.source.as_ref().filter(|_| span != Span::NONE)?;
        Some(source.position(span))
    }

    fn text_at(&self, span: Span) -> Option<&str> {
        self.source
            .as_ref()
            .filter(|_| span != Span::NONE)
            .map(|source| source.slice(span))
    }

    #[inline]
    fn extra(&self, op: Op) -> &OpExtra {
        &self.extras[self.ops[op].extra as usize]
    }

    fn extra_mut(&mut self, op: Op) -> &mut OpExtra {
        if self.ops[op].extra == 0 {
            self.ops[op].extra = self.extras.len() as u32;
            self.extras.push(OpExtra::default());
        }
        &mut self.extras[self.ops[op].extra as usize]
    }
}
