import csv
import io
import itertools
import random
import resource

import pytest
from tool import fed, filter_of, limit, needs_plain_build, output, refusal, run, write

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
    "macintosh with a final LF": CLEAN.replace("\n", "\r") + "\n",
    "macintosh whose last ending is LF": CLEAN.replace("\n", "\r")[:-1] + "\n",
    "macintosh with an LF in quotes": CLEAN.replace("\n", "\r").replace(",a\r", ',"a\nb"\r'),
    "python on windows": CLEAN.replace("\n", "\r\r\n"),
    "an empty row after each": CLEAN.replace("\n", "\n\n"),
    "title of two lines": "Customers\nMay 2024\n" + CLEAN,
    "title as wide as the header": "Customers, May 5, 2024\n\n" + CLEAN,
    "title with another separator": "Customers, by date\n" + CLEAN.replace(",", ";"),
    "title above one column": "Customers, by date\n\nemail\n" + KEYS,
    "title above one quoted column": '"Customers"\n""\n"email"\n' + KEYS,
    "export details as wide as the header": "Made,2024-05-01,Ann\n\n" + CLEAN,
    "export details": "Account,17\nPeriod,2024\n" + CLEAN,
    "groups of columns": "Who,,What\n" + CLEAN,
    "many comments": '##INFO=<ID=DP,Number=1,Description="a, b>\n' * 5000 + CLEAN,
    "comments": "# Columns: id, email, note\n" + CLEAN,
    "header after #": "##fileformat=VCFv4.2\n#EMAIL\tPOS\n" + KEYS.replace("\n", "\t1\n"),
    "header in a comment": "# email,x\n" + KEYS.replace("\n", ",1\n"),
    "separators inside a name": CLEAN.replace("note", '"a;email;b"'),
    "another encoding in another column": CLEAN.encode().replace(b",a\n", b",caf\xe9\n"),
    "backslashes in other columns": CLEAN.replace("1,", '"5\\" disk",').replace(
        ",b\n", ',"say \\"hi\\", ok"\n'
    ),
    "text after quotes in a later column": CLEAN.replace(",b\n", ',"Hi" she said\n'),
    "long header": "x" * 100_000 + CLEAN,
}


@pytest.mark.parametrize("form", TABLES)
def test_every_way_to_save_a_table_gives_its_keys(form):
    assert filter_of(TABLES[form], "--column", "email") == filter_of(KEYS)


def test_a_number_implies_no_header():
    assert filter_of(CLEAN, "--column", 2) == filter_of("email\n" + KEYS)


@pytest.mark.parametrize("form", TABLES)
def test_a_table_may_arrive_a_few_bytes_at_a_time(form):
    table = TABLES[form].encode() if isinstance(TABLES[form], str) else TABLES[form]
    pieces = [table[:-100], *(bytes([byte]) for byte in table[-100:])]
    status, built, _ = fed(
        pieces, "build", "-o-", "-n1000", "-p1e-9", "--column", "email", pause=2e-4
    )
    assert (status, built) == (0, filter_of(KEYS))


@pytest.mark.parametrize(
    "form",
    [
        "title",
        "padded title",
        "title of two lines",
        "many comments",
        "sep line",
        "macintosh with a final LF",
    ],
)
def test_the_header_is_found_without_a_name_too(form):
    assert filter_of(TABLES[form], "--column", 2, "--header") == filter_of(KEYS)


@pytest.mark.parametrize(
    ("table", "options", "keys"),
    [
        ('1,"a;\nb;\nc"\n2,"a;\nb;\nc"\n', "1", "1\n2"),
        (",email\nu1,a@x\nu2,b@x\n", "1 --header", "u1\nu2"),
        (",id\n0,a\n1,b\n", "2 --header", "a\nb"),
        (",,\n,,\n", "id", ""),
        ('x\tlist\tk\n1\t"a\tb\nc\td"\tann\n', "k", "ann"),
        ('x|list|k\n1|"a|b\nc|d"|ann\n', "k", "ann"),
        ("id,kind\n\n1,kind\n", "kind", "kind"),
        ('\ufeffa,1\n\ufeffb,2\n\ufeff"c,d",3\n\ufeff\n', "1", "a\nb\nc,d"),
        ("1,a\r\r\n2,b\r\r\n", "2", "a\nb"),
        ("1,a\r2,b\n", "2", "a\nb"),
        ("1, a\n2,b\n", "2 --trim", "a\nb"),
        ("1, a\n2,b\n", "2 --no-trim", " a\nb"),
        ("1,a ,x\n", "2", "a "),
        ('x, k\n1, " a "\n', "k --trim", "a"),
        ("x, k\n1, a\n", "k --no-trim", " a"),
        ("Smith, J\nLee\n", "1 -d ,", "Smith\nLee"),
        ("May 5, 2024;1001;9\n", "2 -d ;", "1001"),
        ("id,channel\n1,phone\n2,email\n3,x\n", "email --header-line 3", "x"),
        ("Report\nid,x\n1,a\n", "1 --header-line 2", "1"),
        ('k\tnote\nann\t"Open\nbob\tdisk 12"\n', "k --no-quotes", "ann\nbob"),
        ('k\tnote\nann\t"Open\nbob\tdisk 12"\n', "k --quotes", "ann"),
        ('k\tnote\nann\t"Error\n\tat main"\n', "k", "ann"),
        ('1,"say \\"hi\\", ok",bob\n', "1", "1"),
        ('1,"say \\"hi\\", ok",bob\n', "2 --escape", 'say "hi", ok'),
        ('1,"say \\"hi\\", ok",bob\n', "3 --escape", "bob"),
        ("1\ta\\\nb\\\tc\tC:\\\\\n2\tx\t\\N\n3\tx\ta\\tb\n", "3 --escape", "C:\\\na\tb"),
        ("1,C:\\,bob\n", "3 --no-escape", "bob"),
        ('1,"C:\\",bob\n', "3", "bob"),
        ("x,y,k\n1,C:\\,bob\n", "k", "bob"),
        ("a\rb,1\nc,2\n", "2 --line-ending lf", "1\n2"),
    ],
)
def test_a_row_gives_its_key(table, options, keys):
    assert filter_of(table, "--column", *options.split()) == filter_of(keys)


@pytest.mark.parametrize(
    ("table", "options", "way_out"),
    [
        ("Smith, J\nLee\nKim\n", "1", "--delimiter"),
        ("Smith, J\n", "1", "--delimiter"),
        ("Smith,J\nLee\n", "1", "--delimiter"),
        ("Lee\nSmith,J\n", "1", "--delimiter"),
        ("May 5, 2024;1001;9.00;open\nMay 7, 2024;1003;9.00\n", "2", "--delimiter"),
        ("a;1\n" * 100_000 + "b;1,5\n", "1", "--delimiter"),
        ("id,x;id\n", "id", "--delimiter"),
        ("1, a\n2,b\n", "2", "--trim"),
        ("1, a\n", "2 -d ,", "--trim"),
        ('1, "a,b",c\n', "3 -d ,", "--trim"),
        ("id,channel,note\n1,phone,\n2,email,\n", "email", "there is no column"),
        ("id,channel\n\n1,phone\n\n2,email\n", "email", "--header-line"),
        (",channel\n0,email\n", "email", "--header-line"),
        ("id,tags\n1,a;email;b\n", "email", "--header-line"),
        ('id,tags\n1,"a\nx;email;y\n"\n', "email", "--header-line"),
        ("channel\nphone\nemail\nsms\n", "email", "--header-line"),
        ("Email\nMay 2024\n\n" + CLEAN, "email", "--header-line"),
        ("Email,,\nMay 2024,,\n" + CLEAN, "email", "--header-line"),
        ("id,\na,\nb,\nc,vip\n", "1 --header", "--header-line"),
        ("id,\na,\nb,\nc,vip\n", "2 --header", "--header-line"),
        ("id,name,\n\n1,a,x\n", "1 --header", "--header-line"),
        ('"id"\n"1","a"\n"2","b"\n', "2 --header", "--header-line"),
        ("Report\n\nemail\na\n", "1 --header", "--header-line"),
        ("# id, score\n1,10\n2,20\n", "1 --header", "--header-line"),
        ("id, name\n\n1,ann\n2,bob\n", "1 --header", "--header-line"),
        ("## id,name\n1,ann\n2,bob\n", "1 --header", "--header-line"),
        ("# of items\n1\n2\n", "1 --header", "--header-line"),
        ("email,\nann@x,email\nbob@x,phone\n", "email", "--header-line"),
        ("id\tnote\n1\tone\\\ntwo\n", "id", "--escape"),
        ('id,note\n1,"say \\"\nbye"\n', "id", "--escape"),
        ('k\tnote\tx\nann\t"Open\t1\nbob\tplain\t1\neve\tdisk 12"\n', "k", "--no-quotes"),
        ('k\tnote\tx\nann\t"Open\t1\nbob\tplain\t1\neve\tdisk 12"\t1\n', "k", "--no-quotes"),
        ('k|note\nann|"Open\nbob|disk 12"\n', "k", "--no-quotes"),
        (CLEAN, "email --header-line 9", "no line 9"),
        ('name\tnote\nann\t"Open\nbob\tplain\neve\tdisk 12"\n', "name", "--no-quotes"),
        ('ann:"pw\nbob:pw"\n', "1 -d :", "--no-quotes"),
        ('1,"say \\"hi\\", ok",bob\n', "3", "--escape"),
        ('1,"a\\",b",bob\n', "3", "--escape"),
        ("1,a\\,b,bob\n", "3", "--escape"),
        ("1\tone\\\ntwo\tbob\n", "1", "--escape"),
        ('k,note\n1,"never closed\n', "k", "closing quote"),
        ("a\rb,1\nc,2\n", "1 -d ,", "--line-ending"),
    ],
    ids=lambda value: value[-20:],
)
def test_a_row_with_two_readings_is_refused_with_the_option_that_settles_it(
    table, options, way_out
):
    assert way_out in refusal("build", "-o", "f", "--column", *options.split(), write("t", table))


def test_a_pause_inside_quotes_changes_nothing():
    pieces = [b'1,"hello\n', b'world"\n3,y\n']
    assert fed(pieces, "match", write("keys", "3\n"), "--column", 1, pause=0.5) == (0, b"3,y\n", "")


def test_a_pause_after_a_backslash_changes_nothing():
    pieces = [b"id,note\n1,one\\\n", b"\n", b"two\n"]
    assert "--escape" in fed(pieces, "dedup", "--column", "id", pause=0.1)[2]


def test_rows_with_escapes_are_whole_in_every_block():
    rows = [b'"a\\"\n,\\\\",b\\\n\\,c,%d\n' % i for i in range(50_000)]
    assert output("dedup", "--column", 3, "--escape", stdin=b"".join(rows * 2)) == b"".join(rows)


@needs_plain_build
@pytest.mark.parametrize(
    ("first", "rest", "column", "cause"),
    [
        (b"id,name\n", b"1,a\n", "email", "there is no column"),
        (b"id\n", b"1\n", "email", "there is no column"),
        (b"1,a\n", b"2,b\n", 3, "has no column 3"),
        (b'id,name\n1,"a\n', b'2,"b"\n', "id", "closing quote"),
        (b'id,name\n1,"a\n', b"2,b\n", "id", "quotes are closed"),
    ],
)
def test_an_endless_table_is_refused_before_it_fills_the_disk(first, rest, column, cause):
    endless = itertools.chain([first], itertools.repeat(rest * 10_000))
    small_disk = limit(resource.RLIMIT_FSIZE, 1000)
    status, _, message = fed(endless, "dedup", "--column", column, preexec_fn=small_disk)
    assert status == 2
    assert cause in message


@needs_plain_build
@pytest.mark.parametrize(("start", "column"), [("", 1), ("a", 1), ("k", "k")])
def test_a_huge_row_takes_little_memory(start, column):
    table = write("t", start + "," * 30_000_000 + "\n")
    small_memory = limit(resource.RLIMIT_DATA, 80_000_000)
    run("build", "-o", "f", "-n1", "--column", column, table, preexec_fn=small_memory)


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


@pytest.mark.parametrize("options", [[], ["--lenient"], ["--header", "--lenient"]])
def test_a_blank_column_name_is_refused(options):
    assert "name is blank" in refusal("dedup", "--column", " ", *options, stdin=b"a,b\n1,2\n")
