#!/usr/bin/env bash
# Installs the npm packages of the current folder, unless they are up to date.
set -euo pipefail

if ! command -v npm >/dev/null; then
  echo "Node 20 or later is needed: https://nodejs.org/" >&2
  exit 1
fi
if [ ! node_modules/.package-lock.json -nt package-lock.json ]; then
  npm ci --ignore-scripts --no-audit --no-fund
fi
