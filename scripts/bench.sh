#!/usr/bin/env bash
# Runs every benchmark. Those that take a real repository get REPOSITORY, or else this one. Needs Linux, GNU time and Python.
#
#   scripts/bench.sh [REPOSITORY]
set -euo pipefail
repository=$(realpath "${1:-$(dirname "$0")/..}")
cd "$(dirname "$0")/.."

MAGPIE_BENCH_REPOSITORY=$repository cargo bench --locked
scripts/measure-repository.py "${CARGO_TARGET_DIR:-target}/release/magpie-tui" "$repository"
