"""Learners side by side: one level, one seed, and the same number of steps."""

from collections.abc import Sequence

from rlplay.core.errors import InputError
from rlplay.experiments.agent_configs import agent_configs
from rlplay.lab.catalogue import Source, load
from rlplay.lab.settings import read_seed

MOST_RACERS = 4


class Race:
    def __init__(
        self, level: Source, agents: Sequence[str], seed: int | None = None, **flags: object
    ) -> None:
        if not 2 <= len(agents) <= MOST_RACERS:
            raise InputError(
                f"A race takes 2 to {MOST_RACERS} agents, as in: cliff q-learning sarsa"
            )
        self.seed = read_seed(seed)
        self.level, self.agents, self.flags = load(level, self.seed), list(agents), flags
        self.configs = agent_configs(self.level, agents, flags, {})
        self.runs = [config.start(self.seed) for config in self.configs]

    @property
    def steps(self) -> int:
        return max(run.steps for run in self.runs)

    def advance(self, steps: int) -> None:
        target = min(run.steps for run in self.runs) + steps  # one may have stopped early
        for run in self.runs:
            run.advance(max(0, target - run.steps))

    def back(self) -> None:
        target = self.steps - 1
        for run in self.runs:
            run.back(max(0, run.steps - target))
