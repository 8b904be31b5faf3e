#!/usr/bin/env bash
# Builds the npm package.
#   wasm/npm/build.sh [--keep-core] [--pack FOLDER]
# It compiles the core and gzips it and the language models into build/, which is all
# that the site needs. --keep-core reuses the wasm of the last build. --pack also
# writes FOLDER/lmcipher-VERSION.tgz.
set -euo pipefail
from=$PWD
cd "$(dirname "$0")"

../npm-ci.sh
node_modules/.bin/esbuild tools/build.ts --bundle --platform=node --format=esm --packages=external --log-level=warning --outfile=build/tool.mjs
node build/tool.mjs --from "$from" "$@"
