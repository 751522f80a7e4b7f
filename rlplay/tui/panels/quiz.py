"""The quiz's three panels: the playground's picture, the numbers given, and the question."""

import re
from collections.abc import Callable

from rlplay.course.questions.question import Figure, Question, sides
from rlplay.course.questions.quiz import (
    ROUND_LENGTH,
    QuizSession,
    Verdict,
    answer_form,
    read_answer,
)
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.panels.columns import Column, paint_columns
from rlplay.tui.panels.world import paint_view
from rlplay.tui.scene import Clicks, Scene


class _QuestionScene(Scene):
    """Only what the question is about: no true values, and no arm marked unless it is named."""

    arm: int | None = None

    @property
    def fixed_policy(self) -> None:
        return None

    @property
    def selected(self) -> int | None:
        return self.arm


def paint_figure(
    canvas: Canvas, figure: Figure, arm: int | None, on_arm: Callable[[int], object]
) -> None:
    theme = canvas.theme
    scene = _QuestionScene(figure.session, cursor=figure.cursor, clicks=Clicks(action=on_arm))
    scene.arm, scene.taught = arm, True
    canvas.frame([(figure.title, theme.strong)], [(figure.legend, theme.dim)])
    paint_view(canvas, scene, figure.view, legend=False)


def paint_given(canvas: Canvas, question: Question) -> None:
    inner = canvas.panel("Given")
    spare = inner.height + 1 - sum(len(rows) + 1 for rows in question.given)
    y = spare // 2
    for rows in question.given:
        columns = [
            Column(head, cells, left=any(c.isalpha() for c in "".join(cells)))
            for head, *cells in zip(*rows, strict=True)
        ]
        inks = [canvas.theme.text] * (len(rows) - 1)
        paint_columns(inner.part(0, y, inner.width, len(rows)), columns, inks)
        y += len(rows) + 1


def _working(canvas: Canvas, question: Question, room: int) -> list[Line]:
    """A long equation breaks after its rule. With little room, only the last keeps its rule."""
    theme, lines = canvas.theme, list[Line]()
    for at, (lead, equation) in enumerate(question.lines):
        *steps, result = sides(equation)
        is_answer = at == (question.answer if question.choices else len(question.working) - 1)
        spans: list[Span] = [
            (f"{step} = ", theme.dim if step == equation.rule else theme.text) for step in steps
        ]
        spans.append((result, theme.accent if is_answer else theme.strong))
        if canvas.measure([lead, *spans]) <= canvas.width:
            lines.append([lead, *spans])
        elif at < len(question.working) - 1 and room < len(question.working) + 2:
            lines.append([lead, *spans[1:]])
        else:
            room -= 1
            indent = " " * min(canvas.measure(lead) - 2, 10)
            lines += [[lead, (equation.rule, theme.dim)], [indent + "= ", *spans[1:]]]
    return lines


def _verdict(canvas: Canvas, question: Question, verdict: Verdict, typed: str) -> Line:
    theme, solution = canvas.theme, (question.solution, canvas.theme.accent)
    if verdict.right is None:
        return ["The answer is ", solution, ". You get no point for it."]
    ink = (theme.good if verdict.right else theme.bad)._replace(bold=True, reverse=True)
    if verdict.right:
        return [(" Right ", ink), " It is ", solution, "."]
    yours = question.show(read_answer(question, typed)) if question.choices else typed.strip()
    return [(" Wrong ", ink), " It is ", solution, f", not {yours}. {verdict.remark}"]


def paint_question(canvas: Canvas, quiz: QuizSession, typed: str) -> None:
    theme, question, verdict = canvas.theme, quiz.question, quiz.verdict
    title = f"Question {quiz.number_in_round} of {ROUND_LENGTH}: {quiz.topic.title}"
    inner = canvas.panel(title, ink=None if verdict else theme.accent)
    ask: Line = [(question.ask, theme.strong)]
    unbroken = re.sub(r" ([=+/]) ", "\u00a0\\1\u00a0", question.story)  # no break in a formula
    story: list[Line] = [*inner.wrap(unbroken)]
    if verdict is None:
        entry: Line = [("▶", theme.accent)]
        below: list[Line] = [entry, [(answer_form(question), theme.dim)]]
    else:
        below = [*inner.wrap(_verdict(inner, question, verdict, typed))]
        below += _working(inner, question, inner.height - len(below))
    # The question is left out if its working needs the room. Its numbers are still shown.
    tops: list[list[Line]] = [[*story, ask, []], [*story, ask], [ask], []]
    top = next((top for top in tops if len(top) + len(below) <= inner.height), [])
    for y, line in enumerate([*top, *below]):
        inner.write(0, y, line)
    inner.part(2, len(top), inner.width, 1).reserve_for_field()
