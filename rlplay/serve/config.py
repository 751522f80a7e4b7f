"""How the host has set up the class, and the ways in which a session ends."""

from collections.abc import Callable
from enum import IntEnum
from typing import NamedTuple

from rlplay.course.student import Student
from rlplay.lab.session import Session

MOST_STATES = 250 * 250  # every guest holds tables of this size
LARGEST_SCREEN = 240, 72
# The first character cancels any control sequence that was cut short.
_FULL_SCREEN = "\x18\x1b[?2026l\x1b[0m\x1b[?1049h\x1b[?25l\x1b[?7l"
_INPUT_MODES = (1000, 1003, 1004, 1006, 1015, 1016, 2004, 2048)  # the mouse, focus, paste and size
_PLAIN_INPUT = "\x1b[<u" + "".join(f"\x1b[?{mode}l" for mode in _INPUT_MODES)
FOLLOWING_MODES = _FULL_SCREEN + _PLAIN_INPUT
APP_MODES = _FULL_SCREEN + "\x1b[?1000h\x1b[?1003h\x1b[?1015h\x1b[?1006h\x1b[?2004h"
RESET = f"\x18\x1b[?2026l\x1b[0m{_PLAIN_INPUT}\x1b[?1049l\x1b[?25h\x1b[?7h"  # undoes all of that


class ServerConfig(NamedTuple):
    begin: Callable[[], Session]
    speed: float
    most_guests: int
    idle_seconds: float
    student: Callable[[], Student] = Student
    contest_seed: int | None = None


class Ending(IntEnum):
    """Why a session ended. It is also the exit status of the guest's process and of their ssh."""

    QUIT = 0
    FAULT = 1
    NO_COMMANDS = 64
    NO_TERMINAL = 65
    FULL = 66
    IDLE = 67
    FLOOD = 68
    COMPUTING = 69
    MEMORY = 70
    FORBIDDEN = 71
    CLASS_OVER = 72
    REPLACED = 73

    @classmethod
    def of(cls, status: int) -> "Ending":
        return cls(status) if status in tuple(cls) else cls.FAULT

    @property
    def has_reset_terminal(self) -> bool:
        """Whether the guest's app has reset the terminal itself."""
        return self in (Ending.QUIT, Ending.IDLE)

    @property
    def last_message(self) -> str:
        return f"rlplay: {_LAST_MESSAGES[self]}\r\n"


_LAST_MESSAGES = {
    Ending.QUIT: "Thanks for playing.",
    Ending.FAULT: "Sorry, your playground stopped unexpectedly. Please join again.",
    Ending.NO_COMMANDS: "This server offers only the playground. Join with no command.",
    Ending.NO_TERMINAL: "The playground needs a terminal. Join with ssh -t.",
    Ending.FULL: "Sorry, the class is full. Please try again in a few minutes.",
    Ending.IDLE: "You pressed no key for a long time and were disconnected. Please join again.",
    Ending.FLOOD: "Your terminal sent too much input. Please join again.",
    Ending.COMPUTING: "You have used the computing time for one visit. Please join again.",
    Ending.MEMORY: "That needed more memory than a guest can use. Please join again.",
    Ending.FORBIDDEN: "Sorry, a guest cannot do that on this server. Please join again.",
    Ending.CLASS_OVER: "The class has ended. Thanks for playing.",
    Ending.REPLACED: "You have joined from another terminal, and your work is there now.",
}
