"""A user's own agent: an ordinary class with `act` and `learn`, in a file that they name."""

import copy
import inspect
import math
import operator
import random
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from numbers import Real
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.own_file import blaming, load_class
from rlplay.agents.tabular import pair_name
from rlplay.core.agent import Agent, AgentSpec, Learner, Names, Readout, Scale
from rlplay.core.arrays import Bools, Floats, Ints, carry
from rlplay.core.equation import Equation, worked
from rlplay.core.errors import HaltError, InputError, printable, quote
from rlplay.core.mdp import best_actions, best_values, legal
from rlplay.core.options import Number, Option
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, Choice, Step, Update, Why
from rlplay.core.update_log import UpdateLog

GIVEN = ("gamma", "max_steps")  # to a class that asks for them, from the level


@dataclass
class Mind:
    """The user's object, and what it needs around it."""

    path: Path
    thing: Any
    dice: random.Random
    names: Names
    fault: HaltError | None = None


def _offered(thing: Any, attribute: str) -> Any:
    """A table or a function. A plain number of that name, such as a count n, is neither."""
    table = getattr(thing, attribute, None)
    return None if isinstance(table, Real) else table


def _look_up(table: Any, state: str, action: str) -> float:
    """From a function, from {(state, action): x} or from {state: {action: x}}. Absent is 0."""
    x = table(state, action) if callable(table) else table.get((state, action))
    if x is None and not callable(table):
        x = (table.get(state) or {}).get(action)
    return 0.0 if x is None else float(x)


class Own(NamedTuple):
    mind: Mind
    n: Ints
    action_counts: Ints

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        mind, actions = self.mind, list(self.mind.names.actions(s))
        with blaming(mind.path):
            action = mind.thing.act(mind.names.name(s), list(actions))
            if isinstance(action, str) and action in actions:
                return Choice(actions.index(action), Why.OWN, 0.0, 0.0)
        raise HaltError(
            f"{mind.path.name}: act returned {quote(action)} in {mind.names.name(s)}. "
            f"Return one of: {', '.join(actions[:20])}."
        )

    def learn(self, t: Step, episode: int, journal: UpdateLog, rng: Rng) -> None:
        mind, names = self.mind, self.mind.names
        state, action, q = names.name(t.s), names.actions(t.s)[t.a], getattr(mind.thing, "q", None)
        ahead = [] if t.done else list(names.actions(t.s2))
        self.n[t.s, t.a] += 1
        try:
            with blaming(mind.path):
                old = 0.0 if q is None else _look_up(q, state, action)
                mind.thing.learn(state, action, float(t.r), names.name(t.s2), ahead)
                if q is not None:
                    new = _look_up(mind.thing.q, state, action)
                    if not math.isfinite(new):
                        raise ArithmeticError(f"learning diverged: Q({state},{action}) is {new}")
                    journal.record(Update(t.s, t.a, NONE, NONE, old, 0.0, t.r, 0.0, 0.0, new, 0))
        except HaltError as error:  # the world has moved, so the loop must finish this step
            mind.fault = error
            journal.raise_alarm()

    def cut(self, s: int, episode: int, journal: UpdateLog, rng: Rng) -> None:
        pass


@dataclass(frozen=True, kw_only=True)
class OwnLearner(Learner):
    compiles: bool = False
    own: bool = True
    idle: str = "Give your agent an attribute q, and its updates will be shown."

    def rebuild(self, agent: Any, brief: AgentSpec) -> Agent:
        mind = agent.mind
        for name in (*GIVEN, *(option.name for option in self.options)):
            if hasattr(mind.thing, name):
                setattr(mind.thing, name, brief.options[name])
        fresh = Own(replace(mind, names=brief.names), np.zeros_like(agent.n), brief.action_counts)
        carry(agent, fresh)
        return fresh

    def alarm(self, agent: Any, step: int) -> HaltError:
        fault: HaltError = agent.mind.fault
        return fault

    def keepsake(self, agent: Any) -> Callable[[Any], None]:
        dice = agent.mind.dice
        try:
            kept = copy.deepcopy((agent.mind.thing, dice.getstate()), {id(dice): dice})
        except Exception:  # it holds an open file, say. It can still go forwards.
            kept = None

        def restore(into: Any) -> None:
            if kept is None:
                raise InputError("Your agent cannot be copied, so it cannot be taken back a step.")
            into.mind.thing, state = copy.deepcopy(kept, {id(dice): dice})
            dice.setstate(state)

        return restore

    def _table(self, agent: Any, attribute: str, states: Ints) -> Floats:
        mind, can = agent.mind, legal(agent.action_counts[states], agent.n.shape[1])
        numbers = np.where(can, agent.n[states] if attribute == "n" else 0.0, np.nan)
        if (table := _offered(mind.thing, attribute)) is None:
            return numbers
        with suppress(Exception):  # the next step meets the same fault, and tells of it
            for i, s in enumerate(states.tolist()):
                state = mind.names.name(s)
                for a, action in enumerate(mind.names.actions(s)):
                    numbers[i, a] = _look_up(table, state, action)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def readouts(self, agent: Any) -> Mapping[str, Readout]:
        q = Readout("Q", "your agent's q", Scale.SIGNED, lambda s: self._table(agent, "q", s))
        values = Readout("V", "V = max Q", Scale.SIGNED, lambda s: best_values(q.read(s)))
        visits = Readout("N", "times tried", Scale.COUNT, lambda s: self._table(agent, "n", s))
        if _offered(agent.mind.thing, "q") is not None:
            return {"q": q, "values": values, "visits": visits}
        about = "your agent's v" if _offered(agent.mind.thing, "v") is not None else "no q or v"
        values = Readout("V", about, Scale.SIGNED, lambda s: self._v(agent, s))
        return {"values": values, "visits": visits}

    def _v(self, agent: Any, states: Ints) -> Floats:
        """NaN if it has no v."""
        numbers, v = np.full(len(states), np.nan), _offered(agent.mind.thing, "v")
        if v is None:
            return numbers
        with suppress(Exception):  # the next step meets the same fault, and tells of it
            for i, state in enumerate(map(agent.mind.names.name, states.tolist())):
                numbers[i] = v(state) if callable(v) else v.get(state, 0.0)
        return np.where(agent.action_counts[states] > 0, numbers, 0.0)

    def policy(self, agent: Any, states: Ints) -> Bools:
        has_q = _offered(agent.mind.thing, "q") is not None
        return best_actions(self._table(agent, "q", states)) & has_q

    def chances(self, agent: Any, s: int, episode: int) -> None:
        return None

    def exploiting(self, agent: Any) -> Any:
        if _offered(agent.mind.thing, "q") is None:
            raise InputError("Greedy episodes need Q-values. Give your agent an attribute q.")
        return Exploiting(self, agent)

    def explain(self, update: Update, names: Names) -> Equation:
        old = update.old if math.isfinite(update.old) else 0.0
        form = "Q + what your learn added", "{0} + {1}"
        numbers = old, update.new - old
        return worked(pair_name("Q", update, names), *form, operator.add, numbers, update.new)


class Exploiting(NamedTuple):
    learner: OwnLearner
    agent: Own

    def act(self, s: int, episode: int, rng: Rng) -> Choice:
        best = np.flatnonzero(self.learner.policy(self.agent, np.array([s])))
        return Choice(int(best[rng.below(len(best))]), Why.BEST, 0.0, 0.0)


def _option(name: str, default: float) -> Option:
    whole, sizes = isinstance(default, int), (0.1, 0.2, 0.5, 1, 2, 5, 10)
    presets = {type(default)(f"{(default or 1) * x:.{0 if whole else 6}f}") for x in sizes}
    return Number(
        name,
        "An argument of your agent's __init__.",
        default,
        tuple(sorted({0, *presets})),
        whole=whole,
    )


def own_learner(name: str) -> OwnLearner:
    """Runs the file. Only a name that the user gives as AGENT may reach here."""
    path = Path(name).absolute()
    if not path.is_file():
        raise InputError(f"There is no agent file {printable(name)}.")
    kind = load_class(path, random.Random(0))
    parameters = inspect.signature(kind).parameters
    defaults = {key: p.default for key, p in parameters.items() if type(p.default) in (int, float)}

    def build(brief: AgentSpec) -> Own:
        dice = random.Random(brief.seed)
        given = {"seed": brief.seed, **brief.options}
        fresh = load_class(path, dice)
        with blaming(path, InputError):
            thing = fresh(**{key: given[key] for key in parameters if key in given})
        n = np.zeros((len(brief.action_counts), brief.width), np.int64)
        return Own(Mind(path, thing, dice, brief.names), n, brief.action_counts)

    return OwnLearner(
        name=name,
        title=printable(kind.__name__),
        about=printable(" ".join((kind.__doc__ or f"Your own agent, from {path.name}.").split())),
        build=build,
        options=tuple(
            _option(k, x) for k, x in defaults.items() if k not in (*GIVEN, "seed") and k.islower()
        ),
    )
