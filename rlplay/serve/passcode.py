"""The passcode, and the wait that makes guessing it slow."""

import asyncio
import hmac
import secrets
import time
import unicodedata
from collections import deque

WRONG_SECONDS = 1.0
SECONDS_EACH, MOST_COUNTED = 0.1, 20  # for each recent wrong guess from the same address
RECENT_SECONDS = 60


def new_passcode() -> str:
    """Six syllables, 36 bits, with no letter that a projector makes look like another."""
    syllables = [secrets.choice("bdfghkmnprstvz") + secrets.choice("aeiou") for _ in range(6)]
    return "-".join("".join(syllables[at : at + 2]) for at in (0, 2, 4))


class PasscodeChecker:
    """A whole class may share one address, so an address is slowed but never blocked."""

    def __init__(self, passcode: str) -> None:
        self._passcode = unicodedata.normalize("NFKC", passcode).encode()  # as a guess arrives
        self._wrong: deque[tuple[float, str]] = deque(maxlen=10_000)  # when, and from where

    def delay_for(self, address: str) -> float:
        since = time.monotonic() - RECENT_SECONDS
        recent = sum(when > since and where == address for when, where in self._wrong)
        return SECONDS_EACH * min(recent, MOST_COUNTED)

    async def accepts(self, guess: str, address: str) -> bool:
        wait = self.delay_for(address)
        right = hmac.compare_digest(guess.encode(), self._passcode)
        if not right:
            self._wrong.append((time.monotonic(), address))
        # A right guess waits too, or a guesser would disconnect as soon as an answer was slow.
        await asyncio.sleep(wait + (0 if right else WRONG_SECONDS))
        return right
