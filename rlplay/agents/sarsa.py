from rlplay.agents.on_policy import OnPolicy
from rlplay.agents.updates import SampleUpdate


class Sarsa(OnPolicy, compiles=True):
    """Q(s,a) ← (1 - α)·Q(s,a) + α·[r + γ·Q(s',a')], where a' is the action then really taken"""

    name = "sarsa"
    title = "SARSA"
    about = (
        "Moves Q(s,a) towards the reward plus Q of the action taken next. It is on-policy: it "
        "learns the values of its own moves, including random ones, so it avoids cliffs."
    )

    def learn_on_policy(self, s: int, a: int, r: float, s2: int, a2: int, done: bool) -> None:
        old, alpha = self.q[s, a], self.alpha(s, a)
        future = 0.0 if done else self.q[s2, a2]
        self.q[s, a] = new = (1 - alpha) * old + alpha * (r + self.gamma * future)
        self.record(SampleUpdate(s, a, s2, a2, old, alpha, r, self.gamma, future, new))
