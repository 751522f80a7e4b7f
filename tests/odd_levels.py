"""Levels at the edges of what is allowed, and an agent of a user's own."""

import json

WIDE, LONG = "終わり" * 20, "a-very-long-name-of-" * 3


def _grid(rows, head=""):
    return f'{head}\nmap = """\n{rows}\n"""\n'


def _table(rows, head=""):
    return f'kind = "table"\n{head}\ntransitions = {json.dumps(rows, ensure_ascii=False)}\n'


NAMES = f'title = "{WIDE} {LONG}"\nabout = "{WIDE * 9} {LONG * 9}"'
ODD_LEVELS = {
    "one-row": _grid("S " + ". " * 70 + "1"),
    "one-column": _grid("S\n" + ".\n" * 40 + "1"),
    "two-cells": _grid("S 1", 'exits = "entry"\nmax_steps = 1'),
    "sixty-by-forty": _grid("S" + " ." * 59 + "\n" + (". " * 60 + "\n") * 38 + ". " * 59 + "1"),
    "huge-rewards": _grid("S . 1e12\n. . -1e12", "living_reward = -1e11\nnoise = 0.2"),
    "tiny-rewards": _grid("S . 1e-12\n. . -1e-200"),
    "no-way-out": _grid("S . # 1", "gamma = 1\nliving_reward = -1"),
    "reward-loop": _grid("S . .\n. . 1", "gamma = 1\nliving_reward = 1"),
    "kings-moves": _grid(". . . 1\n. # . -1\nS . . .", 'moves = "king"\nwind = [0, 1, 0, 0]'),
    "moving-walls": _grid("S . #\n. . 1") + '[[change]]\nstep = 2\nclose = ["B1", "A2"]\n',
    "named-tiles": _grid("S A .\n. . B", NAMES)
    + f'[tiles.A]\nname = "{WIDE}"\nreward = 1\n[tiles.B]\nname = "{LONG}"\njump = "A1"\n',
    "long-names": _table(
        [
            [WIDE, LONG, LONG, 0.5, 1e12],
            [WIDE, LONG, WIDE, 0.5, -3],
            [WIDE, WIDE, "e\u0301🚀", 1, 0],
            [LONG, WIDE, WIDE, 1, -1e12],
        ],
        f'{NAMES}\nstart = "{WIDE}"',
    ),
    "many-actions": _table(
        [
            [f"s{s}", f"a{a}", f"s{(s + a) % 4}", 1, a - s]
            for s in range(3)
            for a in range(40 - 19 * s)
        ],
        'start = "s0"',
    ),
    "one-state": _table([["s", "stay", "s", 1, 1]], 'start = "s"\ngamma = 1'),
    "odd-arms": f'kind = "bandit"\n{NAMES}\n[arms]\n"{WIDE}" = {{ mean = 1e11, sd = 1e11 }}\n'
    f'"{LONG}" = {{ mean = -1e12, sd = 0 }}\n',
    "many-arms": 'kind = "bandit"\n[arms]\n'
    + "".join(f"arm{n} = {{ mean = {n}, sd = 1 }}\n" for n in range(60)),
}
OWN_AGENT = """
import random
from collections import defaultdict


class Mine:
    def __init__(self, gamma, alpha=0.5, an_option_with_a_very_long_name_indeed=3):
        self.gamma, self.alpha, self.q = gamma, alpha, defaultdict(float)

    def act(self, state, actions):
        if random.random() < 0.01:
            raise ValueError("a slip " * 40)
        return random.choice(actions)

    def learn(self, state, action, reward, next_state, next_actions):
        future = max((self.q[next_state, a] for a in next_actions), default=0)
        self.q[state, action] += self.alpha * (reward + self.gamma * future - self.q[state, action])
"""
