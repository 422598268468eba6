"""The exceptions that foldcheck raises."""

from collections.abc import Sequence

from ._results import Result


class Error(Exception):
    """The base of all of them."""


class UsageError(Error):
    """An option or an argument is wrong, or a file cannot be read."""


class InputError(Error):
    """A text does not parse or verify. One from memory has a `file` such as `<before>`."""

    def __init__(
        self,
        message: str,
        file: str | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(message)
        self.file, self.line, self.column = file, line, column


class ToolError(Error):
    """The tool cannot be started, rejects the input, or prints no program."""


class NothingCheckedError(Error, AssertionError):
    """The input has no function to check."""


class InternalError(Error):
    """A bug in foldcheck."""


class RefinementError(Error, AssertionError):
    """`assert_refines` failed. `results` has every verdict, and not only those that failed it."""

    def __init__(self, message: str, results: Sequence[Result] = ()) -> None:
        super().__init__(message)
        self.results = list(results)
