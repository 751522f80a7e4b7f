"""A world's views as figures for print. Matplotlib is imported only when one is drawn."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from rlplay.core.errors import InputError
from rlplay.figures.frame import capture
from rlplay.lab.route import Viewed

if TYPE_CHECKING:
    from rlplay.figures.page import Page


def require_matplotlib() -> None:
    if find_spec("matplotlib") is None:
        raise InputError('A figure needs matplotlib. In rlplay\'s folder: pip install ".[plot]"')


def plot(
    session: Viewed, view: str | None = None, focus: int | None = None, true_means: bool = True
) -> "Page":
    require_matplotlib()
    from rlplay.figures.painters import draw

    return draw(capture(session, view, focus, true_means))
