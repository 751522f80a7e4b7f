"""Right answers to each assignment, and slips to plant in the first of them."""

from textwrap import dedent

AGENT = """
import random
from collections import defaultdict

class Agent:
    def __init__(self, gamma, alpha=0.5, epsilon=0.1):
        self.gamma, self.alpha, self.epsilon = gamma, alpha, epsilon
        self.q, self.planned = defaultdict(float), None

    def pick(self, state, actions):
        if random.random() < self.epsilon:
            return random.choice(actions)
        best = max(self.q[state, a] for a in actions)
        return random.choice([a for a in actions if self.q[state, a] == best])
"""
UPDATE = """
        sample = reward + self.gamma * future
        self.q[state, action] += self.alpha * (sample - self.q[state, action])
"""
Q_LEARNING = f"""{AGENT}
    act = pick

    def learn(self, state, action, reward, next_state, next_actions):
        future = max((self.q[next_state, a] for a in next_actions), default=0){UPDATE}"""
Q_NESTED = """
import numpy as np

class Nested:
    def __init__(self, alpha, epsilon, gamma, seed=None):
        self.a, self.e, self.g, self.q = alpha, epsilon, gamma, {}

    def row(self, s, actions):
        return self.q.setdefault(s, dict.fromkeys(actions, np.float32(0)))

    def act(self, s, actions):
        row = self.row(s, actions)
        print("acting in", s, "ε")
        if np.random.rand() < self.e:
            return np.random.choice(actions)
        return actions[np.argmax([row[a] for a in actions])]

    def learn(self, s, a, r, s2, actions):
        if actions:
            r += self.g * max(self.row(s2, actions).values())
        self.q[s][a] = (1 - self.a) * self.q[s][a] + self.a * r

if __name__ == "__main__":
    input("This must not run.")
"""
Q_METHOD = """
from dataclasses import dataclass, field
from random import shuffle, uniform

@dataclass
class Method:
    gamma: float
    alpha: float = 0.3
    epsilon: float = 0.2
    table: dict = field(default_factory=dict)

    def q(self, s, a):
        return self.table.get(f"{s}/{a}", 0)

    def act(self, s, actions):
        shuffle(actions)
        if uniform(0, 1) >= self.epsilon:
            actions.sort(key=lambda a: self.q(s, a))
        return actions.pop()

    def learn(self, s, a, r, s2, actions):
        delta = r + self.gamma * max([self.q(s2, b) for b in actions] or [0]) - self.q(s, a)
        self.table[f"{s}/{a}"] = self.q(s, a) + self.alpha * delta
"""

SARSA = f"""{AGENT}
    def act(self, state, actions):
        planned, self.planned = self.planned, None
        return planned[1] if planned and planned[0] == state else self.pick(state, actions)

    def learn(self, state, action, reward, next_state, next_actions):
        future = 0
        if next_actions:
            self.planned = next_state, self.pick(next_state, next_actions)
            future = self.q[self.planned]{UPDATE}"""
SARSA_AT_ACT = f"""{AGENT}
    def act(self, state, actions):
        action = self.pick(state, actions)
        if self.planned:
            *step, s2, actions2 = self.planned
            self.update(*step, self.q[s2, action if s2 == state else self.pick(s2, actions2)])
            self.planned = None
        return action

    def learn(self, state, action, reward, next_state, next_actions):
        if next_actions:
            self.planned = state, action, reward, next_state, next_actions
        else:
            self.update(state, action, reward, 0)

    def update(self, state, action, reward, future):{UPDATE}"""
SARSA_AT_LEARN = f"""{AGENT}
    act = pick

    def learn(self, s, a, r, s2, actions):
        if self.planned and self.planned[3] == s:
            self.update(*self.planned[:3], self.q[s, a])
        self.planned = (s, a, r, s2) if actions else None
        if not actions:
            self.update(s, a, r, 0)

    def update(self, s, a, r, x):
        self.q[s, a] = (1 - self.alpha) * self.q[s, a] + self.alpha * (r + self.gamma * x)
"""

TD = """
from collections import defaultdict

class TD:
    def __init__(self, gamma, alpha=0.1):
        self.gamma, self.alpha, self.v = gamma, alpha, defaultdict(float)

    def learn(self, state, action, reward, next_state, next_actions):
        future = self.v[next_state] if next_actions else 0
        sample = reward + self.gamma * future
        self.v[state] += self.alpha * (sample - self.v[state])
"""
TD_MIX = """
class Mix:
    def __init__(self, **options):
        self.o, self.v = options, {}

    def learn(self, s, a, r, s2, more):
        target = r + self.o["gamma"] * self.v.get(s2, 0) * bool(more)
        self.v[s] = (1 - self.o["alpha"]) * self.v.get(s, 0) + self.o["alpha"] * target
"""
TD_METHOD = """
class Changes:
    def __init__(self, alpha, gamma, max_steps):
        self.rate, self.discount, self.changes = alpha, gamma, []

    def v(self, state):
        return sum(x for s, x in self.changes if s == state)

    def act(self, state, actions):
        return actions[0]

    def learn(self, s, a, r, s2, more):
        delta = r - self.v(s) + (self.discount * self.v(s2) if len(more) > 0 else 0)
        self.changes.append((s, self.rate * delta))
"""

SWEEP = """
def sweep(mdp, v, gamma):
    new = dict(v)
    for s in mdp.states:
        moves = [mdp.outcomes(s, a) for a in mdp.actions(s)]
        q = [sum(p * (r + gamma * v[s2]) for p, s2, r in move) for move in moves]
        new[s] = max(q) if q else 0
    return new
"""
SWEEP_LOOPS = """
from collections import Counter

def sweep(model, old, discount):
    new = Counter(dict.fromkeys(old, 0))
    for s in reversed(model.states):
        for i, a in enumerate(model.actions(s)):
            total = 0
            for outcome in model.outcomes(s, a):
                total += outcome[0] * outcome[2] + discount * outcome[0] * old[outcome[1]]
            if i == 0 or total > new[s]:
                new[s] = total
    print(new)
    return new
"""
SWEEP_NUMPY = """
import numpy as np

def sweep(mdp, v, gamma):
    def q(s, a):
        p, to, r = zip(*mdp.outcomes(s, a))
        return np.dot(p, np.array(r) + gamma * np.array([v[x] for x in to]))
    return {s: np.max([q(s, a) for a in mdp.actions(s)] or [0]) for s in mdp.states}
"""

UCB = """
from math import inf, log, log10, sqrt

def choose(actions, q, n, c=2):
    t = sum(n.values())
    return max(actions, key=lambda a: q[a] + c * sqrt(log(t) / n[a]) if n[a] else inf)
"""
UCB_NUMPY = """
import numpy as np

def choose(actions, q, n, unused=3, c=1.0):
    counts = np.array([n[a] for a in actions])
    if not counts.all():
        return np.random.choice(np.array(actions)[counts == 0])
    scores = np.array([q[a] for a in actions]) + c * (np.log(counts.sum()) / counts) ** 0.5
    return actions[np.random.choice(np.flatnonzero(scores == scores.max()))]
"""
UCB_CLASS = """
import math
from collections import Counter

class Bandit:
    def __init__(self, c=2):
        self.c, self.t, self.sums, self.counts = c, 0, Counter(), Counter()

    def act(self, state, actions):
        self.t += 1
        for a in reversed(actions):
            if not self.counts[a]:
                return a
        def bound(a):
            n = self.counts[a]
            return self.sums[a] / n + self.c * (math.log(self.t) / n) ** 0.5
        return sorted(actions, key=bound)[-1]

    def learn(self, state, action, reward, next_state, next_actions):
        self.sums[action] += reward
        self.counts[action] += 1
"""

FEATURES = """
def features(state, action):
    seen = state.observation
    cell = seen.after(action)
    near = any(seen.distance(cell, g.cell) <= 1 and not g.scared for g in seen.ghosts)
    dot = min((seen.distance(cell, dot) for dot in seen.dots), default=0)
    return {"bias": 1, "ghost": near, "eats": cell in seen.dots and not near, "dot": dot / 100}
"""
LINEAR = f"""{FEATURES}
import random
from collections import defaultdict

class Linear:
    def __init__(self, gamma, alpha=0.05, epsilon=0.05):
        self.gamma, self.alpha, self.epsilon, self.w = gamma, alpha, epsilon, defaultdict(float)

    def q(self, state, action):
        return sum(self.w[name] * x for name, x in features(state, action).items())

    def act(self, state, actions):
        if random.random() < self.epsilon:
            return random.choice(actions)
        return max(actions, key=lambda a: self.q(state, a))

    def learn(self, state, action, reward, next_state, next_actions):
        future = max((self.q(next_state, a) for a in next_actions), default=0)
        sample = reward + self.gamma * future
        delta = sample - self.q(state, action)
        for name, x in features(state, action).items():
            self.w[name] += self.alpha * delta * x
"""
LINEAR_NEW_DICT = f"""{FEATURES}
import numpy as np

class Fresh:
    def __init__(self, gamma, alpha, epsilon, seed, features=features):
        self.rates, self.f, self.w = (gamma, alpha, epsilon), features, dict()
        self.rng = np.random.default_rng(seed)

    def q(self, s, a):
        f = self.f(s, a)
        return sum(f.get(name, 0) * w for name, w in self.w.items())

    def act(self, s, actions):
        if self.rng.random() >= self.rates[2]:
            best = max(self.q(s, a) for a in actions)
            actions = [a for a in actions if self.q(s, a) == best]
        return actions[self.rng.integers(len(actions))]

    def learn(self, s, a, r, s2, actions):
        gamma, alpha, _ = self.rates
        target = r + gamma * max(self.q(s2, b) for b in actions) if actions else r
        step = alpha * (target - self.q(s, a))
        self.w = self.w | dict((k, self.w.get(k, 0) + step * x) for k, x in self.f(s, a).items())
"""
LINEAR_GRADIENT = FEATURES + dedent("""
    import random
    from collections import Counter

    class Base:
        def act(self, s, actions):
            ranked = sorted(actions, key=lambda a: -self.q(s, a))
            chances = [self.epsilon / len(ranked)] * len(ranked)
            chances[0] += 1 - self.epsilon
            return random.choices(ranked, chances)[0]

    class Descent(Base):
        def __init__(self, *, gamma, alpha=0.1, epsilon=0.1):
            self.gamma, self.alpha, self.epsilon, self.w = gamma, alpha, epsilon, Counter()

        def q(self, s, a):
            f = features(s, a)
            return sum(self.w[k] * f[k] for k in f)

        def learn(self, s, a, r, s2, actions):
            error = self.q(s, a) - r - self.gamma * max([self.q(s2, b) for b in actions] or [0])
            self.w.subtract({k: self.alpha * error * x for k, x in features(s, a).items()})
""")

RIGHT = {
    "value-iteration": [SWEEP, SWEEP_LOOPS, SWEEP_NUMPY],
    "td": [TD, TD_MIX, TD_METHOD],
    "q-learning": [Q_LEARNING, Q_NESTED, Q_METHOD],
    "sarsa": [SARSA, SARSA_AT_ACT, SARSA_AT_LEARN],
    "ucb": [UCB, UCB_NUMPY, UCB_CLASS],
    "linear-q": [LINEAR, LINEAR_NEW_DICT, LINEAR_GRADIENT],
}

# {words that must name the slip: (right code, wrong code)}
IN_A_SAMPLE = {
    "forget γ": ("self.gamma * future", "future"),
    "swap α and 1 - α": ("+= self.alpha", "+= (1 - self.alpha)"),
    "leave out the reward": ("= reward + ", "= "),
    "multiply the reward by γ": ("reward + self.gamma * future", "self.gamma * (reward + future)"),
    "leave out α": ("+= self.alpha *", "+="),
    "use a fixed γ": ("self.gamma * future", "0.9 * future"),
}
IN_A_MAX = {
    "start the max at 0": ("self.gamma * future", "self.gamma * max(0, future)"),
    "take the min": ("future = max", "future = min"),
    "skip the update on a terminal": (
        "  sample =",
        "  if not next_actions: return\n        sample =",
    ),
}
IN_EXPLORING = {
    "swap ε and 1 - ε": ("< self.epsilon", "> self.epsilon"),
    "never explore": ("random.random() < self.epsilon", "False"),
}
SLIPS = {
    "value-iteration": {
        "forget γ": ("gamma * v", "v"),
        "multiply the reward by γ": ("(r + gamma * v[s2])", "gamma * (r + v[s2])"),
        "leave out the probabilities": ("p * (", "("),
        "do not multiply the reward by its probability": ("p * (r + ", "(r + p * "),
        "use new values in the same sweep": ("v[s2]", "new[s2]"),
        "start the max at 0": ("max(q)", "max(0, *q)"),
        "take the mean": ("max(q)", "sum(q) / len(q)"),
        "use the value of s,": ("v[s2]", "v[s]"),
    },
    "td": IN_A_SAMPLE
    | {
        "use the value of s' on a terminal": (" if next_actions else 0", ""),
        "do not subtract the old value": (" - self.v[state]", ""),
    },
    "q-learning": IN_A_SAMPLE
    | IN_A_MAX
    | IN_EXPLORING
    | {
        "take the max over only the actions tried": (
            "in next_actions)",
            "in next_actions if self.q[next_state, a])",
        ),
        "leave the best action out": (
            "choice(actions)",
            "choice(sorted(actions, key=lambda a: self.q[state, a])[:-1])",
        ),
        "take the lowest Q": ("best = max", "best = min"),
    },
    "sarsa": IN_A_SAMPLE
    | IN_EXPLORING
    | {
        "take the max, as Q-learning does": (
            "self.q[self.planned]",
            "max(self.q[next_state, a] for a in next_actions)",
        ),
        "update with one next action, and then take another": ("if planned and", "if False and"),
    },
    "ucb": {
        "leave out the bonus": ("c * sqrt", "0 * sqrt"),
        "leave out c": ("c * sqrt", "sqrt"),
        "leave out the root": ("c * sqrt", "c * "),
        "leave out the logarithm": ("log(t)", "t"),
        "use log₁₀": ("log(t)", "log10(t)"),
        "put c under the root": ("c * sqrt(", "sqrt(c * "),
        "subtract the bonus": ("+ c", "- c"),
        "do not try every action": ("else inf", "else 0"),
    },
    "linear-q": IN_A_SAMPLE
    | IN_A_MAX
    | IN_EXPLORING
    | {
        "leave out the feature": ("delta * x", "delta"),
        "work out δ again": ("* delta *", "* (sample - self.q(state, action)) *"),
        "give δ the wrong sign": ("] += ", "] -= "),
    },
}
IN_A_LATE_SARSA = IN_A_SAMPLE | {
    "use the next episode's first state": (
        "self.q[s2, action if s2 == state else self.pick(s2, actions2)]",
        "self.q[state, action]",
    ),
    "take the max, as Q-learning does": (
        "self.q[s2, action if s2 == state else self.pick(s2, actions2)]",
        "max(self.q[s2, a] for a in actions2)",
    ),
}


def planted(rule):
    """(the slip's name, the code) for each slip."""
    sets = [(RIGHT[rule][0], SLIPS[rule])] + [(SARSA_AT_ACT, IN_A_LATE_SARSA)] * (rule == "sarsa")
    for code, slips in sets:
        for name, (right, wrong) in slips.items():
            assert right in code, name
            yield name, code.replace(right, wrong)


def hand_in(folder, codes):
    """Each in a folder of its own, under the same name."""
    for i, code in enumerate(codes):
        (folder / f"{i:03}").mkdir(parents=True)
        (folder / f"{i:03}" / "agent.py").write_text(code, "utf-8")
    return folder
