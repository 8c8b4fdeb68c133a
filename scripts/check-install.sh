#!/usr/bin/env bash
# Installs the last commit with `cargo install`, from a git URL and from the output of `cargo package`, and has each
# program run a review once its sources are gone.
#
# Usage: scripts/check-install.sh [--debug]
# Dependencies are built in target, so with --debug the tests' builds of them are reused.
set -euo pipefail
cd "$(dirname "$0")/.."
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
install=(cargo install --quiet --locked --target-dir "${CARGO_TARGET_DIR:-$PWD/target}" "$@")

# A repository of one commit, since cargo cannot fetch from a shallow clone, which a CI job may have.
mkdir -p "$folder/sources/clone"
git archive HEAD | tar -x -C "$folder/sources/clone"
(
  cd "$folder/sources/clone"
  git init --quiet && git add --all --force
  git -c user.name=test -c user.email=test@example.invalid -c commit.gpgSign=false commit --quiet --message sources
)
(
  cd "$folder/sources"
  "${install[@]}" --git "file://$PWD/clone" magpie-tui --root "$folder/from-git"
  cargo package --quiet --locked --no-verify --manifest-path clone/Cargo.toml --target-dir packed
  echo "The package is $(($(wc -c <"$(echo packed/package/*.crate)") / 1024)) KB."
  tar -xzf packed/package/*.crate
  "${install[@]}" --path magpie-tui-* --root "$folder/from-package"
)
rm -rf "$folder/sources"

for origin in git package; do
  echo "From $origin:"
  scripts/try-program.sh "$folder/from-$origin/bin/magpie-tui"
done
