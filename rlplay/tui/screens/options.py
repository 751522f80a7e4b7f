"""Options, changed live beside the world."""

from functools import partial
from typing import Any

from textual import events

from rlplay.agents.options import EXPLORE, STRATEGIES
from rlplay.core.options import Option
from rlplay.tui import layout
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.pictures.geometry import window
from rlplay.tui.scene import Scene
from rlplay.tui.screens.canvas_screen import CanvasScreen
from rlplay.tui.screens.waiting import WorkingScreen

LONGEST_VALUE = 18


def open_drawer(
    canvas: Canvas, behind: CanvasScreen[Any], scene: Scene, title: str, subject: str
) -> tuple[Canvas, Canvas]:
    """Room for a list and for a note, with the live world still in sight."""
    theme = canvas.theme
    behind.paint(canvas)
    canvas.forget_clicks()
    box, note = (
        canvas.part(*rect) for rect in layout.arrange(scene, canvas.width, canvas.height).spare
    )
    for part in (box, note):
        part.fill(theme.paper)
    kept = "what was learned is kept" if scene.run else "it solves again at once"
    rows = box.frame([(title, theme.strong)], [(kept, theme.dim)], theme.accent).inset(1)
    head = [(note.shorten(subject, note.caption_width), theme.strong)]
    return rows.part(0, 0, 44, rows.height), note.frame(head).inset(1)


class Options(CanvasScreen[None]):
    KEYS = (
        Key("↑↓", "choose", "", {"up,k,shift+tab": "choose(-1)", "down,j,tab": "choose(1)"}),
        Key("←→", "change", "", {"left,h": "turn(-1)", "right,l": "turn(1)"}),
        Key("0-9", "type a value", "", {}),
        Key("space", "run or pause", "", {"space": "toggle"}, 1),
        Key("esc", "close", "", {"escape,o,enter": "dismiss"}),
        QUIT,
    )
    TYPING = (Key("enter", "set", "", {}), Key("esc", "cancel", "", {}))

    def __init__(self, behind: WorkingScreen[Any], scene: Scene) -> None:
        super().__init__()
        self.behind, self.scene = behind, scene
        self.option: Option = scene.session.in_use[0]
        self.typed: str | None = None
        self.error = ""

    def footer_keys(self) -> tuple[Key, ...]:
        return self.KEYS if self.typed is None else self.TYPING

    def _paint_rows(self, canvas: Canvas) -> None:
        theme, session = canvas.theme, self.scene.session
        options = session.in_use
        for y, at in enumerate(window(len(options), canvas.height, options.index(self.option))):
            option, row = options[at], canvas.part(0, y, canvas.width, 1)
            chosen = option == self.option
            value = option.show(session.options[option.name])
            if chosen:
                value = f"◀ {value} ▶" if self.typed is None else f"{self.typed}_"
            value = row.shorten(value if chosen else value + "  ", LONGEST_VALUE + 1)
            name = option.name.replace("_", " ")
            names = [
                f"{option.symbol} {name}" if len(option.symbol) == 1 and not theme.ascii else name,
                name,
                option.label[:8],
            ]
            ink = theme.accent if chosen else theme.text
            row.write(
                0,
                0,
                row.first_fit(
                    ([(name, ink)] for name in names), row.width - row.measure(value) - 1
                ),
            )
            row.right(0, [(value, ink)])
            row.on_click(partial(self._clicked, option))

    def _clicked(self, option: Option, x: int, y: int) -> None:
        if option == self.option:
            self.action_turn(1)
        self.option, self.typed = option, None

    def paint(self, canvas: Canvas) -> None:
        theme, session = canvas.theme, self.scene.session
        rows, rest = open_drawer(canvas, self.behind, self.scene, "Options", self.option.name)
        self._paint_rows(rows)
        about = self.option.about
        if self.option == EXPLORE:
            about = STRATEGIES[session.options[EXPLORE.name]]
        rest.paragraph(0, [(self.error, theme.bad) if self.error else about])

    def _set(self, value: object) -> None:
        def done(error: str | None) -> None:
            self.typed, self.error = self.typed if error else None, error or ""

        if self.scene.own and self.scene.worker.busy:
            done("Your agent is still thinking. Pause it first.")
        else:
            change = partial(self.scene.session.change, **{self.option.name: value})
            self.behind.run_with_progress(f"Changing {self.option.name}", change, done, done)

    async def press(self, event: events.Key) -> None:
        character = event.character if event.is_printable else None
        self.error = ""
        if self.typed is None and not (character and character in "0123456789.-"):
            await super().press(event)
            return
        typed, self.notice = self.typed or "", ""
        if character:
            self.typed = (typed + character)[:LONGEST_VALUE]
        elif event.key == "backspace":
            self.typed = typed[:-1] or None
        elif event.key == "enter":
            self._set(typed)
        elif event.key == "escape":
            self.typed = None

    def action_choose(self, step: int) -> None:
        options = self.scene.session.in_use
        self.option = options[(options.index(self.option) + step) % len(options)]

    def action_turn(self, step: int) -> None:
        self._set(self.option.next_preset(self.scene.session.options[self.option.name], step))

    def action_toggle(self) -> None:  # type: ignore[override]
        self.scene.clicks.run_or_pause()
