//! Whether an op has the operands, results, properties, regions and successors that it declares.

use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::Check;
use super::traits::check_elementwise;
use crate::{
    Arity, Attribute, Context, Module, Op, OpDef, OpKind, Presence, Slot, Trait, Type,
    TypeRelation, Types, ValueDef,
};

/// An op's kind, attributes, number of operands, and the types of its operands and results.
type Signature = (OpKind, Attribute, usize, [Type; 4]);

/// Signatures that have passed [`check_signature`]. Most ops of a module repeat one.
pub(super) struct KnownSignatures(Box<[Option<Signature>]>);

impl KnownSignatures {
    /// Room that suits about `op_count` ops. An entry that collides replaces the older one.
    pub fn new(op_count: usize) -> Self {
        Self(vec![None; op_count.clamp(1, 1 << 12).next_power_of_two()].into())
    }

    fn check(&mut self, module: &Module, op: Op, def: &OpDef) -> Check {
        let (operands, results) = (module.operands(op), module.results(op));
        let mut types = [Type::NONE; 4];
        if operands.len() >= types.len() || results.len() != 1 {
            return check_signature(module, op, def);
        }
        for (ty, value) in types
            .iter_mut()
            .zip(results.chain(operands.iter().copied()))
        {
            *ty = module.value_type(value);
        }
        let signature = (
            module.kind(op),
            module.attr_dictionary(op),
            operands.len(),
            types,
        );
        let entry = &mut self.0[FxBuildHasher.hash_one(signature) as usize & (self.0.len() - 1)];
        if *entry != Some(signature) {
            check_signature(module, op, def)?;
            *entry = Some(signature);
        }
        Ok(())
    }
}

pub(super) fn check(module: &Module, op: Op, def: &OpDef, known: &mut KnownSignatures) -> Check {
    known.check(module, op, def)?;
    check_count(
        "successor",
        module.successors(op).len(),
        def.min_successors,
        def.max_successors,
    )?;
    check_regions(module, op, def)
}

/// The checks that depend on nothing but the op's kind, attributes and types.
fn check_signature(module: &Module, op: Op, def: &OpDef) -> Check {
    check_properties(module, op, def)?;
    let types = [module.operand_types(op), module.result_types(op)];
    let checker = Groups {
        module,
        op,
        def,
        types,
    };
    checker.check_side("operand", &def.operands, Slot::Operand)?;
    checker.check_side("result", &def.results, Slot::Result)?;
    if def.has_trait(Trait::Elementwise) {
        check_elementwise(module, op)
    } else {
        Ok(())
    }
}

#[inline]
fn check_count(what: &str, count: usize, min: usize, max: usize) -> Check {
    let (bound, limit) = match count {
        _ if (min..=max).contains(&count) => return Ok(()),
        _ if min == max => ("", min),
        _ if count < min => ("at least ", min),
        _ => ("at most ", max),
    };
    Err(format!(
        "needs {bound}{limit} {what}{}, but has {count}",
        if limit == 1 { "" } else { "s" }
    ))
}

fn check_properties(module: &Module, op: Op, def: &OpDef) -> Check {
    let context = module.context();
    for property in def.properties.iter() {
        let (name, constraint) = (property.name, &property.constraint);
        match module.attr(op, name) {
            None if matches!(property.presence, Presence::Required) => {
                return Err(format!("needs the attribute `{name}`"));
            }
            Some(value) if !constraint.accepts(context, value) => {
                return Err(format!(
                    "needs `{name}` to be {constraint}, but it is `{:.80}`",
                    context.display_attr(value)
                ));
            }
            _ => {}
        }
    }
    Ok(())
}

fn check_regions(module: &Module, op: Op, def: &OpDef) -> Check {
    let (regions, declared) = (module.regions(op), def.regions.len());
    let is_variadic = def.regions.last().is_some_and(|last| last.is_variadic);
    let (min, max) = if is_variadic {
        (declared - 1, usize::MAX)
    } else {
        (declared, declared)
    };
    check_count("region", regions.len(), min, max)?;
    for (index, &region) in regions.iter().enumerate() {
        let shape = def.region(index).expect("the regions were counted");
        let max_blocks = if shape.is_graph { 1 } else { shape.max_blocks };
        check_count(
            "block",
            module.blocks(region).count(),
            shape.min_blocks,
            max_blocks,
        )
        .map_err(|problem| format!("{problem}, in its region `{}`", shape.name))?;
    }
    Ok(())
}

pub(super) fn check_inferred_types(module: &Module, op: Op, def: &OpDef) -> Check {
    let context = module.context();
    let Some(infer) = def.infer else {
        return Ok(());
    };
    match infer(context, &module.operand_types(op), module.attrs(op)) {
        None => Err("has operands or properties from which no result type follows".into()),
        Some(inferred) if inferred != module.result_types(op) => Err(format!(
            "must give ({}), but gives ({})",
            context.display_types(&inferred),
            context.display_types(&module.result_types(op))
        )),
        _ => Ok(()),
    }
}

struct Groups<'a> {
    module: &'a Module,
    op: Op,
    def: &'a OpDef,
    /// Those of the operands, and those of the results.
    types: [Types; 2],
}

impl Groups<'_> {
    fn side(&self, slot: Slot) -> &[Type] {
        &self.types[usize::from(matches!(slot, Slot::Result(_)))]
    }

    fn types(&self, slot: Slot) -> Option<&[Type]> {
        Some(&self.side(slot)[self.module.group_range(self.op, slot)?])
    }

    fn check_side(&self, what: &str, groups: &[ValueDef], slot_of: fn(usize) -> Slot) -> Check {
        let count = self.side(slot_of(0)).len();
        let with_arity = |arity| groups.iter().filter(|group| group.arity == arity).count();
        let max = if with_arity(Arity::Variadic) > 0 {
            usize::MAX
        } else {
            groups.len()
        };
        check_count(what, count, with_arity(Arity::Single), max)?;
        for (index, group) in groups.iter().enumerate() {
            let types = self
                .types(slot_of(index))
                .filter(|types| match group.arity {
                    Arity::Single => types.len() == 1,
                    Arity::Optional => types.len() <= 1,
                    Arity::Variadic => true,
                });
            let types = types.ok_or_else(|| {
                format!(
                    "needs `{what}SegmentSizes` to divide its {count} {what}s into {} groups",
                    groups.len()
                )
            })?;
            self.check_group(group, types).map_err(|wanted| {
                format!(
                    "needs its {what} `{}` to be {wanted}, but it is `{}`",
                    group.name,
                    self.module.context().display_types(types)
                )
            })?;
        }
        Ok(())
    }

    /// The error says what the types should be.
    fn check_group(&self, group: &ValueDef, types: &[Type]) -> Check {
        let context = self.module.context();
        if !types
            .iter()
            .all(|&ty| group.constraint.accepts(context, ty))
        {
            return Err(group.constraint.to_string());
        }
        let Some(relation) = group.relation else {
            return Ok(());
        };
        let of_property;
        let (source, is_pairwise) = match (relation, relation.source()) {
            (TypeRelation::OfProperty(name), _) => {
                of_property = self.module.attr_as(self.op, name, Context::attr_type);
                (of_property.as_slice(), false)
            }
            (_, slot) => (
                slot.and_then(|slot| self.types(slot)).unwrap_or_default(),
                slot.is_some_and(|slot| self.def.group(slot).arity == Arity::Variadic),
            ),
        };
        let expected = source.iter().map(|&ty| relation.apply(context, ty));
        let holds = if is_pairwise {
            expected.clone().eq(types.iter().copied())
        } else {
            expected
                .clone()
                .all(|wanted| types.iter().all(|&ty| ty == wanted))
        };
        if holds {
            Ok(())
        } else {
            Err(format!(
                "`{}`",
                context.display_types(&expected.collect::<Types>())
            ))
        }
    }
}
