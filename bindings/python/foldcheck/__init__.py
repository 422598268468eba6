"""Checks that MLIR folds, rewrites and passes keep a program's meaning.

A program is MLIR text, a path, or an object that prints as MLIR, such as a module of xDSL or of
MLIR's own bindings.
"""

from _foldcheck.native import VERSION as _VERSION

from ._commands import assert_refines, check, fuzz, run
from ._errors import (
    Error,
    InputError,
    InternalError,
    NothingCheckedError,
    RefinementError,
    ToolError,
    UsageError,
)
from ._options import CheckOptions, FuzzOptions, Options
from ._results import Execution, Finding, Findings, Result, Verdict

__version__ = _VERSION

__all__ = [
    "CheckOptions",
    "Error",
    "Execution",
    "Finding",
    "Findings",
    "FuzzOptions",
    "InputError",
    "InternalError",
    "NothingCheckedError",
    "Options",
    "RefinementError",
    "Result",
    "ToolError",
    "UsageError",
    "Verdict",
    "assert_refines",
    "check",
    "fuzz",
    "run",
]
