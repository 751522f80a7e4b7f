"""A table world: its states in a row, and arrows for where each action leads."""

import numpy as np

from rlplay.core.numbers import fit, percent
from rlplay.lab.views import Shown, arcs_of, show
from rlplay.tui.canvas import Canvas, Line, Rect
from rlplay.tui.pictures import arcs
from rlplay.tui.pictures.geometry import Detail, window
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Colour
from rlplay.tui.views import colours_of, look_at

NARROWEST, WIDEST = 7, 24  # a state's column
TIGHT_HEIGHT = 12  # up to here, the states' cards shrink to make room for the actions


def detail(scene: Scene, width: int, height: int) -> int:
    across = width // len(scene.world.states)
    if height < 9 or across < NARROWEST:
        return Detail.NUMBER
    return Detail.ROOMY if across >= 14 else Detail.TWO_LINES


def height(scene: Scene, width: int, height: int) -> int:
    return height


def neighbour(scene: Scene, s: int, direction: int) -> int:
    return min(max(s + (1 if direction in (1, 2) else -1), 0), len(scene.world.states) - 1)


def _card_lines(card: Canvas, scene: Scene, shown: Shown, i: int, s: int) -> list[Line]:
    theme, world, width = card.theme, scene.world, card.width
    actions = range(len(world.actions(s)))
    if not actions:
        return [[("end", theme.faint)]]
    best = [a for a in actions if shown.arrows is not None and shown.arrows[i, a]]
    best = best if len(best) < len(actions) or len(actions) == 1 else []
    if shown.by_action is not None and width >= 13 and len(actions) < card.height:
        lines: list[Line] = []
        for a in actions:
            number = show(shown.by_action[i, a], shown.scale, 6)
            name = card.pad(card.shorten(world.symbol(s, a), width - 8), min(width - 8, 8))
            lines.append([(f"{name}{number:>6}", theme.strong if a in best else theme.faint)])
        return lines
    lines = [] if shown.view == "policy" else [[show(shown.by_state[i], shown.scale, width)]]
    if shown.true is not None:
        true = shown.true[i]
        forms = f"true {fit(true, 6)}", f"({fit(true, width - 2)})"
        lines.append(card.first_fit([(form, theme.faint)] for form in forms))
    if shown.arrows is not None and len(actions) > 1:
        cross = "✗" if shown.wrong[i] else ""
        words = card.shorten(
            ",".join(world.symbol(s, a) for a in best[:9]) or "any", width - len(cross)
        )
        lines.append([(cross, theme.accent), (words, theme.strong)])
    return lines


def _paint_card(card: Canvas, scene: Scene, shown: Shown, i: int, s: int, colour: Colour) -> None:
    theme = card.theme
    if scene.fog is not None and scene.fog[s]:
        card.fill(theme.paints["fog"])
        card.centre(0, [("?", theme.border)])
        return
    card.fill(colour)
    here = s == scene.agent_at
    name = card.shorten(("☻ " if here else "") + scene.world.name(s), card.width)
    ink = theme.badge if here else theme.strong._replace(reverse=s == scene.focus)
    card.centre(0, [(name, ink)])
    lines = _card_lines(card, scene, shown, i, s)[: card.height - 1]
    for y, line in enumerate(lines, 1 + (card.height - 1 - len(lines)) // 2):
        card.centre(y, line)
    card.button(scene.clicks.state, s)


def _paint_action(row: Canvas, scene: Scene, s: int, a: int, seen: range, across: int) -> None:
    """A line from s to each state that the action may lead to. Its name goes above the line."""
    theme, world = row.theme, scene.world
    chosen = s == scene.agent_at and a == scene.selected
    ink = theme.accent if chosen else theme.text if s == scene.focus else theme.dim
    ways = {arc.to: arc for arc in arcs_of(world, s, a)} if scene.fog is None else {}

    def middle(state: int) -> int:
        return (min(max(state, seen[0]), seen[-1]) - seen[0]) * across + across // 2

    low, high = (middle(pick([s, *ways])) for pick in (min, max))
    row.write(low, 0, [("─" * (high - low), theme.dim)])
    for to, arc in ways.items():
        if to in seen:
            chance = percent(arc.chance)
            tight = chance + fit(arc.mean, across - len(chance), 0) * bool(arc.pays)
            forms = f"{chance} {arc.pays}".strip(), tight, chance
            text = row.first_fit(([(form, ink._replace(bold=False))] for form in forms), across)
            row.part((to - seen[0]) * across, 1, across, 1).centre(0, text)
            if to != s:
                row.write(middle(to), 0, [("►" if to > s else "◄", ink)])
    name = row.shorten(("▶" if chosen else "") + world.symbol(s, a), across)
    row.part((s - seen[0]) * across, 0, across, 1).centre(0, [(name, ink)])
    if far := [to for to in ways if to not in seen]:
        note = row.shorten(" to " + ", ".join(map(world.name, far[:9])), across * 2)
        row.write(
            0 if middle(s) > row.width // 2 else row.width - row.measure(note),
            0,
            [(note, theme.dim)],
        )
    if s == scene.agent_at:
        row.button(scene.clicks.action, a)


def paint(canvas: Canvas, scene: Scene, view: str, small: bool) -> Shown:
    world, focus = scene.world, scene.focus
    seen = window(len(world.states), canvas.width // NARROWEST, focus)
    across = min(WIDEST, canvas.width // len(seen))
    canvas = canvas.inset((canvas.width - across * len(seen)) // 2)
    shown = look_at(scene, view, np.array(seen))
    colours = colours_of(shown, shown.by_state, canvas.theme)
    most = max(len(world.actions(s)) for s in seen)
    tall = canvas.height if small else max(4, min(2 + most, canvas.height // 3), canvas.height // 4)

    all_in_sight = len(seen) == len(world.states) and across >= arcs.LEAST_ACROSS
    card_height = min(max(tall, 5), canvas.height - 2 * arcs.LEAST_HEIGHT)
    has_room = all_in_sight and card_height >= 3 and not small and scene.fog is None
    if has_room and (above := arcs.placed(world)):
        top = (canvas.height - card_height) // 2
        cards = [
            Rect(s * across + (across > 17), top, across - 2 - (across > 17), card_height)
            for s in seen
        ]
        for s, card in enumerate(cards):
            _paint_card(canvas.part(*card), scene, shown, s, s, colours[s])
        for arc, is_above in above.items():
            arcs.paint_arc(canvas, scene, arc, is_above, cards)
        return shown

    # Every state's actions if they fit, and otherwise those of the one in focus.
    pairs = [(s, a) for s in seen for a in range(len(world.actions(s)))]
    tight = not small and canvas.height <= TIGHT_HEIGHT
    tall, gap = (3, 0) if tight else (tall, 1)
    room = (canvas.height - tall - gap) // 2
    if len(pairs) > room or scene.fog is not None:
        own = len(world.actions(focus))
        pairs = (
            [(focus, a) for a in window(own, room, scene.selected or 0)] if own and room > 0 else []
        )
    pitch = 3 if tall + 3 * len(pairs) < canvas.height else 2
    top = max(0, canvas.height - tall - 1 - pitch * len(pairs)) // 2 if pitch == 3 else 0
    for i, s in enumerate(seen):
        _paint_card(canvas.part(i * across, top, across - 1, tall), scene, shown, i, s, colours[i])
    for at, (s, a) in enumerate(pairs):
        row = canvas.part(0, top + tall + gap + pitch * at, canvas.width, 2)
        _paint_action(row, scene, s, a, seen, across)
    return shown
