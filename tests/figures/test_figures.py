"""Figures of the views: from Python, from the command line, and from the app."""

import io
import subprocess
import sys
import warnings
from pathlib import Path
from xml.etree import ElementTree

import pytest
from matplotlib.figure import Figure
from PIL import Image

import rlplay
from rlplay.figures import animation
from rlplay.figures.frame import capture, figure_views
from rlplay.lab.plan import Plan
from rlplay.tui.scene import Scene
from rlplay.tui.views import view_names
from tests.screen import playing


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def texts(figure):
    if isinstance(figure, Figure):
        figure.savefig(data := io.BytesIO(), format="svg")
        figure = io.BytesIO(data.getvalue())
    return [x.text for x in ElementTree.parse(figure).iterfind(".//{*}text")]


def test_the_values_are_text_in_reading_order():
    """Russell and Norvig's grid, with γ 0.9 and noise 0.2, as in Berkeley's CS188 slides."""
    values = [x for x in texts(rlplay.solve("book").plot()) if x[0] in "+-"]
    assert " ".join(values) == "+0.64 +0.74 +0.85 +1.00 +0.57 +0.57 -1.00 +0.49 +0.43 +0.48 +0.28"


def test_a_plan_shows_its_own_sweep():
    plan = Plan("racing-car", "value-iteration")
    plan.advance(2)
    assert {"+2.75", "+1.75", "▸fast", "fast 100% -10"} <= set(texts(plan.plot()))


@pytest.mark.parametrize(
    ("level", "agent"),
    [
        ("book", "q-learning"),
        ("racing-car", "model-based"),
        ("testbed", None),
        ("chase-small", "q-learning"),
        ("mountain-car", None),
        ("cart-pole", "dqn"),
    ],
)
def test_every_view_of_the_screen_is_drawn(level, agent):
    run = rlplay.Run(level, agent, seed=1)
    run.advance(30)
    assert figure_views(run) == view_names(Scene(run))
    for view in figure_views(run):
        assert run.level.title in texts(run.plot(view))


def test_a_users_planner_is_drawn_and_animated(cli):
    Path("mine.py").write_text("def sweep(mdp, v, gamma):\n    return dict.fromkeys(v, 7.0)\n")
    for name in ("a.gif", "a.svg"):
        cli.text("solve", "racing-car", "--method", "mine.py", "--sweeps", 1, "--plot", name)
    assert "+7.00" in texts("a.svg")


def test_a_sign_can_be_read_in_grey():
    assert "hatched: below 0" in " ".join(texts(rlplay.solve("book").plot("policy")))


def titled(title):
    text = (Path(__file__).parents[2] / "levels/racing-car.toml").read_text("utf-8")
    Path("names.toml").write_text(text.replace("Racing car", title), "utf-8")
    return "names.toml"


def test_names_stay_text_and_give_no_warning():
    title = "$x_1$ and $ ठंडा 冷"
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        figure = rlplay.solve(titled(title)).plot()
        assert title in texts(figure)
        assert figure._repr_png_().startswith(b"\x89PNG")


def test_a_letter_gets_a_font_that_has_it():
    figure = rlplay.solve(titled("\U0001d49c")).plot()  # in matplotlib's STIX, not in DejaVu Sans
    assert not figure.missing
    assert len(figure.texts[0].get_fontfamily()) == 2


@pytest.mark.parametrize("name", ["a.svg", "a.pdf", "a.png", "a.gif"])
def test_only_an_earlier_figure_is_replaced(cli, name):
    line = ("solve", "tea-stall", "--sweeps", "1", "--plot", name)
    Path(name).write_text("mine")
    assert "--overwrite" in cli.refusal(*line)
    assert Path(name).read_text() == "mine"
    cli.text(*line, "--overwrite")
    cli.text(*line)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--plot a.jpg", ".gif"),
        ("--plot no/a.svg", "Cannot write"),
        ("--plot a.svg --view nothing", "values"),
        ("--view q", "needs --plot"),
    ],
)
@pytest.mark.parametrize("work", ["train book --steps 5", "solve book --sweeps 5"])
def test_mistakes_are_found_before_the_work(cli, monkeypatch, work, flags, words):
    monkeypatch.delattr(rlplay.Run.__base__, "advance")
    monkeypatch.delattr(Plan, "step")
    assert words in cli.refusal(*work.split(), *flags.split())
    assert not list(Path().glob("a.*"))


@pytest.mark.parametrize("work", ["book --steps 500", "cliff --episodes 9", "cart-pole --steps 50"])
def test_an_animation_is_bounded_and_leaves_the_result_alone(cli, monkeypatch, work):
    monkeypatch.setattr(animation, "MOST_FRAMES", 3)
    monkeypatch.setattr(animation, "MOST_PLAY_FRAMES", 3)
    line = ("train", *work.split(), "--seed", "1")
    assert cli.json(*line, "--plot", "a.gif") == cli.json(*line)
    with Image.open("a.gif") as gif:
        assert 2 <= gif.n_frames <= 3


def test_frames_keep_their_numbers_and_share_a_scale():
    plan, frames = Plan("cliff", "value-iteration"), []
    for _ in range(4):
        frames.append(capture(plan, "values"))
        plan.step()
    assert [frame.low for frame in frames] == [0, -1, -2, -3]
    assert {(x.low, x.shown.limit) for x in animation.on_one_scale(frames)} == {(-3, 3)}


async def test_the_key_saves_the_open_view_in_a_new_file():
    async with playing("book") as player:
        await player.press("v F")
        (first,) = Path().glob("*.svg")
        assert first.name in player.text
        assert "Book grid" in texts(first)
        await player.press("F")
        assert len(list(Path().glob("*.svg"))) == 2


async def test_the_key_says_that_matplotlib_is_needed(monkeypatch):
    monkeypatch.setattr("rlplay.figures.find_spec", lambda name: None)
    async with playing("book") as player:
        await player.press("F")
        assert "needs matplotlib" in player.text


def test_matplotlib_is_not_imported_at_the_start():
    code = "import sys, rlplay.cli.solve, rlplay.cli.train; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], timeout=60).returncode == 0
