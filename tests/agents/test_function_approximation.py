"""The chase, and the learners that have no table."""

import numpy as np
import pytest

import rlplay
from rlplay.core.rng import stream
from rlplay.lab.fitting import MOST_WEIGHTS, Fit
from rlplay.worlds.chase_states import MOST_STATES, PLACE
from tests.helpers import calculate, compiled, level, table
from tests.mazes import dotted_maze
from tests.screen import playing


def chase(*rows, **options):
    return rlplay.load(level("\n".join(["%" * len(rows[0]), *rows])), **options)


def rewards(world, moves):
    run = rlplay.Run(world, seed=0)
    return [(run.step(move), run.last.step.r)[1] for move in moves.split()], run


def test_scores():
    assert rewards(chase("%P. .%"), "east east east")[0] == [9, -1, 509]
    paid, run = rewards(chase("%.P  G%"), "east east")
    assert (paid, run.episodes) == ([-1, -501], 1)
    assert rewards(chase("%.Po G%"), "east east")[0] == [-1, 199]


def test_a_ghost_turns_back_only_when_it_must():
    run, places = rlplay.Run(chase("%P  .%G  %"), seed=0), []
    for move in ["east", "west"] * 3:
        run.step(move)
        places.append(int(run.world.game.ghosts[0, PLACE]))
    assert places == [5, 6, 5, 4, 5, 6]


def test_hunting_ghosts_end_games_sooner():
    runs = [rlplay.Run("chase", seed=0, ghosts=ghosts, epsilon=1) for ghosts in ("random", "hunt")]
    for run in runs:
        run.advance(episodes=60)
    assert runs[1].steps < runs[0].steps / 2


def test_a_lay_file_opens_and_bad_ones_are_refused(cli, write):
    report = cli.json(
        "train", write("\r\n %%%%%\r\n %P.G%\r\n %%%%%\r\n", "a.lay"), "--episodes", 3
    )
    assert set(report["weights"]) == {"bias", "ghost", "trap", "eats", "dot", "prey"}
    for text, message in (
        ("%P%.%", "cannot be reached"),
        ("%..%", "one P"),
        ("%P.x%", "'x' at D1"),
    ):
        assert message in cli.refusal("train", write(text, "b.lay"))
    assert "too many states" in cli.refusal("solve", "chase")


def win_rate(world, agent=None):
    run = rlplay.Run(world, agent, seed=1)
    run.advance(episodes=50)
    return run.evaluate(200)["win_rate"]


@pytest.mark.parametrize("seed", range(8))
def test_features_win_where_a_table_fails(seed):
    maze = dotted_maze(seed, deepest=4 if seed else 0)
    with compiled():
        assert win_rate(maze) >= 0.95
        assert win_rate(maze, "q-learning") <= 0.05
        assert win_rate(maze, "linear-q:features=-ghost") <= 0.5


def test_the_table_is_capped_and_counts_what_it_sees():
    run = rlplay.Run(chase("%P  .%"), "q-learning", seed=0)
    for move in ("east", "west", "east", "east"):
        run.step(move)
    assert (run.table["states"], run.table["seen_twice"]) == (3, 2)
    run = rlplay.Run("chase-large", "q-learning", seed=0)
    run.advance(steps=400_000)
    assert run.table["states"] == len(run.values) == MOST_STATES
    assert run.table["seen_twice"] < MOST_STATES / 5 < run.table["steps_without_room"]


@pytest.mark.parametrize("name", ["book", "cliff", "racing-car"])
@pytest.mark.parametrize("options", ["alpha=0.5,epsilon=0.2", "alpha=1/n,k=2"])
def test_one_hot_linear_q_is_q_learning_step_for_step(name, options):
    tabular = rlplay.Run(name, f"q-learning:{options}", seed=3)
    linear = rlplay.Run(name, f"linear-q:features=one-hot,{options}", seed=3)
    for _ in range(600):
        tabular.step(), linear.step()
        assert linear.last.step == tabular.last.step
    for state, q in tabular.q.items():
        assert linear.q[state] == pytest.approx(q, abs=1e-9)


def slopes(loss, weights, h=1e-6):
    """Of `loss()`, by finite differences in each of the weights."""
    found = []
    for m in range(len(weights)):
        weights[m] += h
        above = loss()
        weights[m] -= 2 * h
        found.append((above - loss()) / (2 * h))
        weights[m] += h
    return np.array(found)


def test_linear_q_steps_down_the_gradient_with_the_target_held_still():
    run = rlplay.Run("book", "linear-q:alpha=0.1", seed=0, noise=0, living_reward=-1)
    linear, s = run.learner.linear, run.s
    linear.w[:6] = [1, -2, 3, 0.5, -1, 2]
    before, target = linear.w.copy(), -1 + 0.9 * run.values["B3"]
    gradient = slopes(lambda: (target - linear.sum(s, 1)) ** 2 / 2, linear.w)
    run.step("east")
    assert linear.w == pytest.approx(before - 0.1 * gradient, abs=1e-7)


def test_reinforce_steps_up_the_gradient_of_ln_pi():
    world = level('exits = "entry"\nmap = """. .\nS 1"""')
    run = rlplay.Run(world, "reinforce:alpha=0.1,features=coordinates+prize", seed=0)
    theta = run.learner.linear.w
    theta[:6] = [0, 0.3, -0.7, 0, 0, 0.2]
    before, gradient = theta.copy(), slopes(lambda: np.log(run.chances(run.s)[1]), theta)
    run.step("east")  # the first surprise is the usual one, so the advantage is 1
    assert theta == pytest.approx(before + 0.1 * gradient, abs=1e-7)


@pytest.mark.parametrize(("agent", "steps"), [("dqn", 10_000), ("reinforce", 20_000)])
def test_within_10_percent_on_19_seeds_of_20(agent, steps):
    runs = [rlplay.Run("book", agent, seed) for seed in range(20)]
    for run in runs:
        run.advance(steps=steps)
    assert sum(run.policy_value >= 0.9 * run.optimal_value for run in runs) >= 19


def test_dqn_learns_towards_its_target_network_and_copies_it_on_time():
    """One action pays 1 for ever. With Q⁻ fixed, Q settles at 1 + γ·Q⁻, and not at 1 / (1 - γ)."""
    world = table([("a", "stay", "a", 1, 1)], gamma=0.9)
    run = rlplay.Run(world, "dqn:alpha=0.003,target_every=600", seed=0)
    target = run.values["a"]
    for _ in range(2):
        run.advance(steps=599)
        (update,) = run.learner.last_updates()
        assert update.future == pytest.approx(target, abs=1e-5)
        assert run.values["a"] == pytest.approx(1 + 0.9 * target, abs=0.02)
        run.step()
        target = run.values["a"]


def test_learning_at_one_cell_changes_others():
    run = rlplay.Run("cliff", "linear-q", seed=0)
    run.step("north")
    assert run.values["K1"] < 0 == sum(run.visits["K1"].values())


def test_divergence_stops_the_run_and_leaves_only_finite_numbers(cli):
    report = cli.json(
        "train", "cliff", "--agent", "linear-q:alpha=3", "--steps", 100_000, "--seed", 0
    )
    assert "lower alpha" in report["diverged"]
    assert report["steps"] < 100_000
    assert None not in report["weights"].values()
    with pytest.raises(rlplay.HaltError, match="diverged"):
        rlplay.Run("teleports", "dqn:alpha=1,target_every=1", 0, gamma=1).advance(steps=20_000)


def test_gradient_descent_ends_at_least_squares_and_high_capacity_overfits():
    fit = Fit(seed=stream(0, "").below(99), capacity=4)
    expected = np.polyval(np.polyfit(fit.x, fit.y, 3), fit.x)
    assert fit.predict(fit.x, fit.weights_after(2000)) == pytest.approx(expected)
    w, fit.steps = fit.weights_after(2), 3
    assert fit.w == pytest.approx(fit.weights_after(2) - 0.5 * slopes(lambda: fit.errors(w)[0], w))
    assert [calculate(e.working) for e in fit.last_step()] == pytest.approx(fit.w, abs=1e-3)
    modest, full = (fit.errors(fit.least_squares(k)) for k in (4, MOST_WEIGHTS))
    assert full[0] < 1e-9 < modest[0]
    assert full[1] > modest[1]


async def test_the_chase_is_played_by_hand_and_features_switch_live():
    async with playing("chase-small") as player:
        assert "Not that way" in await player.press("left")
        text = await player.press("right")
        assert "ate a dot, reward +9" in text
        assert "bias 0→0.09" in text
        await player.press("f down enter escape")
        assert "ghost" not in player.session.weights
        assert player.session.weights["bias"] == pytest.approx(0.09)


async def test_the_screen_shows_a_table_failing_and_a_divergence():
    async with playing("chase-small", "q-learning") as player:
        assert "3 states, 0% twice" in await player.press("right right")
    async with playing("cliff", "linear-q:alpha=3") as player:
        await player.press("+ + + + + + space")
        await player.until(lambda: "Learning diverged" in player.text and "PAUSED" in player.text)


async def test_cells_that_look_alike_light_up():
    async with playing("cliff", "linear-q:features=tiles", size=(140, 40)) as player:
        assert "looks just like A4" in player.text


async def test_curve_fitting_by_its_keys():
    async with playing() as player:
        assert "w1 ← 0 + 0.5·" in await player.press("d .")
        assert "training 0.000" in await player.press("down " * 12 + "e")
        assert "Book grid" in await player.press("n , space space escape")


@pytest.mark.parametrize("name", ["frozen-lake-8x8", "switchback", "tea-stall"])
def test_a_tables_schedule_is_not_handed_to_shared_weights(name):
    assert rlplay.Run(name, "linear-q").options["alpha"] == 0.01
