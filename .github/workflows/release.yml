# A tag such as v0.1.0 drafts a release. Started by hand, it only builds the archives.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

defaults:
  run:
    shell: bash

jobs:
  check:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update
      - name: The tag names this version
        if: github.event_name == 'push'
        run: test "$GITHUB_REF_NAME" = "v$(cargo pkgid --locked | sed 's/.*[#@]//')"
      - run: cargo test --locked
      - run: scripts/notices.sh --check

  # Each on a machine of its own kind, which needs no cross-compiler for the C libraries and can run what it built.
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          # An older Ubuntu, since a program needs at least the glibc that it was built with.
          - target: x86_64-unknown-linux-gnu
            runner: ubuntu-22.04
          - target: aarch64-unknown-linux-gnu
            runner: ubuntu-22.04-arm
          - target: x86_64-apple-darwin
            runner: macos-15-intel
          - target: aarch64-apple-darwin
            runner: macos-15
          - target: x86_64-pc-windows-msvc
            runner: windows-2025
            suffix: .exe
          - target: aarch64-pc-windows-msvc
            runner: windows-11-arm
            suffix: .exe
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 90
    env:
      TRIPLE: ${{ matrix.target }}
      PROGRAM: target/installed/bin/magpie-tui${{ matrix.suffix }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --no-self-update --target "$TRIPLE"
      - run: cargo install --locked --path . --root target/installed --target "$TRIPLE"
      - run: scripts/try-program.sh "$PROGRAM"
      - run: scripts/pack-release.sh "$PROGRAM" "$TRIPLE" target/archives
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/archives/*
          if-no-files-found: error

  draft:
    if: github.event_name == 'push'
    needs: [check, build]
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum magpie-tui-* >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --draft --verify-tag --notes "See CHANGELOG.md." magpie-tui-* SHA256SUMS
        env:
          GH_REPO: ${{ github.repository }}
          GH_TOKEN: ${{ github.token }}
