"""The quiz's three panels: the playground's picture, the numbers given, and the question."""

import re
from collections.abc import Callable

from rlplay.course.questions.question import Figure, Question, sides
from rlplay.course.questions.quiz import Sitting, Verdict, answer_form, read_answer
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.panels.columns import Column, paint_columns
from rlplay.tui.panels.world import paint_view
from rlplay.tui.scene import Scene


class _Still(Scene):
    """Only what the question is about: no true values, and no arm marked unless it is named."""

    arm: int | None = None

    @property
    def fixed_policy(self) -> None:
        return None

    @property
    def selected(self) -> int | None:
        return self.arm


def paint_figure(
    canvas: Canvas, figure: Figure, arm: int | None, act: Callable[..., object]
) -> None:
    look, scene = canvas.look, _Still(figure.session, cursor=figure.cursor, act=act)
    scene.arm = arm
    canvas.frame([(figure.title, look.strong)], [(figure.legend, look.dim)])
    paint_view(canvas, scene, figure.view, legend=False)


def paint_given(canvas: Canvas, question: Question) -> None:
    inner = canvas.frame([("Given", canvas.look.strong)]).inset(1)
    spare = inner.height + 1 - sum(len(rows) + 1 for rows in question.given)
    y = spare // 2
    for rows in question.given:
        columns = [
            Column(head, cells, left=any(c.isalpha() for c in "".join(cells)))
            for head, *cells in zip(*rows, strict=True)
        ]
        inks = [canvas.look.text] * (len(rows) - 1)
        paint_columns(inner.part(0, y, inner.width, len(rows)), columns, inks)
        y += len(rows) + 1


def _working(canvas: Canvas, question: Question, room: int) -> list[Line]:
    """A long equation breaks after its rule. Short of room, only the last keeps its rule."""
    look, lines = canvas.look, list[Line]()
    for at, (lead, equation) in enumerate(question.lines):
        *steps, result = sides(equation)
        decides = at == (question.answer if question.choices else len(question.working) - 1)
        spans: list[Span] = [
            (f"{step} = ", look.dim if step == equation.rule else look.text) for step in steps
        ]
        spans.append((result, look.accent if decides else look.strong))
        if canvas.measure([lead, *spans]) <= canvas.width:
            lines.append([lead, *spans])
        elif at < len(question.working) - 1 and room < len(question.working) + 2:
            lines.append([lead, *spans[1:]])
        else:
            room -= 1
            indent = " " * min(canvas.measure(lead) - 2, 10)
            lines += [[lead, (equation.rule, look.dim)], [indent + "= ", *spans[1:]]]
    return lines


def _verdict(canvas: Canvas, question: Question, verdict: Verdict, typed: str) -> Line:
    look, solution = canvas.look, (question.solution, canvas.look.accent)
    if verdict.right is None:
        return ["The answer is ", solution, ". This one is not counted."]
    ink = (look.good if verdict.right else look.bad)._replace(bold=True, reverse=True)
    if verdict.right:
        return [(" Right ", ink), " It is ", solution, "."]
    yours = question.show(read_answer(question, typed)) if question.choices else typed.strip()
    return [(" Wrong ", ink), " It is ", solution, f", not {yours}. {verdict.remark}"]


def paint_question(canvas: Canvas, sitting: Sitting, typed: str) -> None:
    look, question, verdict = canvas.look, sitting.question, sitting.verdict
    head = [(f"Question {sitting.number}: {sitting.topic.title}", look.strong)]
    inner = canvas.frame(head, ink=None if verdict else look.accent).inset(1)
    ask: Line = [(question.ask, look.strong)]
    unbroken = re.sub(
        r" ([=+/]) ", "\u00a0\\1\u00a0", question.story
    )  # a formula keeps to one line
    story: list[Line] = [*inner.wrap(unbroken)]
    if verdict is None:
        entry: Line = [("▶ ", look.accent), (typed, look.strong), ("_", look.accent)]
        below: list[Line] = [entry, [(answer_form(question), look.dim)]]
    else:
        below = [*inner.wrap(_verdict(inner, question, verdict, typed))]
        below += _working(inner, question, inner.height - len(below))
    # The question makes way for its working: every number is still among those given.
    tops: list[list[Line]] = [[*story, ask, []], [*story, ask], [ask], []]
    top = next((top for top in tops if len(top) + len(below) <= inner.height), [])
    for y, line in enumerate([*top, *below]):
        inner.write(0, y, line)
