"""Panels are numbered, and the digit zooms in on one."""

from rlplay.tui.canvas import Canvas, Span

NUMBERS = {"world": 1, "here": 2, "first map": 3, "second map": 4, "curve": 5, "story": 6}


def title(canvas: Canvas, panel: str, *wordings: str) -> list[Span]:
    """The first wording that fits the panel's top border."""
    room = canvas.caption_width - 2
    text = next((text for text in wordings if canvas.measure(text) <= room), None)
    text = canvas.shorten(wordings[-1], room) if text is None else text
    return [(f"{NUMBERS[panel]} ", canvas.look.dim), (text, canvas.look.text._replace(bold=True))]
