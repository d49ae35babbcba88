import os
import re
import shlex
import shutil
import subprocess

import pytest
from tool import BINARY, ROOT, info, output, refusal, run, urls, write

COMMANDS = ["build", "add", "check", "match", "dedup", "merge", "info", "plan", "explain"]


def text(*arguments):
    return output(*arguments).decode()


def test_info_shows_the_estimates_beside_the_promise():
    run("build", "-o", "f", "-n", "20k", "-p", "0.1%", stdin=urls(10_000))
    described = info("f")
    assert (described["capacity"], described["error_rate"]) == (20_000, 0.001)
    assert described["estimated_count"] == pytest.approx(10_000, rel=0.02)
    assert 0 < described["estimated_error_rate"] < 0.0001
    assert re.search(
        r"fill +2\d\.\d%\n.*promised rate +0.1%\ncurrent rate", text("info", "f"), re.S
    )


def test_plan_gives_the_size_that_build_makes_and_the_classic_figures():
    run("build", "-o", "f", "-n", "1M")
    plan = text("plan", "-n", "1M")
    assert f"({info('f')['size_in_bytes']:,} bytes)" in plan
    assert re.search(r"m = 9,5[89]\d,\d+ bits .*, k = 7", plan)


def test_any_two_of_a_plan_give_the_third():
    size = re.search(r"\(([\d,]+) bytes", text("plan", "-n", "5M", "-p", "0.001"))[1]
    assert re.match(r"keys +5,00\d,\d+\n", text("plan", "--size", size, "-p", "0.001"))
    assert re.search(r"rate +0\.(1|09\d+)%", text("plan", "--size", size, "-n", "5M"))


def test_numbers_can_be_spelled_many_ways():
    assert (
        len({text("plan", "-n", n) for n in ["5000000", "5e6", "5M", "5,000,000", "0.005G"]}) == 1
    )
    assert len({output("build", "-o-", "-p", p) for p in ["0.0007", "7e-4", "0.07%"]}) == 1
    assert len({text("plan", "--size", size) for size in ["1048576", "1MiB", "1048.576kB"]}) == 1


@pytest.mark.parametrize(
    "command",
    [
        *(f"plan -n {n}" for n in ["-1", "1e18", "1.5", "1,5", "nan", "5x", "''"]),
        *(f"plan -n 5 -p {p}" for p in ["0", "1", "0.99", "1e-320", "nan", "0,001", "5"]),
        "plan",
        "plan -n 5 -p 0.1 --size 1MB",
        "plan --size 0",
        "",
        "frobnicate",
        "build",
        "build -o f -i --key-type integer",
        "build -o f --format csv",
        "build -o f -d ,",
        "build -o f --column a --json-field a",
        "build -o f --column ''",
        "build -o f -j 0",
        "dedup -p 0.1",
        "dedup --window 0",
        "dedup --state ''",
        "explain -m 1e6 --insert a",
        "explain -m 12 --insert A=1,12",
        "explain --insert A=1,2 B=3",
        "explain --insert A=1 --ask A=2",
    ],
)
def test_bad_arguments_are_refused_and_write_nothing(command):
    refusal(*shlex.split(command))
    assert os.listdir() == []


def test_explain_replays_the_worked_example():
    drawing = text(
        "explain",
        "-m",
        12,
        "--insert",
        "A=2,5,9",
        "B=1,5,10",
        "C=0,4,8",
        "--ask",
        "A",
        "X=3,6,11",
        "D=2,5,9",
    )
    assert drawing == text("explain")
    assert "  0  1  1  0  0  1  0  0  0  1  1  0\n     ^           =              ^\n" in drawing
    for part in ["5 with A", "X is definitely absent", "false positive", "is 111011001110"]:
        assert drawing.count(part) == 1


def test_explain_hashes_keys_itself():
    drawing = text("explain", "-m", 200, "-k", 4, "--insert", "cat", "--ask", "cat", "cow")
    assert len(set(re.findall(r"cat -> (\d+, \d+, \d+, \d+)\n", drawing))) == 1
    assert "since cat was inserted" in drawing
    assert "cow is definitely absent" in drawing


@pytest.mark.parametrize("command", COMMANDS)
def test_every_option_is_in_the_manuals(command):
    options = re.findall(r"^ +(?:-\w, )?(--[\w-]+)", text(command, "--help"), re.M)
    assert options
    for manual in [text("generate", "man").replace("\\-", "-"), (ROOT / "docs/cli.md").read_text()]:
        assert [option for option in options if option not in manual] == []


def test_bash_completes_commands_options_and_values():
    def completed(*words):
        script = output("generate", "bash").decode() + (
            f"COMP_WORDS=(maybeset {' '.join(words)}); COMP_CWORD={len(words)}\n"
            '_maybeset maybeset "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[@]}"'
        )
        return subprocess.check_output(["bash", "-c", script], text=True).split()

    assert completed("m") == ["merge", "match"]
    assert completed("dedup", "--st") == ["--state"]
    assert completed("build", "--format", "g") == ["guava"]


@pytest.mark.parametrize("shell", ["zsh", "fish"])
def test_other_shells_accept_their_completions(shell):
    if not shutil.which(shell):
        pytest.skip(f"{shell} is not installed")
    subprocess.run([shell, "-n", write("script", output("generate", shell))], check=True)


def shell(script):
    environment = os.environ | {"PATH": f"{BINARY.parent}:{os.environ['PATH']}"}
    command = ["bash", "-e", "-o", "pipefail", "-c", script]
    return subprocess.check_output(command, env=environment, text=True, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize("page", ["cli.md", "recipes.md"])
def test_the_docs_show_what_their_commands_print(page):
    sessions = re.findall(r"```console\n(.*?)```", (ROOT / "docs" / page).read_text(), re.S)
    assert sessions
    for step in re.split(r"^\$ ", "".join(sessions), flags=re.M)[1:]:
        command, _, shown = step.partition("\n")
        assert shell(command) == shown, command


def test_the_examples_in_the_help_run():
    shutil.copy(ROOT / "tests/formats/golden/parquet/java.parquet", "data.parquet")
    shell("""seq 5 > urls.txt; seq 9 > today.txt; seq 9 > ids.txt; echo apple > words.txt
             printf 'email\\na\\n' | tee gone.csv | gzip > users.csv.gz
             printf 'email\\na\\nb\\n' > new.csv; echo AB:1 > hashes.txt""")
    for command in [[], *([name] for name in COMMANDS)]:
        examples = re.findall(r"^  (?!#)(.*)", text(*command, "-h").split("Examples:")[1], re.M)
        assert examples
        for example in examples:
            shell(f"{example} || test $? = 1")
