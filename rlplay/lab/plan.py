"""A planner at work on a level, one sweep at a time, forwards or back."""

import time
from collections import deque
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np

from rlplay.core import progress
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.errors import InputError, unknown
from rlplay.core.mdp import best_actions, evenly
from rlplay.core.options import Option, Values, defaults, hyphenated, read_options, refuse_unused
from rlplay.core.readout import Readout, Scale
from rlplay.core.world import World
from rlplay.lab.catalogue import Source, load
from rlplay.lab.given_policy import read_initial
from rlplay.lab.level import Level
from rlplay.lab.own_planner import NamedMdp, own_planner
from rlplay.lab.settings import OPTIONS, read_count, read_seed
from rlplay.lab.user_argument import Agent, from_user, users_code
from rlplay.planning import planners
from rlplay.planning.planners import PLANNERS, Planner, Sweep, Task

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SETTLED = 1e-7
MOST_SWEEPS = 20_000  # where watching stops, if the values never settle
CATCH_UP_SECONDS = 0.3
MOST_KEPT_OUTCOMES = 2_000_000  # over the sweeps that are kept for stepping back


def find_planner(method: Agent) -> Planner:
    name = from_user(method)
    if code := users_code(name, name):
        return own_planner(code, name)
    key = hyphenated(name)
    if key not in PLANNERS:
        raise unknown("method", name, PLANNERS)
    return PLANNERS[key]


class Plan:
    """Its state depends only on its options and the number of sweeps.

    >>> plan = Plan("racing-car", "value-iteration")
    >>> plan.advance(steps=2)
    >>> float(plan.last.v[0])
    2.75
    """

    planner: Planner = planners.VALUE_ITERATION

    def __init__(self, level: Source, method: Agent, seed: int | None = None, **options: object):
        self.planner = find_planner(method)
        self.seed = read_seed(seed)
        self.level: Level = load(level).seeded(self.seed)
        self.options: Values = {
            name: self.level.suggested_options.get(name) or default
            for name, default in defaults(self.planner.options).items()
        }
        self._start(read_options(options, OPTIONS))

    @property
    def world(self) -> World:
        return self.level.world

    @property
    def in_use(self) -> tuple[Option, ...]:
        options, last = (*self.planner.options, *self.level.shaping), planners.SELDOM_SET
        return tuple(sorted(options, key=lambda option: option in last))

    @property
    def last(self) -> Sweep:
        return self._sweeps[-1]

    @property
    def steps(self) -> int:
        return self.last.k

    @property
    def random(self) -> bool:
        return self.planner is planners.SAMPLE_EVALUATION

    @property
    def settled(self) -> bool:
        last = self.last
        policy_is_stable = last.improved_at == last.k and not last.switched
        if self.planner is planners.POLICY_ITERATION and not policy_is_stable:
            return False
        tolerance = self.world.tolerance or SETTLED
        return last.k > 0 and not self.random and self.changes[last.k - 1] < tolerance

    @property
    def finished(self) -> bool:
        return self.settled or self.steps >= MOST_SWEEPS

    def _start(self, changes: Values) -> None:
        if self.planner is planners.POLICY_ITERATION:
            changes = {"first_policy" if k == "policy" else k: x for k, x in changes.items()}
        refuse_unused(changes, defaults(self.in_use), "this level", self.planner.name)
        level = self.level.with_options(changes)
        options = {**self.options, **level.options, **changes}
        model, pi = level.model, None
        if policy := options.get("policy") or options.get("first_policy"):
            pi = level.policy(policy)
        elif self.planner is planners.POLICY_ITERATION:
            pi = evenly(model.legal & (np.arange(model.mdp.width) == 0))  # the first action
        initial = options.get("initial")
        self._initial_q = (
            read_initial(level.world, initial, self.planner.keeps_q) if initial else 0.0
        )
        self.level, self.options = level, options
        named = NamedMdp(level.world) if self.planner.is_users_code else None
        in_place = bool(options.get("in_place"))
        self._task = Task(model, pi, options.get("samples", 0), self.seed, named, in_place)
        self._from_zero()

    def _from_zero(self) -> None:
        kept = min(200, 2 + MOST_KEPT_OUTCOMES // len(self.world.mdp.to))
        first = planners.before_any(self._task, self._initial_q)._replace(
            tolerance=self.world.tolerance
        )
        self._sweeps = deque([first], maxlen=kept)
        self.changes: list[float] = []  # the largest that each sweep made

    def step(self) -> None:
        sweep = self.planner.sweep(self._task, self.last)
        self.changes.append(sweep.change)  # first, since another thread may be looking on
        self._sweeps.append(sweep)

    def advance(self, steps: int) -> None:
        for k in range(read_count("sweeps", steps)):
            progress.report(f"Sweep {self.steps + 1:,}", k / steps)
            self.step()

    def settle(self) -> None:
        while not self.finished:
            progress.report(f"Sweep {self.steps + 1:,}")
            self.step()
        if not self.settled:
            raise InputError(
                f"The values still change after {MOST_SWEEPS:,} sweeps. Say how many to make."
            )

    def sweep(self, most: int) -> None:
        """Unlike `advance`, it stops when it has finished."""
        while most and not self.finished:
            self.step()
            most -= 1

    def back(self) -> None:
        target = max(0, self.steps - 1)
        if len(self._sweeps) > 1:
            self._sweeps.pop()
            self.changes.pop()
        else:
            self._from_zero()
            self.advance(target)

    def change(self, **options: object) -> None:
        """Solve afresh to the same point, or as far as a moment allows in a large world."""
        sweeps = MOST_SWEEPS if self.settled else self.steps
        deadline = time.monotonic() + CATCH_UP_SECONDS
        self._start(read_options(options, OPTIONS))
        while self.steps < sweeps and not self.finished and time.monotonic() < deadline:
            self.step()

    @property
    def readouts(self) -> Mapping[str, Readout]:
        last = self.last
        q: Floats = last.q
        if self.random and last.pi is not None:
            q = np.where(last.pi > 0, q, np.nan)
        return {
            "q": Readout("Q", "each action's sum in this sweep", Scale.SIGNED, lambda s: q[s]),
            "values": Readout("V", "V after this sweep", Scale.SIGNED, lambda s: last.v[s]),
            "change": Readout(
                "change",
                "what this sweep added",
                Scale.SIGNED,
                lambda s: last.v[s] - last.before[s],
            ),
        }

    def plot(self, view: str | None = None) -> "Figure":
        """The world in one of its views, as a matplotlib Figure."""
        from rlplay.figures import plot

        return plot(self, view)

    def greedy(self, states: Ints) -> Bools:
        """The policy that it holds, or the actions that made the values."""
        pi = self._task.pi if self.random else self.last.pi
        return best_actions(self.last.q[states]) if pi is None else pi[states] > 0
