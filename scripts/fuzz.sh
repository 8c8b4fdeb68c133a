#!/usr/bin/env bash
# Fuzzes our parsers with libFuzzer. Needs a C++ compiler.
#
#   scripts/fuzz.sh [SECONDS [TARGET...]]
#
# An input that breaks a target lands in fuzz/found. Mend the fault, and move the input to tests/fixtures/fuzz/TARGET.
set -euo pipefail
cd "$(dirname "$0")/../fuzz"
seconds=${1:-600}
targets=("${@:2}")
((${#targets[@]})) || mapfile -t targets < <(ls ../tests/fixtures/fuzz)

# With --target, the flags stay away from build scripts, which have no libFuzzer to link to.
host=$(rustc --print host-tuple)
coverage=(level=4 inline-8bit-counters pc-table trace-compares)
cp ../Cargo.lock .
RUSTFLAGS="--cfg fuzzing -Cpasses=sancov-module ${coverage[*]/#/-Cllvm-args=-sanitizer-coverage-}" cargo build --target "$host"

status=0
for target in "${targets[@]}"; do
  mkdir -p found "corpus/$target"
  FUZZ_TARGET=$target "target/$host/debug/magpie-tui-fuzz" "corpus/$target" "../tests/fixtures/fuzz/$target" \
    -max_total_time="$seconds" -timeout=10 -artifact_prefix="found/$target-" -verbosity=0 -print_final_stats=1 || status=1
done
exit $status
