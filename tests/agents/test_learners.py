"""Each rule against hand-worked numbers, and the faults that other tools have had."""

import math

import numpy as np
import pytest

import rlplay
from rlplay.core.rng import Rng
from rlplay.core.step import Why
from rlplay.lab.run_stats import MOST_POINTS
from rlplay.lab.session import spec
from tests.helpers import level, table

LOOP = table([("a", "go", "b", 1, 1), ("b", "go", "a", 1, 2)], gamma=0.5)
CORRIDOR = level('living_reward = -1\ngamma = 0.5\nexits = "entry"\nmap = "S . 10"')


def played(world, agent, moves, **options):
    run = rlplay.Run(world, agent, seed=0, **options)
    for move in moves.split():
        run.step(move)
    return run


def test_random_numbers_are_splitmix64():
    rng = Rng(np.array([1234567], np.uint64))
    published = (6457827717110365317, 3203168211198807973, 9817491932198370423)
    assert [rng.random() for _ in published] == [(word >> 11) / 2**53 for word in published]


def test_q_learning_by_hand():
    run = played(CORRIDOR, "q-learning:alpha=0.5", "east east east")
    assert run.q["B1"]["east"] == 5
    assert run.q["A1"]["east"] == 0.5 * -0.5 + 0.5 * (-1 + 0.5 * 5)


def test_sarsa_waits_for_the_move_that_a_person_really_makes():
    run = played(CORRIDOR, "sarsa:alpha=1", "east east east")
    assert run.q["A1"]["east"] == -1
    run.step("west")  # not the greedy move, which would give -1 + 0.5·10
    assert run.q["A1"]["east"] == -1 + 0.5 * 0
    assert played(CORRIDOR, "sarsa:alpha=1", "east east east east").q["A1"]["east"] == 4


def test_expected_sarsa_by_hand():
    run = played(CORRIDOR, "expected-sarsa:alpha=1,epsilon=0.4", "east east east")
    assert run.q["A1"]["east"] == pytest.approx(-1 + 0.5 * 0.7 * 10)


def test_sarsa_lambda_by_hand_and_at_zero():
    run = played(CORRIDOR, "sarsa-lambda:alpha=0.5,lambda=0.8", "east east")
    assert run.q["A1"]["east"] == pytest.approx(-0.5 + 0.5 * 10 * 0.5 * 0.8)
    plain, traced = (
        rlplay.Run("book", agent, seed=1) for agent in ("sarsa", "sarsa-lambda:lambda=0")
    )
    plain.advance(steps=500), traced.advance(steps=500)
    assert plain.q == traced.q


def test_the_bonus_is_backed_up_only_by_exploratory_q():
    acting = played(CORRIDOR, "q-learning:alpha=1,k=2", "east")
    assert acting.bonus["A1"] == {
        "north": 4,
        "east": 2,
        "south": 4,
        "west": 4,
    }  # k/(1-γ) if untried
    assert acting.q["A1"]["east"] == -1
    assert played(CORRIDOR, "exploratory-q:alpha=1,k=2", "east").q["A1"]["east"] == -1 + 0.5 * 4
    assert played(CORRIDOR, "bonus:k=2", "", gamma=1, max_steps=7).bonus["A1"]["east"] == 14


@pytest.mark.parametrize(
    "agent", ["q-learning", "sarsa", "expected-sarsa", "sarsa-lambda:lambda=0"]
)
def test_the_step_cap_still_bootstraps(agent):
    run = played(LOOP, agent, "go", max_steps=1, alpha=1, initial_q=8)
    assert (run.episodes, run.state, run.q["a"]["go"]) == (1, "a", 1 + 0.5 * 8)


@pytest.mark.parametrize(
    "agent", ["td:alpha=1", "direct", "model-based", "dyna-q:alpha=1", "double-q:alpha=1"]
)
def test_capped_episodes_still_learn_the_endless_value(agent):
    run = rlplay.Run(LOOP, agent, seed=0, max_steps=4)
    run.advance(steps=800)
    assert run.values["a"] == pytest.approx(8 / 3, abs=0.01)


@pytest.mark.parametrize("agent", ["q-learning", "sarsa", "sarsa-lambda", "expected-sarsa"])
def test_no_update_crosses_a_reset(agent):
    run = played(CORRIDOR, agent, "east east", alpha=1, initial_q=100)
    run.step("north"), run.step("north")
    assert run.q["B1"]["east"] == 10
    run = played(CORRIDOR, agent, "east", alpha=1, initial_q=100)
    run.restart_episode()
    run.step("north"), run.step("north")
    assert run.q["A1"]["east"] == -1 + 0.5 * 100


def test_ties_are_broken_at_random_from_the_seed():
    def first(seed):
        run = rlplay.Run("book", "greedy", seed=seed)
        run.step()
        assert run.last.choice.why is Why.TIE
        return run.last.step.a

    moves = [first(seed) for seed in range(200)]
    assert min(map(moves.count, range(4))) > 30
    assert moves[:20] == [first(seed) for seed in range(20)]


def test_values_that_differ_by_rounding_tie():
    world = table([("a", "x", "end", 1, 0.1 + 0.2), ("a", "y", "end", 1, 0.3)])
    run = played(world, "greedy:alpha=1", "x y")
    assert (run.policy["a"], run.chances(0).tolist()) == (["x", "y"], [0.5, 0.5])


@pytest.mark.parametrize(
    "agent", ["greedy", "epsilon-greedy", "softmax", "ucb", "sarsa", "double-q", "dyna-q"]
)
def test_an_action_that_is_not_allowed_enters_no_max_and_no_choice(agent):
    run = rlplay.Run(level("S -1"), agent, seed=0, alpha=1, living_reward=-1)
    run.advance(steps=600)
    assert run.q["B1"] == {"exit": -1}
    assert run.q["A1"]["east"] == pytest.approx(-1.9)
    assert sum(sum(counts.values()) for counts in run.visits.values()) == 600


def test_ucb_matches_the_lecture():
    toe = level('kind = "bandit"\n[arms]\nsurgery = 1\ntaping = 1\nnothing = 0')
    run = rlplay.Run(toe, "ucb", seed=0)
    assert list(run.bonus["bandit"].values()) == [None] * 3
    run.advance(steps=3)
    assert list(run.visits["bandit"].values()) == [1, 1, 1]

    def bounds():
        return [
            round(run.q["bandit"][arm] + bonus, 3) for arm, bonus in run.bonus["bandit"].items()
        ]

    assert bounds() == [2.482, 2.482, 1.482]
    run.step("surgery")
    assert bounds() == [2.177, 2.665, 1.665]


def test_softmax_chances():
    run = played(level('kind = "bandit"\n[arms]\na = 1\nb = 0'), "softmax:temperature=0.5", "a b")
    assert run.chances(0)[0] == pytest.approx(1 / (1 + math.exp(-2)))


def test_a_slip_is_told_with_its_chance():
    run = rlplay.Run(level(". . .\n. S .\n. . 1"), seed=0, noise=0.2, max_steps=1)
    told = {(run.step("north"), run.world.narrate(run.last.step))[1] for _ in range(100)}
    assert told == {
        "moved as intended (80%) to B1",
        "slipped → (10%) to C2",
        "slipped ← (10%) to A2",
    }


BUDGETS = {"frozen-lake": 200_000, "frozen-lake-8x8": 1_000_000, "four-rooms": 200_000}
BUDGETS["maze"] = 1_000_000  # a route of 16 steps comes early, and that of 14 sometimes late
SEEKING = (
    "book bridge discount cliff windy maze switchback four-rooms frozen-lake frozen-lake-8x8 "
    "teleports corners racing-car river-swim max-bias broken-toe tea-stall testbed"
)


def near_optimal(world, steps, agent=None):
    count = 0
    for seed in range(20):
        run = rlplay.Run(world, agent, seed=seed)
        run.advance(steps=steps)
        value, best = run.policy_value, run.optimal_value
        count += value is not None and value >= best - 0.05 * abs(best)
    return count


@pytest.mark.parametrize("name", SEEKING.split())
def test_each_suggested_learner_comes_within_5_percent_on_19_seeds_of_20(name):
    assert near_optimal(rlplay.load(name), BUDGETS.get(name, 100_000)) >= 19


def test_so_do_the_defaults_on_a_bare_map():
    assert near_optimal(level('noise = 0.2\nmap = """. . . 1\n. # . -1\nS . . ."""'), 100_000) >= 19


@pytest.mark.parametrize("agent", ["td", "direct", "direct:visit=first", "model-based"])
@pytest.mark.parametrize(
    ("name", "policy"), [("cross", "drawn"), ("random-walk", "random"), ("book", "random")]
)
def test_passive_learners_find_the_value_of_their_policy(agent, name, policy):
    run = rlplay.Run(name, agent, seed=0, policy=policy)
    run.advance(steps=300_000)
    true = dict(rlplay.solve(name, policy=policy).values)
    assert dict(run.values) == pytest.approx(true, abs=0.05 * max(map(abs, true.values())))


def test_on_the_switchback_the_bonus_finds_the_goal_and_epsilon_greedy_does_not():
    for seed in range(5):
        bonus, dithering = (
            rlplay.Run("switchback", agent, seed) for agent in (None, "epsilon-greedy")
        )
        bonus.advance(steps=10_000), dithering.advance(steps=300_000)
        assert bonus.curve.returns.any()
        assert not dithering.curve.returns.any()


@pytest.mark.parametrize(("planning", "episode"), [(0, 25), (5, 5), (50, 3)])
def test_dyna_matches_sutton_and_barto_figure_8_2(planning, episode):
    maze, lengths = rlplay.load("maze", max_steps=100_000), []
    for seed in range(30):
        run = rlplay.Run(maze, f"dyna-q:alpha=0.1,epsilon=0.1,planning_steps={planning}", seed)
        run.advance(episodes=40)
        lengths.append(run.curve.lengths)
    assert 1 + np.argmax(np.mean(lengths, axis=0) < 30) == pytest.approx(episode, abs=3)


@pytest.mark.parametrize(("agent", "left"), [("q-learning", 0.47), ("double-q", 0.095)])
def test_maximisation_bias_matches_sutton_and_barto_figure_6_5(agent, left):
    world, went_left = rlplay.load("max-bias"), []
    for seed in range(1200):
        run = rlplay.Run(world, f"{agent}:alpha=0.1,epsilon=0.1", seed)
        run.advance(episodes=105)
        went_left.append(run.curve.lengths[94:] == 2)
    assert np.mean(went_left) == pytest.approx(left, abs=0.03)


def test_options_change_without_losing_what_was_learned():
    run = rlplay.Run("book", "bonus", seed=0)
    run.advance(steps=40)
    q, visits = run.q, run.visits
    run.change(epsilon=0.3, noise=0.5, initial_q=7)
    assert (run.options["explore"], run.visits) == ("epsilon-greedy", visits)
    for state, counts in visits.items():
        assert run.q[state] == {a: q[state][a] if n else 7 for a, n in counts.items()}


@pytest.mark.parametrize("name", ["alpha", "epsilon"])
def test_a_schedule_may_have_a_decimal_comma(name):
    assert rlplay.Run("book", f"sarsa:{name}=1/n^0,6").options[name] == "1/n^0.6"


def test_a_runs_spec_gives_its_options_back():
    suggesting = level('map = "S . 1"\n[agent]\nname = "linear-q"\nfeatures = "one-hot"')
    run = rlplay.Run(suggesting, features="usual", alpha=1 / 3)
    assert rlplay.Run(suggesting, spec(run)).options == run.options


def test_an_exit_that_turns_terminal_underfoot_restarts_the_episode():
    run = played(level("S 1"), "sarsa", "east")
    run.change(exits="entry")
    run.step("east")
    assert run.curve.returns.tolist() == [1]


def test_a_long_run_thins_its_curve_and_can_still_step_back():
    run = rlplay.Run(CORRIDOR, seed=0)
    run.advance(steps=3_000_000)
    curve, q = run.curve, run.q
    assert MOST_POINTS / 2 <= len(curve.returns) <= MOST_POINTS
    assert curve.episodes[-1] == run.episodes
    assert curve.returns == pytest.approx(11 - curve.lengths)
    run.advance(steps=5)
    for _ in range(5):
        run.back()
    assert run.q == q


def test_evaluating_leaves_the_run_alone():
    run = rlplay.Run("frozen-lake", "optimal", seed=0)
    # Gymnasium's well-known ceiling for this lake, with no limit of 100 steps, is 14/17.
    assert run.evaluate(20_000) == pytest.approx(
        {"mean_return": 14 / 17, "win_rate": 14 / 17}, abs=0.01
    )
    assert run.steps == 0
