"""The keys, what is on the screen now, and the manual."""

from collections.abc import Sequence
from functools import partial
from importlib import resources

from rich.console import Console
from rich.theme import Theme

from rlplay.lab.plan import Plan
from rlplay.tui.canvas import Canvas, Line, Span
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.pictures.geometry import window
from rlplay.tui.scene import Scene
from rlplay.tui.screens.canvas_screen import CanvasScreen

MANUAL = (
    "playing",
    "course",
    "quiz",
    "editor",
    "learners",
    "levels",
    "commands",
    "experiments",
    "own-agent",
    "class",
    "python",
)
WIDEST = 110
_STYLES = {
    **dict.fromkeys(("markdown.code", "markdown.code_block"), "cyan"),
    **dict.fromkeys(("markdown.h1", "markdown.h2", "markdown.h3", "markdown.table.header"), "bold"),
    **dict.fromkeys(("markdown.table.border", "markdown.item.bullet", "markdown.link"), "none"),
    "markdown.link_url": "none",
}


def _manual(canvas: Canvas, page: str) -> list[Line]:
    from rich.markdown import Markdown  # slow to import

    theme = canvas.theme
    text = resources.files("rlplay.docs").joinpath(f"{page}.md").read_text("utf-8")
    console = Console(width=canvas.width, theme=Theme(_STYLES), legacy_windows=False)
    markdown = Markdown(theme.spell(text), code_theme="bw", hyperlinks=True)
    lines: list[Line] = []
    for segments in console.render_lines(markdown, pad=False):
        line: list[Span] = []
        for words, style, _ in segments:
            code = style is not None and (style.color is not None or style.bgcolor is not None)
            line.append(
                (
                    words,
                    theme.good if code else theme.accent if style and style.bold else theme.text,
                )
            )
        lines.append(line)
    return lines


def _keys(canvas: Canvas, keys: Sequence[Key]) -> list[Line]:
    accent = canvas.theme.accent
    rows: list[Line] = [[(f"{key.shown:>6}  ", accent), key.help or key.word] for key in keys]
    return [line for row in rows for line in canvas.wrap(row, indent=8)]


def _this_run(canvas: Canvas, scene: Scene) -> list[Line]:
    theme, session = canvas.theme, scene.session
    agent = session.planner if isinstance(session, Plan) else session.learner
    lines: list[Line] = []
    for title, *paragraphs in (
        (session.level.title, session.level.about),
        (agent.title, agent.about, agent.rule),
    ):
        lines += canvas.wrap([(title, theme.accent)])
        lines += [line for text in paragraphs if text for line in canvas.wrap(text)] + [[]]
    for option in session.in_use:
        setting = f"{option.label} = {option.show(session.options[option.name])}  "
        lines += canvas.wrap([(setting, theme.good), option.about], indent=2)
    return lines


class Help(CanvasScreen[None]):
    KEYS = (
        Key("←→", "page", "", {"left,h,shift+tab": "page(-1)", "right,l,tab": "page(1)"}),
        Key("↑↓", "scroll", "", {"up,k": "scroll(-1)", "down,j": "scroll(1)"}),
        Key("space", "scroll far", "", {"space,pagedown": "scroll(18)", "pageup": "scroll(-18)"}),
        Key("esc", "close", "", {"escape,question_mark,enter": "dismiss"}),
        QUIT,
    )

    def __init__(self, keys: Sequence[Key], scene: Scene | None, page: str = "keys") -> None:
        super().__init__()
        self.explained, self.scene = keys, scene
        self.pages = ("keys", "run", *MANUAL) if scene else ("keys", *MANUAL)
        self.page, self.first = self.pages.index(page), 0
        self._lines: dict[tuple[str, int], list[Line]] = {}

    def paint(self, canvas: Canvas) -> None:
        theme, page = canvas.theme, self.pages[self.page]
        box = canvas.part(0, 0, canvas.width, canvas.height - 1)
        inner = box.frame(())
        inner = inner.inset(max(1, (inner.width - WIDEST) // 2))
        x = 2
        for at in window(len(self.pages), (box.width - 4) // 11, self.page):
            name = self.pages[at]
            box.part(x, 0, len(name) + 2, 1).on_click(partial(self._clicked, at))
            x = box.write(x, 0, [(f" {name} ", theme.badge if name == page else theme.dim)])
        if (key := (page, inner.width)) not in self._lines:
            self._lines[key] = (
                _manual(inner, page)
                if page in MANUAL
                else _this_run(inner, self.scene)
                if self.scene and page == "run"
                else _keys(inner, self.explained)
            )
        lines = self._lines[key]
        self.first = max(0, min(self.first, len(lines) - inner.height))
        for y, line in enumerate(lines[self.first : self.first + inner.height]):
            inner.write(0, y, line)
        if self.first + inner.height < len(lines):
            box.caption(box.height - 1, [("↓ more", theme.accent)])

    def _clicked(self, page: int, x: int, y: int) -> None:
        self.action_page(page - self.page)

    def on_mouse_scroll_down(self) -> None:
        self.action_scroll(3)

    def on_mouse_scroll_up(self) -> None:
        self.action_scroll(-3)

    def action_page(self, step: int) -> None:
        self.page, self.first = (self.page + step) % len(self.pages), 0

    def action_scroll(self, lines: int) -> None:
        self.first += lines
        self.app.redraw()
