"""Checks of `learn`. A table is a linear function with one feature for each entry."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from random import Random
from typing import NamedTuple

from rlplay.coursework.check import (
    Answer,
    Check,
    Script,
    close,
    likeliest,
    listed,
    number,
    slip_line,
    term,
)

ACTIONS = {
    "A": ["east", "south"],
    "B": ["west", "east", "south"],
    "C": ["north", "east"],
    "D": ["north", "west", "south"],
}
PAIRS = [(s, a) for s in ACTIONS for a in ACTIONS[s]]
FEATURES = ("bias", "near", "risk")
STEPS = 60

Table = dict[str, float]  # by the name of an entry, such as Q(A,east), V(A) or w(bias)


class Step(NamedTuple):
    s: str
    a: str
    r: float
    s2: str
    done: bool


def _steps(rng: Random, rewards: list[int], end: float, cut: float, stay: bool) -> Iterator[Step]:
    """s' does not depend on the action, so an agent that chooses its own meets the same states."""
    states, s = list(ACTIONS), "A"
    for i in range(STEPS):
        done = i == STEPS - 1 or rng.random() < end
        s2 = (s if stay else "end") if done else rng.choice(states)
        yield Step(s, rng.choice(ACTIONS[s]), float(rng.choice(rewards)), s2, done)
        s = rng.choice([x for x in states if x != s2]) if done or rng.random() < cut else s2


@dataclass
class Trial:
    """One new agent, and the steps that it learns from."""

    rule: str
    alpha: float
    gamma: float
    steps: list[Step]
    features: dict[str, dict[str, dict[str, float]]] | None

    @property
    def keys(self) -> dict[str, tuple[str, ...]]:
        if self.features:
            return {f"w({name})": (name,) for name in FEATURES}
        if self.rule == "td":
            return {f"V({s})": (s,) for s in ACTIONS}
        return {f"Q({s},{a})": (s, a) for s, a in PAIRS}

    def script(self) -> Script:
        options = {"gamma": self.gamma, "alpha": self.alpha}
        if self.rule != "td":
            options["epsilon"] = 0.5
        attribute = {"td": "v", "linear-q": "w"}.get(self.rule, "q")
        script: Script = [("create", options, self.features)]
        for s, a, r, s2, done in self.steps:
            given = None if self.rule == "sarsa" else a
            script.append(("step", s, ACTIONS[s], given, r, s2, [] if done else ACTIONS[s2]))
            script.append(("read", attribute, list(self.keys.values())))
        return script

    def name(self, s: str, a: str) -> str:
        return f"V({s})" if self.rule == "td" else f"Q({s},{a})"

    def f(self, s: str, a: str) -> Table:
        if self.features:
            return {f"w({name})": x for name, x in self.features[s][a].items()}
        return {self.name(s, a): 1.0}

    def q(self, table: Table, s: str, a: str) -> float:
        return sum(table[key] * x for key, x in self.f(s, a).items())

    def row(self, table: Table, s: str) -> list[float]:
        return [self.q(table, s, a) for a in ACTIONS.get(s, [])] or [0.0]

    def is_cut(self, i: int) -> bool:
        return not self.steps[i].done and self.steps[i + 1].s != self.steps[i].s2

    def futures(self, table: Table, i: int) -> list[float]:
        """Each value of s' that is right. After a cut, SARSA's next action is never seen."""
        t = self.steps[i]
        if t.done:
            return [0.0]
        if self.rule != "sarsa":
            return [max(self.row(table, t.s2))]
        if self.is_cut(i):
            return self.row(table, t.s2)
        return [self.q(table, t.s2, self.steps[i + 1].a)]

    def moved(self, table: Table, t: Step, amount: float) -> Table:
        return table | {key: table[key] + amount * x for key, x in self.f(t.s, t.a).items()}

    def towards(self, table: Table, t: Step, future: float) -> Table:
        delta = t.r + self.gamma * future - self.q(table, t.s, t.a)
        return self.moved(table, t, self.alpha * delta)

    def right(self, table: Table, i: int) -> list[Table]:
        after = [self.towards(table, self.steps[i], x) for x in self.futures(table, i)]
        return [*after, table] if self.rule == "sarsa" and self.is_cut(i) else after

    def slips(self, table: Table, i: int) -> dict[str, list[Table]]:
        """The tables that each slip may give. Of two that fit as well, the first is named."""
        t, alpha, gamma = self.steps[i], self.alpha, self.gamma
        old, future = self.q(table, t.s, t.a), self.futures(table, i)[0]
        sample, there = t.r + gamma * future, [0.0] if t.done else self.row(table, t.s2)
        delta, following = sample - old, self.steps[min(i + 1, len(self.steps) - 1)]
        amounts = {
            "forget γ": alpha * (t.r + future - old),
            "swap α and 1 - α": (1 - alpha) * delta,
            "swap α and γ": gamma * (t.r + alpha * future - old),
            "leave out the reward": alpha * (gamma * future - old),
            "multiply the reward by γ too": alpha * (gamma * (t.r + future) - old),
            "leave out α": delta,
            "do not subtract the old value": alpha * sample,
            "give δ the wrong sign": -alpha * delta,
            "store the change, and not the new value": alpha * delta - old,
            "skip the update on a terminal step": 0 if t.done else alpha * delta,
            "make no update": 0,
        }
        for x in (0.1, 0.5):
            amounts[f"use a fixed α of {x}, not the one given"] = x * delta
        amounts["use a fixed γ of 0.9, not the one given"] = alpha * (t.r + 0.9 * future - old)
        futures = {
            "use the value of s' on a terminal step": (
                self.row(table, t.s2) if t.done else [future]
            ),
            "use the value of s, not of s'": [0 if t.done else max(self.row(table, t.s))],
        }
        if self.rule != "td":
            tried = [x for x in there if x] or [0.0]
            same = t.a in ACTIONS.get(t.s2, []) and not t.done
            futures |= {
                "take the max, as Q-learning does": [max(there)],
                "start the max at 0, so that it is never negative": [max(0, *there)],
                "take the max over only the actions tried so far": [max(tried)],
                "take the min, not the max": [min(there)],
                "take the mean over the actions in s'": [sum(there) / len(there)],
                "use the same action's Q in s'": [self.q(table, t.s2, t.a) if same else 0],
            }
        futures["leave out the value of s'"] = [0]
        if self.rule == "sarsa":
            futures["use the next episode's first state after a cut"] = [
                0 if t.done else self.q(table, following.s, following.a)
            ]
            futures["update with one next action, and then take another"] = there
        elif self.rule != "td":
            futures["use one action's Q in s', as SARSA does, not the max"] = there
        found = {how: [self.moved(table, t, x)] for how, x in amounts.items()}
        found |= {how: [self.towards(table, t, x) for x in xs] for how, xs in futures.items()}
        if self.features:
            changing = same_sample = table
            for key in self.f(t.s, t.a):
                same_sample = same_sample | {key: self.towards(same_sample, t, future)[key]}
                changing = changing | {key: self.right(changing, i)[0][key]}
            found["work out δ again after each weight changes"] = [changing, same_sample]
            found["leave out the feature"] = [
                table | {key: table[key] + alpha * delta for key in self.f(t.s, t.a)}
            ]
        return found

    def _working(self, before: Table, i: int, key: str) -> list[str]:
        t = self.steps[i]
        old, future = self.q(before, t.s, t.a), self.futures(before, i)[0]
        delta, lines = t.r + self.gamma * future - old, []
        known, symbol = {self.name(t.s, t.a): old}, "0"
        if not t.done:
            known |= {self.name(t.s2, a): self.q(before, t.s2, a) for a in ACTIONS[t.s2]}
            a2 = ACTIONS[t.s2][0] if self.is_cut(i) else self.steps[i + 1].a
            is_max = self.rule in ("q-learning", "linear-q")
            symbol = f"max Q({t.s2},·)" if is_max else self.name(t.s2, a2)
        times = ""
        if self.features:
            lines.append(f"Features: {listed(self.features[t.s][t.a].items())}")
            known, times = before | known, f"·{term(self.f(t.s, t.a).get(key, 0))}"
        return [
            *lines,
            f"Before: {listed(known.items())}",
            f"Right:  δ = r + γ·{symbol} - {self.name(t.s, t.a)} = "
            f"{number(t.r)} + {self.gamma:g}·{term(future)} - {term(old)} = {number(delta)}",
            f"        {key} = {number(before[key])} + {self.alpha:g}·{term(delta)}{times} = "
            f"{number(self.right(before, i)[0][key])}",
        ]

    def explain(self, i: int, before: Table, after: Table, seen: list[Table]) -> str:
        t, right = self.steps[i], self.right(before, i)[0]
        changed = self.f(t.s, t.a)
        ending = ", which ends the episode" if t.done else ""
        if self.is_cut(i):
            ending = ", where the episode is cut short"
        elif self.rule == "sarsa" and not t.done:
            ending = f", where it chooses {self.steps[i + 1].a}"
        story = (
            f"Update {i + 1}, with α = {self.alpha:g} and γ = {self.gamma:g}: from {t.s} it goes "
            f"{t.a}, gets reward {number(t.r)} and arrives in {t.s2}{ending}."
        )
        wrong = [key for key in right if not close(right[key], after[key])]
        key = next((key for key in wrong if key in changed), wrong[0])
        if key not in changed:
            return (
                f"{story}\nOnly {', '.join(changed)} should change, but your {key} went from "
                f"{number(before[key])} to {number(after[key])}. Every value starts at 0, in "
                "each new agent."
            )

        def fitting(j: int, old: Table, new: Table) -> list[str]:
            keys = self.f(self.steps[j].s, self.steps[j].a)
            return [
                how
                for how, tables in self.slips(old, j).items()
                if any(all(close(x[k], new[k]) for k in keys) for x in tables)
            ]

        fits = [  # SARSA may make an update one step late
            [how for j in range(len(seen) - 1 - late) for how in fitting(j, *seen[j + late :][:2])]
            for late in range(1 + (self.rule == "sarsa"))
        ]
        slip = likeliest(fitting(i, before, after), lambda how: max(x.count(how) for x in fits))
        change = after[key] - before[key]
        yours = f"Yours:  {key} = {number(before[key])} + {term(change)} = {number(after[key])}"
        if not self.features:
            yours += f", as if δ = {number(change / self.alpha)}"
        return "\n".join([story, *self._working(before, i, key), yours, slip_line(slip)])

    def judge(self, answers: list[Answer]) -> str | None:
        steps = [t._replace(a=x.actions[0]) for t, x in zip(self.steps, answers[::2], strict=True)]
        trial = replace(self, steps=steps) if self.rule == "sarsa" else self
        keys = self.keys
        seen = [dict.fromkeys(keys, 0.0)]
        seen += (dict(zip(keys, x.numbers, strict=True)) for x in answers[1::2])
        allowed, is_late = seen[:1], False  # the tables that are right before step i
        for i, now in enumerate(seen[1:]):
            made = [now for x in allowed if any(_same(now, y) for y in trial.right(x, i))]
            waits = self.rule == "sarsa" and any(_same(now, x) for x in allowed)
            if not made and not waits:
                t = trial.steps[i]
                own = trial.f(t.s, t.a)
                if is_late:
                    rest = [x for x in allowed if _same(now, x | {k: now[k] for k in own})]
                    is_earlier = not rest or trial.steps[i - 1][:2] == t[:2]
                    if is_earlier and not _same(now, trial.right(seen[i], i - 1)[0]):
                        return trial.explain(i - 1, seen[i], now, seen)
                    allowed = rest or allowed
                return trial.explain(i, allowed[0], now, seen)
            allowed, is_late = made[:1] + (trial.right(now, i) if waits else []), waits
        return None


def _same(x: Table, y: Table) -> bool:
    return all(close(x[key], y[key]) for key in x)


def random_features(rng: Random) -> dict[str, dict[str, dict[str, float]]]:
    def some() -> dict[str, float]:
        names = rng.sample(FEATURES[1:], rng.choice((1, 2, 2)))
        return {"bias": 1.0} | {x: rng.choice((-0.75, -0.5, 0.25, 0.5, 0.75)) for x in names}

    return {s: {a: some() for a in ACTIONS[s]} for s in ACTIONS}


def _judge_all(trials: list[Trial], answers: list[Answer]) -> str | None:
    size = 2 * STEPS
    faults = (x.judge(answers[i * size : (i + 1) * size]) for i, x in enumerate(trials))
    return next(filter(None, faults), None)


def update_checks(rule: str, rng: Random) -> Iterator[Check]:
    gains, losses = [1, 2, 3, 5, 8], [-1, -2, -3, -5, -8]
    both, usual = gains + losses, [(0.25, 0.8)]
    for name, rates, rewards, end, cut in (
        ("positive rewards", usual, gains, 0.0, 0.0),
        ("negative rewards", usual, losses, 0.0, 0.0),
        ("terminal steps", usual, both, 0.4, 0.0),
        ("cut-short episodes", usual, both, 0.0, 0.3),
        ("ties", [(1.0, 0.5)], [-2, 0, 2], 0.3, 0.0),
        ("several α and γ", [(0.1, 1.0), (0.7, 0.3), (0.4, 0.0)], both, 0.1, 0.0),
    ):
        if (name, rule) == ("ties", "td"):  # it takes no max
            continue
        trials = []
        for alpha, gamma in rates:
            steps = list(_steps(rng, rewards, end, cut, stay=name == "terminal steps"))
            features = random_features(rng) if rule == "linear-q" else None
            trials.append(Trial(rule, alpha / 2 if features else alpha, gamma, steps, features))
        script = [call for trial in trials for call in trial.script()]
        yield Check(name, script, partial(_judge_all, trials))


def linear_value_check(rng: Random) -> Check:
    trial = Trial(
        "linear-q", 0.25, 0.8, list(_steps(rng, [-3, 5], 0, 0, False)), random_features(rng)
    )

    def judge(answers: list[Answer]) -> str | None:
        w = dict(zip(trial.keys, answers[-2].numbers, strict=True))
        if not any(w.values()):
            return "Every weight is still 0 after learning, so q cannot be checked."
        for (s, a), yours in zip(PAIRS, answers[-1].numbers, strict=True):
            if not close(yours, right := trial.q(w, s, a)):
                terms = " + ".join(f"{term(w[k])}·{term(x)}" for k, x in trial.f(s, a).items())
                working = f"Q({s},{a}) = Σ w·f = {terms} = {number(right)}"
                return f"Right:  {working}\nYours:  Q({s},{a}) = {number(yours)}"
        return None

    return Check("Q from the weights", [*trial.script(), ("read", "q", PAIRS)], judge)
