"""Runs that are kept without being asked for. Each has its own file, so copies do not collide."""

import os
import time
import zipfile
from contextlib import suppress
from io import BytesIO
from pathlib import Path
from typing import NamedTuple
from weakref import WeakKeyDictionary

import msgspec

from rlplay.core.errors import InputError
from rlplay.core.options import Values
from rlplay.lab import saved, saving
from rlplay.lab.files import File, make_folder, state_folder, write_whole
from rlplay.lab.run import Run
from rlplay.lab.session import Session, recipe

MOST_RUNS, MOST_BYTES = 30, 256 * 2**20
MOST_BYTES_IN_MEMORY = 16 * 2**20  # where no file can be written, as for a guest
OWN_AGENT = "A run of your own agent cannot be kept."


class Summary(msgspec.Struct):
    """It is the zip's comment, so a list needs to open no run."""

    title: str = "An earlier run"
    agent: str = ""
    steps: int = 0
    states: int | None = None


class Entry(NamedTuple):
    time_ns: int
    name: str
    size: int
    source: Path | bytes

    def summary(self) -> Summary:
        file = BytesIO(self.source) if isinstance(self.source, bytes) else self.source
        with suppress(OSError, *saved.DAMAGE), zipfile.ZipFile(file) as archive:
            return msgspec.json.decode(archive.comment, type=Summary)
        return Summary()


class _Known(NamedTuple):
    """A session as it was when it was last opened or kept."""

    last: object  # every step replaces this object
    options: Values
    name: str | None  # None: it came from a file that the user named


def is_own(session: Session) -> bool:
    return (session.learner if isinstance(session, Run) else session.planner).is_users_code


def why_not_kept(session: Session) -> str:
    """Empty if it can be kept, or has no step to lose."""
    if not session.steps:
        return ""
    return OWN_AGENT if is_own(session) else session.level.why_not_saved


def _folder() -> Path:
    return state_folder() / "runs"


def _entry(name: str, size: int, source: Path | bytes) -> Entry:
    return Entry(int(name.partition("-")[0]), name, size, source)


def _on_disk() -> list[Entry]:
    found = []
    with suppress(OSError, InputError):
        for path in _folder().glob(f"{'[0-9]' * 19}-*{saving.SUFFIX}"):
            with suppress(OSError):  # another copy has just removed it
                found.append(_entry(path.name, path.stat().st_size, path))
    return found


def _beyond_limits(entries: list[Entry], most_bytes: int, spared: str) -> list[Entry]:
    """The oldest. The one that was just kept stays, whatever its size."""
    entries = sorted(entries, key=lambda e: (e.name == spared, e.time_ns), reverse=True)
    total = 0
    for count, entry in enumerate(entries):
        total += entry.size
        if count and (count == MOST_RUNS or total > most_bytes):
            return entries[count:]
    return []


class RecentRuns:
    """A run that cannot be written stays in memory for as long as this object does."""

    def __init__(self) -> None:
        self.problem = ""  # why the last write failed
        self.any_kept = False
        self._unwritten: dict[str, Entry] = {}
        self._known: WeakKeyDictionary[Session, _Known] = WeakKeyDictionary()

    def entries(self, without: Session | None = None) -> list[Entry]:
        """Newest first."""
        found = {entry.name: entry for entry in _on_disk()} | self._unwritten
        with suppress(OSError, InputError):
            status = (path := saved.last_run()).stat()
            found[path.name] = Entry(status.st_mtime_ns, path.name, status.st_size, path)
        if without and without in self._known:
            found.pop(self._known[without].name or "", None)
        return sorted(found.values(), reverse=True)

    def _note(self, session: Session, name: str | None) -> Session:
        self._known[session] = _Known(session.last, session.options, name)
        return session

    def open(self, entry: Entry) -> Session:
        source = entry.source
        session = saved.unpack(source) if isinstance(source, bytes) else saved.open_run(source)
        return self._note(session, entry.name)

    def resume(self, path: File | None = None) -> Session:
        """That file, or else the newest run."""
        if path is not None:
            return self._note(saved.open_run(path), None)
        if not (entries := self.entries()):
            raise InputError(
                "There is no run to resume yet. Name a saved file, or start one with: rlplay"
            )
        return self.open(entries[0])

    def keep(self, session: Session) -> None:
        """Only a step makes it the newest. It then replaces its own earlier copy."""
        if not session.steps or why_not_kept(session):
            return
        known = self._known.get(session)
        name = f"{time.time_ns():019}-{os.urandom(4).hex()}{saving.SUFFIX}"
        if known and known.last is session.last:
            if not known.name or known.name == saved.last_run().name:
                return
            name = known.name  # another copy may have removed its file
            if known.options == session.options and name in (e.name for e in self.entries()):
                return
        agent, states = recipe(session).agent, len(session.world.action_counts)
        summary = Summary(session.level.title, agent, session.steps, states)
        data = saving.pack(session, msgspec.json.encode(summary))
        self._note(session, name)
        self.any_kept = True
        earlier = known.name if known and known.name != name else None
        self._unwritten.pop(earlier or "", None)
        self._write(_entry(name, len(data), data), earlier)

    def _write(self, entry: Entry, earlier: str | None = None) -> None:
        assert isinstance(entry.source, bytes)
        try:
            make_folder(state_folder())  # a parent would not be made private
            make_folder(_folder())
            write_whole(_folder() / entry.name, entry.source, overwrite=True)
        except InputError as error:
            self.problem, self._unwritten[entry.name] = str(error), entry
            for old in _beyond_limits(
                [*self._unwritten.values()], MOST_BYTES_IN_MEMORY, entry.name
            ):
                del self._unwritten[old.name]
            return
        self._unwritten.pop(entry.name, None)
        with suppress(OSError):
            if earlier:
                (_folder() / earlier).unlink(missing_ok=True)
            for old in _beyond_limits(_on_disk(), MOST_BYTES, entry.name):
                (_folder() / old.name).unlink(missing_ok=True)

    def keep_at_exit(self, *sessions: Session) -> str:
        """Returns a line for the shell, if there is anything to say."""
        for entry in [*self._unwritten.values()]:  # the disk may have room by now
            self._write(entry)
        try:
            for session in sessions:
                self.keep(session)
        except InputError as error:
            return f"The run could not be kept. {error}"
        if self._unwritten:
            return f"The run could not be kept. {self.problem}"
        if why := next(filter(None, map(why_not_kept, sessions)), ""):
            return why
        return "To resume your last run: rlplay open" if self.any_kept else ""


def open_or_resume(path: File | None = None) -> Session:
    """Continue a saved run exactly. With no path, the newest of the recent runs."""
    return RecentRuns().resume() if path is None else saved.open_run(path)
