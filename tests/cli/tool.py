"""Runs the tool as a user does. MAYBESET_BIN names the binary."""

import contextlib
import json
import os
import resource
import select
import subprocess
import threading
import time
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BINARY = Path(os.environ.get("MAYBESET_BIN", ROOT / "build/cli/maybeset")).resolve()
PATIENCE = 60

needs_plain_build = pytest.mark.skipif(
    "MAYBESET_SANITIZED" in os.environ, reason="sanitizers need memory of their own"
)


def run(*arguments, stdin=b"", status=0, **options):
    options.setdefault("stdout", subprocess.PIPE)
    if isinstance(stdin, bytes):
        options["input"] = stdin
    else:
        options["stdin"] = stdin
    command = [BINARY, *map(str, arguments)]
    done = subprocess.run(command, stderr=subprocess.PIPE, timeout=PATIENCE, **options)
    assert done.returncode == status, done.stderr
    return done


def output(*arguments, **options):
    return run(*arguments, **options).stdout


def refusal(*arguments, **options):
    message = run(*arguments, status=2, **options).stderr.decode()
    assert message.startswith("maybeset: ")
    return message


def start(*arguments, **options):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen([BINARY, *map(str, arguments)], bufsize=0, **pipes | options)


def fed(pieces, *arguments, pause=0.0, **options):
    """Runs with input that arrives in these pieces. Returns the status, output and messages."""
    reading, writing = os.pipe()

    def feed():
        with contextlib.suppress(BrokenPipeError), open(writing, "wb") as pipe:
            for piece in pieces:
                pipe.write(piece)
                pipe.flush()
                time.sleep(pause)

    with start(*arguments, stdin=reading, **options) as process:
        os.close(reading)
        threading.Thread(target=feed, daemon=True).start()
        printed, messages = process.communicate(timeout=PATIENCE)
    return process.returncode, printed, messages.decode()


def next_output(process):
    assert select.select([process.stdout], [], [], PATIENCE)[0]
    return process.stdout.read(65536)


def info(path, *arguments):
    return json.loads(output("info", path, "--json", *arguments))


def lines(keys):
    return b"".join((key if isinstance(key, bytes) else str(key).encode()) + b"\n" for key in keys)


def urls(count, first=0):
    return lines(f"https://example.com/page/{i}" for i in range(first, first + count))


def write(path, content):
    Path(path).write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def limit(kind, size):
    return lambda: resource.setrlimit(kind, (size, size))


def filter_of(content, *arguments):
    """Two inputs have the same keys if they give the same bytes here."""
    return output("build", "-o-", "-n1000", "-p1e-9", *arguments, write("input", content))
