"""Every example in the README and the manual shows what its text says it shows.

An example is a `rlplay ...` command, in a code block or in a sentence, or any other code block.
Each has a test here that names it, with `@command` or `@block`. The expected numbers are worked out
by hand, or come from the textbooks. "The book" is Sutton and Barto's.
"""

import csv
import json
import re
import shlex
import shutil
import subprocess
import sys
from collections import Counter
from contextlib import asynccontextmanager
from datetime import date
from pathlib import Path
from unittest import mock

import numpy as np
import pytest
from pytest import approx
from textual.geometry import Size

import rlplay
from rlplay.cli import COMMANDS, play, quiz, serve
from rlplay.core.mdp import outcomes
from rlplay.editor.draft_file import level_text
from rlplay.experiments import exports
from rlplay.lab.route import likeliest_route
from rlplay.serve.invitation import Invitation
from rlplay.serve.lecture import Lecture
from rlplay.serve.polls import Polls
from rlplay.serve.presenter import PresenterApp
from rlplay.serve.record import ClassRecord
from rlplay.tui.app import RlplayApp
from tests.conftest import Cli
from tests.coursework import answers
from tests.docs.test_manual import PAGES
from tests.helpers import calculate, compiled, level
from tests.screen import Player
from tests.worlds.test_blackjack import FIGURE_5_2

# Finding the examples

FENCED = re.compile(r"```\w*\n(.*?)```", re.DOTALL)
NOT_RUN = {  # code blocks, by page and how they begin
    ("README", "python3 -m venv .venv && .venv/bin/pip install -e . "): "it installs",
    ("README", 'python3 -m venv .venv && .venv/bin/pip install -e ".[test]"'): "it installs",
    ("README", "py -m venv .venv; "): "it installs; test_manual.py compares it with those above",
    ("speed", 'pip install -e ".[test,peers]"'): "it installs, and runs the benchmarks",
    ("architecture", "cli → serve"): "it is a diagram",
}
RECIPES = ("adding-a-world", "adding-a-panel")  # test_world_and_panel_recipes.py runs these
CHECKED_COMMANDS, CHECKED_BLOCKS = set(), set(NOT_RUN)


def examples(text):
    """A page's commands, without their comments, and its other code blocks."""
    lines, others = re.findall(r"`(rlplay(?:\s[^`]*)?)`", FENCED.sub("", text)), []
    for code in FENCED.findall(text):
        commands = re.findall(r"(?m)^rlplay(?: .*)?$", code)
        lines += commands
        if len(commands) < len(code.strip().splitlines()):
            others.append(code)
    return {" ".join(line.partition(" #")[0].split()) for line in lines}, others


EXAMPLES = {page: examples(path.read_text("utf-8")) for page, path in PAGES.items()}


def text_of(page, beginning):
    found = [code for code in EXAMPLES[page][1] if code.startswith(beginning)]
    assert len(found) == 1, f"{len(found)} code blocks in {page}.md begin with {beginning!r}"
    return found[0]


def command(*lines):
    """The test checks these commands, and gets each as `line`."""
    CHECKED_COMMANDS.update(lines)
    return pytest.mark.parametrize("line", lines)


def block(page, beginning):
    """The test checks this code block, and gets its text as `code`."""
    CHECKED_BLOCKS.add((page, beginning))
    return pytest.mark.parametrize("code", [(page, beginning)], ids=[page], indirect=True)


@pytest.fixture
def code(request):
    return text_of(*request.param)


def unchecked(page, lines, others):
    beginnings = tuple(beginning for name, beginning in CHECKED_BLOCKS if name == page)
    return [f'@command("{line}")' for line in sorted(lines - CHECKED_COMMANDS)] + [
        f"@block({page!r}, {code.splitlines()[0]!r})"
        for code in others
        if not code.startswith(beginnings)
    ]


@pytest.mark.parametrize("page", [page for page in PAGES if page not in RECIPES])
def test_every_example_has_a_check(page):
    missing = unchecked(page, *EXAMPLES[page])
    assert not missing, (
        f"{page}.md has examples that no test checks. For each, add a test of what its text says "
        f"to {Path(__file__).name}, under this line:\n" + "\n".join(missing)
    )


def test_every_checked_command_is_still_an_example():
    gone = CHECKED_COMMANDS.difference(*(lines for lines, _ in EXAMPLES.values()))
    assert not gone, f"No page has these commands now. Change or remove their tests: {gone}"


def test_a_new_example_of_any_kind_is_noticed():
    page = "Try `rlplay play\nwindy`.\n```\nrlplay quiz  # old\nrlplay solve maze  # new\n```\n"
    assert unchecked("python", *examples(page + "```python\nprint(1)\n```\n")) == [
        '@command("rlplay play windy")',
        '@command("rlplay solve maze")',
        "@block('python', 'print(1)')",
    ]


# Running them

LOG = "commands", "Episode 1"
MAP = "levels", ".  .  .  +1"
AGENT = "own-agent", "import random"
LESSON = "course", 'title = "A first backup"'


@pytest.fixture(autouse=True)
def readers_folder(tmp_path, monkeypatch):
    """With the files that the pages tell their reader to write, and as if at a terminal."""
    monkeypatch.chdir(tmp_path)
    files = {"episodes.txt": LOG, "my-map.txt": MAP, "my_agent.py": AGENT, "mine.toml": LESSON}
    for name, source in files.items():
        Path(name).write_text(text_of(*source), "utf-8")
    for module in (play, quiz, serve):
        monkeypatch.setattr(module, "has_terminal", lambda: True)


def output(line, more=""):
    return Cli().text(*shlex.split(f"{line} {more}")[1:])


def as_json(line, more=""):
    return json.loads(output(line, f"{more} --json"))


@asynccontextmanager
async def driven(app):
    async with app.run_test() as pilot:
        await pilot.pause()
        yield Player(app, pilot)


def opened(line, more="--seed 7"):
    """The app that the command opens, to be driven by its keys."""
    with mock.patch.object(RlplayApp, "run_to_the_end", autospec=True) as run_to_the_end:
        output(line, more)
    return driven(run_to_the_end.call_args.args[0])


@command("rlplay watch cliff", "rlplay watch LEVEL")
async def test_watching_ends_with_the_best_route(line):
    async with opened(line.replace("LEVEL", "cliff")) as player:
        assert player.app.playground.pacer.is_auto and "RUNNING" in player.text
        player.session.advance(3000)  # the slow start is tested with the pace
        await player.until(lambda: "That is the optimum" in player.text)
        assert len(route(player.session)) == 13


@command("rlplay watch crawler")
async def test_the_crawler_is_watched_until_it_walks(line):
    async with opened(line) as player:
        player.session.advance(15_000)
        await player.until(lambda: re.search(r"without exploring \+1\d", player.text))


@command("rlplay play bricks")
async def test_bricks_waits_for_a_person_and_has_a_network(line):
    async with opened(line) as player:
        assert "PAUSED" in player.text and player.session.agent == "ppo"


@block("levels", "+---+---+")
def test_a_drawn_wall_makes_the_way_longer(code):
    assert rlplay.solve(level(code)).start_value == approx(0.9**3)


def route(run):
    return [run.world.name(s) for s in likeliest_route(run)]


def table_in(text):
    """The rows of the last table that has a `state` column, each as a list of words."""
    rows = [part for part in text.split("\n\n") if part.startswith("state ")][-1].splitlines()
    return [row.split() for row in rows]


def worked_sums(text):
    """The results of the sums that --explain wrote out. Each must come to what it says."""
    sums = re.findall(r"(?m)(?:: |  = )([-+·()\d. ]+) = (-?[\d.]+)$", text)
    for working, result in sums:
        assert calculate(working) == approx(float(result)), working
    return [float(result) for _, result in sums]


def leads_to(world, state, action):
    """{(next state, reward): chance}. The end of an episode is None."""
    mdp, s, found = world.mdp, world.find(state), Counter()
    for k in outcomes(mdp, s, list(world.actions(s)).index(action)):
        found[None if mdp.done[k] else world.name(mdp.to[k]), mdp.reward[k]] += mdp.prob[k]
    return dict(found)


# Playing

ALONG_THE_EDGE = ["A4", *(f"{column}3" for column in "ABCDEFGHIJKL")]


@command("rlplay")
async def test_the_book_grid_opens_paused_and_learns_from_your_move(line):
    async with opened(line) as player:
        run = player.session
        assert "Book grid" in player.text and "PAUSED" in player.text and run.steps == 0
        assert "PAUSED" in await player.press("up")
        assert (run.steps, run.visits["A3"]["north"]) == (1, 1)
        await player.press("comma")
        assert (run.steps, run.visits["A3"]["north"]) == (0, 0)
        assert "RUNNING" in await player.press("space")
        await player.until(lambda: run.steps > 0)


@command("rlplay play")
async def test_play_takes_the_options_that_serve_takes(line):
    options = "--agent sarsa --noise 0.3 --seed 7"
    async with opened(line, options) as player:
        config, *_ = served("rlplay serve", options)
        for run in (player.session, config.begin()):
            assert (run.level.title, run.agent, run.options["noise"]) == ("Book grid", "sarsa", 0.3)


@command("rlplay play chase")
async def test_the_chase_has_ghosts_and_its_learner_has_features(line):
    async with opened(line) as player:
        run = player.session
        assert "Chase" in player.text and len(run.run_state.world.ghosts) == 2
        assert list(run.weights) == ["bias", "ghost", "trap", "eats", "dot", "prey"]
        assert "[x] ghost" in await player.press("f")
        run.advance(episodes=10)
        assert run.weights["ghost"] < 0 < run.weights["eats"]


@command("rlplay play my-map.txt")
async def test_a_map_is_played(line):
    async with opened(line) as player:
        assert player.session.state == "A3"
        await player.press("up up right right right")
        assert player.session.state == "D1"
        await player.press("enter")
        assert player.session.curve.returns.tolist() == [1]


async def test_the_map_in_the_comment_is_read_cell_by_cell():
    (drawn,) = re.findall(r"# a map such as: (.*)", PAGES["README"].read_text("utf-8"))
    cells = {f"{chr(ord('A') + column)}1": cell for column, cell in enumerate(drawn.split())}
    Path("my-map.txt").write_text(drawn, "utf-8")
    async with opened("rlplay play my-map.txt") as player:
        assert cells[player.session.state] == "S"
    values = rlplay.solve("my-map.txt").values
    assert set(values) == {name for name, cell in cells.items() if cell != "#"}
    assert float(cells[max(values, key=values.get)]) == max(values.values())


@command("rlplay play book --agent value-iteration")
async def test_a_key_makes_one_sweep(line):
    async with opened(line) as player:
        assert "PAUSED" in player.text
        seen = []
        for _ in range(3):
            await player.press("full_stop")
            world = player.session.world
            values = player.session.readouts["values"].read(world.states)
            seen.append({world.name(s): v for s, v in zip(world.states, values, strict=True) if v})
        assert "sweep 3" in player.text
    exits = {"D1": 1, "D2": -1}  # CS188's slides show 0.72; then 0.52, 0.78 and 0.43
    assert seen[:2] == [exits, approx(exits | {"C1": 0.72})]
    assert seen[2] == approx(exits | {"B1": 0.5184, "C1": 0.7848, "C2": 0.4284})


@command("rlplay watch cliff --agent my_agent.py")
async def test_an_agent_of_your_own_is_watched_as_it_learns(line):
    async with opened(line) as player:
        assert "Cliff walk" in player.text and "RUNNING" in player.text
        await player.until(lambda: player.session.steps > 0)
        assert "PAUSED" in await player.press("space")
        await player.until(lambda: not player.app.playground.scene.worker.busy)
        player.session.advance(steps=20_000 - player.session.steps)
        assert route(player.session) == ALONG_THE_EDGE


@block(*AGENT)
def test_the_agent_is_q_learning_that_explores_one_time_in_ten(code):
    exec(code, names := {})
    agent = names["MyAgent"](gamma=0.9)
    agent.learn("B", "exit", 10, "x", [])
    agent.learn("A", "east", -1, "B", ["west", "exit"])
    assert (agent.q["B", "exit"], agent.q["A", "east"]) == (5, 0.5 * (-1 + 0.9 * 5))
    names["random"] = names["random"].Random(0)
    taken = Counter(agent.act("B", ["west", "exit"]) for _ in range(4000))
    assert taken["west"] / 4000 == approx(0.1 / 2, abs=0.015)


@block("own-agent", "def features(state, action):")
def test_each_name_of_a_feature_gets_a_weight(code):
    exec(code, names := {})
    run = rlplay.Run("cliff", names["features"], alpha=0.5)
    run.step("north")
    assert run.weights == {"north": -0.5, "north, by column": 0}


@command("rlplay open FILE")
async def test_a_saved_run_goes_on_exactly_without_its_level_file(line):
    async with opened("rlplay play my-map.txt") as player:
        await player.press("up up full_stop s")
        await player.until(lambda: any(Path().glob("*.rlplay")))
        first = player.session
    (saved,) = Path().glob("*.rlplay")
    Path("my-map.txt").unlink()
    async with opened(line.replace("FILE", saved.name), "") as player:
        assert player.session.steps == 3
        for run in (first, player.session):
            run.advance(steps=500)
        assert player.session.q == first.q and first.values["D1"] > 0


@command("rlplay open")
async def test_the_run_that_was_quit_is_resumed(line):
    async with opened("rlplay play cliff") as player:
        await player.press("up right")
        assert line in player.app.keep_work()
    async with opened(line, "") as player:
        assert "Cliff walk" in player.text
        assert (player.session.steps, player.session.state) == (2, "B3")


@command("rlplay fit")
async def test_a_polynomial_is_fitted_to_twelve_points(line):
    async with opened(line) as player:
        fit = player.app.screen.fit
        weights = fit.capacity

        def error():
            return np.mean((fit.y - fit.predict(fit.x, fit.w)) ** 2)

        before = error()
        await player.press("full_stop")
        assert len(fit.x) == 12 and error() < before
        await player.press("down down up e")
        assert len(fit.w) == weights + 1
        least_squares = np.polyval(np.polyfit(fit.x, fit.y, weights), fit.x)
        assert fit.predict(fit.x, fit.w) == approx(least_squares)


# Races


async def raced(line, steps):
    async with opened(line) as player:
        assert "RUNNING" in player.text
        assert "PAUSED" in await player.press("space")
        screen = player.app.screen
        await player.until(lambda: not screen.worker.busy)
        screen.race.advance(steps - screen.race.steps)
        assert [run.steps for run in screen.race.runs] == [steps, steps]
        return screen.race.runs


def assert_only_q_learning_takes_the_edge(q_learning, sarsa):
    """The book's example 6.6."""
    assert route(q_learning) == ALONG_THE_EDGE
    safer = route(sarsa)
    assert safer[-1] == "L3" and not {"D3", "E3", "F3", "G3", "H3"} & set(safer)
    assert sarsa.curve.returns[-300:].mean() > q_learning.curve.returns[-300:].mean() + 10


@command("rlplay race cliff q-learning sarsa")
async def test_q_learning_takes_the_edge_and_sarsa_earns_more(line):
    assert_only_q_learning_takes_the_edge(*await raced(line, 20_000))


@command("rlplay race cliff my_agent.py:alpha=0.2 sarsa")
async def test_an_agent_of_your_own_races_with_its_option(line):
    own, sarsa = await raced(line, 20_000)
    assert own.options["alpha"] == 0.2 != sarsa.options["alpha"]
    assert_only_q_learning_takes_the_edge(own, sarsa)


@command("rlplay race switchback epsilon-greedy exploratory-q")
async def test_the_bonus_finds_the_goal_and_epsilon_greedy_does_not(line):
    epsilon_greedy, bonus = await raced(line, 20_000)
    assert epsilon_greedy.options["explore"] == "epsilon-greedy"
    assert epsilon_greedy.episodes > 10 and not epsilon_greedy.curve.returns.any()
    assert bonus.curve.returns[-20:].mean() > 0.8


# Lessons, challenges and the quiz


@command("rlplay lesson")
async def test_the_lessons_are_listed_and_the_first_begins(line):
    async with opened(line, "") as player:
        assert re.search(r"\b0 of \d+ done", player.text)
        assert "Learning from rewards" in player.text and "overfitting" in player.text
        assert "Learning from rewards · page 1 of" in await player.press("enter")


@command("rlplay lesson mine.toml --check")
def test_the_claims_of_a_lesson_are_checked(line):
    assert "bears out 4 of 4 claims" in output(line)
    Path("mine.toml").write_text(text_of(*LESSON).replace("{0.5|q(", "{0.6|q("), "utf-8")
    result = Cli().run(*line.split()[1:])
    assert result.exit_code != 0 and "0.6" in result.output


@block(*LESSON)
async def test_the_lesson_asks_for_a_prediction_and_bears_it_out(code):
    async with opened("rlplay lesson mine.toml", "") as player:
        assert "You stand on the exit, and α is 0.5." in player.text
        assert "What will its Q become?" in player.text
        run = player.app.screen.stage.scene.session
        assert (run.state, run.q["D1"]["exit"]) == ("D1", 0)
        assert "Half of the reward" in await player.press("b enter")
        assert run.q["D1"]["exit"] == 0.5


@command("rlplay challenge")
async def test_ten_worlds_are_offered_and_your_total_stands_beside_the_learners(line):
    async with opened(line) as player:
        assert len(player.app.screen.offers) == 10 + 1
        await player.press("enter")
        contest = player.app.screen
        assert "Perfect play" not in player.text
        await player.press("enter " * contest.game.challenge.episodes)
        text = await player.until(lambda: "Perfect play" in player.text)
        assert all(row in text for row in ("You", "greedy", "UCB", "Random play"))


@command("rlplay challenge daily")
async def test_the_daily_challenge_has_the_date_as_its_seed(line):
    async with opened(line, "") as player:
        assert "Daily: " in player.text and f"seed {date.today():%Y%m%d}" in player.text


@command("rlplay challenge frozen-lake")
async def test_any_level_is_played_hidden(line):
    async with opened(line) as player:
        assert "Frozen lake" in player.text
        assert len(re.findall(r" \?(?= )(?! help)", player.text)) == 4 * 4 - 1


@command("rlplay quiz")
async def test_an_update_by_hand_is_marked_right(line):
    async with opened(line) as player:
        # 6 + 0.2·(-3 + 0.5·6 - 5)·1
        assert "What is w(bias) after the update?" in player.text
        assert "score 1 of 1" in await player.press("5 enter")
        assert "Question 2" in await player.press("enter")
        assert "score 1 of 2" in await player.press("9 9 enter")


@command("rlplay quiz --worksheet sheet.md --key key.md --questions 12 --seed 7")
def test_the_worksheet_has_the_questions_and_the_key_has_the_working(line):
    output(line)
    sheet, key = (Path(name).read_text("utf-8") for name in ("sheet.md", "key.md"))
    headings = re.findall(r"(?m)^## \d+\. (.*)", sheet)
    assert headings == re.findall(r"(?m)^## \d+\. (.*)", key)
    assert len(headings) == sheet.count("Answer:") == 12 and len(set(headings[:9])) == 9
    assert key.count("```") == 2 * 12 and "You get" in key
    assert "```" not in sheet and "You get" not in sheet
    assert "What is w(bias) after the update? **5**" in key  # as on the screen, with this seed


# The editor


def painted(player):
    drawn = level_text(player.app.screen.draft)
    rows = drawn.split('map = """\n')[1].split('"""')[0].splitlines()
    return [row.split() for row in rows], rlplay.solve(level(drawn))


@command("rlplay edit")
async def test_a_blank_grid_is_painted_and_its_optimum_redraws(line):
    async with opened(line) as player:
        rows, before = painted(player)
        assert sum(cell != "." for row in rows for cell in row) == 2  # the start and an exit
        assert before.start_value == approx(0.9**8)
        await player.until(lambda: "from the start 0.43" in player.text)
        await player.press("up 4 space")  # an exit, one move from the start
        await player.until(lambda: "from the start 0.9" in player.text)


@command("rlplay edit cliff")
async def test_a_built_in_level_is_edited(line):
    async with opened(line) as player:
        rows, solved = painted(player)
        assert "Cliff walk" in player.text
        assert (rows[-1].count("C"), solved.start_value) == (10, -13)


@command("rlplay edit my-level.toml")
async def test_a_new_file_is_made_and_then_opened(line):
    async with opened(line) as player:
        assert not Path("my-level.toml").exists()
        await player.press("up space s")
        await player.until(Path("my-level.toml").exists)
        saved, _ = painted(player)
    assert saved[-2][0] == "#" and "A3" not in rlplay.solve("my-level.toml").values
    async with opened(line) as player:
        assert painted(player)[0] == saved


async def carved(line, more):
    async with opened(line, more) as player:
        rows, solved = painted(player)
    walls = sum(row.count("#") for row in rows)
    assert walls > len(rows) * len(rows[0]) / 4
    assert solved.start_value > 0, "the goal can be reached"
    return rows


@command("rlplay edit --maze")
async def test_each_seed_carves_a_maze_of_its_own(line):
    assert await carved(line, "--seed 1") != await carved(line, "--seed 2")


@command("rlplay edit --maze --size 21x11 --seed 3")
async def test_a_maze_has_its_size_and_its_seed_fixes_it(line):
    rows = await carved(line, "")
    assert (len(rows[0]), len(rows)) == (21, 11)
    assert rows == await carved(line, "")


# A class. No socket is opened: the tests of `serve` do that.


def served(line, more=""):
    """What the server would be started with: terms, host, port, passcode and the host's look."""
    serve_host = pytest.importorskip("rlplay.serve.host", reason="serve needs Unix")
    with mock.patch.object(serve_host, "hold_class", side_effect=SystemExit(0)) as hold_class:
        output(line, more)
    return hold_class.call_args.args[:5]


@command("rlplay serve --host 0.0.0.0")
def test_each_guest_needs_the_passcode_and_gets_a_run_of_their_own(line):
    config, host, port, passcode, theme = served(line)
    assert (host, port, theme, config.most_guests) == ("0.0.0.0", 2222, None, 150)
    assert passcode and passcode != served(line)[3]
    one, other = config.begin(), config.begin()
    one.step()
    assert (one.level.title, one.steps, other.steps) == ("Book grid", 1, 0)
    assert served("rlplay serve")[1] == "127.0.0.1"


@command("rlplay serve --host 0.0.0.0 --present", "rlplay serve cliff --host 0.0.0.0 --present")
async def test_the_presenter_shows_how_to_join_and_guests_are_sent_the_run(line):
    config, host, port, passcode, theme = served(line, "--seed 7")
    assert host == "0.0.0.0"
    invitation = Invitation("127.0.0.1", port, passcode, "SHA256:test")
    lecture = Lecture(Polls(ClassRecord(None)))
    async with driven(PresenterApp(config, theme, invitation, lecture)) as player:
        assert ("Cliff walk" if "cliff" in line else "Book grid") in player.text
        text = await player.press("g")
        assert "ssh -p 2222 " in text and passcode in text
        await player.press("escape up")
        assert "step 1 " in str(player.app.frame_for(Size(140, 40), theme))


@command("rlplay serve --host 0.0.0.0 --present --challenge marsh")
async def test_everyone_in_a_contest_plays_one_world(line):
    config, host, _, _, theme = served(line, "--seed 7")
    assert host == "0.0.0.0" and theme is not None
    assert (config.student().challenge.source.title, config.contest_seed) == ("The marsh", 7)
    assert config.begin().seed != config.begin().seed, "the playground does not show the secret"
    assert served(line)[0].contest_seed is None


@block("ssh", "Match Group students")
def test_the_forced_command_serves_one_guest_the_cliff(code):
    (line,) = re.findall(r"ForceCommand \S*/(rlplay .*)", code)
    sshd = pytest.importorskip("rlplay.serve.sshd", reason="serve needs Unix")
    with mock.patch.object(sshd, "receive", return_value=0) as receive:
        output(line, "--seed 7")
    assert receive.call_args.args[0].begin().level.title == "Cliff walk"
    assert "DisableForwarding yes" in code


# Help and lists


@command("rlplay COMMAND --help")
def test_help_lists_every_flag_that_an_example_uses(line):
    for name in COMMANDS:
        lines = [x for x in CHECKED_COMMANDS if x.split()[1:2] == [name]]
        used = set(re.findall(r"--[\w-]+", " ".join(lines))) | {"--help"}
        assert used <= set(re.findall(r"--[\w-]+", output(line.replace("COMMAND", name)))), name


@command("rlplay list levels")
def test_the_names_that_are_listed_are_the_built_in_levels(line):
    names = re.findall(r"(?m)^  (\S+)", output(line))
    files = (PAGES["README"].parent / "levels").glob("*.toml")
    assert {path.stem for path in files} | {"crawler", "bricks"} <= set(names)
    assert all(rlplay.load(name).name == name for name in names)


# train, solve and learn


@command("rlplay train cliff --agent sarsa --episodes 500 --evaluate 10")
def test_sarsa_is_trained_and_then_plays_its_safer_route(line):
    found = as_json(line, "--seed 7")
    assert (found["agent"], found["episodes"], found["optimal_value"]) == ("sarsa", 500, -13)
    assert found["evaluation"]["mean_return"] == approx(found["policy_value"])
    assert -21 <= found["policy_value"] <= -15  # the middle row takes 15 steps, and the top row 17


@command("rlplay solve book --method policy-iteration")
def test_policy_iteration_gives_the_values_and_arrows_of_the_lectures(line):
    found = as_json(line)
    states = ["A1", "B1", "C1", "A2", "C2", "A3", "B3", "C3", "D3"]
    assert [found["values"][s] for s in states] == approx(
        [0.64, 0.74, 0.85, 0.57, 0.57, 0.49, 0.43, 0.48, 0.28], abs=0.005
    )
    arrows = ["east"] * 3 + ["north"] * 3 + ["west", "north", "west"]
    assert [found["policy"][s] for s in states] == [[arrow] for arrow in arrows]
    assert found["method"] == "policy-iteration" and found["sweeps"] < 10


@command("rlplay solve racing-car --sweeps 1 --in-place --initial cool=2,warm=1 --explain")
def test_a_sum_in_place_shows_the_new_value_of_the_state_before(line):
    text = output(line)
    assert "fast: 0.5·(2 + 0.5·2) + 0.5·(2 + 0.5·1) = 2.75" in text
    assert "slow: 0.5·(1 + 0.5·2.75) + 0.5·(1 + 0.5·1) = 1.93" in text


@command("rlplay solve racing-car --method policy-iteration --policy all=slow --explain")
def test_policy_iteration_is_explained_round_by_round(line):
    _, first, second = output(line).split("Round ")
    assert "V(cool) = 1·(1 + 0.5·V(cool))" in first and "V(warm) = 2\n" in first
    assert "cool changes from slow to fast, because 3 > 2" in first
    assert "V(cool) = 3.5\n" in second and "No action changed" in second


@command("rlplay solve book --slip stay --sweeps 2 --explain")
def test_a_move_that_may_fail_has_two_outcomes(line):
    assert "east: 0.8·(0 + 0.9·1) + 0.2·(0 + 0.9·0) = 0.72" in output(line)


@command("rlplay solve windy --moves king")
def test_a_king_crosses_the_windy_grid_in_seven_steps(line):
    assert as_json(line)["start_value"] == -7  # exercise 6.9 of the book


@command("rlplay solve corners --policy random --sweeps 3")
def test_three_sweeps_of_random_play_give_figure_4_1_of_the_book(line):
    values = as_json(line)["values"]
    assert [[round(values[f"{column}{row}"], 1) for column in "ABCD"] for row in "1234"] == [
        [0.0, -2.4, -2.9, -3.0],
        [-2.4, -2.9, -3.0, -2.9],
        [-2.9, -3.0, -2.9, -2.4],
        [-3.0, -2.9, -2.4, 0.0],
    ]


@command("rlplay solve racing-car --sweeps 2 --explain")
def test_every_sum_of_the_racing_car_is_written_out(line):
    text = output(line)
    assert worked_sums(text) == [1, 2, 1, -10, 2, 2.75, 1.75, -10]
    assert table_in(text)[1:3] == [["cool", "fast", "+2.7500"], ["warm", "slow", "+1.7500"]]


@command("rlplay solve my-map.txt --noise 0.2 --sweeps 2 --explain")
def test_two_sweeps_of_a_noisy_map_are_written_out(line):
    text = output(line)
    assert len(worked_sums(text)) == 2 * 2 + 3 * 3  # both exits twice; 3 moves beside an exit
    second = dict(re.findall(r"V\((\w\d)\) = (\S+)", text.partition("Sweep 2")[2]))
    assert {s: float(v) for s, v in second.items() if float(v)} == approx(
        {"C1": 0.8 * 0.9, "D1": 1, "D2": -1}
    )


@command("rlplay learn episodes.txt --agent q-learning --alpha 0.5 --gamma 0.9 --explain")
def test_q_learning_from_a_log_is_written_out(line):
    text = output(line)
    assert worked_sums(text) == [-0.5, -0.5, 5]
    assert "(1 - 0.5)·0 + 0.5·(-1 + 0.9·0)" in text
    rows = [row.split() for row in text.splitlines()]
    assert ["B", "east", "-0.5", "-0.5"] in rows and ["B", "north", "0", "-"] in rows
    assert ["B", "0", "-0.5"] in rows and ["D", "5", "5"] in rows


@command("rlplay learn episodes.txt --alpha 0.5")
def test_five_learners_stand_side_by_side(line):
    assert table_in(output(line, "--actions seen")) == [
        ["state", "direct", "td", "model-based", "q-learning", "sarsa"],
        ["B", "8", "-0.5", "8", "-0.5", "-0.5"],
        ["C", "9", "-0.5", "9", "-0.5", "-0.5"],
        ["D", "10", "5", "10", "5", "5"],
        ["x", "0", "0", "0", "0", "0"],
    ]
    assert re.search(r"(?m)^B +8 +-0.5 +8 +0 +0$", output(line))


@command("rlplay learn episodes.txt --agent q-learning --alpha 0.5 --initial C:north=4")
def test_q_learning_starts_from_the_q_that_is_given(line):
    assert as_json(line)["q"]["B"]["east"] == 0.5 * (-1 + 4)


@command("rlplay learn episodes.txt --agent td:alpha=0.5 --initial D=8 --explain")
def test_td_starts_from_the_value_that_is_given(line):
    text = output(line)
    assert worked_sums(text) == [0.5 * -1, 0.5 * (-1 + 8), 0.5 * 8 + 0.5 * 10]
    assert table_in(text)[1:] == [["B", "-0.5"], ["C", "3.5"], ["D", "9"], ["x", "0"]]


@block(*LOG)
def test_the_log_is_one_episode_of_three_transitions(code):
    assert output("rlplay learn episodes.txt").startswith("1 episode, 3 transitions")
    assert rlplay.learn("episodes.txt", "direct").values == {"B": 8, "C": 9, "D": 10, "x": 0}


@command("rlplay learn")
async def test_your_own_moves_are_exported_as_a_log(line):
    before = set(Path().iterdir())
    async with opened("rlplay play my-map.txt") as player:
        await player.press("up up right right right enter enter x")
    (log,) = set(Path().iterdir()) - before
    values = as_json(line, f"{log} --agent direct --gamma 0.5")["values"]
    assert (values["D1"], values["C1"], values["A3"]) == (1, 0.5, 0.5**5)


# figures


@command("rlplay solve book --plot values.svg")
def test_the_figure_has_the_values_as_text(line):
    output(line)
    assert ">+0.85</text>" in Path("values.svg").read_text("utf-8")


@command(
    "rlplay solve book --sweeps 2 --plot q.pdf --view q",
    "rlplay train cliff --episodes 200 --plot route.png --view policy",
    "rlplay solve book --sweeps 5 --plot sweeps.gif",
)
def test_the_figure_is_of_the_kind_that_its_name_says(line):
    output(line)
    file = Path(line.partition("--plot ")[2].split()[0])
    assert file.suffix[1:].upper().encode() in file.read_bytes()[:4]


# compare


@pytest.fixture
def figure_lines():
    """Gives the lines of the figure that was saved, by their labels in its legend."""

    def lines():
        figure = save_figure.call_args.args[0]
        labels = [text.get_text() for text in figure.legends[0].get_texts()]
        return dict(zip(labels, (x.get_ydata() for x in figure.axes[0].lines), strict=True))

    with mock.patch(
        "rlplay.experiments.comparison.save_figure", wraps=exports.save_figure
    ) as save_figure:
        yield lines


def compared(line, more):
    return {found["agent"]: found for found in as_json(line, f"--seed 0 {more}")["agents"]}


@command("rlplay compare")
def test_compare_prints_a_plot_and_a_table(line):
    text = output(line, "cliff optimal random --seed 0 --seeds 3 --episodes 5")
    assert "│" in text and "A optimal" in text and "B random" in text
    assert re.search(r"(?m)^optimal +3 +-13(\.0+)? +13(\.0+)? ", text)


@command("rlplay compare cliff sarsa q-learning")
def test_sarsa_earns_more_on_the_cliff_as_in_example_6_6_of_the_book(line):
    found = compared(line, "--seeds 20")
    sarsa, q_learning = (found[name]["summary"] for name in ("sarsa", "q-learning"))
    assert len(found["sarsa"]["x"]) == 500
    assert -32 < sarsa["return"]["mean"] < -17 and -60 < q_learning["return"]["mean"] < -40
    assert sarsa["length"]["low"] > q_learning["length"]["high"]


@command("rlplay compare testbed greedy ucb:c=2 --seeds 2000 --steps 1000")
def test_ucb_beats_greedy_as_in_figures_2_2_and_2_4_of_the_book(line):
    greedy, ucb = compared(line.replace("--seeds 2000", "--seeds 400"), "").values()
    assert greedy["summary"]["return"]["mean"] == approx(1.0, abs=0.15)
    assert ucb["summary"]["return"]["mean"] == approx(1.5, abs=0.12)
    eleventh = ucb["mean"][10]  # each arm has been tried once, and the best so far is taken
    assert eleventh > max(ucb["mean"][:10]) + 0.5 and eleventh > max(ucb["mean"][12:15])


@command("rlplay compare maze dyna-q --sweep planning_steps=0,5,50")
def test_more_planning_learns_the_maze_sooner_as_in_figure_8_2_of_the_book(line):
    assert "Steps per episode" in output(line, "--seed 0 --seeds 2 --episodes 2")
    found = compared(line, "")
    assert [x["options"]["planning_steps"] for x in found.values()] == [0, 5, 50]
    none, some, much = (np.array(x["length"]["mean"]) for x in found.values())
    assert none[1:10].mean() > 2 * some[1:10].mean() and some[1:10].mean() > 1.2 * much[1:10].mean()
    assert much[4:10].mean() < 25 and none[4:10].mean() > 60
    assert all(14 <= steps[-10:].mean() < 25 for steps in (none, some, much))


@command("rlplay compare book sarsa double-q --csv curves.csv --plot figure.pdf")
def test_the_curves_are_written_as_a_table_and_as_a_figure(line, figure_lines):
    output(line, "--seed 0 --seeds 10")
    rows = list(csv.DictReader(Path("curves.csv").read_text("utf-8").splitlines()))
    assert Path("figure.pdf").read_bytes().startswith(b"%PDF")
    for agent in ("sarsa", "double-q"):
        own = [row for row in rows if row["agent"] == agent]
        means = np.array([float(row["mean"]) for row in own])
        assert [int(row["x"]) for row in own] == list(range(1, 501))
        assert figure_lines()[agent] == approx(means)
        assert means[-100:].mean() > 0.6  # random play ends at -1 more often than at +1


@command("rlplay compare cliff my_agent.py sarsa --alpha 0.5 --plot curves.png")
def test_an_agent_of_your_own_is_plotted_beside_sarsa(line, figure_lines):
    found = compared(line, "--seeds 4 --workers 1")
    assert [x["options"]["alpha"] for x in found.values()] == [0.5, 0.5]
    assert Path("curves.png").read_bytes().startswith(b"\x89PNG")
    own, sarsa = (figure_lines()[agent] for agent in ("my_agent.py", "sarsa"))
    assert own[:10].mean() < -100 and -65 < own[200:].mean() < sarsa[200:].mean() - 10


@command("rlplay train")
def test_a_run_of_compare_is_the_one_that_train_gives(line):
    (found,) = compared("rlplay compare cliff sarsa", "--seeds 1 --episodes 20").values()
    trained = as_json(line, "cliff --agent sarsa --seed 0 --episodes 20")
    assert trained["steps"] == approx(sum(found["length"]["mean"]))


# Python


def noisy_cliff_value(noise):
    """V*(A4) by value iteration, written here from the rules in the manual."""
    cells = [(row, column) for row in range(4) for column in range(12) if row < 3 or column == 0]
    v = dict.fromkeys([*cells, (3, 11)], 0.0)

    def worth(row, column, down, right):
        to = min(max(row + down, 0), 3), min(max(column + right, 0), 11)
        return -1 + v[to] if to in v else -100 + v[3, 0]

    for _ in range(200):
        for cell in cells:
            v[cell] = max(
                (1 - noise) * worth(*cell, y, x)
                + noise / 2 * (worth(*cell, x, y) + worth(*cell, -x, -y))
                for y, x in ((-1, 0), (0, 1), (1, 0), (0, -1))
            )
    return v[3, 0]


@block("python", "import rlplay")
def test_the_library_solves_learns_goes_back_and_saves(code, capsys):
    exec(code, names := {})
    value, steps, q, visits = map(float, capsys.readouterr().out.split())
    assert value == approx(noisy_cliff_value(0.1), abs=1e-5)
    assert steps == 1 + 1000 and q < -1 and visits > 1

    same = rlplay.Run(rlplay.load("cliff", noise=0.1), "sarsa:alpha=0.5", seed=7)
    same.step("north")
    same.advance(steps=990)
    for run in (names["run"], rlplay.open("cliff.rlplay")):
        assert (run.steps, run.q, run.options["epsilon"]) == (991, same.q, 0.05)


@block("experiments", "import rlplay")
def test_a_sweep_from_python_gives_a_table_arrays_and_files(code, capsys):
    exec(code.replace("seeds=100", "seed=0, seeds=20"), names := {})
    found, first, printed = names["found"], names["first"], capsys.readouterr().out
    labels = [f"{name}:alpha={alpha}" for name in ("sarsa", "q-learning") for alpha in (0.1, 0.5)]
    assert [x.agent for x in found.agents] == labels and all(x in printed for x in labels)
    returns = [x.summary["return"].mean for x in found.agents]
    assert min(returns[:2]) > max(returns[2:]) + 10
    assert first.x.tolist() == list(range(1, 501))
    assert (first.low <= first.mean).all() and (first.mean <= first.high).all()
    assert first.regret.mean == approx(np.cumsum(-13 - first.mean))
    assert len(Path("curves.csv").read_text("utf-8").splitlines()) == 1 + 4 * 500
    assert Path("regret.png").read_bytes().startswith(b"\x89PNG")


# Levels


def rewards(source, action):
    run, found = rlplay.Run(source, "random", seed=0), []
    for _ in range(1500):
        run.step(action)
        found.append(run.last.step.r)
    return found


@block(*MAP)
def test_a_bare_map_has_a_start_a_wall_and_two_exits(code):
    world = level(code).world
    assert [world.name(s) for s in world.mdp.starts] == ["A3"]
    assert leads_to(world, "A2", "east") == {("A2", 0): 1}
    assert leads_to(world, "D1", "exit") == {(None, 1): 1}
    assert leads_to(world, "D2", "exit") == {(None, -1): 1}
    assert rlplay.solve(level(code)).start_value == approx(0.9**5)


@block("levels", 'title = "Windy ledge"')
def test_each_key_of_the_windy_ledge_does_what_its_comment_says(code):
    ledge = level(code)
    slips = {("A1", -0.04): 0.8, ("A2", -1): 0.1, ("A2", -100): 0.1}  # a move, a bump, a fall
    assert leads_to(ledge.world, "A2", "north") == approx(slips)
    assert leads_to(ledge.world, "C1", "west") == approx({("D2", 2): 1})
    assert leads_to(ledge.world, "D1", "exit") == {(None, 1): 1}
    assert {to for to, _ in leads_to(ledge.world, "B1", "south")} == {"A1", "B1", "C1"}  # wind

    drawn = rlplay.solve(rlplay.load(ledge, noise=0), policy="drawn")
    paid = [-0.04, -0.04, -0.04, 2, -0.04, 1]  # from A2, A1, B1, C1, D2 and D1
    assert drawn.start_value == approx(np.dot(paid, 0.9 ** np.arange(6)))
    run = rlplay.Run(ledge, seed=0)
    assert (ledge.title, run.agent) == ("Windy ledge", "sarsa")
    assert rlplay.compare(ledge, ["sarsa"], seed=0, seeds=1, episodes=1).measure == "length"
    assert rlplay.Run(ledge, "q-learning", seed=0).options["epsilon"] == run.options["epsilon"]
    assert float(run.options["epsilon"]) == 0.1

    plain = rlplay.Run(level(re.sub(r"(?m)^.*# the default\n", "", code)), seed=0)
    assert plain.options == run.options


@block("levels", 'kind = "table"')
def test_a_table_has_fractions_a_noisy_reward_and_a_terminal_state(code):
    car = level(code)
    assert leads_to(car.world, "cool", "fast") == approx({("cool", 2): 2 / 3, (None, -5): 1 / 3})
    slow = rlplay.solve(car, policy="drawn").values
    assert slow == approx({"cool": 1 / (1 - 0.9), "wreck": 0})
    crashes = [r for r in rewards(car, "fast") if r != 2]
    assert (np.mean(crashes), np.std(crashes)) == approx((-5, 1), abs=0.15)


@block("levels", 'kind = "bandit"')
def test_the_arms_pay_as_written_and_each_pull_is_an_episode(code):
    surgery, stall = (rewards(level(code), arm) for arm in ("surgery", "new-stall"))
    assert set(surgery) == {0, 1} and np.mean(surgery) == approx(0.95, abs=0.02)
    assert (np.mean(stall), np.std(stall)) == approx((6, 2), abs=0.2)
    run = rlplay.Run(level(code), seed=0)
    run.advance(steps=10)
    assert (run.episodes, run.state) == (10, "bandit")


@block("levels", 'kind = "chase"')
def test_the_chase_pays_as_written(code):
    run, paid = rlplay.Run(level(code), "random", seed=0), set()
    for _ in range(3000):
        run.step()
        paid.add(run.last.step.r + 1)  # without the cost of the move
    assert {0, 10, 10 + 500, -500} <= paid and paid & {200, 10 + 200}
    assert paid <= {food + ghost for food in (0, 10) for ghost in (0, 200, -500)} | {10 + 500}
    wandering = rlplay.Run(level(code.replace('"hunt"', '"random"')), seed=0)
    assert run.run_state.world.hunt > 0 and wandering.run_state.world.hunt == 0


@block("adding-a-learner", "from rlplay.agents.tabular")
def test_the_recipe_for_a_learner_works_as_one_file_and_one_line(code, tmp_path):
    line = text_of("adding-a-learner", "from rlplay.agents.episode_q")
    package = shutil.copytree(Path(rlplay.__file__).parent, tmp_path / "rlplay")
    (package / "agents" / "episode_q.py").write_text(code, "utf-8")
    registry = package / "agents" / "__init__.py"
    registry.write_text(registry.read_text().replace("\nLEARNERS", f"{line}\nLEARNERS"))
    (tmp_path / "log.csv").write_text("A, east, B, -1\nB, east, A, -1\nA, east, x, 10\n")
    flags = "--agent episode-q --order last --alpha 1 --gamma 0.5 --actions seen --json"
    printed = subprocess.check_output(
        [sys.executable, "-m", "rlplay", "learn", "log.csv", *flags.split()], cwd=tmp_path
    )
    assert json.loads(printed)["q"] == {"A": {"east": -1 + 2}, "B": {"east": -1 + 5}}


CHECKED_BLOCKS.add(("adding-a-learner", "from rlplay.agents.episode_q"))


# The book's chapters 4 and 5


@command("rlplay solve gambler")
def test_the_gamblers_values_and_ties(line):
    solved = as_json(line)
    values = [solved["values"][capital] for capital in ("25", "51", "99")]
    assert values == approx([0.16, 0.403098, 0.964333], abs=5e-7)
    assert solved["policy"]["51"] == ["1", "49"]


@command("rlplay watch car-rental")
async def test_the_car_rental_is_watched_by_policy_iteration(line):
    """test_car_rental.py follows its rounds."""
    async with opened(line) as player:
        assert "Policy iteration" in player.text and "RUNNING" in player.text


@command("rlplay solve blackjack --policy drawn")
def test_the_value_of_example_5_4(line):
    assert as_json(line)["values"]["13,2,soft"] == approx(-0.2772, abs=5e-5)


@command("rlplay train blackjack --sampling importance --epsilon 0.5 --episodes 50000000")
def test_monte_carlo_learns_figure_5_2(line):
    """A tenth of the hands leaves at most a few close choices wrong."""
    policy = as_json(line.removesuffix("0"), "--seed 0")["policy"]
    assert sum(policy[state] != best for state, best in FIGURE_5_2.items()) <= 2


# Worlds that move


@command("rlplay train mountain-car --episodes 500 --evaluate 100")
def test_tiles_take_the_car_to_the_flag(line, cli):
    report = cli.json(*shlex.split(line)[1:], "--seed", 0)
    assert report["agent"] == "linear-sarsa"
    assert report["evaluation"]["mean_return"] == approx(-115, abs=15)


@command("rlplay compare mountain-car q-learning --sweep bins=3,12,64 --episodes 1000 --seeds 5")
def test_a_middle_number_of_bins_does_best(line, cli):
    agents = cli.json(*shlex.split(line)[1:], "--seed", 0)["agents"]
    coarse, middle, fine = (np.mean(agent["mean"][-100:]) for agent in agents)
    assert max(coarse, fine) < -190 < middle


# gymnasium.md


@command("rlplay watch gym:CartPole-v1")
async def test_gymnasiums_cart_pole_is_watched(line):
    async with opened(line) as player:
        await player.until(lambda: player.session.steps > 0 and "of 12°" in player.text)


@command("rlplay solve gym:FrozenLake-v1:is_slippery=false")
def test_a_lake_that_is_not_slippery_takes_six_moves(line):
    assert as_json(line)["start_value"] == approx(0.9**5)


@block("gymnasium", "import gymnasium, rlplay")
def test_an_environment_is_loaded_with_its_arguments_and_wrappers(code):
    exec(code, names := {})
    assert rlplay.solve(names["level"]).start_value == approx(0.9**5)
    names["run"].advance(episodes=30)
    assert set(names["run"].curve.returns.tolist()) == {0, 1}  # a loss pays 0, not -1


@block("gymnasium", "env = rlplay.as_gym(")
def test_a_level_is_an_environment(code):
    exec(f"import gymnasium, rlplay\n{code}", names := {})
    assert names["env"].reset()[0] == 3 * 12
    assert "@ C C" in names["env"].render()
    assert names["noisy"].unwrapped.level.options["noise"] == 0.1


# coursework.md


@command("rlplay list assignments")
def test_the_listed_assignments_are_those_in_the_table(line):
    page = PAGES["coursework"].read_text("utf-8")
    assert [f"`{x['name']}`" in page for x in as_json(line)] == [True] * 6


@command("rlplay assignment q-learning work")
def test_an_assignment_is_a_sheet_and_a_starter(line):
    output(line)
    assert sorted(x.name for x in Path("work").iterdir()) == ["my_q_learning.py", "q-learning.md"]


@command("rlplay grade work/my_q_learning.py --as q-learning")
@block("coursework", "Update 4")
def test_the_manuals_agent_passes_until_it_forgets_gamma(line, code, cli):
    Path("work").mkdir()
    file = Path("work/my_q_learning.py")
    file.write_text(text_of(*AGENT), "utf-8")
    assert "passes 8 of 8" in output(line)
    file.write_text(text_of(*AGENT).replace("self.gamma * ", ""), "utf-8")
    printed = cli.run(*shlex.split(line)[1:]).stdout
    assert all(row in printed for row in code.splitlines())


@command("rlplay grade submissions --as q-learning --csv marks.csv")
def test_each_file_of_a_class_gets_a_row(line):
    answers.hand_in(Path("submissions"), [answers.Q_LEARNING] * 2)
    output(line)
    rows = csv.DictReader(Path("marks.csv").read_text("utf-8-sig").splitlines())
    assert [(Path(x["file"]).parent.name, x["score"]) for x in rows] == [
        ("000", "1.0"),
        ("001", "1.0"),
    ]


@command(
    "rlplay grade /autograder/submission/my_sarsa.py --as sarsa "
    "--gradescope /autograder/results/results.json"
)
def test_gradescopes_line_writes_its_results(line):
    Path("my_sarsa.py").write_text(answers.SARSA, "utf-8")
    output(re.sub(r"/autograder/\w+/", "", line))
    assert json.loads(Path("results.json").read_bytes())["score"] == 8


@command(
    "rlplay compare testbed greedy q-learning:epsilon=0.01 q-learning:epsilon=0.1 "
    "--seeds 2000 --episodes 1000 --measure best"
)
def test_both_halves_of_figure_2_2(line):
    """The heights at which the book's curves end, read from the figure."""
    found = [agent["summary"] for agent in as_json(line, "--seed 0")["agents"]]
    assert [x["return"]["mean"] for x in found] == approx([1.03, 1.3, 1.37], abs=0.07)
    assert [x["best"]["mean"] for x in found] == approx([0.35, 0.59, 0.8], abs=0.04)


@command("rlplay compare drifting-arms q-learning:alpha=0.1 q-learning:alpha=1/n")
def test_a_constant_alpha_beats_the_mean_when_arms_drift(line):
    """The book's exercise 2.5."""
    constant, mean = (x["summary"] for x in as_json(line, "--seed 0 --seeds 30")["agents"])
    assert constant["best"]["mean"] > mean["best"]["mean"] + 0.1
    assert 0 < constant["regret"]["mean"] < mean["regret"]["mean"]


@command("rlplay compare reminders thompson linear-q:features=action")
def test_a_learner_that_ignores_the_context_does_worse(line):
    found = as_json(line, "--seed 0 --seeds 3")
    returns = [agent["summary"]["return"]["mean"] for agent in found["agents"]]
    assert found["best_return"] == approx(0.7) and returns == approx([0.7, 0.467], abs=0.06)


@command("rlplay train short-corridor")
def test_reinforce_finds_the_best_chance_in_the_corridor(line):
    """The book's example 13.1."""
    assert as_json(line, "--seed 0 --steps 40000")["policy_value"] == approx(-11.66, abs=0.15)


@command("rlplay train baird")
def test_bairds_example_diverges_and_says_why(line):
    why = as_json(line, "--seed 0")["diverged"]
    assert all(cause in why for cause in ("features", "bootstrapping", "off-policy"))
    for cure in ("--features one-hot", "--gamma 0", "--off-policy 0"):
        found = as_json(line, f"--seed 0 --steps 4000 {cure}")
        assert "diverged" not in found and max(map(abs, found["values"].values())) < 12


@command(
    "rlplay compare random-walk td:alpha=0.1 direct:alpha=0.02 --initial-v 0.5 --episodes 100 "
    "--seeds 100"
)
def test_td_has_less_error_than_constant_alpha_monte_carlo(line):
    td, direct = as_json(line, "--seed 0 --seeds 6 --episodes 25 --workers 1")["agents"]
    assert td["summary"]["error"]["mean"] < direct["summary"]["error"]["mean"]


@command("rlplay play maze --agent n-step-sarsa:n=10")
def test_a_walk_to_the_goal_raises_ten_actions(line):
    run = rlplay.Run(line.split()[2], line.split()[-1], seed=0)
    for way in "sseeeneeeeennn":
        run.step({"n": "north", "e": "east", "s": "south"}[way])
    assert sum(value > 0 for value in run.values.values()) == 10


@command(
    "rlplay compare blocking-maze dyna-q:kappa=0 dyna-q --steps 3000 --measure total",
    "rlplay compare shortcut-maze dyna-q:kappa=0 dyna-q --steps 6000 --measure total",
)
def test_dyna_q_plus_earns_more_in_a_maze_that_changes(line):
    with compiled():
        usual, plus = as_json(line, "--seed 0 --seeds 4 --workers 1")["agents"]
    assert usual["total"]["mean"][-1] < plus["total"]["mean"][-1]
    assert plus["summary"]["total"]["mean"] == plus["total"]["mean"][-1]


@command("rlplay compare maze dyna-q prioritized-sweeping --planning-steps 5")
def test_prioritized_sweeping_finds_a_short_route_sooner(line):
    dyna, sweeping = as_json(line, "--seed 0 --seeds 3 --episodes 4 --workers 1")["agents"]
    assert sum(sweeping["length"]["mean"][1:]) < sum(dyna["length"]["mean"][1:])


@block("levels", "[[change]]")
def test_walls_move_at_their_step(code):
    walls = level('map = """\nS . 1\n# . .\n"""\n' + code)
    assert [walls.at(step).world.find("B1") for step in (999, 1000)] == [1, None]
