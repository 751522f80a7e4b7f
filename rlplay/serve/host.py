"""Starts the parts of a class, and ends them."""

import asyncio
import resource
import signal
from collections.abc import Callable
from contextlib import closing, suppress

from rlplay.serve.classroom import Classroom, print_news
from rlplay.serve.config import ServerConfig
from rlplay.serve.fork_server import ForkServer
from rlplay.serve.guest import SharedDescriptors
from rlplay.serve.host_key import host_key
from rlplay.serve.invitation import Invitation
from rlplay.serve.lecture import Lecture
from rlplay.serve.polls import Polls
from rlplay.serve.presenter import PresenterApp
from rlplay.serve.record import ClassRecord
from rlplay.serve.scoreboard import Scoreboard, ScoreClient
from rlplay.serve.ssh_server import bind, start_ssh_server
from rlplay.tui.theme import Theme

MOST_FAULTS_KEPT = 10
MOST_FILES = 8192  # a guest takes three, and macOS allows 256 unless asked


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
        print_news(log)


def hold_class(
    config: ServerConfig,
    host: str,
    port: int,
    passcode: str | None,
    presenter_theme: Theme | None,
    record: ClassRecord,
) -> int:
    """Returns the exit status. With a `presenter_theme`, the host presents."""
    listener, scores = bind(host, port), Scoreboard(record, config.contest_seed)

    async def serve(fork_server: ForkServer) -> int:
        key = host_key()
        address, actual_port, *_ = listener.getsockname()
        invitation = Invitation(address, actual_port, passcode, key.get_fingerprint())
        lecture = app = None
        if presenter_theme:
            lecture = Lecture(Polls(record))
            app = PresenterApp(config, presenter_theme, invitation, lecture)
            app.student.scores = ScoreClient(scores.descriptors, 0, "the lecturer")
        classroom = Classroom(config, fork_server, record, lecture)
        ssh_server = await start_ssh_server(listener, key, classroom, passcode)
        scores.listen(classroom.show_news)
        ended = asyncio.Event()
        _on_ending_signals(ended.set)  # before the invitation, after which Ctrl-C may come
        print_news(f"rlplay is serving. Ctrl-C ends the class.\n\n{invitation}\n")
        if not app and config.student().challenge:
            print_news(scores.let_host_end_rounds())
        try:
            await (_present(classroom, app) if app else ended.wait())
            return (app.return_code or 0) if app else 0
        finally:
            ssh_server.close()
            await classroom.end()
            print_news(f"The class has ended. {record.close()}")

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, MOST_FILES), hard))
    with closing(ForkServer(config, SharedDescriptors(scores.descriptors))) as fork_server:
        return asyncio.run(serve(fork_server))
