"""Panels that are not maps of the world. Each is one function and one line in EXTRA_PANELS."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from rlplay.core.numbers import fit, percent, plural
from rlplay.lab.run import Run
from rlplay.tui.canvas import Canvas
from rlplay.tui.plot import Plot


class Panel(NamedTuple):
    title: str
    paint: Callable[[Canvas, Run], None]
    suits: Callable[[Run], bool] = lambda run: True


def table_notes(run: Run) -> list[str]:
    if (table := run.table) is None:
        return []
    states, full = table["states"], table["states"] == table["most_states"]
    count = "1 state" if states == 1 else f"{fit(states, 4, 0, sign=False)} states"
    return [
        f"{count}, {percent(table['seen_twice'] / states)} twice, "
        + ("table full" if full else f"{table['bytes'] / 1e6:.1f} MB")
    ]


def paint_table(canvas: Canvas, run: Run) -> None:
    theme, table = canvas.theme, run.table
    assert table is not None
    states, twice, most = table["states"], table["seen_twice"], table["most_states"]
    gauges = (
        (f"{plural(states, 'state')} seen, of room for {most:,}", states / most),
        (f"{twice:,} of them seen twice ({percent(twice / states)})", twice / states),
    )
    y = 0
    for words, share in gauges:
        y = canvas.paragraph(y, words)
        if y < canvas.height - 1:
            filled = round(share * canvas.width)
            canvas.write(
                0, y, [("█" * filled, theme.good), ("─" * (canvas.width - filled), theme.border)]
            )
            y += 1
    memory = f"{table['bytes'] / 1e6:.1f} MB of at most {table['most_bytes'] / 1e6:.0f}. "
    remark = "What it learns in one state is of no use in any other."
    if states == most:
        remark = f"It is full: {table['steps_without_room']:,} steps have shared four spare rows."
    canvas.paragraph(y, [memory, (remark, theme.dim)])


def paint_loss(canvas: Canvas, run: Run) -> None:
    losses = run.learner.losses()
    assert losses is not None
    if not losses.any():
        canvas.paragraph(
            0, [("The loss is 0 until a reward gives it something to miss.", canvas.theme.dim)]
        )
        return
    powers = np.log10(np.maximum(losses, losses.max() * 1e-4))
    low, high = np.floor(powers.min()), np.floor(powers.max()) + 1
    Plot.of_powers(canvas, low, high).line(powers, canvas.theme.good)


EXTRA_PANELS = {
    "table": Panel("Table", paint_table, lambda run: run.world.table_use() is not None),
    "loss": Panel("Loss, log scale", paint_loss, lambda run: run.learner.losses() is not None),
}
