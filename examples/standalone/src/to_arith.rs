//! `--convert-standalone-to-arith`. Functions keep their signatures, so `wrap` and `unwrap` stay
//! where a saturating value enters or leaves one.

use foldcheck_dialects::arith::{ADDI, ANDI, MINUI, XORI};
use foldcheck_drivers::conversion::{
    Conversion, ConversionPattern, ConversionRewriter, Legality, Mode, Target, TypeConverter,
};
use foldcheck_drivers::{PassDef, PassError, Values};
use foldcheck_ir::{Context, Op, Rewriter, Type, Types, Value};

use crate::half_add::HALF_ADD;
use crate::saturating::{ADD, UNWRAP, WRAP, storage};

pub(crate) const PASS: PassDef = PassDef {
    name: "convert-standalone-to-arith",
    summary: "Rewrite the standalone dialect's arithmetic in arith",
    build: |_, _| Ok(Box::new(convert)),
};

/// Converts the ops inside `root`.
pub fn convert(rewriter: &mut Rewriter<'_>, root: Op) -> Result<(), PassError> {
    let target = Target::default()
        .otherwise(Legality::Legal)
        .op(&ADD, Legality::Illegal)
        .op(&HALF_ADD, Legality::Illegal);
    let patterns = [
        ConversionPattern::new("add-to-arith", &ADD, add),
        ConversionPattern::new("half-add-to-arith", &HALF_ADD, half_add),
    ];
    Conversion::new(target, patterns)
        .with_types(&ToStorage)
        .apply(rewriter, root, Mode::Full)?;
    Ok(())
}

/// Adds no more than there is room for.
fn add(rewriter: &mut ConversionRewriter<'_, '_>, op: Op) -> Option<()> {
    let operands = rewriter.operands(op).to_vec();
    let [lhs, rhs] = rewriter.remapped_all(&operands)?[..] else {
        return None;
    };
    let ty = rewriter.value_type(lhs);
    let largest = rewriter.int(ty, -1)?;
    let room = rewriter.build(&XORI, &[lhs, largest]);
    let step = rewriter.build(&MINUI, &[rhs, room]);
    let sum = rewriter.build(&ADDI, &[lhs, step]);
    rewriter.replace_with_parts(op, &[&[sum]])
}

fn half_add(rewriter: &mut ConversionRewriter<'_, '_>, op: Op) -> Option<()> {
    let operands = rewriter.operands(op).to_vec();
    let [sum, carry] = [&XORI, &ANDI].map(|def| rewriter.build(def, &operands));
    rewriter.replace_with_parts(op, &[&[sum], &[carry]])
}

/// Turns `!standalone.sat<T>` into `T`.
struct ToStorage;

impl TypeConverter for ToStorage {
    fn convert(&self, context: &Context, ty: Type) -> Option<Types> {
        storage(context, ty).map(|storage| Types::from_slice(&[storage]))
    }

    fn materialize_target(
        &self,
        rewriter: &mut Rewriter,
        value: Value,
        types: &[Type],
    ) -> Option<Values> {
        Some(Values::from_slice(&[
            rewriter.cast(&UNWRAP, value, types[0])
        ]))
    }

    fn materialize_source(
        &self,
        rewriter: &mut Rewriter,
        parts: &[Value],
        ty: Type,
    ) -> Option<Value> {
        Some(rewriter.cast(&WRAP, parts[0], ty))
    }
}
