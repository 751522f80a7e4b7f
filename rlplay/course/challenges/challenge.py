"""A hidden world to be played for some episodes, and the totals to measure a player against.

Totals are undiscounted, so the truth here is value iteration at γ = 1 over the steps that are left.
"""

from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rlplay.core.arrays import Bools, Floats
from rlplay.core.errors import InputError
from rlplay.core.mdp import best_values, evenly
from rlplay.core.world import Ready
from rlplay.course.challenges.built_in import CHALLENGES, USUAL_TARGET, ChallengeSpec, daily
from rlplay.lab.catalogue import load
from rlplay.lab.level import Level
from rlplay.lab.run import Run
from rlplay.lab.run_stats import AGE
from rlplay.planning.bellman import Bellman

GRID_SEEDS, BANDIT_SEEDS = 30, 100
MOST_STATES, MOST_STEPS = 2500, 100  # a person has to walk it
STAR_SHARES = (0.6, 0.8, 1.0)  # of the score for three stars
BANDIT_TARGET = 0.8  # of the score for trying each arm once, and then only the best
GRID_RIVALS = {
    "Q-learning": "q-learning:epsilon=0.1",
    "SARSA(λ)": "sarsa-lambda:epsilon=0.1",
    "Dyna-Q": "dyna-q:epsilon=0.1,planning_steps=10",
}
BANDIT_RIVALS = {"Greedy": "greedy", "ε-greedy": "q-learning:epsilon=0.1", "UCB": "ucb"}
# In place of a level's own description, which would reveal the world.
UNTOLD = "You do not know this world's rewards, or where its actions lead. Explore it."


def score(skill: float) -> int:
    """From 0 to 100. Stars go by this rounded number, because it is the one that is shown."""
    return max(0, round(100 * skill))


class ChallengeChoice(NamedTuple):
    """A built-in challenge, or a level that the person named."""

    source: ChallengeSpec | Level

    @property
    def seed(self) -> int | None:
        return self.source.seed if isinstance(self.source, ChallengeSpec) else None

    @property
    def episodes(self) -> int:
        if isinstance(self.source, ChallengeSpec):
            return self.source.episodes
        world = self.source.world
        return min(50, max(15, 4 * world.width)) if world.has_one_state else 6

    def level(self, seed: int) -> Level:
        if isinstance(self.source, ChallengeSpec):
            return self.source.level(seed)
        level = self.source.seeded(seed)
        if level.blueprint.generated:  # the learners must meet this very world
            level = replace(level, blueprint=Ready(level.world))
        steps = min(MOST_STEPS, max(20, 2 * len(level.world.states)), level.options["max_steps"])
        return level.with_options({"max_steps": steps})


def find_challenge(source: str) -> ChallengeChoice:
    """A built-in challenge by name or number, or any level with a model."""
    if source.lower() == "daily":
        return ChallengeChoice(daily())
    for number, spec in enumerate(CHALLENGES, 1):
        if source.lower().replace("_", "-") in (spec.name, str(number)):
            return ChallengeChoice(spec)
    if source.isdecimal() and not Path(source).exists():
        raise InputError(
            f"There are challenges 1 to {len(CHALLENGES)}. See: rlplay list challenges"
        )
    level = load(source)
    level.world.require_start()
    if not level.has_model:
        raise InputError(
            "A challenge is scored against the best policy, so its world needs a model. "
            "This one has none. See: rlplay list challenges"
        )
    if len(level.world.states) > MOST_STATES:
        raise InputError(
            f"You play a challenge by hand, so its world may have "
            f"up to {MOST_STATES:,} states. Choose a smaller one, or see: rlplay list challenges"
        )
    if level.next_change:
        raise InputError("A challenge cannot score a level whose walls move. Use: rlplay play")
    return ChallengeChoice(replace(level, name=Path(level.name).name))


class Challenge:
    def __init__(self, offer: ChallengeChoice, seed: int) -> None:
        self.offer, self.name, self.episodes = offer, offer.source.name, offer.episodes
        self.seed = offer.seed or seed
        self.level = offer.level(self.seed)
        self.told = offer.source.about if isinstance(offer.source, ChallengeSpec) else UNTOLD
        if self.level.cut_off:
            self.told = f"{self.level.cut_off} {self.told}"
        self.max_steps: int = self.level.options["max_steps"]
        self.has_one_state = self.level.world.has_one_state
        self.rival_seeds = BANDIT_SEEDS if self.has_one_state else GRID_SEEDS
        self._model = Bellman(self.level.world.mdp, gamma=1.0)
        self._v = [np.zeros(self._model.size)]  # by the number of steps left
        for _ in range(self.max_steps):
            self._v.append(self._model.sweep(self._v[-1]))

    def q(self, steps_left: int) -> Floats:
        return self._model.q(self._v[steps_left - 1])

    @cached_property
    def costs(self) -> dict[int, Floats]:
        """By steps left, state and action: what a choice takes off the total to be expected."""
        qs = {left: self.q(left) for left in range(1, self.max_steps + 1)}
        return {left: best_values(q)[:, None] - q for left, q in qs.items()}

    def steps_left(self, run: Run) -> int:
        return self.max_steps - int(run.run_state.stats.clock[AGE])

    @cached_property
    def optimum(self) -> float:
        """What one who knew the world could expect."""
        return self.episodes * self._model.from_start(self._v[-1])

    def _expected(self, actions: Bools) -> float:
        """The total for choosing at random among these actions."""
        chain, v = self._model.under(evenly(actions)), self._v[0]
        for _ in range(self.max_steps):
            v = chain.sweep(v)
        return self.episodes * chain.from_start(v)

    @cached_property
    def random(self) -> float:
        return self._expected(self._model.legal)

    def _is_best(self, total: float) -> bool:
        return self.optimum - total <= 1e-9 * (1 + abs(self.optimum))

    @cached_property
    def floor(self) -> float:
        """The most that needs no exploring: random play, or on a grid always the same move.

        A move that happens to be the best play is left out, or no score could be given.
        """
        legal, totals = self._model.legal, []
        if "living_reward" in self.level.options:
            for move in np.eye(legal.shape[1], dtype=bool):
                has_move = (legal & move).any(axis=1, keepdims=True)
                totals.append(self._expected(np.where(has_move, move, legal)))
        return max([self.random, *(total for total in totals if not self._is_best(total))])

    @property
    def pointless(self) -> bool:
        return self._is_best(self.floor)

    def skill(self, total: float) -> float:
        """How far a total is from the floor (0) to the optimum (1)."""
        return 0.0 if self.pointless else (total - self.floor) / (self.optimum - self.floor)

    def _earned(self, agent: str, seed: int) -> float:
        """A learner's total, with luck removed."""
        run, earned = Run(self.level, agent, seed), self.optimum
        run.wait_for_compiler = run.goes_back = False
        while run.episodes < self.episodes:
            costs = self.costs[self.steps_left(run)]
            run.step()
            assert run.last is not None
            earned -= costs[run.last.step.s, run.last.step.a]
        return float(earned)

    @cached_property
    def learners(self) -> dict[str, float]:
        """Each one's mean total, with luck removed. This takes a second or so."""
        rivals = BANDIT_RIVALS if self.has_one_state else GRID_RIVALS
        return {
            name: float(np.mean([self._earned(agent, seed) for seed in range(self.rival_seeds)]))
            for name, agent in rivals.items()
        }

    @property
    def star_scores(self) -> list[int]:
        """The score that each star needs."""
        source = self.offer.source
        target: float = source.target if isinstance(source, ChallengeSpec) else USUAL_TARGET
        if self.has_one_state:
            first_tries = np.sort(self.costs[self.max_steps][0])[: self.episodes // 2].sum()
            target = BANDIT_TARGET * score(self.skill(self.optimum - first_tries))
        return [max(1, round(share * target)) for share in STAR_SHARES]
