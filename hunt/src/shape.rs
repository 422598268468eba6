//! What a reduced program looks like, for recognising its cause in other programs.
//!
//! The reducer has tried to remove every op, flag and odd type, so what is left matters. A shape
//! keeps those, and forgets the values of constants and the widths of ordinary integers.

use foldcheck_generate::specimen::{Specimen, is_significant};
use foldcheck_ir::{AttrKind, Context, Module, Op, Trait, Type, Value};

/// How many ops deep a value is searched for anything but constants.
const MAX_FOLD_DEPTH: usize = 3;

/// How closely a function must resemble a shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Similarity {
    /// It has the same ops, wired the same way, and no constant where the shape has none.
    Constants,
    /// It has the same ops, wired the same way.
    Wiring,
    /// It has the same ops somewhere.
    Ops,
    /// It has the last op, with the same unusual types, and a constant operand if that has one.
    LastOpAndInputs,
    /// It has the last op.
    LastOp,
}

/// The ops of a program. It refers to no context, so it outlives the program.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    nodes: Vec<Node>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Node {
    name: String,
    /// Whether it is control flow or a store, of which the operands say little.
    is_statement: bool,
    /// Each flag or enum property, with its value.
    settings: Vec<(&'static str, u64)>,
    types: Vec<TypeClass>,
    operands: Vec<Operand>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Operand {
    Any,
    Number,
    Node(usize),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum TypeClass {
    Any,
    Width(u32),
    Index,
    Shaped,
    RankZero,
    TinyFloat,
    WideFloat,
}

impl TypeClass {
    fn of(context: &Context, ty: Type) -> Self {
        let element = context.element_type(ty);
        if Self::RankZero.admits(context, ty) {
            return Self::RankZero;
        }
        let classes = [
            Self::Width(0),
            Self::Width(1),
            Self::Index,
            Self::TinyFloat,
            Self::WideFloat,
        ];
        let of_element = classes
            .into_iter()
            .find(|class| class.admits(context, element));
        of_element.unwrap_or(if context.is_shaped(ty) {
            Self::Shaped
        } else {
            Self::Any
        })
    }

    fn admits(self, context: &Context, ty: Type) -> bool {
        let element = context.element_type(ty);
        match self {
            Self::Any => true,
            Self::Width(width) => context.int_width(element) == Some(width),
            Self::Index => element == Type::INDEX,
            Self::Shaped => context.is_shaped(ty),
            Self::RankZero => context.shape(ty).is_some_and(<[i64]>::is_empty),
            Self::WideFloat => context
                .float_format(element)
                .is_some_and(|f| f.width() > 64),
            Self::TinyFloat => context
                .float_format(element)
                .is_some_and(|f| f.width() <= 8),
        }
    }
}

impl Shape {
    pub fn of(specimen: &Specimen) -> Self {
        let module = &specimen.module;
        let is_node = |&op: &Op| {
            is_significant(module, op) || module.results(op).any(|value| !is_number(module, value))
        };
        let ops: Vec<Op> = specimen.ops().into_iter().filter(is_node).collect();
        Self::of_ops(module, &ops)
    }

    pub fn of_ops(module: &Module, ops: &[Op]) -> Self {
        let operand = |position: usize, value: Value| {
            // Only earlier ops, so that matching ends even in a graph region.
            let earlier = ops[..position]
                .iter()
                .position(|&op| module.defining_op(value) == Some(op));
            match earlier {
                Some(node) => Operand::Node(node),
                None if is_number(module, value) => Operand::Number,
                None => Operand::Any,
            }
        };
        let nodes = ops.iter().enumerate().map(|(position, &op)| Node {
            name: module.op_name(op).to_owned(),
            is_statement: !module.regions(op).is_empty()
                || !module.successors(op).is_empty()
                || module.results(op).is_empty(),
            settings: settings(module, op).collect(),
            types: types(module, op)
                .map(|ty| TypeClass::of(module.context(), ty))
                .collect(),
            operands: module
                .operands(op)
                .iter()
                .map(|&value| operand(position, value))
                .collect(),
        });
        Self {
            nodes: nodes.collect(),
        }
    }

    /// An empty shape is in every program.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// Whether it says so little that a program may have it, and fail for another reason.
    pub fn is_broad(&self) -> bool {
        let mut operands = self.nodes.iter().flat_map(|node| &node.operands);
        self.nodes.iter().any(|node| node.is_statement)
            || operands.all(|&operand| operand == Operand::Any)
    }

    /// Whether `function` has this shape somewhere in it.
    pub fn is_in(&self, module: &Module, function: Op, similarity: Similarity) -> bool {
        let mut nodes = self.nodes.iter().rev();
        let has = |node: &Node, fits: &dyn Fn(Op) -> bool| {
            let kind = module.context().registry().kind_named(&node.name);
            module
                .walk(function)
                .any(|op| Some(module.kind(op)) == kind && fits(op))
        };
        let has_typed = |node: &Node| has(node, &|op| node.has_types_of(module, op));
        match similarity {
            Similarity::Constants => nodes.all(|node| {
                has(node, &|op| {
                    self.fits(node, module, op) && !node.has_fewer_constants(module, op)
                })
            }),
            Similarity::Wiring => nodes.all(|node| has(node, &|op| self.fits(node, module, op))),
            Similarity::Ops => nodes.all(has_typed),
            Similarity::LastOpAndInputs => nodes
                .take(1)
                .all(|node| has(node, &|op| self.has_inputs_of(node, module, op))),
            Similarity::LastOp => nodes.take(1).all(|node| has(node, &|_| true)),
        }
    }

    fn has_inputs_of(&self, node: &Node, module: &Module, op: Op) -> bool {
        let is_constant = |operand: &Operand| match *operand {
            Operand::Any => false,
            Operand::Number => true,
            Operand::Node(source) => self.nodes[source].operands.is_empty(),
        };
        let has_class =
            |class: &TypeClass| types(module, op).any(|ty| class.admits(module.context(), ty));
        let mut operands = module.operands(op).iter();
        node.types.iter().all(has_class)
            && (!node.operands.iter().any(is_constant)
                || operands.any(|&value| may_fold(module, value, MAX_FOLD_DEPTH)))
    }

    fn fits(&self, node: &Node, module: &Module, op: Op) -> bool {
        let has_setting = |&(name, wanted): &(&str, u64)| {
            settings(module, op).any(|(other, value)| {
                let are_flags = module
                    .attr(op, other)
                    .is_some_and(|attr| is_flags(module, attr));
                other == name && (value == wanted || are_flags && value & wanted == wanted)
            })
        };
        let operand_fits = |(operand, &value): (&Operand, &Value)| match *operand {
            Operand::Any => true,
            Operand::Number => is_number(module, value),
            Operand::Node(node) => {
                let source = module.defining_op(value);
                source.is_some_and(|source| self.fits(&self.nodes[node], module, source))
            }
        };
        module.op_name(op) == node.name
            && node.has_types_of(module, op)
            && node.settings.iter().all(has_setting)
            && node
                .operands
                .iter()
                .zip(module.operands(op))
                .all(operand_fits)
    }
}

impl Node {
    fn has_fewer_constants(&self, module: &Module, op: Op) -> bool {
        let mut pairs = self.operands.iter().zip(module.operands(op));
        pairs.any(|(&own, &value)| own == Operand::Any && is_number(module, value))
    }

    fn has_types_of(&self, module: &Module, op: Op) -> bool {
        let mut pairs = self.types.iter().zip(types(module, op));
        pairs.all(|(class, ty)| class.admits(module.context(), ty))
    }
}

fn types(module: &Module, op: Op) -> impl Iterator<Item = Type> {
    let values = module
        .operands(op)
        .iter()
        .copied()
        .chain(module.results(op));
    values.map(|value| module.value_type(value))
}

fn is_number(module: &Module, value: Value) -> bool {
    let constant = module.constant_value(value);
    constant.is_some_and(|attr| module.context().as_elements(attr).is_some())
}

/// Whether a value is a constant, or is computed from nothing else.
fn may_fold(module: &Module, value: Value, depth: usize) -> bool {
    module.defining_op(value).is_some_and(|op| {
        let mut operands = module.operands(op).iter();
        operands.all(|&operand| depth > 0 && may_fold(module, operand, depth - 1))
    })
}

fn is_flags(module: &Module, attr: foldcheck_ir::Attribute) -> bool {
    matches!(module.context().attr_kind(attr), AttrKind::Enum { def, .. } if def.separator.is_some())
}

fn settings(module: &Module, op: Op) -> impl Iterator<Item = (&'static str, u64)> {
    let def = module
        .def(op)
        .filter(|_| !module.has_trait(op, Trait::ConstantLike));
    let properties = def.into_iter().flat_map(|def| def.properties.iter());
    properties.filter_map(move |property| {
        let value = match module.attr(op, property.name)? {
            foldcheck_ir::Attribute::UNIT => 1,
            attr => property.enum_def().and(module.context().as_enum(attr))?,
        };
        Some((property.name, value))
    })
}
