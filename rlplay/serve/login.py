"""Two steps of logging in that AsyncSSH has no setting for. Only this file uses its internals."""

import base64
import hashlib
from collections.abc import Callable
from typing import Any

import asyncssh
from asyncssh.constants import MSG_USERAUTH_REQUEST


def accept_any_name(connection: asyncssh.SSHServerConnection, tell: Callable[[str], None]) -> None:
    """AsyncSSH drops a client whose name breaks the rules for an account's name (RFC 4013).

    So the name goes to `tell`, and AsyncSSH reads a fixed one. The packet's bytes stay as they
    are, because a key's signature covers them.
    """
    handlers = connection._packet_handlers

    def handle(conn: Any, kind: int, number: int, packet: Any) -> Any:
        def read_name() -> bytes:
            del packet.get_string  # the name is the first string, and the rest are read as usual
            tell(packet.get_string().decode(errors="replace"))
            return b"guest"

        packet.get_string = read_name
        return handlers[MSG_USERAUTH_REQUEST](conn, kind, number, packet)

    vars(connection)["_packet_handlers"] = {**handlers, MSG_USERAUTH_REQUEST: handle}


def report_proved_key(
    connection: asyncssh.SSHServerConnection, is_enough: Callable[[str], bool]
) -> None:
    """Give `is_enough` the fingerprint of a key whose signature is right.

    If it says no, the client is told to go on to another method (RFC 4252, partial success).
    """
    validate = connection.validate_public_key

    async def check(user: str, algorithm: bytes, key: bytes, signed: bytes, proof: bytes) -> bool:
        valid = await validate(user, algorithm, key, signed, proof)
        if not (valid and signed):  # a client first asks about a key, with no signature
            return valid
        digest = base64.b64encode(hashlib.sha256(key).digest()).decode().rstrip("=")
        if is_enough(f"SHA256:{digest}"):
            return True
        connection.send_userauth_failure(partial_success=True)
        return False

    vars(connection)["validate_public_key"] = check
