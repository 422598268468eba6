# Fuzzes mlir-opt every night, and fails on a cause that corpus/findings does not have.
name: Fuzz

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  LLVM: "22"

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install --yes libz3-dev
      - run: rustup toolchain install stable --profile minimal
      - run: cargo +stable build --release --locked --package foldcheck
      - uses: actions/upload-artifact@v4
        with:
          name: foldcheck
          path: target/release/foldcheck

  fuzz:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        pass: [canonicalize, cse, sccp, int-range-optimizations]
        shard: [1, 2]
    env:
      PASS: ${{ matrix.pass }}
      SHARD: ${{ matrix.shard }}/2
    steps:
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          name: foldcheck
      - name: Install mlir-opt
        run: |
          curl --fail --silent --show-error https://apt.llvm.org/llvm-snapshot.gpg.key | sudo tee /etc/apt/trusted.gpg.d/llvm.asc > /dev/null
          sudo add-apt-repository --yes "deb https://apt.llvm.org/noble/ llvm-toolchain-noble-$LLVM main"
          sudo apt-get install --yes "mlir-$LLVM-tools" libz3-4
      - name: Fuzz
        run: |
          chmod +x foldcheck
          ./foldcheck fuzz --time 30m --seed "$GITHUB_RUN_NUMBER" --shard "$SHARD" \
            --known corpus/findings --out findings -- "mlir-opt-$LLVM" "--$PASS"
      - uses: actions/upload-artifact@v4
        if: always()
        with:
          name: findings-${{ matrix.pass }}-${{ matrix.shard }}
          path: findings

  report:
    needs: [build, fuzz]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: artifacts
      - run: sudo apt-get update && sudo apt-get install --yes libz3-4
      - name: Merge the shards
        run: |
          chmod +x artifacts/foldcheck/foldcheck
          artifacts/foldcheck/foldcheck report artifacts --out report.html
      - uses: actions/upload-artifact@v4
        with:
          name: report
          path: report.html
