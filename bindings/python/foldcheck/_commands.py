"""The functions of the module. Each runs the command of its name."""

from __future__ import annotations

import pathlib
import tempfile
from typing import TYPE_CHECKING, Any

from ._call import Call
from ._errors import RefinementError, UsageError
from ._function import Exceptions, Function
from ._options import CheckOptions, Command, FuzzOptions, Options, Path
from ._results import Execution, Finding, Findings, Result

if TYPE_CHECKING:
    from typing_extensions import Unpack


def check(
    before: object,
    after: object = None,
    *,
    tool: Command | Function | None = None,
    **options: Unpack[CheckOptions],
) -> list[Result]:
    """Gives a verdict on each function of `before`, against `after` or what `tool` makes of it.

    With neither, each `@src` in `before` is checked against its `@tgt`.
    """
    _, records = _checking(before, after, tool, options).run()
    return [Result(record) for record in records]


def assert_refines(
    before: object,
    after: object = None,
    *,
    tool: Command | Function | None = None,
    **options: Unpack[CheckOptions],
) -> list[Result]:
    """Like `check`, but fails unless each verdict is `proved` or is named in `allow`."""
    __tracebackhide__ = True
    answer, records = _checking(before, after, tool, options).run()
    results = [Result(record) for record in records]
    if answer.status != 0:
        shown = [str(result) for result in results if result.verdict != "proved"]
        raise RefinementError("\n".join([answer.notes.rstrip(), *shown]), results)
    return results


def _checking(
    before: object, after: object, tool: Command | Function | None, options: CheckOptions
) -> Call:
    if after is not None and tool is not None:
        raise UsageError("give either `after` or `tool`")
    if before is after and not isinstance(before, str | bytes | pathlib.PurePath):
        raise UsageError(
            "`before` and `after` are one object; copy it before a pass changes it in place"
        )
    call = Call("check", options, CheckOptions.__optional_keys__)
    call.add_program("before", before)
    if after is not None:
        call.add_program("after", after)
    if tool is not None:
        call.add_tool(tool)
    return call


def run(
    program: object,
    *arguments: object,
    function: str | None = None,
    fuel: int | None = None,
    **options: Unpack[Options],
) -> Execution:
    """Runs a function on the reference interpreter.

    An argument is a number, a nested list, an array, or a string that the command takes.
    """
    call = Call("run", options, Options.__optional_keys__)
    call.add_option("function", function)
    call.add_option("fuel", fuel)
    call.add_program("program", program)
    call.add_last([_literal(argument) for argument in arguments])
    answer, [record] = call.run()
    if answer.notes:
        record["note"] = answer.notes.strip().removeprefix("note: ")
    return Execution(record)


def _literal(value: Any) -> str:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, bool):
        return "true" if value else "false"
    if isinstance(value, complex):
        return f"({value.real}, {value.imag})"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_literal, value))}]"
    return str(value)


def fuzz(
    tool: Command | Function,
    *,
    out: Path | None = None,
    rejects: Exceptions = (),
    **options: Unpack[FuzzOptions],
) -> Findings:
    """Tries generated programs on `tool`, and gives a reduced finding for each distinct cause.

    If `tool` is a function, an exception in it is a crash, unless it is one of `rejects` or says
    that xDSL or MLIR could not parse the input. Findings are also saved in `out`, and those that
    are there already are not given again.
    """
    call = Call("fuzz", options, FuzzOptions.__optional_keys__)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        folder = pathlib.Path(scratch if out is None else out)
        call.add_option("out", folder)
        call.add_tool(tool, rejects)
        answer, records = call.run()
        findings = [_finding(record, folder / record["id"]) for record in records]
    return Findings(findings, answer.notes.rstrip())


def _finding(record: dict[str, Any], folder: pathlib.Path) -> Finding:
    files = {"program": "before.mlir", "output": "after.mlir", "text": "report.md"}
    for field, name in files.items():
        if (folder / name).exists():
            record[field] = (folder / name).read_text(encoding="utf-8")
    return Finding(record)
