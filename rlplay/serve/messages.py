"""What the host and a guest's process tell each other, over the socket that carries its log.

The host sends pickles. A guest sends lines of JSON, which are checked against their types.
"""

from typing import NamedTuple

import msgspec

from rlplay.serve.client import Client
from rlplay.serve.config import Ending

MARK = b"\x1e"  # before a guest's message; any other line belongs to the log


class Welcome(NamedTuple):
    """The first message."""

    player: int
    name: str
    code: str
    has_lecture: bool


class Attach(NamedTuple):
    """The guest's terminal now shows the process."""

    client: Client
    notice: str = ""
    action: str = ""  # of the key that ended their following
    copy: bytes = b""  # the lecturer's run, as it is saved


class Detach(NamedTuple):
    """The link was lost."""


class Goodbye(NamedTuple):
    """The visit is over. The process answers with `Leave`."""

    ending: Ending


class Attached(msgspec.Struct, tag=True):
    """It is ready for keys."""


class Follow(msgspec.Struct, tag=True):
    """The guest wants to follow the lecture."""


class Leave(msgspec.Struct, tag=True):
    ending: Ending
    unsaved: str  # the text of any level that they have edited


class LessonResult(msgspec.Struct, tag=True):
    name: str
    right: int
    asked: int
    finished: bool


ToGuest = Welcome | Attach | Detach | Goodbye
ToHost = Attached | Follow | Leave | LessonResult
