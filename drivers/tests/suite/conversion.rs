//! Dialect conversion: modes, legality, recursion, types and rollback.

use foldcheck_dialects::arith::{ADDI, ANDI, MULI, ORI, SUBI, XORI};
use foldcheck_dialects::{builtin, func};
use foldcheck_drivers::Values;
use foldcheck_drivers::conversion::{
    Conversion, ConversionError, ConversionPattern, ConversionReport, Legality, Mode, Target,
    TypeConverter,
};
use foldcheck_ir::{Context, Module, OpDef, Rewriter, Type, Types, Value};
use foldcheck_proptests::probe::{GRAPH, SINK};

use super::{assert_reads_as, find, read};

const PROGRAM: &str = "func.func @f(%x: i8, %y: i8) -> i8 {
  %0 = arith.addi %x, %y : i8
  %1 = arith.muli %0, %y : i8
  return %1 : i8
}";

/// These tests are about the search, so the patterns need not keep the meaning.
fn rename(from: &'static OpDef, to: &'static OpDef) -> ConversionPattern<'static> {
    ConversionPattern::new(to.name, from, move |rewriter, op| {
        let operands = Values::from_slice(rewriter.operands(op));
        rewriter.new_op(to, &operands).replacing(op)
    })
}

fn target() -> Target<'static> {
    Target::default()
        .dialect("func", Legality::Legal)
        .op(&XORI, Legality::Legal)
}

fn apply(
    conversion: &Conversion,
    module: &mut Module,
    mode: Mode,
) -> Result<ConversionReport, ConversionError> {
    let root = module.root();
    conversion.apply(&mut Rewriter::new(module), root, mode)
}

/// Whether a full conversion with rollback succeeds.
fn converts<'a>(
    target: Target<'a>,
    patterns: impl IntoIterator<Item = ConversionPattern<'a>>,
    module: &mut Module,
) -> bool {
    apply(&Conversion::new(target, patterns), module, Mode::Full).is_ok()
}

#[test]
fn the_modes_differ_in_what_may_remain() {
    let conversion = |target| Conversion::new(target, [rename(&ADDI, &XORI)]);
    let original = read(PROGRAM);
    let (add, multiply) = (find(&original, &ADDI), find(&original, &MULI));
    let converted = PROGRAM.replace("addi", "xori");
    for (mode, is_illegal, is_ok, expected) in [
        (Mode::Analysis, true, true, PROGRAM),
        (Mode::Partial, false, true, &converted),
        (Mode::Partial, true, false, PROGRAM),
        (Mode::Full, false, false, PROGRAM),
    ] {
        let mut module = original.clone();
        let target = if is_illegal {
            target().op(&MULI, Legality::Illegal)
        } else {
            target()
        };
        match apply(&conversion(target), &mut module, mode) {
            Ok(report) => assert!(
                is_ok && report.legalized.contains(&add) && report.remaining == [multiply],
                "{mode:?}"
            ),
            Err(error) => assert!(
                !is_ok && error == ConversionError::Illegal(multiply),
                "{mode:?}"
            ),
        }
        assert_reads_as(&module, expected);
    }
}

#[test]
fn a_dead_end_is_undone_with_rollback_and_fatal_without() {
    let patterns = || {
        [
            rename(&ADDI, &ORI),
            rename(&ADDI, &SUBI).benefit(2),
            rename(&ORI, &XORI),
            rename(&MULI, &XORI),
        ]
    };
    let mut module = read(PROGRAM);
    assert!(converts(target(), patterns(), &mut module));
    assert_reads_as(
        &module,
        &PROGRAM.replace("addi", "xori").replace("muli", "xori"),
    );
    let conversion = Conversion::new(target(), patterns()).with_rollback(false);
    let error = apply(&conversion, &mut read(PROGRAM), Mode::Full).unwrap_err();
    assert!(matches!(error, ConversionError::IllegalResult { rule, .. } if rule == "arith.subi"));
}

#[test]
fn an_op_wins_over_its_dialect_and_a_test_decides_for_each_op() {
    let takes_arguments = |module: &Module, op| module.defining_op(module.operand(op, 0)).is_none();
    let target = target().dialect("arith", Legality::when(takes_arguments));
    let mut module = read(PROGRAM);
    assert!(converts(
        target,
        [rename(&ADDI, &XORI), rename(&MULI, &XORI)],
        &mut module
    ));
    assert_reads_as(&module, &PROGRAM.replace("muli", "xori"));
}

#[test]
fn everything_inside_a_recursively_legal_op_is_legal() {
    let text = r#"func.func @f(%x: i8) {
      "probe.graph"() ({ %0 = arith.addi %x, %x : i8 }) {sheltering} : () -> ()
      return
    }"#;
    for (legality, is_sheltered) in [(Legality::Legal, true), (Legality::Illegal, false)] {
        let conversion =
            Conversion::new(target().op(&GRAPH, legality).recursively_legal(&GRAPH), []);
        let mut module = read(text);
        let report = apply(&conversion, &mut module, Mode::Analysis).unwrap();
        assert_eq!(
            report.legalized.contains(&find(&module, &ADDI)),
            is_sheltered
        );
    }
}

#[test]
fn a_pattern_meets_its_own_ops_only_if_its_recursion_is_bounded() {
    let drop_last = || {
        ConversionPattern::new("drop-last", &SINK, |rewriter, op| {
            let operands = Values::from_slice(rewriter.operands(op).split_last()?.1);
            rewriter.modify(op, |module| module.set_operands(op, &operands));
            Some(())
        })
    };
    let text =
        "func.func @f(%x: i8) {\n \"probe.sink\"(%x, %x, %x) : (i8, i8, i8) -> ()\n return\n}";
    let ends_legal = |pattern| {
        let target = target().op(
            &SINK,
            Legality::when(|module, op| module.operands(op).is_empty()),
        );
        converts(target, [pattern], &mut read(text))
    };
    assert!(!ends_legal(drop_last()));
    assert!(ends_legal(drop_last().bounded_recursion()));
}

#[test]
fn patterns_that_go_round_in_a_circle_end() {
    for patterns in [
        vec![rename(&ADDI, &ANDI), rename(&ANDI, &ADDI)],
        vec![rename(&ADDI, &ADDI).bounded_recursion()],
    ] {
        let mut module = read(PROGRAM);
        assert!(!converts(target(), patterns, &mut module));
        assert_reads_as(&module, PROGRAM);
    }
}

/// Drops `none`, widens `i1`, and splits `i16`, with casts as materialisations.
struct Reshape;

impl TypeConverter for Reshape {
    fn convert(&self, _: &Context, ty: Type) -> Option<Types> {
        match ty {
            Type::NONE => Some(Types::new()),
            Type::I1 => Some(Types::from_elem(Type::I8, 1)),
            Type::I16 => Some(Types::from_elem(Type::I8, 2)),
            _ => None,
        }
    }

    fn materialize_target(
        &self,
        rewriter: &mut Rewriter,
        value: Value,
        types: &[Type],
    ) -> Option<Values> {
        if types.is_empty() {
            return Some(Values::new());
        }
        let cast = rewriter
            .new_op(&builtin::CAST, &[value])
            .results(types)
            .op();
        Some(rewriter.results(cast).collect())
    }

    fn materialize_source(
        &self,
        rewriter: &mut Rewriter,
        parts: &[Value],
        ty: Type,
    ) -> Option<Value> {
        Some(
            rewriter
                .new_op(&builtin::CAST, parts)
                .results(&[ty])
                .value(),
        )
    }
}

#[test]
fn a_type_may_become_none_one_or_several() {
    let before = r#"func.func private @f(%n: none, %b: i1, %w: i16, %k: i32) -> (i16, none) {
      "other.use"(%n, %w) : (none, i16) -> ()
      %new = "other.make"() : () -> i1
      cf.br ^second(%w, %n : i16, none)
    ^third:
      "probe.sink"(%late, %b, %new, %k) : (i16, i1, i1, i32) -> ()
      return %late, %n : i16, none
    ^second(%late: i16, %gone: none):
      cf.br ^third
    }"#;
    let after = r#"func.func private @f(%b: i8, %low: i8, %high: i8, %k: i32) -> (i8, i8) {
      %w = builtin.unrealized_conversion_cast %low, %high : i8, i8 to i16
      %n = builtin.unrealized_conversion_cast to none
      "other.use"(%n, %w) : (none, i16) -> ()
      %new = "other.make"() : () -> i1
      %wide = builtin.unrealized_conversion_cast %new : i1 to i8
      cf.br ^second(%low, %high : i8, i8)
    ^third:
      "probe.sink"(%l, %h, %b, %wide, %k) : (i8, i8, i8, i8, i32) -> ()
      return %l, %h : i8, i8
    ^second(%l: i8, %h: i8):
      cf.br ^third
    }"#;
    for rollback in [true, false] {
        let keeps = |module: &Module, types: &[Type]| {
            types
                .iter()
                .all(|&ty| Reshape.convert(module.context(), ty).is_none())
        };
        let target = Target::default()
            .op(
                &SINK,
                Legality::when(|module, op| keeps(module, &module.operand_types(op))),
            )
            .op(
                &func::FUNC,
                Legality::when(|module, op| {
                    keeps(module, module.function_signature(op).unwrap().0)
                }),
            );
        let function = ConversionPattern::new("function", &func::FUNC, |rewriter, op| {
            rewriter.convert_function_signature(op, &[])?;
            let last = rewriter.last_block(rewriter.regions(op)[0])?;
            rewriter.convert_block_signature(last)
        });
        let sink =
            ConversionPattern::new("sink", &SINK, |rewriter, op| rewriter.convert_op_types(op));
        let mut module = read(before);
        let conversion = Conversion::new(target, [function, sink])
            .with_types(&Reshape)
            .with_rollback(rollback);
        apply(&conversion, &mut module, Mode::Analysis).unwrap();
        assert_reads_as(&module, before);
        apply(&conversion, &mut module, Mode::Partial).unwrap();
        assert_reads_as(&module, after);
    }
}
