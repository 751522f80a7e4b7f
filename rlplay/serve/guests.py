"""The people of a class, and how one who comes back is known again."""

import secrets
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rlplay.serve.guest_process import GuestProcess
    from rlplay.serve.ssh_session import SshSession

CODE_LETTERS, CODE_LENGTH = "ABCDEFGHJKMNPQRSTUVWXYZ23456789", 6  # none looks like another
MOST_KNOWN = 5000


@dataclass(eq=False)
class Guest:
    player: int
    given_name: str
    name: str  # with a number, if another guest gave the same one
    code: str
    keys: set[str] = field(default_factory=set)  # the fingerprints of their SSH keys
    link: "SshSession | None" = None
    process: "GuestProcess | None" = None
    left_at: float = field(default_factory=time.monotonic)


class Guests:
    def __init__(self) -> None:
        self._known: list[Guest] = []
        self._name_counts = Counter[str]()

    def __iter__(self) -> Iterator[Guest]:
        return iter(self._known)

    @property
    def present(self) -> list[Guest]:
        return [guest for guest in self._known if guest.link]

    def named(self, name: str) -> list[Guest]:
        return [guest for guest in self._known if guest.given_name.casefold() == name.casefold()]

    def with_key(self, name: str, key: str | None) -> Guest | None:
        """People who share an account share its key, so the name must match too."""
        return next((guest for guest in self.named(name) if key in guest.keys), None)

    def with_code(self, name: str, typed: str) -> Guest | None:
        code = "".join(filter(str.isalnum, typed)).upper().encode()
        return next(
            (x for x in self.named(name) if secrets.compare_digest(x.code.encode(), code)), None
        )

    def add(self, name: str) -> Guest:
        if len(self._known) >= MOST_KNOWN:
            self._known.remove(next(x for x in self._known if not (x.link or x.process)))
        self._name_counts[name.casefold()] += 1
        count, taken = self._name_counts[name.casefold()], {x.name for x in self._known}
        shown = name if count == 1 and name not in taken else f"{name} ({max(2, count)})"
        code = "".join(secrets.choice(CODE_LETTERS) for _ in range(CODE_LENGTH))
        self._known.append(Guest(self._name_counts.total(), name, shown, code))
        return self._known[-1]
