"""The view of the run that a lesson has asked for."""

from dataclasses import dataclass

OTHER_VIEWS = (
    "scene",
    "tiles",
    "policy",
    "model",
    "alike",
    "loss",
    "error",
    "maze",
    "table",
)  # beside the readouts


@dataclass
class ViewSettings:
    view: str | None = None
    cursor: int | None = None  # the state under inspection
    revealed: bool = False  # a bandit's true means
