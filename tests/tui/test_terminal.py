"""The app as a process on a terminal."""

import re

import pytest

from tests.terminal import RLPLAY, UP, Terminal


@pytest.mark.parametrize("key", ["q", "\x03"])
@pytest.mark.parametrize("answers", [True, False])
def test_it_plays_is_silent_when_paused_and_leaves_the_terminal_clean(key, answers):
    with Terminal(RLPLAY, answers=answers) as terminal:
        terminal.expect("step 0 +PAUSED")
        terminal.send(b"\xff" + UP.encode())
        terminal.expect("step 1 ")
        terminal.idle(0.5)
        sent = len(terminal.output)
        terminal.idle(0.5)
        assert len(terminal.output) == sent
        terminal.resize((140, 40))
        terminal.expect("3 Visits")
        terminal.send(key)
        assert terminal.exit_code() == 0
        assert b"\x1b[?1049l" in terminal.output


def test_quitting_at_max_speed_and_hanging_up_both_end_it():
    with Terminal([*RLPLAY, "watch", "cliff", "--speed", "max"]) as terminal:
        terminal.expect(r"step \d{3,} +RUNNING")
        terminal.send("q")
        assert terminal.exit_code() == 0
    with Terminal(["sh", "-c", 'trap "" HUP; exec "$@"', "sh", *RLPLAY]) as terminal:
        terminal.expect("PAUSED")
        terminal.hang_up()
        assert terminal.process.wait(30) is not None


@pytest.mark.parametrize(
    ("args", "env", "forbidden"),
    [
        ([], {"NO_COLOR": "1"}, rb"\x1b\[[\d;]*\b(3[0-8]|4[0-8]|9\d|10\d)\b[\d;]*m"),
        ([], {"COLORTERM": "", "TERM": "xterm"}, rb"[34]8;[25];"),
        (["--color", "256"], {}, rb"[34]8;2;\d+;"),
        (["--ascii"], {}, rb"[\x80-\xff]"),
        ([], {"TERM": "linux"}, rb"[\x80-\xff]"),
    ],
)
def test_it_sends_only_what_the_terminal_can_show(args, env, forbidden):
    with Terminal([*RLPLAY, *args], **env) as terminal:
        terminal.expect("q quit")
        assert not re.search(forbidden, terminal.output)


@pytest.mark.parametrize("accident", ["q", "hang-up"])
def test_quitting_by_accident_loses_nothing(accident):
    with Terminal([*RLPLAY, "play", "cliff"]) as terminal:
        terminal.expect("PAUSED")
        terminal.send(UP * 2)
        terminal.expect("step 2 ")
        terminal.send("q") if accident == "q" else terminal.hang_up()
        assert (terminal.exit_code() if accident == "q" else terminal.process.wait(30)) == 0
    with Terminal([*RLPLAY, "open"]) as terminal:
        terminal.expect("(?s)Cliff walk.*step 2 .*Here: A2")


def test_kittys_keys_are_not_asked_for_and_work_if_they_come():
    """The codes are from the table of functional keys in kitty's keyboard protocol."""
    shift, alt, caps_lock = "\x1b[57441;2u", "\x1b[57443;3u", "\x1b[57358;65u"
    keypad_plus, keypad_minus = "\x1b[57413u", "\x1b[57412;129u"
    with Terminal([*RLPLAY, "watch", "book", "--speed", "4"]) as terminal:
        terminal.expect("4 steps/s")
        assert not re.search(rb"\x1b\[>[1-9]\d*u", terminal.output)
        terminal.send(keypad_plus)
        terminal.expect(r"\b([5-9]|\d\d) steps/s")
        terminal.send(keypad_minus * 2)
        terminal.expect(r"\b[1-3] steps?/s")
        terminal.send("E")
        terminal.expect("4 columns")
        terminal.send("S")
        terminal.expect(r"book\S*\.toml")
        terminal.send(f"{shift}{alt}{caps_lock}Maze")
        terminal.expect("Maze")
        assert "tomlMaze" not in terminal.text
