"""rlplay grade."""

import sys
from pathlib import Path

import click

from rlplay.cli import flags
from rlplay.cli.long_jobs import run_with_progress
from rlplay.cli.output import Printer, print_json
from rlplay.core.errors import InputError, printable
from rlplay.core.numbers import plural
from rlplay.coursework.assignments import assignments, find_assignment
from rlplay.coursework.grading import Mark, find_files, grade
from rlplay.coursework.marks import gradescope_json, is_own_csv, is_own_json, marks_csv
from rlplay.coursework.process import Limits
from rlplay.lab.files import check_writable, may_replace, write_whole
from rlplay.lab.settings import read_seed
from rlplay.tui.theme import Theme

FILE = click.Path(path_type=Path, readable=False)
USUAL = Limits()


def _print_one(out: Printer, mark: Mark) -> None:
    shown = set()
    for check in mark.checks:
        out.say(f"{'pass' if check.passed else 'FAIL'}  {check.name}", bold=not check.passed)
        if not check.passed:
            lines = check.message.splitlines()
            is_repeat = check.message in shown or (lines[-1] in shown and len(lines) > 2)
            for line in ["As above."] if check.message in shown else lines[-is_repeat:]:
                out.say(f"      {line}")
            shown |= {check.message, lines[-1]}
    passed = sum(x.passed for x in mark.checks)
    out.say(f"\n{printable(mark.file)} passes {passed} of {len(mark.checks)} checks.")


def _print_class(out: Printer, marks: list[Mark]) -> None:
    def row(mark: Mark) -> list[str]:
        failed = next((x.name for x in mark.checks if not x.passed), "")
        return [printable(mark.file), failed, f"{mark.score:.2f}"]

    out.table([["file", "first failed check", "score"], *map(row, marks)], left=2)
    full = sum(mark.score == 1 for mark in marks)
    out.say(f"\nFull marks: {full} of {plural(len(marks), 'file')}.")
    if full < len(marks):
        out.say("To see the workings, grade one file alone, or add --csv FILE.")


@click.command("grade")
@click.argument("paths", metavar="FILE.py...", nargs=-1, required=True, type=FILE)
@click.option(
    "--as", "rule", required=True, metavar="AGENT", help=f"One of: {', '.join(assignments())}."
)
@click.option("--csv", type=FILE, metavar="FILE", help="Write the marks, a row for each file.")
@click.option("--gradescope", type=FILE, metavar="FILE", help="Write Gradescope's results.json.")
@click.option(
    "--seconds",
    type=click.IntRange(1, 3600),
    default=USUAL.seconds,
    metavar="N",
    help=f"The time for each file. Default: {USUAL.seconds}.",
)
@click.option(
    "--megabytes",
    type=click.IntRange(100, 10**6),
    default=USUAL.megabytes,
    metavar="N",
    help=f"The memory for each file, on Linux. Default: {USUAL.megabytes}.",
)
@click.option("--seed", type=flags.COUNT, default=0, metavar="N", help="Gives other worlds.")
@flags.overwrite_flag
@flags.json_flag
@flags.theme_flags
def grade_command(
    paths: tuple[Path, ...],
    rule: str,
    csv: Path | None,
    gradescope: Path | None,
    seconds: int,
    megabytes: int,
    seed: int,
    overwrite: bool,
    as_json: bool,
    theme: Theme,
) -> None:
    """Check students' files against a rule. A folder stands for the .py files under it.

    This runs their code, with your rights: it can read and change your files. Grade other
    people's work in a container, or in an account that holds nothing else.

    The status is 0 if every file passes every check, and 1 if not.
    """
    rule, seed, files = find_assignment(rule).name, read_seed(seed), find_files(paths)
    if csv and gradescope and csv.resolve() == gradescope.resolve():
        raise InputError("--csv and --gradescope need a file each. Choose another name.")
    kinds = (csv, marks_csv, is_own_csv), (gradescope, gradescope_json, is_own_json)
    outputs = [(path, encode, is_own) for path, encode, is_own in kinds if path]
    for path, _, is_own in outputs:
        check_writable(path, may_replace(path, overwrite, is_own))
    limits, out = Limits(seconds, megabytes), Printer(theme)
    if not as_json:
        out.say(f"Running the code in {plural(len(files), 'file')}, to check it as {rule}.\n")
    # On Ctrl-C, the wait for the work lets it end the students' processes.
    marks = run_with_progress(
        lambda: grade(files, rule, seed, limits), theme.ascii, returns_if_cancelled=True
    )
    for path, encode, is_own in outputs:
        write_whole(path, encode(marks), may_replace(path, overwrite, is_own))
    if as_json:
        print_json(marks, theme.ascii)
    elif len(marks) == 1:
        _print_one(out, marks[0])
    else:
        _print_class(out, marks)
    sys.exit(0 if all(mark.score == 1 for mark in marks) else 1)
