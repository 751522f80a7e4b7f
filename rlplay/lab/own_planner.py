"""A user's own planner: a function `sweep(mdp, v, gamma)`, which is given the model by name."""

import math
import random
from collections.abc import Mapping
from numbers import Real

import numpy as np

from rlplay.agents.own_base import State
from rlplay.agents.own_file import PLANNER, Code, about, returned
from rlplay.core.errors import HaltError, InputError, printable, quote
from rlplay.core.mdp import outcomes
from rlplay.core.world import World
from rlplay.planning.planners import (
    VALUE_ITERATION,
    Planner,
    Sweep,
    Task,
    expected_sweep,
    planner_title,
)

Outcome = tuple[float, str, float]


class NamedMdp:
    """An episode that ends in a state with actions, as at a grid's exit, leads to `end`."""

    def __init__(self, world: World) -> None:
        self.numbers = {State(world.name(s)): s for s in world.states.tolist()}
        named, end = {s: state for state, s in self.numbers.items()}, State("end")
        while end in self.numbers:
            end = State(end + "'")
        end.observation, mdp = None, world.mdp
        ends = mdp.done & (mdp.action_counts[mdp.to] > 0)
        to = [end if over else named[s] for s, over in zip(mdp.to.tolist(), ends, strict=True)]
        listed: list[Outcome] = list(zip(mdp.prob.tolist(), to, mdp.reward.tolist(), strict=True))
        self._outcomes: dict[str, dict[str, list[Outcome]]] = {}
        for state, s in self.numbers.items():
            state.observation = world.observe(s, False)
            self._outcomes[state] = {
                action: [listed[k] for k in outcomes(mdp, s, a)]
                for a, action in enumerate(world.actions(s))
            }
        if ends.any():
            self._outcomes[end] = {}

    @property
    def states(self) -> list[str]:
        return list(self._outcomes)

    def actions(self, state: str) -> list[str]:
        return list(self._outcomes[state])

    def outcomes(self, state: str, action: str) -> list[Outcome]:
        return list(self._outcomes[state][action])


def is_planner(code: Code) -> bool:
    return code.load(random.Random(0)).form == PLANNER


def own_planner(code: Code, name: str) -> Planner:
    form, function, _ = code.load(random.Random(0))
    if form != PLANNER:
        raise InputError(f"{code.name} is no planner. That is a function sweep(mdp, v, gamma).")

    def sweep(task: Task, last: Sweep) -> Sweep:
        """Its Q is the true one-step lookahead, for the arrows and to check the user's V by."""
        mdp, before = task.named, last.v.tolist()
        given = dict.fromkeys(mdp.states, 0.0) | {x: before[s] for x, s in mdp.numbers.items()}
        with code.errors_at_its_line():
            values = function(mdp, given, task.model.gamma)
        if not isinstance(values, Mapping):
            raise HaltError(
                f"{code.name}: sweep {returned(values)}. Return a dict {{state: value}}."
            )
        v = np.zeros(len(before))
        for state, s in mdp.numbers.items():
            x = values.get(state, None if mdp.actions(state) else 0.0)
            if not isinstance(x, Real) or not math.isfinite(x):
                what = "no value" if x is None else quote(x)
                raise HaltError(
                    f"{code.name}: sweep gave {printable(state)} {what}. "
                    "Give every state a finite number."
                )
            v[s] = x
        return expected_sweep(task, last)._replace(v=v)

    words = about(function, f"Your own planner, from {code.name}.")
    return Planner(
        name, planner_title(name), words, VALUE_ITERATION.rule, sweep, is_users_code=True
    )
