# Builds a wheel for each platform, tests it on another machine, and attaches all to a release.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    strategy:
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm]
    runs-on: ${{ matrix.runner }}
    # Debian 12 has the Z3 that the tests run on.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v7
      - run: apt-get update && apt-get install --yes libz3-dev python3-venv
      - name: Build
        run: |
          python3 -m venv /opt/build
          . /opt/build/bin/activate
          pip install 'maturin[patchelf]>=1.17,<2'
          cp /usr/share/doc/libz3-4/copyright LICENSE-Z3
          maturin build --release --auditwheel repair --out dist
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.runner }}
          path: dist

  macos:
    strategy:
      matrix:
        runner: [macos-15, macos-15-intel]
    runs-on: ${{ matrix.runner }}
    env:
      # Homebrew builds Z3 for the runner's release.
      MACOSX_DEPLOYMENT_TARGET: "15.0"
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - run: brew install z3 && rustup toolchain install 1.95 --profile minimal
      - name: Build
        env:
          RUSTUP_TOOLCHAIN: "1.95"
        run: |
          pip install 'maturin>=1.17,<2' delocate
          cp "$(brew --prefix z3)/LICENSE.txt" LICENSE-Z3
          Z3_LIBRARY_PATH_OVERRIDE="$(brew --prefix z3)/lib" maturin build --release --auditwheel skip --out plain
          delocate-wheel --wheel-dir dist plain/*.whl
      - uses: actions/upload-artifact@v7
        with:
          name: wheel-${{ matrix.runner }}
          path: dist

  test:
    needs: [linux, macos]
    strategy:
      fail-fast: false
      matrix:
        runner: [ubuntu-24.04, ubuntu-24.04-arm, macos-15, macos-15-intel]
        python: ["3.10", "3.x"]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/download-artifact@v8
        with:
          name: wheel-${{ matrix.runner }}
          path: dist
      - run: pip install dist/*.whl pytest
      - run: pytest bindings/tests/test_{check,fuzz,installed}.py

  publish:
    if: github.ref_type == 'tag'
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: dist
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" dist/*.whl --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
