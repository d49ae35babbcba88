import json
import random
import resource

import pytest
from tool import limit, lines, needs_plain_build, output, refusal, run, write

MANY = 1_200_000  # Enough that a filter stands before the table.


@pytest.fixture(scope="module")
def many():
    return [b"%d" % (i * 7919) for i in range(MANY)]


def random_keys(seed, count):
    chance = random.Random(seed)
    padding = [0] * 20 + [100, 505, 506, 507, 508, 3000]  # Around the longest length in an entry.
    return [b"k" * chance.choice(padding) + b"%d" % chance.randrange(9000) for _ in range(count)]


@pytest.mark.parametrize("threads", [1, 4])
def test_match_and_dedup_agree_with_a_set(threads):
    keys, text = random_keys(1, 10_000), random_keys(2, 20_000)
    wanted = set(keys)
    match = ["match", "-j", threads, write("keys", lines(keys)), write("text", lines(text))]
    assert output(*match) == lines(key for key in text if key in wanted)
    assert output(*match, "-v") == lines(key for key in text if key not in wanted)
    firsts = lines(dict.fromkeys(keys + text))
    assert output("dedup", "-j", threads, "keys", "-", stdin=lines(text)) == firsts


def test_match_is_exact_among_many_keys(many):
    text = [b"%d" % (i * 7919 * 3 // 2) for i in range(300_000)]
    wanted = set(many)
    found = output("match", write("keys", lines(many)), stdin=lines(text))
    assert found == lines(key for key in text if key in wanted)


def test_dedup_is_exact_among_many_keys(many):
    text = lines(many[::1000] + many + many[::7])
    assert output("dedup", write("text", text)) == lines(dict.fromkeys(many[::1000] + many))


@needs_plain_build
def test_memory_goes_to_candidates_only(many):
    text = lines(many)
    write("once", text)
    write("other", text.replace(b"\n", b"x\n"))

    def within(bytes_a_key):
        return {"preexec_fn": limit(resource.RLIMIT_DATA, 12_000_000 + bytes_a_key * MANY)}

    assert output("dedup", "-j2", "once", **within(4)) == text
    assert output("match", "-j2", "-c", "once", "other", status=1, **within(4)) == b"0\n"
    assert output("dedup", "-j2", "once", "once", **within(17)) == text
    assert output("match", "-j2", "once", "once", **within(17)) == text
    assert "memory" in refusal("dedup", "-j2", "once", "once", **within(4))


def test_dedup_passes_blank_lines_and_ignores_line_endings():
    assert output("dedup", stdin=b"a\r\n\n\nb\na\nb") == b"a\r\n\n\nb\n"
    assert output("dedup") == b""


def test_case_can_be_ignored():
    assert output("dedup", "-i", stdin=b"Ab\naB\n@\n`\n") == b"Ab\n@\n`\n"
    assert output("match", "-i", write("keys", "aB\n"), stdin=b"Ab\nAc\n") == b"Ab\n"


def test_keys_can_be_a_table_or_json_with_escapes():
    keys = [f'"é{i}"' + "x" * 100 for i in range(20_000)]
    write("keys.jsonl", lines(json.dumps({"k": key}) for key in keys))
    write("keys.csv", "n;k\n" + "".join('0;"{}"\n'.format(key.replace('"', '""')) for key in keys))
    text = lines([*keys, "k", "other"])
    assert output("match", "keys.jsonl", "--keys-json-field", "k", stdin=text) == lines(keys)
    assert output("match", "keys.csv", "--keys-column", "K", stdin=text) == lines(keys)


def test_keys_can_come_from_standard_input_if_the_lines_do_not():
    assert output("match", "-", write("text", "a\nb\n"), stdin=b"b\n") == b"b\n"
    assert "both" in refusal("match", "-")


@pytest.mark.parametrize(
    ("keys", "options", "way_out"),
    [
        ("id,name\n1,ann\n", ["--column", "name"], "--keys-column"),
        ("Gone\n\nID;Name\n1;ann\n2\n", ["--column", "name", "-d,"], "--keys-column"),
        ('name\n"ann"\n', ["--column", "name"], "--keys-column"),
        ("name,x\nann,1,2\n", ["--column", "name"], "--keys-column"),
        ("Report,May\n\nname,x\nann,1\n", ["--column", "name"], "--keys-column"),
        ("name,x\nann,a;b\n", ["--column", 1, "--header"], "--keys-column"),
        ('{"z": 1}\n{"name": "ann"}\n', ["--json-field", "name"], "--keys-json-field"),
        ("1,ann\n2,bob\n", ["--column", 2], "--keys-column"),
        ('{"name": "ann"}\n', ["--json-field", "name"], "--keys-json-field"),
    ],
)
def test_keys_that_are_records_like_the_input_are_not_taken_for_lines(keys, options, way_out):
    match = ["match", write("keys", keys), *options]
    assert way_out in refusal(*match)
    run(*match, "--keys-lines", status=1)


def test_a_list_is_lines_though_it_holds_separators_or_the_name():
    table = b'id,name\n1,"Doe, Jo"\n'
    for keys in ["Doe, Jo\n", "name\nDoe, Jo\n", "a,b\nDoe, Jo\nc\n"]:
        assert output("match", write("keys", keys), "--column", "name", stdin=table) == table
        assert output("match", "keys", "--column", 2, "--header", stdin=table) == table


def test_a_fault_of_the_keys_names_their_own_option():
    assert "--keys-delimiter" in refusal("match", write("keys", "a;1,5\n"), "--keys-column", 1)
