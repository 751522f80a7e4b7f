"""Monte Carlo control, against Sutton and Barto's sections 5.4 and 5.7."""

import pytest

import rlplay
from tests.helpers import calculate, plain

# In B, good pays 1 and bad pays -1. A leads to B.
CHAIN = """kind = "table"
start = "A"
gamma = 1
transitions = [["A", "go", "B", 1, 0], ["B", "good", "end", 1, 1], ["B", "bad", "end", 1, -1]]
"""
LOOP = """kind = "table"
start = "A"
gamma = 1
transitions = [["A", "stay", "A", 1, 1], ["A", "leave", "end", 1, 0]]
"""


@pytest.mark.parametrize(("sampling", "value"), [("on-policy", 0.5), ("importance", 1)])
def test_it_learns_the_value_of_the_exploring_or_of_the_greedy_policy(sampling, value):
    """With ε = 0.5, the policy that explores takes bad a quarter of the time."""
    agent = f"monte-carlo:alpha=1/n,epsilon=0.5,sampling={sampling}"
    run = rlplay.Run(rlplay.from_text(CHAIN), agent, seed=0)
    with plain():
        run.advance(episodes=2000)
    assert run.q["A"]["go"] == pytest.approx(value, abs=0.05)


@pytest.mark.parametrize(("visit", "value"), [("every", (3 + 2 + 1) / 3), ("first", 3)])
def test_which_visits_give_a_sample(visit, value):
    run = rlplay.Run(rlplay.from_text(LOOP), "monte-carlo", alpha="1/n", visit=visit)
    for action in ("stay", "stay", "stay", "leave"):
        run.step(action)
    assert run.q["A"]["stay"] == pytest.approx(value)


@pytest.mark.parametrize("alpha", ["1/n", 0.8])
def test_importance_sampling_shows_its_equation_and_keeps_a_weighted_mean(alpha):
    run = rlplay.Run("blackjack", "monte-carlo", 0, alpha=alpha, epsilon=0.5, sampling="importance")
    seen = {}
    for _ in range(2000):
        run.step()
        for u in run.learner.last_updates():
            shown = calculate(u.equation(run.learner).working)
            assert shown == pytest.approx(u.new, rel=6e-3, abs=1e-9)
            seen.setdefault((u.s, u.a), []).append((u.w, u.g))
    assert {round(w, 3) for samples in seen.values() for w, _ in samples} >= {1, 1.333, 1.778}
    for (s, a), samples in seen.items() if alpha == "1/n" else ():  # equation 5.7
        mean = sum(w * g for w, g in samples) / sum(w for w, _ in samples)
        assert run.learner.q[s, a] == pytest.approx(mean)
