//! The function in which one op is shown to a lowering.
//!
//! Lowerings run MLIR's folders, which would hide the very faults that are looked for. So the op is
//! alone: its operands are arguments, and each of its regions only calls another argument.

use foldcheck_dialects::func::{self, CALL_INDIRECT};
use foldcheck_ir::{
    Block, CloneMap, InsertPoint, Module, NamedAttr, Op, OpState, Region, Trait, Value,
};

use super::regions;

/// The name of every probe, outside the batch that the tool sees.
pub(super) const PROBE: &str = "probe";

/// An op, and how much of its surroundings the lowering needs to see.
#[derive(Clone)]
pub(super) struct Probe {
    pub op: Op,
    /// The operands that are given as the constants which they are.
    pub constants: Vec<usize>,
    pub keeps_regions: bool,
}

/// Whether `op` is a constant. An op with no definition can only say so by its name, as
/// `tosa.const_shape` and `stablehlo.constant` do.
pub(super) fn is_constant(module: &Module, op: Op) -> bool {
    let mut words = module.op_name(op).split(['.', '_']).skip(1);
    let is_named_so = words
        .next()
        .is_some_and(|word| ["const", "constant"].contains(&word));
    (module.has_trait(op, Trait::ConstantLike) || module.has_unknown_traits(op) && is_named_so)
        && module.operands(op).is_empty()
        && module.regions(op).is_empty()
        && module.results(op).len() == 1
}

impl Probe {
    pub fn alone(op: Op) -> Probe {
        Probe {
            op,
            constants: Vec::new(),
            keeps_regions: false,
        }
    }

    /// With every operand that is a constant, unless none is.
    pub fn with_constants(module: &Module, op: Op) -> Option<Probe> {
        let is_given = |&position: &usize| {
            let producer = module.defining_op(module.operand(op, position));
            producer.is_some_and(|producer| is_constant(module, producer))
        };
        let constants = Vec::from_iter((0..module.operands(op).len()).filter(is_given));
        (!constants.is_empty()).then(|| Probe {
            constants,
            ..Probe::alone(op)
        })
    }

    /// With its own regions, for a lowering that looks at them. That is safe only where they hold
    /// nothing to fold or discard: one op with no attributes, on distinct arguments.
    pub fn with_regions(module: &Module, op: Op) -> Option<Probe> {
        let is_plain = |&region: &Region| {
            let ops = Vec::from_iter(module.blocks(region).flat_map(|block| module.ops(block)));
            let [inner, end] = ops[..] else {
                return false;
            };
            let (operands, arguments) = (module.operands(inner), module.entry_arguments(region));
            let is_distinct = |(count, value): (usize, &Value)| {
                arguments.contains(value) && !operands[..count].contains(value)
            };
            operands.iter().enumerate().all(is_distinct)
                && module.regions(inner).is_empty()
                && module.own_attributes(inner).is_empty()
                && module
                    .results(inner)
                    .eq(module.operands(end).iter().copied())
        };
        let regions = module.regions(op);
        (!regions.is_empty() && regions.iter().all(is_plain)).then(|| Probe {
            keeps_regions: true,
            ..Probe::with_constants(module, op).unwrap_or(Probe::alone(op))
        })
    }

    /// A module with the function, and that function. The op may be `without` one of its attributes.
    pub fn function(&self, original: &Module, without: Option<&str>) -> (Module, Op) {
        let (context, op) = (original.context(), self.op);
        let kept = |entries: &[NamedAttr]| -> Vec<NamedAttr> {
            let is_kept = |entry: &NamedAttr| Some(context.ident_str(entry.name)) != without;
            entries.iter().copied().filter(is_kept).collect()
        };
        let mut parameters = original.operand_types(op);
        parameters.extend(regions::parameter_types(original, op));
        let mut module = Module::new(context);
        let function = func::build(&mut module, PROBE, &parameters, |module, block| {
            let mut operands = module.block_arguments(block).to_vec();
            let callees = operands.split_off(original.operands(op).len());
            for &position in &self.constants {
                let constant = original
                    .defining_op(original.operand(op, position))
                    .expect("a constant");
                let copy = append_copy(module, block, original, constant, &mut CloneMap::default());
                operands[position] = module.result(copy, 0);
            }
            let mut state = OpState::new(original.kind(op))
                .operands(&operands)
                .results(&original.result_types(op))
                .attributes(&kept(original.attrs(op)));
            state.unknown_properties = original.unknown_properties(op).map(|all| {
                let entries = context.as_dictionary(all);
                entries.map_or(all, |entries| context.dictionary_attr(&kept(entries)))
            });
            for (&region, callee) in original.regions(op).iter().zip(callees) {
                state = state.region(self.region(module, original, region, callee));
            }
            let copy = module.create_op_at(InsertPoint::End(block), state);
            module.results(copy).collect()
        });
        (module, function)
    }

    /// What stands for `region` in the probe: a copy, or a call of `callee` and its terminator.
    fn region(
        &self,
        module: &mut Module,
        original: &Module,
        region: Region,
        callee: Value,
    ) -> Region {
        let copy = module.create_region();
        let (Some(entry), Some(end)) = (
            original.entry_block(region),
            regions::terminator(original, region),
        ) else {
            return copy;
        };
        let block = module.append_new_block(copy, &original.argument_types(entry));
        let arguments = module.block_arguments(block).to_vec();
        if self.keeps_regions {
            let mut map = CloneMap::default();
            map.values.extend(
                original
                    .block_arguments(entry)
                    .iter()
                    .copied()
                    .zip(arguments),
            );
            for op in original.ops(entry) {
                append_copy(module, block, original, op, &mut map);
            }
            return copy;
        }
        let call = module.context().state(&CALL_INDIRECT);
        let call = call
            .operands(&[&[callee], &arguments[..]].concat())
            .results(&original.operand_types(end));
        let call = module.create_op_at(InsertPoint::End(block), call);
        let mut state = OpState::new(original.kind(end))
            .operands(&Vec::from_iter(module.results(call)))
            .attributes(original.attrs(end));
        state.unknown_properties = original.unknown_properties(end);
        module.create_op_at(InsertPoint::End(block), state);
        copy
    }
}

fn append_copy(
    module: &mut Module,
    block: Block,
    original: &Module,
    op: Op,
    map: &mut CloneMap,
) -> Op {
    let copy = module.clone_op_from(original, op, map);
    module.insert_op(copy, InsertPoint::End(block));
    copy
}
