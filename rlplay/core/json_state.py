"""A learner's lists, dicts and numbers as JSON, and back. Reading them runs no code."""

import dataclasses
import sys
from collections import defaultdict, deque
from typing import Any

import numpy as np

from rlplay.core.errors import InputError
from rlplay.core.state import Stateful

_COLLECTIONS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, deque)}


def _encode(value: Any) -> Any:
    """Anything but a plain number or text becomes a list: its kind, and then its items."""
    value = value.item() if isinstance(value, np.generic) else value
    if isinstance(value, float) and not np.isfinite(value):
        return ["float", str(value)]
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, np.ndarray):
        return ["array", value.dtype.name, _encode(value.tolist())]
    if isinstance(value, dict):
        return ["dict", *([_encode(key), _encode(item)] for key, item in value.items())]
    if dataclasses.is_dataclass(value):
        return [type(value).__name__, *map(_encode, vars(value).values())]
    if isinstance(value, list | tuple | set | frozenset | deque):
        return [type(value).__name__, *map(_encode, value)]
    raise InputError(
        f"This run cannot be saved, because its learner holds a {type(value).__name__}. It may "
        "hold numbers, text, arrays, lists, dicts, sets, deques, named tuples and dataclasses."
    )


def _decode(data: Any, like: Any, records: dict[str, type]) -> Any:
    """`like` is what a new learner has in this place, which tells a defaultdict from a dict."""
    if not isinstance(data, list):
        return data
    kind, *items = data
    if kind == "float":
        return float(items[0])
    if kind == "array":
        return np.array(_decode(items[1], None, records)).astype(items[0], casting="unsafe")
    if kind == "dict":
        table = like.copy() if isinstance(like, dict) else {}
        table.clear()
        make = table.default_factory if isinstance(table, defaultdict) else None
        for key, item in items:
            table[_decode(key, None, records)] = _decode(item, make and make(), records)
        return table
    parts = [_decode(item, None, records) for item in items]
    return _COLLECTIONS[kind](parts) if kind in _COLLECTIONS else records[kind](*parts)


def state_as_json(owner: Stateful) -> dict[str, Any]:
    return {name: _encode(value) for name, value in owner.python_state().items()}


def set_state_from_json(owner: Stateful, data: dict[str, Any]) -> None:
    """The only classes that it makes are the named tuples and dataclasses of the owner's file."""
    if data and (owner.compiles or any(hasattr(type(owner), name) for name in data)):
        raise ValueError("these are not this object's attributes")
    records = {
        name: kind
        for name, kind in vars(sys.modules[type(owner).__module__]).items()
        if isinstance(kind, type) and (issubclass(kind, tuple) or dataclasses.is_dataclass(kind))
    }
    attributes = vars(owner)
    owner.set_python_state({k: _decode(x, attributes.get(k), records) for k, x in data.items()})
