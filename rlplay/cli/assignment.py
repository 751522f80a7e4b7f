"""rlplay assignment."""

import shlex
from pathlib import Path

import click

from rlplay.core.errors import printable
from rlplay.coursework.assignments import find_assignment, write_assignment


@click.command("assignment")
@click.argument("name")
@click.argument("folder", type=click.Path(path_type=Path, readable=False))
def assignment_command(name: str, folder: Path) -> None:
    """Write a task sheet and starter code in FOLDER. It never replaces a file.

    For the names: rlplay list assignments
    """
    task = find_assignment(name)
    sheet, starter = (printable(str(path)) for path in write_assignment(task, folder))
    click.echo(f"The task is in {sheet}. Write your code in {starter}, and check it with:")
    click.echo(f"rlplay grade {shlex.quote(starter)} --as {task.name}")
