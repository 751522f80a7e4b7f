import numpy as np

import rlplay


def test_with_a_weight_for_each_pair_it_is_sarsa():
    options = {"seed": 3, "alpha": 0.5, "epsilon": 0.1}
    linear = rlplay.Run("cliff", "linear-sarsa", features="one-hot", **options)
    table = rlplay.Run("cliff", "sarsa", **options)
    for _ in range(600):  # the same moves, since rounding may break a tie in another way
        table.step()
        linear.move(table.last.step.a)
    states = table.world.states
    np.testing.assert_allclose(*(run.learner.q_values(states) for run in (linear, table)))
    assert table.learner.q.min() < -50
