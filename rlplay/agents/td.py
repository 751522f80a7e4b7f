from rlplay.agents.fixed_policy import Passive
from rlplay.agents.options import ALPHA, rate
from rlplay.agents.updates import SampleUpdate
from rlplay.core.learner import AgentSpec
from rlplay.core.options import POLICY
from rlplay.core.step import NONE


class TemporalDifference(Passive, compiles=True):
    """V(s) ← (1 - α)·V(s) + α·[r + γ·V(s')]"""

    name = "td"
    title = "Temporal difference"
    about = (
        "Follows a fixed policy, and after each step moves V(s) towards the reward plus V of the "
        "next state. V alone gives no policy without T and R, which is why others learn Q."
    )
    options = (POLICY, ALPHA)
    updates = (SampleUpdate,)
    per_state = ("n", "v", "samples")
    future = "V({s2})"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.learning_rate = rate(spec.options, ALPHA)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.samples[s] += 1
        old, alpha = self.v[s], self.learning_rate.at(self.samples[s])
        next_s, future = (NONE, 0.0) if done else (s2, self.v[s2])
        self.v[s] = new = (1 - alpha) * old + alpha * (r + self.gamma * future)
        self.record(SampleUpdate(s, 0, next_s, NONE, old, alpha, r, self.gamma, future, new))
