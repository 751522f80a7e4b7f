"""What learners share that cannot learn from a step until the next action has been taken."""

import numpy as np

from rlplay.agents.tabular import Tabular
from rlplay.core.learner import AgentSpec
from rlplay.core.step import NONE


class OnPolicy(Tabular):
    """A subclass writes `learn_on_policy` in place of `learn`."""

    future = "Q({s2},{a2})"
    no_update_note = "The update for this step waits for the next action, a'."

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.waiting = np.full(3, NONE)  # s, a and s' of the step that waits
        self.waiting_reward = np.zeros(1)

    def learn_on_policy(self, s: int, a: int, r: float, s2: int, a2: int, done: bool) -> None:
        """a2 is the action taken in s2. If s2 is terminal, both are NONE."""
        raise NotImplementedError

    def on_episode_end(self) -> None:
        """After the last `learn_on_policy` of an episode, however it ended."""

    def learn_from_waiting(self, a2: int) -> None:
        s, a, s2 = self.waiting[0], self.waiting[1], self.waiting[2]
        self.waiting[0] = NONE
        self.learn_on_policy(s, a, self.waiting_reward[0], s2, a2, False)

    def on_step(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        if self.waiting[0] != NONE:
            self.learn_from_waiting(a)
        self.n[s, a] += 1
        if done:
            self.learn_on_policy(s, a, r, NONE, NONE, True)
            self.on_episode_end()
        else:
            self.waiting[0], self.waiting[1], self.waiting[2] = s, a, s2
            self.waiting_reward[0] = r

    def on_truncated(self, s: int) -> None:
        """No next action will be taken, so use the one that it would have chosen."""
        if self.waiting[0] != NONE:
            self.learn_from_waiting(self.act(s).a)
        self.on_episode_end()
