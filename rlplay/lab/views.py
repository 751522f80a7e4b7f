"""The ways of looking at a world: which numbers go on each state, on screen and in a figure."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from rlplay.agents.linear import Linear
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.mdp import best_actions, outcomes
from rlplay.core.numbers import fit, short
from rlplay.core.picture import Drawing, Point
from rlplay.core.readout import Readout, Scale
from rlplay.core.world import World
from rlplay.lab.level import Level
from rlplay.lab.route import Viewed, likeliest_route
from rlplay.lab.run import Run
from rlplay.lab.run_stats import RETURN
from rlplay.planning.optimum import evaluate

DRAWING = "scene"  # the view that shows a world's drawing
WITH_ARROWS = ("q", "probabilities", "values", "policy", "error", "paid")
LABELS = {"q": "Q-values", "q1": "Q₁", "q2": "Q₂"}
MODEL_HEADS = ("state", "action", "to", "seen", "T̂", "T", "R̂", "R")


def _linear(session: Viewed) -> Linear | None:
    return session.linear if isinstance(session, Run) else None


def views_of(session: Viewed, focus: int, extra: Sequence[str] = ()) -> list[str]:
    """`extra` names the views that are not maps of the world."""
    world, readouts = session.world, session.readouts
    if world.views:
        names = [name for name in world.views if name != "visits" or name in readouts]
        if world.drawing(focus, None, 0.0):
            names = [DRAWING, *(name for name in names if name != "state")]
        picture = world.picture(focus)
        if (
            _linear(session)
            and isinstance(picture, Point)
            and picture.map is not None
            and picture.lit
        ):
            names.append("tiles")
        return [*names, *extra]
    names = list(readouts)
    names.insert(names.index("values") + 1, "policy")
    if isinstance(session, Run) and session.learner.seen_outcomes(focus, 0) is not None:
        names.append("model")
    if _linear(session):
        names.append("alike")
    return [*names, *extra, "error"]


def label(view: str) -> str:
    return LABELS.get(view, view)


def show(x: float, scale: Scale, width: int) -> str:
    if scale is Scale.COUNT:
        return fit(x, width, 0, sign=False)
    return fit(x, width, 2 if abs(x) < 100 else 0, sign=scale is Scale.SIGNED)


def signed(x: float, digits: int = 3) -> str:
    return f"+{short(x, digits)}" if x > 0 else short(x, digits)


def _round_up(x: float) -> float:
    """To a round number, so that colours do not shift with every step."""
    if x < 1e-9:
        return 1.0
    unit = 10.0 ** math.floor(math.log10(x))
    return next(unit * m for m in (1, 1.5, 2, 3, 5, 10, 20) if unit * m >= x * (1 - 1e-6))


@dataclass(frozen=True)
class Shown:
    """One view of some states. Arrays follow the order of those states."""

    view: str
    scale: Scale
    about: str
    by_state: Floats
    by_action: Floats | None
    arrows: Bools | None
    right: Bools | None  # the true best actions, where wrong ones are to be marked
    true: Floats | None  # where the truth is shown beside the estimate
    limit: float
    route: list[int]  # the states that the greedy policy most likely passes through
    floor: float = 0.0  # where the colours start, if all the numbers are well above 0

    @cached_property
    def wrong(self) -> Bools:
        if self.right is None or self.arrows is None:
            return np.zeros(len(self.by_state), bool)
        return np.asarray((self.arrows & ~self.right).any(axis=1))


class MapPolicy(NamedTuple):
    """States may have different actions, so these are listed by name."""

    symbols: list[str]
    best: Bools  # [state, symbol]
    is_chosen: Bools  # False for a state with several actions that all tie

    @property
    def only_best(self) -> Ints:
        """For each state, its one best action, or -1."""
        return np.where(self.best.sum(axis=1) == 1, self.best.argmax(axis=1), -1)


@lru_cache(8)
def _action_places(world: World, states: tuple[int, ...]) -> tuple[list[str], Ints]:
    """The symbols of all actions, and where each [state, action] is among them."""
    own = [[world.symbol(s, a) for a in range(world.action_counts[s])] for s in states]
    symbols = list(dict.fromkeys(symbol for row in own for symbol in row))
    if all(symbol.lstrip("-").isdecimal() for symbol in symbols):
        symbols.sort(key=int)
    places = np.zeros((len(states), world.width), np.int64)
    for place, row in zip(places, own, strict=True):
        place[: len(row)] = list(map(symbols.index, row))
    return symbols, places


def map_policy(world: World, states: Ints, shown: Shown) -> MapPolicy:
    assert shown.arrows is not None
    symbols, places = _action_places(world, tuple(states.ravel().tolist()))
    best, (rows, actions) = np.zeros((len(places), len(symbols)), bool), shown.arrows.nonzero()
    best[rows, places[rows, actions]] = True
    counts = world.action_counts[states.ravel()]
    return MapPolicy(symbols, best, (best.sum(axis=1) < counts) | (counts == 1))


class Truth(NamedTuple):
    v: Floats
    q: Floats
    best: Bools | None  # None if a fixed policy is evaluated


def find_truth(level: Level, policy: str | None) -> Truth:
    if policy:
        v = evaluate(level.model, level.policy(policy)).v
        return Truth(v, level.model.q(v), None)
    return Truth(level.optimum.v, level.optimal_q, best_actions(level.optimal_q))


def _route(session: Viewed) -> list[int]:
    """With the state that its last move leads to, so that the line reaches the goal."""
    if not (route := likeliest_route(session)):
        return []
    mdp, a = session.world.mdp, int(session.greedy(np.array(route[-1:])).argmax())
    return [*route, mdp.to.item(max(outcomes(mdp, route[-1], a), key=mdp.prob.item))]


def read_view(
    session: Viewed,
    view: str,
    states: Ints,
    focus: int,
    true_v: Floats | None = None,
    best: Bools | None = None,
    with_policy: bool = True,
) -> Shown:
    """The error view needs the truth. The values view shows `true_v`, if it is given."""
    readouts, fixed_policy = session.readouts, session.options.get("policy")
    readout = readouts.get(view, readouts["values"])
    right = true = None
    if view == "error":
        v, right, estimate = true_v, best, readout
        assert v is not None, "the caller waits for the truth"
        readout = Readout("error", "V - true V", Scale.SIGNED, lambda s: estimate.read(s) - v[s])
    elif view == "alike" and (linear := _linear(session)):
        about = f"1: looks just like {session.world.name(focus)}"
        readout = Readout("", about, Scale.COUNT, lambda s: linear.alike(focus, s).astype(float))
    elif view == "values" and true_v is not None:
        true = true_v[states]
    numbers = readout.read(states)
    by_state = readout.summarise(numbers)
    finite = np.abs(by_state[np.isfinite(by_state)])
    top = float(finite.max(initial=0))
    if view == "paid" and len(finite):  # keep the colour of an ordinary step's cost pale
        top = max(top, 8 * float(finite.min()))
    return Shown(
        view,
        readout.scale,
        "the greedy policy" if view == "policy" and not fixed_policy else readout.about,
        by_state,
        numbers if numbers.ndim == 2 else None,
        session.greedy(states) if view in WITH_ARROWS and with_policy else None,
        None if right is None else right[states],
        true,
        1.0 if readout.scale is Scale.SHARE else _round_up(top),
        _route(session) if view == "policy" and with_policy else [],
    )


def drawing_of(session: Viewed, focus: int) -> Drawing | None:
    run = session if isinstance(session, Run) else None
    if run and (steps := run.steps_to(focus)) and (drawing := run.world.drawing_after(steps)):
        return drawing
    last = run.last.step.a if run and run.last and not run.last.ended else None
    total = float(run.run_state.stats.sums[RETURN]) if run else 0.0
    return session.world.drawing(focus, last, total)


class Arc(NamedTuple):
    s: int
    a: int
    to: int
    chance: float
    mean: float  # of the reward
    spread: float

    @property
    def pays(self) -> str:
        mean = signed(self.mean) if self.mean or self.spread else ""
        return mean + (f"±{short(self.spread)}" if self.spread else "")


def arcs_of(world: World, s: int, a: int) -> list[Arc]:
    """One for each state that the action may lead to."""
    mdp, ways, arcs = world.mdp, dict[int, list[int]](), []
    for k in outcomes(mdp, s, a):
        ways.setdefault(int(mdp.to[k]), []).append(k)
    for to, ks in ways.items():
        chance = float(mdp.prob[ks].sum())
        mean = float(mdp.prob[ks] @ mdp.reward[ks]) / chance
        arcs.append(Arc(s, a, to, chance, mean, float(mdp.sd[ks].max()) if len(mdp.sd) else 0.0))
    return arcs


def model_rows(run: Run, s: int) -> Iterator[list[str]]:
    """Each outcome, seen or not, of each action that has been tried."""
    world, mdp = run.world, run.world.mdp
    for a in range(len(world.actions(s))):
        seen = {(x.s2, x.done): x for x in run.learner.seen_outcomes(s, a) or ()}
        true: dict[tuple[int, bool], list[int]] = {key: [] for key in seen}
        for k in outcomes(mdp, s, a) if seen else ():
            true.setdefault((int(mdp.to[k]), bool(mdp.done[k])), []).append(k)
        for (s2, done), ks in true.items():
            x, chance = seen.get((s2, done)), float(mdp.prob[ks].sum())
            yield [
                world.name(s),
                world.symbol(s, a),
                "end" if done and s2 == s else world.name(s2),
                fit(x.times if x else 0, 5, 0, sign=False),
                fit(x.prob if x else 0, 4, sign=False),
                fit(chance, 4, sign=False),
                fit(x.reward, 5) if x else "-",
                fit(float(mdp.prob[ks] @ mdp.reward[ks]) / chance, 5) if ks else "-",
            ]
