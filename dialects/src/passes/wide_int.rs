//! `--arith-emulate-wide-int`: each integer of twice the supported width becomes a low and a high
//! half.
//!
//! Functions that others may call keep their signatures, and so do the ops of other dialects.
//! Arith ops split and join the values there, so that the result can be checked.

use foldcheck_drivers::conversion::{
    Conversion, ConversionError, ConversionPattern, ConversionRewriter, Legality, Mode, Target,
    TypeConverter,
};
use foldcheck_drivers::{PassDef, Values};
use foldcheck_ir::{
    ARGUMENT_ATTRS, Block, Context, Module, Op, RESULT_ATTRS, Rewriter, SymbolTables, Type, Types,
    Value,
};
use rustc_hash::FxHashMap;

use super::emit::Emit;
use super::{expand, wide_ops};
use crate::arith::{EXTUI, ORI, SHLI, SHRUI, TRUNCI};
use crate::func::FUNC;
use crate::ub::POISON;

pub(super) const PASS: PassDef = PassDef {
    name: "arith-emulate-wide-int",
    summary: "Emulate 2N-bit integer ops with N-bit ones",
    build: |_, options| {
        let is_usable = |&width: &u32| width.is_power_of_two() && (2..1 << 23).contains(&width);
        let half = options.read(
            "widest-int-supported",
            "a power of two from 2 to 4194304",
            |text| text.parse().ok().filter(is_usable),
        )?;
        let rollback = options.flag("allow-pattern-rollback")?.unwrap_or(true);
        Ok(Box::new(move |rewriter, root| {
            Ok(emulate_wide_integers(
                rewriter,
                root,
                half.unwrap_or(32),
                rollback,
            )?)
        }))
    },
};

/// Rewrites the arith ops inside `root` that work on integers of `2 * half_width` bits, where
/// `half_width` is a power of two above 1. Division, and casts to or from floats and `index`, fail.
pub fn emulate_wide_integers(
    rewriter: &mut Rewriter,
    root: Op,
    half_width: u32,
    rollback: bool,
) -> Result<(), ConversionError> {
    let halves = Halves {
        half: rewriter.context().int_type(half_width),
        wide: rewriter.context().int_type(2 * half_width),
        width: half_width,
    };
    let calls = calls_of_internal_functions(rewriter, root);
    let is_narrow = |module: &Module, op| {
        let values = module
            .operands(op)
            .iter()
            .copied()
            .chain(module.results(op));
        halves.are_narrow(module, values.map(|value| module.value_type(value)))
    };
    let is_converted = |module: &Module, function| {
        let (inputs, results) = module.function_signature(function).unwrap_or_default();
        let signature = inputs
            .iter()
            .chain(results)
            .filter(|_| calls.contains_key(&function));
        let arguments =
            inner_blocks(module, function).flat_map(|block| module.block_arguments(block));
        halves.are_narrow(
            module,
            arguments
                .map(|&each| module.value_type(each))
                .chain(signature.copied()),
        )
    };
    let target = Target::default()
        .otherwise(Legality::Legal)
        .dialect("arith", Legality::when(is_narrow))
        .op(&POISON, Legality::when(is_narrow))
        .op(&FUNC, Legality::when(is_converted));
    let functions = ConversionPattern::new("split-arguments", &FUNC, |rewriter, function| {
        convert_function(rewriter, function, calls.get(&function))
    });
    let patterns =
        wide_ops::patterns(half_width).chain(expand::INTEGER_EXTREMA.map(expand::pattern));
    let conversion = Conversion::new(target, patterns.chain([functions])).with_types(&halves);
    conversion
        .with_rollback(rollback)
        .apply(rewriter, root, Mode::Full)
        .map(drop)
}

fn inner_blocks(module: &Module, function: Op) -> impl Iterator<Item = Block> {
    module.blocks(module.regions(function)[0]).skip(1)
}

fn convert_function(
    rewriter: &mut ConversionRewriter,
    function: Op,
    calls: Option<&Vec<Op>>,
) -> Option<()> {
    for block in inner_blocks(rewriter, function).collect::<Vec<_>>() {
        rewriter.convert_block_signature(block)?;
    }
    calls.map_or(Some(()), |calls| {
        rewriter.convert_function_signature(function, calls)
    })
}

/// The functions whose signatures may change, with their calls: private ones with a body, that
/// nothing but calls refers to. Attributes of arguments would have no single half to go to.
fn calls_of_internal_functions(module: &Module, root: Op) -> FxHashMap<Op, Vec<Op>> {
    let has_value_attributes = |op| {
        [ARGUMENT_ATTRS, RESULT_ATTRS]
            .iter()
            .any(|name| module.attr(op, name).is_some())
    };
    let is_plain_call = |op| module.callee(op).is_some() && !has_value_attributes(op);
    let escaped = module.referenced_symbols(module.walk(root).filter(|&op| !is_plain_call(op)));
    let is_internal = |&function: &Op| {
        !module.is_public(function)
            && module.is(function, &FUNC)
            && module.entry_block(module.regions(function)[0]).is_some()
            && !has_value_attributes(function)
    };
    let mut symbols = SymbolTables::default();
    let mut calls: FxHashMap<Op, Vec<Op>> = FxHashMap::default();
    for op in module.walk(root) {
        let name = module.callee(op).filter(|name| !escaped.contains(name));
        if let Some(function) = name
            .and_then(|name| symbols.lookup(module, op, name))
            .filter(is_internal)
        {
            calls.entry(function).or_default().push(op);
        }
    }
    calls
}

struct Halves {
    half: Type,
    wide: Type,
    width: u32,
}

impl Halves {
    fn are_narrow(&self, module: &Module, mut types: impl Iterator<Item = Type>) -> bool {
        types.all(|ty| !self.is_wide(module.context(), ty))
    }

    /// Splitting needs constants of the type, which memrefs and dynamic shapes do not have.
    fn is_wide(&self, context: &Context, ty: Type) -> bool {
        ty == self.wide || context.element_type(ty) == self.wide && context.try_int(ty, 0).is_some()
    }
}

impl TypeConverter for Halves {
    fn convert(&self, context: &Context, ty: Type) -> Option<Types> {
        self.is_wide(context, ty)
            .then(|| Types::from_elem(context.with_element_type(ty, self.half), 2))
    }

    fn materialize_target(
        &self,
        at: &mut Rewriter,
        value: Value,
        types: &[Type],
    ) -> Option<Values> {
        let width = at.int_like(value, self.width.into())?;
        let shifted = at.build(&SHRUI, &[value, width]);
        let halves = [value, shifted].map(|each| at.cast(&TRUNCI, each, types[0]));
        Some(halves[..].into())
    }

    fn materialize_source(&self, at: &mut Rewriter, parts: &[Value], ty: Type) -> Option<Value> {
        let [low, high] = [parts[0], parts[1]].map(|each| at.cast(&EXTUI, each, ty));
        let width = at.int_like(high, self.width.into())?;
        let shifted = at.build(&SHLI, &[high, width]);
        Some(at.build(&ORI, &[low, shifted]))
    }
}
