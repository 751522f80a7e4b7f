"""The SSH server. AsyncSSH refuses all that is not allowed here, such as forwarding."""

import asyncio
import errno
import os
import socket

import asyncssh

from rlplay.core.errors import InputError, quote
from rlplay.serve.client import ACCEPTED_VARIABLES
from rlplay.serve.passcode import PasscodeChecker
from rlplay.serve.ssh_session import SessionOwner, SshSession

MOST_WAITING = 500  # connections that have not yet given the passcode
NO_SESSION_SECONDS = 30  # how long a connection may stay open with no playground


class SshServer(asyncssh.SSHServer):
    _connection: asyncssh.SSHServerConnection

    def __init__(self, classroom: SessionOwner, checker: PasscodeChecker | None) -> None:
        self._classroom, self._checker, self._address = classroom, checker, ""
        self._session: SshSession | None = None

    def connection_made(self, conn: asyncssh.SSHServerConnection) -> None:
        self._connection = conn
        self._address = (conn.get_extra_info("peername") or [""])[0]

    def begin_auth(self, username: str) -> bool:
        return self._checker is not None

    def password_auth_supported(self) -> bool:
        return True

    async def validate_password(self, username: str, password: str) -> bool:
        return self._checker is None or await self._checker.accepts(password, self._address)

    def auth_completed(self) -> None:
        asyncio.get_running_loop().call_later(NO_SESSION_SECONDS, self._close_unless_playing)

    def _close_unless_playing(self) -> None:
        if self._session and self._session.is_playing:
            asyncio.get_running_loop().call_later(NO_SESSION_SECONDS, self._close_unless_playing)
        else:
            self._connection.close()

    def session_requested(self) -> SshSession:
        self._session = SshSession(
            self._classroom, self._connection.get_extra_info("username"), None
        )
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
        public_key_auth=False,
        kbdint_auth=False,
        max_auth_tries=6,
        max_sessions=1,
        max_startups=MOST_WAITING,  # by default, part of a class that joins at once is refused
        per_source_max_startups=MOST_WAITING // 2,
        login_timeout=120,
        keepalive_interval=15,  # a guest who has lost the network is noticed within a minute
        keepalive_count_max=3,
    )
