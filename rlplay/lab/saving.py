"""Writes a run to one file: a zip of `run.json`, and of each array that a step can change."""

import csv
import io
import zipfile
from typing import Annotated, Any

import msgspec
import numpy as np

from rlplay.core.errors import InputError
from rlplay.core.json_state import state_as_json
from rlplay.core.options import Value
from rlplay.core.state import named_arrays, stateful_parts
from rlplay.core.step import Step, Why
from rlplay.lab.catalogue import MOST_MEGABYTES
from rlplay.lab.engine import Engine
from rlplay.lab.files import File, as_text, write_whole
from rlplay.lab.plan import MOST_SWEEPS, Plan
from rlplay.lab.saved_names import stored_name

FORMAT = 2
SUFFIX = ".rlplay"
MOST_JSON_BYTES = 8 * MOST_MEGABYTES * 2**20
MOST_POLICY_BYTES = 2**19  # opening allows twice this for all the options and names

# A LastStep as JSON holds it, with null for a number that is not finite.
SavedStep = tuple[tuple[int, Why, float | None, float | None], Step, bool]


class Manifest(msgspec.Struct):
    format: int
    level_name: str
    level_title: str
    level_text: str
    agent: str
    seed: int
    options: dict[str, int | Value]
    sweeps: Annotated[int, msgspec.Meta(ge=0, le=MOST_SWEEPS)] = 0
    last: SavedStep | None = None
    played: msgspec.Raw = msgspec.Raw(b"[]")
    objects: msgspec.Raw = msgspec.Raw(b"{}")  # the lists and dicts of a learner that has them


def check_can_save(session: Engine | Plan) -> None:
    if (session.learner if isinstance(session, Engine) else session.planner).is_users_code:
        raise InputError("A run of your own agent cannot be saved: a saved run holds no code.")
    options = session.options if isinstance(session, Plan) else session.settings.options
    if len(_as_json(dict(options))) > MOST_POLICY_BYTES:
        raise InputError(
            "This run cannot be saved, because its policy has too many states, or initial has."
        )
    level = session.level if isinstance(session, Plan) else session.settings.level
    if level.why_not_saved:
        raise InputError(level.why_not_saved)


def _as_json(value: Any) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(value))


def pack(session: Engine | Plan, comment: bytes = b"") -> bytes:
    check_can_save(session)
    if isinstance(session, Plan):
        level, agent = session.level, session.planner.name
        options = {option.name: session.options[option.name] for option in session.in_use}
    else:
        level, agent = session.settings.level, session.learner.name
        options = dict(session.settings.options)
    manifest = Manifest(FORMAT, level.name, level.title, level.text, agent, session.seed, options)
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        if isinstance(session, Plan):
            manifest.sweeps = session.steps
        else:
            parts = stateful_parts(session.run_state)
            manifest.objects = _as_json({name: state_as_json(x) for name, x in parts.items()})
            manifest.last, manifest.played = session.last, _as_json(session.played)
            for path, array in named_arrays(session.run_state).items():
                with archive.open(f"{stored_name(path)}.npy", "w", force_zip64=True) as file:
                    np.lib.format.write_array(file, array, allow_pickle=False)
        if len(text := msgspec.json.encode(manifest)) > MOST_JSON_BYTES:
            raise InputError(
                f"The list of your own moves is past the limit of {MOST_JSON_BYTES >> 20} MB, "
                "so a saved file could not be opened."
            )
        archive.writestr("run.json", text)
        archive.comment = comment
    return data.getvalue()


def save(session: Engine | Plan, path: File, overwrite: bool = False) -> None:
    write_whole(path, pack(session), overwrite)


def export_played(run: Engine, path: File, overwrite: bool = False) -> None:
    """The moves that a person made, as a log for `rlplay learn`."""
    if not run.played:
        raise InputError("You have made no moves of your own in this run yet.")
    writer = csv.writer(text := io.StringIO())
    writer.writerow(("episode", "state", "action", "next", "reward", "done"))
    for move in run.played:
        names = map(as_text, (move.state, move.action, move.next))
        writer.writerow((move.episode, *names, repr(move.reward), int(move.done)))
    write_whole(path, text.getvalue().encode("utf-8-sig"), overwrite)
