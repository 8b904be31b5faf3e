#!/usr/bin/env bash
# Runs a command in an environment where Go can build against libtorch:
#
#   native/internal/torch/with-libtorch.sh go build -tags torch ./native/cmd/lmcipher
#
# What it builds finds that libtorch again at run time, with no variable set.
#
# With "--wheel VERSION" before the command, it downloads that version of PyTorch
# and builds for another machine that has it. There, the folder torch/lib of the
# installed package must be in LD_LIBRARY_PATH.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
# Outside the checkout, so that a second clone does not compile gotch again.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/lmcipher-tools

fail() {
  printf '%s\n' "$@" >&2
  exit 1
}

has_libtorch() {
  [[ -n $1 && -f $1/lib/libtorch.so && -f $1/include/torch/csrc/api/include/torch/torch.h ]]
}

# Importing PyTorch takes seconds, so this only asks where it is.
installed_pytorch() {
  python3 -c 'import importlib.util as u; print(u.find_spec("torch").submodule_search_locations[0])' 2>/dev/null || true
}

# unpack_wheel VERSION FOLDER keeps the headers and the three libraries that every
# build of PyTorch has. libtorch.so itself loads those for CUDA, where they exist.
unpack_wheel() (
  mkdir -p "$cache"
  draft=$(mktemp -d "$2.XXXXXX")
  trap 'rm -rf "$draft"' EXIT
  python3 -m pip download --quiet --disable-pip-version-check --no-deps --only-binary=:all: --dest "$draft" "torch==$1" ||
    fail "pip could not download PyTorch $1"
  unzip -q "$draft"/torch-*.whl 'torch/include/*' torch/lib/lib{torch,torch_cpu,c10}.so -d "$draft"
  mv -T "$draft/torch" "$2"
)

wheel=
if [[ ${1:-} == --wheel ]] && (($# > 1)); then
  # A suffix such as +cu130 names a build. All builds of a version have the same interface.
  wheel=${2%%+*}
  [[ $wheel =~ ^[0-9]+\.[0-9]+\.[0-9]+$ ]] || fail "'$2' is not a version of PyTorch, such as 2.11.0"
  shift 2
fi
(($# > 0)) || fail "usage: $0 [--wheel VERSION] COMMAND..."
[[ $(uname) == Linux ]] || fail "the libtorch back end builds only on Linux"

if [[ -n $wheel ]]; then
  root=$cache/pytorch-$wheel
  has_libtorch "$root" || unpack_wheel "$wheel" "$root"
elif [[ -n ${LIBTORCH:-} ]]; then
  root=$LIBTORCH
  has_libtorch "$root" || fail "LIBTORCH is $root, which lacks lib/libtorch.so or the headers under include/"
else
  root=$(installed_pytorch)
  has_libtorch "$root" || root=${CONDA_PREFIX:-}
  has_libtorch "$root" || fail "no libtorch was found; any one of these provides it:" \
    "  pip install torch                       for the python3 on the PATH" \
    "  conda install -c conda-forge libtorch   in the active environment" \
    "  export LIBTORCH=FOLDER                  an unpacked libtorch, with lib/ and include/"
fi
root=$(cd "$root" && pwd)

# Older wheels use the std::string from before C++11.
abi=0
if grep -q __cxx11 "$root/lib/libc10.so"; then abi=1; fi

# gotch's own flags come after any in CGO_CXXFLAGS, so only a wrapper can overrule
# them. Its code merely forwards calls, and takes far longer to compile optimised;
# hiding its inline functions keeps libtorch from binding to those slow copies.
wrapper="#!/usr/bin/env bash
case \" \$* \" in *torch_api.cpp\\ *) set -- -include \"\${0%/*}/removed.h\" \"\$@\" ;; esac
exec ${CXX:-c++} \"\$@\" -std=c++20 -O0 -g0 -w -fvisibility-inlines-hidden"

# Go's build cache sees paths and flags, but not what is in the wrapper or in a
# header. So the folder is named after all that should cause a new compilation.
key=$({
  echo "$root" "$wrapper"
  cat "$here/compat/removed.h" "$root/lib/libc10.so"
} | cksum)
tools=$cache/libtorch-${key%% *}

if [[ ! -d $tools ]]; then
  mkdir -p "$cache"
  draft=$(mktemp -d "$tools.XXXXXX")
  echo "$wrapper" >"$draft/c++"
  chmod 755 "$draft" "$draft/c++"
  cp "$here/compat/removed.h" "$draft"
  # gotch links these ten whatever the libtorch, yet calls none. Only the last two
  # are wanted; they load the rest themselves, so a machine with no driver still runs.
  absent=(cuda cudart cublas cudnn caffe2_nvrtc nvrtc-builtins nvrtc nvToolsExt)
  [[ -f $root/lib/libtorch_cuda.so ]] || absent+=(c10_cuda torch_cuda)
  for name in "${absent[@]}"; do
    echo '!<arch>' >"$draft/lib$name.a"
  done
  # Another run may have got there first.
  mv -T "$draft" "$tools" 2>/dev/null || rm -r "$draft"
fi

export CGO_ENABLED=1 CXX="'$tools/c++'"
export CGO_CXXFLAGS="'-I$root/include' '-I$root/include/torch/csrc/api/include' -D_GLIBCXX_USE_CXX11_ABI=$abi"
# A wheel's libraries need others, which only the machine that runs the program has.
locate="'-Wl,-rpath,$root/lib'"
if [[ -n $wheel ]]; then locate=-Wl,--allow-shlib-undefined; fi
# Nothing names a symbol of libtorch_cuda, which registers itself when it is loaded.
export CGO_LDFLAGS="'-L$tools' '-L$root/lib' $locate -Wl,--no-as-needed"
# Compiling gotch takes minutes, and would be done once with -trimpath and once without.
GOFLAGS="$(go env GOFLAGS) -trimpath"
export GOFLAGS
exec "$@"
