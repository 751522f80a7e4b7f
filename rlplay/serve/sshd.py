"""One guest whom sshd has let in, as its ForceCommand, on the same terms as any other."""

import fcntl
import getpass
import os
import signal
import sys
import termios
from contextlib import suppress

import platformdirs

from rlplay.serve.config import RESET, Ending, ServerConfig, recognise
from rlplay.serve.guest import Links, visit


def _take_a_place(most_guests: int) -> bool:
    """A seat is a lock on a file. It is freed when this process ends, however it does."""
    folder = platformdirs.user_cache_path("rlplay") / "seats"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(most_guests):
        session = os.open(folder / str(number), os.O_RDONLY | os.O_CREAT, 0o600)
        with suppress(BlockingIOError):
            fcntl.flock(session, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        os.close(session)
    return False


def _play(config: ServerConfig) -> Ending:
    """The app runs in a child, so that someone is left to mend the terminal if it dies."""
    guest = recognise(getpass.getuser(), os.environ.get("TERM", ""), os.environ)
    modes = termios.tcgetattr(0)
    if not (pid := os.fork()):
        visit(guest, config, 0, os.open(os.devnull, os.O_WRONLY), Links())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    ending = Ending.of(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    termios.tcsetattr(0, termios.TCSAFLUSH, modes)
    sys.stderr.write("" if ending.is_orderly else RESET)
    return ending


def receive(config: ServerConfig) -> Ending:
    try:
        if "SSH_ORIGINAL_COMMAND" in os.environ:
            ending = Ending.NO_COMMANDS
        elif not os.isatty(0):
            ending = Ending.NO_TERMINAL
        else:
            ending = _play(config) if _take_a_place(config.most_guests) else Ending.FULL
    except (OSError, termios.error):
        ending = Ending.FAULT
    with suppress(OSError):
        sys.stderr.write(ending.farewell)
    return ending
