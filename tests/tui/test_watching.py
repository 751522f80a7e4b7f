"""The automatic pace, the curve of the greedy policy, and play without exploring."""

import re
from types import SimpleNamespace

import numpy as np
import pytest

import rlplay
from rlplay.experiments.milestones import Milestones
from rlplay.experiments.monitor import Monitor, policy_means
from rlplay.experiments.race import Race
from rlplay.lab.session import start
from rlplay.planning import episode_means
from rlplay.tui import auto_pace
from rlplay.tui.app import RlplayApp
from rlplay.tui.auto_pace import Training
from rlplay.tui.screens.race import RaceScreen
from tests.helpers import level, state_of
from tests.screen import Player, playing
from tests.terminal import RLPLAY, Terminal
from tests.tui.test_pictures import LOOKS, SIZES, painted


class Watcher:
    """Runs the automatic pace on a clock of its own, so that no test waits."""

    def __init__(self, monkeypatch, *session):
        self.now = 1000.0
        monkeypatch.setattr(auto_pace, "time", SimpleNamespace(monotonic=lambda: self.now))
        self.playground = RlplayApp(start(*session)).playground
        self.playground.notice, self.playground.pacer._task = "", True
        self.scene, self.pace = self.playground.scene, self.playground.auto_pace
        self.run, self.speeds = self.scene.session, []
        self.run.wait_for_compiler = True  # no test compiles in the background

    def watch(self, seconds, until=lambda: False):
        end = self.now + seconds
        while self.now < end and not until():
            self.pace.advance(steps := max(1, int(self.pace.speed / 15)))
            self.speeds.append(self.pace.speed)
            self.now += min(steps / self.pace.speed, 1) if steps == 1 else 1 / 15

    def screen(self):
        """At every size and in every look; it returns the large one."""
        return [painted(self.playground, *how) for how in zip(SIZES, LOOKS, strict=False)][1]


@pytest.mark.parametrize("dense", [True, False])
def test_episode_means_match_the_textbook(dense, monkeypatch):
    """Sutton and Barto: 13 steps on the cliff (example 6.6), and a random walk (example 6.2),
    which from the middle of seven places takes 3·3 steps and ends on the right half the time."""
    monkeypatch.setattr(episode_means, "MOST_DENSE_STATES", 1000 * dense)
    assert policy_means(rlplay.load("cliff"), "optimal") == pytest.approx((-13, 13, -13))
    assert policy_means(rlplay.load("random-walk"), "random") == pytest.approx((0.5, 9, 0.5))
    assert policy_means(rlplay.load("maze"), "optimal") == pytest.approx((1, 14, 0.95**13))
    cut_short = policy_means(rlplay.load("cliff", max_steps=5), "optimal")
    assert cut_short == pytest.approx((-5, 5, -5))


def test_the_exact_curve_agrees_with_greedy_episodes():
    run = rlplay.Run("book", "q-learning:epsilon=0.3", seed=3)
    monitor = Monitor(run)
    monitor.advance(150)
    monitor.update(now=True)
    assert monitor.latest.total == pytest.approx(run.evaluate(4000)["mean_return"], abs=0.05)
    run.back(100)
    monitor.update(now=True)
    assert monitor.points[-1].step == 50


def test_a_world_with_no_model_is_measured_by_trial_games():
    run = rlplay.Run("chase-small", seed=1)
    run.advance(2000)
    monitor = Monitor(run)
    while not monitor.latest:
        monitor.update()
    trial = run.evaluate(10)
    assert (monitor.latest.total, monitor.latest.skill) == (trial["mean_return"], trial["win_rate"])


@pytest.mark.parametrize(
    ("name", "agent"), [("book", None), ("cliff", "sarsa"), ("cross", None), ("maze", "dyna-q")]
)
def test_the_pace_changes_no_result(name, agent, monkeypatch):
    watcher = Watcher(monkeypatch, name, agent, 5)
    watcher.watch(22)
    plain = rlplay.Run(name, agent, 5)
    plain.advance(watcher.run.steps)
    assert watcher.run.steps > 500
    assert state_of(watcher.run) == state_of(plain)


@pytest.mark.parametrize("name", ["book", "cliff", "maze", "tea-stall", "racing-car", "teleports"])
def test_ten_steps_in_two_seconds_and_learned_in_thirty(name, monkeypatch):
    watcher = Watcher(monkeypatch, name, None, 2)
    watcher.watch(2)
    assert 9 <= watcher.run.steps <= 12
    assert "Last step" in watcher.screen()
    watcher.watch(28, until=lambda: watcher.scene.trial)
    assert max(watcher.speeds) > 100
    assert watcher.pace.speed <= 5
    assert "Playing without exploring" in (text := watcher.screen())
    assert "optimum" in text
    best = watcher.run.optimal_value
    assert watcher.run.policy_value >= best - 0.1 * abs(best)


def test_the_milestones_of_a_maze_are_told_and_slow_it_down(monkeypatch):
    watcher = Watcher(monkeypatch, "maze", None, 1)
    watcher.watch(30, until=lambda: watcher.pace.milestone_text)
    assert (watcher.run.last.step.r, watcher.run.episodes, watcher.pace.speed) == (1, 1, 2)
    assert "first positive reward, +1" in watcher.screen()
    watcher.watch(60, until=lambda: watcher.scene.trial)
    told = " ".join(text for _, text in watcher.pace.milestones(watcher.run).found)
    assert re.search("first positive reward.*spread back to the start.*best route.* 14 steps", told)


def test_a_better_route_is_told(monkeypatch):
    watcher = Watcher(monkeypatch, "maze", "q-learning:epsilon=0.3", 1)
    watcher.watch(60, until=lambda: "better" in watcher.pace.milestone_text)
    assert re.match(
        r"A better route: 18 steps on average, down from \d{3}", watcher.pace.milestone_text
    )


def test_the_first_reward_is_found_at_its_very_step():
    source = level('exits = "entry"\nmap = "S . . . . . T . G"\n[tiles]\nT = { reward = 2 }')
    run, plain = rlplay.Run(source, seed=4), rlplay.Run(source, seed=4)
    assert Milestones(Monitor(run)).advance(10_000)
    while not plain.steps or plain.last.step.r <= 0:
        plain.step()
    assert run.steps == plain.steps > 6


def test_it_says_when_a_learner_settles_below_the_optimum(monkeypatch):
    watcher = Watcher(monkeypatch, "cliff", "sarsa", 1)
    watcher.watch(60, until=lambda: watcher.scene.trial)
    assert re.search(r"-1[57] in 1[57] steps. The optimum is -13", watcher.screen())
    steps = watcher.run.steps
    watcher.watch(16, until=lambda: watcher.run.steps > steps)
    assert watcher.run.steps > steps


def test_a_trial_follows_the_route_and_does_not_change_the_run(monkeypatch):
    watcher = Watcher(monkeypatch, "cliff", None, 1)
    watcher.watch(30, until=lambda: watcher.scene.trial)
    before, route = state_of(watcher.run), []
    for _ in range(13):
        watcher.pace.advance(1)
        route.append(watcher.run.world.name(watcher.scene.acting.agent_at))
    assert route == [*(f"{column}3" for column in "ABCDEFGHIJKL"), "L4"]
    assert "last episode: return -13.00 in 13 steps" in watcher.screen()
    assert state_of(watcher.run) == before
    watcher.run.step("north")
    assert watcher.scene.trial is None


async def test_plus_and_minus_set_the_speed_and_a_key_returns_to_auto():
    async with playing() as player:
        assert "auto speed" in await player.press("f5 v V")
        assert "8 a second. A makes it automatic" in await player.press("plus")
        assert "2 steps/s" in await player.press("minus minus space")
        assert re.search(r"▶ \d+ steps/s", await player.press("A"))
        assert player.app.playground.pacer.is_auto


@pytest.mark.parametrize("training", [Training(steps=6000), Training(episodes=300)])
async def test_training_first_and_then_playing(training):
    app = RlplayApp(start("cliff", None, 1), running=True, training=training)
    async with app.run_test() as pilot:
        player = Player(app, pilot)
        await player.until(lambda: "Playing without exploring" in player.text)
        run = player.session
        assert training in (Training(steps=run.steps), Training(episodes=run.episodes))
        assert "That is the optimum" in player.text


def test_watch_takes_a_length_to_train_for(cli):
    assert "not both" in cli.refusal("watch", "--steps", 1, "--episodes", 1)
    assert "no episodes" in cli.refusal("watch", "--agent", "q-iteration", "--episodes", 1)
    with Terminal([*RLPLAY, "watch", "maze", "--steps", "777"]) as terminal:
        terminal.expect("Playing without exploring")
        terminal.expect("step 777 ")


async def test_the_level_chooses_the_first_curve_and_a_key_the_next():
    async with playing("maze", size=(140, 40)) as player:
        text = await player.press("full_stop")
        assert "Steps per episode" in text
        assert "optimal average 14" in text
        assert "Error in V" in await player.press("y")
        assert "Return per episode" in await player.press("y")
        race = RaceScreen(player.app, Race("maze", ["q-learning", "dyna-q"], 1))
        await player.app.push_screen(race)
        await player.until(lambda: all(run.episodes > 3 for run in race.race.runs))
        assert "Steps per episode" in player.text
        assert "Error in V" in await player.press("y")


@pytest.mark.parametrize("name", ["book", "cliff", "tea-stall", "chase", "cross"])
@pytest.mark.parametrize("size", [(80, 24), (140, 40)])
async def test_panels_are_numbered_with_no_gap_and_each_digit_zooms(name, size):
    async with playing(name, size=size) as player:
        heads = dict(re.findall(r"╭─ (\d) (\w+)", player.text))
        assert sorted(map(int, heads)) == list(np.arange(len(heads)) + 1)
        for digit, head in heads.items():
            assert re.findall(r"╭─ (\d) (\w+)", await player.press(digit)) == [(digit, head)]
            await player.press("escape")


async def test_options_have_words_and_the_description_can_be_shown():
    async with playing("book") as player:
        text = await player.press("up")
        assert "19+n" not in text
        assert re.search("rate α falling.*bonus k", text)
        assert "b about this world" in text or "No reward" in text
        assert player.session.level.about[:40] in await player.press("b")
        assert "Last step" in await player.press("b")


def test_a_moving_world_is_shown_at_its_natural_speed_before_and_after(monkeypatch):
    watcher = Watcher(monkeypatch, "crawler", None, 1)
    watcher.watch(3)
    assert set(watcher.speeds) == {watcher.run.world.natural_speed}
    watcher.watch(20, until=lambda: watcher.scene.trial)
    assert watcher.scene.trial and watcher.pace.speed == watcher.run.world.natural_speed
    assert watcher.scene.monitor.latest.total > 0.8 * watcher.scene.monitor.optimum.total
