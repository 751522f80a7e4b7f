"""Who takes part in a comparison: each agent, with the flags and swept values that it can use."""

import pickle
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from rlplay.core.errors import InputError, printable, quote
from rlplay.core.options import Values, spelling
from rlplay.lab.level import Level
from rlplay.lab.run import Run
from rlplay.lab.settings import Settings, settle

MOST_ENTRANTS = 200
Sweep = Mapping[str, Iterable[object]]


def has_model(level: Level) -> bool:
    return hasattr(level.world, "mdp")


def _compiles(settings: Settings) -> bool:
    return bool(getattr(settings.learner, "compiles", True))


@dataclass(frozen=True)
class Entrant:
    """What it takes to start one agent's runs, in this process or another."""

    label: str
    level: Level
    agent: str
    flags: Values
    options: Values  # all that are in use, for the record
    compiles: bool

    def start(self, seed: int) -> Run:
        return Run(self.level, self.agent, seed, **self.flags)

    def __getstate__(self) -> bytes:
        """Before protocol 5, a pickle forgets which arrays are constant."""
        return pickle.dumps(vars(self), protocol=5)

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))


def _entrant(level: Level, agent: str, flags: Values, swept: Values) -> Entrant:
    settings = settle(level, agent, {**flags, **swept})
    added = ",".join(f"{name}={value}" for name, value in swept.items())
    return Entrant(
        label=printable(f"{agent}{',' if ':' in agent else ':'}{added}" if added else agent),
        level=settings.level,  # it has its own options already, so its world is built only once
        agent=agent,
        flags={k: v for k, v in {**flags, **swept}.items() if k not in level.options},
        options={option.name: settings.values[option.name] for option in settings.in_use},
        compiles=_compiles(settings),
    )


def _objection(
    level: Level, agent: str, beside: Values, name: str, values: Sequence[object]
) -> InputError | None:
    """Why the agent has no use for an option with these values, if it has none."""
    try:
        results = {settle(level, agent, {**beside, name: v}).values[name] for v in values}
    except InputError as error:
        return error
    if len(results) == 1 < len(values):
        return InputError(
            f"Sweeping {name} changes nothing. Give different values, and leave it out of AGENT."
        )
    return None


def _objections(
    level: Level, agent: str, choices: Mapping[str, Sequence[object]]
) -> dict[str, InputError | None]:
    settle(level, agent, {})  # a fault in the agent itself is no mere objection
    explore, beside = choices.get("explore", ()), {}
    if len(explore) == 1 and not _objection(level, agent, {}, "explore", explore):
        beside = {"explore": explore[0]}  # it decides whether ε, k and c have a use
    return {name: _objection(level, agent, beside, name, v) for name, v in choices.items()}


def _read_sweep(sweep: Sweep, flags: Values) -> dict[str, list[object]]:
    lists = {}
    for key, given in sweep.items():
        values = [] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
        if not 1 <= len(values) <= MOST_ENTRANTS:
            raise InputError(f"To sweep {quote(key)}, give a list of 1 to {MOST_ENTRANTS} values.")
        if spelling(key) in flags:
            raise InputError(f"{quote(key)} is both set and swept. Keep one.")
        lists[spelling(key)] = values
    return lists


def _combinations(lists: Mapping[str, Sequence[object]]) -> Iterator[dict[str, Any]]:
    return (dict(zip(lists, values, strict=True)) for values in product(*lists.values()))


def enter(level: Level, agents: Sequence[str], given: Values, sweep: Sweep) -> list[Entrant]:
    """An option goes to every agent that has a use for it, and at least one must."""
    if not agents:
        raise InputError("Name at least one agent to compare, such as sarsa.")
    flags = {spelling(name): value for name, value in given.items()}
    lists = _read_sweep(sweep, flags)
    choices = {name: [value] for name, value in flags.items()} | lists
    objections = [_objections(level, agent, choices) for agent in agents]
    for name in choices:
        errors = [error for own in objections if (error := own[name])]
        if len(errors) == len(agents):
            raise errors[0]

    entrants: list[Entrant] = []
    for agent, own in zip(agents, objections, strict=True):
        used = {name: value for name, value in flags.items() if not own[name]}
        for swept in _combinations({name: v for name, v in lists.items() if not own[name]}):
            if len(entrants) == MOST_ENTRANTS:
                raise InputError(f"That is over {MOST_ENTRANTS} curves. Sweep fewer values.")
            entrants.append(_entrant(level, agent, used, swept))
    return entrants
