"""The manual's ForceCommand recipe, under a real sshd that has its own config, keys and port."""

import fcntl
import getpass
import grp
import os
import re
import shlex
import socket
import subprocess
import sys
from importlib import resources
from pathlib import Path

import asyncssh
import pytest

from rlplay.serve import sshd
from rlplay.serve.config import Ending
from tests.serving import empty_cache, eventually, needs_ssh, temporary_home
from tests.terminal import RLPLAY, Terminal

SSHD = "/usr/sbin/sshd"
# Root's sshd needs /run/sshd and records each login, so it gets folders that only it sees.
PRIVATE_FOLDERS = (
    'mount -t tmpfs x /run && mount -t tmpfs x /var/log && mkdir /run/sshd && exec "$@"'
)


def launcher():
    if os.getuid() or sys.platform != "linux":
        return []
    private = ["unshare", "--mount", "sh", "-c", PRIVATE_FOLDERS, "sh"]
    if subprocess.run([*private, "true"], capture_output=True).returncode == 0:
        return private
    if not Path("/run/sshd").is_dir():
        pytest.skip("root's sshd needs /run/sshd")
    return []


def recipe():
    """As in the manual, but for this account's group and this copy of rlplay."""
    manual = resources.files("rlplay.docs").joinpath("ssh.md").read_text("utf-8")
    block = re.search(r"```\n(Match .*?)```", manual, re.DOTALL)[1]
    block = block.replace("students", grp.getgrgid(os.getgid()).gr_name)
    return block.replace("/opt/rlplay/bin/rlplay", shlex.join(RLPLAY))


@pytest.fixture(scope="module")
def ssh(tmp_path_factory):
    """Starts sshd, and gives the command that joins it."""
    if not Path(SSHD).exists():
        pytest.skip("needs sshd")
    folder = tmp_path_factory.mktemp("sshd")
    for name in ("host", "client"):
        key = asyncssh.generate_private_key("ssh-ed25519")
        key.write_private_key(folder / name)
        key.write_public_key(folder / f"{name}.pub")
        (folder / name).chmod(0o600)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    env = temporary_home(folder) | empty_cache(folder)
    home = " ".join(f'"{name}={path}"' for name, path in env.items())
    (folder / "config").write_text(
        f"ListenAddress 127.0.0.1:{port}\nHostKey {folder}/host\nPidFile none\n"
        f"AuthorizedKeysFile {folder}/client.pub\nAuthenticationMethods publickey\n"
        f"StrictModes no\nSetEnv {home}\nSubsystem sftp internal-sftp\n{recipe()}"
    )
    log = folder / "log"
    log.touch()

    def command(*options, run=()):
        return [
            *("ssh", "-F", "/dev/null", "-i", str(folder / "client"), "-p", str(port)),
            *("-oStrictHostKeyChecking=no", "-oUserKnownHostsFile=/dev/null"),
            *("-oIdentityAgent=none", *options, f"{getpass.getuser()}@127.0.0.1", *run),
        ]

    with subprocess.Popen([*launcher(), SSHD, "-D", "-f", folder / "config", "-E", log]) as server:
        try:
            eventually(lambda: "listening" in log.read_text() or server.poll() is not None)
            assert server.poll() is None, log.read_text()
            yield command
        finally:
            server.terminate()


@needs_ssh
def test_the_recipe_gives_the_account_a_playground_in_its_own_colours(ssh):
    with Terminal(ssh("-oSetEnv=COLORTERM=truecolor LANG=en_IN")) as guest:
        guest.expect(f"Welcome, {getpass.getuser()}")
        guest.expect("Cliff walk")
        assert b"48;2;" in guest.output
        assert "╭─" in guest.text
        guest.send("q")
        assert guest.exit_code() == Ending.QUIT


@needs_ssh
def test_the_manuals_mend_for_garbled_lines_outranks_the_clients_locale(ssh):
    options = ("-oSendEnv=LC_CTYPE", "-oSetEnv=COLORTERM=truecolor LC_ALL=C")
    with Terminal(ssh(*options), LC_CTYPE="C.UTF-8") as guest:
        guest.expect(r"\+---")
        assert b"48;2;" in guest.output


@needs_ssh
def test_the_recipe_refuses_commands_sftp_and_forwarding(ssh, tmp_path):
    def run(command):
        return subprocess.run(command, input="", capture_output=True, text=True, timeout=60)

    assert run(ssh(run=["touch", tmp_path / "made"])).returncode == Ending.NO_COMMANDS
    assert not (tmp_path / "made").exists()
    assert run(ssh("-s", run=["sftp"])).returncode == Ending.NO_COMMANDS
    command = ssh()
    itself = f"127.0.0.1:{command[command.index('-p') + 1]}"
    assert "administratively prohibited" in run(ssh("-W", itself)).stderr


@pytest.fixture
def no_home(tmp_path, monkeypatch):
    """Even root cannot make a folder inside a file."""
    (tmp_path / "file").touch()
    monkeypatch.setattr("platformdirs.user_cache_path", lambda name: tmp_path / "file" / name)
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    return (
        temporary_home(tmp_path / "file")
        | empty_cache(tmp_path / "file")
        | {"TMPDIR": str(tmp_path)}
    )


def test_an_account_with_no_home_can_play(no_home):
    with Terminal([*RLPLAY, "serve", "--sshd"], LOGNAME="ada", **no_home) as ada:
        ada.expect("Welcome, ada")
        ada.send("q")
        assert ada.exit_code() == Ending.QUIT


def test_an_account_with_no_folder_at_all_is_told_so(no_home, tmp_path, monkeypatch, capsys):
    (tmp_path / f"rlplay-seats-{os.getuid()}").touch()
    monkeypatch.setattr(os, "isatty", lambda _: True)
    monkeypatch.delenv("SSH_ORIGINAL_COMMAND", raising=False)
    assert sshd.receive(type("Config", (), {"most_guests": 1})) == Ending.FAULT
    assert "needs a folder of its own" in capsys.readouterr().err


def test_a_seat_can_be_locked_as_nfs_does_it(no_home, monkeypatch):
    """flock(2): NFS turns flock into a byte-range lock, which needs a file open for writing."""
    monkeypatch.setattr(fcntl, "flock", fcntl.lockf)
    assert sshd._lock_a_guest_slot(1)
