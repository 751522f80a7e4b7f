"""Opens a saved run. Nothing in it is ever run or unpickled."""

import io
import math
import stat
import tokenize
import zipfile
import zlib
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray

from rlplay.agents import LEARNERS
from rlplay.agents.dqn import Dqn
from rlplay.core import progress
from rlplay.core.errors import InputError, printable, unknown, within
from rlplay.core.json_state import set_state_from_json
from rlplay.core.state import named_arrays, stateful_parts
from rlplay.core.step import Choice
from rlplay.lab.catalogue import MOST_MEGABYTES, load
from rlplay.lab.files import File, state_folder
from rlplay.lab.gym_level import refuse_import
from rlplay.lab.history import HumanMove, LastStep
from rlplay.lab.level import Level
from rlplay.lab.level_file import read_level
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.saved_checks import can_be_shown, is_sound
from rlplay.lab.saved_names import format_1_name, migrate_network, migrate_updates, stored_name
from rlplay.lab.saving import FORMAT, MOST_JSON_BYTES, SUFFIX, Manifest, SavedStep
from rlplay.lab.session import Session, start
from rlplay.planning.planners import PLANNERS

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


class Outline(msgspec.Struct):
    """What is checked before anything large is decoded."""

    format: int
    level_text: msgspec.Raw = msgspec.Raw()
    played: msgspec.Raw = msgspec.Raw()
    objects: msgspec.Raw = msgspec.Raw()


def _level(manifest: Manifest) -> Level:
    name = printable(manifest.level_name)
    if name.startswith("gym:") and not manifest.level_text:
        refuse_import(name)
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


def _last_step(saved: SavedStep) -> LastStep:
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


def _read_state(run: Run, archive: zipfile.ZipFile, manifest: Manifest) -> None:
    parts = stateful_parts(run.run_state)
    for part, raw in msgspec.json.decode(manifest.objects, type=dict[str, msgspec.Raw]).items():
        if parts[part].compiles and len(raw) > MOST_SMALL_BYTES:
            raise InputError(DAMAGED)
        set_state_from_json(parts[part], msgspec.json.decode(raw, type=dict[str, Any]))
    for path, array in named_arrays(run.run_state).items():
        name = format_1_name(path, run.agent) if manifest.format == 1 else stored_name(path)
        if name and array.size:  # an empty one is for an option that is off, or that came later
            _fill(array, archive, f"{name}.npy")
    if manifest.format == 1:
        run.learner.episode[0] = run.episodes + 1
        migrate_updates(run.learner.log.latest, run.agent)
        migrate_updates(run.learner.log.listed, run.agent)
        if isinstance(run.learner, Dqn):
            migrate_network(run.learner, lambda array, name: _fill(array, archive, f"{name}.npy"))


def _read(archive: zipfile.ZipFile) -> Session:
    methods = {member.compress_type for member in archive.infolist()}
    if methods - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:  # others unpack with no limit
        raise InputError(DAMAGED)
    if archive.getinfo("run.json").file_size > MOST_JSON_BYTES:
        raise InputError(f"Its run.json is past the limit of {MOST_JSON_BYTES >> 20} MB.")
    with archive.open("run.json") as file:
        text = file.read(MOST_JSON_BYTES)
    outline = msgspec.json.decode(text, type=Outline)
    if (version := outline.format) not in (1, FORMAT):
        raise InputError(
            f"It is of format {version}, and this rlplay reads up to {FORMAT}. Upgrade rlplay."
        )
    if (
        len(text) - sum(map(len, (outline.level_text, outline.played, outline.objects)))
        > MOST_SMALL_BYTES
    ):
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
    _read_state(session, archive, manifest)
    if not is_sound(session):
        raise InputError(DAMAGED)
    session.place_walls(session.steps)
    if manifest.last and can_be_shown(last := _last_step(manifest.last), session):
        session.last = last
    session.begin_history(_moves(manifest.played, session.steps))
    return session


def unpack(data: bytes) -> Session:
    """What `pack` made in this process."""
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return _read(archive)


def last_run() -> Path:
    """Where version 0.2.0 kept its one run. It is still read, and never written."""
    return state_folder() / f"last{SUFFIX}"


def open_run(path: File) -> Session:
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
