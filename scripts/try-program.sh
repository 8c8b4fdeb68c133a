#!/usr/bin/env bash
# Copies a built program to an empty folder, and has it run the demo and a review there, with a fresh home and no keys.
#
# Usage: scripts/try-program.sh PROGRAM
set -euo pipefail
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
mkdir "$folder"/{program,path,home,repository}
cp "$1" "$folder/program"
program=$folder/program/$(basename "$1")
cd "$folder/repository"

sealed=(env -i "HOME=$folder/home" "MAGPIE_HOME=$folder/home" GIT_CONFIG_NOSYSTEM=1)
if [[ -n ${SYSTEMROOT-} ]]; then
  # Git for Windows needs the libraries beside it.
  sealed+=("PATH=$(dirname "$(command -v git)")" "SYSTEMROOT=$SYSTEMROOT" "TMP=$folder/home")
else
  ln -s "$(command -v git)" "$folder/path/git"
  sealed+=("PATH=$folder/path")
fi

# Usage: expect CODE TEXT ARGUMENT...
expect() {
  local code=0 said
  said=$("${sealed[@]}" "$program" "${@:3}" 2>"$folder/log") || code=$?
  if [[ $code != "$1" || $said != *"$2"* ]]; then
    printf '%s\n' "magpie-tui ${*:3} ended with $code, where $1 and $2 were due:" "$said" "$(cat "$folder/log")" >&2
    exit 1
  fi
  echo "ok: magpie-tui ${*:3}"
}

"${sealed[@]}" git init --quiet
"${sealed[@]}" git -c user.name=test -c user.email=test@example.invalid commit --quiet --allow-empty --message base
echo 'fn main() {}' >main.rs
expect 0 '"verdict": "block"' demo --format json
expect 0 '"status": "reviewed"' review --local --model mock --format json
expect 0 '"path": "main.rs"' sessions resume --format json
expect 0 'name: magpie-review' mcp --skill
