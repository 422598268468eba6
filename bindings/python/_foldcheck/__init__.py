"""The native part of foldcheck. Import `foldcheck` instead."""
