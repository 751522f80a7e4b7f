"""A user's own agent: an ordinary class with `act` and `learn`, in a file that they name."""

import inspect
import math
import operator
import random
from contextlib import suppress
from copy import copy
from numbers import Real
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rlplay.agents.own_file import errors_at_users_line, load_class
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.equation import Equation, worked
from rlplay.core.errors import HaltError, InputError, printable, quote
from rlplay.core.learner import AgentSpec, Learner
from rlplay.core.mdp import best_actions, best_values
from rlplay.core.options import Number, Option
from rlplay.core.readout import Readout, Scale
from rlplay.core.state import move_state
from rlplay.core.step import Choice, Why

FROM_LEVEL = ("gamma", "max_steps")  # given to a class that asks for them


def _look_up(table: Any, state: str, action: str) -> float:
    """From a function, from {(state, action): x} or from {state: {action: x}}. Absent is 0."""
    x = table(state, action) if callable(table) else table.get((state, action))
    if x is None and not callable(table):
        x = (table.get(state) or {}).get(action)
    return 0.0 if x is None else float(x)


class StateName(str):
    observation: object

    def __deepcopy__(self, memo: object) -> Self:
        return self


class OwnUpdate(NamedTuple):
    s: int
    a: int
    old: float
    new: float

    def equation(self, learner: Any) -> Equation:
        old = self.old if math.isfinite(self.old) else 0.0
        name, form = learner.pair_name("Q", self.s, self.a), "Q + what your learn added"
        return worked(name, form, "{0} + {1}", operator.add, (old, self.new - old), self.new)


class OwnLearner(Learner):
    """Passes each step to the user's object, with names in place of numbers."""

    path: ClassVar[Path]
    updates = (OwnUpdate,)
    is_users_code = True
    no_update_note = "Give your agent an attribute q, and its updates will be shown."
    not_state = ("spec", "random", "fault", "here")

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.random = random.Random(spec.seed)  # what the user's file has as `random`
        self.fault = HaltError()
        self.explores = True
        kind, given = load_class(self.path, self.random), {"seed": spec.seed, **spec.options}
        asked_for = inspect.signature(kind).parameters.keys() & given.keys()
        with errors_at_users_line(self.path, InputError):
            self.agent = kind(**{name: given[name] for name in asked_for})

    def python_state(self) -> dict[str, Any]:
        return {"agent": self.agent, "random state": self.random.getstate()}

    def set_python_state(self, state: dict[str, Any]) -> None:
        self.agent = state["agent"]
        self.random.setstate(state["random state"])

    def rebuilt(self, spec: AgentSpec) -> Self:
        """The user's object goes on, with new values for its attributes."""
        for name in (*FROM_LEVEL, *(option.name for option in self.options)):
            if hasattr(self.agent, name):
                setattr(self.agent, name, spec.options[name])
        learner = copy(self)
        Learner.__init__(learner, spec)
        learner.mark_as_built()
        move_state(self, learner)
        return learner

    def _offered(self, attribute: str) -> Any:
        """A table or a function. A plain number of that name, such as a count n, is neither."""
        table = getattr(self.agent, attribute, None)
        return None if isinstance(table, Real) else table

    def _state(self, s: int, is_present: bool = False) -> str:
        name = StateName(self.spec.names.name(s))
        name.observation = self.spec.observe(s, is_present)
        return name

    def before_move(self, s: int) -> None:
        self.here = self._state(s, True)

    def act(self, s: int) -> Choice:
        if not self.explores:
            best = np.flatnonzero(self.policy(np.array([s])))
            return Choice(int(best[self.rng.below(len(best))]), Why.BEST, 0.0, 0.0)
        self.before_move(s)
        state, actions = self.here, list(self.spec.names.actions(s))
        with errors_at_users_line(self.path):
            action = self.agent.act(state, list(actions))
            if isinstance(action, str) and action in actions:
                return Choice(actions.index(action), Why.OWN, 0.0, 0.0)
        raise HaltError(
            f"{self.path.name}: act returned {quote(action)} in {state}. "
            f"Return one of: {', '.join(actions[:20])}."
        )

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        names = self.spec.names
        state, action, q = self.here, names.actions(s)[a], self._offered("q")
        next_actions = [] if done else list(names.actions(s2))
        try:
            with errors_at_users_line(self.path):
                old = 0.0 if q is None else _look_up(q, state, action)
                self.agent.learn(state, action, float(r), self._state(s2, True), next_actions)
                if q is not None:
                    new = _look_up(self.agent.q, state, action)
                    if not math.isfinite(new):
                        raise ArithmeticError(f"learning diverged: Q({state},{action}) is {new}")
                    self.record(OwnUpdate(s, a, old, new))
        except HaltError as error:  # the world has moved, so the loop must finish this step
            self.fault = error
            self.halt()

    def why_halted(self, step: int) -> HaltError:
        return self.fault

    def _table(self, attribute: str, states: Ints) -> Floats:
        numbers = self.by_action(self.n[states] * (attribute == "n"), states)
        if (table := self._offered(attribute)) is None:
            return numbers
        with suppress(Exception):  # the next step meets the same fault, and tells of it
            for i, s in enumerate(states.tolist()):
                state = self._state(s)
                for a, action in enumerate(self.spec.names.actions(s)):
                    numbers[i, a] = _look_up(table, state, action)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def _v(self, states: Ints) -> Floats:
        numbers, v = np.full(len(states), np.nan), self._offered("v")
        if v is None:
            return numbers
        with suppress(Exception):  # as above
            for i, state in enumerate(map(self._state, states.tolist())):
                numbers[i] = v(state) if callable(v) else v.get(state, 0.0)
        return np.where(self.action_counts[states] > 0, numbers, 0.0)

    def readouts(self) -> dict[str, Readout]:
        visits = Readout("N", "times tried", Scale.COUNT, lambda s: self._table("n", s))
        if not self.has_policy:
            about = "no q or v" if self._offered("v") is None else "your agent's v"
            return {"values": Readout("V", about, Scale.SIGNED, self._v), "visits": visits}
        q = Readout("Q", "your agent's q", Scale.SIGNED, lambda s: self._table("q", s))
        values = Readout("V", "V = max Q", Scale.SIGNED, lambda s: best_values(q.read(s)))
        return {"q": q, "values": values, "visits": visits}

    @property
    def has_policy(self) -> bool:
        return self._offered("q") is not None

    def policy(self, states: Ints) -> Bools:
        return best_actions(self._table("q", states)) & self.has_policy

    def stop_exploring(self) -> None:
        if not self.has_policy:
            raise InputError("Greedy episodes need Q-values. Give your agent an attribute q.")
        self.explores = False


def _option(name: str, default: float) -> Option:
    whole, sizes = isinstance(default, int), (0.1, 0.2, 0.5, 1, 2, 5, 10)
    presets = {type(default)(f"{(default or 1) * x:.{0 if whole else 6}f}") for x in sizes}
    about = "An argument of your agent's __init__."
    return Number(name, about, default, tuple(sorted({0, *presets})), whole=whole)


def own_learner(file: str) -> type[Learner]:
    """Runs the file. Only a name that the user gives as AGENT may reach here."""
    file_path = Path(file).absolute()
    if not file_path.is_file():
        raise InputError(f"There is no agent file {printable(file)}.")
    kind = load_class(file_path, random.Random(0))
    parameters = inspect.signature(kind).parameters
    numbers = {key: p.default for key, p in parameters.items() if type(p.default) in (int, float)}
    described = kind.__doc__ or f"Your own agent, from {file_path.name}."

    class FromFile(OwnLearner):
        name, path = file, file_path
        title, about = printable(kind.__name__), printable(" ".join(described.split()))
        options = tuple(
            _option(key, default)
            for key, default in numbers.items()
            if key not in (*FROM_LEVEL, "seed") and key.islower()
        )

    return FromFile
