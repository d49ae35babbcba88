"""Times the Python calls beside abloom, rbloom and set, and prints Markdown tables.

Usage: calls.py [KEYS...]
"""

import gc
import math
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import abloom
import maybeset
import numpy as np
import pyarrow as pa
import rbloom

Call = Callable[[Any, Any], Any]

RATE = 0.01
PEER = "abloom, saveable"
CONTENDERS: dict[str, Callable[[int], Any]] = {
    "maybeset": lambda n: maybeset.BloomFilter(n, RATE),
    PEER: lambda n: abloom.BloomFilter(n, RATE, serializable=True),
    "abloom, default": lambda n: abloom.BloomFilter(n, RATE),
    "rbloom": lambda n: rbloom.Bloom(n, RATE),
    "set": lambda n: set(),
}


def add_each(f: Any, keys: Any) -> None:
    for key in keys:
        f.add(key)


def ask_each(f: Any, keys: Any) -> list[bool]:
    return [key in f for key in keys]


def update(f: Any, keys: Any) -> None:
    f.update(keys)


def contains_many(f: Any, keys: Any) -> Any:
    return f.contains_many(keys)


@dataclass
class Keys:
    members: Any
    probes: Any  # Half of them are members, in random order.


def make_keys(kind: str, n: int) -> tuple[Keys, Keys]:
    """The same keys as lists and as arrays."""
    random = np.random.default_rng(n)
    numbers = random.integers(0, 2**63, n + n // 2)
    members, probes = numbers[:n], random.permutation(numbers[n // 2 :])
    if kind == "int":
        return Keys(members.tolist(), probes.tolist()), Keys(members, probes)
    texts = [[f"{number:036x}" for number in part.tolist()] for part in (members, probes)]
    return Keys(*texts), Keys(*map(pa.array, texts))


def nanoseconds_a_key(call: Call, f: Any, keys: Any) -> float:
    start = time.perf_counter()
    result = call(f, keys)  # Freed after the clock stops.
    elapsed = time.perf_counter() - start
    del result
    return elapsed / len(keys) * 1e9


def measure(name: str, lists: Keys, arrays: Keys) -> list[float]:
    """One run of each row. Inserts go into a new filter, and lookups into the one just filled."""

    def pair(insert: Call, ask: Call | None, keys: Keys) -> list[float]:
        f = CONTENDERS[name](len(keys.members))
        calls = [(insert, keys.members), (ask, keys.probes)]
        return [nanoseconds_a_key(call, f, batch) for call, batch in calls if call]

    single = pair(add_each, ask_each, lists)
    if name == "maybeset":
        return single + pair(update, contains_many, lists) + pair(update, contains_many, arrays)
    # The others ask with a comprehension, and cannot read arrays. They get ready-made lists, which
    # is their fastest way.
    return single + 2 * [*pair(update, None, lists), single[1]]


def print_rows(kind: str, n: int) -> None:
    lists, arrays = make_keys(kind, n)
    runs = [
        {name: measure(name, lists, arrays) for name in CONTENDERS}
        for _ in range(min(max(2, math.ceil(3e6 / n)), 50))
    ]
    best = {name: np.min([run[name] for run in runs], axis=0) for name in CONTENDERS}
    array = "NumPy" if kind == "int" else "Arrow"
    calls = ["`add`", "`in`"]
    calls += [f"`{call}`, {of}" for of in ("list", array) for call in ("update", "contains_many")]
    for row, call in enumerate(calls):
        times = " | ".join(f"{best[name][row]:.1f}" for name in CONTENDERS)
        ratio = best[PEER][row] / best["maybeset"][row]
        print(f"| {n:,} | {call} | {times} | {ratio:.2f}x |", flush=True)


def main() -> None:
    sizes = [int(float(size)) for size in sys.argv[1:]] or [10_000, 1_000_000, 10_000_000]
    gc.disable()
    print(f"Python {sys.version.split()[0]}, kernel {maybeset.kernel_name()}, rate {RATE:.0%}.")
    for kind in ("int", "str"):
        print(f"\nNanoseconds a key, `{kind}` keys:\n")
        print(f"| Keys | Call | {' | '.join(CONTENDERS)} | Against {PEER} |")
        print("|--:|---|" + "--:|" * (len(CONTENDERS) + 1))
        for n in sizes:
            print_rows(kind, n)


if __name__ == "__main__":
    main()
