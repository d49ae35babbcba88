"""Files that change during a run. Its output is left unread, which holds it in its last pass."""

import mmap
import os
import shutil
from pathlib import Path

import pytest
from tool import PATIENCE, ROOT, next_output, run, start, urls, write

TEXT = urls(100_000)


def overwrite(path, offset, content):
    with open(path, "r+b") as file:
        file.seek(offset)
        file.write(content)


def append(path):
    with open(path, "ab") as file:
        file.write(b"appended\n")


def edit(path):
    overwrite(path, 0, b"x")
    overwrite(path, os.path.getsize(path) - 3, b"x")


def edit_and_append(path):
    overwrite(path, min(10_000, os.path.getsize(path) - 3), b"x")
    append(path)


def write_a_longer_one(path):
    overwrite(path, 0, b"other\n" * os.path.getsize(path))


def edit_and_restore_times(path):
    before = os.stat(path)
    edit(path)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))


def edit_through_a_map(path):
    with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as pages:
        pages[0] = pages[-3] = ord("x")


def cut_a_little(path):
    os.truncate(path, os.path.getsize(path) - 20)


def cut_to_nothing(path):
    os.truncate(path, 0)


def replace(path):
    os.replace(write("new", "other\n"), path)


def rename(path):
    os.rename(path, "rotated")


HARMFUL = [
    edit,
    edit_and_append,
    write_a_longer_one,
    edit_and_restore_times,
    edit_through_a_map,
    cut_a_little,
    cut_to_nothing,
]
HARMLESS = [append, replace, rename]


def run_during(change, *command):
    with start(*command) as process:
        printed = next_output(process)
        change("text")
        printed += process.stdout.readall()
        return process.wait(PATIENCE), printed


@pytest.mark.parametrize("change", HARMFUL + HARMLESS)
@pytest.mark.parametrize(
    "command",
    [
        "dedup text",
        "dedup text small",
        "match -v small text",
        "match -v small text --encoding latin1",
    ],
)
def test_an_exact_answer_is_exact_or_an_error(command, change):
    write("small", "other\n")
    write("text", TEXT)
    status, printed = run_during(change, *command.split())
    assert b"\0" not in printed
    if change in HARMLESS:
        assert (status, printed.removesuffix(b"other\n").removesuffix(b"appended\n")) == (0, TEXT)
    else:
        assert status == 2


@pytest.mark.parametrize("change", [edit, write_a_longer_one, cut_a_little, cut_to_nothing])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_single_pass_notices_too(change, encoding):
    run("build", "-o", "f")
    write("text", TEXT.decode().encode(encoding))
    status, printed = run_during(change, "check", "-v", "f", "text")
    assert status == 2
    assert b"\0" not in printed


@pytest.mark.parametrize("change", HARMFUL + HARMLESS)
@pytest.mark.parametrize("count", [3, 100_000])
def test_a_listed_line_never_passes_while_the_list_changes(change, count):
    with start("match", "-v", write("block", urls(count))) as process:
        process.stdin.write(b"first\n")
        assert next_output(process) == b"first\n"
        change("block")
        printed = process.communicate(urls(1, count - 1) + b"last\n", PATIENCE)[0]
    assert (process.returncode, printed) == ((0, b"last\n") if change in HARMLESS else (2, b""))


def test_a_parquet_file_that_is_written_over_names_no_row_groups():
    golden = ROOT / "tests/formats/golden/parquet"
    shutil.copyfile(golden / "java.parquet", "f")
    os.utime("f", (0, 0))
    key = (golden / "java_i.positives").read_bytes().split()[1]
    with start("check", "f", "--parquet-column", "i", "--row-groups") as process:
        process.stdin.write(key + b"\n")
        assert next_output(process).startswith(key + b"\t0")
        overwrite("f", 0, b"PAR1")
        printed, message = process.communicate(key + b"\n", PATIENCE)
    assert (printed, process.returncode) == (b"", 2)
    assert b"'f': it changed" in message


def test_a_mapped_filter_that_is_written_over_gives_no_answer():
    run("build", "-o", "f", "-n", "10M", stdin=b"a\n")
    run("build", "-o", "empty", "-n", "10M")
    with start("check", "f") as process:
        process.stdin.write(b"a\n")
        assert next_output(process) == b"a\n"
        shutil.copy("f", "copy")
        os.replace("f", "old")
        os.replace("copy", "f")
        process.stdin.write(b"a\n")
        assert next_output(process) == b"a\n"
        overwrite("old", 0, Path("empty").read_bytes())
        assert b"'f': it changed" in process.communicate(b"a\n", PATIENCE)[1]
    assert process.returncode == 2
