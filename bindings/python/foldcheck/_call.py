"""Builds a command line from Python values, and runs it in this process."""

import json
import os
import queue
import shlex
import threading
from collections.abc import Collection, Mapping
from contextlib import nullcontext
from typing import Any

from _foldcheck import native

from . import _errors
from ._function import Exceptions, Function, FunctionTool, Request
from ._options import Command
from ._programs import path_of, text_of

_ERRORS = {
    "usage": _errors.UsageError,
    "input": _errors.InputError,
    "tool": _errors.ToolError,
    "nothing": _errors.NothingCheckedError,
    "internal": _errors.InternalError,
}


class Call:
    def __init__(self, command: str, options: Mapping[str, Any], known: Collection[str]) -> None:
        self._words = [command]
        self._files: dict[str, bytes] = {}
        self._function: FunctionTool | None = None
        self._events: queue.SimpleQueue[Request | native.Answer | BaseException]
        self._events = queue.SimpleQueue()
        for name, value in options.items():
            if name not in known:
                raise TypeError(f"got an unexpected keyword argument {name!r}")
            self.add_option(name, value)

    def add_option(self, name: str, value: Any) -> None:
        flag = "--" + name.replace("_", "-")
        if value is None or value is False:
            return
        if value is True:
            self._words.append(flag)
        elif name in ("read_with", "lower_with", "reference"):
            self._words.append(f"{flag}={shlex.join(_words_of(value))}")
        else:
            for item in value if isinstance(value, list | tuple | set | frozenset) else [value]:
                word = self._file(name, item) if name in ("irdl", "semantics") else _word_of(item)
                self._words.append(f"{flag}={word}")

    def add_program(self, role: str, program: object) -> None:
        self._words.append(self._file(role, program))

    def add_last(self, words: list[str]) -> None:
        self._words += ["--", *words]

    def add_tool(self, tool: Command | Function, rejects: Exceptions = ()) -> None:
        if callable(tool):
            self._function = FunctionTool(tool, rejects, self._events.put)
            self.add_last([self._function.name])
        elif words := _words_of(tool):
            self.add_last(words)
        else:
            raise _errors.UsageError("the tool is an empty command")

    def _file(self, role: str, program: object) -> str:
        """The name under which the command finds `program`."""
        if (path := path_of(program)) is not None:
            return os.path.join(".", path) if path.startswith("-") else path
        name = f"<{role}>"
        if name in self._files:
            name = f"<{role} {len(self._files) + 1}>"
        if not isinstance(program, bytes):
            program = text_of(program).encode(errors="surrogatepass")
        self._files[name] = program
        return name

    def run(self) -> tuple[native.Answer, list[dict[str, Any]]]:
        """Gives the answer and its JSON objects, or raises its failure."""
        answer = self._wait()
        if answer.failure:
            kind, message = answer.failure
            raise _ERRORS[kind](message.removeprefix("error: "), *(answer.place or ()))
        return answer, [json.loads(line) for line in answer.json.split("\n") if line]

    def _wait(self) -> native.Answer:
        """The work has a thread of its own, so that this one can take Ctrl-C and run the tool."""
        function = self._function
        tool = (function.command(), function.request) if function else None
        call = native.Call(self._words, self._files, tool)

        def work() -> None:
            try:
                self._events.put(call.run())
            except BaseException as error:
                self._events.put(error)

        with function.serving() if function else nullcontext():
            try:
                # Python must not exit, and take Z3 apart, while a query still runs.
                threading.Thread(target=work, name="foldcheck", daemon=False).start()
                while isinstance(event := self._events.get(), Request):
                    assert function
                    function.serve(event)
            finally:
                call.stop()
        if isinstance(event, BaseException):
            raise _errors.InternalError(str(event)) from event
        return event


def _word_of(value: object) -> str:
    return os.fsdecode(value) if isinstance(value, os.PathLike) else str(value)


def _words_of(command: Command) -> list[str]:
    if isinstance(command, str):
        try:
            return shlex.split(command)
        except ValueError as error:
            raise _errors.UsageError(f"cannot split the command {command!r}: {error}") from None
    if isinstance(command, os.PathLike):
        return [_word_of(command)]
    return [_word_of(word) for word in command]
