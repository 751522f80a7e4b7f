"""A log made ready to learn from: its states, their actions, and where its episodes end."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from rlplay.core.agent import Listener
from rlplay.core.arrays import Bools, Floats, Ints, constant
from rlplay.core.errors import InputError
from rlplay.core.journal import Journal
from rlplay.core.kernel import kernel
from rlplay.core.rng import Rng
from rlplay.core.step import NONE, Step
from rlplay.lab.log_file import Log
from rlplay.worlds.table import MOST_PAIRS


class Tape(NamedTuple):
    s: Ints
    a: Ints
    r: Floats
    s2: Ints
    done: Bools
    last: Bools  # of its episode
    episode: Ints


@kernel
def replay(tape: Tape, agent: Listener, journal: Journal, rng: Rng, first: int, stop: int) -> None:
    for i in range(first, stop):
        journal.begin(i + 1, i == stop - 1)
        t = Step(tape.s[i], tape.a[i], tape.r[i], tape.s2[i], tape.done[i], NONE)
        agent.learn(t, tape.episode[i], journal, rng)
        if tape.last[i] and not t.done:
            agent.cut(t.s2, tape.episode[i], journal, rng)


class Recording:
    """A state has the actions that the log shows in it, and `offered` if it took any of those.

    A state that never acts is terminal, unless it is `valued`: then it has one nameless action,
    which holds its value.
    """

    def __init__(self, log: Log, valued: Collection[int], offered: Sequence[str]) -> None:
        self.names = log.states
        pairs, pair_of = np.unique(log.s * len(log.actions) + log.a, return_inverse=True)
        self.listed: list[list[str]] = [[] for _ in self.names]
        slots = []
        for s, a in zip(*np.divmod(pairs, len(log.actions)), strict=True):
            slots.append(len(self.listed[s]))
            self.listed[s].append(log.actions[a])
        for own in self.listed:
            seen = {name.casefold() for name in own}
            if seen & {name.casefold() for name in offered}:
                own += [name for name in offered if name.casefold() not in seen]
        choices = [len(own) or int(s in valued) for s, own in enumerate(self.listed)]
        self.choices, self.width = constant(np.array(choices)), max(choices)
        if len(choices) * self.width > MOST_PAIRS:
            raise InputError(
                f"The log's states and actions make over {MOST_PAIRS:,} pairs, the limit."
            )

        done = log.done | (self.choices[log.s2] == 0)
        # A row that does not start where the last one ended cannot be of the same episode.
        last = done | np.append(log.opens[1:] | (log.s[1:] != log.s2[:-1]), True)
        episode = np.cumsum(last) - last + 1
        self.tape = Tape(log.s, np.array(slots)[pair_of], log.r, log.s2, done, last, episode)

    def name(self, s: int) -> str:
        return self.names[s]

    def actions(self, s: int) -> list[str]:
        return self.listed[s]

    def symbol(self, s: int, a: int) -> str:
        return self.listed[s][a] if self.listed[s] else "·"
