from rlplay.agents.options import ALPHA, INITIAL_Q, K
from rlplay.agents.tabular import Tabular


class ExploratoryQ(Tabular, compiles=True):
    """Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·max f(Q(s',·), N(s',·))], where f(u,n) = u + k/n"""

    name = "exploratory-q"
    title = "Exploratory Q-learning"
    about = (
        "Uses f = Q + k/N to choose actions and in its update, so the bonus spreads to states that "
        "lead to unknown ones. Its Q includes bonuses, so it is higher than the true value."
    )
    options = (ALPHA, INITIAL_Q, K)
    fixed_options = {"explore": "bonus"}
    learns_from_strategy = True
    future = "max f({s2},·)"
    values_note = "Q includes bonuses"

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        old, alpha = self.q[s, a], self.alpha(s, a)
        future = 0.0 if done else self.strategy.best_score(self.table(), s2, 0)
        self.q[s, a] = (1 - alpha) * old + alpha * (r + self.gamma * future)
        self.record_sample(s, a, r, s2, done, old, alpha, future)
