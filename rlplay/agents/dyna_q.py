from rlplay.agents.model import ModelLearner
from rlplay.agents.options import ALPHA, EXPLORING, INITIAL_Q
from rlplay.core.learner import AgentSpec
from rlplay.core.options import Number

PLANNING_STEPS = Number(
    "planning_steps",
    "How many simulated steps follow each real one. At 0 this is Q-learning.",
    10,
    (0, 1, 2, 5, 10, 20, 50, 100),
    low=0,
    high=10_000,
    whole=True,
)


class DynaQ(ModelLearner, compiles=True):
    """Q-learning on each real step, and then on steps imagined from a learned model"""

    name = "dyna-q"
    title = "Dyna-Q"
    about = (
        "Q-learning that also remembers what happened, and replays it between real steps. "
        "So the value of one reward can spread through a whole maze with few real steps."
    )
    options = (ALPHA, PLANNING_STEPS, INITIAL_Q, *EXPLORING)
    future = "max Q({s2},·)"
    learns_at_random = True
    more_updates_note = "{} more from simulated steps"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.planning_steps = spec.options["planning_steps"]

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        self.model.observe(s, a, r, s2, done)
        for i in range(1 + self.planning_steps):
            if i > 0:
                s, a, r, s2, done = self.model.imagine(self.rng)
            old, alpha = self.q[s, a], self.alpha(s, a)
            future = 0.0 if done else self.max_q(s2)
            self.q[s, a] = (1 - alpha) * old + alpha * (r + self.gamma * future)
            self.record_sample(s, a, r, s2, done, old, alpha, future)
