#!/usr/bin/env bash
# Times the cipher on tiny in wasm under Node, and on one native thread. The two
# take turns, and the best round of each counts, since noise only ever adds time.
#
#   wasm/speed/compare.sh [ROUNDS]
set -euo pipefail
cd "$(dirname "$0")"
bench=(-trimpath -run '^$' -bench . -benchtime 1x -cpu 1 ../internal/speed)

for _ in $(seq "${1:-5}"); do
  go test "${bench[@]}" | sed 's/^/native /'
  ../go.sh test "${bench[@]}" | sed 's/^/wasm /'
done | awk '
  $2 ~ /^Benchmark/ { job = substr($2, 10); if (!best[$1, job] || $4 < best[$1, job]) best[$1, job] = $4 }
  /FAIL/ { print; failed = 1 }
  END {
    if (failed) exit 1
    split("Encrypt Decrypt", jobs)
    for (i = 1; i <= 2; i++) {
      native = best["native", jobs[i]]; wasm = best["wasm", jobs[i]]
      printf "%s 16 KiB: native %.0f ms, wasm %.0f ms, ratio %.2f\n", jobs[i], native / 1e6, wasm / 1e6, wasm / native
    }
  }'
