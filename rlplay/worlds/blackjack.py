"""Blackjack with an endless deck: Sutton and Barto, example 5.1."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import msgspec
import numpy as np

from rlplay.core.options import Values
from rlplay.core.picture import Axis, Point
from rlplay.core.step import Step
from rlplay.core.world import Blueprint
from rlplay.worlds.table import Row, Table

DECK = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}  # an ace is 1
FIRST_CHOICE, DEALER_STICKS, BEST = 12, 17, 21


class Hand(NamedTuple):
    total: int = 0
    soft: bool = False  # whether an ace counts as 11
    natural: bool = False  # 21 from the first two cards
    single: bool = False  # whether it is one card

    def plus(self, card: int) -> "Hand":
        low = self.total - 10 * self.soft + card
        soft = (self.soft or card == 1) and low + 10 <= BEST
        total = low + 10 * soft
        return Hand(total, soft, self.single and total == BEST, not self.total)


@cache
def endings(hand: Hand, enough: int) -> dict[Hand, float]:
    """The chance of each hand that comes of taking cards until the sum is `enough`."""
    if hand.total >= enough:
        return {hand: 1.0}
    chances = defaultdict[Hand, float](float)
    for card, p in DECK.items():
        for end, q in endings(hand.plus(card), enough).items():
            chances[end] += p * q
    return chances


SUMS = range(FIRST_CHOICE, BEST + 1)
HANDS = [*(Hand(n, soft) for soft in (True, False) for n in SUMS), Hand(BEST, True, natural=True)]
STATES = [(hand, shown) for hand in HANDS for shown in DECK]
NUMBERS = {state: s for s, state in enumerate(STATES)}
RESULTS = ("lost", "drew", "won")  # the terminal states, for rewards of -1, 0 and 1


def _reward(player: Hand, dealer: Hand) -> int:
    if player.natural:
        return int(not dealer.natural)
    return 1 if dealer.total > BEST else int(np.sign(player.total - dealer.total))


def _rows() -> Iterator[Row]:
    """A hit has an outcome for each card, and a stick has one for each hand of the dealer's."""
    lost = len(STATES)
    for s, (hand, shown) in enumerate(STATES):
        for card, p in () if hand.natural else DECK.items():
            s2 = NUMBERS.get((hand.plus(card), shown), lost)
            yield Row(s, "hit", s2, p, -1.0 if s2 == lost else 0.0, s2 == lost)
        for dealer, p in endings(Hand().plus(shown), DEALER_STICKS).items():
            yield Row(s, "stick", lost + 1 + _reward(hand, dealer), p, _reward(hand, dealer), True)


def _name(hand: Hand, shown: int) -> str:
    kind = "soft" if hand.soft else "hard"
    return f"natural,{shown}" if hand.natural else f"{hand.total},{shown},{kind}"


class Blackjack(Table):
    kind = "blackjack"
    title = "Blackjack"
    about = (
        "Get closer to 21 than the dealer, but not past it. Hit takes a card, and stick stops. "
        "In a soft hand, an ace counts as 11. From Sutton and Barto, example 5.1."
    )
    file_keys = msgspec.Struct
    level_defaults = {"gamma": 1.0, "episodes": 20_000}
    winnable = True
    episode_word = "hand"
    views = ("policy", "values", "visits", "error")

    @classmethod
    def read(cls, file: object) -> Blueprint:
        return Blueprint(cls)

    def __init__(self, option_values: Values) -> None:
        dealt = endings(Hand(), FIRST_CHOICE)
        starts = {s: dealt[hand] * DECK[shown] for s, (hand, shown) in enumerate(STATES)}
        super().__init__([*(_name(*state) for state in STATES), *RESULTS], _rows(), starts)
        self.drawn = np.zeros((len(self.states), self.width), bool)
        for s, (hand, _) in enumerate(STATES):  # the policy of examples 5.1 and 5.4
            self.drawn[s, self.actions(s).index("hit" if hand.total < 20 else "stick")] = True

    def narrate(self, step: Step) -> str:
        return f"led to {self.name(step.s2)}"

    def picture(self, s: int) -> Point:
        axes = Axis.counting("dealer's card", 1, 10), Axis.counting("your sum", SUMS[0], BEST)
        maps = self.states[: 2 * len(SUMS) * len(DECK)].reshape(2, len(SUMS), -1).swapaxes(1, 2)
        numbers = (STATES[s][1], STATES[s][0].total) if s < len(STATES) else ()
        return Point(axes, numbers, maps, map_titles=("soft", "hard"))
