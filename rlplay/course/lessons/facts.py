"""The functions that a lesson's claims can call. Their names are part of the lesson format."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from rlplay.core import progress
from rlplay.core.errors import InputError, quote
from rlplay.core.mdp import outcomes
from rlplay.course.lessons.actions import Subject
from rlplay.experiments.compare import run_comparison
from rlplay.experiments.race import Race
from rlplay.lab.fitting import MOST_WEIGHTS
from rlplay.lab.route import likeliest_route
from rlplay.lab.run_stats import WINS
from rlplay.planning.optimum import evaluate

MOST_GAMES, MOST_EPISODES = 10_000, 20_000_000


def _refuse_above(most: int, given: int, what: str) -> None:
    if given > most:
        raise InputError(f"{what} may be at most {most:,}")


def _report(done: int, total: int) -> None:
    progress.report("Comparing", done / total)


class Facts:
    def __init__(self, subject: Subject) -> None:
        self._subject: Any = subject  # a function that does not apply fails the claim

    def _s(self, state: str) -> int:
        if (s := self._subject.world.find(str(state))) is None:
            raise InputError(f"There is no state {quote(state)}.")
        return int(s)

    def _pair(self, *names: str) -> tuple[int, int]:
        """A state and an action, or just an arm."""
        s = self._s(names[0]) if len(names) > 1 else 0
        return s, self._subject.world.actions(s).index(str(names[-1]))

    def _read(self, readout: str, *names: str) -> float:
        s, a = self._pair(*names)
        return float(self._subject.readouts[readout].read(np.array([s]))[0, a])

    def v(self, state: str) -> float:
        return float(self._subject.readouts["values"].read(np.array([self._s(state)]))[0])

    def q(self, *pair: str) -> float:
        return self._read("q", *pair)

    def n(self, *pair: str) -> float:
        return self._read("visits", *pair)

    def bonus(self, *pair: str) -> float:
        return self._read("bonus", *pair)

    def chance(self, *pair: str) -> float:
        """Of being taken next."""
        s, a = self._pair(*pair)
        return float(self._subject.chances(s)[a])

    def best(self, state: str = "bandit") -> str:
        """The greedy actions, with spaces between."""
        s = self._s(state)
        is_greedy = self._subject.greedy(np.array([s]))[0]
        return " ".join(np.compress(is_greedy, self._subject.world.actions(s)))

    def true_v(self, state: str) -> float:
        """Of the fixed policy, if there is one; or else the optimum."""
        level, policy = self._subject.level, self._subject.options.get("policy")
        solved = evaluate(level.model, level.policy(policy)) if policy else level.optimum
        return float(solved.v[self._s(state)])

    def true_t(self, state: str, action: str, after: str) -> float:
        mdp = self._subject.world.mdp
        ks = outcomes(mdp, *self._pair(state, action))
        return float(sum(mdp.prob[k] for k in ks if mdp.to[k] == self._s(after)))

    def true_r(self, *pair: str) -> float:
        level, world = self._subject.level, self._subject.world
        return float(
            (world.true_means if world.is_bandit else level.model.reward)[self._pair(*pair)]
        )

    def best_share(self, pulls: int) -> float:
        """Of the last so many pulls, the percentage that took a best arm."""
        curve = self._subject.curve
        return float(100 * curve.best[curve.episodes > self._subject.episodes - pulls].mean())

    def t(self, state: str, action: str, after: str) -> float:
        """T̂."""
        seen = self._subject.learner.seen_outcomes(*self._pair(state, action))
        return float(sum(x.prob for x in seen if x.s2 == self._s(after)))

    def w(self, feature: str) -> float:
        return float(self._subject.weights[feature])

    def route(self) -> str:
        """The states that the greedy policy most likely passes through."""
        states = likeliest_route(self._subject)
        if not states:  # or "not in route()" would always be true
            raise InputError("There is no route: it needs one start, with one best action.")
        return " ".join(map(self._subject.world.name, states))

    def explored(self) -> int:
        """How many states have been acted in."""
        return sum(any(tries.values()) for tries in self._subject.visits.values())

    def returned(self, first: int, last: int | None = None) -> float:
        """The mean return of these episodes. They count from 1, or back from -1."""
        returns = self._subject.curve.returns
        start, stop = (k - 1 if k > 0 else len(returns) + k for k in (first, last or first))
        return float(returns[start : stop + 1].mean())

    def wins(self) -> int:
        return int(self._subject.run_state.stats.clock[WINS])

    def reward(self) -> float:
        """Of the last step."""
        return float(self._subject.last.step.r)

    def updates(self) -> int:
        """How many the last step made."""
        return len(self._subject.learner.last_updates())

    def surprise(self) -> float:
        """The first number that the last step worked out: for linear Q-learning, δ."""
        return float(self._subject.learner.last_updates()[0].new)

    def win_rate(self, episodes: int) -> float:
        _refuse_above(MOST_GAMES, episodes, "episodes")
        return float(self._subject.evaluate(episodes)["win_rate"])

    def greedy_return(self, episodes: int) -> float:
        """The mean, without exploring."""
        _refuse_above(MOST_GAMES, episodes, "episodes")
        return float(self._subject.evaluate(episodes)["mean_return"])

    def table(self, count: str) -> int:
        return int(self._subject.table[count])

    def over_seeds(self, measure: str, agent: str, episodes: int, seeds: int) -> float:
        """The mean over seeds of the total `return` or `regret`, or of the last share of `best`."""
        _refuse_above(MOST_EPISODES, episodes * seeds, "episodes times seeds")
        found = run_comparison(
            self._subject.level, [str(agent)], seeds, episodes, seed=0, workers=1, progress=_report
        ).agents[0]
        return float(found.mean.sum() if measure == "return" else found.summary[measure]["mean"])  # type: ignore[index]

    def error(self, points: str, weights: int | None = None) -> float:
        """Of a fit, on the `training` or `new` points: now, or once solved with so many weights."""
        _refuse_above(MOST_WEIGHTS, weights or 0, "weights")
        w = self._subject.w if weights is None else self._subject.least_squares(weights)
        return float(self._subject.errors(w)[("training", "new").index(points)])

    def __getitem__(self, name: str) -> object:
        """An option, or a number that the run keeps. Any other name is just text."""
        if name in getattr(self._subject, "options", {}):
            return self._subject.options[name]
        if name in ("steps", "episodes", "state", "policy_value", "optimal_value", "capacity"):
            return getattr(self._subject, name)
        return name


def claim_functions(subject: Subject) -> dict[str, Any]:
    """In a race, `of=2` asks about the second learner."""

    def call(method: Callable[..., object], /, *args: object, of: int = 1) -> object:
        return method(Facts(subject.runs[of - 1] if isinstance(subject, Race) else subject), *args)

    return {name: partial(call, x) for name, x in vars(Facts).items() if not name.startswith("_")}
