"""A level, a lesson or a saved run runs no code, and its cost has a limit."""

import os
from pathlib import Path

import pytest

import rlplay
from rlplay.course.lessons import claims
from rlplay.experiments.compare import run_comparison
from rlplay.experiments.race import Race
from rlplay.lab.session import restarted, spec, start
from tests.agents.test_own_agent import EXAMPLE


@pytest.fixture
def marker(tmp_path, monkeypatch):
    """A file that appears if a.py is ever run."""
    monkeypatch.chdir(tmp_path)
    Path("a.py").write_text(f"open('ran', 'w').close()\n{EXAMPLE}", "utf-8")
    return Path("ran")


def checked(cli, page, pages=1):
    Path("x.toml").write_text(f'[[page]]\nlevel = "book"\n{page}\n' * pages, "utf-8")
    result = cli.run("lesson", "x.toml", "--check")
    assert result.exit_code == 2
    return result.output


@pytest.mark.parametrize(
    "page",
    [
        """say = "{1|over_seeds('return', 'a.py', 1, 1)}\"""",
        """say = "{1|over_seeds(regret, './a.PY:alpha=0.1', 1, 1)}\"""",
        'say = "x"\nagent = "a.py"',
        'say = "x"\nagent = ["sarsa", " a.py:alpha=1"]',
    ],
)
def test_a_lesson_cannot_name_code(page, cli, marker):
    assert "runs no code" in checked(cli, page)
    assert not marker.exists()


def test_plain_text_names_no_code_anywhere_below_the_user(marker):
    for begin in (
        lambda: start("book", "a.py", 0),
        lambda: Race("book", ["sarsa", "a.py"]),
        lambda: run_comparison("book", ["a.py"], 1, 1),
    ):
        with pytest.raises(rlplay.InputError, match="runs no code"):
            begin()
    assert not marker.exists()


def test_a_users_own_argument_does_and_can_start_again(marker):
    run = rlplay.Run("book", "a.py:alpha=0.25", seed=0)
    assert marker.exists()
    assert restarted(run).options["alpha"] == 0.25
    assert Race("book", [spec(run), "sarsa"]).runs[0].options["alpha"] == 0.25


@pytest.mark.parametrize(
    ("claim", "message"),
    [
        ("{1|3999999**3999999}", "range error"),
        ("{3999999··3999999|1}", "range error"),
        ("{1|'%2000000000d' % 1}", "for numbers"),
        ("{1|len('a ' * 99999 * 99999)}", "for numbers"),
        ("{1|1 << 9999}", "cannot work out"),
        ("{1|win_rate(1000000000)}", "at most 10,000"),
        ("{1|over_seeds(regret, sarsa, 100000, 100000)}", "at most 20,000,000"),
    ],
)
def test_a_claim_has_a_bounded_cost(claim, message, cli, marker):
    assert message in checked(cli, f'say = "{claim}"')


def test_a_lesson_has_a_bounded_cost(cli, marker, monkeypatch):
    assert "200 pages" in checked(cli, 'say = "x"', pages=201)
    assert "in all" in checked(cli, 'say = "x"\ndo = ["steps 6e8"]', pages=2)
    monkeypatch.setattr(claims, "MOST_SECONDS", 0)
    assert "Checking stopped" in checked(cli, 'say = "x"\ndo = ["episodes 1e9"]')
    monkeypatch.setattr("rlplay.course.lessons.lesson.MOST_STATES", 30)
    assert "30 states in all" in checked(cli, 'say = "x"', pages=3)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_lesson_does_not_wait_on_a_pipe(cli, marker):
    os.mkfifo("pipe.txt")
    Path("x.toml").write_text('[[page]]\nlevel = "pipe.txt"\nsay = "x"', "utf-8")
    assert "not an ordinary file" in cli.refusal("lesson", "x.toml", "--check")
