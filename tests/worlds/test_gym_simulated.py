"""Gymnasium environments with no model."""

import itertools
import json
import threading
import zipfile

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

import rlplay
from rlplay.core.state import named_arrays
from rlplay.course.lessons.lesson import find_lesson
from rlplay.lab.recent import RecentRuns
from rlplay.tui.screens.ending import move_by_hand
from tests.screen import playing

RUNS = [
    ("gym:CartPole-v1", "dqn"),
    ("gym:CartPole-v1", "q-learning"),
    ("gym:MountainCar-v0", None),
    ("gym:Acrobot-v1", None),
    ("gym:Blackjack-v1:natural=true", "sarsa"),
    ("gym:Taxi-v4:fickle_passenger=true", "q-learning"),
]


class Walk(gymnasium.Env):
    """It pays its action, and stops itself after three steps, in no terminal state."""

    def __init__(self, observations=None, actions=None):
        self.observation_space = observations or spaces.Discrete(1, start=7)
        self.action_space = actions or spaces.Discrete(2, start=5)

    def reset(self, *, seed=None, options=None):
        self.observation_space.seed(seed)
        self.age = 0
        return self.observation_space.sample(), {}

    def step(self, action):
        assert action in self.action_space
        self.age += 1
        return self.observation_space.sample(), np.sum(action), False, self.age == 3, {}


def state_of(run):
    return {name: array.tobytes() for name, array in named_arrays(run.run_state).items()}


def trained(level, agent=None, steps=60, **options):
    run = rlplay.Run(level, agent, seed=1, **options)
    run.advance(steps)
    return run


@pytest.mark.parametrize("name", ["CartPole-v1", "MountainCar-v0", "Acrobot-v1"])
def test_its_steps_are_the_environments(name):
    run, env = rlplay.Run(f"gym:{name}", seed=1), gymnasium.make(name)
    assert run.options["max_steps"] == env.spec.max_episode_steps
    env.reset(seed=run.world.dynamics.episode.seed)
    for a in (0, 1, 1, 0, 1):
        run.step(str(a))
        observation, reward, *_ = env.step(a)
        assert (run.world.picture(run.s).numbers, run.last.step.r) == (observation.tolist(), reward)


@pytest.mark.parametrize(("level", "agent"), RUNS)
def test_going_back_saving_and_trials_change_nothing(level, agent, tmp_path):
    run, straight = trained(level, agent, 25, max_steps=20), trained(level, agent, max_steps=20)
    run.evaluate(2)
    run.advance(20)
    run.back(12)
    run.change(max_steps=30)
    run.change(max_steps=20)
    run.save(tmp_path / "run.rlplay")
    for continued in (run, rlplay.open(tmp_path / "run.rlplay")):
        continued.advance(27)
        assert continued.curve.returns.tolist() == straight.curve.returns.tolist()
        assert continued.state == straight.state
    assert state_of(run) == state_of(continued)


def test_a_table_is_carried_over_to_other_bins():
    run = trained("gym:CartPole-v1", "q-learning", bins=2)
    before = run.values[run.state]
    run.change(bins=6)
    assert (len(run.values), run.values[run.state]) == (6**4, before)
    with pytest.raises(rlplay.InputError, match="17"):
        run.change(bins=18)


def test_a_table_learns_blackjack():
    run = trained("gym:Blackjack-v1", steps=6000)
    assert (run.policy["20,10,0"], run.policy["21,10,1"]) == (["0"], ["0"])  # it sticks


@pytest.mark.parametrize(
    "level",
    [
        "gym:CartPole-v1",
        "gym:MountainCar-v0",
        "gym:Blackjack-v1",
        Walk(spaces.Box(0, 255, (8, 8, 3), np.uint8)),
        gymnasium.wrappers.NormalizeObservation(gymnasium.make("Acrobot-v1")),
    ],
    ids=str,
)
async def test_it_is_played_in_the_app(level):
    async with playing(level, max_steps=3) as player:
        for key in ("full_stop", "full_stop", "v", "comma"):
            await player.press(key)
        run = player.app.playground.scene.run
        assert run.steps == (2 if run.level.why_not_back else 1)
        assert ("does not repeat" in player.text) == bool(run.level.why_not_back)
        ending = next(filter(None, (move_by_hand(run, 0) for _ in range(3))))
        assert (ending.step, run.episodes > 0) == (run.last.step, True)


def test_truncation_is_not_termination_and_actions_keep_their_numbers():
    run = rlplay.Run(Walk(), "q-learning", seed=1, alpha=1, gamma=0.5)
    for _ in range(3):
        run.step("6")
    assert (run.episodes, run.last.step.done) == (1, False)
    assert run.q["7"] == {"5": 0, "6": 6 + 3 + 1.5}


def test_max_steps_takes_the_place_of_the_time_limit():
    run = trained("gym:MountainCar-v0", "dqn", 210, max_steps=205)
    assert (run.episodes, run.curve.returns[0]) == (1, -205)


@pytest.mark.parametrize(
    ("space", "agent"),
    [
        (spaces.MultiDiscrete([2, 3], start=[1, -1]), "q-learning"),
        (spaces.Dict(a=spaces.Discrete(2), b=spaces.MultiBinary(2)), "linear-q"),
        (spaces.Box(-np.inf, np.inf, (3,)), None),
        (spaces.Box(0, 255, (8, 8, 3), np.uint8), None),
        (spaces.Box(0, 1, (9,)), "random"),
        (spaces.Tuple([spaces.Discrete(2), spaces.Box(0, 1, (2,))]), None),
    ],
)
def test_any_space_of_numbers_runs(space, agent):
    assert trained(Walk(space, spaces.MultiDiscrete([2, 2])), agent, 9).episodes == 3


def locked():
    env = Walk()
    env.lock = threading.Lock()
    return env


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("gym:Pendulum-v1", "continuous actions"),
        ("gym:CartPole-v1:wheels=3", "unexpected keyword argument 'wheels'"),
        ("gym:FrozenLake-v1:map_name=/etc/passwd", "Cannot read"),
        ("gym:GymV26Environment-v0:env_id=os:X-v0", "Cannot read"),
        ("gym:FrozenLake-v1:map_name=4x4,map_name=8x8", "once"),
        (Walk(spaces.Box(0, 1, (84, 84))), "the limit is 2,500"),
        (Walk(spaces.Sequence(spaces.Discrete(2))), "not a fixed number"),
        (Walk(actions=spaces.Discrete(257)), "limit of 256"),
        (locked(), "cannot be copied"),
    ],
)
def test_refusals(source, message):
    with pytest.raises(rlplay.InputError, match=message):
        rlplay.load(source)


def test_arguments_and_wrappers_count():
    firm = gymnasium.make("FrozenLake-v1", is_slippery=False)
    for level in (
        "gym:FrozenLake-v1:is_slippery=false",
        "gym:FrozenLake-v1:desc=[SFFF,FFFG,HHHH],is_slippery=False,reward_schedule=(0.81,0,0)",
        rlplay.load("gym:FrozenLake-v1", is_slippery=False, gamma=0.9),
        firm,
    ):
        assert rlplay.solve(level).start_value == pytest.approx(0.9**5)  # six moves
    doubled = gymnasium.wrappers.TransformReward(gymnasium.make("CartPole-v1"), lambda r: 2 * r)
    limited = gymnasium.wrappers.TimeLimit(doubled, 5)
    assert trained(limited, steps=10).curve.returns.tolist() == [10, 10]
    found = rlplay.compare(limited, "dqn", seeds=2, episodes=2, workers=2)
    assert found.agents[0].mean.tolist() == [10, 10]


def test_arguments_from_python_are_saved(tmp_path):
    level = rlplay.load("gym:FrozenLake-v1", desc=["SF", "HG"], success_rate=0.5)
    trained(level).save(tmp_path / "run.rlplay")
    assert rlplay.solve(rlplay.open(tmp_path / "run.rlplay").level).v.tolist() == (
        rlplay.solve(level).v.tolist()
    )


@pytest.mark.parametrize(
    ("level", "why"),
    [
        (Walk, "as an object"),
        (lambda: "gym:json:Taxi-v4", "may not import"),
        (lambda: rlplay.load("gym:FrozenLake-v1", desc=np.array([["S", "G"]])), "an argument"),
    ],
)
def test_a_run_that_cannot_be_saved_says_why(level, why, tmp_path):
    run = trained(level())
    with pytest.raises(rlplay.InputError, match=why):
        run.save(tmp_path / "run.rlplay")
    assert why in RecentRuns().keep_at_exit(run)
    run.back()
    assert run.steps == 59


def test_an_environment_that_does_not_repeat_only_goes_forwards():
    count = itertools.count()
    run = trained(gymnasium.wrappers.TransformReward(Walk(), lambda r: next(count)), steps=4)
    with pytest.raises(rlplay.InputError, match="cannot step back or be saved"):
        run.back()
    run.change(gamma=0.5)
    run.evaluate(1)
    run.advance(2)
    assert (run.steps, run.episodes) == (6, 2)


def test_an_environment_that_fails_stops_the_run():
    rewards = itertools.chain([0] * 1005, [np.nan], itertools.repeat(0))  # loading takes 1,000
    run = rlplay.Run(gymnasium.wrappers.TransformReward(Walk(), lambda r: next(rewards)))
    for _ in range(2):
        with pytest.raises(rlplay.HaltError, match="Walk failed: its reward"):
            run.advance(10)


def test_a_file_cannot_import_a_module(tmp_path, monkeypatch):
    (tmp_path / "my_envs.py").write_text("raise SystemExit('imported')")
    monkeypatch.syspath_prepend(tmp_path)
    trained("gym:Taxi-v4").save(path := tmp_path / "run.rlplay")
    with zipfile.ZipFile(path) as archive:
        manifest = json.loads(archive.read("run.json"))
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("run.json", json.dumps(manifest | {"level_name": "gym:my_envs:Taxi-v4"}))
    with pytest.raises(rlplay.InputError, match="cannot import 'my_envs'"):
        rlplay.open(path)
    (tmp_path / "lesson.toml").write_text(
        'title = "A"\n[[page]]\nlevel = "gym:my_envs:Taxi-v4"\nsay = "B"'
    )
    with pytest.raises(rlplay.InputError, match="cannot import 'my_envs'"):
        find_lesson(str(tmp_path / "lesson.toml"))
    with pytest.raises(SystemExit, match="imported"):
        rlplay.load("gym:my_envs:Taxi-v4")
