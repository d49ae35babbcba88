import bz2
import gzip
import lzma
import subprocess
import time
import zlib

import pytest
from tool import filter_of, lines, output, refusal, run, start, urls, write

CLEAN = "apple\ncafé\n日本\n🍐\n"
MIB = 1 << 20


def zstd(data):
    return subprocess.run(["zstd"], input=data, stdout=subprocess.PIPE, check=True).stdout


CODECS = {"gzip": gzip.compress, "bzip2": bz2.compress, "xz": lzma.compress, "zstd": zstd}
SAVED = {
    "joined with cat": b"".join(f"{key}\n".encode("utf-8-sig") for key in CLEAN.split()),
    "compressed twice": gzip.compress(gzip.compress(CLEAN.encode())),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "cr": CLEAN.replace("\n", "\r").encode(),
    "no final newline": CLEAN.rstrip().encode(),
    "blank lines": ("\n\r\n" + CLEAN.replace("\n", "\n\n")).encode(),
    **{
        encoding: ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(encoding)
        for encoding in ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"]
    },
    **{name: compress(CLEAN.encode("utf-16")) for name, compress in CODECS.items()},
}


@pytest.mark.parametrize("form", SAVED)
def test_every_way_to_save_a_list_gives_its_keys(form):
    assert filter_of(SAVED[form]) == filter_of(CLEAN)


@pytest.mark.parametrize("form", SAVED)
def test_input_may_arrive_a_byte_at_a_time(form):
    with start("build", "-o-", "-n1000", "-p1e-9") as build:
        for byte in SAVED[form]:
            build.stdin.write(bytes([byte]))
            time.sleep(0.0003)
        assert build.communicate() == (filter_of(CLEAN), b"")


def test_keys_are_bytes():
    keys = [b"a", b"a ", b" a", b" ", b"a\0b", b"a\0", b"caf\xe9", b"a\rb", b"A", b"x" * MIB, b"z"]
    run("build", "-o", "f", "-p1e-9", stdin=lines(keys))
    assert output("check", "f", stdin=lines([*keys, b"caf", b"x" * (MIB + 1)])) == lines(keys)
    assert output("dedup", stdin=lines(keys * 2)) == lines(keys)


def test_cr_ends_lines_only_where_no_lf_does():
    long = b"a\r" + b"x" * MIB + b"\n"
    assert output("dedup", stdin=long + b"b\n" + long) == long + b"b\n"
    many = urls(50_000).replace(b"\n", b"\r")
    assert output("dedup", "--window", "1M", stdin=many * 2) == many


def test_nul_separated_records_may_hold_newlines():
    assert output("dedup", "-z", stdin=b"a\nb\0a\0a\nb\0a\r\0c") == b"a\nb\0a\0a\r\0c\0"


def test_other_encodings_are_named():
    assert filter_of("café\n".encode("cp1252"), "--encoding", "cp1252") == filter_of("café\n")
    assert "unknown --encoding" in refusal("dedup", "--encoding", "klingon")
    assert "--encoding utf-16le" in refusal("dedup", stdin="apple\npear\n".encode("utf-16-le"))


def test_long_utf16_text_is_converted_whole_and_broken_text_is_refused():
    text = "".join(f"🍐{i}\n" for i in range(100_000))
    assert output("dedup", stdin=text.encode("utf-16")) == text.encode()
    assert "not valid UTF-16" in refusal("dedup", stdin=text.encode("utf-16")[:-1])


@pytest.mark.parametrize("codec", CODECS)
def test_compressed_members_follow_one_another(codec):
    text = urls(20_000)
    members = b"".join(map(CODECS[codec], [text[:1001], b"", text[1001:]]))
    assert output("dedup", stdin=members) == text
    assert output("match", write("packed", members), "packed") == text


@pytest.mark.parametrize("codec", CODECS)
def test_cut_or_damaged_compressed_input_is_refused(codec):
    whole = CODECS[codec](urls(300))
    flipped = bytearray(whole)
    flipped[-6] ^= 0x10  # In gzip, this is the checksum.
    for bad in [
        whole[:12],
        whole[: len(whole) // 2],
        whole[:-1],
        whole + whole[:1],
        whole + b"more keys\n" * 3,
        bytes(flipped),
    ]:
        assert f"'bad': its {codec} data is" in refusal("build", "-o", "f", write("bad", bad))


def test_text_that_starts_like_another_format_is_text():
    for text in [b"BZh9 is a word\n", b"PAR1 or\nPAR1", b"(\n", b"maybeset\n"]:
        assert output("dedup", write("a", text)).rstrip() == text.rstrip()


def test_a_record_of_64_mib_passes_and_a_longer_one_is_refused_with_its_line():
    run("build", "-o", "f", write("long", b"a\n" + b"x" * (64 * MIB) + b"\r\nb\n"))
    assert output("check", "-c", "f", "long") == b"3\n"
    write("long", b"a\n\n" + b"x" * (64 * MIB + 1) + b"\nb\n")
    assert "'long': line 3: the record is longer than 64 MiB" in refusal("check", "f", "long")


@pytest.mark.parametrize("command", [["dedup"], ["build", "-o", "f", "-n", 1]])
def test_an_endless_record_is_refused(command):
    assert "line 1: the record is longer" in refusal(*command, "/dev/zero")


def test_a_tar_archive_is_refused():
    subprocess.run(["tar", "czf", "keys.tgz", write("keys", CLEAN)], check=True)
    assert "tar archive" in refusal("build", "-o", "f", "keys.tgz")


def test_a_few_bytes_cannot_ask_for_a_huge_window():
    huge_zstd = b"\x28\xb5\x2f\xfd\x00\xa0\x09\x00\x00a"  # 1 GiB
    huge_xz = bytearray(lzma.compress(b"a"))
    huge_xz[16] = 36  # The dictionary's size, likewise, and then its header's checksum.
    huge_xz[20:24] = zlib.crc32(huge_xz[12:20]).to_bytes(4, "little")
    for data in (huge_zstd, bytes(huge_xz)):
        assert "over 128 MiB" in refusal("dedup", stdin=data)
