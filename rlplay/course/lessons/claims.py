"""Plays a lesson through, and holds each `{text|claim}` in it to the run."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from simpleeval import SimpleEval

from rlplay.core.errors import printable
from rlplay.course.lessons.deeds import Subject
from rlplay.course.lessons.facts import Facts, words
from rlplay.course.lessons.lesson import CLAIM, Lesson, on_page
from rlplay.course.lessons.walk import Walk

NUMBER = re.compile(r"(?<![\w.])-?\d(?:\d|,(?=\d{3}))*(?:\.(\d+))?(%?)")
ARITHMETIC = re.compile(r"[-+·/().,\d ]+")
MATHS = {"abs": abs, "min": min, "max": max, "len": lambda text: len(text.split())}


class Verdict(NamedTuple):
    page: int  # counted from 1
    text: str
    problem: str  # empty if it holds


def _evaluate(expression: str, subject: Subject) -> object:
    """The evaluator has arithmetic, comparisons and these functions, but no attributes."""
    functions = {**words(subject), **MATHS, "near": lambda x, y: abs(x - y) <= abs(y) / 10}
    return SimpleEval(names=Facts(subject), functions=functions, allowed_attrs={}).eval(expression)


def _problem(text: str, claim: str, subject: Subject) -> str:
    """A number must round to the claim's value. Other text needs a claim that is true."""
    found = _evaluate(claim, subject)
    if isinstance(found, str):
        return "" if found == text else f"it is {found}"
    if isinstance(found, bool):
        figures = (number[0].replace(",", "").strip("%") for number in NUMBER.finditer(text))
        unclaimed = [figure for figure in figures if figure not in claim]
        return f"the claim has no {unclaimed[0]}" if unclaimed else "" if found else "it is not so"
    assert isinstance(found, int | float), "it is neither a number nor true or false"
    if number := NUMBER.fullmatch(text.removeprefix("+")):
        scale = 100 if number[2] else 1
        said, slack = float(number[0].replace(",", "").strip("%")), 0.5 / 10 ** len(number[1] or "")
        slack *= bool(number[1] or number[2])  # a whole number is exact
        return "" if abs(said - scale * found) <= slack + 1e-9 else f"it is {found:.6g}"
    assert ARITHMETIC.fullmatch(text), "the text is not a number"
    sum_ = SimpleEval().eval(text.replace("·", "*").replace(",", ""))
    return "" if abs(sum_ - found) <= 1e-9 else f"that makes {sum_:.6g}, but it is {found:.6g}"


def _verdicts(walk: Walk, *texts: str) -> Iterator[Verdict]:
    for text, claim in CLAIM.findall(" ".join(" ".join(texts).split())):
        try:
            problem = _problem(text, claim, walk.subject)
        except Exception as error:  # whatever a mistyped claim may raise
            problem = f"cannot work out {claim}: {error}".removesuffix(".")
        yield Verdict(walk.at + 1, printable(text), printable(problem))


def check(lesson: Lesson) -> Iterator[Verdict]:
    """`say` is held to the run before the page's deeds, and the rest to it after."""
    walk = Walk(lesson)
    for at, page in enumerate(lesson.pages):
        with on_page(at):
            walk.turn_to(at)
            while walk.backlog:
                walk.advance()
            yield from _verdicts(walk, page.say)
            while walk.to_do:
                walk.advance()
        yield from _verdicts(walk, page.ask, *map(str, page.choices), page.then)
