"""Any finite MDP, written out as rows."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple

import msgspec
import numpy as np

from rlplay.core.arrays import Floats
from rlplay.core.errors import InputError, printable, quote, unknown
from rlplay.core.mdp import Mdp, new_mdp, outcomes
from rlplay.core.numbers import LARGEST, percent, plural, read_number
from rlplay.core.options import action_chances, spelling
from rlplay.core.reading import Reading
from rlplay.core.reading import listed as in_words
from rlplay.core.step import Step
from rlplay.core.world import Blueprint, Ready, World

MOST_PAIRS = 20_000_000  # states times the most actions in any one


class Row(NamedTuple):
    s: int
    action: str
    s2: int
    prob: float
    reward: float
    done: bool
    sd: float = 0.0


def refuse_too_many_pairs(size: int, width: int) -> None:
    if size * width > MOST_PAIRS:
        raise InputError(
            f"{size:,} states of up to {width:,} actions is past the limit of {MOST_PAIRS:,} pairs."
        )


def tabulate(
    size: int, rows: Iterable[Row], starts: Mapping[int, float]
) -> tuple[Mdp, list[Sequence[str]]]:
    """The MDP, and each state's actions in the order in which the rows first name them."""
    by_state: list[dict[str, list[Row]]] = [{} for _ in range(size)]
    rank: dict[str, int] = {}
    for row in rows:
        rank.setdefault(row.action, len(rank))
        if row.prob > 0:
            by_state[row.s].setdefault(row.action, []).append(row)
    actions: list[Sequence[str]] = [sorted(own, key=rank.__getitem__) for own in by_state]
    width = max(map(len, actions))
    refuse_too_many_pairs(size, width)
    counts, listed = np.zeros((size, width), np.int64), []
    for s, names in enumerate(actions):
        for a, name in enumerate(names):
            counts[s, a] = len(by_state[s][name])
            listed += by_state[s][name]
    _, _, to, prob, reward, done, sd = zip(*listed, strict=True)
    mdp = new_mdp(
        counts,
        np.array(prob, np.float64),
        np.array(to, np.int64),
        np.array(reward, np.float64),
        np.array(done, bool),
        np.array(list(starts), np.int64),
        np.array(sd, np.float64),
        np.array(list(starts.values()), np.float64),
    )
    return mdp, actions


Name = str | int


class TableFile(msgspec.Struct):
    transitions: list[list[Any]]
    start: Name | list[Name]
    policy: dict[str, Name | list[Name] | dict[str, Any]] = {}


class Table(World):
    kind = "table"
    file_keys: ClassVar[type[msgspec.Struct]] = TableFile

    @classmethod
    def read(cls, file: Any) -> Blueprint:
        return TableBlueprint(_read_table(file))

    def __init__(self, names: Sequence[str], rows: Iterable[Row], starts: Mapping[int, float]):
        self.hold(names, *tabulate(len(names), rows, starts))

    def hold(self, names: Sequence[str], mdp: Mdp, actions: Sequence[Sequence[str]]) -> None:
        """A world with too many outcomes to list as rows calls this instead of `__init__`."""
        self.names, self.mdp, self._actions = names, mdp, actions
        self.states = np.arange(len(names))
        self._numbers = {name: s for s, name in enumerate(names)}

    def name(self, s: int) -> str:
        return self.names[s]

    def find(self, name: str) -> int | None:
        return self._numbers.get(name)

    def actions(self, s: int) -> Sequence[str]:
        return self._actions[s]

    def narrate(self, step: Step) -> str:
        mdp, there = self.mdp, self.name(step.s2)
        chance = sum(mdp.prob[k] for k in outcomes(mdp, step.s, step.a) if mdp.to[k] == step.s2)
        odds = f" ({percent(chance)})" if chance < 1 - 1e-9 else ""
        return f"{'stayed in' if step.s2 == step.s else 'led to'} {there}{odds}"


def read_name(given: object) -> str:
    name = printable(str(given)).strip()
    if not name or len(name) > 60 or not isinstance(given, (str, int)):
        raise InputError(f"{quote(given)} is not a name. Use text, of up to 60 characters.")
    return name


def read_amount(given: object, what: str, low: float = -LARGEST, high: float = LARGEST) -> float:
    number = given if type(given) is float or type(given) is int else read_number(given)
    if number is None or not low <= number <= high:
        raise InputError(f"{what} must be a number from {low:g} to {high:g}, not {quote(given)}.")
    return float(number)


def find_action(world: World, s: int, name: str, where: str) -> int:
    actions = world.actions(s)
    if name in actions:
        return actions.index(name)
    for a, action in enumerate(actions):
        if spelling(name) in (spelling(action), world.symbol(s, a)):
            return a
    raise unknown(f"action for {world.name(s)} in {where}:", name, actions)


def read_chances(world: World, s: int, chances: Mapping[str, str], where: str) -> Floats:
    """π(·|s), from chances by the names of actions."""
    pi = np.zeros(world.width)
    for action, chance in chances.items():
        what = f"The chance of {quote(action)} in {world.name(s)}"
        pi[find_action(world, s, action.strip(), where)] += read_amount(chance, what, 0, 1)
    if abs((total := pi.sum()) - 1) > 1e-6:
        raise InputError(
            f"The policy's chances in {world.name(s)} add up to {total:.7g}. Make them add up to 1."
        )
    return np.asarray(pi / total)


def read_normal(given: object) -> tuple[float, float]:
    """A reward: a number, or { mean = 6, sd = 2 }."""
    if not isinstance(given, dict):
        return read_amount(given, "The reward"), 0.0
    keys = {key.lower(): value for key, value in given.items()}
    for key in keys:
        if key not in ("mean", "sd"):
            raise unknown("key in a reward:", key, ("mean", "sd"))
    if "mean" not in keys:
        raise InputError("A random reward needs a mean, as in { mean = 6, sd = 2 }.")
    return read_amount(keys["mean"], "mean"), read_amount(keys.get("sd", 0), "sd", 0)


def _read_rows(file: TableFile, numbers: dict[str, int]) -> list[Row]:
    rows = []
    for at, fields in enumerate(file.transitions, 1):
        try:
            if len(fields) != 5:
                raise InputError("It needs state, action, next state, probability and reward.")
            state, action, after = map(read_name, fields[:3])
            prob = read_amount(fields[3], "The probability", 0, 1)
            mean, sd = read_normal(fields[4])
        except InputError as error:
            raise InputError(f"Row {at} of transitions: {error}") from None
        s = numbers.setdefault(state, len(numbers))
        rows.append((s, action, after, prob, mean, sd))
    if not rows:
        raise InputError("transitions is empty. Give a row for each outcome of each action.")

    # States that act are numbered first, so the rest are the terminal ones.
    names, totals = list(numbers), defaultdict[tuple[int, str], float](float)
    for s, action, _, prob, _, _ in rows:
        totals[s, action] += prob
    for (s, action), total in totals.items():
        if abs(total - 1) > 1e-6:
            raise InputError(
                f"The outcomes of ({names[s]}, {action}) add up to {total:.7g}. Make them add up "
                'to 1; a fraction such as "1/3" is allowed.'
            )
    listed = []
    for s, action, after, prob, mean, sd in rows:
        s2 = numbers.setdefault(after, len(numbers))
        listed.append(Row(s, action, s2, prob / totals[s, action], mean, s2 >= len(names), sd))
    return listed


def _read_table(file: TableFile) -> Table:
    numbers: dict[str, int] = {}
    rows = _read_rows(file, numbers)
    acting = list(numbers)[: 1 + max(row.s for row in rows)]

    def find(what: str, given: Name) -> int:
        if numbers.get(read_name(given), len(acting)) >= len(acting):
            raise unknown(what, given, acting)
        return numbers[read_name(given)]

    starts = defaultdict[int, float](float)
    for start in file.start if isinstance(file.start, list) else [file.start]:
        starts[find("start, or one that is terminal:", start)] += 1
    if not starts:
        raise InputError("start is empty. Name the state where episodes start.")
    world = Table(list(numbers), rows, starts)
    if file.policy:
        world.drawn = np.zeros((len(numbers), world.mdp.width))
        for state, given in file.policy.items():
            s = find("state in [policy]:", state)
            world.drawn[s] = read_chances(world, s, action_chances(given), "[policy]")
    return world


def _never_reached(table: Table) -> list[str]:
    """The states that no row leads to, and where no episode starts."""
    reached = np.concatenate([table.mdp.to, table.mdp.starts])
    return [table.names[s] for s in np.setdiff1d(table.states, reached).tolist()]


def _facts(table: Table) -> tuple[str, ...]:
    starts, ends = table.mdp.starts, np.flatnonzero(table.action_counts == 0).tolist()
    apart = _never_reached(table)
    return (
        plural(len(table.names), "state"),
        in_words("start", map(table.name, starts), len(starts)),
        in_words("terminal state", map(table.name, ends), len(ends)),
        *[f"no row leads to {in_words('state', apart, len(apart))}"] * bool(apart),
    )


def _refuse_two_spellings(table: Table) -> None:
    """`(0, 1)` beside `(0,1)`. Or rows lead to `Cool`, which has none, and none lead to `cool`."""

    def refusal(one: str, other: str, difference: str) -> InputError:
        return InputError(
            f"The states {quote(one)} and {quote(other)} differ only in {difference}. "
            "Spell them alike, or rename one."
        )

    def bare(name: str) -> str:
        return re.sub(r"""[\s_()\[\]'"]|(?<=\w)-""", "", name.casefold())

    seen: dict[str, str] = {}
    for name in table.names:
        if (first := seen.setdefault(" ".join(re.findall(r"\w+|\S", name)), name)) != name:
            raise refusal(first, name, "spaces")
    ends = {
        bare(name): name
        for name in map(table.name, np.flatnonzero(table.action_counts == 0).tolist())
    }
    for name in _never_reached(table):
        if (end := ends.get(bare(name), name)) != name:
            raise refusal(end, name, "letter case, spaces or punctuation")


class TableBlueprint(Ready):
    world: Table

    def __init__(self, world: Table) -> None:
        super().__init__(world)
        self.reading = Reading("a table of transitions", _facts(world))

    def refuse_likely_mistakes(self) -> None:
        _refuse_two_spellings(self.world)
