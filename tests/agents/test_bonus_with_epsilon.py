"""The bonus has an ε exactly when one layer of options names both."""

import pytest

import rlplay
from rlplay.lab.level_file import read_level
from rlplay.lab.session import restarted, spec

MAP = 'map = "S . . +1"\n[agent]\n'
BOTH = read_level(MAP + 'explore = "bonus"\nk = 2\nepsilon = 0.4', "both", "")
PLAIN = read_level(MAP + "epsilon = 0.4", "plain", "")


def exploring(run):
    return tuple(run.options.get(name) for name in ("explore", "k", "epsilon"))


@pytest.mark.parametrize(
    ("level", "agent", "flags", "expected"),
    [
        (BOTH, None, {}, ("bonus", 2, 0.4)),
        (BOTH, "sarsa:alpha=0.5", {}, ("bonus", 2, 0.4)),
        (BOTH, None, {"epsilon": 0.1}, ("epsilon-greedy", None, 0.1)),
        (BOTH, None, {"k": 3}, ("bonus", 3, None)),
        (BOTH, "bonus", {}, ("bonus", 2, None)),
        (BOTH, "sarsa:explore=bonus,k=3,epsilon=0.4", {}, ("bonus", 3, 0.4)),
        (BOTH, "bonus:epsilon=0.1", {}, ("bonus", 2, 0.1)),
        (PLAIN, "bonus", {}, ("bonus", 1, None)),
        (PLAIN, None, {"explore": "bonus", "epsilon": 0.4}, ("bonus", 1, 0.4)),
    ],
)
def test_what_is_named_is_used_and_kept(level, agent, flags, expected, tmp_path):
    run = rlplay.Run(level, agent, 1, **flags)
    run.advance(steps=50)
    run.save(tmp_path / "run.rlplay")
    copies = [rlplay.open(tmp_path / "run.rlplay"), restarted(run), rlplay.Run(level, spec(run), 1)]
    for each in (run, *copies):
        assert exploring(each) == expected
        each.advance(steps=100 - each.steps)
        assert dict(each.q) == dict(run.q)


def test_changing_one_during_a_run_keeps_the_other():
    run = rlplay.Run(BOTH, seed=1)
    run.step()
    run.change(epsilon=0.1)
    run.change(k=5)
    assert exploring(run) == ("bonus", 5, 0.1)
    run.change(explore="bonus")
    assert exploring(run) == ("bonus", 5, None)
    run.back()
    assert exploring(run) == ("bonus", 2, 0.4)


def test_it_takes_any_action_with_chance_epsilon_and_otherwise_the_best_with_its_bonus():
    run = rlplay.Run(BOTH, seed=1)
    for action in ("north", "south", "west"):
        run.step(action)
    assert sorted(run.chances(run.s)) == pytest.approx([0.1, 0.1, 0.1, 0.7])
    run.advance(steps=2000)
    assert min(run.visits["A1"].values()) > 0.07 * sum(run.visits["A1"].values())
    assert run.evaluate(20)["mean_return"] == 1
