import gzip
import itertools
import os
import pty
import time
from pathlib import Path

import pytest
from tool import PATIENCE, fed, next_output, output, refusal, run, start, urls, write


@pytest.fixture(autouse=True)
def _fruit(_in_empty_folder):
    run("build", "-o", "f", "-p", "1e-9", stdin=b"apple\npear\n")


@pytest.fixture(params=["check", "match"])
def ask(request):
    if request.param == "check":
        return ["check", "f"]
    return ["match", write("keys", "apple\npear\n")]


def test_flags_and_exit_status_follow_grep(ask):
    text = b"fig\napple\n\npear\r\nplum"
    assert output(*ask, stdin=text) == b"apple\npear\r\n"
    assert output(*ask, "-v", stdin=text) == b"fig\n\nplum\n"
    assert output(*ask, "-c", stdin=text) == b"2\n"
    assert output(*ask, "-vc", stdin=text) == b"3\n"
    assert output(*ask, "-q", stdin=text) == b""
    assert output(*ask, stdin=b"fig\n\n", status=1) == b""
    assert output(*ask, "-c", status=1) == b"0\n"
    assert output(*ask, "-v", stdin=b"pear\n", status=1) == b""


def test_files_and_standard_input_are_read_in_order(ask):
    files = [write("a", "pear"), "-", write("b", "fig\npear")]
    assert output(*ask, *files, stdin=b"apple") == b"pear\napple\npear\n"


def test_keys_on_the_command_line():
    assert output("check", "f", "-k", "fig", "-k", "pear", stdin=b"apple\n") == b"pear\n"
    assert output("check", "f", "-k", "pear", write("a", "apple\n")) == b"pear\napple\n"
    assert output("check", "f", "-k", "", "-k", "apple\npear", status=1) == b""


def test_slow_input_is_answered_line_by_line(ask):
    with start(*ask) as process:
        for line in [b"apple\n", b"pear\n"] * 3:
            process.stdin.write(b"fig\n" + line)
            assert next_output(process) == line


def test_quiet_does_not_wait_for_the_end_of_input(ask):
    with start(*ask, "-q") as process:
        process.stdin.write(urls(30_000) + b"apple\nunfinished")
        assert process.wait(PATIENCE) == 0


def test_a_closed_pipe_ends_quietly(ask):
    with start(*ask, "-v", write("many", urls(100_000))) as process:
        next_output(process)
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait() == 0


def test_a_failed_write_is_an_error(ask):
    with open("/dev/full", "wb") as full:
        assert "No space left" in refusal(*ask, stdin=b"apple\n", stdout=full)


def test_appending_to_the_input_is_refused(ask):
    with open(write("a", "apple\n"), "ab") as same:
        assert "also the output" in refusal(*ask, "a", stdout=same)


def test_standard_input_is_read_from_where_it_stands(ask):
    with open(write("a", "apple\npear\n"), "rb", buffering=0) as file:
        file.read(6)
        assert output(*ask, stdin=file) == b"pear\n"


def test_a_damaged_filter_is_refused():
    whole = Path("f").read_bytes()
    for damaged in [whole[:-1], whole[:20], whole[:-9] + bytes([whole[-9] ^ 1]) + whole[-8:]]:
        assert "'damaged'" in refusal("check", write("damaged", damaged), "-k", "apple")


def test_a_large_filter_is_mapped_and_gives_the_same_answers():
    run("build", "-o", "large", "-n", "10M", stdin=urls(20_000))
    assert output("check", "large", stdin=urls(40_000)) == urls(20_000)


def test_a_filter_can_come_from_a_pipe():
    assert output("check", "/dev/stdin", "-k", "pear", stdin=Path("f").read_bytes()) == b"pear\n"


def test_a_pipe_or_a_compressed_file_that_is_no_filter_is_refused_at_once():
    for command in [["check", "/dev/stdin", "-k", "a"], ["info", "/dev/stdin"]]:
        assert "not a filter" in fed(itertools.repeat(b"y\n" * 1000), *command)[2]
    assert "compressed" in refusal("check", write("f.gz", gzip.compress(Path("f").read_bytes())))


def test_names_in_messages_cannot_drive_the_terminal():
    assert "\x1b" not in refusal("check", "f", "\x1b[2Jgone")
    assert "\x1b" not in refusal("check", "f", "--column", "x", stdin=b"\x1b[2Ja,b\n")


def test_progress_shows_on_a_terminal_only_and_is_wiped():
    screen, terminal = pty.openpty()
    environment = os.environ | {"TERM": "xterm"}
    shown = start("check", "f", stderr=terminal, env=environment)
    hidden = start("check", "f", env=environment)
    for pause in [0.6, 0]:
        for process in shown, hidden:
            process.stdin.write(b"apple\n")
            assert next_output(process) == b"apple\n"
        time.sleep(pause)
    assert hidden.communicate() == (b"", b"")
    assert shown.communicate()[0] == b""
    os.write(terminal, b"$")
    drawn = b""
    while not drawn.endswith(b"$"):
        drawn += os.read(screen, 1000)
    assert drawn.endswith(b"\rchecking  12 bytes  2 keys\x1b[K\r\x1b[K$")
