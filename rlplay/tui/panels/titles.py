"""What stands on a panel's border."""

from rlplay.tui.canvas import Canvas, Span
from rlplay.tui.theme import Theme


def title(canvas: Canvas, *wordings: str) -> list[Span]:
    """The first wording that fits the top border, after room for the panel's number."""
    room = canvas.caption_width - 2
    text = next((text for text in wordings if canvas.measure(text) <= room), None)
    text = canvas.shorten(wordings[-1], room) if text is None else text
    return ["  ", (text, canvas.theme.text._replace(bold=True))]


def paint_number(canvas: Canvas, number: int) -> None:
    canvas.write(3, 0, [(str(number), canvas.theme.dim)])


def about_hint(theme: Theme) -> list[Span]:
    return [("b", theme.accent), (" about this world", theme.dim)]
