"""What a student has done: one small file for each lesson or challenge.

So two copies of the app do not undo each other's work, and a damaged file costs one record.
"""

import hashlib
from contextlib import suppress
from typing import ClassVar, TypeVar

import msgspec

from rlplay.core.errors import InputError
from rlplay.lab.files import make_folder, state_folder, write_whole


class Record(msgspec.Struct):
    """Its fields have defaults, so that a file of any release can be read."""

    file_prefix: ClassVar[str]  # part of the stored format


R = TypeVar("R", bound=Record)


def _file_name(kind: type[Record], name: str) -> str:
    digest = hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]
    return f"{kind.file_prefix}-{digest}.json"


class ProgressStore:
    """Where nothing can be stored, as for a guest, it lasts as long as the app."""

    def __init__(self) -> None:
        self._unstored: dict[str, bytes] = {}

    @property
    def is_stored(self) -> bool:
        return not self._unstored

    def recall(self, kind: type[R], name: str) -> R:
        file = _file_name(kind, name)
        try:
            data = self._unstored.get(file) or (state_folder() / file).read_bytes()
            return msgspec.json.decode(data, type=kind)
        except (OSError, ValueError):
            return kind()

    def keep(self, name: str, record: Record) -> None:
        file = _file_name(type(record), name)
        self._unstored[file] = data = msgspec.json.encode(record)
        with suppress(InputError):
            make_folder(state_folder())
            write_whole(state_folder() / file, data, overwrite=True)
            del self._unstored[file]
