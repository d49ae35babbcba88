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

# For each function that files share: its name, what it calls, and whether it has AVX in it.
shared_functions() {
  "$CXX" -std=c++20 "$@" -I"$checkout/include" -c "$checkout/tests/install/mixed_instructions.cpp"
  nm mixed_instructions.o | awk '$2 == "W" { print $3 }' >weak
  objdump -dr mixed_instructions.o | awk '
    NR == FNR { calls[$1] = ""; next }
    />:$/ { name = substr($2, 2, length($2) - 3) }
    /R_X86_64_PLT32/ && name in calls { calls[name] = calls[name] "," $3 }
    /\tv[a-z]+ / && name in calls && name ~ /^_ZZ?NK?8maybeset/ { calls[name] = calls[name] ",AVX" }
    END { for (name in calls) print name, "calls" calls[name] }' weak - | LC_ALL=C sort
}

# The linker keeps any one function of each name, so none may differ with the CPU's flags.
mixed_instructions() {
  [[ $(uname -m) == x86_64 ]] || return 0
  shared_functions >baseline
  shared_functions -mavx2 >avx2
  shared_functions -mavx512f >avx512
  grep -q call_find_in_line baseline
  grep -q AVX avx2
  LC_ALL=C sort -u baseline avx2 avx512 | cut -d ' ' -f 1 | uniq -d | c++filt | tee differing
  [[ ! -s differing ]]
}

"$1"
