"""Each way to install the package, in a new environment outside the checkout."""

import os
import re
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import nanobind
import pytest

pytestmark = pytest.mark.slow

SMOKE_TEST = """
import maybeset
maybeset.BloomFilter.from_keys(["a"]).save("f.maybe")
assert "a" in maybeset.load("f.maybe")
assert "site-packages" in maybeset.__file__
"""
RUNTIMES = r"lib(c|m|dl|rt|pthread|stdc\+\+|gcc_s)\.so\.\d+|ld-linux.*"
NOTICES = {
    "highway": "TERMS AND CONDITIONS",
    "xxhash": "Redistributions in binary form",
    "nanobind": "Redistributions in binary form",
    "robin-map": "Permission is hereby granted",
    "zlib": "This notice may not be removed",
}
# pip gives its own copy of nanobind a random path, which ccache would never meet twice.
SAME_NANOBIND = f"--config-settings=cmake.define.nanobind_DIR={nanobind.cmake_dir()}"


@pytest.fixture
def checkout(repository, tmp_path):
    """A repository whose one commit holds the files as they are now."""
    folder = tmp_path / "checkout"
    listing = ["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"]
    for name in subprocess.check_output(listing, cwd=repository, text=True).split("\0"):
        if (repository / name).is_file():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(repository / name, folder / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@localhost"]
    for command in (["init", "-q"], ["add", "."], ["commit", "-qm", "All", "--no-gpg-sign"]):
        subprocess.run(git + command, cwd=folder, check=True)
    return folder


@pytest.fixture
def python(tmp_path):
    """Runs the interpreter of a new environment."""
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    variables = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    # Where ccache is in use, this lets it see every build as the same one.
    variables.update(TMPDIR=tmp_path, CCACHE_BASEDIR=tmp_path, SKBUILD_BUILD_DIR="build")
    variables.setdefault("CXX", "c++")

    def run(*arguments, succeeds=True):
        done = subprocess.run(
            [tmp_path / "venv" / "bin" / "python", *arguments],
            cwd=tmp_path,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        assert (done.returncode == 0) == succeeds, done.stdout
        return done.stdout

    return run


@pytest.mark.parametrize("source", ["{}", "git+file://{}"])
def test_pip_installs_it(python, checkout, source):
    python("-m", "pip", "install", SAME_NANOBIND, source.format(checkout))
    python("-c", SMOKE_TEST)
    assert "Requires: numpy\n" in python("-m", "pip", "show", "maybeset")


def test_the_wheel_has_types_and_notices_and_needs_only_the_runtimes(python, checkout, tmp_path):
    python("-m", "pip", "wheel", "--no-deps", checkout)
    (wheel,) = tmp_path.glob("maybeset-*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = [name for name in archive.namelist() if ".dist-info" not in name]
        (module,) = (archive.extract(name, tmp_path / "wheel") for name in names if ".so" in name)
        notices = {
            Path(name).stem: " ".join(archive.read(name).decode().split())
            for name in archive.namelist()
            if ".dist-info/licenses/" in name and not name.endswith("/")
        }
    for library, words in NOTICES.items():
        assert words in notices[library]
    assert {"maybeset/py.typed", "maybeset/_core.pyi"} <= set(names)
    assert all(name.startswith("maybeset/") for name in names)

    headers = subprocess.check_output(["readelf", "-d", module], text=True)
    needed = re.findall(r"NEEDED.*\[(.*)\]", headers)
    assert needed
    assert [name for name in needed if not re.fullmatch(RUNTIMES, name)] == []
    shutil.rmtree(checkout)
    python("-m", "pip", "install", wheel)
    python("-c", SMOKE_TEST)


def test_it_installs_without_a_static_zlib(python, checkout, tmp_path):
    shared = subprocess.check_output(["c++", "-print-file-name=libz.so"], text=True).strip()
    library = tmp_path / "root/usr/lib/libz.so"
    library.parent.mkdir(parents=True)
    library.symlink_to(shared)
    only_there = [
        f"--config-settings=cmake.define.CMAKE_FIND_ROOT_PATH={tmp_path / 'root'}",
        "--config-settings=cmake.define.CMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY",
    ]
    python("-m", "pip", "install", SAME_NANOBIND, *only_there, checkout)
    python("-c", SMOKE_TEST)
    (module,) = (tmp_path / "venv").rglob("maybeset/_core*.so")
    assert "libz.so" in subprocess.check_output(["readelf", "-d", module], text=True)


def test_a_missing_build_dependency_is_named(python, checkout):
    hide = "--config-settings=cmake.define.CMAKE_DISABLE_FIND_PACKAGE_hwy=ON"
    output = python("-m", "pip", "install", hide, checkout, succeeds=False)
    assert "apt install libhwy-dev" in output
