#!/usr/bin/env bash
# Checks the package's source, packs it, and tests the tarball installed outside the checkout:
# in Node, and in pages with and without Vite, in the browser that the site's tests use.
set -euo pipefail
cd "$(dirname "$0")"

../../site/build.sh # for the tools of its test harness
./build.sh --keep-core --pack build
(cd ../.. && go build -trimpath -o wasm/npm/build/command ./native/cmd/lmcipher)
node_modules/.bin/tsc
node_modules/.bin/eslint .
LMCIPHER=$PWD/build/command node --test --test-concurrency=2 --test-reporter=spec test/*.test.js
