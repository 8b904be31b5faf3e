#!/usr/bin/env bash
# Checks the site's source, builds it, and drives it in browsers, side by side.
#   site/test.sh [chromium] [firefox] [webkit]
# The default is all three. docs/site.md lists the programs that each needs.
set -euo pipefail
cd "$(dirname "$0")"

./build.sh
../wasm/worker/build.sh
(cd .. && go build -trimpath -tags site -o bin/lmcipher ./native/cmd/lmcipher)
node_modules/.bin/tsc
node_modules/.bin/eslint .

[ $# -gt 0 ] || set -- chromium firefox webkit
runs=()
for browser in "$@"; do
  BROWSER_ENGINE=$browser node --test-reporter=spec test/all.js 2>&1 | sed -u "s/^/$browser: /" &
  runs+=($!)
done
status=0
for run in "${runs[@]}"; do wait "$run" || status=1; done
exit "$status"
