"""The learners. Each is one file and one line here."""

# ruff: noqa: F401, I001
from rlplay.core.learner import Learner

from rlplay.agents.q_learning import QLearning
from rlplay.agents.exploratory_q import ExploratoryQ
from rlplay.agents.sarsa import Sarsa
from rlplay.agents.expected_sarsa import ExpectedSarsa
from rlplay.agents.n_step_sarsa import NStepSarsa
from rlplay.agents.sarsa_lambda import SarsaLambda
from rlplay.agents.monte_carlo import MonteCarlo
from rlplay.agents.double_q import DoubleQ
from rlplay.agents.dyna_q import DynaQ
from rlplay.agents.prioritized_sweeping import PrioritizedSweeping
from rlplay.agents.thompson import Thompson
from rlplay.agents.model_based import ModelBased
from rlplay.agents.direct import DirectEvaluation
from rlplay.agents.td import TemporalDifference
from rlplay.agents.linear_q import LinearQ
from rlplay.agents.linear_sarsa import LinearSarsa
from rlplay.agents.linear_td import OffPolicyTd
from rlplay.agents.dqn import Dqn
from rlplay.agents.reinforce import Reinforce
from rlplay.agents.actor_critic import ActorCritic
from rlplay.agents.ppo import Ppo
from rlplay.agents.fixed_policy import RandomAgent, OptimalAgent

LEARNERS: dict[str, type[Learner]] = {
    imported.name: imported
    for imported in list(globals().values())
    if isinstance(imported, type) and issubclass(imported, Learner) and imported is not Learner
}

# What suits a beginner comes first. A learner that is not named here is listed last.
TOPICS = {
    "Learn Q": "q-learning sarsa expected-sarsa exploratory-q double-q thompson",
    "Look further ahead": "monte-carlo n-step-sarsa sarsa-lambda",
    "Learn a model": "model-based dyna-q prioritized-sweeping",
    "Judge a fixed policy": "direct td",
    "Use features": "linear-q linear-sarsa linear-td reinforce",
    "Use a network": "dqn actor-critic ppo",
    "Do not learn": "random optimal",
}
