//! Finds types and properties with which an op is valid, from its definition alone.

use foldcheck_ir::{
    Arity, Context, EnumDef, Module, OPERAND_SEGMENT_SIZES, OpDef, OpKind, RESULT_SEGMENT_SIZES,
    Slot, Trait, Type, TypeConstraint, TypeRelation, Types, ValueDef,
};
use foldcheck_numbers::Bits;
use smallvec::{SmallVec, smallvec};

use super::Generator;
use super::bias::Bias;
use super::entropy::Entropy;
use crate::Construct;
use crate::form::{Form, GroupTypes};

/// How many forms are proposed before an op is given up on.
const PROPOSALS: usize = 16;
/// How many types are drawn for one constraint.
const TYPE_DRAWS: usize = 8;

/// Proposes the types and attributes of one function, and remembers them so that they recur.
pub(super) struct Proposer<'a, 'e, 'bytes> {
    pub generator: &'a Generator,
    pub entropy: &'a mut Entropy<'e, 'bytes>,
    pub bias: Bias,
    pub scalars: Vec<Type>,
    pub numbers: Vec<Bits>,
    pub enums: Vec<(&'static EnumDef, u64)>,
    scratch: Option<Module>,
}

impl<'a, 'e, 'bytes> Proposer<'a, 'e, 'bytes> {
    pub fn new(
        generator: &'a Generator,
        entropy: &'a mut Entropy<'e, 'bytes>,
        max_ops: usize,
    ) -> Self {
        let bias = Bias::draw(entropy, max_ops);
        Proposer {
            generator,
            entropy,
            bias,
            scalars: Vec::new(),
            numbers: Vec::new(),
            enums: Vec::new(),
            scratch: None,
        }
    }

    pub fn context(&self) -> &'a Context {
        &self.generator.scaffold.context
    }

    /// A scalar type; often one that the function has already, so that casts go there and back.
    pub fn scalar(&mut self) -> Type {
        match self.entropy.pick(&self.scalars) {
            Some(&ty) if self.entropy.chance(50) => ty,
            _ => self.generator.domain.scalar(self.entropy),
        }
    }

    /// A type that meets a constraint and has something in common with `near`.
    pub fn free_type(
        &mut self,
        constraint: &TypeConstraint,
        near: Type,
        same_shape: bool,
    ) -> Option<Type> {
        let (context, domain) = (self.context(), &self.generator.domain);
        if let Some(only) = constraint.only_type(context) {
            return Some(only);
        }
        let element = context.element_type(near);
        let mut draw = |attempt| match self.entropy.below(if same_shape { 5 } else { 18 }) {
            _ if attempt == TYPE_DRAWS => context.with_element_type(near, Type::I1),
            0..=3 => {
                let scalar = self.scalar();
                if context.storage_width(scalar).unwrap_or(0) == 0 {
                    scalar
                } else {
                    context.with_element_type(near, scalar)
                }
            }
            4 => self.scalar(),
            5 | 6 => near,
            7 => element,
            8..=10 => domain.shaped(context, element, self.entropy),
            11 => domain.shaped(context, self.scalar(), self.entropy),
            _ => domain.reshaped(context, near, self.entropy),
        };
        (0..=TYPE_DRAWS)
            .map(&mut draw)
            .find(|&ty| constraint.accepts(context, ty))
            .or_else(|| self.example_type(constraint))
    }

    /// A type that a constraint from a run-time dialect suggests, since drawing rarely finds one.
    fn example_type(&mut self, constraint: &TypeConstraint) -> Option<Type> {
        let TypeConstraint::Dynamic(predicate) = constraint else {
            return None;
        };
        self.entropy
            .pick(&predicate.examples(&self.generator.scaffold.context))
            .copied()
    }

    /// A type for a value that starts a chain.
    pub fn first_type(&mut self, constraint: &TypeConstraint) -> Option<Type> {
        let (context, domain) = (self.context(), &self.generator.domain);
        let wants_shape = self.entropy.chance(12);
        let draw = |attempt| match self.scalar() {
            scalar if wants_shape || attempt >= 2 * TYPE_DRAWS => {
                domain.shaped(context, scalar, self.entropy)
            }
            scalar => scalar,
        };
        let mut drawn = (0..3 * TYPE_DRAWS).map(draw);
        constraint
            .only_type(context)
            .or_else(|| drawn.find(|&ty| constraint.accepts(context, ty)))
            .or_else(|| self.example_type(constraint))
    }

    /// A valid form in which the group `anchor` has the type `ty`.
    pub fn form(&mut self, kind: OpKind, def: &OpDef, anchor: Slot, ty: Type) -> Option<Form> {
        for _ in 0..PROPOSALS {
            let Some(form) = self.propose(kind, def, anchor, ty) else {
                continue;
            };
            if self.is_valid(&form, def) {
                for &ty in form.operands.iter().chain(&form.results) {
                    let scalar = self.context().element_type(ty);
                    if !self.scalars.contains(&scalar) {
                        self.scalars.push(scalar);
                    }
                }
                return Some(form);
            }
        }
        None
    }

    pub fn is_valid(&mut self, form: &Form, def: &OpDef) -> bool {
        let has_rank_zero = |&ty: &Type| self.context().shape(ty).is_some_and(<[i64]>::is_empty);
        let is_omitted = !self.generator.profile.has(Construct::RankZeroElementwise)
            && def.has_trait(Trait::Elementwise)
            && form.results.iter().any(has_rank_zero);
        !is_omitted
            && !self.generator.profile.omits_types_of(self.context(), form)
            && form.is_valid(def, &mut self.scratch, &self.generator.scaffold.context)
    }

    fn propose(&mut self, kind: OpKind, def: &OpDef, anchor: Slot, ty: Type) -> Option<Form> {
        let context = self.context();
        let mut groups = GroupTypes {
            def,
            types: smallvec![None; def.operands.len() + def.results.len()],
        };
        self.anchor(&mut groups, anchor, ty);
        let mut form = Form {
            kind,
            operands: Types::new(),
            results: Types::new(),
            attributes: SmallVec::new(),
        };
        self.values(&mut groups, Slot::Operand, (anchor, ty), &mut form)?;
        if def.infer.is_none() {
            self.values(&mut groups, Slot::Result, (anchor, ty), &mut form)?;
        }
        let near = form
            .operands
            .iter()
            .copied()
            .find(|&ty| context.is_shaped(ty))
            .unwrap_or(ty);
        for property in def.properties.iter() {
            let decides =
                |group: &ValueDef| group.relation == Some(TypeRelation::OfProperty(property.name));
            let value = match def
                .operands
                .iter()
                .chain(def.results.iter())
                .position(decides)
            {
                Some(group) => self.literal(groups.types[group]?),
                None if context.find_attr(&form.attributes, property.name).is_some() => None,
                None => self.property(property, &form, near),
            };
            form.attributes
                .extend(value.map(|value| context.named(property.name, value)));
        }
        if let Some(infer) = def.infer {
            form.results = infer(context, &form.operands, &form.attributes)?;
        }
        Some(form)
    }

    /// Gives a group its type, and works back to the groups that its type follows from.
    fn anchor(&mut self, groups: &mut GroupTypes, slot: Slot, ty: Type) {
        let context = self.context();
        *groups.slot(slot) = Some(ty);
        let (source, source_type) = match groups.def.group(slot).relation {
            Some(TypeRelation::SameAs(source)) => (source, ty),
            Some(TypeRelation::BoolOfShape(source)) => {
                (source, context.with_element_type(ty, self.scalar()))
            }
            Some(TypeRelation::ElementOf(source)) => (
                source,
                self.generator.domain.shaped(context, ty, self.entropy),
            ),
            Some(TypeRelation::OfProperty(_)) | None => return,
        };
        self.anchor(groups, source, source_type);
    }

    /// Gives `form` the types of all its operands, or of all its results.
    fn values(
        &mut self,
        groups: &mut GroupTypes,
        slot: fn(usize) -> Slot,
        (anchor, near): (Slot, Type),
        form: &mut Form,
    ) -> Option<()> {
        let (context, def) = (self.context(), groups.def);
        let is_operand = slot(0) == Slot::Operand(0);
        let (defs, types) = match is_operand {
            true => (&def.operands, &mut form.operands),
            false => (&def.results, &mut form.results),
        };
        let mut sizes = SmallVec::<[i64; 4]>::new();
        for (index, group) in defs.iter().enumerate() {
            let same_shape = def.has_trait(Trait::Elementwise);
            let mut draw = |slot| self.free_type(&def.group(slot).constraint, near, same_shape);
            let ty = groups.resolve(context, slot(index), &mut draw)?;
            let count = match (group.arity, group.relation) {
                (Arity::Single, _) => 1,
                (Arity::Optional, _) => self.entropy.below(2),
                (Arity::Variadic, Some(TypeRelation::ElementOf(source))) => {
                    context.element_count((*groups.slot(source))?).unwrap_or(1) as usize
                }
                (Arity::Variadic, _) => self.entropy.skewed(4) + usize::from(!is_operand),
            };
            let count = count.max(usize::from(slot(index) == anchor));
            types.extend(std::iter::repeat_n(ty, count));
            sizes.push(count as i64);
        }
        let (stored, name) = match is_operand {
            true => (def.has_operand_segments(), OPERAND_SEGMENT_SIZES),
            false => (def.has_result_segments(), RESULT_SEGMENT_SIZES),
        };
        let sizes = stored.then(|| context.named(name, context.int_array_attr(Type::I32, &sizes)));
        form.attributes.extend(sizes);
        Some(())
    }
}
