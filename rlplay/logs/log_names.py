"""Which of a log's spellings are one state, or one action."""

import re
from collections.abc import Iterable

import numpy as np

from rlplay.core.arrays import Ints
from rlplay.core.errors import InputError, printable, quote
from rlplay.lab.files import from_text

_WHOLE = re.compile(r"(-?\d+)\.0+")  # as pandas writes a column that has a gap


def name_key(name: str) -> str:
    """Equal for two spellings of one name."""
    if name.endswith("0") and "." in name and (whole := _WHOLE.fullmatch(name)):
        return whole[1]
    return name.casefold().replace(", ", ",")


def merge_spellings(spellings: Iterable[str], acts: Iterable[bool]) -> tuple[list[str], Ints]:
    """The names, and each spelling's place among them.

    `c` is `C`, unless both act: then they may be two states, or a slip of the hand.
    """
    names: list[str] = []
    places: dict[str, int] = {}
    merged, acting = [], set[int]()
    for text, does_act in zip(spellings, acts, strict=False):
        name = printable(text).strip().rstrip(",;") or text.strip()
        name = name[1:-1] if len(name) > 2 and name[0] == name[-1] == "'" else name  # Python's
        if not (name := printable(from_text(name)).strip()):
            raise InputError("A state or an action has only invisible characters. Give it a name.")
        place = places.setdefault(name_key(name), len(names))
        if place == len(names):
            names.append(name)
        elif does_act and place not in acting:
            names[place] = name
        elif does_act and name != names[place] and name.casefold() == names[place].casefold():
            raise InputError(
                f"The states {quote(names[place])} and {quote(name)} differ only in letter "
                "case. Spell them alike, or rename one."
            )
        if does_act:
            acting.add(place)
        merged.append(place)
    return names, np.array(merged)
