"""Blackjack with an endless deck: Sutton and Barto, example 5.1."""

from collections.abc import Iterator, Sequence

import msgspec
import numpy as np

from rlplay.core.mdp import outcomes
from rlplay.core.options import Values
from rlplay.core.picture import Axis, Drawing, Point
from rlplay.core.step import Step
from rlplay.core.world import Blueprint
from rlplay.worlds.cards import BEST, DECK, Hand, card_table, cards_between, endings
from rlplay.worlds.table import Row, Table

FIRST_CHOICE, DEALER_STICKS = 12, 17  # below 12 a card cannot hurt, so it is dealt at once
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


def _card_name(card: int) -> str:
    return {1: "an ace", 8: "an 8"}.get(card, f"a {card}")


class Blackjack(Table):
    kind = "blackjack"
    title = "Blackjack"
    about = (
        "Get closer to 21 than the dealer, but not past it. Hit takes a card, and stick stops. "
        "In a soft hand, an ace counts as 11. From Sutton and Barto, example 5.1."
    )
    file_keys = msgspec.Struct
    level_defaults = {"gamma": 1.0, "episodes": 20_000}
    suggested_agent = "monte-carlo"
    suggested_options = {"alpha": "1/n", "epsilon": 0.1}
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

    def describe(self, s: int) -> str:
        if s >= len(STATES):
            return ""
        hand, shown = STATES[s]
        return f"you have {hand.words}, and the dealer shows {_card_name(shown)}"

    def _result(self, step: Step) -> tuple[int, Hand]:
        """The card that a hit took, or else 0; and the dealer's hand."""
        k, dealer = step.outcome - outcomes(self.mdp, step.s, step.a).start, STATES[step.s][1]
        if self.actions(step.s)[step.a] == "hit":
            return list(DECK)[k], Hand().plus(dealer)
        return 0, list(endings(Hand().plus(dealer), DEALER_STICKS))[k]

    def narrate(self, step: Step) -> str:
        hand, (card, dealer) = STATES[step.s][0], self._result(step)
        if card:
            return f"took {_card_name(card)}, which makes {hand.plus(card).words}"
        return f"{self.name(step.s2)} with {hand.words} against {dealer.words}"

    def picture(self, s: int) -> Point:
        axes = Axis.counting("dealer's card", 1, 10), Axis.counting("your sum", SUMS[0], BEST)
        maps = self.states[: 2 * len(SUMS) * len(DECK)].reshape(2, len(SUMS), -1).swapaxes(1, 2)
        numbers = (STATES[s][1], STATES[s][0].total) if s < len(STATES) else ()
        return Point(axes, numbers, maps, map_titles=("soft", "hard"))

    def drawing(self, s: int, last_action: int | None, total: float) -> Drawing:
        if s >= len(STATES):
            return card_table([], [], self.name(s))
        hand, shown = STATES[s]
        return card_table([shown], cards_between(Hand(), hand, FIRST_CHOICE, s))

    def drawing_after(self, steps: Sequence[Step]) -> Drawing:
        (hand, shown), last = STATES[steps[0].s], steps[-1]
        yours = cards_between(Hand(), hand, FIRST_CHOICE, steps[0].s)
        yours += [card for card, _ in map(self._result, steps) if card]
        card, dealer = self._result(last)
        more = [] if card else cards_between(Hand().plus(shown), dealer, DEALER_STICKS, last.s)
        return card_table([shown, *more], yours, self.name(last.s2) if last.done else "")
