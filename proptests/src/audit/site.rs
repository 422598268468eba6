//! One use of an op, copied out of the program that it was found in.

use foldcheck_dialects::func;
use foldcheck_ir::{Block, CloneMap, InsertPoint, Module, Op, Trait, Value};

#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub module: &'a Module,
    pub op: Op,
}

/// Which of the ops that make its operands go with it. Other values become arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Surroundings {
    Nothing,
    Constants,
    Everything,
}

/// The body of a function that is being written about a site.
pub(super) struct Body<'a> {
    site: Site<'a>,
    module: &'a mut Module,
    block: Block,
    surroundings: Surroundings,
    map: CloneMap,
}

impl Site<'_> {
    /// Adds a function to `module`. `write` gets values for the op's operands, and gives the results.
    pub fn function(
        self,
        module: &mut Module,
        name: &str,
        surroundings: Surroundings,
        write: impl FnOnce(&mut Body<'_>, Vec<Value>) -> Vec<Value>,
    ) -> Op {
        func::build(module, name, &[], |module, block| {
            let mut body = Body {
                site: self,
                module,
                block,
                surroundings,
                map: CloneMap::default(),
            };
            body.import_captures(self.op);
            let operands =
                self.module
                    .operands(self.op)
                    .iter()
                    .map(|&operand| match surroundings {
                        // Even an operand that is repeated here need not be elsewhere.
                        Surroundings::Nothing => body
                            .module
                            .add_block_argument(block, self.module.value_type(operand)),
                        _ => body.import(operand),
                    });
            let operands = operands.collect();
            write(&mut body, operands)
        })
    }
}

impl Body<'_> {
    /// Adds a copy of the op, on these operands, and gives its results.
    pub fn apply(&mut self, operands: &[Value]) -> Vec<Value> {
        let mut map = self.map.clone();
        for (&old, &new) in self.site.module.operands(self.site.op).iter().zip(operands) {
            map.values.entry(old).or_insert(new);
        }
        let copy = self
            .module
            .clone_op_from(self.site.module, self.site.op, &mut map);
        self.module.set_operands(copy, operands);
        self.module.insert_op(copy, InsertPoint::End(self.block));
        self.module.results(copy).collect()
    }

    /// Imports what the regions of `op` use from outside it.
    fn import_captures(&mut self, op: Op) {
        let source = self.site.module;
        for &value in source.walk(op).skip(1).flat_map(|op| source.operands(op)) {
            if !source.is_defined_in(op, value) {
                self.import(value);
            }
        }
    }

    fn import(&mut self, value: Value) -> Value {
        if let Some(&copy) = self.map.values.get(&value) {
            return copy;
        }
        let source = self.site.module;
        let goes_along = |&producer: &Op| match self.surroundings {
            Surroundings::Nothing => false,
            Surroundings::Constants => source.has_trait(producer, Trait::ConstantLike),
            Surroundings::Everything => {
                source.regions(producer).is_empty() && source.callee(producer).is_none()
            }
        };
        let Some(producer) = source.defining_op(value).filter(goes_along) else {
            let argument = self
                .module
                .add_block_argument(self.block, source.value_type(value));
            return *self.map.values.entry(value).or_insert(argument);
        };
        for &operand in source.operands(producer) {
            self.import(operand);
        }
        let copy = self.module.clone_op_from(source, producer, &mut self.map);
        self.module.insert_op(copy, InsertPoint::End(self.block));
        self.map.values[&value]
    }
}
