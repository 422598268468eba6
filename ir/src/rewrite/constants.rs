//! Computing constants, and choosing the ops that stand for them.

use foldcheck_numbers::Bits;

use crate::{AttrKind, Attribute, Context, Module, Op, OpDef, OpKind, OpState, Type, TypeKind};

/// The attribute that stands for poison of any type.
pub const POISON_ATTRIBUTE: &str = "ub.poison";

/// Chooses the constant-like op that can hold this attribute and have this type.
pub type MaterializeFn = fn(&Context, Attribute, Type) -> Option<&'static OpDef>;

/// A constant-like op, by all that tells it from another.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Constant {
    kind: OpKind,
    value: Attribute,
    ty: Type,
}

impl Constant {
    /// The constant that an op is, if it is constant-like.
    #[inline]
    pub fn of(module: &Module, op: Op) -> Option<Self> {
        let result = module.results(op).next()?;
        Some(Self {
            value: module.constant_value(result)?,
            kind: module.kind(op),
            ty: module.value_type(result),
        })
    }

    /// The op for a constant that an op of kind `origin` folded to. That op's dialect chooses, or
    /// else the dialect of the attribute.
    ///
    /// Choosing is apart from building, so a driver can learn that one of several constants is
    /// impossible before it has touched the IR.
    pub fn choose(context: &Context, origin: OpKind, value: Attribute, ty: Type) -> Option<Self> {
        let registry = context.registry();
        let by_origin = || (registry.dialect_of(origin)?.materialize?)(context, value, ty);
        let by_attribute = || {
            let AttrKind::Dialect { name, .. } = context.attr_kind(value) else {
                return None;
            };
            let (dialect, _) = context.ident_str(*name).split_once('.')?;
            (registry.dialect(dialect)?.materialize?)(context, value, ty)
        };
        let kind = context.kind_of(by_origin().or_else(by_attribute)?);
        Some(Self { kind, value, ty })
    }

    /// What the op is made from.
    pub fn state(self, context: &Context) -> OpState {
        let def = context.op_def(self.kind).expect("constants are registered");
        context.constant_state(def, self.value, self.ty)
    }
}

impl Context {
    /// A constant-like op of `def` that holds `value`, and gives a `ty`.
    pub fn constant_state(&self, def: &OpDef, value: Attribute, ty: Type) -> OpState {
        let value = self.named(def.properties[0].name, value);
        self.state(def).results(&[ty]).attributes(&[value])
    }

    /// `#ub.poison`.
    pub fn poison_attr(&self) -> Attribute {
        self.dialect_attr(POISON_ATTRIBUTE, &[])
    }

    /// Whether an attribute is `#ub.poison`.
    pub fn is_poison(&self, attr: Attribute) -> bool {
        self.as_dialect_attr(attr, POISON_ATTRIBUTE).is_some()
    }

    /// How many bits a constant holds for each element of `ty`.
    pub fn element_width(&self, ty: Type) -> Option<u32> {
        self.storage_width(self.element_type(ty))
    }

    /// The constant of type `ty` with `bits` in every element. A dynamic shape has none.
    pub fn try_splat(&self, ty: Type, bits: Bits) -> Option<Attribute> {
        let has_constants = match self.type_kind(ty) {
            TypeKind::Tensor { .. } => self.element_count(ty).is_some(),
            TypeKind::MemRef { .. } => false,
            _ => true,
        };
        (has_constants && self.element_width(ty).is_some()).then(|| self.splat_attr(ty, bits))
    }

    /// The constant of type `ty` with an integer in every element, sign-extended or truncated.
    pub fn try_int(&self, ty: Type, value: i64) -> Option<Attribute> {
        self.try_splat(ty, Bits::from_i64(self.element_width(ty)?, value))
    }

    /// The constant of type `ty` that `compute` gives element by element, if all the inputs are
    /// numbers and it has an answer for each. Scalars and splats are repeated as needed.
    pub fn map_elements<const N: usize>(
        &self,
        ty: Type,
        inputs: [Attribute; N],
        mut compute: impl FnMut([&Bits; N]) -> Option<Bits>,
    ) -> Option<Attribute> {
        let mut columns: [&[Bits]; N] = [&[]; N];
        for (column, input) in columns.iter_mut().zip(inputs) {
            *column = self.as_elements(input)?;
        }
        let mut at = |index: usize| compute(columns.map(|each| &each[index % each.len()]));
        match columns.iter().map(|each| each.len()).find(|&len| len != 1) {
            None => self.try_splat(ty, at(0)?),
            Some(count) if self.element_count(ty) == Some(count as u64) => {
                Some(self.dense_attr(ty, (0..count).map(at).collect::<Option<Vec<_>>>()?))
            }
            Some(_) => None,
        }
    }
}
