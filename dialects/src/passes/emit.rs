//! Short ways to build the arith ops that expansions are made of.

use foldcheck_ir::{Attribute, OpDef, PropertyDef, Rewriter, Value};

use crate::arith::{CMPF, CMPF_PREDICATE, CMPI, CMPI_PREDICATE, CONSTANT, SELECT};

pub(super) trait Emit {
    /// An `arith.constant`, whichever dialect is being rewritten.
    fn number(&mut self, value: Attribute) -> Value;
    /// An integer constant with the type of `like`. A dynamic shape has none.
    fn int_like(&mut self, like: Value, value: i64) -> Option<Value>;
    fn cmpi(&mut self, predicate: &str, lhs: Value, rhs: Value) -> Value;
    fn cmpf(&mut self, predicate: &str, lhs: Value, rhs: Value) -> Value;
    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value;
}

impl Emit for Rewriter<'_> {
    fn number(&mut self, value: Attribute) -> Value {
        self.new_op(&CONSTANT, &[]).attr("value", value).value()
    }

    fn int_like(&mut self, like: Value, value: i64) -> Option<Value> {
        Some(self.number(self.context().try_int(self.value_type(like), value)?))
    }

    fn cmpi(&mut self, predicate: &str, lhs: Value, rhs: Value) -> Value {
        compare(self, (&CMPI, &CMPI_PREDICATE), predicate, &[lhs, rhs])
    }

    fn cmpf(&mut self, predicate: &str, lhs: Value, rhs: Value) -> Value {
        compare(self, (&CMPF, &CMPF_PREDICATE), predicate, &[lhs, rhs])
    }

    fn select(&mut self, condition: Value, then: Value, otherwise: Value) -> Value {
        self.build(&SELECT, &[condition, then, otherwise])
    }
}

fn compare(
    rewriter: &mut Rewriter,
    (def, property): (&OpDef, &PropertyDef),
    predicate: &str,
    operands: &[Value],
) -> Value {
    let number = property
        .enum_def()
        .and_then(|cases| cases.value_of(predicate));
    let new = rewriter.new_op(def, operands);
    new.enumerated(property, number.expect("the op has that predicate"))
        .value()
}
