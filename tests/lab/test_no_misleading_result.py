"""Where there is no right number, there is no number; and a slip gets a useful pointer."""

import gymnasium
import numpy as np
import pytest

import rlplay
from tests.helpers import table
from tests.screen import playing

TD = """
class Td:
    def __init__(self):
        self.v = {}

    def act(self, state, actions):
        return actions[0]

    def learn(self, s, a, r, s2, actions):
        old = self.v.get(s, 0)
        self.v[s] = old + 0.05 * (r + self.v.get(s2, 0) - old)
"""
NEITHER = TD.replace("self.v", "self.t")
AS_METHOD = NEITHER + "\n    def v(self, s):\n        return self.t.get(s, 0)\n"


@pytest.mark.parametrize("source", [TD, AS_METHOD])
def test_an_agents_v_is_used(source, write):
    """Sutton and Barto, example 6.2: the true values run from 1/6 to 5/6."""
    mine = write(source, "mine.py")
    error = rlplay.compare("random-walk", mine, 4, 200, seed=0, measure="error").agents[0].error
    assert error.mean[0] > 0.5 > 0.15 > error.mean[-1]
    run = rlplay.Run("random-walk", mine, seed=0)
    run.advance(episodes=300)
    assert run.values["E"] == pytest.approx(5 / 6, abs=0.15)
    assert (dict(run.q), run.policy_value) == ({}, None)


async def test_an_agent_with_neither_q_nor_v_has_no_numbers(cli, write):
    mine = write(NEITHER, "mine.py")
    found = cli.json("compare", "random-walk", mine, "--measure", "error", "--seeds", 2)
    assert found["agents"][0]["error"] is None
    report = cli.json("train", "book", "--agent", mine, "--steps", 50)
    assert set(report["values"].values()) == {None} == {report["policy_value"]}
    assert "worth" not in cli.text("train", "book", "--agent", mine, "--steps", 50)
    async with playing("book", mine) as player:
        assert "0.00" not in await player.press("up up v v v")


def test_numpy_gets_the_numbers_or_an_error():
    solution = rlplay.solve("racing-car")
    assert np.array(solution.values) == pytest.approx([3.5, 2.5, 0])
    for several in (solution.q, solution.policy, rlplay.Run("book").visits):
        with pytest.raises(TypeError, match="to_dict"):
            np.array(several)


@pytest.mark.parametrize(
    "call",
    [
        lambda: rlplay.Run("book", agent=3),
        lambda: rlplay.compare("book", [3]),
        lambda: rlplay.compare("book", None),
        lambda: rlplay.load(gymnasium.spec("FrozenLake-v1")),
        lambda: rlplay.solve(["S", "1"]),
    ],
)
def test_an_argument_of_another_type_is_refused_in_words(call):
    with pytest.raises(rlplay.InputError):
        call()


@pytest.fixture
def register(monkeypatch):
    def register(like, wrappers=(), **arguments):
        usual = gymnasium.spec(like)
        spec = gymnasium.envs.registration.EnvSpec(
            "Mine-v0", usual.entry_point, kwargs=arguments, additional_wrappers=wrappers
        )
        monkeypatch.setitem(gymnasium.registry, "Mine-v0", spec)
        return "gym:Mine-v0"

    return register


def test_an_environment_that_differs_from_its_model_is_refused(cli, register):
    assert "leaves out" in cli.refusal("solve", register("Taxi-v4", fickle_passenger=True))
    clipped = gymnasium.wrappers.ClipReward.wrapper_spec(min_reward=-5, max_reward=5)
    assert "leaves out" in cli.refusal("solve", register("CliffWalking-v1", (clipped,)))
    assert cli.json("solve", register("Taxi-v4", is_rainy=True))["start_value"]


def test_a_lake_shows_its_real_rewards(register):
    board = rlplay.load(register("FrozenLake-v1", reward_schedule=(10, -5, -1))).world.board(0)
    assert (board.prizes[15], board.prizes[5]) == (10, -5)


@pytest.mark.parametrize("text", ["SFH\nFHG", "S . -1\n# # #\n. . 5"])
def test_a_goal_that_cannot_be_reached_is_remarked_on(text, cli, write):
    assert "The goal cannot be reached" in cli.text("solve", write(text), "--exits", "entry")
    assert "reached" not in cli.text("solve", write("SFH\nFFG"), "--exits", "entry")


def test_a_map_with_no_start_is_solved_but_not_played(cli, write):
    report = cli.json("solve", path := write(". . 1"))
    assert "start_value" not in report
    assert report["values"] == pytest.approx({"A1": 0.81, "B1": 0.9, "C1": 1})
    assert "from the start" not in cli.text("solve", path)
    for command in (["train", path], ["compare", path, "sarsa"]):
        assert "Put an S" in cli.refusal(*command)


@pytest.mark.parametrize("n", [300, 20_000])
def test_the_stated_bound_holds_on_a_long_chain(n):
    """A fair walk from k, between ends at 0 and 2n, takes k·(2n - k) steps (gambler's ruin)."""
    rows = [(str(k), "go", str(k + d), 0.5, -1) for k in range(1, 2 * n) for d in (-1, 1)]
    value = rlplay.solve(table(rows, start=str(n))).start_value
    assert abs(value + n * n) <= 1e-6 + 1e-15 * (n * n) * (n * n)


@pytest.mark.parametrize(
    ("line", "pointer"),
    [
        ("solve book --discount 0.9", "--gamma?"),
        ("train book --lr 0.1", "--alpha?"),
        ("solve book --iterations 2", "--sweeps?"),
        ("train cliff sarsa", "--agent sarsa?"),
        ("watch cliff mine.py:alpha=1", "--agent mine.py:alpha=1?"),
        ("solve book policy-iteration", "--method policy-iteration?"),
    ],
)
def test_a_slip_points_to_the_flag_that_was_meant(line, pointer, cli):
    assert f"Did you mean {pointer}" in cli.refusal(*line.split())
