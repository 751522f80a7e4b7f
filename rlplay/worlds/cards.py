"""Blackjack's cards: what they add up to, their chances, and how they are drawn."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cache, reduce
from random import Random
from typing import NamedTuple

from rlplay.core.picture import Drawing, Label, Paint, box

DECK = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}  # an ace is 1
BEST = 21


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

    @property
    def words(self) -> str:
        if self.total > BEST:
            return f"{self.total} (bust)"
        return "a natural" if self.natural else f"{'soft ' * self.soft}{self.total}"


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


def cards_between(hand: Hand, end: Hand, enough: int, seed: int) -> list[int]:
    """One way to come to one of the `endings`. The model does not say which it was."""
    cards, random = [], Random(int(seed))
    while hand != end:
        chances = [p * endings(hand.plus(card), enough).get(end, 0) for card, p in DECK.items()]
        cards += random.choices(list(DECK), chances)
        hand = hand.plus(cards[-1])
    return cards


def card_table(dealers: Sequence[int], yours: Sequence[int], result: str = "") -> Drawing:
    """Two rows of cards. A dealer with one card has another, which is face down."""
    shapes, labels = [], []
    for bottom, who, cards in (8, "Dealer", dealers), (1, "You", yours):
        hand, apart = reduce(Hand.plus, cards, Hand()), min(6, 30 / max(1, len(cards)))
        for i, card in enumerate([*cards, 0] if hand.single else cards):
            left = 13 + i * apart
            paint: Paint = "white" if card else "dark blue"
            shapes.append(box(paint, left, bottom, left + apart - 1, bottom + 5))
            face = {0: "", 1: "A"}.get(card, str(card))
            labels.append(Label("night", (left + apart / 2 - 0.5, bottom + 2.6), face))
        who += f" {result}" * (who == "You" and bool(result))
        labels.append(Label("white", (6, bottom + 3.6), who))
        if len(cards) > 1:
            labels.append(Label("white", (6, bottom + 1.6), hand.words))
    return Drawing((0, 0, 43, 14), shapes, labels, "grass")
