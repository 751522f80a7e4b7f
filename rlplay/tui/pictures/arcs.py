"""The arrows of a small table world, above and below its row of states."""

from collections import Counter

from rlplay.core.numbers import percent
from rlplay.core.world import World
from rlplay.lab.views import Arc, arcs_of
from rlplay.tui.canvas import Canvas, Rect
from rlplay.tui.scene import Scene

LEAST_HEIGHT = 4  # on each side: an arrowhead, a line, and two lines of words
LEAST_ACROSS = 15  # from one state to the next


def placed(world: World) -> dict[Arc, bool] | None:
    """Whether each arc goes above the states. None if some would cross or share a place."""
    above, used = {}, Counter[int]()
    for s in range(len(world.states)):
        for a in range(len(world.actions(s))):
            for arc in arcs_of(world, s, a):
                place = s + arc.to  # even at a state, and odd between two
                if abs(arc.to - s) > 1 or used[place] == 2:
                    return None
                above[arc] = not used[place]
                used[place] += 1
    return above


def paint_arc(canvas: Canvas, scene: Scene, arc: Arc, above: bool, cards: list[Rect]) -> None:
    """The arc of the last step is marked, and so are those of the action that enter takes."""
    theme, card, other = canvas.theme, cards[arc.s], cards[arc.to]
    last = scene.run.last.step if scene.run and scene.run.last else None
    was_taken = last is not None and (last.s, last.a, last.s2) == arc[:3]
    chosen = arc.s == scene.agent_at and arc.a == scene.selected
    ink = theme.accent if was_taken else theme.text if arc.s == scene.focus else theme.dim
    if arc.to == arc.s:
        start, end = card.x + card.width // 2 - 2, card.x + card.width // 2 + 2
    elif arc.to > arc.s:
        start, end = card.x + card.width - 2, other.x + 1
    else:
        start, end = card.x + 1, other.x + other.width - 2
    room = min(card.y, canvas.height - card.y - card.height)
    # A loop stands out further, so that its words are not in line with its neighbours' words.
    reach = min(room - 2, 4 if arc.to == arc.s else 2)
    edge, out = (card.y, -1) if above else (card.y + card.height - 1, 1)
    for i in range(1, reach):
        canvas.write(start, edge + out * i, [("│", ink)])
        canvas.write(end, edge + out * i, [("│" if i > 1 else "▼" if above else "▲", ink)])
    left, right = ("╭", "╮") if above else ("╰", "╯")
    line = left + "─" * (abs(end - start) - 1) + right
    canvas.write(min(start, end), edge + out * reach, [(line, ink)])

    width = (cards[1].x - cards[0].x if len(cards) > 1 else card.width) // 2 + 1
    top = edge - reach - 2 if above else edge + reach + 1
    words = canvas.part(max(0, (start + end - width + 1) // 2), top, width, 2)
    name = words.shorten("▶" * chosen + scene.world.symbol(arc.s, arc.a), words.width - 1)
    words.centre(0, [(name, theme.strong if chosen and not was_taken else ink)])
    # Where the words of neighbouring arcs are in line, they must be shorter to stay apart.
    chance = "" if arc.chance == 1 and arc.pays and room == LEAST_HEIGHT else percent(arc.chance)
    forms = f"{chance} {arc.pays}".strip(), arc.pays * (arc.chance == 1), percent(arc.chance)
    words.centre(1, words.first_fit([(form, ink._replace(bold=False))] for form in forms if form))
    if arc.s == scene.agent_at:
        words.button(scene.clicks.action, arc.a)
