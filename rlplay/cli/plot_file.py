"""The --plot and --view of solve and train."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from rlplay.core.errors import InputError, printable
from rlplay.experiments import exports
from rlplay.figures import animation, plot
from rlplay.figures.frame import Frame, capture, choose_view, truth_for
from rlplay.lab.files import check_writable, may_replace
from rlplay.lab.route import Viewed
from rlplay.lab.run import Run
from rlplay.lab.views import DRAWING


def plot_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    about = "Draw the world in a .svg, .pdf or .png file, or animate it in a .gif."
    views = "What --plot draws: values, policy, q, error, or another view of the app."
    command = click.option("--view", metavar="NAME", help=views)(command)
    return click.option("--plot", metavar="FILE", help=about)(command)


def font_note(missing: str, path: str) -> str:
    """An SVG file holds text, which its viewer draws."""
    if not missing or Path(path).suffix.lower() == ".svg":
        return ""
    return f"No font here has {missing[:10]}, so boxes are drawn. Install one, or use .svg."


class PlotFile:
    """Make it before the work, so that a mistake in the path or the view does not lose that."""

    def __init__(self, path: str, overwrite: bool) -> None:
        exports.check_figure(path, animated=True)
        check_writable(path)
        may_replace(path, overwrite, exports.is_own_figure)
        self.path, self.overwrite, self.kind = path, overwrite, Path(path).suffix.lower()
        self._frames: list[Frame] = []

    @classmethod
    def if_asked(cls, path: str | None, view: str | None, overwrite: bool) -> "PlotFile | None":
        if path is None and view is not None:
            raise InputError("--view needs --plot, such as --plot figure.svg.")
        return None if path is None else cls(path, overwrite)

    def choose(self, session: Viewed, view: str | None) -> None:
        self.view = choose_view(session, view)
        self._truth = truth_for(session, self.view)
        # These show the present state, and not what has been learned.
        shows_play = self.view in (DRAWING, "state", "maze")
        self._plays = self.kind == exports.GIF and shows_play
        self.records = self.kind == exports.GIF and not shows_play
        if self._plays and not isinstance(session, Run):
            raise InputError(f"Sweeps do not change the {self.view} view. Choose another --view.")

    def record(self, session: Viewed) -> None:
        self._frames.append(capture(session, self.view, truth=self._truth))

    def write(self, session: Viewed) -> str:
        """Returns what to tell the user."""
        if self.kind == exports.GIF:
            frames, seconds = self._frames, animation.FRAME_SECONDS
            if self._plays and isinstance(session, Run):
                frames = list(animation.played(session, self.view))
                seconds = 1 / animation.PLAY_FRAMES_A_SECOND
            missing = exports.save_animation(frames, seconds, self.path, self.overwrite)
        else:
            figure = plot(session, self.view)
            exports.save_figure(figure, self.path, self.overwrite)
            missing = figure.missing
        saved = f"Saved the {self.view} view in {printable(self.path)}."
        return f"{saved} {font_note(missing, self.path)}".strip()
