import shutil
from pathlib import Path

import pytest
from tool import ROOT, info, lines, output, refusal, run, urls

GOLDEN = ROOT / "tests/formats/golden"
FORMATS = ["parquet", "guava", "spark", "dcso"]


@pytest.mark.parametrize(
    ("name", "key_type"),
    [
        ("guava/mitz64_long", "integer"),
        ("guava/mitz64_utf16", "utf16"),
        ("spark/v2_long", "integer"),
        ("parquet/bare_string", "text"),
        ("dcso/string", "text"),
    ],
)
def test_check_answers_as_the_real_tool_did(name, key_type):
    probes = GOLDEN / "keys" / ("integer.probes" if key_type == "integer" else "text.probes")
    found = output("check", GOLDEN / f"{name}.filter", "--key-type", key_type, probes)
    assert found == (GOLDEN / f"{name}.positives").read_bytes()
    assert info(GOLDEN / f"{name}.filter")["format"] == name.split("/")[0]


@pytest.mark.parametrize("name", FORMATS)
def test_build_add_and_merge_keep_the_format(name):
    text = ["--key-type", "text"]
    for part, first in [("a", 0), ("b", 1000)]:
        run("build", "-o", part, "--format", name, *text, "-n", 3000, stdin=urls(1000, first))
    run("merge", "-o", "a", "a", "b")
    run("add", "a", *text, stdin=urls(500, 2000))
    assert info("a")["format"] == name
    assert output("check", "a", *text, stdin=urls(2500)) == urls(2500)


@pytest.mark.parametrize("name", FORMATS)
def test_a_self_sized_filter_meets_its_rate_and_one_too_small_is_refused(name):
    build = ["build", "-o", "f", "--format", name, "--key-type", "text"]
    assert "'f' was not written" in refusal(*build, "-n", 100, stdin=urls(20_000))
    assert not Path("f").exists()
    run(*build, stdin=urls(20_000))
    assert int(output("check", "f", "--key-type", "text", "-c", stdin=urls(10**5, 20_000))) < 1100


@pytest.mark.parametrize("name", ["parquet", "guava", "spark"])
def test_the_key_type_is_never_guessed(name):
    assert "--key-type" in refusal("build", "-o", "f", "--format", name)
    run("build", "-o", "f", "--format", name, "--key-type", "integer", stdin=b"1\n")
    assert "--key-type" in refusal("check", "f", "-k", 1)
    assert "--key-type" in refusal("add", "f", stdin=b"1\n")
    assert info("f")["key_type"] is None


def test_an_add_that_would_break_a_recorded_rate_is_refused():
    run("build", "-o", "f", "--format", "dcso", stdin=urls(100))
    before = Path("f").read_bytes()
    refusal("add", "f", stdin=urls(1000))
    assert "cannot grow" in refusal("dedup", "--state", "f")
    assert Path("f").read_bytes() == before


@pytest.mark.parametrize("name", ["guava", "spark"])
def test_the_hashes_imply_a_rate_that_only_an_option_raises(name):
    text = ["--key-type", "text"]
    for part in ["f", "other"]:
        run("build", "-o", part, "--format", name, *text, "-n", 10_000, "-p1e-6")
    run("add", "f", *text, stdin=urls(10_000))
    run("add", "other", *text, "-p", 0.1, stdin=urls(30_000, 10_000))
    before = Path("f").read_bytes()
    assert "-p allows" in refusal("add", "f", *text, stdin=urls(40_000))
    assert "-p allows" in refusal("merge", "-o", "f", "f", "other")
    assert Path("f").read_bytes() == before
    run("merge", "-o", "f", "-p", 0.1, "f", "other")
    assert output("check", "f", *text, stdin=urls(40_000)) == urls(40_000)


def test_a_parquet_file_shows_its_filters_and_row_groups():
    data = GOLDEN / "parquet/java.parquet"
    assert b"i (int64): filters in 4 of 4 row groups" in output("info", data)
    sizes = {c["name"]: [f["size_in_bytes"] for f in c["filters"]] for c in info(data)["columns"]}
    assert sizes["s"] == [480] * 4

    groups = {}
    for line in (GOLDEN / "parquet/java_i.positives").read_text().splitlines():
        group, key = line.split("\t")
        groups.setdefault(key, []).append(group)
    probes = GOLDEN / "keys/integer.probes"
    found = [key for key in probes.read_text().split() if key in groups]
    ask = ["check", data, "--parquet-column", "i", probes]
    assert output(*ask) == lines(found)
    assert output(*ask, "--row-groups") == lines(f"{k}\t{','.join(groups[k])}" for k in found)
    assert "'i'" in refusal("check", data, "-k", 1)


@pytest.mark.parametrize(
    "command",
    ["build -o data", "add data", "merge -o data f f", "dedup --state data", "add f data"],
)
def test_a_parquet_data_file_is_never_replaced_or_read_as_lines(command):
    shutil.copy(GOLDEN / "parquet/java.parquet", "data")
    run("build", "-o", "f")
    assert "'data'" in refusal(*command.split(), stdin=b"1\n")
    assert Path("data").read_bytes() == (GOLDEN / "parquet/java.parquet").read_bytes()
