from rlplay.agents.tabular import Tabular


class QLearning(Tabular, compiles=True):
    """Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·max Q(s',·)]"""

    name = "q-learning"
    title = "Q-learning"
    about = (
        "Moves Q(s,a) towards the reward plus the highest Q of the next state. It is off-policy: "
        "it learns the optimal policy even from other moves, such as yours."
    )
    future = "max Q({s2},·)"

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        old, alpha = self.q[s, a], self.alpha(s, a)
        future = 0.0 if done else self.max_q(s2)
        self.q[s, a] = (1 - alpha) * old + alpha * (r + self.gamma * future)
        self.record_sample(s, a, r, s2, done, old, alpha, future)
