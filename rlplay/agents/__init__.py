"""The learners. Each is one file and one line here, and none can import a world."""

from rlplay.agents import exploratory_q, follower, q_learning, sarsa
from rlplay.core.agent import Learner

LEARNERS: dict[str, Learner] = {
    learner.name: learner
    for learner in (
        q_learning.LEARNER,
        exploratory_q.LEARNER,
        sarsa.LEARNER,
        follower.RANDOM,
        follower.OPTIMAL,
    )
}
