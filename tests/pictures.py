"""Makes the README's pictures from the app on a pseudo-terminal: python -m tests.pictures"""

import sys
import tempfile
import time
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path
from types import SimpleNamespace

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from tests.terminal import Terminal

DOCS = Path(__file__).parent.parent / "rlplay" / "docs"
ACROSS, DOWN, GUTTER = 9, 18, 12  # pixels
KEYS = {"↑": "\x1b[A", "↓": "\x1b[B", "→": "\x1b[C", "←": "\x1b[D", "⏎": "\r"}
BRAILLE = 0x2800
ANIMATION_SECONDS = 24


@cache
def font(bold):
    name = "DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf"
    return ImageFont.truetype(Path(matplotlib.get_data_path(), "fonts", "ttf", name), 15)


@cache
def tile(text, ink, paper, bold):
    """Terminals draw blocks and dots themselves, and so does this."""
    image = Image.new("RGB", (ACROSS, DOWN), paper)
    pen = ImageDraw.Draw(image)
    solid = {"▀": (0, 0, ACROSS, DOWN // 2 - 1), "█": (0, 0, ACROSS, DOWN)}
    solid["▄"] = (0, DOWN // 2, ACROSS, DOWN)
    if text in solid:
        pen.rectangle(solid[text], ink)
    elif len(text) == 1 and 0 <= (dots := ord(text) - BRAILLE) < 256:
        for x, y in product(range(2), range(4)):
            if dots >> (6 + x if y == 3 else 3 * x + y) & 1:
                pen.rectangle((1 + 4 * x, 1 + 4.5 * y, 3 + 4 * x, 3 + 4.5 * y), ink)
    else:
        pen.text((0, 0), text, ink, font(bold))
    return image


def picture(screen):
    image = Image.new("RGB", (screen.columns * ACROSS, screen.lines * DOWN))
    for y, x in product(range(screen.lines), range(screen.columns)):
        cell = screen.buffer[y][x]
        colours = ["#" + name.replace("default", "13151a") for name in (cell.fg, cell.bg)]
        ink, paper = colours[::-1] if cell.reverse else colours
        image.paste(tile(cell.data, ink, paper, cell.bold), (x * ACROSS, y * DOWN))
    return image


@contextmanager
def rlplay(arguments, size=(80, 24)):
    command = [sys.executable, "-m", "rlplay", *arguments.split()]
    with (
        tempfile.TemporaryDirectory() as state,
        Terminal(command, size, XDG_STATE_HOME=state) as app,
    ):
        app.expect("q quit")
        app.idle(1)
        yield app


def still(arguments, keys, until):
    with rlplay(arguments) as app:
        for key in keys:
            app.send(KEYS.get(key, key))
            app.idle(0.1)
        app.expect(until)
        app.idle(0.5)
        return picture(app.screen)


def cells_of(screen):
    """Drawing them takes too long to do while the app runs."""
    return [[screen.buffer[y][x] for x in range(screen.columns)] for y in range(screen.lines)]


def animation():
    """What a newcomer sees: `rlplay`, and then space, in real time and with nothing set."""
    with rlplay("play --seed 1", (116, 34)) as app:
        first = cells_of(app.screen)
        app.send(" ")
        screens, began = [(first, 2000)], time.monotonic()
        while time.monotonic() < began + ANIMATION_SECONDS:
            shown = time.monotonic()
            app.idle(0.2)
            screens.append((cells_of(app.screen), int(1000 * (time.monotonic() - shown))))
    size = {"columns": app.screen.columns, "lines": app.screen.lines}
    frames = [(picture(SimpleNamespace(buffer=cells, **size)), ms) for cells, ms in screens]
    palette = frames[-1][0].quantize(128)
    first, *rest = (frame.quantize(palette=palette, dither=0) for frame, _ in frames)
    lasting = [milliseconds for _, milliseconds in frames]
    first.save(DOCS / "playground.gif", save_all=True, append_images=rest, duration=lasting, loop=0)


def gallery():
    stills = [
        still("watch crawler --seed 1 --steps 30000", "", r"score [2-9]"),
        still(
            "watch mountain-car --seed 1 --episodes 500", "", r"(?s)score -[78]\d.*Playing without"
        ),
        still("watch bricks --seed 1 --steps 400000", "", r"(?s)score [5-9] .*Playing without"),
        still("watch blackjack --seed 1 --episodes 3000000", "", "Playing without"),
        still("lesson cliff", "b→⏎b↓⏎a ", "As you predicted"),
        still("edit discount", "↑↑↑→→→ ↓↓↓", "from the start"),
    ]
    width, height = (side + GUTTER for side in stills[0].size)
    sheet = Image.new("RGB", (2 * width - GUTTER, 3 * height - GUTTER), "white")
    for at, image in enumerate(stills):
        sheet.paste(image, (at % 2 * width, at // 2 * height))
    sheet.quantize(256, dither=0).save(DOCS / "gallery.png", optimize=True)


if __name__ == "__main__":
    animation()
    gallery()
