import os
import resource
import shutil
import signal
import socket
import time
from pathlib import Path

import pytest
from tool import (
    BINARY,
    PATIENCE,
    info,
    limit,
    lines,
    needs_plain_build,
    next_output,
    output,
    refusal,
    run,
    start,
    urls,
    write,
)

STATE = ["dedup", "--state", "seen"]


def test_state_remembers_across_runs_and_grows():
    assert output(*STATE, "-n", 10, stdin=b"a\nb\na\n\n") == b"a\nb\n\n"
    assert output(*STATE, stdin=b"b\n" + urls(50_000) * 2) == urls(50_000)
    assert output(*STATE, stdin=urls(50_001)) == urls(1, 50_000)
    assert info("seen")["error_rate"] == 1e-9


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_lines_pass_promptly_and_a_signal_saves_them(stop):
    with start(*STATE) as process:
        process.stdin.write(b"a\n")
        assert next_output(process) == b"a\n"
        process.stdin.write(b"a\nb\nunfinished")
        assert next_output(process) == b"b\n"
        process.send_signal(stop)
        assert process.wait(PATIENCE) == -stop
    assert output(*STATE, stdin=b"a\nb\nunfinished\n") == b"unfinished\n"


@pytest.mark.parametrize(
    ("options", "text"),
    [
        ([], urls(100_000)),
        (["--window", "1M"], urls(100_000)),
        ([], urls(1000).replace(b"page", b"x" * 10_000)),
        (["--column", 1], lines(f'{i},"a\nb"' for i in range(100_000))),
    ],
    ids=["lines", "window", "long lines", "rows"],
)
def test_a_signal_leaves_a_stalled_reader_whole_records_and_remembers_those_it_took(options, text):
    first = text[: text.index(b"\n", 6) + 1]
    with start(*STATE, *options, write("text", text)) as process:
        written = process.stdout.read(len(first) + 1)
        time.sleep(0.2)
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
        written += process.stdout.readall()
    assert text.startswith(written)
    assert written.endswith(b'"\n' if "--column" in options else b"\n")
    assert output(*STATE, *options, "text") == text[len(first) :]


@pytest.mark.parametrize("window", [[], ["--window", "1M"]])
@pytest.mark.parametrize("count", [100, 100_000])
def test_lines_left_in_a_broken_pipe_are_not_remembered(count, window):
    with start(*STATE, *window, write("text", urls(count))) as process:
        assert process.stdout.read(len(urls(10)) + 5).startswith(urls(10))
        time.sleep(0.1)
        process.stdout.close()
        assert process.wait(PATIENCE) == 0
    assert output(*STATE, "text") == urls(count - 10, 10)


def test_lines_left_in_a_closed_socket_are_not_remembered():
    ours, theirs = socket.socketpair()
    with ours, theirs, start(*STATE, write("text", urls(100)), stdout=theirs) as process:
        ours.recv(1)
        ours.close()
        assert process.wait(PATIENCE) == 0
    assert output(*STATE, "text") == urls(100)


@pytest.mark.parametrize("key_type", ["text", "text-ignoring-case", "integer"])
def test_a_line_that_waits_in_the_pipe_is_already_a_repeat(key_type):
    with start(*STATE, "--key-type", key_type) as process:
        for piece in [b"1\n2\n", b"2\n3\n", b"1\n3\n4"]:
            process.stdin.write(piece)
            time.sleep(0.05)
        assert process.communicate(timeout=PATIENCE)[0] == lines([1, 2, 3, 4])
    assert output(*STATE, stdin=lines(range(6))) == lines([0, 5])


def test_lines_written_before_the_input_was_cut_are_remembered():
    with start(*STATE, write("text", urls(100_000))) as process:
        written = next_output(process)
        os.truncate("text", len(urls(50_000)) + 5)
        written += process.stdout.readall()
        assert process.wait(PATIENCE) == 2
    count = written.count(b"\n")
    assert written == urls(count)
    assert output(*STATE, stdin=urls(100_000)) == urls(100_000 - count, count)


def test_an_output_that_fills_its_disk_ends_with_a_whole_line():
    command = [*STATE, "-n", 30_000, write("text", urls(30_000))]
    with open("out", "ab") as out:
        run(*command, stdout=out, status=2, preexec_fn=limit(resource.RLIMIT_FSIZE, 500_000))
        run(*command, stdout=out)
    assert Path("out").read_bytes() == urls(30_000)


def test_a_pipe_that_others_keep_from_emptying_does_not_hold_it_for_ever():
    reading, writing = os.pipe()
    os.write(writing, b"other\n")
    run(*STATE, stdin=b"a\n", stdout=writing)
    assert os.read(reading, 100) == b"other\na\n"
    assert output(*STATE, stdin=b"a\n") == b"a\n"


def test_no_line_passes_that_the_disk_has_no_room_to_remember():
    small_disk = {"preexec_fn": limit(resource.RLIMIT_FSIZE, 1_500_000)}
    first = run(*STATE, "-n", 1000, write("text", urls(500_000)), status=2, **small_disk)
    assert b"no room to save 'seen'" in first.stderr
    assert first.stdout != b""
    assert first.stdout + output(*STATE, "text") == urls(500_000)
    assert run(*STATE, stdin=b"new\n", status=2, **small_disk).stdout == b""


def test_lines_that_could_not_be_written_are_not_remembered():
    with open("/dev/full", "wb") as full:
        assert "No space left" in refusal(*STATE, stdin=b"a\n", stdout=full)
    with start(*STATE) as process:
        process.stdin.write(b"b\n")
        assert next_output(process) == b"b\n"
        process.stdout.close()
        process.stdin.write(b"c\n")
        assert process.wait(PATIENCE) == 0
    assert output(*STATE, stdin=b"a\nb\nc\n") == b"a\nc\n"


def test_lines_written_before_bad_input_are_remembered():
    run(*STATE, write("good", "a\n"), write("bad", b"\x1f\x8b\x08"), status=2)
    assert output(*STATE, stdin=b"a\nb\n") == b"b\n"


def test_other_writers_are_refused_while_it_runs():
    with start(*STATE) as process:
        process.stdin.write(b"a\n")
        next_output(process)
        for writer in [STATE, ["add", "seen"], ["build", "-o", "seen"]]:
            assert "'seen'" in refusal(*writer, stdin=b"b\n")
        assert info("seen")["type"] == "filter"
    assert output(*STATE, stdin=b"a\nb\n") == b"b\n"


@needs_plain_build
def test_a_state_is_kept_below_a_folder_that_cannot_be_searched():
    os.makedirs("closed/open")
    os.chmod("closed/open", 0o777)
    shutil.copy(BINARY, "closed/open/tool")

    def shut_in():
        os.chmod("..", 0)
        if os.geteuid() == 0:
            os.setuid(65534)  # Root may search any folder.

    inside = {"cwd": "closed/open", "executable": "./tool", "preexec_fn": shut_in}
    try:
        assert output(*STATE, stdin=b"a\n", **inside) == b"a\n"
    finally:
        os.chmod("closed", 0o700)
    assert output("check", "closed/open/seen", "-k", "a") == b"a\n"


def test_a_state_that_cannot_be_saved_is_refused_before_any_line_passes():
    assert run("dedup", "--state", "gone/seen", stdin=b"a\n", status=2).stdout == b""


def test_a_state_that_cannot_keep_what_is_asked_is_refused():
    run("build", "-o", "seen", stdin=b"a\n")
    before = Path("seen").read_bytes()
    assert "rate of 1%" in refusal(*STATE, "-p", "1e-6")
    assert "add -p 0.01" in refusal(*STATE, stdin=b"b\n")
    assert "--window" in refusal(*STATE, "--window", 5)
    assert Path("seen").read_bytes() == before
    assert output(*STATE, "-p", "1%", stdin=b"a\nb\n") == b"b\n"


@pytest.mark.parametrize("state", [[], ["--state", "seen"]])
def test_a_window_drops_recent_repeats_and_forgets_old_ones(state):
    text = lines([*range(100), 0, *range(1000, 1200), 0])
    expected = lines([*range(100), *range(1000, 1200), 0])
    assert output("dedup", "--window", 100, *state, stdin=text) == expected


def test_a_saved_window_can_be_described_and_asked():
    run(*STATE, "--window", 100, stdin=lines(range(1000)))
    described = info("seen")
    assert (described["type"], described["error_rate"]) == ("window", 1e-9)
    assert output("check", "seen", stdin=lines([0, 900, 999])) == lines([900, 999])
