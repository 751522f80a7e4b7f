"""An option is declared once, and gives the flag, the level key and the control in the app."""

import json
import re
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from rlplay.core.errors import InputError, quote, unknown
from rlplay.core.numbers import LARGEST, read_number, short, with_point
from rlplay.core.schedule import read_schedule

Value = float | str | None
Values = Mapping[str, Any]
_ON_OR_OFF = {"true": "on", "yes": "on", "false": "off", "no": "off"}


def spelling(name: object) -> str:
    """`Living reward`, `living-reward` and `living_reward` are one key."""
    return str(name).strip().lower().replace("-", "_").replace(" ", "_")


def hyphenated(name: object) -> str:
    """`Q_learning` and `q-learning` are one learner, and likewise for planners."""
    return str(name).strip().lower().replace("_", "-")


def joined(given: object, sign: str) -> str:
    """A level file or a program may give a list, where a flag has a sign between the parts."""
    return sign.join(map(str, given)) if isinstance(given, list | tuple) else str(given)


@dataclass(frozen=True)
class Option:
    """One word from `presets`. Subclasses take other things."""

    name: str
    about: str
    default: Value
    presets: tuple[Value, ...]  # what the arrow keys step through
    symbol: str = ""

    @property
    def label(self) -> str:
        return self.symbol or self.name.replace("_", " ")

    def read(self, given: object) -> Value:
        for choice in self.presets:
            if spelling(choice) in (spelling(given), _ON_OR_OFF.get(spelling(given))):
                return choice
        raise unknown(f"value for {self.name}:", given, map(str, self.presets))

    def show(self, value: Value) -> str:
        if isinstance(value, float):
            return short(value, 9 if 0.999 < value < 1 else 4)
        return "none" if value is None else str(value)

    def next_preset(self, value: Value, step: int) -> Value:
        """The next preset up or down, from a value that may lie between two of them."""
        if value in self.presets:
            at = self.presets.index(value) + step
            return self.presets[min(max(at, 0), len(self.presets) - 1)]
        if isinstance(value, int | float):
            numbers = [x for x in self.presets if isinstance(x, int | float)]
            return next((x for x in numbers[::step] if (x - value) * step > 0), value)
        return self.presets[0 if step < 0 else -1]


@dataclass(frozen=True)
class Number(Option):
    low: float = -LARGEST
    high: float = LARGEST
    whole: bool = False

    def read(self, given: object) -> Value:
        if self.default is None and spelling(given) == "none":
            return None
        number = read_number(with_point(given))
        if number is None or (self.whole and not number.is_integer()):
            kind = "a whole number" if self.whole else "a number, such as 0.5 or 2/3"
            raise InputError(f"{self.name} must be {kind}, not {quote(given)}.")
        if not self.low <= number <= self.high:
            raise InputError(
                f"{self.name} must lie between {self.low:g} and {self.high:g}, not {number:g}."
            )
        return int(number) if self.whole else number


@dataclass(frozen=True)
class Rate(Option):
    """A number, or a schedule, which is kept as its text."""

    high: float = 1

    def read(self, given: object) -> Value:
        text = str(with_point(given))
        schedule = read_schedule(text)
        if schedule is None or schedule.at(1) > self.high:
            raise InputError(
                f"{self.name} must lie between 0 and {self.high:g}, or be a schedule such as 1/n, "
                f"1/n^0.6 or 50/(49+n); not {quote(given)}."
            )
        return "".join(text.lower().split()) if schedule.power else schedule.scale


@dataclass(frozen=True)
class Flag(Option):
    """It is on, or None. On the command line it takes no value."""

    def read(self, given: object) -> Value:
        word = {"true": "yes", "false": "no", "none": "no"}.get(spelling(given), spelling(given))
        if word not in ("yes", "no"):
            raise InputError(f"{self.name} must be yes or no, not {quote(given)}.")
        return word if word == "yes" else None

    def show(self, value: Value) -> str:
        return "yes" if value else "no"


def read_pairs(texts: Iterable[str], what: str, example: str) -> dict[str, str]:
    """`A=1,B=2`, by state."""
    pairs = {}
    for text in texts:
        # A comma parts two pairs, but not (1,2)=8 or D=0,5.
        for part in re.findall(r"[^=]*=[^=]*?(?:[,;](?=[^=]*=)|$)|.+", text):
            state, equals, value = part.rpartition("=")
            if not equals:
                raise InputError(f"Cannot read {what} {quote(part)}. Write it as {example}.")
            if state.strip() in pairs:
                raise InputError(f"{what} has {quote(state.strip())} twice. Keep one.")
            pairs[state.strip()] = value.rstrip(",;").strip()
    return pairs


def _from_json(text: object, what: str) -> Any:
    try:
        return json.loads(str(text))
    except (ValueError, RecursionError):
        raise InputError(f"{what} {quote(text)} is not valid JSON.") from None


@dataclass(frozen=True)
class StateValues(Number):
    """One number for all states, or numbers by state, which are kept as JSON."""

    def read(self, given: object) -> Value:
        if isinstance(given, tuple):  # from a flag that may be repeated
            given = ";".join(map(str, given))
        if isinstance(given, str) and given.startswith("{"):
            given = _from_json(given, self.name)
        elif isinstance(given, str) and "=" in given:
            given = read_pairs([given], self.name, "D=8")
        if isinstance(given, Mapping):
            return json.dumps({str(state): str(with_point(x)) for state, x in given.items()})
        if (
            given is not None
            and spelling(given) != "none"
            and read_number(with_point(given)) is None
        ):
            raise InputError(
                f"Cannot read {self.name} {quote(given)}. Write it as D=8, or as one number."
            )
        return super().read(given)

    def show(self, value: Value) -> str:
        return "given" if isinstance(value, str) else super().show(value)


def is_given_policy(value: object) -> bool:
    return isinstance(value, str) and value.startswith("{")


def action_chances(given: Any) -> dict[str, str]:
    """Of one action, of a list of equally likely ones, or of {action: chance}."""
    if isinstance(given, Mapping):
        return {str(action): str(chance) for action, chance in given.items()}
    actions = given if isinstance(given, list | tuple | set) else [given] * (given is not None)
    names = sorted(set(map(str, actions)))
    return dict.fromkeys(names, f"1/{len(names)}")


def _typed_chances(text: str) -> object:
    """`slow`, `slow+fast` or `slow:0.25+fast:0.75`."""
    parts = [part.strip() for part in re.split(r"(?<=[^+])\+", text)]
    if not all(":" in part for part in parts):
        return parts
    return {action.strip(): x for action, _, x in (part.rpartition(":") for part in parts)}


@dataclass(frozen=True)
class Policy(Option):
    """A word, or actions by state. Those are kept as JSON, to be saved like any option."""

    def read(self, given: object) -> Value:
        if is_given_policy(given):
            given = _from_json(given, "The policy")
        elif isinstance(given, str) and "=" in given:
            pairs = read_pairs([given], "The policy", "cool=slow,warm=fast")
            given = {state: _typed_chances(text) for state, text in pairs.items()}
        if isinstance(given, Mapping):
            return json.dumps({str(state): action_chances(x) for state, x in given.items()})
        if given is not None and not isinstance(given, str):
            raise InputError(
                f"A policy is a word or a dict of {{state: action}}, not a {type(given).__name__}."
            )
        return super().read(given)

    def show(self, value: Value) -> str:
        return "given" if is_given_policy(value) else super().show(value)


def read_options(given: Mapping[str, object], known: Iterable[Option]) -> dict[str, Value]:
    options = {option.name: option for option in known}
    values: dict[str, Value] = {}
    for key, value in given.items():
        name = spelling(key)
        if name not in options:
            raise unknown("option", key, options)
        values[name] = options[name].read(value)
    return values


def refuse_unused(given: Iterable[str], used: Collection[str], where: str, who: str) -> None:
    for name in given:
        if name not in used:
            raise InputError(f"Nothing here uses {name}. On {where}, {who} has: {', '.join(used)}.")


def defaults(options: Iterable[Option]) -> dict[str, Value]:
    return {option.name: option.default for option in options}


def describe(options: Iterable[Option], values: Values) -> str:
    shown = (f"{o.label} {o.show(values[o.name])}" for o in options if values[o.name] is not None)
    return ", ".join(shown)


GAMMA = Number(
    "gamma",
    "The discount: a future reward is multiplied by γ once for each step of delay.",
    0.9,
    (0.0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 1.0),
    symbol="γ",
    low=0,
    high=1,
)
POLICY = Policy(
    "policy",
    "The fixed policy to follow: optimal, random, drawn in the level, or as in A1=east,all=north.",
    "optimal",
    ("optimal", "random", "drawn"),
)
MAX_STEPS = Number(
    "max_steps",
    "An episode is stopped after this many steps. That is not a terminal state.",
    1000,
    (10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 100_000),
    low=1,
    whole=True,
)
