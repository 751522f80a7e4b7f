"""The planners, against published figures and against each other."""

import math
from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rlplay
from rlplay.planning import optimum
from rlplay.planning.best_first import best_first
from rlplay.planning.graph import Graph
from rlplay.planning.sums import action_sums, counted_actions
from rlplay.worlds.cells import cell_name
from tests.benchmarks import inputs
from tests.helpers import BOOK, calculate, level, table

METHODS = ("value-iteration", "q-iteration", "policy-iteration")
_ = None


def cells(*rows):
    return {
        cell_name(y, x): v for y, row in enumerate(rows) for x, v in enumerate(row) if v is not _
    }


# Solved by QuantEcon's DiscreteDP, to six decimals.
SOLVED = {
    "book": cells(
        (0.644969, 0.74438, 0.847766, 1),
        (0.566314, _, 0.571859, -1),
        (0.490684, 0.430844, 0.475471, 0.277296),
    ),
    "bridge": cells(
        (_, *[-100] * 5), (1, -17.28, -30.4416, -36.55872, -25.776, -10.8, 10), (_, *[-100] * 5)
    ),
    "discount": cells(
        (4.476508, 5.166484, 5.884052, 6.68356, 7.508691),
        (3.930592, _, 6.025822, 7.508691, 8.654706),
        (3.451252, _, 1, _, 10),
        (2.92891, 2.004523, 3.307385, 5.71859, 8.477663),
        [-10] * 5,
    ),
    "frozen-lake": cells(
        (0.542026, 0.498803, 0.470696, 0.456852),
        (0.558451, 0, 0.358348, 0),
        (0.591799, 0.64308, 0.615208, 0),
        (0, 0.74172, 0.862837, 0),
    ),
    "river-swim": dict(
        zip(
            "012345",
            (56687.648917, 58596.323965, 61205.489182, 64136.001802, 67272.300683, 70582.794272),
            strict=True,
        )
    ),
}
# Sutton and Barto, Reinforcement Learning, 2nd edition: level, options, values, tolerance.
TEXTBOOK = {
    "figure 3.2": (
        "teleports",
        {"policy": "random"},
        cells(
            (3.3, 8.8, 4.4, 5.3, 1.5),
            (1.5, 3, 2.3, 1.9, 0.5),
            (0.1, 0.7, 0.7, 0.4, -0.4),
            (-1, -0.4, -0.4, -0.6, -1.2),
            (-1.9, -1.3, -1.2, -1.4, -2),
        ),
        0.0501,
    ),
    "figure 3.5": (
        "teleports",
        {},
        cells(
            (22, 24.4, 22, 19.4, 17.5),
            (19.8, 22, 19.8, 17.8, 16),
            (17.8, 19.8, 17.8, 16, 14.4),
            (16, 17.8, 16, 14.4, 13),
            (14.4, 16, 14.4, 13, 11.7),
        ),
        0.0501,
    ),
    "figure 4.1, k = 1": (
        "corners",
        {"policy": "random", "sweeps": 1},
        cells((0, -1, -1, -1), [-1] * 4, [-1] * 4, (-1, -1, -1, 0)),
        1e-9,
    ),
    "figure 4.1, k = 3": (
        "corners",
        {"policy": "random", "sweeps": 3},
        cells(
            (0, -2.4, -2.9, -3), (-2.4, -2.9, -3, -2.9), (-2.9, -3, -2.9, -2.4), (-3, -2.9, -2.4, 0)
        ),
        0.0501,
    ),
    "figure 4.1, settled": (
        "corners",
        {"policy": "random"},
        cells((0, -14, -20, -22), (-14, -18, -20, -20), (-20, -20, -18, -14), (-22, -20, -14, 0)),
        1e-6,
    ),
    "example 6.2": ("random-walk", {}, {s: i / 6 for i, s in enumerate("ABCDE", 1)}, 1e-6),
    "example 6.5": ("windy", {}, {"A4": -15}, 1e-6),
    "example 6.6": ("cliff", {}, {"A4": -13}, 1e-6),
    "example 8.1": ("maze", {}, {"A3": 0.95**13}, 1e-6),
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", SOLVED)
def test_values_match_quantecon(name, method):
    assert dict(rlplay.solve(name, method).values) == pytest.approx(SOLVED[name], abs=2e-6)


@pytest.mark.parametrize("figure", TEXTBOOK)
def test_values_match_sutton_and_barto(figure):
    name, options, expected, tolerance = TEXTBOOK[figure]
    values = rlplay.solve(name, **options).values
    assert {state: values[state] for state in expected} == pytest.approx(expected, abs=tolerance)


def test_values_match_russell_and_norvig():
    expected = cells((0.812, 0.868, 0.918, 1), (0.762, _, 0.66, -1), (0.705, 0.655, 0.611, 0.388))
    values = rlplay.solve("book", gamma=1, living_reward=-0.04).values
    assert dict(values) == pytest.approx(expected, abs=0.00051)


@pytest.mark.parametrize("method", METHODS[:2])
def test_racing_car_sweeps_match_the_cs188_textbook(method):
    assert rlplay.solve("racing-car", method, 1).values == {"cool": 2, "warm": 1, "overheated": 0}
    assert rlplay.solve("racing-car", method, 2).values == {
        "cool": 2.75,
        "warm": 1.75,
        "overheated": 0,
    }


def test_every_action_that_ties_is_listed():
    policy = rlplay.solve("corners").policy
    assert (policy["B2"], policy["C2"]) == (["north", "west"], ["north", "east", "south", "west"])
    assert "A1" not in policy


@st.composite
def random_tables(draw, rewards=(-2, -1, 0, 0, 1, 3)):
    names = "abcde"[: draw(st.integers(1, 5))]
    rows = []
    for state in names:
        for action in "xyz"[: draw(st.integers(1, 3))]:
            after = draw(st.lists(st.sampled_from([*names, "end"]), min_size=1, max_size=3))
            rows += [
                (state, action, s2, 1 / len(after), draw(st.sampled_from(rewards))) for s2 in after
            ]
    return rows


def solve_as_if_large(solved):
    with mock.patch.object(optimum, "MOST_SMALL_STATES", 0):
        return rlplay.solve(solved)


@settings(max_examples=25)
@given(random_tables(), st.sampled_from([0, 0.5, 0.9]))
def test_all_solvers_agree(rows, gamma):
    mdp = table(rows, gamma=gamma)
    expected = pytest.approx(rlplay.solve(mdp, sweeps=250).v, abs=1e-6)
    for method in METHODS:
        assert rlplay.solve(mdp, method).v == expected
    assert solve_as_if_large(mdp).v == expected
    with mock.patch.object(optimum, "_mixes_quickly", return_value=True):
        assert rlplay.solve(mdp).v == expected
    plan = rlplay.Plan(mdp, "policy-iteration")
    while not plan.finished:
        plan.step()
    assert plan.last.v == pytest.approx(rlplay.solve(mdp).v, abs=1e-5)


@given(st.one_of(random_tables(), random_tables(rewards=(-1, 0, 0))))
def test_undiscounted_values_are_the_limit_of_discounted_ones(rows):
    near = rlplay.solve(table(rows, gamma=1 - 1e-8), "policy-iteration").v
    try:
        solutions = [rlplay.solve(table(rows), method).v for method in METHODS]
    except rlplay.InputError:
        ends = rlplay.solve(table([(*row[:4], int(row[2] == "end")) for row in rows])).v
        assert np.abs(near).max() > 1e4 or ends[0] < 1 - 1e-9
        return
    for v in (*solutions, solve_as_if_large(table(rows)).v):
        assert v == pytest.approx(solutions[0], abs=1e-6)
        # A loop whose gains and losses cancel has no total, but its discounted value has a limit.
        if all(row[4] <= 0 for row in rows):
            assert v[np.isfinite(v)] == pytest.approx(near[np.isfinite(v)], abs=1e-3)
            assert (near[~np.isfinite(v)] < -1e4).all()


@pytest.mark.parametrize("method", METHODS)
def test_undiscounted_loops(method):
    with pytest.raises(rlplay.InputError, match="gain reward for ever"):
        rlplay.solve("book", method, gamma=1, living_reward=0.1)
    with pytest.raises(rlplay.InputError, match="no policy is sure to end"):
        rlplay.solve(level("S . # 1"), method, gamma=1, living_reward=-1)
    assert rlplay.solve(level("S . -1"), method, gamma=1).start_value == 0  # it never leaves
    walled_in = rlplay.solve(level("S 1 # ."), method, gamma=1, living_reward=-1)
    assert walled_in.values == {"A1": 0, "B1": 1, "D1": None}
    # From zero, value iteration plans to take the +1 on its last step.
    bait = table([("a", "wait", "a", 1, 0), ("a", "go", "b", 1, 1), ("b", "go", "end", 1, -2)])
    assert rlplay.solve(bait, method).values["a"] == 0


def test_a_policy_that_never_ends_has_no_value():
    stuck = level('gamma = 1\nliving_reward = -1\nmap = "S . 1"\npolicy = "< > ."')
    assert rlplay.solve(stuck, policy="drawn").values == {"A1": None, "B1": 0, "C1": 1}


@pytest.mark.parametrize("length", [300, 1000])
def test_a_policy_that_almost_never_ends_has_no_value_either(length):
    moves = [(s, max(0, s - 1), 0.75) for s in range(length)]
    moves += [(s, s + 1, 0.25) for s in range(length)]
    uphill = table([(str(s), "go", str(s2), p, -1) for s, s2, p in moves], start="0")
    assert rlplay.solve(uphill, policy="random").start_value is None


def test_policy_iteration_keeps_an_equal_action():
    plan = rlplay.Plan(
        table([("a", "x", "end", 1, 1), ("a", "y", "end", 1, 1)]), "policy-iteration"
    )
    plan.advance(5)
    assert plan.settled
    assert plan.greedy(np.array([0])).tolist() == [[True, False]]


@pytest.mark.parametrize("options", [{"gamma": 0.99}, {"gamma": 1, "living_reward": -0.04}])
def test_a_large_maze_is_solved_exactly(options):
    cells = np.where(np.random.default_rng(1).random((45, 70)) < 0.2, "#", ".").astype(object)
    cells[:3, :3] = cells[-3:, -3:] = "."
    cells[0, 0], cells[-1, -1], cells[20, 30] = "S", "1", "-1"
    maze = rlplay.load(level("\n".join(map(" ".join, cells))), noise=0.2, **options)
    assert rlplay.solve(maze).v == pytest.approx(rlplay.solve(maze, "policy-iteration").v, abs=1e-7)


@pytest.mark.parametrize(
    ("exits", "options"),
    [
        ((1, -1, -1, 5), {"gamma": 0.99, "exits": "entry"}),
        ((1, -1, -1, 5), {"gamma": 1}),
        ((1, -1, -1, 5), {"gamma": 0.9, "living_reward": -0.04}),
        ((-1, -2), {"gamma": 0.99, "exits": "entry"}),
    ],
)
def test_a_maze_with_mixed_exits_takes_few_sweeps_and_keeps_its_ties(exits, options):
    maze = rlplay.load(level(inputs.maze(24, 0.25, exits)), **options)
    exact = rlplay.solve(maze)
    with mock.patch.object(optimum, "policy_iteration", side_effect=AssertionError):
        swept = solve_as_if_large(maze)
    assert swept.v == pytest.approx(exact.v, abs=1e-8)
    assert swept.policy == exact.policy
    assert swept.sweeps < 250


def test_sweeps_go_outwards_from_the_best_exit():
    corridor = rlplay.load(level("1 . S . . . 5"), gamma=0.9, exits="entry", noise=0)
    order, rough = best_first(Graph(corridor.model))
    assert order.tolist() == [5, 4, 3, 2, 1]
    assert rough[order] == pytest.approx([5 * 0.9**k for k in range(5)])


@pytest.mark.parametrize("gamma", [0, 0.9, 0.9999])
@pytest.mark.parametrize("shape", [(200, 4, 100), (500, 3, 3)])
def test_random_arrays_need_few_sweeps(shape, gamma):
    arrays = rlplay.from_arrays(*inputs.arrays(*shape), gamma)
    exact, swept = rlplay.solve(arrays, "policy-iteration"), rlplay.solve(arrays)
    assert swept.v == pytest.approx(exact.v, rel=1e-10)
    assert swept.sweeps < 300


def test_small_values_in_a_table_with_many_outcomes_still_tie():
    """State 0 may take its reward at once, or from state 1, which pays it little by little."""
    p, r = inputs.arrays(300, 2, 200)
    p = np.array([chances.toarray() for chances in p])
    p[:, :3] = 0
    p[0, 0, 1] = p[1, 0, 2] = p[:, 1, 1] = p[:, 2, 2] = 1
    r[:3] = [[0, 0.9e-9], [1e-10, 1e-10], [0, 0]]
    assert rlplay.solve(rlplay.from_arrays(p, r, 0.9)).policy["0"] == ["0", "1"]


def test_a_long_corridor_needs_no_recursion():
    assert rlplay.solve(level("S" + "." * 998 + "G"), gamma=1, living_reward=-1).start_value == -998


def test_sampling_approaches_policy_evaluation():
    exact = rlplay.solve("cross", policy="drawn").v
    few, many = (
        rlplay.solve("cross", "sample-evaluation", 20, seed=1, samples=n).v for n in (5, 10**6)
    )
    assert np.abs(many - exact).max() < 0.05 < np.abs(few - exact).max()


@pytest.mark.parametrize("method", [*METHODS, "policy-evaluation", "sample-evaluation"])
@pytest.mark.parametrize("name", ["book", "racing-car", "max-bias"])
def test_sweeps_go_back_exactly_and_their_sums_add_up(name, method):
    plan, seen = rlplay.Plan(name, method, seed=3), []
    for _ in range(210):
        seen.append(plan.last.v)
        plan.step()
    for expected in reversed(seen):
        plan.back()
        assert plan.last.v.tolist() == expected.tolist()
    plan.advance(4)
    for s in plan.world.states:
        for a in counted_actions(plan.last, s):
            for sums in action_sums(plan.last, s, a, "Q"):
                assert math.isclose(calculate(sums.working), plan.last.q[s, a], abs_tol=1e-3)


def test_changing_an_option_solves_again():
    plan = rlplay.Plan("bridge", "value-iteration")
    plan.advance(20)
    start = plan.world.mdp.starts
    assert plan.greedy(start).tolist() == [[False, False, False, True]]
    plan.change(noise=0)
    assert plan.settled
    assert plan.greedy(start).tolist() == [[False, True, False, False]]


def test_the_best_possible_return_is_undiscounted_and_within_the_step_cap():
    assert rlplay.load("cliff", gamma=0.5).best_return == -13
    assert rlplay.load("cliff", max_steps=5).best_return == -5
    assert rlplay.load(level(BOOK), noise=0.2, living_reward=-0.04).best_return == pytest.approx(
        0.705, abs=5e-4
    )


def test_policy_iteration_is_right_where_a_policy_ends_too_rarely_to_be_evaluated():
    rng = np.random.default_rng(7)
    cells = np.where(rng.random((60, 60)) < 0.3, "#", ".").astype(object)
    cells.flat[rng.choice(cells.size, 5, replace=False)] = ["S", "1", "-1", "-1", "5"]
    maze = rlplay.from_text("\n".join(map(" ".join, cells)))
    found = rlplay.solve(maze, "policy-iteration", gamma=1, noise=0.2, exits="entry")
    assert found.level.model.sweep(found.v) == pytest.approx(found.v, abs=1e-8)
    assert found.v.max() == pytest.approx(5, abs=1e-8)
