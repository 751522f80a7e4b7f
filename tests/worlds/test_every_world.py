"""The contract of a world: each registered kind works with every learner, command and screen."""

import re
import warnings
from functools import cache
from itertools import cycle, product
from pathlib import Path

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import rlplay
from rlplay.agents import LEARNERS
from rlplay.cli import COMMANDS
from rlplay.cli import rlplay as commands
from rlplay.core.errors import InputError
from rlplay.core.state import named_arrays
from rlplay.lab.catalogue import built_in_names
from rlplay.lab.session import start
from rlplay.tui.canvas import Canvas
from rlplay.tui.screens.pickers import AgentPicker
from rlplay.tui.theme import make_theme
from rlplay.tui.views import view_names
from tests.helpers import compiled, plain, slow_except
from tests.screen import playing
from tests.serving import Server, needs_ssh

# The first built-in level of each kind.
LEVELS = {rlplay.load(name).blueprint.world_class.kind: name for name in built_in_names()[::-1]}
# One for each kind of picture. tests/tui/test_pictures.py paints every level, with no app.
TOURED = ("book", "racing-car", "broken-toe", "chase-small", "cart-pole", "blackjack")
LOOKS = {
    "q-learning": ((80, 24), ("none", True)),
    "linear-q": ((80, 24), ()),
    "dqn": ((140, 40), ()),
}


@pytest.fixture(params=LEVELS.values(), ids=LEVELS)
def name(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return request.param


@cache
def with_short_episodes(name):
    """Shared by the learners, so that it is solved once."""
    return rlplay.load(name, seed=1, max_steps=30)


def assert_same(one, other):
    unused_rows = {"learner.log.listed": None}  # they hold whatever an earlier step left there
    np.testing.assert_equal(*(named_arrays(run.run_state) | unused_rows for run in (one, other)))


def test_no_option_has_the_name_of_another_flag():
    for command in COMMANDS:
        flags = [flag for part in commands.get_command(None, command).params for flag in part.opts]
        assert len(flags) == len(set(flags)), command


@pytest.mark.parametrize("agent", LEARNERS)
@plain()
def test_a_learner_goes_back_and_is_saved_exactly_or_is_told_what_is_missing(name, agent):
    try:
        run, same = (rlplay.Run(with_short_episodes(name), agent, seed=1) for _ in range(2))
    except InputError as error:
        assert "This world does not offer that" in str(error)
        return
    run.advance(steps=100)
    run.back(30)
    same.advance(steps=70)
    assert_same(run, same)
    run.save("run.rlplay")
    opened = rlplay.open("run.rlplay")
    for each in (run, opened):
        each.advance(steps=40)
    assert_same(run, opened)
    assert np.isfinite(run.evaluate(1)["mean_return"]) and run.report()["steps"] == 110


@pytest.mark.parametrize("agent", ["q-learning", "linear-q"])
@plain()
def test_each_option_can_change_during_a_run(name, agent):
    run = rlplay.Run(name, agent, seed=1)
    # Other moves need a new learner, so a run refuses them.
    for option in (x for x in run.level.shaping if x in run.in_use and x.name != "moves"):
        for value in (option.presets[0], option.presets[-1]):
            run.change(**{option.name: value})
            run.advance(steps=5)
            assert run.options[option.name] == value and run.state
    run.back(run.steps)
    assert run.steps == 0


def test_the_commands_work_or_say_why_not(name, cli):
    level, short = rlplay.load(name), ("--seed", 0, "--episodes", 3, "--max-steps", 40)
    assert level.title in cli.text("list", "levels")
    for agent in (level.suggested_agent, "sarsa", "dqn"):
        assert level.title in cli.text("train", name, "--agent", agent, *short, "--evaluate", 1)
        assert cli.json("train", name, "--agent", agent, *short)["episodes"] == 3
    agents = level.suggested_agent, "random"
    assert len(cli.json("compare", name, *agents, *short, "--seeds", 2)["agents"]) == 2
    if not rlplay.Run(level, "q-learning").compiles:
        with compiled():  # as for a large job
            assert cli.json("compare", name, "q-learning", *short, "--seeds", 2)["agents"]
    if level.has_model:
        assert "Value from the start" in cli.text("solve", name)
    else:
        assert "no model" in cli.refusal("solve", name)
    if not level.world.map_shape:
        assert "is not a grid" in cli.refusal("edit", name)


def test_it_is_a_gymnasium_environment(name):
    env = rlplay.as_gym(name)
    with warnings.catch_warnings(action="ignore"):
        check_env(env, skip_render_check=True)
    env.reset(seed=0)
    assert env.step(0)[0] in env.observation_space


@pytest.mark.parametrize(
    "pair", slow_except([*zip(TOURED, cycle(LOOKS))], product(LEVELS.values(), LOOKS)), ids="-".join
)
async def test_every_view_and_panel_is_drawn(pair):
    name, agent = pair
    async with playing(name, agent, *LOOKS[agent], max_steps=20) as player:
        for key in ("left", "right", "enter", "full_stop"):
            await player.press(key)
            if player.app.screen is not player.app.playground:  # the episode has ended
                await player.press("enter")
        player.session.advance(steps=100)
        for _ in view_names(player.app.playground.scene):
            await player.press("v")
        for keys in ("z z", "2 3 4 5 6 escape", "y i right escape", "b b t f escape", "o escape"):
            for key in keys.split():
                await player.press(key)
        await player.press("full_stop")  # an arrow key may have begun a game of your own
        await player.until(lambda: not player.app.playground.scene.game)
        steps = player.session.steps
        await player.press("comma")
        await player.until(lambda: player.session.steps == steps - 1)


@pytest.mark.parametrize("name", slow_except(TOURED, LEVELS.values()), indirect=True)
async def test_every_screen_opens(name):
    title = rlplay.load(name).title
    async with playing(name, max_steps=20) as player:
        await player.press("space")
        await player.until(lambda: player.session.steps > 0)
        await player.press("space s")
        await player.until(lambda: any(Path().glob("*.rlplay")))
        for keys in ("w", "question_mark right"):
            assert title in await player.press(keys)
            await player.press("escape")
        await player.press("a down escape E")
        await player.press("escape")
        await player.until(lambda: player.app.screen is player.app.playground)
        await player.press("c enter")
        await player.until(lambda: getattr(player.app.screen, "race", None))
        await player.until(lambda: player.app.screen.race.steps > 50)
        for key in ("space", "v", "v", "v", "y", "comma"):
            assert "race" in await player.press(key)


@pytest.mark.parametrize("name", slow_except(TOURED, LEVELS.values()), indirect=True)
def test_each_agent_has_a_preview(name, monkeypatch):
    monkeypatch.setattr("rlplay.tui.screens.pickers.TRIAL_STEPS", 10)
    monkeypatch.setattr("rlplay.tui.screens.pickers.TRIAL_SWEEPS", 1)
    picker = AgentPicker(start(name, None, 1))
    for at in range(len(picker.names)):
        picker.at = at
        picker.paint_page(page := Canvas(56, 23, make_theme()))
        assert str(page).strip() and not page.overflow


@needs_ssh
def test_a_guest_opens_and_plays_each_kind(tmp_path):
    with Server(tmp_path, "cliff", "--open") as server, server.join("ada") as guest:
        guest.expect("step 0")
        for name in LEVELS.values():
            guest.send(f"w{name}\r")
            guest.expect(rf"(?s)^[^\n]*{re.escape(rlplay.load(name).title[:10])}.*(step|sweep) 0")
            guest.send(".")
            guest.expect(r"(step|sweep) 1\b")
        assert "Traceback" not in server.log


@needs_ssh
@pytest.mark.slow
def test_a_guest_plays_it(name, tmp_path):
    with Server(tmp_path, name, "--open") as server, server.join("ada") as guest:
        guest.expect("(step|sweep) 0")
        guest.send(".")
        guest.expect(r"(step|sweep) 1\b")
        assert "Traceback" not in server.log
