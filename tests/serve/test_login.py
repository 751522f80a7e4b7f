"""Logging in with OpenSSH: what the server learns of a guest's key and name."""

import asyncio
import os
import subprocess
import unicodedata

import asyncssh
import pytest

from rlplay.serve import passcode, ssh_server
from rlplay.serve.client import describe_client
from tests.serving import eventually, needs_ssh

pytestmark = needs_ssh
PASSCODE = "sesame"
OPTIONS = "-F /dev/null -o StrictHostKeyChecking=no -o UserKnownHostsFile=/dev/null -T"


class Door:
    """The real server, with a session that only notes who came."""

    def __init__(self, folder):
        self.folder, self.came, self.prompts = folder, [], folder / "prompts"
        self.askpass = folder / "askpass"
        self.askpass.write_text(f'#!/bin/sh\necho "$1" >> {self.prompts}\necho "$TYPED"\n')
        self.askpass.chmod(0o700)

    async def open(self, code):
        listener = ssh_server.bind("127.0.0.1", 0)
        self.port = listener.getsockname()[1]
        key = asyncssh.generate_private_key("ssh-ed25519")
        self.server = await ssh_server.start_ssh_server(listener, key, self, code)

    def new_key(self, name="key", kind="ssh-ed25519"):
        key, path = asyncssh.generate_private_key(kind), self.folder / name
        key.write_private_key(path)
        path.chmod(0o600)
        return key, path

    async def join(self, *options, name="ada", key="none", agent="none", typed=PASSCODE):
        """Returns what ssh printed."""
        env = {"SSH_ASKPASS": str(self.askpass), "SSH_ASKPASS_REQUIRE": "force", "TYPED": typed}
        options = (*options, f"IdentityFile={key}", f"IdentityAgent={agent}", "LogLevel=ERROR")
        client = await asyncio.create_subprocess_exec(
            *("ssh", *OPTIONS.split(), *(f"-o{option}" for option in options)),
            *("-p", str(self.port), "-l", name, "127.0.0.1"),
            stdin=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            env=os.environ | env,
        )
        return (await asyncio.wait_for(client.communicate(), 60))[1].decode(errors="replace")

    def connect(self, **options):
        options = {"client_keys": None, "agent_path": None, "config": None} | options
        return asyncssh.connect("127.0.0.1", self.port, username="ada", known_hosts=None, **options)


class NotingSession(asyncssh.SSHServerSession):
    is_playing = False

    def __init__(self, door, user, key):
        door.came.append((user, key))

    def connection_made(self, chan):
        self._channel = chan

    def shell_requested(self):
        return True

    def session_started(self):
        self._channel.exit(0)


@pytest.fixture
async def door(tmp_path, monkeypatch):
    monkeypatch.setattr(ssh_server, "SshSession", NotingSession)
    monkeypatch.setattr(passcode, "WRONG_SECONDS", 0)
    monkeypatch.setattr(passcode, "SECONDS_EACH", 0)
    door = Door(tmp_path)
    yield door
    door.server.close()


@pytest.mark.parametrize("code", [PASSCODE, None])
@pytest.mark.parametrize("kind", ["ssh-ed25519", "ecdsa-sha2-nistp256", "ssh-rsa", None])
async def test_a_key_is_noted_and_only_a_passcode_is_asked_for(door, code, kind):
    await door.open(code)
    key, path = door.new_key(kind=kind) if kind else (None, "none")
    assert await door.join(key=path) == ""
    assert door.came == [("ada", key and key.get_fingerprint())]
    prompts = door.prompts.read_text().splitlines() if door.prompts.exists() else []
    assert prompts == (["ada@127.0.0.1's password: "] if code else [])


async def test_a_key_alone_lets_nobody_in(door):
    await door.open(PASSCODE)
    _, path = door.new_key()
    assert "Permission denied" in await door.join("BatchMode=yes", key=path)
    assert "Permission denied" in await door.join(key=path, typed="wrong")
    assert "Too many wrong" in await door.join("NumberOfPasswordPrompts=9", key=path, typed="x")
    assert door.came == []


async def test_a_key_alone_gets_no_session_if_asyncssh_takes_it_as_enough(door, monkeypatch):
    monkeypatch.setattr(ssh_server, "report_proved_key", lambda *_: None)
    await door.open(PASSCODE)
    assert "open failed" in await door.join("LogLevel=INFO", key=door.new_key()[1])
    assert door.came == []


@pytest.mark.parametrize("code", [PASSCODE, None])
async def test_a_key_that_is_offered_but_not_proved_is_not_noted(door, code):
    await door.open(code)
    key, _ = door.new_key()
    key.write_public_key(public := door.folder / "only.pub")
    public.chmod(0o600)
    await door.join(key=public)
    (pair,) = asyncssh.load_keypairs([key])
    pair.sign = asyncssh.load_keypairs([door.new_key("other")[0]])[0].sign
    async with door.connect(client_keys=[pair], password=PASSCODE) as connection:
        await connection.run()
    assert door.came == [("ada", None)] * 2


@pytest.mark.parametrize("code", [PASSCODE, None])
async def test_an_agent_with_many_keys_does_not_run_out_of_tries(door, code, tmp_path_factory):
    await door.open(code)
    keys = [door.new_key(f"key{number}")[0] for number in range(20)]
    certified = [(key, key.generate_user_certificate(key, "ada")) for key in keys]
    certificates = [pair for pair in asyncssh.load_keypairs(certified) if pair.has_cert]
    path = tmp_path_factory.mktemp("agent") / "s"
    with subprocess.Popen(["ssh-agent", "-D", "-a", path], stdout=subprocess.DEVNULL) as process:
        try:
            eventually(path.exists)
            async with asyncssh.connect_agent(str(path)) as agent:
                await agent.add_keys([*certificates, *keys])
            assert await door.join(agent=path) == ""
        finally:
            process.terminate()
    assert door.came == [("ada", keys[0].get_fingerprint())]


async def test_the_changelog_is_right_about_clients_that_may_not_prompt(door):
    await door.open(None)
    assert "Permission denied" in await door.join("BatchMode=yes")
    assert await door.join("BatchMode=yes", key=door.new_key()[1]) == ""
    assert await door.join("KbdInteractiveAuthentication=no", typed="") == ""
    assert len(door.came) == 2


async def test_a_lecture_hall_behind_one_address_can_wait_at_the_prompt_together(door):
    await door.open(PASSCODE)
    everyone = asyncio.Barrier(150)

    async def type_passcode():
        await everyone.wait()
        return PASSCODE

    async def join():
        key = asyncssh.generate_private_key("ssh-ed25519")
        async with door.connect(client_keys=[key], password=type_passcode) as connection:
            await connection.run()

    await asyncio.wait_for(asyncio.gather(*(join() for _ in range(150))), 100)
    assert len({key for _, key in door.came}) == 150


async def test_any_name_gets_in_with_its_key(door):
    await door.open(PASSCODE)
    key, path = door.new_key()
    names = ["علي2", "🦊", "Ada King", "किताबें", "x" * 3000, "a/../b", "\u202eada", "Jos\udce9"]
    for name in names:
        assert await door.join(name=name, key=path) == ""
    assert door.came == [
        (name.replace("\udce9", "\ufffd"), key.get_fingerprint()) for name in names
    ]


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("علي2", "علي2"),
        ("  Ada \t King ", "Ada King"),
        ("\u202eada\u2066\u200f\x9b\x07", "ada"),
        (unicodedata.normalize("NFD", "José"), "José"),
        ("🦊" * 30, "🦊" * 10),
        ("a" + "明" * 30, "a" + "明" * 9),
        ("किताबें", "किताबें"),
        ("a" + "कि" * 30, "a" + "कि" * 9),  # two columns each, by glibc's wcwidth
        ("\u0301ada", "ada"),
        ("x" + "\u0301" * 500, "guest"),
        ("\u200b", "guest"),
    ],
)
def test_a_name_is_plain_text_of_at_most_twenty_columns(given, kept):
    assert describe_client(given, "xterm", {}).name == kept


def test_only_a_locale_that_is_not_utf8_gets_ascii():
    """The encodings are those of glibc's list of supported locales. macOS sends plain UTF-8."""
    utf8 = ["en_IN", "hi_IN", "sr_RS@latin", "en_US.UTF-8", "de_DE.utf8", "C.UTF-8", "UTF-8", ""]
    others = ["C", "POSIX", "en_US.ISO-8859-15", "ja_JP.EUC-JP", "de_DE@euro"]
    assert [x for x in utf8 + others if describe_client("", "xterm", {"LANG": x}).ascii] == others
    assert not describe_client("", "xterm", {"LANG": "C", "LC_CTYPE": "UTF-8"}).ascii
    assert describe_client("", "xterm", {"LC_ALL": "C", "LC_CTYPE": "UTF-8"}).ascii


async def test_a_passcode_works_though_ssh_normalises_what_is_typed(door):
    await door.open("x²")
    assert await door.join(typed="x²") == ""
