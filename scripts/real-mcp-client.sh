#!/usr/bin/env bash
# Has the official MCP client drive `magpie-tui mcp` through a review.
#
# Needs Node with npm. What it installs goes under target.
set -euo pipefail
cd "$(dirname "$0")/.."

version=1.32.3
folder=$PWD/target/mcp-client-$version
[[ -d $folder/node_modules/@modelcontextprotocol/sdk ]] ||
  npm install --silent --ignore-scripts --prefix "$folder" "@modelcontextprotocol/sdk@$version"
MAGPIE_TEST_MCP_SDK=$folder/node_modules MAGPIE_TEST_NODE=$(node --print process.execPath) \
  cargo test --locked --test binary -- --ignored mcp::real
