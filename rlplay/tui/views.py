"""The views of a scene, and their colours in a terminal."""

import numpy as np

from rlplay.core.arrays import Floats, Ints
from rlplay.core.numbers import fit, short
from rlplay.core.readout import Scale
from rlplay.lab.views import Shown, read_view, signed, views_of
from rlplay.tui.canvas import Line, Span
from rlplay.tui.panels.extra import EXTRA_PANELS
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Colour, Theme


def view_names(scene: Scene) -> list[str]:
    extra = [name for name, panel in EXTRA_PANELS.items() if scene.run and panel.suits(scene.run)]
    return views_of(scene.session, scene.focus, extra)


def look_at(scene: Scene, view: str, states: Ints) -> Shown:
    v = best = None
    if view == "error":
        v, best = scene.true_values.v, scene.true_values.best
    elif view == "values" and scene.fixed_policy:
        v = scene.true_v
    return read_view(scene.session, view, states, scene.focus, v, best, scene.fog is None)


def colours_of(shown: Shown, numbers: Floats, theme: Theme) -> list[Colour]:
    share = np.clip(
        np.nan_to_num((numbers - shown.floor) / (shown.limit - shown.floor)), -1, 1
    ).ravel()
    if shown.scale is Scale.SIGNED:
        ramp = (*theme.negative[:0:-1], *theme.positive)
        zero, above = len(theme.negative) - 1, len(theme.positive) - 1
        # Rounding away from zero lets the first trace of a reward show.
        steps = np.ceil(np.abs(share) * np.where(share < 0, zero, above) - 0.1)
        places = zero + np.sign(share) * steps
    else:
        ramp = theme.count if shown.scale is Scale.COUNT else theme.bonus
        places = np.rint(np.sqrt(share) * (len(ramp) - 1))
    return [ramp[place] for place in places.astype(int).tolist()]


def colour_key(shown: Shown, theme: Theme) -> Line:
    """The colour scale, with its ends."""
    if theme.depth == "none":
        return []
    is_signed = shown.scale is Scale.SIGNED
    low = -1 if is_signed and not shown.floor else 0
    shares = np.linspace(low, 1, 3 if theme.flat else 9) ** (1 if is_signed else 2)
    steps = shown.floor + shares * (shown.limit - shown.floor)
    swatches: list[Span] = [
        (" ", theme.text._replace(bg=c)) for c in colours_of(shown, steps, theme)
    ]
    top = short(shown.limit) if shown.limit < 1000 else fit(shown.limit, 4, 0, sign=False)
    left, right = (f"-{top}", f"+{top}") if low else (short(shown.floor), top)
    return [(left + " ", theme.dim), *swatches, (" " + right, theme.dim)]


def numbers_of(scene: Scene, s: int) -> str:
    """For the state under the mouse. A lesson or a challenge shows only what it means to."""
    if scene.taught or scene.fog is not None:
        return ""
    readouts, world, here = scene.session.readouts, scene.world, np.array([s])
    lines = [f"{world.name(s)}  V {signed(readouts['values'].read(here)[0])}"]
    columns = {x.symbol: x.read(here)[0] for x in readouts.values()}
    for a in range(len(world.actions(s))):
        numbers = (f"{name} {short(x[a]):<6}" for name, x in columns.items() if x.ndim)
        lines.append(f"{world.symbol(s, a)}  {' '.join(numbers)}".rstrip())
    return "\n".join(lines if any(x.ndim for x in columns.values()) else lines[:1])
