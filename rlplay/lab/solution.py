"""Planning on a level's true model, with the answer by name."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from rlplay.core import notebook_progress
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.errors import InputError
from rlplay.core.mdp import best_actions
from rlplay.core.options import Option, Values
from rlplay.core.readout import Readout, Scale
from rlplay.core.world import World
from rlplay.lab import by_state
from rlplay.lab.by_state import ByState
from rlplay.lab.catalogue import Source, load
from rlplay.lab.html_pages import solution_page
from rlplay.lab.level import Level
from rlplay.lab.plan import Plan, find_planner
from rlplay.lab.tables import state_frame
from rlplay.planning import planners
from rlplay.planning.optimum import Solved, evaluate, optimum
from rlplay.planning.rounds import Round, rounds

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, eq=False)
class Solution:
    level: Level
    method: str
    sweeps: int
    seed: int | None  # if anything was drawn at random
    in_use: tuple[Option, ...]
    options: Values
    v: Floats
    _look_ahead: Callable[[], Floats]

    def __repr__(self) -> str:
        return f"<Solution of {self.level.name} by {self.method}, start {self.start_value}>"

    def _repr_html_(self) -> str:
        return solution_page(self)

    @cached_property
    def q_array(self) -> Floats:
        return self._look_ahead()

    @property
    def world(self) -> World:
        return self.level.world

    @property
    def readouts(self) -> dict[str, Readout]:
        return {
            "q": Readout("Q", "the value of each action", Scale.SIGNED, lambda s: self.q_array[s]),
            "values": Readout("V", "the value of each state", Scale.SIGNED, lambda s: self.v[s]),
        }

    def greedy(self, states: Ints) -> Bools:
        return best_actions(self.q_array[states])

    @property
    def values(self) -> ByState[float]:
        return by_state.state_values(self.level.world, self.v)

    @property
    def q(self) -> ByState[dict[str, float]]:
        return by_state.action_values(self.level.world, self.q_array)

    @cached_property
    def policy(self) -> ByState[list[str]]:
        """Every best action, by `q`."""
        return by_state.action_lists(self.level.world, best_actions(self.q_array))

    @property
    def start_value(self) -> float | None:
        if not self.level.world.has_start:
            return None
        return by_state.finite(self.level.model.from_start(self.v))

    def round_arrays(self) -> Iterator[Round]:
        """They are found again, since a large level's would fill the memory."""
        if not (policy := self.options.get("first_policy")):
            raise InputError("Only policy-iteration from a given policy has rounds to show.")
        return rounds(self.level.model, self.level.policy(policy), self.world.name)

    @property
    def rounds(self) -> list[dict[str, ByState[Any]]]:
        """The `policy` and `values` of each round of policy iteration from a given policy."""
        return [
            {
                "policy": by_state.action_lists(self.world, one.pi > 0),
                "values": by_state.state_values(self.world, one.v),
            }
            for one in self.round_arrays()
        ]

    def plot(self, view: str | None = None) -> "Figure":
        """The world in one of its views, as a matplotlib Figure."""
        from rlplay.figures import plot

        return plot(self, view)

    def to_pandas(self) -> Any:
        """A DataFrame with a row for each state: its value, its best actions and each Q."""
        return state_frame(self.values, self.policy, Q=self.q)

    def report(self) -> dict[str, Any]:
        """What `rlplay solve --json` prints."""
        return by_state.with_dicts(self.findings())

    def findings(self) -> dict[str, Any]:
        """The report, with its tables not yet written out."""
        keys = ("method", "start_value", "sweeps", "seed", "values", "q", "policy")
        left_out = () if self.level.world.has_start else ("start_value",)
        return {key: getattr(self, key) for key in keys if key not in left_out}


def _from_policy(level: Level, policy: str) -> Solved:
    best = level.optimum.v if level.options["gamma"] == 1 else None
    for count, one in enumerate(rounds(level.model, level.policy(policy), level.world.name), 1):
        solved = Solved(one.v, count)
    if best is not None and not np.allclose(solved.v, best, atol=1e-5):
        raise InputError(
            "From this policy, policy iteration stops before the optimum: at γ = 1 a loop that "
            "pays nothing ties with a worse action. Set gamma below 1."
        )
    return solved


@notebook_progress.shown()
def solve(
    level: Source,
    method: str | None = None,
    sweeps: int | None = None,
    policy: str | Mapping[Any, object] | None = None,
    seed: int | None = None,
    **options: object,
) -> Solution:
    """The optimal values, or those of a fixed `policy`; exactly, or after a number of `sweeps`.

    Policy iteration starts from `policy`. Sweeps take `in_place=True` and `initial={state: V}`.

    >>> solve("cliff").values["A4"]
    -13.0
    """
    if policy is not None:
        options["policy"] = policy
        if method is None or find_planner(method) is planners.VALUE_ITERATION:
            method = planners.POLICY_EVALUATION.name
    given = load(level)
    if seed is None and given.blueprint.generated:
        seed = given.seed
    plan = Plan(given, method or planners.VALUE_ITERATION.name, seed, **options)
    solved, name = plan.level, str(plan.planner.name)
    random = plan.random or solved.blueprint.generated
    if seed is not None and not random:
        raise InputError(f"Nothing here uses seed: {name} draws nothing at random on this level.")
    seed = plan.seed if random else None

    if sweeps is None and plan.planner.is_users_code:
        plan.settle()
        sweeps = 0
    if sweeps is not None:
        plan.advance(sweeps)
        q = plan.readouts["q"].read(np.arange(len(plan.last.v)))
        return Solution(
            solved, name, plan.steps, seed, plan.in_use, plan.options, plan.last.v, lambda: q
        )
    if plan.random:
        raise InputError(f"{name} never settles, so say how many sweeps to make.")
    by_rounds = plan.planner is planners.POLICY_ITERATION
    of_sweeps = [key for key in ("in_place", "initial") if plan.options.get(key)]
    if by_rounds and of_sweeps:
        raise InputError(f"With {name}, {of_sweeps[0]} needs a number of sweeps.")
    if first := plan.options.get("first_policy"):
        v, count = _from_policy(solved, first)
    elif "policy" in plan.options:
        v, count = evaluate(solved.model, solved.policy(plan.options["policy"]))
    else:
        v, count = optimum(solved.model, by_rounds)
    if of_sweeps:  # they change only how many sweeps it takes
        plan.settle()
        count = plan.steps
    return Solution(
        solved, name, count, seed, plan.in_use, plan.options, v, lambda: solved.model.q(v)
    )
