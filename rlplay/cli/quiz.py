"""The quiz, on screen or on paper."""

from functools import partial
from pathlib import Path

import click

from rlplay.cli.flags import COUNT, overwrite_flag, seed_flag, theme_flags, typed_flags
from rlplay.cli.play import has_terminal, show
from rlplay.core.errors import InputError, printable
from rlplay.core.numbers import plural
from rlplay.course.questions.quiz import TOPICS, read_topics
from rlplay.course.questions.worksheet import worksheet_and_key, write_worksheet_and_key
from rlplay.lab.session import start
from rlplay.lab.settings import read_seed
from rlplay.tui.theme import Theme

USUAL_QUESTIONS, MOST_QUESTIONS = 10, 500
FILE = click.Path(path_type=Path, readable=False)


def _refuse_unused(why: str, *names: str) -> None:
    for name in names:
        if name in typed_flags():
            raise InputError(f"Nothing here uses --{name}: {why}")


@click.command("quiz")
@click.option(
    "--topic",
    multiple=True,
    metavar="NAME",
    help=f"One or more of: {', '.join(TOPICS)}. Default: all.",
)
@click.option("--worksheet", type=FILE, metavar="FILE", help="Write the questions as Markdown.")
@click.option(
    "--key", type=FILE, metavar="FILE", help="Where the answers go. Default: beside the worksheet."
)
@click.option(
    "--questions",
    type=COUNT,
    metavar="N",
    help=f"How many the worksheet has. Default: {USUAL_QUESTIONS}.",
)
@overwrite_flag
@seed_flag
@theme_flags
def quiz_command(
    topic: tuple[str, ...],
    worksheet: Path | None,
    key: Path | None,
    questions: int | None,
    overwrite: bool,
    seed: int | None,
    theme: Theme,
) -> None:
    """Practise the updates by hand, or write a worksheet and its answer key.

    For example: rlplay quiz --topic td,sarsa --worksheet sheet.md
    """
    topics, seed = read_topics(topic), read_seed(seed)
    if worksheet is None:
        _refuse_unused("it is for paper. Add --worksheet FILE.", "key", "questions", "overwrite")
        if not has_terminal():
            raise InputError(
                "The quiz needs a terminal. Over ssh, add -t; or put it on paper with: "
                "rlplay quiz --worksheet sheet.md --key key.md"
            )
        from rlplay.tui.screens.quiz import Quiz

        show(start("book", None, seed), theme, partial(Quiz, seed=seed, topics=topics))
        return
    _refuse_unused("it is for the screen. Leave it out.", "ascii", "color")
    count = USUAL_QUESTIONS if questions is None else questions
    if not 1 <= count <= MOST_QUESTIONS:
        raise InputError(f"--questions must be from 1 to {MOST_QUESTIONS}, not {count}.")
    key = write_worksheet_and_key(worksheet, key, worksheet_and_key(seed, topics, count), overwrite)
    wrote = f"Wrote {plural(count, 'question')} to {worksheet}, and the key to {key}. Seed {seed}."
    click.echo(printable(wrote))
