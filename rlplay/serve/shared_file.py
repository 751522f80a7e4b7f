"""Where the lecturer writes and guests read: a nameless file that holds only the latest message.

Nothing is queued for anyone, and no guest can hold the lecturer up. Guests have it open for reading
alone, so they can trust what it says.
"""

import os
import struct
import tempfile
import zlib
from pathlib import Path

HEADER = struct.Struct("=QQI")  # serial number, length, checksum


class SharedFile:
    def __init__(self) -> None:
        self._fd, path = tempfile.mkstemp(prefix="rlplay-")
        self.read_only = os.open(path, os.O_RDONLY)
        Path(path).unlink()
        self._serial = 0

    def write(self, message: bytes) -> None:
        self._serial += 1
        header = HEADER.pack(self._serial, len(message), zlib.crc32(message))
        os.pwrite(self._fd, header + message, 0)


class Reader:
    def __init__(self, fd: int) -> None:
        self._fd, self._seen = fd, b""

    def forget(self) -> None:
        """Let the message count as news again."""
        self._seen = b""

    def news(self) -> bytes | None:
        """The message, unless it has been read before or is just being overwritten."""
        header = os.pread(self._fd, HEADER.size, 0)
        if header == self._seen or len(header) < HEADER.size:
            return None
        _, length, checksum = HEADER.unpack(header)
        message = os.pread(self._fd, length, HEADER.size)
        if zlib.crc32(message) != checksum:
            return None
        self._seen = header
        return message
