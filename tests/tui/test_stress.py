"""Random input on every screen. For a longer run, set RLPLAY_MONKEY_SEEDS=1-50."""

import math
import os
import random
from contextlib import suppress
from functools import partial
from pathlib import Path

import pytest
from textual.geometry import Size

from rlplay.agents import LEARNERS
from rlplay.core.errors import InputError
from rlplay.course.challenges.built_in import CHALLENGES
from rlplay.course.challenges.challenge import find_challenge
from rlplay.course.lessons.lesson import LessonProgress, built_in_lessons
from rlplay.course.student import Student
from rlplay.editor.draft import draft_of
from rlplay.lab.catalogue import built_in_names, load
from rlplay.lab.session import start
from rlplay.lab.user_argument import from_user
from rlplay.planning.planners import PLANNERS
from rlplay.serve.config import ServerConfig
from rlplay.serve.invitation import Invitation
from rlplay.serve.lecture import Lecture
from rlplay.serve.polls import Polls
from rlplay.serve.presenter import PresenterApp
from rlplay.serve.record import ClassRecord
from rlplay.tui.app import RlplayApp
from rlplay.tui.theme import make_theme
from rlplay.tui.views import view_names
from tests.helpers import slow_except
from tests.monkey import frame_problem, key, monkey_for
from tests.odd_levels import ODD_LEVELS, OWN_AGENT

FIRST, _, LAST = os.environ.get("RLPLAY_MONKEY_SEEDS", "0").partition("-")
SEEDS = range(int(FIRST), int(LAST or FIRST) + 1)
THEMES = [("true", False), ("16", False), ("none", False), ("256", True), ("none", True)]
OTHERS = ["gym:Taxi-v4", "gym:CartPole-v1", *(f"{name}.toml" for name in ODD_LEVELS)]
LEVELS = [*built_in_names(), *OTHERS]
KINDS = {load(name).blueprint.world_class.kind: name for name in built_in_names()[::-1]}
AGENTS = [*LEARNERS, *PLANNERS, "mine.py"]
# The keys that lead from the playground to each screen.
ROUTES = {
    "Playground": "",
    "Menu": "m",
    "Options": "o",
    "FeaturesScreen": "f",
    "WorldPicker": "w",
    "AgentPicker": "a",
    "Help": "question_mark",
    "Confirm": "R",
    "RivalPicker": "c",
    "RaceScreen": "c enter",
    "Fitting": "d",
    "LessonList": "L",
    "LessonScreen": "L enter",
    "ChallengeList": "C",
    "ChallengeScreen": "C enter",
    "Quiz": "P",
    "RoundResult": "P" + " tab" * 10,
    "Editor": "E",
    "Prompt": "E t",
    "LevelOptions": "E o",
    "Listing": "E c",
    "KeptChooser": "E m escape E r",
}
pytestmark = [
    pytest.mark.filterwarnings("error::pytest.PytestUnhandledThreadExceptionWarning"),
    pytest.mark.parametrize("seed", SEEDS),
]


@pytest.fixture(autouse=True)
def isolated(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr("rlplay.core.compiling.NUMBA_LOAD_SECONDS", math.inf)  # compile nothing
    monkeypatch.setattr("rlplay.lab.engine.compile_in_background", lambda *job: None)
    monkeypatch.setattr("rlplay.tui.screens.lesson.LATE_ENTER_SECONDS", 0)
    Path("mine.py").write_text(OWN_AGENT)
    for name, text in ODD_LEVELS.items():
        Path(f"{name}.toml").write_text(text, "utf-8")


def monkey_on(session, name, seed, **student):
    theme = make_theme(*random.Random(f"{name} {seed}").choice(THEMES))
    return monkey_for(
        RlplayApp(session, theme, student=Student(seed=seed, **student)), f"{name} {seed}"
    )


def frames(seed, few):
    """Seed 0 is the one that always runs."""
    return few * 4 if seed else few


def first_that_starts(pairs, seed):
    """Not every agent can take on every world."""
    for level, agent in pairs:
        try:
            return start(level, from_user(agent), seed)
        except InputError:
            continue
    raise AssertionError("none starts")


def shuffled(names, seed):
    return random.Random(seed).sample(names, len(names))


@pytest.mark.parametrize("screen", ROUTES)
async def test_every_screen(screen, seed):
    async with monkey_on(start("book", "linear-q", seed), screen, seed) as monkey:
        if screen == "KeptChooser":  # it needs work from an earlier session
            await monkey.press("E space")
            monkey.app.keep_work()
        for _ in range(frames(seed, 2)):
            await monkey.close_all_screens()
            monkey.app.playground.switch_to(start("book", "linear-q", seed))
            await monkey.press(ROUTES[screen])
            assert monkey.where == screen
            await monkey.act_at_random(8)


async def work_out(session, name, seed):
    async with monkey_on(session, name, seed) as monkey:
        with suppress(InputError):  # it may diverge
            session.advance(monkey.rng.choice([0, 2, 30, 300]))
        for screen in ["Playground", *monkey.rng.sample(list(ROUTES), 4 * bool(seed))]:
            await monkey.press(ROUTES[screen])
            await monkey.act_at_random(frames(seed, 3))
            await monkey.close_all_screens()
            monkey.app.playground.switch_to(session)
        for _ in range(frames(seed, 3)):  # its keys would soon open another screen
            await monkey.act_at_random(1)
            if monkey.where not in ("Playground", "Options", "FeaturesScreen"):
                await monkey.close_all_screens()


@pytest.mark.parametrize("level", KINDS.values())
async def test_every_view_on_the_smallest_terminal(level, seed):
    """With the level's own learner. ASCII spells symbols out, so its text is the widest."""
    session = start(level, None, seed)
    async with monkey_for(RlplayApp(session, make_theme("none", True)), seed) as monkey:
        session.advance(30)
        for _ in view_names(monkey.app.playground.scene):
            await monkey.press("v")
        await monkey.press("i right")


@pytest.mark.parametrize("level", LEVELS if LAST else [*KINDS.values(), *OTHERS])
async def test_every_world(level, seed):
    agents = shuffled(AGENTS, f"{level} {seed}")
    await work_out(first_that_starts(((level, agent) for agent in agents), seed), level, seed)


@pytest.mark.parametrize("agent", AGENTS if LAST else slow_except(AGENTS[::2], AGENTS))
async def test_every_agent(agent, seed):
    levels = shuffled(LEVELS, f"{agent} {seed}")
    await work_out(first_that_starts(((level, agent) for level in levels), seed), agent, seed)


async def test_lessons_to_their_end(seed):
    for lesson in shuffled(built_in_lessons(), seed)[: 6 if seed else 2]:
        async with monkey_on(start("book", None, seed), lesson.name, seed, lesson=lesson) as monkey:
            while not monkey.app.student.progress.recall(LessonProgress, lesson.name).finished:
                if monkey.where != "LessonScreen":
                    await monkey.close_all_screens()
                    await monkey.press("L enter")
                screen = monkey.app.screen
                await monkey.press("a" if screen.asking and not screen.more_to_read else "enter")
                if screen.stage.pacer.running:
                    await monkey.press("enter")
                    await monkey.until(
                        lambda pacer=screen.stage.pacer, player=screen.player: (
                            not (pacer.running and (player.backlog or player.to_do))
                        )
                    )
                if monkey.rng.random() < 0.2:
                    await monkey.act_at_random(1)


async def test_challenges_to_their_result(seed):
    odd = [f"{name}.toml" for name in ODD_LEVELS if name not in ("sixty-by-forty", "moving-walls")]
    names = [*shuffled([spec.name for spec in CHALLENGES], seed)[:1], *shuffled(odd, seed)[:2]]
    for name in names:
        async with monkey_on(
            start("book", None, seed), name, seed, challenge=find_challenge(name)
        ) as monkey:
            await monkey.press("C enter")
            game = monkey.app.screen.game
            while not getattr(monkey.app.screen, "outcome", None):
                if getattr(monkey.app.screen, "game", None) is not game:
                    await monkey.close_all_screens()
                    await monkey.press("C enter")
                    game = monkey.app.screen.game
                moves = monkey.rng.choices(["up", "right", "down", "left", "enter"], k=40)
                await monkey.send([key(name) for name in moves])
                if game.over:
                    await monkey.until(lambda: monkey.app.screen.outcome)
                else:
                    await monkey.act_at_random(1)
            await monkey.press("down v v")
            await monkey.act_at_random(frames(seed, 6))


async def test_editing_in_the_middle_of_a_run(seed):
    grids = [name for name in LEVELS if draft_of(load(name))]
    for level in shuffled(grids, seed)[: frames(seed, 2)]:
        agents = shuffled(AGENTS, f"{level} {seed}")
        session = first_that_starts(((level, agent) for agent in agents), seed)
        async with monkey_on(session, level, seed) as monkey:
            await monkey.press("full_stop full_stop E 4 equals_sign 7 enter space escape")
            assert monkey.app.playground.scene.session is not session or monkey.where == "Confirm"
            for _ in range(3):
                await monkey.close_all_screens()
                await monkey.press("full_stop full_stop E")
                await monkey.act_at_random(frames(seed, 3))
                await monkey.press("escape escape escape y full_stop comma")


async def test_a_lecture_whose_followers_have_other_terminals(seed):
    lecture = Lecture(Polls(ClassRecord(None)))
    config = ServerConfig(partial(start, "book", None, seed), 4, 150, 60)
    app = PresenterApp(config, make_theme(), Invitation("127.0.0.1", 22, None, ""), lecture)
    app.names = ["ada"]
    async with monkey_for(app, seed) as monkey:
        for keys in ("", "c enter", "L enter", "P", "C enter", "d", "E", "w", "o", "g"):
            await monkey.close_all_screens()
            await monkey.press(keys)
            for _ in range(frames(seed, 2)):
                await monkey.press(monkey.rng.choice(["exclamation_mark", ""]))
                await monkey.act_at_random(1)
                size = Size(*monkey.rng.choice([(80, 24), (97, 31), (150, 44)]))
                frame = app.frame_for(size, make_theme("16", monkey.rng.random() < 0.3))
                assert not frame_problem(frame), f"{frame}\nafter {monkey.recent}"
