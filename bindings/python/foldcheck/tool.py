"""Runs a Python function from MLIR text to MLIR text as a program, on standard input."""

import argparse
import contextlib
import os
import pkgutil
import runpy
import sys
import traceback

from ._function import is_parse_error
from ._programs import text_of


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m foldcheck.tool", description=__doc__)
    parser.add_argument("function", help="MODULE:NAME or FILE.py:NAME")
    target = parser.parse_args().function
    place, _, name = target.rpartition(":")
    text = sys.stdin.read()
    # What the function prints is no part of the program.
    with contextlib.redirect_stdout(sys.stderr):
        try:
            if place.endswith(".py"):
                sys.path.insert(0, os.path.dirname(place))
                function = runpy.run_path(place)[name]
            else:
                function = pkgutil.resolve_name(target)
        except (ImportError, OSError, AttributeError, KeyError, ValueError) as error:
            parser.error(f"cannot find {target}: {error!r}")
        try:
            output = text_of(function(text))
        except Exception as error:
            if is_parse_error(error):
                raise
            # Only a fatal signal tells foldcheck that every kind of exception is a crash.
            traceback.print_exc()
            sys.stderr.flush()
            os.abort()
    print(output)


if __name__ == "__main__":
    main()
