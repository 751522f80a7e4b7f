"""Task sheets and starter code, from assignments.toml."""

import os
import tomllib
from functools import cache
from importlib.resources import files
from pathlib import Path
from string import Template
from typing import NamedTuple

from rlplay.core.errors import InputError, printable, unknown
from rlplay.lab.files import write_whole, writing


class Assignment(NamedTuple):
    name: str
    title: str
    about: str
    sheet: str
    starter: str

    @property
    def file(self) -> str:
        return f"my_{self.name.replace('-', '_')}.py"


@cache
def assignments() -> dict[str, Assignment]:
    tables = tomllib.loads(files(__package__).joinpath("assignments.toml").read_text("utf-8"))
    shared, found = tables.pop("shared"), {}
    for name, table in tables.items():
        task = Assignment(name, **table)
        sheet = Template(f"# {task.title}\n\n{task.sheet}\n$marks").safe_substitute(shared)
        found[name] = task._replace(sheet=Template(sheet).substitute(name=name, file=task.file))
    return found


def find_assignment(name: str) -> Assignment:
    if name.lower() not in assignments():
        raise unknown("assignment", name, assignments())
    return assignments()[name.lower()]


def write_assignment(task: Assignment, folder: Path) -> list[Path]:
    """Writes the sheet and the starter, unless either would replace a file that differs."""
    texts = {folder / f"{task.name}.md": task.sheet, folder / task.file: task.starter}
    with writing(folder):
        missing = [path for path in texts if not os.path.lexists(path)]
        for path, text in texts.items():
            if path not in missing and not (path.is_file() and path.read_bytes() == text.encode()):
                raise InputError(
                    f"{printable(str(path))} exists already, and may hold your work. "
                    "Choose another folder."
                )
        folder.mkdir(parents=True, exist_ok=True)
    for path in missing:
        write_whole(path, texts[path].encode(), overwrite=False)
    return list(texts)
