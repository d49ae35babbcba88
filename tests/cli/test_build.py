import os
import resource
import subprocess
from pathlib import Path

import pytest
from tool import (
    BINARY,
    PATIENCE,
    info,
    limit,
    lines,
    needs_plain_build,
    output,
    refusal,
    run,
    start,
    urls,
    write,
)


def count(*arguments, **options):
    return int(output("check", "-c", *arguments, **options))


@pytest.mark.parametrize("rate", [0.1, 0.01, 0.001])
def test_finds_every_key_and_keeps_the_rate(rate):
    run("build", "-o", "f", "-p", rate, write("keys", urls(50_000)))
    assert output("check", "f", "keys") == urls(50_000)
    assert 0.6 * rate < count("f", stdin=urls(200_000, 50_000)) / 200_000 < 1.1 * rate


def test_sizes_itself_to_the_distinct_keys_from_a_file_or_a_pipe():
    keys = urls(30_000) * 4
    run("build", "-o", "piped", stdin=keys)
    run("build", "-o", "read", write("keys", keys))
    assert Path("piped").read_bytes() == Path("read").read_bytes()
    assert 30_000 <= info("piped")["capacity"] <= 31_200


def test_bytes_do_not_depend_on_threads_even_as_the_filter_grows():
    write("keys", urls(100_000))
    assert len({output("build", "-o-", "-n100", "-j", j, "keys") for j in (1, 2, 7)}) == 1


def test_no_keys_give_an_empty_filter():
    run("build", "-o", "f")
    assert output("check", "f", "-k", "a", status=1) == b""


def test_add_grows_the_filter_and_keeps_the_rate():
    run("build", "-o", "f", "-n", 100, stdin=urls(100))
    run("add", "f", stdin=urls(100_000))
    assert count("f", stdin=urls(100_000)) == 100_000
    assert count("f", stdin=urls(100_000, 100_000)) < 1_100


def test_simultaneous_adds_lose_nothing():
    run("build", "-o", "f", "-n", "100k")
    adds = [start("add", "f", write(f"keys{i}", urls(10_000, i * 10_000))) for i in range(6)]
    assert [add.communicate()[1] for add in adds] == [b""] * 6
    assert count("f", stdin=urls(60_000)) == 60_000


def test_merge_equals_building_from_all_the_keys():
    for i in range(3):
        run("build", "-o", f"part{i}", "-n", 3000, stdin=urls(1000, i * 1000))
    run("merge", "-o", "part0", "part0", "part1", "part2")
    assert Path("part0").read_bytes() == output("build", "-o-", "-n", 3000, stdin=urls(3000))


@pytest.mark.parametrize("other", [["-n", 2000], ["-n", 1000, "-i"], ["-n", 1000]])
def test_unlike_or_overfull_merge_is_refused(other):
    run("build", "-o", "a", "-n", 1000, stdin=urls(1000))
    run("build", "-o", "b", *other, stdin=urls(1000, 1000))
    assert "cannot merge 'b' with 'a'" in refusal("merge", "-o", "c", "a", "b")
    assert not Path("c").exists()


@pytest.mark.parametrize(
    "command",
    [
        "build -o keys f",
        "build -o f f",
        "add keys f",
        "add f f",
        "merge -o keys f f",
        "dedup --state keys f",
        "check keys f",
    ],
)
def test_swapped_arguments_overwrite_nothing(command):
    run("build", "-o", "f", write("keys", "apple\n"))
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert "filter" in refusal(*command.split())
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_build_replaces_a_filter_or_an_empty_file():
    run("build", "-o", write("f", ""), stdin=b"old\n")
    run("build", "-o", "f", "-p1e-9", stdin=b"new\n")
    assert output("check", "f", stdin=b"old\nnew\n") == b"new\n"


def test_a_failed_save_leaves_the_old_filter():
    run("build", "-o", "f", "-n", "1M")
    before = Path("f").read_bytes()
    message = refusal("add", "f", stdin=b"a\n", preexec_fn=limit(resource.RLIMIT_FSIZE, 10_000))
    assert "'f'" in message
    assert Path("f").read_bytes() == before
    assert os.listdir() == ["f"]


def test_bad_input_leaves_the_old_filter():
    run("build", "-o", "f", "--key-type", "integer", stdin=b"1\n")
    before = Path("f").read_bytes()
    bad = write("bad", lines(range(200_000)) + b"\n1.5\n" + lines(range(200_000)) + b"x\n")
    assert "'bad': line 200002: '1.5' is not an integer" in refusal("add", "f", bad)
    assert "'gone'" in refusal("build", "-o", "f", "gone")
    assert Path("f").read_bytes() == before


def test_integers_are_keys_by_value():
    run("build", "-o", "f", "--key-type", "integer", "-p1e-9", stdin=lines([-7, 42, 2**64 - 1]))
    same = lines(["-7", "-007", "+42", " 42 ", "42.0", "-7.00", 2**64 - 1])
    assert output("check", "f", stdin=same + lines([7, -1, -(2**63)])) == same
    assert output("check", "f", "-v", stdin=b" \n42\n\t\n8\n") == b" \n\t\n8\n"
    assert output("dedup", "--state", "f", stdin=b" \n42\n \n8\n8\n") == b" \n \n8\n"
    for bad in [
        2**64,
        -(2**63) - 1,
        "1e3",
        "+-1",
        "4 2",
        "",
        "1.",
        "1.01",
        f"{2**53}.0",
        f"-{2**53}.0",
    ]:
        assert "not an integer" in refusal("check", "f", "--key", bad)


def test_an_output_that_cannot_be_written_is_refused_before_the_input_ends():
    with start("build", "-o", "gone/f") as build:
        assert build.wait(PATIENCE) == 2


def test_key_type_must_agree_with_the_file():
    run("build", "-o", "f", stdin=b"1\n")
    assert output("check", "f", "--key-type", "text", "-k", 1) == b"1\n"
    assert "integer" in refusal("check", "f", "--key-type", "integer", "-k", 1)


def test_temporary_files_are_private_and_their_folder_is_named_when_it_fails(tmp_path):
    with start("build", "-o", "f", env=os.environ | {"TMPDIR": str(tmp_path)}) as build:
        build.stdin.write(urls(100_000))
        assert os.listdir() == []
    assert "TMPDIR" in refusal("build", "-o", "f", stdin=b"a\n", env={"TMPDIR": "gone"})


@needs_plain_build
def test_a_pipe_is_not_held_in_memory():
    keys = "yes https://example.com/a/long/enough/path/to/fill/memory | head -c 150000000"
    command = f"ulimit -d 30000; {keys} | {BINARY} build -o f -j2"
    subprocess.run(command, shell=True, check=True)
    assert info("f")["capacity"] < 10
