"""A run that took a step is kept: after a switch, a quit, Ctrl-C or a closed terminal."""

import shutil
import signal
from pathlib import Path

import pytest

import rlplay
from rlplay.lab import recent
from rlplay.lab.recent import RecentRuns
from rlplay.lab.saved import last_run
from tests.helpers import state_of
from tests.screen import playing
from tests.serving import Server, needs_ssh
from tests.terminal import DOWN, RLPLAY, UP, Terminal

FORMAT_1 = Path(__file__).parents[1] / "saved" / "format-1.rlplay"
AGENT = """
class Mine:
    def act(self, state, actions):
        return actions[0]

    def learn(self, state, action, reward, next_state, next_actions):
        pass
"""


def kept_steps():
    return [entry.summary().steps for entry in RecentRuns().entries()]


def run_of(steps, level="book"):
    run = rlplay.Run(level, seed=1)
    run.advance(steps=steps)
    return run


@pytest.mark.parametrize(
    "keys",
    [
        "a enter",
        "w down enter",
        "R y",
        "E up up right space escape",
        "E right_square_bracket escape y",
    ],
)
async def test_a_run_that_was_left_can_be_continued(keys):
    async with playing() as player:
        await player.press("up . .")
        first, before = player.session, state_of(player.session)
        assert "is kept" in await player.press(keys)
        assert player.session is not first
        await player.press("m")
        assert "3 steps of q-learning" in await player.click("recent runs")
        assert "step 3 " in await player.press("enter")
        assert (state_of(player.session), player.session.played) == (before, first.played)


async def test_watching_after_a_challenge_keeps_the_run():
    async with playing("cliff") as player:
        await player.press("up up C enter")
        contest = player.app.screen
        while not contest.game.over:
            contest.game.move(0)
        await player.until(lambda: player.app.redraw() or contest.outcome)
        assert "Two tea stalls · UCB" in await player.press("w")
        assert "Cliff walk" in await player.press("escape escape")
        assert player.session.state == "A2"


@pytest.mark.parametrize("keys", ["escape", "q"])
async def test_a_race_is_kept_and_the_playground_is_resumed(keys):
    async with playing() as player:
        await player.press("up c enter")
        race = player.app.screen.race
        await player.until(lambda: race.steps > 1)
        await player.press("space")
        await player.pilot.press(keys)
    player.app.keep_work()
    assert kept_steps() == [1, race.steps, race.steps]


async def test_a_planner_is_kept_and_going_on_replaces_the_earlier_copy():
    async with playing(agent="value-iteration") as player:
        assert "no other recent run" in await player.press(". . O")
        assert "2 sweeps of value-iteration" in await player.press("w enter O")
        await player.press("enter . w enter")
    assert kept_steps() == [3]


@pytest.mark.parametrize("keys", ["a down enter", "w down enter"])
async def test_it_asks_before_it_drops_a_run_of_your_own_agent(write, keys):
    async with playing(agent=write(AGENT, "mine.py")) as player:
        mine = player.session
        await player.press("up")
        await player.until(lambda: mine.steps)
        assert "cannot be kept" in await player.press(keys)
        await player.press("enter")
        assert player.session is mine
        await player.press(f"{keys} y")
        assert player.session is not mine


def test_two_copies_keep_both_runs_and_only_looking_changes_nothing():
    with Terminal([*RLPLAY, "play", "cliff"]) as one, Terminal([*RLPLAY, "play"]) as two:
        for terminal, steps in ((one, 2), (two, 1)):
            terminal.expect("PAUSED")
            terminal.send(UP * steps)
            terminal.expect(f"step {steps} ")
        two.send("\x03")
        assert two.exit_code() == 0
        one.hang_up()
        assert one.process.wait(60) == 0
    with Terminal([*RLPLAY, "open", str(FORMAT_1)]) as terminal:
        terminal.expect("step 501 ")
        terminal.send("q")
        assert terminal.exit_code() == 0
    assert (kept_steps(), rlplay.open().state) == ([2, 1], "A2")


def test_looking_at_an_older_run_keeps_its_place_and_its_new_options():
    runs = RecentRuns()
    for steps in (1, 2):
        runs.keep(run_of(steps))
    older = runs.open(runs.entries()[1])
    older.change(alpha=0.25)
    runs.keep(older)
    assert kept_steps() == [2, 1]
    assert runs.open(runs.entries()[1]).options["alpha"] == 0.25


def test_two_copies_that_resume_one_run_both_keep_theirs():
    RecentRuns().keep(run_of(5))
    copies = [(runs := RecentRuns(), runs.resume()) for _ in range(2)]
    for more, (runs, run) in enumerate(copies, 1):
        run.advance(steps=more)
        runs.keep(run)
    assert kept_steps() == [7, 6]


async def test_the_last_run_of_version_0_2_is_still_found():
    last_run().parent.mkdir(parents=True)
    shutil.copy(FORMAT_1, last_run())
    assert rlplay.open().steps == 501
    async with playing() as player:
        assert "An earlier run" in await player.press("up O")
        await player.press("enter")
        await player.until(lambda: player.session.steps == 501)
    assert rlplay.open().steps == 1
    assert last_run().read_bytes() == FORMAT_1.read_bytes()


def test_the_oldest_go_when_a_limit_is_reached(monkeypatch):
    runs = RecentRuns()
    for steps in range(1, recent.MOST_RUNS + 3):
        runs.keep(run_of(steps))
    assert kept_steps() == list(range(recent.MOST_RUNS + 2, 2, -1))
    monkeypatch.setattr(recent, "MOST_BYTES", 2.5 * runs.entries()[0].size)
    runs.keep(run_of(33))
    assert kept_steps() == [33, 32]
    monkeypatch.setattr(recent, "MOST_BYTES", 1)
    runs.keep(run_of(34))
    assert kept_steps() == [34]


async def test_a_damaged_run_says_so():
    RecentRuns().keep(run_of(1))
    RecentRuns().entries()[0].source.write_text("?")
    async with playing() as player:
        await player.press("O enter")
        await player.until(lambda: "cannot be opened" in player.text)


@needs_ssh
def test_a_guest_gets_back_only_their_own_runs(tmp_path):
    RecentRuns().keep(run_of(77, "cliff"))
    with Server(tmp_path, "--open") as server, server.join("ada") as ada:
        ada.expect("Welcome, ada")
        for keys, shown in (
            ("O", "no other recent run"),
            ("..", "step 2 "),
            (f"w{DOWN}\r", "step 0 "),
            ("O", "(?s)2 steps of.*1 of 1"),
            ("\r", "step 2 "),
        ):
            ada.send(keys)
            ada.expect(shown)
        ada.send("q")
        assert ada.exit_code() == 0
        assert "Traceback" not in server.log
    assert kept_steps() == [77]


@pytest.mark.parametrize("closes", [False, True], ids=["ctrl-c", "closed terminal"])
@pytest.mark.parametrize("saves", [True, False])
def test_training_that_is_stopped_is_kept(tmp_path, saves, closes):
    path = tmp_path / "f" if saves else None
    flags = ["--steps", "1e11", "--seed", "3", *["--save", str(path)] * saves]
    with Terminal([*RLPLAY, "train", "cliff", *flags]) as terminal:
        terminal.expect(r"step [1-9]")
        if closes:
            terminal.hang_up()
        else:
            terminal.process.send_signal(signal.SIGINT)
            terminal.expect("rlplay open")
        assert terminal.process.wait(60) == 130
    run, again = rlplay.open(path), rlplay.Run("cliff", seed=3)
    again.advance(steps=run.steps)
    assert run.steps and run.q == again.q


def test_an_own_agent_is_refused_before_the_training(cli, write, tmp_path):
    flags = "--agent", write(AGENT, "mine.py"), "--steps", "1e11", "--save", tmp_path / "f"
    assert "cannot be saved" in cli.refusal("train", "book", *flags)
