//! One case of a pattern: its ops at one choice of types and flags.
//!
//! The match, the native calls and the rewrite all go into one block, each op marked with the side
//! that it belongs to. The functions to compare are copied out of that block.

mod build;
mod calls;
mod choices;
mod numbers;
mod unknowns;

use foldcheck_dialects::{arith, complex, func, ub};
use foldcheck_ir::{Block, CloneMap, InsertPoint, Module, Op, OpDef, Type, TypeKind, Value};

use super::pattern::AttrId;
pub(super) use build::{Builder, RuleContext};
pub(super) use choices::Choices;
pub(super) use numbers::parse_constant;
pub(super) use unknowns::register;

/// Why there is no case to check.
pub(super) enum NoCase {
    /// The pattern does not apply with these types and flags.
    NoMatch,
    /// A function of the semantics file does not serve these types.
    LeftOut(String),
    Unsupported(String),
    /// The rewrite makes IR that does not verify.
    Invalid(String),
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Side {
    Before,
    After,
    Both,
}

pub(super) struct Case {
    pub module: Module,
    /// Its arguments are the pattern's inputs.
    block: Block,
    ops: Vec<(Op, Side)>,
    /// The constants that are left unknown, in the order of their ops.
    pub constants: Vec<(AttrId, Type)>,
    root_results: Vec<Value>,
    /// What replaces them, or why the rewrite is invalid.
    replacement: Result<Vec<Value>, String>,
    /// The results of the other matched ops, which the rest of a program may use too.
    inner_results: Vec<Value>,
    /// The position in `ops`, and the name, of each native function that might have UB.
    pub risky_calls: Vec<(usize, String)>,
}

/// What the functions of a case return. Each shows more than the one before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Returns {
    Root,
    /// The results of every matched op.
    Matched,
    /// Those results with each float as its bits. The checker may let one returned NaN pass for
    /// another, but the users of a rule's root can tell them apart.
    Bits,
}

impl Case {
    /// The program before and after the rewrite, or why the rewrite is invalid.
    pub fn rewrite(&mut self, returns: Returns) -> Result<[Op; 2], String> {
        let inner = match returns {
            Returns::Root => Vec::new(),
            _ => self.inner_results.clone(),
        };
        let sides = [
            ("src", Side::After, self.root_results.clone()),
            ("tgt", Side::Before, self.replacement.clone()?),
        ];
        Ok(sides.map(|(name, other, results)| {
            let mut ops = self.ops_without(other, self.ops.len());
            let mut returned = [&results[..], &inner].concat();
            if returns == Returns::Bits {
                let bits = returned
                    .iter()
                    .flat_map(|&value| self.bits_of(value, &mut ops));
                returned = bits.collect();
            }
            self.function(name, ops, &returned)
        }))
    }

    /// Values that hold the bits of `value` and are not floats. Adds the ops for them to `ops`.
    fn bits_of(&mut self, value: Value, ops: &mut Vec<Op>) -> Vec<Value> {
        let (context, ty) = (self.module.context().clone(), self.module.value_type(value));
        let mut convert = |def: &OpDef, to| {
            let state = context.state(def).operands(&[value]).results(&[to]);
            let op = self
                .module
                .create_op_at(InsertPoint::End(self.block), state);
            ops.push(op);
            self.module.result(op, 0)
        };
        match (
            context.type_kind(ty),
            context.float_format(context.element_type(ty)),
        ) {
            (&TypeKind::Complex(part), _) if context.float_format(part).is_some() => {
                let parts = [&complex::RE, &complex::IM].map(|def| convert(def, part));
                parts.map(|part| self.bits_of(part, ops)).concat()
            }
            (TypeKind::MemRef { .. }, _) | (_, None) => vec![value],
            (_, Some(format)) => {
                let bits = context.with_element_type(ty, context.int_type(format.width()));
                vec![convert(&arith::BITCAST, bits)]
            }
        }
    }

    /// Erases what the rewrite left unused in `after`, which would only be in a reader's way.
    pub fn tidy(&mut self, after: Op) {
        let ops: Vec<Op> = self.module.child_ops(after).collect();
        for &op in ops.iter().rev() {
            if self.module.is_trivially_dead(op) && self.module.is_speculatable(op) {
                self.module.erase_op(op);
            }
        }
    }

    /// A pair that is refuted if the pattern ever applies to a program without UB.
    pub fn never_applies(&mut self) -> [Op; 2] {
        let before = self.function(
            "applies",
            self.ops_without(Side::After, self.ops.len()),
            &[],
        );
        let after = self.function("fails", Vec::new(), &[]);
        let returns = self
            .module
            .child_ops(after)
            .last()
            .expect("it has a terminator");
        let unreachable = self.module.context().state(&ub::UNREACHABLE);
        self.module
            .create_op_at(InsertPoint::Before(returns), unreachable);
        self.module.erase_op(returns);
        [before, after]
    }

    /// A pair that is refuted if the call at this position can have UB.
    pub fn call_is_defined(&mut self, position: usize) -> [Op; 2] {
        [position, position + 1].map(|end| {
            self.function(
                &format!("first_{end}_ops_of_{position}"),
                self.ops_without(Side::After, end),
                &[],
            )
        })
    }

    fn ops_without(&self, other: Side, end: usize) -> Vec<Op> {
        self.ops[..end]
            .iter()
            .filter(|&&(_, side)| side != other)
            .map(|&(op, _)| op)
            .collect()
    }

    /// A function of copies of `ops`.
    fn function(&mut self, name: &str, ops: Vec<Op>, returned: &[Value]) -> Op {
        let inputs = self.module.block_arguments(self.block).to_vec();
        let parameters = self.module.types_of(&inputs);
        func::build(&mut self.module, name, &parameters, |module, entry| {
            let mut map = CloneMap::default();
            map.values
                .extend(inputs.iter().zip(module.block_arguments(entry)));
            for op in ops {
                let copy = module.clone_op(op, &mut map);
                module.insert_op(copy, InsertPoint::End(entry));
            }
            returned.iter().map(|value| map.values[value]).collect()
        })
    }
}
