"""Any screen can be painted for a follower's terminal, and is not disturbed by that."""

import random
import re

import pytest
from textual.geometry import Size

from rlplay.lab.catalogue import built_in_names
from rlplay.serve.lecture import MOST_LOOKS, Look, shared_looks
from rlplay.tui.other_size import frame_for
from rlplay.tui.theme import make_theme
from tests.screen import playing

SMALL, LARGE = Size(80, 24), Size(140, 40)
SCREENS = {
    "playground": "up right",
    "options": "o up",
    "menu": "m down",
    "confirm": "R",
    "worlds": "w up",
    "lessons": "L end",
    "challenges": "C",
    "fit": "d",
    "editor": "E n",
    "help": "question_mark",
    "ending": "up up right right right enter",
}


def words(frame):
    lines = re.sub("[▁▂▃▄▅▆▇]│", " │", str(frame)).splitlines()[:-1]  # without scroll bars
    return [line.split() for line in lines if not re.search("first score|best is", line)]


@pytest.mark.parametrize("keys", SCREENS.values(), ids=SCREENS)
async def test_a_follower_sees_what_a_person_at_that_size_would(keys):
    frames = {}
    for own, other in ((SMALL, LARGE), (LARGE, SMALL)):
        async with playing(size=own, noise=0) as player:
            before = await player.press(keys)
            painted = frame_for(player.app, other, make_theme())
            assert not painted.overflow
            player.app.redraw()
            assert await player.press("") == before
            frames[own, "own"], frames[other, "follower"] = player.app.canvas, painted
    for size in (SMALL, LARGE):
        if keys == SCREENS["worlds"] and size == SMALL:  # its list is scrolled to the chosen row
            assert re.search(rf"(?m)^│ {built_in_names()[-1]}", str(frames[size, "follower"]))
        else:
            assert words(frames[size, "follower"]) == words(frames[size, "own"])


def test_few_frames_are_painted_for_many_sizes_and_each_fits():
    rng, theme = random.Random(0), make_theme("256")
    wanted = [Look(Size(rng.randint(80, 240), rng.randint(24, 72)), theme) for _ in range(150)]
    painted = shared_looks([*wanted, *[Look(Size(97, 31), theme)] * 9])
    assert len(set(painted.values())) <= MOST_LOOKS
    assert all(a.size.region.contains_region(b.size.region) for a, b in painted.items())
    assert painted[Look(Size(97, 31), theme)].size == (97, 31)
    assert all(a == b for a, b in shared_looks(wanted[:MOST_LOOKS]).items())
