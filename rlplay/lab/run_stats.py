"""Where a run stands, and its learning curve, in memory that does not grow."""

from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints

MOST_POINTS = 10_000
# Places in `RunStats.clock` and `RunStats.sums`.
STATE, AGE, STEPS, EPISODES, WINS, REWARDED, HALVINGS, LAST_LENGTH = range(8)
RETURN, LAST_RETURN = range(2)


class Curve(NamedTuple):
    """One point for each episode, or the mean of a bin of them."""

    episodes: Ints  # how many had finished at each point
    steps: Ints
    returns: Floats  # undiscounted
    lengths: Floats


class RunStats(NamedTuple):
    clock: Ints
    sums: Floats
    returns: Floats  # summed over bins of 2^halvings episodes
    lengths: Ints

    def close_episode(self, total: float, length: int) -> None:
        clock = self.clock
        if clock[EPISODES] >> clock[HALVINGS] == MOST_POINTS:
            clock[HALVINGS] += 1
            for i in range(MOST_POINTS):
                merged = i < MOST_POINTS // 2
                self.returns[i] = self.returns[2 * i] + self.returns[2 * i + 1] if merged else 0.0
                self.lengths[i] = self.lengths[2 * i] + self.lengths[2 * i + 1] if merged else 0
        point = clock[EPISODES] >> clock[HALVINGS]
        self.returns[point] += total
        self.lengths[point] += length
        clock[EPISODES] += 1
        clock[LAST_LENGTH], self.sums[LAST_RETURN] = length, total


def new_run_stats() -> RunStats:
    clock = np.zeros(8, np.int64)
    return RunStats(clock, np.zeros(2), np.zeros(MOST_POINTS), np.zeros(MOST_POINTS, np.int64))


def curve(stats: RunStats) -> Curve:
    finished, size = int(stats.clock[EPISODES]), 1 << int(stats.clock[HALVINGS])
    episodes = np.minimum(np.arange(size, finished + size, size), finished)
    counts = np.diff(episodes, prepend=0)
    returns, lengths = stats.returns[: len(episodes)], stats.lengths[: len(episodes)]
    return Curve(episodes, lengths.cumsum(), returns / counts, lengths / counts)
