"""The ways of looking at a world: which numbers go on each state, and how they are coloured."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rlplay.core.arrays import Bools, Floats, Ints
from rlplay.core.mdp import outcomes
from rlplay.core.numbers import fit, short
from rlplay.core.picture import Point
from rlplay.core.readout import Readout, Scale
from rlplay.lab.route import likeliest_route
from rlplay.tui.canvas import Line, Span
from rlplay.tui.panels.extra import EXTRA_PANELS
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Colour, Theme

DRAWING = "scene"  # the view that shows a world's drawing
WITH_ARROWS = ("q", "probabilities", "values", "policy", "error", "paid")
LABELS = {"q": "Q-values", "q1": "Q₁", "q2": "Q₂"}


def view_names(scene: Scene) -> list[str]:
    run, world, readouts = scene.run, scene.world, scene.session.readouts
    extra = [name for name, panel in EXTRA_PANELS.items() if run and panel.suits(run)]
    if world.views:
        names = [name for name in world.views if name != "visits" or name in readouts]
        if world.drawing(scene.focus, None, 0.0):
            names = [DRAWING, *(name for name in names if name != "state")]
        picture = world.picture(scene.focus)
        if scene.linear and isinstance(picture, Point) and picture.map is not None and picture.lit:
            names.append("tiles")
        return names + extra
    names = list(readouts)
    names.insert(names.index("values") + 1, "policy")
    if run and run.learner.seen_outcomes(scene.focus, 0) is not None:
        names.append("model")
    if scene.linear:
        names.append("alike")
    return [*names, *extra, "error"]


def label(view: str) -> str:
    return LABELS.get(view, view)


def show(x: float, scale: Scale, width: int) -> str:
    if scale is Scale.COUNT:
        return fit(x, width, 0, sign=False)
    return fit(x, width, 2 if abs(x) < 100 else 0, sign=scale is Scale.SIGNED)


def signed(x: float, digits: int = 3) -> str:
    return f"+{short(x, digits)}" if x > 0 else short(x, digits)


def _round_up(x: float) -> float:
    """To a round number, so that colours do not shift with every step."""
    if x < 1e-9:
        return 1.0
    unit = 10.0 ** math.floor(math.log10(x))
    return next(unit * m for m in (1, 1.5, 2, 3, 5, 10, 20) if unit * m >= x * (1 - 1e-6))


@dataclass(frozen=True)
class Shown:
    """One view of some states. Arrays follow the order of those states."""

    view: str
    scale: Scale
    about: str
    by_state: Floats
    by_action: Floats | None
    arrows: Bools | None
    right: Bools | None  # the true best actions, where wrong ones are to be marked
    true: Floats | None  # where the truth is shown beside the estimate
    limit: float
    route: list[int]  # the states that the greedy policy most likely passes through

    @cached_property
    def wrong(self) -> Bools:
        if self.right is None or self.arrows is None:
            return np.zeros(len(self.by_state), bool)
        return np.asarray((self.arrows & ~self.right).any(axis=1))

    def colours(self, numbers: Floats, theme: Theme) -> list[Colour]:
        share = np.clip(np.nan_to_num(numbers / self.limit), -1, 1).ravel()
        if self.scale is Scale.SIGNED:
            ramp = (*theme.negative[:0:-1], *theme.positive)
            zero, above = len(theme.negative) - 1, len(theme.positive) - 1
            # Rounding away from zero lets the first trace of a reward show.
            steps = np.ceil(np.abs(share) * np.where(share < 0, zero, above) - 0.1)
            places = zero + np.sign(share) * steps
        else:
            ramp = theme.count if self.scale is Scale.COUNT else theme.bonus
            places = np.rint(np.sqrt(share) * (len(ramp) - 1))
        return [ramp[place] for place in places.astype(int).tolist()]

    def key(self, theme: Theme) -> Line:
        """The colour scale, with its ends."""
        if theme.depth == "none":
            return []
        low = -1 if self.scale is Scale.SIGNED else 0
        steps = np.linspace(low, 1, 3 if theme.flat else 9) ** (1 if low else 2) * self.limit
        swatches: list[Span] = [
            (" ", theme.text._replace(bg=c)) for c in self.colours(steps, theme)
        ]
        top = short(self.limit) if self.limit < 1000 else fit(self.limit, 4, 0, sign=False)
        left, right = (f"-{top}", f"+{top}") if low else ("0", top)
        return [(left + " ", theme.dim), *swatches, (" " + right, theme.dim)]


def _route(scene: Scene) -> list[int]:
    """With the state that its last move leads to, so that the line reaches the goal."""
    if not (route := likeliest_route(scene.session)):
        return []
    mdp, a = scene.world.mdp, int(scene.session.greedy(np.array(route[-1:])).argmax())
    return [*route, mdp.to.item(max(outcomes(mdp, route[-1], a), key=mdp.prob.item))]


def look_at(scene: Scene, view: str, states: Ints) -> Shown:
    session, readouts = scene.session, scene.session.readouts
    readout = readouts.get(view, readouts["values"])
    right = true = None
    if view == "error":
        v, right, estimate = scene.true_values.v, scene.true_values.best, readout
        assert v is not None, "the panel waits for the truth"
        readout = Readout("error", "V - true V", Scale.SIGNED, lambda s: estimate.read(s) - v[s])
    elif view == "alike" and (linear := scene.linear):
        about = f"1: looks just like {scene.world.name(scene.focus)}"
        readout = Readout(
            "", about, Scale.COUNT, lambda s: linear.alike(scene.focus, s).astype(float)
        )
    elif view == "values" and scene.fixed_policy and scene.true_v is not None:
        true = scene.true_v[states]
    numbers = readout.read(states)
    by_state = readout.summarise(numbers)
    finite = np.abs(by_state[np.isfinite(by_state)])
    top = float(finite.max(initial=0))
    if view == "paid" and len(finite):  # keep the colour of an ordinary step's cost pale
        top = max(top, 8 * float(finite.min()))
    return Shown(
        view,
        readout.scale,
        "the greedy policy" if view == "policy" and not scene.fixed_policy else readout.about,
        by_state,
        numbers if numbers.ndim == 2 else None,
        session.greedy(states) if view in WITH_ARROWS and scene.fog is None else None,
        None if right is None else right[states],
        true,
        1.0 if readout.scale is Scale.SHARE else _round_up(top),
        _route(scene) if view == "policy" and scene.fog is None else [],
    )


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
