"""The instructions for joining, which the lecturer shows on the projector."""

import ipaddress
import socket
import struct
import sys
from contextlib import suppress
from typing import NamedTuple

LABEL_WIDTH = 10
GET_ADDRESS = 0x8915 if sys.platform == "linux" else 0xC0206921  # SIOCGIFADDR; else the BSDs'


def own_addresses() -> list[str]:
    """The addresses of this machine's interfaces, except loopback. Nothing is sent or looked up."""
    import fcntl  # here, so that the lecturer's screens can be tested on Windows

    found = []
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as any_socket:
        for _, name in socket.if_nameindex():
            with suppress(OSError):  # it has no address
                reply = fcntl.ioctl(any_socket, GET_ADDRESS, struct.pack("256s", name.encode()))
                found.append(ipaddress.IPv4Address(reply[20:24]))
    return [str(address) for address in found if not (address.is_loopback or address.is_link_local)]


class Invitation(NamedTuple):
    bound: str  # the address that the server listens on
    port: int
    passcode: str | None
    fingerprint: str

    @property
    def _commands(self) -> list[str]:
        everywhere = ipaddress.ip_address(self.bound).is_unspecified
        hosts = (own_addresses() or [socket.gethostname()]) if everywhere else [self.bound]
        port = "" if self.port == 22 else f"-p {self.port} "
        return [f"ssh {port}yourname@{host}" for host in hosts]

    @property
    def rows(self) -> list[tuple[str, str]]:
        first, *others = self._commands
        rows = [("Join", first), *(("  or", command) for command in others[:3])]
        if self.passcode:
            rows += [("Passcode", self.passcode), ("", "Type it when ssh asks for a password.")]
        else:
            rows += [("Open", "Anyone who can reach this address may join.")]
        rows += [("Host key", self.fingerprint)]
        if ipaddress.ip_address(self.bound).is_loopback:
            rows += [("Reach", "This machine only. For a class, add --host 0.0.0.0")]
        return rows

    @property
    def short_rows(self) -> list[tuple[str, str]]:
        return [row for row in self.rows if row[0] not in ("  or", "Host key")]

    def __str__(self) -> str:
        return "\n".join(f"  {label:{LABEL_WIDTH}}{text}" for label, text in self.rows)
