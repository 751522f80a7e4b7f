"""Switches features on and off, beside the world."""

from functools import partial
from typing import Any

from rlplay.lab.run import Run
from rlplay.tui.canvas import Canvas
from rlplay.tui.keys import QUIT, Key
from rlplay.tui.scene import Scene
from rlplay.tui.screens.canvas_screen import CanvasScreen
from rlplay.tui.screens.options import open_drawer
from rlplay.tui.screens.waiting import WorkingScreen


class FeaturesScreen(CanvasScreen[None]):
    KEYS = (
        Key("↑↓", "choose", "", {"up,k": "choose(-1)", "down,j,tab": "choose(1)"}),
        Key("enter", "on or off", "", {"enter,left,right,h,l": "switch"}),
        Key("space", "run or pause", "", {"space": "toggle"}),
        Key("esc", "close", "", {"escape,f": "dismiss"}),
        QUIT,
    )

    def __init__(
        self, behind: WorkingScreen[Any], scene: Scene, run: Run, first: str | None
    ) -> None:
        super().__init__()
        self.behind, self.scene, self.run = behind, scene, run
        self.features = run.world.features.features
        self.at = next((k for k, feature in enumerate(self.features) if feature.name == first), 0)

    @property
    def on(self) -> set[int]:
        return set(self.scene.linear.on.tolist()) if self.scene.linear else set()

    def paint(self, canvas: Canvas) -> None:
        theme, chosen = canvas.theme, self.features[self.at]
        rows, note = open_drawer(canvas, self.behind, self.scene, "Features", chosen.name)
        for k, feature in enumerate(self.features):
            mark, ink = (
                "[x]" if k in self.on else "[ ]",
                theme.accent if k == self.at else theme.text,
            )
            rows.write(0, k, [(f"{mark} {feature.name}", ink)])
            rows.part(0, k, rows.width, 1).on_click(partial(self._clicked, k))
        note.paragraph(0, [chosen.about, (" A feature that is off keeps its weight.", theme.dim)])

    def _clicked(self, k: int, x: int, y: int) -> None:
        self.at = k
        self.action_switch()

    def action_choose(self, step: int) -> None:
        self.at = (self.at + step) % len(self.features)

    def action_switch(self) -> None:
        names = "+".join(self.features[k].name for k in sorted(self.on ^ {self.at}))
        self.behind.run_with_progress(
            "Changing features", partial(self.run.change, features=names), lambda _: None
        )

    def action_toggle(self) -> None:  # type: ignore[override]
        self.scene.clicks.run_or_pause()
