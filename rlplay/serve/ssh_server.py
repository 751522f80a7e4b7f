"""The SSH server. AsyncSSH refuses all that is not allowed here, such as forwarding."""

import asyncio
import errno
import os
import socket
from typing import Literal

import asyncssh

from rlplay.core.errors import InputError, quote
from rlplay.serve.client import ACCEPTED_VARIABLES
from rlplay.serve.login import accept_any_name, report_proved_key
from rlplay.serve.passcode import PasscodeChecker
from rlplay.serve.ssh_session import SessionOwner, SshSession

MOST_WAITING = 500  # connections that have not yet given the passcode
MOST_GUESSES = 6  # of the passcode, on one connection
MOST_TRIES = 100  # these include each certificate or weak key that a client offers
NO_SESSION_SECONDS = 30  # how long a connection may stay open with no playground


class SshServer(asyncssh.SSHServer):
    """One connection. A key says who the guest is, and only the passcode lets them in."""

    _connection: asyncssh.SSHServerConnection

    def __init__(self, classroom: SessionOwner, checker: PasscodeChecker | None) -> None:
        self._classroom, self._checker, self._address = classroom, checker, ""
        self._session: SshSession | None = None
        self._user, self._guesses = "", 0
        self._key: str | None = None
        self._may_enter = checker is None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        self._address = (conn.get_extra_info("peername") or [""])[0]
        accept_any_name(conn, self._name_given)
        report_proved_key(conn, self._key_proved)

    def _name_given(self, user: str) -> None:
        self._user = user

    def _key_proved(self, fingerprint: str) -> bool:
        self._key = fingerprint
        return self._may_enter

    def public_key_auth_supported(self) -> bool:
        """One key is enough, so a client does not go on to its others."""
        return self._key is None

    def validate_public_key(self, username: str, key: asyncssh.SSHKey) -> bool:
        """Any key may be tried. Its signature has not been checked yet."""
        return True

    def kbdint_auth_supported(self) -> bool:
        """Clients try this after their keys. It lets them into an open class with no prompt."""
        return self._checker is None

    def get_kbdint_challenge(self, username: str, lang: str, submethods: str) -> bool:
        return self._may_enter

    def password_auth_supported(self) -> bool:
        return True

    async def validate_password(self, username: str, password: str) -> bool:
        self._guesses += 1
        if self._guesses > MOST_GUESSES:
            raise asyncssh.PermissionDenied("Too many wrong passcodes. Please join again.")
        if self._checker:
            self._may_enter = await self._checker.accepts(password, self._address)
        return self._may_enter

    def auth_completed(self) -> None:
        asyncio.get_running_loop().call_later(NO_SESSION_SECONDS, self._close_unless_playing)

    def _close_unless_playing(self) -> None:
        if self._session and self._session.is_playing:
            asyncio.get_running_loop().call_later(NO_SESSION_SECONDS, self._close_unless_playing)
        else:
            self._connection.close()

    def session_requested(self) -> SshSession | Literal[False]:
        if not self._may_enter:  # even if a later AsyncSSH took a key alone as enough
            return False
        self._session = SshSession(self._classroom, self._user, self._key)
        return self._session


def bind(host: str, port: int) -> socket.socket:
    try:
        family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        dual = family == socket.AF_INET6 and socket.has_dualstack_ipv6()
        return socket.create_server(
            address, family=family, backlog=MOST_WAITING, dualstack_ipv6=dual
        )
    except (OSError, UnicodeError) as error:
        code = error.errno if isinstance(error, OSError) else None
        if code == errno.EADDRINUSE:
            problem = (
                f"Port {port} is in use, perhaps by another rlplay. Choose another with --port."
            )
        elif code == errno.EACCES:
            problem = f"Port {port}: {os.strerror(code)}. Choose one above 1023 with --port."
        else:
            problem = (
                f"--host {quote(host)} is not an address of this machine. "
                "Use 0.0.0.0 for all of them, or leave it out for loopback."
            )
        raise InputError(problem) from None


async def start_ssh_server(
    listener: socket.socket, key: asyncssh.SSHKey, classroom: SessionOwner, passcode: str | None
) -> asyncssh.SSHAcceptor:
    checker = PasscodeChecker(passcode) if passcode else None
    return await asyncssh.listen(
        sock=listener,
        backlog=MOST_WAITING,
        server_factory=lambda: SshServer(classroom, checker),
        server_host_keys=[key],
        config=None,
        encoding=None,
        line_editor=False,
        accept_env=ACCEPTED_VARIABLES,
        agent_forwarding=False,
        x11_forwarding=False,
        gss_host=None,
        max_auth_tries=MOST_TRIES,
        max_sessions=1,
        max_startups=MOST_WAITING,  # by default, part of a class that joins at once is refused
        per_source_max_startups=MOST_WAITING // 2,
        login_timeout=120,
        keepalive_interval=15,  # a guest who has lost the network is noticed within a minute
        keepalive_count_max=3,
    )
