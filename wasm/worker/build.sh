#!/usr/bin/env bash
# Builds the Cloudflare Worker. dist/ then holds what "wrangler.sh deploy" would upload.
set -euo pipefail
cd "$(dirname "$0")"

../npm-ci.sh
mkdir -p build
../go.sh build -trimpath -ldflags='-s -w' -o build/app.wasm .
install -m 644 "$(../go.sh env GOROOT)/lib/wasm/wasm_exec.js" build/
rm -rf dist
./wrangler.sh deploy --dry-run --outdir dist
