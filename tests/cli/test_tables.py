import csv
import io
import json
import random

import pytest
from tool import filter_of, output, refusal, run, write

KEYS = "ann@x.org\nzoë@x.org\nbob@x.org\n"
CLEAN = "id,email,note\n1,ann@x.org,a\n2,zoë@x.org,b\n3,bob@x.org,c\n"
TABLES = {
    "comma": CLEAN,
    "semicolon with decimal commas": CLEAN.replace(",", ";").replace(";a\n", ";1,5\n"),
    "tab": CLEAN.replace(",", "\t"),
    "bar": CLEAN.replace(",", "|"),
    "excel": ("\ufeff" + CLEAN.replace("\n", "\r\n")).encode(),
    "unicode text": CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "macintosh": CLEAN.replace("\n", "\r"),
    "sep line": "sep=:\r\n" + CLEAN.replace(",", ":"),
    "title": "Customers, by date\n\n" + CLEAN,
    "padded title": "Customers,,\n,,\n" + CLEAN,
    "title like the name": "Email\n" + CLEAN,
    "name in a preamble": "Sorted by,Email,\n\n" + CLEAN,
    "empty rows": "\n,,\n" + CLEAN.replace("a\n", "a\n\n,,\n") + "\n\n",
    "capitals and spaces": CLEAN.replace("email", " EMail "),
    "spaces after commas": CLEAN.replace(",", ", ").replace("bob@x.org", '"bob@x.org"'),
    "all quoted": '"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1],
    "quotes and newlines": CLEAN.replace("1,", '"1,\n""2"",x",').replace(",b\n", ',5" disk\n'),
    "trailing separator": CLEAN.replace("a\n", "a,\n"),
    "one column": "email\n" + KEYS,
    "a row of spaces": "email\n  \n" + KEYS,
    "long header": "x" * 100_000 + CLEAN,
}


@pytest.mark.parametrize("form", TABLES)
def test_every_way_to_save_a_table_gives_its_keys(form):
    assert filter_of(TABLES[form], "--column", "email") == filter_of(KEYS)


def test_a_number_implies_no_header():
    assert filter_of(CLEAN, "--column", 2) == filter_of("email\n" + KEYS)
    assert filter_of(TABLES["padded title"], "--column", 2, "--header") == filter_of(KEYS)


@pytest.mark.parametrize(
    ("table", "column"),
    [(",id\n0,a\n1,b\n", 2), ("id,\na,\nb,\nc,vip\n", 1), ('"id"\n"1","a"\n"2","b"\n', 2)],
)
def test_a_row_that_may_be_the_header_is_never_skipped_as_a_title(table, column):
    message = refusal("build", "-o", "f", "--column", column, "--header", write("t", table))
    assert "give the column's name" in message


def test_names_match_in_any_alphabet_and_an_exact_one_wins():
    assert filter_of("ИМЯ,x\na,b\n", "--column", "имя") == filter_of("a\n")
    assert filter_of("ID,id\na,b\n", "--column", "id") == filter_of("b\n")


def test_spaces_and_separators_inside_a_value_are_kept():
    assert filter_of('a,b\n1, x \n2," y,z"\n', "--column", "b") == filter_of(" x \n y,z\n")
    assert filter_of("name\nDoe, Jo\nRoe; Al\n", "--column", "name") == filter_of(
        "Doe, Jo\nRoe; Al"
    )
    assert filter_of('u:"pw\n', "--column", 2, "-d:", "--no-quotes") == filter_of('"pw\n')


def test_rows_come_out_as_they_went_in_with_one_header():
    header, kept, dropped = b"id;E-mail\r\n", b'"1\r\n""x""";a\r\n', b"2;b\r\n"
    table = write("t", b"\xef\xbb\xbfReport\r\n" + header + kept + dropped)
    done = run("match", write("keys", "a\n"), "--column", "e-mail", table, table)
    assert done.stdout == header + kept + kept
    assert b"the header is on line 2" in done.stderr
    assert output("match", "-v", "keys", "--column", "e-mail", table) == header + dropped
    assert output("match", "-c", "keys", "--column", "e-mail", table) == b"1\n"


def test_an_empty_cell_is_no_key_and_is_reported():
    done = run("dedup", "--column", "b", stdin=b"a,b\n1,\n2,\n,\n3,x\n4,x\n")
    assert done.stdout == b"a,b\n1,\n2,\n,\n3,x\n"
    assert done.stderr.endswith(b"never inserted or matched: 2\n")


@pytest.mark.parametrize(
    ("table", "column", "cause"),
    [
        ("Report\n" + CLEAN, "mail", "the columns are 'id', 'email', 'note'"),
        ("a,b,A ,a\n", "a", "columns 1 and 4 are both named 'a'"),
        ("Email\n\nName,Email Address\nA,a\n", "email", "the columns are 'Name', 'Email Address'"),
        ("id,kind\n1,sms\n2,email\n", "email", "the columns are 'id', 'kind'"),
        ("a@x|1\nb@x|2\n", 1, "could be '|'"),
        ("5BAA61:9\n7C4A8D:2\n", 1, "could be ':'"),
        (CLEAN, 4, "line 1: 'id,email,note' has no column 4"),
        (CLEAN, 0, "counted from 1"),
        ("a;1,5\nb;2,5\n", 1, "--delimiter"),
        (CLEAN + '"x\ny",k\n4\n', "email", "line 7: '4' has no column 2"),
        (CLEAN + "4,Doe, Jo,x\n", "email", "line 5: the row has more fields"),
        (CLEAN + '4,"open\n5,b\n', "email", "line 5: the quoted field"),
        (CLEAN + '4,"a"b,c\n', "email", "line 5: the quoted field"),
        (CLEAN.encode("cp1252"), "email", "line 3: the table is not UTF-8; name its encoding"),
        (b"a\n" * 500_000 + b"\xe9\n", "a", "line 500001: the table is not UTF-8"),
    ],
    ids=lambda value: str(value)[-20:],
)
def test_an_unclear_table_gets_a_message_that_names_the_cause(table, column, cause):
    assert cause in refusal("build", "-o", "f", "--column", column, write("t", table))


def test_lenient_accepts_ragged_rows():
    ragged = CLEAN.replace("a\n", "a,extra\n") + "Total\n"
    assert filter_of(ragged, "--column", "email", "--lenient") == filter_of(KEYS)


def test_a_password_list_finds_a_lower_case_digest():
    digest = "5baa61e4c9b93f3f0682250b6cf8331b7ee68fd8"
    run(
        "build", "-o", "f", "-i", "-d", ":", "--column", 1, stdin=f"{digest.upper()}:9\r\n".encode()
    )
    assert output("check", "f", "-k", digest) == f"{digest}\n".encode()


@pytest.mark.parametrize("alphabet", ['ab,"\n', 'abcdefghijklmn \r\n,"é', '"\n,'])
@pytest.mark.parametrize("quoting", [csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
def test_random_tables_of_many_blocks_agree_with_the_csv_module(alphabet, quoting):
    chance = random.Random(1)
    values = ["".join(chance.choices(alphabet, k=chance.randint(1, 12))) for _ in range(5000)]
    table, expected, seen = io.StringIO(), io.StringIO(), set()
    everything, firsts = (csv.writer(file, quoting=quoting) for file in (table, expected))
    for row in [["x", "key", "y"]] + [chance.choices(values, k=3) for _ in range(30_000)]:
        everything.writerow(row)
        if row[1] not in seen:
            seen.add(row[1])
            firsts.writerow(row)
    text, wanted = table.getvalue().encode(), expected.getvalue().encode()
    assert output("dedup", "--column", "key", write("t", text)) == wanted
    assert output("dedup", "--column", "key", "--window", "1M", stdin=text) == wanted


def test_json_escapes_are_decoded():
    keys = ["a/b", "café", '🍐 "x" \\', "-7", str(2**64 - 1), "true"]
    values = [*keys[:3], -7, 2**64 - 1, True, None, ""]
    text = "\n \n".join(json.dumps({"x": {"id": 0}, "é": value}) for value in values)
    assert filter_of(text.replace("/", "\\/"), "--json-field", "é") == filter_of("\n".join(keys))
    assert filter_of(text, "--json-field", "/x/id") == filter_of("0\n")


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"id": "a"', "not valid JSON"),
        ('{"id": "a"} {"id": "b"}', "not valid JSON"),
        ('{"id":\n"a"}', "not valid JSON"),
        ('{"id": "a", "x": tru}', "not valid JSON"),
        ('{"name": "a"}', "there is no field 'id'; the fields are 'name'"),
        ('[{"id": "a"}]', "not an object"),
        ('{"id": 1, "x": 123456789012345678901234567890}', "more than 64 bits"),
        ('{"id": 1.5}', "float"),
        ('{"id": ["a"]}', "an object or an array"),
    ],
)
def test_bad_json_is_refused_with_its_line(line, cause):
    for after in ["", '{"id": 2}\n' * 100]:
        message = refusal(
            "dedup", "--json-field", "id", stdin=f'{{"id": 1}}\n{line}\n{after}'.encode()
        )
        assert "standard input: line 2: " in message
        assert cause in message


def test_lenient_passes_json_that_lacks_the_field():
    text = b'{"id": 1}\n{}\n{}\n'
    assert output("dedup", "--json-field", "id", "--lenient", stdin=text + b'{"id":"1"}') == text
