"""The learned T̂ and R̂, beside the true T and R."""

from itertools import islice

from rlplay.lab.views import model_rows
from rlplay.tui.canvas import Canvas
from rlplay.tui.panels.columns import Column, paint_columns
from rlplay.tui.scene import Scene

HEADS = (("", 0), ("", 0), ("to", 0), ("seen", 2), ("T̂", 0), ("T", 0), ("R̂", 1), ("R", 1))
MOST_SEARCHED = 2000  # states


def paint_model(canvas: Canvas, scene: Scene, only_focus: bool) -> None:
    """The state in focus comes first, and then as many of the others as fit."""
    run, focus, theme = scene.run, scene.focus, canvas.theme
    assert run is not None
    others = [] if only_focus else scene.world.states[:MOST_SEARCHED].tolist()
    states = [focus, *(s for s in others if s != focus)]
    rows = list(islice((row for s in states for row in model_rows(run, s)), canvas.height))
    if not rows:
        canvas.inset(1).paragraph(0, "T̂ and R̂ appear once an action has been tried here.")
        return
    if len(rows) == canvas.height:
        rows[-2:] = [["", "…", *[""] * 6]]
    name = scene.world.name(focus)
    columns = [
        Column(
            head,
            [canvas.shorten(row[i], 5 if only_focus else 12) for row in rows],
            rank,
            left=i < 3,
        )
        for i, (head, rank) in enumerate(HEADS)
        if not (scene.asked and head in ("T", "R"))
    ]
    inks = [theme.text if row[0] == name else theme.dim for row in rows]
    paint_columns(canvas.inset(1), columns[only_focus:], inks)
