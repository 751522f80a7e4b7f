"""The host's side of a class: it starts the server, lists the guests, and ends their sessions."""

import asyncio
import resource
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

from rlplay.core.numbers import plural
from rlplay.serve.config import Ending, ServerConfig
from rlplay.serve.fork_server import ForkServer
from rlplay.serve.guest import SharedDescriptors
from rlplay.serve.host_key import host_key
from rlplay.serve.invitation import Invitation
from rlplay.serve.presenter import PresenterApp
from rlplay.serve.record import ClassRecord
from rlplay.serve.scoreboard import Scoreboard, ScoreClient
from rlplay.serve.shared_file import SharedFile
from rlplay.serve.ssh_server import bind, start_ssh_server
from rlplay.serve.ssh_session import LINGER_SECONDS, SshSession
from rlplay.tui.theme import Theme

MOST_FAULTS_KEPT = 10
ENDING_SECONDS = 5  # for the guests' apps to end by themselves
MOST_FILES = 4096  # a guest takes three, and macOS allows 256 unless asked
LOG_MESSAGES = {
    None: "was disconnected",
    Ending.QUIT: "left",
    Ending.IDLE: "was idle for too long",
    Ending.FLOOD: "sent too much",
    Ending.COMPUTING: "ran out of computing time",
    Ending.MEMORY: "ran out of memory",
    Ending.CLASS_OVER: "left",
}


def _print(text: str) -> None:
    with suppress(OSError):  # the class continues even if its log is closed
        print(text, flush=True)


class Classroom:
    def __init__(self, fork_server: ForkServer, most_guests: int) -> None:
        self._fork_server, self._most_guests = fork_server, most_guests
        self._sessions: list[SshSession] = []
        self.announce: Callable[[str, Sequence[str]], None] = lambda news, names: _print(news)
        self.report: Callable[[str], None] = _print

    def admit(self, session: SshSession, terminal: int, log: int) -> bool:
        if len(self._sessions) >= self._most_guests:
            self._show_with_count(f"{session.guest.name} could not join: the class is full")
            return False
        with suppress(OSError):  # the session then finds the log closed, and reports a fault
            self._fork_server.start(session.guest, terminal, log)
        self._sessions.append(session)
        self._show_with_count(f"{session.guest.name} joined")
        return True

    def release(self, session: SshSession, ending: Ending | None) -> None:
        self._sessions.remove(session)
        self._show_with_count(f"{session.guest.name} {LOG_MESSAGES.get(ending, 'had an error')}")
        if ending not in LOG_MESSAGES and session.log:
            self.report(session.log)

    def show_news(self, news: str) -> None:
        self.announce(news, [session.guest.name for session in self._sessions])

    def _show_with_count(self, news: str) -> None:
        self.show_news(f"{news}. {plural(len(self._sessions), 'guest')} here.")

    async def end(self) -> None:
        self._most_guests, self.announce = 0, lambda news, names: None
        if not self._sessions:
            return
        for session in self._sessions:
            session.ask_to_end(Ending.CLASS_OVER)
        deadline = time.monotonic() + ENDING_SECONDS
        while self._sessions and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        for session in list(self._sessions):
            session.end(Ending.CLASS_OVER)
        await asyncio.sleep(2 * LINGER_SECONDS)


def _on_ending_signals(end: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # for nohup
            asyncio.get_running_loop().add_signal_handler(number, end)


async def _present(classroom: Classroom, app: PresenterApp) -> None:
    faults: list[str] = []  # they are printed when the screen has closed

    def keep_for_later(log: str) -> None:
        if len(faults) < MOST_FAULTS_KEPT:
            faults.append(log)

    classroom.announce, classroom.report = app.announce, keep_for_later
    _on_ending_signals(app.exit)
    await app.run_async()
    for log in (*faults, *app.keep_work().splitlines()):
        _print(log)


def hold_class(
    config: ServerConfig, host: str, port: int, passcode: str | None, presenter_theme: Theme | None
) -> int:
    """Returns the exit status. With a `presenter_theme`, the host presents."""
    listener = bind(host, port)
    lecture_file = SharedFile() if presenter_theme else None
    scores = Scoreboard(ClassRecord(None))

    async def serve(classroom: Classroom) -> int:
        key = host_key()
        ssh_server = await start_ssh_server(listener, key, classroom, passcode)
        scores.listen(classroom.show_news)
        address, actual_port, *_ = listener.getsockname()
        invitation = Invitation(address, actual_port, passcode, key.get_fingerprint())
        ended = asyncio.Event()
        _on_ending_signals(ended.set)  # before the invitation, after which Ctrl-C may come
        _print(f"rlplay is serving. Ctrl-C ends the class.\n\n{invitation}\n")
        try:
            if not (presenter_theme and lecture_file):
                await ended.wait()
                return 0
            app = PresenterApp(config, presenter_theme, invitation, lecture_file)
            app.student.scores = ScoreClient(scores.descriptors, 0, "the lecturer")
            await _present(classroom, app)
            return app.return_code or 0
        finally:
            ssh_server.close()
            await classroom.end()
            _print("The class has ended.")

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, MOST_FILES), hard))
    shared = SharedDescriptors(lecture_file.read_only if lecture_file else None, scores.descriptors)
    with closing(ForkServer(config, shared)) as fork_server:
        return asyncio.run(serve(Classroom(fork_server, config.most_guests)))
