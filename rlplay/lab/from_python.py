"""Makes a level of text or of arrays."""

import textwrap

from rlplay.core.errors import InputError
from rlplay.core.options import GAMMA, MAX_STEPS, defaults
from rlplay.core.world import Ready
from rlplay.lab.catalogue import MOST_MEGABYTES, load
from rlplay.lab.level import Level
from rlplay.lab.level_file import read_level, refuse_likely_mistakes


def from_text(text: str, /, seed: int | None = None, **options: object) -> Level:
    """A level, from anything that a level file may hold. The text may be indented.

    >>> from_text("S . 1", gamma=0.5).options["gamma"]
    0.5
    """
    if not isinstance(text, str):
        raise InputError(
            f"from_text takes text, not a {type(text).__name__}. For a file, use rlplay.load."
        )
    if len(text.encode(errors="replace")) > MOST_MEGABYTES * 2**20:
        raise InputError(f"The text is larger than the limit of {MOST_MEGABYTES} MB.")
    level = read_level(textwrap.dedent(text), "text", "Your level")
    refuse_likely_mistakes(level)
    return load(level, seed, **options)


def from_arrays(
    P: object, R: object, gamma: float = 0.9, *, start: object = None, **options: object
) -> Level:
    """A level, from P[a, s, s'], and R[s, a] or R[a, s, s']. Names are "0", "1" and so on.

    An episode ends in a state that is never left and pays nothing. It starts in any other,
    with equal chance, unless `start` names one or several.
    """
    from rlplay.worlds.arrays import read_arrays  # SciPy is slow to load

    world, usual = Ready(read_arrays(P, R, start)), defaults((GAMMA, MAX_STEPS))
    why = "This run cannot be saved, because its level was given as arrays, not as text or a file."
    level = Level("arrays", "Your arrays", "", world, usual, "q-learning", {}, why_not_saved=why)
    return load(level, None, gamma=gamma, **options)
