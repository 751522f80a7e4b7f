"""A table world: a card for each state, and arrows for where each action leads."""

import cmath
import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch

from rlplay.core.numbers import percent
from rlplay.figures.sheet import DIM, INK, Sheet, best_of, shorten, write
from rlplay.lab.views import Arc, arcs_of, show

MOST_CARDS, MOST_IN_A_ROW, MOST_NAMED_BARS = 12, 8, 40
MOST_LINES, MOST_LABELLED = 4, 12  # of a card or a label; arrows in a ring
CARD, PITCH, LINE, BEND = 0.95, 1.5, 0.135, 0.3  # inches, but for the last


def _card_lines(sheet: Sheet, i: int, s: int) -> list[str]:
    shown, world = sheet.frame.shown, sheet.frame.world
    if not (count := int(world.action_counts[s])):
        return [] if world.name(s) == "end" else ["end"]
    best = best_of(shown.arrows, i, count)
    if shown.by_action is not None and count <= MOST_LINES:
        return [
            f"{'▸' * (a in best)}{shorten(world.symbol(s, a), 7)} {show(x, shown.scale, 6)}"
            for a, x in enumerate(shown.by_action[i, :count])
        ]
    lines = [] if shown.view == "policy" else [show(shown.by_state[i], shown.scale, 8)]
    if shown.true is not None:
        lines.append(f"true {show(shown.true[i], shown.scale, 8)}")
    if shown.arrows is not None and count > 1:
        words = ", ".join(world.symbol(s, a) for a in best[:9]) or "any"
        lines.append(("× " if shown.wrong[i] else "▸") + shorten(words, 13))
    return lines


def _paint_arrow(
    sheet: Sheet,
    axes: Axes,
    arcs: list[Arc],
    bold: list[Arc],
    ends: tuple[complex, complex],
    cards: tuple[FancyBboxPatch, FancyBboxPatch],
    outwards: complex,
    bend: float,
    labelled: bool,
) -> None:
    """One arrow stands for all the arcs between two states."""
    start, end = ends
    stop_at: dict[str, Any] = {"patchA": cards[0], "patchB": cards[1]}
    if start == end:  # a loop stands on the side of the card that faces outwards
        upright = abs(outwards.real) < 0.9
        out = 1j * np.sign(outwards.imag) if upright else np.sign(outwards.real)
        edge = start + out * (cards[0].get_height() if upright else CARD) / 2
        start, end, bend, stop_at = edge + out * 0.13j, edge - out * 0.13j, 2.4, {}
    side = (end - start) * 1j * bend / 2
    axes.add_artist(
        FancyArrowPatch(
            (start.real, start.imag), (end.real, end.imag),
            connectionstyle=f"arc3,rad={-bend}",
            arrowstyle="-|>", mutation_scale=9, shrinkA=0, shrinkB=0, **stop_at,
            color=INK if bold else "0.55", lw=1.4 if bold else 0.7,
        )
    )  # fmt: skip
    if labelled:
        lines = []
        for x in arcs:
            name = "▸" * (x in bold) + shorten(sheet.frame.world.symbol(x.s, x.a), 10)
            lines.append(f"{name} {percent(x.chance)} {x.pays}".strip())
        if len(lines) > MOST_LINES:
            lines[MOST_LINES - 1 :] = [f"and {len(lines) - MOST_LINES + 1} more"]
        way = side / abs(side)
        z = (
            (start + end) / 2
            + side
            + complex(way.real * 0.5, way.imag * (0.05 + 0.06 * len(lines)))
        )
        box = {"fc": "white", "ec": "none", "pad": 0.5, "alpha": 0.85}
        write(axes, z.real, z.imag, "\n".join(lines), 6.5, bbox=box, color=INK if bold else DIM)


def _paint_bars(sheet: Sheet) -> None:
    """For more states than a graph can show."""
    frame, axes = sheet.frame, sheet.axes(6.5, 3, left=0.6, below=1.1)
    world, shown, count = frame.world, frame.shown, len(frame.world.states)
    numbers = np.where(np.isfinite(shown.by_state), shown.by_state, 0)
    axes.stairs(
        numbers, np.arange(count + 1) - 0.5, fill=True, color="#4a9bd4", rasterized=count > 2000
    )
    axes.axhline(0, color=INK, lw=0.6)
    places, labels = range(0, count, math.ceil(count / MOST_NAMED_BARS)), []
    for i in places:
        s = int(world.states[i])
        best = ",".join(
            world.symbol(s, a) for a in best_of(shown.arrows, i, int(world.action_counts[s]))
        )
        labels.append(shorten(world.name(s), 10) + (f" ▸{shorten(best, 8)}" if best else ""))
    axes.set_xticks(places, labels, rotation=90, size=7)
    margin = 0.05 * (frame.high - frame.low) or 1
    axes.set(
        ylabel=frame.symbol,
        xlim=(-0.5, count - 0.5),
        ylim=(frame.low - margin, frame.high + margin),
    )
    axes.spines[["top", "right"]].set_visible(False)


def paint(sheet: Sheet, _: None) -> None:
    world, shown = sheet.frame.world, sheet.frame.shown
    sheet.notes += [shown.about] + [f"▸ {sheet.frame.marked}"] * (shown.arrows is not None)
    if (count := len(world.states)) > MOST_CARDS:
        _paint_bars(sheet)
        return
    states, pairs, best = world.states.tolist(), dict[tuple[int, int], list[Arc]](), set[Arc]()
    for i, s in enumerate(states):
        actions = int(world.action_counts[s])
        for arc in (arc for a in range(actions) for arc in arcs_of(world, s, a)):
            pairs.setdefault((i, states.index(arc.to)), []).append(arc)
            best |= {arc} if actions > 1 and arc.a in best_of(shown.arrows, i, actions) else set()
    if in_row := count <= MOST_IN_A_ROW and all(abs(i - j) <= 1 for i, j in pairs):
        places = [complex((i - (count - 1) / 2) * PITCH) for i in range(count)]
        outwards, wide, tall = [1j] * count, count * PITCH, 2.7
    else:
        outwards = [-cmath.exp(-2j * math.pi * i / count) for i in range(count)]
        radius = max(1.7, count * 0.3)
        places, wide, tall = [z * radius for z in outwards], 2 * radius + 3.2, 2 * radius + 2.2
    axes, cards = sheet.axes(wide, tall, left=0), []
    axes.set(xlim=(-wide / 2, wide / 2), ylim=(-tall / 2, tall / 2))
    axes.set_axis_off()
    for i, (s, z, colour) in enumerate(
        zip(states, places, sheet.colours(shown.by_state), strict=True)
    ):
        lines = _card_lines(sheet, i, s)
        height = max(0.6, LINE * (len(lines) + 1) + 0.12)
        corner, top = (z.real - CARD / 2, z.imag - height / 2), z.imag + LINE * len(lines) / 2
        cards.append(
            FancyBboxPatch(
                corner,
                CARD,
                height,
                "round,pad=0,rounding_size=0.08",
                fc=tuple(colour),
                ec=INK,
                lw=0.8,
                zorder=2,
            )
        )
        axes.add_artist(cards[-1])
        name = shorten(world.name(s), 18)
        write(axes, z.real, top, name, min(8, 92 / max(1, len(name))), weight="bold")
        for at, line in enumerate(lines, 1):
            write(axes, z.real, top - LINE * at, line, 7.5)
    labelled = in_row or len(pairs) <= MOST_LABELLED
    for (i, j), arcs in pairs.items():
        bold, bend = [arc for arc in arcs if arc in best], BEND * (1.7 if in_row else 0.5)
        _paint_arrow(
            sheet,
            axes,
            arcs,
            bold,
            (places[i], places[j]),
            (cards[i], cards[j]),
            outwards[i],
            bend,
            labelled,
        )
    sheet.notes += ["on an arrow: action, chance, reward"] * labelled
    sheet.notes += ["× a wrong action"] * (shown.right is not None)
    sheet.key(axes)
