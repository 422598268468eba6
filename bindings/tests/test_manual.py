import doctest
import subprocess
import sys
from pathlib import Path

from programs import blocks


def test_the_sessions_show_what_they_print() -> None:
    text = "\n".join(blocks("python.md", "pycon"))
    session = doctest.DocTestParser().get_doctest(text, {}, "python.md", None, None)
    outcome = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(session)
    assert outcome.attempted > 0
    assert outcome.failed == 0


def test_the_example_tests_pass(tmp_path: Path) -> None:
    (tmp_path / "test_example.py").write_text("\n".join(blocks("python.md", "python")))
    subprocess.run([sys.executable, "-m", "pytest", "-q"], cwd=tmp_path, check=True)
