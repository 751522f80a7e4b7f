from collections.abc import Mapping
from dataclasses import replace
from typing import Any, ClassVar, NamedTuple

import numpy as np

from rlplay.agents.fixed_policy import draw_action, policy_chances
from rlplay.agents.model import DONE, LINK, PAIRS, TIMES, TO, ModelLearner
from rlplay.agents.options import EXPLORING, INITIAL_Q
from rlplay.core.arrays import Bools, Floats, Ints, read_only
from rlplay.core.equation import Equation, worked
from rlplay.core.learner import AgentSpec
from rlplay.core.options import POLICY, Option, Values
from rlplay.core.readout import Readout, Scale
from rlplay.core.step import Choice
from rlplay.core.world import Offer

POLICY_OR_NONE = replace(
    POLICY,
    about=POLICY.about + " With none, it explores to find the optimal one.",
    default=None,
    presets=(None, *POLICY.presets),
)
SETTLED = 1e-9
MOST_BACKUPS = 2000  # at one time; a large model goes on from there the next time


class Backup(NamedTuple):
    s: int
    a: int
    old: float
    reward: float  # Σ T̂·R̂
    gamma: float
    future: float  # Σ T̂·V(s')
    new: float

    def equation(self, learner: Any) -> Equation:
        name, numbers = learner.pair_name("Q", self.s, self.a), self[3:6]
        form = "Σ T̂·R̂ + γ·Σ T̂·V(s')", "{0} + {1}·{2}"
        return worked(name, *form, lambda r, gamma, v: r + gamma * v, numbers, self.new)


class ModelBased(ModelLearner, compiles=True):
    """Count outcomes to get T̂ and R̂, and solve that model: Q(s,a) = Σ T̂·[R̂ + γ·V(s')]"""

    name = "model-based"
    title = "Model-based learning"
    about = (
        "Counts where each action led and what it paid, and plans in that model. It learns a "
        "lot from each sample, but needs more memory. Give it a policy to make it passive."
    )
    options: ClassVar[tuple[Option, ...]] = (POLICY_OR_NONE, INITIAL_Q, *EXPLORING)
    updates = (Backup,)

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        policy = spec.options["policy"]
        self.is_passive = policy is not None
        self.pi = read_only(spec.policy(policy) if policy else np.zeros((0, 0)))
        self.backups = np.zeros(1, np.int64)  # how many planning has made
        if policy:
            self.stop_exploring()

    @classmethod
    def needs(cls, options: Values) -> Mapping[Offer, str]:
        for_policy = {Offer.MODEL: "Leave policy as none."} if options["policy"] else {}
        return {**super().needs(options), **for_policy}

    def act(self, s: int) -> Choice:
        if self.is_passive:
            return draw_action(self.pi, s, self.action_counts[s], self.rng)
        return self.strategy.choose(self.table(), s, self.episode[0], self.rng)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.model.observe(s, a, r, s2, done)
        tries_have_doubled = self.n[s, a] & (self.n[s, a] - 1) == 0  # N is a power of 2
        if done or tries_have_doubled:
            self.plan()
        self.record(self.back_up(s, a))

    def value(self, s: int) -> float:
        if not self.is_passive:
            return self.max_q(s)
        v = 0.0
        for a in range(self.action_counts[s]):
            v += self.pi[s, a] * self.q[s, a]
        return v

    def back_up(self, s: int, a: int) -> Backup:
        backup = self.backup_of(s, a)
        self.q[s, a] = backup.new
        return backup

    def backup_of(self, s: int, a: int) -> Backup:
        seen, row, tries = self.model.seen, self.model.head[s, a], self.model.tries[s, a]
        reward, future, old = 0.0, 0.0, self.q[s, a]
        while row:
            reward += self.model.paid[row] / tries
            if not seen[row, DONE]:
                future += seen[row, TIMES] / tries * self.value(seen[row, TO])
            row = seen[row, LINK]
        return Backup(s, a, old, reward, self.gamma, future, reward + self.gamma * future)

    def plan(self) -> None:
        """Back up each known action in turn, newest first, until a whole round changes nothing."""
        pairs, unchanged = self.model.size[PAIRS], 0
        for _ in range(MOST_BACKUPS):
            i = pairs - 1 - self.backups[0] % pairs
            update = self.back_up(self.model.known[i, 0], self.model.known[i, 1])
            self.record_for_state(update)
            self.backups[0] += 1
            unchanged = unchanged + 1 if abs(update.new - update.old) < SETTLED else 0
            if unchanged >= pairs:
                return

    def readouts(self) -> dict[str, Readout]:
        def v(states: Ints) -> Floats:
            return np.asarray((self.pi[states] * self.q[states]).sum(axis=1))

        passive = {"values": Readout("V", "V of the fixed policy", Scale.SIGNED, v)}
        return super().readouts() | (passive if self.is_passive else {})

    def policy(self, states: Ints) -> Bools:
        return self.pi[states] > 0 if self.is_passive else super().policy(states)

    def chances(self, s: int) -> Floats:
        if self.is_passive:
            return policy_chances(self.pi, s, self.action_counts[s])
        return super().chances(s)
