"""Times one check through the native command, pip's command, Python and C, in CPU milliseconds.

Run it where the wheel is installed, after `cargo build --release -p foldcheck -p foldcheck-c`.
"""

import argparse
import ctypes
import os
import resource
import statistics
import subprocess
import sysconfig
from collections.abc import Callable
from pathlib import Path

import foldcheck


def cpu_time() -> float:
    usages = map(resource.getrusage, [resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN])
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def median_milliseconds(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        start = cpu_time()
        work()
        times.append(cpu_time() - start)
    return 1000 * statistics.median(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("before", type=Path)
    parser.add_argument("after", type=Path)
    parser.add_argument("--build", type=Path, default=Path("target/release"))
    parser.add_argument("--runs", type=int, default=21)
    arguments = parser.parse_args()
    paths = arguments.before, arguments.after
    texts = [path.read_bytes() for path in paths]

    suffix = "dylib" if os.uname().sysname == "Darwin" else "so"
    library = ctypes.CDLL(str(arguments.build.resolve() / f"libfoldcheck.{suffix}"))
    library.foldcheck_new.restype = ctypes.c_void_p
    checker = ctypes.c_void_p(library.foldcheck_new())

    def command(folder: Path) -> Callable[[], int]:
        words: list[str | Path] = [folder / "foldcheck", "check", *paths]
        return lambda: subprocess.run(words, stdout=subprocess.DEVNULL).returncode

    ways: dict[str, Callable[[], object]] = {
        "native command": command(arguments.build),
        "pip's command": command(Path(sysconfig.get_path("scripts"))),
        "Python": lambda: f"{len(foldcheck.check(*texts))} verdicts",
        "C": lambda: library.foldcheck_check(checker, *texts),
    }
    for name, work in ways.items():
        outcome = work()
        print(f"{name:15}{median_milliseconds(work, arguments.runs):10.2f} ms   gave {outcome}")


if __name__ == "__main__":
    main()
