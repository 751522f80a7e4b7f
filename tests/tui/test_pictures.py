"""Every panel of every world, in every view, on every kind of terminal."""

import itertools
import re

import numpy as np
import pytest

from rlplay.agents import LEARNERS
from rlplay.lab.catalogue import built_in_names, load
from rlplay.lab.session import start
from rlplay.planning.planners import PLANNERS
from rlplay.tui.app import RlplayApp
from rlplay.tui.canvas import Canvas
from rlplay.tui.layout import PANEL_ORDER
from rlplay.tui.panels.world import paint_world
from rlplay.tui.scene import Scene
from rlplay.tui.theme import make_theme
from rlplay.tui.views import view_names
from tests.helpers import level, slow_except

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


WORLDS = [*built_in_names(), "gym:Taxi-v4", "gym:CliffWalking-v1", "gym:FrozenLake8x8-v1"]
ONE_OF_EACH_KIND = {load(x).blueprint.world_class.kind: x for x in built_in_names()[::-1]}.values()


@pytest.mark.parametrize("name", WORLDS)
def test_every_world(name):
    tour(start(name, None, 1))


@pytest.mark.parametrize("name", slow_except([*ONE_OF_EACH_KIND, "gym:Taxi-v4"], WORLDS))
@pytest.mark.parametrize("agent", ["double-q", "value-iteration"])
def test_every_world_with_other_views(name, agent):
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


def world_text(scene, size=(100, 25), theme=LOOKS[0]):
    canvas = Canvas(*size, make_theme(*theme))
    paint_world(canvas, scene)
    assert not canvas.overflow
    return str(canvas)


def trained(name, steps):
    session = start(name, None, 1)
    session.advance(steps)
    return session


@pytest.mark.parametrize("theme", LOOKS)
@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("cliff", ["cliff", "-100", "goal"]),
        ("frozen-lake", ["hole", "goal +1", "ice"]),
        ("windy", ["goal", " wind "]),
        ("teleports", ["jump to B5", "jump to D3"]),
        ("gym:Taxi-v4", ["taxi", "passenger", "destination"]),
    ],
)
def test_terrain_is_named(name, words, theme):
    text = world_text(Scene(start(name, None, 1), view="values"), (120, 34), theme)
    assert [word for word in words if word not in text] == []


@pytest.mark.parametrize("light", [False, True])
@pytest.mark.parametrize("depth", ["true", "256"])
def test_no_terrain_has_the_colour_of_a_value(depth, light):
    theme = make_theme(depth, light=light)
    terrain = {theme.paints[name] for name in ("goal", "hole", "edge", "cliff", "mud", "wall")}
    assert not terrain & {*theme.positive, *theme.negative}


def test_a_zoomed_cliff_shows_four_q_values_in_each_cell():
    playground = RlplayApp(trained("cliff", 3000)).playground
    playground.action_zoom("world")
    text = painted(playground, (100, 28), LOOKS[0])
    assert [len(re.findall(rf"{arrow}[ ☻]+-\d", text)) for arrow in "↑→↓←"] == [37] * 4
    playground.scene.view = "q"
    assert "z shows" not in painted(playground, (80, 24), LOOKS[0])


def test_the_route_is_a_line():
    text = world_text(Scene(trained("cliff", 20_000), view="policy", present=False))
    assert len(re.findall("─→─", text)) == 10


def test_a_trail_follows_the_agent_and_a_bump_is_named():
    run = start(level("S . . 1"), None, 1)
    scene = Scene(run, view="values")
    assert "•" not in world_text(scene)
    run.move(1)
    text = world_text(scene)
    assert text.count("•") > len("•••") and "bump" not in text
    run.move(0)
    assert "bump" in world_text(scene)


def test_the_fog_hides_ice_mud_jumps_and_slips():
    tiles = '[tiles.M]\nreward = -4\n[tiles.J]\njump = "A1"'
    run = start(level(f'noise = 1\nmap = "S . M J 1"\n{tiles}'), None, 1)
    run.move(1)
    words, fog = ("ice", "mud", "jump", "slip ", "goal"), np.arange(5) > 0
    clear, foggy = (world_text(Scene(run, view="values", fog=x)) for x in (None, fog))
    assert [(word in clear, word in foggy) for word in words] == [(True, False)] * len(words)


def test_the_racing_car_has_an_arrowhead_for_each_outcome():
    text = painted(RlplayApp(start("racing-car", None, 1)).playground, (80, 24), LOOKS[0])
    assert text.count("▼") + text.count("▲") == 6


def test_the_chase_counts_down_while_ghosts_are_scared():
    run = start("chase", None, 1)
    assert "scared" not in world_text(Scene(run))
    run.world.game.ghosts[:, 2] = 17
    assert "ghosts scared: 17 moves" in world_text(Scene(run))
