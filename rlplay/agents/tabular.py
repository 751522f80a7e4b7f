"""What learners with a table of Q(s,a) share: the table, a strategy to explore, and α."""

from typing import ClassVar, Self

import numpy as np

from rlplay.agents.options import ALPHA, EXPLORING, INITIAL_Q, rate
from rlplay.agents.strategy import BONUS, UCB, QTable, best_q, new_strategy
from rlplay.agents.updates import ReturnUpdate, SampleUpdate
from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.learner import AgentSpec, Learner
from rlplay.core.mdp import best_actions, best_values
from rlplay.core.numbers import short
from rlplay.core.options import Option
from rlplay.core.readout import Readout, Scale
from rlplay.core.step import NONE, Choice


class Tabular(Learner):
    options: ClassVar[tuple[Option, ...]] = (ALPHA, INITIAL_Q, *EXPLORING)
    updates: ClassVar[tuple[type, ...]] = (SampleUpdate, ReturnUpdate)
    per_state: ClassVar[tuple[str, ...]] = ("n", "q")
    letter: ClassVar[str] = "Q"
    # How a SampleUpdate names the worth of the next state, such as "max Q({s2},·)".
    future: ClassVar[str]

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.q: Floats = np.full(self.n.shape, spec.options.get("initial_q", 0.0))
        self.strategy = new_strategy(spec.options)
        self.learning_rate = rate(spec.options, ALPHA)

    def alpha(self, s: int, a: int) -> float:
        return self.learning_rate.at(self.n[s, a])

    def max_q(self, s: int) -> float:
        return best_q(self.q, s, self.action_counts[s])

    def table(self) -> QTable:
        return QTable(self.q, self.n, self.action_counts)

    def act(self, s: int) -> Choice:
        return self.strategy.choose(self.table(), s, self.episode[0], self.rng)

    def record_sample(
        self, s: int, a: int, r: float, s2: int, done: bool, old: float, alpha: float, future: float
    ) -> None:
        """Q(s,a) has just moved from `old` towards r + γ·future."""
        s2, new = NONE if done else s2, self.q[s, a]
        self.record(SampleUpdate(s, a, s2, NONE, old, alpha, r, self.gamma, future, new))

    def q_tables(self) -> list[Floats]:
        return [self.q]

    def rebuilt(self, spec: AgentSpec) -> Self:
        learner = super().rebuilt(spec)
        if (
            INITIAL_Q in self.options
            and spec.options["initial_q"] != self.spec.options["initial_q"]
        ):
            for q in learner.q_tables():
                q[learner.n == 0] = spec.options["initial_q"]
        return learner

    def q_values(self, states: Ints) -> Floats:
        return self.by_action(self.q[states], states)

    def readouts(self) -> dict[str, Readout]:
        readouts = {
            "q": Readout("Q", "the value of each action", Scale.SIGNED, self.q_values),
            "values": Readout(
                "V", "V = max Q", Scale.SIGNED, lambda states: best_values(self.q_values(states))
            ),
            **super().readouts(),
        }
        if self.strategy.kind >= BONUS:
            about = "c·√(ln t / N), and ∞ if untried"
            if self.strategy.kind == BONUS:
                about = f"k/N, and {short(self.strategy.untried)} if untried"
            readouts["bonus"] = Readout("bonus", about, Scale.BONUS, self._bonuses)
        return readouts

    def _bonuses(self, states: Ints) -> Floats:
        n, strategy = self.n[states], self.strategy
        t = np.broadcast_to(n.sum(axis=1, keepdims=True) * (strategy.kind == UCB), n.shape)
        # Few (N, t) pairs are distinct, so ask the strategy once for each. As complex numbers
        # they sort far faster than as rows.
        pairs, where = np.unique(n[n > 0] + 1j * t[n > 0], return_inverse=True)
        distinct = [strategy.bonus(int(z.real), int(z.imag)) for z in pairs.tolist()]
        bonuses = np.full(n.shape, strategy.bonus(0, 0))
        bonuses[n > 0] = np.array(distinct)[where]
        return self.by_action(bonuses, states)

    def policy(self, states: Ints) -> Bools:
        return best_actions(self.q_values(states))

    def chances(self, s: int) -> Floats:
        here, episode = np.array([s]), int(self.episode[0])
        row = QTable(self.q_values(here), self.n[here], self.action_counts[here])
        actions = range(self.action_counts[s])
        return np.array([self.strategy.chance(row, 0, a, episode) for a in actions])

    def stop_exploring(self) -> None:
        self.strategy = self.strategy.greedy()
