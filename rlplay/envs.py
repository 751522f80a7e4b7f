"""Importing this registers the built-in levels with Gymnasium, as rlplay/cliff-v0 and so on."""

from functools import partial

import gymnasium

from rlplay.lab.catalogue import built_in_names, load
from rlplay.lab.gym_env import LevelEnv


def _make(
    name: str, /, render_mode: str | None = None, seed: int = 0, **options: object
) -> LevelEnv:
    return LevelEnv(load(name, seed, **options), render_mode)


for _name in built_in_names():
    gymnasium.register(f"rlplay/{_name}-v0", partial(_make, _name))
