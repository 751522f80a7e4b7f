import gc
import json
import os
import sys
import tempfile
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from rlplay.cli import rlplay as command
from rlplay.core import code_cache

# Compiled code is shared between workers and between test runs, but not with the user's own.
CACHE = Path(__file__).parent.parent / ".pytest_cache" / "compiled"
os.environ["XDG_CACHE_HOME"] = str(CACHE)
if sys.platform == "win32":
    os.environ["WIN_PD_OVERRIDE_LOCAL_APPDATA"] = str(CACHE)
    code_cache.fix_folder()  # or it would move with each test's state folder
    os.environ["PYTHONUTF8"] = "1"  # for the workers: tests write text files as UTF-8
    collect_ignore = ["serve"]
# Or each child process would compile every module again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
sys.dont_write_bytecode = False
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # this and the next are as the command line has them
gc.set_threshold(50_000, 20, 100)
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--slow", action="store_true", help="also run the tests marked slow")


def pytest_xdist_auto_num_workers():
    """One more than there are cores, since many tests wait for a terminal or a server."""
    return min(4, (os.cpu_count() or 1) + 1)


def pytest_collection_modifyitems(config, items):
    if not config.getoption("--slow"):
        config.hook.pytest_deselected(items=[x for x in items if x.get_closest_marker("slow")])
        items[:] = [x for x in items if not x.get_closest_marker("slow")]


@pytest.fixture(autouse=True)
def no_compiling_in_the_background(monkeypatch):
    """It would outlast the test that began it. Tests on a terminal do compile in this way."""
    monkeypatch.setattr("rlplay.lab.engine.compile_in_background", lambda *job: None)


@pytest.fixture(autouse=True)
def own_state_folder(monkeypatch):
    with tempfile.TemporaryDirectory() as folder:
        monkeypatch.setenv("XDG_STATE_HOME", folder)
        monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", folder)
        yield


@pytest.fixture
def write(tmp_path):
    """Saves text or bytes, and returns the file's path."""

    def write(content, name="file.txt"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return str(tmp_path / name)

    return write


def _strict(constant):
    raise AssertionError(f"{constant} is not JSON")


class Cli:
    def run(self, *args):
        return CliRunner().invoke(command, list(map(str, args)), catch_exceptions=False)

    def text(self, *args):
        result = self.run(*args)
        assert result.exit_code == 0, result.output
        return result.stdout

    def json(self, *args):
        return json.loads(self.text(*args, "--json"), parse_constant=_strict)

    def refusal(self, *args):
        result = self.run(*args)
        assert (result.exit_code, result.stdout) == (2, "")
        return result.stderr


@pytest.fixture
def cli():
    return Cli()
