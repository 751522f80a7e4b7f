"""Where each panel goes. The world takes whichever arrangement lets it show more."""

from typing import NamedTuple

from rlplay.tui.canvas import Rect
from rlplay.tui.panels.world import map_views
from rlplay.tui.pictures import picture_of, point
from rlplay.tui.scene import Scene

LEAST = (80, 24)
LARGE = (110, 32)  # from here, two small maps stand beside the world
NARROW_SIDE, FEATURES_SIDE = 33, 41
MAPS = ("first map", "second map")
PANEL_ORDER = ("world", "here", *MAPS, "curve", "story")


class Layout(NamedTuple):
    panels: dict[str, Rect]
    # What the options may cover without hiding the world: for their list, and for a note.
    spare: tuple[Rect, Rect]
    numbered: tuple[str, ...] = ()  # the panels that there is room for, in order


def _here_height(scene: Scene, large: bool) -> int:
    if (weights := scene.own_weights) is not None:
        return min(max(4, len(weights)), 8) + 5
    if scene.linear:
        return max(2, len(scene.linear.on)) + 4 + (large or "q" not in scene.session.readouts)
    return min(scene.world.width, 10 if large else 6) + 5


def _maps(scene: Scene, x: int, y: int, width: int, height: int) -> dict[str, Rect]:
    names = MAPS[: len(map_views(scene))]
    edges = [x + width * i // max(1, len(names)) for i in range(len(names) + 1)]
    return {
        name: Rect(edges[i], y, edges[i + 1] - edges[i], height) for i, name in enumerate(names)
    }


def _beside(scene: Scene, area: Rect, large: bool) -> Layout:
    _, top, width, height = area
    side = (
        max(50, width * 41 // 100)
        if large
        else max(FEATURES_SIDE if scene.linear else NARROW_SIDE, width * 38 // 100)
    )
    left = width - side
    story = 6 if height < 26 else 7 if height < 34 else 9
    tall_side = large or scene.summarising  # then the curve needs the room more than the words do
    column = height if tall_side else height - story
    panels = {
        "world": Rect(0, top, left, height - story),
        "story": Rect(0, top + height - story, left if tall_side else width, story),
    }
    y = 0
    if not scene.world.has_one_state:  # or its picture has the same numbers
        y = min(_here_height(scene, large), column - 5)
        panels["here"] = Rect(left, top, side, y)
        if large and map_views(scene):
            maps = (column - y) * 2 // 5
            panels |= _maps(scene, left, top + y, side, maps)
            y += maps
    panels["curve"] = Rect(left, top + y, side, column - y)
    if not large:
        note = Rect(0, top + height - story, width, story)
        return Layout(panels, (Rect(left, top, side, height - story), note))
    return Layout(
        panels,
        (Rect(left, top, side, column - story), Rect(left, top + column - story, side, story)),
    )


def _beneath(scene: Scene, area: Rect, large: bool) -> Layout:
    _, top, width, height = area
    story, row = (
        8 if large else 6,
        0 if scene.world.has_one_state else min(_here_height(scene, large), 11) - (not large),
    )
    tall = 2 + picture_of(scene).height(scene, width - 2, height - story - row - 2)
    spare, y = height - tall - story - row, top + tall
    story, row = (story + spare // 2, row + spare - spare // 2) if large else (story, row + spare)
    panels = {"world": Rect(0, top, width, tall)}
    here = max(44, width * 32 // 100)
    if row:
        panels["here"] = Rect(0, y, here, row)
    if large:
        told = max(72, width // 2)
        if row:
            panels |= _maps(scene, here, y, width - here, row)
        panels["curve"] = Rect(0, y + row, width - told, story)
        panels["story"] = Rect(width - told, y + row, told, story)
    elif scene.summarising:
        panels["curve"] = Rect(here, y, width - here, row + story)
        panels["story"] = Rect(0, y + row, here, story)
    else:
        if row:
            panels["curve"] = Rect(here, y, width - here, row)
        panels["story"] = Rect(0, y + row, width, story)
    below = height - tall
    return Layout(panels, (Rect(0, y, here, below), Rect(here, y, width - here, below)))


def _squeezed(scene: Scene, area: Rect) -> Layout:
    """Under a lesson there is room for the world, and for the panels that the lesson mentions."""
    _, top, width, height = area
    sides = [name for name in scene.wanted if name != "story"]
    story = min(6, height - 9) if "story" in scene.wanted else 0
    side = max(FEATURES_SIDE if scene.linear else NARROW_SIDE, width * 38 // 100) * bool(sides)
    panels = {"world": Rect(0, top, width - side, height - story)}
    if sides:
        panels[sides[0]] = Rect(width - side, top, side, height - story)
    if story:
        panels["story"] = Rect(0, top + height - story, width, story)
    return Layout(panels, (area, area))


def arrange(scene: Scene, width: int, height: int) -> Layout:
    """The top line and the bottom two are left for the bars."""
    area, large = Rect(0, 1, width, height - 3), width >= LARGE[0] and height >= LARGE[1]

    def detail(layout: Layout) -> int:
        world = layout.panels["world"]
        return picture_of(scene).detail(scene, world.width - 2, world.height - 2)

    if height < LEAST[1] or scene.only_wanted:
        layout = _squeezed(scene, area)
    elif (
        picture_of(scene) is point
        or not (scene.world.has_model or scene.world.has_one_state)
        or (scene.linear and not large)
    ):  # these need a tall side
        layout = _beside(scene, area, large)
    else:
        layout = max(_beside(scene, area, large), _beneath(scene, area, large), key=detail)
    layout = layout._replace(numbered=tuple(sorted(layout.panels, key=PANEL_ORDER.index)))
    return layout._replace(panels={scene.zoom: area}) if scene.zoom else layout


def has_room(size: tuple[int, int]) -> bool:
    return size[0] >= LEAST[0] and size[1] >= LEAST[1]
