"""Times maybeset.spark.build beside df.stat.bloomFilter, and prints a Markdown table.

Usage: spark.py [KEYS]
"""

import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import maybeset.spark
import pyarrow as pa

sys.path.append(str(Path(__file__).parents[2] / "tests" / "python"))
import local_cluster

RATE = 0.01
RUNS = 3


def discard(batches: Iterable[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
    yield pa.record_batch({"rows": [sum(map(len, batches))]})


def main() -> None:
    n = int(float(sys.argv[1])) if len(sys.argv) > 1 else 50_000_000
    # Otherwise Spark caps its filter at 4 million keys and 8 MB, whatever rate was asked for.
    lifted = {
        "spark.sql.optimizer.runtime.bloomFilter.maxNumItems": n,
        "spark.sql.optimizer.runtime.bloomFilter.maxNumBits": 16 * n,
    }
    with local_cluster.start(3072, lifted) as spark:
        df = spark.range(n, numPartitions=2)
        jobs = {
            # PySpark has no wrapper for this one.
            "`df.stat.bloomFilter`": lambda: df._jdf.stat().bloomFilter("id", n, RATE),
            "`maybeset.spark.build`": lambda: maybeset.spark.build(df, "id", RATE, capacity=n),
            "The same with no `capacity`": lambda: maybeset.spark.build(df, "id", RATE),
            "`mapInArrow` doing nothing": lambda: df.mapInArrow(discard, "rows long").collect(),
        }
        best = dict.fromkeys(jobs, float("inf"))
        for _ in range(RUNS):
            for name, job in jobs.items():
                start = time.perf_counter()
                job()
                best[name] = min(best[name], time.perf_counter() - start)

        print(f"Spark {spark.version}, {n:,} integers, rate {RATE:.0%}, two executors:\n")
        print("| Job | Seconds | Against Spark's |\n|---|--:|--:|")
        peer = next(iter(best.values()))
        for name, seconds in best.items():
            print(f"| {name} | {seconds:.2f} | {peer / seconds:.2f}x |")


if __name__ == "__main__":
    main()
