#!/usr/bin/env bash
# Type-checks the program for Windows and macOS, on Linux, with warnings denied. Nothing is linked or run.
#
# Needs micromamba, which installs Rust and those platforms' standard libraries from conda-forge, in target/platforms.
set -euo pipefail
cd "$(dirname "$0")/.."
prefix=$PWD/target/platforms
version=1.96.0
targets=(x86_64-pc-windows-msvc aarch64-apple-darwin)

if [[ ! -x $prefix/bin/cargo ]]; then
  libraries=("${targets[@]/#/rust-std-}")
  micromamba create --yes --quiet --prefix "$prefix" --override-channels --channel conda-forge --no-deps \
    "rust=$version" "rust-std-$(rustc --print host-tuple)=$version" "${libraries[@]/%/=$version}"
fi

# The C libraries are not compiled: this leaves an empty file wherever a compiler or an archiver is asked for one.
cat >"$prefix/leave-output" <<'SH'
#!/bin/sh
for word; do
  case $word in
    -Fo*) : >>"${word#-Fo}" ;;
    -out:*) : >>"${word#-out:}" ;;
    *.o | *.obj | *.a) : >>"$word" ;;
  esac
done
SH
chmod +x "$prefix/leave-output"

for target in "${targets[@]}"; do
  env PATH="$prefix/bin:$PATH" RUSTFLAGS="--deny warnings" AWS_LC_SYS_PREBUILT_NASM=1 \
    "CC_${target//-/_}=$prefix/leave-output" "AR_${target//-/_}=$prefix/leave-output" \
    cargo check --locked --target "$target" --target-dir "$prefix/build"
done
