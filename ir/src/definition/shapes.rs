//! Ready-made definitions for the common shapes of op.

use crate::{
    AttrConstraint, EnumDef, OpDef, PropertyDef, Slot, Syntax, Trait, TypeConstraint, TypeRelation,
    ValueDef,
};

const fn like_first_operand(name: &'static str, types: TypeConstraint) -> ValueDef {
    ValueDef::single(name, types).same_as(Slot::Operand(0))
}

impl OpDef {
    /// `op %x : T`, giving a `T`. Elementwise.
    pub const fn unary(name: &'static str, types: TypeConstraint) -> Self {
        Self::new(name)
            .operand(ValueDef::single("operand", types))
            .result(like_first_operand("result", types))
            .traits(&[Trait::Elementwise])
            .syntax(Syntax::OPERAND_TYPE)
    }

    /// `op %a, %b : T`, giving a `T`. Elementwise.
    pub const fn binary(name: &'static str, types: TypeConstraint) -> Self {
        Self::unary(name, types)
            .operands(&[])
            .operand(ValueDef::single("lhs", types))
            .operand(like_first_operand("rhs", types))
    }

    /// `op %a, %b, %c : T`, giving a `T`. Elementwise.
    pub const fn ternary(name: &'static str, types: TypeConstraint) -> Self {
        Self::binary(name, types).operand(like_first_operand("third", types))
    }

    /// `op predicate, %a, %b : T`, giving `i1` in the shape of `T`. Elementwise.
    pub const fn compare(
        name: &'static str,
        predicate: &'static EnumDef,
        types: TypeConstraint,
    ) -> Self {
        let result = ValueDef::single("result", TypeConstraint::BoolLike)
            .related(TypeRelation::BoolOfShape(Slot::Operand(0)));
        Self::binary(name, types)
            .results(&[])
            .result(result)
            .property(PropertyDef::required(
                "predicate",
                AttrConstraint::Enum(predicate),
            ))
            .syntax(Syntax::COMPARE)
    }

    /// `op %x : T to U`, where both have one shape. Elementwise, and a cast.
    pub const fn cast(name: &'static str, from: TypeConstraint, to: TypeConstraint) -> Self {
        Self::new(name)
            .operand(ValueDef::single("in", from))
            .result(ValueDef::single("out", to))
            .traits(&[Trait::Elementwise, Trait::Cast])
            .syntax(Syntax::CAST)
    }

    /// `op %a, %b : T, U`: a terminator that hands any operands to the op around it.
    pub const fn return_like(name: &'static str) -> Self {
        Self::new(name)
            .operand(ValueDef::variadic("operands", TypeConstraint::Any))
            .traits(&[Trait::Pure, Trait::Terminator, Trait::ReturnLike])
            .syntax(Syntax::RETURN)
    }
}
