"""With nothing set, each level shows what its description and its source say."""

import textwrap

import numpy as np
import pytest

import rlplay
from rlplay.core.rng import stream
from rlplay.core.world import OFFSETS
from rlplay.lab.catalogue import built_in_names
from rlplay.lab.level_file import read_level
from rlplay.worlds.maze_generator import generate_maze


def trained(name, agent=None, seeds=5, steps=None, episodes=None, **options):
    for seed in range(seeds):
        run = rlplay.Run(name, agent, seed, **options)
        run.goes_back = False
        run.advance(steps, episodes)
        yield run


def mean(runs, measure):
    return np.mean([measure(run) for run in runs], axis=0)


def late_return(run):
    return run.curve.returns[run.episodes // 2 :].mean()


def win_rate(run):
    return run.evaluate(20)["win_rate"]


def is_near_the_optimum(run):
    value = run.policy_value
    return value is not None and value == pytest.approx(run.optimal_value, rel=0.1)


@pytest.mark.parametrize("name", built_in_names())
def test_a_description_fits_three_lines(name):
    assert 1 <= len(textwrap.wrap(rlplay.load(name).about, 76)) <= 3


@pytest.mark.parametrize("name", ["book", "discount"])
def test_after_a_million_steps_no_arrow_loses_over_2_percent_on_19_seeds_of_20(name):
    level = rlplay.load(name)
    states = level.world.states[level.world.mdp.action_counts[level.world.states] > 0]
    v = level.optimum.v[states]
    loss = (v[:, None] - level.optimal_q[states]) / np.ptp(v)
    runs = trained(level, seeds=20, steps=1_000_000)
    assert sum(loss[run.greedy(states)].max() <= 0.02 for run in runs) >= 19


def test_book_has_bonuses_on_the_scale_of_its_rewards_and_they_shrink():
    run = rlplay.Run("book", seed=0)
    assert {"q", "visits", "bonus"} <= run.readouts.keys()
    assert run.bonus["A3"]["north"] == pytest.approx(1)
    run.advance(steps=30_000)
    assert 0 < max(run.bonus["A3"].values()) < 0.1
    assert run.values["C1"] > run.values["A1"] > run.values["A3"] > 0


@pytest.mark.parametrize(("noise", "way"), [(0.2, "west"), (0, "east")])
def test_the_bridge_is_crossed_only_without_noise(noise, way):
    for run in trained("bridge", seeds=10, steps=10_000, noise=noise):
        assert run.policy["B2"] == [way]


@pytest.mark.parametrize(
    ("options", "route"),
    [
        ({}, {"A4": ["north"], "C2": ["east"]}),
        ({"noise": 0}, {"A4": ["east"], "C4": ["east"]}),
        ({"noise": 0, "gamma": 0.2}, {"A4": ["east"], "C4": ["north"]}),
        ({"living_reward": -3}, {"A4": ["east"], "C4": ["north"]}),
    ],
)
def test_on_discount_the_options_decide_the_route(options, route):
    for run in trained("discount", steps=300_000, **options):
        assert {cell: run.policy[cell] for cell in route} == route


def test_on_the_cliff_q_learning_takes_the_edge_and_sarsa_earns_more():
    edge, safe = (list(trained("cliff", agent, 10, episodes=500)) for agent in (None, "sarsa"))
    assert [run.policy_value for run in edge] == pytest.approx([-13] * 10)
    assert np.median([run.evaluate(1)["mean_return"] for run in safe]) in (-15, -17)
    assert mean(safe, late_return) > mean(edge, late_return) + 15


def test_on_corners_a_value_is_minus_the_steps_to_go():
    for run in trained("corners", steps=10_000):
        assert [run.values[cell] for cell in ("B1", "C1", "D1")] == pytest.approx([-1, -2, -3])
        assert rlplay.solve("corners").policy["B2"] == ["north", "west"]


def test_on_the_cross_a_model_brings_b_and_e_closer_than_direct_evaluation():
    def gap(run):
        return abs(run.values["B"] - run.values["E"])

    model, direct = (trained("cross", a, 50, episodes=10) for a in ("model-based", "direct"))
    assert mean(model, gap) < mean(direct, gap) / 3
    assert mean(trained("cross", steps=30_000), gap) < 0.5


def test_in_four_rooms_the_first_room_is_visited_more_than_the_last():
    def visits(run, columns, rows):
        return sum(sum(run.visits.get(f"{x}{y}", {}).values()) for x in columns for y in rows)

    runs = list(trained("four-rooms", seeds=20, episodes=1))
    first = mean(runs, lambda run: visits(run, "ABCDE", range(1, 6)))
    assert first > 2 * mean(runs, lambda run: visits(run, "GHIJK", range(8, 12)))


def test_on_the_lake_the_best_move_points_away_from_the_goal():
    for run in trained("frozen-lake", steps=200_000):
        assert (run.policy["A2"], run.policy["A3"]) == (["west"], ["north"])


@pytest.mark.slow
def test_q_learning_goes_left_too_often_and_double_q_does_not():
    def left(run):
        return np.mean(run.curve.lengths == 2)

    single, double = (trained("max-bias", a, 100, episodes=100) for a in ("q-learning", None))
    assert mean(single, left) > 1.5 * mean(double, left)


def test_on_the_maze_value_spreads_back_one_cell_in_the_first_episode():
    for run in trained("maze", episodes=1, max_steps=100_000):
        assert [cell for cell, value in run.values.items() if value] == ["I2"]


@pytest.mark.slow
def test_the_dyna_sweep_has_the_shape_of_sutton_and_barto_figure_8_2():
    found = rlplay.compare("maze", "dyna-q", 30, 50, seed=0, sweep={"planning_steps": [0, 5, 50]})
    assert found.measure == "length"
    lengths = [agent.length.mean for agent in found.agents]
    none, few, many = (1 + np.argmax(curve < 30) for curve in lengths)
    assert many < few < 8 < 15 < none < 35
    for curve in lengths:
        assert curve[0] > 400
        assert 14 < curve[-10:].mean() < 22


def test_the_racing_car_goes_fast_only_when_it_is_cool():
    for run in trained("racing-car", steps=3000):
        assert (run.policy["cool"], run.policy["warm"]) == (["fast"], ["slow"])


def test_on_the_random_walk_a_value_is_the_chance_of_ending_on_the_right():
    for run in trained("random-walk", steps=100_000):
        assert [run.values[s] for s in "ABCDE"] == pytest.approx(np.arange(1, 6) / 6, abs=0.05)


def test_the_bonus_swims_up_the_river_and_epsilon_greedy_usually_does_not():
    assert mean(trained("river-swim", None, 20, 30_000), is_near_the_optimum) >= 0.95
    assert mean(trained("river-swim", "epsilon-greedy", 20, 30_000), is_near_the_optimum) < 0.5


def test_greedy_may_never_go_back_to_the_new_stall_but_ucb_does():
    def has_learned(run):
        return run.policy["bandit"] == ["new-stall"]

    assert mean(trained("tea-stall", "greedy", 20, 1000), has_learned) < 0.7
    assert mean(trained("tea-stall", None, 20, 1000), has_learned) == 1


def test_ucb_keeps_trying_the_two_good_treatments():
    for run in trained("broken-toe", steps=10_000):
        tried = run.visits["bandit"]
        assert tried["surgery"] > tried["buddy-taping"] > 10 * tried["nothing"]


@pytest.mark.slow
def test_on_the_testbed_exploring_earns_more_than_greedy():
    found = rlplay.compare("testbed", ["greedy", "epsilon-greedy", "ucb"], 200, 1000, seed=0)
    greedy, epsilon, ucb = (agent.mean[500:].mean() for agent in found.agents)
    assert greedy + 0.1 < epsilon < ucb


def test_the_teleports_have_the_values_of_sutton_and_barto_figure_3_5():
    for run in trained("teleports", steps=100_000):
        assert (run.values["B1"], run.values["D1"]) == pytest.approx((24.4, 19.4), abs=0.1)


def test_the_windy_grid_is_crossed_in_15_steps():
    for run in trained("windy", steps=20_000):
        assert run.policy_value == pytest.approx(-15)


@pytest.mark.parametrize("name", ["chase-small", "chase", "chase-large"])
def test_six_weights_win_a_chase_after_a_few_thousand_steps(name):
    runs = list(trained(name, seeds=3, steps=5000))
    assert [len(run.weights) for run in runs] == [6] * 3
    assert mean(runs, win_rate) > 0.7


@pytest.mark.parametrize(
    ("name", "agent", "options"),
    [
        ("chase-small", "q-learning", {}),
        ("chase", "linear-q:features=bias+eats+dot+prey", {}),
        ("chase-large", None, {"ghosts": "hunt"}),
    ],
)
def test_what_makes_a_chase_harder(name, agent, options):
    usual = mean(trained(name, seeds=3, steps=5000), win_rate)
    assert mean(trained(name, agent, 3, 5000, **options), win_rate) < usual - 0.2


def test_a_level_shares_its_options_only_with_learners_that_are_alike():
    text = (
        'map = "S . 1"\n[agent]\nexplore = "bonus"\nk = 9\nepsilon = 0.4\nalpha = 0.7\nlambda = 0'
    )
    level = read_level(text, "mine", "")

    def options(agent):
        return rlplay.Run(level, agent).options.items()

    assert options("sarsa-lambda") >= {"k": 9, "epsilon": 0.4, "alpha": 0.7, "lambda": 0}.items()
    assert options("linear-q") >= {"explore": "epsilon-greedy", "epsilon": 0.4}.items()
    assert ("k", 1) in options("exploratory-q")
    for agent in ("linear-q", "dqn", "td", "exploratory-q"):
        assert ("alpha", 0.7) not in options(agent)


def large_map(walls, seed):
    """With the goal as far from the start as it can be. Returns the level and that distance."""
    cells = np.where(walls, "#", ".").astype(object)
    for y, x in np.random.default_rng(seed).integers(1, len(cells), (8, 2)):
        cells[y, x] = "-1" if walls[y, x] or not walls.any() else "."
    cells[0, 0], distance, queue = "S", {(0, 0): 0}, [(0, 0)]
    for y, x in queue:
        for cell in ((y + dy, x + dx) for dy, dx in OFFSETS):
            inside = min(cell) >= 0 and max(cell) < len(cells)
            if inside and cell not in distance and cells[cell] == ".":
                distance[cell] = distance[y, x] + 1
                queue.append(cell)
    cells[queue[-1]] = "+5"
    return read_level("\n".join(map(" ".join, cells)), "mine.txt", ""), distance[queue[-1]]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("loops", [None, 0.1, 0], ids=["open", "loops", "corridors"])
def test_a_large_bare_map_is_learned_in_a_million_steps(loops, seed):
    walls = (
        np.zeros((30, 30), bool) if loops is None else generate_maze(30, 30, stream(seed, 0), loops)
    )
    level, distance = large_map(walls, seed)
    run = rlplay.Run(level, seed=seed)
    run.advance(steps=1_000_000)
    run.change(epsilon=0)
    run.restart_episode()
    run.advance(steps=distance + 1)  # the last step takes the exit
    assert run.last.step.r == 5
