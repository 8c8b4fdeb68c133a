#!/usr/bin/env bash
# Packs a built program with its licences, man pages, completions and skill, as FOLDER/magpie-tui-VERSION-TARGET.tar.gz,
# or .zip for Windows.
#
# Usage: scripts/pack-release.sh PROGRAM TARGET FOLDER
set -euo pipefail
program=$1 target=$2 folder=$3
name=magpie-tui-$("$program" --version | cut -d ' ' -f 2)-$target
contents=$folder/$name

mkdir -p "$contents/completions"
cp "$program" "$(dirname "$0")"/../{README.md,CHANGELOG.md,LICENSE,THIRD-PARTY-NOTICES.txt} "$contents"
"$program" man "$contents/man"
"$program" mcp --skill >"$contents/SKILL.md"
for file in bash:magpie-tui.bash zsh:_magpie-tui fish:magpie-tui.fish powershell:_magpie-tui.ps1 elvish:magpie-tui.elv; do
  "$program" completions "${file%:*}" >"$contents/completions/${file#*:}"
done

cd "$folder"
case $target in
  *windows*) 7z a "$name.zip" "$name" ;;
  *) tar -czf "$name.tar.gz" "$name" ;;
esac
rm -r "$name"
