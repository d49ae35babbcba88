"""Filters that the library made, of types that the tool does not build."""

import shutil
from pathlib import Path

import pytest
from tool import ROOT, info, lines, output, refusal, run

GOLDEN = ROOT / "tests/golden/v1"
MEMBERS = lines((i - 150) * 4000000007 for i in range(300))
ABSENT = lines(range(1, 1001))


@pytest.mark.parametrize("name", ["filter", "fixed", "classic", "counting", "window"])
def test_every_type_can_be_described_asked_and_added_to(name):
    shutil.copy(GOLDEN / f"{name}.integer.maybe", "f")
    assert (info("f")["type"], info("f")["key_type"]) == (name, "integer")
    assert output("check", "f", stdin=MEMBERS) == MEMBERS
    new = output("check", "-v", "f", stdin=ABSENT).split()
    assert len(new) > 900
    run("add", "f", stdin=new[0])
    assert output("check", "f", stdin=new[0]) == lines(new[:1])
    assert info("f")["type"] == name


def test_an_add_that_would_break_the_rate_of_a_classic_filter_is_refused():
    shutil.copy(GOLDEN / "classic.integer.maybe", "f")
    assert "cannot grow" in refusal("add", "f", stdin=ABSENT)
    assert Path("f").read_bytes() == (GOLDEN / "classic.integer.maybe").read_bytes()


def test_a_fixed_filter_past_its_capacity_reports_its_true_rate():
    shutil.copy(GOLDEN / "fixed.integer.maybe", "f")
    assert b"rate is now" in run("add", "f", stdin=lines(range(10_000))).stderr
    assert b"above the promise" in output("info", "f")


def test_keys_of_a_custom_hash_are_never_asked_as_text():
    assert "custom hash" in refusal("check", GOLDEN / "filter.custom.maybe", "-k", 1)
