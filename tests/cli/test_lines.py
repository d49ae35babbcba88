import bz2
import gzip
import io
import itertools
import json
import lzma
import resource
import subprocess
import tarfile
import zipfile
import zlib
from pathlib import Path

import pytest
from tool import ROOT, fed, filter_of, limit, lines, output, refusal, run, urls, write

CLEAN = "apple\ncafé\n日本\n🍐\n"
MIB = 1 << 20


def through(*command):
    return lambda data: subprocess.check_output(command, input=data)


CODECS = {
    "gzip": gzip.compress,
    "bzip2": bz2.compress,
    "xz": lzma.compress,
    "zstd": through("zstd"),
    "lz4": through("lz4", "-c"),
}
SAVED = {
    "joined with cat": b"".join(f"{key}\n".encode("utf-8-sig") for key in CLEAN.split()),
    "compressed twice": gzip.compress(gzip.compress(CLEAN.encode())),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "python on windows": CLEAN.replace("\n", "\r\r\n").encode(),
    "marked twice": ("\ufeff" * 2 + CLEAN.replace("\n", "\n\ufeff\ufeff")).encode(),
    **{
        f"skippable frame {first:x}": bytes([first])
        + b"\x2a\x4d\x18\1\0\0\0x"
        + CODECS["zstd"](CLEAN.encode())
        for first in [0x50, 0x51, 0x5F]
    },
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
    pieces = [bytes([byte]) for byte in SAVED[form]]
    assert fed(pieces, "build", "-o-", "-n1000", "-p1e-9", pause=3e-4) == (0, filter_of(CLEAN), "")


def test_keys_are_bytes():
    keys = [b"a", b"a ", b" a", b" ", b"a\0b", b"a\0", b"caf\xe9", b"a\rb", b"A", b"x" * MIB, b"z"]
    run("build", "-o", "f", "-p1e-9", "-a", stdin=lines(keys))
    assert output("check", "f", "-a", stdin=lines([*keys, b"caf", b"x" * (MIB + 1)])) == lines(keys)
    assert output("dedup", "-a", stdin=lines(keys * 2)) == lines(keys)


def test_cr_ends_lines_only_where_no_lf_does():
    long = b"a\r" + b"x" * MIB + b"\n"
    assert output("dedup", stdin=long + b"b\n" + long) == long + b"b\n"
    many = urls(50_000).replace(b"\n", b"\r")
    assert output("dedup", "--window", "1M", stdin=many * 2) == many


def test_one_final_lf_leaves_the_ending_in_doubt():
    assert "--line-ending" in refusal("dedup", stdin=b"a\rb\n")
    assert filter_of("a\rb\n", "--line-ending", "cr") == filter_of("a\nb\n")
    assert filter_of("a\rb\n", "--line-ending", "lf") == filter_of("a\rb\0", "-z")
    assert "line 2: it holds an LF" in refusal("dedup", "--line-ending", "cr", stdin=b"a\rb\nc\r")


def test_spaces_around_keys_are_counted_and_can_be_trimmed():
    match = ["match", write("keys", "a \n\tb\nc\n"), write("text", "a\nb\n")]
    assert run(*match, status=1).stderr.endswith(b"which --trim would remove: 2\n")
    assert run(*match, "--no-trim", status=1).stderr == b""
    assert output(*match, "--trim") == b"a\nb\n"
    assert output("dedup", "--trim", stdin=b"a \n \n a\n \n") == b"a \n \n \n"


@pytest.mark.parametrize(
    ("text", "options", "former_keys"),
    [
        ("a\r\r\nb\r\r\n", [], ["a\r", "b\r"]),
        ("a\n\ufeff\ufeffb\n", [], ["a", "\ufeffb"]),
        ("1,a\r\r\n2,b\r\r\n", ["--column", 2], ["a\r", "b\r"]),
        ("x,k\r\r\n1, a\r\r\n2,b\r\r\n", ["--column", "k"], ["a", "b"]),
        ('a,1\n\ufeffb,2\n\ufeff"c",3\n', ["--column", 1], ["a", "\ufeffb", '\ufeff"c"']),
    ],
)
def test_a_filter_of_release_1_0_still_finds_the_records_that_built_it(text, options, former_keys):
    as_json = lines(json.dumps({"k": key}) for key in former_keys)
    run("build", "-o", "f", "-p1e-9", "--json-field", "k", stdin=as_json)
    assert output("check", "f", *options, write("text", text)) == text.encode()
    printed = output("dedup", "--state", "f", *options, "text")
    assert printed == (b"x,k\r\r\n" if "k" in options else b"")


def test_nul_separated_records_may_hold_newlines():
    assert output("dedup", "-z", stdin=b"a\nb\0a\0a\nb\0a\r\0c") == b"a\nb\0a\0a\r\0c\0"


def test_other_encodings_are_named():
    assert filter_of("café\n".encode("cp1252"), "--encoding", "cp1252") == filter_of("café\n")
    for holds_back_a_letter in ["windows-1258", "tcvn"]:
        assert filter_of("alice\nbob", "--encoding", holds_back_a_letter) == filter_of("alice\nbob")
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
    assert "line 1: the record is longer" in refusal(*command, "-a", "/dev/zero")


def binary_files():
    packed, zipped = io.BytesIO(), io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        archive.add(write("keys", CLEAN))
    with zipfile.ZipFile(zipped, "w") as archive:
        archive.write("keys")
    yield from [packed.getvalue(), zipped.getvalue(), filter_of(CLEAN)]
    yield (ROOT / "tests/formats/golden/parquet/java.parquet").read_bytes()
    yield b"7z\xbc\xaf\x27\x1c\x00\x04"
    yield gzip.compress(gzip.compress(gzip.compress(b"a\n")))
    yield b"a\n" * 4095 + b"a\0"


@pytest.mark.parametrize("options", [[], ["--encoding", "latin1"]])
def test_what_is_not_text_is_refused(options):
    for content in binary_files():
        build = ["build", "-o", "f", *options]
        assert "not text" in refusal(*build, write("binary", content))
        assert "not text" in fed([content[:50], content[50:]], *build, pause=0.02)[2]
        assert not Path("f").exists()
        run("dedup", "-a", "--line-ending", "lf", "binary")
    assert "not text" in fed(itertools.repeat(b"\0\n" * 1000), "dedup")[2]


def test_a_nul_after_the_first_8_kib_is_part_of_a_key():
    text = b"a\n" * 4096 + b"\0\n"
    assert output("dedup", stdin=text) == output("dedup", write("t", text)) == b"a\n\0\n"


def xz_with_dictionary(code):
    data = bytearray(lzma.compress(b"a"))
    data[16] = code
    data[20:24] = zlib.crc32(data[12:20]).to_bytes(4, "little")
    return bytes(data)


def test_windows_of_up_to_2_gib_are_read():
    assert output("dedup", stdin=through("zstd", "--long=31")(b"a")) == b"a\n"
    assert output("dedup", stdin=xz_with_dictionary(36)) == b"a\n"  # 1 GiB
    zstd_of_4_gib = b"\x28\xb5\x2f\xfd\x00\xb0\x09\x00\x00a"
    for data in (zstd_of_4_gib, xz_with_dictionary(40)):
        assert "over 2 GiB" in refusal("dedup", stdin=data)


def test_there_may_be_more_files_than_can_be_open_or_mapped():
    names = [write(f"{i:x}", f"{i % 69_000}\n") for i in range(70_000)]
    assert output("dedup", *names) == lines(range(69_000))
    few_files = limit(resource.RLIMIT_NOFILE, 64)
    assert output("dedup", *names[:200] * 2, preexec_fn=few_files) == lines(range(200))
