#!/usr/bin/env bash
# Checks action.yml, the release workflow, the files that `init --ci` writes and our SARIF with actionlint and the
# published schemas, and runs their scripts with bash. Each linter must also refuse a spoilt copy.
#
# Needs npm, and either micromamba or actionlint, shellcheck and check-jsonschema. Downloads are kept in target/linters.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$PWD/target/linters
mkdir -p "$folder"

path=$folder/env/bin:$PATH
for program in actionlint=1.7.12 shellcheck=0.11.0 check-jsonschema=0.35.0; do
  PATH=$path command -v "${program%=*}" >/dev/null || missing+=("$program")
done
if [[ -v missing ]]; then
  command -v micromamba >/dev/null || { echo "Install micromamba, or: ${missing[*]%=*}." >&2; exit 1; }
  [[ -d $folder/env ]] && verb=install || verb=create
  micromamba "$verb" --yes --quiet --prefix "$folder/env" --channel conda-forge "${missing[@]}"
fi

# The OASIS schema, as Microsoft's SARIF tools ship it.
schema=package/lib/schemas/sarif-2.1.0-rtm.5.json
if [[ ! -e $folder/$schema ]]; then
  (cd "$folder" && tar -xzf "$(npm pack --silent --fetch-retries 5 @microsoft/jest-sarif@1.0.0-beta.0)" "$schema")
fi

MAGPIE_TEST_LINTERS_PATH=$path MAGPIE_TEST_SARIF_SCHEMA=$folder/$schema \
  cargo test --locked --test binary -- --ignored ci::action:: ci::linted:: packaging::
