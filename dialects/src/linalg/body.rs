//! The bodies of the named ops, as expressions over scalar ops.
//!
//! The custom form of a named op has no region, so the parser builds one from here. The generic
//! form has the region that some tool made. That one is run only if it is the same expression, so
//! a named op never takes its meaning from the tool under test.

use std::cmp::Ordering;

use foldcheck_ir::{
    Attribute, Block, Context, EnumDef, EnumStorage, InsertPoint, Module, NamedAttr, Op, OpState,
    Span, Type, TypeKind, Value,
};
use rustc_hash::FxHashSet;

use super::YIELD;
use super::table::{CAST, KIND};
use crate::arith::{CONSTANT, FAST_MATH};

/// What `linalg.elementwise` can compute. LLVM has added those from `sin` on since release 22.
#[rustfmt::skip]
pub(super) const FUNCTIONS: EnumDef = EnumDef::cases(
    "linalg.elementwise_kind",
    EnumStorage::Bracketed,
    &[
        ("exp", 0), ("log", 1), ("abs", 2), ("ceil", 3), ("floor", 4), ("negf", 5),
        ("reciprocal", 6), ("round", 7), ("sqrt", 8), ("rsqrt", 9), ("square", 10), ("tanh", 11),
        ("erf", 12), ("add", 13), ("sub", 14), ("mul", 15), ("div", 16), ("div_unsigned", 17),
        ("max_signed", 18), ("min_signed", 19), ("max_unsigned", 20), ("min_unsigned", 21),
        ("powf", 22), ("select", 23), ("sin", 24), ("cos", 25), ("tan", 26), ("acos", 27),
        ("acosh", 28), ("asin", 29), ("asinh", 30), ("atan", 31), ("atanh", 32), ("log10", 33),
        ("log1p", 34), ("log2", 35),
    ],
);

/// Each function of two operands, and its op on floats, complex numbers, `i1` and other integers.
#[rustfmt::skip]
const BINARY: &[(&str, [&str; 4])] = &[
    ("add", ["arith.addf", "complex.add", "arith.ori", "arith.addi"]),
    ("sub", ["arith.subf", "complex.sub", "", "arith.subi"]),
    ("mul", ["arith.mulf", "complex.mul", "arith.andi", "arith.muli"]),
    ("div", ["arith.divf", "complex.div", "", "arith.divsi"]),
    ("div_unsigned", ["", "", "", "arith.divui"]),
    ("max_signed", ["arith.maximumf", "", "arith.maxsi", "arith.maxsi"]),
    ("min_signed", ["arith.minimumf", "", "arith.minsi", "arith.minsi"]),
    ("max_unsigned", ["arith.maximumf", "", "arith.maxui", "arith.maxui"]),
    ("min_unsigned", ["arith.minimumf", "", "arith.minui", "arith.minui"]),
    ("powf", ["math.powf", "", "", ""]),
];

/// What a named op computes from one element of each operand.
#[derive(Clone, Copy)]
pub(super) enum Payload {
    /// The input, as it is.
    Move,
    /// The input, cast to the output's type.
    Cast,
    /// One of [`FUNCTIONS`], of the inputs.
    Function(&'static str),
    /// The function that the op's `kind` names.
    FunctionOfKind,
    /// `output + lhs * rhs`, with both inputs cast first.
    MultiplyAdd,
    /// The same, once its zero point is subtracted from each input.
    Quantized,
    /// One of [`FUNCTIONS`], of the output and the cast input. The window gives only its shape.
    Pool(&'static str),
}

#[derive(Clone)]
pub(super) struct Expression {
    node: Node,
    ty: Type,
}

#[derive(Clone)]
enum Node {
    Argument(usize),
    Constant(Attribute),
    Op(String, Vec<Expression>),
}

impl Payload {
    /// The body for elements of these types, or `None` if the op does not take them.
    pub fn expression(
        self,
        context: &Context,
        types: &[Type],
        attributes: &[NamedAttr],
    ) -> Option<Expression> {
        let case = |name| context.as_enum(context.find_attr(attributes, name)?);
        let argument = |(position, &ty)| Expression {
            node: Node::Argument(position),
            ty,
        };
        let mut inputs = Vec::from_iter(types.iter().enumerate().map(argument));
        let output = inputs.pop()?;
        let is_unsigned = match self {
            Self::Pool(function) => function.ends_with("unsigned"),
            _ => case(CAST.name) == Some(1),
        };
        let cast = |input: &Expression| input.clone().cast(context, output.ty, is_unsigned);
        let binary = |function, lhs, rhs| apply(context, function, vec![lhs, rhs]);
        let multiply_add = |lhs, rhs| binary("add", output.clone(), binary("mul", lhs, rhs)?);
        let shifted = |input, zero_point| binary("sub", cast(input)?, cast(zero_point)?);
        match (self, &inputs[..]) {
            (Self::Move, [input]) => Some(input.clone()),
            (Self::Cast, [input]) => cast(input),
            (Self::Function(function), _) => apply(context, function, inputs.clone()),
            (Self::FunctionOfKind, _) => {
                let function = FUNCTIONS.keyword_of(case(KIND.name)?)?;
                apply(context, function, inputs.clone())
            }
            (Self::MultiplyAdd, [lhs, rhs]) => multiply_add(cast(lhs)?, cast(rhs)?),
            (Self::Quantized, [lhs, rhs, lhs_zero, rhs_zero]) => {
                multiply_add(shifted(lhs, lhs_zero)?, shifted(rhs, rhs_zero)?)
            }
            (Self::Pool(function), [input, _]) => binary(function, output.clone(), cast(input)?),
            _ => None,
        }
    }
}

/// One of [`FUNCTIONS`], if it takes such operands.
fn apply(context: &Context, function: &str, operands: Vec<Expression>) -> Option<Expression> {
    let last = operands.last()?.clone();
    let ty = last.ty;
    let binary = BINARY.iter().find(|row| row.0 == function);
    match (function, binary, operands.len()) {
        (_, Some((_, ops)), 2) => {
            let name = match context.type_kind(ty) {
                TypeKind::Float(_) => ops[0],
                TypeKind::Complex(_) => ops[1],
                TypeKind::Integer { width: 1, .. } => ops[2],
                TypeKind::Integer { .. } => ops[3],
                _ => "",
            };
            (!name.is_empty()).then(|| Expression::op(name, operands, ty))
        }
        ("select", _, count) => (count == 3).then(|| Expression::op("arith.select", operands, ty)),
        (_, None, 1) => {
            let format = context.float_format(ty)?;
            Some(match function {
                "abs" => last.through("math.absf", ty),
                "negf" => last.through("arith.negf", ty),
                "square" => Expression::op("arith.mulf", vec![last.clone(), last], ty),
                "reciprocal" => {
                    let node = Node::Constant(context.float_attr(ty, format.one(false)));
                    Expression::op("arith.divf", vec![Expression { node, ty }, last], ty)
                }
                _ => last.through(&format!("math.{function}"), ty),
            })
        }
        _ => None,
    }
}

impl Expression {
    fn op(name: &str, operands: Vec<Expression>, ty: Type) -> Expression {
        let node = Node::Op(name.into(), operands);
        Expression { node, ty }
    }

    fn through(self, name: &str, ty: Type) -> Expression {
        Expression::op(name, vec![self], ty)
    }

    fn cast(self, context: &Context, to: Type, is_unsigned: bool) -> Option<Expression> {
        use TypeKind::{Complex, Float, Index, Integer};
        if self.ty == to {
            return Some(self);
        }
        let by_sign = |signed, unsigned| if is_unsigned { unsigned } else { signed };
        let growth = (context.storage_width(to)).cmp(&context.storage_width(self.ty));
        let name = match (context.type_kind(self.ty), context.type_kind(to), growth) {
            (Index, Integer { .. }, _) => "arith.index_cast",
            (Float(_), Integer { .. }, _) => by_sign("arith.fptosi", "arith.fptoui"),
            (Integer { .. }, Float(_), _) => by_sign("arith.sitofp", "arith.uitofp"),
            (Integer { .. }, Integer { .. }, Ordering::Less) => "arith.trunci",
            (Integer { .. }, Integer { .. }, Ordering::Greater) => {
                by_sign("arith.extsi", "arith.extui")
            }
            (Float(_), Float(_), Ordering::Less) => "arith.truncf",
            (Float(_), Float(_), Ordering::Greater) => "arith.extf",
            (from, &Complex(part), _) => {
                let parts = match *from {
                    Complex(from) => {
                        ["complex.re", "complex.im"].map(|name| self.clone().through(name, from))
                    }
                    _ => {
                        let zero = context.float_format(part)?.zero(false);
                        let node = Node::Constant(context.float_attr(part, zero));
                        [self, Expression { node, ty: part }]
                    }
                };
                let [real, imaginary] = parts.map(|each| each.cast(context, part, is_unsigned));
                return Some(Expression::op(
                    "complex.create",
                    vec![real?, imaginary?],
                    to,
                ));
            }
            _ => return None,
        };
        Some(self.through(name, to))
    }

    /// Fills a block that has only its arguments, and ends it by yielding the expression.
    pub fn fill(&self, module: &mut Module, block: Block, span: Span) {
        let value = self.build(module, block, span);
        let state = module.context().state(&YIELD).operands(&[value]);
        module.create_op_at(InsertPoint::End(block), state.at(span));
    }

    fn build(&self, module: &mut Module, block: Block, span: Span) -> Value {
        let context = module.context().clone();
        let state = match &self.node {
            Node::Argument(position) => return module.block_arguments(block)[*position],
            Node::Constant(value) => {
                let value = context.named("value", *value);
                context.state(&CONSTANT).attributes(&[value])
            }
            Node::Op(name, operands) => {
                let operands = operands.iter().map(|each| each.build(module, block, span));
                OpState::new(context.op_kind(name)).operands(&Vec::from_iter(operands))
            }
        };
        module.create_value_at(InsertPoint::End(block), state.results(&[self.ty]).at(span))
    }

    /// Whether a verified block yields the expression, and does nothing else.
    pub fn is_all_of(&self, module: &Module, block: Block) -> bool {
        let end = module.last_op(block).expect("the block is verified");
        let mut matched = FxHashSet::from_iter([end]);
        self.matches(module, block, module.operand(end, 0), &mut matched)
            && module.ops(block).all(|op| matched.contains(&op))
    }

    fn matches(
        &self,
        module: &Module,
        block: Block,
        value: Value,
        matched: &mut FxHashSet<Op>,
    ) -> bool {
        matched.extend(module.defining_op(value));
        match (&self.node, module.defining_op(value)) {
            (Node::Argument(position), _) => module.block_arguments(block)[*position] == value,
            (Node::Constant(constant), _) => module.constant_value(value) == Some(*constant),
            (Node::Op(..), None) => false,
            (Node::Op(name, operands), Some(op)) => {
                let is_inert = |&(name, flags): &(&str, Attribute)| {
                    name == FAST_MATH.name && module.context().as_enum(flags) == Some(0)
                };
                module.op_name(op) == name
                    && module.value_type(value) == self.ty
                    && module.own_attributes(op).iter().all(is_inert)
                    && (operands.iter().zip(module.operands(op)))
                        .all(|(operand, &value)| operand.matches(module, block, value, matched))
            }
        }
    }
}
