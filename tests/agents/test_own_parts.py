"""A user's planner, strategy, features and class, against the built-in ones."""

import random
import re

import gymnasium
import numpy as np
import pytest

import rlplay
from rlplay.core.errors import InputError
from rlplay.experiments.agent_configs import agent_configs
from rlplay.experiments.batch import batches
from rlplay.experiments.measures import RunLength
from rlplay.experiments.race import Race
from rlplay.experiments.worker_process import WorkerProcess
from rlplay.lab.saving import pack
from rlplay.lab.session import start
from rlplay.lab.user_argument import from_user
from tests.agents.test_own_agent import EXAMPLE, PAGE
from tests.screen import playing

PLANNER = """
def sweep(mdp, v, gamma):
    def q(s, a):
        return sum(p * (r + gamma * v[s2]) for p, s2, r in mdp.outcomes(s, a))
    return {s: max((q(s, a) for a in mdp.actions(s)), default=0) for s in mdp.states}
"""
STRATEGY = """
def choose(actions, q, n, k=1.0):
    return min(actions, key=lambda a: k * n[a])
"""
ONE_HOT = """
def features(state, action):
    return {f"{state} {action}": 1}
"""
GRID_FEATURES = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
TD = """
class Td:
    def __init__(self, gamma, alpha=0.5):
        self.gamma, self.alpha, self.v = gamma, alpha, {}
    def learn(self, state, action, reward, next_state, next_actions):
        old, future = self.v.get(state, 0), self.v.get(next_state, 0) if next_actions else 0
        self.v[state] = old + self.alpha * (reward + self.gamma * future - old)
"""
LINEAR = """
def features(state, action):
    seen = state.observation
    return {"bias": 1, "near": min(seen.distance(seen.after(action), x) for x in seen.dots) / 50}
class Counting:
    def __init__(self):
        self.w = {"bias": 0.0, "near": -1.0}
    def q(self, state, action):
        return sum(self.w[k] * f for k, f in features(state, action).items())
    def act(self, state, actions):
        return max(actions, key=lambda a: self.q(state, a))
    def learn(self, state, action, reward, next_state, next_actions):
        self.w["bias"] += 1
"""
LOG = "B, east, C, -1\nC, east, D, -1\nD, exit, x, 10\nB, east, C, -1\nC, east, D, -1\n"


def from_a_cell(source, name):
    exec(source, names := {"__name__": "__main__"})
    return names[name]


class Keeper:
    def __init__(self):
        self.steps = []

    def act(self, state, actions):
        return random.choice(actions)

    def learn(self, state, action, reward, next_state, next_actions):
        self.steps.append((state.observation, action, reward, next_state.observation))


def kept(level, steps=60):
    run = rlplay.Run(level, Keeper, seed=1)
    run.step(run.world.actions(run.s)[0])
    run.advance(steps=steps)
    return run.learner.agent.steps


def test_a_grid_is_observed_as_row_and_column():
    assert kept("cliff")[0] == ((3, 0), "north", -1, (2, 0))


def test_kept_observations_of_the_chase_tell_each_step():
    steps = kept("chase-small", 300)
    for before, action, reward, after in steps:
        assert after.player == before.after(action) and after.player not in before.walls
        assert before.distance(before.player, after.player) == 1
        assert before.dots - after.dots == before.dots & {after.player}
        assert (reward < -400) == any(g == (after.player, 0) for g in after.ghosts)
    assert any(before.dots != after.dots for before, _, _, after in steps)


def test_kept_pictures_of_bricks_tell_each_step():
    for before, _, reward, after in kept("bricks"):
        assert before.shape == (4, 10, 10) and before[3].sum() - after[3].sum() == reward
        assert np.array_equal(before[1], after[2])  # the trail is where the ball was


@pytest.mark.parametrize("name", ["CartPole-v1", "Blackjack-v1", "FrozenLake-v1"])
def test_gymnasium_gives_its_own_observation(name):
    space = gymnasium.make(name).observation_space
    assert all(step[0] in space and step[3] in space for step in kept(f"gym:{name}", 20))


@pytest.mark.parametrize("level", ["book", "cliff", "racing-car", "gym:FrozenLake-v1"])
def test_a_planner_makes_the_sweeps_of_value_iteration(write, level):
    mine = rlplay.solve(level, write(PLANNER, "a.py"), sweeps=7)
    assert mine.v == pytest.approx(rlplay.solve(level, sweeps=7).v)


def test_solve_sweeps_a_planner_until_it_settles(cli, write):
    found = cli.json("solve", "cliff", "--method", write(PLANNER, "a.py"))
    assert found["start_value"] == -13
    assert rlplay.solve("cliff", from_a_cell(PLANNER, "sweep")).start_value == -13
    assert "-13" in rlplay.solve("cliff", from_a_cell(PLANNER, "sweep"))._repr_html_()


def test_a_strategy_chooses_and_q_learning_learns(write):
    run = rlplay.Run("book", write(STRATEGY, "a.py") + ":k=2", seed=0, alpha=0.5)
    run.advance(steps=200)
    assert all(max(n.values()) - min(n.values()) <= 1 for n in run.visits.values() if n)
    assert run.options["k"] == 2 and any(run.values.values())


def test_one_hot_features_learn_what_a_table_does(write):
    agents = write(ONE_HOT, "a.py"), "q-learning"
    mine, table = (rlplay.Run("cliff", x, seed=3, alpha=0.5, epsilon=0.2) for x in agents)
    for run in (mine, table):
        run.advance(steps=400)
        run.change(alpha=0.25)
        run.advance(steps=130)
        run.back(30)
    assert mine.weights["A4 north"] == pytest.approx(table.q["A4"]["north"])
    assert dict(mine.values) == pytest.approx(dict(table.values))


def test_an_agent_with_no_act_learns_the_values_of_a_policy(write):
    agents = write(TD, "a.py"), "td"
    mine, td = (rlplay.Run("book", x, seed=3, alpha=0.1, policy="optimal") for x in agents)
    for run in (mine, td):
        run.advance(steps=100)
        run.change(policy="random")
        run.advance(steps=100)
    assert dict(mine.values) == pytest.approx(dict(td.values))


@pytest.mark.parametrize(("source", "agent"), [(EXAMPLE, "q-learning"), (TD, "td")], ids=[0, 1])
def test_learn_takes_their_agent(cli, write, source, agent):
    args = "learn", write(LOG, "log.txt"), "--alpha", 0.25, "--initial", "D=8", "--explain"
    mine, built_in = (cli.json(*args, "--agent", x) for x in (write(source, "a.py"), agent))
    assert mine["values"] == pytest.approx(built_in["values"])
    assert [x["result"] for x in mine["updates"]] == [x["result"] for x in built_in["updates"]]


def test_a_class_gives_what_its_file_gives_and_leaves_random_alone(write):
    state = random.getstate()
    agents = from_a_cell(EXAMPLE, "MyAgent"), write(EXAMPLE, "a.py")
    runs = [rlplay.Run("book", agent, seed=2, alpha=0.3) for agent in agents]
    for run in runs:
        run.advance(steps=300)
        run.back(20)
    assert runs[0].q == runs[1].q and random.getstate() == state


def test_a_class_is_compared_raced_and_sent_to_a_worker():
    kind = from_a_cell(EXAMPLE, "MyAgent")
    found = rlplay.compare("cliff", [kind, "sarsa"], seeds=1, episodes=3, seed=0, alpha=0.2)
    assert [run.agent for run in Race("cliff", [kind, "sarsa"]).runs] == ["MyAgent", "sarsa"]
    configs = agent_configs(rlplay.load("cliff"), [kind], {"alpha": 0.2}, {})
    batch, worker, runs = (
        next(batches(configs, range(1), RunLength(3, False), False)),
        WorkerProcess(),
        [],
    )
    try:
        worker.work(batch, runs.append)
    finally:
        worker.stop()
    assert runs[0]["return"].tolist() == found.agents[0].mean.tolist()


def test_an_error_in_act_loses_no_step():
    class Tired(Keeper):
        def act(self, state, actions):
            return actions[0] if len(self.steps) < 77 else 1 / 0

    run = rlplay.Run("cliff", Tired)
    with pytest.raises(InputError, match=r"Tired, line \d+, in act: ZeroDivisionError"):
        run.advance(steps=500)
    assert run.steps == 77


@pytest.mark.parametrize(
    ("command", "source", "message"),
    [
        ("solve", PLANNER.replace("gamma * v", "g * v"), "a.py, line 4"),
        ("solve", PLANNER.replace("return {", "v = {"), "sweep returned nothing"),
        ("solve", PLANNER.replace("in mdp.states", "in mdp.states[1:]"), "gave A1 no value"),
        ("solve", STRATEGY, "is no planner"),
        ("train", PLANNER, "plans and does not learn"),
        ("train", STRATEGY.replace("k * n[a]", "k / n[a]"), "a.py, line 3, in <lambda>"),
        ("train", STRATEGY.replace("return ", ""), "choose returned nothing"),
        ("train", ONE_HOT.replace(": 1}", ": 1 / 0}"), "a.py, line 3, in features"),
        ("train", ONE_HOT.replace(": 1}", "}"), "Return a dict"),
        ("train", ONE_HOT.replace(": 1}", ": float('nan')}"), "not a finite number"),
    ],
    ids=range(10),
)
def test_faults_are_told_plainly(cli, write, command, source, message):
    flag = "--method" if command == "solve" else "--agent"
    assert message in cli.refusal(command, "book", flag, write(source, "a.py"))


def test_only_the_users_argument_loads_a_planner_and_it_is_not_saved(write):
    file = write(PLANNER, "a.py")
    with pytest.raises(InputError, match="runs no code"):
        start("book", file, 0)
    with pytest.raises(InputError, match="holds no code"):
        pack(start("book", from_user(file), 0))


async def test_a_planner_is_shown_mended_and_taken_back(write):
    async with playing(agent=write(PLANNER.replace("gamma * v", "g * v"), "a.py")) as player:
        await player.press(".")
        await player.until(lambda: "a.py, line 4" in player.text)
        write(PLANNER, "a.py")
        await player.press("u")
        await player.until(lambda: "a.py, line 4" not in player.text)
        await player.press(".")
        await player.until(lambda: "the max of these" in player.text)
        await player.press(",")
        await player.until(lambda: player.session.steps == 0)


@pytest.mark.parametrize(
    ("level", "source", "name"),
    [("book", GRID_FEATURES, "north, by"), ("chase-small", LINEAR, "near")],
    ids=[0, 1],
)
async def test_the_features_panel_shows_their_names(write, level, source, name):
    async with playing(level, agent=write(source, "a.py")) as player:
        await player.press(".")
        await player.until(lambda: player.session.steps == 1 and name in player.text)
        await player.press("v v v v v")
        assert name in player.text
