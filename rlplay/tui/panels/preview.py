"""The page beside a list: some words about the chosen entry, and a picture of its world."""

from rlplay.tui.canvas import Canvas
from rlplay.tui.panels.world import paint_view
from rlplay.tui.scene import Scene


def paint_preview(
    page: Canvas, title: str, about: str, detail: str, scene: Scene | None, caption: str
) -> None:
    theme = page.theme
    words = [about], [(detail, theme.dim)]
    tall = 2 + sum(len(page.inset(2).wrap(line)) for line in words)
    tall = min(tall, page.height - 10) if scene else page.height
    head = [(page.shorten(title, page.caption_width), theme.strong)]
    text = page.part(0, 0, page.width, tall).frame(head).inset(1)
    text.paragraph(text.paragraph(0, words[0]), words[1])
    if scene:
        picture = page.part(0, tall, page.width, page.height - tall)
        picture.frame([(page.shorten(caption, page.caption_width), theme.dim)])
        scene.taught = True  # so that the agent covers no number
        paint_view(picture, scene, "values", legend=False)
