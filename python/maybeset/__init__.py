"""A fast Bloom filter that keeps its promises.

>>> import maybeset
>>> seen = maybeset.BloomFilter(capacity=1_000_000, error_rate=0.001)
>>> seen.update(["apple", "pear"])
>>> "apple" in seen, "plum" in seen
(True, False)
"""

from maybeset._classic import ClassicFilter
from maybeset._core import DamagedFilterError, FilterFullError, __version__, kernel_name
from maybeset._filter import Filter
from maybeset._keys import Key, Keys
from maybeset._loading import from_bytes, load, updating
from maybeset._types import BloomFilter, CountingFilter, ForeignFilter, WindowFilter

__all__ = [
    "BloomFilter",
    "ClassicFilter",
    "CountingFilter",
    "DamagedFilterError",
    "Filter",
    "FilterFullError",
    "ForeignFilter",
    "Key",
    "Keys",
    "WindowFilter",
    "__version__",
    "from_bytes",
    "kernel_name",
    "load",
    "updating",
]
