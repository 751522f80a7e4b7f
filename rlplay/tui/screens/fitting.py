"""Curve fitting: least squares one gradient step at a time, and overfitting."""

from collections.abc import Sequence

import numpy as np

from rlplay.core.numbers import fit, plural
from rlplay.course.lessons.view_settings import ViewSettings
from rlplay.lab.fitting import MOST_STEPS, MOST_WEIGHTS, POINTS, Fit, true_curve
from rlplay.tui import keys
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.keys import Key
from rlplay.tui.layout import LEAST
from rlplay.tui.pacer import Pacer
from rlplay.tui.panels.bars import paint_clock, speed_words
from rlplay.tui.panels.columns import Column, paint_columns
from rlplay.tui.pictures.geometry import window
from rlplay.tui.plot import Plot
from rlplay.tui.screens.paced import PacedScreen
from rlplay.tui.terminal import CanvasApp
from rlplay.tui.worker import Worker

LEAST_TABLE_WIDTH, STEP_PANEL_HEIGHT, LARGEST_Y = 32, 6, 1.8
CONCLUSION = (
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
        self.hidden_capacities: set[int] | None = None  # a lesson hides their errors until tried

    def apply_view_settings(self, view_settings: ViewSettings, panels: Sequence[str]) -> None:
        if self.hidden_capacities is None:
            self.hidden_capacities = set(range(1, MOST_WEIGHTS + 1))

    def warm_up(self) -> None:
        """Nothing here is compiled."""

    def advance(self, steps: int) -> bool:
        self.fit.advance(steps)
        return self.fit.steps < MOST_STEPS

    def _paint_points(self, canvas: Canvas) -> None:
        theme, model, w = canvas.theme, self.fit, self.fit.w
        legend: list[Span] = [("o", theme.accent), " data  ", ("│", theme.bad), " residual  "]
        legend += [("──", theme.good), " fit"]
        legends = [[*legend, ("  ·· truth", theme.dim)], legend]
        inner = canvas.panel(
            "Noisy points, and the fit", canvas.first_fit(legends, canvas.caption_width)
        )
        plot = Plot(inner, -LARGEST_Y, LARGEST_Y)
        x = np.linspace(-1, 1, plot.columns)
        plot.dots(true_curve(np.linspace(-1, 1, plot.columns // 3)), theme.dim)
        columns = np.rint((model.x + 1) / 2 * (plot.columns - 1)).astype(int).tolist()
        for column, y, fitted in zip(columns, model.y, model.predict(model.x, w), strict=True):
            between = (plot.heights > min(y, fitted)) & (plot.heights < max(y, fitted))
            for height in plot.heights[between]:
                plot.mark(column, height, "│", theme.bad)
        plot.trace(model.predict(x, w), theme.good)
        for column, y in zip(columns, model.y, strict=True):
            plot.mark(column, y, "o", theme.accent)

    def _paint_capacities(self, canvas: Canvas) -> None:
        theme, model = canvas.theme, self.fit
        inner = canvas.panel("Error once solved")
        errors = {k: model.errors(model.least_squares(k)) for k in range(1, MOST_WEIGHTS + 1)}
        capacities = [k + 1 for k in window(MOST_WEIGHTS, inner.height - 1, model.capacity - 1)]
        least = min(new for _, new in errors.values())
        hidden = self.hidden_capacities or set()
        is_hiding = bool(hidden)
        hidden.discard(model.capacity)

        def row(k: int) -> tuple[str, str, str]:
            train, new = errors[k]
            weights = f"▶ {k}" if k == model.capacity else str(k)
            best = "best " if new == least and not is_hiding else ""
            return (
                (weights, "?", "?") if k in hidden else (weights, _error(train), best + _error(new))
            )

        table = zip(("weights", "training", "new"), *map(row, capacities), strict=True)
        inks = [theme.accent if k == model.capacity else theme.text for k in capacities]
        paint_columns(inner, [Column(head, cells) for head, *cells in table], inks)
        if not hidden and inner.height > MOST_WEIGHTS + 1 + len(inner.wrap(CONCLUSION)):
            inner.paragraph(MOST_WEIGHTS + 2, [(CONCLUSION, theme.dim)])

    def _paint_last_step(self, canvas: Canvas) -> None:
        theme, model = canvas.theme, self.fit
        train, new = map(_error, model.errors(model.w))
        errors: Line = [
            ("error now: training ", theme.dim),
            train,
            (", new points ", theme.dim),
            new,
        ]
        if model.solved or not model.steps:
            inner = canvas.panel("Least squares", errors)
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
        inner = canvas.panel(f"w ← {equations[0].rule}", errors)
        columns = max(1, inner.width // 38)
        width = inner.width // columns
        for k, equation in enumerate(equations[: columns * inner.height]):
            column, y = divmod(k, inner.height)
            cell = inner.part(column * width, y, width - 1, 1)
            lead, result = (equation.lead, theme.dim), (equation.result, theme.accent)
            wordings: list[Line] = [[lead, f"{equation.working} = ", result], [lead, result]]
            cell.write(0, 0, cell.first_fit(wordings))

    def paint(self, canvas: Canvas) -> None:
        step_height = STEP_PANEL_HEIGHT
        if canvas.height < LEAST[1]:  # under a lesson, there is room only for a step's equations
            step_height = 4 if self.fit.steps and not self.fit.solved else 0
        theme, height, bar = canvas.theme, canvas.height - 3 - step_height, canvas.bar(0)
        paint_clock(bar, [("step", self.fit.steps)], self.pacer.running)
        seed = bar.shorten(f" · seed {self.fit.seed}", 16)
        bar.write(0, 0, [("rlplay  ", theme.accent), "Curve fitting", (seed, theme.dim)])
        table_width = max(LEAST_TABLE_WIDTH, canvas.width // 4)
        self._paint_points(canvas.part(0, 1, canvas.width - table_width, height))
        self._paint_capacities(canvas.part(canvas.width - table_width, 1, table_width, height))
        if step_height:
            self._paint_last_step(canvas.part(0, 1 + height, canvas.width, step_height))
        bar = canvas.bar(-2)
        alpha: Line = [("α ", theme.dim), str(self.fit.alpha)]
        bar.write(0, 0, [(self.notice, theme.accent)] if self.notice else alpha)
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
