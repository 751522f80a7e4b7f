"""A contest: what is hidden until the round ends, what counts, and how the class is ranked."""

import asyncio
import csv
import re
import signal
import sys
from contextlib import asynccontextmanager
from functools import partial

import pytest

from rlplay.course.challenges.challenge import find_challenge, score
from rlplay.course.challenges.contest import Contest
from rlplay.course.challenges.scoreboard import Round, Score, Standing, ranked
from rlplay.course.student import Student
from rlplay.lab.session import start
from rlplay.serve.record import ClassRecord
from rlplay.serve.scoreboard import Scoreboard, ScoreClient
from rlplay.tui.app import RlplayApp
from rlplay.tui.screens import challenge_list
from rlplay.tui.screens.challenge_list import ChallengeList
from tests.screen import Player, settled
from tests.serving import needs_ssh, serve, ssh, temporary_home
from tests.terminal import Terminal

SECRETS = r"seed|true mean|whole world|★|UCB|Your score:|lost"


class Class:
    def __init__(self, folder, seed=None):
        self.record, self.news = ClassRecord(folder / "class.csv"), []
        self.board = Scoreboard(self.record, seed)
        self.board.listen(self.news.append)

    def client(self, player):
        return ScoreClient(self.board.descriptors, player, f"guest{player}")

    def contest(self, player, name="two-stalls"):
        return Contest(self.client(player), find_challenge(name), is_named=True)

    async def catch_up(self, *contests):
        await asyncio.sleep(0.02)
        for contest in contests:
            contest.scores.refresh()

    @asynccontextmanager
    async def app(self, player, name="two-stalls"):
        student = Student(challenge=find_challenge(name), seed=7, scores=self.client(player))
        over = partial(ChallengeList, begin=True)
        app = RlplayApp(start("book", None, 1), over=over, student=student)
        async with app.run_test(size=(80, 24)) as pilot:
            await settled(app)
            yield Player(app, pilot)


@pytest.fixture(autouse=True)
def quick_news(monkeypatch):
    monkeypatch.setattr("rlplay.serve.scoreboard.POSTING_SECONDS", 0)
    monkeypatch.setattr(challenge_list, "NEWS_SECONDS", 0.02)
    monkeypatch.setattr("rlplay.course.challenges.challenge.BANDIT_SEEDS", 2)
    monkeypatch.setattr("rlplay.course.challenges.challenge.GRID_SEEDS", 1)


def play(contest, actions):
    for a in actions:
        contest.game.move(a)
        contest.post(contest.game)


def shows(player, words):
    return player.until(lambda: words in player.text)


def test_places_go_by_score_and_not_by_luck():
    entries = [(99.0, None), (50.0, 20), (10.0, 90), (12.0, 90)]
    standings = [Standing(i, "", Score("x", 1, t, None, s)) for i, (t, s) in enumerate(entries)]
    assert [(at, x.player) for at, x in ranked(standings)] == [(1, 3), (1, 2), (3, 1), (None, 0)]


async def test_only_a_first_attempt_counts_and_it_survives_a_quit(tmp_path):
    room = Class(tmp_path)
    first, rival = room.contest(1), room.contest(1)
    assert rival.game.steps == 0
    play(first, [0, 1, 0])
    play(rival, [1] * 15)  # another attempt by the same player
    await room.catch_up()
    back = room.contest(1)
    assert back.game.moves == first.game.moves
    play(back, [0] * 12)
    play(first, [1] * 12)
    back.end_round()  # a guest cannot
    await room.catch_up(back)
    ((place, standing),) = back.ranking
    assert (place, standing.score.moves, back.is_open) == (1, "010" + "0" * 12, True)


@pytest.mark.parametrize(("name", "seed"), [("marsh", None), ("daily", None), ("marsh", 7)])
async def test_each_round_has_a_hidden_seed_unless_one_was_given(tmp_path, name, seed):
    room = Class(tmp_path, seed)
    presenter, guest = room.contest(0, name), room.contest(1, name)
    seeds = [guest.game.seed]
    play(guest, [0])
    for change in (presenter.end_round, presenter.start_round):
        change()
        await room.catch_up(presenter, guest)
    assert (guest.round, guest.ranking, guest.game.steps) == (Round(2), [], 0)
    seeds += [guest.game.seed, presenter.game.seed]
    assert seeds == [7, 7, 7] if seed else seeds[0] != seeds[1] == seeds[2]
    assert find_challenge(name).seed not in seeds


async def test_a_guest_learns_nothing_of_the_world_until_the_round_ends(tmp_path):
    room = Class(tmp_path)
    room.record.joined(1, "guest1")
    for player in range(2, 151):
        room.client(player).post(Score("two-stalls", 15, 1.0, 3, 101))
    async with room.app(1) as guest:
        await guest.press("right enter left " + "enter " * 14)
        await shows(guest, "150 guest1")
        assert "total reward of" in guest.text
        for key in ("r", "a", "w", "n", "v", "escape", "enter"):
            assert not re.search(SECRETS, await guest.press(key)), key
        assert "FINISHED" in guest.text
        room.contest(0).end_round()
        await shows(guest, "REVEALED")
        earned = score(guest.app.screen.outcome.skill)
        assert re.search(rf"150 guest1 +[★☆]+ +{earned}\b", guest.text)
        assert "· practice" in await guest.press("r")
        room.contest(0).start_round()
        await shows(guest, "A new round has begun")
        assert re.search("round 2 .*pull 1 of 15", await guest.press("enter"))
    room.record.close()
    (row,) = csv.DictReader(room.record.path.read_text("utf-8-sig").splitlines())
    assert row["contest two-stalls round 1 score"] == str(earned)


async def test_a_game_that_is_finished_after_the_round_does_not_count(tmp_path):
    room = Class(tmp_path)
    async with room.app(1) as guest:
        await guest.press("enter")
        await room.catch_up()
        room.contest(0).end_round()
        await shows(guest, "does not count")
        await guest.press("enter " * 14)
        assert re.search("guest1 +1/15", await shows(guest, "REVEALED"))
        await guest.press("w")
        assert guest.app.screen.scene.session.seed != room.contest(1).game.seed


async def test_the_presenter_sees_the_world_only_after_ending_the_round(tmp_path):
    room = Class(tmp_path)
    async with room.app(0, "marsh") as presenter:
        play(room.contest(1, "marsh"), [1])
        await shows(presenter, "guest1")
        for key in ("w", "v", "n", "escape", "enter"):
            assert not re.search(SECRETS, await presenter.press(key)), key
        assert "e end the round" in presenter.text
        await presenter.press("e")
        assert "The whole world" in await shows(presenter, "Dyna-Q")
        await presenter.press("n")
        assert not re.search(SECRETS, await shows(presenter, "ROUND 2"))
        await presenter.press("escape home ctrl+n")
        await presenter.until(lambda: room.news[-1] == "Round 1 of two-stalls has begun.")


HOST = """
import asyncio, pathlib, sys
from rlplay.course.challenges.scoreboard import Score
from rlplay.serve.record import ClassRecord
from rlplay.serve.scoreboard import Scoreboard, ScoreClient
async def main():
    board = Scoreboard(ClassRecord(pathlib.Path(sys.argv[1])))
    board.listen(print)
    print(board.let_host_end_rounds())
    ScoreClient(board.descriptors, 1, "ada").post(Score("marsh", 8, 1.0, 2, 55))
    await asyncio.sleep(60)
asyncio.run(main())
"""


def test_with_no_presenter_the_host_ends_and_starts_rounds(tmp_path):
    with Terminal([sys.executable, "-c", HOST, str(tmp_path / "class.csv")]) as host:
        host.expect("(?s)Press enter to end the round.*ada finished marsh")
        host.send("\r")
        host.expect(r"Round 1 of marsh has ended\. 1\. ada \(55\)")
        host.process.send_signal(signal.SIGUSR1)
        host.expect("Round 2 of marsh has begun")


@needs_ssh
def test_a_contest_over_ssh(tmp_path):
    command = serve("--present", "--open", "--port", "0", "--challenge", "two-stalls")
    with Terminal(command, **temporary_home(tmp_path)) as lecturer:
        port = lecturer.expect(r"ssh -p (\d+) ")[1]
        with Terminal(ssh(port, "asha")) as asha:
            asha.expect("pull 1 of 15")
            lecturer.send("C")
            lecturer.expect("enter scoreboard")
            lecturer.send("\r")
            asha.send("\r" * 15)
            asha.expect("FINISHED")
            lecturer.expect(r"(?s)1 asha .*e end the round")
            assert not re.search(SECRETS, asha.text + lecturer.text)
            lecturer.send("e")
            lecturer.expect("true mean")
            asha.expect("(?s)REVEALED.*true .*r replay")
