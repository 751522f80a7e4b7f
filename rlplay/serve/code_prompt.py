"""Asks for the code of a guest who may have been here before."""

import asyncio
from collections.abc import Callable

from rlplay.serve.guests import CODE_LENGTH, Guest
from rlplay.serve.ssh_session import Screen, SshSession, keys_in

SILENCE_SECONDS, TYPING_SECONDS = 10, 120  # then they join as a new guest
WRONG_SECONDS = 1  # so that codes cannot be tried quickly
QUESTION = """\
Someone called {name} has been in this class.
If that was you, type your code to get your work back. It was on your screen's last row.
If not, press enter or wait {seconds} seconds, and you join as a new guest.

Code: """


class CodePrompt(Screen):
    def __init__(
        self,
        link: SshSession,
        find: Callable[[str], Guest | None],
        then: Callable[[Guest | None], object],
    ) -> None:
        self._link, self._find, self._then = link, find, then
        self._typed, self._is_checking = "", False
        self._timer = asyncio.get_running_loop().call_later(SILENCE_SECONDS, self._finish, None)
        link.print(QUESTION.format(name=link.client.name, seconds=SILENCE_SECONDS))

    def _after(self, seconds: float, call: Callable[[], object]) -> None:
        self._timer.cancel()
        self._timer = asyncio.get_running_loop().call_later(seconds, call)

    def _finish(self, guest: Guest | None) -> None:
        self._link.print("\n")
        self._then(guest)

    def _ask_again(self) -> None:
        self._typed, self._is_checking = "", False
        self._link.print("\nThat is not the code. Try again, or press enter.\nCode: ")
        self._after(TYPING_SECONDS, lambda: self._finish(None))

    def type(self, data: bytes) -> None:
        for key in keys_in(data):
            if key == "ctrl+c":
                self._link.quit()
            elif self._is_checking or self._link.screen is not self:
                continue
            elif key != "enter":
                self._edit(key)
            elif (guest := self._find(self._typed)) or not self._typed:
                self._finish(guest)
            else:
                self._is_checking = True
                self._after(WRONG_SECONDS, self._ask_again)

    def _edit(self, key: str) -> None:
        self._after(TYPING_SECONDS, lambda: self._finish(None))
        if key == "backspace" and self._typed:
            self._typed = self._typed[:-1]
            self._link.print("\b \b")
        elif len(key) == 1 and key.isascii() and len(self._typed) < 2 * CODE_LENGTH:
            self._typed += key
            self._link.print(key)

    def hide(self) -> None:
        self._timer.cancel()
