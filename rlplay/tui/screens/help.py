"""The keys, what is on the screen now, and the manual."""

from collections.abc import Iterator, Sequence
from importlib import resources
from itertools import groupby

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text
from rich.theme import Theme as RichTheme
from textual.containers import Vertical, VerticalScroll
from textual.widget import Widget
from textual.widgets import Static, Tab, Tabs

from rlplay.core.errors import printable
from rlplay.lab.plan import Plan
from rlplay.tui.keys import QUIT, TASKS, Key
from rlplay.tui.pictures.geometry import window
from rlplay.tui.scene import Scene
from rlplay.tui.screens.base import AppScreen
from rlplay.tui.theme import Theme, style

TAB_WIDTH = 10  # no row of tabs is wider than this on average
MANUAL = (
    *("playing", "screen", "course", "quiz", "editor", "textbook", "learners", "networks"),
    *("levels", "commands", "experiments", "figures", "own-agent", "class", "contest", "python"),
)


def _markdown_styles(theme: Theme) -> RichTheme:
    inks = {
        theme.good: ("code", "code_block"),
        theme.accent: ("h1", "h2", "h3", "table.header", "strong"),
        theme.text: ("table.border", "item.bullet", "item.number", "link", "link_url"),
    }
    return RichTheme({f"markdown.{x}": style(*ink) for ink, names in inks.items() for x in names})


def _manual(theme: Theme, page: str) -> RenderableType:
    from rich.markdown import Markdown  # slow to import

    text = resources.files("rlplay.docs").joinpath(f"{page}.md").read_text("utf-8")
    return Markdown(theme.spell(text), code_theme="ansi_light" if theme.light else "ansi_dark")


def _section(theme: Theme, title: str, rows: Sequence[tuple[str, str]]) -> RenderableType:
    """A title over two columns: a key or an option, and what it does."""
    table = Table.grid(padding=(0, 1))
    table.add_column(justify="right", style=style(*theme.accent), min_width=7 * any(dict(rows)))
    for row in rows:
        table.add_row(*(Text(theme.spell(printable(" ".join(cell.split())))) for cell in row))
    return Padding(Group(Text(theme.spell(title), style(*theme.strong)), table), (0, 0, 1, 0))


def _keys(theme: Theme, keys: Sequence[Key]) -> Iterator[RenderableType]:
    in_order = sorted(keys, key=lambda key: TASKS.index(key.task))
    for task, group in groupby(in_order, lambda key: key.task):
        yield _section(theme, task, [(key.shown, key.help or key.word) for key in group])


def _this_run(theme: Theme, scene: Scene) -> Iterator[RenderableType]:
    session = scene.session
    agent = session.planner if isinstance(session, Plan) else session.learner
    yield _section(theme, session.level.title, [("", session.level.about)])
    yield _section(theme, agent.title, [("", agent.about), ("", agent.rule)])
    options = ((f"{x.label} = {x.show(session.options[x.name])}", x.about) for x in session.in_use)
    yield _section(theme, "Options", list(options))


class Help(AppScreen[None]):
    AUTO_FOCUS = "VerticalScroll"
    KEYS = (
        Key("←→", "page", "", {"right,l,tab": "page(1)", "left,h,shift+tab": "page(-1)"}),
        Key("↑↓", "scroll", "", {"down,j": "scroll(1)", "up,k": "scroll(-1)"}),
        Key("space", "scroll far", "", {"space": "scroll(18)"}),
        Key("esc", "close", "", {"escape,question_mark,enter": "dismiss"}),
        QUIT,
    )

    def __init__(self, keys: Sequence[Key], scene: Scene | None, page: str = "keys") -> None:
        super().__init__()
        self.explained, self.scene, self.page, self._shown = keys, scene, page, ""
        self.pages = ("keys", "run", *MANUAL) if scene else ("keys", *MANUAL)

    def widgets(self) -> Iterator[Widget]:
        tabs = Tabs(*(Tab(page, id=page) for page in self.pages), active=self.page)
        tabs.can_focus = False
        yield Vertical(tabs, VerticalScroll(Static(id="page")), classes="panel")

    def update_widgets(self) -> None:
        theme = self.app.canvas_theme
        at = self.pages.index(self.page)
        in_sight = window(len(self.pages), (self.size.width - 2) // TAB_WIDTH, at)
        for number, tab in enumerate(self.query(Tab)):
            tab.display = number in in_sight
        if self._shown == self.page:
            return
        self._shown = self.query_one(Tabs).active = self.page
        self.query_one(".panel").border_subtitle = f"page {at + 1} of {len(self.pages)}"
        self.app.console.push_theme(_markdown_styles(theme))
        if self.page in MANUAL:
            text = _manual(theme, self.page)
        elif self.scene and self.page == "run":
            text = Group(*_this_run(theme, self.scene))
        else:
            text = Group(
                *_keys(
                    theme, list({k.shown: k for k in (*self.explained, *self.app.ALWAYS)}.values())
                )
            )
        self.query_one("#page", Static).update(text)
        self.query_one(VerticalScroll).scroll_home(animate=False, immediate=True)

    def on_tabs_tab_activated(self, event: Tabs.TabActivated) -> None:
        if (active := event.tabs.active) != self._shown and self._shown:
            self.page = active
            self.app.redraw()

    def action_page(self, step: int) -> None:
        self.page = self.pages[(self.pages.index(self.page) + step) % len(self.pages)]

    def action_scroll(self, lines: int) -> None:
        self.query_one(VerticalScroll).scroll_relative(y=lines, animate=False, immediate=True)
