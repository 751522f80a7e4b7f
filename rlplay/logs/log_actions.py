"""Which actions a state has, besides those that the log shows in it."""

from collections.abc import Sequence

from rlplay.logs.log_names import name_key

SEEN, EXIT = "seen", "exit"
DIRECTIONS = (("north", "east", "south", "west"), ("up", "down", "left", "right"))


def shared_actions(in_log: Sequence[str], listed: Sequence[str]) -> list[str]:
    """The actions of every state that does not take `exit`."""
    keys = set(map(name_key, in_log))
    implied = [name for names in DIRECTIONS if keys.intersection(names) for name in names]
    shared: dict[str, str] = {}
    for name in listed or (*in_log, *implied):
        shared.setdefault(name_key(name), name)
    return [name for key, name in shared.items() if key != EXIT]
