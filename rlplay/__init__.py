"""A terminal playground for reinforcement learning."""

import importlib
from typing import TYPE_CHECKING, Any

from rlplay.core.errors import HaltError, InputError

if TYPE_CHECKING:
    from rlplay.experiments.compare import compare
    from rlplay.lab.as_gym import as_gym
    from rlplay.lab.catalogue import load
    from rlplay.lab.from_python import from_arrays, from_text
    from rlplay.lab.level import Level
    from rlplay.lab.plan import Plan
    from rlplay.lab.recent import open_or_resume as open
    from rlplay.lab.run import Run
    from rlplay.lab.solution import solve
    from rlplay.logs.episodes import learn

__all__ = [
    "HaltError",
    "InputError",
    "Level",
    "Plan",
    "Run",
    "as_gym",
    "compare",
    "from_arrays",
    "from_text",
    "learn",
    "load",
    "open",
    "solve",
]

# Imported on first use, so that `rlplay --help` does not wait for NumPy.
_HOMES = {
    "Level": "lab.level.Level",
    "Plan": "lab.plan.Plan",
    "Run": "lab.run.Run",
    "as_gym": "lab.as_gym.as_gym",
    "compare": "experiments.compare.compare",
    "from_arrays": "lab.from_python.from_arrays",
    "from_text": "lab.from_python.from_text",
    "learn": "logs.episodes.learn",
    "load": "lab.catalogue.load",
    "open": "lab.recent.open_or_resume",
    "solve": "lab.solution.solve",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'rlplay' has no attribute {name!r}")
    module, _, attribute = _HOMES[name].rpartition(".")
    return getattr(importlib.import_module(f"rlplay.{module}"), attribute)


def __dir__() -> list[str]:
    return __all__
