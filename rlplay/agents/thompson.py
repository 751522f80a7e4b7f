import math

import numpy as np

from rlplay.agents.tabular import Tabular
from rlplay.core.arrays import Floats, Ints
from rlplay.core.compiling import compilable
from rlplay.core.learner import AgentSpec
from rlplay.core.readout import Readout, Scale
from rlplay.core.rng import Rng
from rlplay.core.step import Choice, Why

LOWEST, HIGHEST, NOT_BINARY = range(3)  # places in `Thompson.seen`
LEAST_SD = 1e-6  # so that equal actions tie at random
QUANTILES = (np.arange(200) + 0.5) / 200


@compilable
def draw_gamma(shape: float, rng: Rng) -> float:
    """Marsaglia and Tsang (2000), for a shape of 1 or more."""
    d = shape - 1 / 3
    while True:
        x = rng.normal()
        root = 1 + x / math.sqrt(9 * d)
        v = root * root * root
        if v > 0 and math.log(1 - rng.random()) < x * x / 2 + d - d * v + d * math.log(v):
            return d * v


class Thompson(Tabular, compiles=True):
    """Draw a possible value of each action, and take the highest; Q(s,a) ← the mean sample"""

    name = "thompson"
    title = "Thompson sampling"
    about = (
        "Draws a possible value for each action, near its Q, and takes the highest. The less sure "
        "it is of an action, the more its draws vary. It is made for bandits."
    )
    options = ()
    fixed_options = {"alpha": "1/n"}
    per_state = ("n", "q", "squares")
    future = "max Q({s2},·)"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.squares = np.zeros(self.n.shape)  # Σ (sample - Q)²
        self.seen = np.array([math.inf, -math.inf, 0.0])  # of all samples
        self.explores = True

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        old, alpha, seen = self.q[s, a], self.alpha(s, a), self.seen
        future = 0.0 if done else self.max_q(s2)
        sample = r + self.gamma * future
        self.q[s, a] = (1 - alpha) * old + alpha * sample
        self.squares[s, a] += (1 - alpha) * (sample - old) * (sample - old)
        seen[LOWEST], seen[HIGHEST] = min(seen[LOWEST], sample), max(seen[HIGHEST], sample)
        if sample != 0 and sample != 1:
            seen[NOT_BINARY] = 1.0
        self.record_sample(s, a, r, s2, done, old, alpha, future)

    def sd(self, s: int, a: int) -> float:
        """Of the normal belief about an action that was tried.

        A few samples can agree by luck, so a third of the range of all samples counts as one error.
        """
        guess = (self.seen[HIGHEST] - self.seen[LOWEST]) / 3
        n: int = self.n[s, a]
        return max(LEAST_SD, math.sqrt(self.squares[s, a] + guess * guess) / n)

    def draw(self, s: int, a: int) -> float:
        """From Beta(1 + wins, 1 + losses) while every sample has been 0 or 1."""
        q: float = self.q[s, a]
        n = self.n[s, a]
        if not self.seen[NOT_BINARY]:
            wins = draw_gamma(1 + q * n, self.rng)
            return wins / (wins + draw_gamma(1 + max(0.0, 1 - q) * n, self.rng))
        return q + self.sd(s, a) * self.rng.normal() if n else math.inf

    def act(self, s: int) -> Choice:
        if not self.explores:
            return self.strategy.choose(self.table(), s, self.episode[0], self.rng)
        best, top, ties = 0, -math.inf, 0
        for a in range(self.action_counts[s]):
            x = self.draw(s, a)
            ties = 1 if x > top else ties + (x == top)
            if x > top or (x == top and self.rng.below(ties) == 0):
                best, top = a, x
        q = self.q[s, best]
        return Choice(best, Why.DRAWN, q, top)

    def stop_exploring(self) -> None:
        self.explores = False

    def uncertainty(self, states: Ints) -> Floats:
        n, q = self.n[states], self.q[states]
        if self.seen[NOT_BINARY]:
            guess = (self.seen[HIGHEST] - self.seen[LOWEST]) / 3
            sd = np.where(n, np.sqrt(self.squares[states] + guess**2) / np.maximum(n, 1), np.inf)
        else:
            mean = (1 + q * n) / (2 + n)
            sd = np.sqrt(mean * (1 - mean) / (3 + n))
        return self.by_action(sd, states)

    def readouts(self) -> dict[str, Readout]:
        about = "how unsure it is of Q: the standard deviation of its draws"
        readout = Readout("±", about, Scale.BONUS, self.uncertainty)
        return {**super().readouts(), "uncertainty": readout}

    def chances(self, s: int) -> Floats:
        """Each action's chance of the highest draw, from evenly spaced quantiles of them all."""
        from scipy.special import betaincinv, ndtri

        n, q = (x[s, : self.action_counts[s], None] for x in (self.n, self.q))
        if not (self.explores and len(n)):
            return super().chances(s)
        if not self.seen[NOT_BINARY]:
            draws = betaincinv(1 + q * n, 1 + (1 - q) * n, QUANTILES)
        elif n.all():
            draws = q + np.array([[self.sd(s, a)] for a in range(len(n))]) * ndtri(QUANTILES)
        else:
            return np.asarray((n[:, 0] == 0) / np.sum(n == 0))
        # The highest draw's distribution is the product of theirs. Each rise in it belongs to one.
        order = np.argsort(draws, axis=None, kind="stable")
        action, rank = np.divmod(order[::-1], len(QUANTILES))
        below = np.cumprod(np.append(1.0, rank / (rank + 1)))
        return np.bincount(action, -np.diff(below), len(n)).astype(float)
