#!/usr/bin/env bash
# Runs the go command for js/wasm, with the toolchain that emits SIMD. Go fetches
# that toolchain on first use. "test" and "run" need Node.
#
#   wasm/go.sh build -o app.wasm ./wasm/browser
#   wasm/go.sh test ./shared/kernel
#   wasm/go.sh env GOROOT    # its lib/wasm/wasm_exec.js is the one that fits
set -euo pipefail

# The experiment's API may change in any release, so the version is exact.
# The older encoding/json, which the native build has too, makes a much smaller core.
export GOTOOLCHAIN=go1.27.3 GOEXPERIMENT=simd,nojsonv2 GOOS=js GOARCH=wasm

case "${1:-}" in
  test | run)
    # A wasm program has 8 KB for its environment, so it is given almost none.
    node=$(command -v node) || {
      echo "wasm/go.sh: Node 20 or later is needed: https://nodejs.org/" >&2
      exit 1
    }
    exec go "$1" -exec "env -i '$node' --stack-size=8192 '$(go env GOROOT)/lib/wasm/wasm_exec_node.js'" "${@:2}"
    ;;
esac
exec go "$@"
