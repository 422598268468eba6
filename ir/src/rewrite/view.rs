//! Read-only views of an op and its operands, for matching.

use foldcheck_numbers::{Bits, FloatFormat};

use crate::limits::MAX_CHECKED_WIDTH;
use crate::{Attribute, Context, Fold, Module, Op, OpDef, PropertyDef, Type, Value};

/// An op, with what is known of its operands.
#[derive(Clone, Copy)]
pub struct OpView<'a> {
    module: &'a Module,
    op: Op,
    /// Empty if constants are to be read from the IR.
    constants: &'a [Option<Attribute>],
}

/// A value, with the constant that it is known to be. Two are equal if they are the same value.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    module: &'a Module,
    value: Value,
    constant: Option<Attribute>,
}

impl Module {
    /// A view of an op.
    #[inline]
    pub fn view(&self, op: Op) -> OpView<'_> {
        OpView {
            module: self,
            op,
            constants: &[],
        }
    }

    /// A view of a value.
    #[inline]
    pub fn view_value(&self, value: Value) -> Operand<'_> {
        Operand {
            module: self,
            value,
            constant: self.constant_value(value),
        }
    }
}

impl<'a> OpView<'a> {
    pub(super) fn assuming(self, constants: &'a [Option<Attribute>]) -> Self {
        Self { constants, ..self }
    }

    /// The module that the op is in.
    #[inline]
    pub fn module(self) -> &'a Module {
        self.module
    }

    /// The context of that module.
    #[inline]
    pub fn context(self) -> &'a Context {
        self.module.context()
    }

    /// The op itself.
    #[inline]
    pub fn op(self) -> Op {
        self.op
    }

    /// Whether `def` is its definition.
    #[inline]
    pub fn is(self, def: &OpDef) -> bool {
        self.module.is(self.op, def)
    }

    /// One operand.
    #[inline]
    pub fn operand(self, index: usize) -> Operand<'a> {
        let value = self.module.operand(self.op, index);
        match self.constants.get(index) {
            Some(&constant) => Operand {
                module: self.module,
                value,
                constant,
            },
            None => self.module.view_value(value),
        }
    }

    /// All the operands.
    pub fn operands(
        self,
    ) -> impl ExactSizeIterator<Item = Operand<'a>> + DoubleEndedIterator + Clone {
        (0..self.module.operands(self.op).len()).map(move |index| self.operand(index))
    }

    /// The first operand.
    #[inline]
    pub fn lhs(self) -> Operand<'a> {
        self.operand(0)
    }

    /// The second operand.
    #[inline]
    pub fn rhs(self) -> Operand<'a> {
        self.operand(1)
    }

    /// One result.
    pub fn result(self, index: usize) -> Value {
        self.module.result(self.op, index)
    }

    /// The type of one result.
    pub fn result_type(self, index: usize) -> Type {
        self.module.value_type(self.result(index))
    }

    /// The type of the first result.
    pub fn ty(self) -> Type {
        self.result_type(0)
    }

    /// How many bits a constant holds for each element of the first result.
    pub fn width(self) -> Option<u32> {
        self.context().element_width(self.ty())
    }

    /// The float format of the first result's elements.
    pub fn float_format(self) -> Option<FloatFormat> {
        let context = self.context();
        context.float_format(context.element_type(self.ty()))
    }

    /// The value of a property, or else its default.
    pub fn property(self, property: &PropertyDef) -> Option<Attribute> {
        self.module.property(self.op, property)
    }

    /// The value of an enum property that is present.
    pub fn enum_property(self, property: &PropertyDef) -> Option<u64> {
        self.module.enum_property(self.op, property)
    }

    /// The flags that are set in a property.
    pub fn flags(self, property: &PropertyDef) -> u64 {
        self.module.flags(self.op, property)
    }

    /// Folds the only result to `bits` in every element, unless its shape is dynamic.
    pub fn to_splat(self, bits: Bits) -> Option<Fold> {
        self.context().try_splat(self.ty(), bits).map(Fold::to)
    }

    /// Folds the only result to an integer in every element, sign-extended or truncated to fit.
    pub fn to_int(self, value: i64) -> Option<Fold> {
        self.context().try_int(self.ty(), value).map(Fold::to)
    }

    /// Folds every result to poison.
    pub fn to_poison(self) -> Fold {
        let poison = self.context().poison_attr();
        Fold::results(self.module.results(self.op).map(|_| poison))
    }

    /// Folds the only result to `compute` of the `N` operands, element by element, if they are
    /// all numbers and it has an answer for each.
    pub fn to_computed<const N: usize>(
        self,
        compute: impl FnMut([&Bits; N]) -> Option<Bits>,
    ) -> Option<Fold> {
        self.computed(0, compute).map(Fold::to)
    }

    /// The constant that [`to_computed`](Self::to_computed) finds, in the type of any one result.
    pub fn computed<const N: usize>(
        self,
        result: usize,
        compute: impl FnMut([&Bits; N]) -> Option<Bits>,
    ) -> Option<Attribute> {
        let mut inputs = [Attribute::UNIT; N];
        for (index, input) in inputs.iter_mut().enumerate() {
            let operand = self.operand(index);
            *input = operand.elements().and(operand.constant)?;
        }
        let (context, ty) = (self.context(), self.result_type(result));
        if context.element_width(ty).is_some_and(is_too_wide) {
            return None;
        }
        context.map_elements(ty, inputs, compute)
    }
}

impl<'a> Operand<'a> {
    /// The value itself.
    #[inline]
    pub fn value(self) -> Value {
        self.value
    }

    /// Its type.
    #[inline]
    pub fn ty(self) -> Type {
        self.module.value_type(self.value)
    }

    /// How many bits a constant holds for each of its elements.
    pub fn width(self) -> Option<u32> {
        self.module.context().element_width(self.ty())
    }

    /// The float format of its elements.
    pub fn float_format(self) -> Option<FloatFormat> {
        let context = self.module.context();
        context.float_format(context.element_type(self.ty()))
    }

    /// The constant that it is, which may be poison.
    #[inline]
    pub fn constant(self) -> Option<Attribute> {
        self.constant
    }

    /// Whether it is a constant, which may be poison.
    #[inline]
    pub fn is_constant(self) -> bool {
        self.constant.is_some()
    }

    /// Whether it is poison in every element.
    #[inline]
    pub fn is_poison(self) -> bool {
        self.constant
            .is_some_and(|attr| self.module.context().is_poison(attr))
    }

    /// The numbers in a constant, unless they are too wide to compute with. A scalar or a splat
    /// has one.
    #[inline]
    pub fn elements(self) -> Option<&'a [Bits]> {
        let numbers = self.module.context().as_elements(self.constant?)?;
        let width = numbers.first().map_or(0, Bits::width);
        (!is_too_wide(width)).then_some(numbers)
    }

    /// The one number in a scalar or splat constant.
    #[inline]
    pub fn splat(self) -> Option<&'a Bits> {
        match self.elements()? {
            [number] => Some(number),
            _ => None,
        }
    }

    /// That number read as a signed integer, if it fits.
    pub fn as_i64(self) -> Option<i64> {
        self.splat()?.to_i64()
    }

    /// Whether every bit is clear: the integer 0, or the float +0.
    #[inline]
    pub fn is_zero(self) -> bool {
        self.splat().is_some_and(Bits::is_zero)
    }

    /// Whether every element is the integer 1.
    #[inline]
    pub fn is_one(self) -> bool {
        self.splat().is_some_and(Bits::is_one)
    }

    /// Whether every bit is set: -1, or `true`.
    #[inline]
    pub fn is_ones(self) -> bool {
        self.splat().is_some_and(Bits::is_ones)
    }

    /// The op that it is a result of.
    #[inline]
    pub fn producer(self) -> Option<OpView<'a>> {
        Some(self.module.view(self.module.defining_op(self.value)?))
    }

    /// The op that it is a result of, if that is a `def`.
    #[inline]
    pub fn defined_by(self, def: &OpDef) -> Option<OpView<'a>> {
        self.producer().filter(|producer| producer.is(def))
    }

    /// Whether it has exactly one use.
    pub fn has_one_use(self) -> bool {
        self.module.has_one_use(self.value)
    }
}

/// Dividing or printing a number takes far more than linear time.
fn is_too_wide(width: u32) -> bool {
    width as usize > MAX_CHECKED_WIDTH
}

impl PartialEq for Operand<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.value == other.value
    }
}

impl From<Operand<'_>> for Value {
    fn from(operand: Operand<'_>) -> Self {
        operand.value
    }
}
