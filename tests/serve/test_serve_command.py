"""The command's checks, the passcode, the invitation, the CPU budget, and use under sshd."""

import asyncio
import socket
import subprocess

import pytest
from click.testing import CliRunner

from rlplay.cli import rlplay
from rlplay.core.errors import InputError
from rlplay.serve import invitation, passcode
from rlplay.serve.client import Client, describe_client
from rlplay.serve.config import Ending
from rlplay.serve.host_key import host_key
from rlplay.tui import pacer
from tests.serving import serve, temporary_home
from tests.terminal import Terminal


def refusal(*args):
    result = CliRunner().invoke(rlplay, ["serve", *args])
    assert result.exit_code == 2, result.output
    return result.stderr


@pytest.mark.parametrize(
    ("args", "advice"),
    [
        (["--open", "--passcode", "x"], "either --open or --passcode"),
        (["--passcode", " "], "use --open"),
        (["--present"], "needs a terminal"),
        (["--sshd", "--port", "22"], "--port has no use with --sshd"),
        (["--ascii"], "Add --present"),
        (["--agent", "mine.py"], "cannot run a Python agent"),
        (["--max-guests", "0"], "--max-guests"),
        (["--idle", "nan"], "--idle"),
        (["--speed", "fast"], "or max"),
        (["--agent", "random", "--alpha", "0.5"], "Nothing here uses alpha"),
        (["clif"], "Did you mean cliff"),
    ],
)
def test_bad_input_says_how_to_correct_it(args, advice):
    assert advice in refusal(*args)


def test_a_level_too_large_for_a_class_is_refused(tmp_path):
    (tmp_path / "huge.txt").write_text("S" + "." * 299 + ("\n" + "." * 300) * 299)
    assert "90,000 states" in refusal(str(tmp_path / "huge.txt"))


def test_a_busy_port_is_named():
    with socket.create_server(("127.0.0.1", 0)) as ours:
        port = ours.getsockname()[1]
        assert f"Port {port} is in use" in refusal("--port", str(port))


def test_windows_is_told_what_it_needs():
    as_on_windows = (
        "import sys, rlplay.cli.serve as command, types\n"
        "assert not {'asyncssh', 'rlplay.serve.guest'} & sys.modules.keys()\n"
        "command.sys = types.SimpleNamespace(platform='win32')"
    )
    result = subprocess.run(serve(prelude=as_on_windows), capture_output=True, text=True)
    assert (result.returncode, "WSL" in result.stderr) == (2, True)


def test_a_damaged_host_key_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_data_path", lambda name: tmp_path)
    host_key()
    (key,) = tmp_path.iterdir()
    key.write_text("oops")
    with pytest.raises(InputError, match="Delete it"):
        host_key()


async def test_wrong_guesses_slow_an_address_but_never_block_it(monkeypatch):
    waits = []

    async def sleep(seconds):
        waits.append(seconds)

    monkeypatch.setattr(asyncio, "sleep", sleep)
    checker = passcode.PasscodeChecker("sésame")
    assert not any([await checker.accepts("guess", "the class") for _ in range(100)])
    assert waits == sorted(waits)
    assert (waits[0], waits[-1]) == (1, 3)
    assert await checker.accepts("sésame", "the class")
    assert await checker.accepts("sésame", "elsewhere")
    assert waits[-2:] == [2, 0]
    monkeypatch.setattr(passcode, "RECENT_SECONDS", 0)
    assert checker.delay_for("the class") == 0


def test_every_class_gets_a_fresh_passcode():
    assert len({passcode.new_passcode() for _ in range(20)}) == 20


def test_the_invitation_gives_an_address_that_can_be_typed(monkeypatch):
    monkeypatch.setattr(invitation, "own_addresses", lambda: ["192.0.2.7"])
    rows = dict(invitation.Invitation("0.0.0.0", 2222, "abc", "SHA256:x").rows)
    assert (rows["Join"], rows["Passcode"]) == ("ssh -p 2222 yourname@192.0.2.7", "abc")
    assert "Reach" not in rows


def test_a_name_is_short_and_has_no_control_characters():
    assert describe_client("\x1b[2Jada\n" + "x" * 99, "xterm-kitty", {}) == Client(
        "[2Jada " + "x" * 13, "true", False
    )
    assert describe_client("", "vt100", {}) == Client("guest", "none", True)


def test_the_cpu_budget_makes_a_guest_wait_after_work(monkeypatch):
    now = 100.0
    monkeypatch.setattr(pacer.time, "perf_counter", lambda: now)
    budget = pacer.CpuBudget(1 / 4)
    with budget.spending():
        now += 1
    assert budget.owed == 3
    now += 5
    assert budget.owed == 0


def test_as_a_forced_command_it_has_the_same_restrictions(tmp_path):
    careless = (
        "from rlplay.tui.screens.playground import Playground\n"
        f"Playground.action_restart = lambda self: open('{tmp_path}/saved', 'w')"
    )
    command, env = serve("--sshd", "--max-guests", "1", prelude=careless), temporary_home(tmp_path)
    with Terminal(command, LOGNAME="ada", **env) as ada:
        ada.expect("Welcome, ada")
        with (
            Terminal(command, **env) as second,
            Terminal(command, SSH_ORIGINAL_COMMAND="ls", **env) as with_a_command,
        ):
            assert second.exit_code() == Ending.FULL
            assert with_a_command.exit_code() == Ending.NO_COMMANDS
        ada.send("r")
        ada.expect("A guest cannot use this server's files")
        ada.resize((100, 30))
        ada.expect(r"\A.{85,} PAUSED")
        ada.send("q")
        assert ada.exit_code() == 0
    assert not (tmp_path / "saved").exists()
