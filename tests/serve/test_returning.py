"""A guest who comes back finds their own work, and nobody else can take it."""

import csv
import signal
import subprocess

import pytest

from rlplay.serve.config import Ending
from tests.serving import Server, eventually, needs_ssh
from tests.terminal import UP

pytestmark = needs_ssh
CODE = r"code ([A-Z2-9]{6})"


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path, "--open", "--max-guests", "2", "--record", "class.csv") as server:
        yield server
        assert "Traceback" not in server.log


def key_options(path):
    subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", path], check=True)
    return "-i", str(path)


def test_a_key_returns_a_guest_to_their_draft_and_frees_the_silent_seat(server, tmp_path):
    key = key_options(tmp_path / "key")
    with server.join("ada", *key) as ada, server.join("bo") as bo:
        bo.expect("Welcome, bo. The lecturer gets your name")
        ada.expect("Welcome, ada")
        ada.send("...E")
        ada.expect("Brushes")

        ada.process.send_signal(signal.SIGSTOP)  # as a closed lid does
        with server.join("Ada", *key, size=(140, 40), TERM="xterm") as again:
            again.expect(r"\A.{100,}\n(?s:.*)Brushes")
            assert b"48;5;" not in again.output, "it is drawn for the new terminal"
            again.send("\x1b")
            again.expect(r"step 3 ")
        ada.process.send_signal(signal.SIGCONT)
        assert ada.exit_code() == Ending.REPLACED
    with server.join("ada", *key_options(tmp_path / "other")) as other:
        other.expect("Someone called ada")


def test_a_code_returns_a_guest_to_their_lesson_and_a_name_alone_does_not(server, tmp_path):
    with server.join("ada") as ada:
        code = ada.expect(CODE)[1]
        for keys, seen in ((UP + "L", "Lessons"), ("mean\r", "to predict"), ("c", "You predict")):
            ada.send(keys)
            ada.expect(seen)
        ada.send("q")
        assert ada.exit_code() == 0
        assert f"Your code is {code}".encode() in ada.output.rpartition(b"\x1b[?1049l")[2]
    with server.join("ada") as other:
        other.expect("Code: ")
        other.send("AAAAAA\r")
        other.expect("That is not the code")
        other.send("\r")
        other.expect(r"(?s)step 0 .*Welcome, ada \(2\)")
    with server.join("ada") as ada:
        ada.expect("Code: ")
        ada.send(code.lower() + "\r")
        ada.expect("You predict")
        for keys, seen in ((".", "As you predicted"), ("\r", "page 2")):
            ada.send(keys)
            ada.expect(seen)
    record = tmp_path / "class.csv"
    eventually(lambda: "lesson mean-age" in record.read_text("utf-8-sig"))
    rows = csv.DictReader(record.read_text("utf-8-sig").splitlines())
    assert {x["name"]: x["lesson mean-age right"] for x in rows} == {"ada": "1", "ada (2)": ""}
