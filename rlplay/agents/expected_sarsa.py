from rlplay.agents.tabular import Tabular


class ExpectedSarsa(Tabular, compiles=True):
    """Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·Σ π(a'|s')·Q(s',a')]"""

    name = "expected-sarsa"
    title = "Expected SARSA"
    about = (
        "Like SARSA, but it averages over the actions that it might take next instead of waiting "
        "to see one. Its samples have less noise, so it can use a larger α."
    )
    learns_from_strategy = True
    future = "Σ π·Q({s2},·)"

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        old, alpha, future = self.q[s, a], self.alpha(s, a), 0.0
        if not done:
            for a2 in range(self.action_counts[s2]):
                pi = self.strategy.chance(self.table(), s2, a2, self.episode[0])
                future += pi * self.q[s2, a2]
        self.q[s, a] = (1 - alpha) * old + alpha * (r + self.gamma * future)
        self.record_sample(s, a, r, s2, done, old, alpha, future)
