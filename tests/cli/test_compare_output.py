"""`rlplay compare`: what it prints, writes and draws."""

import csv
import signal
from dataclasses import replace

import numpy as np
import pytest

import rlplay
from rlplay.experiments.results import Band
from rlplay.tui.canvas import Canvas
from rlplay.tui.panels.bands import Series, paint_bands
from rlplay.tui.theme import make_theme
from tests.terminal import RLPLAY, Terminal

SMALL = ["book", "sarsa", "random", "--seeds", "3", "--episodes", "12", "--seed", "4"]
ENDLESS = ["book", "sarsa", "--steps", str(10**15)]
X = np.arange(1, 101)


def small(**options):
    return rlplay.compare("book", ["sarsa", "random"], seeds=3, episodes=12, seed=4, **options)


def level_band(y, margin):
    return Band(X, np.full(100, y), np.full(100, y - margin), np.full(100, y + margin))


def painted(series, size=(60, 14), depth="none", ascii=True, best=None):
    canvas = Canvas(*size, make_theme(depth, ascii))
    paint_bands(canvas, series, "episodes", best)
    return canvas


def test_json_is_the_python_result(cli):
    assert (
        cli.json("compare", *SMALL, "--sweep", "alpha=0.1, 1/n")
        == small(sweep={"alpha": [0.1, "1/n"]}).to_dict()
    )


@pytest.mark.parametrize(
    ("measure", "title"),
    [("return", "Return per"), ("length", "Steps per"), ("regret", "regret"), ("error", "RMS")],
)
def test_the_report_has_a_plot_and_a_table(cli, measure, title):
    text = cli.text("compare", *SMALL, "--ascii", "--measure", measure)
    assert text.isascii() and max(map(len, text.splitlines())) <= 80
    assert "3 seeds from 4 | 12 episodes" in text and title in text.splitlines()[2]
    assert "A sarsa   B random" in text
    assert str(small(measure=measure).agents[0].summary[measure]).replace("±", "+-") in text


def test_an_empty_plot_says_why(cli):
    assert "Give them more steps" in cli.text("compare", "cliff", "sarsa", "--steps", 3)
    no_optimum = ["racing-car", "sarsa", "--gamma", 1, "--steps", 9, "--measure", "error"]
    assert "needs an optimum" in cli.text("compare", *no_optimum)


def test_csv_has_a_row_for_each_agent_and_episode(cli, tmp_path):
    cli.text("compare", *SMALL, "--csv", tmp_path / "out.csv")
    rows = list(csv.DictReader((tmp_path / "out.csv").read_text().splitlines()))
    sarsa = small().agents[0]
    assert [row["agent"] for row in rows] == ["sarsa"] * 12 + ["random"] * 12
    assert [float(row["low"]) for row in rows[:12]] == sarsa.low.tolist()
    assert [float(row["regret_mean"]) for row in rows[:12]] == sarsa.regret.mean.tolist()
    assert {row["error_mean"] for row in rows} == {""}


@pytest.mark.parametrize("name", ["=1+1.py", "+a.py", "-a.py", "@a.py", " =a.py"])
def test_a_name_is_no_formula_in_a_csv(name, tmp_path):
    found = small()
    replace(found, agents=[replace(found.agents[0], agent=name)]).to_csv(tmp_path / "out.csv")
    assert list(csv.reader((tmp_path / "out.csv").read_text().splitlines()))[1][0] == f"'{name}"


@pytest.mark.parametrize(("kind", "start"), [("png", b"\x89PNG"), ("PDF", b"%PDF"), ("svg", b"<?")])
def test_a_figure_is_written(cli, kind, start, tmp_path):
    cli.text("compare", *SMALL, "--plot", tmp_path / f"out.{kind}")
    assert (tmp_path / f"out.{kind}").read_bytes().startswith(start)


def test_users_text_stays_text_in_a_figure(tmp_path):
    found, text = small(), r"_$\nonsense{$"
    found = replace(found, title=text, agents=[replace(found.agents[0], agent=text)])
    figure = found.plot(tmp_path / "out.png")
    assert [label.get_text() for label in figure.legends[0].get_texts()] == [text, "best possible"]
    assert figure.axes[0].lines[0].get_ydata().tolist() == found.agents[0].mean.tolist()


@pytest.mark.parametrize(
    ("args", "message"),
    [
        (["--csv", "missing/out.csv"], "Cannot write missing/out.csv"),
        (["--csv", "."], "Cannot write ."),
        (["--plot", "out.doc"], ".png, .pdf, .svg"),
        (["--plot", "out.png", "--csv", "./out.png"], "named twice"),
        (["--sweep", "alpha"], "as in --sweep alpha=0.1"),
        (["--sweep", "k=1", "--sweep", "k=2"], "each option once"),
        (["--csv", "out.csv", "--planning-steps", "3"], "Nothing here uses planning_steps"),
        (["--episodes", "3"], "not both"),
    ],
)
def test_bad_input_is_refused_before_the_work(cli, args, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert message in cli.refusal("compare", *ENDLESS, *args)
    assert not list(tmp_path.iterdir())


def test_the_level_file_is_not_written_over(cli, tmp_path):
    level = tmp_path / "level.csv"
    level.write_text("S,.,1")
    assert "named twice" in cli.refusal("compare", level, "sarsa", "--csv", level)
    assert level.read_text() == "S,.,1"


def test_a_missing_matplotlib_is_found_before_the_work(cli, tmp_path, monkeypatch):
    monkeypatch.setattr("rlplay.figures.find_spec", lambda name: None)
    assert ".[plot]" in cli.refusal("compare", *ENDLESS, "--plot", tmp_path / "out.png")


def test_ctrl_c_on_a_terminal_prints_and_writes_what_has_finished(tmp_path):
    args = ["testbed", "greedy", "--seeds", "100000000", "--csv", str(tmp_path / "out.csv")]
    with Terminal([*RLPLAY, "compare", *args], size=(80, 40)) as terminal:
        terminal.expect(r"░ [1-9][\d,]* of 100,000,000 runs")
        terminal.process.send_signal(signal.SIGINT)
        terminal.expect("Stopped early")
        assert terminal.exit_code() == 130
        assert "A greedy" in terminal.text and "Traceback" not in terminal.text
    assert len((tmp_path / "out.csv").read_text().splitlines()) == 501


def test_a_count_may_be_written_as_a_power_of_ten(cli):
    found = cli.json("compare", "testbed", "sarsa", "--seeds", "1e1", "--steps", "1e2")
    assert (found["seeds"], found["agents"][0]["x"][-1]) == (10, 100)


def test_series_are_told_apart_by_letters_alone():
    canvas = painted([Series("high", level_band(8.0, 2)), Series("low", level_band(1.0, 1))])
    rows = [row.partition("|")[2].strip() for row in str(canvas).splitlines()]
    assert [set(row) for row in rows[:5]] == [{":"}, {":"}, {"a", "A"}, {":"}, {":"}]
    assert set(rows[10]) == {"b", "B"}
    assert str(canvas).splitlines()[-1].strip() == "A high   B low"


def test_a_live_curve_is_drawn_over_its_band_as_far_as_it_has_got():
    live = X[:50], np.full(50, 7.0)
    rows = str(painted([Series("run", level_band(5.0, 5), live)])).splitlines()[:12]
    (line,) = (row.partition("|")[2].strip() for row in rows if "a" in row)
    assert set(line[: len(line) // 2 - 1]) == {"a", "A"}
    assert set(line[len(line) // 2 + 1 :]) == {":"}


def test_in_colour_a_line_keeps_the_band_behind_it():
    canvas = painted([Series("one", level_band(5.0, 5))], depth="true", ascii=False)
    behind = {glyph[2] for row in canvas.rows[:12] for glyph in row[10:50]}
    assert len(behind) == 1 and behind != {canvas.theme.paper}


@pytest.mark.parametrize("size", [(0, 0), (15, 9), (16, 3), (24, 6), (78, 8), (200, 50)])
@pytest.mark.parametrize("theme", [("true", False), ("16", False), ("none", True)])
def test_nothing_overflows(size, theme):
    one_point = Band(X[:1], *np.ones((3, 1)))
    series = [
        Series("a very long name " * 9, level_band(-1e9, 1e8)),
        Series("迷路", one_point),
        Series("waiting", live=(X[:0], np.zeros(0))),
        Series("live", live=(X * 10**7, np.sin(X))),
    ]
    for some in (series, series[1:2], series[2:3], series * 10):
        assert painted(some, size, *theme, best=1.0).overflow == []
