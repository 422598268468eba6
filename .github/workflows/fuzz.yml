# Fuzzes a release of mlir-opt every night. Each job's summary lists the causes that corpus/findings
# does not have. A job fails only on one that the reference does not share.
#
# To guard a compiler of your own, build it in place of installing TOOL, and make REFERENCE the
# mlir-opt that it is based on.
name: Fuzz

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  contents: read

env:
  LLVM: "22"
  TOOL: mlir-opt-22
  # This is upstream itself, so it shares every cause.
  REFERENCE: mlir-opt-22

defaults:
  run:
    # Named, it has pipefail.
    shell: bash

jobs:
  build:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: sudo apt-get update && sudo apt-get install --yes libz3-dev pkg-config
      - run: rustup toolchain install stable --profile minimal
      - run: cargo +stable build --release --locked --package foldcheck
      - uses: actions/upload-artifact@v7
        with:
          name: foldcheck
          path: target/release/foldcheck

  fuzz:
    needs: build
    runs-on: ubuntu-24.04
    timeout-minutes: 50
    strategy:
      fail-fast: false
      matrix:
        pass: [all-passes, canonicalize, cse, sccp, int-range-optimizations]
        shard: [1, 2]
    env:
      PASS: ${{ matrix.pass }}
      SHARD: ${{ matrix.shard }}/2
    steps:
      - uses: actions/checkout@v7
      - uses: actions/download-artifact@v8
        with:
          name: foldcheck
      - name: Install mlir-opt
        run: |
          curl --fail --silent --show-error --retry 5 https://apt.llvm.org/llvm-snapshot.gpg.key | sudo tee /etc/apt/trusted.gpg.d/llvm.asc > /dev/null
          echo "deb https://apt.llvm.org/noble/ llvm-toolchain-noble-$LLVM main" | sudo tee /etc/apt/sources.list.d/llvm.list
          sudo apt-get update
          sudo apt-get install --yes "mlir-$LLVM-tools" libz3-4
      - name: Fuzz
        run: |
          chmod +x foldcheck
          if [ "$PASS" = all-passes ]; then target=(--all-passes -- "$TOOL"); else target=(-- "$TOOL" "--$PASS"); fi
          ./foldcheck fuzz --time 30m --seed "$GITHUB_RUN_NUMBER" --shard "$SHARD" \
            --known corpus/findings --reference "$REFERENCE" --out findings "${target[@]}" | tee fuzz.log
      - name: Summarise
        if: ${{ !cancelled() && hashFiles('fuzz.log') != '' }}
        # The last paragraph of the log lists the new findings, and the counts.
        run: tac fuzz.log | sed -n '1,/^$/s/^/    /p' | tac >> "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v7
        if: always()
        with:
          name: findings-${{ matrix.pass }}-${{ matrix.shard }}
          path: findings

  report:
    needs: [build, fuzz]
    if: ${{ !cancelled() && needs.build.result == 'success' }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/download-artifact@v8
        with:
          path: artifacts
      - run: sudo apt-get update && sudo apt-get install --yes libz3-4
      - name: Merge the shards
        run: |
          chmod +x artifacts/foldcheck/foldcheck
          artifacts/foldcheck/foldcheck report artifacts --out report.html
      - uses: actions/upload-artifact@v7
        with:
          name: report
          path: report.html
