"""Blackjack, against Sutton and Barto's chapter 5."""

from functools import reduce

import pytest

import rlplay
from rlplay.lab.views import drawing_of
from rlplay.worlds.cards import Hand

# Figure 5.2: the lowest sum that sticks, against an ace, a 2, and so on to a 10.
STICKS_FROM = {
    "soft": [19, 18, 18, 18, 18, 18, 18, 18, 19, 19],
    "hard": [17, 13, 13, 12, 12, 12, 17, 17, 17, 17],
}
FIGURE_5_2 = {
    f"{total},{shown},{kind}": ["stick" if total >= lowest else "hit"]
    for kind, row in STICKS_FROM.items()
    for shown, lowest in enumerate(row, 1)
    for total in range(12, 22)
}


def test_the_optimal_policy_is_figure_5_2():
    policy = rlplay.solve("blackjack").policy
    assert {state: policy[state] for state in FIGURE_5_2} == FIGURE_5_2


def test_a_natural_wins_unless_the_dealer_has_one():
    """The rule of example 5.1. Any other 21 also draws against a 21 of three cards."""
    values = rlplay.solve("blackjack").values
    naturals = [values[f"natural,{shown}"] for shown in (1, 5, 10)]
    assert naturals == pytest.approx([9 / 13, 1, 12 / 13])
    assert values["21,5,soft"] == values["21,5,hard"] < 0.9


def test_the_cards_stay_as_dealt_and_give_the_state_and_the_reward():
    def rows(s):
        labels = drawing_of(run, s).labels
        faces = [(x.centre[1] > 7, x.text) for x in labels if x.paint == "night" and x.text]
        return [[int(x.replace("A", "1")) for up, x in faces if up == row] for row in (True, False)]

    run, rewards = rlplay.Run("blackjack", "random", seed=0), set()
    for _ in range(1000):
        before = rows(run.s)
        run.step()
        step = run.last.step
        after = rows(step.s2)
        assert all(now[: len(then)] == then for then, now in zip(before, after, strict=True))
        dealer, you = (reduce(Hand.plus, cards, Hand()) for cards in after)
        if not step.done:
            assert run.state == f"{you.total},{after[0][0]},{'soft' if you.soft else 'hard'}"
        elif you.total > 21 or you.natural:
            assert step.r == (-1 if you.total > 21 else not dealer.natural)
        else:
            assert reduce(Hand.plus, after[0][:-1], Hand()).total < 17 <= dealer.total
            lead = 1 if dealer.total > 21 else you.total - dealer.total
            assert step.r == (lead > 0) - (lead < 0)
            rewards.add(step.r)
    assert rewards == {-1, 0, 1}
