"""One level in the editor: its draft, its undo history, and the file that it belongs to."""

import os
from collections import deque
from contextlib import suppress
from pathlib import Path

from rlplay.core.errors import InputError, printable
from rlplay.editor import kept_drafts
from rlplay.editor.draft import Draft
from rlplay.editor.draft_file import level_of, level_text
from rlplay.editor.kept_drafts import KeptDraft
from rlplay.editor.toml_text import has_comments, is_valid_toml
from rlplay.lab.catalogue import MOST_MEGABYTES, built_in_names
from rlplay.lab.files import check_writable, read_text, unused_name, write_whole, writing
from rlplay.lab.level import Level
from rlplay.lab.level_file import refuse_likely_mistakes

SUFFIX, EDITED, NEW = ".toml", " (edited)", "new-level"
MOST_UNDOS, MOST_UNDO_BYTES = 1000, 200 * 2**20


def read_path(typed: str) -> Path:
    if not typed or typed.endswith(("/", os.sep)):
        raise InputError("Type a name for the file, such as my-level.toml")
    return Path(os.path.expanduser(typed if Path(typed).suffix else typed + SUFFIX))  # noqa: PTH111


class Editing:
    def __init__(self, draft: Draft, name: str = NEW, original: str = "") -> None:
        """`name` is a level's name or path, and `original` the text that was read from there."""
        self.draft, self.name, self.original = draft, name.removesuffix(EDITED), original
        named = name not in (NEW, *built_in_names()) and not name.endswith(EDITED)
        # A saved run may come from elsewhere, and name a file that was never here.
        self.has_file = named and (not original or os.path.lexists(name))
        self.kept_at: Path | None = None
        self._saved: Draft | None = draft
        self._kept: Draft | None = None
        self._redo_stack: list[Draft] = []
        self._undo_stack: deque[Draft] = deque(maxlen=MOST_UNDOS)
        self._stroke: object = None

    @classmethod
    def from_kept(cls, path: Path, kept: KeptDraft) -> "Editing":
        editing = cls(kept.draft, kept.name, kept.original)
        editing.kept_at, editing._kept, editing._saved = path, kept.draft, None
        return editing

    @property
    def path(self) -> Path:
        return Path(self.name)

    @property
    def unsaved(self) -> bool:
        return self.draft is not self._saved

    @property
    def title(self) -> str:
        return " ".join(printable(self.draft.title[:200] or self.path.stem).split())

    def level(self) -> Level:
        return level_of(self.draft, self.name + EDITED if self.unsaved else self.name, self.title)

    def change(self, draft: Draft, stroke: object = None) -> bool:
        """Changes of one `stroke` are undone together. Returns whether anything changed."""
        if draft is self.draft:
            return False
        if stroke is None or stroke is not self._stroke:
            self._undo_stack.append(self.draft)
            while sum(earlier.cells.nbytes for earlier in self._undo_stack) > MOST_UNDO_BYTES:
                self._undo_stack.popleft()
        self.draft, self._stroke = draft, stroke
        self._redo_stack.clear()
        return True

    def undo(self) -> None:
        if not self._undo_stack:
            raise InputError("There is nothing to undo.")
        self._redo_stack.append(self.draft)
        self.draft, self._stroke = self._undo_stack.pop(), None

    def redo(self) -> None:
        if not self._redo_stack:
            raise InputError("There is nothing to redo.")
        self._undo_stack.append(self.draft)
        self.draft, self._stroke = self._redo_stack.pop(), None

    def loss_if_saved(self, path: Path) -> str:
        """What saving there would destroy, if anything. The words follow the file's name."""
        check_writable(path)  # first, so that a guest learns nothing of the host's files
        if not path.exists():
            return ""
        if not (self.has_file and os.path.realpath(path) == os.path.realpath(self.name)):
            return "exists already"
        try:
            text = read_text(path, MOST_MEGABYTES)
        except InputError:
            text = None
        if text != self.original:
            return "has changed on disk"
        if not is_valid_toml(text):
            return "is not TOML"
        return "has comments that would be lost" if has_comments(text) else ""

    def unused_path(self) -> Path:
        """For a file of its own, in the current folder."""
        stem = self.title.lower() if self.name == NEW else self.path.stem
        return unused_name(stem if any(map(str.isalnum, stem)) else NEW, SUFFIX)

    def save(self, path: Path, agreed: bool = False) -> None:
        """`agreed` says that the person has been told what will be lost, and accepts it."""
        level = level_of(self.draft)
        refuse_likely_mistakes(level)  # or the file would not open
        data = level.text.encode()
        if len(data) > MOST_MEGABYTES * 2**20:
            raise InputError(f"The file would be larger than the limit of {MOST_MEGABYTES} MB.")
        if (loss := self.loss_if_saved(path)) and not agreed:
            raise InputError(f"{printable(str(path))} {loss}.")
        with writing(path):
            write_whole(path.resolve() if path.is_symlink() else path, data, path.exists())
        self.name, self.original, self.has_file = str(path), level.text, True
        self._saved, self._stroke = self.draft, None
        self.keep()

    def keep(self) -> None:
        """Store any unsaved work, and only then delete its earlier copy."""
        draft, earlier = self.draft if self.unsaved else None, self.kept_at
        if draft is self._kept:
            return
        name = self.name + EDITED
        with suppress(FileNotFoundError):  # the current folder has been removed
            name = os.path.realpath(self.name) if self.has_file else name
        if name != printable(name):  # a path that is not UTF-8 cannot be stored
            name = printable(self.path.name) + EDITED
        self.kept_at = kept_drafts.keep(KeptDraft(draft, name, self.original)) if draft else None
        self._kept = draft
        if earlier:
            kept_drafts.discard(earlier)

    def exit_message(self) -> str:
        """For the shell, as the app ends. If the work cannot be kept, it is printed."""
        try:
            self.keep()
        except InputError as error:
            lines = map(printable, level_text(self.draft).splitlines())
            return "\n".join([f"{error} This is your unsaved level:", *lines, ""])
        if not (self.kept_at and self.kept_at.exists()):
            return ""
        return f"Unsaved work on {self.title} is kept. To take it up: rlplay edit, then r\n"
