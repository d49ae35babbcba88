import doctest
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import maybeset
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "quick",
    max_examples=60,
    deadline=None,
    derandomize=True,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("quick")

PACKAGE_HOME = Path(maybeset.__file__).absolute().parents[1]


@pytest.fixture(scope="session")
def repository():
    return Path(__file__).parents[2]


@pytest.fixture(scope="session")
def python_environment():
    """For other interpreters, which must import the package under test from any folder."""
    return {**os.environ, "PYTHONPATH": str(PACKAGE_HOME)}


@pytest.fixture
def run_python(python_environment, tmp_path):
    """Runs code in a new interpreter, which must succeed, and returns what it printed."""

    def run(code, **variables):
        done = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(code)],
            env={**python_environment, **variables},
            cwd=tmp_path,
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.strip()

    return run


@pytest.fixture
def tool(tmp_path):
    """Runs the command-line tool of the same build, and returns its output lines."""

    def run(*arguments, lines=()):
        done = subprocess.run(
            [
                os.environ.get("MAYBESET_BIN", PACKAGE_HOME.parent / "cli" / "maybeset"),
                *map(str, arguments),
            ],
            input="".join(f"{line}\n" for line in lines),
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode in (0, 1), done.stderr
        return done.stdout.splitlines()

    return run


@pytest.fixture(
    params=[
        maybeset.BloomFilter,
        maybeset.ClassicFilter,
        maybeset.CountingFilter,
        maybeset.WindowFilter,
    ]
)
def filter_type(request):
    return request.param


@pytest.fixture
def run_examples(tmp_path, monkeypatch):
    """Checks the `pycon` blocks of a Markdown page, in an empty folder."""

    def run(page, **names):
        monkeypatch.chdir(tmp_path)
        text = page.read_text(encoding="utf-8").replace("```\n", "\n")
        examples = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), 0)
        results = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(examples)
        assert results.attempted > 0
        assert results.failed == 0

    return run
