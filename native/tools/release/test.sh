#!/usr/bin/env bash
# Tries the committed tree as a stranger gets it: installed from a clone, as a
# library, and from the archives. It needs Linux, unzip and all that dist
# needs, qemu-user for the other Linux archive, and .ci/wine for windows/amd64.
#   native/tools/release/test.sh [OS/ARCH...]    as for ./build.sh dist; list this machine's
set -euo pipefail
root=$(cd "$(dirname "$0")/../../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export GOFLAGS="${GOFLAGS:-} -trimpath"

fail() {
  echo "native/tools/release/test.sh: $*" >&2
  exit 1
}

# says TEXT COMMAND... fails unless the command succeeds and prints the text.
says() {
  local output
  output=$("${@:2}" 2>&1) || fail "${*:2} failed: $output"
  [[ $output == *"$1"* ]] || fail "${*:2} did not print '$1', but: ${output:0:500}"
}

offline=(unshare --map-root-user --net)
if ! "${offline[@]}" true 2>/dev/null; then
  echo "-- NOT CHECKED: that no network is needed; this system forbids network namespaces"
  offline=()
fi

# main_jobs PROGRAM... runs it in a new folder, with an empty home, no PATH and no network.
main_jobs() (
  cd "$(mktemp -d -p "$work")"
  mkdir home
  program=("$@")
  lmcipher() { "${offline[@]}" env -i HOME="$PWD/home" "${program[@]}" "$@"; }
  lmcipher keygen -o my.key
  head -c 1000 "$work/lmcipher/README.md" >message
  lmcipher encrypt -k my.key -o message.lmc message
  says sealed lmcipher inspect message.lmc
  lmcipher decrypt -k my.key message.lmc | cmp - message
  says 'The coffee is in the blue tin.' lmcipher solve <<<'Gur pbssrr vf va gur oyhr gva.'
  lmcipher puzzle --lang de --seed 1 <<<'Der Kaffee steht in der blauen Dose hinter dem Mehl, und die Milch ist im Keller.' >made 2>/dev/null
  says 'Milch ist im Keller' lmcipher solve made
  [ -z "$(ls -A home)" ] || fail "$* wrote to the home folder"
)

git clone -q "file://$root" "$work/lmcipher"
cd "$work/lmcipher"

echo "-- go install, with a C compiler"
GOBIN=$work/cgo go install ./native/cmd/lmcipher
says CGO_ENABLED=1 go version -m "$work/cgo/lmcipher"
main_jobs "$work/cgo/lmcipher"

echo "-- go install, with nothing but Go"
env -u CC -u CGO_ENABLED PATH="$(go env GOROOT)/bin" GOBIN="$work/pure" go install ./native/cmd/lmcipher
says CGO_ENABLED=0 go version -m "$work/pure/lmcipher"
main_jobs "$work/pure/lmcipher"

echo "-- the library, from another module"
(cd native/tools/outside && go test .)

echo "-- the archives"
./build.sh dist "$@"
[ -z "$(git status --porcelain)" ] || fail "building changed the clone: $(git status --porcelain)"
mkdir "$work/unpacked"
(cd dist && sha256sum --check SHA256SUMS)
for archive in dist/lmcipher-*; do
  case $archive in
    *.zip) unzip -q "$archive" -d "$work/unpacked" ;;
    *) tar -xzf "$archive" -C "$work/unpacked" ;;
  esac
done
comes_with_windows='^(api-ms-win-core-.*|bcryptprimitives|d3dcompiler_47|gdi32|kernel32|msvcrt|ntdll|opengl32|user32|userenv|ws2_32)\.dll$'
for folder in "$work"/unpacked/*; do
  IFS=- read -r os arch < <(grep -oE '[^-]+-[^-]+$' <<<"$folder")
  for setting in "GOOS=$os" "GOARCH=$arch" -tags=site vcs.modified=false; do
    says "$setting" go version -m "$folder"/lmcipher*
  done
  says '== Go ==' cat "$folder/licenses.txt"
  for notices in "$folder"/licenses{,-site}.txt; do
    says 'WordNet 3.0 Copyright 2006' cat "$notices"
  done
  says '== @fontsource/zilla-slab ==' cat "$folder/licenses-site.txt"
  [ -s "$folder/README.md" ] || fail "$folder has no README.md"
  if [[ $os == linux || $os/$arch == windows/amd64 ]]; then
    says github.com/cogentcore/webgpu go version -m "$folder"/lmcipher*
    says '== wgpu-native ==' cat "$folder/licenses.txt"
  fi
  if [ "$os/$arch" = windows/amd64 ]; then
    says '== MinGW-w64 ==' cat "$folder/licenses.txt"
    for library in $(x86_64-w64-mingw32-objdump --private-headers "$folder/lmcipher.exe" | sed -n 's/.*DLL Name: //p'); do
      [[ ${library,,} =~ $comes_with_windows ]] || fail "lmcipher.exe needs $library"
    done
    says llvmpipe "$root/.ci/wine" "$folder/lmcipher.exe" backends --backend webgpu
  elif [ "$os" = linux ]; then
    glibc=$(readelf --version-info "$folder/lmcipher" | grep -oE 'GLIBC_[0-9.]+' | sort -V | tail -1)
    says "glibc ${glibc#GLIBC_} or later" cat "$folder/docs/install.md"
    if [ "$arch" != "$(go env GOHOSTARCH)" ]; then
      cpu=$([ "$arch" = arm64 ] && echo aarch64 || echo x86_64)
      main_jobs "$(command -v "qemu-$cpu")" -L "/usr/$cpu-linux-gnu" "$folder/lmcipher"
    fi
  fi
done
main_jobs "$work"/unpacked/*-linux-"$(go env GOHOSTARCH)"/lmcipher
echo ok
