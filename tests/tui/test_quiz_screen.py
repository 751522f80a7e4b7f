"""The quiz, by its keys."""

import re
from contextlib import asynccontextmanager

import pytest
from textual import events

from rlplay.course.lessons.lesson import built_in_lessons
from rlplay.course.questions.quiz import TOPICS, draw
from rlplay.course.questions.worksheet import worksheet_and_key
from rlplay.tui.canvas import Canvas
from rlplay.tui.screens.quiz import Quiz
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.theme import make_theme
from tests.screen import playing


@asynccontextmanager
async def quizzing(*topics):
    async with playing() as player:
        await player.app.push_screen(Quiz(player.app, 1, topics))
        await player.press("")
        yield player


def keys(text):
    return " ".join(text) + " enter"


async def test_p_opens_it_and_esc_returns():
    async with playing() as player:
        assert "Question 1" in await player.press("P")
        assert "PAUSED" in await player.press("escape")
        await player.press("P 1")
        await player.pilot.press("q")
        assert player.app.return_code == 0


async def test_only_answers_count():
    first, second = (draw(1, ["sarsa"], number)[1] for number in (1, 2))
    async with quizzing("sarsa") as player:
        assert "Type an answer first" in await player.press("enter")
        assert "▶ 132" in await player.press("1 2 left 3")
        await player.press("end ctrl+u")
        text = await player.press(keys("x"))
        assert "Not counted" in text and "score 0 of 0" in text and "sample" not in text
        text = await player.press("backspace " + keys(first.solution))
        assert " Right " in text and "score 1 of 1  streak 1" in text
        assert f"{first.answer:+.2f}" in text, "the grid shows the new Q"
        assert "This question is over" in await player.press("5")

        slip = second.show(second.mistakes["take the max, as Q-learning does"])
        text = await player.press("enter " + keys(slip))
        assert " Wrong " in text and "take the max" in text and "sample = " in text
        assert "score 1 of 2  streak 0" in text
        text = await player.press("enter tab ?")
        assert "Question 4" in text and "sample = " in text and "score 1 of 2" in text


async def test_an_arm_is_clicked_or_pasted_and_its_bound_is_hidden():
    arm = draw(1, ["ucb"], 1)[1].solution
    async with quizzing("ucb") as player:
        text = await player.click("cherry")
        assert "▶ cherry " in text and "bonus" not in text and "100%" not in text
        await player.press("backspace " * len("cherry"))
        player.app.post_message(events.Paste(arm.upper() + "\n"))
        await player.press("")
        text = await player.press("enter")
        assert " Right " in text and "bonus" in text and "100%" in text


async def test_topics_change_by_key_and_click_and_match_the_paper():
    async with quizzing("td", "sarsa") as player:
        assert " mix " in await player.press("")
        assert "Question 1 of 10: Bellman backup" in await player.press("down down")
        await player.press("?")
        text = await player.click("q-learning")
        on_paper = worksheet_and_key(1, ["q-learning"], 2)[0].split("## 2.")[1]
        story = on_paper.split("\n\n")[1]
        assert "Question 2 of 10: Q-learning update" in text
        assert story in " ".join(text.replace("│", " ").split())


async def test_a_round_ends_with_a_result_and_the_lessons_to_revise():
    topics = ["td", "sarsa"]
    async with quizzing(*topics) as player:
        quiz = player.app.screen.quiz
        for _ in range(10):
            if quiz.topic is TOPICS["td"]:
                quiz.answer(quiz.question.solution)
            if quiz.number < 10:
                quiz.next_question()
        text = await player.press("tab")
        assert "You got 5 of 10 right" in text
        assert re.search(r"SARSA update +5 missed +lesson 9, SARSA", text)
        assert not re.search(r"TD update +\d+ missed", text)
        text = await player.press("enter")
        assert "Question 1 of 10" in text and "score 0 of 0" in text
        assert quiz.question.story == draw(1, topics, 11)[1].story
        for _ in range(9):
            quiz.next_question()
        assert "You got 0 of 10" in await player.press("? down")
        assert "PAUSED" in await player.press("escape")


def test_every_topic_names_a_lesson():
    assert {x.lesson for x in TOPICS.values()} <= {x.name for x in built_in_lessons()}


@pytest.mark.parametrize("topic", TOPICS)
def test_nothing_is_clipped(topic):
    quiz = Quiz(CanvasApp, 5, [topic])

    def check():
        for size, ascii in (((80, 24), False), ((80, 24), True), ((140, 40), False))[: 2 + large]:
            canvas = Canvas(*size, make_theme("none" if ascii else "true", ascii))
            quiz.paint(canvas)
            text = str(canvas)
            assert not canvas.overflow and text.isascii() == ascii, text
            # Only the model's list of other states may be cut short.
            assert topic == "model" or not ("…" in text or "..." in text or "~" in text), text
            lines = [line.replace("│", " ").replace("|", " ").split() for line in text.split("\n")]
            for row in (row for table in quiz.quiz.question.given for row in table):
                cells = [canvas.theme.spell(cell) for cell in row]
                assert any(line[-len(cells) :] == cells for line in lines), text

    for number in range(20):
        question, large = quiz.quiz.question, number < 3
        check()
        _, value = max(question.mistakes.items(), key=lambda slip: len(slip[0]))
        quiz.typed = question.show(value)
        quiz.action_enter()
        assert quiz.quiz.verdict
        check()
        quiz.quiz.next_round()
