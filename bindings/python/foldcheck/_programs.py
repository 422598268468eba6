"""Turns objects into MLIR text."""

import io
import os
import sys
from typing import Any


class NotAProgramError(TypeError):
    """An object does not print as MLIR."""


def path_of(program: object) -> str | None:
    """The file that `program` names. No MLIR is one line that ends as a file's name does."""
    if isinstance(program, os.PathLike):
        return os.fsdecode(program)
    if isinstance(program, str) and "\n" not in program and program.endswith((".mlir", ".mlirbc")):
        return program
    return None


def text_of(program: Any) -> str:
    """Prints a program, in generic form where it can, since foldcheck reads that of any dialect."""
    if isinstance(program, str):
        return program
    if hasattr(getattr(program, "operation", None), "get_asm"):
        return str(program.operation.get_asm(print_generic_op_form=True))
    xdsl = sys.modules.get("xdsl.ir")
    if xdsl and isinstance(program, xdsl.Operation):
        from xdsl.printer import Printer

        stream = io.StringIO()
        Printer(stream, print_generic_format=True).print_op(program)
        return stream.getvalue()
    kind = type(program)
    if program is None or isinstance(program, list | tuple | bytes) or _has_no_text(kind):
        raise NotAProgramError(
            f"expected MLIR text or an object that prints as MLIR, not {kind.__name__}"
        )
    return str(program)


def _has_no_text(kind: type[Any]) -> bool:
    return all(getattr(kind, name) is getattr(object, name) for name in ("__str__", "__repr__"))
