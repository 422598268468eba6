import importlib
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

import foldcheck
from programs import ADD, SUBTRACT, function

SMALL: foldcheck.FuzzOptions = {"programs": 300, "dialects": ["arith"], "seed": 1}


def swaps(text: str) -> str:
    return text.replace("arith.minui", "arith.maxui")


def raises(text: str) -> str:
    if "arith.xori" in text:
        raise ValueError(f"cannot fold {text}")
    return text


def test_a_right_function_has_no_findings() -> None:
    findings = foldcheck.fuzz(str, **SMALL)
    assert findings == []
    assert "300 programs" in findings.summary


def test_a_miscompile_is_found_and_reduced() -> None:
    [finding] = foldcheck.fuzz(swaps, **SMALL)
    assert (finding.verdict, finding.culprit) == ("refuted", "arith.minui in swaps")
    assert finding.program.count("arith.") == 1
    assert foldcheck.check(finding.program, finding.output)[0].verdict == "refuted"
    assert "arith.minui" in str(finding)


def test_an_exception_is_a_crash() -> None:
    [finding] = foldcheck.fuzz(raises, **SMALL)
    assert finding.verdict == "crashed"
    assert finding.reason == "raised ValueError in raises (test_fuzz.py)"
    assert finding.program.count("arith.") == 1
    assert "ValueError: cannot fold" in (finding.log or "")


def test_a_result_that_cannot_be_printed_is_a_crash() -> None:
    class Unprintable:
        def __str__(self) -> str:
            raise TypeError

    assert foldcheck.check(ADD, tool=lambda text: Unprintable())[0].verdict == "crashed"


def test_an_exception_that_rejects_input_is_no_crash() -> None:
    findings = foldcheck.fuzz(raises, rejects=ValueError, **SMALL)
    assert findings == []
    assert "arith.xori" in findings.summary


def test_a_function_that_fails_on_everything_does_not_pass() -> None:
    def broken(text: str) -> str:
        raise RuntimeError

    assert [finding.verdict for finding in foldcheck.fuzz(broken, **SMALL)] == ["crashed"]
    with pytest.raises(foldcheck.Error):
        foldcheck.fuzz(broken, rejects=RuntimeError, **SMALL)
    with pytest.raises(TypeError, match="NoneType"):
        foldcheck.fuzz(lambda text: None, **SMALL)


@pytest.mark.parametrize("tool", [swaps, raises])
def test_saved_findings_are_known_and_can_be_reproduced(tool: object, tmp_path: Path) -> None:
    assert callable(tool)
    [finding] = foldcheck.fuzz(tool, out=tmp_path, **SMALL)
    knowing: foldcheck.FuzzOptions = {**SMALL, "known": tmp_path}
    assert foldcheck.fuzz(tool, **knowing) == []
    line = f"{sys.executable} -m {finding.reproduce.replace(' -- ', ' --no-blame -- ', 1)}"
    again = subprocess.run(line, shell=True, cwd=tmp_path / finding.id, capture_output=True)
    assert again.returncode == 1, again


def test_a_command_can_be_fuzzed_too() -> None:
    findings = foldcheck.fuzz(["sed", "s/arith.minui/arith.maxui/"], **SMALL)
    assert [finding.culprit for finding in findings] == ["arith.minui in sed"]


def test_a_reference_is_a_command_even_if_the_tool_is_a_function() -> None:
    options: foldcheck.FuzzOptions = {**SMALL, "reference": "cat"}
    [finding] = foldcheck.fuzz(swaps, **options)
    assert finding.reference
    assert (finding.reference["command"], finding.reference["outcome"]) == (["cat"], "proved")


def test_the_function_runs_on_the_calling_thread() -> None:
    threads = set()

    def note(text: str) -> str:
        threads.add(threading.current_thread())
        return text

    caller = threading.Thread(target=lambda: foldcheck.fuzz(note, **SMALL))
    caller.start()
    caller.join()
    assert threads == {caller}


@pytest.mark.parametrize("pause", [0, 1000])
def test_a_function_that_hangs_is_stopped(pause: int) -> None:
    def hangs(text: str) -> str:
        while "subi" in text:
            if pause:
                time.sleep(pause)
        return text

    program = SUBTRACT if pause else function("muli", "g") + SUBTRACT
    results = foldcheck.check(program, tool=hangs, tool_timeout="100ms", no_blame=True)
    assert [result.verdict for result in results] == ([] if pause else ["proved"]) + ["hung"]


def test_a_slow_import_is_no_hang(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    busy = "import time\nend = time.thread_time() + 1\nwhile time.thread_time() < end: pass\n"
    (tmp_path / "slow_dialect.py").write_text(busy)
    monkeypatch.syspath_prepend(tmp_path)

    def imports(text: str) -> str:
        importlib.import_module("slow_dialect")
        return text

    assert foldcheck.assert_refines(ADD, tool=imports, tool_timeout="400ms")


def test_an_interruption_in_the_function_ends_the_campaign() -> None:
    def interrupted(text: str) -> str:
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        foldcheck.fuzz(interrupted, time="1h")
    for thread in threading.enumerate():
        if thread.name == "foldcheck":
            thread.join()
    assert foldcheck.assert_refines(ADD, tool=str)
