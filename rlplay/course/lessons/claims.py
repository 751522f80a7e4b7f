"""Plays a lesson through, and checks each `{text|claim}` in it against the run."""

import ast
import math
import operator
import re
import time
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, cast

from simpleeval import DEFAULT_OPERATORS, SimpleEval

from rlplay.core import progress
from rlplay.core.errors import InputError, printable
from rlplay.course.lessons.actions import Subject
from rlplay.course.lessons.facts import Facts, claim_functions
from rlplay.course.lessons.lesson import CLAIM, Lesson, on_page
from rlplay.course.lessons.player import LessonPlayer

NUMBER = re.compile(r"(?<![\w.])-?\d(?:\d|,(?=\d{3}))*(?:\.(\d+))?(%?)")
ARITHMETIC = re.compile(r"[-+·/().,\d ]+")
MATHS = {"abs": abs, "min": min, "max": max, "len": lambda text: len(text.split())}
OPERATIONS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
}
COMPARISONS = (ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn)
LOGIC: tuple[Any, ...] = (*COMPARISONS, ast.Not, ast.UAdd, ast.USub)
SYNTAX = (
    *(ast.Expr, ast.Constant, ast.Name, ast.Call, ast.keyword),
    *(ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp),
)
LARGEST = 1e100
MOST_SECONDS = 120  # of CPU time, for checking one lesson
STEPS_AT_ONCE = 200


class OutOfTimeError(InputError):
    pass


class ClaimResult(NamedTuple):
    page: int  # counted from 1
    text: str
    problem: str  # empty if the claim is true


def _on_numbers(operation: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """On text, or on numbers of any size, one operation could take any time and memory."""

    def checked(x: Any, y: Any) -> Any:
        if not all(isinstance(z, int | float) and not LARGEST < abs(z) < math.inf for z in (x, y)):
            raise InputError(f"arithmetic is for numbers of up to {LARGEST:g}")
        return operation(x, y)

    return checked


def _evaluate(expression: str, subject: Subject) -> object:
    """The evaluator has arithmetic, comparisons and these functions, and nothing else."""
    functions = {
        **claim_functions(subject),
        **MATHS,
        "near": lambda x, y: abs(x - y) <= abs(y) / 10,
    }
    operators: dict[type, Any] = {kind: DEFAULT_OPERATORS[kind] for kind in LOGIC}
    operators |= {kind: _on_numbers(operation) for kind, operation in OPERATIONS.items()}
    evaluator = SimpleEval(operators, functions, Facts(subject), allowed_attrs={})
    evaluator.nodes = {kind: evaluator.nodes[kind] for kind in SYNTAX}
    return evaluator.eval(expression)


def _problem(text: str, claim: str, subject: Subject) -> str:
    """A number must round to the claim's value. Other text needs a claim that is true."""
    found = _evaluate(claim, subject)
    if isinstance(found, str):
        return "" if found == text else f"it is {found}"
    if isinstance(found, bool):
        figures = (number[0].replace(",", "").strip("%") for number in NUMBER.finditer(text))
        unclaimed = [figure for figure in figures if figure not in claim]
        if unclaimed:
            return f"the claim has no {unclaimed[0]}"
        return "" if found else "it is not so"
    assert isinstance(found, int | float), "it is neither a number nor true or false"
    if number := NUMBER.fullmatch(text.removeprefix("+")):
        decimals, percent_sign = number[1] or "", number[2]
        said = float(number[0].replace(",", "").strip("%"))
        scale = 100 if percent_sign else 1
        tolerance = 0.5 / 10 ** len(decimals) if decimals or percent_sign else 0  # 3 is exact
        return "" if abs(said - scale * found) <= tolerance + 1e-9 else f"it is {found:.6g}"
    assert ARITHMETIC.fullmatch(text), "the text is not a number"
    sum_ = cast(float, _evaluate(text.replace("·", "*").replace(",", ""), subject))
    return "" if abs(sum_ - found) <= 1e-9 else f"that makes {sum_:.6g}, but it is {found:.6g}"


def _check_claims(player: LessonPlayer, *texts: str) -> Iterator[ClaimResult]:
    for text, claim in CLAIM.findall(" ".join(" ".join(texts).split())):
        progress.report("Checking")
        try:
            problem = _problem(text, claim, player.subject)
        except OutOfTimeError:
            raise
        except Exception as error:  # whatever a mistyped claim may raise
            problem = f"cannot work out {claim}: {error}".removesuffix(".")
        yield ClaimResult(player.at + 1, printable(text), printable(problem))


def _check_page(player: LessonPlayer, at: int) -> Iterator[ClaimResult]:
    """`say` is checked before the page's actions, and the other texts after them."""
    player.turn_to(at)
    page = player.page
    texts_after = page.ask, *map(str, page.choices), page.then
    for actions, texts in ((player.backlog, [page.say]), (player.to_do, texts_after)):
        while actions:
            progress.report("Checking")
            player.advance(STEPS_AT_ONCE)
        yield from _check_claims(player, *texts)


def check(lesson: Lesson) -> list[ClaimResult]:
    deadline = time.process_time() + MOST_SECONDS

    def stop_if_late(doing: str, share: float | None) -> None:
        if time.process_time() > deadline:
            raise OutOfTimeError(f"Checking stopped after {MOST_SECONDS} s. Run fewer steps.")

    player, results = LessonPlayer(lesson), list[ClaimResult]()
    with progress.watching(stop_if_late):
        for at in range(len(lesson.pages)):
            with on_page(at):
                results += _check_page(player, at)
    return results
