"""Every panel of every world, in every view, on every kind of terminal."""

import itertools
import re

import pytest

from rlplay.agents import LEARNERS
from rlplay.lab.catalogue import built_in_names, load
from rlplay.lab.session import start
from rlplay.planning.planners import PLANNERS
from rlplay.tui.app import RlplayApp
from rlplay.tui.canvas import Canvas
from rlplay.tui.layout import PANEL_ORDER
from rlplay.tui.theme import make_theme
from rlplay.tui.views import view_names
from tests.helpers import level

SIZES = ((80, 24), (140, 40), (110, 32), (97, 29), (220, 60))
LOOKS = (("true", False), ("16", True), ("none", False), ("256", False))


def painted(playground, size, theme):
    canvas = Canvas(*size, make_theme(*theme))
    playground.paint(canvas)
    text = str(canvas)
    assert not canvas.overflow, text
    assert not re.search(r"-0\.0+(?!\d)|nan", text), text
    assert not theme[1] or (text.isascii() and not re.search(r"(?<!New here)\?(?! help)", text)), (
        text
    )
    return text


def tour(session):
    playground = RlplayApp(session).playground
    scene, terminals = playground.scene, zip(itertools.cycle(SIZES), itertools.cycle(LOOKS))
    for steps in (0, 1, 60):
        session.advance(steps)
        playground.notice = ""
        for view in view_names(scene):
            scene.view = view
            painted(playground, *next(terminals))
        scene.revealed = True
    scene.cursor = scene.focus if scene.world.has_model else None
    for panel in (None, *PANEL_ORDER):
        playground.action_zoom(panel) if panel else None
        painted(playground, *next(terminals))
        scene.zoom = None


@pytest.mark.parametrize(
    "name", [*built_in_names(), "gym:Taxi-v4", "gym:CliffWalking-v1", "gym:FrozenLake8x8-v1"]
)
@pytest.mark.parametrize("agent", [None, "double-q", "value-iteration"])
def test_every_world(name, agent):
    tour(start(name, "dqn" if agent in PLANNERS and not load(name).has_model else agent, 1))


@pytest.mark.parametrize("name", ["book", "river-swim", "tea-stall"])
@pytest.mark.parametrize("agent", [*LEARNERS, *PLANNERS, "ucb", "softmax"])
def test_every_agent(name, agent):
    tour(start(name, agent, 1))


@pytest.mark.parametrize(
    ("columns", "rows"), [(2, 1), (1, 9), (1000, 1), (1, 1000), (19, 7), (30, 30), (300, 200)]
)
def test_any_shape_keeps_the_agent_in_sight(columns, rows):
    cells = ["."] * (columns * rows)
    cells[0], cells[-1] = "10", "S"
    text = "\n".join(" ".join(cells[y * columns : (y + 1) * columns]) for y in range(rows))
    session = start(level(text), None, 1)
    for size in SIZES:
        assert "@" in painted(RlplayApp(session).playground, size, ("none", True))
    tour(session)


def test_long_and_wide_names_fit():
    rows = [
        [f"状态{'x' * 40}{s}", f"行动{'y' * 40}{a}", f"状态{'x' * 40}{(s + a) % 30}", 1, 1e9]
        for s in range(30)
        for a in range(15)
    ]
    world = level(
        f'title = "{"长" * 99}"\nkind = "table"\nstart = "{rows[0][0]}"\ntransitions = {rows}'
    )
    playground = RlplayApp(start(world, "dyna-q", 1)).playground
    playground.scene.session.advance(20)
    for size, view in itertools.product(SIZES, view_names(playground.scene)):
        playground.scene.view = view
        assert "长长" in painted(playground, size, LOOKS[0])
