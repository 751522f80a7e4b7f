"""What n-step learners share: the steps that wait for their update, and its equation."""

from typing import Any, NamedTuple

import numpy as np

from rlplay.agents.updates import estimate_name
from rlplay.core.arrays import Floats, Ints
from rlplay.core.equation import Equation, worked
from rlplay.core.options import Number
from rlplay.core.step import NONE

ROOM = 1024  # steps that are kept, so that a recent update can be written out
N_STEPS = Number(
    "n",
    "How many rewards an update uses, before it takes an estimate for the rest.",
    4,
    (1, 2, 3, 4, 8, 16, 32, 64),
    low=1,
    high=1000,
    whole=True,
)
S, A, S2, A2, VISIT = range(5)  # columns of `HeldSteps.steps`
OLDEST, END = range(2)  # places in `HeldSteps.span`
MOST_NAMED = 4  # rewards in a rule. With more, it leaves out the middle ones.
_BELOW, _ABOVE = (str.maketrans("0123456789", x) for x in ("₀₁₂₃₄₅₆₇₈₉", "⁰¹²³⁴⁵⁶⁷⁸⁹"))


def _discounted(k: int, term: str) -> str:
    return term if k == 0 else f"γ{str(k).translate(_ABOVE) * (k > 1)}·{term}"


def _towards_sum(old: float, alpha: float, *factors: float) -> float:
    """The factors are each discount, followed by what it multiplies."""
    g = sum(x * y for x, y in zip(factors[::2], factors[1::2], strict=True))
    return (1 - alpha) * old + alpha * g


class StepsUpdate(NamedTuple):
    """An estimate moves towards G = r₁ + γ·r₂ + … + γⁿ·future."""

    s: int
    a: int
    s2: int  # n steps later; NONE if the episode ended first
    a2: int
    first: int  # the step of r₁, as `HeldSteps` counts
    rewards: int  # how many G has
    old: float
    alpha: float
    g: float
    new: float

    def equation(self, learner: Any) -> Equation:
        names, letter, n = learner.spec.names, learner.letter, self.rewards
        name = estimate_name(learner, letter, self)
        terms, amounts = ["G"], [self.g]
        if parts := learner.held.parts_of(self, learner.gamma):
            terms = [_discounted(k, "r" + str(k + 1).translate(_BELOW) * (n > 1)) for k in range(n)]
            terms = terms if n <= MOST_NAMED else [*terms[:2], "…", terms[-1]]
            amounts = parts[:n]
            if self.s2 != NONE:
                a2 = "" if self.a2 == NONE else names.symbol(self.s2, self.a2)
                terms.append(_discounted(n, learner.future.format(s2=names.name(self.s2), a2=a2)))
                amounts = parts
        slots = ["{3}", *(f"{{{2 * k + 2}}}·{{{2 * k + 3}}}" for k in range(1, len(amounts)))]
        g, working = (f"({' + '.join(x)})" if len(x) > 1 else x[0] for x in (terms, slots))
        factors = (x for k, amount in enumerate(amounts) for x in (learner.gamma**k, amount))
        form = f"(1 - α)·{letter} + α·{g}", "(1 - {1})·{0} + {1}·" + working
        return worked(name, *form, _towards_sum, (self.old, self.alpha, *factors), self.new)


class HeldSteps(NamedTuple):
    """Step i is in row i % ROOM. Those from OLDEST up to END have had no update yet."""

    steps: Ints
    rewards: Floats
    futures: Floats  # what each step's update used
    span: Ints

    def add(self, s: int, a: int, r: float, s2: int, a2: int, visit: int) -> None:
        """`visit` counts the samples of this estimate, for α's schedule."""
        steps, i = self.steps, self.span[END] % ROOM
        steps[i, S], steps[i, A], steps[i, S2], steps[i, A2], steps[i, VISIT] = s, a, s2, a2, visit
        self.rewards[i] = r
        self.span[END] += 1

    def waiting(self) -> int:
        waiting: int = self.span[END] - self.span[OLDEST]
        return waiting

    def oldest(self, column: int) -> int:
        number: int = self.steps[self.span[OLDEST] % ROOM, column]
        return number

    def newest(self, column: int) -> int:
        number: int = self.steps[(self.span[END] - 1) % ROOM, column]
        return number

    def return_from(self, first: int, rewards: int, gamma: float) -> float:
        g: float = self.futures[first % ROOM]
        for i in range(first + rewards - 1, first - 1, -1):
            g = self.rewards[i % ROOM] + gamma * g
        return g

    def release(self, old: float, alpha: float, gamma: float, future: float) -> StepsUpdate:
        """The oldest step's update. `future` is the worth of where the newest step led."""
        s, a, first, n = self.oldest(S), self.oldest(A), self.span[OLDEST], self.waiting()
        self.futures[first % ROOM] = future
        self.span[OLDEST] += 1
        g = self.return_from(first, n, gamma)
        new = (1 - alpha) * old + alpha * g
        return StepsUpdate(s, a, self.newest(S2), self.newest(A2), first, n, old, alpha, g, new)

    def parts_of(self, update: StepsUpdate, gamma: float) -> list[float]:
        """Its rewards and its future; or nothing, if they are gone or γ has changed since."""
        first, end = update.first, update.first + update.rewards
        is_kept = len(self.span) and self.span[END] - ROOM <= first < end <= self.span[END]
        if not is_kept or self.return_from(first, update.rewards, gamma) != update.g:
            return []
        return [
            *(self.rewards.item(i % ROOM) for i in range(first, end)),
            self.futures.item(first % ROOM),
        ]


def new_held_steps(is_used: bool = True) -> HeldSteps:
    room = ROOM * is_used
    steps, span = np.zeros((room, 5), np.int64), np.zeros(2 * is_used, np.int64)
    return HeldSteps(steps, np.zeros(room), np.zeros(room), span)
