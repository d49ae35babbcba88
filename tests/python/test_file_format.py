"""A reader written from docs/file-format.md alone, to show that the page is enough for one."""

import struct
from pathlib import Path
from typing import NamedTuple

import maybeset
import pytest
from xxhash import xxh3_64_intdigest, xxh3_128_intdigest

GOLDEN = Path(__file__).parents[1] / "golden" / "v1"
MASK = 2**64 - 1
CHUNK_BYTES = 65536
CLASSIC, COUNTING = 3, 4
TEXT_IGNORING_CASE, INTEGER, CUSTOM = 2, 3, 4


def fold(x):
    x &= MASK
    return x ^ (x >> 32)


def place(x):
    return fold(x) * 0x74743C1B & MASK


def scale(x, n):
    return x * n >> 64


def round_up(number, multiple):
    return -(-number // multiple) * multiple


class Array(NamedTuple):
    blocks: int
    sections: int
    block_bits: int
    tag: int
    data: bytes

    def bit(self, position):
        return self.data[position // 8] >> position % 8 & 1

    def classic_positions(self, low, high):
        x = place(low)
        for _ in range(self.tag):
            yield scale(x, self.blocks)
            x = (x * 0xF691B575 + low + high) & MASK

    def layer_positions(self, low, high):
        words = self.block_bits // 64
        for s in range(self.sections):
            hashed = (place(low) * pow(0x5BD1E995, s, 2**32) + high) & MASK if s else low
            block = s * self.blocks + scale(place(hashed), self.blocks)
            pattern = hashed ^ (place(hashed) >> 32)
            for w in range(words):
                yield (block * words + w) * 64 + (pattern >> 8 * w & 63)


class Reader:
    def __init__(self, data):
        magic, version, self.type, self.kind, self.wide, name_length, count, self.seed = (
            struct.unpack_from("<8sIBBBBQQ", data)
        )
        assert (magic, version) == (b"\x89MAYBE\r\n", 1)
        name_start = 56 + 24 * count
        name_end = name_start + name_length
        self.name = data[name_start:name_end]
        offset = round_up(name_end + 8, 64)
        assert not any(data[name_end : offset - 8])
        header_checksum = xxh3_64_intdigest(data[: offset - 8])
        assert data[offset - 8 : offset] == struct.pack("<Q", header_checksum)

        self.arrays, chunks = [], []
        for blocks, sections, block_bits, tag in struct.iter_unpack("<QIIQ", data[56:name_start]):
            size = round_up(blocks * sections * block_bits, 64) // 8
            bits = data[offset : offset + size]
            self.arrays.append(Array(blocks, sections, block_bits, tag, bits))
            chunks += [bits[i : i + CHUNK_BYTES] for i in range(0, size, CHUNK_BYTES)]
            assert not any(data[offset + size : offset + round_up(size, 64)])
            offset += round_up(size, 64)
        assert data[offset:] == b"".join(
            struct.pack("<Q", xxh3_64_intdigest(chunk, (header_checksum + number) & MASK))
            for number, chunk in enumerate(chunks)
        )

    def mix(self, x):
        salt = fold(fold(self.seed ^ 0x9E3779B97F4A7C15) * 0xBF58476D1CE4E5B9)
        salt = fold(salt * 0x94D049BB133111EB)
        return fold((x ^ salt) * 0x6C8E9CF5) * 0x53C5CA59 & MASK

    def hash(self, key):
        if self.kind in (INTEGER, CUSTOM):
            return self.mix(key if key >= 0 else (key & MASK) ^ 0x5851F42D4C957F2D), 0
        if self.kind == TEXT_IGNORING_CASE:
            key = key.lower()
        hashed = (xxh3_128_intdigest if self.wide else xxh3_64_intdigest)(key, self.seed)
        return hashed & MASK, hashed >> 64

    def __contains__(self, key):
        low, high = self.hash(key)
        positions = Array.classic_positions if self.type == CLASSIC else Array.layer_positions
        arrays = self.arrays[:1] if self.type == COUNTING else self.arrays
        return any(all(map(array.bit, positions(array, low, high))) for array in arrays)


def golden_key(kind, i):
    if kind == INTEGER:
        return (i - 150) * 4000000007
    if kind == CUSTOM:
        return MASK - i
    return b"Key%d" % i + b"\xe9" * (i % 20 or i % 400)


POSITIVES = {
    name: [int(number) for number in numbers]
    for name, *numbers in map(str.split, (GOLDEN / "positives.txt").read_text().splitlines())
}


def test_every_golden_file_has_answers():
    assert {path.name for path in GOLDEN.glob("*.maybe")} == set(POSITIVES) != set()


@pytest.mark.parametrize("name", POSITIVES)
def test_the_documented_reader_gives_the_recorded_answers(name):
    reader = Reader((GOLDEN / name).read_bytes())
    assert reader.name == (b"golden-v1" if reader.kind == CUSTOM else b"")
    passing = [i for i in range(2300) if golden_key(reader.kind, i) in reader]
    assert passing == [*range(300), *POSITIVES[name]]


def test_the_documented_reader_reads_arrays_of_several_chunks():
    grown = maybeset.BloomFilter(capacity=120_000)
    grown.update(range(160_000))
    reader = Reader(grown.to_bytes())
    assert all((key in reader) == (key in grown) for key in range(0, 320_000, 997))
