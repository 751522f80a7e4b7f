"""Guests under the real sandbox, at the largest size that they may reach."""

import pytest

from tests.serving import Server, needs_ssh, serve, ssh, temporary_home
from tests.terminal import ESCAPE, UP, Terminal

pytestmark = needs_ssh
PLAYGROUND = "m more"  # in its footer
CLEAR = "\x7f" * 9


def follow(terminal, *steps):
    for keys, shown in steps:
        terminal.send(keys)
        terminal.expect(shown, seconds=60)


def test_a_guest_opens_every_screen_on_the_largest_grid(tmp_path):
    with Server(tmp_path, "--open") as server, server.join("ada", size=(240, 72)) as ada:
        follow(
            ada,
            ("", "Welcome"),
            ("E", "from the start"),
            (f"n{CLEAR}251x250\r", "62,500 cells"),
            (f"{CLEAR}250x250\r", r"from the start(?s:.*)250 rows"),
            (ESCAPE, PLAYGROUND),
            (" ", r"step \d\d"),
            (" y", "Steps per episode"),
            ("y", "Error in V"),
            ("o", "type a value"),
            (ESCAPE, PLAYGROUND),
            ("a", "start a new run"),
            (ESCAPE, PLAYGROUND),
            ("c", "Race against"),
            ("\r", "race .*RUNNING"),
            ("b", "more computing"),
            (ESCAPE, PLAYGROUND),
            ("w", "start a new run"),
            (ESCAPE, PLAYGROUND),
            ("?", "Quit"),
            (ESCAPE, PLAYGROUND),
            ("L", "mean age"),
            (ESCAPE, PLAYGROUND),
            ("C", "marsh|Marsh"),
            (ESCAPE, PLAYGROUND),
            ("P", "What is|Which"),
            (ESCAPE, PLAYGROUND),
            ("d", "weights"),
            (ESCAPE, PLAYGROUND),
            ("q", "Thanks for playing"),
        )
        assert (ada.exit_code(), "Traceback" in server.log) == (0, False)


@pytest.mark.parametrize("ending", ["idle", "class over"])
def test_a_guests_level_is_printed_however_the_visit_ends(ending, tmp_path):
    idle = ["--idle", "0.05"] * (ending == "idle")
    with Server(tmp_path, "--open", *idle) as server, server.join("ada") as ada:
        follow(ada, ("", "Welcome"), ("E", "Brushes"), (UP + " ", "A2: wall"))
        if not idle:
            server.process.terminate()
        assert ada.exit_code() == (67 if idle else 72)
        after_the_app = ada.output.partition(b"This is your unsaved level")[2]
        assert b"#  #  .  -1" in after_the_app
        assert b"\x1b[?1049l" not in after_the_app  # which would move the cursor back over it


def presenting(folder, *args):
    return Terminal(serve("--open", "--port", "0", "--present", *args), **temporary_home(folder))


def joining(host):
    return Terminal(ssh(int(host.expect(r"ssh -p (\d+)")[1]), "ada"))


def test_followers_follow_a_grid_that_is_too_large_to_copy(tmp_path):
    with presenting(tmp_path) as host, joining(host) as ada:
        ada.expect("Following")
        for size, seen in (
            ("300x300", "limit is 62,500 states"),
            ("200x200", "step 2 (?s:.*)copy"),
        ):
            follow(
                host,
                ("E", "Brushes"),
                (f"n{CLEAR}{size}\r", f"{size[:3]} rows"),
                (ESCAPE, "PAUSED|Start a new run"),
                ("y", "step 0 "),
                ("..", "step 2 "),
            )
            ada.expect("step 2 (?s:.*)Following")
            follow(ada, ("c", seen))
