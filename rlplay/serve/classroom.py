"""The host's side of a class: who is here, and what each link shows."""

import asyncio
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial

from rlplay.core.errors import printable
from rlplay.core.numbers import plural
from rlplay.serve.code_prompt import CodePrompt
from rlplay.serve.config import Ending, ServerConfig
from rlplay.serve.follower import Follower
from rlplay.serve.fork_server import ForkServer
from rlplay.serve.guest_process import GuestProcess, printable_lines
from rlplay.serve.guests import Guest, Guests
from rlplay.serve.lecture import Lecture
from rlplay.serve.messages import Attach, Follow, Goodbye, Leave, LessonResult, ToHost, Welcome
from rlplay.serve.record import ClassRecord
from rlplay.serve.ssh_session import LINGER_SECONDS, SshSession

ENDING_SECONDS = 5  # for a guest's app to give its unsaved work
FEWEST_KEPT = 30  # processes of guests who are away; there may be as many as there are seats
RECORD_NOTICE = "The lecturer gets your name, answers and scores."
HOW_TO_RETURN = "To come back to your work, join with the same name. Your code is {}.\n"
LOG_MESSAGES = {
    None: "was disconnected",
    Ending.QUIT: "left",
    Ending.IDLE: "was idle for too long",
    Ending.FLOOD: "sent too much",
    Ending.COMPUTING: "ran out of computing time",
    Ending.MEMORY: "ran out of memory",
    Ending.CLASS_OVER: "left",
    Ending.REPLACED: "left another terminal",
}


def print_news(text: str) -> None:
    with suppress(OSError):  # the class continues even if its log is closed
        print(text, flush=True)


class Classroom:
    def __init__(
        self,
        config: ServerConfig,
        fork_server: ForkServer,
        record: ClassRecord,
        lecture: Lecture | None,
    ) -> None:
        self._fork_server, self._record, self._lecture = fork_server, record, lecture
        self._seats, self._guests = config.most_guests, Guests()
        student = config.student()
        self._begin_alone = not lecture or bool(student.lesson or student.challenge)
        self.announce: Callable[[str, Sequence[str]], None] = lambda news, names: print_news(news)
        self.report: Callable[[str], None] = print_news

    def show_news(self, news: str) -> None:
        self.announce(news, [guest.name for guest in self._guests.present])

    def _show_with_count(self, news: str) -> None:
        self.show_news(f"{news}. {plural(len(self._guests.present), 'guest')} here.")

    def admit(self, link: SshSession) -> None:
        name = link.client.name
        guest = self._guests.with_key(name, link.key)
        if guest or not self._guests.named(name):
            self._seat(link, guest)
        else:
            find = partial(self._guests.with_code, name)
            link.show(CodePrompt(link, find, partial(self._seat, link)))

    def _seat(self, link: SshSession, known: Guest | None) -> None:
        if known and known.link:
            known.link.end(Ending.REPLACED)
        if len(self._guests.present) >= self._seats:
            self._show_with_count(f"{link.client.name} could not join: the class is full")
            link.end(Ending.FULL)
            return
        guest = known or self._guests.add(link.client.name)
        guest.link = link
        guest.keys |= {link.key} if link.key else set()
        self._record.joined(guest.player, guest.name)
        self._show_with_count(f"{guest.name} {'came back' if known else 'joined'}")
        welcome = f"Welcome back, {guest.name}." if known else f"Welcome, {guest.name}."
        link.print(f"{welcome} {RECORD_NOTICE}\n{HOW_TO_RETURN.format(guest.code)}")
        notice = welcome if known else f"{welcome} {RECORD_NOTICE}"
        if guest.process or self._begin_alone:
            self._go_alone(guest, Attach(link.client, notice))
        else:
            self._follow(guest, notice)

    def _follow(self, guest: Guest, notice: str = "") -> None:
        if guest.link and self._lecture and not isinstance(guest.link.screen, Follower):
            go_alone, leave = partial(self._go_alone, guest), partial(self._ask_to_leave, guest)
            Follower(guest, guest.link, self._lecture, go_alone, leave).tell(notice)

    def _go_alone(self, guest: Guest, message: Attach) -> None:
        assert guest.link
        if not guest.process:
            guest.process = GuestProcess(
                self._fork_server,
                guest.link,
                Welcome(guest.player, guest.name, guest.code, self._lecture is not None),
                partial(self._take_message, guest),
                partial(self._process_ended, guest),
            )
        guest.process.attach(guest.link, message)

    def _take_message(self, guest: Guest, message: ToHost) -> None:
        match message:
            case Follow():
                self._follow(guest)
            case Leave(ending, unsaved) if guest.link:
                guest.link.end(ending, printable_lines(unsaved))
            case LessonResult(name, right, asked, finished):
                self._record.lesson(guest.player, printable(name), right, asked, finished)

    def _process_ended(self, guest: Guest, ending: Ending, log: str) -> None:
        guest.process = None
        if guest.link:
            guest.link.end(ending)
        if ending not in LOG_MESSAGES and log:
            self.report(log)

    def _ask_to_leave(self, guest: Guest, ending: Ending) -> None:
        """Their process first gives the text of any unsaved level."""
        if guest.link and guest.process:
            guest.process.send(Goodbye(ending))
            asyncio.get_running_loop().call_later(ENDING_SECONDS, guest.link.end, ending)
        elif guest.link:
            guest.link.end(ending)

    def release(self, link: SshSession, ending: Ending | None) -> str:
        guest = next((guest for guest in self._guests if guest.link is link), None)
        if not guest:
            return ""
        guest.link, guest.left_at = None, time.monotonic()
        self._record.left(guest.player)
        self._show_with_count(f"{guest.name} {LOG_MESSAGES.get(ending, 'had an error')}")
        away = sorted(
            (x for x in self._guests if x.process and not x.link), key=lambda x: x.left_at
        )
        for longest_away in away[: -max(FEWEST_KEPT, self._seats)]:
            assert longest_away.process
            longest_away.process.close()
            longest_away.process = None
        return "" if ending == Ending.CLASS_OVER else HOW_TO_RETURN.format(guest.code)

    async def end(self) -> None:
        self._seats, self.announce = 0, lambda news, names: None
        if not (present := self._guests.present):
            return
        for guest in present:
            self._ask_to_leave(guest, Ending.CLASS_OVER)
        while self._guests.present:
            await asyncio.sleep(0.05)
        await asyncio.sleep(2 * LINGER_SECONDS)
