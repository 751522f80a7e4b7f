"""Options and features, changed beside the running world."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any, ClassVar

from textual import events
from textual.containers import Vertical
from textual.content import Content
from textual.widget import Widget

from rlplay.agents.options import EXPLORE, STRATEGIES
from rlplay.core.options import Option
from rlplay.lab.run import Run
from rlplay.tui import layout
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.scene import Scene
from rlplay.tui.screens.base import Overlay
from rlplay.tui.screens.waiting import WorkingScreen
from rlplay.tui.widgets import Rows, Text, TextField, place

LONGEST_VALUE, WIDEST_ROW = 18, 46
CHOOSE = Key("↑↓", "choose", "", {"down,j,tab": "choose(1)", "up,k,shift+tab": "choose(-1)"})
RUN_OR_PAUSE = Key("space", "run or pause", "", {"space": "run_or_pause"}, 1)


class SideList(Overlay[None]):
    """A list, and a note about its chosen row. They cover two panels, but not the world."""

    HEADING: ClassVar[str]
    AUTO_FOCUS = ""
    behind: WorkingScreen[Any]

    def __init__(self, behind: WorkingScreen[Any], scene: Scene, at: int = 0) -> None:
        super().__init__(behind)
        self.scene, self.at, self.error = scene, at, ""

    def rows(self, width: int) -> Sequence[tuple[str, str]]:
        raise NotImplementedError

    def note(self) -> tuple[str, str]:
        """The chosen row's name, and what it means."""
        raise NotImplementedError

    def clicked(self, at: int) -> None:
        raise NotImplementedError

    def widgets(self) -> Iterator[Widget]:
        self._box = Vertical(Rows(), classes="panel active placed")
        self._box.border_title = self.HEADING
        self._box.border_subtitle = "it solves again at once"
        if self.scene.run:
            self._box.border_subtitle = "what was learned is kept"
        self.field = TextField(max_length=LONGEST_VALUE, select_on_focus=False)
        self.field.display = False
        self._note = Vertical(self.field, Text(), classes="panel placed")
        self._note.styles.padding = 0, 1
        yield from (self._box, self._note)

    def update_widgets(self) -> None:
        rects = layout.arrange(self.scene, *map(max, self.app.size, layout.LEAST)).spare
        for widget, rect in zip((self._box, self._note), rects, strict=True):
            place(widget, rect)
        width = min(WIDEST_ROW, rects[0].width - 2)
        self.query_one(Rows).show(self.rows(width), self.at, width)
        name, about = self.note()
        if self._note.border_title != name:
            self._note.border_title = Content(name)
        self.query_one(Text).show(self.error or about, bool(self.error))

    def on_option_list_option_selected(self, event: Rows.OptionSelected) -> None:
        self.clicked(event.option_index % len(self.rows(WIDEST_ROW)))
        self.app.redraw()

    def on_mouse_scroll_down(self) -> None:
        self.action_choose(1)

    def on_mouse_scroll_up(self) -> None:
        self.action_choose(-1)

    def action_choose(self, step: int) -> None:
        self.at, self.error = (self.at + step) % len(self.rows(WIDEST_ROW)), ""

    def action_run_or_pause(self) -> None:
        self.scene.clicks.run_or_pause()


class Options(SideList):
    HEADING = "Options"
    KEYS = (
        CHOOSE,
        Key("←→", "change", "", {"right,l": "turn(1)", "left,h": "turn(-1)"}),
        Key("0-9", "type a value", "", {}),
        RUN_OR_PAUSE,
        Key("esc", "close", "", {"escape,o,enter": "dismiss"}),
        QUIT,
    )
    TYPING = (Key("enter", "set", "", {}), Key("esc", "cancel", "", {}))
    is_typing = False

    @property
    def option(self) -> Option:
        return self.scene.session.in_use[self.at]

    def footer_keys(self) -> tuple[Key, ...]:
        return self.TYPING if self.is_typing else self.KEYS

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return not self.is_typing

    def rows(self, width: int) -> Sequence[tuple[str, str]]:
        session, canvas, rows = self.scene.session, self.app.canvas, []
        for at, option in enumerate(session.in_use):
            value = canvas.shorten(option.show(session.options[option.name]), LONGEST_VALUE - 3)
            value = f" ◀ {value} ▶" if at == self.at else f" {value}  "
            name = option.name.replace("_", " ")
            has_symbol = len(option.symbol) == 1 and not canvas.theme.ascii
            names = f"{option.symbol} {name}" if has_symbol else name, name, option.label
            rows.append((next((x for x in names if len(x + value) <= width - 2), name), value))
        return rows

    def note(self) -> tuple[str, str]:
        if self.option == EXPLORE:
            return EXPLORE.name, STRATEGIES[self.scene.session.options[EXPLORE.name]]
        return self.option.name, self.option.about

    def clicked(self, at: int) -> None:
        self._type(None)
        if at == self.at:
            self.action_turn(1)
        else:
            self.at = at

    def _type(self, text: str | None) -> None:
        self.is_typing = self.field.display = text is not None
        self.field.clear()
        self.field.insert_text_at_cursor((text or "").strip()[:LONGEST_VALUE])
        self.set_focus(self.field if self.is_typing else None)
        self.error = ""

    def on_key(self, event: events.Key) -> None:
        if self.is_typing and event.key == "escape":
            event.stop()
            self._type(None)
        elif not self.is_typing and event.character and event.character in "0123456789.-":
            self._type(event.character)

    def on_paste(self, event: events.Paste) -> None:
        self._type(event.text)

    def on_input_submitted(self, event: TextField.Submitted) -> None:
        self._set(event.value)

    def _set(self, value: object) -> None:
        option = self.option

        def done(error: str | None) -> None:
            if not error:
                self._type(None)
            self.at, self.error = self.scene.session.in_use.index(option), error or ""

        if self.scene.own and self.scene.worker.busy:
            done("Your agent is still thinking. Pause it first.")
        else:
            change = partial(self.scene.session.change, **{option.name: value})
            self.behind.run_with_progress(f"Changing {option.name}", change, done, done)

    def action_turn(self, step: int) -> None:
        self._set(self.option.next_preset(self.scene.session.options[self.option.name], step))


class FeaturesScreen(SideList):
    HEADING = "Features"
    KEYS = (
        CHOOSE,
        Key("enter", "on or off", "", {"enter,left,right,h,l": "switch"}),
        RUN_OR_PAUSE,
        Key("esc", "close", "", {"escape,f": "dismiss"}),
        QUIT,
    )

    def __init__(
        self, behind: WorkingScreen[Any], scene: Scene, run: Run, first: str | None
    ) -> None:
        self.run, self.features = run, run.world.features.features
        names = [feature.name for feature in self.features]
        super().__init__(behind, scene, names.index(first) if first in names else 0)

    @property
    def on(self) -> set[int]:
        return set(self.scene.linear.on.tolist()) if self.scene.linear else set()

    def rows(self, width: int) -> Sequence[tuple[str, str]]:
        return [(f"[{' x'[k in self.on]}] {x.name}", "") for k, x in enumerate(self.features)]

    def note(self) -> tuple[str, str]:
        feature = self.features[self.at]
        return feature.name, f"{feature.about} A feature that is off keeps its weight."

    def clicked(self, at: int) -> None:
        self.at = at
        self.action_switch()

    def action_switch(self) -> None:
        names = "+".join(self.features[k].name for k in sorted(self.on ^ {self.at}))
        self.behind.run_with_progress(
            "Changing features", partial(self.run.change, features=names), lambda _: None
        )
