"""All that one figure shows. Later steps do not change it, so an animation can keep many."""

from copy import deepcopy
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.board import Board, Cell
from rlplay.core.errors import InputError, unknown
from rlplay.core.numbers import plural, short
from rlplay.core.options import POLICY
from rlplay.core.picture import Arms, Drawing, Picture, Point
from rlplay.core.readout import Scale
from rlplay.core.world import World
from rlplay.lab.plan import Plan
from rlplay.lab.route import Viewed
from rlplay.lab.run import Run
from rlplay.lab.solution import Solution
from rlplay.lab.views import (
    DRAWING,
    MODEL_HEADS,
    Shown,
    Truth,
    drawing_of,
    find_truth,
    model_rows,
    read_view,
    views_of,
)
from rlplay.planning.planners import PLANNERS, POLICY_ITERATION

MOST_ROWS = 40  # of a table


@dataclass(frozen=True)
class Rows:
    cells: list[list[str]]  # the first row has the heads


@dataclass(frozen=True)
class Losses:
    numbers: Floats


@dataclass(frozen=True)
class Frame:
    world: World
    picture: Picture | Drawing | Rows | Losses | None  # None: the graph of the model
    shown: Shown
    symbol: str  # of the numbers
    marked: str  # what the marked actions are
    title: str
    subtitle: str
    low: float  # the range of the numbers, with 0 in it
    high: float
    arms: dict[str, Floats] = field(default_factory=dict)  # a bandit's numbers, by their symbols


def _focus(session: Viewed) -> int:
    return session.s if isinstance(session, Run) else int(session.world.mdp.starts[0])


def figure_views(session: Viewed) -> list[str]:
    extra = []
    if isinstance(session, Run):
        found = {"table": session.world.table_use(), "loss": session.learner.losses()}
        extra = [name for name, numbers in found.items() if numbers is not None]
    return views_of(session, _focus(session), extra)


def choose_view(session: Viewed, view: str | None) -> str:
    names = figure_views(session)
    if view is None:
        return "values" if "values" in names else names[0]
    if view.lower() not in names:
        raise unknown("view", view, names)
    return view.lower()


def truth_for(session: Viewed, view: str) -> Truth | None:
    """If the view shows it."""
    policy = session.options.get("policy")
    beside = view == "values" and policy and isinstance(session, Run) and session.world.has_model
    try:
        return find_truth(session.level, policy) if view == "error" or beside else None
    except InputError:
        if beside:
            return None
        raise


def _subtitle(session: Viewed) -> str:
    if isinstance(session, Run):
        parts = [session.learner.title, f"seed {session.seed}", plural(session.steps, "step")]
        if not session.world.has_one_state:
            parts.append(plural(session.episodes, session.world.episode_word))
    elif isinstance(session, Plan):
        parts = [session.planner.title, plural(session.steps, "sweep")]
    else:
        method = session.method  # a built-in name, or a user's file
        parts = [PLANNERS[method].title if method in PLANNERS else Path(method).name]
        if method != POLICY_ITERATION.name:  # which may count sweeps or rounds
            parts.append(plural(session.sweeps, "sweep"))
    if policy := session.options.get("policy"):
        parts.append(f"policy {Path(POLICY.show(policy)).name}")
    if not session.world.has_one_state:
        parts.append(f"γ = {short(session.level.options['gamma'])}")
    return " · ".join(parts)


def _marked(session: Viewed) -> str:
    if not session.options.get("policy"):
        return "the best action"
    return "the highest Q" if isinstance(session, Solution) else "the policy's action"


def _picture(session: Viewed, view: str, focus: int) -> Picture | Drawing | Rows | Losses | None:
    if view == DRAWING:
        return drawing_of(session, focus)
    if isinstance(session, Run):
        if view == "model":
            rows = (row for s in session.world.states.tolist() for row in model_rows(session, s))
            return Rows([list(MODEL_HEADS), *islice(rows, MOST_ROWS + 1)])
        if view == "table" and (table := session.table):
            counts = ([name.replace("_", " "), f"{n:,}"] for name, n in table.items())
            return Rows([["the learner's table", ""], *counts])
        if view == "loss":
            return Losses(np.array(session.learner.losses()))
    picture = session.world.picture(focus)
    return picture if isinstance(picture, Board) else deepcopy(picture)


def _states(world: World, picture: object, focus: int) -> Ints:
    if isinstance(picture, Board):
        return picture.states
    if isinstance(picture, Point) and picture.map is not None:
        return picture.map.ravel()
    return world.states if picture is None else np.array([focus])


def _arms(session: Viewed, true_means: bool) -> dict[str, Floats]:
    """The first is the height of the bars."""
    readouts, state = session.readouts, np.zeros(1, np.int64)
    names = (name for name in ("q", "probabilities", "bonus", "visits") if name in readouts)
    arms = {readouts[name].symbol: readouts[name].read(state)[0].astype(float) for name in names}
    return arms | ({"true": np.array(session.world.true_means[0])} if true_means else {})


def capture(
    session: Viewed,
    view: str | None,
    focus: int | None = None,
    true_means: bool = True,
    truth: Truth | None = None,
) -> Frame:
    view, world = choose_view(session, view), session.world
    focus = _focus(session) if focus is None else focus
    picture, truth = _picture(session, view, focus), truth or truth_for(session, view)
    v, _, best = truth or (None, None, None)
    shown = read_view(session, view, _states(world, picture, focus), focus, v, best)
    numbers, arms = shown.by_state, {}
    if shown.by_action is not None and shown.scale is Scale.SIGNED:
        numbers = shown.by_action
    if isinstance(picture, Board):
        numbers = numbers[np.isin(picture.cells, (Cell.FLOOR, Cell.EXIT))]
    elif isinstance(picture, Arms):
        arms = _arms(session, true_means)
        bars = next(iter(arms.values()))
        # An untried arm's bonus is huge or infinite, and would flatten the rest.
        tops = (bars + arms.get("bonus", 0))[arms.get("N", np.ones_like(bars)) > 0]
        numbers = np.concatenate([bars, tops, arms.get("true", [])])
    numbers = numbers[np.isfinite(numbers)]
    readout = session.readouts.get(view, session.readouts["values"])
    symbol = {"error": "V - true V", "alike": "likeness"}.get(view, readout.symbol)
    low, high = float(numbers.min(initial=0)), float(numbers.max(initial=0))
    return Frame(
        world,
        picture,
        shown,
        symbol,
        _marked(session),
        session.level.title,
        _subtitle(session),
        low,
        high,
        arms,
    )
