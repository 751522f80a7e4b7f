"""A terminal playground for reinforcement learning."""

from rlplay.core.errors import InputError
from rlplay.lab.catalogue import load
from rlplay.lab.level import Level
from rlplay.lab.run import Run
from rlplay.lab.solution import Solution

__all__ = ["InputError", "Level", "Run", "Solution", "load"]
