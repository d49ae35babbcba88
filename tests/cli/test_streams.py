import signal
from pathlib import Path

import pytest
from tool import PATIENCE, info, lines, next_output, output, refusal, run, start, urls, write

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


@pytest.mark.parametrize("window", [[], ["--window", "1M"]])
def test_a_signal_during_a_blocked_write_remembers_just_the_lines_that_got_out(window):
    with start(*STATE, *window, write("text", urls(100_000))) as process:
        written = process.stdout.read(1)
        process.terminate()
        assert process.wait(PATIENCE) == -signal.SIGTERM
        written += process.stdout.readall()
    whole = written.count(b"\n")
    assert output(*STATE, "text") == urls(100_000 - whole, whole)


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


def test_a_state_that_cannot_be_saved_is_refused_before_any_line_passes():
    assert run("dedup", "--state", "gone/seen", stdin=b"a\n", status=2).stdout == b""


def test_a_state_that_cannot_keep_what_is_asked_is_refused():
    run("build", "-o", "seen", stdin=b"a\n")
    before = Path("seen").read_bytes()
    assert "rate of 1%" in refusal(*STATE, "-p", "1e-6")
    assert "--window" in refusal(*STATE, "--window", 5)
    assert Path("seen").read_bytes() == before
    assert b"rate of 1%" in run(*STATE).stderr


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
