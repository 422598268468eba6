//! A dialect for testing drivers: its attributes choose the shape of its folds' results.

use foldcheck_dialects::arith;
use foldcheck_ir::{
    AttrConstraint, Dialect, EnumDef, EnumStorage, Fold, FoldRule, OpDef, OpView, PropertyDef,
    RegionDef, Replacement, Slot, Trait, Type, TypeConstraint, ValueDef,
};
use foldcheck_numbers::Bits;
use foldcheck_semantics::{Flow, Lane, Meaning, Semantics, Step, Unsupported};

const KEEP: u64 = 0;
const FORWARD: u64 = 1;
const OWN: u64 = 2;
const AWKWARD: u64 = 3;

const ENTRY: EnumDef = EnumDef::cases(
    "probe.entry",
    EnumStorage::Bracketed,
    &[
        ("keep", KEEP),
        ("forward", FORWARD),
        ("own", OWN),
        ("awkward", AWKWARD),
    ],
);
const COUNT: EnumDef = EnumDef::cases(
    "probe.count",
    EnumStorage::Integer(Type::I64),
    &[("0", 0), ("1", 1), ("2", 2)],
);

/// What the fold says of each result. Absent means `keep`.
const ENTRIES: [PropertyDef; 3] = [entry("first"), entry("middle"), entry("last")];
/// How many more times the op folds in place.
const EDITS: PropertyDef = PropertyDef::optional("edits", AttrConstraint::Enum(&COUNT));

const fn entry(name: &'static str) -> PropertyDef {
    PropertyDef::optional(name, AttrConstraint::Enum(&ENTRY))
}

const fn like_operand(name: &'static str) -> ValueDef {
    ValueDef::single(name, TypeConstraint::Integer).same_as(Slot::Operand(0))
}

/// The value of the middle result of [`MIX`].
const FIVE: i64 = 5;

/// `probe.mix %x` gives `%x`, 5 and `%x`. For each result its fold answers as a property says:
///
/// | Property | `first`, `last` | `middle` |
/// |---|---|---|
/// | `keep` | keep | keep |
/// | `forward` | the operand | the constant |
/// | `own` | the result itself | the result itself |
/// | `awkward` | the other of the two | a constant that cannot be materialised |
///
/// While `edits` is above 0, the same fold also counts it down in place.
pub const MIX: OpDef = OpDef::new("probe.mix")
    .operand(ValueDef::single("operand", TypeConstraint::Integer))
    .result(like_operand("first"))
    .result(like_operand("middle"))
    .result(like_operand("last"))
    .properties(&[ENTRIES[0], ENTRIES[1], ENTRIES[2], EDITS])
    .traits(&[Trait::Pure])
    .folds(&[FoldRule::new("as-told", fold_as_told)]);

/// `probe.sink %x` keeps a value alive. It has no results, so it folds only in place.
pub const SINK: OpDef = OpDef::new("probe.sink")
    .operand(ValueDef::variadic("operands", TypeConstraint::Any))
    .property(EDITS)
    .folds(&[FoldRule::new("as-told", fold_as_told)]);

/// `probe.graph` holds a graph region, which never runs.
pub const GRAPH: OpDef = OpDef::new("probe.graph")
    .regions(&[RegionDef::single_block("body").graph()])
    .traits(&[Trait::NoTerminator]);

const DIALECT: Dialect = Dialect::new("probe")
    .depends_on(&["arith"])
    .enums(&[&ENTRY])
    .materialize(|context, value, ty| {
        (context.attr_type(value) == Some(ty)).then_some(&arith::CONSTANT)
    });

/// The standard dialects and this one.
pub fn semantics() -> Semantics {
    let nothing = Meaning::new(|_| Ok(Flow::Results(Default::default())));
    let mut semantics = foldcheck_dialects::standard();
    let ops = [
        (&MIX, Meaning::new(mix)),
        (&SINK, nothing),
        (&GRAPH, nothing),
    ];
    semantics
        .add_dialect(DIALECT, &ops)
        .expect("no standard dialect is called `probe`");
    semantics
}

/// [`semantics`], with `change` applied to the definition of the op called `name`.
///
/// # Panics
/// If there is no such op.
pub fn altered(name: &str, change: impl Fn(OpDef) -> OpDef) -> Semantics {
    let (original, mut semantics) = (semantics(), Semantics::default());
    let registry = original.registry();
    assert!(registry.kind_named(name).is_some(), "there is no `{name}`");
    for dialect in registry
        .dialects()
        .filter(|dialect| dialect.name != "builtin")
    {
        semantics.add_dialect(*dialect, &[]).unwrap();
    }
    for (kind, mut def) in registry.ops().skip(1) {
        if def.name == name {
            def = Box::leak(Box::new(change(*def)));
        }
        match original.meaning(kind) {
            Some(&meaning) => semantics.add_ops(&[(def, meaning)]).unwrap(),
            None => drop(semantics.registry_mut().add_op(def).unwrap()),
        }
    }
    semantics
}

fn mix(step: &mut Step<'_>) -> Result<Flow, Unsupported> {
    let width = step.result_layout(1)?.element.width();
    let five = Lane::defined(step.constant(Bits::from_i64(width, FIVE)));
    let operand = step.operand(0);
    Ok(Flow::Results(
        [operand.clone(), five.into(), operand.clone()]
            .into_iter()
            .collect(),
    ))
}

fn fold_as_told(op: OpView<'_>) -> Option<Fold> {
    let context = op.context();
    let entry = |index: usize| match (op.flags(&ENTRIES[index]), index) {
        (FORWARD, 1) => context.try_int(op.ty(), FIVE).into(),
        (FORWARD, _) => op.operand(0).into(),
        (OWN, _) => op.result(index).into(),
        (AWKWARD, 1) => context.string_attr("five").into(),
        (AWKWARD, _) => op.result(2 - index).into(),
        _ => Replacement::Keep,
    };
    let fold = Fold::results((0..op.module().results(op.op()).len()).map(entry));
    Some(match op.flags(&EDITS).checked_sub(1) {
        Some(left) => fold.set_attr(EDITS.name, context.enum_attr(&COUNT, left)),
        None => fold,
    })
}
