"""A run in one file: a zip of `run.json`, and of each array that a step can change.

Nothing in it is ever run or unpickled.
"""

import csv
import io
import math
import stat
import tokenize
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from rlplay.agents import LEARNERS
from rlplay.core import progress
from rlplay.core.arrays import named_memory
from rlplay.core.errors import InputError, printable, unknown, within
from rlplay.core.options import Value
from rlplay.core.step import Choice, Step, Why
from rlplay.lab.catalogue import MOST_MEGABYTES, load
from rlplay.lab.files import File, as_text, state_folder, write_whole
from rlplay.lab.history import HumanMove, LastStep
from rlplay.lab.level import Level
from rlplay.lab.level_file import read_level
from rlplay.lab.plan import MOST_SWEEPS, Plan
from rlplay.lab.run import Run
from rlplay.lab.saved_checks import can_be_shown, is_sound
from rlplay.lab.session import Session, recipe, start
from rlplay.planning.planners import PLANNERS

FORMAT = 1
STORED_NAMES = {"stats.": "ledger.", "state_index": "census", "action_counts": "choices"}
SUFFIX = ".rlplay"
LAST_RUN = f"last{SUFFIX}"
MOST_JSON_BYTES = 8 * MOST_MEGABYTES * 2**20
MOST_SMALL_BYTES = 2**20  # of run.json, without its level and its moves
LONGEST_CLEANED_NAME = 200
DAMAGED = "This is not a saved run, or it is damaged. For a level file, use: rlplay play"
# What zipfile, msgspec and NumPy raise on bytes that they cannot make sense of.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    msgspec.DecodeError,
    tokenize.TokenError,
    ArithmeticError,
    EOFError,
    LookupError,
    RuntimeError,
    SyntaxError,
    TypeError,
    ValueError,
)


# A Moment as JSON holds it, with null for a number that is not finite.
SavedMoment = tuple[tuple[int, Why, float | None, float | None], Step, bool]


class Outline(msgspec.Struct):
    """What is checked before anything large is decoded."""

    format: int
    level_text: msgspec.Raw = msgspec.Raw()
    played: msgspec.Raw = msgspec.Raw()


class Manifest(msgspec.Struct):
    format: int
    level_name: str
    level_title: str
    level_text: str
    agent: str
    seed: int
    options: dict[str, int | Value]
    sweeps: Annotated[int, msgspec.Meta(ge=0, le=MOST_SWEEPS)] = 0
    last: SavedMoment | None = None
    played: msgspec.Raw = msgspec.Raw(b"[]")


def _stored(name: str) -> str:
    for now, stored in STORED_NAMES.items():
        name = name.replace(now, stored)
    return f"{name}.npy"


def check_can_save(session: Session) -> None:
    if isinstance(session, Run) and session.settings.learner.own:
        raise InputError("A run of your own agent cannot be saved: a saved run holds no code.")


def pack(session: Session, comment: bytes = b"") -> bytes:
    check_can_save(session)
    level, agent, seed, options = recipe(session)
    manifest = Manifest(FORMAT, level.name, level.title, level.text, agent, seed, dict(options))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if isinstance(session, Plan):
            manifest.sweeps = session.steps
        else:
            manifest.last = session.last
            manifest.played = msgspec.Raw(msgspec.json.encode(session.played))
            for name, array in named_memory(session.run_state):
                with archive.open(_stored(name), "w", force_zip64=True) as file:
                    np.lib.format.write_array(file, array, allow_pickle=False)
        if len(text := msgspec.json.encode(manifest)) > MOST_JSON_BYTES:
            raise InputError(
                f"The list of your own moves is past the limit of {MOST_JSON_BYTES >> 20} MB, "
                "so a saved file could not be opened."
            )
        archive.writestr("run.json", text)
        archive.comment = comment
    return data.getvalue()


def save(session: Session, path: File, overwrite: bool = False) -> None:
    write_whole(path, pack(session), overwrite)


def _level(manifest: Manifest) -> Level:
    name = printable(manifest.level_name)
    if name.startswith("gym:") and not manifest.level_text:
        return load(name)
    if len(manifest.level_text) > MOST_MEGABYTES * 2**20:
        raise InputError(f"Its level is larger than the limit of {MOST_MEGABYTES} MB.")
    return read_level(manifest.level_text, name, manifest.level_title)


def _fill(array: NDArray[Any], archive: zipfile.ZipFile, name: str) -> None:
    """The header is checked first, so a false one cannot ask for all the memory there is."""
    with archive.open(name) as file:
        np.lib.format.read_magic(file)
        shape, transposed, kind = np.lib.format.read_array_header_1_0(file)
        if (shape, transposed, kind.newbyteorder("=")) != (array.shape, False, array.dtype):
            raise ValueError(f"{name} has the wrong shape")
        array[...] = np.frombuffer(file.read(array.nbytes + 1), kind).reshape(shape)


def _moment(saved: SavedMoment) -> LastStep:
    (a, why, q, number), step, ended = saved
    q = math.nan if q is None else q
    number = math.inf if number is None else number  # UCB's bonus for an untried action
    return LastStep(Choice(a, why, q, number), step, ended)


def _moves(text: msgspec.Raw, steps: int) -> list[HumanMove]:
    """Each is checked as it is decoded, so a false list is refused before it fills the memory."""
    moves: list[HumanMove] = []

    @cache  # so that moves share their names
    def plain(name: str) -> str:
        return name if name.isprintable() else printable(name[:LONGEST_CLEANED_NAME])

    class Move(msgspec.Struct, array_like=True, gc=False):
        step: int
        episode: int
        state: str
        action: str
        next: str
        reward: float
        done: bool

        def __post_init__(self) -> None:
            if not (moves[-1].step if moves else -1) < self.step < steps:
                raise ValueError("each move is a step of the run, and they come in order")
            self.state, self.action = plain(self.state), plain(self.action)
            self.next = plain(self.next)
            moves.append(HumanMove._make(msgspec.structs.astuple(self)))

    msgspec.json.decode(text, type=list[Move])
    return moves


def _repeat_sweeps(plan: Plan, sweeps: int) -> None:
    """The app makes no sweep once a plan has finished, so neither does this."""
    while plan.steps < sweeps and not plan.finished:
        progress.report(f"Sweep {plan.steps + 1:,}", plan.steps / sweeps)
        plan.step()


def _read(archive: zipfile.ZipFile) -> Session:
    methods = {member.compress_type for member in archive.infolist()}
    if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:  # others unpack with no limit
        raise InputError(DAMAGED)
    if archive.getinfo("run.json").file_size > MOST_JSON_BYTES:
        raise InputError(f"Its run.json is past the limit of {MOST_JSON_BYTES >> 20} MB.")
    with archive.open("run.json") as file:
        text = file.read(MOST_JSON_BYTES)
    outline = msgspec.json.decode(text, type=Outline)
    if (version := outline.format) != FORMAT:
        raise InputError(
            f"It is of format {version}, and this rlplay reads {FORMAT}. Upgrade rlplay."
        )
    if len(text) - len(outline.level_text) - len(outline.played) > MOST_SMALL_BYTES:
        raise InputError(
            f"Its options and names are past the limit of {MOST_SMALL_BYTES >> 20} MB."
        )
    manifest = msgspec.json.decode(text, type=Manifest)
    if manifest.agent not in LEARNERS and manifest.agent not in PLANNERS:  # so never a .py file
        raise unknown("agent", manifest.agent, LEARNERS)
    session = start(_level(manifest), manifest.agent, manifest.seed, manifest.options)
    if isinstance(session, Plan):
        _repeat_sweeps(session, manifest.sweeps)
        return session
    for name, array in named_memory(session.run_state):
        _fill(array, archive, _stored(name))
    if not is_sound(session):
        raise InputError(DAMAGED)
    if manifest.last and can_be_shown(last := _moment(manifest.last), session):
        session.last = last
    session.begin_history(_moves(manifest.played, session.steps))
    return session


def unpack(data: bytes) -> Session:
    """What `pack` made in this process."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return _read(archive)


def last_run() -> Path:
    """Where version 0.2.0 kept its one run. It is still read, and never written."""
    return state_folder() / LAST_RUN


def open_run(path: File | None = None) -> Session:
    """Continue a saved run exactly. With no path, the newest of the recent runs."""
    if path is None:
        from rlplay.lab.recent import RecentRuns

        return RecentRuns().resume()
    file = Path(path)
    with within(file):
        try:
            if not stat.S_ISREG(file.stat().st_mode):  # a zip is read from its end
                raise InputError("This is a folder or a stream. Name the saved run's own file.")
            with zipfile.ZipFile(file) as archive:
                return _read(archive)
        except InputError:
            raise
        except OSError as error:
            problem = error.strerror or "it is damaged"
            raise InputError(f"Cannot read the file: {problem}.") from None
        except DAMAGE:
            raise InputError(DAMAGED) from None


def export_played(run: Run, path: File, overwrite: bool = False) -> None:
    """The moves that a person made, as a log for `rlplay learn`."""
    if not run.played:
        raise InputError("You have made no moves of your own in this run yet.")
    writer = csv.writer(text := io.StringIO())
    writer.writerow(("episode", "state", "action", "next", "reward", "done"))
    for move in run.played:
        names = map(as_text, (move.state, move.action, move.next))
        writer.writerow((move.episode, *names, repr(move.reward), int(move.done)))
    write_whole(path, text.getvalue().encode("utf-8-sig"), overwrite)
