"""The game: what the fog hides, how a total is judged, and the class's scoreboard."""

import random

import numpy as np
import pytest

from rlplay.course.challenges.built_in import CHALLENGES
from rlplay.course.challenges.challenge import Challenge, ChallengeChoice, find_challenge
from rlplay.course.challenges.game import Best, ChallengeRun, judge
from rlplay.course.progress import ProgressStore
from tests import explorer
from tests.helpers import level
from tests.screen import playing
from tests.serving import Server, needs_ssh

every_challenge = pytest.mark.parametrize("spec", CHALLENGES, ids=lambda spec: spec.name)
DOORS = 'living_reward = -1\nexits = "entry"\nmap = "2 S . 10"'
ARROWS = ("up", "right", "down", "left")


def played(challenge, choose):
    game = ChallengeRun(challenge)
    while not game.over:
        game.move(choose(game))
    return game


def knowing(game):
    return int(np.nanargmax(game.challenge.q(game.steps_left)[game.s]))


def test_a_total_is_the_optimum_less_the_mistakes():
    """By hand: east earns 10 - 1 an episode. West earns 2, and a bump into the edge wastes 1."""
    challenge, moves = Challenge(ChallengeChoice(level(DOORS)), 0), iter([3, 3, 0, *[1, 1] * 4])
    outcome = judge(game := played(challenge, lambda game: next(moves)), ProgressStore())
    assert (challenge.optimum, outcome.total, outcome.luck) == (54, 39, 0)
    assert [(m.cost, m.times, game.world.name(m.s), m.a, m.better) for m in outcome.mistakes] == [
        (14, 2, "B1", 3, 1),
        (1, 1, "B1", 0, 1),
    ]


def test_the_broken_toe_level_is_judged_by_its_true_chances():
    challenge = Challenge(find_challenge("broken-toe"), 0)
    assert challenge.optimum == pytest.approx(15 * 0.95)
    assert challenge.random == pytest.approx(15 * (0.95 + 0.9 + 0.1) / 3)
    outcome = judge(played(challenge, lambda game: 1), ProgressStore())
    assert outcome.earned == pytest.approx(15 * 0.9)


def test_luck_is_zero_on_average():
    draw, lucks = random.Random(0), []
    for seed in range(150):
        challenge = Challenge(find_challenge("book"), seed)
        game = played(challenge, lambda g: knowing(g) if draw.random() < 0.7 else 0)
        lucks.append(game.total - challenge.optimum + sum(m.cost for m in game.mistakes))
    assert 0 < abs(np.mean(lucks)) < 3 * np.std(lucks) / np.sqrt(len(lucks))


@every_challenge
def test_the_seed_decides_the_world(spec):
    assert spec.level(3).text == spec.level(3).text
    assert len({spec.level(seed).text for seed in range(10)}) > 3


@every_challenge
def test_sensible_play_earns_more_stars_than_random_play_and_optimal_play_earns_all(spec):
    draw, stars = random.Random(0), []
    for seed in range(4):
        challenge = Challenge(ChallengeChoice(spec), seed)
        players = (knowing, explorer.choose, lambda game: draw.randrange(game.world.width))
        stars.append(
            [judge(played(challenge, choose), ProgressStore()).stars for choose in players]
        )
    optimal, sensible, at_random = np.mean(stars, axis=0)
    assert optimal == (1 if challenge.has_one_state else 3)  # using one arm counts as a guess
    assert sensible >= 1.25 > at_random


def test_a_lucky_guess_sets_no_record_but_one_look_at_the_other_arm_does():
    challenge = Challenge(find_challenge("tea-stall"), 0)
    assert judge(played(challenge, knowing), ProgressStore()).stars == 1
    assert ProgressStore().recall(Best, challenge.name) == Best(1, None, [0])
    careful = played(Challenge(find_challenge("tea-stall"), 1), lambda game: min(game.steps, 1))
    assert judge(careful, ProgressStore()).skill == pytest.approx(1 - 1 / 7.5)


@every_challenge
def test_no_learner_beats_the_optimum(spec):
    challenge = Challenge(ChallengeChoice(spec), 5)
    assert max(challenge.learners.values()) < challenge.optimum


@pytest.mark.parametrize("spec", CHALLENGES[5:], ids=lambda spec: spec.name)
def test_walking_into_a_wall_earns_no_star(spec):
    assert (
        judge(played(Challenge(ChallengeChoice(spec), 21), lambda game: 3), ProgressStore()).stars
        == 0
    )


def test_only_a_first_attempt_sets_a_personal_best():
    first, other = (Challenge(ChallengeChoice(level(DOORS)), seed) for seed in (0, 1))
    poor = judge(played(first, lambda game: 3), ProgressStore())
    assert judge(played(first, knowing), ProgressStore()).replay
    assert ProgressStore().recall(Best, first.name).skill == poor.skill
    judge(played(other, knowing), ProgressStore())
    assert ProgressStore().recall(Best, first.name) == Best(3, 1.0, [0, 1])


async def begin(player, source, seed=1):
    player.app.student.challenge, player.app.student.seed = source, seed
    return await player.press("C enter")


async def finish(player, choose=knowing):
    screen = player.app.screen
    game = screen.game
    while not game.over:
        a, scene = choose(game), screen.scene
        if a in scene.offered:
            await player.press("tab " * ((a - scene.selected) % len(scene.offered)) + "enter")
        else:
            await player.press(ARROWS[game.world.direction(game.s, a)])
    return await player.until(lambda: screen.outcome)


async def test_the_fog_hides_all_that_has_not_been_met():
    world = 'about = "SECRET"\nexits = "entry"\nwind = [0, 0, 1]\nmap = "S # 77\\n. C .\\n. . ."'
    async with playing() as player:
        text = await begin(player, ChallengeChoice(level(world + "\n[tiles.C]\ncliff = -55")))
        assert not any(word in text for word in ("77", "55", "SECRET", "wind", "cliff"))
        assert text.count(" ? ") == 8 + 1  # and the key for help
        assert "left you in A1" in await player.press("right")
        text = await player.press("down right")
        assert "ended in a fall" in text
        assert (text.count(" ? "), "cliff -55" in text, "77" in text) == (5 + 1, True, False)
        assert "Play to the end first" in await player.press("v")


async def test_a_bandit_keeps_its_means_until_the_end():
    async with playing() as player:
        await begin(player, find_challenge("tea-stall"))
        text = await player.press("enter t right enter")
        assert "true" not in text
        assert "regret" not in text
        text = await finish(player)
        assert "+6.000" in text
        assert "usual-stall cost 1; new-stall was better" in text


@pytest.mark.parametrize(
    ("name", "size", "theme"),
    [
        ("two-stalls", (140, 40), ()),
        ("food-court", (80, 24), ("none", True)),
        ("three-doors", (80, 24), ("16", False)),
        ("windy-maze", (80, 24), ()),
        ("max-bias", (80, 24), ()),
        ("gym:FrozenLake-v1", (140, 40), ()),
    ],
)
async def test_a_game_is_played_to_its_verdict(name, size, theme):
    async with playing(size=size, theme=theme) as player:
        await begin(player, find_challenge(name))
        text = await finish(player)
        assert all(word in text for word in ("REVEALED", "Optimum", "You", "Random play", "100%"))
        await player.press("v v down up")
        earned = 1 if player.app.screen.game.guessed else 3
        assert f"{earned} of 3" in await player.press("escape")


async def test_the_result_screen_leads_to_the_next_challenge():
    async with playing() as player:
        await begin(player, find_challenge("1"))
        await finish(player, lambda game: 0)
        assert "pull 1 of 15" in await player.press("r")
        unwrapped = " ".join((await finish(player)).replace("│", " ").split())
        assert "You had seen this world, so it sets no record" in unwrapped
        assert "The food court" in await player.press("n")
        await player.press("enter enter escape")
        assert "pull 3 of 20" in await player.press("enter")  # leaving lost nothing
        await finish(player)
        assert "The food court · UCB" in await player.press("w")


async def test_a_world_with_no_way_out_says_so_and_gives_no_star():
    async with playing() as player:
        assert "No exit can be reached" in await begin(
            player, ChallengeChoice(level("max_steps = 2\nmap = 'S # 1'"))
        )
        text = await finish(player)
        assert "☆☆☆ There is nothing to win here" in text
        assert "No exit can be reached" in text


def test_a_world_too_large_to_play_by_hand_is_refused(cli):
    assert "up to 2,500 states" in cli.refusal("challenge", "chase")
    assert "challenges 1 to 10" in cli.refusal("challenge", "11")
    assert len(cli.json("list", "challenges")) == 10


@needs_ssh
def test_a_class_plays_one_seed_and_sees_a_live_scoreboard(tmp_path):
    with (
        Server(tmp_path, "--open", "--challenge", "two-stalls") as server,
        server.join("asha") as asha,
        server.join("ben") as ben,
    ):
        for guest in (asha, ben):
            guest.expect("pull 1 of 15")
        assert asha.text.splitlines()[0] == ben.text.splitlines()[0]
        written = set(tmp_path.rglob("*"))
        asha.send("\r" * 3)
        ben.expect("asha")
        ben.expect("3/15")
        asha.send("\r" * 12)
        asha.expect("REVEALED")
        ben.expect("1 of 1 finished")
        server.expect("asha finished two-stalls")
        asha.send("\x1b")
        asha.expect("Progress cannot be stored")
        assert set(tmp_path.rglob("*")) == written


@needs_ssh
def test_guests_take_a_lecturers_lesson(tmp_path):
    (tmp_path / "row.txt").write_text("S 1")
    page = '[[page]]\nlevel = "row.txt"\nsay = "Page {}."\n'
    (tmp_path / "mine.toml").write_text(page.format("one") + page.format("two"))
    with Server(tmp_path, "--open", "--lesson", "mine.toml") as server, server.join("asha") as asha:
        asha.expect("Page one.")
        asha.send("\r")
        asha.expect("Page two.")
        asha.send("\r")
        asha.expect("1 of 18 done")
