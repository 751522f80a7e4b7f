"""The course: every claim holds, and a student can get through it by the keys."""

import re

import pytest

from rlplay.core.errors import InputError
from rlplay.course.lessons.claims import NUMBER, check
from rlplay.course.lessons.lesson import CLAIM, LETTERS, built_in_lessons, find_lesson
from rlplay.tui.screens.lesson import LessonScreen
from tests.helpers import slow_except
from tests.screen import playing

LESSONS = built_in_lessons()
every_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)
# Between them they have each kind of page. The claims of all lessons are checked with no screen.
KINDS = "rewards planning td cliff tea-stall features overfitting crawler blackjack n-steps baird"
BY_KEYS = [lesson for lesson in LESSONS if lesson.name in KINDS.split()]
LATE_ENTER = "rlplay.tui.screens.lesson.LATE_ENTER_SECONDS"
OWN = """
title = "Mine [bold]"
[[page]]
level = "maps/row.txt"
agent = "q-learning:alpha=0.5"
say = "Go right."
ask = "What does Q become?"
choices = [0, "{0.5|q(B1, exit)}"]
answer = "B"
do = ["move east", "move exit"]
then = "That took {2|steps} steps."
"""


@pytest.fixture
def own_lesson(write, tmp_path):
    (tmp_path / "maps").mkdir()
    write("S 1", "maps/row.txt")
    return lambda old="", new="": write(OWN.replace(old, new), "mine.toml")


@every_lesson
def test_every_claim_is_true(lesson):
    verdicts = list(check(lesson))
    assert verdicts
    assert [verdict for verdict in verdicts if verdict.problem] == []


@every_lesson
def test_every_number_and_answer_has_a_claim(lesson):
    """Only a formula may hold a bare number, or a question one that its own actions hold."""
    assert sum(bool(page.ask) for page in lesson.pages) >= 2
    for page in lesson.pages:
        done = re.findall(r"\d+(?:\.\d+)?", " ".join(page.do + page.first))
        for text, allowed in ((page.say, []), (page.then, []), (page.ask, done)):
            bare = re.sub(r"`[^`]*`", "", CLAIM.sub("", text))
            figures = [number[0].replace(",", "") for number in NUMBER.finditer(bare)]
            assert [x for x in figures if x not in allowed] == [], text
        claimed = [letter for letter, choice in page.lettered.items() if CLAIM.search(choice)]
        assert claimed == [page.answer] * bool(page.ask)


@pytest.mark.parametrize("letter", LETTERS)
def test_always_giving_one_letter_does_no_better_than_chance(letter):
    asked = [page for lesson in LESSONS for page in lesson.pages if page.ask]
    by_chance = sum(1 / len(page.choices) for page in asked)
    assert sum(page.answer == letter for page in asked) <= by_chance


@every_lesson
def test_no_lesson_has_one_letter_for_all_its_answers(lesson):
    assert len({page.answer for page in lesson.pages if page.ask}) > 1


def test_the_lectures_worked_numbers_are_in_the_course():
    """The figures of IIT Delhi's COL333 slides."""
    figures = {
        "values": ["2.75", "1.75"],
        "model": ["0.75", "0.25", "4"],
        "direct": ["-10", "8", "4", "10", "-2"],
        "td": ["-1", "3"],
        "ucb": ["2.482", "1.482", "2.177", "2.665", "1.665"],
    }
    for name, numbers in figures.items():
        pages = find_lesson(name).pages
        text = " ".join(f"{page.then} {page.choices}" for page in pages)
        assert set(numbers) <= {shown for shown, _ in CLAIM.findall(text)}


async def settle(player):
    screen = player.app.screen
    while isinstance(screen, LessonScreen) and screen.stage.pacer.running:
        screen.stage.pacer.start(at_top_speed=True, instead=screen)
        await player.until(lambda: not screen.stage.pacer.running)
    return await player.press("")


@pytest.mark.parametrize("lesson", slow_except(BY_KEYS, LESSONS), ids=lambda x: x.name)
async def test_a_student_gets_through_by_the_keys(lesson, monkeypatch):
    monkeypatch.setattr(LATE_ENTER, 0)
    monkeypatch.setattr("rlplay.tui.pacer.FRAME_SECONDS", 0.5)  # frames cost more than the runs
    number = LESSONS.index(lesson)
    size, theme = [((80, 24), ()), ((140, 40), ()), ((80, 24), ("16", True))][number % 3]
    async with playing(size=size, theme=theme) as player:
        await player.press("L " + "pagedown " * (number // 10) + "down " * (number % 10) + "enter")
        screen, verdicts = player.app.screen, set()
        assert screen.lesson.name == lesson.name
        while player.app.screen is screen:
            if "As you predicted" in await settle(player):
                verdicts.add(screen.player.at)
            asked = screen.asking and not screen.more_to_read
            await player.press(screen.player.page.answer if asked else "enter")
        asked = sum(bool(page.ask) for page in lesson.pages)
        assert len(verdicts) == asked
        assert f"{asked} of {asked} predictions right" in player.text
        assert f"1 of {len(LESSONS)} done" in player.text


async def test_a_page_waits_for_its_prediction_and_its_action():
    async with playing() as player:
        await player.press("L down down down down down enter")
        assert "First press a, b, c or d to predict" in await player.press("right")
        assert "You predict: -2." in await player.press("a")
        assert "First press → to move east" in await player.press("left")
        text = await player.press("right")
        assert "You said: -2. The answer: -1" in text
        assert "V(B) ← (1 - 0.5)·0 + 0.5·(-2 + 1·0) = -1" in text


async def test_enter_just_after_a_run_ends_does_not_skip_the_explanation(monkeypatch):
    monkeypatch.setattr(LATE_ENTER, 600)
    async with playing() as player:
        await player.press("L down down down down enter b space")
        await settle(player)
        assert "No value changed until" in await player.press("enter")
        player.app.screen._ignore_enter_until -= 600  # as if that time had passed
        assert "page 2 of 4" in await player.press("enter")


async def test_the_true_values_are_hidden_until_the_prediction():
    async with playing(size=(140, 40)) as player:
        text = await player.press("L down down down down down enter")
        assert ("true 4" in text.replace("+", ""), "true V" in text) == (False, False)
        assert "a-d predict" in text
        assert "true +4.00" in await player.press("b")


async def test_free_play_does_not_spoil_the_next_page():
    async with playing() as player:
        await player.press("L down down down down down enter b right")
        assert "step 9" in await player.press("left right left right left")
        assert "step 4" in await player.press("enter")
        assert "V(C) ← (1 - 0.5)·0 + 0.5·(-2 + 1·8) = 3" in await player.press("b right")
        assert "step 3" in await player.press("p")


async def test_progress_is_remembered():
    async with playing() as player:
        await player.press("L down enter enter b enter enter")
    async with playing() as player:
        assert "You are on page 3 of 6" in await player.press("L down")
        assert "page 3 of 6" in await player.press("enter")
        assert "sweep 1" in player.text


async def test_progress_that_cannot_be_stored_lasts_until_quitting(monkeypatch, write):
    for name in ("XDG_STATE_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
        monkeypatch.setenv(name, write("a file, where a folder should be"))
    async with playing() as player:
        text = await player.press("L down enter enter escape")
        assert "Progress cannot be stored" in text
        assert "You are on page 2 of 6" in text


def test_lessons_are_listed_and_found_by_name_or_number(cli):
    names = [entry["name"] for entry in cli.json("list", "lessons")]
    assert len(names) >= 14
    assert find_lesson("MEAN_AGE") == find_lesson(str(names.index("mean-age") + 1))
    assert "Did you mean cliff?" in cli.refusal("lesson", "clif")


def test_a_lecturers_lesson_is_checked(cli, own_lesson):
    assert "bears out 2 of 2 claims" in cli.text("lesson", own_lesson(), "--check")
    result = cli.run("lesson", own_lesson("{2|", "{3|"), "--check")
    assert result.exit_code == 2
    assert "Page 1 says '3', but it is 2." in result.stdout


@pytest.mark.parametrize(
    ("claim", "problem"),
    [
        ("{0.4|q(B1, exit)}", "it is 0.5"),
        ("{1|q(B1, exit)}", "it is 0.5"),
        ("{0.5·0.9|q(B1, exit)}", "that makes 0.45"),
        ("{it rose|q(B1, exit) < 0}", "it is not so"),
        ("{over 7|steps > 1}", "the claim has no 7"),
        ("{0|q(Z9, exit)}", "no state 'Z9'"),
        ("{it avoids C|'C1' not in route()}", "There is no route"),
        ("{0|steps.real}", "cannot work out"),
    ],
)
def test_a_false_claim_is_caught(own_lesson, claim, problem):
    assert problem in list(check(find_lesson(own_lesson("{2|steps}", claim))))[-1].problem


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("say =", "sya =", "Page 1: Unknown key 'sya'. Did you mean say?"),
        ('"B"', '"c"', "A prediction needs"),
        ('"B"', "2", "and a letter"),
        ("move east", "mvoe east", "Did you mean move?"),
        ("move east", "steps many", "steps must be a whole number"),
        ("q-learning:alpha=0.5", "agent.py", "runs no code"),
        ("maps/row.txt", "boook", "Did you mean book?"),
        ("maps/row.txt", "gone.txt", "gone.txt: Cannot read"),
        ('level = "maps/row.txt"', "", "needs a level"),
    ],
)
def test_a_faulty_lesson_is_refused_before_it_begins(own_lesson, old, new, message):
    with pytest.raises(InputError, match=re.escape(message)):
        find_lesson(own_lesson(old, new))


def test_a_view_that_does_not_exist_fails_the_check(cli, own_lesson):
    refusal = cli.refusal("lesson", own_lesson("move east", "view polcy"), "--check")
    assert "mine.toml: Page 1: Unknown view 'polcy'. Did you mean policy?" in refusal


async def test_a_student_can_go_on_after_an_action_that_fails(own_lesson):
    async with playing() as player:
        player.app.student.lesson = find_lesson(own_lesson("move east", "move sideways"))
        assert "Mine [bold] · page 1 of 1" in await player.press("L enter")
        assert "This page cannot be done" in await player.press("b enter")
        assert f"1 of {len(LESSONS) + 1} done" in await player.press("enter")
