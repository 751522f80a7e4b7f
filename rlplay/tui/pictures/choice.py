"""What a learner would do in one state, and which of its inputs sway it."""

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.numbers import fit, percent
from rlplay.tui.canvas import Canvas
from rlplay.tui.pictures.drawing import put_pixels
from rlplay.tui.scene import Scene
from rlplay.tui.theme import Colour

NUMBER_WIDTH = 6
SHADES = " .:+#"


def paint_actions(canvas: Canvas, scene: Scene) -> int:
    """A bar for each action. Returns how many rows it used."""
    theme, s, readouts = canvas.theme, scene.focus, scene.session.readouts
    name = next((name for name in ("probabilities", "q") if name in readouts), None)
    count = len(scene.world.actions(s))
    if not name or canvas.height <= count:
        return 0
    numbers = readouts[name].read(np.array([s]))[0, :count]
    if name == "q":  # Qs are often close, so the bars show only how they differ
        spread = np.ptp(numbers)
        shares = 0.2 + 0.8 * (numbers - numbers.min()) / spread if spread else numbers * 0
        heading, texts = "Q of each action", [fit(x, NUMBER_WIDTH, 2) for x in numbers.tolist()]
    else:
        shares, heading, texts = numbers, "What it would do", list(map(percent, numbers.tolist()))
    canvas.write(0, 0, [(canvas.shorten(heading, canvas.width), theme.strong)])
    names = [
        canvas.shorten(scene.world.symbol(s, a), max(5, canvas.width // 3)) for a in range(count)
    ]
    left = max(map(canvas.measure, names)) + 1
    room = canvas.width - left - max(map(len, texts)) - 1
    for a, share in enumerate(np.nan_to_num(shares).tolist()):
        is_best = share == shares.max() > shares.min()
        canvas.write(0, a + 1, names[a])
        canvas.write(
            left, a + 1, [("█" * round(share * room), theme.accent if is_best else theme.good)]
        )
        canvas.right(a + 1, texts[a])
    return count + 1


def paint_influences(canvas: Canvas, influences: Floats, shape: tuple[int, int]) -> None:
    """The picture's pixels, brighter where they matter more."""
    theme, scale = canvas.theme, min(canvas.width // shape[1], 2 * (canvas.height - 1) // shape[0])
    if scale < 1:
        return
    canvas.write(
        0, 0, canvas.first_fit([(x, theme.strong)] for x in ("Pixels that sway it", "It looks at"))
    )
    sizes = np.nan_to_num(np.abs(influences)).reshape(-1, *shape).sum(axis=0)
    if not sizes.any():
        canvas.paragraph(1, [("None yet: it has not learned anything.", theme.dim)])
        return
    ramp: list[Colour] = [*theme.count, theme.paints["passenger"]]
    ramp = [None] * len(SHADES) if theme.depth == "none" else ramp
    levels = np.rint(sizes / (sizes.max() or 1) * (len(ramp) - 1)).astype(np.int64)
    pixels = levels.repeat(scale, axis=0).repeat(scale, axis=1)
    put_pixels(
        canvas.part(0, 1, canvas.width, canvas.height), pixels[: len(pixels) // 2 * 2], ramp, SHADES
    )
