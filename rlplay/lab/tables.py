"""Results as pandas tables. pandas is optional."""

import importlib
from typing import Any

from rlplay.core.errors import InputError
from rlplay.lab.by_state import ByState


def import_pandas() -> Any:
    try:
        return importlib.import_module("pandas")
    except ImportError:
        raise InputError("to_pandas needs pandas: pip install pandas") from None


def state_frame(
    values: ByState[float], policy: ByState[list[str]] | None, **by_action: ByState[Any]
) -> Any:
    """A row for each state. A table called Q gives the columns Q(north), Q(east) and so on."""
    pandas = import_pandas()
    frame = pandas.DataFrame({"value": values.to_numpy()}, pandas.Index(list(values), name="state"))
    if policy is not None:
        frame["policy"] = pandas.Series({s: ", ".join(a) for s, a in policy.to_dict().items()})
    for letter, table in by_action.items():
        rows = table.to_dict()
        part = pandas.DataFrame(list(rows.values()), list(rows), dtype=float)
        frame = frame.join(part.add_prefix(f"{letter}(").add_suffix(")"))
    return frame
