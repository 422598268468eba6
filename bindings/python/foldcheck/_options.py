"""Keyword arguments, which are the command's options with `_` for `-`."""

import os
from collections.abc import Sequence
from typing import Literal, TypedDict

from ._results import Verdict

Path = str | os.PathLike[str]

#: Seconds, or a time with its unit, such as "500ms".
Time = float | str

#: A list of words, or a line that is split as a shell would.
Command = str | os.PathLike[str] | Sequence[Path]


class Options(TypedDict, total=False):
    """What every function takes. None stands for the default."""

    timeout: Time | None
    jobs: int | None
    index_width: Literal[32, 64] | None
    engine: Literal["ladder", "smt"] | None
    assume: str | Sequence[str] | None
    tool_timeout: Time | None
    tool_memory: int | None
    no_implicit_module: bool
    read_with: Command | None
    lower_with: Command | None
    irdl: object
    semantics: object


class CheckOptions(Options, total=False):
    """What `check` and `assert_refines` take."""

    allow: Verdict | Sequence[Verdict] | None
    split_input_file: bool
    each_pass: bool
    no_blame: bool
    emit_smt: Path | None
    widths: str | None
    baseline: Path | None


class FuzzOptions(Options, total=False):
    """What `fuzz` takes."""

    time: Time | None
    programs: int | None
    seed: int | None
    dialects: str | Sequence[str] | None
    seeds: Path | Sequence[Path] | None
    known: Path | Sequence[Path] | None
    all_passes: bool
    reference: Command | None
    shard: str | None
    effort: Time | None
