#!/usr/bin/env bash
# Usage: run.sh FOLDER_OF_PROGRAMS CHART.svg
set -euo pipefail
programs=$1

echo "## Batch calls"
"$programs/contest_native" --chart "$2"

# Where AVX2 is the best that the CPU has, the run above was this one.
if grep -qw avx512bw /proc/cpuinfo; then
  echo "## Batch calls, both sides held to AVX2"
  MAYBESET_KERNEL=avx2 "$programs/contest_avx2" --counts 2e4 4e5 1e7
fi

for flags in o2 o2_native; do
  echo "## Single-key calls: $flags"
  "$programs/contest_$flags" --single --keys integers words --counts 2e4 2e8 --rates 1e-2
done

echo "## Whole filters"
"$programs/bench_whole_filters"
