from collections.abc import Callable
from typing import Literal, final

__all__ = ["VERSION", "Answer", "Call", "main"]

VERSION: str

def main() -> int: ...

@final
class Answer:
    @property
    def status(self) -> int: ...
    @property
    def json(self) -> str: ...
    @property
    def notes(self) -> str: ...
    @property
    def failure(
        self,
    ) -> tuple[Literal["usage", "input", "tool", "nothing", "internal"], str] | None: ...
    @property
    def place(self) -> tuple[str, int, int] | None: ...

@final
class Call:
    def __new__(
        cls,
        arguments: list[str],
        files: dict[str, bytes],
        function: tuple[list[str], Callable[[str, float, float], tuple[str, str, str, float]]]
        | None,
    ) -> Call: ...
    def run(self) -> Answer: ...
    def stop(self) -> None: ...
