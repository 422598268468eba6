"""The C library, which must have been built: `cargo build -p foldcheck-c`."""

import subprocess
import sys
from pathlib import Path

from programs import REPOSITORY, blocks

CRATE, LIBRARY = REPOSITORY / "bindings/c", REPOSITORY / "target/debug"


def run(compiler: str, source: Path, folder: Path, *arguments: Path) -> str:
    program = folder / "program"
    flags = ["-Wall", "-Wextra", "-Werror", "-pthread", f"-I{CRATE / 'include'}"]
    linking = [f"-L{LIBRARY}", f"-Wl,-rpath,{LIBRARY}", "-lfoldcheck"]
    if sys.platform == "linux":
        # mold leaves names of newer Z3 releases in the library, though nothing there uses them.
        linking.append("-Wl,--allow-shlib-undefined")
    subprocess.run([compiler, *flags, source, "-o", program, *linking], check=True)
    return subprocess.check_output([program, *arguments], text=True)


def test_the_header_is_current() -> None:
    written = subprocess.check_output(["cbindgen", "-c", "cbindgen.toml", "src/lib.rs"], cwd=CRATE)
    assert written.decode() == (CRATE / "include/foldcheck.h").read_text()


def test_the_standalone_example(tmp_path: Path) -> None:
    example = CRATE / "example"
    files = example / "standalone.irdl.mlir", example / "standalone.meanings.mlir"
    printed = run("cc", example / "standalone.c", tmp_path, *files)
    for words in [
        "proved: @double",
        "@f is miscompiled",
        "`standalone.wrap` cannot change the width",
    ]:
        assert words in printed


def test_the_api_from_cpp(tmp_path: Path) -> None:
    assert run("c++", Path(__file__).with_name("api.cpp"), tmp_path) == ""


def test_the_manual_shows_what_its_program_prints(tmp_path: Path) -> None:
    source = tmp_path / "example.c"
    source.write_text("".join(blocks("c.md", "c")))
    assert [run("cc", source, tmp_path)] == blocks("c.md", "text")
