"""The manual's agent in rlplay, against the same class in a plain Gymnasium loop."""

import re
import tempfile
from functools import partial
from importlib import resources
from pathlib import Path

import gymnasium

import rlplay
from tests.benchmarks.timing import print_table, ratios, rounds_of

STEPS = 100_000
PAGE = resources.files("rlplay.docs").joinpath("own-agent.md").read_text("utf-8")
SOURCE = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]


def plain_loop(kind, name):
    env, agent = gymnasium.make(name), kind(gamma=0.99)
    actions, (state, _) = list(range(env.action_space.n)), env.reset()
    for _ in range(STEPS):
        action = agent.act(state, actions)
        next_state, reward, done, cut_short, _ = env.step(action)
        agent.learn(state, action, reward, next_state, [] if done else actions)
        state = env.reset()[0] if done or cut_short else next_state


def run(level, agent):
    rlplay.Run(level, agent, gamma=0.99).advance(steps=STEPS)


def compare(level, agent):
    rlplay.compare(level, [agent], seeds=1, steps=STEPS, workers=1, gamma=0.99)


def rows(file):
    exec(SOURCE, names := {"__name__": "__main__"})
    kind = names["MyAgent"]
    for name in ("FrozenLake-v1", "CliffWalking-v1", "Taxi-v4"):
        level = rlplay.load(f"gym:{name}")
        plain, *own = rounds_of(
            partial(plain_loop, kind, name),
            partial(run, level, file),
            partial(run, level, kind),
            partial(compare, level, kind),
            rounds=3,
        )
        yield name, f"{STEPS / min(plain):,.0f}", *(ratios(plain, seconds) for seconds in own)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "my_agent.py")
        path.write_text(SOURCE, "utf-8")
        head = "World", "Plain loop, steps a second", "`Run`, a file", "`Run`, a class", "`compare`"
        print_table(head, rows(str(path)))
