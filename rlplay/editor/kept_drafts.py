"""Unsaved drafts. Each has a new file of its own, so that nothing is ever written over one."""

import time
import uuid
from contextlib import suppress
from pathlib import Path

import msgspec
import numpy as np

from rlplay.core.errors import InputError
from rlplay.editor.draft import Draft
from rlplay.lab.files import make_folder, state_folder, write_whole


class Kept(msgspec.Struct):
    draft: Draft
    name: str  # of the level or file that it came from
    original: str  # that file's text
    time: float = msgspec.field(default_factory=time.time)


def folder() -> Path:
    return state_folder() / "drafts"


def keep(kept: Kept) -> Path:
    make_folder(folder())
    path = folder() / f"{uuid.uuid4().hex}.json"
    write_whole(path, msgspec.json.encode(kept, enc_hook=np.ndarray.tolist), overwrite=True)
    return path


def discard(path: Path) -> None:
    with suppress(OSError):  # at worst it is offered again
        path.unlink()


def all_kept() -> dict[Path, Kept]:
    """Newest first. A file that cannot be read is left where it is."""
    decoder = msgspec.json.Decoder(Kept, dec_hook=lambda kind, rows: np.array(rows))
    found = {}
    with suppress(OSError, InputError):
        for path in folder().glob("*.json"):
            with suppress(OSError, ValueError):
                found[path] = decoder.decode(path.read_bytes())
    return dict(sorted(found.items(), key=lambda item: -item[1].time))
