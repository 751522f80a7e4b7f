"""The way into `gym_env`, which cannot be imported without Gymnasium."""

from typing import TYPE_CHECKING

from rlplay.lab.catalogue import Source, load
from rlplay.worlds.gym_source import import_gymnasium

if TYPE_CHECKING:
    from rlplay.lab.gym_env import LevelEnv


def as_gym(level: Source, render_mode: str | None = None) -> "LevelEnv":
    """The level as a `gymnasium.Env`. It renders as "ansi", and with a picture as "rgb_array"."""
    import_gymnasium()
    from rlplay.lab.gym_env import LevelEnv

    return LevelEnv(load(level), render_mode)
