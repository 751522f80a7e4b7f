"""A learned model: how often each outcome followed each action, and what it paid."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.tabular import Tabular
from rlplay.core.agent import AgentSpec, SeenOutcome
from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, Step

TO, DONE, TIMES, LINK = range(4)  # columns of `Model.seen`
PAIRS, ROWS = range(2)  # places in `Model.size`


@compilable
class Model(NamedTuple):
    """The outcomes of (s, a) are a chain of rows, from `head` by LINK. Row 0 ends a chain."""

    head: Ints
    tries: Ints
    seen: Ints
    paid: Floats  # in all, for each row
    known: Ints  # the (s, a) that have been tried, in that order
    size: Ints

    def observe(self, t: Step) -> None:
        seen, row = self.seen, self.head[t.s, t.a]
        while row and (seen[row, TO] != t.s2 or seen[row, DONE] != t.done):
            row = seen[row, LINK]
        if not row:
            row = self.size[ROWS] + 1
            if row == len(seen):  # full, which takes a huge grid
                return
            seen[row, TO], seen[row, DONE], seen[row, LINK] = t.s2, t.done, self.head[t.s, t.a]
            self.head[t.s, t.a] = self.size[ROWS] = row
        if not self.tries[t.s, t.a]:
            self.known[self.size[PAIRS], 0], self.known[self.size[PAIRS], 1] = t.s, t.a
            self.size[PAIRS] += 1
        self.tries[t.s, t.a] += 1
        seen[row, TIMES] += 1
        self.paid[row] += t.r

    def imagine(self, rng: Rng) -> Step:
        """An action that has been tried, and an outcome drawn from T̂."""
        pick = rng.below(self.size[PAIRS])
        s, a, seen = self.known[pick, 0], self.known[pick, 1], self.seen
        row, left = self.head[s, a], rng.below(self.tries[s, a])
        while left >= seen[row, TIMES]:
            row, left = seen[row, LINK], left - seen[row, TIMES]
        r = self.paid[row] / seen[row, TIMES]
        return Step(s, a, r, seen[row, TO], seen[row, DONE] == 1, NONE)


def new_model(brief: AgentSpec) -> Model:
    shape, rows = (len(brief.action_counts), brief.width), 1 + brief.most_outcomes
    head, tries = np.zeros(shape, np.int64), np.zeros(shape, np.int64)
    seen, known = np.zeros((rows, 4), np.int64), np.zeros((min(rows, head.size), 2), np.int64)
    return Model(head, tries, seen, np.zeros(rows), known, np.zeros(2, np.int64))


def sightings(model: Model, s: int, a: int) -> Iterator[SeenOutcome]:
    row = model.head[s, a]
    while row:
        to, done, times, link = model.seen[row].tolist()
        yield SeenOutcome(
            to, bool(done), times, times / model.tries.item(s, a), model.paid.item(row) / times
        )
        row = link


class Modelling(Tabular):
    """Describes an agent that has a `model`."""

    def model(self, agent: Any, s: int, a: int) -> list[SeenOutcome]:
        return list(sightings(agent.model, s, a))[::-1]
