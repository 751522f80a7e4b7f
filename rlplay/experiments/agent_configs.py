"""The agents of a comparison, each with the flags and swept values that it can use."""

import pickle
from collections.abc import Container, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

from rlplay.core.errors import InputError, printable, quote
from rlplay.core.options import Values, spelling
from rlplay.lab.level import Level
from rlplay.lab.run import Run
from rlplay.lab.settings import resolve_settings
from rlplay.lab.user_argument import from_user

MOST_AGENTS = 200
SweptValues = Mapping[str, Iterable[object]]
Choices = Mapping[str, Sequence[object]]  # a flag has one value, and a swept option several


@dataclass(frozen=True)
class AgentConfig:
    """All that is needed to start one agent's runs, in this process or another."""

    label: str
    level: Level
    agent: str
    flags: Values
    options: Values  # all that are in use, for the report
    learner: str
    compiles: bool

    def start(self, seed: int) -> Run:
        return Run.from_data(self.level, self.agent, seed, self.flags)

    def __getstate__(self) -> bytes:
        """Before protocol 5, a pickle forgets which arrays are constant."""
        return pickle.dumps(vars(self), protocol=5)

    def __setstate__(self, state: bytes) -> None:
        vars(self).update(pickle.loads(state))


class UsableOptions(NamedTuple):
    """The options that an agent takes, and why it has no use for the others."""

    agent: str
    used: Choices
    unused: Mapping[str, InputError]


def _config(level: Level, agent: str, flags: Values, swept: Container[str]) -> AgentConfig:
    settings = resolve_settings(level, agent, flags)
    added = ",".join(f"{name}={value}" for name, value in flags.items() if name in swept)
    return AgentConfig(
        label=printable(f"{agent}{',' if ':' in agent else ':'}{added}" if added else str(agent)),
        level=settings.level,  # it has its own options already, so its world is built only once
        agent=agent,
        flags={k: v for k, v in flags.items() if k not in level.options},
        options=settings.options,
        learner=settings.learner_class.name,
        compiles=settings.compiles,
    )


def _why_unused(
    level: Level, agent: str, fixed: Values, name: str, values: Sequence[object]
) -> InputError | None:
    """Why the agent has no use for an option with these values, if it has none."""
    try:
        settings = (resolve_settings(level, agent, {**fixed, name: v}) for v in values)
        results = {each.values[name] for each in settings}
    except InputError as error:
        return error
    if len(values) > 1 and len(results) == 1:
        return InputError(
            f"Sweeping {name} changes nothing. Give different values, and leave it out of AGENT."
        )
    return None


def _split_choices(level: Level, agent: str, choices: Choices, fixed: Values) -> UsableOptions:
    offered = {**choices, **{name: [value] for name, value in fixed.items()}}
    reasons = {name: _why_unused(level, agent, fixed, name, offered[name]) for name in offered}
    used = {name: values for name, values in offered.items() if not reasons[name]}
    return UsableOptions(agent, used, {name: error for name, error in reasons.items() if error})


def _usable_options(level: Level, agent: str, choices: Choices) -> list[UsableOptions]:
    """One for each strategy given, since that decides whether ε, k and c have a use."""
    resolve_settings(level, agent, {})  # an error in the agent itself is raised here
    strategies = choices.get("explore", ())
    if not strategies or _why_unused(level, agent, {}, "explore", strategies):
        return [_split_choices(level, agent, choices, {})]
    return [_split_choices(level, agent, choices, {"explore": x}) for x in strategies]


def _read_sweep(sweep: SweptValues, flags: Values) -> dict[str, list[object]]:
    lists = {}
    for key, given in sweep.items():
        values = [] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
        if not 1 <= len(values) <= MOST_AGENTS:
            raise InputError(f"To sweep {quote(key)}, give a list of 1 to {MOST_AGENTS} values.")
        if spelling(key) in flags:
            raise InputError(f"{quote(key)} is both set and swept. Keep one.")
        lists[spelling(key)] = values
    return lists


def agent_configs(
    level: Level, agents: Sequence[str], given: Values, sweep: SweptValues
) -> list[AgentConfig]:
    """An option goes to every agent that has a use for it, and at least one must."""
    if not agents:
        raise InputError("Name at least one agent to compare, such as sarsa.")
    agents = [x if isinstance(x, str) else from_user(x) for x in agents]  # no file holds a class
    flags = {spelling(name): value for name, value in given.items()}
    lists = _read_sweep(sweep, flags)
    choices = {name: [value] for name, value in flags.items()} | lists
    usables = [usable for agent in agents for usable in _usable_options(level, agent, choices)]
    for name in choices:
        if all(name in usable.unused for usable in usables):
            raise usables[0].unused[name]

    configs: list[AgentConfig] = []
    for agent, used, _ in usables:
        for values in product(*used.values()):
            if len(configs) == MOST_AGENTS:
                raise InputError(f"That is over {MOST_AGENTS} curves. Sweep fewer values.")
            configs.append(_config(level, agent, dict(zip(used, values, strict=True)), lists))
    return configs
