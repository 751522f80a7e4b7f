"""A file with no name that holds only the latest message. The host writes it, and guests read it.

Nothing is queued for anyone, and no guest can delay the host. Guests have it open only for reading,
so they can trust what it says.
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


class SharedFileReader:
    def __init__(self, fd: int) -> None:
        self._fd, self._seen = fd, b""

    def read_new(self) -> bytes | None:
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
