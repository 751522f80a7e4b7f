"""A policy, or starting values, that the user gives state by state."""

import json
from typing import Any

import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.errors import InputError, quote, unknown
from rlplay.core.options import Value
from rlplay.core.reading import listed
from rlplay.core.world import World
from rlplay.worlds.table import find_action, read_amount, read_chances

OTHERS = "all"  # as a state: every state that is not named


def _find_state(world: World, name: str, where: str) -> int:
    if (s := world.find(name)) is None:
        raise unknown(f"state in {where}:", name, map(world.name, world.states))
    return s


def _by_state(world: World, text: str) -> tuple[dict[str, Any], Any]:
    """What is given for the named states, and what for the others."""
    given = json.loads(text)
    return given, given.pop(OTHERS, None) if world.find(OTHERS) is None else None


def read_initial(world: World, value: Value, keeps_q: bool) -> Floats:
    """Q before any sweep, from the option `initial`. `D` sets each Q(D,·), and `D:east` one."""
    given, others = _by_state(world, value) if isinstance(value, str) else ({}, value)
    q = np.full((len(world.action_counts), world.width), read_amount(others or 0, "initial"))
    for key in sorted(given, key=lambda key: world.find(key) is None):  # whole states first
        is_state = ":" not in key or world.find(key) is not None
        state, _, action = (key, "", "") if is_state else key.rpartition(":")
        s, x = _find_state(world, state, "initial"), read_amount(given[key], f"initial {key}")
        if x and not world.action_counts[s]:
            raise InputError(f"{world.name(s)} is terminal, so its value is 0. Leave it out.")
        if action and not keeps_q:
            raise InputError(f"Only q-iteration keeps a Q, so initial cannot set {quote(key)}.")
        q[s, find_action(world, s, action, "initial") if action else slice(None)] = x
    return q


def read_policy(world: World, text: str) -> Floats:
    """π(a|s), from the value of the option `policy`. A state with no choice may be left out."""
    counts = world.action_counts
    pi = np.zeros((len(counts), world.width))
    given, others = _by_state(world, text)
    for state, chances in given.items():
        s = _find_state(world, state, "the policy")
        if pi[s].any():
            raise InputError(f"The policy has the state {quote(state)} twice. Keep one.")
        if counts[s] and chances:
            pi[s] = read_chances(world, s, chances, "the policy")
    pi[counts == 1, 0] = 1
    missing = world.states[((counts > 0) & ~pi.any(axis=1))[world.states]]
    if others:
        for s in missing.tolist():
            pi[s] = read_chances(world, s, others, "the policy")
    elif len(missing):
        states = listed("state", map(world.name, missing), len(missing))
        raise InputError(f"The policy has no action for {states}. Give one for each state.")
    return pi
