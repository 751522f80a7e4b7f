from typing import NamedTuple, Self

import numpy as np

from rlplay.agents.dyna_q import PLANNING_STEPS
from rlplay.agents.model import PAIRS, REMEMBER
from rlplay.agents.model_based import ModelBased
from rlplay.agents.options import EXPLORING, INITIAL_Q
from rlplay.core.arrays import Floats, Ints
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Number

THETA = Number(
    "theta",
    "An action joins the queue only if its Q would change by more than this.",
    1e-6,
    (0.0, 1e-6, 1e-4, 0.001, 0.01, 0.1, 1.0),
    symbol="θ",
    low=0,
)
PAIR, LINK = range(2)  # columns of `links`. A pair is s·width + a.


class Queue(NamedTuple):
    """A binary heap of pairs, with the highest priority in place 1. Compiled code has no heapq."""

    pairs: Ints
    places: Ints  # of each pair, or 0
    priorities: Floats  # of each pair
    size: Ints

    def put(self, pair: int, place: int) -> None:
        self.pairs[place], self.places[pair] = pair, place

    def push(self, pair: int, priority: float) -> None:
        """A pair that is in the queue already keeps the higher of its two priorities."""
        place = self.places[pair]
        if place == 0:
            place = self.size[0] = self.size[0] + 1
        elif priority <= self.priorities[pair]:
            return
        self.priorities[pair] = priority
        while place > 1 and self.priorities[self.pairs[place // 2]] < priority:
            self.put(self.pairs[place // 2], place)
            place //= 2
        self.put(pair, place)

    def pop(self) -> int:
        pairs, priorities = self.pairs, self.priorities
        top: int = pairs[1]
        last, place = pairs[self.size[0]], 1
        self.size[0] -= 1
        while 2 * place <= self.size[0]:
            child = 2 * place
            if child < self.size[0] and priorities[pairs[child + 1]] > priorities[pairs[child]]:
                child += 1
            if priorities[pairs[child]] <= priorities[last]:
                break
            self.put(pairs[child], place)
            place = child
        self.put(last, place)
        self.places[top] = 0
        return top


class PrioritizedSweeping(ModelBased, compiles=True):
    """Q(s,a) ← Σ T̂·[R̂ + γ·V(s')] where it changes most; then queue the actions that lead to s"""

    name = "prioritized-sweeping"
    title = "Prioritized sweeping"
    about = (
        "Plans in a learned model, like Dyna-Q, but updates first the Q that would change most, "
        "and then those that lead to it. So it works back from a reward, with few updates."
    )
    options = (PLANNING_STEPS, THETA, REMEMBER, INITIAL_Q, *EXPLORING)
    fixed_options = {"policy": None}
    no_update_note = "This action's Q needs no change, or it waits in the queue."
    more_updates_note = "{} more from the queue"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.planning_steps, self.theta = spec.options["planning_steps"], spec.options["theta"]
        self.width, pairs = spec.width, self.q.size
        self.queue = Queue(
            np.zeros(pairs + 1, np.int64),
            np.zeros(pairs, np.int64),
            np.zeros(pairs),
            np.zeros(1, np.int64),
        )
        # The pairs that have led to a state are a linked list, from `into`. Row 0 ends a list.
        self.into = np.zeros(len(self.q), np.int64)
        self.links = np.zeros((len(self.model.seen), 2), np.int64)
        self.link_count = np.zeros(1, np.int64)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.remember(s, a, r, s2, done)
        if not done:
            self.link(s * self.width + a, s2)
        self.consider(s * self.width + a)
        for _ in range(1 + self.planning_steps):
            if self.queue.size[0] == 0:
                break
            pair = self.queue.pop()
            s = pair // self.width
            before = self.max_q(s)
            if self.model.tries[s, pair % self.width]:  # an edit or new bins may have erased it
                self.record(self.back_up(s, pair % self.width))
                self.backups[0] += 1
            row = self.into[s] if self.max_q(s) != before else 0
            while row:
                self.consider(self.links[row, PAIR])
                row = self.links[row, LINK]

    def link(self, pair: int, s2: int) -> None:
        links, row, new = self.links, self.into[s2], self.link_count[0] + 1
        while row and links[row, PAIR] != pair:
            row = links[row, LINK]
        if not row and new < len(links):
            links[new, PAIR], links[new, LINK] = pair, self.into[s2]
            self.into[s2] = self.link_count[0] = new

    def consider(self, pair: int) -> None:
        """Queue it, if a backup would change it enough."""
        s, a = pair // self.width, pair % self.width
        backup = self.backup_of(s, a)
        if abs(backup.new - backup.old) > self.theta:
            self.queue.push(pair, abs(backup.new - backup.old))

    def rebuilt(self, spec: AgentSpec) -> Self:
        learner = super().rebuilt(spec)
        if len(learner.links) < len(self.links):  # an edited grid, where the lists were cut short
            learner.into[:] = learner.link_count[:] = 0
            for s, a in self.model.known[: self.model.size[PAIRS]].tolist():
                for outcome in self.seen_outcomes(s, a):
                    learner.link(s * self.width + a, outcome.s2)
        return learner
