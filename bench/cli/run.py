"""Times the tool beside DCSO bloom and DuckDB, and prints Markdown tables.

The inputs take 3 GB of disk, and the part `scale` 10 GB more.
"""

import argparse
import os
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import duckdb

ROOT = Path(__file__).resolve().parents[2]
TOOL = shlex.quote(str(Path(os.environ.get("MAYBESET_BIN", ROOT / "build/cli/maybeset")).resolve()))
LIMITED = f"ulimit -d 200000; exec {TOOL}"

# A URL of 30 to 70 bytes that differs for each i.
URL = (
    "'https://' || substr(md5((i % 50000)::text), 1, 4 + (hash(i) % 10)::int) || '.com/' "
    "|| substr(md5(i::text), 1, 5 + (hash(i + 7) % 28)::int) || '/' || i"
)
RAW = "header false, quote '', escape '', delimiter e'\\x01'"


@dataclass
class Cost:
    seconds: float
    megabytes: float  # The process's own memory: mapped files are the page cache's.


def own_memory(pid: int) -> float:
    for line in Path(f"/proc/{pid}/status").read_text().splitlines():
        if line.startswith("RssAnon:"):
            return int(line.split()[1]) * 1024 / 1e6
    return 0


def seconds(command: str, runs: int) -> float:
    """The best of several runs. Output goes to /dev/null unless the command says otherwise."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        subprocess.run(command, shell=True, check=True, stdout=subprocess.DEVNULL)
        times.append(time.perf_counter() - start)
    return min(times)


def cost(command: str, runs: int) -> Cost:
    """Memory is sampled in a run of its own. The command must `exec` its program."""
    peak = 0.0
    with subprocess.Popen(command, shell=True, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, own_memory(process.pid))
            time.sleep(0.002)
    return Cost(seconds(command, runs), peak)


def make(name: str, line: str, numbers: str, header: str = "") -> None:
    if Path(name).exists():
        return
    print(f"making {name}", file=sys.stderr)
    duckdb.sql("set enable_progress_bar = false")
    first = f"select '{header}' union all " if header else ""
    duckdb.sql(f"copy ({first}select {line} from ({numbers}) t(i)) to 'partial' ({RAW})")
    Path("partial").rename(name)


def make_lists(count: int) -> tuple[str, str]:
    """Distinct keys, and as many probes, of which a tenth are among the keys."""
    keys, probes = f"keys-{count}", f"probes-{count}"
    make(keys, URL, f"from range({count})")
    make(probes, URL, f"select range + if(hash(range) % 10 = 3, 0, {count}) from range({count})")
    return keys, probes


def tenfold(name: str) -> str:
    """Ten copies of a list, each with keys of its own."""
    larger = Path(f"{name}-x10")
    if not larger.exists():
        text = Path(name).read_bytes()
        with open("partial", "wb") as file:
            file.writelines(text.replace(b"https:", b"http%d:" % i) for i in range(10))
            os.fsync(file)
        Path("partial").rename(larger)
    return larger.name


def table(title: str, header: list[str], rows: list[list[str]]) -> None:
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print(f"| {' | '.join(row)} |", flush=True)


def against_dcso(count: int, runs: int) -> None:
    keys, probes = make_lists(count)
    create = seconds(f"bloom create -n {count} -p 0.01 peer.bloom < {keys}", 2)
    check = seconds(f"bloom check peer.bloom < {probes}", 2)
    rows = []
    for name, command, peer in [
        ("`build -n`", f"{TOOL} build -o f.maybe -n {count} {keys}", create),
        ("`build`, sizing itself", f"{TOOL} build -o f.maybe {keys}", create),
        ("`check`", f"{TOOL} check f.maybe {probes}", check),
        ("`build -n`, one thread", f"{TOOL} build -j1 -o f.maybe -n {count} {keys}", create),
        ("`check`, one thread", f"{TOOL} check -j1 f.maybe {probes}", check),
        ("`build -n`, from `cat`", f"cat {keys} | {TOOL} build -o f.maybe -n {count}", create),
        ("`build`, from `cat`", f"cat {keys} | {TOOL} build -o f.maybe", create),
        ("`check`, from `cat`", f"cat {probes} | {TOOL} check f.maybe", check),
    ]:
        ours = seconds(command, runs)
        rows.append([name, f"{ours:.3f}", f"{peer:.2f}", f"{peer / ours:.1f}x"])
    title = f"Filters: {count:,} URLs, {Path(keys).stat().st_size / 1e6:.0f} MB"
    table(title, ["Command", "maybeset, s", "DCSO bloom, s", "Faster by"], rows)


def duckdb_cost(query: str) -> Cost:
    """The better of two runs. Only the query is timed, and it need not keep the lines' order."""
    script = (
        "import duckdb, sys, time; duckdb.sql('set preserve_insertion_order = false');"
        "duckdb.sql('set enable_progress_bar = false');"
        "start = time.perf_counter(); duckdb.sql(sys.argv[1]);"
        "print(time.perf_counter() - start, file=open('duckdb-times', 'a'))"
    )
    copy = f"copy ({query}) to '/dev/null' (format csv, use_tmp_file false, {RAW})"
    Path("duckdb-times").unlink(missing_ok=True)
    memory = cost(f"exec {shlex.join([sys.executable, '-c', script, copy])}", 1).megabytes
    return Cost(min(map(float, Path("duckdb-times").read_text().split())), memory)


def against_duckdb(count: int, runs: int) -> None:
    keys, probes = make_lists(count)
    repeats = f"repeats-{count}"
    make(repeats, URL, f"select hash(range * 3) % {count // 2} from range({count})")

    def read(name: str) -> str:
        options = "auto_detect = false, header = false, quote = '', escape = '', delim = e'\\x01'"
        return f"read_csv('{name}', columns = {{line: text}}, {options})"

    def semi_join(name: str) -> str:
        return f"select line from {read(name)} a semi join {read(keys)} b using (line)"

    rows = []
    for name, command, query in [
        ("`match`, 10% present", f"match {keys} {probes}", semi_join(probes)),
        ("`match`, all present", f"match {keys} {keys}", semi_join(keys)),
        ("`dedup`, no repeats", f"dedup {keys}", f"select distinct line from {read(keys)}"),
        ("`dedup`, 57% repeats", f"dedup {repeats}", f"select distinct line from {read(repeats)}"),
    ]:
        ours, peer = cost(f"{LIMITED} {command}", runs // 3 + 1), duckdb_cost(query)
        times = [
            f"{ours.seconds:.3f}",
            f"{peer.seconds:.2f}",
            f"{peer.seconds / ours.seconds:.1f}x",
        ]
        rows.append([name, *times, f"{ours.megabytes:.0f}", f"{peer.megabytes:.0f}"])
    header = ["Command", "maybeset, s", "DuckDB, s", "Faster by", "maybeset, MB", "DuckDB, MB"]
    table(
        f"Exact answers under `ulimit -d 200000`, beside DuckDB {duckdb.__version__}", header, rows
    )


def against_lines(count: int, runs: int) -> None:
    keys, probes = make_lists(count)
    seconds(f"{TOOL} build -o f.maybe {keys}", 1)
    plain = seconds(f"{TOOL} check f.maybe {probes}", runs) / Path(probes).stat().st_size
    numbers = f"select range * 10 from range({count * 6 // 10})"
    rows = []
    for name, option, header, pattern in [
        ("CSV", "--column", "id,url,status,day", "{},{},{},2024-05-17"),
        ("CSV, all quoted", "--column", "id,url,status,day", '"{}","{}","{}","2024-05-17"'),
        ("JSON Lines", "--json-field", "", '{{"id":{},"url":"{}","status":{}}}'),
    ]:
        file = f"{name.replace(',', '').replace(' ', '-').lower()}-{count}"
        make(file, f"format('{pattern}', i, {URL}, 200 + i % 7)", numbers, header)
        size = Path(file).stat().st_size
        ours = seconds(f"{TOOL} check f.maybe {option} url {file}", runs)
        rows.append([name, f"{size / 1e6:.0f}", f"{ours:.3f}", f"{ours / (plain * size):.1f}x"])
    table(
        "`check` on tables and JSON", ["Input", "MB", "s", "Time of as many bytes of lines"], rows
    )


def start_up(_count: int, _runs: int) -> None:
    subprocess.run(f"seq 1000 | {TOOL} build -o small.maybe", shell=True, check=True)
    command = shlex.split(f"{TOOL} check small.maybe -q -k 7")
    times = []
    for _ in range(200):
        start = time.perf_counter()
        subprocess.run(command, check=True)
        times.append(time.perf_counter() - start)
    table(
        "Start-up",
        ["Command", "Median, ms"],
        [["`check -k`", f"{statistics.median(times) * 1e3:.1f}"]],
    )


def scaling(count: int, _runs: int) -> None:
    commands = {
        "`build`": "build -o f.maybe {0}",
        "`check`": "check f.maybe {1}",
        "`match`": "match {0} {1}",
        "`dedup`": "dedup {0}",
    }
    rows = [[name] for name in commands]
    small = make_lists(count)
    for files in [small, tuple(map(tenfold, small))]:
        for row, command in zip(rows, commands.values(), strict=True):
            ours = cost(f"exec {TOOL} {command.format(*files)}", 2)
            row += [f"{ours.seconds:.3f}", f"{ours.megabytes:.0f}"]
    header = ["Command", f"{count:,} lines, s", "MB", f"{10 * count:,} lines, s", "MB"]
    table("Ten times the input", header, rows)


def main() -> None:
    parts = {
        "filters": against_dcso,
        "exact": against_duckdb,
        "tables": against_lines,
        "start": start_up,
        "scale": scaling,
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--lines", type=int, default=10_000_000)
    parser.add_argument("--runs", type=int, default=9)
    parser.add_argument("--data", type=Path, help="a folder to keep the inputs in")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(given.data or scratch)
        for part in given.only:
            parts[part](given.lines, given.runs)


if __name__ == "__main__":
    main()
