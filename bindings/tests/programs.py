"""Programs and places that the tests share."""

import re
from pathlib import Path

REPOSITORY = Path(__file__).parents[2]
MISCOMPILE = REPOSITORY / "corpus/miscompiles/addi-addi-nsw-const-wrap"


def function(op: str, name: str = "f") -> str:
    return (
        f"func.func @{name}(%x: i8, %y: i8) -> i8 {{\n"
        f"  %r = arith.{op} %x, %y : i8\n"
        "  return %r : i8\n"
        "}\n"
    )


ADD, SUBTRACT = function("addi"), function("subi")
COMMUTED = ADD.replace("addi %x, %y", "addi %y, %x")

#: A rewrite of an op with no meaning, which can be neither proved nor refuted.
OPAQUE = 'func.func @f(%x: i8) -> i8 {\n  %r = "toy.same"(%x) : (i8) -> i8\n  return %r : i8\n}\n'
IDENTITY = "func.func @f(%x: i8) -> i8 {\n  return %x : i8\n}\n"


def slow_pair(count: int) -> tuple[str, str]:
    """Functions that each take the solver all of its time."""
    template = """func.func @f{n}(%x: i64, %y: i64, %z: i64) -> i64 {{
      %k = arith.constant {n} : i64
      %w = arith.xori %x, %k : i64
      %q = arith.divui %w, {first} : i64
      %r = arith.divui %q, {second} : i64
      return %r : i64
    }}
    """
    before = "".join(template.format(n=n, first="%y", second="%z") for n in range(count))
    after = "".join(template.format(n=n, first="%z", second="%y") for n in range(count))
    return before, after


def blocks(page: str, language: str) -> list[str]:
    """The fenced blocks of one language on a page of the manual."""
    text = (REPOSITORY / "docs" / page).read_text()
    found = re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)
    assert found
    return found
