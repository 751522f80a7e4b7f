"""Small random levels with simple numbers."""

from collections.abc import Sequence

import rtoml

from rlplay.core.rng import Rng
from rlplay.course.chance import pick, shuffled
from rlplay.lab.level import Level
from rlplay.lab.level_file import read_level

# With whole values and rewards, these keep every update exact to three decimal places.
ALPHAS = (0.1, 0.2, 0.4, 0.5, 0.6, 0.8)
GAMMAS = (0.5, 0.8, 0.9, 0.9, 1.0)
CHANCES = (0.1, 0.2, 0.25, 0.3, 0.4, 0.5, 0.6, 0.7, 0.75, 0.8, 0.9)
VALUES = (*range(-5, 0), *range(1, 10))
REWARDS = (-4, -3, -2, -1, 1, 2, 3, 4, 5, 6)
COSTS, PRIZES, PENALTIES = (-1, -2, -3), (5, 8, 10), (-5, -10)
# Three states, a terminal one, and two actions.
THEMES = (
    (("low", "mid", "high"), "flat", ("wait", "work")),
    (("home", "road", "town"), "lost", ("walk", "ride")),
    (("calm", "windy", "rough"), "port", ("tack", "sail")),
)


def quiz_level(**keys: object) -> Level:
    return read_level(rtoml.dumps(keys), "quiz", "Quiz")


def _grid(rng: Rng, cells: Sequence[object], **keys: object) -> Level:
    """Two rows of three, which is what a small terminal can show with every Q."""
    rows = "\n".join(" ".join(map(str, cells[at : at + 3])) for at in (0, 3))
    return quiz_level(map=rows, exits="entry", living_reward=pick(rng, COSTS), **keys)


def room(rng: Rng) -> Level:
    """One exit, and the start anywhere else."""
    cells = shuffled(rng, ["S", pick(rng, PRIZES), *"...."])
    return _grid(rng, cells, gamma=pick(rng, GAMMAS))


def slippery_lanes(rng: Rng) -> Level:
    """The policy heads east, and slips decide which exit it meets."""
    top, bottom = shuffled(rng, [pick(rng, PRIZES), pick(rng, PENALTIES)])
    cells = ["S", ".", top, "S", ".", bottom]
    return _grid(rng, cells, policy="> > .\n> > .", noise=0.3, gamma=pick(rng, (0.5, 1.0)))


def chain(rng: Rng, gamma: float, spread: Sequence[int] = (0,)) -> Level:
    """Each action has two outcomes, each of which pays its mean plus any one of `spread`."""
    states, end, actions = pick(rng, THEMES)
    reached = [*states, end] if rng.below(2) else states
    rows = []
    for s in states:
        for a in actions:
            chance = pick(rng, CHANCES)
            ways = sorted(shuffled(rng, reached)[:2], key=reached.index)
            for s2, p in zip(ways, (chance, 1 - chance), strict=True):
                mean = pick(rng, REWARDS)
                rows += [[s, a, s2, p / len(spread), mean + extra] for extra in spread]
    return quiz_level(kind="table", gamma=gamma, start=pick(rng, states), transitions=rows)
