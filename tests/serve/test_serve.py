"""Joining, leaving and each refusal, with the OpenSSH client."""

import os
import re
import signal
import socket
import subprocess
import zlib

import pytest

from rlplay.serve.config import Ending
from tests.serving import (
    SSH_OPTIONS,
    Server,
    alive,
    children,
    eventually,
    needs_proc,
    needs_ssh,
    ssh,
)
from tests.terminal import ESCAPE, RIGHT, UP

pytestmark = needs_ssh
LEAVE_ALT_SCREEN = b"\x1b[?1049l"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("serve"), "--open") as server:
        yield server
        assert "Traceback" not in server.log


@pytest.fixture
def name(request):
    """The server is shared, and would ask a second guest of one name for a code."""
    return f"guest{zlib.crc32(request.node.name.encode())}"


def still_answers(guest):
    step = int(guest.expect(r"step (\d+)")[1])
    guest.send(".")
    return guest.expect(rf"step {step + 1}\b")


def test_each_guest_has_a_playground_of_their_own(server):
    with server.join("ada") as ada, server.join("bo") as bo:
        ada.expect("Welcome, ada")
        bo.expect("Welcome, bo")
        ada.send(UP + RIGHT)
        ada.expect("step 2")
        bo.send("w\t\r")
        bo.expect("Bridge.*step 0")
        assert "Book grid" in ada.text
        ada.send("q")
        assert ada.exit_code() == 0
        assert b"Thanks for playing" in ada.output
        server.expect("ada joined(.|\n)*ada left")


def test_the_screen_follows_the_size_of_the_terminal(server, name):
    with server.join(name, size=(100, 30)) as ada:
        ada.expect(r"╰─{98}╯")
        ada.resize((140, 40))
        ada.expect(r"\A.{120,} PAUSED")
        ada.resize((60, 20))
        ada.expect("This terminal is 60x20")
        ada.resize((260, 80))
        ada.expect("at most 240x72")
        ada.expect(r"\A.{220,232} PAUSED")


@pytest.mark.parametrize(
    ("term", "sent", "has", "lacks"),
    [
        ("xterm-256color", "COLORTERM=truecolor", b"48;2;", b"48;5;"),
        ("xterm-256color", "OTHER=1", b"48;5;", b"48;2;"),
        ("xterm", "LANG=C", b"+---", b"48;"),
        ("xterm-256color", "NO_COLOR=1", "╭─".encode(), b"48;"),
    ],
)
def test_each_guest_is_drawn_for_their_own_terminal(server, name, term, sent, has, lacks):
    with server.join(name, "-o", f"SetEnv={sent}", TERM=term) as ada:
        ada.expect("About this world")
        assert has in ada.output
        assert lacks not in ada.output


def test_a_guest_can_find_a_world_and_switch_the_theme(server, name):
    with server.join(name) as ada:
        ada.expect("PAUSED")
        ada.send("\x14\x10windy")  # ctrl+t, ctrl+p
        ada.expect(r"(?s)\A(?!.*World: book).*World: windy")
        ada.send("\r")
        ada.expect("Windy.*PAUSED")


def test_a_guest_can_read_the_manual_and_use_a_planner(server, name):
    with server.join(name) as ada:
        ada.expect("PAUSED")
        ada.send("?hhh")
        ada.expect("Running a class")
        ada.send("?asample\re")
        ada.expect(r"sweep [1-9]")


def test_a_command_is_refused(server, tmp_path):
    result = server.run(command=["touch", str(tmp_path / "made")])
    assert result.returncode == Ending.NO_COMMANDS
    assert "only the playground" in result.stderr
    assert not (tmp_path / "made").exists()


def test_a_guest_with_no_terminal_is_told_what_to_do(server):
    result = server.run("-T")
    assert result.returncode == Ending.NO_TERMINAL
    assert "ssh -t" in result.stderr


def test_sftp_is_refused(server):
    assert "subsystem request failed" in server.run("-s", command=["sftp"]).stderr


@pytest.mark.parametrize("protocol", [[], ["-O"]])
def test_scp_is_refused(server, tmp_path, protocol):
    (tmp_path / "notes").write_text("private")
    remote = f"eve@127.0.0.1:{tmp_path / 'notes'}"
    command = ["scp", *protocol, *SSH_OPTIONS.split(), "-P", str(server.port), remote, "copy"]
    assert subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=60).returncode
    assert not (tmp_path / "copy").exists()


def test_forwarding_is_refused_both_ways(server, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as ours:
        target = f"127.0.0.1:{ours.getsockname()[1]}"
        assert "forwarding failed" in server.run("-W", target).stderr
        for listen in ("127.0.0.1:0", tmp_path / "s"):
            back = server.run("-N", "-o", "ExitOnForwardFailure=yes", "-R", f"{listen}:{target}")
            assert "forwarding failed" in back.stderr
        ours.setblocking(False)
        with pytest.raises(BlockingIOError):
            ours.accept()


def test_too_much_input_ends_only_that_session(server, name):
    with server.join(name) as ada:
        ada.expect("PAUSED")
        flood = b"\xff\x1b[x" * 200_000
        result = subprocess.run(
            ssh(server.port, "eve", "-tt"), input=flood, capture_output=True, timeout=60
        )
        assert result.returncode == Ending.FLOOD
        assert b"sent too much input" in result.stdout
        assert still_answers(ada)


@needs_proc
def test_a_guest_who_stalls_crashes_or_disconnects_does_not_affect_the_others(tmp_path):
    with Server(tmp_path, "--open", "--speed", "max") as server, server.join("ada") as ada:
        ada.expect("PAUSED")
        with server.join("bo") as bo:
            bo.expect("PAUSED")
            bo.send(" ")
            bo.expect("RUNNING")
            bo.process.send_signal(signal.SIGSTOP)
            assert still_answers(ada)
        server.expect("bo was disconnected")
        adas = server.guests
        with server.join("cy") as cy:
            cy.expect("PAUSED")
            os.kill((server.guests - adas).pop(), signal.SIGKILL)
            assert cy.exit_code() == Ending.FAULT
            assert b"stopped unexpectedly" in cy.output.split(LEAVE_ALT_SCREEN)[-1]
        with server.join("di") as di:
            di.expect("PAUSED")
            os.kill((server.guests - adas).pop(), signal.SIGXCPU)  # as the kernel does
            assert di.exit_code() == Ending.COMPUTING
        assert still_answers(ada)
        assert server.guests == adas


def test_a_full_class_refuses_guests_until_an_idle_one_has_left(tmp_path):
    with Server(tmp_path, "--open", "--max-guests", "1", "--idle", "0.05") as server:
        with server.join("ada") as ada, server.join("bo") as bo:
            codes = {ada.exit_code(), bo.exit_code()}
            assert codes == {Ending.FULL, Ending.IDLE}
            assert b"class is full" in ada.output + bo.output
            assert b"You pressed no key" in ada.output + bo.output
        with server.join("cy") as cy:
            cy.expect("Welcome, cy")


def test_a_connection_that_opens_no_playground_is_closed(tmp_path):
    short_timeout = "from rlplay.serve import ssh_server\nssh_server.NO_SESSION_SECONDS = 1.5"
    with Server(tmp_path, "--open", prelude=short_timeout) as server, server.join("ada") as ada:
        ada.expect("PAUSED")
        assert server.run("-N").returncode == 255
        assert still_answers(ada)


def test_the_passcode_lets_in_those_who_know_it(tmp_path):
    with Server(tmp_path) as server, server.join("ada") as ada:
        passcode = server.expect(r"Passcode +(\S+)")[1]
        ada.expect("password:")
        ada.send("guess\r")
        ada.expect("(?s)password:.*password:")
        assert "joined" not in server.log
        ada.send(passcode + "\r")
        ada.expect("Welcome, ada")
        assert "Permission denied" in server.run("-o", "BatchMode=yes").stderr
        assert "--host 0.0.0.0" in server.log


def test_the_host_key_is_private_lasts_and_is_the_one_printed(tmp_path):
    with Server(tmp_path, "--open") as first:
        fingerprint = first.expect(r"SHA256:\S+")[0]
    (key,) = tmp_path.rglob("ssh_host_*")
    assert key.stat().st_mode & 0o777 == 0o600
    key.chmod(0o644)
    with Server(tmp_path, "--open") as second:
        assert fingerprint in second.log
        assert fingerprint in second.run("-v").stderr
    assert key.stat().st_mode & 0o777 == 0o600


@needs_proc
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_no_process_outlives_the_server(tmp_path, number):
    with Server(tmp_path, "--open") as server, server.join("ada") as ada:
        ada.expect("PAUSED")
        processes = children(server.process.pid) | server.guests
        assert len(processes) == 3  # the fork server, the compiler and the guest
        server.process.send_signal(number)
        status = ada.exit_code()
        eventually(lambda: not alive(processes))
        if number == signal.SIGINT:
            assert (server.process.wait(60), status) == (0, Ending.CLASS_OVER)
            assert b"class has ended" in ada.output.split(LEAVE_ALT_SCREEN)[-1]
            assert "Traceback" not in server.log


CARELESS_FEATURES = """
from pathlib import Path
from rlplay.tui.screens.playground import Playground
secret = "hunter2"
Playground.action_restart = lambda self: Path("{folder}", "saved").write_text("run")
Playground.action_finish = lambda self: int(secret)
Playground.action_inspect = lambda self: bytearray(2**31)
"""


def test_a_careless_feature_reaches_neither_the_disk_nor_the_guest(tmp_path):
    level = tmp_path / "lecture.txt"
    level.write_text("S . +1")
    prelude = CARELESS_FEATURES.format(folder=tmp_path)
    with Server(tmp_path, str(level), "--open", prelude=prelude) as server:
        with server.join("ada") as ada:
            ada.expect("PAUSED")
            ada.send("r")
            ada.expect("A guest cannot use this server's files")
            assert not (tmp_path / "saved").exists()
            ada.send("w")
            ada.expect("│ lecture.txt")  # not its path
            ada.send(" e")
            assert ada.exit_code() == Ending.FAULT
            assert not re.search(rb"Traceback|hunter2|\.py", ada.output)
            server.expect("ValueError.*hunter2")
        with server.join("bo") as bo:
            bo.expect("PAUSED")
            bo.send("i")
            assert bo.exit_code() == Ending.MEMORY


def test_a_guest_can_race_and_fit_but_not_write_or_run_many_seeds(server, name):
    with server.join(name) as ada:
        ada.expect("PAUSED")
        ada.send(UP + "s")
        ada.expect("Cannot write")
        ada.send("x")
        ada.expect("Cannot write.*csv")
        ada.send("F")
        ada.expect("Cannot write.*svg")
        ada.send("d")
        ada.expect("Curve fitting")
        ada.send(ESCAPE)
        ada.expect("Here: ")
        ada.send("c")
        ada.expect("Race against")
        ada.send("\r")
        ada.expect("B sarsa")
        ada.send("b")
        ada.expect("more computing time than a guest has")
        ada.send("q")
        assert ada.exit_code() == Ending.QUIT
