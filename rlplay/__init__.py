"""A terminal playground for reinforcement learning."""

import importlib
from typing import TYPE_CHECKING, Any

from rlplay.core.errors import HaltError, InputError

if TYPE_CHECKING:
    from rlplay.lab.as_gym import as_gym
    from rlplay.lab.catalogue import load
    from rlplay.lab.compare import compare
    from rlplay.lab.episodes import learn
    from rlplay.lab.level import Level
    from rlplay.lab.plan import Plan
    from rlplay.lab.run import Run
    from rlplay.lab.saved import open_run as open
    from rlplay.lab.solution import solve

__all__ = [
    "HaltError",
    "InputError",
    "Level",
    "Plan",
    "Run",
    "as_gym",
    "compare",
    "learn",
    "load",
    "open",
    "solve",
]

# Imported on first use, so that `rlplay --help` does not wait for NumPy.
_HOMES = {
    "Level": "level.Level",
    "Plan": "plan.Plan",
    "Run": "run.Run",
    "as_gym": "as_gym.as_gym",
    "compare": "compare.compare",
    "learn": "episodes.learn",
    "load": "catalogue.load",
    "open": "saved.open_run",
    "solve": "solution.solve",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rlplay' has no attribute {name!r}")
    module, attribute = _HOMES[name].split(".")
    return getattr(importlib.import_module(f"rlplay.lab.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
