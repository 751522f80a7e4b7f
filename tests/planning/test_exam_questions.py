"""Questions as exams set them. "The book" is Sutton and Barto's; other sums are worked by hand."""

import numpy as np
import pytest
from pytest import approx

import rlplay
from rlplay.core.errors import InputError
from rlplay.lab.saved import unpack
from rlplay.lab.saving import pack

TABLE = """
kind = "table"
gamma = 0.5
start = "a"
transitions = [["a", "x", "end", 1, 4], ["a", "y", "end", 1, 8], ["a", "z", "end", 1, 8]]
[policy]
a = %s
"""


def test_a_sweep_in_place_uses_the_new_values_of_earlier_states():
    values = rlplay.solve("corners", policy="random", sweeps=1, in_place=True).values
    # C1 = -1 + V(B1)/4, D1 = -1 + V(C1)/4, and B2 = -1 + (V(B1) + V(A2))/4.
    assert [values[s] for s in ("B1", "C1", "D1", "A2", "B2")] == [-1, -1.25, -1.3125, -1, -1.5]


def test_sweeps_in_place_reach_figure_4_1_of_the_book_sooner():
    plain = rlplay.Plan("corners", "policy-evaluation", policy="random")
    in_place = rlplay.Plan("corners", "policy-evaluation", policy="random", in_place=True)
    plain.settle(), in_place.settle()
    half = [0, -14, -20, -22, -14, -18, -20, -20]
    assert in_place.last.v == approx(half + half[::-1], abs=1e-5)
    assert in_place.steps < 0.7 * plain.steps


@pytest.mark.parametrize(
    ("method", "initial", "cool"),
    [
        ("value-iteration", {"warm": 8}, 4),  # fast: 2 + 0.5·(0.5·0 + 0.5·8)
        ("value-iteration", 4, 4),
        ("value-iteration", "all=4,warm=0", 3),
        ("q-iteration", "cool:fast=12,cool=1", 7),  # slow: 1 + 0.5·12
    ],
)
def test_the_first_sweep_uses_the_starting_values(method, initial, cool):
    assert rlplay.solve("racing-car", method, sweeps=1, initial=initial).values["cool"] == cool


def test_one_improvement_of_random_play_is_optimal_as_in_figure_4_1():
    first, second = rlplay.solve("corners", "policy-iteration", policy="random").rounds
    assert (first["values"]["D1"], second["values"]["D1"]) == approx((-22, -3))
    assert second["policy"]["B1"] == ["west"] and len(first["policy"]["B1"]) == 4


@pytest.mark.parametrize(
    ("drawn", "value", "last"),
    [
        ('"z"', 8, ["z"]),
        ('["y", "z"]', 8, ["y", "z"]),
        ('{ x = "1/4", z = 0.75 }', 7, ["z"]),
        ('"x"', 4, ["y"]),
    ],
)
def test_a_table_draws_chances_and_a_tie_keeps_the_old_action(drawn, value, last):
    level = rlplay.from_text(TABLE % drawn)
    assert rlplay.solve(level, policy="drawn").start_value == approx(value)
    assert rlplay.solve(level, "policy-iteration", policy="drawn").rounds[-1]["policy"]["a"] == last


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("racing-car --sweeps 1 --initial hot=1", "Unknown state"),
        ("racing-car --sweeps 1 --initial overheated=1", "is terminal"),
        ("racing-car --sweeps 1 --initial cool", "Write it as D=8"),
        ("racing-car --sweeps 1 --initial cool=1 --initial cool=2", "twice"),
        ("racing-car --sweeps 1 --initial cool:fast=1", "Only q-iteration"),
        ("racing-car --policy cool=slow", "no action for state warm"),
        ("racing-car --policy all=slow:0.5+fast:0.4", "add up to 0.9"),
        ("racing-car --method policy-iteration --in-place", "needs a number of sweeps"),
        ("corners --method policy-iteration --policy all=north", "may never end"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(cli, line, words):
    assert words in cli.refusal("solve", *line.split())


def test_a_saved_plan_keeps_the_question():
    question = {"policy": "all=fast+slow", "in_place": True, "initial": {"cool": 3}}
    plan = rlplay.Plan("racing-car", "policy-iteration", **question)
    plan.advance(2)
    opened = unpack(pack(plan))
    assert opened.options == plan.options and opened.last.v.tolist() == plan.last.v.tolist()


def test_a_move_that_fails_stays_put_and_is_no_bump():
    level = rlplay.from_text('exits = "entry"\nmap = "S 1"')
    found = rlplay.solve(level, slip="stay", noise=0.2, bump_reward=-5, gamma=0.9)
    assert found.start_value == approx(0.8 / (1 - 0.2 * 0.9))


def test_a_king_slips_to_the_two_nearest_directions():
    level = rlplay.from_text('exits = "entry"\nmap = """\n1 2 4\n. S 8\n. . .\n"""')
    q = rlplay.solve(level, moves="king", noise=0.2).q["B2"]
    assert (q["north"], q["northeast"]) == approx((1.6 + 0.1 + 0.4, 3.2 + 0.2 + 0.8))


def test_a_run_refuses_other_moves_and_keeps_what_it_learned():
    run = rlplay.Run("windy", seed=0, moves="king", noise=0.3, slip="stay")
    for _ in range(30):
        run.step()
        assert run.world.narrate(run.last.step)
    q = run.learner.q.copy()
    with pytest.raises(InputError, match="new learner"):
        run.change(moves="four")
    assert np.array_equal(unpack(pack(run)).learner.q, q, equal_nan=True) and q.shape[1] == 8
