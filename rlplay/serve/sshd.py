"""One guest whom sshd has let in, as its ForceCommand, with the same limits as any other."""

import fcntl
import getpass
import os
import signal
import sys
import tempfile
import termios
from contextlib import suppress
from pathlib import Path

import platformdirs

from rlplay.serve.client import describe_client
from rlplay.serve.config import RESET, Ending, ServerConfig
from rlplay.serve.guest import SharedDescriptors, run_guest


def _slots_folder() -> Path:
    """In the account's cache, or among the temporary files if it has no home to write in."""
    cache = platformdirs.user_cache_path("rlplay") / "seats"
    for folder in (cache, Path(tempfile.gettempdir(), f"rlplay-seats-{os.getuid()}")):
        with suppress(OSError):
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if folder.lstat().st_uid == os.getuid() and os.access(folder, os.W_OK):
                return folder
    raise PermissionError(f"This account needs a folder of its own at {cache} or {folder}")


def _lock_a_guest_slot(most_guests: int) -> bool:
    """A slot is a lock on a file, so it is freed however this process ends."""
    folder = _slots_folder()
    for number in range(most_guests):
        # NFS gives this lock only on a file that is open for writing.
        slot = os.open(folder / str(number), os.O_RDWR | os.O_CREAT, 0o600)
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
        message = ending.last_message
    except (OSError, termios.error) as error:
        ending = Ending.FAULT
        message = f"rlplay: Cannot start. {error}. Please tell this server's administrator.\r\n"
    with suppress(OSError):
        sys.stderr.write(message)
    return ending
