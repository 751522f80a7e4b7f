"""The frames of an animation, and a GIF of them."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from rlplay.core import progress
from rlplay.core.numbers import plural
from rlplay.core.world import World
from rlplay.figures.frame import Frame, capture
from rlplay.lab.run import Run
from rlplay.lab.trial import Trial

MOST_FRAMES, MOST_FRAMES_IF_LARGE, LARGE_STATES = 40, 12, 20_000
MOST_PLAY_FRAMES, PLAY_FRAMES_A_SECOND = 100, 8
FRAME_SECONDS, LAST_SECONDS, DPI = 0.3, 2.0, 100


def stops(total: int, world: World) -> list[int]:
    """When to take frames, from 0 to `total`. They are closer early on, when most changes."""
    is_large = world.has_model and len(world.states) > LARGE_STATES
    most = MOST_FRAMES_IF_LARGE if is_large else MOST_FRAMES
    if total < most:
        return list(range(total + 1))
    last = most - 1
    return [k + (total - last) * k * k // last**2 for k in range(most)]


def played(run: Run, view: str) -> Iterator[Frame]:
    """The start of one greedy episode, on the side."""
    trial, after = Trial(run, run.seed + 1), plural(run.steps, "step")
    stride = max(1, round(run.world.natural_speed / PLAY_FRAMES_A_SECOND))
    for _ in range(MOST_PLAY_FRAMES):
        progress.report("Playing")
        words = f"{run.learner.title} after {after} · step {trial.steps:,} without exploring"
        yield replace(capture(trial.view, view), subtitle=words)
        trial.advance(stride, episodes=1)
        if trial.episodes:
            return


def on_one_scale(frames: Sequence[Frame]) -> list[Frame]:
    low, high = min(x.low for x in frames), max(x.high for x in frames)
    # A frame of zeros has a limit too, but needs none.
    limit = max(
        (x.shown.limit for x in frames if np.any(np.abs(x.shown.by_state) > 1e-9)), default=1.0
    )
    return [replace(x, low=low, high=high, shown=replace(x.shown, limit=limit)) for x in frames]


def as_gif(frames: Sequence[Frame], seconds: float, comment: str) -> tuple[bytes, str]:
    """With the letters that no font has."""
    from PIL import Image  # matplotlib requires it

    from rlplay.figures.painters import draw

    images = []
    for at, frame in enumerate(on_one_scale(frames)):
        progress.report(f"Drawing frame {at + 1} of {len(frames)}", at / len(frames))
        page, pixels = draw(frame), io.BytesIO()
        page.savefig(pixels, format="tiff", dpi=DPI)
        images.append(Image.open(pixels).convert("RGB"))
    size = max(image.width for image in images), max(image.height for image in images)
    for at, image in enumerate(images):  # a table grows
        whole = Image.new("RGB", size, "white")
        whole.paste(image)
        images[at] = whole.quantize(method=Image.Quantize.MAXCOVERAGE)
    data, times = io.BytesIO(), [1000 * seconds] * (len(images) - 1) + [1000 * LAST_SECONDS]
    images[0].save(
        data,
        "GIF",
        save_all=True,
        append_images=images[1:],
        duration=times if len(times) > 1 else times[0],
        loop=0,
        comment=comment,
    )
    return data.getvalue(), page.missing
