"""The command that opens the editor."""

import os
from functools import partial
from typing import Any

import click

from rlplay.cli.flags import given, option_flags, seed_flag, theme_flags
from rlplay.cli.play import show
from rlplay.core.errors import InputError, printable
from rlplay.editor.draft import MAZE_SHAPE, OPTIONS, Draft, blank, draft_of, read_size
from rlplay.editor.editing import NEW, SUFFIX, Editing
from rlplay.lab.catalogue import load
from rlplay.lab.level import Level
from rlplay.lab.session import start
from rlplay.lab.settings import read_level_options, read_seed
from rlplay.tui.theme import Theme


@click.command("edit")
@click.argument("level", required=False)
@click.option("--maze", is_flag=True, help="Carve a maze, from the seed.")
@click.option("--size", metavar="COLUMNSxROWS", help="The grid's size, such as 21x11.")
@seed_flag
@theme_flags
@option_flags(OPTIONS)
def edit_command(
    level: str | None, maze: bool, size: str | None, seed: int | None, theme: Theme, **flags: Any
) -> None:
    """Paint a level, while its optimal policy redraws.

    LEVEL is a built-in grid, a file, or the name of a new .toml file. Default: a blank grid.
    """
    shape = read_size(size) if size else None
    seed = read_seed(seed)
    if level is None or (level.lower().endswith(SUFFIX) and not os.path.lexists(level)):
        draft = blank(shape or MAZE_SHAPE) if shape or maze else blank()
        editing = Editing(draft.with_maze(seed) if maze else draft, level or NEW)
        played = editing.level()
    else:
        played = load(level)
        draft = _grid_draft(played)
        editing = Editing(draft, played.name, played.text)
        draft = draft.resized(*(shape or draft.shape))
        editing.change(draft.with_maze(seed) if maze else draft)
    editing.change(editing.draft.with_options(read_level_options(played, given(flags))))
    try:
        session = start(played, None, seed)
    except InputError:  # its own learner needs an optimum, and the level may not have one yet
        session = start(played, "q-learning", seed)
    from rlplay.tui.screens.editor import Editor

    show(session, theme, partial(Editor, session=session, editing=editing))


def _grid_draft(level: Level) -> Draft:
    if (draft := draft_of(level)) is None:
        raise InputError(
            f"{printable(level.name)} is not a grid, and the editor paints only grids. "
            "Try: rlplay edit book; or, for a new level: rlplay edit my-level.toml"
        )
    return draft
