from collections.abc import Mapping

import numpy as np

from rlplay.agents.fixed_policy import draw_action, policy_chances
from rlplay.agents.linear import FEATURES, LinearTd, WeightUpdate
from rlplay.agents.linear_q import TdError
from rlplay.agents.options import step_size
from rlplay.core.arrays import Bools, Floats, Ints, read_only
from rlplay.core.errors import HaltError
from rlplay.core.learner import AgentSpec
from rlplay.core.mdp import evenly, legal
from rlplay.core.options import POLICY, Number, Values
from rlplay.core.readout import Readout, Scale
from rlplay.core.step import NONE, Choice
from rlplay.core.world import Offer

OFF_POLICY = Number(
    "off_policy",
    "The chance of taking an action that the fixed policy would not take. At 0 it is on-policy.",
    0.0,
    (0.0, 0.1, 0.3, 0.5, 6 / 7),
    low=0,
    high=0.99,
)


class OffPolicyTd(LinearTd, compiles=True):
    """V(s) = Σ π·Q(s,·); δ = r + γ·V(s') - Q(s,a); wₘ ← wₘ + α·δ·ρ·fₘ, with ρ = π(a|s) / b(a|s)"""

    name = "linear-td"
    title = "Linear TD"
    about = (
        "Learns the values of a fixed policy π with features, while it acts by a policy b. The "
        "ratio ρ = π/b corrects for the difference. If b is not π, the weights can diverge."
    )
    options = (POLICY, step_size(0.01), OFF_POLICY, FEATURES)
    updates = (TdError, WeightUpdate)
    weight_rule = "w + α·δ·ρf"
    future = "V({s2})"

    def __init__(self, spec: AgentSpec) -> None:
        super().__init__(spec)
        pi, actions = spec.policy(spec.options["policy"]), legal(self.action_counts, spec.width)
        others = evenly(actions & (pi == 0))
        share = spec.options["off_policy"] * others.any(axis=1, keepdims=True)
        self.pi, self.b = read_only(pi), read_only((1 - share) * pi + share * others)

    @classmethod
    def needs(cls, options: Values) -> Mapping[Offer, str]:
        return {**super().needs(options), Offer.MODEL: "Try linear-q."}

    def act(self, s: int) -> Choice:
        return draw_action(self.b, s, self.action_counts[s], self.rng)

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        future = 0.0
        for a2 in range(0 if done else self.action_counts[s2]):
            future += self.pi[s2, a2] * self.linear.sum(s2, a2)
        q = self.linear.sum(s, a)
        delta = r + self.gamma * future - q
        self.record(TdError(s, a, NONE if done else s2, q, r, self.gamma, future, delta))
        self.move_weights(s, a, r, delta, self.pi[s, a] / self.b[s, a] if self.pi[s, a] else 0.0)

    @property
    def why_unstable(self) -> str:
        names = {self.spec.features().features[k].name for k in self.linear.on}
        if not self.gamma or np.array_equal(self.b, self.pi) or names <= {"one-hot"}:
            return ""
        return "Cause: shared weights, bootstrapping and off-policy, together."

    def why_halted(self, step: int) -> HaltError:
        if not self.why_unstable:
            return super().why_halted(step)
        return HaltError(
            f"Learning diverged at step {step}. Three things together cause it: states share "
            "weights (features), each target uses an estimate (bootstrapping), and it learns about "
            "a policy that it does not follow (off-policy). Try features one-hot or off-policy 0."
        )

    def readouts(self) -> dict[str, Readout]:
        def v(states: Ints) -> Floats:
            return np.asarray(np.nansum(self.pi[states] * self.q_values(states), axis=1))

        return super().readouts() | {
            "values": Readout("V", "V of the fixed policy", Scale.SIGNED, v)
        }

    def policy(self, states: Ints) -> Bools:
        return self.pi[states] > 0

    def chances(self, s: int) -> Floats:
        return policy_chances(self.b, s, self.action_counts[s])

    def stop_exploring(self) -> None:
        self.b = self.pi
