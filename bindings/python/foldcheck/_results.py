"""Results, with the fields of the command's JSON."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal

Verdict = Literal[
    "proved",
    "tested",
    "disputed",
    "unknown",
    "unsupported",
    "refuted",
    "crashed",
    "hung",
    "invalid",
]


class _Record(Mapping[str, Any]):
    """A JSON object, whose fields are also attributes. One that it lacks is None."""

    def __init__(self, fields: Mapping[str, Any]) -> None:
        self._fields = dict(fields)
        self._text: str | None = self._fields.pop("text", None)
        vars(self).update(self._fields)

    def __getitem__(self, name: str) -> Any:
        return self._fields[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._fields)

    def __len__(self) -> int:
        return len(self._fields)

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in self.items())
        return f"{type(self).__name__}({fields})"

    def __str__(self) -> str:
        return self._text.rstrip() if self._text else repr(self)


class _Report(_Record):
    function: str
    verdict: Verdict
    kind: Literal["value", "poison", "ub", "abort"] | None = None
    method: str | None = None
    reason: str | None = None
    note: str | None = None
    arguments: list[str] | None = None
    before: list[str] | Literal["ub", "abort"] | None = None
    after: list[str] | Literal["ub", "abort"] | None = None
    before_memory: list[str] | None = None
    after_memory: list[str] | None = None
    before_calls: list[dict[str, Any]] | None = None
    after_calls: list[dict[str, Any]] | None = None
    difference: dict[str, str] | None = None
    evidence: dict[str, Any] | None = None
    assumes: list[str] | None = None
    points: list[str] | None = None
    otherwise: str | None = None
    lead: list[str] | None = None
    index_width: int | None = None
    through: str | None = None
    meaning: str | None = None


class Result(_Report):
    """The verdict on one function. `str` gives it as the command prints it."""

    file: str | None = None
    line: int | None = None
    changed: bool | None = None
    culprit: str | None = None
    pass_number: int | None = None
    widths: list[int] | None = None
    baseline: Literal["new", "known", "worse", "better"] | None = None
    was: Verdict | None = None

    @property
    def pass_name(self) -> str | None:
        """The field `pass`, which is a keyword in Python."""
        return self.get("pass")


class Execution(_Record):
    """A run on the interpreter. `results` holds the values, or says why there are none."""

    function: str
    results: list[str] | Literal["ub", "abort", "unsupported", "unknown"]
    reason: str | None = None
    memory: list[str] | None = None
    printed: list[str] | None = None
    note: str | None = None


class Finding(_Report):
    """A reduced failure. `program` shows it, and `output` is what the tool made of that."""

    id: str
    culprit: str
    headline: str
    reproduce: str
    command: list[str]
    seed: int
    category: str | None = None
    reduced: bool | None = None
    tool_version: str | None = None
    reference: dict[str, Any] | None = None
    program: str
    output: str | None = None
    log: str | None = None


class Findings(list[Finding]):
    """What a campaign found. `summary` says how much it tried, and what it left out."""

    def __init__(self, findings: Iterable[Finding] = (), summary: str = "") -> None:
        super().__init__(findings)
        self.summary = summary
