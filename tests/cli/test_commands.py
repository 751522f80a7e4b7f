"""The command line: its JSON, its options and its errors."""

import subprocess
import sys

import pytest

import rlplay
from rlplay.lab.catalogue import built_in_names


def test_train_gives_what_python_gives(cli):
    report = cli.json("train", "book", "--steps", 500, "--seed", 7, "--evaluate", 5)
    run = rlplay.Run(rlplay.load("book"), seed=7)
    run.advance(steps=500)
    assert report == {**run.report(), "evaluation": run.evaluate(5)}
    assert (report["steps"], report["q"]) == (500, run.q)
    assert report["optimal_value"] == pytest.approx(0.490684, abs=1e-6)


def test_a_fresh_seed_is_shown_and_repeats_the_run(cli):
    first = cli.json("train", "testbed", "--episodes", 50)
    assert cli.json("train", "testbed", "--episodes", 50, "--seed", first["seed"]) == first


def test_what_is_not_finite_is_null(cli):
    report = cli.json("train", "cliff", "--agent", "ucb", "--steps", 1, "--seed", 0)
    assert report["bonus"]["A1"]["north"] is None
    assert cli.json("train", "teleports", "--gamma", 1, "--steps", 1)["optimal_value"] is None


def test_precedence_is_level_then_flag_then_agent(cli):
    def options(*args):
        return cli.json("train", "cliff", "--steps", 0, *args)["options"]

    assert options("--agent", "sarsa")["epsilon"] == 0.1
    assert options("--alpha", "1/4")["alpha"] == options("--alpha", "0,25")["alpha"] == 0.25
    assert (
        options("--alpha", "1/4", "--agent", "sarsa:alpha=1/n,gamma=0.5").items()
        >= {"alpha": "1/n", "gamma": 0.5}.items()
    )
    assert [options(flag, 1)["explore"] for flag in ("--k", "--c", "--temperature")] == [
        "bonus",
        "ucb",
        "softmax",
    ]
    assert options("--agent", "ucb:c=2").items() >= {"explore": "ucb", "c": 2}.items()


def test_model_based_is_passive_only_while_it_has_a_policy():
    assert "explore" not in rlplay.Run("cross", "model-based").options
    assert rlplay.Run("cross", "model-based", epsilon=0.1).options["policy"] is None


@pytest.mark.parametrize(
    ("args", "message"),
    [
        ("train bok", "Did you mean book?"),
        ("train missing.toml", "missing.toml: Cannot read"),
        ("trian book", "Did you mean train?"),
        ("train book --agent sarsaa", "Did you mean sarsa?"),
        ("train book --agent sarsa:alpha", "Cannot read 'alpha'"),
        ("train book --alpha 2", "alpha must lie between 0 and 1"),
        ("train book --gamma 1/0", "gamma must be a number"),
        ("train book --max-steps 0.5", "whole number"),
        ("train book --steps -1", "--steps"),
        ("train book --steps 10.000", "may be thousands"),
        ("train book --steps 1 --episodes 1", "not both"),
        ("train book --agent random --alpha 0.5", "Nothing here uses alpha"),
        ("train book --explore ucb --epsilon 0.1", "Nothing here uses epsilon"),
        ("train book --epsilon 0.1 --agent ucb", "Nothing here uses epsilon"),
        ("train book --epsilon 0.1 --k 1", "different strategies"),
        ("train racing-car --noise 0.1", "Nothing here uses noise"),
        ("train book --agent td --policy drawn", "draws no policy"),
        ("solve book --alpha 0.5", "Nothing here uses alpha"),
        ("solve book --method q-iteration --policy random", "Nothing here uses policy"),
        ("solve teleports --gamma 1", "no optimum"),
        ("watch --speed fast", "speed must be"),
        ("play", "needs a terminal"),
    ],
)
def test_refusals(cli, args, message):
    assert message in cli.refusal(*args.split())


@pytest.mark.parametrize("name", built_in_names())
def test_every_level_prints_in_ascii(cli, name):
    text = cli.text("train", name, "--steps", 200, "--ascii")
    assert text.isascii()
    assert "?" not in text
    assert "-0.00 " not in text


def test_solve_prints_the_grid_and_says_when_the_exit_is_cut_off(cli, write):
    assert "3  +0.4907 ↑   +0.4308 ←" in cli.text("solve", "book")
    assert "No exit can be reached" in cli.text("solve", write("S . # 1"))
    assert "No reward has been seen" in cli.text("train", write("S . # 1"), "--steps", 10)


def test_list(cli):
    assert {"book", "switchback", "four-rooms"} < {
        entry["name"] for entry in cli.json("list", "levels")
    }
    assert {"sarsa", "optimal"} < {entry["name"] for entry in cli.json("list", "agents")}
    assert "Cliff walk" in cli.text("list")


def test_a_small_job_loads_neither_textual_nor_numba():
    code = (
        "import rlplay, sys; rlplay.solve('book'); rlplay.Run('book').advance(episodes=20);"
        "print({'textual', 'numba', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_solve_explains_the_racing_cars_second_sweep(cli):
    text = cli.text("solve", "racing-car", "--sweeps", 2, "--explain").partition("Sweep 2")[2]
    assert "V(cool) = 2.75" in text
    assert "fast: 0.5·(2 + 0.5·2) + 0.5·(2 + 0.5·1) = 2.75" in text
    assert "needs --sweeps" in cli.refusal("solve", "book", "--explain")
    assert "fewer sweeps" in cli.refusal("solve", "book", "--explain", "--sweeps", 1000)


def test_explain_summarises_sums_of_zeros_but_not_sums_that_cancel(cli, write):
    text = cli.text("solve", "book", "--sweeps", 2, "--explain")
    assert "is 0, in: A1, B1, A2, A3, B3, C3\n" in text.partition("Sweep 2")[2]
    assert "east: 0.8·(0 + 0.9·1) + 0.1·(0 + 0.9·0) + 0.1·(0 + 0.9·0) = 0.72" in text
    assert len(text.splitlines()) < 55
    text = cli.text("solve", write("1 S -1"), "--noise", 0.2, "--sweeps", 2, "--explain")
    assert "0.1·(0 + 0.9·(-1))" in text.partition("north:")[2].splitlines()[0]


@pytest.mark.parametrize(
    "command", ["solve", "train --steps 9", "compare random --seeds 1 --episodes 1"]
)
@pytest.mark.parametrize("as_json", [[], ["--json"]])
def test_an_exit_behind_walls_is_reported(cli, write, command, as_json):
    name, *rest = command.split()
    assert "No exit can be reached" in cli.run(name, write("S # 1"), *rest, *as_json).output


def test_compare_says_what_options_each_agent_had(cli):
    text = cli.text("compare", "book", "sarsa:alpha=0.5", "td", "--seeds", 1, "--episodes", 1)
    assert "td has policy=optimal, alpha=20/(19+n)" in text
