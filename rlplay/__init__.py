"""A terminal playground for reinforcement learning."""

import importlib
from typing import TYPE_CHECKING, Any

from rlplay.core.errors import InputError

if TYPE_CHECKING:
    from rlplay.lab.as_gym import as_gym
    from rlplay.lab.catalogue import load
    from rlplay.lab.compare import compare
    from rlplay.lab.episodes import learn
    from rlplay.lab.level import Level
    from rlplay.lab.plan import Plan
    from rlplay.lab.run import Run
    from rlplay.lab.solution import solve

__all__ = ["InputError", "Level", "Plan", "Run", "as_gym", "compare", "learn", "load", "solve"]

# Imported on first use, so that `rlplay --help` does not wait for NumPy.
_HOMES = {
    "Level": "level",
    "Plan": "plan",
    "Run": "run",
    "as_gym": "as_gym",
    "compare": "compare",
    "learn": "episodes",
    "load": "catalogue",
    "solve": "solution",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rlplay' has no attribute {name!r}")
    return getattr(importlib.import_module(f"rlplay.lab.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
