"""A user's own agent, starting from the manual's example."""

import re
import threading
from importlib import resources

import pytest

import rlplay
from tests.screen import playing

PAGE = resources.files("rlplay.docs").joinpath("own-agent.md").read_text("utf-8")
EXAMPLE = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
FAULTY = EXAMPLE.replace("sample = reward +", "sample = 1 / reward +")
LINE = EXAMPLE[: EXAMPLE.index("sample =")].count("\n") + 1


@pytest.fixture
def mine(write):
    return write(EXAMPLE, "My_agent.py")


def test_the_example_learns_the_cliff_the_same_way_from_one_seed(cli, mine):
    args = "train", "cliff", "--agent", f"{mine}:alpha=0.9", "--episodes", 200, "--seed", 1
    report = cli.json(*args, "--evaluate", 2)
    assert (report["policy_value"], report["evaluation"]["mean_return"]) == (-13, -13)
    assert report["options"]["alpha"] == 0.9
    assert cli.json(*args)["q"] == report["q"]


def test_it_steps_back_and_takes_new_options(mine):
    run = rlplay.Run("cliff", mine, seed=0)
    run.advance(steps=50)
    q = run.q
    run.advance(steps=30)
    later = run.q
    run.back(30)
    assert run.q == q
    run.advance(steps=30)
    assert run.q == later
    run.change(epsilon=0.5, gamma=0.7)
    assert (run.learner.agent.epsilon, run.learner.agent.gamma) == (
        0.5,
        0.7,
    )


def test_it_is_compared_and_plays_the_chase(cli, mine):
    found = cli.json("compare", "cliff", mine, "sarsa", "--seeds", 2, "--episodes", 5)
    assert [len(agent["mean"]) for agent in found["agents"]] == [5, 5]
    assert cli.json("train", "chase-small", "--agent", mine, "--episodes", 3)["episodes"] == 3


@pytest.mark.parametrize(
    ("source", "message"),
    [
        (FAULTY, f"a.py, line {LINE}, in learn: ZeroDivisionError"),
        ("def f(:", "a.py, line 1"),
        (EXAMPLE.replace("sample = reward +", "sample = float('nan') +"), "learning diverged"),
        ("x = 1", "no class with the methods"),
        (
            EXAMPLE.replace("if random.random() < self.epsilon:", "return 'up'\n        if 0:"),
            "act returned 'up'",
        ),
        (EXAMPLE.replace(", next_actions):", "):"), "TypeError"),
    ],
    ids=range(6),
)
def test_its_faults_are_told_at_its_own_line(cli, write, source, message):
    assert message in cli.refusal("train", "book", "--agent", write(source, "a.py"), "--steps", 9)


def test_what_it_prints_stays_out_of_the_json(cli, write):
    chatty = write(EXAMPLE + "        print('learning')\n", "a.py")
    assert cli.json("train", "book", "--agent", chatty, "--steps", 3)["steps"] == 3


async def test_an_exception_pauses_the_run_and_a_key_reloads(write):
    async with playing(agent=write(FAULTY, "a.py")) as player:
        await player.press("space")
        text = await player.until(lambda: "PAUSED" in player.text and "stopped" in player.text)
        assert f"line {LINE}" in text
        assert "sample = 1 / reward" in text
        write(EXAMPLE, "a.py")
        await player.press("u .")
        await player.until(lambda: "your code chose" in player.text)


async def test_a_slow_agent_does_not_freeze_the_screen(mine):
    async with playing(agent=mine) as player:
        thing, gate = player.session.learner.agent, threading.Event()
        type(thing).act = lambda self, state, actions: gate.wait(60) and actions[0]
        await player.press("space")
        await player.until(lambda: "thinking" in player.text)
        assert "V = max Q" in await player.press("v")
        gate.set()
        await player.until(lambda: player.session.steps > 0)
