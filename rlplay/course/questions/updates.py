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
from rlplay.core.step import NONE, Step
from rlplay.core.world import ARROWS
from rlplay.course.chance import pick, shuffled
from rlplay.course.questions.question import Figure, Question, Rows, maximum, row, written
from rlplay.course.questions.worlds import ALPHAS, VALUES, room
from rlplay.lab.run import Run

EXIT_CHANCE = 0.4  # the chance that an agent beside the exit steps into it


class _StepQuestion:
    """Builds a question from one step of a learner whose estimates are set at random."""

    def __init__(self, rng: Rng, agent: str, **options: Any) -> None:
        self.rng = rng
        self.run = Run(room(rng), agent, 0, alpha=pick(rng, ALPHAS), **options)
        self.agent: Any = self.run.learner
        self.world, self.s = self.run.world, self.run.s
        self.floor = np.flatnonzero(self.world.action_counts).tolist()

    def set_random_q(self, a: int) -> int:
        """Only in the move's two cells, so that they are easy to find. Returns s'."""
        s2 = int(self.world.mdp.to[outcomes(self.world.mdp, self.s, a)[0]])
        for s in (self.s, s2):
            self.agent.q[s] = shuffled(self.rng, VALUES)[: len(ARROWS)]
        return s2

    def moves(self, s: int, ending: bool) -> list[int]:
        """Those that leave the cell, and that end the episode or do not."""
        mdp = self.world.mdp
        outcome_of = {a: outcomes(mdp, s, a)[0] for a in range(len(ARROWS))}
        return [a for a, k in outcome_of.items() if mdp.to[k] != s and mdp.done[k] == ending]

    def choose(self, may_end: bool = True) -> int:
        ends = self.moves(self.s, True) if may_end and self.rng.random() < EXIT_CHANCE else []
        return pick(self.rng, ends or self.moves(self.s, False))

    def take(self, a: int) -> Step:
        self.before = deepcopy(self.run)
        self.run.move(a)
        assert self.run.last is not None
        self.t = self.run.last.step
        return self.t

    @property
    def update(self) -> Any:
        return self.run.learner.last_updates()[0]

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
        mistakes: Mapping[str, float],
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
        equation, letter = update.equation(self.agent), "Q" if "q" in self.run.readouts else "V"
        view = "q" if letter == "Q" else "values"
        legend = f"☻ agent, S start, {'bold: best action' if letter == 'Q' else 'a dot: any move'}"
        terminal = ", which is terminal" if t.done else ""
        change = f"{equation.name} was {short(update.old)}, and is {equation.result}"
        return Question(
            story=f"{learner} has {', '.join(others)} and {last}. From {s} it goes {a}, gets "
            f"reward {short(t.r)} and arrives in {s2}{terminal}.{more}",
            ask=f"What is {equation.name} after the update?",
            given=[[[*step, *rates], row(*step.values(), *rates.values())], *tables],
            answer=update.new,
            working=[*steps, equation],
            mistakes=mistakes,
            before=Figure(self.before, view, f"{letter} before the step", legend),
            after=Figure(self.run, view, f"{letter} after the update", change),
        )

    def sample_question(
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
            wrong_futures = {"use the reward as the value of the terminal state": r}
        else:
            rule, numbers = f"r + γ·{future[-1].name}", (r, gamma, u.future)
            sample = written("sample", rule, "{} + {}·{}", numbers, value)
        mistakes = {
            **{how: towards_sample(old, alpha, r, gamma, x) for how, x in wrong_futures.items()},
            "forget γ": towards_sample(old, alpha, r, 1, u.future),
            "swap α and 1 - α": towards_sample(old, 1 - alpha, r, gamma, u.future),
            "leave out the reward": towards_sample(old, alpha, 0, gamma, u.future),
            "give the sample, and not the new value": value,
            "do not multiply the old value by 1 - α": by_share(old, alpha, value, 1),
        }
        return self.question(learner, [table], [*future, sample], mistakes, u, more)


def _looked_up(name: str, value: float) -> list[Equation]:
    return [written(name, "", "{}", [value], value)]


def td(rng: Rng) -> Question | None:
    setup = _StepQuestion(rng, "td", policy="random")
    values = shuffled(rng, VALUES)[: len(setup.floor)]
    setup.agent.v[setup.floor] = values
    t = setup.take(setup.choose())
    name = setup.world.name
    table = [["state", *map(name, setup.floor)], row("V", *values)]
    future = [] if t.done else _looked_up(f"V({name(t.s2)})", setup.update.future)
    return setup.sample_question("A TD learner", table, future, {})


def q_learning(rng: Rng) -> Question | None:
    setup = _StepQuestion(rng, "q-learning")
    a = setup.choose()
    setup.set_random_q(a)
    t = setup.take(a)
    table = setup.by_action(("Q", "q", t.s), ("Q", "q", t.s2))
    mistakes = {
        "use the same action's Q in s', not the max": setup.old("q", t.s2)[t.a],
        "take the max in s, not in s'": max(setup.old("q", t.s)),
    }
    return setup.sample_question("A Q-learner", table, setup.best_next(), mistakes)


def sarsa(rng: Rng) -> Question | None:
    """Never on a terminal step, where SARSA and Q-learning agree."""
    setup = _StepQuestion(rng, "sarsa")
    a = setup.choose(may_end=False)
    setup.set_random_q(a)
    t = setup.take(a)
    next_q, a2 = setup.old("q", t.s2), pick(rng, setup.moves(t.s2, ending=False))
    if next_q[a2] == max(next_q):
        return None
    setup.run.move(a2)
    table = setup.by_action(("Q", "q", t.s), ("Q", "q", t.s2))
    future = _looked_up(f"Q({setup.world.name(t.s2)},{ARROWS[a2]})", setup.update.future)
    mistakes = {"take the max, as Q-learning does": max(next_q)}
    more = f" There it chooses {ARROWS[a2]}."
    return setup.sample_question("A SARSA learner", table, future, mistakes, more)


def exploratory_q(rng: Rng) -> Question | None:
    k = pick(rng, (2, 4, 6, 10))
    setup = _StepQuestion(rng, "exploratory-q", k=k)
    a = setup.choose(may_end=False)
    s2 = setup.set_random_q(a)
    setup.agent.n[s2] = [pick(rng, (1, 2, 4, 5, 10)) for _ in ARROWS]
    t = setup.take(a)
    q, n, bonus = (setup.old(readout, t.s2) for readout in ("q", "visits", "bonus"))
    f = np.add(q, bonus)
    if f[np.argmax(q)] == f.max():  # the bonus should decide
        return None
    name, numbers = f"max f({setup.world.name(t.s2)},·)", np.column_stack([q, n]).ravel()
    terms = ", ".join([f"{{}} + {k}/{{}}"] * len(q))
    best = written(name, "max(Q + k/N)", f"max({terms})", numbers, setup.update.future)
    table = setup.by_action(("Q", "q", t.s), ("Q", "q", t.s2), ("N", "visits", t.s2))
    mistakes = {
        "leave out the bonus, as Q-learning does": max(q),
        "take the max before adding the bonus": f[np.argmax(q)],
    }
    more = " It explores with f = Q + k/N, where N counts tries."
    return setup.sample_question("An exploratory Q-learner", table, [best], mistakes, more)


def weights(rng: Rng) -> Question | None:
    setup = _StepQuestion(rng, "linear-q", features="bias+coordinates")
    linear = setup.agent.linear
    # A feature can be a half, so even weights keep every Q whole.
    linear.w[linear.on] = w = shuffled(rng, (-6, -4, -2, 2, 4, 6))[: len(linear.on)]
    t = setup.take(setup.choose())
    error, *moved = setup.run.learner.last_updates()
    if abs(error.new) < 0.5 or len(moved) < 2:
        return None
    u, f = pick(rng, moved), linear.value[t.s, t.a, linear.on]
    names = map(setup.world.features.weight_name, linear.on)
    tables = [[["feature", *names], row("w", *w), row(setup.agent.pair_name("f", u.s, u.a), *f)]]
    template, numbers = " + ".join(["{}·{}"] * len(w)), np.column_stack([w, f]).ravel()
    q = written(setup.agent.pair_name("Q", u.s, u.a), "Σ w·f", template, numbers, error.q)
    delta, future = error.new, error.future
    mistakes = {
        "leave out the feature": by_share(u.old, u.alpha, delta, 1),
        "forget γ": by_share(u.old, u.alpha, delta + (1 - error.gamma) * future, u.slope),
        "do not subtract Q(s,a)": by_share(u.old, u.alpha, delta + error.q, u.slope),
        "give δ the wrong sign": by_share(u.old, u.alpha, -delta, u.slope),
        "give the change in w, and not the new w": u.new - u.old,
    }
    return setup.question(
        "A linear Q-learner",
        tables if t.done else [*tables, setup.by_action(("Q", "q", t.s2))],
        [q, *setup.best_next(), error.equation(setup.agent)],
        mistakes,
        u,
        " Its features describe the cell that a move goes towards.",
    )
