"""The app on a terminal, when things go wrong: it goes on, or ends cleanly with its work kept."""

import os
import signal
import sys
from pathlib import Path

import pytest

if sys.platform == "win32":
    pytest.skip("needs a pseudo-terminal", allow_module_level=True)

import rlplay
from rlplay.course.lessons.lesson import LessonProgress
from rlplay.course.progress import ProgressStore
from rlplay.editor.kept_drafts import all_kept
from rlplay.lab.files import state_folder
from rlplay.lab.recent import open_or_resume
from rlplay.tui.driver import PASTE_SECONDS
from tests.terminal import ESCAPE, RLPLAY, UP, Terminal

# The arguments, what shows when it is up, keys that do some work, and what shows then.
WORK = {
    "playground": (["play", "cliff"], "PAUSED", UP * 2, "step 2 "),
    "lesson": (["lesson", "two.toml"], "page 1 of 2", "\r", "page 2 of 2"),
    "challenge": (["challenge", "two-stalls"], "pull 1 of", "\r" * 15, "REVEALED"),
    "quiz": (["quiz", "--topic", "td"], "score 0 of 0", "987\r", "score 0 of 1"),
    "editor": (["edit", "mine.toml"], "6 columns", "]", "7 columns"),
}
FULL_DISK = ["sh", "-c", 'ulimit -f 0; exec "$@"', "sh"]
NO_HOME = dict.fromkeys(("HOME", "XDG_CACHE_HOME", "XDG_STATE_HOME"), "/dev/null/home")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    page = '[[page]]\nlevel = "book"\nsay = "Look."\n'
    Path("two.toml").write_text(f'title = "Two"\nabout = "Pages."\n{page * 2}')


def at_work(what, through=(), **env):
    args, ready, keys, done = WORK[what]
    terminal = Terminal([*through, *RLPLAY, *args], **env)
    try:
        terminal.expect(ready)
        terminal.send(keys)
        terminal.expect(done)
    except AssertionError:
        terminal.__exit__()
        raise
    return terminal


def ends_cleanly(terminal, keys=""):
    """Returns what it left for the shell."""
    terminal.send(keys)
    assert terminal.exit_code() == 0
    assert terminal.unrestored_modes == []
    assert b"Traceback" not in terminal.output
    return terminal.output.rpartition(b"\x1b[?1049l")[2].decode()


def is_kept(what):
    if what == "playground":
        return open_or_resume().steps == 2
    if what == "editor":
        return [kept.draft.shape for kept in all_kept().values()] == [(4, 7)]
    return ProgressStore().recall(LessonProgress, str(Path("two.toml").resolve())).page == 1


@pytest.mark.parametrize(
    ("what", "name"),
    [("playground", "SIGINT"), ("editor", "SIGHUP"), ("lesson", "SIGTERM"), ("editor", "SIGQUIT")],
)
def test_a_signal_restores_the_terminal_and_keeps_the_work(what, name):
    with at_work(what) as terminal:
        assert {"1049", "25", "1000", "keyboard", "raw"} <= set(terminal.unrestored_modes)
        terminal.process.send_signal(getattr(signal, name))
        ends_cleanly(terminal)
    assert is_kept(what)


def test_the_editors_work_is_kept_after_a_kill():
    with at_work("editor") as terminal:
        for _ in range(100):
            if not all_kept():
                terminal.idle(0.2)
        terminal.process.kill()
    assert is_kept("editor")


def test_being_stopped_and_continued():
    with at_work("playground") as terminal:
        terminal.send("\x1a")
        terminal.expect("That key does nothing")
        terminal.process.send_signal(signal.SIGTSTP)
        os.waitpid(terminal.process.pid, os.WUNTRACED)
        terminal.idle(0.05)
        assert terminal.unrestored_modes == []
        terminal.screen.reset()
        terminal.process.send_signal(signal.SIGCONT)
        terminal.expect("step 2 ")
        terminal.process.send_signal(signal.SIGSTOP)  # it cannot handle this signal
        os.waitpid(terminal.process.pid, os.WUNTRACED)
        terminal.process.send_signal(signal.SIGCONT)
        terminal.send(UP)
        terminal.expect("step 3 ")
        ends_cleanly(terminal, "q")


def test_invalid_bytes_and_broken_sequences():
    numbers = b"\x1b[99999999u\x1b[1:2:3u\x1b[97;1;99999999999999999999u"
    sizes = b"\x1b[48;0;0;0;0t\x1b[<35;5;5M\x1b[48;9999;9999;1;1t\x1b[?2048;2$y"
    clicks = b"\x1b[<0;9999;9999M\x1b[<0;9999;9999m\x1b[<0;-1;0M\x1b[<0;1m"
    with at_work("playground") as terminal:
        terminal.send(b"\xff\xc3\x00\xed\xa0\x80" + numbers + sizes + clicks + b"\x1b[;;\x1b[A")
        terminal.expect("step 3 ")
        terminal.send("\x1b[200~a paste that never ends")
        for _ in range(20):
            if terminal.exit_code(PASTE_SECONDS + 0.4) is None:
                terminal.send("q")
        ends_cleanly(terminal)


def test_stderr_sent_to_a_file_leaves_the_screen_on_the_terminal():
    with at_work("quiz", ["sh", "-c", 'exec "$@" 2>log', "sh"]) as terminal:
        ends_cleanly(terminal, "q")
    assert Path("log").read_bytes() == b""


@pytest.mark.parametrize("stream", ["<", ">"])
def test_one_stream_closed_under_it(stream):
    near, far = os.openpty()
    command = ["sh", "-c", f'exec "$@" {stream}{os.ttyname(far)}', "sh", *RLPLAY]
    with Terminal([*command, "watch", "cliff", "--speed", "30"]) as terminal:
        if stream == "<":
            terminal.expect(r"step [1-9]")
        else:
            while b"RUNNING" not in os.read(near, 1 << 16):
                pass
        os.close(near)
        os.close(far)
        assert terminal.exit_code() == 0
        assert terminal.unrestored_modes == []
    assert open_or_resume().steps


def test_a_terminal_that_has_stopped_reading_cannot_delay_a_signal():
    with at_work("editor") as terminal:
        terminal.stall()
        terminal.process.terminate()
        assert terminal.process.wait(60) == 0
    assert is_kept("editor")


@pytest.mark.parametrize(
    ("what", "keys", "told", "last_message"),
    [
        ("playground", "s", "Cannot write", "The run could not be kept"),
        ("editor", "s", "Cannot write", "This is your unsaved level"),
        ("lesson", ESCAPE, "Progress cannot be stored", ""),
        ("challenge", ESCAPE, "Progress cannot be stored", ""),
    ],
)
def test_a_full_disk(what, keys, told, last_message):
    before = set(Path().iterdir())
    with at_work(what, FULL_DISK) as terminal:
        terminal.send(keys)
        terminal.expect(told)
        assert last_message in ends_cleanly(terminal, "\x03")
    assert set(Path().iterdir()) == before
    assert not [path for path in state_folder().rglob("*") if path.is_file()]


def test_with_no_home_unsaved_work_is_printed():
    with at_work("editor", **NO_HOME) as terminal:
        printed = ends_cleanly(terminal, "q").partition("unsaved level:")[2]
    Path("printed.toml").write_text(printed.replace("\r", ""))
    assert rlplay.load("printed.toml").world.shape == (4, 7)


def test_two_copies_at_once_both_keep_their_work():
    with at_work("editor") as first, at_work("editor") as second:
        second.send("}")
        second.expect("5 rows")
        first.send("s")
        first.expect("saved in mine.toml")
        second.send("s")
        second.expect("changed on disk")
        first.send("]")
        first.expect("8 columns")
        first.hang_up()
        ends_cleanly(second, "\x03")
        assert first.process.wait(60) == 0
    assert rlplay.load("mine.toml").world.shape == (4, 7)
    assert sorted(kept.draft.shape for kept in all_kept().values()) == [(4, 8), (5, 7)]
