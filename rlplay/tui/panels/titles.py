"""What stands on a panel's border."""

from rlplay.tui.canvas import Canvas, Span
from rlplay.tui.look import Look


def title(canvas: Canvas, *wordings: str) -> list[Span]:
    """The first wording that fits the top border, after room for the panel's number."""
    room = canvas.caption_width - 2
    text = next((text for text in wordings if canvas.measure(text) <= room), None)
    text = canvas.shorten(wordings[-1], room) if text is None else text
    return ["  ", (text, canvas.look.text._replace(bold=True))]


def paint_number(canvas: Canvas, number: int) -> None:
    canvas.write(3, 0, [(str(number), canvas.look.dim)])


def about_hint(look: Look) -> list[Span]:
    return [("b", look.accent), (" about this world", look.dim)]
