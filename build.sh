#!/usr/bin/env bash
# Builds, tests or demonstrates lmcipher.
set -euo pipefail
cd "$(dirname "$0")"

usage() {
  cat <<'END'
usage: ./build.sh              build all that this machine can
       ./build.sh native       build bin/lmcipher
       ./build.sh torch        the same, with the libtorch back end too
       ./build.sh site         build site/dist, and a bin/lmcipher that serves it
       ./build.sh npm          write the npm package to dist/
       ./build.sh worker       build the Cloudflare Worker
       ./build.sh dist [OS/ARCH...]
                               write archives and their checksums to dist/
       ./build.sh gpu-check    write an archive to dist/ that checks WebGPU on another machine
       ./build.sh gpu-check torch VERSION
                               the same for libtorch, on a machine with that version of PyTorch
       ./build.sh demo         build, then encrypt and decrypt a message
       ./build.sh test         run the tests; no model is downloaded
       ./build.sh test gpt2    also run those that use GPT-2 and SmolLM2 (820 MB to download)
END
}

build=(go build -trimpath -o bin/lmcipher)

native() {
  "${build[@]}" ./native/cmd/lmcipher
}

site() {
  site/build.sh
  "${build[@]}" -tags site ./native/cmd/lmcipher
}

release() {
  go run -trimpath ./native/tools/release "$@"
}

dist() {
  release check "$@"
  site/build.sh
  release archives "$@"
}

# gpu_check_torch VERSION builds against that wheel of PyTorch, which it downloads.
gpu_check_torch() {
  native/internal/torch/with-libtorch.sh --wheel "$1" go run ./native/tools/release gpu-check "$1"
}

all() {
  native
  if command -v npm >/dev/null; then
    site
    wasm/worker/build.sh
  else
    echo "build.sh: built bin/lmcipher; the site and the Worker need Node 20 or later" >&2
  fi
}

show() {
  printf '\n$ %s\n' "$*"
  TIMEFORMAT='(%2R s)'
  time "$@"
}

demo() {
  native
  PATH="$PWD/bin:$PATH"
  work=$(mktemp -d)
  trap 'rm -rf "$work"' EXIT
  cd "$work"
  cat >message.txt <<'END'
This message is about to be memorised by a small language model. What gets
stored is not the text, but the nudge to the model's weights that makes it
say the text, and only the key tells which way that nudge points.
END
  show lmcipher keygen -o demo.key
  show lmcipher encrypt -k demo.key -a -o message.lmc message.txt
  cat message.lmc
  show lmcipher inspect message.lmc
  show lmcipher decrypt -k demo.key -o recited.txt message.lmc
  cat recited.txt
  cmp message.txt recited.txt
  printf '\nThe model recited all %d bytes exactly.\n' "$(wc -c <recited.txt)"
}

if ! command -v go >/dev/null; then
  echo "build.sh: Go 1.26 or later is needed: https://go.dev/dl/" >&2
  exit 1
fi

case "$*" in
  "") all ;;
  native) native ;;
  site) site ;;
  npm) wasm/npm/build.sh --pack dist ;;
  worker) wasm/worker/build.sh ;;
  torch) native/internal/torch/with-libtorch.sh "${build[@]}" -tags torch ./native/cmd/lmcipher ;;
  dist | "dist "*) dist "${@:2}" ;;
  gpu-check) release gpu-check ;;
  "gpu-check torch "*) gpu_check_torch "${*:3}" ;;
  demo) demo ;;
  # With the build's -trimpath, nothing is compiled twice.
  test) go test -trimpath ./... ;;
  # One package at a time, so that GPT-2 is downloaded and held in memory once.
  "test gpt2") go test -trimpath -p 1 -tags gpt2 ./... ;;
  -h | --help | help) usage ;;
  *)
    usage >&2
    exit 2
    ;;
esac
