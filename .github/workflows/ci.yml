name: CI

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        run: |
          "$CONDA/bin/conda" create -qy -p "$RUNNER_TEMP/mamba" --override-channels -c conda-forge micromamba
          sudo ln -s "$RUNNER_TEMP/mamba/bin/micromamba" /usr/local/bin
      - if: runner.os == 'Linux'
        # DSH's sandbox and the tests of a full disk need user namespaces.
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0 && scripts/lint --everything
      - run: scripts/test

  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v6
        with:
          # Cargo cannot install from a shallow clone.
          fetch-depth: 0
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - uses: Swatinem/rust-cache@v2
      - if: runner.os == 'Linux'
        # The .deb of the clean root comes last: it is built with Debian 12's glibc, and so also runs there.
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          scripts/check-deb
          scripts/check-cargo-install
          scripts/check-zip
          scripts/check-clean-root package run
      - if: runner.os != 'Linux'
        run: scripts/package
      - uses: actions/upload-artifact@v7
        with:
          name: moorage-${{ runner.os }}
          if-no-files-found: error
          path: |
            target/release/bundle/deb/*.deb
            target/release/bundle/zip/*.zip
            target/release/bundle/nsis/*.exe
            target/release/bundle/dmg/*.dmg

  release:
    if: github.ref_type == 'tag'
    needs: [test, package]
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft ./*/*
        env:
          GH_TOKEN: ${{ github.token }}
