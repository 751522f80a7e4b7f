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
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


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
