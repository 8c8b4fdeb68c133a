#!/usr/bin/env bash
# Writes THIRD-PARTY-NOTICES.txt from Cargo.lock. With --check, fails if the file is not what it would write.
set -euo pipefail
cd "$(dirname "$0")/.."

notices=$(cargo run --quiet --locked --example notices)
if [[ ${1-} != --check ]]; then
  printf '%s\n' "$notices" >THIRD-PARTY-NOTICES.txt
elif ! diff THIRD-PARTY-NOTICES.txt - <<<"$notices"; then
  echo "THIRD-PARTY-NOTICES.txt is stale. Run scripts/notices.sh, and read what changes." >&2
  exit 1
fi
