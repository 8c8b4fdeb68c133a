#!/usr/bin/env bash
# Installs the real agent programs at pinned versions, and has each review a change against a scripted model.
# They run with a fresh home and dummy keys, in a network namespace that has only loopback.
#
# Usage: scripts/real-agents.sh [claude] [codex] [gemini] [qwen] [opencode]    (default: all five)
# Needs Linux, unshare, ip, npm and Node 20 or later; Qwen Code needs Node 22. They are kept in target/agents.
set -euo pipefail
cd "$(dirname "$0")/.."

declare -A packages=(
  [claude]=@anthropic-ai/claude-code@2.1.358
  [codex]=@openai/codex@0.177.4
  [gemini]=@google/gemini-cli@0.72.0
  [qwen]=@qwen-code/qwen-code@0.24.4
  [opencode]=opencode-ai@1.19.5
)
(($#)) || set -- claude codex gemini qwen opencode

node=$(node --print process.execPath)
path=$(dirname "$node")
tests=()
for agent; do
  package=${packages[$agent]:?is not one of: ${!packages[*]}}
  if [[ $agent == qwen ]] && (($(node --print 'parseInt(process.versions.node)') < 22)); then
    echo "Qwen Code needs Node 22 or later." >&2
    exit 1
  fi
  folder=$PWD/target/agents/${package##*/}
  if [[ ! -e $folder/installed ]]; then
    npm install --prefix "$folder" --no-audit --no-fund --fetch-retries 5 "$package"
    touch "$folder/installed"
  fi
  path=$folder/node_modules/.bin:$path
  tests+=("agents::real::$agent")
done

# Built out here, where there is a network to fetch crates from.
cargo test --locked --test binary --no-run
isolate=(unshare --net)
((EUID == 0)) || isolate+=(--map-root-user)
MAGPIE_TEST_AGENTS_PATH=$path:/usr/bin:/bin PATH=$PATH:/usr/sbin:/sbin \
  "${isolate[@]}" sh -ec 'ip link set lo up; exec "$@"' sh \
  cargo test --frozen --test binary -- --ignored --test-threads 1 "${tests[@]}"
