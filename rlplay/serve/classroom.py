"""The host's side of a class: who is in it, from opening the door to the last goodbye."""

import asyncio
import resource
import signal
import time
from collections.abc import Callable, Sequence
from contextlib import closing, suppress

from rlplay.core.numbers import plural
from rlplay.serve.blackboard import Blackboard
from rlplay.serve.door import bind, open_door
from rlplay.serve.guest import Links
from rlplay.serve.host_key import host_key
from rlplay.serve.invitation import Invitation
from rlplay.serve.nursery import Nursery
from rlplay.serve.presenter import PresenterApp
from rlplay.serve.scoreboard import Member, Scoreboard
from rlplay.serve.seat import LINGER_SECONDS, Seat
from rlplay.serve.terms import Ending, Terms
from rlplay.tui.look import Look

MOST_FAULTS_KEPT = 10
ENDING_SECONDS = 5  # for the guests' apps to end by themselves
MOST_FILES = 4096  # a guest takes three, and macOS allows 256 unless asked
REASONS = {
    None: "was disconnected",
    Ending.QUIT: "left",
    Ending.IDLE: "was idle for too long",
    Ending.FLOOD: "sent too much",
    Ending.COMPUTING: "ran out of computing time",
    Ending.MEMORY: "ran out of memory",
    Ending.CLASS_OVER: "left",
}


def _print(text: str) -> None:
    with suppress(OSError):  # the class goes on, though nobody reads its log
        print(text, flush=True)


class Classroom:
    def __init__(self, nursery: Nursery, most_guests: int) -> None:
        self._nursery, self._most_guests = nursery, most_guests
        self._seats: list[Seat] = []
        self.announce: Callable[[str, Sequence[str]], None] = lambda news, names: _print(news)
        self.report: Callable[[str], None] = _print

    def admit(self, seat: Seat, terminal: int, log: int) -> bool:
        if len(self._seats) >= self._most_guests:
            self._tell_count(f"{seat.guest.name} found the class full")
            return False
        with suppress(OSError):  # the seat then finds the log closed, and apologises
            self._nursery.start(seat.guest, terminal, log)
        self._seats.append(seat)
        self._tell_count(f"{seat.guest.name} joined")
        return True

    def release(self, seat: Seat, ending: Ending | None) -> None:
        self._seats.remove(seat)
        self._tell_count(f"{seat.guest.name} {REASONS.get(ending, 'met a fault')}")
        if ending not in REASONS and seat.log:
            self.report(seat.log)

    def tell(self, news: str) -> None:
        self.announce(news, [seat.guest.name for seat in self._seats])

    def _tell_count(self, news: str) -> None:
        self.tell(f"{news}. {plural(len(self._seats), 'guest')} here.")

    async def dismiss(self) -> None:
        self._most_guests, self.announce = 0, lambda news, names: None
        if not self._seats:
            return
        for seat in self._seats:
            seat.ask_to_end(Ending.CLASS_OVER)
        deadline = time.monotonic() + ENDING_SECONDS
        while self._seats and time.monotonic() < deadline:
            await asyncio.sleep(0.05)
        for seat in list(self._seats):
            seat.dismiss(Ending.CLASS_OVER)
        await asyncio.sleep(2 * LINGER_SECONDS)


def _on_ending_signals(end: Callable[[], object]) -> None:
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # heed nohup
            asyncio.get_running_loop().add_signal_handler(number, end)


def _invite(invitation: Invitation) -> None:
    _print(f"rlplay is serving. Ctrl-C ends the class.\n\n{invitation}\n")


async def _wait(invitation: Invitation) -> None:
    over = asyncio.Event()
    _on_ending_signals(over.set)
    _invite(invitation)
    await over.wait()


async def _present(room: Classroom, app: PresenterApp) -> None:
    faults: list[str] = []

    def keep_for_later(log: str) -> None:
        if len(faults) < MOST_FAULTS_KEPT:
            faults.append(log)

    room.announce, room.report = app.announce, keep_for_later
    _on_ending_signals(app.exit)
    _invite(app.invitation)
    await app.run_async()
    for log in (*faults, *app.keep_work().splitlines()):
        _print(log)


def hold_class(
    terms: Terms, host: str, port: int, passcode: str | None, lectern: Look | None
) -> int:
    """Returns the exit status. With a `lectern`, the host presents on a terminal of that look."""
    listener = bind(host, port)
    board = Blackboard() if lectern else None
    scores = Scoreboard()

    async def hold(room: Classroom) -> int:
        key = host_key()
        door = await open_door(listener, key, room, passcode)
        scores.listen(room.tell)
        address, actual_port, *_ = listener.getsockname()
        invitation = Invitation(address, actual_port, passcode, key.get_fingerprint())
        try:
            if not (lectern and board):
                await _wait(invitation)
                return 0
            app = PresenterApp(terms, lectern, invitation, board)
            app.desk.league = Member(scores.hatch, "the lecturer")
            await _present(room, app)
            return app.return_code or 0
        finally:
            door.close()
            await room.dismiss()
            _print("The class has ended.")

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError):
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, MOST_FILES), hard))
    links = Links(board.read_only if board else None, scores.hatch)
    with closing(Nursery(terms, links)) as nursery:
        return asyncio.run(hold(Classroom(nursery, terms.most_guests)))
