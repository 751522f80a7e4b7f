"""What a student has done: one small file for each lesson or challenge.

So two copies of the app do not undo each other's work, and a damaged file costs one record.
"""

import hashlib
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import msgspec
import platformdirs

from rlplay.core.errors import InputError
from rlplay.lab.files import write_whole


class Record(msgspec.Struct):
    """Its fields have defaults, so that a file of any release can be read."""


R = TypeVar("R", bound=Record)


class Progress:
    """Where nothing can be stored, as for a guest, it lasts as long as the app."""

    def __init__(self) -> None:
        self._unstored: dict[Path, bytes] = {}

    @property
    def lasting(self) -> bool:
        return not self._unstored

    def _path(self, kind: type[Record], name: str) -> Path:
        digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
        return platformdirs.user_state_path("rlplay") / f"{kind.__name__.lower()}-{digest}.json"

    def recall(self, kind: type[R], name: str) -> R:
        path = self._path(kind, name)
        try:
            return msgspec.json.decode(self._unstored.get(path) or path.read_bytes(), type=kind)
        except (OSError, ValueError):
            return kind()

    def keep(self, name: str, record: Record) -> None:
        path = self._path(type(record), name)
        self._unstored[path] = data = msgspec.json.encode(record)
        with suppress(OSError, InputError):
            path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            write_whole(path, data, overwrite=True)
            del self._unstored[path]
