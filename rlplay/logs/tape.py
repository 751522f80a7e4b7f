"""A log made ready to learn from: its states, their actions, and where its episodes end."""

from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rlplay.core.agent import Listener
from rlplay.core.arrays import Bools, Floats, Ints, constant
from rlplay.core.journal import Journal
from rlplay.core.kernel import kernel
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, Step
from rlplay.logs.log_file import Log
from rlplay.logs.log_names import name_key
from rlplay.worlds.table import refuse_too_many_pairs


class Tape(NamedTuple):
    s: Ints
    a: Ints
    r: Floats
    s2: Ints
    done: Bools
    last: Bools  # of its episode
    episode: Ints


class Tally(NamedTuple):
    """The different outcomes on a tape: by state and action, and then as they first appear."""

    s: Ints
    a: Ints
    s2: Ints
    done: Bools
    times: Ints
    prob: Floats
    reward: Floats  # the mean


@kernel
def replay(tape: Tape, agent: Listener, journal: Journal, rng: Rng, first: int, stop: int) -> None:
    for i in range(first, stop):
        journal.begin(i + 1, i == stop - 1)
        t = Step(tape.s[i], tape.a[i], tape.r[i], tape.s2[i], tape.done[i], NONE)
        agent.learn(t, tape.episode[i], journal, rng)
        if tape.last[i] and not t.done:
            agent.cut(t.s2, tape.episode[i], journal, rng)


def _distinct(keys: Ints) -> tuple[Ints, Ints]:
    """The different keys in order, and each key's place among them."""
    if keys.max() > 4 * len(keys):
        distinct, places = np.unique(keys, return_inverse=True)
        return distinct, places
    present = np.bincount(keys) > 0  # much quicker than sorting
    return np.flatnonzero(present), (np.cumsum(present) - 1)[keys]


class Recording:
    """A state has the actions that the log shows in it, and `offered` if it took any of those.

    A state that never acts is terminal, unless it is `valued`: then it has one nameless action,
    which holds its value.
    """

    def __init__(self, log: Log, valued: Collection[int], offered: Sequence[str]) -> None:
        self.names, self._action_names = log.states, log.actions
        self._offered = {name_key(name): name for name in offered}
        pairs, pair_of = _distinct(log.s * len(log.actions) + log.a)
        owner, self._taken = np.divmod(pairs, len(log.actions))
        self._first = np.searchsorted(owner, np.arange(len(self.names) + 1))  # of a state's pairs

        is_offered = np.array([name_key(name) in self._offered for name in log.actions])
        tried = np.bincount(owner[is_offered[self._taken]], minlength=len(self.names))
        choices = np.diff(self._first) + np.where(tried, len(self._offered) - tried, 0)
        self.pairs = int(choices.sum())  # of a state and a named action
        choices[[s for s in valued if not choices[s]]] = 1
        self.choices, self.width = constant(choices), int(choices.max())
        refuse_too_many_pairs(len(choices), self.width)

        done = log.done | (choices == 0)[log.s2]
        # A row that does not start where the last one ended cannot be of the same episode.
        last = done | np.append(log.opens[1:] | (log.s[1:] != log.s2[:-1]), True)
        episode = np.cumsum(last) - last + 1
        slots = np.arange(len(pairs)) - self._first[owner]
        self.tape = Tape(log.s, slots[pair_of], log.r, log.s2, done, last, episode)

    @cached_property
    def tally(self) -> Tally:
        tape = self.tape
        pair = tape.s * self.width + tape.a
        outcomes, outcome_of = _distinct((pair * len(self.names) + tape.s2) * 2 + tape.done)
        first = np.full(len(outcomes), len(pair))
        np.minimum.at(first, outcome_of, np.arange(len(pair)))
        order = np.lexsort((first, pair[first]))
        at, times = first[order], np.bincount(outcome_of)[order]
        prob = times / np.bincount(pair)[pair[at]]
        reward = np.bincount(outcome_of, tape.r)[order] / times
        return Tally(tape.s[at], tape.a[at], tape.s2[at], tape.done[at], times, prob, reward)

    def name(self, s: int) -> str:
        return self.names[s]

    def actions(self, s: int) -> list[str]:
        taken = self._taken[self._first[s] : self._first[s + 1]].tolist()
        names = [self._action_names[a] for a in taken]
        if names and len(names) < self.choices[s]:
            tried = set(map(name_key, names))
            names += [name for key, name in self._offered.items() if key not in tried]
        return names

    def symbol(self, s: int, a: int) -> str:
        return (self.actions(s) or ["·"])[a]

    def acting(self) -> Iterator[tuple[int, list[str]]]:
        """Each state that acts, with its actions."""
        return ((s, self.actions(s)) for s in np.flatnonzero(np.diff(self._first)).tolist())
