"""Which of a log's spellings are one state or one action, and which actions a state has."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from rlplay.core.arrays import Ints
from rlplay.core.errors import InputError, printable, quote
from rlplay.lab.files import from_text

SEEN, EXIT = "seen", "exit"
DIRECTIONS = (("north", "east", "south", "west"), ("up", "down", "left", "right"))
_WHOLE_NUMBER = re.compile(r"(-?\d+)\.0+")  # as pandas writes a column that has a gap


def name_key(name: str) -> str:
    """Equal for two spellings of one name."""
    if name.endswith("0") and "." in name and (whole := _WHOLE_NUMBER.fullmatch(name)):
        return whole[1]
    return name.casefold().replace(", ", ",")


def merge_spellings(spellings: Iterable[str], acts: Iterable[bool]) -> tuple[list[str], Ints]:
    """The names, and each spelling's index among them.

    `c` is `C`, unless both act: then they may be two states, or a typing mistake.
    """
    names: list[str] = []
    indexes: dict[str, int] = {}
    merged, acting = [], set[int]()
    for text, does_act in zip(spellings, acts, strict=False):
        name = printable(text).strip().rstrip(",;") or text.strip()
        name = name[1:-1] if len(name) > 2 and name[0] == name[-1] == "'" else name  # a repr
        if not (name := printable(from_text(name)).strip()):
            raise InputError("A state or an action has only invisible characters. Give it a name.")
        index = indexes.setdefault(name_key(name), len(names))
        if index == len(names):
            names.append(name)
        elif does_act and index not in acting:
            names[index] = name
        elif does_act and name != names[index] and name.casefold() == names[index].casefold():
            raise InputError(
                f"The states {quote(names[index])} and {quote(name)} differ only in letter "
                "case. Spell them alike, or rename one."
            )
        if does_act:
            acting.add(index)
        merged.append(index)
    return names, np.array(merged)


def shared_actions(in_log: Sequence[str], listed: Sequence[str]) -> list[str]:
    """The actions of every state that does not take `exit`."""
    keys = set(map(name_key, in_log))
    implied = [name for names in DIRECTIONS if keys.intersection(names) for name in names]
    shared: dict[str, str] = {}
    for name in listed or (*in_log, *implied):
        shared.setdefault(name_key(name), name)
    return [name for key, name in shared.items() if key != EXIT]
