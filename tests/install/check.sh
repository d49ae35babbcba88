#!/usr/bin/env bash
# Usage: check.sh CASE CHECKOUT BUILD
# Uses the library as another project would, from a folder outside the checkout.
set -euo pipefail

checkout=$2
build=$3
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$checkout/tests/install/consumer" .

# The tree is moved afterwards, so that a path fixed at installation would fail.
install_from() {
  cmake --install "$1" --prefix "$work/first"
  mv first prefix
}

build_and_run() {
  rm -rf built
  cmake -S consumer -B built "$@"
  cmake --build built
  built/consumer
}

find_package() {
  install_from "$build"
  build_and_run -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_DISABLE_FIND_PACKAGE_hwy=ON
  if grep -rE '#include.*(hwy/|xxhash|zlib)' prefix/include; then exit 1; fi
}

pkg_config() {
  install_from "$build"
  local flags
  flags=$(pkg-config --cflags --libs "$(find prefix -name maybeset.pc)")
  # shellcheck disable=SC2086  # The flags are several words.
  "$CXX" -std=c++20 consumer/main.cpp $flags -o program
  LD_LIBRARY_PATH=$(dirname "$(find prefix -name pkgconfig)") ./program
}

# The library is compiled anew here, so this is also where it is tried as a shared one.
add_subdirectory() {
  build_and_run -DMAYBESET_CHECKOUT="$checkout" -DBUILD_SHARED_LIBS=ON -DMAYBESET_INSTALL=ON
  grep -x 'CMAKE_BUILD_TYPE:STRING=' built/CMakeCache.txt
  [[ ! -e built/maybeset/cli ]]
  install_from built
  build_and_run -DCMAKE_PREFIX_PATH="$work/prefix"
}

missing_dependency() {
  for pair in hwy:libhwy-dev xxHash:libxxhash-dev ZLIB:zlib1g-dev; do
    rm -rf built
    if cmake -S "$checkout" -B built "-DCMAKE_DISABLE_FIND_PACKAGE_${pair%:*}=ON" &>log; then
      exit 1
    fi
    grep "apt install ${pair#*:}" log
  done
}

"$1"
