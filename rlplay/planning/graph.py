"""Which states lead to which: the questions that decide whether values are finite."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rlplay.core.arrays import Bools, Ints
from rlplay.core.compiling import FEW_LOOPS, compilable, quickest
from rlplay.core.mdp import Mdp
from rlplay.planning.bellman import Bellman

MOST_SMALL_STATES = 2500  # these are solved exactly before the compiler could load
MOST_FOLLOWED = 16  # outcomes of a state, so that one state with many does not decide the answer
SECONDS_PER_OUTCOME = 1e-6  # uncompiled

Ints32 = NDArray[np.int32]  # half the memory of Ints
Floats32 = NDArray[np.float32]


@compilable
def _list_incoming(mdp: Mdp, first: Ints, pairs: Ints32, chances: Floats32) -> None:
    """List the pairs that lead into each state and the end, and their chances: a counting sort."""
    end = len(mdp.action_counts)
    for k in range(len(mdp.to)):
        first[(end if mdp.done[k] else mdp.to[k]) + 2] += 1
    for s in range(1, len(first)):
        first[s] += first[s - 1]
    for pair in range(len(mdp.first) - 1):
        for k in range(mdp.first[pair], mdp.first[pair + 1]):
            slot = (end if mdp.done[k] else mdp.to[k]) + 1
            pairs[first[slot]], chances[first[slot]] = pair, mdp.prob[k]
            first[slot] += 1


@compilable
def _search_back(
    first: Ints,
    pairs: Ints32,
    width: int,
    usable: Bools,
    needed: Ints,
    action: Ints,
    queue: Ints,
    n: int,
) -> int:
    """Breadth first from the n states in `queue`. A state joins when `needed` actions lead in."""
    head = 0
    while head < n:
        for i in range(first[queue[head]], first[queue[head] + 1]):
            pair = pairs[i]
            if usable[pair]:
                usable[pair] = False
                s = pair // width
                needed[s] -= 1
                if needed[s] == 0:
                    action[s], queue[n] = pair - s * width, s
                    n += 1
        head += 1
    return n


class SearchResult(NamedTuple):
    states: Bools
    order: Ints  # nearest first
    action: Ints  # the action by which each was found
    unused: Bools  # the usable actions that cannot lead to what was found


class Graph:
    def __init__(self, model: Bellman) -> None:
        self.model = model
        self.terminal: Bools = model.mdp.action_counts == 0
        self._seconds = 0.0  # that its work so far would take uncompiled

    def run(self, function: Callable[..., Any], *args: object) -> Any:
        self._seconds += len(self.model.mdp.to) * SECONDS_PER_OUTCOME
        return quickest(function, args, self._seconds, FEW_LOOPS)(*args)

    @cached_property
    def incoming(self) -> tuple[Ints, Ints32, Floats32]:
        mdp, first = self.model.mdp, np.zeros(self.model.size + 3, np.int64)
        lists = first, np.empty(len(mdp.to), np.int32), np.empty(len(mdp.to), np.float32)
        self.run(_list_incoming, mdp, *lists)
        return lists

    def search(
        self, goals: Bools, usable: Bools, end: bool = True, every: bool = False
    ) -> SearchResult:
        """The states that may reach `goals` or the end, by some usable action or `every` one."""
        size = self.model.size
        needed = np.maximum(usable.sum(axis=1), 1) if every else np.ones(size, np.int64)
        needed[goals] = 0
        sources = np.flatnonzero(np.append(goals, end))
        queue = np.empty(size + 1, np.int64)
        queue[: len(sources)] = sources
        usable, action = usable.copy(), np.zeros(size, np.int64)
        args = (
            *self.incoming[:2],
            self.model.mdp.width,
            usable.ravel(),
            needed,
            action,
            queue,
            len(sources),
        )
        order = queue[: self.run(_search_back, *args)]
        return SearchResult(needed <= 0, order[order < size], action, usable)

    @cached_property
    def can_end(self) -> SearchResult:
        return self.search(self.terminal, self.model.legal)

    @cached_property
    def has_long_range_moves(self) -> bool:
        """Whether half its states lie within about 20 steps of a start, as on no large grid."""
        mdp, size = self.model.mdp, self.model.size
        reached, latest = np.zeros(size, bool), mdp.starts[:1]
        for steps in range(1, 1 + 3 * size.bit_length() // 2):
            first, stop = mdp.first[latest * mdp.width], mdp.first[(latest + 1) * mdp.width]
            outcomes, new = first + np.arange(MOST_FOLLOWED)[:, None], np.zeros(size, bool)
            new[mdp.to[outcomes[outcomes < stop]]] = True
            latest, reached = np.flatnonzero(new & ~reached), reached | new
            if np.count_nonzero(reached) > max(size / 2, (2 * steps + 1) ** 2):
                return True
        return False

    def endless(self, usable: Bools) -> Bools:
        """The usable actions with which one can go on for ever, using no others."""
        return self.search(usable.sum(axis=1) == 0, usable, every=True).unused

    def can_surely_end(self, goals: Bools) -> tuple[SearchResult, Bools]:
        """The states that can be certain to reach the end or `goals`, and the actions for it."""
        safe = self.model.legal
        while not (found := self.search(goals | self.terminal, safe)).states.all():
            safer = self.search(~found.states, safe, end=False, every=True).unused
            if np.array_equal(safer, safe):
                break
            safe = safer
        return found, safe
