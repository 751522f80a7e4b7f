"""One person's attempt at a challenge: what they have seen so far, and afterwards how they did."""

from collections import Counter
from collections.abc import Mapping
from typing import Annotated, NamedTuple

import msgspec
import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.board import Cell
from rlplay.core.errors import InputError
from rlplay.core.mdp import best_actions, best_values
from rlplay.core.readout import Readout, Scale
from rlplay.core.step import Step
from rlplay.course.challenges.challenge import STAR_SHARES, Challenge, score
from rlplay.course.progress import ProgressStore, Record
from rlplay.lab.run import Run

MOST_SEEDS_KEPT = 200


class Best(Record):
    file_prefix = "best"
    stars: Annotated[int, msgspec.Meta(ge=0, le=len(STAR_SHARES))] = 0
    skill: Annotated[float, msgspec.Meta(le=1)] | None = None
    seeds: list[int] = []  # of the worlds that have been revealed


class Mistake(NamedTuple):
    """All the times that an action was taken in a state where another was better."""

    cost: float
    first_cost: float  # of the first time alone
    times: int
    s: int
    a: int
    better: int
    steps_left: int | None  # given if it cost so much because few steps were left


class ChallengeRun(Run):
    """Its readouts are the player's own notes, until it is revealed; then they are the truth."""

    def __init__(self, challenge: Challenge, round: int | None = None) -> None:
        super().__init__(challenge.level, "random", challenge.seed)
        self.challenge, self.round = challenge, round  # of a contest
        self.is_revealed = False
        self.result: ChallengeResult | None = None  # once it is stored
        self.moves: list[tuple[Step, int]] = []  # each with the steps that were left
        board = self.world.board(self.s)
        self.fog = np.ones(len(board.cells if board else self.world.action_counts), bool)
        self.fog[self.world.cell(self.s)] = False

    @property
    def over(self) -> bool:
        return self.episodes == self.challenge.episodes

    @property
    def steps_left(self) -> int:
        return self.challenge.steps_left(self)

    @property
    def total(self) -> float:
        return sum(t.r for t, _ in self.moves)

    def move(self, a: int) -> None:
        if self.over:
            raise InputError("The challenge is over.")
        steps_left = self.steps_left
        super().move(a)
        assert self.last is not None
        t, world = self.last.step, self.world
        self.moves.append((t, steps_left))
        self.is_revealed = self.over and not self.round
        self.fog[[world.cell(t.s2), world.cell(self.s)]] = False
        if (struck := world.struck(t)) is not None:
            self.fog[struck] = False

    def outcomes_seen(self, s: int, a: int) -> Counter[int]:
        return Counter(t.s2 for t, _ in self.moves if (t.s, t.a) == (s, a))

    def _step_rewards(self) -> Floats:
        """What an ordinary step from each state pays: one that neither ends nor falls."""
        paid, mdp = np.full(len(self.world.action_counts), np.nan), self.world.mdp
        if self.is_revealed:
            going = ~mdp.done
            np.fmax.at(paid, self.level.model.pair[going] // mdp.width, mdp.reward[going])
        for t, _ in self.moves:
            if not (self.is_revealed or t.done or self.fell(t)):
                paid[t.s] = t.r
        return paid

    @property
    def readouts(self) -> Mapping[str, Readout]:
        visits, paid = super().readouts["visits"], self._step_rewards()
        sums = np.zeros((len(paid), self.world.width))
        for t, _ in self.moves:
            sums[t.s, t.a] += t.r
        tries = visits.read(np.arange(len(paid)))
        mean = sums / np.where(tries > 0, tries, np.nan)
        v = best_values(self.challenge.q(self.challenge.max_steps)) if self.is_revealed else paid
        return {
            "paid": Readout("r", "what a step from here pays", Scale.SIGNED, lambda s: paid[s]),
            "values": Readout("V", "the best total from here", Scale.SIGNED, lambda s: v[s]),
            "visits": visits._replace(about="how often you tried each move"),
            "q": Readout("mean", "mean reward", Scale.SIGNED, lambda s: mean[s]),
        }

    def fell(self, t: Step) -> bool:
        board, struck = self.world.board(t.s), self.world.struck(t)
        return bool(board and struck is not None and board.cells[struck] == Cell.CLIFF)

    def greedy(self, states: Ints) -> Bools:
        return best_actions(self.challenge.q(self.challenge.max_steps)[states]) & self.is_revealed

    def chances(self, s: int) -> None:
        """The player decides."""

    @property
    def guessed(self) -> bool:
        """Whoever always chose the same action has compared nothing, even if it is the best."""
        return len({t.a for t, _ in self.moves if self.world.action_counts[t.s] > 1}) == 1

    @property
    def mistakes(self) -> list[Mistake]:
        """The costliest first."""
        challenge, found = self.challenge, dict[tuple[int, int], list[tuple[float, int, int]]]()
        for t, left in self.moves:
            q = challenge.q(left)[t.s]
            if not best_actions(q[None])[0, t.a]:
                cost = float(challenge.costs[left][t.s, t.a])
                found.setdefault((t.s, t.a), []).append((cost, int(np.nanargmax(q)), left))
        unhurried, mistakes = challenge.costs[challenge.max_steps], []
        for (s, a), times in found.items():
            worst, better, left = max(times)
            hurried = worst > 2 * unhurried[s, a]
            costs = [cost for cost, _, _ in times]
            clock = left if hurried else None
            mistakes.append(Mistake(sum(costs), costs[0], len(costs), s, a, better, clock))
        return sorted(mistakes, key=lambda mistake: -mistake.cost)


class ChallengeResult(NamedTuple):
    total: float
    mistakes: list[Mistake]
    earned: float  # the optimum, minus the cost of the mistakes
    stars: int
    skill: float
    before: Best | None = None
    replay: bool = False  # of a world that had been revealed, so it sets no record

    @property
    def luck(self) -> float:
        return self.total - self.earned


def assess(game: ChallengeRun) -> ChallengeResult:
    """Stars go by the choices made, not by luck."""
    challenge, mistakes = game.challenge, game.mistakes
    earned = challenge.optimum - sum(mistake.cost for mistake in mistakes)
    skill = 0.0 if game.guessed else challenge.skill(earned)
    stars = sum(score(skill) >= needed for needed in challenge.star_scores)
    return ChallengeResult(game.total, mistakes, earned, stars, skill)


def judge(game: ChallengeRun, progress: ProgressStore) -> ChallengeResult:
    """The personal best is updated."""
    challenge, result = game.challenge, assess(game)
    before = progress.recall(Best, challenge.name)
    if not (replay := challenge.seed in before.seeds):
        skills = (before.skill, None if game.guessed else result.skill)
        top = max((x for x in skills if x is not None), default=None)
        seeds = [*before.seeds, challenge.seed][-MOST_SEEDS_KEPT:]
        progress.keep(challenge.name, Best(max(result.stars, before.stars), top, seeds))
    return result._replace(before=before, replay=replay)
