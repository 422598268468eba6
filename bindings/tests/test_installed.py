"""The installed command and module, as processes."""

import importlib.metadata
import re
import signal
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

import pytest

import foldcheck
from programs import ADD, COMMUTED, IDENTITY, MISCOMPILE, OPAQUE, slow_pair

COMMAND = Path(sysconfig.get_path("scripts")) / "foldcheck"


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        (ADD, ADD, 0),
        (MISCOMPILE / "before.mlir", MISCOMPILE / "after.mlir", 1),
        (ADD, "~", 2),
        (OPAQUE, IDENTITY, 3),
    ],
)
def test_exit_codes(before: str | Path, after: str | Path, code: int, tmp_path: Path) -> None:
    texts = [side if isinstance(side, str) else side.read_text() for side in (before, after)]
    (tmp_path / "after.mlir").write_text(texts[1])
    words = [str(COMMAND), "check", "-", "after.mlir"]
    assert subprocess.run(words, input=texts[0], text=True, cwd=tmp_path).returncode == code


@pytest.mark.parametrize(
    ("command", "keywords"),
    [
        ("check", {*foldcheck.CheckOptions.__optional_keys__, "update_baseline"}),
        ("fuzz", {*foldcheck.FuzzOptions.__optional_keys__, "out", "allow"}),
        ("run", {*foldcheck.Options.__optional_keys__, "function", "fuel", "allow"}),
    ],
)
def test_the_keywords_are_the_options_of_the_command(command: str, keywords: set[str]) -> None:
    text = subprocess.check_output([COMMAND, command, "-h"], text=True)
    flags = re.findall(r"^ +(?:-\w, )?--([\w-]+)", text, re.MULTILINE)
    assert {flag.replace("-", "_") for flag in flags} == {*keywords, "help", "format"}


def test_the_versions_agree() -> None:
    printed = subprocess.check_output([COMMAND, "--version"], text=True)
    assert printed.split()[1] == foldcheck.__version__ == importlib.metadata.version("foldcheck")


def test_the_command_imports_nothing_but_the_native_module() -> None:
    log = subprocess.run([sys.executable, "-Ximporttime", COMMAND, "-V"], capture_output=True)
    modules = [line.split()[-1] for line in log.stderr.decode().splitlines()]
    assert "_foldcheck.native" in modules
    assert "foldcheck" not in modules


def test_z3_comes_from_the_wheel_with_its_licence() -> None:
    files = [file.locate() for file in importlib.metadata.files("foldcheck") or []]
    [bundled] = [Path(file).resolve() for file in files if Path(file).name.startswith("libz3")]
    assert any(Path(file).name == "LICENSE-Z3" for file in files)
    loader_log = {"LD_DEBUG": "libs", "DYLD_PRINT_LIBRARIES": "1"}
    log = subprocess.run([COMMAND, "-V"], env=loader_log, capture_output=True, text=True).stderr
    loaded = [line for line in log.splitlines() if "calling init" in line or "dyld[" in line]
    assert [Path(line.split()[-1]).resolve() for line in loaded if "libz3" in line] == [bundled]


def interrupt_when(started: Path, words: list[str | Path]) -> tuple[int, str]:
    """Sends Ctrl-C once `started` exists, and gives the exit status and standard error."""
    with subprocess.Popen(words, cwd=started.parent, stderr=subprocess.PIPE, text=True) as process:
        try:
            while not started.exists():
                assert process.poll() is None
                time.sleep(0.01)
            process.send_signal(signal.SIGINT)
            _, log = process.communicate(timeout=60)
        finally:
            process.kill()
    return process.returncode, log


SLEEPER = ["sh", "-c", "touch started; exec sleep 1000"]


def test_ctrl_c_ends_the_command(tmp_path: Path) -> None:
    words: list[str | Path] = [COMMAND, "check", MISCOMPILE / "before.mlir", "--timeout=1h", "--"]
    status, log = interrupt_when(tmp_path / "started", [*words, *SLEEPER])
    assert status == -signal.SIGINT
    assert "interrupted" in log
    assert "Traceback" not in log


@pytest.mark.parametrize(
    "call",
    [
        f"check({ADD!r}, tool={SLEEPER}, timeout='1h')",
        "check(Path('before.mlir'), Path('after.mlir'), timeout=0.5, emit_smt='started')",
        "fuzz(lambda text: Path('started').touch() or text, time='1h')",
    ],
    ids=["tool", "solver", "function"],
)
def test_ctrl_c_ends_a_call_and_its_work(call: str, tmp_path: Path) -> None:
    for name, text in zip(["before.mlir", "after.mlir"], slow_pair(1000), strict=True):
        (tmp_path / name).write_text(text)
    script = f"""from pathlib import Path
import foldcheck
try:
    foldcheck.{call}
except KeyboardInterrupt:
    raise SystemExit(42)
"""
    assert interrupt_when(tmp_path / "started", [sys.executable, "-c", script]) == (42, "")


def test_a_process_may_fork_after_a_call() -> None:
    script = f"""import os, foldcheck
def check():
    foldcheck.assert_refines({ADD!r}, {COMMUTED!r}, engine="smt")
for _ in range(5):
    check()
    if os.fork() == 0:
        check()
        os._exit(0)
    assert os.wait()[1] == 0
"""
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_a_call_leaves_the_limits_and_signals_of_the_process_alone() -> None:
    script = f"""import resource, signal, foldcheck
hard = resource.getrlimit(resource.RLIMIT_CORE)[1]
resource.setrlimit(resource.RLIMIT_CORE, (hard, hard))
signal.signal(signal.SIGPIPE, signal.SIG_DFL)
try:
    foldcheck.check({ADD!r} + "//" * 500_000, tool=["true"])
except foldcheck.ToolError:
    print(resource.getrlimit(resource.RLIMIT_CORE)[0] == hard)
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "True\n"
