"""A user's own agent: an ordinary class with `learn`, and usually `act`."""

import inspect
import math
import operator
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from numbers import Real
from typing import Any, NamedTuple, Self

import numpy as np

from rlplay.agents.fixed_policy import FixedPolicy
from rlplay.agents.own_base import RunsOwnCode, Situations
from rlplay.agents.own_file import FAULTS
from rlplay.agents.td import TemporalDifference
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.equation import Equation, worked
from rlplay.core.errors import InputError
from rlplay.core.learner import AgentSpec, Learner
from rlplay.core.mdp import best_actions, best_values
from rlplay.core.options import Values
from rlplay.core.readout import Readout, Scale
from rlplay.core.state import move_state
from rlplay.core.step import Choice, Why
from rlplay.core.update_log import LISTED, NOT_LISTING
from rlplay.core.world import Offer

FROM_LEVEL = ("gamma", "max_steps")  # given to a class that asks for them


def _look_up(table: Any, state: str, action: str) -> float:
    """From a function, from {(state, action): x} or from {state: {action: x}}. Absent is 0."""
    if callable(table):
        x = table(state, action)
    elif (x := table.get((state, action))) is None:
        x = (table.get(state) or {}).get(action)
    return 0.0 if x is None else float(x)


def _look_up_v(table: Any, state: str) -> float:
    return float(table(state) if callable(table) else table.get(state, 0.0))


class OwnUpdate(NamedTuple):
    s: int
    a: int
    old: float
    new: float

    def equation(self, learner: Any) -> Equation:
        old = self.old if math.isfinite(self.old) else 0.0
        name = learner.estimate_name(self.s, self.a)
        form = f"{name[0]} + what your learn added"
        return worked(name, form, "{0} + {1}", operator.add, (old, self.new - old), self.new)


class OwnLearner(RunsOwnCode):
    """Passes each step to the user's object, with names in place of numbers."""

    updates = (OwnUpdate,)
    no_update_note = "Give your agent an attribute q or v, and its updates will be shown."
    not_state = (*RunsOwnCode.not_state, "explores", "counts", "now")

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.explores = True
        self.counts, self.now = self.n.data, self.log.now.data  # quicker than the arrays
        kind, given = self.loaded.main, {"seed": spec.seed, **spec.options}
        asked_for = inspect.signature(kind).parameters.keys() & given.keys()
        with self.at_work(), self.code.errors_at_its_line(InputError):
            self.agent = kind(**{name: given[name] for name in asked_for})

    @classmethod
    def needs(cls, options: Values) -> Mapping[Offer, str]:
        return {}

    def python_state(self) -> dict[str, Any]:
        return {"agent": self.agent, "random state": self.random.getstate()}

    def rebuilt(self, spec: AgentSpec) -> Self:
        """The user's object goes on, with new values for its attributes."""
        for name in (*FROM_LEVEL, *self.own_options):
            if hasattr(self.agent, name):
                setattr(self.agent, name, spec.options[name])
        learner = copy(self)
        learner._start_afresh(spec)
        learner.situations = Situations(spec)
        learner.counts, learner.now = learner.n.data, learner.log.now.data
        learner.mark_as_built()
        move_state(self, learner)
        return learner

    def _start_afresh(self, spec: AgentSpec) -> None:
        Learner.__init__(self, spec)

    def _offered(self, attribute: str) -> Any:
        """A table or a function. A plain number of that name, such as a count n, is neither."""
        table = getattr(self.agent, attribute, None)
        return None if isinstance(table, Real) else table

    def act(self, s: int) -> Choice:
        state, actions = self.here = self.situations[s]
        if not self.explores:
            best = np.flatnonzero(self.policy(np.array([s])))
            return Choice(int(best[self.rng.below(len(best))]), Why.BEST, 0.0, 0.0)
        try:
            action = self.agent.act(state, [*actions])
        except FAULTS as error:
            raise self.code.fault(error) from error
        if isinstance(action, str) and action in actions:
            return self.choices[actions.index(action)]
        raise self.not_an_action("act", action)

    def on_step(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        """Only a step that will be shown is recorded, since that costs more than the step."""
        self.counts[s, a] += 1
        (state, actions), (next_state, next_actions) = self.here, self.situations[s2]
        action, agent = actions[a], self.agent
        try:
            old = None if self.now[LISTED] == NOT_LISTING else self._estimate(state, action)
            agent.learn(state, action, float(r), next_state, [] if done else [*next_actions])
            q = getattr(agent, "q", None)
            new = q.get((state, action)) if isinstance(q, dict) else None
            if new is None:
                new = self._estimate(state, action)
            if new is not None and not math.isfinite(new):
                raise ArithmeticError(f"learning diverged: {self.estimate_name(s, a)} is {new}")
            if old is not None and new is not None:
                self.record(OwnUpdate(s, 0 if q is None else a, old, float(new)))
        except FAULTS as error:
            self.halt_at(error)

    def _estimate(self, state: str, action: str) -> float | None:
        if (q := self._offered("q")) is not None:
            return _look_up(q, state, action)
        return None if (v := self._offered("v")) is None else _look_up_v(v, state)

    def preset(self, s: int, actions: Sequence[str], value: float, is_whole_state: bool) -> None:
        """Sets Q of these actions, or else V."""
        state, q, v = self.situations[s][0], self._offered("q"), self._offered("v")
        if q is None and isinstance(v, dict) and is_whole_state:
            v[state] = value
            return
        if not isinstance(q, dict):
            raise InputError("initial needs your agent's q to be a dict, or for a state its v.")
        make_row = getattr(q, "default_factory", None)
        for action in actions:
            if make_row and isinstance(make_row(), dict):
                q[state][action] = value
            else:
                q[state, action] = value

    def estimate_name(self, s: int, a: int) -> str:
        has_q = self._offered("q") is not None
        return self.pair_name("Q", s, a) if has_q else f"V({self.spec.names.name(s)})"

    def _table(self, attribute: str, states: Ints) -> Floats:
        numbers = self.by_action(self.n[states] * (attribute == "n"), states)
        if (table := self._offered(attribute)) is None:
            return numbers
        for i, (state, actions) in enumerate(map(self.situations.of, states.tolist())):
            with suppress(Exception):  # the next step meets the same fault, and tells of it
                for a, action in enumerate(actions):
                    numbers[i, a] = _look_up(table, state, action)
        return np.where(np.isfinite(numbers), numbers, np.nan)

    def _v(self, states: Ints) -> Floats:
        numbers, v = np.full(len(states), np.nan), self._offered("v")
        if v is None:
            return numbers
        for i, (state, _) in enumerate(map(self.situations.of, states.tolist())):
            with suppress(Exception):  # as above
                numbers[i] = _look_up_v(v, state)
        return np.where(self.action_counts[states] > 0, numbers, 0.0)

    def readouts(self) -> dict[str, Readout]:
        visits = Readout("N", "times tried", Scale.COUNT, lambda s: self._table("n", s))
        counted = {"visits": visits} if self.spec.has_stable_states else {}
        if self._offered("q") is None:
            about = "no q or v" if self._offered("v") is None else "your agent's v"
            return {"values": Readout("V", about, Scale.SIGNED, self._v), **counted}
        q = Readout("Q", "your agent's q", Scale.SIGNED, lambda s: self._table("q", s))
        values = Readout("V", "V = max Q", Scale.SIGNED, lambda s: best_values(q.read(s)))
        return {"q": q, "values": values, **counted}

    @property
    def weights(self) -> dict[Any, float] | None:
        with suppress(AttributeError, TypeError, ValueError):  # no w, or not a dict of numbers
            return {name: float(x) for name, x in self.agent.w.copy().items()}
        return None

    @property
    def has_policy(self) -> bool:
        return self._offered("q") is not None

    def policy(self, states: Ints) -> Bools:
        return best_actions(self._table("q", states)) & self.has_policy

    def stop_exploring(self) -> None:
        if not self.has_policy:
            raise InputError("Greedy episodes need Q-values. Give your agent an attribute q.")
        self.explores = False


class OwnPassive(OwnLearner, FixedPolicy):
    """Follows a fixed policy, and passes each step to the user's object."""

    like = TemporalDifference

    @classmethod
    def needs(cls, options: Values) -> Mapping[Offer, str]:
        return {} if options["policy"] == "random" else FixedPolicy.needs(options)

    def _start_afresh(self, spec: AgentSpec) -> None:
        FixedPolicy.__init__(self, spec)

    def act(self, s: int) -> Choice:
        self.before_move(s)
        return FixedPolicy.act(self, s)

    @property
    def has_policy(self) -> bool:
        return True

    def policy(self, states: Ints) -> Bools:
        return FixedPolicy.policy(self, states)
