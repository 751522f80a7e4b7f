"""A policy that the user gives state by state."""

import json

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.errors import InputError, quote, unknown
from rlplay.core.options import spelling
from rlplay.core.reading import listed
from rlplay.core.world import World
from rlplay.worlds.table import read_amount


def _find_action(world: World, s: int, name: str) -> int:
    actions = world.actions(s)
    if name in actions:
        return actions.index(name)
    for a, action in enumerate(actions):
        if spelling(name) in (spelling(action), world.symbol(s, a)):
            return a
    raise unknown(f"action for {world.name(s)} in the policy:", name, actions)


def read_policy(world: World, text: str) -> Floats:
    """π(a|s), from the value of the option `policy`. A state with no choice may be left out."""
    counts = world.action_counts
    pi = np.zeros((len(counts), world.width))
    for state, chances in json.loads(text).items():
        if (s := world.find(state)) is None:
            raise unknown("state in the policy:", state, map(world.name, world.states))
        if pi[s].any():
            raise InputError(f"The policy has the state {quote(state)} twice. Keep one.")
        if not (counts[s] and chances):
            continue
        for action, chance in chances.items():
            what = f"The chance of {quote(action)} in {world.name(s)}"
            pi[s, _find_action(world, s, action)] += read_amount(chance, what, 0, 1)
        if abs((total := pi[s].sum()) - 1) > 1e-6:
            raise InputError(
                f"The policy's chances in {world.name(s)} add up to {total:.7g}. "
                "Make them add up to 1."
            )
        pi[s] /= total
    pi[counts == 1, 0] = 1
    missing = world.states[((counts > 0) & ~pi.any(axis=1))[world.states]]
    if len(missing):
        states = listed("state", map(world.name, missing), len(missing))
        raise InputError(f"The policy has no action for {states}. Give one for each state.")
    return pi
