"""Times maybeset.spark.build beside df.stat.bloomFilter, and prints a Markdown table.

Usage: spark.py [KEYS]
"""

import sys
import time
from collections.abc import Callable
from pathlib import Path

import maybeset.spark
from pyspark.sql import DataFrame

sys.path.append(str(Path(__file__).parents[2] / "tests" / "python"))
import local_cluster

RATE = 0.01
RUNS = 2

BUILDS: dict[str, Callable[[DataFrame, int], object]] = {
    # PySpark has no wrapper for this one.
    "`df.stat.bloomFilter`": lambda df, n: df._jdf.stat().bloomFilter("id", n, RATE),
    "`build`": lambda df, n: maybeset.spark.build(df, "id", RATE, capacity=n),
    "`build`, no `capacity`": lambda df, n: maybeset.spark.build(df, "id", RATE),
}


def seconds(build: Callable[[DataFrame, int], object], df: DataFrame, n: int) -> float:
    start = time.perf_counter()
    build(df, n)
    return time.perf_counter() - start


def main() -> None:
    n = int(float(sys.argv[1])) if len(sys.argv) > 1 else 50_000_000
    # Otherwise Spark caps its filter at 4 million keys and 8 MB, whatever rate was asked for.
    lifted = {
        "spark.sql.optimizer.runtime.bloomFilter.maxNumItems": n,
        "spark.sql.optimizer.runtime.bloomFilter.maxNumBits": 16 * n,
    }
    with local_cluster.start(3072, lifted) as spark:
        print(f"Spark {spark.version}, {n:,} keys, rate {RATE:.0%}, two executors, in seconds:\n")
        print(f"| Column | {' | '.join(BUILDS)} |\n|---|" + "--:|" * len(BUILDS))
        for kind in ("long", "string"):
            warm_up, df = (
                spark.range(rows, numPartitions=2).selectExpr(f"cast(id as {kind}) as id")
                for rows in (n // 25, n)
            )
            for build in BUILDS.values():
                build(warm_up, n // 25)
            peer, *ours = (min(seconds(b, df, n) for _ in range(RUNS)) for b in BUILDS.values())
            cells = " | ".join(f"{time:.2f} ({peer / time:.2f}x)" for time in ours)
            print(f"| {kind} | {peer:.2f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
