"""A learned model: how often each outcome followed each action, and what it paid."""

from typing import NamedTuple

import numpy as np

from rlplay.agents.tabular import Tabular
from rlplay.core.arrays import Floats, Ints
from rlplay.core.learner import AgentSpec, SeenOutcome
from rlplay.core.options import Option
from rlplay.core.rng import Rng

REMEMBER = Option(
    "remember",
    "The model counts all outcomes of an action, which suits noise; or it keeps only the latest, "
    "which suits a world that changes.",
    "all",
    ("all", "latest"),
)
TO, DONE, TIMES, LINK = range(4)  # columns of `Model.seen`
PAIRS, ROWS = range(2)  # places in `Model.size`


class Model(NamedTuple):
    """The outcomes of (s, a) are a linked list of rows, from `head` by LINK. Row 0 ends a list."""

    head: Ints
    tries: Ints
    seen: Ints
    paid: Floats  # in all, for each row
    known: Ints  # the (s, a) that have been tried, in that order
    size: Ints

    def observe(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        seen, row = self.seen, self.head[s, a]
        while row and (seen[row, TO] != s2 or seen[row, DONE] != done):
            row = seen[row, LINK]
        if not row:
            row = self.size[ROWS] + 1
            if row == len(seen):  # full, which takes a huge grid
                return
            seen[row, TO], seen[row, DONE], seen[row, LINK] = s2, done, self.head[s, a]
            self.head[s, a] = self.size[ROWS] = row
        if not self.tries[s, a]:
            self.known[self.size[PAIRS], 0], self.known[self.size[PAIRS], 1] = s, a
            self.size[PAIRS] += 1
        self.tries[s, a] += 1
        seen[row, TIMES] += 1
        self.paid[row] += r

    def overwrite(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        """The action has been tried before. This becomes its only outcome."""
        seen, row = self.seen, self.head[s, a]
        seen[row, TO], seen[row, DONE], seen[row, TIMES], seen[row, LINK] = s2, done, 1, 0
        self.tries[s, a], self.paid[row] = 1, r

    def any_tried(self, rng: Rng) -> tuple[int, int]:
        pick = rng.below(self.size[PAIRS])
        return self.known[pick, 0], self.known[pick, 1]

    def imagine(self, s: int, a: int, rng: Rng) -> tuple[float, int, bool]:
        """An outcome drawn from T̂: r, s' and done."""
        seen, row, left = self.seen, self.head[s, a], rng.below(self.tries[s, a])
        while left >= seen[row, TIMES]:
            row, left = seen[row, LINK], left - seen[row, TIMES]
        return self.paid[row] / seen[row, TIMES], seen[row, TO], seen[row, DONE] == 1


class ModelLearner(Tabular):
    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.keeps_latest = spec.options.get("remember") == "latest"
        rows = 1 + spec.most_outcomes
        self.model = Model(
            head=np.zeros_like(self.n),
            tries=np.zeros_like(self.n),
            seen=np.zeros((rows, 4), np.int64),
            paid=np.zeros(rows),
            known=np.zeros((min(rows, self.n.size), 2), np.int64),
            size=np.zeros(2, np.int64),
        )

    def remember(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        if self.keeps_latest and self.model.tries[s, a]:
            self.model.overwrite(s, a, r, s2, done)
        else:
            self.model.observe(s, a, r, s2, done)

    def seen_outcomes(self, s: int, a: int) -> list[SeenOutcome]:
        model, row, found = self.model, self.model.head[s, a], list[SeenOutcome]()
        while row:
            to, done, times, link = model.seen[row].tolist()
            prob, reward = times / model.tries.item(s, a), model.paid.item(row) / times
            found.insert(0, SeenOutcome(to, bool(done), times, prob, reward))
            row = link
        return found
