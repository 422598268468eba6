"""`python -m foldcheck` is the command."""

from _foldcheck.native import main

if __name__ == "__main__":
    raise SystemExit(main())
