"""xDSL and MLIR's own bindings, in this process."""

from typing import Any

import pytest
from iree.compiler import ir, passmanager
from xdsl.context import Context
from xdsl.dialects import arith, builtin, func
from xdsl.parser import Parser
from xdsl.transforms.canonicalize import CanonicalizePass

import foldcheck
from programs import ADD, SUBTRACT

ADDS_ZERO = """func.func @f(%x: i8, %y: i8) -> i8 {
  %zero = arith.constant 0 : i8
  %same = arith.addi %x, %zero : i8
  %r = arith.addi %same, %y : i8
  return %r : i8
}"""


def with_xdsl(text: str) -> tuple[Context, builtin.ModuleOp]:
    context = Context()
    for dialect in (builtin.Builtin, func.Func, arith.Arith):
        context.load_dialect(dialect)
    return context, Parser(context, text).parse_module()


def canonicalize_with_mlir(text: str) -> Any:
    module = ir.Module.parse(text)
    passmanager.PassManager.parse("builtin.module(canonicalize)").run(module.operation)
    return module


def test_xdsl_modules_are_programs() -> None:
    context, module = with_xdsl(ADDS_ZERO)
    before = module.clone()
    CanonicalizePass().apply(context, module)
    [result] = foldcheck.assert_refines(before, module)
    assert result.changed
    assert foldcheck.check(module, SUBTRACT)[0].verdict == "refuted"
    assert foldcheck.run(module, 2, 3).results == ["5"]
    with pytest.raises(foldcheck.UsageError, match="one object"):
        foldcheck.assert_refines(module, module)


def test_what_xdsl_cannot_parse_is_no_crash() -> None:
    def reads(text: str) -> builtin.ModuleOp:
        return with_xdsl(text)[1]

    poison = "func.func @g() -> i8 {\n  %p = ub.poison : i8\n  return %p : i8\n}\n"
    assert foldcheck.assert_refines(ADD, tool=reads)
    with pytest.raises(foldcheck.ToolError, match="rejects the input: ParseError"):
        foldcheck.check(ADD + poison, tool=reads)


def test_mlir_modules_and_operations_are_programs() -> None:
    with ir.Context():
        before, after = ir.Module.parse(ADDS_ZERO), canonicalize_with_mlir(ADDS_ZERO)
        assert foldcheck.assert_refines(before, after)[0].changed
        assert foldcheck.check(before.operation, SUBTRACT)[0].verdict == "refuted"
        assert foldcheck.assert_refines(before.body.operations[0], ADD)


def test_a_custom_syntax_that_only_the_bindings_know_is_read() -> None:
    text = """func.func @f(%x: i8) -> i8 {
      %r = util.optimization_barrier %x : i8
      return %r : i8
    }"""
    with ir.Context():
        assert foldcheck.assert_refines(ir.Module.parse(text), ir.Module.parse(text))


def test_a_pass_of_mlir_is_fuzzed_in_the_callers_context() -> None:
    def wrong(text: str) -> Any:
        return ir.Module.parse(text.replace("arith.minui", "arith.maxui"))

    with ir.Context():
        assert foldcheck.assert_refines(ADDS_ZERO, tool=canonicalize_with_mlir)[0].changed
        findings = foldcheck.fuzz(wrong, programs=300, dialects="arith", seed=1)
    assert [finding.culprit for finding in findings] == ["arith.minui in wrong"]
