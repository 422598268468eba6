"""Lets foldcheck use a Python function as its tool.

foldcheck's threads hand each call to the thread that called foldcheck. There the function finds
its thread-local state, such as MLIR's current context, and Ctrl-C and time limits can reach it.
"""

import inspect
import os
import queue
import signal
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import FrameType

from ._programs import NotAProgramError, text_of

Function = Callable[[str], object]
Exceptions = type[Exception] | tuple[type[Exception], ...]

#: How it ended, the output or the reason, a log, and the CPU time.
End = tuple[str, str, str, float]

#: How often a waiting thread looks at the clock, in seconds.
_TICK = 0.05

#: Asks the main thread to look at the clock. Nothing else uses it, and by default it is ignored.
_ALARM = signal.SIGURG


class _Overdue(BaseException):
    """Stops a function that ran out of time. It passes through `except Exception`."""


@dataclass
class Request:
    text: str
    cpu_time: float
    wall_time: float
    reply: "queue.SimpleQueue[End]" = field(default_factory=queue.SimpleQueue)
    #: The thread's CPU time and the wall clock when it began, for as long as it runs.
    began: tuple[float, float] | None = None


class FunctionTool:
    def __init__(
        self, function: Function, rejects: Exceptions, submit: Callable[[Request], None]
    ) -> None:
        self._function, self._rejects, self._submit = function, rejects, submit
        self._running: Request | None = None
        self._is_closed = False
        self._interruptible_thread: int | None = None

    @property
    def name(self) -> str:
        return getattr(self._function, "__name__", type(self._function).__name__)

    def command(self) -> list[str]:
        """A command that runs the function, provided that it is a global of its module."""
        module = inspect.getmodule(self._function)
        place = getattr(module, "__file__", None) or getattr(module, "__name__", "")
        if module and "." in module.__name__:
            place = module.__name__
        return [sys.executable, "-m", "foldcheck.tool", f"{place}:{self.name}"]

    def request(self, text: str, cpu_time: float, wall_time: float) -> End:
        """Has the function called, and waits. This runs on foldcheck's threads."""
        request = Request(text, cpu_time, wall_time)
        self._submit(request)
        while not self._is_closed:
            try:
                return request.reply.get(timeout=_TICK)
            except queue.Empty:
                began, thread = request.began, self._interruptible_thread
                if began and thread and time.monotonic() - began[1] > cpu_time:
                    signal.pthread_kill(thread, _ALARM)
        return "stopped", "", "", 0.0

    @contextmanager
    def serving(self) -> Iterator[None]:
        """Python runs signal handlers on the main thread, so only there can a call be stopped."""
        is_main = threading.current_thread() is threading.main_thread()
        if is_main:
            previous = signal.signal(_ALARM, self._stop_if_overdue)
            self._interruptible_thread = threading.get_ident()
        try:
            yield
        finally:
            self._is_closed = True
            if is_main:
                signal.signal(_ALARM, previous or signal.SIG_DFL)

    def serve(self, request: Request) -> None:
        self._running, start = request, time.thread_time()
        try:
            try:
                request.began = start, time.monotonic()
                output = text_of(self._function(request.text))
            finally:
                request.began = None
        except NotAProgramError:
            raise
        except _Overdue:
            request.began = None
            end = "hung", "", ""
        except (Exception, SystemExit) as error:
            end = self._describe(error)
        else:
            end = "returned", _encodable(output), ""
        request.reply.put((*end, time.thread_time() - start))

    def _stop_if_overdue(self, _signal: int, frame: FrameType | None) -> None:
        request = self._running
        if not (request and request.began):
            return
        cpu, wall = time.thread_time(), time.monotonic()
        while frame and frame.f_code is not self.serve.__code__:
            # An import happens once, and to break it off could spoil every later call.
            if frame.f_code.co_filename.startswith("<frozen importlib"):
                request.began = cpu, wall
            frame = frame.f_back
        if cpu - request.began[0] > request.cpu_time or wall - request.began[1] > request.wall_time:
            raise _Overdue

    def _describe(self, error: BaseException) -> tuple[str, str, str]:
        kind = type(error).__name__
        if isinstance(error, self._rejects) or is_parse_error(error):
            return "rejected", _encodable(" ".join(f"{kind}: {error}".split())), ""
        frame = traceback.extract_tb(error.__traceback__)[-1]
        # The message may quote the input, and would then make one fault look like many.
        reason = f"raised {kind} in {frame.name} ({os.path.basename(frame.filename)})"
        own_frames = error.__traceback__ and error.__traceback__.tb_next
        log = "".join(traceback.format_exception(type(error), error, own_frames))
        return "crashed", _encodable(reason), _encodable(log)


def is_parse_error(error: BaseException) -> bool:
    """Whether xDSL or MLIR's bindings could not read their input, which is no fault of a pass."""
    if type(error).__name__ == "MLIRError":
        return str(error).startswith("Unable to parse")
    frames = traceback.walk_tb(error.__traceback__)
    return any(frame.f_globals.get("__name__", "").startswith("xdsl.parser") for frame, _ in frames)


def _encodable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()
