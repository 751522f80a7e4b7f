"""Questions on one step in a grid: a TD, Q, SARSA, exploratory Q or weight update."""

from collections.abc import Mapping, Sequence
from copy import deepcopy
from typing import Any

import numpy as np

from rlplay.agents.updates import by_share, towards_sample
from rlplay.core.equation import Equation
from rlplay.core.mdp import outcomes
from rlplay.core.numbers import short
from rlplay.core.rng import Rng
from rlplay.core.step import NONE
from rlplay.core.world import ARROWS
from rlplay.course.chance import pick, shuffled
from rlplay.course.questions.question import Figure, Question, Rows, maximum, row, written
from rlplay.course.questions.worlds import ALPHAS, VALUES, room
from rlplay.lab.run import Run

ENDING = 0.4  # the chance that an agent beside the exit steps into it


class _StepQuestion:
    """A learner with made-up estimates, about to move."""

    def __init__(self, rng: Rng, agent: str, **options: Any) -> None:
        self.rng = rng
        self.run = Run(room(rng), agent, 0, alpha=pick(rng, ALPHAS), **options)
        self.agent: Any = self.run.learner
        self.world, self.s = self.run.world, self.run.s
        self.floor = np.flatnonzero(self.world.action_counts).tolist()

    def fill_q(self, a: int) -> int:
        """Only where the move starts and lands, so that those two cells stand out. Returns s'."""
        s2 = int(self.world.mdp.to[outcomes(self.world.mdp, self.s, a)[0]])
        for s in (self.s, s2):
            self.agent.q[s] = shuffled(self.rng, VALUES)[: len(ARROWS)]
        return s2

    def moves(self, s: int, ending: bool) -> list[int]:
        """Those that leave the cell, and that end the episode or do not."""
        mdp = self.world.mdp
        ways = {a: outcomes(mdp, s, a)[0] for a in range(len(ARROWS))}
        return [a for a, k in ways.items() if mdp.to[k] != s and mdp.done[k] == ending]

    def choose(self, may_end: bool = True) -> int:
        ends = self.moves(self.s, True) if may_end and self.rng.random() < ENDING else []
        return pick(self.rng, ends or self.moves(self.s, False))

    def take(self, a: int) -> None:
        self.before = deepcopy(self.run)
        self.run.move(a)
        assert self.run.last is not None
        self.t = self.run.last.step

    @property
    def update(self) -> Any:
        return self.run.learner.last_updates()[0]

    def explain(self, update: Any) -> Equation:
        equation: Equation = update.equation(self.run.learner)
        return equation

    def old(self, readout: str, s: int) -> list[float]:
        return list(self.before.readouts[readout].read(np.array([s]))[0])

    def by_action(self, *lines: tuple[str, str, int]) -> Rows:
        """A row for each (letter, readout, state), unless that state is terminal."""
        rows = [
            row(f"{letter}({self.world.name(s)},·)", *self.old(readout, s))
            for letter, readout, s in lines
            if s in self.floor
        ]
        return [["action", *ARROWS], *rows]

    def best_next(self) -> list[Equation]:
        t, name = self.t, f"max Q({self.world.name(self.t.s2)},·)"
        return [] if t.done else [maximum(name, self.old("q", t.s2), self.update.future)]

    def question(
        self,
        learner: str,
        tables: Sequence[Rows],
        steps: Sequence[Equation],
        slips: Mapping[str, float],
        update: Any,
        more: str = "",
    ) -> Question:
        t, u, options = self.t, self.update, self.run.options
        s, a, s2 = self.world.name(t.s), ARROWS[t.a], self.world.name(t.s2)
        rates = {"α": update.alpha, "γ": u.gamma} | ({"k": options["k"]} if "k" in options else {})
        step: dict[str, str | float] = {"s": s, "a": a, "r": t.r, "s'": s2}
        if getattr(u, "a2", NONE) != NONE:
            step["a'"] = ARROWS[u.a2]
        *others, last = (f"{symbol} = {short(x)}" for symbol, x in rates.items())
        equation, letter = self.explain(update), "Q" if "q" in self.run.readouts else "V"
        view = "q" if letter == "Q" else "values"
        legend = f"@ agent, S start, {'bold: best action' if letter == 'Q' else 'a dot: any move'}"
        terminal = ", which is terminal" if t.done else ""
        return Question(
            story=f"{learner} has {', '.join(others)} and {last}. From {s} it goes {a}, gets "
            f"reward {short(t.r)} and lands in {s2}{terminal}.{more}",
            ask=f"What is {equation.name} after the update?",
            given=[[[*step, *rates], row(*step.values(), *rates.values())], *tables],
            answer=update.new,
            working=[*steps, equation],
            slips=slips,
            before=Figure(self.before, view, f"{letter} before the step", legend),
            after=Figure(
                self.run,
                view,
                f"{letter} after the update",
                f"{equation.name} was {short(update.old)}, and is {equation.result}",
            ),
        )

    def blended(
        self,
        learner: str,
        table: Rows,
        future: Sequence[Equation],
        wrong_futures: Mapping[str, float],
        more: str = "",
    ) -> Question | None:
        """For a rule that moves an estimate towards a sample."""
        u = self.update
        old, alpha, r, gamma = u.old, u.alpha, u.r, u.gamma
        value = towards_sample(old, 1, r, gamma, u.future)
        if abs(value - old) < 0.5:
            return None
        if self.t.done:
            sample = written("sample", "r + γ·V(terminal)", "{} + {}·0", (r, gamma), value)
            slips = {
                "value the terminal state at its reward": towards_sample(old, alpha, r, gamma, r)
            }
        else:
            rule, numbers = f"r + γ·{future[-1].name}", (r, gamma, u.future)
            sample = written("sample", rule, "{} + {}·{}", numbers, value)
            slips = {
                slip: towards_sample(old, alpha, r, gamma, x) for slip, x in wrong_futures.items()
            }
        slips |= {
            "forget γ": towards_sample(old, alpha, r, 1, u.future),
            "swap α and 1 - α": towards_sample(old, 1 - alpha, r, gamma, u.future),
            "leave out the reward": towards_sample(old, alpha, 0, gamma, u.future),
            "stop at the sample": value,
            "keep all of the old value, not 1 - α of it": by_share(old, alpha, value, 1),
        }
        return self.question(learner, [table], [*future, sample], slips, u, more)


def _looked_up(name: str, value: float) -> list[Equation]:
    return [written(name, "", "{}", [value], value)]


def td(rng: Rng) -> Question | None:
    trial = _StepQuestion(rng, "td", policy="random")
    values = shuffled(rng, VALUES)[: len(trial.floor)]
    trial.agent.v[trial.floor] = values
    trial.take(trial.choose())
    name = trial.world.name
    table = [["state", *map(name, trial.floor)], row("V", *values)]
    future = _looked_up(f"V({name(trial.t.s2)})", trial.update.future) * (not trial.t.done)
    return trial.blended("A TD learner", table, future, {})


def q_learning(rng: Rng) -> Question | None:
    trial = _StepQuestion(rng, "q-learning")
    trial.fill_q(a := trial.choose())
    trial.take(a)
    t = trial.t
    table = trial.by_action(("Q", "q", t.s), ("Q", "q", t.s2))
    slips = {
        "use the same action's Q in s', not the max": trial.old("q", t.s2)[t.a],
        "take the max in s, not in s'": max(trial.old("q", t.s)),
    }
    return trial.blended("A Q-learner", table, trial.best_next(), slips)


def sarsa(rng: Rng) -> Question | None:
    """Never on a terminal step, where SARSA and Q-learning agree."""
    trial = _StepQuestion(rng, "sarsa")
    trial.fill_q(a := trial.choose(may_end=False))
    trial.take(a)
    t = trial.t
    ahead, a2 = trial.old("q", t.s2), pick(rng, trial.moves(t.s2, ending=False))
    if ahead[a2] == max(ahead):
        return None
    trial.run.move(a2)
    table = trial.by_action(("Q", "q", t.s), ("Q", "q", t.s2))
    future = _looked_up(f"Q({trial.world.name(t.s2)},{ARROWS[a2]})", trial.update.future)
    slips = {"take the max, as Q-learning does": max(ahead)}
    more = f" There it chooses {ARROWS[a2]}."
    return trial.blended("A SARSA learner", table, future, slips, more)


def exploratory_q(rng: Rng) -> Question | None:
    k = pick(rng, (2, 4, 6, 10))
    trial = _StepQuestion(rng, "exploratory-q", k=k)
    s2 = trial.fill_q(a := trial.choose(may_end=False))
    trial.agent.n[s2] = [pick(rng, (1, 2, 4, 5, 10)) for _ in ARROWS]
    trial.take(a)
    t = trial.t
    q, n, bonus = (trial.old(readout, t.s2) for readout in ("q", "visits", "bonus"))
    f = np.add(q, bonus)
    if f[np.argmax(q)] == f.max():  # the bonus should decide
        return None
    best = written(
        f"max f({trial.world.name(t.s2)},·)",
        "max(Q + k/N)",
        f"max({', '.join([f'{{}} + {k}/{{}}'] * len(q))})",
        np.column_stack([q, n]).ravel(),
        trial.update.future,
    )
    table = trial.by_action(("Q", "q", t.s), ("Q", "q", t.s2), ("N", "visits", t.s2))
    slips = {
        "leave out the bonus, as Q-learning does": max(q),
        "take the max before adding the bonus": f[np.argmax(q)],
    }
    more = " It explores by f = Q + k/N, where N counts tries."
    return trial.blended("An exploratory Q-learner", table, [best], slips, more)


def weights(rng: Rng) -> Question | None:
    trial = _StepQuestion(rng, "linear-q", features="bias+coordinates")
    linear = trial.agent.linear
    # A feature can be a half, so even weights keep every Q whole.
    linear.w[linear.on] = w = shuffled(rng, (-6, -4, -2, 2, 4, 6))[: len(linear.on)]
    trial.take(trial.choose())
    t, (error, *moved) = trial.t, trial.run.learner.last_updates()
    if abs(error.new) < 0.5 or len(moved) < 2:
        return None
    u, f = pick(rng, moved), linear.value[t.s, t.a, linear.on]
    names = map(trial.world.features.weight_name, linear.on)
    tables = [[["feature", *names], row("w", *w), row(trial.agent.pair_name("f", u.s, u.a), *f)]]
    q = written(
        trial.agent.pair_name("Q", u.s, u.a),
        "Σ w·f",
        " + ".join(["{}·{}"] * len(w)),
        np.column_stack([w, f]).ravel(),
        error.q,
    )
    delta, future = error.new, error.future
    slips = {
        "leave out the feature": by_share(u.old, u.alpha, delta, 1),
        "forget γ": by_share(u.old, u.alpha, delta + (1 - error.gamma) * future, u.slope),
        "do not subtract Q(s,a)": by_share(u.old, u.alpha, delta + error.q, u.slope),
        "give δ the wrong sign": by_share(u.old, u.alpha, -delta, u.slope),
        "stop at the change in w": u.new - u.old,
    }
    return trial.question(
        "A linear Q-learner",
        tables if t.done else [*tables, trial.by_action(("Q", "q", t.s2))],
        [q, *trial.best_next(), trial.explain(error)],
        slips,
        u,
        " Its features say where a move aims.",
    )
