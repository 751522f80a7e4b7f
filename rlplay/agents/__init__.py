"""The learners. Each is one file and one line here, and none can import a world."""

from rlplay.agents import (
    direct,
    double_q,
    dqn,
    dyna_q,
    expected_sarsa,
    exploratory_q,
    follower,
    linear_q,
    model_based,
    q_learning,
    reinforce,
    sarsa,
    sarsa_lambda,
    td,
)
from rlplay.core.agent import Learner

LEARNERS: dict[str, Learner] = {
    learner.name: learner
    for learner in (
        q_learning.LEARNER,
        exploratory_q.LEARNER,
        sarsa.LEARNER,
        expected_sarsa.LEARNER,
        sarsa_lambda.LEARNER,
        double_q.LEARNER,
        dyna_q.LEARNER,
        model_based.LEARNER,
        direct.LEARNER,
        td.LEARNER,
        linear_q.LEARNER,
        dqn.LEARNER,
        reinforce.LEARNER,
        follower.RANDOM,
        follower.OPTIMAL,
    )
}
