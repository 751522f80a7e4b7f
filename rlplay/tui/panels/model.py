"""The learned T̂ and R̂, beside the true T and R."""

from collections.abc import Iterator
from itertools import islice

from rlplay.core.mdp import outcomes
from rlplay.core.numbers import fit
from rlplay.lab.run import Run
from rlplay.tui.canvas import Canvas
from rlplay.tui.panels.columns import Column, paint_columns
from rlplay.tui.scene import Scene

HEADS = (("", 0), ("", 0), ("to", 0), ("seen", 2), ("T̂", 0), ("T", 0), ("R̂", 1), ("R", 1))
MOST_SEARCHED = 2000  # states


def _rows(run: Run, s: int) -> Iterator[list[str]]:
    """Each outcome, seen or not, of each action that has been tried."""
    world, mdp = run.world, run.world.mdp
    for a in range(len(world.actions(s))):
        seen = {(x.s2, x.done): x for x in run.learner.seen_outcomes(s, a) or ()}
        true: dict[tuple[int, bool], list[int]] = {key: [] for key in seen}
        for k in outcomes(mdp, s, a) if seen else ():
            true.setdefault((int(mdp.to[k]), bool(mdp.done[k])), []).append(k)
        for (s2, done), ks in true.items():
            x, chance = seen.get((s2, done)), float(mdp.prob[ks].sum())
            yield [
                world.name(s),
                world.symbol(s, a),
                "end" if done and s2 == s else world.name(s2),
                fit(x.times if x else 0, 5, 0, sign=False),
                fit(x.prob if x else 0, 4, sign=False),
                fit(chance, 4, sign=False),
                fit(x.reward, 5) if x else "-",
                fit(float(mdp.prob[ks] @ mdp.reward[ks]) / chance, 5) if ks else "-",
            ]


def paint_model(canvas: Canvas, scene: Scene, only_focus: bool) -> None:
    """The state in focus comes first, and then as many of the others as fit."""
    run, focus, theme = scene.run, scene.focus, canvas.theme
    assert run is not None
    others = [] if only_focus else scene.world.states[:MOST_SEARCHED].tolist()
    states = [focus, *(s for s in others if s != focus)]
    rows = list(islice((row for s in states for row in _rows(run, s)), canvas.height))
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
