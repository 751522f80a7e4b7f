"""The world, in any of its views: large, with tabs, or as a small map."""

import numpy as np

from rlplay.core.numbers import fit, plural, short
from rlplay.lab.plan import Plan
from rlplay.lab.run import Run
from rlplay.lab.run_stats import RETURN, WINS
from rlplay.lab.views import DRAWING, Shown, label
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.panels.extra import EXTRA_PANELS, table_notes
from rlplay.tui.panels.model import paint_model
from rlplay.tui.panels.titles import title
from rlplay.tui.pictures import arms, maze, picture_of, point
from rlplay.tui.pictures.geometry import Detail
from rlplay.tui.scene import Scene
from rlplay.tui.views import colour_key, view_names

TITLES = {"bonus": "Bonus, largest"} | {name: panel.title for name, panel in EXTRA_PANELS.items()}


def current_view(scene: Scene, width: int, height: int) -> str:
    """Until the person chooses, Q-values where they fit and values where they do not."""
    names = view_names(scene)
    if scene.view in names:
        return scene.view
    if picture_of(scene) is point:
        return names[0]
    board = scene.world.board(scene.focus)
    needed = Detail.WEDGES if scene.zoom else Detail.ROOMY
    roomy = picture_of(scene).detail(scene, width - 2, height - 2) >= needed
    if board and scene.world.width > len(board.compass):  # wedges leave the other actions out
        roomy = False
    about_v = scene.fixed_policy or (
        isinstance(scene.session, Plan) and not scene.session.planner.keeps_q
    )
    return names[0] if (roomy and not about_v) or "values" not in names else "values"


def map_views(scene: Scene) -> list[str]:
    """What the two small maps show."""
    names = view_names(scene)
    wanted = (
        *EXTRA_PANELS,
        "tiles",
        "visits",
        "change",
        "traces",
        "model",
        "bonus",
        "alike",
        "error",
    )
    return [name for name in wanted if name in names][:2]


def _notes(scene: Scene, shown: Shown, fits_q: bool) -> list[str]:
    """What the picture means, the most needed first."""
    notes = [shown.about]
    if shown.view == "q":
        more = "a larger window shows all" if scene.zoom else "z shows more"
        notes = ["bold: best action"] if fits_q else ["the largest Q", more]
    if shown.by_action is not None and shown.view in ("visits", "bonus", "traces") and not fits_q:
        notes = [shown.about, "in all" if shown.view == "visits" else "a cell's largest"]
    if shown.right is not None:
        wrong = int(shown.wrong.sum())
        notes = [f"✗ {plural(wrong, 'wrong arrow')}", shown.about, "(the right one)"]
    if shown.route and scene.world.board(scene.focus):
        notes = ["line: likeliest route", shown.about]
    if shown.true is not None:
        notes = ["estimate, and true value"]
    if scene.run and shown.view in ("q", "values", "error") and scene.run.learner.values_note:
        notes.insert(shown.right is not None, scene.run.learner.values_note)
    if (board := scene.world.board(scene.focus)) and board.icy and scene.fog is None:
        notes.append("slippery ice")
    if board and scene.fog is None and np.any(board.mud):
        notes.append("≈ mud")
    if picture_of(scene) is not point and (about_state := scene.world.describe(scene.focus)):
        notes.insert(0, about_state)
    return notes + ["trail •••"] * bool(scene.trail and not scene.summarising)


def _score(run: Run) -> list[str]:
    stats = run.run_state.stats
    score = [
        f"score {short(float(stats.sums[RETURN]), 1)}",
        f"won {stats.clock[WINS]:,} of {run.episodes:,}",
    ]
    return [*table_notes(run), *score[: 1 + bool(run.episodes and run.world.winnable)]]


def _legend(canvas: Canvas, key: Line, notes: list[str]) -> Line:
    dim = canvas.theme.dim
    texts = [(" · ".join(notes[:count]), dim) for count in range(len(notes), 0, -1)]
    keyed: list[Line] = [[*key, "  ", text] for text in texts] if key else []
    return canvas.first_fit([*keyed, *([text] for text in texts), key], canvas.caption_width)


def paint_view(
    canvas: Canvas, scene: Scene, view: str, small: bool = False, legend: bool = True
) -> None:
    """Fill a frame that has been drawn, and explain the picture along its bottom."""
    inner, picture = canvas.inset(1, 1), picture_of(scene)
    if view == "model":
        paint_model(inner, scene, only_focus=small)
        return
    if view in EXTRA_PANELS and scene.run:
        EXTRA_PANELS[view].paint(inner.inset(1), scene.run)
        return
    if view == "error" and scene.true_v is None:
        why = "The truth is hidden until you predict." if scene.asked else scene.true_values.problem
        inner.inset(1).paragraph(0, why or "Solving the true MDP…")
        return
    shown = picture.paint(inner, scene, view, small)
    if not legend:
        return
    if scene.world.has_one_state:
        telling = scene.run and (scene.revealed or not scene.taught)
        notes = [f"regret {fit(arms.regret(scene), 7, sign=False)}"] if telling else []
        notes += ["━ true mean" if scene.revealed else "t shows the true means"]
        if "bonus" in scene.session.readouts:
            notes.append("Q, with its bonus on top")
        if "uncertainty" in scene.session.readouts:
            notes.insert(1, "on top of Q: how unsure it is (±)")
        caption = _legend(canvas, [], notes)
    elif view == "tiles":
        caption = _legend(canvas, [], ["the tiles that hold this state", "brighter: more overlap"])
        caption = caption or _legend(canvas, [], ["lit tiles"])
    elif view == DRAWING:
        key = point.key(scene, shown, canvas.theme)
        caption = _legend(canvas, key, _score(scene.run) if scene.run else [])
    elif picture is point and view in ("values", "policy", "visits", "error", "change"):
        notes = [*point.notes(scene, small), *_notes(scene, shown, fits_q=False)]
        caption = _legend(canvas, point.key(scene, shown, canvas.theme), notes)
    elif scene.run and view not in ("policy", "alike", "error", *scene.run.readouts):  # no map
        caption = _legend(canvas, [], [*maze.notes(scene), *_score(scene.run)])
    elif small:
        caption = _legend(
            canvas, colour_key(shown, canvas.theme), _notes(scene, shown, fits_q=False)
        )
    else:
        fits_q = picture.detail(scene, inner.width, inner.height) >= Detail.WEDGES
        caption = _legend(canvas, colour_key(shown, canvas.theme), _notes(scene, shown, fits_q))
    canvas.caption(canvas.height - 1, caption)


def paint_world(canvas: Canvas, scene: Scene) -> None:
    theme, names = canvas.theme, view_names(scene)
    view = current_view(scene, canvas.width, canvas.height)
    head = title(canvas, "Arms" if scene.world.has_one_state else "World")
    canvas.frame(head)

    # As many tabs as fit, from the one that is open.
    def tabs(shown: list[str]) -> list[Span]:
        return [(f" {label(name)} ", theme.badge if name == view else theme.dim) for name in shown]

    x, at = 4 + canvas.measure(head), names.index(view)
    fitting = (names, *((names[at:] + names)[:count] for count in range(len(names), 0, -1)))
    shown = next(
        some
        for some in fitting
        if len(some) == 1 or x + canvas.measure(tabs(some)) < canvas.width - 1
    )
    for name, tab in zip(shown, tabs(shown), strict=True) if len(names) > 1 else ():
        canvas.part(x, 0, canvas.measure([tab]), 1).button(scene.clicks.view, name)
        x = canvas.write(x, 0, [tab])
    paint_view(canvas, scene, view)


def paint_map(canvas: Canvas, scene: Scene, panel: str) -> None:
    view = map_views(scene)[panel == "second map"]
    name = label(view).capitalize()
    name = name if scene.zoom and view == "bonus" else TITLES.get(view, name)
    where = f": {scene.world.name(scene.focus)}" if view == "model" and not scene.zoom else ""
    canvas.frame(title(canvas, name + where))
    paint_view(canvas, scene, view, small=scene.zoom is None)
