"""Groups the names of a long list."""

from collections.abc import Iterable, Mapping

OTHERS = "Others"


def by_topic(topics: Mapping[str, str], names: Iterable[str]) -> dict[str, str]:
    """Each name with its topic, in the order of `topics`, whose values list the names."""
    left = dict.fromkeys(names, OTHERS)
    known = {name: topic for topic, listed in topics.items() for name in listed.split()}
    return {name: topic for name, topic in known.items() if name in left} | {
        name: topic for name, topic in left.items() if name not in known
    }
