#!/usr/bin/env bash
# Seats the real Ruff, lends a seat the real MCP filesystem server, and runs both kinds of command in real bubblewrap.
#
# Needs bwrap, Node with npm, and ruff or micromamba on PATH. What it installs goes under target.
set -euo pipefail
cd "$(dirname "$0")/.."

server=$PWD/target/mcp-server/node_modules/@modelcontextprotocol/server-filesystem/dist/index.js
[[ -f $server ]] || npm install --silent --ignore-scripts --prefix target/mcp-server @modelcontextprotocol/server-filesystem@2026.8.31
ruff=$(scripts/conda-program.sh ruff ruff=0.16.9)
MAGPIE_TEST_RUFF=$ruff MAGPIE_TEST_BWRAP=$(command -v bwrap) MAGPIE_TEST_MCP_SERVER=$server \
  MAGPIE_TEST_NODE=$(node --print process.execPath) \
  cargo test --locked --test binary -- --ignored linters::real lent_tools::real
