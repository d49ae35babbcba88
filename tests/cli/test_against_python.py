"""Tables and JSON Lines that Python writes give Python's keys, however they are cut and fed."""

import csv
import io
import json
import random

import pytest
from tool import fed, filter_of

TEXTS = [
    'Traceback (most recent call last):\n  File "a.py", line 3, in f\n    g(1, 2)\nKeyError: 7',
    "java.io.IOException: closed\n\tat a.B.c(B.java:10)\n\tat a.B.d(B.java:20)",
    "May 5, 2024",
    "Mon, 6 May 2024 10:00:00",
    "a;\nb;\nc",
    "x,1\ny,2\nz,3",
    "one\ttwo\nthree\tfour",
    "red|green|blue",
    "a|b\nc|d\ne|f",
    "id;key;note",
    "['a', 'b']",
    '{"a": [1, 2], "b": "c"}',
    "Mozilla/5.0 (X11; Linux x86_64)",
    "1,5",
    '5" disk',
    '"Hi" she said',
    "C:\\Users\\",
    " padded ",
    "# 1",
    "line\r\nbreak",
    "zoë",
    "",
]
BUILD = ["build", "-o-", "-n1000", "-p1e-9"]


def filter_of_keys(keys):
    return filter_of("".join(f"{key}\0" for key in keys), "-z")


def in_pieces(chance, text):
    cuts = sorted(chance.choices(range(len(text) + 1), k=6))
    return [text[a:b] for a, b in zip([0, *cuts], [*cuts, len(text)], strict=True)]


def feeds(chance, header, records, keys):
    """Pieces of input, and the keys that they hold."""
    whole = (header + "".join(records)).encode()
    yield [whole], keys
    yield in_pieces(chance, whole), keys
    for record, key in zip(records, keys, strict=True):
        yield [(header + record).encode()], [key]


def random_value(chance):
    return chance.choice(TEXTS) if chance.random() < 0.5 else f"v{chance.randrange(1000)}"


@pytest.mark.parametrize("seed", range(60))
def test_a_table_gives_its_keys_or_is_refused_but_never_by_name(seed):
    chance = random.Random(seed)
    delimiter = chance.choice(",;\t|")
    dialect = {
        "delimiter": delimiter,
        "lineterminator": chance.choice(["\r\n", "\n"]),
        "quoting": chance.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    }

    def written(row):
        text = io.StringIO()
        csv.writer(text, **dialect).writerow(row)
        return text.getvalue()

    names = ["id", "key", "note", "when, UTC"][: chance.randint(2, 4)]
    column = chance.randrange(len(names))
    rows = [[random_value(chance) for _ in names] for _ in range(4)]
    records, keys = [written(row) for row in rows], [row[column] for row in rows]
    ways = [
        (written(names), [names[column]]),
        (written(names), [column + 1, "--header"]),
        ("", [column + 1]),
    ]
    for header, options in ways:
        for pieces, expected in feeds(chance, header, records, keys):
            wanted = filter_of_keys(expected)
            for given in [[], ["-d", delimiter]]:
                pause = 0.002 if len(pieces) > 1 else 0
                status, built, message = fed(
                    pieces, *BUILD, "--column", *options, *given, pause=pause
                )
                if status == 0:
                    assert built == wanted, (pieces, options, given)
                else:
                    assert status == 2
                    assert options != [names[column]], message
                    assert " --" in message


@pytest.mark.parametrize("seed", range(20))
def test_json_lines_give_their_keys(seed):
    chance = random.Random(seed)

    def anything(depth=0):
        if depth < 3 and chance.random() < 0.4:
            return chance.choice([[anything(depth + 1)], {"key": anything(depth + 1), "x": []}])
        odd = [float("nan"), float("-inf"), 10**25, 1.5e300, "\ud83d", None, True]
        return chance.choice([*odd, *TEXTS])

    def written(key):
        fields = [("a", anything()), ("key", key), ("b", anything())]
        chance.shuffle(fields)
        separators = chance.choice([(",", ":"), (", ", ": ")])
        return json.dumps({"user": dict(fields)} | dict(fields), separators=separators) + "\n"

    keys = [
        chance.choice([random_value(chance), chance.randrange(-(10**22), 10**22)]) for _ in range(6)
    ]
    for pieces, expected in feeds(chance, "", [written(key) for key in keys], keys):
        for field in ["key", "/user/key"]:
            status, built, message = fed(pieces, *BUILD, "--json-field", field, pause=0.001)
            assert (status, built) == (0, filter_of_keys(expected)), message
