# Shortcuts over CMake, which also works alone. On Debian each installs the packages that it lacks.
#
#   make            the library, the tool (build/cli/maybeset) and the examples
#   make demo       the main job, on a real word list
#   make test       the C++, tool and Python tests
#   make test-slow  pip installs, Spark, and our files in the real tools of other formats
#   make lint       clang-format, clang-tidy, ShellCheck, ruff and mypy
#   make bench      every benchmark; or one of bench-core, -types, -cli, -formats, -python
#   make accuracy   measured rates against promised ones
#   make fuzz       each parser under libFuzzer for FUZZ_SECONDS

JOBS ?= $(shell getconf _NPROCESSORS_ONLN)
WORDS ?= /usr/share/dict/american-english-insane
FUZZERS ?= native foreign parquet text
FUZZ_SECONDS ?= 600
CMAKE_FLAGS ?=

build_packages := g++ cmake ninja-build pkg-config libhwy-dev libxxhash-dev zlib1g-dev \
  libcli11-dev libfmt-dev nlohmann-json3-dev libsimdjson-dev libbz2-dev liblzma-dev libzstd-dev \
  liblz4-dev libsqlite3-dev
test_packages := $(build_packages) libgtest-dev libgmock-dev git strace zstd lz4
lint_packages := clang clang-format clang-tidy shellcheck
fuzz_packages := $(build_packages) clang libclang-rt-dev
peer_packages := default-jdk-headless libguava-java golang-github-dcso-bloom-cli

python := $(CURDIR)/.venv/bin/python
boost := $(CURDIR)/build-deps/boost
configure := cmake -S . --log-level=WARNING $(CMAKE_FLAGS)
with_python := -DMAYBESET_PYTHON=ON -DPython_EXECUTABLE=$(python)
with_bench := -DMAYBESET_BENCH=ON -DCMAKE_PREFIX_PATH=$(boost)
compile := cmake --build build -j $(JOBS)
export CMAKE_GENERATOR ?= Ninja
export PYTHONPATH := $(CURDIR)/build/python
export MAYBESET_BIN ?= $(CURDIR)/build/cli/maybeset

.PHONY: all demo test test-slow lint fuzz bench accuracy setup
.NOTPARALLEL:

all:
	@scripts/install-packages $(build_packages)
	$(configure) -B build -DMAYBESET_EXAMPLES=ON
	$(compile)

demo:
	@scripts/install-packages $(build_packages) wamerican-insane
	$(configure) -B build -DMAYBESET_EXAMPLES=ON
	$(compile) --target demo
	@build/examples/demo $(WORDS)

test: test-build
	ctest --test-dir build -j $(JOBS) --output-on-failure --no-tests=error --timeout 600 --progress
	$(python) -m pytest -q tests/cli
	$(python) -m pytest -q tests/python

test-slow: test-build .venv/has-spark
	@scripts/install-packages $(peer_packages)
	$(python) -m pytest -q tests/formats
	$(python) -m pytest -q tests/python -m slow

test-build: .venv/has-test
	@scripts/install-packages $(test_packages)
	$(configure) -B build -DMAYBESET_TESTS=ON -DMAYBESET_EXAMPLES=ON $(with_python)
	$(compile)

lint: .venv/has-lint $(boost)
	@scripts/install-packages $(test_packages) $(lint_packages)
	git ls-files '*.cpp' '*.hpp' | xargs clang-format --dry-run --Werror
	git grep -l '^#!/usr/bin/env bash' | xargs shellcheck
	$(python) -m ruff check
	$(python) -m ruff format --check
	$(python) -m mypy
	CXX=clang++ $(configure) -B build-lint -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
	  -DMAYBESET_TESTS=ON -DMAYBESET_FUZZ=ON $(with_python) $(with_bench)
	git ls-files '*.cpp' ':!tests/install' | xargs -n 1 -P $(JOBS) clang-tidy --quiet -p build-lint

fuzz:
	@scripts/install-packages $(fuzz_packages)
	CXX=clang++ $(configure) -B build-fuzz -DMAYBESET_FUZZ=ON -DCMAKE_BUILD_TYPE=None \
	  -DCMAKE_CXX_FLAGS='-O1 -g1 -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
	cmake --build build-fuzz -j $(JOBS) --target $(FUZZERS:%=fuzz_%)
	for name in $(FUZZERS); do \
	  mkdir -p build-fuzz/found/$$name && \
	  build-fuzz/fuzz/fuzz_$$name -max_total_time=$(FUZZ_SECONDS) -timeout=10 -malloc_limit_mb=256 \
	    -artifact_prefix=build-fuzz/$$name- build-fuzz/found/$$name fuzz/corpus/$$name || exit; \
	done

# Everything that the tests and the linters need, for a machine that then runs them side by side.
setup: .venv/has-test .venv/has-spark .venv/has-lint $(boost)
	@scripts/install-packages $(test_packages) $(lint_packages) $(fuzz_packages) $(peer_packages)

# One dependency group of pyproject.toml, in a private environment.
.venv/has-%: pyproject.toml
	@scripts/install-packages python3-dev python3-venv
	@echo "Installing the Python packages of group '$*' into .venv"
	test -x .venv/bin/pip || python3 -m venv .venv
	$(python) -m pip install --quiet 'pip>=25.1'
	$(python) -m pip install --quiet --group $*
	@touch $@

# Boost.Bloom, which the benchmarks race against, is newer than Debian's Boost.
$(boost):
	scripts/conda-forge $@ 'libboost-headers>=1.91'

bench: bench-core bench-types bench-cli bench-formats bench-python

bench-setup: $(boost)
	@scripts/install-packages $(build_packages)
	$(configure) -B build $(with_bench)

accuracy: bench-setup
	$(compile) --target accuracy
	build/bench/accuracy/accuracy docs/accuracy.svg

# Its inputs take 3 GB in $TMPDIR, and 10 GB more for the last table.
bench-cli: bench-setup .venv/has-bench
	$(compile) --target maybeset_cli
	$(python) bench/cli/run.py

bench-types: bench-setup
	$(compile) --target bench_types
	build/bench/types/bench_types

bench-formats: bench-setup .venv/has-spark
	@scripts/install-packages $(peer_packages) golang-go golang-github-dcso-bloom-dev
	$(compile) --target formats_lookups
	$(python) bench/formats/run.py build

bench-python: test-build .venv/has-bench
	@scripts/install-packages default-jdk-headless
	$(python) bench/python/calls.py
	$(python) bench/python/spark.py

# About 10 minutes, and 10 GB of memory.
bench-core: bench-setup
	$(compile) --target bench_core
	bench/core/run.sh build/bench/core docs/speed.svg
