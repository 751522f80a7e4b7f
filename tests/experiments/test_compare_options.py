"""Which agent of a comparison gets which option."""

import numpy as np
import pytest

from rlplay import InputError, compare


def labels(*agents, **options):
    found = compare("book", agents, seeds=1, episodes=1, **options)
    return {result.agent: result.options for result in found.agents}


def test_a_flag_goes_to_every_agent_that_has_a_use_for_it():
    used = labels("sarsa", "sarsa:alpha=0.9", "ucb", "random", alpha=0.3, epsilon=0.4, noise=0)
    assert [options.get("alpha") for options in used.values()] == [0.3, 0.9, 0.3, None]
    assert [options.get("epsilon") for options in used.values()] == [0.4, 0.4, None, None]
    assert [options["noise"] for options in used.values()] == [0] * 4
    used = labels("sarsa", "epsilon-greedy", explore="ucb", epsilon=0.4)
    assert [options["explore"] for options in used.values()] == ["ucb", "epsilon-greedy"]


def test_a_sweep_gives_every_combination_that_makes_a_difference():
    sweep = {"alpha": [0.1, "1/n"], "planning-steps": [0, 5]}
    used = labels("dyna-q", "sarsa:k=2", "sarsa:alpha=1", "random", sweep=sweep)
    assert list(used) == [
        "dyna-q:alpha=0.1,planning_steps=0",
        "dyna-q:alpha=0.1,planning_steps=5",
        "dyna-q:alpha=1/n,planning_steps=0",
        "dyna-q:alpha=1/n,planning_steps=5",
        "sarsa:k=2,alpha=0.1",
        "sarsa:k=2,alpha=1/n",
        "sarsa:alpha=1",
        "random",
    ]
    assert used["dyna-q:alpha=1/n,planning_steps=5"]["planning_steps"] == 5


def test_a_swept_strategy_takes_only_its_own_options():
    used = labels("sarsa", c=3, sweep={"explore": ["ucb", "epsilon-greedy"], "epsilon": [0.1, 1]})
    assert {label: options.get("c") for label, options in used.items()} == {
        "sarsa:explore=ucb": 3,
        "sarsa:explore=epsilon-greedy,epsilon=0.1": None,
        "sarsa:explore=epsilon-greedy,epsilon=1": None,
    }


def test_a_level_option_can_be_swept():
    found = compare("cliff", "optimal", 2, 1, sweep={"living_reward": np.array([-1, -2])})
    assert [result.mean[0] for result in found.agents] == [-13, 12 * -2 - 1]
    assert found.best_return is None


@pytest.mark.parametrize(
    ("agents", "options", "message"),
    [
        ([], {}, "at least one agent"),
        (["sarsa", "sarza"], {}, "Did you mean sarsa"),
        (["sarsa", "td"], {"planning_steps": 3}, "Nothing here uses planning_steps"),
        (["sarsa"], {"alpah": 0.5}, "Did you mean alpha"),
        (["random", "sarsa"], {"alpha": 7}, "alpha must lie"),
        (["sarsa"], {"sweep": {"alpha": [0.5, 7]}}, "alpha must lie"),
        (["sarsa"], {"sweep": {"alpha": 0.5}}, "give a list"),
        (["sarsa"], {"sweep": {"alpha": [0.5]}, "alpha": 1}, "both set and swept"),
        (["sarsa:alpha=1"], {"sweep": {"alpha": [0.1, 0.5]}}, "changes nothing"),
        (["ucb"], {"sweep": {"c": range(20), "initial_q": range(20)}}, "Sweep fewer"),
        (["sarsa"], {"sweep": {"explore": ["greedy", "ucb"]}, "k": 1}, "Nothing here uses k"),
        (["sarsa"], {"seeds": 0}, "seeds must be 1 or more"),
        (["sarsa"], {"workers": -1}, "workers must be"),
        (["sarsa"], {"steps": 5, "episodes": 5}, "not both"),
        (["sarsa"], {"measure": "regrets"}, "Did you mean regret"),
    ],
)
def test_bad_input_says_how_to_correct_it(agents, options, message):
    with pytest.raises(InputError, match=message):
        compare("book", agents, **options)


def test_the_level_chooses_the_measure_unless_one_is_given():
    def measure(name, **given):
        return compare(name, "td", seeds=1, episodes=1, **given).measure

    assert [measure(name) for name in ("book", "maze", "cross")] == ["return", "length", "error"]
    assert measure("maze", measure="return") == "return"
