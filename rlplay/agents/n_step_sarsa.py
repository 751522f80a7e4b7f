from rlplay.agents.n_steps import A2, N_STEPS, S2, VISIT, A, S, StepsUpdate, new_held_steps
from rlplay.agents.on_policy import OnPolicy
from rlplay.agents.options import ALPHA, EXPLORING, INITIAL_Q
from rlplay.core.learner import AgentSpec
from rlplay.core.step import NONE


class NStepSarsa(OnPolicy, compiles=True):
    """Q(s,a) ← (1 - α)·Q(s,a) + α·[r₁ + γ·r₂ + … + γⁿ·Q(s',a')], where s' is n steps later"""

    name = "n-step-sarsa"
    title = "n-step SARSA"
    about = (
        "Waits for n rewards before it updates an action, so one reward changes the last n "
        "actions. With n = 1 it is SARSA, and with a large n it is like Monte Carlo."
    )
    options = (N_STEPS, ALPHA, INITIAL_Q, *EXPLORING)
    updates = (StepsUpdate,)
    no_update_note = "This step's update waits for n rewards and the next action."
    more_updates_note = "{} more updates, for the later steps"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        self.n_steps = spec.options["n"]
        self.held = new_held_steps()

    def learn_on_policy(self, s: int, a: int, r: float, s2: int, a2: int, done: bool) -> None:
        self.held.add(s, a, r, s2, a2, self.n[s, a])
        self.update_held(self.n_steps)

    def on_episode_end(self) -> None:
        self.update_held(1)

    def update_held(self, least: int) -> None:
        """Update each step that has at least so many rewards."""
        held = self.held
        while held.waiting() >= least:
            s, a, s2 = held.oldest(S), held.oldest(A), held.newest(S2)
            future = 0.0 if s2 == NONE else self.q[s2, held.newest(A2)]
            alpha = self.learning_rate.at(held.oldest(VISIT))
            update = held.release(self.q[s, a], alpha, self.gamma, future)
            self.q[s, a] = update.new
            self.record(update)
