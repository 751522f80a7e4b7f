"""Makes the README's pictures from the app on a pseudo-terminal: python -m tests.pictures"""

import sys
import tempfile
from contextlib import contextmanager
from functools import cache
from itertools import product
from pathlib import Path

import matplotlib
from PIL import Image, ImageDraw, ImageFont

from tests.terminal import Terminal

DOCS = Path(__file__).parent.parent / "rlplay" / "docs"
ACROSS, DOWN, GUTTER = 9, 18, 12  # pixels
KEYS = {"↑": "\x1b[A", "↓": "\x1b[B", "→": "\x1b[C", "←": "\x1b[D", "⏎": "\r"}
BRAILLE = 0x2800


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


def film(app, keys, seconds, frames_each=1):
    """Frames after each key, with how many milliseconds each lasts."""
    frames = []
    for key in keys:
        app.send(KEYS.get(key, key))
        for _ in range(frames_each):
            app.idle(seconds)
            frames.append((picture(app.screen), int(1000 * seconds)))
    return frames


def still(arguments, keys, until):
    with rlplay(arguments) as app:
        film(app, keys, 0.1)
        app.expect(until)
        app.idle(0.5)
        return picture(app.screen)


def animation():
    """A person finds the exit twice, and then the learner takes over."""
    with rlplay("play book --seed 6 --speed 100", (116, 34)) as app:
        frames = [(picture(app.screen), 1200), *film(app, "↑↑→→→⏎" * 2, 0.55)]
        frames += film(app, " ", 0.2, 15) + film(app, "++", 0.2, 10) + film(app, " ", 0.3)
    frames += [(frames[-1][0], 3000)]
    palette = frames[-1][0].quantize(128)
    first, *rest = (frame.quantize(palette=palette, dither=0) for frame, _ in frames)
    lasting = [milliseconds for _, milliseconds in frames]
    first.save(DOCS / "playground.gif", save_all=True, append_images=rest, duration=lasting, loop=0)


def gallery():
    stills = [
        still("lesson cliff", "b→⏎b↓⏎a ", "As you predicted"),
        still("challenge marsh --seed 1", "→→↑→→→↓→→↑", "What happened"),
        still("quiz --seed 4 --topic q-learning", "0.5⏎", "Wrong"),
        still("edit discount", "↑↑↑→→→ ↓↓↓", "from the start"),
    ]
    width, height = (side + GUTTER for side in stills[0].size)
    sheet = Image.new("RGB", (2 * width - GUTTER, 2 * height - GUTTER), "white")
    for at, image in enumerate(stills):
        sheet.paste(image, (at % 2 * width, at // 2 * height))
    sheet.quantize(256, dither=0).save(DOCS / "gallery.png", optimize=True)


if __name__ == "__main__":
    animation()
    gallery()
