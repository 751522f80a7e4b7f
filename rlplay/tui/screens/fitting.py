"""Curve fitting: least squares one gradient step at a time, and overfitting."""

from collections.abc import Sequence

import numpy as np

from rlplay.core.numbers import fit, plural
from rlplay.course.lessons.view_settings import ViewSettings
from rlplay.lab.fitting import MOST_STEPS, MOST_WEIGHTS, POINTS, Fit, true_curve
from rlplay.tui import keys
from rlplay.tui.canvas import Canvas, Line
from rlplay.tui.keys import Key
from rlplay.tui.layout import LEAST
from rlplay.tui.pacer import Pacer
from rlplay.tui.panels.bars import paint_clock, speed_words
from rlplay.tui.panels.columns import Column, paint_columns
from rlplay.tui.pictures.geometry import window
from rlplay.tui.plot import Plot
from rlplay.tui.screens.live import PacedScreen
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.worker import Worker

SIDE, STORY, REACH = 30, 6, 1.8
MORAL = (
    "More weights always lower the error on the training points. Past the best, they fit the "
    "noise, and the error on new points rises."
)


def _error(x: float) -> str:
    return fit(x, 5, 3, sign=False)


class Fitting(PacedScreen):
    KEYS = (
        Key(".", "step", "", {"full_stop": "step(1)"}),
        Key(",", "back", "", {"comma": "step(-1)"}, 2),
        Key("space", "run", "", {"space": "toggle"}, 1),
        Key("+-", "", "", {"plus,equals_sign": "speed(1)", "minus,underscore": "speed(-1)"}),
        Key("e", "solve", "", {"e,enter": "solve"}),
        Key("↑↓", "capacity", "", {"up,k,left,h": "capacity(-1)", "down,j,right,l": "capacity(1)"}),
        Key("n", "new points", "", {"n": "new_points"}, 1),
        Key("esc", "back", "", {"escape": "dismiss"}),
        keys.QUIT,
    )
    UNKNOWN_KEY_NOTICE = "That key does nothing here."

    def __init__(self, host: CanvasApp, fit: Fit) -> None:
        super().__init__()
        self.fit, self.worker = fit, Worker(threaded=False)
        self.pacer = Pacer(self, host.redraw, 8)
        self.untried: set[int] | None = None  # in a lesson, capacities whose errors are a secret

    def apply_view_settings(self, view_settings: ViewSettings, panels: Sequence[str]) -> None:
        self.untried = set(range(1, MOST_WEIGHTS + 1)) if self.untried is None else self.untried

    def warm_up(self) -> None:
        pass

    def advance(self, steps: int) -> bool:
        self.fit.advance(steps)
        return self.fit.steps < MOST_STEPS

    def _paint_points(self, canvas: Canvas) -> None:
        theme, model, w = canvas.theme, self.fit, self.fit.w
        key: Line = [
            ("o", theme.accent),
            " data  ",
            ("│", theme.bad),
            " residual  ",
            ("──", theme.good),
            " fit",
        ]
        key = canvas.first_fit([[*key, ("  ·· truth", theme.dim)], key], canvas.caption_width)
        plot = Plot(
            canvas.frame([("Noisy points, and the fit", theme.strong)], key).inset(1), -REACH, REACH
        )
        x = np.linspace(-1, 1, plot.columns)
        plot.dots(true_curve(np.linspace(-1, 1, plot.columns // 3)), theme.dim)
        columns = np.rint((model.x + 1) / 2 * (plot.columns - 1)).astype(int).tolist()
        for column, y, guess in zip(columns, model.y, model.predict(model.x, w), strict=True):
            for height in plot.heights[
                (plot.heights > min(y, guess)) & (plot.heights < max(y, guess))
            ]:
                plot.mark(column, height, "│", theme.bad)
        plot.trace(model.predict(x, w), theme.good)
        for column, y in zip(columns, model.y, strict=True):
            plot.mark(column, y, "o", theme.accent)

    def _paint_capacities(self, canvas: Canvas) -> None:
        theme, model = canvas.theme, self.fit
        inner = canvas.frame([("Error once solved", theme.strong)]).inset(1)
        errors = {k: model.errors(model.least_squares(k)) for k in range(1, MOST_WEIGHTS + 1)}
        capacities = [k + 1 for k in window(MOST_WEIGHTS, inner.height - 1, model.capacity - 1)]
        train, new = zip(*map(errors.__getitem__, capacities), strict=True)
        least = min(new for _, new in errors.values())
        columns = [
            Column("weights", [("▶ " if k == model.capacity else "") + str(k) for k in capacities]),
            Column("training", list(map(_error, train))),
            Column("new", [("best " if x == least else "") + _error(x) for x in new]),
        ]
        if self.untried:
            self.untried.discard(model.capacity)
            columns[1:] = [
                Column(
                    head,
                    [
                        "?" if k in self.untried else _error(x)
                        for k, x in zip(capacities, xs, strict=True)
                    ],
                )
                for head, xs in (("training", train), ("new", new))
            ]
        paint_columns(
            inner,
            columns,
            [theme.accent if k == model.capacity else theme.text for k in capacities],
        )
        if not self.untried and inner.height > MOST_WEIGHTS + 1 + len(inner.wrap(MORAL)):
            inner.paragraph(MOST_WEIGHTS + 2, [(MORAL, theme.dim)])

    def _paint_story(self, canvas: Canvas) -> None:
        theme, model = canvas.theme, self.fit
        train, new = model.errors(model.w)
        errors: Line = [
            ("error now: training ", theme.dim),
            _error(train),
            (", new points ", theme.dim),
            _error(new),
        ]
        if model.solved or not model.steps:
            inner = canvas.frame([("Least squares", theme.strong)], errors).inset(1)
            words = (
                f"The fit is Σ w·f(x), with {plural(model.capacity, 'weight')}: a polynomial "
                f"of degree {model.capacity - 1}. The error is the mean of (y - fit)²/2 over the "
                f"{POINTS} points. "
            )
            words += (
                "This is where gradient descent ends."
                if model.solved
                else "Press . to take one step down its gradient, as linear Q-learning does."
            )
            inner.paragraph(0, words)
            return
        equations = model.last_step()
        inner = canvas.frame([(f"w ← {equations[0].rule}", theme.strong)], errors).inset(1)
        across = max(1, inner.width // 38)
        for k, equation in enumerate(equations[: across * inner.height]):
            cell = inner.part(
                k // inner.height * (inner.width // across),
                k % inner.height,
                inner.width // across - 1,
                1,
            )
            lead, result = (equation.lead, theme.dim), (equation.result, theme.accent)
            cell.write(
                0, 0, cell.first_fit([[lead, f"{equation.working} = ", result], [lead, result]])
            )

    def paint(self, canvas: Canvas) -> None:
        story = STORY
        if canvas.height < LEAST[1]:  # under a lesson, only a step's working is worth its room
            story = 4 if self.fit.steps and not self.fit.solved else 0
        theme, tall = canvas.theme, canvas.height - 3 - story
        bar = canvas.part(1, 0, canvas.width - 2, 1)
        paint_clock(bar, [("step", self.fit.steps)], self.pacer.running)
        bar.write(
            0,
            0,
            [
                ("rlplay  ", theme.accent),
                "Curve fitting",
                (bar.shorten(f" · seed {self.fit.seed}", 16), theme.dim),
            ],
        )
        side = max(SIDE + 2, canvas.width // 4)
        self._paint_points(canvas.part(0, 1, canvas.width - side, tall))
        self._paint_capacities(canvas.part(canvas.width - side, 1, side, tall))
        if story:
            self._paint_story(canvas.part(0, 1 + tall, canvas.width, story))
        bar = canvas.part(1, canvas.height - 2, canvas.width - 2, 1)
        bar.write(
            0,
            0,
            [(self.notice, theme.accent)]
            if self.notice
            else [("α ", theme.dim), str(self.fit.alpha)],
        )
        bar.right(0, speed_words(theme, self.pacer, "step"))

    def action_step(self, steps: int) -> None:
        self.pacer.pause()
        self.advance(steps)

    def action_solve(self) -> None:
        self.pacer.pause()
        self.fit.solved = not self.fit.solved

    def action_capacity(self, step: int) -> None:
        self.fit.capacity = min(max(1, self.fit.capacity + step), MOST_WEIGHTS)

    def action_new_points(self) -> None:
        solved, self.fit = self.fit.solved, Fit(self.fit.seed + 1, self.fit.capacity)
        self.fit.solved = solved
