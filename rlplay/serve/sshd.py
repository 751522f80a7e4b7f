"""One guest whom sshd has let in, as its ForceCommand, with the same limits as any other."""

import fcntl
import getpass
import os
import signal
import sys
import termios
from contextlib import suppress

import platformdirs

from rlplay.serve.client import describe_client
from rlplay.serve.config import RESET, Ending, ServerConfig
from rlplay.serve.guest import SharedDescriptors, run_guest


def _lock_a_guest_slot(most_guests: int) -> bool:
    """A slot is a lock on a file, so it is freed however this process ends."""
    folder = platformdirs.user_cache_path("rlplay") / "seats"
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(most_guests):
        slot = os.open(folder / str(number), os.O_RDONLY | os.O_CREAT, 0o600)
        with suppress(BlockingIOError):
            fcntl.flock(slot, fcntl.LOCK_EX | fcntl.LOCK_NB)
            return True
        os.close(slot)
    return False


def _play(config: ServerConfig) -> Ending:
    """The app runs in a child, so that this process can reset the terminal after a crash."""
    guest = describe_client(getpass.getuser(), os.environ.get("TERM", ""), os.environ)
    modes = termios.tcgetattr(0)
    if not (pid := os.fork()):
        run_guest(guest, config, 0, os.open(os.devnull, os.O_WRONLY), SharedDescriptors())
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    ending = Ending.of(os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))
    termios.tcsetattr(0, termios.TCSAFLUSH, modes)
    sys.stderr.write("" if ending.has_reset_terminal else RESET)
    return ending


def receive(config: ServerConfig) -> Ending:
    try:
        if "SSH_ORIGINAL_COMMAND" in os.environ:
            ending = Ending.NO_COMMANDS
        elif not os.isatty(0):
            ending = Ending.NO_TERMINAL
        else:
            ending = _play(config) if _lock_a_guest_slot(config.most_guests) else Ending.FULL
    except (OSError, termios.error):
        ending = Ending.FAULT
    with suppress(OSError):
        sys.stderr.write(ending.last_message)
    return ending
