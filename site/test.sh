#!/usr/bin/env bash
# Checks the site's source, builds it, and drives it in browsers, side by side.
#   site/test.sh [--brief] [chromium] [firefox] [webkit]
# The default is all three. They need on the PATH: chromium and chromedriver; firefox-esr and
# geckodriver; WebKitWebDriver and Xvfb. With --brief, only Chromium runs every file.
# Afterwards, one file can be run again in this folder:
#   BROWSER_ENGINE=firefox node test/solve.test.js
set -euo pipefail
cd "$(dirname "$0")"

# Where browsers differ most: loading, focus, the service worker, and the core on each page.
brief=()
if [ "${1:-}" = --brief ]; then
  brief=({pages,keyboard,offline,compact,solve-garbled}.test.js)
  shift
fi

./build.sh
../wasm/worker/build.sh
(cd .. && go build -trimpath -tags site -o bin/lmcipher-site ./native/cmd/lmcipher)
node_modules/.bin/tsc
node_modules/.bin/tsc -p src/offline
node_modules/.bin/eslint .

[ $# -gt 0 ] || set -- chromium firefox webkit
runs=()
for browser in "$@"; do
  files=("${brief[@]}")
  [ "$browser" != chromium ] || files=()
  BROWSER_ENGINE=$browser node --test-reporter=spec test/all.js "${files[@]}" 2>&1 | sed -u "s/^/$browser: /" &
  runs+=($!)
done
status=0
for run in "${runs[@]}"; do wait "$run" || status=1; done
exit "$status"
