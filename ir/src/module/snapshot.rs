//! Remembering an op's own state, to notice a change or to undo it.

use smallvec::SmallVec;

use crate::{Attribute, Block, Module, Op, Region, Types, Value};

/// All that can change in one op, apart from its place and the ops inside it.
#[derive(Clone, PartialEq, Eq, Debug)]
pub struct OpSnapshot {
    operands: SmallVec<[Value; 4]>,
    result_types: Types,
    attributes: Attribute,
    successors: SmallVec<[Block; 2]>,
    regions: SmallVec<[Region; 2]>,
    is_erased: bool,
}

impl Module {
    /// The state of an op. It serves as its fingerprint.
    pub fn snapshot(&self, op: Op) -> OpSnapshot {
        OpSnapshot {
            operands: self.operands(op).into(),
            result_types: self.result_types(op),
            attributes: self.attr_dictionary(op),
            successors: self.successors(op).into(),
            regions: self.regions(op).into(),
            is_erased: self.is_erased(op),
        }
    }

    pub(crate) fn restore(&mut self, op: Op, snapshot: &OpSnapshot) {
        self.set_operands(op, &snapshot.operands);
        for (result, &ty) in self.results(op).zip(&snapshot.result_types) {
            self.set_value_type(result, ty);
        }
        if self.successors(op) != &snapshot.successors[..] {
            self.set_successors(op, &snapshot.successors);
        }
        if self.regions(op) != &snapshot.regions[..] {
            self.extra_mut(op).regions.clone_from(&snapshot.regions);
            self.renumber_regions(op);
        }
        self.ops[op].attributes = snapshot.attributes;
        self.ops[op].is_erased = snapshot.is_erased;
    }

    /// Erases an op but not those inside it, which may be about to move back out.
    pub(crate) fn erase_op_alone(&mut self, op: Op) {
        self.drop_references(op);
        self.detach_op(op);
        self.ops[op].is_erased = true;
    }
}
