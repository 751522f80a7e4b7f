"""A quiz on paper: a worksheet and its answer key, as Markdown."""

from collections.abc import Sequence
from pathlib import Path

from rlplay.core.errors import InputError, printable
from rlplay.course.questions.question import PRECISION, Question, Rows, sides
from rlplay.course.questions.quiz import TOPICS, draw
from rlplay.lab.files import check_writable, may_replace, write_whole

SUFFIXES = (".md", ".markdown", ".txt", "")
BLANK = r"\_" * 16
PREFACE = (
    f"Give each number {PRECISION}, or as a fraction. A step goes from state s, by action a, to "
    "state s', and pays reward r. α is the learning rate and γ the discount. A terminal state is "
    "worth 0. In a grid, B1 is the second cell of the top row, and the actions are ↑ → ↓ ←."
)


def _table(rows: Rows) -> str:
    head, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, [":-:"] * len(head), *body))


def _problem(question: Question) -> list[str]:
    return [question.story, *map(_table, question.given), question.ask, f"Answer: {BLANK}"]


def _solution(question: Question) -> list[str]:
    lines = "\n".join(lead + " = ".join(sides(equation)) for lead, equation in question.lines)
    mistakes = "\n".join(
        f"- You get {question.show(x)} if you {mistake}."
        for mistake, x in question.wrong_answers.items()
    )
    return [f"{question.ask} **{question.solution}**", f"```\n{lines}\n```", mistakes]


def worksheet_and_key(seed: int, topics: Sequence[str], count: int) -> tuple[str, str]:
    """The worksheet and the key. Only the key has the seed, since the seed gives the answers."""
    flag = f" --topic {','.join(topics)}" if len(topics) < len(TOPICS) else ""
    sheet = ["# Reinforcement learning: worksheet", f"Name: {BLANK}", PREFACE]
    key = [
        "# Reinforcement learning: answer key",
        f"The same questions on screen: `rlplay quiz --seed {seed}{flag}`",
    ]
    for number in range(1, count + 1):
        topic, question = draw(seed, topics, number)
        heading = f"## {number}. {topic.title}"
        sheet += [heading, *_problem(question)]
        key += [heading, *_solution(question)]
    return "\n\n".join(sheet) + "\n", "\n\n".join(filter(None, key)) + "\n"


def _check(path: Path, overwrite: bool) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(
            f"{printable(str(path))} would hold Markdown text. End its name with .md. "
            "For a PDF or a Word file, convert it afterwards, for example with pandoc."
        )
    check_writable(path, may_replace(path, overwrite))


def write_worksheet_and_key(
    sheet: Path, key: Path | None, texts: tuple[str, str], overwrite: bool = False
) -> Path:
    """Both or neither. Returns where the key went."""
    _check(sheet, overwrite)
    key = key or sheet.with_stem(f"{sheet.stem}-key")
    _check(key, overwrite)
    if key.resolve() == sheet.resolve():
        raise InputError("The worksheet and the key need a file each. Choose another name.")
    is_new = not sheet.exists()
    write_whole(sheet, texts[0].encode(), overwrite)
    try:
        write_whole(key, texts[1].encode(), overwrite)
    except BaseException:
        if is_new:
            sheet.unlink()
        raise
    return key
