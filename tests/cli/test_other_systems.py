"""What Windows, PowerShell and plain terminals need. These run on every system."""

import ctypes
import json
import os
import sys
from pathlib import Path
from unittest import mock

import pytest

from rlplay.cli.failures import prepare_streams
from rlplay.figures.page import FONT
from rlplay.lab.files import state_folder, write_whole
from rlplay.serve.client import describe_client

AGENT = """# café
class Agent:
    def act(self, state, actions):
        return actions[0]

    def learn(self, state, action, reward, next_state, next_actions):
        pass
"""
LESSON = 'title = "Été"\nabout = "One page."\n[[page]]\nlevel = "book"\nsay = "Look."\n'


def test_json_is_the_same_when_read_as_cp1252(cli, write):
    printed = cli.run("learn", write("é🙂, →, 終, 1"), "--agent", "q-learning", "--json")
    assert list(json.loads(printed.stdout_bytes.decode("cp1252"))["q"]["é🙂"]) == ["→"]


@pytest.mark.parametrize("order", ["le", "be"])
@pytest.mark.parametrize(
    ("name", "text", "line"),
    [
        ("map.txt", "S . 1\n. # -1\n", "solve {} --json"),
        ("level.toml", 'title = "Été"\nmap = """\nS . 1\n"""\n', "solve {}"),
        ("log.txt", "é, east, B, -1\nB, exit, x, 10\n", "learn {} --agent q-learning --json"),
        ("lesson.toml", LESSON, "lesson {} --check"),
        ("mine.py", AGENT, "compare book {} --seeds 2 --steps 9 --seed 1 --json"),
    ],
    ids=["map", "level", "log", "lesson", "agent"],
)
def test_a_file_from_powershell_is_read_as_its_text(cli, write, name, text, line, order):
    def output(data):
        words = line.split()
        return cli.text(*(word.format(write(data, name)) for word in words))

    assert output(("\ufeff" + text.replace("\n", "\r\n")).encode(f"utf-16-{order}")) == output(text)


def test_a_file_that_is_briefly_in_use_is_still_replaced(write, monkeypatch):
    path, replace, refusals = Path(write("old")), Path.replace, [PermissionError] * 2

    def replace_at_the_third_try(*paths):
        if refusals:
            raise refusals.pop()
        return replace(*paths)

    monkeypatch.setattr(Path, "replace", replace_at_the_third_try)
    write_whole(path, b"new", overwrite=True)
    assert path.read_text() == "new"


def test_the_classic_console_is_told_to_obey_escape_codes(monkeypatch):
    def get_mode(handle, mode):
        mode._obj.value = 3
        return handle.value == 1  # the other stream goes to a file

    kernel32 = mock.Mock(GetConsoleMode=get_mode)
    monkeypatch.setattr(ctypes, "windll", mock.Mock(kernel32=kernel32), raising=False)
    monkeypatch.setitem(sys.modules, "msvcrt", mock.Mock(get_osfhandle=lambda number: number))
    streams = {"stdout": mock.Mock(fileno=lambda: 1), "stderr": mock.Mock(fileno=lambda: 2)}
    with mock.patch.multiple(sys, platform="win32", **streams):
        prepare_streams()
    ((handle, mode),) = (call.args for call in kernel32.SetConsoleMode.call_args_list)
    assert (handle.value, mode) == (1, 3 | 4)  # Microsoft's "Console Virtual Terminal Sequences"


@pytest.mark.parametrize("term", ["linux", "linux-16color", "vt100", "vt320"])
def test_a_guest_on_a_console_gets_no_braille(term):
    assert describe_client("ada", term, {"LANG": "C.UTF-8"}).ascii


@pytest.mark.parametrize("line", ["solve {}", "compare {} sarsa --seeds 2 --steps 9"])
def test_a_letter_that_no_font_has_gets_one_plain_note(cli, write, tmp_path, line):
    level = write('title = "a \U00016b00"\nmap = "S 1"', "level.toml")  # a letter of Pahawh Hmong
    with mock.patch("rlplay.figures.page._font_with", lambda x: None if x > "\uffff" else FONT):
        for kind, notes in (("png", 1), ("svg", 0)):
            words = (word.format(level) for word in line.split())
            said = cli.run(*words, "--plot", tmp_path / f"a.{kind}").output
            assert said.count("No font here has \U00016b00, so boxes are drawn.") == notes


def test_the_tests_keep_out_of_the_users_own_folder():
    assert state_folder().is_relative_to(os.environ["XDG_STATE_HOME"])  # conftest.py makes it
