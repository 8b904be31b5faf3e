#!/usr/bin/env bash
# Builds the static site.
#   site/build.sh [--keep-core] [FOLDER]
# FOLDER, site/dist by default, is replaced. --keep-core reuses the wasm of the
# last build, for quick work on the pages.
set -euo pipefail
from=$PWD
cd "$(dirname "$0")"

../wasm/npm-ci.sh
tool=node_modules/.cache/lmcipher/build-$$.mjs
trap 'rm -f "$tool"' EXIT
node_modules/.bin/esbuild tools/build.ts --bundle --platform=node --format=esm --packages=external --log-level=warning --outfile="$tool"
node "$tool" --from "$from" "$@"
