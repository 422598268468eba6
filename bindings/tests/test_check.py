import json
import pickle
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import pytest

import foldcheck
from programs import ADD, COMMUTED, IDENTITY, MISCOMPILE, OPAQUE, SUBTRACT, function, slow_pair


def verdicts(results: list[foldcheck.Result]) -> list[str]:
    return [result.verdict for result in results]


def test_results_have_the_fields_of_the_command() -> None:
    before, after = MISCOMPILE / "before.mlir", MISCOMPILE / "after.mlir"
    command = [sys.executable, "-m", "foldcheck", "check", "--format=json", str(before), str(after)]
    printed = subprocess.run(command, capture_output=True).stdout
    [result] = foldcheck.check(before, after)
    assert dict(result) == json.loads(printed)
    assert (result.verdict, result.kind, result.after) == ("refuted", "poison", ["poison"])
    assert (result.line, result.changed, result.reason) == (1, True, None)
    assert "poison: signed overflow" in str(result)
    assert pickle.loads(pickle.dumps(result)) == result


def test_programs_are_text_bytes_paths_or_printable(tmp_path: Path) -> None:
    class Printable:
        def __str__(self) -> str:
            return ADD

    saved = tmp_path / "a file.mlir"
    saved.write_bytes(b"\xef\xbb\xbf" + ADD.replace("\n", "\r\n").encode())
    for before in [ADD, "\ufeff" + ADD, saved.read_bytes(), saved, str(saved), Printable()]:
        assert verdicts(foldcheck.check(before, COMMUTED)) == ["proved"]
    for wrong in [None, object(), [ADD]]:
        with pytest.raises(TypeError, match="prints as MLIR"):
            foldcheck.check(wrong, ADD)


def test_a_file_may_be_named_like_a_flag(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    Path("--help").write_text(ADD)
    assert verdicts(foldcheck.check(Path("--help"), SUBTRACT)) == ["refuted"]


def test_one_text_pairs_src_with_tgt() -> None:
    pair = function("addi", "src") + function("subi", "tgt")
    assert verdicts(foldcheck.check(pair)) == ["refuted"]


def test_a_tool_is_a_list_a_line_or_a_function() -> None:
    def swap(text: str) -> str:
        return text.replace("subi", "addi")

    both = function("muli", "g") + SUBTRACT
    tools: list[Any] = [["sed", "s/subi/addi/"], "sed 's/subi/addi/'", swap]
    for tool in tools:
        assert verdicts(foldcheck.check(both, tool=tool)) == ["proved", "refuted"]


def test_options_reach_the_check() -> None:
    meaning = IDENTITY.replace("@f", '@"toy.same"')
    assert verdicts(foldcheck.check(OPAQUE, IDENTITY)) == ["unknown"]
    [result] = foldcheck.check(
        OPAQUE, IDENTITY, semantics=meaning, timeout=2.5, assume=["no-poison-arguments"], jobs=1
    )
    assert (result.verdict, result.assumes) == ("proved", ["no-poison-arguments"])
    parts = f"{ADD}// -----\n{SUBTRACT}", f"{ADD}// -----\n{ADD}"
    assert verdicts(foldcheck.check(*parts, split_input_file=True)) == ["proved", "refuted"]
    unreadable = ADD.replace("addi", "plus")
    assert foldcheck.assert_refines(unreadable, ADD, read_with=["sed", "s/plus/addi/"])


def test_irdl_verifies_the_input() -> None:
    irdl = "irdl.dialect @toy { irdl.operation @same { %t = irdl.is i16 irdl.operands(x: %t) } }"
    other = "irdl.dialect @other { irdl.operation @nothing {} }"
    with pytest.raises(foldcheck.InputError, match=r"toy\.same"):
        foldcheck.check(OPAQUE, OPAQUE, irdl=[irdl, other])


def test_bad_input_has_its_place() -> None:
    with pytest.raises(foldcheck.InputError) as caught:
        foldcheck.check(ADD, ADD.replace("%x, %y", "%x, %z"))
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line, error.column) == ("<after>", 2, 23)
    assert "arith.addi %x, %z" in str(error)


def test_mistakes_raise_their_own_errors(tmp_path: Path) -> None:
    with pytest.raises(foldcheck.UsageError, match="above zero"):
        foldcheck.check(ADD, ADD, timeout=0)
    with pytest.raises(foldcheck.UsageError, match="cannot read"):
        foldcheck.check(tmp_path / "missing.mlir", ADD)
    with pytest.raises(foldcheck.UsageError, match="either"):
        foldcheck.check(ADD, ADD, tool=["cat"])
    with pytest.raises(foldcheck.UsageError, match="empty"):
        foldcheck.check(ADD, tool=[])
    with pytest.raises(foldcheck.ToolError, match="cannot start"):
        foldcheck.check(ADD, tool=[tmp_path / "missing-opt"])
    with pytest.raises(TypeError, match="help"):
        foldcheck.check(ADD, ADD, help=True)  # type: ignore[call-arg]


def test_assert_refines_shows_the_counterexample() -> None:
    assert verdicts(foldcheck.assert_refines(ADD, COMMUTED)) == ["proved"]
    same = function("muli", "g")
    with pytest.raises(AssertionError, match=r"(?s)1 refuted.*@f is miscompiled.*input: %x") as e:
        foldcheck.assert_refines(same + ADD, same + SUBTRACT, allow=["unknown", "tested"])
    assert isinstance(e.value, foldcheck.RefinementError)
    assert verdicts(e.value.results) == ["proved", "refuted"]


def test_assert_refines_fails_on_what_is_undecided_unless_allowed() -> None:
    with pytest.raises(foldcheck.RefinementError, match="unknown: @f"):
        foldcheck.assert_refines(OPAQUE, IDENTITY)
    assert verdicts(foldcheck.assert_refines(OPAQUE, IDENTITY, allow="unknown")) == ["unknown"]


@pytest.mark.parametrize("sides", [("", ""), ("module {}", "module {}"), (ADD, None)])
def test_assert_refines_fails_if_nothing_was_checked(sides: tuple[str, str | None]) -> None:
    with pytest.raises(AssertionError, match="nothing to check"):
        foldcheck.assert_refines(*sides, allow=["unknown", "unsupported"])


def test_a_baseline_excuses_what_it_records(tmp_path: Path) -> None:
    before, after, baseline = (tmp_path / name for name in ["a.mlir", "b.mlir", "baseline"])
    before.write_text(ADD)
    after.write_text(SUBTRACT)
    command: list[str | Path] = [sys.executable, "-m", "foldcheck", "check", before, after]
    subprocess.run([*command, "--baseline", baseline, "--update-baseline"], check=True)
    assert foldcheck.assert_refines(before, after, baseline=baseline)[0].baseline == "known"


def test_calls_at_the_same_time_do_not_mix() -> None:
    def names(number: int) -> list[str]:
        results = foldcheck.check(function("addi", f"f{number}"), function("subi", f"f{number}"))
        return [result.function for result in results]

    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(names, range(40))) == [[f"f{number}"] for number in range(40)]


def test_python_runs_during_a_check(tmp_path: Path) -> None:
    started, may_end = tmp_path / "started", tmp_path / "may-end"
    script = 'touch "$0"; until [ -e "$1" ]; do sleep 0.01; done; cat'

    def answer() -> None:
        while not started.exists():
            threading.Event().wait(0.01)
        may_end.touch()

    threading.Thread(target=answer, daemon=True).start()
    assert foldcheck.assert_refines(ADD, tool=["sh", "-c", script, started, may_end])


def test_a_time_limit_gives_no_proof() -> None:
    assert verdicts(foldcheck.check(*slow_pair(1), timeout="100ms")) in (["tested"], ["unknown"])


def test_nothing_is_printed(capfd: pytest.CaptureFixture[str]) -> None:
    foldcheck.check(ADD, SUBTRACT)
    foldcheck.fuzz(str, programs=20, dialects="arith")
    assert capfd.readouterr() == ("", "")


def test_run_takes_python_values() -> None:
    assert foldcheck.run(SUBTRACT, -100, 5).results == ["-105"]
    assert foldcheck.run(SUBTRACT, "poison", 5).results == ["poison"]
    types = "i1, f32, f64, tensor<2x2xi8>, complex<f32>"
    echo = f"""func.func @echo(%a: i1, %b: f32, %c: f64, %d: tensor<2x2xi8>, %e: complex<f32>)
        -> ({types}) {{ return %a, %b, %c, %d, %e : {types} }}"""
    values = True, float("-inf"), 2.5e-05, [[1, 2], [3, "poison"]], 1 - 2j
    results = foldcheck.run(ADD + echo, *values, function="echo").results
    assert results[:2] == ["true", "-inf"]
    assert float(results[2]) == 2.5e-05
    assert results[3:] == ["[[1, 2], [3, poison]]", "(1.0, -2.0)"]


def test_run_reports_undefined_behaviour_and_wrong_arguments() -> None:
    execution = foldcheck.run(function("divsi"), 1, 0)
    assert execution.results == "ub"
    assert "zero" in (execution.reason or "")
    with pytest.raises(foldcheck.UsageError, match="takes 2 arguments"):
        foldcheck.run(ADD, 1)
