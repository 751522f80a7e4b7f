"""Unsaved drafts. Each has a new file of its own, so that nothing is ever written over one."""

import time
import uuid
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from rlplay.core.errors import InputError
from rlplay.core.options import defaults, read_options
from rlplay.editor.draft import OPTIONS, Draft
from rlplay.lab.files import make_folder, state_folder, write_whole


class KeptDraft(msgspec.Struct):
    draft: Draft
    name: str  # of the level or file that it came from
    original: str  # that file's text
    time: Annotated[float, msgspec.Meta(ge=0, le=1e10)] = msgspec.field(default_factory=time.time)


# This app's drafts. Another copy of the app lists their files too, and may delete them.
_own_drafts: dict[Path, KeptDraft] = {}


def _is_consistent(draft: Draft) -> bool:
    """A damaged file may still be good JSON."""
    cells, arrows = draft.cells, draft.arrows
    return bool(
        cells.dtype.kind == "i"
        and cells.shape[1:] == (len(draft.wind),)
        and 0 <= cells.min() <= cells.max() < len(draft.legend)
        and (arrows is None or (arrows.dtype.kind, arrows.shape) == ("b", (*cells.shape, 4)))
        and draft.options.keys() == {option.name for option in OPTIONS}
        and draft.options == read_options(draft.options, OPTIONS)
    )


def folder() -> Path:
    return state_folder() / "drafts"


def _write(path: Path, kept: KeptDraft) -> None:
    make_folder(path.parent)
    write_whole(path, msgspec.json.encode(kept, enc_hook=np.ndarray.tolist), overwrite=True)


def keep(kept: KeptDraft) -> Path:
    path = folder() / f"{uuid.uuid4().hex}.json"
    _write(path, kept)
    hold(path, kept)
    return path


def hold(path: Path, kept: KeptDraft) -> None:
    """Remember it, so that `restore` can write it again."""
    _own_drafts[path] = kept


def restore(path: Path | None) -> None:
    """Write a draft of this app again, if another copy of the app has deleted it."""
    if path and path in _own_drafts and not path.exists():
        _write(path, _own_drafts[path])


def discard(path: Path) -> None:
    _own_drafts.pop(path, None)
    with suppress(OSError):  # at worst it is offered again
        path.unlink()


def all_kept() -> dict[Path, KeptDraft]:
    """Newest first. A file that cannot be read is left where it is."""
    decoder = msgspec.json.Decoder(KeptDraft, dec_hook=lambda kind, rows: np.array(rows))
    found = {}
    with suppress(OSError, InputError):
        for path in folder().glob("*.json"):
            with suppress(OSError, ValueError):
                kept = decoder.decode(path.read_bytes())
                for name, value in defaults(OPTIONS).items():  # an older release had fewer
                    kept.draft.options.setdefault(name, value)
                if _is_consistent(kept.draft):
                    found[path] = kept
    return dict(sorted(found.items(), key=lambda item: -item[1].time))
