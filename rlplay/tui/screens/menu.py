"""The menu of the other screens."""

from collections.abc import Iterator

from textual.containers import Vertical
from textual.widget import Widget

from rlplay.tui.keys import MENU_KEYS, QUIT, Key
from rlplay.tui.screens.base import Dialog
from rlplay.tui.widgets import Rows

ROW_WIDTH = 76


class Menu(Dialog[None]):
    """Choosing an entry presses its key on the screen behind."""

    KEYS = (
        Key("↑↓", "choose", "", {"down,j,tab": "choose(1)", "up,k": "choose(-1)"}),
        Key("enter", "open", "", {"enter,space": "open"}),
        *(Key("", "", "", {key.shown: f"open({at})"}) for at, key in enumerate(MENU_KEYS)),
        Key("esc", "close", "", {"escape,m": "dismiss"}),
        QUIT,
    )
    at = 0

    def widgets(self) -> Iterator[Widget]:
        box = Vertical(Rows(), classes="dialog")
        box.border_title = "Menu"
        box.border_subtitle = "each key also works in the playground"
        yield box

    def update_widgets(self) -> None:
        rows = [(f"{key.shown}  {key.word:<10} {key.help}", "") for key in MENU_KEYS]
        self.query_one(Rows).show(rows, self.at, ROW_WIDTH)

    async def on_option_list_option_selected(self, event: Rows.OptionSelected) -> None:
        await self.action_open(event.option_index)

    def action_choose(self, step: int) -> None:
        self.at = (self.at + step) % len(MENU_KEYS)

    async def action_open(self, at: int | None = None) -> None:
        (action,) = MENU_KEYS[self.at if at is None else at].actions.values()
        self.dismiss()
        await self.app.run_action(action, self.behind)
