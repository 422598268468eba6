//! Copying an op, with everything inside it.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::{Block, InsertPoint, Module, Op, OpState, Region, SYMBOL_NAME, Span, Value, Values};

/// What each value and block becomes in a copy. Cloning adds an entry for each one it copies.
#[derive(Clone, Default, Debug)]
pub struct CloneMap {
    pub values: FxHashMap<Value, Value>,
    pub blocks: FxHashMap<Block, Block>,
}

impl Module {
    /// Copies an op. The copy is in no block. Values and blocks from outside it stay as they are,
    /// unless `map` has them.
    pub fn clone_op(&mut self, op: Op, map: &mut CloneMap) -> Op {
        Cloner {
            target: self,
            foreign: None,
            map,
            copies: Vec::new(),
        }
        .run(op)
    }

    /// Copies an op of another module in the same context. The copy is in no block. It keeps its
    /// positions and names if both modules have the same source.
    ///
    /// # Panics
    /// If the op uses a value or block from outside it that `map` lacks.
    pub fn clone_op_from(&mut self, other: &Module, op: Op, map: &mut CloneMap) -> Op {
        assert!(
            Arc::ptr_eq(&self.context, &other.context),
            "the modules have different contexts"
        );
        Cloner {
            target: self,
            foreign: Some(other),
            map,
            copies: Vec::new(),
        }
        .run(op)
    }

    /// Copies a symbol of another module to the end of this one, under a new name.
    pub fn import_as(&mut self, other: &Module, symbol: Op, name: &str) -> Op {
        let copy = self.clone_op_from(other, symbol, &mut CloneMap::default());
        self.set_attr(copy, SYMBOL_NAME, self.context.string_attr(name));
        self.insert_op(copy, InsertPoint::End(self.body()));
        copy
    }
}

struct Cloner<'a> {
    target: &'a mut Module,
    foreign: Option<&'a Module>,
    map: &'a mut CloneMap,
    /// Each original with its copy. Operands come last, since a use may precede its definition.
    copies: Vec<(Op, Op)>,
}

impl Cloner<'_> {
    fn origin(&self) -> &Module {
        self.foreign.unwrap_or(self.target)
    }

    fn carried(&self, span: Span) -> Span {
        let source_of = |module: &Module| module.source().map(Arc::as_ptr);
        if source_of(self.origin()) == source_of(self.target) {
            span
        } else {
            Span::NONE
        }
    }

    fn run(mut self, root: Op) -> Op {
        let root_copy = self.copy_op(root);
        for (op, copy) in std::mem::take(&mut self.copies) {
            let (origin, map) = (self.origin(), &*self.map);
            let value = |value| self.mapped(&map.values, value);
            let block = |block| self.mapped(&map.blocks, block);
            let operands: Values = origin.operands(op).iter().map(value).collect();
            let successors: Vec<Block> = origin.successors(op).iter().map(block).collect();
            self.target.set_operands(copy, &operands);
            if !successors.is_empty() {
                self.target.set_successors(copy, &successors);
            }
        }
        root_copy
    }

    fn mapped<T: Copy + Eq + std::hash::Hash>(&self, map: &FxHashMap<T, T>, original: &T) -> T {
        *map.get(original).unwrap_or_else(|| {
            assert!(
                self.foreign.is_none(),
                "the op refers to something outside it that is not mapped"
            );
            original
        })
    }

    fn copy_op(&mut self, op: Op) -> Op {
        let origin = self.origin();
        let mut state = OpState::new(origin.kind(op)).at(self.carried(origin.span(op)));
        state.result_types = origin.result_types(op);
        state.unknown_properties = origin.unknown_properties(op);
        state.regions = origin.regions(op).into();
        for region in &mut state.regions {
            *region = self.copy_region(*region);
        }
        let copy = self
            .target
            .create_with_dictionary(&state, self.origin().attr_dictionary(op));
        for (result, new) in self.origin().results(op).zip(self.target.results(copy)) {
            self.pair_values(result, new);
        }
        self.copies.push((op, copy));
        copy
    }

    fn copy_region(&mut self, region: Region) -> Region {
        let new_region = self.target.create_region();
        let mut next_block = self.origin().entry_block(region);
        while let Some(block) = next_block {
            let new_block = self.target.append_new_block(new_region, &[]);
            self.map.blocks.insert(block, new_block);
            for index in 0..self.origin().block_arguments(block).len() {
                let argument = self.origin().block_arguments(block)[index];
                let new = self
                    .target
                    .add_block_argument(new_block, self.origin().value_type(argument));
                self.pair_values(argument, new);
            }
            let mut next_op = self.origin().first_op(block);
            while let Some(op) = next_op {
                let copy = self.copy_op(op);
                self.target.insert_op(copy, InsertPoint::End(new_block));
                next_op = self.origin().next_op(op);
            }
            next_block = self.origin().next_block(block);
        }
        new_region
    }

    fn pair_values(&mut self, original: Value, copy: Value) {
        self.target
            .set_value_name(copy, self.carried(self.origin().values[original].name));
        self.map.values.insert(original, copy);
    }
}
