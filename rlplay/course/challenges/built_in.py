"""The built-in challenges. Each draws its world from a seed, as the keys of a level file."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import Any, NamedTuple

import numpy as np
import rtoml
from numpy.typing import NDArray

from rlplay.core.rng import Rng, stream
from rlplay.course.chance import between, pick, shuffled
from rlplay.lab.level import Level
from rlplay.lab.level_file import read_level
from rlplay.worlds.maze_generator import generate_maze

Keys = dict[str, Any]
Draw = Callable[[Rng], Keys]
Cells = NDArray[np.str_]
USUAL_TARGET = 60


class ChallengeSpec(NamedTuple):
    name: str
    title: str
    about: str  # all that the player is told
    episodes: int
    draw: Draw
    target: int  # on a grid, the score for three stars: tests/explorer.py often reaches it
    seed: int | None = None  # if it is the same for every player

    def level(self, seed: int) -> Level:
        """Worlds are drawn until one is worth playing: the best return must be positive."""
        rng = stream(seed, self.name)
        while True:
            keys = {"title": self.title, "about": self.about, **self.draw(rng)}
            level = read_level(rtoml.dumps(keys, pretty=True), self.name, self.title)
            if (level.best_return or 0) > 0:
                return level


CHALLENGES: list[ChallengeSpec] = []  # in the order of this file, from easy to hard


def daily() -> ChallengeSpec:
    """The date chooses the challenge and its world. Each day has its own stars."""
    day = date.today()
    spec = CHALLENGES[day.toordinal() % len(CHALLENGES)]
    title, seed = f"Daily: {spec.title}", int(f"{day:%Y%m%d}")
    return spec._replace(name=f"daily-{day}", title=title, seed=seed)


def _challenge(
    name: str, title: str, episodes: int, target: int = USUAL_TARGET
) -> Callable[[Draw], Draw]:
    """Adds a challenge to the list. The function's docstring is what the player is told."""

    def add(draw: Draw) -> Draw:
        about = " ".join((draw.__doc__ or "").split())
        CHALLENGES.append(ChallengeSpec(name, title, about, episodes, draw, target))
        return draw

    return add


def _bandit(names: str, arms: Sequence[Keys], c: float, rng: Rng) -> Keys:
    placed = dict(zip(names.split(), shuffled(rng, arms), strict=True))
    return {"kind": "bandit", "arms": placed, "agent": {"name": "ucb", "c": c}}


@_challenge("two-stalls", "Two tea stalls", episodes=15)
def _tea_stalls(rng: Rng) -> Keys:
    """One stall makes better tea than the other, but every cup is different. Find the better
    stall, and buy most of your cups there."""
    poorer = between(rng, 3, 6)
    arms = [{"mean": mean, "sd": 1.5} for mean in (poorer, poorer + 2)]
    return _bandit("gate canteen", arms, 3, rng)


@_challenge("food-court", "The food court", episodes=20)
def _food_court(rng: Rng) -> Keys:
    """You buy twenty lunches from five stalls. Find the best stall. Even a good stall sometimes
    makes a bad lunch."""
    best = between(rng, 6, 9)
    arms = [{"mean": best - behind, "sd": 1.5} for behind in (0, 1.5, 2, 3, 4)]
    return _bandit("dosa momos chaat thali rolls", arms, 2, rng)


@_challenge("clinic", "The clinic", episodes=30)
def _clinic(rng: Rng) -> Keys:
    """You have three treatments and thirty patients. A patient is cured (1) or not (0). Cure as
    many as you can."""
    best = between(rng, 70, 85)
    arms = [{"bernoulli": (best - behind) / 100} for behind in (0, 30, 45)]
    return _bandit("rest pills herbs", arms, 0.5, rng)


def _grid(cells: Cells, max_steps: int, **keys: Any) -> Keys:
    rows = "".join(" ".join(f"{cell:>3}" for cell in row) + "\n" for row in cells)
    rules = {"gamma": 1, "living_reward": -1, "exits": "entry", "max_steps": max_steps}
    return {**rules, "map": rows, **keys}


def _filled(height: int, width: int, cell: str = ".") -> Cells:
    return np.full((height, width), cell, "U4")


def _scatter(cells: Cells, things: Sequence[object], rng: Rng) -> None:
    floor = shuffled(rng, np.argwhere(cells == ".").tolist())
    for (y, x), thing in zip(floor, things, strict=False):
        cells[y, x] = str(thing)


@_challenge("three-doors", "Three doors", episodes=8)
def _three_doors(rng: Rng) -> Keys:
    """Corridors lead west, north and east. Each has a prize at its end, and the prizes differ.
    Every step costs 1."""
    cells = _filled(4, 9, "#")
    west, north, east = (between(rng, 2, most) for most in (4, 3, 4))
    cells[3, 4 - west : 5 + east] = cells[3 - north :, 4] = "."
    prizes = shuffled(rng, (between(rng, *span) for span in ((5, 8), (10, 14), (18, 26))))
    cells[3, 4 - west], cells[3 - north, 4], cells[3, 4 + east] = map(str, prizes)
    cells[3, 4] = "S"
    return _grid(cells, 10)


@_challenge("treasure-room", "The treasure room", episodes=8, target=80)
def _treasure_room(rng: Rng) -> Keys:
    """A dark room has a small prize, a large prize and a trap. Each of them ends the episode.
    Every step costs 1."""
    cells = _filled(4, 5)
    cells[3, 0] = "S"
    _scatter(cells[:2], [between(rng, 25, 40), -10], rng)
    _scatter(cells[:, 1:], [between(rng, 6, 12), "#", "#"], rng)
    return _grid(cells, 15)


@_challenge("marsh", "The marsh", episodes=8)
def _marsh(rng: Rng) -> Keys:
    """The goal is straight to the east, but there is mud on the way. A step on dry ground costs 1,
    and a step out of mud costs 10. Find a dry route."""
    cells = _filled(5, 6)
    cells[2] = "S", "~", "~", "~", "~", "40"
    cells[2, pick(rng, (1, 4))] = "."
    dry = pick(rng, (0, 1, 3, 4))  # one row has no mud
    for row in (0, 1, 3, 4):
        _scatter(cells[row : row + 1, 1:5], "" if row == dry else "~~", rng)
    return _grid(cells, 25, tiles={"~": {"reward": -10}})


@_challenge("thin-ice", "Thin ice", episodes=8, target=75)
def _thin_ice(rng: Rng) -> Keys:
    """The goal is in the opposite corner. There are holes in the ice, and sometimes you slip to
    one side. Every step costs 1."""
    cells = _filled(4, 5)
    cells[0, 0], cells[3, 4] = "S", "50"
    _scatter(cells[:, 1:4], [-10] * 3, rng)
    return _grid(cells, 25, noise=0.2)


@_challenge("cliff-path", "The cliff path", episodes=8, target=85)
def _cliff_path(rng: Rng) -> Keys:
    """The goal is straight to the east, behind a cliff. You may slip, and you are not told how
    often. A route near the cliff is shorter, but you may fall."""
    cells = _filled(4, 6)
    cells[3], cells[3, 0], cells[3, 5] = "C", "S", "50"
    _scatter(cells[:2, 1:5], "C#", rng)
    return _grid(cells, 30, noise=pick(rng, (0.05, 0.2, 0.35)), tiles={"C": {"cliff": -5}})


def _maze(loops: float, rng: Rng) -> Cells:
    cells: Cells = np.where(generate_maze(5, 9, rng, loops), "#", ".").astype("U4")
    cells[2 * rng.below(3), 0] = "S"
    return cells


@_challenge("labyrinth", "The labyrinth", episodes=6, target=85)
def _labyrinth(rng: Rng) -> Keys:
    """There are two exits, and the one far to the east pays much more. Every step costs 1, even a
    step into a wall."""
    cells = _maze(0.3, rng)
    _scatter(cells[:, 2:5], [between(rng, 12, 18)], rng)
    _scatter(cells[:, 7:], [between(rng, 50, 70)], rng)
    return _grid(cells, 30)


@_challenge("windy-maze", "The windy maze", episodes=6, target=80)
def _windy_maze(rng: Rng) -> Keys:
    """The goal is on the east side. In some columns, wind pushes you north. Sometimes you slip,
    and there is one trap. Every step costs 1."""
    cells, wind = _maze(0.7, rng), [0] * 9
    for column in shuffled(rng, range(2, 7))[:3]:
        wind[column] = 1
    cells[2 * between(rng, 1, 2), 8] = "60"
    _scatter(cells[:, 3:8], [-15], rng)
    return _grid(cells, 35, noise=0.1, wind=wind)
