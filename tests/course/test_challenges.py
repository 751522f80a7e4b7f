"""The game: what the fog hides, and how a total is judged."""

import random
import re
from datetime import date
from types import SimpleNamespace

import numpy as np
import pytest

from rlplay.course.challenges import built_in
from rlplay.course.challenges.built_in import CHALLENGES
from rlplay.course.challenges.challenge import Challenge, ChallengeChoice, find_challenge
from rlplay.course.challenges.game import Best, ChallengeRun, judge
from rlplay.course.progress import ProgressStore
from tests import explorer
from tests.helpers import level, slow_except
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


def stars_for(challenge, choose):
    return judge(played(challenge, choose), ProgressStore()).stars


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
def test_stars_are_earned_by_exploring_and_not_by_one_key_or_by_chance(spec):
    draw, worlds = random.Random(0), [Challenge(ChallengeChoice(spec), seed) for seed in range(5)]
    for a in range(worlds[0].level.world.width):
        assert stars_for(worlds[a], lambda game, a=a: a) == 0
    at_random = [stars_for(x, lambda game: draw.randrange(game.world.width)) for x in worlds]
    assert np.count_nonzero(at_random) <= 1
    explored = [stars_for(x, explorer.choose) for x in worlds]
    assert 3 in explored and np.count_nonzero(explored) >= 3


@pytest.mark.parametrize("seed", [46813, 1, 2])
def test_going_through_the_mud_earns_no_star(seed):
    challenge = Challenge(find_challenge("marsh"), seed)
    assert stars_for(challenge, lambda game: 1 if game.steps else 3) == 0  # not only one move


@pytest.mark.parametrize("name", ["two-stalls", "food-court", "clinic", "testbed"])
def test_trying_every_arm_leaves_the_third_star_in_reach(name):
    def each_then_best(game):
        return game.steps if game.steps < game.world.width else knowing(game)

    for seed in range(5):
        assert stars_for(Challenge(find_challenge(name), seed), each_then_best) == 3


def test_a_lucky_guess_sets_no_record_but_one_look_at_the_other_arm_does():
    challenge = Challenge(find_challenge("tea-stall"), 0)
    assert stars_for(challenge, knowing) == 0
    assert ProgressStore().recall(Best, challenge.name) == Best(0, None, [0])
    careful = played(Challenge(find_challenge("tea-stall"), 1), lambda game: min(game.steps, 1))
    assert judge(careful, ProgressStore()).skill == pytest.approx(1 - 1 / 7.5)


def test_the_date_chooses_the_daily_challenge(monkeypatch, cli):
    def on(day, seed):
        monkeypatch.setattr(built_in, "date", SimpleNamespace(today=lambda: date(2027, 1, day)))
        return Challenge(find_challenge("daily"), seed)

    mine, yours, next_day = on(4, 1), on(4, 2), on(5, 1)
    assert (mine.seed, mine.level.text) == (20270104, yours.level.text)
    assert next_day.level.title != mine.level.title and next_day.name != mine.name
    assert "Leave out --seed" in cli.refusal("challenge", "daily", "--seed", 1)


@pytest.mark.parametrize("spec", slow_except(CHALLENGES[::5], CHALLENGES), ids=lambda x: x.name)
def test_no_learner_beats_the_optimum(spec):
    challenge = Challenge(ChallengeChoice(spec), 5)
    assert max(challenge.learners.values()) < challenge.optimum


def test_only_a_first_attempt_sets_a_personal_best():
    first, other = (Challenge(ChallengeChoice(level(DOORS)), seed) for seed in (0, 1))
    poor = judge(played(first, lambda game: 3 if game.steps else 0), ProgressStore())
    assert judge(played(first, knowing), ProgressStore()).replay
    assert ProgressStore().recall(Best, first.name).skill == poor.skill
    better = judge(played(other, lambda game: 1 if game.steps else 3), ProgressStore())
    assert ProgressStore().recall(Best, first.name) == Best(3, better.skill, [0, 1])


async def begin(player, source, seed=1):
    player.app.student.challenge, player.app.student.seed = source, seed
    return await player.press("C enter")


async def finish(player, choose=knowing):
    """On a grid only the last episode is played by keys, to save time."""
    screen = player.app.screen
    game = screen.game
    while not game.challenge.has_one_state and game.episodes < game.challenge.episodes - 1:
        game.move(choose(game))
    while not game.over:
        a, scene = choose(game), screen.scene
        if a in scene.offered:
            await player.press("tab " * ((a - scene.selected) % len(scene.offered)) + "enter")
        else:
            await player.press(ARROWS[game.world.direction(game.s, a)])
        if player.app.screen is not screen:
            await player.press("enter")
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
        assert "usual-stall lost 1; new-stall was better" in text


@pytest.mark.parametrize(
    ("name", "size", "theme"),
    [
        ("two-stalls", (140, 40), ()),
        ("food-court", (80, 24), ("none", True)),
        pytest.param("three-doors", (80, 24), ("16", False), marks=pytest.mark.slow),
        ("windy-maze", (80, 24), ()),
        pytest.param("max-bias", (80, 24), (), marks=pytest.mark.slow),
        ("gym:FrozenLake-v1", (140, 40), ()),
    ],
)
async def test_a_game_is_played_to_its_verdict(name, size, theme):
    async with playing(size=size, theme=theme) as player:
        await begin(player, find_challenge(name))
        text = await finish(player)
        earned = 0 if player.app.screen.game.guessed else 3
        score = f"Your score: {100 if earned else 0} of 100"
        assert all(word in text for word in ("REVEALED", "Perfect play", score))
        await player.press("v v down up")
        assert f"{earned} of 3" in await player.press("escape")


async def test_the_score_that_is_shown_is_the_one_that_the_stars_need():
    async with playing() as player:
        await begin(player, find_challenge("two-stalls"), 907054)
        text = await finish(player, lambda g: 1 - knowing(g) if g.steps < 3 else knowing(g))
        assert "★★☆ Your score: 60 of 100" in text  # 3 poor cups, and random play has 7.5
        assert "the next star needs a score of 70" in text
        assert re.search(r"You +━+ +60 ", text.splitlines()[2])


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
        await player.until(lambda: player.app.screen.scene.run.steps)
        assert "Daily challenge" in await player.press("escape")


async def test_a_world_with_no_way_out_says_so_and_gives_no_star():
    async with playing() as player:
        assert "No exit can be reached" in await begin(
            player, ChallengeChoice(level("max_steps = 2\nmap = 'S # 1'"))
        )
        text = await finish(player)
        assert "☆☆☆ Your score: 0" in text and "nothing to win" in text
        assert "No exit can be reached" in text


def test_a_world_too_large_to_play_by_hand_is_refused(cli, write):
    assert "needs a model" in cli.refusal("challenge", "drifting-arms")
    large = write("S" + ("." * 50 + "\n.") * 50 + "." * 49 + "G")
    assert "up to 2,500 states" in cli.refusal("challenge", large)
    assert "challenges 1 to 10" in cli.refusal("challenge", "11")
    assert len(cli.json("list", "challenges")) == 11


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
        asha.expect(r"\b1 of \d+ done")
