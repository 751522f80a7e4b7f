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
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from rlplay.agents import LEARNERS
from rlplay.core.arrays import named_memory
from rlplay.core.errors import InputError, printable, unknown, within
from rlplay.core.options import Value
from rlplay.core.step import Choice, Step, Why
from rlplay.lab.catalogue import MOST_MEGABYTES, load
from rlplay.lab.files import File, as_text, make_folder, state_folder, write_whole
from rlplay.lab.history import Moment, Played
from rlplay.lab.level import Level
from rlplay.lab.level_file import read_level
from rlplay.lab.plan import MOST_SWEEPS, Plan
from rlplay.lab.run import Run
from rlplay.lab.saved_checks import can_be_told, is_sound
from rlplay.lab.session import Session, recipe, start
from rlplay.planning.planners import PLANNERS

FORMAT = 1
SUFFIX = ".rlplay"
MOST_JSON_BYTES = 8 * MOST_MEGABYTES * 2**20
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


class Version(msgspec.Struct):
    format: int


class Manifest(msgspec.Struct):
    format: int
    level_name: str
    level_title: str
    level_text: str
    agent: str
    seed: int
    options: dict[str, int | Value]
    sweeps: Annotated[int, msgspec.Meta(ge=0, le=10 * MOST_SWEEPS)] = 0
    last: SavedMoment | None = None
    played: list[Played] = []


def save(session: Session, path: File, overwrite: bool = False) -> None:
    level, agent, seed, options = recipe(session)
    manifest = Manifest(FORMAT, level.name, level.title, level.text, agent, seed, dict(options))
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if isinstance(session, Plan):
            manifest.sweeps = session.steps
        elif session.settings.learner.own:
            raise InputError("A run of your own agent cannot be saved: a saved run holds no code.")
        else:
            manifest.last, manifest.played = session.last, session.played
            for name, array in named_memory(session.rig):
                with archive.open(f"{name}.npy", "w", force_zip64=True) as file:
                    np.lib.format.write_array(file, array, allow_pickle=False)
        archive.writestr("run.json", msgspec.json.encode(manifest))
    write_whole(path, data.getvalue(), overwrite)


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


def _moment(saved: SavedMoment) -> Moment:
    (a, why, q, number), step, ended = saved
    q = math.nan if q is None else q
    number = math.inf if number is None else number  # UCB's bonus for an untried action
    return Moment(Choice(a, why, q, number), step, ended)


def _plain(move: Played) -> Played:
    state, action, after = map(printable, (move.state, move.action, move.next))
    return move._replace(state=state, action=action, next=after)


def _read(archive: zipfile.ZipFile) -> Session:
    methods = {member.compress_type for member in archive.infolist()}
    if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:  # others unpack with no limit
        raise InputError(DAMAGED)
    if archive.getinfo("run.json").file_size > MOST_JSON_BYTES:
        raise InputError(f"Its run.json is past the limit of {MOST_JSON_BYTES >> 20} MB.")
    with archive.open("run.json") as file:
        text = file.read(MOST_JSON_BYTES)
    if (version := msgspec.json.decode(text, type=Version).format) != FORMAT:
        raise InputError(
            f"It is of format {version}, and this rlplay reads {FORMAT}. Upgrade rlplay."
        )
    manifest = msgspec.json.decode(text, type=Manifest)
    if manifest.agent not in LEARNERS and manifest.agent not in PLANNERS:  # so never a .py file
        raise unknown("agent", manifest.agent, LEARNERS)
    session = start(_level(manifest), manifest.agent, manifest.seed, manifest.options)
    if isinstance(session, Plan):
        session.advance(manifest.sweeps)
        return session
    for name, array in named_memory(session.rig):
        _fill(array, archive, f"{name}.npy")
    if not is_sound(session):
        raise InputError(DAMAGED)
    if manifest.last and can_be_told(last := _moment(manifest.last), session):
        session.last = last
    session.begin_history(map(_plain, manifest.played))
    return session


def last_run() -> Path:
    """Where the app keeps its run when it closes."""
    return state_folder() / f"last{SUFFIX}"


def keep_as_last(session: Session) -> None:
    make_folder(state_folder())
    save(session, last_run(), overwrite=True)


def open_run(path: File | None = None) -> Session:
    """Continue a saved run exactly. With no path, the one that the app last closed on."""
    if path is None and not last_run().exists():
        raise InputError(
            "There is no run to resume yet. Name a saved file, or start one with: rlplay"
        )
    file = last_run() if path is None else Path(path)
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
