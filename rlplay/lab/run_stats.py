"""Where a run stands, and its learning curve, in memory that does not grow."""

from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Floats, Ints

MOST_POINTS = 10_000
# Places in `RunStats.clock` and `RunStats.sums`.
STATE, AGE, STEPS, EPISODES, WINS, REWARDED, HALVINGS, LAST_LENGTH = range(8)
RETURN, LAST_RETURN = range(2)
COUNT, BEST, LOSS = range(3)  # columns of `RunStats.pulls`


class Curve(NamedTuple):
    """One point for each episode, or the mean of a bin of them."""

    episodes: Ints  # how many had finished at each point
    steps: Ints
    returns: Floats  # undiscounted
    lengths: Floats
    # Only for a bandit. They are NaN for pulls that a run of version 0.2.0 made.
    best: Floats = np.zeros(0)  # the share of pulls that took a best arm
    losses: Floats = np.zeros(0)  # the best arm's mean less that of the arm taken


class RunStats(NamedTuple):
    clock: Ints
    sums: Floats
    returns: Floats  # summed over bins of 2^halvings episodes
    lengths: Ints
    true_means: Floats  # the world's own array, which is empty unless it is a bandit
    pulls: Floats  # [bin, column]

    def judge_pull(self, s: int, a: int) -> None:
        """After `close_episode`."""
        mean = top = self.true_means[s, a]
        for other in range(self.true_means.shape[1]):
            top = self.true_means[s, other] if self.true_means[s, other] > top else top
        point = (self.clock[EPISODES] - 1) >> self.clock[HALVINGS]
        self.pulls[point, COUNT] += 1.0
        self.pulls[point, BEST] += 1.0 if mean == top else 0.0
        self.pulls[point, LOSS] += top - mean

    def close_episode(self, total: float, length: int) -> None:
        clock = self.clock
        if clock[EPISODES] >> clock[HALVINGS] == MOST_POINTS:
            clock[HALVINGS] += 1
            for i in range(MOST_POINTS):
                merged = i < MOST_POINTS // 2
                self.returns[i] = self.returns[2 * i] + self.returns[2 * i + 1] if merged else 0.0
                self.lengths[i] = self.lengths[2 * i] + self.lengths[2 * i + 1] if merged else 0
                for k in range(self.pulls.shape[1]):
                    both = self.pulls[2 * i, k] + self.pulls[2 * i + 1, k] if merged else 0.0
                    self.pulls[i, k] = both
        point = clock[EPISODES] >> clock[HALVINGS]
        self.returns[point] += total
        self.lengths[point] += length
        clock[EPISODES] += 1
        clock[LAST_LENGTH], self.sums[LAST_RETURN] = length, total


def new_run_stats(true_means: Floats) -> RunStats:
    clock, lengths = np.zeros(8, np.int64), np.zeros(MOST_POINTS, np.int64)
    pulls = np.zeros((MOST_POINTS, 3 if len(true_means) else 0))
    return RunStats(clock, np.zeros(2), np.zeros(MOST_POINTS), lengths, true_means, pulls)


def curve(stats: RunStats) -> Curve:
    finished, size = int(stats.clock[EPISODES]), 1 << int(stats.clock[HALVINGS])
    episodes = np.minimum(np.arange(size, finished + size, size), finished)
    counts = np.diff(episodes, prepend=0)
    returns, lengths = stats.returns[: len(episodes)], stats.lengths[: len(episodes)]
    pulls = stats.pulls[: len(episodes)].T
    by_pull = pulls[BEST:] / np.where(pulls[COUNT], pulls[COUNT], np.nan) if len(pulls) else ()
    return Curve(episodes, lengths.cumsum(), returns / counts, lengths / counts, *by_pull)
